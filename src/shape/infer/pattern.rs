//! The cheapest layout for the lines of one step. Costs are in the units of `search`.

use std::collections::BTreeMap;

use super::sample::{HEAD, Line, is_word};
use super::skeleton::Seen;
use crate::shape::expr::Operator;
use crate::shape::{Expr, FieldId, Length};
use itertools::Itertools;

const FIELD: u32 = 2;
const LIST: u32 = 3;
const WIDE: u32 = 15;
/// Numbers in some lines, and words in others.
const MIXED: u32 = 15;
/// Decimals in only some lines, which may be counts among reals.
const SOME_REALS: u32 = 8;
const RAGGED: u32 = 25;
/// Many lines of numbers in any width are mostly several lists, taken for one.
const RAGGED_NUMBERS: u32 = 60;
const BLOCKS_UNEXPLAINED: u32 = 100;
/// A group or a tail that one longer list would explain as well.
const JUST_LONGER: u32 = 8;
/// A command that is only a number is more likely the count of what follows.
const BARE_NUMBER: u32 = 12;
const MOST_FORMS: usize = 12;

/// Single tokens, then perhaps a list of groups of tokens, then single tokens.
#[derive(Clone, Default)]
pub(super) struct Pattern {
    pub head: usize,
    pub list: Option<(Length, usize)>,
    pub tail: usize,
    pub cost: u32,
    /// Something about its lines is not explained.
    pub is_loose: bool,
}

/// Either one pattern, or one for each first word.
pub(super) struct Layout<'a> {
    pub forms: Vec<(Option<&'a [u8]>, Pattern)>,
    pub cost: u32,
}

pub(super) struct Context<'a> {
    pub step: usize,
    /// The tokens of earlier lines that may be counts.
    pub counts: &'a [FieldId],
    /// Those that are counts already.
    pub used: &'a [FieldId],
    /// So many of its own tokens are counts of later lines.
    pub least_head: usize,
    pub is_repeated: bool,
    /// It is all of its repeat.
    pub is_alone: bool,
}

/// The ways in which counts are usually stated, each with what it costs beyond a plain one.
pub(super) fn usual_counts(counts: &[FieldId]) -> Vec<(Expr, u32)> {
    let mut all = Vec::new();
    for (scale, offset, cost) in
        [(1, 0, 0), (1, -1, 4), (1, 1, 6), (2, 0, 6), (3, 0, 9), (2, 1, 10), (2, -1, 10)]
    {
        all.extend(counts.iter().map(|&count| (Expr::Field(count).linear(scale, offset), cost)));
    }
    for (one, other) in counts.iter().copied().map(Expr::Field).tuple_windows() {
        all.push((one.joined(Operator::Multiply, other), 7));
    }
    all
}

/// Lengths that change from row to row, as in a triangle.
pub(super) fn sloping_counts(counts: &[FieldId]) -> Vec<(Expr, u32)> {
    let rising =
        [(1, 0), (1, -1), (1, 1), (2, -1)].map(|(scale, offset)| Expr::Place.linear(scale, offset));
    let left =
        counts.iter().map(|&count| Expr::Field(count).joined(Operator::Subtract, Expr::Place));
    let falling = left.flat_map(|left| [left.clone(), left.linear(1, 1)]);
    rising.into_iter().chain(falling).map(|count| (count, 8)).collect()
}

/// Whether the places of a group have values of one size, so that it is just a longer list.
fn are_alike(pool: &[&Seen], head: usize, group: usize) -> bool {
    let highest = |place: usize| {
        let counts =
            pool.iter().flat_map(|seen| seen.line.counts.iter().skip(head + place).step_by(group));
        counts.max().map_or(0, |&count| i64::from(count).max(0))
    };
    (1..group).all(|place| highest(0).max(highest(place)) <= 3 * highest(0).min(highest(place)))
}

fn narrowest(pool: &[&Seen]) -> usize {
    pool.iter().map(|seen| seen.line.width).min().unwrap_or(0)
}

/// Whether all lines have the same token at this place from their ends.
fn end_alike(pool: &[&Seen], at: usize) -> bool {
    pool.iter().map(|seen| seen.line.token_from_end(at)).all_equal()
}

impl Pattern {
    fn with_kinds_counted(mut self, pool: &[&Seen]) -> Self {
        let group = self.list.as_ref().map_or(0, |(_, group)| *group);
        for column in 0..(self.head + group).min(HEAD) {
            let step = if column < self.head { HEAD } else { group };
            let mut are_words = pool.iter().flat_map(|seen| {
                let end = seen.line.width.saturating_sub(self.tail).min(HEAD);
                seen.line.are_words[..end].iter().skip(column).step_by(step).copied()
            });
            if !are_words.all_equal() {
                self.cost += MIXED;
                self.is_loose = true;
            }
            let mut has_points = pool.iter().map(|seen| seen.line.token(column).contains(&b'.'));
            if column < self.head && !has_points.all_equal() {
                self.cost += SOME_REALS;
            }
        }
        self.cost += FIELD * (self.head + self.tail + group.saturating_sub(1)) as u32;
        self
    }
}

impl Context<'_> {
    /// Two small numbers that differ are more likely an edge than a row of a narrow matrix.
    fn has_edges(&self, pool: &[&Seen]) -> bool {
        let is_edge = |seen: &&Seen, count: FieldId| {
            let [from, to, ..] = seen.line.counts;
            from != to && from.min(to) >= 0 && from.max(to) <= seen.count(count)
        };
        self.is_repeated
            && (pool.len() > 10
                || pool
                    .iter()
                    .map(|seen| (seen.run(self.step), &seen.line.counts[..2]))
                    .all_unique())
            && self.counts.iter().any(|&count| pool.iter().all(|seen| is_edge(seen, count)))
    }

    /// Whether every other line is the length of the next, as in tests of a count and a row of digits.
    fn has_lengths(&self, pool: &[&Seen]) -> bool {
        let is_length = |pair: &&[Line]| {
            pair[0].width == 1 && pair[0].counts[0] as usize == pair[1].token(0).len()
        };
        [true, false].into_iter().any(|is_first| {
            let pairs = pool.iter().filter_map(|seen| seen.pair(self.step, is_first)).collect_vec();
            pairs.len() > 1
                && pairs.iter().all(is_length)
                && pairs.iter().any(|pair| pair[0].counts[0] > 1)
                && pool.len() > 2
        })
    }

    /// The patterns with a list whose count explains every line. `width` is that of all, if they agree.
    fn counted(&self, pool: &[&Seen], least_head: usize, width: Option<usize>) -> Vec<Pattern> {
        let mut found = Vec::new();
        for head in least_head..=narrowest(pool).min(least_head.max(4)) {
            // In narrow lines of one width, the first number may match by chance.
            let own = if width.is_none_or(|width| width > 5) { 0..head } else { 0..0 };
            let own = own.rev().map(|at| self.step * HEAD + at);
            let mut counts = usual_counts(&own.chain(self.counts.iter().copied()).collect_vec());
            if self.is_repeated && width.is_none() {
                counts.extend(sloping_counts(self.counts));
            }
            for (count, cost) in counts {
                let first = pool[0].value_of(&count);
                for (group, tail) in [(1, 0), (2, 0), (3, 0), (1, 1)] {
                    let fits = |seen: &Seen, rows: i128| {
                        let needed = (head + tail) as i128 + group as i128 * rows;
                        rows >= 0 && seen.line.width as i128 == needed
                    };
                    if !fits(pool[0], first)
                        || !pool.iter().all(|seen| fits(seen, seen.value_of(&count)))
                    {
                        continue;
                    }
                    let mut cost = LIST + cost + self.doubt(pool, &count, width);
                    if width.is_some() {
                        cost += 3 * (head + tail + group - 1 - least_head) as u32;
                    }
                    if group > 1 && are_alike(pool, head, group) || tail > 0 && !end_alike(pool, 0)
                    {
                        cost += JUST_LONGER;
                    }
                    let list = Some((Length::Counted(count.clone()), group));
                    found.push(Pattern { head, list, tail, cost, is_loose: false });
                }
            }
        }
        found
    }

    /// What a count costs that is used already, or that may fit short lines by chance.
    fn doubt(&self, pool: &[&Seen], count: &Expr, width: Option<usize>) -> u32 {
        let is_used = count.fields().iter().any(|field| self.used.contains(field));
        let is_narrow = self.is_repeated && width.is_some_and(|width| width <= 3);
        if is_narrow && (is_used || self.has_edges(pool)) { 4 } else { u32::from(is_used) }
    }

    fn ragged(&self, pool: &[&Seen], least_head: usize) -> Pattern {
        let narrowest = narrowest(pool);
        let longest_tail =
            if pool.len() > 2 { narrowest.saturating_sub(least_head).min(3) } else { 0 };
        let tail = (1..=longest_tail).find(|tail| end_alike(pool, tail - 1)).unwrap_or(0);
        let stands_apart = |at: &usize| {
            let mut longer = pool.iter().filter(|seen| seen.line.width > at + 1 + tail);
            longer.all(|seen| seen.line.are_words[*at] != is_word(seen.line.token_from_end(tail)))
        };
        let last_apart = (0..(narrowest - tail).min(3)).rfind(stands_apart);
        let head = last_apart.map_or(0, |at| at + 1).max(least_head);
        let has_words = pool.iter().any(|seen| seen.line.has_words());
        let cost = if self.is_repeated && !has_words { RAGGED_NUMBERS } else { RAGGED };
        Pattern { head, list: Some((Length::RestOfLine(tail), 1)), tail, cost, is_loose: true }
    }

    fn pattern(&self, pool: &[&Seen], least_head: usize) -> Pattern {
        let width = pool.iter().map(|seen| seen.line.width).all_equal_value().ok();
        let plain = match width {
            Some(head @ ..HEAD) => Pattern { head, ..Pattern::default() },
            Some(width) if pool.len() > 2 => {
                let list = Some((Length::Counted(Expr::whole((width - least_head) as i128)), 1));
                Pattern { head: least_head, list, cost: WIDE, ..Pattern::default() }
            }
            _ => self.ragged(pool, least_head),
        };
        let mut all = vec![plain];
        if width.is_none_or(|width| width >= 2) {
            all.extend(self.counted(pool, least_head, width));
        }
        let all = all.into_iter().map(|pattern| pattern.with_kinds_counted(pool));
        all.min_by_key(|pattern| pattern.cost).unwrap_or_default()
    }

    /// A pattern for each first token, if those are few and look like commands.
    fn forms<'a>(&self, pool: &[&Seen<'a>]) -> Option<Layout<'a>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for seen in pool {
            let is_command = seen.line.are_words[0] || (0..10).contains(&seen.line.counts[0]);
            groups.entry(seen.line.token(0)).or_default().push(*seen);
            let most = if seen.line.are_words[0] { MOST_FORMS } else { 6 };
            if !is_command || seen.line.is_drawn || groups.len() > most {
                return None;
            }
        }
        let forms: Vec<_> =
            groups.into_iter().map(|(key, pool)| (Some(key), self.pattern(&pool, 1))).collect();
        let is_bare_number = |(key, pattern): &&(Option<&[u8]>, Pattern)| {
            pattern.head == 1 && pattern.list.is_none() && !key.is_some_and(is_word)
        };
        let doubt = BARE_NUMBER * forms.iter().filter(is_bare_number).count() as u32;
        let cost = 4 + doubt + forms.iter().map(|(_, pattern)| pattern.cost).sum::<u32>();
        (forms.len() > 1 && forms.iter().all(|(_, pattern)| !pattern.is_loose))
            .then_some(Layout { forms, cost })
    }

    /// Whether lines that one pattern explains are commands all the same, each with its own values.
    fn are_commands(&self, pool: &[&Seen], single: &Pattern, forms: usize) -> bool {
        let highest = |at: usize| pool.iter().map(|seen| seen.line.counts[at]).max().unwrap_or(0);
        let most = if pool.len() < 30 { 2 } else { 4 };
        match &single.list {
            Some((Length::Counted(count), _)) => {
                count.mentions(self.step * HEAD) && highest(0) <= most
            }
            _ if single.head < 2 || pool.len() < forms + 1 => false,
            _ if pool[0].line.are_words[0] => {
                forms <= 6 && pool.len() * 2 >= forms * 3 && !pool[0].line.are_words[1]
            }
            _ => {
                highest(0) <= most
                    && highest(1) > highest(0)
                    && (single.head > 2 || pool.len() >= 30)
                    && !(pool.len() < 30 && self.has_edges(pool))
            }
        }
    }

    pub(super) fn layout<'a>(&self, pool: &[Seen<'a>]) -> Option<Layout<'a>> {
        let pool: Vec<_> = pool.iter().collect();
        let lacks_count =
            |seen: &&Seen| self.least_head > 0 && seen.line.counts[self.least_head - 1] < 0;
        if pool.is_empty() || pool.iter().any(lacks_count) {
            return None;
        }
        let single = self.pattern(&pool, self.least_head);
        let cost = single.cost
            + if has_blocks(&pool, self.counts) || self.is_alone && self.has_lengths(&pool) {
                BLOCKS_UNEXPLAINED
            } else {
                0
            };
        let forms = (self.least_head == 0 && self.is_repeated).then(|| self.forms(&pool)).flatten();
        Some(match forms {
            Some(forms) if single.is_loose && forms.forms.len() * 4 <= pool.len() => {
                Layout { cost: forms.cost.min(cost), ..forms }
            }
            Some(forms) if single.is_loose && forms.cost < cost => forms,
            Some(forms) if self.are_commands(&pool, &single, forms.forms.len()) => {
                Layout { cost, ..forms }
            }
            _ => Layout { forms: vec![(None, single)], cost },
        })
    }
}

/// Whether words of two lengths take turns in long runs, as the rows of several grids do.
fn has_blocks(pool: &[&Seen], counts: &[FieldId]) -> bool {
    let is_one_word = |seen: &&Seen| seen.line.width == 1 && seen.line.are_words[0];
    if pool.len() < 20 || !counts.is_empty() || !pool.iter().all(is_one_word) {
        return false;
    }
    let lengths = pool.iter().map(|seen| seen.line.text.len());
    let runs = lengths.clone().dedup().count();
    lengths.unique().count() == 2 && (pool.len() / 20..=pool.len() / 3).contains(&runs)
}
