//! Turns a first failure into a finding: shrinks it, and makes sure that the reference is sound.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::description::described;
use super::driver::{Climber, Gain, Miss, Predicate, READABLE, Structure};
use super::generator::Generator;
use super::input_tester::Tester;
use super::{Description, Failure, Finding, Origin, Outcome, Reduction, Request, Validity};
use crate::files::Saving;
use crate::model::Verdict;
use crate::problem::Case;
use crate::shape::Shape;

/// So many of a generator's inputs show their shape.
const SHOWING_SHAPE: u64 = 12;
/// If its finding stays large, this many further ones are tried in the hope of a smaller failure.
const SECOND_LOOK: u64 = 300;

/// A larger input is described in words.
pub(super) const LARGEST_SHOWN: usize = 1 << 10;
const STAYS_LARGE: usize = 16 << 10;
const TIME_FOR_LARGE: Duration = Duration::from_secs(5);

const NO_SHAPE: &str = "no shape explains the inputs, and no validator can tell a valid one: \
    state the shape with --shape FILE or in problem.toml, or give --validator SOURCE";

#[derive(Clone, Copy)]
pub(super) enum FoundIn<'a> {
    Case(&'a Case),
    /// `shape` is that of `description`, or a narrower or a wider one.
    Shape {
        description: &'a Description,
        shape: &'a Shape,
        tried: u64,
    },
    Generator {
        generator: &'a Generator<'a>,
        tried: u64,
        most: u64,
    },
}

struct Reducer<'a> {
    request: &'a Request<'a>,
    climber: Climber<'a, Tester<'a>>,
    /// With the shape that the steps keep.
    description: Option<Description>,
    /// The best input is a case or the generator's work, unchanged.
    is_given: bool,
    reduction: Reduction,
}

impl<'a> Reducer<'a> {
    fn is_timeout(&self) -> bool {
        self.climber.best.result.verdict == Verdict::Tle
    }

    /// Inference counts against the time for shrinking, and leaves no shape if that runs out.
    fn describe(&self, samples: &[Vec<u8>]) -> Result<Option<Description>> {
        let tester = &self.climber.predicate;
        if let Some(stated) = tester.stated_shape() {
            return Ok(Some(Description::stated(stated, Vec::new())));
        }
        let inputs = [samples, std::slice::from_ref(&self.climber.best.input)].concat();
        let description = described(self.request, None, Some(&inputs), &|| self.climber.is_over())?;
        Ok(description.map(|own| own.summary(&own.shape)))
    }

    fn take_steps(&mut self) {
        if self.is_timeout() {
            return;
        }
        let tester = &self.climber.predicate;
        let structure = Structure {
            shape: self.description.as_ref().map(|own| &own.shape),
            may_stray: tester.stated_shape().is_none() && !tester.jury.validators.is_empty(),
            seed: self.request.seed,
        };
        let before = self.climber.best.input.clone();
        if self.climber.shrink(&structure) {
            self.reduction = Reduction::Replaced;
        }
        self.is_given &= self.climber.best.input == before;
    }

    /// Keeps each input at `indices` that is shorter and fails too.
    fn look_at(&mut self, generator: &Generator, mut indices: Range<u64>) {
        while let Some(index) = self.climber.advance(&Gain::Shorter, generator, indices.clone()) {
            indices.start = index + 1;
            self.is_given = true;
        }
    }

    fn shrink(&mut self, found_in: FoundIn<'a>) -> Result<()> {
        let built_in = self.request.problem.spec.solver;
        let built_in = built_in.filter(|solver| solver.parse(&self.climber.best.input).is_ok());
        if self.is_timeout() && built_in.is_none() {
            self.reduction = Reduction::DoesNotApply;
        }
        match (found_in, built_in) {
            (FoundIn::Shape { description, shape, .. }, _) => {
                self.description = Some(description.summary(shape));
                self.take_steps();
            }
            (_, Some(solver)) => self.climber.shrink_built_in(solver),
            (FoundIn::Case(_), None) => {
                self.description = self.describe(&[])?;
                let tester = &self.climber.predicate;
                let can_validate = tester.jury.can_validate(tester.setup);
                ensure!(
                    self.description.is_some() || can_validate || self.climber.must_stop(),
                    NO_SHAPE
                );
                self.take_steps();
            }
            (FoundIn::Generator { generator, tried, most }, None) => {
                let shown = (tried + SHOWING_SHAPE).min(most);
                let mut samples = vec![self.climber.best.input.clone()];
                self.look_at(generator, tried..shown);
                if !self.is_timeout() && !self.climber.must_stop() {
                    let indices = Vec::from_iter(shown.saturating_sub(SHOWING_SHAPE)..shown);
                    samples.extend(generator.inputs(self.request.engine, &indices));
                    self.description = self.describe(&samples)?;
                    self.take_steps();
                }
                if self.description.is_none() || self.climber.size() > READABLE {
                    self.look_at(generator, shown..(tried + SECOND_LOOK).min(most));
                }
            }
        }
        Ok(())
    }

    fn warn_of_doubts(&self, first_size: usize) {
        let (engine, climber) = (self.request.engine, &self.climber);
        if let Some(trouble) = &climber.trouble {
            let trouble = format!("{trouble:#}").replace('\n', " | ");
            engine.warn(&format!("some smaller inputs could not be tried: {trouble}"));
        }
        if climber.size() < first_size && !self.is_timeout() && !engine.cancel().is_requested() {
            let again = climber.predicate.test(climber.best.input.clone());
            if matches!(again, Err(Miss::Passed)) && !engine.cancel().is_requested() {
                engine.warn("it does not fail on this input every time: look for a variable without a value, or for chance");
            }
        }
    }

    fn into_finding(self, origin: Origin, first_size: usize) -> Finding {
        let validity = self.climber.predicate.validity(self.description.as_ref());
        let validity = if self.is_given { validity.of_given_input() } else { validity };
        let is_large = matches!(origin, Origin::Inputs(_)) && self.climber.size() > LARGEST_SHOWN;
        let portrait = self
            .description
            .as_ref()
            .filter(|_| is_large)
            .and_then(|own| own.shape.portrait(&self.climber.best.input));
        let Climber { predicate: tester, best: failure, is_cut_short, .. } = self.climber;
        Finding {
            failure,
            origin,
            group: None,
            first_size,
            reduction: if is_cut_short { Reduction::CutShort } else { self.reduction },
            validity,
            description: self
                .description
                .filter(|_| matches!(validity, Validity::Statement | Validity::Samples)),
            portrait,
            is_partly_validated: !tester.is_validated() && !tester.jury.validators.is_empty(),
            chosen_reference: tester.chosen_reference,
        }
    }
}

pub(super) fn reduce<'a>(
    mut tester: Tester<'a>,
    first: Failure,
    found_in: FoundIn<'a>,
) -> Result<Outcome> {
    let Tester { request, engine, .. } = tester;
    let origin = match found_in {
        FoundIn::Case(case) => Origin::Case(case.name.clone()),
        FoundIn::Shape { tried, .. } | FoundIn::Generator { tried, .. } => Origin::Inputs(tried),
    };
    // A case has an answer of its own. Any other failure must be true before an interrupt may show it.
    if matches!(origin, Origin::Inputs(_))
        && let Some(fault) = tester.fault_of_reference(&first)?
    {
        return Ok(Outcome::ReferenceAtFault(fault.into()));
    }
    // An interrupt must leave time to show the best so far.
    let _saving = Saving::begin();
    let (first_size, first_hash) = (first.input.len(), blake3::hash(&first.input));
    tester.insist_on(&first);
    // What fails only at a large size does not become readable, however long it is shrunk.
    let is_large = matches!(found_in, FoundIn::Shape { .. }) && first_size > STAYS_LARGE;
    let time = if is_large { request.shrink_time.min(TIME_FOR_LARGE) } else { request.shrink_time };
    let mut reducer = Reducer {
        request,
        climber: Climber::new(engine, tester, first, time),
        description: None,
        is_given: !matches!(found_in, FoundIn::Shape { .. }),
        reduction: Reduction::Finished,
    };
    let activity = engine.begin("shrinking", None);
    reducer.shrink(found_in)?;
    drop(activity);
    let Climber { predicate: tester, best, .. } = &reducer.climber;
    if blake3::hash(&best.input) != first_hash {
        match tester.fault_of_reference(best) {
            Ok(None) => {}
            Ok(Some(fault)) => return Ok(Outcome::ReferenceAtFault(fault.into())),
            Err(error) => {
                engine.warn(&format!("the reference was not checked on this input: {error:#}"));
            }
        }
    }
    reducer.warn_of_doubts(first_size);
    Ok(Outcome::Failed(reducer.into_finding(origin, first_size).into()))
}
