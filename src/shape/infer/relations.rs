//! Bounds by other values: indices below a size, and the order of the values of one line.

use super::kinds::numbers_before;
use super::ranges::{MANY_INPUTS, Tally};
use super::{Corpus, survivors};
use crate::shape::data::Data;
use crate::shape::expr::Operator;
use crate::shape::fact::Relation::{self, Above, AtLeast, AtMost, Below, Differs, Equal};
use crate::shape::{Expr, Fact, FieldId, ROOT, Shape};
use itertools::Itertools;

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
    sizes.retain(|&size| shape.is_count(size) || shape.list_of(size) != shape.list_of(field));
    // The number of tests bounds nothing in a test.
    let tests = shape
        .lineage(shape.list_of(field))
        .skip(1)
        .filter(|&list| shape.lists_in(list).any(|inner| shape.is_of_lines(inner)));
    let tests = tests.collect_vec();
    sizes.retain(|&size| !tests.iter().any(|&list| shape.is_counted_by(list, size)));
    let mut limits = Vec::new();
    for (scale, offset) in [(1, 0), (1, 1), (2, 0)] {
        limits.extend(sizes.iter().map(|&size| Expr::Field(size).linear(scale, offset)));
    }
    // A place in a word whose length nothing else gives.
    let is_text = |&word: &FieldId| {
        shape.fields[word].is_word()
            && shape.sees(shape.home_of(field), word)
            && shape.bounds_of(word).is_empty()
    };
    limits.extend((0..field).filter(is_text).map(Expr::Field));
    let pairs = sizes.into_iter().map(Expr::Field).tuple_windows();
    limits.extend(pairs.map(|(one, other)| one.joined(Operator::Multiply, other)));
    limits
}

fn guesses(shape: &Shape, field: FieldId) -> Vec<Fact> {
    let known = &shape.fields[field];
    let mut bounds = Vec::new();
    if !known.is_word() {
        let relations = [Above, AtLeast, Below, AtMost, Differs, Equal];
        bounds.extend(neighbours(shape, field).map(Expr::Field).cartesian_product(relations));
    }
    if known.is_whole() {
        let limits =
            limits(shape, field).into_iter().chain((known.list != ROOT).then_some(Expr::Place));
        bounds.extend(limits.cartesian_product([Below, AtMost]));
    }
    bounds.into_iter().map(|(limit, relation)| Fact::bound(field, relation, limit)).collect()
}

/// How near the values of one input come to an upper bound, from 0 to 1.
fn closeness(shape: &Shape, data: &Data, fact: &Fact) -> f64 {
    let Some(bound) = fact.rule.bound().filter(|bound| bound.relation == AtMost) else {
        return 0.0;
    };
    let (field, decimals) = (fact.field(), shape.fields[fact.field()].decimals());
    let ratios = data.columns[field].iter().enumerate().filter_map(|(row, value)| {
        let limit = data.row_of(shape, field, row).value_of(&bound.limit, decimals);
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

    fn is_in_list(&self, field: FieldId) -> bool {
        self.shape.list_of(field) != ROOT
    }

    /// Whether a neighbour has the same bound, as the ends of an edge or a range do.
    fn is_paired(&self, field: FieldId, limit: &Expr) -> bool {
        let has_bound = |other| self.holds(other, AtMost, limit).is_some();
        self.is_in_list(field) && self.shape.beside(field).any(has_bound)
    }

    /// How likely `limit` is the true bound of `field`, if at all.
    fn merit(&self, field: FieldId, limit: &Expr) -> Option<f64> {
        let (shape, own) = (self.shape, &self.tallies[field]);
        let closeness = self.holds(field, AtMost, limit)?;
        let is_reached = own.inputs >= MANY_INPUTS && self.holds(field, Below, limit).is_none();
        let Expr::Field(size) = *limit else {
            return (is_reached && closeness > 0.3 && !own.is_saturated())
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
                    && shape.list_of(field) == ROOT
                    && self.holds(end, AtMost, limit).is_some()
                    && self.is_paired(end, limit)
                    && !shape.is_counted_by(shape.list_of(end), size)
            })
        };
        let is_plausible = match (shape.is_count(field), shape.is_count(size)) {
            (true, _) => is_reached,
            (_, true) => true,
            _ if shape.fields[size].is_word() => closeness >= 0.5 && sizes.high > 2,
            _ => closeness >= 0.5 || is_paired || own.inputs >= MANY_INPUTS || is_of_vertices(),
        };
        let is_own_count =
            shape.is_counted_by(shape.list_of(field), size) && own.inputs < MANY_INPUTS;
        let weight = match is_own_count {
            true => 0.3,
            false if is_of_vertices() => 2.0,
            false => 1.0,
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
            let own = &self.tallies[*field];
            let is_below = |field| self.holds(field, Below, limit).is_some();
            let fellows =
                || limits.iter().filter(|(_, other)| other == limit).map(|(other, _)| *other);
            let is_from_zero = fellows().any(|other| self.tallies[other].low <= 0)
                && fellows()
                    .filter(|&other| self.is_in_list(other) && !self.shape.is_count(other))
                    .all(is_below);
            let is_strict = is_below(*field)
                && (is_from_zero || !self.is_in_list(*field) && own.count >= MANY_INPUTS);
            let is_doubtful =
                own.count < SURE_COUNT && self.is_in_list(*field) && !self.is_paired(*field, limit);
            let relation = if is_strict { Below } else { AtMost };
            facts.push(Fact { is_doubtful, ..Fact::bound(*field, relation, limit.clone()) });
            // The parents of a rooted tree.
            let is_own_count = |size| self.shape.is_counted_by(self.shape.list_of(*field), size);
            let least_count = if self.is_paired(*field, limit) { SURE_COUNT } else { 3 };
            let holds = |&relation: &Relation| self.holds(*field, relation, &Expr::Place).is_some();
            if limit.shifted_field().is_some_and(is_own_count)
                && own.count >= least_count
                && own.high > 1
                && let Some(relation) = [Below, AtMost].into_iter().find(holds)
            {
                let is_doubtful = own.count < SURE_COUNT;
                facts.push(Fact { is_doubtful, ..Fact::bound(*field, relation, Expr::Place) });
            }
        }
        facts
    }

    /// The strongest relation of `field` to an earlier value of its row that is not chance.
    /// `indexed` is the shape with the bounds of its indices.
    fn order(&self, field: FieldId, other: FieldId, indexed: &Shape) -> Option<Fact> {
        let (own, theirs, limit) = (&self.tallies[field], &self.tallies[other], Expr::Field(other));
        let relation = [Equal, Above, Below, AtLeast, AtMost, Differs]
            .into_iter()
            .find(|&relation| self.holds(field, relation, &limit).is_some())?;
        let is_usual = other + 1 == field && (relation.is_lower() || relation == Differs);
        let is_tight = relation.holds(0, 0);
        let least_count = match (indexed.is_size(other), indexed.is_size(field)) {
            // That is an index bound.
            (true, false) if relation.is_upper() && self.shape.is_count(other) => return None,
            (false, true) if relation.is_lower() => 1,
            (false, false) if is_usual => 2 + usize::from(self.is_in_list(field)),
            (false, false) if relation != Differs && !self.is_in_list(field) => 3,
            (false, false) if relation != Differs => 6,
            _ if is_tight => MANY_INPUTS,
            _ => return None,
        };
        let are_apart =
            (own.high < theirs.low || theirs.high < own.low) && own.count >= 2 * MANY_INPUTS;
        // Large random numbers always differ.
        let are_indices = self.index_limit(field).is_some();
        let could_tie = own.count as i128 >= (own.high - own.low) / 2 && self.is_in_list(field);
        let is_chance = relation == Differs
            && (!are_indices && !could_tie || self.index_limit(field) != self.index_limit(other));
        // A vertex has nothing to do with its edge's weight.
        let is_unlike = !are_indices && self.index_limit(other).is_some() && self.is_in_list(field);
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
        let orders =
            neighbours(shape, field).filter_map(|other| findings.order(field, other, &indexed));
        facts.extend(orders.filter(|order| !indexed.facts.contains(order)));
    }
    shape.facts.extend(facts);
}
