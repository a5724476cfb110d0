//! Finds the first case that a submission fails, and shrinks that.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::input_tester::Tester;
use super::oracle::{NO_ORACLE, accepted};
use super::reduce::{FoundIn, reduce};
use super::{Coverage, Failure, Finding, Origin, Outcome, Reduction, Request, Validity, shapes};
use crate::engine::{Assignment, Plan, Prepared, SourceCode, Submission};
use crate::execute::{Data, Runner, Trial};
use crate::model::{Bytes, CaseResult, Verdict};
use crate::problem::{Case, Problem, Task, TimeLimit};
use crate::record::{self, Report};
use crate::shape::{self, LARGEST_INPUT};

/// `judge run` suggests shrinking only a larger input.
const WORTH_SHRINKING: u64 = 20;
/// Of the smallest cases, for `judge run` to see whether they have a shape.
const GLANCE: Bytes = Bytes::kib(16);
const MOST_SAMPLES: usize = 12;

/// Gives the first failing run the command that shrinks it, if it is someone's own and that would work.
pub(crate) fn suggest_shrinking(report: &mut Report, plan: &Plan, flags: &[String]) {
    let mut runs = report.runs.iter_mut().zip(&plan.runs);
    let Some((run, planned)) = runs.find(|(run, _)| run.new_failures().next().is_some()) else {
        return;
    };
    let source = match &planned.submission {
        Submission::Source(SourceCode { path, original: None, .. }) => Some(path),
        Submission::Command(_) => None,
        _ => return,
    };
    let problem = &plan.problems[planned.problem];
    // Only `run` finds a problem by a source's claim.
    if problem.chosen_by != crate::problem::ChosenBy::Claim
        && let Some(place) = run.case_to_shrink()
        && let Some((case, _)) = plan.share(problem).nth(place)
        && can_shrink(problem, source, case, run.cases[place].verdict)
    {
        let command = record::command("shrink", problem, &planned.submission, flags);
        run.shrink = Some(format!("{command} {}", run.cases[place].filter_flag()));
    }
}

/// Whether `judge shrink` is likely to work on a source's failure. It builds and runs nothing.
fn can_shrink(problem: &Problem, source: Option<&PathBuf>, case: &Case, verdict: Verdict) -> bool {
    let spec = &problem.spec;
    let can_rule = match verdict {
        Verdict::Rte | Verdict::Mle | Verdict::Ole => true,
        Verdict::Wa => {
            spec.solver.is_some()
                || spec.reference.as_ref().is_some_and(|path| Some(path) != source)
                || !spec.needs_answers()
                || !accepted(problem, source.as_slice()).is_empty()
        }
        _ => false,
    };
    let has_shape = || {
        let is_small = |case| shapes::size_of(case).is_some_and(|size| size <= GLANCE.0);
        !problem.cases.iter().any(is_small)
            || shapes::inputs(problem, &problem.cases, GLANCE)
                .is_ok_and(|(inputs, _)| shape::has_layout(&inputs))
    };
    let is_described = spec.solver.is_some()
        || spec.shapes_of(spec.setup_of(case)).count() > 0
        || !spec.validators.is_empty();
    can_rule
        && !matches!(spec.task, Task::OutputOnly)
        && shapes::size_of(case)
            .is_some_and(|size| (WORTH_SHRINKING..=LARGEST_INPUT.0).contains(&size))
        && (is_described || has_shape())
}

struct Scan<'a> {
    failure: Option<(&'a Case, CaseResult)>,
    slowest: Duration,
    /// The cases that have no answer to compare with.
    unchecked: usize,
}

fn scan<'a>(request: &Request, prepared: &Prepared, cases: &'a [Case]) -> Result<Scan<'a>> {
    let cases: Vec<_> = cases.iter().collect();
    let stops = |_: &Case, result: &CaseResult| {
        result.verdict.blames_submission() || result.verdict == Verdict::Je
    };
    let assignment = Assignment {
        stops: Box::new(stops),
        ..Assignment::new(prepared, request.submission, &cases)
    };
    let mut run = request.engine.judge_assignments("judging", &[assignment])?.remove(0);
    request.engine.cancel().check()?;
    if let Some(failure) = run.unbuilt {
        bail!("{}", failure.reason());
    }
    let failure = run.stopped_at.map(|at| (cases[at], run.cases.swap_remove(at)));
    if let Some((case, CaseResult { verdict: Verdict::Je, message, .. })) = failure {
        bail!("{}: {}", case.name, message.unwrap_or_default());
    }
    Ok(Scan {
        failure,
        slowest: run.cases.iter().map(|result| result.usage.cpu).max().unwrap_or_default(),
        unchecked: run.cases.iter().filter(|result| result.verdict == Verdict::Unchecked).count(),
    })
}

/// The case's own failure, with the answer that it has.
fn as_failure(problem: &Problem, case: &Case, result: CaseResult) -> Result<Failure> {
    let answer = case.answer.as_deref().map(|path| -> Result<_> {
        let mut answer = Vec::new();
        Data::File(path).open(problem.spec.raw)?.read_to_end(&mut answer)?;
        Ok(answer)
    });
    let input = shapes::input_of(problem, case)?;
    Ok(Failure {
        input,
        answer: answer.transpose()?,
        result,
        is_of_checked_build: false,
        answer_time: Duration::ZERO,
    })
}

fn shrink(mut tester: Tester, case: &Case, mut first: Failure) -> Result<Outcome> {
    let spec = tester.referee.spec;
    if let Some(objection) = tester.jury.objection(&Trial::of(spec, case))? {
        bail!("{}", objection.message);
    }
    tester.is_reference_slow = spec.task.has_plain_answers() && !tester.check_reference(case)?;
    tester.find_oracle(std::slice::from_ref(case), !tester.is_validated())?;
    ensure!(
        tester.can_rule() || first.result.verdict != Verdict::Wa,
        "{} gets WA on {}, but {NO_ORACLE}",
        tester.request.submission.name(),
        case.name
    );
    if tester.is_ambiguous(&first) {
        return Ok(Outcome::NeedsChecker(first.into()));
    }
    if !tester.is_reference_slow {
        (_, first.answer_time) = tester.answer(&first.input)?;
    }
    reduce(tester, first, FoundIn::Case(case))
}

pub(crate) fn shrink_case(request: &Request) -> Result<Outcome> {
    let (engine, problem) = (request.engine, request.problem);
    let mut prepared = engine.prepare_loosely(problem)?;
    let mut runner = match request.runner(&prepared)? {
        Ok(runner) => runner,
        Err(message) => return Ok(Outcome::CompileError(message)),
    };
    ensure!(
        !matches!(runner, Runner::Outputs(_)),
        "outputs that are handed in cannot be shrunk: give the program that makes them"
    );
    let mut found = scan(request, &prepared, &problem.cases)?;
    // Only a timeout or a slow run needs the true limit, and no derived limit is below its step.
    let needs_true_limit = match (problem.spec.time_limit, &found.failure) {
        (TimeLimit::Derived { .. }, Some((_, result))) => result.verdict == Verdict::Tle,
        (TimeLimit::Derived { step, .. }, None) => found.slowest > step,
        _ => false,
    };
    if needs_true_limit {
        prepared = engine.prepare(problem)?;
        runner = request.runner(&prepared)?.ok().context("the submission no longer builds")?;
        found = scan(request, &prepared, &problem.cases)?;
    }
    let Some((case, result)) = found.failure else {
        ensure!(
            found.unchecked == 0 || problem.spec.allow_missing,
            "it fails no case, but {} of them have no answer; `judge gen --reference SOURCE` writes those",
            found.unchecked
        );
        let tried = (problem.cases.len() - found.unchecked) as u64;
        return Ok(Outcome::Passed(Coverage { tried, ..Coverage::default() }.into()));
    };
    ensure!(!case.is_static(), "{} looks at the source, and has no input to shrink", case.name);
    let failure = as_failure(problem, case, result)?;
    if failure.result.verdict != Verdict::Tle {
        let tester = Tester::new(request, &prepared, runner, problem.spec.setup_of(case))?;
        return shrink(tester, case, failure);
    }
    Ok(Outcome::Failed(unchanged(case, failure).into()))
}

/// The failure on one of the smallest cases, as it is.
pub(super) fn small_failure(request: &Request, prepared: &Prepared) -> Result<Option<Finding>> {
    let is_small = |case: &&Case| shapes::size_of(case).is_some_and(|size| size <= GLANCE.0);
    let cases: Vec<_> =
        request.smallest_cases().iter().filter(is_small).take(MOST_SAMPLES).cloned().collect();
    let Some((case, result)) = scan(request, prepared, &cases)?.failure else { return Ok(None) };
    let is_ambiguous = request.brief.lacks_checker && result.verdict == Verdict::Wa;
    Ok((!is_ambiguous).then_some(unchanged(case, as_failure(request.problem, case, result)?)))
}

fn unchanged(case: &Case, failure: Failure) -> Finding {
    Finding {
        origin: Origin::Case(case.name.clone()),
        group: None,
        first_size: failure.input.len(),
        reduction: match failure.result.verdict {
            Verdict::Tle => Reduction::DoesNotApply,
            _ => Reduction::NotTried,
        },
        failure,
        validity: Validity::Stated,
        description: None,
        portrait: None,
        is_partly_validated: false,
        chosen_reference: None,
    }
}
