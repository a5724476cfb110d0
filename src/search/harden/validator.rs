//! Gives the validators inputs that are just outside the statement.

use anyhow::Result;
use itertools::Itertools;

use super::clock::Phase;
use super::hunt::Hunt;
use super::result::{Gap, GapKind, Probed};
use crate::search::{Basis, Description};
use crate::shape::Outside;

/// An input with its layout broken in each of the usual ways.
fn malformed(input: &[u8]) -> [(&'static str, Vec<u8>); 3] {
    let text = input.trim_ascii_end();
    let last_line = text.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    let digit = text.iter().position(u8::is_ascii_digit).unwrap_or(0);
    [
        ("has a line too many", [text, b"\n", &text[last_line..], b"\n"].concat()),
        ("lacks its last line", text[..last_line].to_vec()),
        ("has a letter in a number", [&text[..digit], b"x", &text[digit..], b"\n"].concat()),
    ]
}

impl Hunt<'_> {
    /// `rules` is what the user says of the inputs. With `is_shape_enforced`, judge itself holds
    /// every case to the problem's shape, so the validators need not.
    pub(super) fn probe_validators(
        &self,
        rules: &Description,
        is_shape_enforced: bool,
        phase: &Phase,
    ) -> Result<Probed> {
        let (tester, shape, mut probed) = (&self.examiner.tester, &rules.shape, Probed::default());
        if tester.jury.validators.is_empty() || !tester.is_validated() {
            return Ok(probed);
        }
        let _activity = self.engine.begin("trying the validators", None);
        let passes_in = |group: usize, input: &[u8]| {
            let trial = self.examiner.trial(group, input, None);
            let fits = !is_shape_enforced || matches!(tester.referee.misfit(&trial), Ok(None));
            fits && tester
                .jury
                .validators
                .iter()
                .all(|own| matches!(tester.referee.objection(own, &trial, true), Ok(None)))
        };
        let last = self.examiner.groups.len() - 1;
        let makers =
            shape.outside(matches!(rules.basis, Basis::Stated), tester.request.seed).collect_vec();
        let of_facts = self.engine.each(&makers, |make| {
            let Outside { fact, input } = (!phase.is_over()).then(make)??;
            Some((passes_in(last, &input), format!("breaks `{fact}`"), input))
        })?;
        // The layout of few samples is only a guess.
        let model =
            self.pool.iter().filter(|own| own.is_cheap() && !rules.rests_on_few_samples()).take(40);
        let model = model
            .max_by_key(|own| own.input.len().min(30))
            .into_iter()
            .flat_map(|own| malformed(&own.input));
        let of_layout = self.engine.each(
            &model.filter(|(_, input)| !shape.lays_out(input)).collect_vec(),
            |(what, input)| (passes_in(last, input), what.to_string(), input.clone()),
        )?;
        for (passes, what, input) in of_facts.into_iter().flatten().chain(of_layout) {
            probed.refused += usize::from(!passes);
            if passes {
                probed.gaps.push(self.with_input(
                    Gap::new(GapKind::Validator, format!("accepts an input that {what}")),
                    &input,
                ));
            }
        }
        Ok(probed)
    }
}
