//! What `harden` comes to. Its JSON is in `docs/harden.md`.

use serde::Serialize;

use super::mutation::Mistake;
use crate::model::Verdict;
use crate::search::{Description, Validity};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GapKind {
    /// The reference or the input is in doubt.
    Reference,
    Program,
    Mutant,
    Bound,
    Structure,
    /// A kind of answer, such as `impossible`.
    Answer,
    Checker,
    Validator,
}

/// How a mutant differs from its original.
#[derive(Clone, Serialize)]
pub(crate) struct Change {
    pub mistake: Mistake,
    pub line: usize,
    pub before: String,
    pub after: String,
    /// The same change is made on other lines too.
    pub is_everywhere: bool,
}

/// Something that today's tests miss.
#[derive(Serialize)]
pub(crate) struct Gap {
    pub kind: GapKind,
    /// A program's name, or else a few words.
    pub what: String,
    pub group: Option<String>,
    pub change: Option<Change>,
    pub verdict: Option<Verdict>,
    pub message: Option<String>,
    /// The input that shows it, if it is short, and otherwise what it is like.
    pub input: Option<String>,
    pub description: Option<String>,
    /// What the checker was given.
    pub output: Option<String>,
    /// The new case that closes it.
    pub case: Option<String>,
    /// It is among the accepted programs, so no case may break it.
    pub is_accepted: bool,
    /// Otherwise it is only for a person to look at.
    pub is_sure: bool,
}

/// Of one kind, how many things the tests could catch, and how many they do.
#[derive(Serialize)]
pub(crate) struct Tally {
    pub kind: GapKind,
    pub total: usize,
    pub today: usize,
    pub after: usize,
}

pub(crate) struct NewCase {
    pub name: String,
    /// Those whose rules it keeps. Empty if the problem has none.
    pub groups: Vec<String>,
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
}

/// What came of trying a checker or the validators.
#[derive(Default)]
pub(super) struct Probed {
    /// How many kinds of damage it turned away.
    pub refused: usize,
    pub gaps: Vec<Gap>,
}

/// How much was tried.
#[derive(Default, Serialize)]
pub(crate) struct Effort {
    pub cases: usize,
    pub inputs: usize,
    pub inputs_at_the_limits: usize,
    /// Those that pass today's cases, and that no new input breaks either.
    pub unbroken_programs: usize,
    pub unbroken_mutants: usize,
    /// Time or an interrupt has left some of the work undone.
    pub is_cut_short: bool,
}

pub(crate) struct Hardening {
    pub tallies: Vec<Tally>,
    pub gaps: Vec<Gap>,
    pub cases: Vec<NewCase>,
    pub reference: String,
    pub validity: Validity,
    /// Of the inputs, if they were drawn from a shape.
    pub description: Option<Description>,
    pub effort: Effort,
}

impl Gap {
    pub(super) fn new(kind: GapKind, what: String) -> Self {
        Self {
            kind,
            what,
            group: None,
            change: None,
            verdict: None,
            message: None,
            input: None,
            description: None,
            output: None,
            case: None,
            is_accepted: false,
            is_sure: true,
        }
    }
}
