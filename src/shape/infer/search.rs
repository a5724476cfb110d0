//! Searches skeletons, cheapest first, for one that takes every line of every sample.
//!
//! A cost is roughly how much a statement would have to say. What a skeleton leaves unexplained, such
//! as lines of any width or a list without a count, costs most.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::Corpus;
use super::pattern::{Context, Layout, usual_counts};
use super::sample::{HEAD, Line, Sample};
use super::skeleton::{Fit, MOST_STEPS, Step, close_of, in_sight};
use crate::shape::{Expr, FieldId, Length, Word, token};
use itertools::Itertools;

const LINE: u32 = 10;
const REPEAT: u32 = 4;
const SENTINEL: u32 = 4;
/// It takes any lines of one width, also where counts would explain them.
const SENTINEL_OF_LINES: u32 = 32;
const CONSTANT: u32 = 30;
const TO_THE_END: u32 = 36;
const LOOSE_TO_THE_END: u32 = 60;
const MOST_NESTING: usize = 3;
/// How many guesses that stand at the same lines are taken further.
const RIVALS: u32 = 4;
const POOL_DEPTH: usize = 12;

struct Guess {
    steps: Vec<Step>,
    /// The repeats among them that are not closed.
    open: Vec<usize>,
    ends: Vec<Option<usize>>,
    /// The tokens that may be counts from here on.
    counts: Vec<FieldId>,
}

fn counts_in(step: &Step) -> Vec<FieldId> {
    if let Step::Open(Length::Counted(count)) = step { count.fields() } else { Vec::new() }
}

/// The tokens of the lines in sight after `steps` that are counts wherever they were seen.
fn counts_after(steps: &[Step], fit: &Fit, layouts: &[Option<Layout>]) -> Vec<FieldId> {
    let mut counts = Vec::new();
    for step in in_sight(steps).0.into_iter().tail(4) {
        let Some([(None, pattern)]) = layouts[step].as_ref().map(|layout| &layout.forms[..]) else {
            continue;
        };
        let is_count = |at: &usize| fit.pools[step].iter().all(|seen| seen.line.counts[*at] >= 0);
        counts.extend((0..pattern.head.min(HEAD)).filter(is_count).map(|at| step * HEAD + at));
    }
    counts
}

/// The layout of each line step, and the counts that each step uses.
pub(super) fn layouts<'a>(steps: &[Step], fit: &Fit<'a>) -> Option<Vec<Option<Layout<'a>>>> {
    let of_repeats: Vec<_> = steps.iter().flat_map(counts_in).collect();
    let (mut layouts, mut used, mut nesting) = (Vec::new(), Vec::new(), 0);
    for (step, known) in steps.iter().enumerate() {
        used.extend(counts_in(known));
        nesting += i32::from(matches!(known, Step::Open(_))) - i32::from(*known == Step::Close);
        if *known != Step::Line {
            layouts.push(None);
            continue;
        }
        let own = of_repeats.iter().filter(|&count| count / HEAD == step);
        let least_head = own.map(|count| count % HEAD + 1).max().unwrap_or(0);
        let counts = &counts_after(&steps[..step], fit, &layouts);
        let is_alone = step > 0 && matches!(steps[step - 1..], [Step::Open(_), _, Step::Close, ..]);
        let context =
            Context { step, counts, used: &used, least_head, is_repeated: nesting > 0, is_alone };
        let layout = context.layout(&fit.pools[step])?;
        used.extend(counts_in_layout(&layout));
        layouts.push(Some(layout));
    }
    Some(layouts)
}

fn counts_in_layout(layout: &Layout) -> Vec<FieldId> {
    let lists = layout.forms.iter().filter_map(|(_, pattern)| pattern.list.as_ref());
    lists.flat_map(|(length, _)| counts_in(&Step::Open(length.clone()))).collect()
}

pub(super) fn is_loose(layouts: &[Option<Layout>]) -> bool {
    layouts.iter().flatten().flat_map(|layout| &layout.forms).any(|(_, pattern)| pattern.is_loose)
}

fn cost(steps: &[Step], layouts: &[Option<Layout>], samples: usize) -> u32 {
    let (mut cost, mut used) = (0, Vec::new());
    for (at, step) in steps.iter().enumerate() {
        if let Some(layout) = &layouts[at] {
            cost += LINE + layout.cost;
            used.extend(counts_in_layout(layout));
        }
        let Step::Open(length) = step else { continue };
        let close = close_of(steps, at);
        cost += REPEAT + u32::from(close != Some(at + 2));
        cost += match (length, close) {
            (Length::Counted(count), _) if !count.is_constant() => {
                let fields = count.fields();
                let form = usual_counts(&fields).into_iter().find(|(usual, _)| usual == count);
                // Counts are mostly used once each, and in the order in which they stand.
                let is_again = fields.iter().any(|field| used.contains(field));
                let is_late =
                    used.iter().any(|other| other / HEAD == fields[0] / HEAD && *other > fields[0]);
                used.extend(fields);
                form.map_or(0, |(_, cost)| cost) + 2 * u32::from(is_again) + u32::from(is_late)
            }
            (Length::Until(_), Some(close)) if close == at + 2 => SENTINEL_OF_LINES,
            (Length::Until(_), _) => SENTINEL,
            // These are charged late, or every cheaper guess would be tried before their bodies.
            (_, None) => 0,
            (Length::Counted(_), _) => CONSTANT + if samples == 1 { 15 } else { 0 },
            (_, Some(close)) => {
                let looseness = if is_loose(&layouts[at..close]) { LOOSE_TO_THE_END } else { 0 };
                TO_THE_END + 8 * samples.min(8) as u32 + looseness
            }
        };
    }
    cost
}

/// The lines that may end a list: the last of every sample, and usual marks that every sample has.
fn sentinels(samples: &[Sample]) -> Vec<Vec<Word>> {
    const MARKS: [&[u8]; 9] = [b"0", b"-1", b"0.0", b"#", b"*", b"END", b"end", b"STOP", b"***"];
    let is_usual = |line: &&Line| {
        line.width <= HEAD && token::tokens(line.text).all(|token| MARKS.contains(&token))
    };
    let words = |line: &Line| token::tokens(line.text).map(Word::from).collect_vec();
    let mut ends = samples.iter().map(|sample| sample.last().map(words));
    let last = if samples.len() > 1 { ends.all_equal_value().ok().flatten() } else { None };
    let usual = samples[0].iter().rev().take(2000).filter(is_usual).map(words);
    let is_everywhere = |mark: &Vec<Word>| {
        let has_mark = |lines: &Sample| lines.iter().any(|line| token::are(line.text, mark));
        mark.is_empty() || samples.iter().all(has_mark)
    };
    last.into_iter().chain(usual).unique().take(4).filter(is_everywhere).collect()
}

#[derive(Default)]
struct Guesser<'a> {
    samples: &'a [Sample<'a>],
    sentinels: Vec<Vec<Word>>,
    guesses: Vec<Guess>,
    queue: BinaryHeap<Reverse<(u32, usize)>>,
    best: Option<(u32, Vec<Step>)>,
    work: usize,
}

impl Guesser<'_> {
    /// What `measure` says of the rest of every sample, if it is the same for all.
    fn common(&self, guess: &Guess, measure: impl Fn(&[Line]) -> usize) -> Option<usize> {
        let rests = self.samples.iter().zip(&guess.ends);
        let rests = rests.filter_map(|(sample, end)| Some(&sample[(*end)?..]));
        rests.map(measure).all_equal_value().ok()
    }

    /// The numbers of lines that may be fixed: all that are left, or those like the next.
    fn constants(&self, guess: &Guess) -> Vec<usize> {
        let look = |line: &Line| {
            let is_one_word = line.width == 1 && line.are_words[0];
            (line.width, line.are_words, is_one_word.then_some(line.text.len()))
        };
        let run = self.common(guess, |lines| {
            lines.iter().take(1000).take_while(|line| look(line) == look(&lines[0])).count()
        });
        let most = if self.samples.len() < 3 { 10 } else { 100 };
        let constants = run.into_iter().chain(self.common(guess, |lines| lines.len()));
        constants.dedup().filter(|constant| (2..=most).contains(constant)).collect()
    }

    fn continuations(&self, guess: &Guess) -> Vec<Vec<Step>> {
        let open = &guess.open;
        let counted = |count: usize| Length::Counted(Expr::whole(count as i128));
        let mut uncounted: Vec<_> = self.sentinels.iter().cloned().map(Length::Until).collect();
        if open.is_empty() {
            uncounted.push(Length::ToTheEnd);
        }
        let usual =
            usual_counts(&guess.counts).into_iter().map(|(count, _)| Length::Counted(count));
        let of_lines =
            usual.chain(self.constants(guess).into_iter().map(counted)).chain(uncounted.clone());
        let mut all = vec![vec![Step::Line]];
        all.extend(of_lines.map(|length| vec![Step::Open(length), Step::Line, Step::Close]));
        if open.len() < MOST_NESTING - 1 {
            let is_whole = open.is_empty() && self.samples.len() > 2;
            let left =
                if is_whole { self.common(guess, |lines| lines.len()).unwrap_or(0) } else { 0 };
            let fixed = (2..=10).filter(|rounds| left > *rounds && left % rounds == 0);
            let plain = guess.counts.iter().map(|&count| Length::Counted(Expr::Field(count)));
            let of_blocks = plain.chain(uncounted).chain(fixed.map(counted));
            all.extend(of_blocks.map(|length| vec![Step::Open(length)]));
        }
        if open.last().is_some_and(|start| guess.steps.len() > start + 2) {
            all.push(vec![Step::Close]);
        }
        all
    }

    fn is_beaten(&self, cost: u32) -> bool {
        self.best.as_ref().is_some_and(|(best, _)| cost >= *best)
    }

    fn consider(&mut self, steps: Vec<Step>) {
        self.work += 50;
        let Some(fit) = Fit::of(&steps, self.samples, POOL_DEPTH, &mut self.work) else { return };
        let Some(layouts) = layouts(&steps, &fit) else { return };
        let cost = cost(&steps, &layouts, self.samples.len());
        if self.is_beaten(cost) || fit.ends.iter().all(Option::is_none) {
            return;
        }
        let mut ends = self.samples.iter().zip(&fit.ends);
        let is_at_end = ends.all(|(sample, end)| *end == Some(sample.len()));
        let (_, open) = in_sight(&steps);
        if is_at_end && open.is_empty() {
            self.best = Some((cost, steps));
        } else if steps.len() + 3 <= MOST_STEPS {
            self.queue.push(Reverse((cost, self.guesses.len())));
            let counts = counts_after(&steps, &fit, &layouts);
            self.guesses.push(Guess { steps, open, ends: fit.ends, counts });
        }
    }
}

/// `most_work` is in lines followed. It is counted, not timed, so that the result is the same everywhere.
pub(super) fn simplest(samples: &[Sample], most_work: usize, corpus: &Corpus) -> Option<Vec<Step>> {
    if samples.iter().all(Vec::is_empty) {
        return None;
    }
    let mut search = Guesser { samples, sentinels: sentinels(samples), ..Guesser::default() };
    let mut visits: HashMap<_, u32> = HashMap::new();
    search.consider(Vec::new());
    while let Some(Reverse((cost, at))) = search.queue.pop() {
        if search.work > most_work || search.is_beaten(cost) {
            break;
        }
        let guess = &search.guesses[at];
        let (steps, open) = (guess.steps.clone(), &guess.open);
        let outside = format!("{:?}", &steps[..open.last().map_or(0, |start| start + 1)]);
        let rivals = visits.entry((guess.ends.clone(), outside)).or_default();
        *rivals += 1;
        if *rivals <= RIVALS {
            for more in search.continuations(guess) {
                corpus.go_on()?;
                search.consider([&steps[..], &more].concat());
            }
        }
    }
    let (cost, steps) = search.best.unzip();
    let (guesses, work) = (search.guesses.len(), search.work);
    log::debug!("the shape: {guesses} guesses, {work} lines followed, cost {cost:?}");
    steps
}
