//! Verdicts, and the exit statuses that they lead to.

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

/// What became of a case or a run. It displays as its code, such as `AC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[derive(Display, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Verdict {
    /// Accepted.
    Ac,
    /// A wrong answer.
    Wa,
    /// Over the time limit.
    Tle,
    /// Over the memory limit.
    Mle,
    /// Over the output limit.
    Ole,
    /// A signal, or an exit status other than 0.
    Rte,
    /// The source does not compile.
    Ce,
    /// The test data, a checker or the machine is at fault.
    Je,
    /// It ran cleanly, but the input has no answer.
    Unchecked,
    /// It was not run.
    Skipped,
}

impl Verdict {
    pub(crate) fn code(self) -> &'static str {
        self.into()
    }

    pub(crate) fn blames_submission(self) -> bool {
        matches!(self, Self::Wa | Self::Tle | Self::Mle | Self::Ole | Self::Rte | Self::Ce)
    }

    /// The case went wrong, whoever is at fault.
    pub(crate) fn is_failure(self) -> bool {
        self.blames_submission() || self == Self::Je
    }
}

/// How a command ends. A later variant outranks an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Passed = 0,
    Failed = 1,
    Trouble = 2,
    Interrupted = 130,
}
