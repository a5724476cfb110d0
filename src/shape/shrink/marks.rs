//! The ways in which an input is large, and marks for what a cut keeps of one of them.

use crate::shape::check::partners;
use crate::shape::data::{Data, Value};
use crate::shape::graph::Components;
use crate::shape::{Expr, FieldId, Length, ListId, Rule, Shape};

/// A larger size is a magnitude, such as the width of a field, and is lowered like any value.
const MOST_MARKS: usize = 20_000_000;

/// Each has owners, the rows that it occurs in, and so many things in each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dimension {
    /// All that a field counts or bounds: rows, columns, vertices.
    Size(FieldId),
    /// The rows of a list without a count.
    Rows(ListId),
    /// The letters of words of any length.
    Letters(FieldId),
}

pub(super) struct Marks {
    /// Where each owner's marks begin, and where the last end.
    pub starts: Vec<usize>,
    pub is_kept: Vec<bool>,
}

impl Marks {
    /// `keeps` gets an owner, the place of a thing, and how many the owner has.
    pub(super) fn new(sizes: &[usize], mut keeps: impl FnMut(usize, usize, usize) -> bool) -> Self {
        let mut marks = Self { starts: vec![0], is_kept: Vec::new() };
        for (owner, &size) in sizes.iter().enumerate() {
            marks.is_kept.extend((0..size).map(|place| keeps(owner, place, size)));
            marks.starts.push(marks.is_kept.len());
        }
        marks
    }

    pub(super) fn of(&self, owner: usize) -> &[bool] {
        &self.is_kept[self.starts[owner]..self.starts[owner + 1]]
    }

    /// Where the mark of one thing is, if the owner has it.
    pub(super) fn find(&self, owner: usize, place: i128) -> Option<usize> {
        usize::try_from(place)
            .ok()
            .filter(|&place| place < self.of(owner).len())
            .map(|place| self.starts[owner] + place)
    }

    pub(super) fn set(&mut self, owner: usize, place: usize, is_kept: bool) {
        if let Some(at) = self.find(owner, place as i128) {
            self.is_kept[at] = is_kept;
        }
    }
}

impl Shape {
    pub(super) fn dimensions(&self) -> Vec<Dimension> {
        let lists = (0..self.lists.len())
            .filter(|&list| !matches!(self.lists[list].length, Length::Counted(_)));
        let mut all: Vec<_> =
            lists.map(|list| (self.lists[list].parent, Dimension::Rows(list))).collect();
        for (field, known) in self.fields.iter().enumerate() {
            let is_fixed =
                self.is_listed(field) || self.rules_of(field).any(|rule| rule.exact().is_some());
            let dimension =
                if known.is_word() { Dimension::Letters(field) } else { Dimension::Size(field) };
            all.extend(
                (!is_fixed && (known.is_word() || self.is_size(field)))
                    .then_some((known.list, dimension)),
            );
        }
        // Outer ones first: one test is isolated before it is made smaller.
        all.sort_by_key(|(owner, _)| *owner);
        all.into_iter().map(|(_, dimension)| dimension).collect()
    }

    /// How many things each owner has.
    pub(super) fn sizes(&self, data: &Data, dimension: Dimension) -> Vec<usize> {
        match dimension {
            Dimension::Rows(list) => (0..data.rows(self.lists[list].parent))
                .map(|row| data.rows_in(list, row).len())
                .collect(),
            Dimension::Size(field) | Dimension::Letters(field) => {
                let size =
                    |value: &Value| value.size().unwrap_or(0).clamp(0, MOST_MARKS as i128) as usize;
                let sizes: Vec<_> = data.columns[field].iter().map(size).collect();
                let values: usize = data.columns.iter().map(Vec::len).sum();
                let most = if self.is_count(field) || self.fields[field].is_word() {
                    MOST_MARKS
                } else {
                    200_000 + 4 * values
                };
                if sizes.iter().sum::<usize>() < most { sizes } else { vec![0; sizes.len()] }
            }
        }
    }

    /// The dimension whose things are exactly the rows of `list`.
    pub(super) fn dimension_of(&self, list: ListId) -> Option<Dimension> {
        match self.lists[list].length {
            Length::Counted(Expr::Field(count)) => Some(Dimension::Size(count)),
            Length::Counted(_) => None,
            _ => Some(Dimension::Rows(list)),
        }
    }

    pub(super) fn owner_list(&self, dimension: Dimension) -> ListId {
        match dimension {
            Dimension::Rows(list) => self.lists[list].parent,
            Dimension::Size(field) | Dimension::Letters(field) => self.fields[field].list,
        }
    }

    /// Changes the marks so that facts survive: a spanning tree, a maze's start, pairs of brackets.
    pub(super) fn protect(&self, data: &Data, dimension: Dimension, marks: &mut Marks) {
        for fact in &self.facts {
            let (field, list) = (fact.fields[0], self.fields[fact.fields[0]].list);
            let cuts_rows = self.dimension_of(list) == Some(dimension);
            let cuts_letters = dimension == Dimension::Letters(field)
                || matches!(dimension, Dimension::Size(size) if self.rules_of(field).any(|rule| rule.exact() == Some(&Expr::Field(size))));
            if !cuts_rows && !cuts_letters {
                continue;
            }
            let owner_of = |row| data.row(self, list, row).above(self.owner_list(dimension));
            for (_, rows) in
                data.occurrences(self, list).into_iter().filter(|(_, rows)| !rows.is_empty())
            {
                let words =
                    rows.clone().filter_map(|row| Some((row, data.columns[field][row].word()?)));
                match fact.rule {
                    Rule::Connected if cuts_rows => {
                        keep_connected(marks, owner_of(rows.start), &data.edges(&fact.fields, rows))
                    }
                    Rule::Once(letter) | Rule::OnceInAll(letter)
                        if cuts_letters || fact.rule == Rule::OnceInAll(letter) =>
                    {
                        for (row, at) in words
                            .filter_map(|(row, word)| Some((row, memchr::memchr(letter, word)?)))
                        {
                            let places =
                                [cuts_rows.then_some(row - rows.start), cuts_letters.then_some(at)];
                            places
                                .into_iter()
                                .flatten()
                                .for_each(|place| marks.set(owner_of(row), place, true));
                        }
                    }
                    Rule::Border(_) => {
                        let (owner, size) =
                            (owner_of(rows.start), marks.of(owner_of(rows.start)).len());
                        [0, size.saturating_sub(1)]
                            .into_iter()
                            .for_each(|place| marks.set(owner, place, true));
                    }
                    Rule::Balanced if cuts_letters => {
                        for (row, word) in words {
                            for (at, partner) in
                                partners(word).unwrap_or_default().into_iter().enumerate()
                            {
                                if marks.of(owner_of(row)).get(at) == Some(&true) {
                                    marks.set(owner_of(row), partner, true);
                                }
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
    }
}

fn keep_connected(marks: &mut Marks, owner: usize, edges: &[(i128, i128)]) {
    let (mut components, was_kept) = (Components::default(), marks.of(owner).to_vec());
    for round in [true, false] {
        for (place, edge) in
            edges.iter().enumerate().filter(|(place, _)| was_kept.get(*place) == Some(&round))
        {
            if components.join(*edge) {
                marks.set(owner, place, true);
            }
        }
    }
}
