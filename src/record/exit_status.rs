//! The exit status that a report leads to, and which failures a baseline excuses.

use super::{Case, Report, Run, Skip};
use crate::model::{Status, Verdict};

impl Case {
    /// Whether it fails with the verdict `now`, and the baseline has it failing too.
    pub(crate) fn is_known_failure(&self, now: Verdict) -> bool {
        let Some(before) = self.baseline.map(|before| before.verdict) else { return false };
        // A source that no longer compiles is news, however wrong it was.
        let is_newly_unbuilt = now == Verdict::Ce && before != Verdict::Ce;
        now.blames_submission() && before.blames_submission() && !is_newly_unbuilt
    }
}

impl Run {
    pub(super) fn has_worse_score(&self) -> bool {
        let scores = self.points.score.zip(self.points.baseline_score);
        scores.is_some_and(|(now, before)| match self.points.minimised {
            true => now > before,
            false => now < before,
        })
    }

    fn status_of(&self, verdict: Verdict, is_known: bool) -> Status {
        match verdict {
            _ if !self.is_spoiled_by(verdict) => Status::Passed,
            Verdict::Je | Verdict::Unchecked => Status::Trouble,
            _ if is_known => Status::Passed,
            _ => Status::Failed,
        }
    }

    /// The worst that its cases, its groups and its score lead to. None if it has none of them.
    fn worst_part(&self) -> Option<Status> {
        let needed = self.outcomes().filter(|(case, _)| case.skipped != Some(Skip::Needless));
        let cases = needed.map(|(case, now)| self.status_of(now, case.is_known_failure(now)));
        // The score is all that a baseline has of the groups.
        let are_groups_known = self.points.baseline_score.is_some();
        let groups = self.verdict_of_groups().map(|now| self.status_of(now, are_groups_known));
        cases.chain(groups).chain(self.has_worse_score().then_some(Status::Failed)).max()
    }

    /// Whether cases were skipped although no new failure had decided the run.
    pub(crate) fn has_unexplained_gaps(&self) -> bool {
        !self.is_unbuilt() && self.has_gaps() && self.worst_part() == Some(Status::Passed)
    }
}

impl Report {
    /// Whether something was handed in and could not be judged.
    pub(super) fn has_unjudged(&self) -> bool {
        self.left_out.iter().any(|file| file.needs_attention)
    }

    pub(crate) fn status(&self) -> Status {
        // A shard may hold no case of a run, and then none of its baseline either.
        let is_baseline_elsewhere = self.shard.is_some() && self.baseline.is_some();
        let of_run = |run: &Run| match run.worst_part() {
            _ if run.has_unexplained_gaps() => Status::Trouble,
            Some(status) => status,
            None if run.is_unbuilt() => run.status_of(run.verdict, is_baseline_elsewhere),
            None => Status::Passed,
        };
        if self.incomplete {
            Status::Interrupted
        } else if self.has_unjudged() {
            Status::Trouble
        } else {
            let of_gates =
                if self.shut_gates().is_empty() { Status::Passed } else { Status::Failed };
            self.runs.iter().map(of_run).fold(of_gates, Status::max)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::model::Status::*;
    use crate::model::Verdict::*;

    #[test]
    fn only_a_known_failure_is_excused_and_trouble_outranks_failure() {
        for (verdict, cases, expected) in [
            (Ac, &[(Ac, None), (Ac, Some(Wa))][..], Passed),
            (Wa, &[(Wa, None)], Failed),
            (Wa, &[(Wa, Some(Ac))], Failed),
            (Wa, &[(Wa, Some(Je))], Failed),
            (Wa, &[(Wa, Some(Tle))], Passed),
            (Wa, &[(Wa, None), (Je, Some(Je))], Trouble),
            (Unchecked, &[(Unchecked, None)], Trouble),
            (Wa, &[(Wa, None), (Skipped, None)], Failed),
            (Wa, &[(Wa, Some(Wa)), (Skipped, None)], Trouble),
            (Ce, &[(Skipped, Some(Ce))], Passed),
            (Ce, &[(Skipped, Some(Wa))], Failed),
            (Wa, &[(Wa, Some(Ce))], Passed),
            (Ce, &[], Failed),
            (Je, &[], Trouble),
            (Skipped, &[], Passed),
        ] {
            let case = |&(now, before): &(Verdict, Option<Verdict>)| {
                let before = before.map(|verdict| json!({"verdict": verdict, "cpu_ms": 0}));
                let skipped = (now == Skipped).then_some(Skip::FailFast);
                json!({"name": "", "verdict": now, "skipped": skipped, "baseline": before})
            };
            let cases = Vec::from_iter(cases.iter().map(case));
            let run = json!({"problem": "", "submission": "", "verdict": verdict, "cases": cases});
            let mut report: Report = from_value(json!({"format": 1, "runs": [run]})).unwrap();
            assert_eq!(report.status(), expected, "{cases:?}");
            let unjudged = json!({"path": "", "reason": "", "needs_attention": true});
            report.left_out.push(from_value(unjudged).unwrap());
            assert_eq!(report.status(), Trouble);
            assert_eq!(Report { incomplete: true, ..report }.status(), Interrupted);
        }
    }
}
