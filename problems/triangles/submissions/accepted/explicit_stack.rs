// Depth-first search with an explicit stack, skipping picks that an earlier pick removed.
use std::io;

fn removed_by(board: &[&[u8]], row: usize, column: usize) -> Vec<(usize, usize)> {
    let cell = board[row][column];
    if cell == b'R' {
        return (0..board[row].len()).map(|other| (row, other)).collect();
    }
    let across = if column % 2 == 1 { (row - 1, column - 1) } else { (row + 1, column + 1) };
    let mut neighbours = vec![(row, column.wrapping_sub(1)), (row, column + 1), across];
    neighbours.retain(|&(r, c)| {
        let neighbour = board.get(r).and_then(|line| line.get(c));
        neighbour.is_some_and(|&other| cell == b'A' || other == cell)
    });
    neighbours
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    let board: Vec<&[u8]> = input.split_whitespace().skip(1).map(str::as_bytes).collect();
    let mut last_pick: Vec<_> = board.iter().map(|line| vec![None; line.len()]).collect();
    let mut best = 0;
    for row in 0..board.len() {
        for column in 0..board[row].len() {
            // A cell cannot score more than a pick that removes it.
            if last_pick[row][column].is_some() {
                continue;
            }
            let pick = (row, column);
            let mut stack = vec![pick];
            let mut score = 0;
            while let Some((r, c)) = stack.pop() {
                if last_pick[r][c].replace(pick) != Some(pick) {
                    score += usize::from(board[r][c].is_ascii_digit());
                    stack.extend(removed_by(&board, r, c));
                }
            }
            best = best.max(score);
        }
    }
    println!("{best}");
    Ok(())
}
