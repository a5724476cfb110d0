//! Constant bounds. Many cases show a problem's limits; a few samples only hint at them.

use std::collections::BTreeMap;

use super::{Corpus, tables};
use crate::shape::data::Value;
use crate::shape::fact::{Bound, Relation};
use crate::shape::{Expr, Fact, FieldId, Part, ROOT, Rule, Shape};

/// With this many inputs, the setter has likely included the smallest and the largest.
pub(super) const MANY_INPUTS: usize = 8;
const MOST_TOLD_APART: usize = 130;
const MOST_KINDS: usize = 40;

/// The values of one field in all inputs. Words count by their lengths.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub count: usize,
    pub inputs: usize,
    pub low: i128,
    pub high: i128,
    /// How many inputs have `low`.
    at_low: usize,
    /// How often each of the first few different values occurs.
    pub values: BTreeMap<Value, usize>,
}

impl Tally {
    /// Whether many inputs have only a fixed set of words, such as the cards of a deck.
    fn is_vocabulary(&self) -> bool {
        let is_common = self.values.values().all(|count| *count >= 3);
        self.inputs >= MANY_INPUTS && self.values.len() < MOST_TOLD_APART && is_common
    }

    /// Whether its few values recur so often that there are probably no others.
    pub(super) fn is_saturated(&self) -> bool {
        self.values.len() < MOST_KINDS && self.count >= 4.max(2 * self.values.len())
    }
}

pub(super) fn tally(shape: &Shape, inputs: &Corpus) -> Vec<Tally> {
    let none = Tally { low: i128::MAX, high: i128::MIN, ..Tally::default() };
    let mut tallies = vec![none; shape.fields.len()];
    for data in tables(shape, inputs) {
        for (tally, column) in tallies.iter_mut().zip(&data.columns) {
            let sizes = || column.iter().filter_map(Value::size);
            let Some((low, high)) = sizes().min().zip(sizes().max()) else { continue };
            tally.at_low =
                if low < tally.low { 1 } else { tally.at_low + usize::from(low == tally.low) };
            tally.low = tally.low.min(low);
            tally.high = tally.high.max(high);
            tally.count += sizes().count();
            tally.inputs += 1;
            for value in column.iter().filter(|value| **value != Value::Absent) {
                if tally.values.len() == MOST_TOLD_APART {
                    break;
                }
                *tally.values.entry(value.clone()).or_default() += 1;
            }
        }
    }
    tallies
}

/// The limit that a statement would give for values up to `high`.
fn rounded_up(high: i128, is_hint: bool) -> i128 {
    let round = (0..36).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i128.pow(power)));
    let above = round.into_iter().find(|round| *round >= high).unwrap_or(high);
    match high {
        ..=0 => high,
        ..100 if is_hint => above.max(10),
        90.. if above - high <= above / 10 => above,
        _ => high,
    }
}

/// Large round numbers are written as powers, which are easier to read.
fn written(value: i128) -> Expr {
    use crate::shape::expr::Operator::{Multiply, Raise, Subtract};
    let power = value.unsigned_abs().max(1).ilog10();
    let (unit, ten) =
        (10_i128.pow(power), Expr::whole(10).joined(Raise, Expr::whole(power.into())));
    match value / unit {
        _ if power < 5 || value % unit != 0 => Expr::whole(value),
        ..=-1 => Expr::whole(0).joined(Subtract, written(-value)),
        1 => ten,
        digit => Expr::whole(digit).joined(Multiply, ten),
    }
}

fn whole_range(shape: &Shape, field: FieldId, tally: &Tally) -> (i128, i128) {
    let has_many = tally.inputs >= MANY_INPUTS;
    let is_size = shape.is_size(field) || shape.fields[field].is_word();
    // A lone 1 on the first line is likely a number of tests.
    let is_first_line =
        shape.lists[ROOT].forms[0].starts_with(&[Part::Field(field), Part::LineEnd]);
    let may_be_constant = match shape.is_size(field) {
        true => tally.low <= 10 && tally.inputs > 2,
        false => tally.count > 3 || tally.count > 1 && is_size || tally.low == 1 && is_first_line,
    };
    if tally.low == tally.high && may_be_constant {
        return (tally.low, tally.high);
    }
    let is_hint = !has_many && (is_size || !tally.is_saturated());
    let low = match tally.low {
        ..-1 => -rounded_up(-tally.low, is_hint),
        -1..=1 => tally.low,
        2 if is_size => 2,
        2..=4 if has_many || !is_size && tally.is_saturated() => tally.low,
        _ if has_many && tally.at_low > 1 && (tally.low <= 10 || !is_size) => tally.low,
        _ => 1,
    };
    (low, rounded_up(tally.high, is_hint))
}

fn real_bounds(tally: &Tally, one: i128) -> [(Relation, i128); 2] {
    let above = |value: i128| {
        rounded_up((value + one - 1).div_euclid(one), tally.inputs < MANY_INPUTS && value > one)
    };
    let low = match tally.low {
        ..0 => (Relation::AtLeast, -above(-tally.low)),
        0 => (Relation::AtLeast, 0),
        low if low < one => (Relation::Above, 0),
        _ => (Relation::AtLeast, 1),
    };
    let relation = if (1..one).contains(&tally.high) { Relation::Below } else { Relation::AtMost };
    [low, (relation, above(tally.high))]
}

/// Whether an earlier value bounds it, and a constant would say little more.
fn has_near_bound(shape: &Shape, field: FieldId, tallies: &[Tally]) -> bool {
    shape.bounds_of(field).iter().any(|bound| match bound.limit {
        Expr::Field(other) => {
            bound.relation.is_upper() && tallies[other].high / 2 <= tallies[field].high
        }
        _ => false,
    })
}

/// Puts each field's constant bounds before its others, unless a bound by a size says more.
pub(super) fn add(shape: &mut Shape, tallies: &[Tally]) {
    let mut facts = Vec::new();
    for (field, tally) in tallies.iter().enumerate().filter(|(_, tally)| tally.count > 0) {
        let known = &shape.fields[field];
        if shape.is_exact(field) {
            continue;
        }
        let is_few = tally.values.len() <= 8 && tally.is_saturated() || tally.is_vocabulary();
        if known.is_word() && tally.high > 1 && is_few && !shape.is_size(field) {
            let words =
                tally.values.keys().filter_map(|value| Some(value.word()?.into())).collect();
            facts.push(Fact::new(&[field], Rule::OneOf(words)));
            shape.fields[field].forget_alphabet();
            continue;
        }
        let is_sure_index = |fact: &Fact| shape.index_bound(fact).is_some() && !fact.is_doubtful;
        let is_index = shape.facts_of(field).any(is_sure_index) && !shape.is_count(field);
        let bounds = match whole_range(shape, field, tally) {
            _ if known.decimals() > 0 => real_bounds(tally, 10_i128.pow(known.decimals())).to_vec(),
            _ if is_index && known.list != ROOT => {
                vec![(Relation::AtLeast, lowest_index(shape, field, tallies))]
            }
            (low, high) if low == high => vec![(Relation::Equal, low)],
            (low, _) if is_index || has_near_bound(shape, field, tallies) => {
                vec![(Relation::AtLeast, low)]
            }
            (low, high) => vec![(Relation::AtLeast, low), (Relation::AtMost, high)],
        };
        for (relation, limit) in bounds {
            facts.push(Fact::bound(field, relation, written(limit)));
        }
    }
    let is_upper = |fact: &Fact| fact.rule.bound().is_some_and(|bound| bound.relation.is_upper());
    let (upper, lower): (Vec<_>, _) = facts.into_iter().partition(is_upper);
    shape.facts.splice(..0, lower);
    shape.facts.extend(upper);
}

/// An index starts where its bound says, even if no input has the first.
fn lowest_index(shape: &Shape, field: FieldId, tallies: &[Tally]) -> i128 {
    let is_below_size =
        |bound: &&Bound| bound.relation == Relation::Below && bound.limit != Expr::Place;
    let is_open = shape.bounds_of(field).iter().any(is_below_size);
    let (tally, first) = (&tallies[field], i128::from(!is_open));
    // Unless many never have it, as the children of a rooted tree.
    if tally.inputs >= MANY_INPUTS && tally.count > 200 && tally.low == first + 1 {
        tally.low
    } else {
        tally.low.min(first)
    }
}
