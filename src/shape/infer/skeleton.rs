//! A guess at which lines repeat and how often, and the lines that it assigns to each of its steps.
//!
//! Until a shape is built, the field of a count is a token: `step * HEAD + place in the line`.

use super::sample::{HEAD, Line, Sample};
use crate::shape::{Expr, FieldId, Length, token};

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
    place: usize,
}

impl Seen<'_> {
    pub(super) fn count(&self, token: FieldId) -> i32 {
        let line = self.lines.get(self.latest[token / HEAD] as usize);
        line.map_or(-1, |line| line.counts[token % HEAD])
    }

    /// Which run of lines it is in, if it is the one line of a repeat at `step`.
    pub(super) fn run(&self, step: usize) -> (*const Line<'_>, usize) {
        (self.lines.as_ptr(), (self.latest[step] as usize).wrapping_sub(self.place))
    }

    /// Every other line of such a run, with the one after it or the one before it.
    pub(super) fn pair(&self, step: usize, is_first: bool) -> Option<&[Line<'_>]> {
        let start = (self.latest[step] as usize).checked_sub(usize::from(!is_first))?;
        self.lines.get(start..start + 2).filter(|_| self.place % 2 == 1)
    }

    pub(super) fn value_of(&self, count: &Expr) -> i128 {
        count.value(0, &|token| (self.count(token).into(), 0), &|| self.place)
    }
}

/// How a skeleton meets the samples.
pub(super) struct Fit<'a> {
    /// Some of the lines of each step.
    pub pools: Vec<Vec<Seen<'a>>>,
    /// Where each sample stands, unless an open repeat has no rounds in it.
    pub ends: Vec<Option<usize>>,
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
    pools: &'b mut [Vec<Seen<'a>>],
    work: &'b mut usize,
}

/// The step that closes the repeat which the step `start` opens.
pub(super) fn close_of(steps: &[Step], start: usize) -> Option<usize> {
    let mut depth = 0;
    (start..steps.len()).find(|&at| {
        depth +=
            i32::from(matches!(steps[at], Step::Open(_))) - i32::from(steps[at] == Step::Close);
        depth == 0
    })
}

/// The steps that lie in no closed repeat: lines whose counts can be used next, and open repeats.
pub(super) fn in_sight(steps: &[Step]) -> (Vec<usize>, Vec<usize>) {
    let (mut lines, mut open) = (Vec::new(), Vec::new());
    for (at, step) in steps.iter().enumerate() {
        match step {
            Step::Line => lines.push(at),
            Step::Open(_) => open.push(at),
            Step::Close => {
                let start = open.pop();
                lines.retain(|&line| Some(line) < start);
            }
        }
    }
    (lines, open)
}

impl<'a> Fit<'a> {
    /// Adds to `work`, whether the steps fit or not.
    pub(super) fn of(
        steps: &[Step],
        samples: &'a [Sample<'a>],
        depth: usize,
        work: &mut usize,
    ) -> Option<Self> {
        let (mut pools, mut ends) = (vec![Vec::new(); steps.len()], Vec::new());
        let closes = &Vec::from_iter((0..steps.len()).map(|start| close_of(steps, start)));
        for lines in samples {
            let mut follower = Follower {
                steps,
                closes,
                seen: Seen { line: &Line::EMPTY, lines, latest: [0; MOST_STEPS], place: 1 },
                at: 0,
                is_waiting: false,
                depth,
                pooled: [0; MOST_STEPS],
                pools: &mut pools,
                work,
            };
            follower.block(0, 1)?;
            ends.push((!follower.is_waiting).then_some(follower.at.min(lines.len())));
        }
        Some(Self { pools, ends })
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
        *self.work += 1;
        if self.at > self.seen.lines.len() {
            return None;
        }
        self.seen.line = self.seen.lines.get(self.at).unwrap_or(&Line::EMPTY);
        if self.pooled[step] < 3 * self.depth {
            self.pooled[step] += 1;
            self.pools[step].push(self.seen.clone());
            *self.work += 20;
        }
        self.at += 1;
        Some(())
    }

    fn repeat(&mut self, step: usize, length: &Length) -> Option<()> {
        let left = (self.seen.lines.len() + 1).saturating_sub(self.at);
        let rounds = match length {
            Length::Counted(count) => Some(usize::try_from(self.seen.value_of(count)).ok()?),
            _ => None,
        };
        if rounds > Some(left) {
            return None;
        }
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
            let is_in_middle = is_one_line && place == self.depth;
            let skipped = rounds.filter(|_| is_in_middle).unwrap_or(0).saturating_sub(2 * place);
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
                let is_last = token::are(line.map_or(&[], |line| line.text), last);
                self.at += usize::from(is_last);
                (is_last || line.is_some()).then_some(is_last)
            }
            _ => Some(rounds.map_or(line.is_none(), |rounds| place > rounds)),
        }
    }
}
