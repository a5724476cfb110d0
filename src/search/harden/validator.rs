//! Gives the validators inputs that are just outside the statement.

use anyhow::Result;
use itertools::Itertools;

use super::clock::Phase;
use super::result::{Gap, GapKind, Probed};
use crate::execute::Trial;
use crate::problem::CaseSetup;
use crate::search::input_tester::Tester;
use crate::search::{Basis, Description};
use crate::shape::Outside;

/// A valid input with its layout broken in each of the usual ways.
fn malformed(input: &[u8]) -> [(&'static str, Vec<u8>); 3] {
    let text = input.trim_ascii_end();
    let last_line = text.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    let digit = text.iter().position(u8::is_ascii_digit).unwrap_or(0);
    [
        ("has a letter in a number", [&text[..digit], b"x", &text[digit..], b"\n"].concat()),
        ("has a line too many", [text, b"\n", &text[last_line..], b"\n"].concat()),
        ("lacks its last line", text[..last_line].to_vec()),
    ]
}

/// `rules` is what the user says of the inputs, and `setup` is the widest group's. With
/// `is_shape_enforced`, judge itself holds every case to the problem's shape, so the validators need not.
pub(super) fn probe(
    tester: &Tester,
    rules: &Description,
    setup: &CaseSetup,
    is_shape_enforced: bool,
    phase: &Phase,
) -> Result<Probed> {
    let (Tester { engine, referee, jury, .. }, shape, mut probed) =
        (tester, &rules.shape, Probed::default());
    if jury.validators.is_empty() || !tester.is_validated() {
        return Ok(probed);
    }
    let _activity = engine.begin("trying the validators", None);
    let passes = |input: &[u8]| {
        let trial = Trial { setup, ..tester.trial(input, None) };
        (!is_shape_enforced || matches!(referee.misfit(&trial), Ok(None)))
            && jury
                .validators
                .iter()
                .all(|own| matches!(referee.objection(own, &trial, true), Ok(None)))
    };
    // The layout of few samples is only a guess, but for where the numbers are.
    let kinds = if rules.rests_on_few_samples() { 1 } else { usize::MAX };
    let broken = rules.inputs.first().into_iter().flat_map(|input| malformed(input)).take(kinds);
    let broken = broken.filter(|(_, input)| shape.read(input).is_err()).collect_vec();
    let of_layout =
        engine.each(&broken, |(what, input)| (passes(input), what.to_string(), input.clone()))?;
    let makers =
        shape.outside(matches!(rules.basis, Basis::Stated), tester.request.seed).collect_vec();
    let of_facts = engine.each(&makers, |make| {
        let Outside { fact, input } = (!phase.is_over()).then(make)??;
        Some((passes(&input), format!("breaks the rule {fact}"), input))
    })?;
    for (passes, what, input) in of_facts.into_iter().flatten().chain(of_layout) {
        let gap = Gap::new(GapKind::Validator, format!("accepts an input that {what}"));
        probed.refused += usize::from(!passes);
        probed.gaps.extend(passes.then(|| gap.with_input(&input, Some(shape))));
    }
    Ok(probed)
}
