//! Rules on an output: by the checkers if there are any, or by comparing it with the answer.

use std::io::Read;

use anyhow::{Context, Result, anyhow};
use bstr::ByteSlice;

use super::{Referee, SHORT_LINES, SHORT_SIZE, Trial, whole_if_short};
use crate::compare::{self, Mismatch, value, whole};
use crate::model::scoring::Credit;
use crate::model::{CaseResult, Comparison, Evidence, Layout, Verdict, WholeCheck, text};

const KEPT: usize = Evidence::KEPT;

/// Remembers the start of what is read through it.
struct Remembering<'a> {
    source: &'a mut dyn Read,
    start: Vec<u8>,
}

impl Read for Remembering<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.start.extend(&buffer[..length.min(KEPT - self.start.len())]);
        Ok(length)
    }
}

/// The first prompt of an output that is right without its prompts: words that end in `:`, `?`, `>`
/// or `=`, and that the answer lacks.
fn prompt_in(output: &[u8], answer: &[u8], rules: Comparison) -> Option<String> {
    let (mut rest, mut prompts) = (Vec::new(), Vec::new());
    for piece in output.split_inclusive(|byte| b":?>=\n".contains(byte)) {
        let words = piece.trim_ascii();
        let has_mark = words.last().is_some_and(|last| b":?>=".contains(last));
        let asks = ["enter ", "input ", "please ", "press ", "type "]
            .iter()
            .any(|word| words.to_ascii_lowercase().starts_with_str(word));
        if (has_mark || asks) && !answer.contains_str(words) {
            prompts.push(words)
        } else {
            rest.extend(piece)
        }
    }
    let first = prompts.first().filter(|_| {
        compare::matches(answer, &rest, Comparison { layout: Layout::Tokens, ..rules })
    })?;
    Some(text::clipped(first, 40))
}

fn wrong_answer(mismatch: Mismatch) -> CaseResult {
    let mut result = CaseResult::because(Verdict::Wa, mismatch.message);
    let evidence = result.evidence();
    (evidence.position, evidence.diff) = (Some(mismatch.position), Some(mismatch.diff));
    result
}

impl Referee<'_> {
    pub(super) fn asks_checkers(&self, trial: &Trial) -> bool {
        !self.checkers.is_empty() && (trial.answer.is_some() || self.spec.no_answers)
    }

    /// What the checkers or the comparison say of an output. With `input`, a solver explains it.
    pub(super) fn rule_on(
        &self,
        trial: &Trial,
        output: &mut dyn Read,
        input: Option<&[u8]>,
    ) -> Result<CaseResult> {
        if self.asks_checkers(trial) {
            return self.run_checkers(trial, output);
        }
        let has_checker = !self.checkers.is_empty();
        let Some(answer) = trial.answer else { return unchecked(trial, output, has_checker) };
        let cannot = || format!("cannot check an output against {}", answer.name());
        let expected = || answer.open_as_answer(self.spec);
        if let Some(check) = &trial.setup.whole_check {
            return compare_whole(check, &mut expected()?, output).with_context(cannot);
        }
        let rules = trial.setup.comparison;
        let mut output = Remembering { source: output, start: Vec::new() };
        let mismatch = compare::compare(expected, &mut output, rules).with_context(cannot)?;
        let Some(mut mismatch) = mismatch else { return Ok(CaseResult::new(Verdict::Ac)) };
        let mut start = Vec::new();
        expected()?.take(KEPT as u64).read_to_end(&mut start).with_context(cannot)?;
        if output.start.len() < KEPT
            && let Some(prompt) = prompt_in(&output.start, &start, rules)
        {
            mismatch.message += &format!(
                " (the answer is right apart from the prompt `{prompt}`; print only the answer, or for Python's input give --ignore-prompts)"
            );
        }
        let drawing = (self.spec.solver.zip(input))
            .and_then(|(solver, input)| solver.explain(input, Some(mismatch.answer_line)).ok());
        let mut result = wrong_answer(mismatch);
        result.evidence().note_output(&output.start, trial.setup.is_sample(trial.name));
        result.evidence().explanation =
            drawing.and_then(|drawing| whole_if_short(drawing.as_bytes()));
        Ok(result)
    }
}

/// The ruling on a case that has no answer.
fn unchecked(trial: &Trial, output: &mut dyn Read, has_checker: bool) -> Result<CaseResult> {
    let mut message = format!("{} has no answer file", trial.input.name());
    if has_checker {
        message += ", so the checker did not run; give --no-answers if it needs none";
    }
    let (mut result, mut start) = (CaseResult::because(Verdict::Unchecked, message), Vec::new());
    output.take(SHORT_SIZE.0).read_to_end(&mut start)?;
    result.evidence().output = text::head(&start, SHORT_LINES);
    Ok(result)
}

fn compare_whole(
    check: &WholeCheck,
    answer: &mut dyn Read,
    output: &mut dyn Read,
) -> Result<CaseResult> {
    let (mut expected, mut got) = (Vec::new(), Vec::new());
    answer.read_to_end(&mut expected)?;
    output.read_to_end(&mut got)?;
    if let &WholeCheck::Value(tolerance) = check {
        let wrong = |why| CaseResult::because(Verdict::Wa, why);
        return Ok(value::objection(&expected, &got, tolerance)
            .map_or(CaseResult::new(Verdict::Ac), wrong));
    }
    let credit = whole::credit(check, &expected, &got).map_err(|why| anyhow!(why))?;
    if credit == 1.0 {
        return Ok(CaseResult::new(Verdict::Ac));
    }
    let mut mismatch = None;
    if !matches!(check, WholeCheck::SortedLines | WholeCheck::SortedTokens | WholeCheck::Letters) {
        let tolerance = if let &WholeCheck::Numbers(own) = check { Some(own) } else { None };
        for layout in [Layout::Exact, Layout::Lines] {
            let rules = Comparison { layout, ignore_case: false, tolerance };
            mismatch = compare::compare(|| Ok(&expected[..]), &mut &got[..], rules)?.or(mismatch);
        }
    }
    let unordered =
        || CaseResult::because(Verdict::Wa, "the output is not the answer in any order");
    let mut result = mismatch.map_or_else(unordered, wrong_answer);
    if result.evidence().diff.is_none() {
        got.truncate(SHORT_SIZE.0 as usize);
        result.evidence().output = text::head(&got, SHORT_LINES);
    }
    if credit > 0.0 {
        result.credit = Credit::Fraction(credit);
        // Of these two, DMOJ calls only the one with points for each line a pass.
        if matches!(check, WholeCheck::LinePoints { .. }) {
            result.verdict = Verdict::Ac;
        }
    }
    Ok(result)
}
