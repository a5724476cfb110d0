//! Chooses few inputs that close all the gaps, and makes them small.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;

use super::clock::Clock;
use super::examiner::{Candidate, Mark, Standing};
use super::hunt::Hunt;
use super::programs::Contender;
use crate::engine::Event;
use crate::model::Verdict;
use crate::search::driver::{Climber, Miss, Predicate, Structure};

/// So many inputs of doubtful answer are shown.
pub(super) const SHOWN_SUSPECTS: usize = 3;

/// What a new case can do.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Duty {
    /// By its place among the contenders.
    Catch(usize),
    Reach(Mark),
}

/// Places in `offers`, each with the duties that fall to it. Each next one does the most that is
/// left, and then those go that the others make needless.
fn fewest<T: Ord + Clone>(offers: &[BTreeSet<T>]) -> Vec<(usize, BTreeSet<T>)> {
    let (mut chosen, mut open) = (Vec::new(), offers.iter().flatten().collect::<BTreeSet<_>>());
    let gain = |place: usize, open: &BTreeSet<&T>| {
        offers[place].iter().filter(|own| open.contains(own)).count()
    };
    while let Some(best) =
        (0..offers.len()).rev().max_by_key(|&place| gain(place, &open)).filter(|_| !open.is_empty())
    {
        open.retain(|own| !offers[best].contains(own));
        chosen.push(best);
    }
    for place in chosen.clone() {
        let is_done_elsewhere =
            |duty| chosen.iter().any(|&other| other != place && offers[other].contains(duty));
        if offers[place].iter().all(is_done_elsewhere) {
            chosen.retain(|&other| other != place);
        }
    }
    // The earliest that can takes each duty, so that the shortest input shows it.
    let mut done = BTreeSet::new();
    let mut duties =
        |place: usize| offers[place].iter().filter(|own| done.insert(*own)).cloned().collect();
    chosen.into_iter().sorted().map(|place| (place, duties(place))).collect()
}

/// Holds of a valid input that does some duties.
struct Keeping<'h> {
    hunt: &'h Hunt<'h>,
    /// Each with the verdict that it must get.
    caught: Vec<(&'h Contender, Verdict)>,
    marks: Vec<&'h Mark>,
    groups: &'h [usize],
}

impl Predicate for Keeping<'_> {
    type Hit = Candidate;

    fn test(&self, input: Vec<u8>) -> Result<Candidate, Miss> {
        let (examiner, groups) = (self.hunt.examiner, self.groups.to_vec());
        let answer = examiner.answer(groups[0], &input).map_err(Miss::Unusable)?;
        let marks = examiner.marks(&groups, &input, answer.as_deref());
        let own = Candidate {
            input,
            answer,
            groups,
            marks,
            standing: Standing::Untried,
            raises_limit: false,
        };
        let is_kept = self.marks.iter().all(|mark| own.marks.contains(mark))
            && self
                .caught
                .iter()
                .all(|(who, verdict)| examiner.judge(&who.runner, &own).verdict == *verdict);
        let valid = is_kept.then(|| examiner.examine(own.input).ok()).flatten();
        valid
            .filter(|own| self.groups.iter().all(|group| own.groups.contains(group)))
            .ok_or(Miss::Passed)
    }
}

impl Hunt<'_> {
    /// The inputs that are to become cases, by their places in the pool. Those that catch a program come first.
    pub(super) fn cover(&self) -> Vec<(usize, BTreeSet<Duty>)> {
        let agreed = self.pool.iter().positions(|own| own.standing == Standing::Agreed);
        let places = agreed.sorted_by_key(|&place| self.pool[place].input.len()).collect_vec();
        // A person can learn from a small case why a program fails it.
        let has_small =
            |own: &Contender| self.evidence(own).is_some_and(|place| self.pool[place].is_cheap());
        let has_small = self.contenders.iter().map(has_small).collect_vec();
        let offer = |place: &usize| {
            let (input, all) = (&self.pool[*place], self.contenders.iter().zip(&has_small));
            let caught = all.positions(|(own, has_small)| {
                own.failures.contains_key(place) && (input.is_cheap() || !has_small)
            });
            let reached = input.marks.difference(&self.reached).cloned();
            caught.map(Duty::Catch).chain(reached.map(Duty::Reach)).collect()
        };
        let chosen = fewest(&places.iter().map(offer).collect_vec());
        chosen
            .into_iter()
            .map(|(at, duties)| (places[at], duties))
            .sorted_by(|one, other| one.1.cmp(&other.1))
            .collect()
    }

    /// The shortest inputs whose answers are in doubt.
    pub(super) fn suspects(&self) -> impl Iterator<Item = (usize, &str)> {
        let all = self.pool.iter().enumerate().filter_map(|(place, own)| match &own.standing {
            Standing::Suspect(why) => Some((place, why.as_str())),
            _ => None,
        });
        all.sorted_by_key(|(place, _)| self.pool[*place].input.len())
    }

    /// Tries each mutant that is caught on every small input that may become a case.
    fn cross(&mut self, clock: &Clock, share: f64) -> Result<()> {
        let who =
            self.contenders.iter().positions(|own| own.is_mutant() && self.evidence(own).is_some());
        let places =
            self.pool.iter().positions(|own| own.standing == Standing::Agreed && own.is_cheap());
        self.try_on(&who.collect_vec(), &places.collect_vec(), false, &clock.phase(share)).map(drop)
    }

    /// The simplest input that it finds for the same duties, and whether that search came to its end.
    fn shrunk(
        &self,
        place: usize,
        duties: &BTreeSet<Duty>,
        clock: &Clock,
        share: f64,
    ) -> Option<(Candidate, bool)> {
        let (first, request) = (&self.pool[place], self.examiner.tester.request);
        let mut keeping =
            Keeping { hunt: self, caught: Vec::new(), marks: Vec::new(), groups: &first.groups };
        for duty in duties {
            match duty {
                Duty::Catch(at) => keeping
                    .caught
                    .push((&self.contenders[*at], self.contenders[*at].failures[&place].verdict)),
                Duty::Reach(mark) => keeping.marks.push(mark),
            }
        }
        // A smaller input is only quicker, and some are wanted for their size.
        let is_slow = keeping.caught.iter().any(|(_, verdict)| *verdict == Verdict::Tle);
        let is_large = keeping.marks.iter().any(|mark| mark.size.is_some() || !first.is_cheap());
        let shape =
            self.examiner.groups[first.groups[0]].description.as_ref().map(|own| &own.shape);
        let (solver, may_stray) =
            (request.problem.spec.solver, !self.examiner.tester.jury.validators.is_empty());
        if is_slow || is_large || shape.is_none() && solver.is_none() && !may_stray {
            return None;
        }
        let start = keeping.test(first.input.clone()).ok()?;
        let mut climber = Climber::new(self.engine, keeping, start, clock.time(share));
        match solver {
            Some(solver) => climber.shrink_built_in(solver),
            None => drop(climber.shrink(&Structure {
                shape,
                may_stray: may_stray && shape.is_none(),
                seed: request.seed,
            })),
        }
        clock.note_cut(climber.is_cut_short);
        Some((climber.best, !climber.is_cut_short))
    }

    /// Shrinks the inputs that will be saved or shown.
    pub(super) fn shrink(&mut self, clock: &Clock) -> Result<()> {
        self.cross(clock, 0.25)?;
        let failing = |place: usize| {
            let all = self
                .contenders
                .iter()
                .positions(|own| !own.is_mutant() && own.failures.contains_key(&place));
            (place, all.map(Duty::Catch).collect::<BTreeSet<_>>())
        };
        let suspect = self
            .suspects()
            .take(1)
            .map(|(place, _)| failing(place))
            .filter(|(_, duties)| !duties.is_empty());
        let programs = self.contenders.iter().enumerate().filter(|(_, own)| !own.is_mutant());
        let shown = programs.filter_map(|(at, own)| Some((self.evidence(own)?, Duty::Catch(at))));
        let shown = shown.into_grouping_map().collect::<BTreeSet<_>>().into_iter().sorted();
        let tasks = suspect.chain(shown).chain(self.cover()).collect_vec();
        let (engine, count) = (self.engine, tasks.len());
        let _activity = engine.begin("shrinking", Some(count));
        for (done, (place, duties)) in tasks.into_iter().enumerate() {
            // Most need far less than their share.
            let share = (2.5 / (count - done) as f64).min(0.7);
            let is_due = !self.shrunk.contains(&place) && !clock.phase(1.0).is_over();
            if let Some((smaller, is_done)) =
                is_due.then(|| self.shrunk(place, &duties, clock, share)).flatten()
            {
                engine.cancel().check()?;
                let known = self.pool.iter().position(|own| own.input == smaller.input);
                let new = known.unwrap_or(self.pool.len());
                self.pool.extend(known.is_none().then_some(smaller));
                let who = duties.iter().filter_map(Duty::contender).collect_vec();
                self.shrunk.extend(
                    is_done
                        .then_some(new)
                        .filter(|_| duties.iter().all(|own| own.contender().is_some())),
                );
                self.settle(new)?;
                self.try_on(&who, &[new], false, &clock.untimed())?;
            }
            engine.tell(Event::Stepped);
        }
        self.cross(clock, 1.0)
    }
}

impl Duty {
    pub(super) fn contender(&self) -> Option<usize> {
        if let Self::Catch(at) = self { Some(*at) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Random;

    #[test]
    fn every_duty_is_done_once_and_no_choice_is_needless() {
        let mut random = Random::new(1, 0);
        for _ in 0..300 {
            let offers: Vec<BTreeSet<_>> = (0..random.below(9))
                .map(|_| (0..10).filter(|_| random.percent(30)).collect())
                .collect();
            let chosen = fewest(&offers);
            let done = chosen.iter().flat_map(|(_, duties)| duties).sorted().collect_vec();
            assert_eq!(done, offers.iter().flatten().sorted().dedup().collect_vec());
            for (place, duties) in &chosen {
                let is_its_alone = |duty| {
                    chosen.iter().all(|(other, _)| other == place || !offers[*other].contains(duty))
                };
                assert!(
                    duties.is_subset(&offers[*place]) && offers[*place].iter().any(is_its_alone)
                );
            }
        }
    }
}
