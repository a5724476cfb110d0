//! Takes the subjects of `judge run` through building and judging to a report.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::flags::word_for;
use crate::execute::Contestant;
use crate::files;
use crate::model::{CaseResult, RunResult, Shard, Verdict};
use crate::problem::{Case, Problem};
use crate::program::{Program, Role, Source, Unbuilt};
use crate::report::baseline::Baseline;
use crate::report::{self, Report, Run, ShardMark};
use crate::run::entries::Entry;
use crate::run::{Assignment, Prepared, Session, judge_all};

pub(crate) enum Subject {
    Builtin,
    Source(Entry),
    Command(Box<Program>),
}

impl Subject {
    fn name(&self) -> String {
        match self {
            Self::Builtin => "builtin".into(),
            Self::Source(entry) => entry.path.display().to_string(),
            Self::Command(program) => program.path.display().to_string(),
        }
    }

    fn entry(&self) -> Option<&Entry> {
        if let Self::Source(entry) = self { Some(entry) } else { None }
    }
}

pub(crate) struct Judging<'a> {
    pub session: &'a Session<'a>,
    pub problems: &'a [Problem],
    /// Each with its problem's place.
    pub subjects: &'a [(usize, Subject)],
    pub rivals: &'a [PathBuf],
    pub shard: Option<Shard>,
    pub fail_fast: bool,
    pub baseline: Option<&'a Baseline>,
    /// Those that a rerun needs.
    pub flags: Vec<String>,
}

/// The cases of a problem that are judged here, and their places among all its cases.
struct Share<'a> {
    cases: Vec<&'a Case>,
    places: Vec<u32>,
}

impl<'a> Judging<'a> {
    fn share(&self, problem: &'a Problem) -> Share<'a> {
        let is_ours = |(case, _): &(&Case, u32)| {
            self.shard.is_none_or(|shard| shard.holds(&problem.name, &case.name))
        };
        let (cases, places) = problem.cases.iter().zip(0..).filter(is_ours).unzip();
        Share { cases, places }
    }

    /// `None` for a problem that has no subjects.
    fn prepare(&self, at: usize, share: &Share<'a>) -> Option<Result<Prepared<'a>, Unbuilt>> {
        self.subjects.iter().any(|(problem, _)| *problem == at).then(|| {
            let mut prepared = self.session.prepare(&self.problems[at])?;
            self.session.validate_inputs(&mut prepared, &share.cases)?;
            Ok(prepared)
        })
    }

    fn contestant(
        &self,
        subject: &Subject,
        built: Option<Result<Program, Unbuilt>>,
        prepared: &Prepared,
    ) -> Result<Contestant, Unbuilt> {
        let solver =
            prepared.referee.problem.solver.filter(|_| prepared.referee.interactor.is_none());
        match (subject, built) {
            (_, Some(built)) => Ok(self.session.enter(built?, prepared)),
            (Subject::Command(program), _) => {
                Ok(self.session.enter(Program::clone(program), prepared))
            }
            _ => solver.map(Contestant::Builtin).ok_or(Unbuilt::Trouble(
                "no built-in solver can run on this problem: give a source file".into(),
            )),
        }
    }

    fn sources(&self) -> Vec<Source<'a>> {
        let source_of = |(at, subject): &'a (usize, Subject)| {
            let source =
                Source::new(&subject.entry()?.path, &self.problems[*at].build, Role::Submission);
            Some(Source {
                rivals: self.rivals,
                language: source.rules.language.as_deref(),
                ..source
            })
        };
        self.subjects.iter().filter_map(source_of).collect()
    }

    pub(crate) fn report(&self) -> Result<Report> {
        let mut built = self.session.build(&self.sources())?.into_iter();
        let shares: Vec<_> = self.problems.iter().map(|problem| self.share(problem)).collect();
        let prepared: Vec<_> =
            shares.iter().enumerate().map(|(at, share)| self.prepare(at, share)).collect();
        let entered: Vec<_> = (self.subjects.iter())
            .filter_map(|(at, subject)| {
                let built = subject.entry().and_then(|_| built.next());
                let prepared = prepared[*at].as_ref()?.as_ref().map_err(Unbuilt::clone);
                Some(prepared.and_then(|prepared| {
                    Ok((prepared, self.contestant(subject, built, prepared)?))
                }))
            })
            .collect();
        let was_building_interrupted = crate::CANCEL.is_requested();

        let assignments: Vec<_> = (entered.iter().zip(self.subjects))
            .filter_map(|(entered, (at, subject))| {
                let (prepared, contestant) = entered.as_ref().ok()?;
                let (problem, name, baseline, fail_fast) =
                    (&self.problems[*at].name, subject.name(), self.baseline, self.fail_fast);
                // A known failure must not hide a new one behind it.
                let stops = move |case: &Case, result: &CaseResult| {
                    fail_fast
                        && result.verdict.is_failure()
                        && !baseline
                            .is_some_and(|baseline| baseline.failed(problem, &name, &case.name))
                };
                Some(Assignment {
                    prepared,
                    contestant,
                    cases: &shares[*at].cases,
                    stops: Box::new(stops),
                })
            })
            .collect();
        let mut results = judge_all(&assignments).into_iter();
        let mut report = Report { incomplete: crate::CANCEL.is_requested(), ..Report::new() };
        for (entered, (at, subject)) in entered.iter().zip(self.subjects) {
            let result = entered.as_ref().ok().and_then(|_| results.next()).unwrap_or_default();
            let mut run = self.run(&self.problems[*at], subject, &shares[*at], result);
            if let Some(Ok(prepared)) = &prepared[*at] {
                run.time_limit_ms = Some(prepared.limits.time.as_secs_f64() * 1e3);
                run.time_limit_origin.clone_from(&prepared.time_origin);
            }
            match entered {
                Ok((_, Contestant::Program(entrant))) => {
                    run.language.clone_from(&entrant.program.language)
                }
                Ok(_) => {}
                Err(Unbuilt::CompileError(message)) => {
                    (run.verdict, run.message) = (Verdict::Ce, Some(message.clone()))
                }
                Err(_) if was_building_interrupted => {}
                Err(failure) => {
                    (run.verdict, run.message) = (Verdict::Je, Some(failure.reason().to_owned()))
                }
            }
            run.settle();
            report.runs.push(run);
        }
        report.shard = self.shard.map(|shard| self.shard_mark(shard));
        Ok(report)
    }

    fn run(&self, problem: &Problem, subject: &Subject, share: &Share, result: RunResult) -> Run {
        let results =
            result.cases.into_iter().chain(std::iter::repeat(CaseResult::new(Verdict::Skipped)));
        let cases =
            share.cases.iter().zip(results).enumerate().map(|(at, (case, judged))| report::Case {
                index: self.shard.map(|_| share.places[at]),
                stopped: result.stopped_at == Some(at),
                ..report::Case::of(problem, case, judged)
            });
        let own_words = match subject {
            Subject::Builtin => Vec::new(),
            Subject::Source(entry) => vec![word_for(&entry.path)],
            Subject::Command(_) => vec!["-c".into(), subject.name()],
        };
        let command = [
            vec!["judge".into(), "run".into(), word_for(&problem.target)],
            own_words,
            self.flags.clone(),
        ];
        Run {
            problem: problem.name.clone(),
            submission: subject.name(),
            verdict: Verdict::Skipped,
            message: None,
            contestant: subject.entry().and_then(|entry| entry.contestant.clone()),
            language: None,
            time_limit_ms: None,
            time_limit_origin: None,
            memory_limit_kib: Some(problem.limits.memory.as_kib()),
            allow_missing: problem.allow_missing,
            rerun: Some(shell_words::join(command.concat())),
            cases: cases.collect(),
        }
    }

    /// The plan covers names, settings and contents, but no path that could differ between machines.
    fn shard_mark(&self, shard: Shard) -> ShardMark {
        let content = |path: &Path| files::content_hash(path, true).ok();
        let program = |source: &Source| Some(self.session.builder().ok()?.contents(source)?.hash);
        let mut plan = blake3::Hasher::new();
        plan.update(format!("{} {}", self.fail_fast, self.baseline.is_some()).as_bytes());
        for problem in self.problems {
            let Problem {
                name,
                limits,
                comparison,
                raw,
                allow_missing,
                build: files,
                protocol,
                ..
            } = problem;
            let helpers: Vec<_> = problem
                .checkers
                .iter()
                .chain(&problem.interactor)
                .chain(&problem.validators)
                .map(|path| program(&Source::new(path, &problem.build, Role::Helper)))
                .collect();
            plan.update(format!("{name:?} {limits:?} {comparison:?} {raw} {allow_missing} {:?} {protocol:?} {helpers:?}", files.files).as_bytes());
            let described = |case: &Case| {
                let contents = case
                    .fault
                    .is_none()
                    .then(|| (content(&case.input), case.answer.as_deref().map(content)));
                let setup = case
                    .setup
                    .as_ref()
                    .map(|setup| (&setup.arguments, &setup.checker_arguments, setup.comparison));
                blake3::hash(format!("{:?} {contents:?} {setup:?}", case.name).as_bytes())
            };
            for hash in problem.cases.par_iter().map(described).collect::<Vec<_>>() {
                plan.update(hash.as_bytes());
            }
        }
        let names: Vec<_> =
            self.subjects.iter().map(|(at, subject)| (at, subject.name())).collect();
        let programs: Vec<_> = self.sources().iter().map(program).collect();
        plan.update(format!("{names:?} {programs:?}").as_bytes());
        let total_cases = self.subjects.iter().map(|(at, _)| self.problems[*at].cases.len()).sum();
        ShardMark {
            index: shard.index,
            count: shard.count,
            plan: plan.finalize().to_hex()[..16].to_owned(),
            total_cases,
        }
    }
}
