//! Draws the board with the landed piece and its complete rows.

use super::drop::{MARGIN, SKY};
use super::{FULL_ROW, HEIGHT, Set, WIDTH};
use crate::model::text;

pub(super) fn drawing(set: &Set, number: usize) -> String {
    let landing = set.best_landing();
    let column = landing.column - MARGIN;
    let piece = set.piece.rotations()[landing.turns].rows();
    let turn = ["as given", "turned right", "turned twice", "turned left"][landing.turns];
    let mut drawing = match landing.complete_rows {
        0 => format!(
            "Set {number}: no drop completes a row; here is one with the piece (@) {turn}.\n"
        ),
        rows => format!(
            "Set {number}: the piece (@), {turn}, dropped at column {} gives {}.\n",
            column + 1,
            text::count(rows, "complete row"),
        ),
    };
    for row in landing.row.min(SKY)..SKY + HEIGHT {
        let landed = piece.get(row.wrapping_sub(landing.row)).map_or(0, |cells| cells << column);
        let filled = row.checked_sub(SKY).map(|row| set.board[row]);
        let cell = |column: usize| match filled {
            _ if landed >> column & 1 == 1 => '@',
            Some(filled) if filled >> column & 1 == 1 => '#',
            Some(_) => '.',
            None => ' ',
        };
        let cells: String = (0..WIDTH).map(cell).collect();
        drawing += &match filled {
            Some(filled) if filled | landed == FULL_ROW => format!("|{cells}| <- complete\n"),
            Some(_) => format!("|{cells}|\n"),
            None => format!(" {}\n", cells.trim_end()),
        };
    }
    drawing + "+----------+\n"
}
