//! DWITE's Tetris. `problems/tetris/statement.md` has the rules.

mod drop;
mod explain;
mod generate;
mod parse;
mod piece;
mod shrink;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use piece::Piece;

use super::{Instance, Malformed, Solver};
use crate::model::{Bytes, Random, text};

const WIDTH: usize = 10;
const HEIGHT: usize = 6;
const FULL_ROW: u16 = (1 << WIDTH) - 1;
/// Submissions may rely on this many sets.
const SETS: usize = 5;

/// Rows from the top. Bit `c` of a row is column `c`.
type Board = [u16; HEIGHT];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Set {
    piece: Piece,
    board: Board,
}

#[derive(Clone, Debug)]
struct Game {
    sets: Vec<Set>,
}

fn row_text(row: u16, width: usize) -> String {
    (0..width).map(|column| if row >> column & 1 == 1 { '#' } else { '.' }).collect()
}

pub(super) struct Tetris;

impl Solver for Tetris {
    fn name(&self) -> &'static str {
        "tetris"
    }

    fn largest_file(&self) -> Bytes {
        Bytes::mib(4)
    }

    fn parse(&self, text: &[u8]) -> Result<Box<dyn Instance>, Malformed> {
        Ok(Box::new(Game { sets: parse::sets(text)? }))
    }

    fn generate(&self, random: &mut Random, size: u32) -> Box<dyn Instance> {
        let height = (1 + size as usize / 2).min(HEIGHT);
        Box::new(Game { sets: (0..SETS).map(|_| generate::fair_set(random, height)).collect() })
    }
}

impl Instance for Game {
    fn canonical(&self) -> String {
        let rows = |set: &Set| {
            let piece = set.piece.rows().map(|row| row_text(row, 4));
            piece.into_iter().chain(set.board.map(|row| row_text(row, WIDTH)))
        };
        self.sets.iter().flat_map(rows).map(|row| row + "\n").collect()
    }

    fn simpler(&self) -> Vec<String> {
        let steps = shrink::steps(&self.sets).into_iter();
        steps.map(|sets| Self { sets }.canonical()).unique().collect()
    }

    fn gist(&self) -> Option<String> {
        let (shown, rest) = shrink::what_matters(&self.sets)?;
        let set = |&index: &usize| {
            format!("(set {})\n{}", index + 1, Self { sets: vec![self.sets[index]] }.canonical())
        };
        let shown: String = shown.iter().map(set).collect();
        Some(format!("{shown}({rest}; --save writes all {SETS})"))
    }

    fn unfairness(&self) -> Option<String> {
        if self.sets.len() != SETS {
            let found = text::count(self.sets.len(), "set");
            return Some(format!("it has {found}, and the statement promises {SETS}"));
        }
        (self.sets.iter().zip(1..))
            .find_map(|(set, number)| Some(format!("set {number} {}", set.unfairness()?)))
    }

    fn answer(&self) -> String {
        self.sets.iter().map(|set| format!("{}\n", set.best_landing().complete_rows)).collect()
    }

    fn explain(&self, line: Option<usize>) -> String {
        let shown = (0..self.sets.len()).filter(|index| line.is_none_or(|line| line == *index));
        shown.map(|index| explain::drawing(&self.sets[index], index + 1)).join("\n")
    }
}
