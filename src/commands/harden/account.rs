//! The result of `harden` in words, for the terminal and as a page, and as JSON.

use std::path::PathBuf;

use askama::Template;
use itertools::Itertools;
use serde::Serialize;

use super::{Doubt, Request};
use crate::model::text;
use crate::search::{Effort, Gap, GapKind, Hardening, NewCase, Obstacle, Tally, Validity};

/// The gaps of one kind.
pub(crate) struct Section<'a> {
    pub kind: GapKind,
    pub title: &'static str,
    pub gaps: Vec<&'a Gap>,
}

#[derive(Template)]
#[template(path = "harden.html")]
pub(crate) struct Account<'a> {
    pub found: &'a Hardening,
    pub name: String,
    /// Each with its label, and its two cells.
    pub rows: Vec<[String; 3]>,
    pub sections: Vec<Section<'a>>,
    pub doubt: Option<Doubt>,
    /// The inputs that were written for each new case.
    files: Vec<Vec<PathBuf>>,
    pub request: &'a Request<'a>,
}

#[derive(Serialize)]
struct Case<'a> {
    name: &'a str,
    groups: &'a [String],
    input_bytes: usize,
    input_files: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Summary<'a> {
    found: bool,
    validity: Validity,
    unread: &'a [String],
    reference: &'a str,
    tallies: &'a [Tally],
    gaps: &'a [Gap],
    cases: Vec<Case<'a>>,
    tried: &'a Effort,
    seed: u64,
    repeat: &'a str,
}

/// The label of its row, and the title of its gaps.
fn words(kind: GapKind) -> (&'static str, &'static str) {
    match kind {
        GapKind::Reference => ("", "Suspect the reference or the input"),
        GapKind::Program => ("wrong programs caught", "Wrong programs that pass"),
        GapKind::Mutant => ("wrong mutants caught", "Wrong mutants that pass"),
        GapKind::Bound => ("bounds reached", "Bounds that no case reaches"),
        GapKind::Structure => ("structures reached", "Structures that no case has"),
        GapKind::Answer => ("kinds of answer reached", "Answers that no case has"),
        GapKind::Checker => ("damaged outputs refused", "The checker"),
        GapKind::Validator => ("invalid inputs refused", "The validator"),
    }
}

impl Gap {
    /// What it is, on one line.
    pub(crate) fn headline(&self) -> String {
        let line = self.change.as_ref().map(|own| {
            format!(":{}{}", own.line, if own.is_everywhere { " and below" } else { "" })
        });
        let group = text::after(" in the group ", self.group.as_ref());
        text::visible(format!("{}{}{group}", self.what, line.unwrap_or_default()))
    }

    /// What becomes of it.
    pub(crate) fn remedy(&self) -> String {
        let obstacle = self.obstacle.map(|obstacle| match obstacle {
            Obstacle::Accepted => {
                "no case may fail an accepted program: mend it, or move it to the wrong ones"
            }
            Obstacle::Undecided => "it or the reference is wrong, and no third program tells which",
            Obstacle::Vetoed => "open, since an accepted program fails such inputs",
            Obstacle::Outvoted => "if the reference is right, --trust-reference says so",
            Obstacle::MaxCases => "open, for want of --max-cases",
            Obstacle::MaxTime => "open, for want of --max-time",
        });
        match &self.case {
            Some(case) => format!("closed by {case}"),
            None if !self.is_sure => "a fault only if the problem forbids it".into(),
            None => obstacle.unwrap_or_default().into(),
        }
    }
}

impl<'a> Account<'a> {
    pub(super) fn new(
        found: &'a Hardening,
        name: String,
        doubt: Option<Doubt>,
        files: Vec<Vec<PathBuf>>,
        request: &'a Request,
    ) -> Self {
        let row = |Tally { kind, total, today, after }: &Tally| {
            [words(*kind).0.into(), format!("{today} of {total}"), format!("{after} of {total}")]
        };
        let kinds = found.gaps.iter().sorted_by_key(|gap| gap.kind).chunk_by(|gap| gap.kind);
        let sections = kinds.into_iter().map(|(kind, gaps)| Section {
            kind,
            title: if kind == GapKind::Program && doubt.is_some() {
                "Programs that pass, and differ from the reference"
            } else {
                words(kind).1
            },
            gaps: gaps.collect(),
        });
        let rows = found.tallies.iter().filter(|tally| tally.total > 0).map(row).collect();
        Self { found, name, rows, sections: sections.collect(), doubt, files, request }
    }

    /// An input that may break a constraint which is known to exist shows nothing for sure.
    fn gaps(&self) -> impl Iterator<Item = &Gap> {
        let is_doubtful = matches!(self.doubt, Some(Doubt::Unread | Doubt::NeedsChecker));
        let rests_on_a_failure =
            |gap: &Gap| matches!(gap.kind, GapKind::Reference | GapKind::Program | GapKind::Mutant);
        self.found
            .gaps
            .iter()
            .filter(move |gap| gap.is_sure && !(is_doubtful && rests_on_a_failure(gap)))
    }

    pub(crate) fn is_found(&self) -> bool {
        self.gaps().next().is_some()
    }

    pub(crate) fn headline(&self) -> String {
        let (gaps, cases) = (self.gaps().count(), self.found.cases.len());
        let closed = self.gaps().filter(|gap| gap.case.is_some()).count();
        let verb = if self.files.is_empty() {
            "would close"
        } else if cases == 1 {
            "closes"
        } else {
            "close"
        };
        match (gaps, closed) {
            (0, _) => "No gap found".into(),
            (_, 0) => text::count(gaps, "gap"),
            _ if closed == gaps => format!(
                "{}, which {} {verb}",
                text::count(gaps, "gap"),
                text::count(cases, "new case")
            ),
            _ => format!(
                "{}, of which {} {verb} {closed}",
                text::count(gaps, "gap"),
                text::count(cases, "new case")
            ),
        }
    }

    /// How much was tried, what vouches for it, and what was written. One sentence each.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let Hardening { effort, reference, cases, .. } = self.found;
        let Effort { inputs, inputs_at_the_limits, unbroken_programs, unbroken_mutants, .. } =
            *effort;
        let unbroken = [(unbroken_programs, "program"), (unbroken_mutants, "mutant")].into_iter();
        let unbroken = unbroken
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| text::count(count, noun))
            .join(" and ");
        let tried = format!(
            "Tried {}{}, with the answers of {}{}{}.",
            text::count(inputs, "input"),
            text::after(
                ", ",
                (inputs_at_the_limits > 0)
                    .then(|| format!("{inputs_at_the_limits} of them at the limits"))
            ),
            text::visible(reference),
            if effort.witnesses == 0 { " alone" } else { "" },
            text::after(
                "; ",
                (!unbroken.is_empty()).then(|| format!("{unbroken} stayed unbroken"))
            ),
        );
        let cut = effort.is_cut_short.then(|| "The search was cut short in places, so a longer --max-time may find more, and this result may not repeat.".into());
        let has_mutants = unbroken_mutants > 0
            || self.found.tallies.iter().any(|own| own.kind == GapKind::Mutant && own.total > 0);
        let no_mutants = (!has_mutants && self.request.most_mutants > 0 && !effort.is_cut_short)
            .then(|| "There are no mutants: they need a right program in one file of C, C++, Python, Java or Rust, with something to change.".into());
        let doubt = self.doubt.map(|doubt| {
            let why = match doubt {
                Doubt::OnlySamples => "Only the cases vouch for these inputs, so a program that fails one only differs from the reference",
                Doubt::Unread => "These inputs may break a constraint that was not read, so no failure counts",
                Doubt::NeedsChecker => "The statement allows several answers and there is no checker, so no failure counts",
            };
            format!("{why}. No case is saved without --trust.")
        });
        let saved = match self.request.save {
            Some(folder) if !self.files.is_empty() => Some(format!(
                "Saved {} in {}.",
                text::count(self.files.iter().filter(|own| !own.is_empty()).count(), "case"),
                text::path(folder)
            )),
            None if !cases.is_empty() && doubt.is_none() => {
                Some("Nothing was written; --save DIR writes the new cases.".into())
            }
            _ => None,
        };
        [Some(tried), no_mutants, cut, doubt, saved].into_iter().flatten().collect()
    }

    pub(super) fn summary(&self) -> Summary<'a> {
        let Hardening { tallies, gaps, cases, reference, validity, description, effort } =
            self.found;
        let case = |(place, own): (usize, &'a NewCase)| Case {
            name: &own.name,
            groups: &own.groups,
            input_bytes: own.input.len(),
            input_files: self.files.get(place).into_iter().flatten().map(text::path).collect(),
        };
        Summary {
            found: self.is_found(),
            validity: *validity,
            unread: description.as_ref().map_or(&[], |own| own.unread()),
            reference,
            tallies,
            gaps,
            cases: cases.iter().enumerate().map(case).collect(),
            tried: effort,
            seed: self.request.seed,
            repeat: &self.request.repeat,
        }
    }
}
