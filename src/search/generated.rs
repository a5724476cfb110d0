//! Searches generated inputs for one that a submission fails.

use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, ensure};

use super::case;
use super::driver::{self, Predicate, Sweep, Unusable};
use super::explore::{Explorer, Seen, stages};
use super::generator::Generator;
use super::input_tester::{PATIENCE, Tester};
use super::limits::{Probe, Probed};
use super::oracle::{self, NO_ORACLE};
use super::plan::Plan;
use super::reduce::{FoundIn, reduce};
use super::turns::{Focus, Turn};
use super::{
    Basis, Coverage, Description, Failure, Finding, Origin, Outcome, Reach, Request, shapes,
};
use crate::engine::{Jury, Prepared};
use crate::execute::Runner;
use crate::model::{Verdict, text};
use crate::problem::{Maker, TimeLimit};
use crate::shape::Shape;

/// One part in so many of a search goes to inputs that break the shape's doubtful facts.
const DOUBTFUL_PART: u32 = 5;
const MOST_DOUBTFUL_INPUTS: u64 = 400;
/// Half of the time goes to the limits, and one in so many of the inputs, since those take long.
const LARGE_PART: u64 = 10;

const NO_INPUTS: &str = "nothing makes inputs: give --generator SOURCE, --shape FILE or --statement FILE, or set one of them in problem.toml";

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub inputs: u64,
    pub time: Duration,
}

fn passed(tried: u64) -> Coverage {
    Coverage { tried, ..Coverage::default() }
}

fn by_generator(tester: Tester, maker: &Maker, bounds: Bounds) -> Result<Outcome> {
    let generator =
        &Generator::new(Jury::new(tester.engine, tester.referee)?, maker, tester.request.seed);
    generator.check_use_of_seed(tester.engine);
    let (activity, deadline) =
        (tester.engine.begin("trying inputs", None), Instant::now() + bounds.time);
    let Sweep { end, tried, .. } =
        driver::find(tester.engine, generator, 0..bounds.inputs, deadline, |input| {
            tester.test(input)
        });
    drop(activity);
    let Some(first) = end.transpose()? else {
        generator.check_variety(tester.engine, tried);
        return Ok(without_failure(&tester, passed(tried)));
    };
    reduce(tester, first, FoundIn::Generator { generator, tried, most: bounds.inputs })
}

fn without_failure(tester: &Tester, coverage: Coverage) -> Outcome {
    match tester.ambiguous.lock().take() {
        Some(failure) => Outcome::NeedsChecker(failure.into()),
        None => Outcome::Passed(Coverage { lacks_answers: !tester.can_rule(), ..coverage }.into()),
    }
}

/// Most inputs of a wrong shape break the reference, and the few that pass prove little.
fn account_for_unusable(search: &Sweep<Failure>, tester: &Tester, shape: &Shape) -> Result<()> {
    let Sweep { tried, unusable, .. } = *search;
    let Some(Unusable { start, cause, .. }) = &search.first_unusable else { return Ok(()) };
    tester.engine.cancel().check()?;
    let summary = format!(
        "{unusable} of {} could not be used. The first: {}{}",
        text::count(tried as usize, "input"),
        format!("{cause:#}").lines().next().unwrap_or_default(),
        start.as_ref().map(|start| format!("\n{start}")).unwrap_or_default()
    );
    let most = if tester.jury.validators.is_empty() { tried * 3 / 4 } else { tried - 1 };
    ensure!(
        unusable <= most,
        "{summary}\nTheir shape is probably wrong; --shape FILE corrects it:\n{}",
        shape.to_string().trim_end()
    );
    tester.engine.warn(&summary);
    Ok(())
}

fn by_shape(mut tester: Tester, description: &Description, bounds: Bounds) -> Result<Outcome> {
    // A brute force would spend the whole search on the first large input.
    tester.limit_reference(PATIENCE / 2);
    let (request, (stages, doubts), mut seen) =
        (tester.request, stages(&tester, description), Seen::new());
    let mut explore = |shapes: &[Shape], most: u64, deadline: Instant| {
        let explorer = Explorer::new(
            &Vec::from_iter(shapes),
            description,
            &request.brief.landmarks,
            request.seed,
        );
        explorer.find(&tester, &mut seen, most, deadline)
    };
    let spare = if doubts.is_empty() { Duration::ZERO } else { bounds.time / DOUBTFUL_PART };
    let (start, mut search, mut shapes) = (Instant::now(), Sweep::default(), &stages[0]);
    for (stage, done) in stages.iter().zip(1..) {
        if search.end.is_none() {
            let (all, left) = (stages.len() as u32, bounds.inputs - search.tried);
            let deadline = start + (bounds.time - spare) * done / all;
            search.add(explore(stage, left.div_ceil((all - done + 1).into()), deadline)?);
            shapes = stage;
        }
    }
    let mut first = search.end.take().transpose()?;
    let sure = &shapes[0];
    let is_doubtful = first.is_none() && !doubts.is_empty();
    if is_doubtful {
        let most = MOST_DOUBTFUL_INPUTS.min(bounds.inputs.div_ceil(DOUBTFUL_PART.into()));
        let deadline = Instant::now() + spare;
        (first, shapes) = (explore(&doubts, most, deadline)?.end.transpose()?, &doubts);
    }
    if search.tried > 0 && (first.is_none() || is_doubtful) {
        account_for_unusable(&search, &tester, sure)?;
    }
    let shown = (!matches!(description.basis, Basis::Stated)).then(|| description.summary(sure));
    let coverage = Coverage {
        description: shown,
        reach: Reach::Small,
        ..passed(search.tried.saturating_sub(search.unusable))
    };
    let Some(first) = first else { return Ok(without_failure(&tester, coverage)) };
    let shape = shapes.iter().find(|own| own.read(&first.input).is_ok()).unwrap_or(sure);
    let mut finding =
        match reduce(tester, first, FoundIn::Shape { description, shape, tried: search.tried })? {
            Outcome::Failed(finding) if is_doubtful => finding,
            outcome => return Ok(outcome),
        };
    finding.description = Some(description.summary(sure));
    Ok(match sure.read(&finding.failure.input) {
        Ok(_) => Outcome::Failed(finding),
        Err(misfit) => Outcome::Doubtful {
            passed: coverage.into(),
            finding,
            broken_fact: Some(misfit.cause().into()),
        },
    })
}

fn at_the_limits(mut tester: Tester, description: &Description, bounds: Bounds) -> Result<Outcome> {
    let description = &super::guesses::freed(&tester, description);
    let Some(drawer) = &description.at_the_limits(&tester.request.brief.landmarks) else {
        return Ok(without_failure(&tester, Coverage { reach: Reach::Missed, ..passed(0) }));
    };
    // No derived limit is below its step, so only a slower run needs the true one.
    if let (TimeLimit::Derived { step, .. }, None, Runner::Program(own)) =
        (tester.referee.spec.time_limit, &tester.prepared.time_origin, &tester.runner)
    {
        tester.runner = Runner::Program(tester.with_time(own, step).into());
    }
    let Probed { end, tried } =
        Probe::new(&mut tester, drawer, description)?.search(bounds.inputs, bounds.time)?;
    match end {
        Err(first) => {
            reduce(tester, first, FoundIn::Shape { description, shape: &description.shape, tried })
        }
        Ok(reach) => Ok(without_failure(&tester, Coverage { reach, ..passed(tried) })),
    }
}

/// What keeps the reference from answering the first of a generator's inputs quickly, if anything does.
fn unfitness_of_reference(tester: &Tester, maker: &Maker) -> Result<Option<Error>> {
    let (Some(reference), Maker::Program { .. }) = (&tester.jury.reference, maker) else {
        return Ok(None);
    };
    let input =
        Jury::new(tester.engine, tester.referee)?.input(maker, tester.request.seed, 0, 1)?;
    let hurried = tester.with_time(reference, PATIENCE.max(tester.referee.spec.limits.time));
    let answer = tester.referee.output_of(&hurried, &tester.trial(&input, None));
    tester.engine.cancel().check()?;
    Ok(answer.err())
}

/// The inner error is the compiler's.
fn tester<'a>(
    request: &'a Request<'a>,
    prepared: &'a Prepared<'a>,
    turn: &'a Turn,
    plan: &Plan,
) -> Result<Result<Tester<'a>, String>> {
    let runner = match request.runner(prepared)? {
        Ok(runner) => runner,
        Err(message) => return Ok(Err(message)),
    };
    let mut tester = Tester::new(request, prepared, runner, &turn.setup)?;
    let why = match request.problem.cases.is_empty() {
        true => "there are no cases to take a shape from",
        false => "no shape explains the cases",
    };
    ensure!(turn.maker.is_some() || plan.description.is_some(), "{why}, so {NO_INPUTS}");
    let is_program = matches!(turn.maker, Some(Maker::Program { .. }));
    tester.find_oracle(&[], !tester.is_validated() && !is_program)?;
    ensure!(tester.can_rule() || plan.knows_limits, NO_ORACLE);
    Ok(Ok(tester))
}

/// `None` if the turn is passed over.
fn take_turn(tester: Tester, turn: &Turn, plan: &Plan, bounds: Bounds) -> Result<Option<Outcome>> {
    if let Some(maker) = turn.maker.as_ref().filter(|_| turn.is_optional)
        && let Some(why) = unfitness_of_reference(&tester, maker)?
    {
        let what =
            turn.group.map_or("a [[generate]] table".into(), |name| format!("the group {name}"));
        tester.engine.warn(&format!(
            "{what} is not searched: {}",
            why.to_string().lines().next().unwrap_or_default()
        ));
        return Ok(None);
    }
    let samples = plan.description.iter().flat_map(|own| &own.inputs).cloned();
    match (&turn.maker, &plan.description) {
        (Some(Maker::Shape(shape)), _) => {
            by_shape(tester, &Description::stated(shape, samples.collect()), bounds).map(Some)
        }
        (Some(maker), _) => by_generator(tester, maker, bounds).map(Some),
        (None, description) => {
            description.as_ref().map(|own| by_shape(tester, own, bounds)).transpose()
        }
    }
}

/// A case's own answer counts where no reference gives one, and its input is valid whatever is unread.
fn failing_case(request: &Request, prepared: &Prepared, plan: &Plan) -> Result<Option<Outcome>> {
    let spec = &request.problem.spec;
    let is_in_doubt = request.brief.leaves_unread(plan.description.as_ref());
    let has_answers = spec.solver.is_some()
        || spec.reference.is_some()
        || !oracle::accepted(request.problem, &[]).is_empty();
    if (has_answers || !plan.knows_limits) && !is_in_doubt || request.runner(prepared)?.is_err() {
        return Ok(None);
    }
    let finding = case::small_failure(request, prepared)?;
    let is_wanted =
        |finding: &Finding| is_in_doubt || finding.failure.result.verdict == Verdict::Wa;
    Ok(finding.filter(is_wanted).map(|finding| Outcome::Failed(finding.into())))
}

/// Each turn has an equal share of what is left for small inputs. The limits come last.
fn search(request: &Request, prepared: &Prepared, plan: &Plan, bounds: Bounds) -> Result<Outcome> {
    if let Some(outcome) = failing_case(request, prepared, plan)? {
        return Ok(outcome);
    }
    let limits = plan.description.as_ref().filter(|_| plan.knows_limits);
    let mut left = match limits {
        Some(_) => Bounds {
            inputs: bounds.inputs - bounds.inputs.div_ceil(LARGE_PART),
            time: bounds.time / 2,
        },
        None => bounds,
    };
    let (large, mut all) = (
        Bounds { inputs: bounds.inputs - left.inputs, time: bounds.time - left.time },
        None::<Coverage>,
    );
    let mut doubtful = None;
    let small = plan
        .turns
        .iter()
        .zip((1..=plan.turns.len() as u32).rev())
        .map(|(turn, to_come)| (turn, Some(to_come)));
    let last = limits.map(|_| (&plan.turns[0], None));
    for (turn, to_come) in small.chain(last) {
        let share = to_come.map_or(large, |to_come| Bounds {
            inputs: left.inputs.div_ceil(to_come.into()),
            time: left.time / to_come,
        });
        if share.inputs == 0 {
            continue;
        }
        let outcome = tester(request, prepared, turn, plan).and_then(|tester| {
            match (tester, limits.filter(|_| to_come.is_none())) {
                (Err(message), _) => Ok(Some(Outcome::CompileError(message))),
                (Ok(tester), Some(description)) => {
                    at_the_limits(tester, description, share).map(Some)
                }
                // Without answers, small inputs show little.
                (Ok(tester), None) if !tester.can_rule() => {
                    take_turn(tester, turn, plan, Bounds { time: share.time / 4, ..share })
                }
                (Ok(tester), None) => take_turn(tester, turn, plan, share),
            }
        });
        let outcome = outcome.map_err(|error| match turn.group {
            Some(name) => error.context(format!("in the group {name}")),
            None => error,
        });
        let before = all.as_ref().map_or(0, |all| all.tried);
        let own = match outcome? {
            None => continue,
            Some(Outcome::Passed(own)) => *own,
            // It is known that there is a rule which the input was not made to keep.
            Some(Outcome::Failed(finding))
                if request.brief.leaves_unread(finding.description.as_ref()) =>
            {
                let tried = before
                    + if let Origin::Inputs(tried) = finding.origin {
                        tried.saturating_sub(1)
                    } else {
                        0
                    };
                return Ok(Outcome::Doubtful {
                    passed: passed(tried).into(),
                    finding,
                    broken_fact: None,
                });
            }
            Some(Outcome::Failed(mut finding)) => {
                finding.group = turn.group.map(str::to_owned);
                if let Origin::Inputs(tried) = &mut finding.origin {
                    *tried += before;
                }
                return Ok(Outcome::Failed(finding));
            }
            // A failure that is sure may still come.
            Some(Outcome::Doubtful { passed, finding, broken_fact }) => {
                doubtful = doubtful.or(Some((finding, broken_fact)));
                *passed
            }
            Some(other) => return Ok(other),
        };
        let description = own.description.or(all.and_then(|all| all.description));
        all = Some(Coverage { tried: before + own.tried, description, ..own });
        left = Bounds {
            inputs: left.inputs.saturating_sub(share.inputs),
            time: left.time.saturating_sub(share.time),
        };
    }
    let all = all.context("the reference can answer no generator's inputs; --generator-args or --shape can ask for smaller ones")?;
    ensure!(all.tried > 0, "no input was tried within --max-time");
    Ok(match doubtful {
        Some((finding, broken_fact)) => {
            Outcome::Doubtful { passed: all.into(), finding, broken_fact }
        }
        None => Outcome::Passed(all.into()),
    })
}

pub(crate) fn stress(request: &Request, focus: &Focus, bounds: Bounds) -> Result<Outcome> {
    let (engine, spec) = (request.engine, &request.problem.spec);
    shapes::check_stated(request)?;
    let plan = &Plan::new(request, focus)?;
    // Only a timeout needs the true limit.
    if spec.generator.is_none() && matches!(spec.time_limit, TimeLimit::Derived { .. }) {
        let outcome = search(request, &engine.prepare_loosely(request.problem)?, plan, bounds)?;
        if outcome.finding().is_none_or(|finding| finding.failure.result.verdict != Verdict::Tle) {
            return Ok(outcome);
        }
    }
    search(request, &engine.prepare(request.problem)?, plan, bounds)
}
