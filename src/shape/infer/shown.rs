//! What few samples show, down to what may be chance. A search stays within that for as long as it can.

use std::ops::Range;

use itertools::Itertools;

use super::ranges::{Tally, tally};
use super::{Corpus, survivors, tables};
use crate::shape::data::Value;
use crate::shape::fact::{Bound, Comparison, Origin, Relation, Which};
use crate::shape::{Expr, Fact, FieldId, Length, ROOT, Rule, Shape};

/// A word with more letters than this need not have each of them.
const FEW_LETTERS: usize = 4;
/// Fewer lists or words than this show nothing about their ends or their letters.
const LEAST_EVIDENCE: f64 = 2.0;
const MUCH_EVIDENCE: f64 = 12.0;
/// So many different numbers, or lengths, seldom share a factor by chance.
const SOME_SIZES: usize = 4;
/// A search draws no more on a line anyway.
const FEW_VALUES: usize = 25;
const MOST_UNIT: i128 = 100;

impl Shape {
    /// How a number may depend on those before it in its row: it differs from them, or one is its kind.
    fn habits_beside(&self, field: FieldId, tallies: &[Tally]) -> Vec<Rule> {
        let (own, tally, mut rules) = (Expr::Field(field), &tallies[field], Vec::new());
        for other in self.fields_of(self.list_of(field)).filter(|&other| other < field).tail(3) {
            let theirs = &tallies[other];
            if !self.fields[other].is_whole() || self.home_of(other) != self.home_of(field) {
                continue;
            }
            if self.list_of(field) == ROOT {
                let may_tie = tally.low <= theirs.high && theirs.low <= tally.high;
                let is_free =
                    !self.is_count(other) && self.relations(field, other).next().is_none();
                let differs = Bound { relation: Relation::Differs, limit: Expr::Field(other) };
                rules.extend((may_tie && is_free).then_some(Rule::Bound(differs)));
            } else if theirs.is_saturated()
                && theirs.low >= 0
                && theirs.high <= 3
                && tally.low == 0
                && tally.high > 1
            {
                let relations = [Relation::Equal, Relation::Above];
                for (kind, relation) in (theirs.low..=theirs.high).cartesian_product(relations) {
                    rules.push(Rule::Compare {
                        claim: Comparison::new(own.clone(), relation, Expr::whole(0)),
                        condition: theirs.values.contains_key(&Value::Number(kind)).then(|| {
                            Comparison::new(Expr::Field(other), Relation::Equal, Expr::whole(kind))
                        }),
                    });
                }
            }
        }
        rules
    }

    /// Rules that statements often have, and that are too easily chance to be part of an inferred shape.
    fn habits(&self, field: FieldId, tallies: &[Tally]) -> Vec<Fact> {
        let tally = &tallies[field];
        let (known, equal) =
            (&self.fields[field], |limit| Bound { relation: Relation::Equal, limit });
        let mut rules = Vec::new();
        if let Some(letters) =
            known.alphabet().filter(|letters| letters.len() <= FEW_LETTERS && tally.high > 1)
        {
            let bound = Bound { relation: Relation::AtLeast, limit: Expr::whole(1) };
            rules.extend(letters.iter().map(|&letter| Rule::Letters {
                letter,
                bound: bound.clone(),
                is_in_all: known.list != ROOT,
            }));
        }
        if known.is_word() && !self.is_exact(field) && tally.high > 2 {
            let is_length = |&other: &FieldId| {
                self.fields[other].is_whole()
                    && self.sees(self.home_of(field), other)
                    && !self.is_count(other)
            };
            rules.extend((0..field).filter(is_length).map(|other| {
                Rule::Bound(Bound { relation: Relation::AtMost, limit: Expr::Field(other) })
            }));
        }
        for &letter in
            known.alphabet().unwrap_or_default().iter().filter(|own| own.is_ascii_punctuation())
        {
            let exactly = |count| Rule::Letters {
                letter,
                bound: equal(Expr::whole(count)),
                is_in_all: false,
            };
            rules.extend((2..=4).map(exactly));
        }
        if known.is_whole() && !self.is_count(field) {
            rules.extend(self.habits_beside(field, tallies));
        }
        if known.is_word() && tally.high > 1 {
            rules.extend(field.checked_sub(1).map(Rule::Unlike));
        }
        let sizes = tally.values.keys().filter_map(Value::size).unique().collect_vec();
        let divides = |unit: &i128| sizes.iter().all(|size| size % unit == 0);
        if sizes.len() >= SOME_SIZES && known.decimals() == 0 {
            let unit = (2..=MOST_UNIT).rfind(divides).filter(|unit| *unit > 2 || known.is_word());
            rules.extend(unit.map(|unit| Rule::Multiple(Expr::whole(unit))));
        }
        if known.is_whole() && tally.low < tally.high {
            let earlier =
                (field.saturating_sub(6)..field).filter(|&other| self.fields[other].is_whole());
            let (outer, listed): (Vec<_>, Vec<_>) = earlier.partition(|&other| {
                self.sees(self.home_of(field), other) && self.list_of(other) != known.list
            });
            let ends = outer.iter().copied().map(Expr::Field).chain([Expr::whole(tally.low)]);
            rules.extend(
                ends.cartesian_product([Which::First, Which::Last])
                    .map(|(end, which)| Rule::Row(which, equal(end))),
            );
            rules.extend(outer.iter().map(|&total| Rule::Sum {
                term: Expr::Field(field),
                bound: equal(Expr::Field(total)),
                is_throughout: false,
            }));
            let is_positive = Bound { relation: Relation::AtLeast, limit: Expr::whole(1) };
            rules.extend((tally.low == 0).then_some(Rule::Row(Which::Last, is_positive)));
            let is_distinct = |own: FieldId| self.rules_of(own).any(Rule::forbids_repeats);
            for other in listed {
                rules.extend(
                    [Relation::AtMost, Relation::AtLeast]
                        .map(|relation| Rule::Beside(relation, other)),
                );
                rules.extend(
                    (is_distinct(field) && is_distinct(other)).then_some(Rule::NotAmong(other)),
                );
            }
        }
        let facts = rules.into_iter().map(|rule| Fact::new(&[field], rule));
        facts.filter(|fact| self.unmet_need(fact).is_none()).collect()
    }

    /// How many values each line has that nothing counts, if those are few.
    fn counts(&self, inputs: &Corpus) -> Vec<Fact> {
        let is_uncounted = |&list: &usize| matches!(self.lists[list].length, Length::RestOfLine(_));
        let firsts = (0..self.lists.len())
            .filter(is_uncounted)
            .filter_map(|list| self.fields_of(list).next());
        let of_field = |field: FieldId| {
            let lengths =
                tables(self, inputs).flat_map(|data| data.runs(self, field)).map(|rows| rows.len());
            let (least, most) = lengths.minmax().into_option()?;
            let ends = [
                (Relation::AtLeast, least, least > 1),
                (Relation::AtMost, most, most <= FEW_VALUES),
            ];
            let bound =
                |(relation, count, _)| Bound { relation, limit: Expr::whole(count as i128) };
            Some(
                ends.into_iter()
                    .filter(|end| end.2)
                    .map(move |end| Fact::new(&[field], Rule::Count(bound(end)))),
            )
        };
        firsts.filter_map(of_field).flatten().collect()
    }

    /// With no value below the least of `tallies`, and no value that `is_capped` above their greatest.
    fn within(&self, tallies: &[Tally], is_capped: impl Fn(FieldId) -> bool) -> Self {
        let mut shape = self.clone();
        for (field, tally) in tallies.iter().enumerate().filter(|(_, tally)| tally.count > 0) {
            // The ends of an edge are any vertices, and a kind of query is none.
            let is_end = self.index_pairs().any(|ends| ends.contains(&field) && tally.high > 3);
            let is_of_graph = self.facts.iter().any(|fact| {
                fact.fields.contains(&field)
                    && !fact.is_doubtful
                    && (fact.rule.is_of_graph() || fact.rule == Rule::Permutation)
            });
            if self.is_exact(field) || self.is_listed(field) || is_end || is_of_graph {
                continue;
            }
            let ends = [(Relation::AtLeast, tally.low), (Relation::AtMost, tally.high)];
            for (relation, end) in ends.into_iter().take(1 + usize::from(is_capped(field))) {
                let fact =
                    Fact::bound(field, relation, Expr::Number(end, self.fields[field].decimals()));
                if !self.facts.iter().any(|old| old.origin != Origin::Shape && fact.overrules(old))
                {
                    let place = shape.facts.iter().position(|old| fact.overrules(old));
                    let end = shape.facts.len();
                    shape.facts.splice(place.map_or(end..end, |at| at..at + 1), [fact]);
                }
            }
        }
        shape
    }

    /// With those of its habits that `texts` all have, as doubtful facts unless they are many.
    pub(in crate::shape) fn with_habits(&self, texts: &[&[u8]]) -> Self {
        let inputs = &Corpus { texts, is_over: &|| false };
        let (tallies, mut shape) = (tally(self, inputs), self.clone());
        let guesses = (0..tallies.len())
            .flat_map(|field| self.habits(field, &tallies))
            .chain(self.counts(inputs))
            .collect();
        let held = survivors(self, inputs, guesses, |data, fact| {
            let is_telling = |rows: &&Range<usize>| {
                rows.len() > 1
                    || self.fields[fact.field()].is_word()
                    || matches!(fact.rule, Rule::Multiple(_) | Rule::Bound(_) | Rule::Count(_))
            };
            data.runs(self, fact.field()).iter().filter(is_telling).count() as f64
        });
        let shown = held.into_iter().filter(|(_, evidence)| *evidence >= LEAST_EVIDENCE);
        shape.facts.extend(
            shown.map(|(fact, evidence)| Fact { is_doubtful: evidence < MUCH_EVIDENCE, ..fact }),
        );
        shape
    }

    /// The shape of just what `texts` show, and the same with larger sizes and values. A statement seldom
    /// allows less than its samples have, and mostly more, except of a value that they repeat.
    pub(crate) fn shown_by(&self, texts: &[&[u8]]) -> [Self; 2] {
        let (tallies, shape) =
            (tally(self, &Corpus { texts, is_over: &|| false }), self.with_habits(texts));
        let is_kind = |field: FieldId| {
            !self.is_size(field)
                && !self.fields[field].is_word()
                && tallies[field].is_saturated()
                && tallies[field].high <= 3
        };
        [shape.within(&tallies, |_| true), shape.within(&tallies, is_kind)]
    }
}
