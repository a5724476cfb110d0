// Crashes: sizes its array 50 by 50, but the rows grow to 99 cells.
use std::io;

const MAX_ROWS: usize = 50;
type Removed = [[bool; MAX_ROWS]; MAX_ROWS];

fn remove(board: &[&[u8]], removed: &mut Removed, row: usize, column: usize) -> usize {
    if removed[row][column] {
        return 0;
    }
    removed[row][column] = true;
    let cell = board[row][column];
    if cell == b'R' {
        return (0..=2 * row).map(|other| remove(board, removed, row, other)).sum();
    }
    let across = if column % 2 == 1 { (row - 1, column - 1) } else { (row + 1, column + 1) };
    let mut score = usize::from(cell.is_ascii_digit());
    for (r, c) in [(row, column.wrapping_sub(1)), (row, column + 1), across] {
        if r < board.len() && c <= 2 * r && (cell == b'A' || board[r][c] == cell) {
            score += remove(board, removed, r, c);
        }
    }
    score
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    let board: Vec<&[u8]> = input.split_whitespace().skip(1).map(str::as_bytes).collect();
    let mut best = 0;
    for row in 0..board.len() {
        for column in 0..=2 * row {
            let mut removed = [[false; MAX_ROWS]; MAX_ROWS];
            best = best.max(remove(&board, &mut removed, row, column));
        }
    }
    println!("{best}");
    Ok(())
}
