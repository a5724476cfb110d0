//! Groups a board into regions: connected cells of one colour, or connected `A`s. Removing one
//! cell of a region removes it all.
//!
//! The passes append by writing first and counting afterwards. On a random board a branch there
//! would be mispredicted for most cells.

use super::{AROUND, Board, MAX_ROWS, ROW, span};

/// A power of two above the number of cells, so that masking an index proves it to be in bounds.
pub(super) const SLOTS: usize = 4096;

pub(super) fn slot(index: impl Into<usize>) -> usize {
    index.into() % SLOTS
}

/// A stretch of equal cells in one row. The first run of a region stands for the region.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    /// The index of its last cell.
    pub last: u16,
    /// Coloured cells in the region.
    pub size: u16,
    /// The rows that the region spans.
    pub top: u8,
    pub bottom: u8,
    pub kind: u8,
}

pub(super) struct Regions {
    /// Numbered from 1.
    pub runs: [Run; SLOTS],
    /// The first run of every region, in `[..count]`.
    pub firsts: [u16; SLOTS],
    pub count: usize,
    /// Regions that share an edge, in `[..contact_count]`. The first of each pair is of `A`s.
    pub contacts: [(u16, u16); SLOTS],
    pub contact_count: usize,
    /// One bit for each row that holds an `R`.
    pub armed_rows: u64,
    run_of: [u16; SLOTS],
    parent: [u16; SLOTS],
}

impl Regions {
    pub(super) fn new() -> Self {
        Self {
            runs: [Run::default(); SLOTS],
            firsts: [0; SLOTS],
            count: 0,
            contacts: [(0, 0); SLOTS],
            contact_count: 0,
            armed_rows: 0,
            run_of: [0; SLOTS],
            parent: [0; SLOTS],
        }
    }

    pub(super) fn find(&mut self, board: &Board) {
        let last_runs = self.number_runs(board);
        self.contact_count = 0;
        for row in 1..board.height() {
            self.join_with_row_above(board, row);
        }
        self.measure(board, &last_runs[..board.height()]);
        for (first, second) in &mut self.contacts[..self.contact_count] {
            let (one, other) = (self.parent[slot(*first)], self.parent[slot(*second)]);
            let in_order = self.runs[slot(one)].kind == AROUND;
            (*first, *second) =
                std::hint::select_unpredictable(in_order, (one, other), (other, one));
        }
    }

    /// Returns the last run of each row.
    fn number_runs(&mut self, board: &Board) -> [u16; MAX_ROWS] {
        let mut last_runs = [0; MAX_ROWS];
        let mut run = 0;
        self.armed_rows = 0;
        for (row, last_run) in last_runs.iter_mut().enumerate().take(board.height()) {
            let cells = &board.cells[span(row)];
            let mut previous = 0;
            for ((&cell, run_of), index) in
                cells.iter().zip(&mut self.run_of[span(row)]).zip(span(row))
            {
                run += u16::from(cell != previous);
                previous = cell;
                *run_of = run;
                self.runs[slot(run)].last = index as u16;
            }
            self.armed_rows |= u64::from(memchr::memchr(ROW, cells).is_some()) << row;
            *last_run = run;
        }
        for (parent, run) in self.parent.iter_mut().zip(0..run + 1) {
            *parent = run;
        }
        last_runs
    }

    fn join_with_row_above(&mut self, board: &Board, row: usize) {
        let mut joins = [(0, 0); 64];
        let (mut join_count, mut contact_count) = (0, self.contact_count);
        let (above, below) = (span(row - 1).start, span(row).start + 1);
        let (upper_cells, lower_cells) =
            (&board.cells[above..][..2 * row], &board.cells[below..][..2 * row]);
        let (upper_runs, lower_runs) =
            (&self.run_of[above..][..2 * row], &self.run_of[below..][..2 * row]);
        let cells = upper_cells.chunks_exact(2).zip(lower_cells.chunks_exact(2));
        let runs = upper_runs.chunks_exact(2).zip(lower_runs.chunks_exact(2));
        for ((upper, lower), (upper_run, lower_run)) in cells.zip(runs) {
            let (upper, lower, pair) = (upper[0], lower[0], (upper_run[0], lower_run[0]));
            joins[join_count % 64] = pair;
            join_count += usize::from((upper == lower) & (upper != ROW));
            self.contacts[slot(contact_count)] = pair;
            contact_count += usize::from((upper == AROUND) != (lower == AROUND));
        }
        self.contact_count = contact_count;
        for &(upper, lower) in &joins[..join_count] {
            let (upper, lower) = (self.root(upper), self.root(lower));
            self.parent[slot(upper.max(lower))] = upper.min(lower);
        }
    }

    fn root(&mut self, mut run: u16) -> u16 {
        loop {
            let grandparent = self.parent[slot(self.parent[slot(run)])];
            self.parent[slot(run)] = grandparent;
            run = grandparent;
            if self.parent[slot(run)] == run {
                return run;
            }
        }
    }

    /// Points every run at its region, which comes earlier, and adds the run to it.
    fn measure(&mut self, board: &Board, last_runs: &[u16]) {
        let (mut count, mut contact_count) = (0, self.contact_count);
        let (mut first_run, mut start) = (1, 0);
        for (&last_run, row) in last_runs.iter().zip(0..) {
            let mut after_around = board.cells[usize::from(start)] == AROUND;
            for run in first_run..last_run + 1 {
                let last = self.runs[slot(run)].last;
                let kind = board.cells[usize::from(last)];
                self.runs[slot(run)] = Run { last, size: 0, top: row, bottom: row, kind };
                let first = self.parent[slot(self.parent[slot(run)])];
                self.parent[slot(run)] = first;
                let region = &mut self.runs[slot(first)];
                region.size += (last + 1 - start) * u16::from(kind <= b'9');
                region.bottom = row;
                self.firsts[slot(count)] = run;
                count += usize::from(first == run);
                self.contacts[slot(contact_count)] = (run - 1, run);
                contact_count += usize::from(after_around != (kind == AROUND));
                after_around = kind == AROUND;
                start = last + 1;
            }
            first_run = last_run + 1;
        }
        (self.count, self.contact_count) = (count, contact_count);
    }
}
