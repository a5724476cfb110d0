//! The programs that new inputs are tried on, and how they fare on today's cases.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::clock::Phase;
use super::mutation::{self, Mutation};
use super::result::Change;
use crate::engine::{Assignment, Engine, Prepared, SourceCode, Submission};
use crate::execute::{Runner, Trial};
use crate::files;
use crate::model::{Bytes, CaseResult, Family, Random, Unbuilt, Verdict, text};
use crate::problem::{Case, TimeLimit};
use crate::search::oracle::{NO_ORACLE, slowness};

/// A time limit that is derived from the accepted programs rises with them, up to this.
const LONGEST_ACCEPTED: Duration = Duration::from_secs(10);
/// A larger source is a table or a library, and gets no mutants.
const LARGEST_ORIGINAL: Bytes = Bytes::kib(256);

pub(super) enum Role {
    Accepted,
    /// One of the problem's submissions that is meant to fail.
    Rejected,
    Entry,
    Mutant(Change),
}

/// A program that passes today's cases.
pub(super) struct Contender {
    pub name: String,
    pub role: Role,
    pub submission: Submission,
    pub runner: Runner,
    /// On all of today's cases.
    pub cpu: Duration,
    /// By their places in the pool: the inputs that it has been tried on, and those that it fails.
    pub tried: HashSet<usize>,
    pub failures: BTreeMap<usize, CaseResult>,
}

pub(super) struct Applicant {
    pub name: String,
    pub role: Role,
    pub submission: Submission,
}

/// What today's cases make of some programs.
#[derive(Default)]
pub(super) struct Sifted {
    pub passing: Vec<Contender>,
    pub caught: Vec<(Applicant, String, CaseResult)>,
    pub unbuilt: Vec<(Applicant, Unbuilt)>,
    /// There was no time for them.
    pub left: Vec<Applicant>,
}

/// Today's cases, the smallest first.
pub(super) struct Sieve<'a> {
    pub engine: &'a Engine,
    pub prepared: &'a Prepared<'a>,
    pub cases: &'a [Case],
}

fn is_at(submission: &Submission, path: &Path) -> bool {
    let Submission::Source(code) = submission else { return false };
    files::real_path(&code.path) == files::real_path(path)
}

impl Contender {
    fn family(&self) -> Family {
        if let Runner::Program(limited) = &self.runner {
            limited.program.family()
        } else {
            Family::Plain
        }
    }

    pub(super) fn starts_slowly(&self) -> bool {
        let Runner::Program(limited) = &self.runner else { return false };
        matches!(self.family(), Family::Java | Family::Kotlin | Family::Dotnet)
            || limited.program.language.as_deref() == Some("pypy")
    }

    pub(super) fn is_accepted(&self) -> bool {
        matches!(self.role, Role::Accepted)
    }

    pub(super) fn is_mutant(&self) -> bool {
        matches!(self.role, Role::Mutant(_))
    }

    /// The quickest come first, in an order that noise seldom changes.
    fn rank(&self) -> (bool, u32) {
        (!self.family().is_c(), slowness(self.cpu) / 2)
    }

    /// Its text, and the mistakes that can be made in it.
    fn mutations(&self, random: &mut Random) -> Option<(String, Vec<Mutation>)> {
        let Submission::Source(code) = &self.submission else { return None };
        let source = files::read_text(&code.path, LARGEST_ORIGINAL).ok()?;
        let all = mutation::mutations(&source, self.family(), random)?;
        Some((source, all))
    }

    /// With another text, in the same language.
    fn rewritten(&self, text: &str, role: Role) -> Option<Applicant> {
        let (Submission::Source(code), Runner::Program(own)) = (&self.submission, &self.runner)
        else {
            return None;
        };
        let (text, language) = (Some(text.as_bytes().into()), own.program.language.clone());
        let submission = Submission::Source(SourceCode { text, language, ..code.clone() });
        Some(Applicant { name: self.name.clone(), role, submission })
    }
}

impl Sieve<'_> {
    /// The time that it takes on all cases, or the first that it fails.
    fn try_cases(&self, runner: &Runner) -> Result<Duration, Box<(String, CaseResult)>> {
        let referee = &self.prepared.referee;
        let judge = |case: &Case| match self.engine.judge_trial(
            referee,
            runner,
            &Trial::of(referee.spec, case),
        ) {
            result if result.verdict.blames_submission() => Err((case.name.clone(), result).into()),
            result => Ok(result.usage.cpu),
        };
        self.cases.iter().map(judge).sum()
    }

    pub(super) fn sift(&self, applicants: Vec<Applicant>, phase: &Phase) -> Result<Sifted> {
        let is_derived = matches!(self.prepared.referee.spec.time_limit, TimeLimit::Derived { .. });
        let assignments = applicants.iter().map(|Applicant { role, submission, .. }| {
            let own = Assignment::new(self.prepared, submission, &[]);
            let time = own.limits.time.max(LONGEST_ACCEPTED);
            if is_derived && matches!(role, Role::Accepted) { own.timed(time) } else { own }
        });
        let results = self.engine.with_runners(
            &assignments.collect_vec(),
            || phase.is_over(),
            |runner| (self.try_cases(&runner), runner),
        )?;
        let mut sifted = Sifted::default();
        for (applicant, result) in applicants.into_iter().zip(results) {
            match result {
                None => sifted.left.push(applicant),
                Some(Err(why)) => sifted.unbuilt.push((applicant, why)),
                Some(Ok((Err(failure), _))) => {
                    sifted.caught.push((applicant, failure.0, failure.1))
                }
                Some(Ok((Ok(cpu), runner))) => {
                    let (Applicant { name, role, submission }, (tried, failures)) =
                        (applicant, Default::default());
                    sifted.passing.push(Contender {
                        name,
                        role,
                        submission,
                        runner,
                        cpu,
                        tried,
                        failures,
                    });
                }
            }
        }
        Ok(sifted)
    }

    /// Up to `most` mutants, of each of `originals` in turn.
    pub(super) fn mutants(
        &self,
        originals: &[&Contender],
        most: usize,
        seed: u64,
        phase: &Phase,
    ) -> Result<Vec<Applicant>> {
        let (mut all, originals) = (Vec::new(), originals.iter().sorted_by_key(|own| own.rank()));
        for (original, place) in originals.zip(0..).take(most) {
            let Some((source, mutations)) = original.mutations(&mut Random::new(seed, place))
            else {
                continue;
            };
            // A source that needs its neighbours would fail whatever is changed.
            let unchanged = Vec::from_iter(original.rewritten(&source, Role::Entry));
            let first = Sieve { cases: &self.cases[..self.cases.len().min(1)], ..*self };
            if first.sift(unchanged, phase)?.passing.is_empty() {
                continue;
            }
            let texts = mutations.iter().map(|own| (own, own.applied_to(&source)));
            let mutants = texts.unique_by(|(_, text)| blake3::hash(text.as_bytes())).filter_map(
                |(own, text)| {
                    let (line, before, after) = own.lines_in(&source);
                    let change = Change {
                        mistake: own.mistake,
                        line,
                        before,
                        after,
                        is_everywhere: own.is_everywhere(),
                    };
                    original.rewritten(&text, Role::Mutant(change))
                },
            );
            // Mutants of a slow program take far longer, so it gets fewer turns.
            let step =
                if original.family().is_c() || original.family() == Family::Rust { 1 } else { 3 };
            all.extend(mutants.take(most).enumerate().map(|(turn, own)| (turn * step, own)));
        }
        Ok(all
            .into_iter()
            .sorted_by_key(|(turn, _)| *turn)
            .map(|(_, own)| own)
            .take(most)
            .collect())
    }

    /// What gives the answers, and its place among `accepted` if it is one of them.
    pub(super) fn reference(&self, accepted: &[Contender]) -> Result<(Submission, Option<usize>)> {
        let spec = self.prepared.referee.spec;
        let Some(path) = &spec.reference else {
            if spec.solver.is_some() {
                return Ok((Submission::Builtin, None));
            }
            let place = accepted.iter().position_min_by_key(|own| own.rank()).context(NO_ORACLE)?;
            return Ok((accepted[place].submission.clone(), Some(place)));
        };
        let own = Submission::Source(SourceCode { path: path.clone(), ..SourceCode::default() });
        Ok((own, accepted.iter().position(|own| is_at(&own.submission, path))))
    }
}

impl Sifted {
    /// Says which accepted programs have no say.
    pub(super) fn warn_of_losses(&self, engine: &Engine, reference: Option<&Path>) -> Result<()> {
        for (Applicant { name, submission, .. }, case, result) in &self.caught {
            let (verdict, message) =
                (result.verdict, result.message.as_deref().unwrap_or_default());
            let is_reference = reference.is_some_and(|path| is_at(submission, path));
            ensure!(
                !is_reference || verdict != Verdict::Wa,
                "the reference {name} gets WA on {case}: {message}"
            );
            engine.warn(&format!("{name} is left out: it gets {verdict} on {case}"));
        }
        self.warn_of_unbuilt(engine);
        Ok(())
    }

    pub(super) fn warn_of_unbuilt(&self, engine: &Engine) {
        let Some((first, why)) = self.unbuilt.first() else { return };
        let more = Some(self.unbuilt.len() - 1)
            .filter(|more| *more > 0)
            .map(|more| format!("{more} more"));
        let why = text::clipped(text::message(why.reason().as_bytes()), 160);
        engine.warn(&format!(
            "{}{} cannot be built, and {} left out: {why}",
            first.name,
            text::after(" and ", more.as_ref()),
            if more.is_some() { "are" } else { "is" }
        ));
    }
}
