//! Restores what an edit has broken, where there is an obvious way. Reading the result decides.

use std::ops::{Range, RangeInclusive};

use super::check::framed;
use super::data::{Data, Value};
use super::fact::{Bound, Relation, Which};
use super::{Expr, FieldId, Rule, Shape, graph};

/// The nearest value in a range, or this one if the range is empty.
pub(super) fn nearest(value: i128, range: &RangeInclusive<i128>) -> i128 {
    if range.is_empty() { value } else { value.clamp(*range.start(), *range.end()) }
}

impl Shape {
    pub(super) fn mend(&self, data: &mut Data) {
        for fact in &self.facts {
            let field = fact.field();
            match &fact.rule {
                Rule::Permutation => self.rank(data, field),
                Rule::Border(letter) => self.frame(data, field, *letter),
                Rule::Symmetric | Rule::ZeroDiagonal => self.mend_matrices(data, field, &fact.rule),
                Rule::Bound(bound) if bound.relation.is_lower() => {
                    if let Expr::Field(lower) = bound.limit {
                        self.order_pairs(data, lower, field);
                    }
                }
                Rule::Row(which @ (Which::First | Which::Last), bound) => {
                    self.mend_ends(data, field, *which, bound);
                }
                Rule::Sum { term: Expr::Field(_), bound, is_throughout: false }
                    if bound.relation == Relation::Equal =>
                {
                    self.mend_sums(data, field, &bound.limit);
                }
                Rule::Cell { place, letter, is_equal } => {
                    self.mend_cells(data, field, place, *letter, *is_equal)
                }
                Rule::Path(ends) => self.mend_paths(data, &fact.fields, ends),
                Rule::Multiple(unit) if !self.is_count(field) => self.round_up(data, field, unit),
                _ => {}
            }
        }
        for field in (0..self.fields.len()).filter(|&field| !self.is_count(field)) {
            self.clamp(data, field);
        }
    }

    fn mend_ends(&self, data: &mut Data, field: FieldId, which: Which, bound: &Bound) {
        for rows in data.runs(self, field) {
            let rows = data.present(field, rows);
            let Some(&row) = (if which == Which::First { rows.first() } else { rows.last() })
            else {
                continue;
            };
            let range = data.row_of(self, field, row).range([bound], self.fields[field].decimals());
            if let Value::Number(number) = &mut data.columns[field][row] {
                *number = nearest(*number, &range);
            }
        }
    }

    /// The total follows the values if it is free to, and otherwise the last value makes up for it.
    fn mend_sums(&self, data: &mut Data, field: FieldId, total: &Expr) {
        for rows in data.runs(self, field).into_iter().filter(|rows| !rows.is_empty()) {
            let sum = data.columns[field][rows.clone()]
                .iter()
                .filter_map(Value::size)
                .fold(0, i128::saturating_add);
            let last = data.row_of(self, field, rows.end - 1);
            let lack = last.value_of(total, self.fields[field].decimals()).saturating_sub(sum);
            let (own, row, change) = match *total {
                Expr::Field(own) if !self.is_count(own) => {
                    (own, last.above(self.list_of(own)), lack.saturating_neg())
                }
                _ => (field, last.row, lack),
            };
            let is_free = !self.is_count(own) && self.fields[own].kind == self.fields[field].kind;
            if let (Value::Number(number), true) = (&mut data.columns[own][row], is_free) {
                *number = number.saturating_add(change);
            }
        }
    }

    /// Where no path leads to the goal, the last edge goes there at once.
    fn mend_paths(&self, data: &mut Data, fields: &[FieldId], ends: &[Expr; 2]) {
        for rows in data.runs(self, fields[0]) {
            let Some(&last) = data.present(fields[0], rows.clone()).last() else { continue };
            let ends =
                ends.each_ref().map(|end| data.row_of(self, fields[0], last).value_of(end, 0));
            if !graph::leads(&data.edges(fields, rows), ends) {
                fields
                    .iter()
                    .zip(ends)
                    .for_each(|(&field, end)| data.columns[field][last] = Value::Number(end));
            }
        }
    }

    fn round_up(&self, data: &mut Data, field: FieldId, unit: &Expr) {
        for row in 0..data.columns[field].len() {
            let unit = data.row_of(self, field, row).value_of(unit, 0);
            if let Value::Number(number) = &mut data.columns[field][row] {
                let lack = number.saturating_neg().checked_rem_euclid(unit);
                *number = number.saturating_add(lack.unwrap_or(0));
            }
        }
    }

    fn clamp(&self, data: &mut Data, field: FieldId) {
        let (known, bounds) = (&self.fields[field], self.bounds_of(field));
        for row in 0..data.columns[field].len() {
            let Some(size) = data.columns[field][row].size() else { continue };
            let range =
                data.row_of(self, field, row).range(bounds.iter().copied(), known.decimals());
            match &mut data.columns[field][row] {
                Value::Number(number) => *number = nearest(size, &range),
                Value::Word(word) if (1..size).contains(range.end()) => {
                    *word = word[..*range.end() as usize].into()
                }
                _ => {}
            }
        }
    }

    /// Exchanges the two ends of a range or an edge where they are the wrong way round. A size
    /// stays, so the other gives way.
    fn order_pairs(&self, data: &mut Data, lower: FieldId, upper: FieldId) {
        let is_pair = self.home_of(lower) == self.home_of(upper)
            && self.fields[lower].kind == self.fields[upper].kind
            && !self.fields[lower].is_word()
            && !self.is_count(lower);
        if !is_pair {
            return;
        }
        let is_fixed = self.is_size(upper);
        let Ok([lower, upper]) = data.columns.get_disjoint_mut([lower, upper]) else { return };
        for (lower, upper) in lower.iter_mut().zip(upper).filter(|(lower, upper)| lower > upper) {
            if is_fixed { lower.clone_from(upper) } else { std::mem::swap(lower, upper) }
        }
    }

    /// Makes a permutation with the same order of values.
    fn rank(&self, data: &mut Data, field: FieldId) {
        let lowest = self.lowest(field).unwrap_or(1);
        for rows in data.runs(self, field) {
            let mut order = data.present(field, rows);
            let column = &mut data.columns[field];
            order.sort_by_key(|&row| column[row].number());
            for (rank, row) in order.into_iter().enumerate() {
                column[row] = Value::Number(lowest.saturating_add(rank as i128));
            }
        }
    }

    fn frame(&self, data: &mut Data, field: FieldId, letter: u8) {
        for rows in data.runs(self, field) {
            for row in rows.clone() {
                let Value::Word(word) = &mut data.columns[field][row] else { continue };
                *word = framed(word, letter, row, &rows);
            }
        }
    }

    fn mend_matrices(&self, data: &mut Data, field: FieldId, rule: &Rule) {
        let is_square =
            |lines: &Vec<Range<usize>>| lines.iter().all(|line| line.len() == lines.len());
        for lines in self.matrices(data, field).into_iter().filter(is_square) {
            let column = &mut data.columns[field];
            for (line, cells) in lines.iter().enumerate() {
                match rule {
                    Rule::Symmetric => (0..line).for_each(|at| {
                        column[cells.start + at] = column[lines[at].start + line].clone()
                    }),
                    _ => column[cells.start + line] = Value::Number(0),
                }
            }
        }
    }
}
