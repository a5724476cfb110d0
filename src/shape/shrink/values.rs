//! The passes that lower numbers: whole columns, stretches of them, and then one at a time.

use super::{Effort, Shaped, Step};
use crate::shape::data::{Data, Value};
use crate::shape::{FieldId, Rule, Shape};

fn numbers<'a>(data: &'a Data, fields: &'a [FieldId]) -> impl Iterator<Item = i128> {
    fields.iter().flat_map(|&field| data.columns[field].iter().filter_map(Value::number))
}

fn change(data: &mut Data, fields: &[FieldId], new: impl Fn(i128) -> i128) -> Option<()> {
    let mut has_changed = false;
    for &field in fields {
        for value in &mut data.columns[field] {
            if let Value::Number(number) = value {
                has_changed |= new(*number) != *number;
                *number = new(*number);
            }
        }
    }
    has_changed.then_some(())
}

/// Keeps the order of the values and their signs, and nothing else.
fn rank(data: &mut Data, fields: &[FieldId], one: i128) -> Option<()> {
    let mut sorted: Vec<_> = numbers(data, fields).chain([0]).collect();
    sorted.sort_unstable();
    sorted.dedup();
    let place = |number| sorted.partition_point(|&other| other < number) as i128;
    change(data, fields, |number| (place(number) - place(0)) * one)
}

/// With only its first digits.
fn rounded(number: i128, digits: u32) -> i128 {
    let unit = 10_i128.pow((number.unsigned_abs().max(1).ilog10() + 1).saturating_sub(digits));
    number / unit * unit
}

/// The values to try in place of `number`, the plainest first. Above a hundred only round ones
/// are, since the exact point at which a sum overflows tells nobody anything.
pub(super) fn ladder(number: i128, one: i128) -> Vec<i128> {
    let size = number.abs();
    let top = 10_i128.pow(size.max(1).ilog10());
    let mut steps = vec![0, one, 2 * one, 3 * one];
    steps.extend((1..38).map(|power| 10_i128.pow(power)).take_while(|round| *round < size));
    steps.extend([
        size % 10,
        size % 100,
        size % 1000,
        size / 10,
        size / 2,
        size % top,
        size / one * one,
    ]);
    steps.extend([2, 3, 5].map(|digit| digit * top));
    steps.extend([1, 2, 3].map(|digits| rounded(size, digits)));
    steps.extend([size - 2 * one, size - one].into_iter().filter(|_| size <= 100 * one));
    steps.retain(|step| (0..size).contains(step));
    steps.sort_unstable();
    steps.dedup();
    let signed = steps.into_iter().map(|step| step * number.signum());
    signed.chain((number < 0).then_some(size)).collect()
}

impl Shape {
    /// The numbers that can change without any row coming or going.
    fn free_numbers(&self) -> Vec<FieldId> {
        (0..self.fields.len())
            .filter(|&field| !self.fields[field].is_word() && !self.is_count(field))
            .collect()
    }

    /// Moves each value to the bound on the side of the column's sum, keeping distinct ones apart.
    fn push_to_bounds(&self, data: &mut Data, field: FieldId) {
        let (known, bounds, rows) =
            (&self.fields[field], self.bounds_of(field), data.columns[field].len());
        let is_negative = numbers(data, &[field]).fold(0, i128::saturating_add) < 0;
        let are_apart = self
            .rules_of(field)
            .any(|rule| matches!(rule, Rule::Distinct | Rule::Sorted { is_strict: true, .. }));
        for row in
            (0..rows).filter(|&row| data.columns[field][row] != Value::Absent).collect::<Vec<_>>()
        {
            let range =
                data.row(self, known.list, row).range(bounds.iter().copied(), known.decimals());
            let [before, after] =
                [row, rows - 1 - row].map(|others| if are_apart { others as i128 } else { 0 });
            match (is_negative, *range.start(), *range.end()) {
                (true, i128::MIN, _) | (false, _, i128::MAX) => {}
                (true, low, _) => {
                    data.columns[field][row] = Value::Number(low.saturating_add(before))
                }
                (false, _, high) => {
                    data.columns[field][row] = Value::Number(high.saturating_sub(after))
                }
            }
        }
    }

    /// Fields that may be of one scale, so that they must change together.
    fn kindred(&self) -> Vec<Vec<FieldId>> {
        let free = self.free_numbers();
        let is_index = |field: &FieldId| {
            self.facts
                .iter()
                .any(|fact| fact.fields == [*field] && self.index_bound(fact).is_some())
        };
        let measures: Vec<_> = free
            .iter()
            .copied()
            .filter(|field| !is_index(field) && !self.is_size(*field))
            .collect();
        let mut groups = vec![measures.clone(), free.clone()];
        groups.extend(
            measures
                .chunk_by(|one, next| self.fields[*one].list == self.fields[*next].list)
                .map(<[_]>::to_vec),
        );
        groups.extend(free.windows(2).chain(free.chunks(1)).map(<[_]>::to_vec));
        let mut kindred: Vec<Vec<_>> = Vec::new();
        for group in groups.into_iter().filter(|group| !group.is_empty()) {
            if !kindred.contains(&group) {
                kindred.push(group);
            }
        }
        kindred
    }
}

impl Shaped<'_> {
    pub(super) fn rescalings(&self) -> Vec<Step<'_>> {
        let mut steps = Vec::new();
        for fields in self.shape.kindred() {
            let decimals = self.shape.fields[fields[0]].decimals();
            let (one, is_even) = (
                10_i128.pow(decimals),
                fields.iter().all(|&field| self.shape.fields[field].decimals() == decimals),
            );
            let (Some(low), Some(high)) =
                (numbers(&self.data, &fields).min(), numbers(&self.data, &fields).max())
            else {
                continue;
            };
            let mut add = |is_useful: bool, new: Box<dyn Fn(i128) -> i128 + Sync>| {
                let fields = fields.clone();
                steps.extend(is_useful.then(|| self.step(move |data| change(data, &fields, &new))));
            };
            let largest = high.max(-low);
            add(is_even && low > one, Box::new(move |number| number - low + one));
            add(is_even && low < 0, Box::new(move |number| number - low));
            for places in (1..=decimals).rev().take(4).filter(|_| is_even) {
                let unit = 10_i128.pow(places);
                add(true, Box::new(move |number| (number + unit / 2).div_euclid(unit) * unit));
            }
            for divisor in [1_000_000, 1000, 10, 2] {
                add(
                    largest >= 2 * divisor && largest > one,
                    Box::new(move |number| number / divisor),
                );
            }
            add(largest >= 10 * one, Box::new(move |number| number % (10 * one)));
            add(largest > 100, Box::new(|number| rounded(number, 1)));
            if is_even && largest > one {
                steps.insert(
                    steps.len().saturating_sub(6),
                    self.step(move |data| rank(data, &fields, one)),
                );
            }
        }
        steps
    }

    /// Fewer rows with larger values, for a sum that overflows. It waits until the values that could be
    /// lowered have been, so that it does not turn another mistake into an overflow.
    pub(super) fn concentrations(&self, effort: Effort) -> Vec<Step<'_>> {
        let is_large = |&field: &FieldId| {
            let large = 1000 * 10_i128.pow(self.shape.fields[field].decimals());
            !self.shape.is_size(field)
                && numbers(&self.data, &[field]).any(|number| number.abs() >= large)
        };
        let large: Vec<_> = self.shape.free_numbers().into_iter().filter(is_large).collect();
        if large.is_empty() || effort == Effort::LEAST {
            return Vec::new();
        }
        let step = |length| {
            let large = large.clone();
            self.step(move |data| {
                self.excerpt(data, length, 0)?;
                large.iter().for_each(|&field| self.shape.push_to_bounds(data, field));
                Some(())
            })
        };
        [1, 2, 3, 4, 5, 7, 10, 15, 22, 50, 100, 300, 1000, 3000].into_iter().map(step).collect()
    }

    /// Gives a stretch of a column the plainest value.
    pub(super) fn flattenings(&self, effort: Effort) -> Vec<Step<'_>> {
        let mut steps = Vec::new();
        for field in self.shape.free_numbers() {
            let length = self.data.columns[field].len();
            for rows in std::iter::once(0..length)
                .chain(effort.pieces(length / 2).map(|piece| piece.of(length)))
            {
                if self.data.columns[field][rows.clone()]
                    .iter()
                    .any(|value| value.number().is_some_and(|number| number != 0))
                {
                    steps.push(self.step(move |data| {
                        let present = data.columns[field][rows.clone()]
                            .iter_mut()
                            .filter(|value| **value != Value::Absent);
                        present.for_each(|value| *value = Value::Number(0));
                        Some(())
                    }));
                }
            }
        }
        steps
    }

    /// Lowers one value, first together with all that equal it, since a tie may be the cause.
    pub(super) fn lowerings(&self, effort: Effort) -> Vec<Step<'_>> {
        let (mut steps, free) = (Vec::new(), self.shape.free_numbers());
        for &field in free.iter().filter(|&&field| self.data.columns[field].len() <= effort.0 / 2) {
            let one = 10_i128.pow(self.shape.fields[field].decimals());
            for (row, value) in self.data.columns[field].iter().enumerate() {
                let Value::Number(old) = *value else { continue };
                let groups = [free.clone(), vec![field]].into_iter();
                let ties: Vec<_> = groups
                    .filter(|fields| {
                        numbers(&self.data, fields).filter(|&other| other == old).count() > 1
                    })
                    .collect();
                for new in ladder(old, one) {
                    for fields in ties.clone() {
                        steps.push(self.step(move |data| {
                            change(data, &fields, |number| if number == old { new } else { number })
                        }));
                    }
                    steps.push(self.step(move |data| {
                        data.columns[field][row] = Value::Number(new);
                        Some(())
                    }));
                }
            }
        }
        steps
    }
}
