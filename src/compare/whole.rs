//! Comparisons that need all of an output at once. Each gives the credit, from 0 to 1.

use bstr::ByteSlice;
use itertools::Itertools;

use super::spacing::{is_line_break, is_space};
use super::{number, value};
use crate::model::{Comparison, Layout, Tolerance, WholeCheck};

fn tokens(text: &[u8]) -> Vec<&[u8]> {
    text.split(|&byte| is_space(byte)).filter(|token| !token.is_empty()).collect()
}

fn filled_lines(text: &[u8]) -> Vec<&[u8]> {
    text.split(|&byte| is_line_break(byte)).filter(|line| !line.is_empty()).collect()
}

fn tokens_by_line(text: &[u8]) -> Vec<Vec<&[u8]>> {
    let mut lines: Vec<_> = text.lines().map(tokens).collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    lines
}

fn trimmed_lines(text: &[u8], skips_empty: bool) -> Vec<&[u8]> {
    let lines =
        text.split(|&byte| is_line_break(byte)).filter(|line| !skips_empty || !line.is_empty());
    lines.map(|line| line.trim_end_with(is_blank)).collect()
}

fn is_blank(letter: char) -> bool {
    u8::try_from(letter).is_ok_and(is_space)
}

fn have_same_numbers(answer: &[u8], output: &[u8], tolerance: Tolerance) -> bool {
    let blank_lines = |text| {
        let is_blank = |line: &&[u8]| line.iter().all(|&byte| is_space(byte));
        filled_lines(text).iter().positions(is_blank).collect_vec()
    };
    let rules =
        Comparison { layout: Layout::Lines, ignore_case: false, tolerance: Some(tolerance) };
    blank_lines(answer) == blank_lines(output) && super::matches(answer, output, rules)
}

fn have_same_decimals(answer: &[u8], output: &[u8]) -> bool {
    let decimals =
        |line: &[u8]| tokens(line).into_iter().map(number::exactly).collect::<Option<Vec<_>>>();
    let [wanted, got] =
        [answer, output].map(|text| text.trim().lines().map(<[u8]>::trim).collect_vec());
    let is_same = |(wanted, got): (&[u8], &[u8])| {
        wanted == got || decimals(wanted).is_some_and(|own| Some(own) == decimals(got))
    };
    wanted.len() == got.len() && wanted.into_iter().zip(got).all(is_same)
}

fn with_plain_yes_and_no(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    tokens(text).into_iter().map(|token| {
        [&b"yes"[..], b"no"]
            .into_iter()
            .find(|word| word.eq_ignore_ascii_case(token))
            .unwrap_or(token)
    })
}

fn sorted_lines(text: &[u8]) -> Vec<Vec<&[u8]>> {
    filled_lines(text).into_iter().map(tokens).sorted_unstable().collect()
}

fn letter_counts(text: &[u8]) -> [usize; 256] {
    let mut counts = [0; 256];
    for byte in text.iter().filter(|&&byte| !is_space(byte)) {
        counts[usize::from(byte.to_ascii_lowercase())] += 1;
    }
    counts
}

fn line_count(answer: &[u8], output: &[u8]) -> f64 {
    let (wanted, got) = (filled_lines(answer), filled_lines(output));
    let pairs = wanted.iter().zip(&got);
    let right = pairs.filter(|(one, other)| one.trim_with(is_blank) == other.trim_with(is_blank));
    let right = right.count();
    match wanted.len() {
        lines if got.len() > lines => 0.0,
        0 => 1.0,
        lines => right as f64 / lines as f64,
    }
}

fn line_points(wanted: &[&[u8]], got: &[&[u8]], points: &[f64]) -> Result<f64, String> {
    let (lines, known) = (wanted.len(), points.len());
    if lines != known {
        return Err(format!(
            "the answer has {lines} lines, and the checker has points for {known}"
        ));
    }
    let right = wanted.iter().zip(got).zip(points).filter(|((wanted, got), _)| wanted == got);
    Ok(right.map(|(_, points)| points).sum::<f64>() / points.iter().sum::<f64>())
}

/// An error is the answer's fault.
pub(crate) fn credit(check: &WholeCheck, answer: &[u8], output: &[u8]) -> Result<f64, String> {
    let is_same = match check {
        WholeCheck::Anything => true,
        WholeCheck::TokensByLine => tokens_by_line(answer) == tokens_by_line(output),
        &WholeCheck::TrimmedLines { skips_empty } => {
            trimmed_lines(answer, skips_empty) == trimmed_lines(output, skips_empty)
        }
        &WholeCheck::Numbers(tolerance) => have_same_numbers(answer, output, tolerance),
        WholeCheck::Decimals => have_same_decimals(answer, output),
        WholeCheck::AnyYesAndNo => with_plain_yes_and_no(answer).eq(with_plain_yes_and_no(output)),
        &WholeCheck::Value(tolerance) => value::objection(answer, output, tolerance).is_none(),
        WholeCheck::SortedLines => sorted_lines(answer) == sorted_lines(output),
        WholeCheck::SortedTokens => {
            tokens(answer).iter().counts() == tokens(output).iter().counts()
        }
        WholeCheck::Letters => letter_counts(answer) == letter_counts(output),
        WholeCheck::LineCount => return Ok(line_count(answer, output)),
        WholeCheck::LinePoints { points, needs_all } => {
            let (wanted, got) = (filled_lines(answer), filled_lines(output));
            let credit = line_points(&wanted, &got, points)?;
            return Ok(if *needs_all && got.len() != wanted.len() { 0.0 } else { credit });
        }
    };
    Ok(f64::from(is_same))
}
