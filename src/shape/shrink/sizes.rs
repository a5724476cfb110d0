//! The passes that make an input shorter by cutting its dimensions.

use super::cut::Policy;
use super::marks::{Dimension, Marks};
use super::{Effort, Shaped, Step};
use crate::model::Random;
use crate::shape::data::Data;
use crate::shape::{Expr, FieldId, Length};

/// Two things are tried together in a dimension of up to this size.
const PAIRED: usize = 12;

impl Shaped<'_> {
    fn policies(&self, dimension: Dimension) -> &'static [Policy] {
        let Dimension::Size(size) = dimension else { return &[Policy::Merge] };
        let is_multiple = |length: &Length| matches!(length, Length::Counted(count) if count.mentions(size) && count.shifted_field().is_none());
        if !self.shape.indices_into(size).is_empty() {
            &[Policy::Merge, Policy::Drop, Policy::Clamp]
        } else if self.shape.lists.iter().any(|list| is_multiple(&list.length)) {
            &[Policy::Merge, Policy::Clamp]
        } else {
            &[Policy::Merge]
        }
    }

    /// Small parts of the input, smallest first. Most mistakes show in one, and it is quick to try.
    pub(super) fn excerpts(&self, effort: Effort) -> Vec<Step<'_>> {
        let dimensions = self.shape.dimensions();
        let sizes =
            dimensions.iter().flat_map(|&dimension| self.shape.sizes(&self.data, dimension));
        let largest = sizes.max().unwrap_or(0);
        let mut steps = Vec::new();
        for length in
            [2, 3, 5, 8, 16, 50, 200, 2000].into_iter().filter(|length| length * 3 <= largest)
        {
            let kinds = if length > 16 { 4 } else { effort.0.clamp(12, 64) };
            steps.extend(
                (0..kinds).map(|kind| self.step(move |data| self.excerpt(data, length, kind))),
            );
        }
        steps
    }

    /// Keeps `length` things of every dimension: the first, the last, a stretch, or any.
    pub(super) fn excerpt(&self, data: &mut Data, length: usize, kind: usize) -> Option<()> {
        let mut random = Random::new(length as u64, kind as u64);
        let mut has_cut = false;
        for dimension in self.shape.dimensions() {
            let least = match dimension {
                Dimension::Size(field) | Dimension::Letters(field) => {
                    self.shape.lowest(field).unwrap_or(0).clamp(0, 1 << 20) as usize
                }
                Dimension::Rows(_) => 0,
            };
            let (length, mut start, mut left) = (length.max(least), 0, 0);
            let marks = Marks::new(&self.shape.sizes(data, dimension), |_, place, size| {
                if place == 0 {
                    let spare = size.saturating_sub(length);
                    (start, left) = ([0, spare, random.below(spare + 1)][kind.min(2)], length);
                }
                let is_kept = match kind > 2 && kind % 2 == 1 {
                    true => random.below(size - place) < left,
                    false => place >= start && left > 0,
                };
                left -= usize::from(is_kept);
                is_kept
            });
            let policies = self.policies(dimension);
            let policy = policies[kind / 4 % policies.len()];
            has_cut |= self.shape.cut(data, dimension, marks, policy).is_some();
        }
        has_cut.then_some(())
    }

    pub(super) fn cuts<'a>(&'a self, dimension: Dimension, effort: Effort) -> Vec<Step<'a>> {
        let sizes = self.shape.sizes(&self.data, dimension);
        let mut steps = Vec::new();
        let mut add =
            |only: Option<usize>, goes: &dyn Fn() -> Box<dyn Fn(usize, usize) -> bool + Sync>| {
                for &policy in self.policies(dimension) {
                    let goes = goes();
                    steps.push(self.step(move |data| {
                        let keeps = |owner, place, size| {
                            only.is_some_and(|only| only != owner) || !goes(place, size)
                        };
                        self.shape.cut(
                            data,
                            dimension,
                            Marks::new(&self.shape.sizes(data, dimension), keeps),
                            policy,
                        )
                    }));
                }
            };
        // First in all owners alike, and then in each of a few.
        let each = (0..sizes.len()).filter(|_| (2..=effort.0).contains(&sizes.len())).map(Some);
        for only in [None].into_iter().chain(each) {
            let size =
                only.map_or_else(|| sizes.iter().copied().max().unwrap_or(0), |owner| sizes[owner]);
            for piece in effort.pieces(size) {
                add(only, &|| {
                    Box::new(move |place, size| {
                        piece.of(size).contains(&place) && (only.is_some() || size >= piece.count)
                    })
                });
            }
            for parity in (0..2).filter(|_| size > 3) {
                add(only, &|| Box::new(move |place, _| place % 2 == parity));
            }
            for last in (1..size).filter(|_| size <= PAIRED && effort == Effort::GREATEST) {
                (0..last).for_each(|first| {
                    add(only, &|| Box::new(move |place, _| place == first || place == last))
                });
            }
        }
        if let Dimension::Size(size) = dimension
            && !self.shape.indices_into(size).is_empty()
        {
            steps.insert(0, self.step(move |data| self.drop_unpicked(data, size)));
        }
        steps
    }

    /// Drops the things that no index picks, such as vertices without edges.
    fn drop_unpicked(&self, data: &mut Data, size: FieldId) -> Option<()> {
        let (shape, dimension) = (self.shape, Dimension::Size(size));
        // The first and the last often have a meaning of their own.
        let mut marks = Marks::new(&shape.sizes(data, dimension), |_, place, size| {
            place == 0 || place + 1 == size
        });
        for (field, first) in shape.indices_into(size) {
            for row in 0..data.columns[field].len() {
                let row = data.row(shape, shape.fields[field].list, row);
                let place = usize::try_from(Expr::Field(field).value(&row, 0) - first);
                place
                    .into_iter()
                    .for_each(|place| marks.set(row.above(shape.fields[size].list), place, true));
            }
        }
        shape.cut(data, dimension, marks, Policy::Drop)
    }
}
