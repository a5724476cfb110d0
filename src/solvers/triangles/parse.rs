//! Reads a board: counted, uncounted, indented, or as a TopCoder literal.

use super::{AROUND, Board, MAX_ROWS, ROW};
use crate::solvers::syntax::{Line, Malformed, lines};

pub(super) fn board(text: &[u8]) -> Result<Board, Malformed> {
    if text.trim_ascii_start().starts_with(b"{") {
        return from_rows(&literal_rows(text)?);
    }
    let mut all = Vec::with_capacity(MAX_ROWS + 2);
    all.extend(lines(text).take(MAX_ROWS + 2));
    match all[..] {
        [] => Err(Malformed::at_end(text, "a board")),
        [only] if only.text.len() == 1 && only.text[0].is_ascii_digit() => {
            let digit = char::from(only.text[0]);
            let found = format!(
                "the lone digit {digit}, which could be either: after a count write the rows, \
                 and for a board of one cell write {{\"{digit}\"}} or put a line `1` above it"
            );
            Err(Malformed::new(only.number, "a row count or a board", found))
        }
        // The top row has one cell and the next has three, so the widths tell a count from a row.
        [first, ref rows @ ..]
            if first.text.iter().all(u8::is_ascii_digit)
                && (first.text.len() > 1 || rows[0].text.len() == 1) =>
        {
            counted(text, first, rows)
        }
        _ => from_rows(&all),
    }
}

fn counted(text: &[u8], count: Line, rows: &[Line]) -> Result<Board, Malformed> {
    let height = (String::from_utf8_lossy(count.text).parse().ok())
        .filter(|height| (1..=MAX_ROWS).contains(height))
        .ok_or_else(|| count.is_not(format!("a row count from 1 to {MAX_ROWS}")))?;
    let board = from_rows(&rows[..rows.len().min(height)])?;
    match rows.get(height) {
        Some(extra) => Err(extra.is_not(format!("the end of the input after row {height}"))),
        None if rows.len() < height => {
            Err(Malformed::at_end(text, format!("row {} of {height}", rows.len() + 1)))
        }
        None => Ok(board),
    }
}

fn from_rows(rows: &[Line]) -> Result<Board, Malformed> {
    let is_cell = |byte: u8| byte.is_ascii_digit() | (byte & !32 == AROUND) | (byte & !32 == ROW);
    let mut cells = Vec::with_capacity(MAX_ROWS * MAX_ROWS);
    for (index, row) in rows.iter().enumerate() {
        if index == MAX_ROWS {
            return Err(Malformed::new(row.number, format!("at most {MAX_ROWS} rows"), "more"));
        }
        row.check_cells(2 * index + 1, is_cell, "0-9, A or R", || format!("row {}", index + 1))?;
        cells.extend_from_slice(row.text);
    }
    cells.make_ascii_uppercase();
    Ok(Board { cells })
}

/// The strings of `{"0", "121"}`.
fn literal_rows(text: &[u8]) -> Result<Vec<Line<'_>>, Malformed> {
    enum Next {
        Open,
        Row,
        CommaOrClose,
        End,
    }
    let describe = |next: &Next| match next {
        Next::Open => "`{`",
        Next::Row => "a row in double quotes",
        Next::CommaOrClose => "`,` or `}`",
        Next::End => "nothing after `}`",
    };
    let (mut rows, mut next) = (Vec::new(), Next::Open);
    for mut line in lines(text) {
        while let [first, rest @ ..] = line.text {
            let (after, used) = match (&next, first, memchr::memchr(b'"', rest)) {
                (Next::Open, b'{', _) | (Next::CommaOrClose, b',', _) => (Next::Row, 0),
                (Next::CommaOrClose | Next::Row, b'}', _) if !rows.is_empty() => (Next::End, 0),
                (Next::Row, b'"', Some(end)) => {
                    rows.push(Line { number: line.number, text: &rest[..end] });
                    (Next::CommaOrClose, end + 1)
                }
                _ => return Err(line.is_not(describe(&next))),
            };
            next = after;
            line.text = rest[used..].trim_ascii_start();
        }
    }
    match next {
        Next::End => Ok(rows),
        _ => Err(Malformed::at_end(text, describe(&next))),
    }
}
