//! An input that has been read: a table for each list, and a column for each field.

use std::ops::{Range, RangeInclusive};

use itertools::Itertools;

use super::fact::{Bound, Comparison, Relation};
use super::{Expr, FieldId, Kind, Length, ListId, Part, ROOT, Shape, Word, token};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Value {
    /// Its row has another form.
    Absent,
    Number(i128),
    Word(Word),
}

/// The rows of a list, from all the places where it occurs, in the order of the text.
#[derive(Clone, Default)]
pub(super) struct Table {
    pub parents: Vec<u32>,
    pub forms: Vec<u8>,
}

#[derive(Clone)]
pub(crate) struct Data {
    pub(super) tables: Vec<Table>,
    pub(super) columns: Vec<Vec<Value>>,
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub shape: &'a Shape,
    pub data: &'a Data,
    pub list: ListId,
    pub row: usize,
}

impl Value {
    /// A number, or the length of a word.
    pub(super) fn size(&self) -> Option<i128> {
        match self {
            Self::Absent => None,
            Self::Number(number) => Some(*number),
            Self::Word(word) => Some(word.len() as i128),
        }
    }

    pub(super) fn number(&self) -> Option<i128> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub(super) fn word(&self) -> Option<&[u8]> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }
}

impl<'a> Row<'a> {
    /// The value of a field of this row, or of one that it lies in.
    pub(super) fn get(self, field: FieldId) -> &'a Value {
        &self.data.columns[field][self.above(self.shape.list_of(field))]
    }

    /// The row of `list` that this one is, or lies in.
    pub(super) fn above(mut self, list: ListId) -> usize {
        while self.list > list {
            self.row = self.data.tables[self.list].parents[self.row] as usize;
            self.list = self.shape.lists[self.list].parent;
        }
        self.row
    }

    /// What `expr` comes to here, in units of the last of `decimals` places.
    pub(super) fn value_of(self, expr: &Expr, decimals: u32) -> i128 {
        let field = |field: FieldId| {
            let known = &self.shape.fields[field];
            (self.data.columns[field][self.above(known.list)].size().unwrap_or(0), known.decimals())
        };
        expr.value(decimals, &field, &|| 1 + self.place())
    }

    pub(super) fn sides(self, comparison: &Comparison, decimals: u32) -> (i128, i128) {
        (self.value_of(&comparison.left, decimals), self.value_of(&comparison.right, decimals))
    }

    pub(super) fn meets(self, comparison: &Comparison, decimals: u32) -> bool {
        let (left, right) = self.sides(comparison, decimals);
        comparison.relation.holds(left, right)
    }

    /// How many rows come before it in the same row of its parent.
    pub(super) fn place(self) -> usize {
        let parents = &self.data.tables[self.list].parents;
        self.row - parents.partition_point(|&parent| parent < parents[self.row])
    }

    /// What `bounds` leave for a field with this many decimals.
    pub(super) fn range<'b>(
        self,
        bounds: impl IntoIterator<Item = &'b Bound>,
        decimals: u32,
    ) -> RangeInclusive<i128> {
        let (mut low, mut high) = (i128::MIN, i128::MAX);
        for Bound { relation, limit } in bounds {
            let limit = self.value_of(limit, decimals);
            match relation {
                Relation::Below => high = high.min(limit.saturating_sub(1)),
                Relation::AtMost => high = high.min(limit),
                Relation::Equal => (low, high) = (low.max(limit), high.min(limit)),
                Relation::AtLeast => low = low.max(limit),
                Relation::Above => low = low.max(limit.saturating_add(1)),
                Relation::Differs => {}
            }
        }
        low..=high
    }
}

impl Data {
    pub(super) fn new(shape: &Shape) -> Self {
        let tables = vec![Table::default(); shape.lists.len()];
        Self { tables, columns: vec![Vec::new(); shape.fields.len()] }
    }

    pub(super) fn rows(&self, list: ListId) -> usize {
        self.tables[list].parents.len()
    }

    pub(super) fn row<'a>(&'a self, shape: &'a Shape, list: ListId, row: usize) -> Row<'a> {
        Row { shape, data: self, list, row }
    }

    /// The row that holds one of the values of `field`.
    pub(super) fn row_of<'a>(&'a self, shape: &'a Shape, field: FieldId, row: usize) -> Row<'a> {
        self.row(shape, shape.list_of(field), row)
    }

    /// Adds a row without values, below the last row of its parent.
    pub(super) fn add_row(&mut self, shape: &Shape, list: ListId, form: usize) -> usize {
        let parent = self.rows(shape.lists[list].parent).saturating_sub(1);
        self.tables[list].parents.push(parent as u32);
        self.tables[list].forms.push(form as u8);
        shape.fields_of(list).for_each(|field| self.columns[field].push(Value::Absent));
        self.rows(list) - 1
    }

    /// Keeps the first rows of `list`, with all that lies in them.
    pub(super) fn truncate(&mut self, shape: &Shape, list: ListId, rows: usize) {
        self.tables[list].parents.truncate(rows);
        self.tables[list].forms.truncate(rows);
        shape.fields_of(list).for_each(|field| self.columns[field].truncate(rows));
        for inner in shape.lists_in(list) {
            self.truncate(shape, inner, self.rows_in(inner, rows).start);
        }
    }

    /// The rows of `list` that lie in one row of its parent.
    pub(super) fn rows_in(&self, list: ListId, parent: usize) -> Range<usize> {
        let parents = &self.tables[list].parents;
        let first_after = |row: usize| parents.partition_point(|&own| (own as usize) < row);
        first_after(parent)..first_after(parent + 1)
    }

    /// Each place where `list` occurs, empty or not: the row of its parent, and its own rows.
    pub(super) fn occurrences(&self, shape: &Shape, list: ListId) -> Vec<(usize, Range<usize>)> {
        let known = &shape.lists[list];
        let forms = self.tables[known.parent].forms.iter();
        let parents = forms.positions(|&form| usize::from(form) == known.form);
        parents.map(|parent| (parent, self.rows_in(list, parent))).collect()
    }

    /// The rows of `field` in each place where its list occurs.
    pub(super) fn runs(&self, shape: &Shape, field: FieldId) -> Vec<Range<usize>> {
        self.occurrences(shape, shape.list_of(field)).into_iter().map(|(_, rows)| rows).collect()
    }

    /// Those of `rows` that have a value of `field`.
    pub(super) fn present(&self, field: FieldId, rows: Range<usize>) -> Vec<usize> {
        rows.filter(|&row| self.columns[field][row] != Value::Absent).collect()
    }

    /// Keeps the rows of `list` that are marked, with all that lies in them.
    pub(super) fn retain(&mut self, shape: &Shape, list: ListId, is_kept: &[bool]) {
        fn filter<T>(items: &mut Vec<T>, is_kept: &[bool]) {
            let mut marks = is_kept.iter();
            items.retain(|_| marks.next().is_none_or(|mark| *mark));
        }
        filter(&mut self.tables[list].parents, is_kept);
        filter(&mut self.tables[list].forms, is_kept);
        shape.fields_of(list).for_each(|field| filter(&mut self.columns[field], is_kept));
        for inner in shape.lists_in(list) {
            let places = kept_before(is_kept);
            let parents = &mut self.tables[inner].parents;
            let marks: Vec<_> = parents.iter().map(|&parent| is_kept[parent as usize]).collect();
            parents.iter_mut().for_each(|parent| *parent = places[*parent as usize] as u32);
            self.retain(shape, inner, &marks);
        }
    }

    /// Orders `rows` by `field`. Moving whole rows keeps what holds within a row.
    pub(super) fn sort(
        &mut self,
        shape: &Shape,
        field: FieldId,
        rows: Range<usize>,
        is_downward: bool,
        moves_rows: bool,
    ) {
        let places = self.present(field, rows);
        let mut order = places.clone();
        order.sort_by_key(|&row| &self.columns[field][row]);
        if is_downward {
            order.reverse();
        }
        for moved in
            shape.fields_of(shape.list_of(field)).filter(|&other| other == field || moves_rows)
        {
            let column = &mut self.columns[moved];
            let values: Vec<_> = order.iter().map(|&row| column[row].clone()).collect();
            places.iter().zip(values).for_each(|(&row, value)| column[row] = value);
        }
    }

    pub(super) fn text(&self, shape: &Shape) -> Vec<u8> {
        let mut writer = Writer { shape, data: self, text: Vec::new(), needed: 0 };
        writer.write_row(ROOT, 0);
        writer.text.truncate(writer.needed);
        writer.text
    }
}

/// For each mark, and for the end, how many earlier ones are set.
pub(super) fn kept_before(is_kept: &[bool]) -> Vec<usize> {
    let mut counts = vec![0];
    for (at, &mark) in is_kept.iter().enumerate() {
        counts.push(counts[at] + usize::from(mark));
    }
    counts
}

struct Writer<'a> {
    shape: &'a Shape,
    data: &'a Data,
    text: Vec<u8>,
    /// What follows is only empty lines that separate tests, and the last test has none.
    needed: usize,
}

impl Writer<'_> {
    fn start_token(&mut self) -> &mut Vec<u8> {
        if self.text.last().is_some_and(|&last| last != b'\n') {
            self.text.push(b' ');
        }
        &mut self.text
    }

    fn end_line(&mut self, is_needed: bool) {
        self.text.push(b'\n');
        if is_needed {
            self.needed = self.text.len();
        }
    }

    fn write_row(&mut self, list: ListId, row: usize) {
        let (shape, data) = (self.shape, self.data);
        let mut is_line_begun = false;
        for part in &shape.lists[list].forms[usize::from(data.tables[list].forms[row])] {
            match part {
                Part::Field(field) => {
                    match (&data.columns[*field][row], &shape.fields[*field].kind) {
                        (Value::Number(digits), Kind::Number { decimals }) => {
                            token::write_number(self.start_token(), *digits, decimals)
                        }
                        (value, _) => self.start_token().extend(value.word().unwrap_or_default()),
                    }
                }
                Part::Literal(word) => self.start_token().extend(word.iter()),
                Part::List(inner) => self.write_list(*inner, row),
                Part::LineEnd => self.end_line(is_line_begun),
            }
            is_line_begun = *part != Part::LineEnd && !shape.is_block(part);
        }
    }

    fn write_list(&mut self, list: ListId, parent: usize) {
        self.data.rows_in(list, parent).for_each(|row| self.write_row(list, row));
        if let Length::Until(last) = &self.shape.lists[list].length {
            last.iter().for_each(|word| self.start_token().extend(word.iter()));
            self.end_line(!last.is_empty());
        }
    }
}
