//! Gives the checker right answers that have been damaged.
//!
//! A damaged output may be right by chance. So a damage counts only if no problem could allow it, if
//! the statement forbids it, or if the checker lets it pass on every input.

use anyhow::Result;
use itertools::Itertools;

use super::clock::Phase;
use super::examiner::Candidate;
use super::hunt::Hunt;
use super::result::{Gap, GapKind, Probed};
use crate::model::{Verdict, text};
use crate::search::input_tester::refusals;

/// A damage is tried on so many outputs. One that must hit a certain place gets more.
const TRIES: usize = 12;
const TRIES_OF_REPEATS: usize = 300;
const PAIRS: usize = 12;
const LONGEST_ANSWER: usize = 2 << 10;

type Lines = Vec<Vec<String>>;

/// When it shows a fault that the checker accepts it.
#[derive(Clone, Copy, PartialEq)]
enum Wrong {
    Always,
    /// It may be right here and there.
    Mostly,
    /// Only the problem's own rules can tell.
    Perhaps,
}

struct Damage {
    name: &'static str,
    wrong: Wrong,
    /// Each with the input that it answers.
    outputs: Vec<(usize, Lines)>,
}

fn lines_of(answer: &[u8]) -> Option<Lines> {
    let text = str::from_utf8(answer)
        .ok()
        .filter(|text| text.len() <= LONGEST_ANSWER && !text.trim().is_empty())?;
    Some(
        text.trim()
            .lines()
            .map(|line| line.split_whitespace().map(str::to_owned).collect())
            .collect(),
    )
}

fn text_of(lines: &Lines) -> String {
    lines.iter().map(|line| line.join(" ") + "\n").collect()
}

/// With its first number replaced.
fn with_number(lines: &Lines, new: impl Fn(f64) -> String) -> Option<Lines> {
    let mut lines = lines.clone();
    let number = |token: &str| token.parse().ok().filter(|own: &f64| own.is_finite());
    let (value, token) =
        lines.iter_mut().flatten().find_map(|token| Some((number(token)?, token)))?;
    *token = new(value);
    Some(lines)
}

/// Each way to put one of `items` in the place of another, the nearest first.
fn with_repeats<T: Clone + PartialEq>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let places = (1..items.len())
        .flat_map(|gap| (gap..items.len()).flat_map(move |at| [(at - gap, at), (at, at - gap)]));
    places.filter(|&(from, to)| items[from] != items[to]).take(PAIRS).map(|(from, to)| {
        let mut changed = items.to_vec();
        changed[to] = items[from].clone();
        changed
    })
}

/// Of lists in which no right answer has an item twice. The first item or line may be a count.
fn repeats(answers: &[(usize, Lines)]) -> Vec<(usize, Lines)> {
    let all = || answers.iter().map(|(_, lines)| lines);
    let (in_lines, of_lines) = (
        all().flatten().all(|line| line.iter().skip(1).all_unique()),
        all().all(|lines| lines.iter().skip(1).all_unique()),
    );
    let of_one = |(place, lines): &(usize, Lines)| {
        let longest = lines.iter().position_max_by_key(|line| line.len()).filter(|_| in_lines);
        let items = longest.into_iter().flat_map(|at| {
            with_repeats(&lines[at])
                .map(move |line| [&lines[..at], &[line], &lines[at + 1..]].concat())
        });
        let rest = with_repeats(&lines[1..])
            .filter(|_| of_lines)
            .map(|rest| [&lines[..1], &rest].concat());
        items.chain(rest).map(|own| (*place, own)).collect_vec()
    };
    answers.iter().flat_map(of_one).take(TRIES_OF_REPEATS).collect()
}

fn damages(answers: &[(usize, Lines)], forbids_repeats: bool) -> Vec<Damage> {
    let is_refusal = |lines: &Lines| refusals(text_of(lines).as_bytes()) > 0;
    let refusal =
        answers.iter().map(|(_, lines)| lines).find(|lines| lines.len() == 1 && is_refusal(lines));
    let damage = |name, wrong, change: &dyn Fn(&Lines) -> Option<Lines>| {
        let all = answers
            .iter()
            .filter_map(|(place, lines)| Some((*place, change(lines)?)))
            .collect_vec();
        let step = all.len().div_ceil(TRIES).max(1);
        Damage { name, wrong, outputs: all.into_iter().step_by(step).collect() }
    };
    let cut_short = |lines: &Lines| {
        let mut lines = lines.clone();
        lines.last_mut()?.pop();
        lines.iter().any(|line| !line.is_empty()).then_some(lines)
    };
    let wrong_to_repeat = if forbids_repeats { Wrong::Always } else { Wrong::Perhaps };
    vec![
        damage("an empty output", Wrong::Mostly, &|_| Some(Vec::new())),
        damage("an output without its last item", Wrong::Mostly, &cut_short),
        damage("an output with more text after it", Wrong::Always, &|lines| {
            Some([&lines[..], &[vec!["@junk@".into()]]].concat())
        }),
        damage("\"nan\" in the place of a number", Wrong::Always, &|lines| {
            with_number(lines, |_| "nan".into())
        }),
        damage("a number that is far off", Wrong::Mostly, &|lines| {
            with_number(lines, |own| format!("{:.0}", -own.abs() * 3.0 - 1_000_000_007.0))
        }),
        damage(
            "the claim that there is no solution, where there is one",
            Wrong::Always,
            &|lines| refusal.filter(|_| !is_refusal(lines)).cloned(),
        ),
        Damage {
            name: "an output with an item twice",
            wrong: wrong_to_repeat,
            outputs: repeats(answers),
        },
    ]
}

impl Hunt<'_> {
    /// Whether the checker accepts it, or how it fails.
    fn accepts(&self, input: &Candidate, output: &[u8]) -> Result<bool> {
        let ruling = self
            .examiner
            .tester
            .referee
            .judge_output(&self.examiner.trial_of(input), &mut &output[..])?;
        match ruling.verdict {
            Verdict::Je => anyhow::bail!(ruling.message.unwrap_or_default()),
            verdict => Ok(verdict == Verdict::Ac),
        }
    }

    pub(super) fn probe_checker(&self, phase: &Phase) -> Result<Probed> {
        let (tester, mut probed) = (&self.examiner.tester, Probed::default());
        let terms = tester.request.brief.statement.as_ref().map(|(_, statement)| statement.terms());
        let usable =
            self.pool.iter().enumerate().filter(|(_, own)| own.is_cheap() && own.may_be_agreed());
        let answers =
            usable.filter_map(|(place, own)| Some((place, lines_of(own.answer.as_ref()?)?)));
        let answers = answers.filter(|_| !tester.referee.checkers.is_empty()).collect_vec();
        let _activity = self.engine.begin("trying the checker", None);
        for Damage { name, wrong, outputs } in
            damages(&answers, terms.is_some_and(|own| own.wants_distinct_items))
        {
            let results = self.engine.each(&outputs, |(place, lines)| {
                (!phase.is_over())
                    .then(|| self.accepts(&self.pool[*place], text_of(lines).as_bytes()))
            })?;
            let tried = outputs
                .iter()
                .zip(results)
                .filter_map(|(own, result)| Some((own, result?)))
                .collect_vec();
            let passed = tried.iter().filter(|(_, result)| !matches!(result, Ok(false)));
            let is_always = passed.clone().count() == tried.len();
            let shortest = passed
                .min_by_key(|((place, _), result)| (result.is_ok(), self.pool[*place].input.len()));
            probed.refused += usize::from(!tried.is_empty() && shortest.is_none());
            let Some(((place, lines), result)) = shortest else { continue };
            let (what, is_sure) = match result {
                Ok(_) => (
                    format!("accepts {name}"),
                    wrong == Wrong::Always || wrong == Wrong::Mostly && is_always,
                ),
                Err(_) => (format!("fails on {name}"), true),
            };
            if is_sure || wrong == Wrong::Perhaps {
                let message = result
                    .as_ref()
                    .err()
                    .map(|error| text::message(format!("{error:#}").as_bytes()));
                let gap = Gap {
                    output: Some(text_of(lines)),
                    message,
                    is_sure,
                    ..Gap::new(GapKind::Checker, what)
                };
                probed.gaps.push(gap.with_input(&self.pool[*place].input, None));
            }
        }
        Ok(probed)
    }
}
