//! What `harden` comes to. Its JSON is in `docs/harden.md`.

use serde::Serialize;

use super::mutation::Mistake;
use crate::model::{Verdict, text};
use crate::search::reduce::LARGEST_SHOWN;
use crate::search::{Description, Validity};
use crate::shape::Shape;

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

/// What keeps a gap open.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Obstacle {
    /// It is an accepted program, and no case may fail one.
    Accepted,
    /// Likewise, and no other program agrees with the reference either.
    Undecided,
    /// An accepted program fails the inputs that would close it.
    Vetoed,
    /// Most programs disagree with the reference.
    Outvoted,
    MaxCases,
    MaxTime,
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
    /// Why there is none, where there could be.
    pub obstacle: Option<Obstacle>,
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
    /// Those of them that need none of the others, and so get a copy.
    pub homes: Vec<String>,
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
    /// The accepted programs besides the reference, which agree on each new answer.
    pub witnesses: usize,
    /// Those that pass today's cases, and that no new input breaks either.
    pub unbroken_programs: usize,
    pub unbroken_mutants: usize,
    /// An interrupt came, or some part of the work ran out of its time.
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

impl Probed {
    /// With what a later try has found.
    pub(super) fn add(&mut self, later: Self) {
        self.gaps.retain(|old| later.gaps.iter().all(|new| new.what != old.what));
        self.gaps.extend(later.gaps);
        self.refused = later.refused;
    }
}

impl Gap {
    /// `shape` puts a large input into words.
    pub(super) fn with_input(self, input: &[u8], shape: Option<&Shape>) -> Self {
        let whole = str::from_utf8(input).ok().filter(|text| text.len() <= LARGEST_SHOWN);
        let description = whole.is_none().then(|| {
            let words = shape.and_then(|own| own.portrait(input)).map(|own| own.to_string());
            words
                .filter(|words| !words.is_empty())
                .unwrap_or_else(|| text::count(input.len(), "byte"))
        });
        Self { input: whole.map(str::to_owned), description, ..self }
    }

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
            obstacle: None,
            is_sure: true,
        }
    }
}
