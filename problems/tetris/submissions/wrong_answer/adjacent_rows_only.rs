// Mistake: counts only the longest run of complete rows.
use std::io;

const BOX: usize = 4;
const HEIGHT: usize = 6;
const WIDTH: usize = 10;
const FULL_ROW: u16 = (1 << WIDTH) - 1;

type Piece = [u16; BOX];

fn mask(line: &str) -> u16 {
    line.bytes().fold(0, |mask, cell| mask << 1 | u16::from(cell == b'#'))
}

fn turned(piece: Piece) -> Piece {
    std::array::from_fn(|column| piece.iter().fold(0, |mask, row| mask << 1 | (row >> column & 1)))
}

fn rows_completed(board: &[u16], piece: Piece) -> usize {
    let mut well = [&[0; BOX], board, &[FULL_ROW; BOX]].concat();
    let fits = |rows: &&[u16]| rows.iter().zip(piece).all(|(row, cells)| row & cells == 0);
    let top = well.windows(BOX).take_while(fits).count() - 1;
    for (row, cells) in well[top..].iter_mut().zip(piece) {
        *row |= cells;
    }
    well[BOX..BOX + HEIGHT].split(|&row| row != FULL_ROW).map(<[u16]>::len).max().unwrap_or(0)
}

fn main() -> io::Result<()> {
    let lines: Vec<u16> = io::read_to_string(io::stdin())?.split_whitespace().map(mask).collect();
    for set in lines.chunks(BOX + HEIGHT) {
        let mut piece: Piece = std::array::from_fn(|row| set[row]);
        let mut best = 0;
        for _ in 0..4 {
            let columns = piece.iter().fold(0, |columns, row| columns | row);
            let mut moved = piece.map(|row| row >> columns.trailing_zeros());
            while moved.iter().all(|&row| row <= FULL_ROW) {
                best = best.max(rows_completed(&set[BOX..], moved));
                moved = moved.map(|row| row << 1);
            }
            piece = turned(piece);
        }
        println!("{best}");
    }
    Ok(())
}
