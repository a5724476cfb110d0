//! Finds the best first pick in time linear in the number of cells.
//!
//! A colour never sets off anything else, so a chain reaction is described by the rows that it
//! fires: one word. A coloured region goes when a fired row crosses it or crosses `A`s that touch
//! it. Those rows form one interval, so prefix sums over intervals score any set of rows.

use std::cell::RefCell;

use super::regions::{Regions, SLOTS, slot};
use super::{AROUND, Board, ROW, span};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Move {
    pub score: u16,
    pub cell: u16,
}

fn rows_of(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let row = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        row
    })
}

fn rows_between(top: u8, bottom: u8) -> u64 {
    (2 << (bottom % 64)) - (1 << (top % 64))
}

/// Kept between boards: clearing it would take longer than solving one.
struct Workspace {
    regions: Regions,
    /// For a colour, the rows that remove it. For `A`s, the rows that they fire.
    linked_rows: [u64; SLOTS],
    /// For `A`s that no `R` shares a row with, their contacts as a list ending in 0.
    first_contact: [u16; SLOTS],
    next_contact: [u16; SLOTS],
    /// `[a][b]`: the cells removed by every row from at most `a - 1` to at least `b`.
    weights: [[u16; 64]; 65],
    /// The rows that firing a row fires in the end.
    chain: [u64; 64],
}

pub(super) fn best_move(board: &Board) -> Move {
    thread_local! {
        static WORKSPACE: RefCell<Box<Workspace>> = RefCell::new(Box::new(Workspace {
            regions: Regions::new(),
            linked_rows: [0; SLOTS],
            first_contact: [0; SLOTS],
            next_contact: [0; SLOTS],
            weights: [[0; 64]; 65],
            chain: [0; 64],
        }));
    }
    WORKSPACE.with_borrow_mut(|workspace| workspace.best_move(board))
}

impl Workspace {
    fn best_move(&mut self, board: &Board) -> Move {
        self.regions.find(board);
        let mut best = self.link_regions();
        if self.regions.armed_rows != 0 {
            self.weigh_rows(board.height());
            self.chain_rows();
        }
        let mut previous = 0;
        for row in rows_of(self.regions.armed_rows) {
            // A row that the previous one sets off cannot do better.
            if previous >> row & 1 == 0 {
                previous = self.chain[row];
                let column = memchr::memchr(ROW, &board.cells[span(row)]).unwrap_or(0);
                let cell = (span(row).start + column) as u16;
                best = best.max(Move { score: self.removed_by(previous), cell });
            }
        }
        best.max(self.best_unarmed_around())
    }

    /// Fills `linked_rows` and the contact lists. Returns the best pick of a colour.
    fn link_regions(&mut self) -> Move {
        let regions = &self.regions;
        let mut best = 0;
        for &first in &regions.firsts[..regions.count] {
            let region = regions.runs[slot(first)];
            let is_colour = region.size > 0;
            self.linked_rows[slot(first)] =
                rows_between(region.top, region.bottom) * u64::from(is_colour);
            self.first_contact[slot(first)] = 0;
            best = best.max(u32::from(region.size) << 16 | u32::from(region.last));
        }
        for (&(around, other), number) in regions.contacts[..regions.contact_count].iter().zip(1..)
        {
            let (source, target) = (regions.runs[slot(around)], regions.runs[slot(other)]);
            let rows = rows_between(source.top, source.bottom);
            let (region, linked) = std::hint::select_unpredictable(
                target.kind == ROW,
                (around, 1 << (target.top % 64)),
                (other, rows),
            );
            self.linked_rows[slot(region)] |= linked;
            self.next_contact[slot(number)] = self.first_contact[slot(around)];
            self.first_contact[slot(around)] = number * u16::from(rows & regions.armed_rows == 0);
        }
        Move { score: (best >> 16) as u16, cell: best as u16 }
    }

    /// Fills `weights`, and `chain` with the rows that each row fires directly.
    fn weigh_rows(&mut self, height: usize) {
        let regions = &self.regions;
        self.weights[..=height].fill([0; 64]);
        self.chain = std::array::from_fn(|row| 1 << row);
        for &first in &regions.firsts[..regions.count] {
            let (region, rows) = (regions.runs[slot(first)], self.linked_rows[slot(first)]);
            let (top, bottom) = (rows.trailing_zeros() % 64, (rows | 1).ilog2());
            self.weights[top as usize + 1][bottom as usize] += region.size;
            let fired = rows * u64::from(region.kind == AROUND);
            self.chain[usize::from(region.top % 64)] |= fired;
            self.chain[usize::from(region.bottom % 64)] |= fired;
            if (fired != 0) & (region.bottom > region.top + 1) {
                for chain in &mut self.chain[usize::from(region.top)..usize::from(region.bottom)] {
                    *chain |= fired;
                }
            }
        }
        for top in 1..=height {
            let mut sum = 0;
            for bottom in (top - 1..height).rev() {
                sum += self.weights[top][bottom];
                self.weights[top][bottom] = sum + self.weights[top - 1][bottom];
            }
        }
    }

    /// Closes `chain` transitively.
    fn chain_rows(&mut self) {
        for via in rows_of(self.regions.armed_rows) {
            let further = self.chain[via];
            if further != 1 << via {
                for chain in &mut self.chain[..super::MAX_ROWS] {
                    *chain |= further & (*chain >> via & 1).wrapping_neg();
                }
            }
        }
    }

    /// Counts each region at the first of the `fired` rows that removes it.
    fn removed_by(&self, fired: u64) -> u16 {
        let (mut total, mut after) = (0, 0);
        for row in rows_of(fired) {
            total += self.weights[row + 1][row] - self.weights[after][row];
            after = row + 1;
        }
        total
    }

    /// `A`s that share a row with an `R` are never a better pick than that `R`. This tries the rest.
    fn best_unarmed_around(&mut self) -> Move {
        let regions = &self.regions;
        let mut best = Move { score: 0, cell: 0 };
        let mut candidates = [0; SLOTS / 2];
        let mut count = 0;
        for &first in &regions.firsts[..regions.count] {
            candidates[count % (SLOTS / 2)] = first;
            count += usize::from(self.first_contact[slot(first)] != 0);
        }
        let (mut direct, mut fired, mut by_rows) = (0, 0, 0);
        for &around in &candidates[..count] {
            if self.linked_rows[slot(around)] != direct {
                direct = self.linked_rows[slot(around)];
                fired = rows_of(direct).fold(0, |all, row| all | self.chain[row]);
                by_rows = self.removed_by(fired);
            }
            let mut score = by_rows;
            let mut contact = self.first_contact[slot(around)];
            while contact != 0 {
                let other = slot(regions.contacts[slot(contact - 1)].1);
                // Only `A`s have lists, so a colour's entry is free to note who counted it last.
                let is_new =
                    (self.first_contact[other] != around) & (self.linked_rows[other] & fired == 0);
                self.first_contact[other] = around;
                score += regions.runs[other].size * u16::from(is_new);
                contact = self.next_contact[slot(contact)];
            }
            best = best.max(Move { score, cell: regions.runs[slot(around)].last });
        }
        best
    }
}
