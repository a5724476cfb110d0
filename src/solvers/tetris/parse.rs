//! Reads one set or more, with or without blank lines between them.

use super::{HEIGHT, Piece, Set, WIDTH, row_text};
use crate::solvers::syntax::{Malformed, lines};

pub(super) fn sets(text: &[u8]) -> Result<Vec<Set>, Malformed> {
    let mut lines = lines(text).peekable();
    let mut sets = Vec::new();
    let is_cell = |byte| byte == b'#' || byte == b'.';
    while sets.is_empty() || lines.peek().is_some() {
        let number = sets.len() + 1;
        let first_line = lines.peek().map_or(1, |line| line.number);
        let mut fill = |rows: &mut [u16], width: usize, part: &str| {
            for (index, row) in rows.iter_mut().enumerate() {
                let describe = || format!("row {} of the {part} of set {number}", index + 1);
                let line = lines.next().ok_or_else(|| Malformed::at_end(text, describe()))?;
                line.check_cells(width, is_cell, "`#` or `.`", describe)?;
                let cells = line.text.iter().rev();
                *row = cells.fold(0, |bits, &cell| bits << 1 | u16::from(cell == b'#'));
            }
            Ok::<(), Malformed>(())
        };
        let (mut rows, mut board) = ([0; 4], [0; HEIGHT]);
        fill(&mut rows, 4, "piece")?;
        let piece = Piece::from_rows(rows).ok_or_else(|| {
            let expected = format!("a tetromino (four joined cells) in set {number}");
            let drawn = rows.map(|row| row_text(row, 4)).join("/");
            Malformed::new(first_line, expected, format!("`{drawn}`"))
        })?;
        fill(&mut board, WIDTH, "board")?;
        sets.push(Set { piece, board });
    }
    Ok(sets)
}
