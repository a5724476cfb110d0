//! Draws inputs for a search: small ones, edits of given ones, and extremes at the limits.
//!
//! A [`Design`] says what kind of input is wanted, and a [`Drawer`] makes it value by value, each
//! within what the facts still allow. Nothing is returned that the shape does not accept.

mod design;
mod graphs;
mod guide;
mod implied;
mod landmarks;
mod lists;
mod numbers;
mod ranges;
#[cfg(test)]
mod tests;
mod words;

use std::collections::HashSet;

use anyhow::{Result, bail};
pub(crate) use design::{Design, Scale};
use guide::{Budget, Exclusion, Guide, Role};
pub(crate) use landmarks::Landmarks;

use super::data::{Data, Value};
use super::{FieldId, ListId, Origin, ROOT, Rule, Shape};
use crate::model::Random;

/// The values of one input. So many letters count as one.
const ROOM: i128 = 5_000_000;
const LETTERS_PER_VALUE: i128 = 4;
const ATTEMPTS: u32 = 40;
/// Failed rows in one attempt, besides some for each row that stays.
const SPARE_FAILURES: i64 = 300;
/// A larger input is checked as tables, without reading its text back.
const READ_BACK: usize = 64 << 10;

pub(crate) struct Drawer {
    shape: Shape,
    guides: Vec<Guide>,
    budgets: Vec<Budget>,
    exclusions: Vec<Exclusion>,
    /// The size by which growth is measured.
    lead: Option<FieldId>,
    landmarks: Landmarks,
    room: i128,
}

/// One attempt at an input.
struct Sketch<'a> {
    drawer: &'a Drawer,
    shape: &'a Shape,
    design: &'a Design,
    random: &'a mut Random,
    data: Data,
    /// How many attempts have failed.
    attempt: u32,
    /// By which all sizes are made smaller, after an attempt that ran out of room.
    squeeze: f64,
    room: i128,
    is_out_of_room: bool,
    patience: i64,
    /// The lists that are being made, the outermost first.
    open: Vec<OpenList>,
    /// Of each budget.
    spent: Vec<i128>,
    /// Of each exclusion, as hashes.
    taken: Vec<HashSet<u64>>,
    /// For each field: how far it has searched for values that are not taken.
    cursors: Vec<i128>,
    /// The input that is being edited, and how many in a thousand of its values change.
    model: Option<(&'a Data, usize)>,
}

#[derive(Clone, Copy)]
struct OpenList {
    list: ListId,
    place: usize,
    length: usize,
}

impl Drawer {
    pub(crate) fn new(shape: &Shape, landmarks: &Landmarks) -> Self {
        let all = shape.with_implied();
        let (guides, lead) = guide::guides(shape, &all);
        Self {
            guides,
            lead,
            budgets: guide::budgets(&all),
            exclusions: guide::exclusions(shape),
            landmarks: landmarks.with_limits_of(shape),
            shape: shape.clone(),
            room: ROOM,
        }
    }

    /// It makes no input with more values than `largest` has.
    pub(crate) fn no_larger_than(self, largest: &[u8]) -> Self {
        let Ok(data) = self.shape.tabulate(largest) else { return self };
        let room = data.columns.iter().flatten().map(weight).sum::<i128>();
        Self { room: room.min(ROOM), ..self }
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The name of the size by which growth is measured, and its limit.
    pub(crate) fn measure(&self) -> Option<(String, i128)> {
        let lead = self.lead?;
        Some((super::Expr::Field(lead).text(&self.shape.fields), self.guides[lead].limit?))
    }

    /// Whether a statement or a flag gives that limit, rather than the shape's own source.
    pub(crate) fn is_limit_told(&self) -> bool {
        let told = self.shape.without(|fact| fact.origin == Origin::Shape);
        self.lead.is_some_and(|lead| {
            let is_bounded = told.bounds_of(lead).iter().any(|bound| bound.relation.is_upper());
            is_bounded || told.limits()[lead].1 == self.guides[lead].limit
        })
    }

    /// That size in an input: a sum if there are several tests, and else the greatest.
    pub(crate) fn size_of(&self, input: &[u8]) -> Option<i128> {
        self.size_in(&self.shape.tabulate(input).ok()?)
    }

    pub(super) fn size_in(&self, data: &Data) -> Option<i128> {
        let lead = self.lead?;
        let sizes = data.columns[lead].iter().filter_map(Value::size).map(i128::abs);
        match self.guides[lead].role {
            Role::Number | Role::Range => sizes.max(),
            _ => Some(sizes.sum()),
        }
    }

    pub(crate) fn draw(&self, design: &Design) -> Result<Vec<u8>> {
        self.make(design, None)
    }

    /// `input` with a few small changes.
    pub(crate) fn edit(&self, input: &[u8], random: &mut Random) -> Result<Vec<u8>> {
        let data = self.shape.tabulate(input)?;
        let values = data.columns.iter().flatten().filter(|value| **value != Value::Absent).count();
        let rate = (1000 * (1 + random.below(2) * random.below(3))).div_ceil(values.max(1) + 1);
        let design = self.small(random, 8);
        self.make(&design, Some((&data, rate, input)))
    }

    fn make(&self, design: &Design, model: Option<(&Data, usize, &[u8])>) -> Result<Vec<u8>> {
        let (mut random, mut squeeze) = (Random::new(design.seed, 0), 1.0);
        let mut cause = "its bounds leave no values, or too many rows".to_owned();
        for attempt in 0..ATTEMPTS {
            let mut sketch = Sketch {
                drawer: self,
                shape: &self.shape,
                design,
                random: &mut random,
                data: Data::new(&self.shape),
                attempt,
                squeeze,
                room: self.room,
                is_out_of_room: false,
                patience: SPARE_FAILURES,
                open: Vec::new(),
                spent: vec![0; self.budgets.len()],
                taken: vec![HashSet::new(); self.exclusions.len()],
                cursors: vec![0; self.guides.len()],
                model: model.map(|(data, rate, _)| (data, rate)),
            };
            if sketch.row(ROOT, &Vec::new(), model.map(|_| 0)).is_some() {
                match self.finished(&mut sketch.data) {
                    Ok(text) if model.is_some_and(|(.., before)| text == before) => {}
                    Ok(text) => return Ok(text),
                    Err(fault) => cause = format!("in the last try, {fault}"),
                }
            }
            // A large attempt takes long, so one that fails is soon followed by smaller ones.
            let was_large = self.room - sketch.room > 10_000;
            squeeze *= if sketch.is_out_of_room {
                0.8
            } else if was_large && attempt > 1 {
                0.5
            } else {
                1.0
            };
            squeeze *= if sketch.is_out_of_room && attempt > 8 { 0.6 } else { 1.0 };
        }
        bail!("no input could be made from the shape: {cause}")
    }

    fn finished(&self, data: &mut Data) -> Result<Vec<u8>, String> {
        let shape = &self.shape;
        let needs_mending = |rule: &Rule| {
            matches!(
                rule,
                Rule::Border(_)
                    | Rule::Symmetric
                    | Rule::ZeroDiagonal
                    | Rule::Cell { .. }
                    | Rule::Path(_)
            )
        };
        if shape.facts.iter().any(|fact| needs_mending(&fact.rule)) {
            shape.mend(data);
        }
        let text = data.text(shape);
        if text.len() <= READ_BACK || guide::has_sentinel(shape) {
            shape.read(&text).map_err(|misfit| misfit.cause().to_owned())?;
        } else if let Some(fact) =
            shape.facts.iter().find(|fact| shape.breach(data, fact).is_some())
        {
            return Err(format!("`{}` does not hold", shape.fact_text(fact)));
        }
        Ok(text)
    }
}

/// How much of the room a value takes.
fn weight(value: &Value) -> i128 {
    match value {
        Value::Absent => 0,
        Value::Number(_) => 1,
        Value::Word(word) => 1 + word.len() as i128 / LETTERS_PER_VALUE,
    }
}

impl Sketch<'_> {
    fn between(&mut self, low: i128, high: i128) -> i128 {
        let width = high.abs_diff(low).saturating_add(1);
        if width < 1 << 24 {
            return low + self.random.below(width as usize) as i128;
        }
        let mut next = || self.random.below(1 << 31) as u64;
        let bits = next() << 31 | next();
        match u64::try_from(width) {
            Ok(width) if width < 1 << 54 => low + i128::from(bits % width),
            _ => low.saturating_add_unsigned(
                (u128::from(bits) << 62 | u128::from(next() << 31 | next())) % width,
            ),
        }
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.random.below(last + 1));
        }
    }

    /// The row that is being made, in the innermost list.
    fn here(&self) -> OpenList {
        self.open.last().copied().unwrap_or(OpenList { list: ROOT, place: 0, length: 1 })
    }

    /// Whether the next part of the input that is being edited is to change.
    fn changes(&mut self) -> bool {
        self.model.is_none_or(|(_, rate)| self.random.below(1000) < rate)
    }

    /// Takes room for `size` values in this row. Each later row may need as much.
    fn reserve(&mut self, size: i128) -> Option<()> {
        let is_even = self.design.shares_evenly || self.spent.is_empty();
        let rows = self.open.iter().map(|open| (open.length - open.place) as i128);
        let rows = if is_even { rows.fold(1, i128::saturating_mul) } else { 1 };
        self.is_out_of_room |= size.saturating_mul(rows) > self.room;
        (!self.is_out_of_room).then_some(())
    }
}
