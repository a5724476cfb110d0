//! Looks for the valid inputs that a problem's cases lack.
//!
//! `programs` sifts the submissions and the mutants of `mutation` with today's cases. `supply` draws
//! inputs, which an `examiner` validates and answers, and a `hunt` tries them on whatever has passed.
//! `cover` chooses and shrinks the new cases. `checker` and `validator` try the problem's own programs.

mod checker;
mod clock;
mod cover;
mod examiner;
mod findings;
mod groups;
mod hunt;
mod mutation;
mod programs;
mod result;
mod supply;
mod validator;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clock::Clock;
use examiner::Examiner;
use hunt::Hunt;
use itertools::Itertools;
use programs::{Applicant, Contender, Role, Sieve};
use result::Probed;
pub(crate) use result::{Effort, Gap, GapKind, Hardening, NewCase, Tally};
use supply::Supply;

use super::description::described;
use super::input_tester::{PATIENCE, Tester};
use super::turns::{self, Focus, Turn};
use super::{Brief, Description, Request, Validity, shapes};
use crate::engine::{Engine, Submission};
use crate::execute::Runner;
use crate::files;
use crate::model::{Bytes, Checks, text};
use crate::problem::{Maker, Problem, Task};

const NO_INPUTS: &str = "nothing makes inputs: no shape explains the cases, so give --statement FILE, --shape FILE or --generator SOURCE";

pub(crate) struct Order<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub brief: &'a Brief,
    /// Other people's programs.
    pub entries: &'a [Submission],
    /// The stated shape is a flag's, so nothing holds later cases to it.
    pub is_shape_given: bool,
    pub seed: u64,
    pub time: Duration,
    pub most_mutants: usize,
    pub most_cases: usize,
}

/// What the search has found besides the state of its hunt.
#[derive(Default)]
struct Progress {
    /// How many today's cases catch.
    caught_programs: usize,
    caught_mutants: usize,
    checker: Probed,
    validators: Probed,
}

/// What the inputs are made of.
struct Sources<'a> {
    description: Option<Description>,
    turns: Vec<Turn<'a>>,
    validity: Validity,
}

impl<'a> Sources<'a> {
    fn new(tester: &Tester<'a>) -> Result<Self> {
        let (request, spec) = (tester.request, tester.referee.spec);
        let focus = Focus { group: None, is_maker_given: false, arguments: None };
        let mut turns = turns::plan(request, &focus)?;
        turns.retain(|turn| matches!(turn.maker, Some(Maker::Program { .. } | Maker::BuiltIn)));
        let description = match spec.solver {
            Some(_) if request.brief.statement.is_none() => None,
            _ => described(request, spec.shape.as_deref(), None, &|| {
                request.engine.cancel().is_requested()
            })?,
        };
        ensure!(description.is_some() || !turns.is_empty(), NO_INPUTS);
        // A generator's inputs are vouched for, so guesses are not mixed in.
        Ok(match tester.validity(description.as_ref()) {
            Validity::Samples if !turns.is_empty() => {
                Self { description: None, turns, validity: Validity::Stated }
            }
            validity => Self { description, turns, validity },
        })
    }
}

impl Order<'_> {
    fn examples(&self, must_pass: bool) -> Result<Vec<Applicant>> {
        let examples = self.problem.spec.examples()?.iter();
        let wanted = examples
            .filter(|example| example.skipped.is_none() && example.must_pass() == must_pass);
        let role = || if must_pass { Role::Accepted } else { Role::Rejected };
        Ok(wanted
            .map(|own| Applicant {
                name: own.label.clone(),
                role: role(),
                submission: Submission::of_example(own),
            })
            .collect())
    }

    /// Its submission is the reference, which is checked against the smallest cases.
    fn tester<'t>(
        &self,
        request: &'t Request<'t>,
        sieve: &Sieve<'t>,
        turn: &'t Turn,
        accepted: &[Contender],
    ) -> Result<Tester<'t>> {
        let name = request.submission.name();
        let runner = request
            .runner(sieve.prepared)?
            .map_err(|why| anyhow!("cannot build the reference {name}:\n{why}"))?;
        let mut tester = Tester::new(request, sieve.prepared, runner, &turn.setup)?;
        if let Runner::Program(own) = &tester.runner {
            tester.jury.reference = Some(tester.with_time(own, PATIENCE.max(3 * own.limits.time)));
        }
        match self.problem.spec.task.has_plain_answers() {
            true => sieve
                .cases
                .iter()
                .take(3)
                .try_for_each(|case| tester.check_reference(case).map(drop))?,
            false => tester.check_interactor()?,
        }
        // Without a second opinion, an overflow in the reference would become a case's answer.
        if accepted.iter().all(|own| own.submission.name() == name) {
            tester.build_checked(&[Checks::Light])?;
        }
        Ok(tester)
    }

    /// What the user says of the inputs, apart from a shape that judge enforces itself.
    fn rules(&self, request: &Request, sources: &Sources) -> Result<Option<Description>> {
        match self.problem.spec.shape.is_some() && !self.is_shape_given {
            true if self.brief.statement.is_some() => described(request, None, None, &|| false),
            true => Ok(None),
            false => Ok(sources.description.clone()),
        }
    }

    /// The programs whose mutants count: the accepted ones, or else the reference.
    fn add_mutants(&self, hunt: &mut Hunt, sieve: &Sieve, clock: &Clock) -> Result<usize> {
        let (phase, submission) =
            (&clock.phase(0.5), hunt.examiner.tester.request.submission.clone());
        let _activity = self.engine.begin("building mutants", None);
        let is_sound = |own: &&Contender| own.is_accepted() && hunt.evidence(own).is_none();
        let mut originals = hunt.contenders.iter().filter(is_sound).collect_vec();
        let own = Applicant { name: submission.name(), role: Role::Accepted, submission };
        let reference = sieve.sift(Vec::from_iter(originals.is_empty().then_some(own)), phase)?;
        originals.extend(&reference.passing);
        let sifted =
            sieve.sift(sieve.mutants(&originals, self.most_mutants, self.seed, phase)?, phase)?;
        hunt.contenders.extend(sifted.passing);
        Ok(sifted.caught.len())
    }

    /// An interrupt ends it with an error, and leaves what was found.
    fn search(
        &self,
        hunt: &mut Hunt,
        sieve: &Sieve,
        sources: &Sources,
        clock: &Clock,
        progress: &mut Progress,
    ) -> Result<()> {
        let has_entries = hunt.contenders.iter().any(|own| matches!(own.role, Role::Entry));
        let mut supply = Supply { hunt, seen: Default::default(), seed: self.seed };
        let small_cases =
            sieve.cases.iter().take_while(|case| shapes::size_of(case) < Some(Bytes::kib(64).0));
        supply
            .seen
            .extend(small_cases.filter_map(|case| {
                Some(blake3::hash(&shapes::input_of(self.problem, case).ok()?))
            }));
        supply.fill_with_small(&sources.turns, clock)?;
        progress.checker = supply.hunt.probe_checker(&clock.phase(0.08))?;
        if let Some(rules) = self.rules(supply.hunt.examiner.tester.request, sources)? {
            progress.validators =
                supply.hunt.probe_validators(&rules, !self.is_shape_given, &clock.phase(0.08))?;
        }
        let knows_limits =
            supply.fill_to_the_limits(if has_entries { 0.2 } else { 0.35 }, clock)?;
        if !knows_limits && sources.turns.is_empty() {
            self.engine.warn("sizes stay small, since the limits are not known: give --statement FILE, or a bound such as --where 'n <= 2*10^5'");
        }
        hunt.chase(
            "trying the programs",
            |own| !own.is_mutant(),
            &clock.phase(if has_entries { 0.6 } else { 0.2 }),
        )?;
        progress.caught_mutants = self.add_mutants(hunt, sieve, clock)?;
        hunt.chase("trying the mutants", Contender::is_mutant, &clock.phase(0.55))?;
        hunt.shrink(clock)
    }

    fn account_for_unusable(&self, hunt: &Hunt) -> Result<()> {
        let (usable, (invalid, cause)) = (hunt.pool.len(), &hunt.invalid);
        let cause = cause.as_ref().map(|cause| text::message(format!("{cause:#}").as_bytes()));
        let refused = format!(
            "{invalid} of {} were not valid{}",
            text::count(usable + invalid + hunt.unanswered, "input"),
            text::after(". The first: ", cause)
        );
        if usable == 0 {
            self.engine.cancel().check()?;
            ensure!(
                *invalid == 0,
                "{refused}\n`judge shape` shows how they were drawn, and --where FACT corrects it"
            );
            ensure!(hunt.unanswered == 0, "the reference is too slow for every input");
        }
        if *invalid > usable {
            self.engine.warn(&refused);
        }
        if hunt.unanswered > 0 {
            self.engine.warn(&format!(
                "the reference gave no answer in time to {}",
                text::count(hunt.unanswered, "input")
            ));
        }
        Ok(())
    }
}

impl Progress {
    fn tallies(&self, hunt: &Hunt, gaps: &[Gap]) -> Vec<Tally> {
        let reached = |kind| hunt.reached.iter().filter(|mark| mark.kind == kind).count();
        let today = [
            (GapKind::Program, self.caught_programs),
            (GapKind::Mutant, self.caught_mutants),
            (GapKind::Bound, reached(GapKind::Bound)),
            (GapKind::Structure, reached(GapKind::Structure)),
            (GapKind::Answer, reached(GapKind::Answer)),
            (GapKind::Checker, self.checker.refused),
            (GapKind::Validator, self.validators.refused),
        ];
        let tally = |(kind, today)| {
            let own = gaps.iter().filter(|gap| gap.kind == kind && gap.is_sure);
            Tally {
                kind,
                today,
                total: today + own.clone().count(),
                after: today + own.filter(|gap| gap.case.is_some()).count(),
            }
        };
        today.into_iter().map(tally).collect()
    }
}

pub(crate) fn harden(order: &Order) -> Result<Hardening> {
    let Order { engine, problem, brief, .. } = *order;
    if matches!(problem.spec.task, Task::OutputOnly) {
        bail!("{} asks for outputs, so no program is judged on new inputs", problem.name);
    }
    let clock = &Clock::new(order.time, engine.cancel());
    let (prepared, cases) = (&engine.prepare(problem)?, &shapes::smallest_cases(problem));
    let (sieve, activity) =
        (&Sieve { engine, prepared, cases }, engine.begin("judging on today's cases", None));
    let accepted = sieve.sift(order.examples(true)?, &clock.untimed())?;
    let entries = order.entries.iter().map(|own| Applicant {
        name: own.name(),
        role: Role::Entry,
        submission: own.clone(),
    });
    let others = sieve
        .sift(order.examples(false)?.into_iter().chain(entries).collect(), &clock.phase(0.4))?;
    drop(activity);
    engine.cancel().check()?;
    accepted.warn_of_losses(engine, problem.spec.reference.as_deref())?;

    let (submission, reference) = sieve.reference(&accepted.passing)?;
    let (request, turn) = (
        &Request::new(engine, problem, &submission, brief, order.seed, Duration::ZERO),
        &Turn::of_problem(&problem.spec),
    );
    shapes::check_stated(request)?;
    let tester = order.tester(request, sieve, turn, &accepted.passing)?;
    let sources = Sources::new(&tester)?;
    let source =
        submission.source(&problem.spec).map(|own| files::start_of(own.path, Bytes::kib(256)));
    let phrases = files::decode(&source.unwrap_or_default()).to_lowercase();
    let examiner = &Examiner {
        tester,
        groups: groups::of(problem, cases, sources.description.as_ref()),
        phrases,
    };
    let marks = engine.map("reading the cases", cases, |case| {
        examiner.marks_of_case(case).with_context(|| case.name.clone())
    })?;
    let mut hunt = Hunt {
        engine,
        examiner,
        pool: Vec::new(),
        contenders: accepted.passing.into_iter().chain(others.passing).collect(),
        reference,
        reached: marks.into_iter().flatten_ok().try_collect()?,
        invalid: (0, None),
        unanswered: 0,
    };

    let mut progress = Progress { caught_programs: others.caught.len(), ..Progress::default() };
    if let Err(error) = order.search(&mut hunt, sieve, &sources, clock, &mut progress)
        && !engine.cancel().is_requested()
    {
        return Err(error);
    }
    order.account_for_unusable(&hunt)?;
    ensure!(!hunt.pool.is_empty() || !clock.is_cut_short(), "no input was tried within --max-time");
    let (mut gaps, new_cases) = hunt.findings(order.most_cases);
    let unbroken = hunt.contenders.iter().filter(|own| hunt.evidence(own).is_none());
    let effort = Effort {
        cases: cases.len(),
        inputs: hunt.pool.len(),
        inputs_at_the_limits: hunt
            .pool
            .iter()
            .filter(|own| own.marks.iter().any(|mark| mark.is_at_the_limits))
            .count(),
        unbroken_programs: unbroken.clone().filter(|own| !own.is_mutant()).count(),
        unbroken_mutants: unbroken.filter(|own| own.is_mutant()).count(),
        is_cut_short: clock.is_cut_short(),
    };
    gaps.extend(progress.checker.gaps.drain(..).chain(progress.validators.gaps.drain(..)));
    Ok(Hardening {
        tallies: progress.tallies(&hunt, &gaps),
        gaps,
        cases: new_cases,
        reference: reference
            .map_or_else(|| submission.name(), |place| hunt.contenders[place].name.clone()),
        validity: sources.validity,
        description: sources.description.map(|own| own.summary(&own.shape)),
        effort,
    })
}
