//! Makes inputs from a shape. A row that cannot be finished is drawn again, and the whole input is
//! read back, so nothing is returned that the shape does not accept.
//!
//! Users rebuild cases from seeds, so what a stated shape gives for a seed must never change.

mod column;
mod dry_run;
mod edges;
mod values;

use std::collections::HashSet;

use anyhow::{Result, bail};
use column::Column;
use values::Style;

use super::data::{Data, Value};
use super::{Drawer, FieldId, Landmarks, Length, ListId, Part, ROOT, Rule, Shape};
use crate::model::Random;
use crate::solvers::FULL_SIZE;

/// Up to this size, counts stay below the size. Above, they grow to their bounds.
pub(crate) const SMALL_SIZE: u32 = FULL_SIZE / 2;
/// Values and characters in one input.
const ROOM: i128 = 2_000_000;
const INPUT_ATTEMPTS: u32 = 60;
const ROW_ATTEMPTS: u32 = 20;
/// Failed rows in one attempt at an input, besides some for each row that stays.
const SPARE_FAILURES: i64 = 2000;
const PATIENCE_PER_ROW: i64 = 10;
/// The retries of nested lists multiply. Once so many values are wasted, a long row gets no retry.
const MOST_WASTED: i128 = 4_000_000_000;
const LONG_ROW: i128 = 1000;

/// Columns that are settled before the rows of a list are made.
type Plan = Vec<(FieldId, Vec<i128>)>;

struct Maker<'a> {
    shape: &'a Shape,
    columns: &'a [Column<'a>],
    random: &'a mut Random,
    data: Data,
    size: u32,
    /// How far a count may be above its lowest value.
    reach: i128,
    styles: Vec<Style>,
    /// Whether vertices and edges are shuffled.
    shuffles: bool,
    room: i128,
    patience: i64,
    wasted: i128,
    has_dry_runs: bool,
    is_dry_run: bool,
}

/// Fields whose values no two rows may share, and the values so far. The first field's stands apart,
/// so that a single field needs no allocation.
struct Taken<'a> {
    fields: &'a [FieldId],
    seen: HashSet<(Value, Vec<Value>)>,
}

/// A shape with any other rule is left to a [`Drawer`], which plans ahead for it.
fn is_met_by_retrying(rule: &Rule) -> bool {
    !matches!(
        rule,
        Rule::Compare { .. }
            | Rule::Sum { .. }
            | Rule::Row(..)
            | Rule::Letters { .. }
            | Rule::Multiple(_)
            | Rule::Prime
            | Rule::NotAmong(_)
            | Rule::DistinctThroughout
            | Rule::Changing
            | Rule::Count(_)
            | Rule::Beside(..)
            | Rule::NoLeading(_)
            | Rule::UpToPowerOfTen(_)
            | Rule::Unlike(_)
            | Rule::Cell { .. }
            | Rule::EveryValue(_)
            | Rule::Path(_)
    )
}

impl Shape {
    /// `size` is from 1 to [`FULL_SIZE`].
    pub(crate) fn generate(&self, random: &mut Random, size: u32) -> Result<Vec<u8>> {
        if !self.facts.iter().all(|fact| is_met_by_retrying(&fact.rule)) {
            let drawer = Drawer::new(self, &Landmarks::default());
            let design = drawer.of_size(random, size);
            return drawer.draw(&design);
        }
        // Only small inputs repeat values, which a dry run would have to make.
        self.generate_within(ROOM, random, size, size > SMALL_SIZE)
    }

    pub(super) fn generate_within(
        &self,
        room: i128,
        random: &mut Random,
        size: u32,
        has_dry_runs: bool,
    ) -> Result<Vec<u8>> {
        let columns: Vec<_> = (0..self.fields.len()).map(|field| Column::of(self, field)).collect();
        let mut reach = i128::from(size.min(SMALL_SIZE));
        for _ in SMALL_SIZE..size {
            reach = reach * 8 / 5;
        }
        let mut cause = "its bounds leave no values, or too many rows".to_owned();
        let mut wasted = 0;
        for attempt in 0..INPUT_ATTEMPTS {
            let mut maker = Maker {
                styles: self.fields.iter().map(|_| Style::pick(random, size)).collect(),
                shuffles: random.percent(60),
                shape: self,
                columns: &columns,
                random,
                data: Data::new(self),
                size,
                reach,
                room,
                patience: SPARE_FAILURES,
                wasted,
                has_dry_runs,
                is_dry_run: false,
            };
            if maker.row(ROOT, &Vec::new(), 0, &mut []).is_some() {
                self.mend(&mut maker.data);
                let text = maker.data.text(self);
                match self.read(&text) {
                    Ok(_) => return Ok(text),
                    Err(misfit) => cause = format!("in the last try, {}", misfit.cause()),
                }
            }
            wasted = maker.wasted;
            // Too little room for a large input, or too little freedom in a small one.
            let is_large = reach > SMALL_SIZE.into();
            reach = if is_large { reach / 2 } else { reach + i128::from(attempt % 4 == 3) };
        }
        bail!("no input could be made from the shape: {cause}")
    }
}

impl Maker<'_> {
    fn row(&mut self, list: ListId, plan: &Plan, place: usize, taken: &mut [Taken]) -> Option<()> {
        let (rows, room) = (self.data.rows(list), self.room);
        for attempt in 0..ROW_ATTEMPTS {
            let may_fit = list != ROOT || !self.has_dry_runs || self.dry_run(attempt).is_some();
            if may_fit
                && self.try_row(list, plan, place, attempt).is_some()
                && self.is_new(list, taken)
            {
                self.patience += PATIENCE_PER_ROW;
                return Some(());
            }
            self.data.truncate(self.shape, list, rows);
            let lost = room - std::mem::replace(&mut self.room, room);
            self.patience -= 1 + lost as i64;
            self.wasted += lost;
            if self.patience < 0 || self.wasted > MOST_WASTED && lost > LONG_ROW {
                break;
            }
        }
        None
    }

    /// Whether the latest row of `list` repeats nothing that is taken. If so, its values are taken too.
    fn is_new(&self, list: ListId, taken: &mut [Taken]) -> bool {
        let Some((Taken { fields, seen }, others)) = taken.split_first_mut() else { return true };
        let value = |field: &FieldId| self.data.columns[*field][self.data.rows(list) - 1].clone();
        let key = (value(&fields[0]), fields[1..].iter().map(value).collect());
        if key.0 == Value::Absent {
            self.is_new(list, others)
        } else if others.is_empty() {
            seen.insert(key)
        } else {
            !seen.contains(&key) && self.is_new(list, others) && seen.insert(key)
        }
    }

    fn try_row(&mut self, list: ListId, plan: &Plan, place: usize, attempt: u32) -> Option<()> {
        let forms = &self.shape.lists[list].forms;
        let form = self.random.below(forms.len());
        let row = self.data.add_row(self.shape, list, form);
        for part in &forms[form] {
            match *part {
                Part::Field(field) => {
                    let value = match plan.iter().find(|(planned, _)| *planned == field) {
                        Some((_, values)) => Value::Number(values[place]),
                        None => self.value(field, row, attempt)?,
                    };
                    self.room -= value.word().map_or(1, <[u8]>::len) as i128;
                    self.data.columns[field][row] = value;
                }
                Part::List(inner) => self.list(inner, row)?,
                Part::Literal(_) | Part::LineEnd => {}
            }
        }
        Some(())
    }

    fn list(&mut self, list: ListId, parent: usize) -> Option<()> {
        let (shape, known) = (self.shape, &self.shape.lists[list]);
        let length = match &known.length {
            Length::Counted(count) => self.data.row(shape, known.parent, parent).value_of(count, 0),
            _ => self.between(1, self.reach.min(self.room).max(1)),
        };
        if !(0..=self.room).contains(&length) {
            return None;
        }
        let facts: Vec<_> =
            shape.facts.iter().filter(|fact| shape.list_of(fact.field()) == list).collect();
        let (mut planned, mut taken) = (Plan::new(), Vec::new());
        for fact in &facts {
            let is_planned = planned.iter().any(|(field, _)| *field == fact.field());
            match fact.rule {
                _ if is_planned => {}
                Rule::Permutation => {
                    planned.push((fact.field(), self.permutation(fact.field(), length)))
                }
                _ if fact.rule.forbids_repeats() => {
                    taken.push(Taken { fields: &fact.fields, seen: HashSet::new() })
                }
                _ if fact.rule.is_of_graph() => {
                    let (from, to) =
                        self.edges(&fact.fields, parent, length as usize)?.into_iter().unzip();
                    planned.extend([(fact.field(), from), (fact.fields[1], to)]);
                }
                _ => {}
            }
        }
        let first = self.data.rows(list);
        self.room -= length / 8;
        for place in 0..length as usize {
            if place == 1 && self.is_dry_run && taken.is_empty() && self.is_steady(list, &planned) {
                return self.skip_rows(list, &planned, place, length as usize - 2);
            }
            self.row(list, &planned, place, &mut taken)?;
        }
        let rows = first..self.data.rows(list);
        // Only the first order moves whole rows, or a later one would undo it.
        let mut moves_rows = shape.lists_in(list).next().is_none();
        for fact in facts {
            match fact.rule {
                Rule::Sorted { is_downward, .. } => {
                    self.data.sort(shape, fact.field(), rows.clone(), is_downward, moves_rows);
                    moves_rows = false;
                }
                Rule::OnceInAll(letter) => self.place_letter(fact.field(), rows.clone(), letter)?,
                _ => {}
            }
        }
        Some(())
    }

    fn permutation(&mut self, field: FieldId, length: i128) -> Vec<i128> {
        let lowest = self.shape.lowest(field).unwrap_or(1);
        let mut values: Vec<_> = (0..length).map(|rank| lowest.saturating_add(rank)).collect();
        match self.random.below(8) {
            0 => {}
            1 => values.reverse(),
            _ => self.shuffle(&mut values),
        }
        values
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.random.below(last + 1));
        }
    }

    fn between(&mut self, low: i128, high: i128) -> i128 {
        let bits = (0..4).fold(0, |bits: u128, _| bits << 31 | self.random.below(1 << 31) as u128);
        low.saturating_add_unsigned(bits % high.abs_diff(low).saturating_add(1))
    }
}
