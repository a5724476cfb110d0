//! Random boards of varied make-up: noisy or in patches, with few or many special cells.

use super::{AROUND, Board, ROW};
use crate::model::Random;

pub(super) fn board(random: &mut Random, height: usize) -> Board {
    let colours = *random.pick(&[1, 2, 2, 3, 3, 4, 10, 10]);
    let first_colour = random.below(10);
    let around_percent = *random.pick(&[0, 5, 15, 30, 50]);
    // Counted by the row, because a fixed share of cells would put an `R` in every long row.
    let rows_armed_percent = *random.pick(&[0, 15, 40, 70, 200]);
    let copy_percent = *random.pick(&[0, 0, 35, 70]);
    let mut board = Board { cells: Vec::with_capacity(height * height) };
    for index in 0..height * height {
        let width = 2 * index.isqrt() + 1;
        let earlier: Vec<_> = board.neighbours(index).filter(|&other| other < index).collect();
        let cell = if random.below(100 * width) < rows_armed_percent.min(50 * width) {
            ROW
        } else if !earlier.is_empty() && random.percent(copy_percent) {
            board.cells[*random.pick(&earlier)]
        } else if random.percent(around_percent) {
            AROUND
        } else {
            b'0' + ((first_colour + random.below(colours)) % 10) as u8
        };
        board.cells.push(cell);
    }
    board
}
