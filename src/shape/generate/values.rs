//! Draws numbers and words: small ones, ties and extremes.

use std::ops::{Range, RangeInclusive};

use super::{Maker, SMALL_SIZE};
use crate::model::Random;
use crate::shape::check::balance;
use crate::shape::data::Value;
use crate::shape::fact::{Bound, Relation};
use crate::shape::mend::nearest;
use crate::shape::{FieldId, Rule};
use crate::solvers::FULL_SIZE;

/// How one field's values are spread, throughout one input.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// Three values, so many are equal.
    Tiny,
    Small,
    Uniform,
    /// Every number of digits is as likely.
    AnyMagnitude,
    Extremes,
    Highest,
    Same,
}

impl Style {
    pub(super) fn pick(random: &mut Random, size: u32) -> Self {
        use Style::{AnyMagnitude, Extremes, Highest, Same, Small, Tiny, Uniform};
        let rare = [AnyMagnitude, Extremes, Highest];
        let styles = match size {
            ..3 => vec![Tiny, Small],
            3..=SMALL_SIZE => [&[Tiny; 2][..], &[Small; 3], &[Uniform; 2], &rare, &[Same]].concat(),
            _ => [&[Tiny, Small][..], &[Uniform; 4], &rare].concat(),
        };
        *random.pick(&styles)
    }
}

impl Maker<'_> {
    /// Later attempts at a row spread wider, since the first did not fit.
    pub(super) fn value(&mut self, field: FieldId, row: usize, attempt: u32) -> Option<Value> {
        let (shape, known, column) = (self.shape, &self.shape.fields[field], &self.columns[field]);
        let style = match (attempt, self.styles[field]) {
            (0..2, style) => style,
            (2..6, Style::Tiny | Style::Small | Style::Same) => Style::Small,
            _ => Style::Uniform,
        };
        let previous = match self.data.columns[field][..row].last() {
            Some(value) if style == Style::Same && *value != Value::Absent => Some(value.clone()),
            _ => None,
        };
        let range = column.range(self.data.row(shape, known.list, row));
        if range.is_empty() {
            return None;
        }
        let value = match self.listed_value(field, row).or(previous) {
            Some(value) => value,
            None if known.is_word() => self.word(field, &range, style)?,
            None if column.is_size => Value::Number(self.count(field, &range)),
            None => {
                let number = self.number(&range, known.decimals(), style);
                Value::Number(self.with_parity(field, number, &range))
            }
        };
        let (size, here) = (value.size()?, self.data.row(shape, known.list, row));
        let is_excluded = column.bounds.iter().any(|Bound { relation, limit }| {
            *relation == Relation::Differs && here.value_of(limit, known.decimals()) == size
        });
        let is_early = column.rules.iter().any(|rule| match rule {
            Rule::After(other) => value <= self.data.columns[*other][row],
            _ => false,
        });
        (range.contains(&size) && !is_excluded && !is_early).then_some(value)
    }

    fn listed_value(&mut self, field: FieldId, row: usize) -> Option<Value> {
        let shape = self.shape;
        self.columns[field].rules.iter().find_map(|rule| match rule {
            Rule::OneOf(words) | Rule::Like(words) => {
                Some(Value::Word(self.random.pick(words).clone()))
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

    fn with_parity(&self, field: FieldId, number: i128, range: &RangeInclusive<i128>) -> i128 {
        let column = &self.columns[field];
        let is_even = column.has(&Rule::Even) || column.has(&Rule::Balanced);
        let is_wrong = if number % 2 == 0 { column.has(&Rule::Odd) } else { is_even };
        match is_wrong {
            true if number < *range.end() => number + 1,
            true => number - 1,
            false => number,
        }
    }

    fn count(&mut self, field: FieldId, range: &RangeInclusive<i128>) -> i128 {
        let low = if *range.start() == i128::MIN { 1.min(*range.end()) } else { *range.start() };
        let reach =
            if self.columns[field].counts_blocks { 1 + self.reach.isqrt() } else { self.reach };
        let high = low.saturating_add(reach).min(*range.end());
        let count = if self.size == FULL_SIZE && self.random.percent(90) {
            high
        } else {
            self.between(low, high)
        };
        self.with_parity(field, count, range)
    }

    fn number(&mut self, range: &RangeInclusive<i128>, decimals: u32, style: Style) -> i128 {
        let (low, high) = finite(range, decimals);
        // Reals are whole where there is room, so that they tie and read well.
        let mut steps = (0..=decimals).rev().map(|places| 10_i128.pow(places));
        let step = steps.find(|step| high.saturating_sub(low) / 4 >= *step).unwrap_or(1);
        let plainest = nearest(0, &(low..=high));
        let span = match style {
            Style::Uniform | Style::Same => return self.between(low, high),
            Style::Extremes => {
                let ends = [low, low.saturating_add(1), high - 1, high, 0];
                return nearest(*self.random.pick(&ends), &(low..=high));
            }
            Style::Highest => return high.saturating_sub(self.between(0, 2)).max(low),
            Style::AnyMagnitude => {
                let most_digits = high.abs_diff(low).clamp(1, 1 << 120).ilog10() + 1;
                let span = 10_i128.pow(self.between(1, most_digits.into()) as u32);
                let first = low.max(plainest.saturating_sub(span));
                return self.between(first, high.min(plainest.saturating_add(span)));
            }
            Style::Tiny => 2,
            Style::Small => i128::from(self.size) + 5,
        };
        let middle = plainest / step;
        let first = low.saturating_add(step - 1).div_euclid(step).max(middle.saturating_sub(span));
        let last = high.div_euclid(step).min(middle.saturating_add(span));
        self.between(first, last.max(first)) * step
    }

    fn word(
        &mut self,
        field: FieldId,
        range: &RangeInclusive<i128>,
        style: Style,
    ) -> Option<Value> {
        let column = &self.columns[field];
        let length = self.count(field, &(1.max(*range.start())..=*range.end()));
        if !(1..=self.room).contains(&length) {
            return None;
        }
        let is_balanced = column.has(&Rule::Balanced);
        let kinds = match style {
            Style::Tiny if !is_balanced => 2,
            Style::Small if !is_balanced => 4,
            _ => usize::MAX,
        };
        let letters = &column.letters[..kinds.min(column.letters.len())];
        let (first, last) = (*letters.first()?, *letters.last()?);
        let mut letter = |_| match style {
            Style::Extremes if self.random.percent(80) => first,
            Style::Highest if self.random.percent(80) => last,
            _ => *self.random.pick(letters),
        };
        let mut word: Vec<_> = (0..length).map(&mut letter).collect();
        if is_balanced {
            balance(&mut word);
        }
        for rule in &column.rules {
            if let Rule::Once(letter) = rule {
                word[self.random.below(length as usize)] = *letter;
            }
        }
        Some(Value::Word(word.into()))
    }

    /// Puts `letter` into one of the words, inside their border.
    pub(super) fn place_letter(
        &mut self,
        field: FieldId,
        rows: Range<usize>,
        letter: u8,
    ) -> Option<()> {
        let margin =
            usize::from(self.shape.rules_of(field).any(|rule| matches!(rule, Rule::Border(_))));
        let mut inner = |length: usize| {
            Some(margin + self.random.below(length.checked_sub(2 * margin + 1)? + 1))
        };
        let value = &mut self.data.columns[field][rows.start + inner(rows.len())?];
        let mut word = value.word()?.to_vec();
        let at = inner(word.len())?;
        let is_free =
            !self.shape.has(&[field], &Rule::OnceInAll(std::mem::replace(&mut word[at], letter)));
        *value = Value::Word(word.into());
        is_free.then_some(())
    }
}

/// The ends of a range, with modest ones where it has none.
pub(super) fn finite(range: &RangeInclusive<i128>, decimals: u32) -> (i128, i128) {
    let one = 10_i128.pow(decimals);
    let low = match *range.start() {
        i128::MIN => one.min(range.end().saturating_sub(9 * one)),
        low => low,
    };
    match *range.end() {
        i128::MAX => (low, low.max(0).saturating_add(99 * one)),
        high => (low, high),
    }
}
