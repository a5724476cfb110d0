//! Compares a report with an earlier one.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{BaselineMark, Before, Case, Report};
use crate::files;
use crate::model::{Gate, Verdict, natural_key, text};

/// A case is markedly slower only if it is both, since small times are mostly noise.
const SLOWER_BY_FACTOR: f64 = 1.5;
const SLOWER_BY_MS: f64 = 100.0;

pub(crate) struct Baseline {
    path: String,
    /// With each, the submission as the baseline spells it.
    cases: HashMap<[String; 3], (Before, String)>,
    /// By a key without a case.
    scores: HashMap<[String; 3], f64>,
}

/// Where the paths of a report start from.
fn start_of(report: &Report) -> PathBuf {
    files::repository_root().map_or(".".into(), |root| root.join(&report.folder))
}

/// The same for every path to one source. A command, or a source that is gone, has only its name.
fn identity(start: &Path, submission: &str) -> String {
    let real = start.join(submission).canonicalize();
    real.map_or_else(|_| submission.to_owned(), |real| real.display().to_string())
}

pub(super) fn key(problem: &str, submission: &str, case: &str) -> [String; 3] {
    [problem, submission.trim_start_matches("./"), case].map(str::to_owned)
}

pub(super) fn sort(keys: &mut [[String; 3]]) {
    keys.sort_by_cached_key(|key| key.each_ref().map(|part| natural_key(part)));
}

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let (mut cases, mut scores) = (HashMap::new(), HashMap::new());
        let report = super::json::read(path)?;
        // Earlier reports do not say where they were made.
        let starts = [start_of(&report), ".".into()];
        for run in &report.runs {
            let start = starts.iter().find(|start| start.join(&run.submission).exists());
            let submission = identity(start.unwrap_or(&starts[0]), &run.submission);
            let key = |case: &str| key(&run.problem, &submission, case);
            scores.extend(run.points.score.map(|score| (key(""), score)));
            for (case, verdict) in run.outcomes() {
                let before = Before { verdict, cpu_ms: case.cpu_ms };
                cases.insert(key(&case.name), (before, run.submission.clone()));
            }
        }
        Ok(Self { path: path.display().to_string(), cases, scores })
    }

    pub(crate) fn failed(&self, problem: &str, submission: &str, case: &str) -> bool {
        self.cases
            .get(&key(problem, &identity(".".as_ref(), submission), case))
            .is_some_and(|(before, _)| before.verdict.blames_submission())
    }

    /// Notes in `report` how each case fared before, and which cases are gone.
    pub(crate) fn mark(mut self, report: &mut Report, is_selected: impl Fn(&str) -> bool) {
        let start = start_of(report);
        for run in &mut report.runs {
            let submission = identity(&start, &run.submission);
            let key = |case: &str| key(&run.problem, &submission, case);
            run.points.baseline_score = self.scores.get(&key("")).copied();
            for case in &mut run.cases {
                case.baseline = self.cases.remove(&key(&case.name)).map(|(before, _)| before);
            }
        }
        let shard = report.shard.as_ref().map(|mark| mark.shard);
        let is_ours = |[problem, _, case]: &[String; 3]| {
            is_selected(case) && shard.is_none_or(|shard| shard.holds(problem, case))
        };
        let spelt = |([problem, _, case], (_, name)): ([String; 3], (_, String))| {
            key(&problem, &name, &case)
        };
        let mut gone: Vec<_> = self.cases.into_iter().map(spelt).filter(is_ours).collect();
        sort(&mut gone);
        report.baseline = Some(BaselineMark { path: self.path, gone, fails_on: Vec::new() });
    }
}

/// It is shown as a heading, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Heading {
    #[strum(to_string = "worse score")]
    WorseScore,
    #[strum(to_string = "better score")]
    BetterScore,
    #[strum(to_string = "newly failing")]
    NewlyFailing,
    Fixed,
    #[strum(to_string = "still failing")]
    StillFailing,
    Slower,
    New,
    Gone,
}

/// How a case fares against the baseline, with a few words on it.
fn change(case: &Case, verdict: Verdict) -> Option<(Heading, String)> {
    let Some(before) = case.baseline else {
        return verdict
            .blames_submission()
            .then(|| (Heading::NewlyFailing, format!("new, {verdict}")));
    };
    let noise = (before.cpu_ms * SLOWER_BY_FACTOR).max(before.cpu_ms + SLOWER_BY_MS);
    match (before.verdict, verdict) {
        _ if case.is_known_failure(verdict) => Some((Heading::StillFailing, verdict.to_string())),
        (then, now) if now.blames_submission() => {
            Some((Heading::NewlyFailing, format!("{then} → {now}")))
        }
        (then, Verdict::Ac) if then.blames_submission() => {
            Some((Heading::Fixed, format!("was {then}")))
        }
        (Verdict::Ac, Verdict::Ac) if case.cpu_ms > noise => {
            let [then, now] = [before.cpu_ms, case.cpu_ms].map(text::milliseconds);
            Some((Heading::Slower, format!("{then} → {now}")))
        }
        _ => None,
    }
}

impl Report {
    /// Those of `--fail-on` that it does not pass.
    pub(crate) fn shut_gates(&self) -> Vec<Gate> {
        let Some(mark) = &self.baseline else { return Vec::new() };
        let is_slower = |(case, now)| matches!(change(case, now), Some((Heading::Slower, _)));
        let is_shut = |gate: &Gate| match gate {
            Gate::Gone => !mark.gone.is_empty(),
            Gate::Slower => self.runs.iter().flat_map(|run| run.outcomes()).any(is_slower),
        };
        mark.fails_on.iter().copied().filter(is_shut).collect()
    }

    /// A report without a baseline passes all gates.
    pub(crate) fn set_gates(&mut self, gates: &[Gate]) {
        if let Some(mark) = self.baseline.as_mut().filter(|_| !gates.is_empty()) {
            mark.fails_on = gates.to_vec();
        }
    }
}

/// The headings that have cases, each with one line for a case.
pub(crate) fn changes(report: &Report) -> Vec<(String, Vec<String>)> {
    let Some(mark) = &report.baseline else { return Vec::new() };
    let label = |problem: &str, submission: &str, case: &str| match &report.runs[..] {
        [only] if only.problem == problem && only.submission == submission => case.to_owned(),
        _ => format!("{problem} {submission} {case}"),
    };
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    let mut add = |heading, line| lists.entry(heading).or_default().push(line);
    for run in &report.runs {
        if let (Some(now), Some(before)) = (run.points.score, run.points.baseline_score)
            && now != before
        {
            let is_worse = run.has_worse_score();
            let heading = if is_worse { Heading::WorseScore } else { Heading::BetterScore };
            add(heading, format!("{} {} ({before} → {now})", run.problem, run.submission));
        }
        for (case, verdict) in run.outcomes() {
            let label = label(&run.problem, &run.submission, &case.name);
            if let Some((heading, words)) = change(case, verdict) {
                add(heading, format!("{label} ({words})"));
            }
            if case.baseline.is_none() {
                add(Heading::New, label);
            }
        }
    }
    for [problem, submission, case] in &mark.gone {
        add(Heading::Gone, label(problem, submission, case));
    }
    lists.into_iter().map(|(heading, lines)| (heading.to_string(), lines)).collect()
}
