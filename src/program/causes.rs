//! Puts the known causes of a program's failure into words.

use bstr::ByteSlice;

use super::Program;
use crate::model::Verdict;
use crate::sandbox::Outcome;

/// What a program that failed printed last.
fn last_words(outcome: &Outcome) -> &[u8] {
    &outcome.stderr[outcome.stderr.len().saturating_sub(8 << 10)..]
}

impl Program {
    /// An absurd allocation fails before it takes any memory, so only the runtime's words show it.
    pub(crate) fn says_out_of_memory(&self, outcome: &Outcome) -> bool {
        self.out_of_memory.iter().any(|mark| last_words(outcome).contains_str(mark))
    }

    /// The message of a failed case, with the cause if it is known.
    pub(crate) fn explain(&self, verdict: Verdict, message: String, outcome: &Outcome) -> String {
        let says = |mark: &&str| last_words(outcome).contains_str(mark);
        if verdict == Verdict::Rte && ["annot fork", "Function not implemented"].iter().any(says) {
            return format!(
                "{message} (it may have tried something that the sandbox denies, such as starting a process)"
            );
        }
        message
    }
}
