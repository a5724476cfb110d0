//! Bounds by other values: indices below a size, and the order of the values of one line.

use super::kinds::numbers_before;
use super::ranges::{MANY_INPUTS, Tally};
use super::{Corpus, survivors};
use crate::shape::data::Data;
use crate::shape::expr::Operator;
use crate::shape::fact::Relation::{self, Above, AtLeast, AtMost, Below, Differs, Equal};
use crate::shape::{Expr, Fact, FieldId, ROOT, Shape};

/// Fewer values than this may keep a bound by chance.
const SURE_COUNT: usize = 12;

/// The earlier numbers of its row that have its kind.
fn neighbours(shape: &Shape, field: FieldId) -> impl Iterator<Item = FieldId> {
    (field.saturating_sub(4)..field).rev().filter(move |&other| {
        let [own, other] = [field, other].map(|field| (shape.home_of(field), &shape.fields[field]));
        own.0 == other.0 && !other.1.is_word() && own.1.decimals() == other.1.decimals()
    })
}

/// The sizes that a field may be an index into, and limits that follow from them.
fn limits(shape: &Shape, field: FieldId) -> Vec<Expr> {
    let mut sizes = numbers_before(shape, field);
    sizes.retain(|&size| {
        shape.is_count(size) || shape.fields[size].list != shape.fields[field].list
    });
    let forms = [(1, 0), (1, 1), (2, 0)].into_iter();
    let mut limits: Vec<_> = forms
        .flat_map(|(scale, offset)| {
            sizes.iter().map(move |&size| Expr::Field(size).linear(scale, offset))
        })
        .collect();
    // A place in a word whose length nothing else gives.
    let is_text = |&word: &FieldId| {
        shape.fields[word].is_word()
            && shape.sees(shape.home_of(field), word)
            && shape.bounds_of(word).is_empty()
    };
    limits.extend((0..field).filter(is_text).map(Expr::Field));
    limits.extend(
        sizes
            .windows(2)
            .map(|pair| Expr::Field(pair[0]).joined(Operator::Multiply, Expr::Field(pair[1]))),
    );
    limits
}

fn guesses(shape: &Shape, field: FieldId) -> Vec<Fact> {
    let known = &shape.fields[field];
    let mut guesses = Vec::new();
    let mut add = |relations: &[Relation], limit: Expr| {
        for &relation in relations {
            let guess = Fact::bound(field, relation, limit.clone());
            guesses.extend((!guesses.contains(&guess)).then_some(guess));
        }
    };
    for other in neighbours(shape, field).filter(|_| !known.is_word()) {
        add(&[Above, AtLeast, Below, AtMost, Differs, Equal], Expr::Field(other));
    }
    if known.is_whole() {
        limits(shape, field).into_iter().for_each(|limit| add(&[Below, AtMost], limit));
        add(if known.list == ROOT { &[] } else { &[Below, AtMost] }, Expr::Place);
    }
    guesses
}

/// How near the values of one input come to an upper bound, from 0 to 1.
fn closeness(shape: &Shape, data: &Data, fact: &Fact) -> f64 {
    let Some(bound) = fact.rule.bound().filter(|bound| bound.relation == AtMost) else {
        return 0.0;
    };
    let (column, list) = (&data.columns[fact.fields[0]], shape.fields[fact.fields[0]].list);
    let ratios = column.iter().enumerate().filter_map(|(row, value)| {
        let limit =
            bound.limit.value(&data.row(shape, list, row), shape.fields[fact.fields[0]].decimals());
        Some(value.number()? as f64 / limit.max(1) as f64)
    });
    ratios.fold(0.0, f64::max)
}

struct Findings<'a> {
    shape: &'a Shape,
    tallies: &'a [Tally],
    held: Vec<(Fact, f64)>,
}

impl Findings<'_> {
    /// Its mean closeness, if it holds.
    fn holds(&self, field: FieldId, relation: Relation, limit: &Expr) -> Option<f64> {
        let wanted = Fact::bound(field, relation, limit.clone());
        let found = self.held.iter().find(|(fact, _)| *fact == wanted);
        found.map(|(_, sum)| sum / self.tallies[field].inputs.max(1) as f64)
    }

    /// Whether a neighbour has the same bound, as the ends of an edge or a range do.
    fn is_paired(&self, field: FieldId, limit: &Expr) -> bool {
        let others = [field.wrapping_sub(1), field + 1]
            .into_iter()
            .filter(|&other| other < self.tallies.len());
        self.shape.fields[field].list != ROOT
            && others.into_iter().any(|other| {
                self.shape.home_of(other) == self.shape.home_of(field)
                    && self.holds(other, AtMost, limit).is_some()
            })
    }

    /// How likely `limit` is the true bound of `field`, if at all.
    fn merit(&self, field: FieldId, limit: &Expr) -> Option<f64> {
        let (shape, own, closeness) =
            (self.shape, &self.tallies[field], self.holds(field, AtMost, limit)?);
        let Expr::Field(size) = *limit else {
            let is_reached = self.holds(field, Below, limit).is_none();
            return (is_reached
                && own.inputs >= MANY_INPUTS
                && closeness > 0.3
                && !own.is_saturated())
            .then_some(closeness / 2.0);
        };
        let sizes = &self.tallies[size];
        // Many values that a constant bounds as well, and that stay far from the largest size.
        let is_chance = own.count >= 30 && own.high <= sizes.low && own.high < sizes.high / 4 * 3;
        let is_paired = self.is_paired(field, limit);
        // A start or a goal beside a list of edges is a vertex too.
        let is_of_vertices = || {
            (0..self.tallies.len()).any(|end| {
                !is_paired
                    && shape.fields[field].list == ROOT
                    && self.holds(end, AtMost, limit).is_some()
                    && self.is_paired(end, limit)
                    && !shape.is_counted_by(shape.fields[end].list, size)
            })
        };
        let is_plausible = match (shape.is_count(field), shape.is_count(size)) {
            (true, _) => own.inputs >= MANY_INPUTS && self.holds(field, Below, limit).is_none(),
            (_, true) => true,
            _ if shape.fields[size].is_word() => closeness >= 0.5 && sizes.high > 2,
            _ => closeness >= 0.5 || is_paired || own.inputs >= MANY_INPUTS || is_of_vertices(),
        };
        let is_own_count =
            shape.is_counted_by(shape.fields[field].list, size) && own.inputs < MANY_INPUTS;
        let weight = match () {
            () if is_own_count => 0.3,
            () if is_of_vertices() => 2.0,
            () => 1.0,
        };
        (own.low >= -1 && is_plausible && !is_chance).then_some(closeness * weight)
    }

    fn index_limit(&self, field: FieldId) -> Option<Expr> {
        let merits = limits(self.shape, field)
            .into_iter()
            .filter_map(|limit| Some((self.merit(field, &limit)?, limit)));
        merits.rev().max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, limit)| limit)
    }

    fn index_bounds(&self) -> Vec<Fact> {
        let limits: Vec<_> = (0..self.tallies.len())
            .filter_map(|field| Some((field, self.index_limit(field)?)))
            .collect();
        let mut facts = Vec::new();
        for (field, limit) in &limits {
            let (own, is_below) =
                (&self.tallies[*field], |field| self.holds(field, Below, limit).is_some());
            let is_listed = |field: FieldId| self.shape.fields[field].list != ROOT;
            let fellows =
                || limits.iter().filter(|(_, other)| other == limit).map(|(other, _)| *other);
            let is_from_zero = fellows().any(|other| self.tallies[other].low <= 0)
                && fellows().filter(|&other| is_listed(other)).all(is_below);
            let is_strict = is_below(*field)
                && (is_from_zero || !is_listed(*field) && own.count >= MANY_INPUTS);
            let is_doubtful =
                own.count < SURE_COUNT && is_listed(*field) && !self.is_paired(*field, limit);
            facts.push(Fact {
                is_doubtful,
                ..Fact::bound(*field, if is_strict { Below } else { AtMost }, limit.clone())
            });
            // The parents of a rooted tree.
            let by_place = [Below, AtMost]
                .into_iter()
                .find(|&relation| self.holds(*field, relation, &Expr::Place).is_some());
            let is_own_list = limit
                .shifted_field()
                .is_some_and(|size| self.shape.is_counted_by(self.shape.fields[*field].list, size));
            let least_count = if self.is_paired(*field, limit) { SURE_COUNT } else { 3 };
            if let Some(relation) =
                by_place.filter(|_| is_own_list && own.count >= least_count && own.high > 1)
            {
                facts.push(Fact {
                    is_doubtful: own.count < SURE_COUNT,
                    ..Fact::bound(*field, relation, Expr::Place)
                });
            }
        }
        facts
    }

    /// The strongest relation of `field` to an earlier value of its row that is not chance.
    fn order(
        &self,
        field: FieldId,
        other: FieldId,
        is_size: impl Fn(FieldId) -> bool,
    ) -> Option<Fact> {
        let (own, theirs, limit) = (&self.tallies[field], &self.tallies[other], Expr::Field(other));
        let relation = [Equal, Above, Below, AtLeast, AtMost, Differs]
            .into_iter()
            .find(|&relation| self.holds(field, relation, &limit).is_some())?;
        let is_usual = other + 1 == field && (relation.is_lower() || relation == Differs);
        let is_tight = relation.holds(0, 0);
        let least_count = match (is_size(other), is_size(field)) {
            // That is an index bound.
            (true, false) if relation.is_upper() && self.shape.is_count(other) => return None,
            (false, true) if relation.is_lower() => 1,
            (false, false) if is_usual => 2 + usize::from(self.shape.fields[field].list != ROOT),
            (false, false) if relation != Differs && self.shape.fields[field].list == ROOT => 3,
            (false, false) if relation != Differs => 6,
            _ if is_tight => MANY_INPUTS,
            _ => return None,
        };
        let are_apart =
            (own.high < theirs.low || theirs.high < own.low) && own.count >= 2 * MANY_INPUTS;
        // Large random numbers always differ.
        let are_indices = self.index_limit(field).is_some();
        let could_tie =
            own.count as i128 >= (own.high - own.low) / 2 && self.shape.fields[field].list != ROOT;
        let is_chance = relation == Differs
            && (!are_indices && !could_tie || self.index_limit(field) != self.index_limit(other));
        // A vertex has nothing to do with its edge's weight.
        let is_unlike = !are_indices
            && self.index_limit(other).is_some()
            && self.shape.fields[field].list != ROOT;
        let is_chance =
            is_chance || is_unlike && (own.inputs < MANY_INPUTS || own.high / 100 > theirs.high);
        let is_doubtful = own.count < SURE_COUNT || relation == Differs && !are_indices;
        (own.count >= least_count && !are_apart && !is_chance)
            .then(|| Fact { is_doubtful, ..Fact::bound(field, relation, limit) })
    }
}

pub(super) fn add(shape: &mut Shape, inputs: &Corpus, tallies: &[Tally]) {
    let fields = || (0..tallies.len()).filter(|&field| tallies[field].count > 0);
    let guesses = fields().flat_map(|field| guesses(shape, field)).collect();
    let held = survivors(shape, inputs, guesses, |data, fact| closeness(shape, data, fact));
    let findings = Findings { shape, tallies, held };
    let mut facts = findings.index_bounds();
    let indexed = Shape { facts: [&shape.facts[..], &facts].concat(), ..shape.clone() };
    for field in fields().filter(|&field| !shape.fields[field].is_word()) {
        let orders = neighbours(shape, field)
            .filter_map(|other| findings.order(field, other, |field| indexed.is_size(field)));
        facts.extend(orders.filter(|order| !indexed.facts.contains(order)));
    }
    shape.facts.extend(facts);
}
