//! Looks for the valid inputs that a problem's cases lack.
//!
//! `programs` sifts the submissions and the mutants of `mutation` with today's cases. `supply` draws
//! inputs, which an `examiner` validates and answers, and a `hunt` tries them on whatever has passed.
//! `cover` chooses and shrinks the new cases. `checker` and `validator` try the problem's own programs,
//! and `search` puts all that in order.

mod checker;
mod clock;
mod cover;
mod examiner;
mod findings;
mod group_bounds;
mod groups;
mod hunt;
mod mutation;
mod programs;
mod result;
mod search;
mod supply;
mod validator;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clock::Clock;
use examiner::{Candidate, Examiner};
use hunt::Hunt;
use itertools::Itertools;
use programs::{Applicant, Role, Sieve};
use result::Probed;
pub(crate) use result::{Effort, Gap, GapKind, Hardening, NewCase, Obstacle, Tally};
use search::{Search, Tallied};
use supply::Supply;

use super::description::described;
use super::input_tester::{PATIENCE, Tester};
use super::turns::{self, Focus, Turn};
use super::{Brief, Description, Request, Validity, shapes};
use crate::engine::{Engine, Submission};
use crate::execute::Runner;
use crate::files;
use crate::model::{Bytes, Checks, text};
use crate::problem::{Case, Maker, Problem, Task};
use crate::shape::Size;

const NO_INPUTS: &str = "nothing makes inputs: no shape explains the cases, so give --statement FILE, --shape FILE or --generator SOURCE";

pub(crate) struct Order<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub brief: &'a Brief,
    /// Other people's programs.
    pub entries: &'a [Submission],
    /// The stated shape is a flag's, so nothing holds later cases to it.
    pub is_shape_given: bool,
    pub trusts_reference: bool,
    pub seed: u64,
    pub time: Duration,
    pub most_mutants: usize,
    pub most_cases: usize,
}

/// What the inputs are made of.
struct Sources<'a> {
    description: Option<Description>,
    turns: Vec<Turn<'a>>,
    validity: Validity,
}

impl<'a> Sources<'a> {
    fn new(tester: &Tester<'a>, description: Option<Description>) -> Result<Self> {
        let focus = Focus { group: None, is_maker_given: false, arguments: None };
        let mut turns = turns::plan(tester.request, &focus)?;
        turns.retain(|turn| matches!(turn.maker, Some(Maker::Program { .. } | Maker::BuiltIn)));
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
        is_alone: bool,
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
        if is_alone {
            tester.build_checked(&[Checks::Light, Checks::Narrowing])?;
        }
        Ok(tester)
    }

    /// Tries the validators, and sets them aside if they refuse nothing.
    fn probe_validators(
        &self,
        tester: &mut Tester,
        description: Option<&Description>,
        cases: &[Case],
        clock: &Clock,
    ) -> Result<Probed> {
        let fits_cases =
            |own: &&Description| own.inputs.iter().all(|input| own.shape.read(input).is_ok());
        let rules = match (&self.problem.spec.shape, self.is_shape_given) {
            (None, _) => description.cloned(),
            // A shape that some case does not fit only narrows the search.
            (Some(_), true) => description.filter(fits_cases).cloned(),
            (Some(_), false) if self.brief.statement.is_some() => {
                described(tester.request, None, None, &|| false)?
            }
            (Some(_), false) => None,
        };
        let Some(rules) = rules else { return Ok(Probed::default()) };
        let setup = groups::widest_setup(self.problem, cases);
        let probed =
            validator::probe(tester, &rules, &setup, !self.is_shape_given, &clock.phase(0.1))?;
        if probed.refused == 0 && !probed.gaps.is_empty() {
            self.engine.warn("the validator refuses nothing, so it vouches for no input");
            tester.jury.validators.clear();
        }
        Ok(probed)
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

impl Tallied {
    fn tallies(&self, hunt: &Hunt, validators: &Probed, gaps: &[Gap]) -> Vec<Tally> {
        let reached = |kind| hunt.reached.iter().filter(|mark| mark.kind == kind).count();
        let today = [
            (GapKind::Program, self.caught_programs),
            (GapKind::Mutant, self.caught_mutants),
            (GapKind::Bound, reached(GapKind::Bound)),
            (GapKind::Structure, reached(GapKind::Structure)),
            (GapKind::Answer, reached(GapKind::Answer)),
            (GapKind::Checker, self.checker.refused),
            (GapKind::Validator, validators.refused),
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

impl Hunt<'_> {
    fn effort(&self, cases: usize, clock: &Clock) -> Effort {
        let unbroken = self.contenders.iter().filter(|own| own.failures.is_empty());
        let is_large =
            |own: &&Candidate| own.marks.iter().any(|mark| mark.size == Some(Size::Large));
        Effort {
            cases,
            inputs: self.pool.len(),
            inputs_at_the_limits: self.pool.iter().filter(is_large).count(),
            witnesses: self.contenders.iter().filter(|own| own.is_accepted()).count()
                - usize::from(self.reference.is_some()),
            unbroken_programs: unbroken.clone().filter(|own| !own.is_mutant()).count(),
            unbroken_mutants: unbroken.filter(|own| own.is_mutant()).count(),
            is_cut_short: clock.is_cut_short(),
        }
    }
}

impl Order<'_> {
    /// Searches, once it is known who answers and what is valid.
    fn search(
        &self,
        mut hunt: Hunt,
        sieve: &Sieve,
        sources: Sources,
        mut validators: Probed,
        clock: &Clock,
    ) -> Result<Hardening> {
        let small =
            sieve.cases.iter().take_while(|case| shapes::size_of(case) < Some(Bytes::kib(64).0));
        let seen = small
            .filter_map(|case| Some(blake3::hash(&shapes::input_of(self.problem, case).ok()?)))
            .collect();
        let entry = |own: &Submission| Applicant {
            name: own.name(),
            role: Role::Entry,
            submission: own.clone(),
        };
        let search = Search {
            supply: Supply { hunt: &mut hunt, seen, seed: self.seed, done: Default::default() },
            sieve,
            clock,
            turns: &sources.turns,
            most_mutants: self.most_mutants,
            programs: self
                .examples(false)?
                .into_iter()
                .chain(self.entries.iter().map(entry))
                .collect(),
            mutants: None,
            tallied: Tallied::default(),
        };
        let mut tallied = search.run()?;
        self.account_for_unusable(&hunt)?;
        ensure!(
            !hunt.pool.is_empty() || !clock.is_cut_short(),
            "--max-time ran out while the problem's programs were built and judged; they are cached now, so try again or give more"
        );
        let (mut gaps, cases) = hunt.findings(self.most_cases);
        gaps.extend(tallied.checker.gaps.drain(..).chain(validators.gaps.drain(..)));
        let reference = hunt.reference.map(|place| hunt.contenders[place].name.clone());
        Ok(Hardening {
            tallies: tallied.tallies(&hunt, &validators, &gaps),
            gaps,
            cases,
            reference: reference.unwrap_or_else(|| hunt.examiner.tester.request.submission.name()),
            validity: sources.validity,
            description: sources.description.map(|own| own.summary(&own.shape)),
            effort: hunt.effort(sieve.cases.len(), clock),
        })
    }
}

pub(crate) fn harden(order: &Order) -> Result<Hardening> {
    let Order { engine, problem, brief, trusts_reference, .. } = *order;
    let spec = &problem.spec;
    ensure!(
        !matches!(spec.task, Task::OutputOnly),
        "{} asks for outputs, so no program is judged on new inputs",
        problem.name
    );
    let clock = &Clock::new(order.time, engine.cancel());
    let (prepared, cases) = (&engine.prepare(problem)?, &shapes::smallest_cases(problem));
    let (sieve, activity) =
        (&Sieve { engine, prepared, cases }, engine.begin("judging on today's cases", None));
    let accepted = sieve.sift(order.examples(true)?, &clock.untimed())?;
    drop(activity);
    accepted.warn_of_losses(engine, spec.reference.as_deref())?;

    let (submission, reference) = sieve.reference(&accepted.passing)?;
    let request = &Request::new(engine, problem, &submission, brief, order.seed, Duration::ZERO);
    shapes::check_stated(request)?;
    let turn = &Turn::of_problem(spec);
    let is_alone = accepted.passing.len() == usize::from(reference.is_some());
    let mut tester = order.tester(request, sieve, turn, is_alone)?;
    let description = match spec.solver {
        Some(_) if brief.statement.is_none() => None,
        _ => described(request, spec.shape.as_deref(), None, &|| engine.cancel().is_requested())?,
    };
    let validators = order.probe_validators(&mut tester, description.as_ref(), cases, clock)?;
    let sources = Sources::new(&tester, description)?;
    let source = submission.source(spec).map(|own| files::start_of(own.path, Bytes::kib(256)));
    let examiner = &Examiner {
        groups: groups::of(&tester, cases, sources.description.as_ref())?,
        phrases: files::decode(&source.unwrap_or_default()).to_lowercase(),
        tester,
    };
    let marks = engine.map("reading the cases", cases, |case| {
        examiner.marks_of_case(case).with_context(|| case.name.clone())
    })?;
    let hunt = Hunt {
        engine,
        examiner,
        pool: Vec::new(),
        contenders: accepted.passing,
        reference,
        reached: marks.into_iter().flatten_ok().try_collect()?,
        invalid: (0, None),
        unanswered: 0,
        trusts_reference,
        shrunk: Default::default(),
    };
    order.search(hunt, sieve, sources, validators, clock)
}
