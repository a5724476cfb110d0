//! What follows from a shape's facts for its earlier values. With that, a value is drawn only where
//! the later ones can still be found: `l < r <= n` leaves `l < n`.

use itertools::Itertools;

use crate::shape::expr::Operator::{self, Add, Divide, Multiply, Raise, Subtract};
use crate::shape::fact::{Bound, Comparison, Relation};
use crate::shape::{Expr, Fact, FieldId, Length, Rule, Shape};

/// Each elimination may multiply the comparisons, and make them longer.
const MOST_IMPLIED: usize = 200;
const MOST_NAMES: usize = 12;
/// A value without a bound is taken to stay within this, where no arithmetic overflows.
pub(super) const FAR: i128 = 10_i128.pow(35);

pub(super) type Span = (i128, i128);

/// Whether `expr` rises or falls with `field`, if it does only one of them on positive values.
fn rises(expr: &Expr, field: FieldId) -> Option<bool> {
    let Expr::Operation(operator, both) = expr else { return Some(true) };
    let is_turned = matches!(operator, Subtract | Divide);
    let sides = [(&both.0, false), (&both.1, is_turned)].into_iter();
    let own = sides.filter(|(side, _)| side.mentions(field));
    own.map(|(side, is_turned)| Some(rises(side, field)? != is_turned)).all_equal_value().ok()?
}

/// As one or two of `left <= right` and `left < right`.
fn upwards(Comparison { left, relation, right }: Comparison) -> Vec<Comparison> {
    match relation {
        Relation::Differs => Vec::new(),
        Relation::Equal => vec![
            Comparison::new(left.clone(), Relation::AtMost, right.clone()),
            Comparison::new(right, Relation::AtMost, left),
        ],
        _ if relation.is_upper() => vec![Comparison::new(left, relation, right)],
        _ => vec![Comparison::new(right, relation.turned(), left)],
    }
}

pub(super) fn span_of(expr: &Expr, field: &impl Fn(FieldId) -> Span) -> Span {
    match expr {
        Expr::Number(..) => expr.constant(0).map_or((0, 0), |value| (value, value)),
        Expr::Field(own) => field(*own),
        Expr::Place => (1, FAR),
        Expr::Operation(operator, both) => {
            let (left, right) = (span_of(&both.0, field), span_of(&both.1, field));
            let corners = [left.0, left.1].into_iter().cartesian_product([right.0, right.1]);
            let values = corners.map(|(left, right)| Operator::apply(*operator, left, right, 0));
            values.minmax().into_option().unwrap_or_default()
        }
    }
}

/// The part of a span where `slack` is not negative, given that it only rises or only falls.
pub(super) fn narrowed((low, high): Span, mut slack: impl FnMut(i128) -> i128) -> Option<Span> {
    let (at_low, at_high) = (slack(low), slack(high));
    let (mut good, mut bad) = match (at_low >= 0, at_high >= 0) {
        (true, true) => return Some((low, high)),
        (false, false) => return None,
        (true, false) => (low, high),
        (false, true) => (high, low),
    };
    // Most comparisons are linear, and then their edge is found at once.
    let slope = slack(low + 1).saturating_sub(at_low);
    let guess = low.saturating_sub(at_low.checked_div(slope).unwrap_or(0));
    let mut guesses = [0, 1, -1].into_iter().map(|step| guess.saturating_add(step));
    while good.abs_diff(bad) > 1 {
        let inside = good.min(bad) + 1..good.max(bad);
        let probe = guesses.find(|guess| inside.contains(guess)).unwrap_or(good.midpoint(bad));
        *(if slack(probe) >= 0 { &mut good } else { &mut bad }) = probe;
    }
    Some(if at_low >= 0 { (low, good) } else { (good, high) })
}

impl Shape {
    /// Its lowest or its highest values, as expressions in earlier fields.
    fn ends(&self, field: FieldId, is_low: bool) -> Vec<Expr> {
        let end = |Bound { relation, limit }: &Bound| {
            let is_wanted = if is_low { relation.is_lower() } else { relation.is_upper() };
            let is_open = !relation.holds(0, 0) && self.fields[field].decimals() == 0;
            let step = if is_low { i128::from(is_open) } else { -i128::from(is_open) };
            (is_wanted || *relation == Relation::Equal).then(|| limit.clone().linear(1, step))
        };
        let mut ends = self.bounds_of(field).into_iter().filter_map(end).collect_vec();
        if is_low && ends.is_empty() && (self.is_count(field) || self.fields[field].is_word()) {
            ends.push(Expr::whole(1));
        }
        ends
    }

    /// How many different values a field of a list may have, where that is known before the list.
    fn variety(&self, field: FieldId) -> Option<Expr> {
        let (known, list) = (&self.fields[field], self.list_of(field));
        let is_fixed = |end: &Expr| {
            !end.mentions_place() && end.fields().iter().all(|&other| self.list_of(other) != list)
        };
        let [low, high] =
            [true, false].map(|is_low| self.ends(field, is_low).into_iter().find(is_fixed));
        match known.alphabet() {
            Some(letters) => Some(Expr::whole(letters.len() as i128).joined(Raise, high?)),
            None if known.is_whole() => Some(high?.joined(Subtract, low?).linear(1, 1)),
            None => None,
        }
    }

    /// What a fact about a whole list asks of its length.
    fn room_for(&self, fact: &Fact) -> Option<Comparison> {
        let Length::Counted(count) = &self.lists[self.list_of(fact.field())].length else {
            return None;
        };
        let at_most = |limit| Some(Comparison::new(count.clone(), Relation::AtMost, limit));
        let vertices = || self.variety(fact.field()).or(self.variety(*fact.fields.last()?));
        let pairs = |all: Expr| all.clone().joined(Multiply, all.linear(1, -1));
        match (&fact.rule, &fact.fields[..]) {
            (Rule::Simple, _) => at_most(pairs(vertices()?).joined(Divide, Expr::whole(2))),
            (Rule::Connected, _) => {
                Some(Comparison::new(count.clone(), Relation::AtLeast, vertices()?.linear(1, -1)))
            }
            (Rule::Distinct, &[from, to])
                if self.relations(to, from).any(|relation| !relation.holds(0, 0)) =>
            {
                let ways = if self.relations(to, from).all(|own| own == Relation::Differs) {
                    1
                } else {
                    2
                };
                at_most(pairs(vertices()?).joined(Divide, Expr::whole(ways)))
            }
            (rule, fields) if rule.forbids_repeats() => {
                let varieties: Option<Vec<_>> =
                    fields.iter().map(|&own| self.variety(own)).collect();
                at_most(varieties?.into_iter().reduce(|all, next| all.joined(Multiply, next))?)
            }
            (Rule::EveryValue(None), _) => {
                Some(Comparison::new(count.clone(), Relation::AtLeast, vertices()?))
            }
            (Rule::Row(..) | Rule::Path(_), _) => {
                Some(Comparison::new(count.clone(), Relation::AtLeast, Expr::whole(1)))
            }
            (Rule::Sum { term: Expr::Field(own), bound, .. }, _) if !bound.relation.is_lower() => {
                let least = self
                    .lowest(*own)
                    .filter(|least| *least > 0 && self.fields[*own].decimals() == 0)?;
                at_most(bound.limit.clone().joined(Divide, Expr::whole(least)))
            }
            _ => None,
        }
    }

    /// What a fact asks of each single value.
    fn share_of(&self, fact: &Fact) -> Option<Comparison> {
        match &fact.rule {
            Rule::Sum { term, bound, .. } if !bound.relation.is_lower() => {
                let is_positive = |&field: &FieldId| {
                    self.fields[field].is_word()
                        || self.is_count(field)
                        || self.lowest(field) >= Some(0)
                };
                let share = Comparison::new(term.clone(), Relation::AtMost, bound.limit.clone());
                term.fields().iter().all(is_positive).then_some(share)
            }
            rule => {
                let (_, bound, _) = rule.letter_count().filter(|(.., is_in_all)| !is_in_all)?;
                let length = Expr::Field(fact.field());
                (!bound.relation.is_upper())
                    .then(|| Comparison::new(length, Relation::AtLeast, bound.limit))
            }
        }
    }

    /// Each comparison about `field` with the kindest of its ends in its place.
    fn eliminated(&self, field: FieldId) -> Vec<Comparison> {
        let own = self.facts_of(field).filter_map(Fact::comparison).flat_map(upwards);
        let mut all = Vec::new();
        for Comparison { left, relation, right } in own {
            let excess = left.clone().joined(Subtract, right.clone());
            let Some(is_low) = rises(&excess, field) else { continue };
            for end in self.ends(field, is_low) {
                let put = |own| if own == field { end.clone() } else { Expr::Field(own) };
                all.push(Comparison::new(
                    left.substituted(&put),
                    relation,
                    right.substituted(&put),
                ));
            }
        }
        all
    }

    /// With the facts that follow. They guide the drawing, and no input is held to them.
    pub(super) fn with_implied(&self) -> Self {
        let mut all = self.clone();
        let add = |all: &mut Self, comparison: Comparison| {
            let is_plain = comparison.fields().len() <= MOST_NAMES
                && !comparison.left.clone().joined(Add, comparison.right.clone()).mentions_place();
            if let Some(fact) = comparison.into_fact(None)
                && is_plain
                && all.facts.len() < self.facts.len() + MOST_IMPLIED
                && all.unmet_need(&fact).is_none()
                && !all.has(&fact.fields, &fact.rule)
            {
                all.facts.push(fact);
            }
        };
        for fact in &self.facts {
            [self.room_for(fact), self.share_of(fact)]
                .into_iter()
                .flatten()
                .for_each(|own| add(&mut all, own));
        }
        // A value that a later list must stay below leaves room for that.
        for fact in &self.facts {
            let Rule::Beside(relation, other) = fact.rule else { continue };
            let ends = self
                .ends(fact.field(), relation.is_upper())
                .into_iter()
                .filter(|_| relation != Relation::Differs);
            ends.for_each(|end| add(&mut all, Comparison::new(end, relation, Expr::Field(other))));
        }
        for field in (0..self.fields.len()).rev() {
            all.eliminated(field).into_iter().for_each(|own| add(&mut all, own));
        }
        all
    }

    /// The least and the greatest value that its facts leave each field, where they do.
    pub(in crate::shape) fn limits(&self) -> Vec<(Option<i128>, Option<i128>)> {
        let known = |end: i128| (end.abs() < FAR / 1000).then_some(end);
        let limits = |(field, (low, high)): (FieldId, Span)| {
            // A limit of more digits than a shape can hold is as high as can be.
            let is_top = |bound: &&Bound| bound.relation.is_upper() && bound.limit.is_constant();
            (known(low), known(high).or(self.bounds_of(field).iter().any(is_top).then_some(high)))
        };
        self.with_implied().spans().into_iter().enumerate().map(limits).collect()
    }

    /// The least and the greatest whole part of each field in any input. A word counts by its length.
    pub(super) fn spans(&self) -> Vec<Span> {
        let mut spans = Vec::new();
        for (field, known) in self.fields.iter().enumerate() {
            let least = if known.is_word() || self.is_count(field) {
                i128::from(known.is_word() || self.lowest(field).is_none())
            } else {
                -FAR
            };
            let mut span = (least, FAR);
            for own in self.facts_of(field).filter_map(Fact::comparison).flat_map(upwards) {
                let slack = |value: i128| {
                    let known = |other| spans.get(other).copied().unwrap_or((value, value));
                    let (left, right) =
                        (span_of(&own.left, &known).0, span_of(&own.right, &known).1);
                    right
                        .saturating_sub(left)
                        .saturating_sub((own.relation == Relation::Below).into())
                };
                span = narrowed(span, slack).unwrap_or(span);
            }
            spans.push(span);
        }
        spans
    }
}
