//! Makes a case of an input: validates it for each group, answers it, and tells what it reaches.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Error, anyhow};
use itertools::Itertools;

use super::groups::Group;
use super::result::GapKind;
use crate::execute::{Runner, Trial};
use crate::files;
use crate::model::{Bytes, CaseResult, Verdict};
use crate::problem::Case;
use crate::search::input_tester::Tester;
use crate::search::shapes;
use crate::shape::{Marks, Size};

/// A larger input is dear to run, and no good to read.
const LARGEST_CHEAP: usize = 4 << 10;
/// Of an answer, for the fixed phrases in it.
const ANSWER_START: Bytes = Bytes::kib(4);

/// Something that a case can reach.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark {
    pub kind: GapKind,
    pub group: usize,
    pub name: String,
    /// Only an input of this size has it.
    pub size: Option<Size>,
}

/// What the programs that pass today make of an input.
#[derive(Clone, PartialEq)]
pub(super) enum Standing {
    Untried,
    Agreed,
    /// An accepted program fails it, so it cannot become a case.
    Vetoed,
    /// Why its answer is in doubt.
    Suspect(String),
}

/// A valid input.
pub(super) struct Candidate {
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
    /// Those whose rules it keeps.
    pub groups: Vec<usize>,
    pub marks: BTreeSet<Mark>,
    pub standing: Standing,
    /// As a case it would raise a derived time limit, so a timeout on it shows nothing.
    pub raises_limit: bool,
}

pub(super) enum Refusal {
    Invalid(Error),
    /// The reference ran out of time.
    Unanswered,
}

pub(super) struct Examiner<'a> {
    /// Its submission is the reference.
    pub tester: Tester<'a>,
    pub groups: Vec<Group>,
    /// The reference's source, in small letters.
    pub phrases: String,
}

impl Candidate {
    pub(super) fn is_cheap(&self) -> bool {
        self.input.len() <= LARGEST_CHEAP
    }

    pub(super) fn may_be_agreed(&self) -> bool {
        matches!(self.standing, Standing::Untried | Standing::Agreed)
    }
}

impl AsRef<[u8]> for Candidate {
    fn as_ref(&self) -> &[u8] {
        &self.input
    }
}

impl Examiner<'_> {
    pub(super) fn trial<'t>(
        &'t self,
        group: usize,
        input: &'t [u8],
        answer: Option<&'t [u8]>,
    ) -> Trial<'t> {
        Trial { setup: &self.groups[group].setup, ..self.tester.trial(input, answer) }
    }

    pub(super) fn trial_of<'t>(&'t self, own: &'t Candidate) -> Trial<'t> {
        self.trial(own.groups[0], &own.input, own.answer.as_deref())
    }

    pub(super) fn judge(&self, runner: &Runner, own: &Candidate) -> CaseResult {
        self.tester.engine.judge_trial(self.tester.referee, runner, &self.trial_of(own))
    }

    fn check_for(&self, group: usize, input: &[u8]) -> anyhow::Result<()> {
        self.groups[group].rules.iter().try_for_each(|shape| shape.read(input).map(drop))?;
        if let Some(solver) = self.tester.referee.spec.solver {
            solver.parse(input)?.unfairness().map_or(Ok(()), |why| Err(anyhow!(why)))?;
        }
        let objection = self.tester.jury.objection(&self.trial(group, input, None))?;
        objection.map_or(Ok(()), |objection| Err(anyhow!(objection.message)))
    }

    /// The groups whose rules it keeps. There is at least one.
    pub(super) fn groups_of(&self, input: &[u8]) -> Result<Vec<usize>, Refusal> {
        let checked =
            (0..self.groups.len()).map(|group| self.check_for(group, input).map(|()| group));
        let (groups, mut objections): (Vec<_>, Vec<_>) = checked.partition_result();
        objections
            .pop()
            .filter(|_| groups.is_empty())
            .map_or(Ok(groups), |why| Err(Refusal::Invalid(why)))
    }

    /// The lines of an answer that are a case of their own: `0`, `-1`, and what the reference spells out.
    fn fixed_lines(&self, text: &str) -> Vec<String> {
        let is_spelt = |line: &str| {
            let quoted = ["\"", "'"].map(|quote| format!("{quote}{line}"));
            let follows = |start: &String| {
                self.phrases.split(start).skip(1).any(|rest| rest.starts_with(['"', '\'', '\\']))
            };
            line.len() > 1 && line.contains(char::is_alphabetic) && quoted.iter().any(follows)
        };
        let lines = text.lines().map(str::trim).unique();
        lines
            .filter(|line| matches!(*line, "0" | "-1") || is_spelt(line))
            .map(str::to_owned)
            .collect()
    }

    /// Without an answer, only those of the input.
    pub(super) fn marks(
        &self,
        groups: &[usize],
        input: &[u8],
        answer: Option<&[u8]>,
    ) -> BTreeSet<Mark> {
        let start = |answer: &[u8]| {
            String::from_utf8_lossy(&answer[..answer.len().min(ANSWER_START.0 as usize)])
                .to_lowercase()
        };
        let (mut all, text) = (BTreeSet::new(), answer.map(start).unwrap_or_default());
        let is_wide = |token: &str| token.parse::<i64>().is_ok() && token.parse::<i32>().is_err();
        let wide =
            text.split_whitespace().any(is_wide).then(|| "an answer beyond 32 bits".to_owned());
        let kinds = self
            .fixed_lines(&text)
            .iter()
            .map(|line| format!("the answer \"{line}\""))
            .collect_vec();
        for &group in groups {
            let marks = self.groups[group].marker.as_ref().and_then(|marker| marker.marks(input));
            let Marks { bounds, structures, size } = marks.unwrap_or_default();
            let mark = |kind, size| move |name| Mark { kind, group, name, size };
            let mut answers = kinds.clone();
            all.extend(bounds.into_iter().map(mark(GapKind::Bound, None)));
            all.extend(answers.iter().chain(&wide).cloned().map(mark(GapKind::Answer, None)));
            if answers.is_empty() && answer.is_some() {
                answers.push("an ordinary answer".into());
            }
            all.extend(structures.into_iter().map(mark(GapKind::Structure, size)));
            all.extend(
                answers.into_iter().filter(|_| size.is_some()).map(mark(GapKind::Answer, size)),
            );
        }
        all
    }

    pub(super) fn marks_of_case(&self, case: &Case) -> anyhow::Result<BTreeSet<Mark>> {
        let groups =
            self.groups.iter().positions(|group| group.cases.contains(&case.name)).collect_vec();
        let answer = case.answer.as_ref().map(|path| files::start_of(path, ANSWER_START));
        Ok(self.marks(
            &groups,
            &shapes::input_of(self.tester.request.problem, case)?,
            answer.as_deref(),
        ))
    }

    /// A task with an interactor has no answers, and the reference must only pass.
    pub(super) fn answer(&self, group: usize, input: &[u8]) -> anyhow::Result<Option<Vec<u8>>> {
        let (Tester { jury, referee, runner, .. }, trial) =
            (&self.tester, self.trial(group, input, None));
        if jury.can_answer() {
            return jury.answer_to(&trial).map(Some);
        }
        match referee.judge(runner, &trial) {
            CaseResult { verdict: Verdict::Ac, .. } => Ok(None),
            CaseResult { verdict, message, .. } => {
                Err(anyhow!("it gets {verdict}: {}", message.unwrap_or_default()))
            }
        }
    }

    pub(super) fn examine(&self, input: Vec<u8>) -> Result<Candidate, Refusal> {
        let (groups, start) = (self.groups_of(&input)?, Instant::now());
        let (answer, standing) = match self.answer(groups[0], &input) {
            Ok(answer) => (answer, Standing::Untried),
            Err(_) if self.tester.has_run_out(start) => return Err(Refusal::Unanswered),
            Err(error) => {
                (None, Standing::Suspect(format!("the reference gives no answer: {error:#}")))
            }
        };
        let marks = self.marks(&groups, &input, answer.as_deref());
        Ok(Candidate { input, answer, groups, marks, standing, raises_limit: false })
    }

    /// Why the reference's own answer cannot be trusted, whatever other programs say.
    pub(super) fn doubt_of_answer(&self, own: &Candidate) -> Option<String> {
        let (referee, trial) = (self.tester.referee, self.trial_of(own));
        let ruling = own.answer.as_ref().filter(|_| !referee.checkers.is_empty());
        let objection =
            ruling.and_then(|answer| match referee.judge_output(&trial, &mut &answer[..]) {
                Ok(ruling) => {
                    (ruling.verdict != Verdict::Ac).then(|| ruling.message.unwrap_or_default())
                }
                Err(error) => Some(format!("{error:#}")),
            });
        objection
            .map(|why| format!("the checker does not accept the reference's answer: {why}"))
            .or_else(|| {
                let fault = self.tester.fault_in_checked_build(&trial, || false)?;
                Some(format!("the reference's checked build meets a fault: {}", fault.message?))
            })
    }
}
