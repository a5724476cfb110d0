//! A guess at which lines repeat and how often, and the lines that it assigns to each of its steps.
//!
//! Until a shape is built, the field of a count is a token: `step * HEAD + place in the line`.

use super::sample::{HEAD, Line, Sample};
use crate::shape::expr::Scope;
use crate::shape::{FieldId, Length, token};

pub(super) const MOST_STEPS: usize = 40;

/// A repeat that is never closed is still being guessed, so only its first round is followed.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    Line,
    Open(Length),
    Close,
}

/// A line, and the lines that it may take counts from.
#[derive(Clone)]
pub(super) struct Seen<'a> {
    pub line: &'a Line<'a>,
    lines: &'a [Line<'a>],
    /// The line that each step took last.
    latest: [u32; MOST_STEPS],
    /// Its round in the innermost repeat, from 1.
    pub place: usize,
}

impl Scope for Seen<'_> {
    fn value(&self, field: FieldId) -> (i128, u32) {
        let line = self.lines.get(self.latest[field / HEAD] as usize);
        (line.map_or(-1, |line| line.counts[field % HEAD]).into(), 0)
    }

    fn place(&self) -> usize {
        self.place
    }
}

/// How a skeleton meets the samples.
pub(super) struct Fit<'a> {
    /// Some of the lines of each step.
    pub pools: Vec<Vec<Seen<'a>>>,
    /// Where each sample stands, unless an open repeat has no rounds in it.
    pub ends: Vec<Option<usize>>,
    pub work: usize,
}

struct Follower<'a, 'b> {
    steps: &'b [Step],
    closes: &'b [Option<usize>],
    seen: Seen<'a>,
    at: usize,
    is_waiting: bool,
    /// How many lines are pooled from each end of a repeat. A sample gives three times that.
    depth: usize,
    pooled: [usize; MOST_STEPS],
    fit: &'b mut Fit<'a>,
}

/// For each step that opens a repeat, the step that closes it.
pub(super) fn closes(steps: &[Step]) -> Vec<Option<usize>> {
    let (mut closes, mut open) = (vec![None; steps.len()], Vec::new());
    for (at, step) in steps.iter().enumerate() {
        match step {
            Step::Open(_) => open.push(at),
            Step::Close => {
                if let Some(start) = open.pop() {
                    closes[start] = Some(at);
                }
            }
            Step::Line => {}
        }
    }
    closes
}

/// The lines whose counts can be used after `steps`.
pub(super) fn visible_lines(steps: &[Step]) -> Vec<usize> {
    let (mut visible, mut starts) = (Vec::new(), Vec::new());
    for (at, step) in steps.iter().enumerate() {
        match step {
            Step::Line => visible.push(at),
            Step::Open(_) => starts.push(visible.len()),
            Step::Close => visible.truncate(starts.pop().unwrap_or(0)),
        }
    }
    visible
}

impl<'a> Fit<'a> {
    /// An error is the work that was done in vain.
    pub(super) fn of(
        steps: &[Step],
        samples: &'a [Sample<'a>],
        depth: usize,
    ) -> Result<Self, usize> {
        let mut fit = Fit { pools: vec![Vec::new(); steps.len()], ends: Vec::new(), work: 0 };
        let closes = &closes(steps);
        for Sample { lines } in samples {
            let seen = Seen { line: &Line::EMPTY, lines, latest: [0; MOST_STEPS], place: 1 };
            let pooled = [0; MOST_STEPS];
            let mut follower = Follower {
                steps,
                closes,
                seen,
                at: 0,
                is_waiting: false,
                depth,
                pooled,
                fit: &mut fit,
            };
            let end = follower
                .block(0, 1)
                .map(|()| (!follower.is_waiting).then_some(follower.at.min(lines.len())));
            fit.ends.push(end.ok_or(fit.work)?);
        }
        Ok(fit)
    }
}

impl Follower<'_, '_> {
    fn block(&mut self, mut step: usize, place: usize) -> Option<()> {
        loop {
            self.seen.place = place;
            step = match self.steps.get(step) {
                None | Some(Step::Close) => return Some(()),
                Some(Step::Line) => self.line(step).map(|()| step + 1)?,
                Some(Step::Open(length)) => {
                    self.repeat(step, length)?;
                    self.closes[step].map_or(self.steps.len(), |close| close + 1)
                }
            }
        }
    }

    /// One empty line may be imagined after the end.
    fn line(&mut self, step: usize) -> Option<()> {
        self.seen.latest[step] = self.at as u32;
        self.fit.work += 1;
        if self.at > self.seen.lines.len() {
            return None;
        }
        self.seen.line = self.seen.lines.get(self.at).unwrap_or(&Line::EMPTY);
        if self.pooled[step] < 3 * self.depth {
            self.pooled[step] += 1;
            self.fit.pools[step].push(self.seen.clone());
            self.fit.work += 20;
        }
        self.at += 1;
        Some(())
    }

    fn repeat(&mut self, step: usize, length: &Length) -> Option<()> {
        let left = (self.seen.lines.len() + 1).saturating_sub(self.at);
        let rounds = match length {
            Length::Counted(count) => Some(
                usize::try_from(count.value(&self.seen, 0)).ok().filter(|&count| count <= left)?,
            ),
            _ => None,
        };
        let is_open = self.closes[step].is_none();
        let is_one_line = self.closes[step] == Some(step + 2);
        let mut place = 1;
        while !self.is_over(length, rounds, place)? {
            let start = self.at;
            self.block(step + 1, place)?;
            if is_open {
                return Some(());
            }
            if self.at == start {
                return None;
            }
            // The middle of a long run of lines is skipped, since only its ends are pooled.
            let skipped = match rounds {
                Some(rounds) if is_one_line && place == self.depth => {
                    rounds.saturating_sub(2 * place)
                }
                _ => 0,
            };
            self.at += skipped;
            place += skipped + 1;
        }
        self.is_waiting |= is_open;
        Some(())
    }

    fn is_over(&mut self, length: &Length, rounds: Option<usize>, place: usize) -> Option<bool> {
        let line = self.seen.lines.get(self.at);
        match length {
            Length::Until(last) => {
                let is_last = token::tokens(line.map_or(&[], |line| line.text))
                    .eq(last.iter().map(|word| &word[..]));
                self.at += usize::from(is_last);
                (is_last || line.is_some()).then_some(is_last)
            }
            _ => Some(rounds.map_or(line.is_none(), |rounds| place > rounds)),
        }
    }
}
