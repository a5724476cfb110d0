//! What makes two outputs the same.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use strum::{EnumMessage, IntoStaticStr};

/// How much the white space between tokens matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(EnumMessage, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Layout {
    /// The same tokens on each non-blank line
    Lines,
    /// The same tokens, however they are spread over lines
    Tokens,
    /// The same lines, apart from white space at their ends and blank lines at the end
    Trimmed,
    /// The same bytes
    Exact,
    /// `Columns` if the answer is a drawing, and otherwise `Lines`.
    #[default]
    #[serde(skip_deserializing)]
    Unstated,
    /// As `Lines`, and each token has the same white space before it on its line.
    #[serde(skip_deserializing)]
    Columns,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Tolerance {
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
    /// ICPC packages let two integers differ within the tolerance; our own rule does not.
    pub covers_integers: bool,
}

impl Tolerance {
    /// The tolerance of `--tolerance`: absolute or relative.
    pub(crate) fn either(error: f64) -> Result<Self> {
        ensure!(
            (0.0..1.0).contains(&error),
            "expected at least 0 and less than 1, such as 1e-6, found {error}"
        );
        Ok(Self { absolute: Some(error), relative: Some(error), covers_integers: false })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Comparison {
    pub layout: Layout,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
}

/// How judge talks to a problem's checker, interactor and validator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(EnumMessage, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Protocol {
    /// `checker INPUT OUTPUT ANSWER`; status 0 accepts, 1 rejects
    #[default]
    Testlib,
    /// `checker INPUT ANSWER FEEDBACK/ < OUTPUT`; status 42 accepts, 43 rejects
    Icpc,
    /// `checker INPUT ANSWER OUTPUT`; it prints a credit from 0 to 1
    Cms,
    #[serde(skip_deserializing)]
    Dmoj(Bridge),
    /// `checker INPUT ANSWER OUTPUT`; it accepts by printing 1 or 100, and rejects in any other way.
    #[serde(skip_deserializing)]
    OpenR1,
}

/// What testlib's `points X` means, which is the host's choice.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) enum TestlibPoints {
    /// Of the case's worth, from 0 to 1.
    #[default]
    Fraction,
    Percent,
    Absolute,
}

/// The kinds of DMOJ's bridged programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all(deserialize = "lowercase"))]
pub(crate) enum Bridge {
    Default,
    Testlib,
    Coci,
    Peg,
}

/// Other judges' comparisons that need all of an output at once.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) enum WholeCheck {
    Anything,
    /// The same tokens on each line. Only the blank lines at the end do not count.
    TokensByLine,
    /// The same lines, apart from white space at their ends.
    TrimmedLines {
        skips_empty: bool,
    },
    /// The same tokens on each line, within a tolerance. A line of white space counts, and an
    /// empty one does not.
    Numbers(Tolerance),
    /// The same lines of tokens in any order.
    SortedLines,
    SortedTokens,
    /// The same characters in any order, apart from white space and case.
    Letters,
    /// Credit for each line that is right, even if the program then fails.
    LineCount,
    /// These points for each line that is right. `needs_all` rejects another number of lines.
    LinePoints {
        points: Vec<f64>,
        needs_all: bool,
    },
    /// The same lines apart from the white space around them, or lines of exactly equal numbers.
    Decimals,
    /// The same tokens, with `yes` and `no` in any case.
    AnyYesAndNo,
    /// The output's last line is a JSON value that equals the one on some line of the answer.
    Value(Option<Tolerance>),
}
