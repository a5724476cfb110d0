//! Turns the state of a hunt into gaps, and into the named cases that close them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use itertools::Itertools;

use super::cover::{Duty, SHOWN_SUSPECTS};
use super::examiner::{Mark, Standing};
use super::hunt::Hunt;
use super::programs::{Contender, Role};
use super::result::{Gap, GapKind, NewCase, Obstacle};
use crate::model::text;
use crate::shape::Size;

const LONGEST_NAME: usize = 56;

/// Words as part of a file's name.
fn slug(words: &str) -> String {
    let spelt = words
        .replace(" = ", " is ")
        .replace("*10^", "e")
        .replace("10^", "1e")
        .replace(" -", " minus ")
        .replace("\"-", "minus ")
        .to_lowercase();
    let mut words =
        spelt.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.join("-").chars().take(LONGEST_NAME).collect::<String>().trim_end_matches('-').into()
}

impl Mark {
    /// What comes before its name, in a sentence and in the name of a case.
    fn leads(&self) -> (&'static str, &'static str) {
        match self.size {
            Some(Size::Large) => ("at the limits: ", "limits"),
            Some(Size::Middling) => ("at a middling size: ", "middling"),
            Some(Size::Small) => ("at a small size: ", "small"),
            None => ("", "reaches"),
        }
    }
}

impl Hunt<'_> {
    fn with_input(&self, gap: Gap, place: usize) -> Gap {
        let described = self.examiner.groups.last().and_then(|group| group.description.as_ref());
        gap.with_input(&self.pool[place].input, described.map(|own| &own.shape))
    }

    /// Why no case does a duty that the inputs at `places` would do.
    fn obstacle(&self, places: impl Iterator<Item = usize>) -> Obstacle {
        let standings = places.map(|place| &self.pool[place].standing).collect_vec();
        match () {
            () if standings.contains(&&Standing::Agreed) => Obstacle::MaxCases,
            () if standings.contains(&&Standing::Vetoed) => Obstacle::Vetoed,
            () => Obstacle::MaxTime,
        }
    }

    /// After its first duty. Nobody's name goes into it, since others will see it.
    fn name_for(&self, duties: &BTreeSet<Duty>) -> String {
        let caught =
            duties.iter().filter_map(Duty::contender).map(|at| &self.contenders[at]).collect_vec();
        let entries = caught.iter().filter(|own| matches!(own.role, Role::Entry)).count();
        let stem = |name: &str| {
            Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
        };
        let marks = duties
            .iter()
            .filter_map(|duty| if let Duty::Reach(mark) = duty { Some(mark) } else { None });
        let mark = marks.min_by_key(|mark| {
            (usize::MAX - mark.group, mark.kind == GapKind::Answer, mark.size.is_none())
        });
        slug(&match caught.first().map(|own| (&own.role, &own.name)) {
            Some((Role::Entry, _)) => {
                format!("breaks {entries} {}", if entries == 1 { "entry" } else { "entries" })
            }
            Some((Role::Mutant(change), name)) => {
                format!("mutant {} line {}", stem(name), change.line)
            }
            Some((_, name)) => format!("breaks {}", stem(name)),
            None => mark.map(|own| format!("{} {}", own.leads().1, own.name)).unwrap_or_default(),
        })
    }

    /// Up to `most` new cases, and the name of the one that does each duty.
    fn new_cases(&self, most: usize) -> (Vec<NewCase>, BTreeMap<Duty, String>) {
        let (mut cases, mut names, mut done) = (Vec::new(), HashSet::new(), BTreeMap::new());
        for (place, duties) in self.cover().into_iter().take(most) {
            let (own, plain) = (&self.pool[place], self.name_for(&duties));
            let name =
                text::numbered(&plain).find(|name| names.insert(name.clone())).unwrap_or_default();
            done.extend(duties.into_iter().map(|duty| (duty, name.clone())));
            let all = own.groups.iter().map(|&group| &self.examiner.groups[group]);
            let groups = all.clone().filter_map(|group| group.name.clone()).collect_vec();
            let homes = all.filter(|group| groups.iter().all(|other| !group.needs.contains(other)));
            let homes = homes.filter_map(|group| group.name.clone()).collect();
            cases.push(NewCase {
                name,
                groups,
                homes,
                input: own.input.clone(),
                answer: own.answer.clone(),
            });
        }
        (cases, done)
    }

    pub(super) fn findings(&self, most_cases: usize) -> (Vec<Gap>, Vec<NewCase>) {
        let (cases, done) = self.new_cases(most_cases);
        let suspects = self
            .suspects()
            .unique_by(|(_, why)| why.replace(char::is_numeric, ""))
            .take(SHOWN_SUSPECTS)
            .map(|(place, why)| {
                let (what, more) =
                    why.split_once(": ").map_or((why, None), |(what, more)| (what, Some(more)));
                let dissent =
                    self.contenders.iter().filter(|own| !own.is_mutant()).find_map(|own| {
                        Some(format!(
                            "{}: {}",
                            own.name,
                            own.failures.get(&place)?.message.as_ref()?
                        ))
                    });
                let obstacle = more.is_none().then_some(Obstacle::Outvoted);
                let message = more.map(|more| text::message(more.as_bytes())).or(dissent);
                self.with_input(
                    Gap { message, obstacle, ..Gap::new(GapKind::Reference, what.into()) },
                    place,
                )
            });
        let broken = self.contenders.iter().enumerate().filter_map(|(at, own)| {
            let place = self.evidence(own)?;
            let change =
                if let Role::Mutant(change) = &own.role { Some(change.clone()) } else { None };
            let kind = if own.is_mutant() { GapKind::Mutant } else { GapKind::Program };
            let agrees =
                |other: &Contender| !other.is_mutant() && !other.failures.contains_key(&place);
            let obstacle = match self
                .contenders
                .iter()
                .positions(agrees)
                .any(|other| Some(other) != self.reference)
            {
                true if own.is_accepted() => Obstacle::Accepted,
                false if own.is_accepted() => Obstacle::Undecided,
                _ => self.obstacle(own.failures.keys().copied()),
            };
            let gap = Gap {
                change,
                verdict: Some(own.failures[&place].verdict),
                message: own.failures[&place].message.clone(),
                case: done.get(&Duty::Catch(at)).cloned(),
                obstacle: (!done.contains_key(&Duty::Catch(at))).then_some(obstacle),
                ..Gap::new(kind, own.name.clone())
            };
            Some(self.with_input(gap, place))
        });
        let sound = self.pool.iter().filter(|own| !matches!(own.standing, Standing::Suspect(_)));
        let marks =
            sound.flat_map(|own| own.marks.difference(&self.reached)).collect::<BTreeSet<_>>();
        let unreached = marks.into_iter().map(|mark| Gap {
            group: self.examiner.groups[mark.group].name.clone(),
            case: done.get(&Duty::Reach(mark.clone())).cloned(),
            obstacle: (!done.contains_key(&Duty::Reach(mark.clone())))
                .then(|| self.obstacle(self.pool.iter().positions(|own| own.marks.contains(mark)))),
            ..Gap::new(mark.kind, format!("{}{}", mark.leads().0, mark.name))
        });
        let broken = broken.sorted_by_cached_key(|gap| {
            gap.change.as_ref().map(|own| (gap.what.clone(), own.line))
        });
        (suspects.chain(broken).chain(unreached).collect(), cases)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_keeps_signs_apart() {
        for (words, name) in [
            ("reaches a = -10^9", "reaches-a-is-minus-1e9"),
            ("limits the answer \"-1\"", "limits-the-answer-minus-1"),
            ("breaks ../é/..", "breaks"),
        ] {
            assert_eq!(super::slug(words), name);
        }
    }
}
