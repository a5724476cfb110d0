//! Steps for an input without a shape: drop lines or tokens, perhaps lowering what counted them.

use bstr::ByteSlice;

use super::values::ladder;
use super::{Effort, Step};
use crate::shape::token;

/// How many earlier numbers are tried as the count of what is dropped.
const COUNTS: usize = 4;

pub(crate) struct Lines(Vec<Vec<u8>>);

/// A token by its line and its place in it, and its value.
type Number = (usize, usize, i128);

fn with_token(line: &[u8], place: usize, new: i128) -> Vec<u8> {
    let new = new.to_string();
    let tokens = token::tokens(line)
        .enumerate()
        .map(|(at, old)| if at == place { new.as_bytes() } else { old });
    tokens.collect::<Vec<_>>().join(&b' ')
}

impl Lines {
    pub(super) fn new(text: &[u8]) -> Self {
        Self(text.lines().map(<[u8]>::to_vec).collect())
    }

    fn step<'a>(&'a self, edit: impl Fn(&mut Vec<Vec<u8>>) + Sync + 'a) -> Step<'a> {
        Box::new(move || {
            let mut lines = self.0.clone();
            edit(&mut lines);
            Some(lines.iter().flat_map(|line| line.iter().chain(b"\n")).copied().collect())
        })
    }

    fn numbers(&self, line: usize) -> impl Iterator<Item = Number> {
        token::tokens(&self.0[line]).enumerate().filter_map(move |(place, token)| {
            match token::number(token)? {
                (value, 0) => Some((line, place, value)),
                _ => None,
            }
        })
    }

    /// A step that only drops, and one for each number that may count the `dropped` things: on the
    /// first line, or on the nearest short one up to `line`.
    fn droppings<'a>(
        &'a self,
        line: usize,
        dropped: &[usize],
        drop: impl Fn(&mut Vec<Vec<u8>>) + Clone + Sync + 'a,
    ) -> Vec<Step<'a>> {
        let width = |line: usize| token::tokens(&self.0[line]).take(9).count();
        let header = (line.saturating_sub(1000)..line).rfind(|&above| width(above) < width(line));
        let mut lines = Vec::from_iter([Some(0), header, Some(line)].into_iter().flatten());
        lines.dedup();
        let mut steps = vec![self.step(drop.clone())];
        for &dropped in dropped.iter().filter(|&&dropped| dropped > 0) {
            let counts = lines.iter().flat_map(|&own| {
                self.numbers(own).take(if own == line && line > 0 { 1 } else { COUNTS })
            });
            for (line, place, count) in counts.filter(|count| count.2 >= dropped as i128) {
                let drop = drop.clone();
                steps.push(self.step(move |lines| {
                    lines[line] = with_token(&lines[line], place, count - dropped as i128);
                    drop(lines);
                }));
            }
        }
        steps
    }

    pub(super) fn steps(&self, pass: usize, effort: Effort) -> Option<Vec<Step<'_>>> {
        let mut steps = Vec::new();
        let width = |line: usize| token::tokens(&self.0[line]).count();
        let mut longest = Vec::from_iter(0..self.0.len());
        longest.sort_by_key(|&line| std::cmp::Reverse(self.0[line].len()));
        longest.truncate(effort.0);
        match pass {
            0 => {
                // The first line is kept apart, since it mostly holds the counts.
                let body = self.0.len().saturating_sub(1);
                let pieces = effort
                    .pieces(body)
                    .map(|piece| piece.of(body))
                    .map(|lines| lines.start + 1..lines.end + 1);
                let runs = (2..=3)
                    .filter(|_| body <= effort.0)
                    .flat_map(|run| (run..=body).map(move |end| end + 1 - run..end + 1));
                for lines in pieces.chain(runs).chain((body > 0).then_some(0..1)) {
                    let mut dropped = vec![lines.len(), 1, lines.clone().map(width).sum()];
                    dropped.dedup();
                    steps.extend(self.droppings(lines.start, &dropped, move |all| {
                        drop(all.drain(lines.clone()))
                    }));
                }
            }
            1 => {
                for line in longest.into_iter().filter(|&line| width(line) > 1) {
                    for places in effort.pieces(width(line)).map(|piece| piece.of(width(line))) {
                        steps.extend(self.droppings(line, &[places.len()], move |all| {
                            let kept = token::tokens(&all[line])
                                .enumerate()
                                .filter(|(at, _)| !places.contains(at));
                            all[line] =
                                kept.map(|(_, token)| token).collect::<Vec<_>>().join(&b' ');
                        }));
                    }
                }
            }
            2 => {
                for line in longest.into_iter().filter(|&line| self.numbers(line).next().is_none())
                {
                    for places in
                        effort.pieces(self.0[line].len()).map(|piece| piece.of(self.0[line].len()))
                    {
                        steps.extend(self.droppings(line, &[places.len()], move |all| {
                            let end = places.end.min(all[line].len());
                            all[line].drain(places.start.min(end)..end);
                        }));
                    }
                }
            }
            3 => {
                for (line, place, old) in
                    (0..self.0.len()).flat_map(|line| self.numbers(line)).take(effort.0)
                {
                    let lower =
                        |new| self.step(move |all| all[line] = with_token(&all[line], place, new));
                    steps.extend(ladder(old, 1).into_iter().map(lower));
                }
            }
            _ => return None,
        }
        Some(steps)
    }
}
