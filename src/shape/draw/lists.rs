//! Draws rows and lists, and sees to the facts about whole lists.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use itertools::Itertools;

use super::design::{Extent, Forms, Spread, Structure};
use super::{OpenList, Sketch, weight};
use crate::shape::data::Value;
use crate::shape::fact::{Bound, Which};
use crate::shape::{Fact, FieldId, Length, ListId, Part, ROOT, Rule};

const ROW_ATTEMPTS: u32 = 24;
const PATIENCE_PER_ROW: i64 = 10;

/// Columns that are settled before the rows of a list are made.
pub(super) type Plan = Vec<(FieldId, Vec<i128>)>;

pub(super) fn key<'a>(values: impl IntoIterator<Item = &'a Value>) -> u64 {
    let mut hasher = DefaultHasher::new();
    values.into_iter().for_each(|value| value.hash(&mut hasher));
    hasher.finish()
}

impl Sketch<'_> {
    /// `model` is the row of the edited input that it follows.
    pub(super) fn row(&mut self, list: ListId, plan: &Plan, model: Option<usize>) -> Option<()> {
        let (rows, room) = (self.data.rows(list), self.room);
        for attempt in 0..if list == ROOT { 1 } else { ROW_ATTEMPTS } {
            let spent = self.spent.clone();
            let attempt = attempt + self.attempt / 3;
            if self.try_row(list, plan, model, attempt).is_some() && self.takes(list) {
                self.spend(list);
                self.patience += PATIENCE_PER_ROW;
                return Some(());
            }
            if list == ROOT || self.is_out_of_room {
                break;
            }
            self.data.truncate(self.shape, list, rows);
            self.spent = spent;
            self.patience -= 1 + (room - std::mem::replace(&mut self.room, room)) as i64;
            if self.patience < 0 {
                break;
            }
        }
        None
    }

    /// Whether the latest row of `list` repeats nothing that is taken. If so, its values are taken too.
    fn takes(&mut self, list: ListId) -> bool {
        let (shape, data, row) = (self.shape, &self.data, self.data.rows(list) - 1);
        let is_here = |fields: &[FieldId]| {
            shape.list_of(fields[0]) == list && data.columns[fields[0]][row] != Value::Absent
        };
        let own = self.drawer.exclusions.iter().filter(|one| is_here(&one.fields));
        let mut added = Vec::new();
        for exclusion in own {
            let key = key(exclusion.fields.iter().map(|&field| &data.columns[field][row]));
            if self.taken[exclusion.other].contains(&key) {
                added
                    .into_iter()
                    .for_each(|(set, key): (usize, u64)| _ = self.taken[set].remove(&key));
                return false;
            }
            added.extend(self.taken[exclusion.own].insert(key).then_some((exclusion.own, key)));
        }
        true
    }

    fn form(&mut self, list: ListId, model: Option<usize>, attempt: u32) -> usize {
        let (count, OpenList { place, length, .. }) =
            (self.shape.lists[list].forms.len(), self.here());
        if count == 1 {
            return 0;
        }
        // A value that some row must have needs a row of its form.
        let is_needed = |fact: &&Fact| {
            matches!(fact.rule, Rule::Row(Which::Some, _))
                && self.shape.list_of(fact.field()) == list
        };
        if let Some(fact) = self.shape.facts.iter().filter(is_needed).nth(length - 1 - place) {
            return self.shape.fields[fact.field()].form;
        }
        if let Some(((data, _), row)) = self.model.zip(model)
            && attempt < 2
            && !self.changes()
        {
            return data.tables[list].forms[row].into();
        }
        match self.design.forms {
            Forms::Mostly(form) if attempt < 2 && self.random.percent(98) => form % count,
            Forms::FirstHalf(form) if attempt < 2 && place < length / 2 => form % count,
            Forms::FirstHalf(form) if attempt < 2 => {
                (form + 1 + self.random.below(count - 1)) % count
            }
            _ => self.random.below(count),
        }
    }

    fn try_row(
        &mut self,
        list: ListId,
        plan: &Plan,
        model: Option<usize>,
        attempt: u32,
    ) -> Option<()> {
        let form = self.form(list, model, attempt);
        let row = self.data.add_row(self.shape, list, form);
        for part in &self.shape.lists[list].forms[form] {
            match *part {
                Part::Field(field) => {
                    let old =
                        self.model.zip(model).map(|((data, _), row)| &data.columns[field][row]);
                    let value = match plan.iter().find(|(planned, _)| *planned == field) {
                        Some((_, values)) => Value::Number(values[self.here().place]),
                        None => self.value(field, row, old, attempt)?,
                    };
                    self.room -= weight(&value);
                    self.data.columns[field][row] = value;
                }
                Part::List(inner) => self.list(inner, row, model)?,
                Part::Literal(_) | Part::LineEnd => {}
            }
        }
        Some(())
    }

    fn length(&mut self, list: ListId, parent: usize, old: &Range<usize>) -> Option<usize> {
        let known = &self.shape.lists[list];
        let rules = self.shape.fields_of(list).flat_map(|field| self.shape.rules_of(field));
        let counts =
            rules.filter_map(|rule| if let Rule::Count(bound) = rule { Some(bound) } else { None });
        let allowed = self.data.row(self.shape, known.parent, parent).range(counts, 0);
        let (least, most) = ((*allowed.start()).max(1).min(*allowed.end()), *allowed.end());
        let length = match &known.length {
            Length::Counted(count) => {
                self.data.row(self.shape, known.parent, parent).value_of(count, 0)
            }
            _ if old.is_empty() => {
                let reach = least.saturating_add(self.reach().unwrap_or(25) - 1);
                self.pick_size((least, most.min(reach).max(least)), Extent::Any)
            }
            _ if self.changes() => (old.len() as i128 + self.between(-1, 1)).clamp(least, most),
            _ => old.len() as i128,
        };
        self.reserve(length.saturating_mul(
            self.shape.fields_of(list).count().max(1) as i128 * 2 / (1 + known.forms.len() as i128),
        ))?;
        usize::try_from(length).ok()
    }

    /// The row of the edited list that each new one follows: some are dropped, doubled or exchanged.
    fn models(&mut self, old: Range<usize>, length: usize) -> Vec<usize> {
        let mut models = old.collect_vec();
        while !models.is_empty() && models.len() != length {
            let at = self.random.below(models.len());
            match length.checked_sub(models.len()) {
                Some(1) => models.insert(at, *self.random.pick(&models)),
                Some(_) => models.push(models[at]),
                None => drop(models.drain(at.min(length)..at.min(length) + models.len() - length)),
            }
        }
        if models.len() > 1 && self.changes() {
            let (one, other) = (self.random.below(length), self.random.below(length));
            if self.random.percent(80) { models.swap(one, other) } else { models.reverse() }
        }
        models
    }

    fn list(&mut self, list: ListId, parent: usize, model: Option<usize>) -> Option<()> {
        let old = self.model.zip(model).map_or(0..0, |((data, _), row)| data.rows_in(list, row));
        let length = self.length(list, parent, &old)?;
        let drawer = self.drawer;
        for exclusion in drawer.exclusions.iter().filter(|one| one.scope == list) {
            self.taken[exclusion.own] = Default::default();
        }
        for (spent, budget) in self.spent.iter_mut().zip(&drawer.budgets) {
            if budget.list == list && !budget.is_throughout {
                *spent = 0;
            }
        }
        let is_kept = old.len() == length && length > 0 && self.attempt < 6;
        let plan =
            if is_kept { Plan::new() } else { self.plan(list, parent, length, old.is_empty())? };
        let (models, first) = (self.models(old, length), self.data.rows(list));
        self.open.push(OpenList { list, place: 0, length });
        let made = (0..length).try_for_each(|place| {
            self.open.last_mut()?.place = place;
            self.row(list, &plan, models.get(place).copied())
        });
        self.open.pop();
        made?;
        self.finish(list, first..first + length)
    }

    fn plan(&mut self, list: ListId, parent: usize, length: usize, is_new: bool) -> Option<Plan> {
        let (shape, mut plan) = (self.shape, Plan::new());
        let facts = shape.facts.iter().filter(|fact| shape.list_of(fact.field()) == list);
        let mut pairs = shape.index_pairs().filter(|[from, _]| shape.list_of(*from) == list);
        let wanted = pairs.next().filter(|ends| {
            let is_free = self.design.structure != Structure::Loose && self.attempt < 2 && is_new;
            is_free || shape.has(ends, &Rule::Distinct)
        });
        let graphs = facts.clone().filter(|fact| fact.rule.is_of_graph());
        for ends in graphs.map(|fact| [fact.fields[0], fact.fields[1]]).chain(wanted) {
            if plan.iter().all(|(field, _)| !ends.contains(field)) {
                let (from, to) = self.edges(&ends, parent, length)?.into_iter().unzip();
                plan.extend([(ends[0], from), (ends[1], to)]);
            }
        }
        for fact in
            facts.filter(|fact| fact.rule == Rule::Permutation || fact.rule.forbids_repeats())
        {
            if let [field] = fact.fields[..]
                && plan.iter().all(|(planned, _)| *planned != field)
                && let Some(values) = self.crowded(fact, parent, length)
            {
                plan.push((field, values));
            }
        }
        for fact in shape.facts.iter().filter(|fact| {
            matches!(fact.rule, Rule::EveryValue(_)) && shape.list_of(fact.field()) == list
        }) {
            if plan.iter().all(|(planned, _)| *planned != fact.field()) {
                plan.push((fact.field(), self.every_value(fact, parent, length)?));
            }
        }
        Some(plan)
    }

    fn every_value(&mut self, fact: &Fact, parent: usize, length: usize) -> Option<Vec<i128>> {
        let all = self.shape.vertices(&self.data, &[fact.field(); 2], parent);
        let mut values = all.clone().cycle().take(length).collect_vec();
        if fact.rule == Rule::EveryValue(None) {
            let count =
                usize::try_from(all.end().saturating_sub(*all.start())).ok()?.saturating_add(1);
            values
                .iter_mut()
                .skip(count)
                .for_each(|value| *value = self.between(*all.start(), *all.end()));
        }
        self.arrange(fact.field(), &mut values);
        Some(values).filter(|values| values.len() == length)
    }

    /// Distinct values that fill much of their range, where drawing them one by one would often fail.
    fn crowded(&mut self, fact: &Fact, parent: usize, length: usize) -> Option<Vec<i128>> {
        let (shape, field) = (self.shape, fact.field());
        let (guide, list) = (&self.drawer.guides[field], shape.list_of(field));
        let (low, high) = if fact.rule == Rule::Permutation {
            let low = shape.lowest(field).unwrap_or(1);
            (low, low.saturating_add(length as i128 - 1))
        } else {
            let is_plain = |bound: &Bound| {
                shape.is_fixed_in(list, bound)
                    && bound.relation.holds(0, 1) != bound.relation.holds(1, 0)
            };
            let is_free = shape.fields[field].is_whole()
                && guide.bounds.iter().all(is_plain)
                && guide.comparisons.is_empty()
                && guide
                    .rules
                    .iter()
                    .all(|rule| rule.forbids_repeats() || matches!(rule, Rule::Row(..)))
                && self.drawer.exclusions.iter().all(|one| one.own == one.other);
            let range = self
                .data
                .row(shape, shape.lists[list].parent, parent)
                .range(is_free.then_some(&guide.bounds)?, 0);
            (guide.widest.0.max(*range.start()), guide.widest.1.min(*range.end()))
        };
        if !(length as i128..=2 * length as i128).contains(&(high - low + 1)) {
            return None;
        }
        let mut values = (low..=high).collect_vec();
        self.shuffle(&mut values);
        values.truncate(length);
        self.arrange(field, &mut values);
        Some(values)
    }

    /// Into the order that suits the field's spread.
    fn arrange(&mut self, field: FieldId, values: &mut Vec<i128>) {
        let length = values.len();
        match self.design.manners[field].spread {
            Spread::Rising | Spread::Steps | Spread::Lowest => values.sort_unstable(),
            Spread::Falling | Spread::Highest => {
                values.sort_unstable_by(|one, other| other.cmp(one))
            }
            Spread::Alternating => {
                values.sort_unstable();
                *values =
                    values.iter().interleave(values.iter().rev()).take(length).copied().collect();
            }
            // One long cycle.
            Spread::Middle if length > 0 => {
                values.sort_unstable();
                values.rotate_left(1);
            }
            _ => self.shuffle(values),
        }
    }

    fn finish(&mut self, list: ListId, rows: Range<usize>) -> Option<()> {
        let shape = self.shape;
        let facts = shape.facts.iter().filter(|fact| shape.list_of(fact.field()) == list);
        // Only the first order moves whole rows, or a later one would undo it.
        let mut moves_rows = shape.lists_in(list).next().is_none();
        for fact in facts.clone() {
            if let Rule::Sorted { is_downward, .. } = fact.rule {
                self.data.sort(shape, fact.field(), rows.clone(), is_downward, moves_rows);
                moves_rows = false;
            }
        }
        for fact in facts {
            if let Rule::Row(which, bound) = &fact.rule {
                self.meet_in_one_row(fact.field(), rows.clone(), *which, bound)?;
            }
        }
        shape.fields_of(list).try_for_each(|field| self.count_letters_in(field, rows.clone()))
    }

    fn meet_in_one_row(
        &mut self,
        field: FieldId,
        rows: Range<usize>,
        which: Which,
        bound: &Bound,
    ) -> Option<()> {
        let (rows, decimals) = (self.data.present(field, rows), self.drawer.guides[field].decimals);
        let Some(&first) = rows.first() else { return (which != Which::Some).then_some(()) };
        let limit = self.data.row_of(self.shape, field, first).value_of(&bound.limit, decimals);
        let holds = |size: &i128| bound.relation.holds(*size, limit);
        let is_met =
            |&row: &usize| self.data.columns[field][row].size().as_ref().is_some_and(holds);
        let row = match which {
            Which::Some => {
                rows.iter().copied().find(is_met).unwrap_or_else(|| *self.random.pick(&rows))
            }
            Which::First => first,
            Which::Last => *rows.last()?,
        };
        if let Value::Number(number) = &mut self.data.columns[field][row] {
            *number = [*number, limit, limit.saturating_add(1), limit.saturating_sub(1)]
                .into_iter()
                .find(holds)?;
        }
        Some(())
    }
}
