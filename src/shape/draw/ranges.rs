//! What a value may be where it stands, by its bounds, its comparisons and the sums that it is part of.

use super::Sketch;
use super::design::{Extent, Scale};
use super::guide::Role;
use super::implied::{FAR, Span, narrowed};
use super::lists::key;
use crate::shape::data::{Row, Value};
use crate::shape::fact::{Bound, Comparison, Relation};
use crate::shape::{Expr, FieldId, ListId, Rule, prime};

/// How far a size without a limit goes above its least.
const UNLIMITED_REACH: i128 = 25;
/// From this attempt at a row on, a value that is taken gives way to the next free one.
const SEARCHING: u32 = 3;

impl Sketch<'_> {
    /// How far a size may be above its least, in a small input.
    pub(super) fn reach(&self) -> Option<i128> {
        // Too little freedom may be why attempts have failed.
        let Scale::Small(size) = self.design.scale else { return None };
        Some(i128::from(size + self.attempt / 4))
    }

    fn part(&self) -> f64 {
        if let Scale::Part(part) = self.design.scale { part } else { 1.0 }
    }

    pub(super) fn pick_size(&mut self, (low, high): Span, extent: Extent) -> i128 {
        match extent {
            Extent::Most => high,
            Extent::Least => low,
            Extent::Root => high.max(0).isqrt().clamp(low, high),
            Extent::Half => low.midpoint(high),
            Extent::Few => high.min(low + self.between(1, 3)),
            Extent::Any => self.between(low, high),
        }
    }

    /// The size of `field` as its manner asks, or any once `has_failed`.
    pub(super) fn size(&mut self, field: FieldId, span: Span, has_failed: bool) -> i128 {
        let (manner, span @ (low, high)) = (self.design.manners[field], self.scaled(field, span));
        match manner.position {
            _ if has_failed => self.pick_size(span, Extent::Any),
            Some(position) => (low - 1 + ((high - low + 1) as f64).powf(position).round() as i128)
                .clamp(low, high),
            None => self.pick_size(span, manner.extent),
        }
    }

    /// What `measure` gives with `value` in the place of `field`.
    fn supposing(
        &mut self,
        (field, row): (FieldId, usize),
        value: i128,
        measure: impl Fn(Row) -> i128,
    ) -> i128 {
        self.data.columns[field][row] = Value::Number(value);
        measure(self.data.row_of(self.shape, field, row))
    }

    /// The part of `span` where `claim` holds.
    fn narrow(
        &mut self,
        at: (FieldId, usize),
        mut span: Span,
        claim: &Comparison,
        decimals: u32,
    ) -> Option<Span> {
        let (relation, margin) = (claim.relation, i128::from(!claim.relation.holds(0, 0)));
        let is_equal = relation == Relation::Equal;
        for (applies, sign) in
            [(relation.is_upper() || is_equal, 1), (relation.is_lower() || is_equal, -1)]
        {
            let slack = |row: Row| {
                let (left, right) = row.sides(claim, decimals);
                right.saturating_sub(left).saturating_mul(sign).saturating_sub(margin)
            };
            if applies {
                span = narrowed(span, |value| self.supposing(at, value, slack))?;
            }
        }
        Some(span)
    }

    /// What the sums that `field` is part of leave for this row.
    fn within_budgets(&mut self, at @ (field, row): (FieldId, usize), mut span: Span) -> Span {
        for (place, budget) in self.drawer.budgets.iter().enumerate() {
            let Some((_, term)) = budget.shares.iter().find(|(own, _)| *own == field) else {
                continue;
            };
            let (Bound { relation, limit }, (least, most)) = (&budget.bound, budget.span);
            let lists =
                self.open.iter().filter(|open| budget.is_throughout || open.list == budget.list);
            let rows =
                lists.map(|open| (open.length - open.place) as i128).fold(1, i128::saturating_mul);
            let mut limit =
                self.data.row_of(self.shape, field, row).value_of(limit, budget.decimals);
            if relation.is_upper() && self.drawer.guides[field].scales && self.part() < 1.0 {
                limit = (limit as f64 * self.part()) as i128;
            }
            let left = limit.saturating_sub(self.spent[place]);
            let but =
                |each: i128| left.saturating_sub(each.saturating_mul(rows - 1)).clamp(-FAR, FAR);
            let mut claims = Vec::new();
            if relation.is_upper() || *relation == Relation::Equal {
                let allowed =
                    if self.design.shares_evenly && least >= 0 { left / rows } else { but(least) };
                claims.push((
                    Relation::AtMost,
                    allowed.saturating_sub((*relation == Relation::Below).into()).max(least),
                ));
            }
            if (relation.is_lower() || *relation == Relation::Equal) && *term == budget.term {
                claims.push((
                    Relation::AtLeast,
                    but(most).saturating_add((*relation == Relation::Above).into()),
                ));
            }
            for (relation, amount) in claims {
                let claim =
                    Comparison::new(term.clone(), relation, Expr::Number(amount, budget.decimals));
                span = self.narrow(at, span, &claim, budget.decimals).unwrap_or(span);
            }
        }
        span
    }

    /// Counts the latest row of `list` towards its sums.
    pub(super) fn spend(&mut self, list: ListId) {
        let row = self.data.row(self.shape, list, self.data.rows(list) - 1);
        for (spent, budget) in self.spent.iter_mut().zip(&self.drawer.budgets) {
            if budget.list == list {
                *spent = spent.saturating_add(row.value_of(&budget.term, budget.decimals));
            }
        }
    }

    /// The bound that an earlier list sets at this place.
    fn beside(&self, rule: &Rule, row: usize) -> Option<Bound> {
        let Rule::Beside(relation, other) = *rule else { return None };
        Some(Bound { relation, limit: Expr::whole(self.data.columns[other].get(row)?.size()?) })
    }

    /// Without a bound, an end is [`FAR`].
    fn allowed(&mut self, at @ (field, row): (FieldId, usize)) -> Option<Span> {
        let guide = &self.drawer.guides[field];
        let own = self.data.row_of(self.shape, field, row).range(&guide.bounds, guide.decimals);
        let mut span = (guide.widest.0.max(*own.start()), guide.widest.1.min(*own.end()));
        for bound in guide.rules.iter().filter_map(|rule| self.beside(rule, row)) {
            let own = self.data.row_of(self.shape, field, row).range([&bound], 0);
            span = (span.0.max(*own.start()), span.1.min(*own.end()));
        }
        if !matches!(guide.role, Role::Number | Role::Range) {
            let least = if guide.role == Role::Word || span.0 == -FAR { 1 } else { 0 };
            span.0 = span.0.max(least.min(span.1.max(i128::from(guide.role == Role::Word))));
        }
        if span.0 > span.1 {
            return None;
        }
        for (claim, condition, decimals) in &guide.comparisons {
            let here = self.data.row_of(self.shape, field, row);
            if condition
                .as_ref()
                .is_none_or(|own| !own.fields().contains(&field) && here.meets(own, *decimals))
            {
                // One that neither rises nor falls is left to chance.
                span = self.narrow(at, span, claim, *decimals).unwrap_or(span);
            }
        }
        Some(self.within_budgets(at, span))
    }

    /// The part of what is allowed that suits the scale of the input.
    pub(super) fn scaled(&self, field: FieldId, (low, high): Span) -> Span {
        let guide = &self.drawer.guides[field];
        let top = match (self.reach(), guide.limit) {
            (Some(reach), _) if guide.role == Role::Tests => low + 1 + reach.isqrt(),
            (Some(reach), _) => low + reach,
            (None, None) => low + UNLIMITED_REACH,
            (None, Some(limit)) => {
                // A product shrinks with its last factor.
                let is_factor =
                    guide.comparisons.iter().any(|(claim, ..)| claim.left.multiplies(field));
                let limit = if is_factor { high } else { limit };
                let is_size = !matches!(guide.role, Role::Number | Role::Range);
                let factor = if guide.scales { self.part() } else { 1.0 }
                    * if is_size { self.squeeze } else { 1.0 };
                if factor < 1.0 {
                    (limit.saturating_mul(10_i128.pow(guide.decimals)) as f64 * factor) as i128
                } else {
                    high
                }
            }
        };
        (low, top.clamp(low, high))
    }

    /// The nearest number that is even, a multiple or a prime, as its rules ask.
    pub(super) fn fitted(
        &self,
        (field, row): (FieldId, usize),
        number: i128,
        (low, high): Span,
    ) -> Option<i128> {
        let (mut unit, mut rest, mut is_prime) = (1, 0, false);
        for rule in &self.drawer.guides[field].rules {
            match rule {
                Rule::Even | Rule::Balanced => unit = unit.max(2),
                Rule::Odd => (unit, rest) = (2, 1),
                Rule::Multiple(own) => {
                    unit = self
                        .data
                        .row_of(self.shape, field, row)
                        .value_of(own, 0)
                        .clamp(-FAR, FAR)
                        .abs()
                        .max(1)
                }
                Rule::Prime => is_prime = true,
                _ => {}
            }
        }
        if is_prime {
            return prime::nearest(number, low..=high);
        }
        let below = if unit == 1 { number } else { number - (number - rest).rem_euclid(unit) };
        [below, below + unit].into_iter().find(|own| (low..=high).contains(own))
    }

    fn is_taken(&self, field: FieldId, value: &Value) -> bool {
        let mut own = self.drawer.exclusions.iter().filter(|one| one.fields == [field]);
        own.any(|one| self.taken[one.other].contains(&key([value])))
    }

    /// The next number of a range that is not taken, from where the last search ended.
    fn free(&mut self, field: FieldId, (low, high): Span, is_downward: bool) -> Option<Value> {
        let most = self.taken.iter().map(|set| set.len()).sum::<usize>();
        (0..=most).find_map(|_| {
            let step = self.cursors[field] % (high - low + 1);
            self.cursors[field] += 1;
            let value = Value::Number(if is_downward { high - step } else { low + step });
            (!self.is_taken(field, &value)).then_some(value)
        })
    }

    /// `old` is its value in the input that is being edited.
    pub(super) fn value(
        &mut self,
        field: FieldId,
        row: usize,
        old: Option<&Value>,
        attempt: u32,
    ) -> Option<Value> {
        let (at, guide) = ((field, row), &self.drawer.guides[field]);
        let span = self.allowed(at)?;
        let old = old.filter(|old| **old != Value::Absent && attempt < SEARCHING + 3);
        let mut value = match self.listed(at, old, attempt) {
            Some(value) => value,
            None if guide.role == Role::Word => {
                self.word(at, span, old.and_then(Value::word), attempt)?
            }
            None => {
                let number = self.number(at, span, old.and_then(Value::number), attempt);
                Value::Number(self.fitted(at, number, span)?)
            }
        };
        let is_plain = guide.role != Role::Word && guide.decimals == 0 && span.0 > -FAR;
        if is_plain
            && !self.taken.is_empty()
            && self.is_taken(field, &value)
            && (attempt >= SEARCHING || self.is_at_a_bound(field))
        {
            let is_downward = span.1 < FAR && value.size() > Some(span.0.midpoint(span.1));
            value = self.free(field, span, is_downward)?;
        }
        self.data.columns[field][row] = value.clone();
        let size = value.size()?;
        let (here, column) = (self.data.row_of(self.shape, field, row), &self.data.columns[field]);
        let is_excluded = |Bound { relation, limit }: &Bound| {
            *relation == Relation::Differs && here.value_of(limit, guide.decimals) == size
        };
        let is_broken = |(claim, condition, decimals): &(Comparison, Option<Comparison>, u32)| {
            condition.iter().all(|own| here.meets(own, *decimals)) && !here.meets(claim, *decimals)
        };
        let is_out_of_order = |rule: &Rule| match rule {
            Rule::After(other) => value <= self.data.columns[*other][row],
            Rule::Unlike(other) => value == *here.get(*other),
            Rule::Changing => self.here().place > 0 && column[row - 1] == value,
            rule => self.beside(rule, row).is_some_and(|bound| {
                bound.limit.constant(0).is_some_and(|limit| !bound.relation.holds(size, limit))
            }),
        };
        let fits = (span.0..=span.1).contains(&size)
            && !guide.bounds.iter().any(is_excluded)
            && !guide.comparisons.iter().any(is_broken)
            && !guide.rules.iter().any(is_out_of_order);
        fits.then_some(value)
    }

    /// One of the words or the earlier values that it must be among.
    fn listed(
        &mut self,
        (field, row): (FieldId, usize),
        old: Option<&Value>,
        attempt: u32,
    ) -> Option<Value> {
        let shape = self.shape;
        self.drawer.guides[field].rules.iter().find_map(|rule| match rule {
            Rule::OneOf(_) | Rule::Like(_) | Rule::Among(_)
                if old.is_some() && attempt == 0 && !self.changes() =>
            {
                old.cloned()
            }
            Rule::OneOf(words) | Rule::Like(words) => {
                Some(Value::Word(words[self.choice(field, words.len(), attempt)].clone()))
            }
            Rule::Among(source) => {
                let list = shape.list_of(*source);
                let test = self.data.row_of(shape, field, row).above(shape.lists[list].parent);
                let known = &self.data.columns[*source][self.data.rows_in(list, test)];
                known.get(self.random.below(known.len())).cloned()
            }
            _ => None,
        })
    }
}
