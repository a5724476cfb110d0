//! The order of the work. What runs out of its time goes on in the next pass, while there is time left.

use anyhow::Result;
use itertools::Itertools;

use super::clock::Clock;
use super::programs::{Applicant, Contender, Role, Sieve, Sifted};
use super::result::Probed;
use super::supply::Supply;
use crate::search::turns::Turn;

const NO_LIMITS: &str = "sizes stay small, since the limits are not known: give --statement FILE, or a bound such as --where 'n <= 2*10^5'";

pub(super) struct Search<'h, 'a> {
    pub supply: Supply<'h, 'a>,
    pub sieve: &'h Sieve<'h>,
    pub clock: &'h Clock<'h>,
    /// Of the problem's generators.
    pub turns: &'h [Turn<'h>],
    pub most_mutants: usize,
    /// Those that today's cases have still to judge.
    pub programs: Vec<Applicant>,
    pub mutants: Option<Vec<Applicant>>,
    pub tallied: Tallied,
}

/// What has been found besides the state of the hunt.
#[derive(Default)]
pub(super) struct Tallied {
    /// By today's cases.
    pub caught_programs: usize,
    pub caught_mutants: usize,
    pub checker: Probed,
}

impl Search<'_, '_> {
    fn sift_programs(&mut self) -> Result<()> {
        let _activity =
            self.sieve.engine.begin("judging on today's cases", Some(self.programs.len()));
        let sifted = self.sieve.sift(std::mem::take(&mut self.programs), &self.clock.phase(0.4))?;
        sifted.warn_of_unbuilt(self.sieve.engine);
        let Sifted { passing, caught, left, .. } = sifted;
        self.supply.hunt.contenders.extend(passing);
        (self.programs, self.tallied.caught_programs) =
            (left, self.tallied.caught_programs + caught.len());
        Ok(())
    }

    /// Of the accepted programs that nothing has broken, or else of the reference.
    fn make_mutants(&self) -> Result<Vec<Applicant>> {
        let (hunt, untimed) = (&*self.supply.hunt, &self.clock.untimed());
        let is_sound = |own: &&Contender| own.is_accepted() && hunt.evidence(own).is_none();
        let mut originals = hunt.contenders.iter().filter(is_sound).collect_vec();
        let submission = hunt.examiner.tester.request.submission.clone();
        let own = Applicant { name: submission.name(), role: Role::Accepted, submission };
        let reference =
            self.sieve.sift(Vec::from_iter(originals.is_empty().then_some(own)), untimed)?;
        originals.extend(&reference.passing);
        self.sieve.mutants(&originals, self.most_mutants, self.supply.seed, untimed)
    }

    fn sift_mutants(&mut self) -> Result<()> {
        let phase = &self.clock.phase(0.5);
        if self.most_mutants == 0 || phase.is_over() {
            return Ok(());
        }
        let all = self.mutants.take().map_or_else(|| self.make_mutants(), Ok)?;
        let _activity = self.sieve.engine.begin("building mutants", Some(all.len()));
        let Sifted { passing, caught, left, .. } = self.sieve.sift(all, phase)?;
        self.supply.hunt.contenders.extend(passing);
        (self.mutants, self.tallied.caught_mutants) =
            (Some(left), self.tallied.caught_mutants + caught.len());
        Ok(())
    }

    fn pass(&mut self) -> Result<()> {
        let clock = self.clock;
        self.sift_programs()?;
        let has_entries =
            self.supply.hunt.contenders.iter().any(|own| matches!(own.role, Role::Entry));
        self.supply.fill_with_small(self.turns, clock)?;
        self.tallied.checker.add(self.supply.hunt.probe_checker(&clock.phase(0.08))?);
        if !self.supply.fill_to_the_limits(if has_entries { 0.2 } else { 0.35 }, clock)?
            && self.turns.is_empty()
        {
            self.sieve.engine.warn(NO_LIMITS);
        }
        let share = if has_entries { 0.6 } else { 0.2 };
        self.supply.hunt.chase(
            "trying the programs",
            |own| !own.is_mutant(),
            &clock.phase(share),
        )?;
        self.sift_mutants()?;
        self.supply.hunt.chase("trying the mutants", Contender::is_mutant, &clock.phase(0.55))?;
        self.supply.hunt.shrink(clock)
    }

    /// An interrupt ends it, and leaves what was found.
    pub(super) fn run(mut self) -> Result<Tallied> {
        loop {
            match self.pass() {
                Err(error) if !self.sieve.engine.cancel().is_requested() => return Err(error),
                Ok(()) if self.clock.has_another_pass() => {}
                _ => return Ok(self.tallied),
            }
        }
    }
}
