//! Random sets that are close to completing rows. A uniformly random board nearly always scores 0,
//! so this carves a hole for a piece out of a solid stack, then spoils it a little.

use super::{FULL_ROW, HEIGHT, Piece, Set, WIDTH};
use crate::model::Random;

pub(super) fn fair_set(random: &mut Random, tallest: usize) -> Set {
    loop {
        let set = any_set(random, tallest);
        if set.unfairness().is_none() {
            return set;
        }
    }
}

fn any_shape(random: &mut Random) -> Piece {
    let piece = *random.pick(&Piece::ALL);
    *random.pick(&piece.rotations())
}

pub(super) fn any_set(random: &mut Random, tallest: usize) -> Set {
    let shape = any_shape(random);
    let (width, height) = shape.extent();
    let piece = shape.moved(random.below(5 - width), random.below(5 - height));

    let surface = HEIGHT - 1 - random.below(tallest).max(random.below(tallest));
    let mut board = std::array::from_fn(|row| if row < surface { 0 } else { FULL_ROW });
    // A hole for another piece catches mirror images and wrong rotations.
    let hole =
        if random.percent(75) { *random.pick(&shape.rotations()) } else { any_shape(random) };
    let (width, height) = hole.extent();
    let (anywhere, last) = (random.below(WIDTH - width + 1), WIDTH - width);
    let column = *random.pick(&[0, last, anywhere, anywhere, anywhere]);
    let top = (surface + random.below(4)).saturating_sub(1).min(HEIGHT - height);
    let has_shaft = random.percent(80);
    for (row, cells) in (top..top + height).zip(hole.rows()) {
        for above in &mut board[if has_shaft { 0 } else { row }..=row] {
            *above &= !(cells << column);
        }
    }
    // Overhangs and gaps, half of them beside the hole.
    for _ in 0..random.below(4) {
        let near = (column + random.below(width + 2)).clamp(1, WIDTH) - 1;
        let spoiled = if random.percent(50) { near } else { random.below(WIDTH) };
        let highest = surface.saturating_sub(2);
        board[highest + random.below(HEIGHT - highest)] ^= 1 << spoiled;
    }
    for row in board.iter_mut().filter(|row| **row == FULL_ROW) {
        *row ^= 1 << random.below(WIDTH);
    }
    Set { piece, board }
}
