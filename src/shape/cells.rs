//! The cells of a grid that a fact picks by their coordinates.

use super::data::{Data, Value};
use super::{Expr, FieldId, ListId, Shape};

impl Shape {
    /// The list each of whose rows picks a cell: that of the coordinates, or the one that has the grid.
    pub(super) fn picking_list(&self, grid: FieldId, place: &[Expr; 2]) -> ListId {
        let lists = place.iter().flat_map(Expr::fields).map(|field| self.list_of(field));
        lists.fold(self.lists[self.list_of(grid)].parent, ListId::max)
    }

    /// For each cell that is picked: the first row of its grid, and its own row and column if it is inside.
    pub(super) fn cells(
        &self,
        data: &Data,
        grid: FieldId,
        place: &[Expr; 2],
    ) -> Vec<(usize, Option<(usize, usize)>)> {
        let (list, lines) = (self.picking_list(grid, place), self.list_of(grid));
        let cell = |row| {
            let row = data.row(self, list, row);
            let rows = data.rows_in(lines, row.above(self.lists[lines].parent));
            let [line, at] = place
                .each_ref()
                .map(|own| usize::try_from(row.value_of(own, 0).saturating_sub(1)).ok());
            let line = line.and_then(|line| rows.clone().nth(line));
            (
                rows.start,
                line.zip(at)
                    .filter(|&(line, at)| data.columns[grid][line].size() > Some(at as i128)),
            )
        };
        (0..data.rows(list)).map(cell).collect()
    }

    pub(super) fn mend_cells(
        &self,
        data: &mut Data,
        grid: FieldId,
        place: &[Expr; 2],
        letter: u8,
        is_equal: bool,
    ) {
        let other = self.free_letters(grid, b'a'..=b'z').into_iter().find(|own| *own != letter);
        for (line, at) in self.cells(data, grid, place).into_iter().filter_map(|(_, cell)| cell) {
            if let (Value::Word(word), Some(new)) =
                (&mut data.columns[grid][line], is_equal.then_some(letter).or(other))
                && (word[at] == letter) != is_equal
            {
                std::sync::Arc::make_mut(word)[at] = new;
            }
        }
    }
}
