//! Rules on an output by comparing it with the answer.

use std::io::Read;

use anyhow::{Context, Result, anyhow};
use bstr::ByteSlice;

use super::{Data, Referee, SHORT_LINES, SHORT_SIZE, Trial, whole_if_short};
use crate::compare::{self, Mismatch, whole};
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
    /// With `input`, a built-in solver explains a mismatch.
    pub(super) fn compare(
        &self,
        trial: &Trial,
        answer: Data,
        output: &mut dyn Read,
        input: Option<&[u8]>,
    ) -> Result<CaseResult> {
        let cannot = || format!("cannot check an output against {}", answer.name());
        if let Some(check) = &trial.setup.whole_check {
            return self.compare_whole(check, answer, output).with_context(cannot);
        }
        let (rules, mut output) =
            (trial.setup.comparison, Remembering { source: output, start: Vec::new() });
        let mismatch = compare::compare(|| answer.open(self.spec.raw), &mut output, rules)
            .with_context(cannot)?;
        let Some(mut mismatch) = mismatch else { return Ok(CaseResult::new(Verdict::Ac)) };
        let mut expected = Vec::new();
        answer
            .open(self.spec.raw)?
            .take(KEPT as u64)
            .read_to_end(&mut expected)
            .with_context(cannot)?;
        if let Some(prompt) = (output.start.len() < KEPT)
            .then(|| prompt_in(&output.start, &expected, rules))
            .flatten()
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

    fn compare_whole(
        &self,
        check: &WholeCheck,
        answer: Data,
        output: &mut dyn Read,
    ) -> Result<CaseResult> {
        let (mut expected, mut got) = (Vec::new(), Vec::new());
        answer.open(self.spec.raw)?.read_to_end(&mut expected)?;
        output.read_to_end(&mut got)?;
        let credit = whole::credit(check, &expected, &got).map_err(|why| anyhow!(why))?;
        if credit == 1.0 {
            return Ok(CaseResult::new(Verdict::Ac));
        }
        let mut mismatch = None;
        if !matches!(
            check,
            WholeCheck::SortedLines | WholeCheck::SortedTokens | WholeCheck::Letters
        ) {
            for layout in [Layout::Exact, Layout::Lines] {
                let rules = Comparison { layout, ..Comparison::default() };
                mismatch =
                    compare::compare(|| Ok(&expected[..]), &mut &got[..], rules)?.or(mismatch);
            }
        }
        let mut result = mismatch.map_or_else(
            || CaseResult::because(Verdict::Wa, "the output is not the answer in any order"),
            wrong_answer,
        );
        if result.evidence().diff.is_none() {
            result.evidence().output =
                text::head(&got[..got.len().min(SHORT_SIZE.0 as usize)], SHORT_LINES);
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
}
