//! Which source is judged on which problem in a run.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use super::entries::{Found, HandIns};
use super::layout::Layout;
use super::library::{self, Library};
use super::{Finder, split, targets_or_default};
use crate::engine::{PlannedRun, Submission};
use crate::model::{LeftOut, text};
use crate::problem::{self, Problem, Task};

#[derive(Default)]
pub(crate) struct Matched {
    /// Those that were named.
    pub targets: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    /// Whether any were named, found or handed in, even if no run came of them.
    pub has_sources: bool,
    pub runs: Vec<PlannedRun>,
    pub left_out: Vec<LeftOut>,
    /// How the paths were read, where that is not plain.
    pub notes: Vec<String>,
    /// The runs are whole folders of a library's tests.
    pub shows_coverage: bool,
}

impl Finder<'_> {
    /// The first target, if it takes outputs. What follows it is then submissions, whatever its name.
    fn output_only_target(&self, targets: &[PathBuf]) -> Option<Vec<Problem>> {
        let (first, others) = targets.split_first()?;
        let is_package = problem::is_problem(first) || problem::is_archive(first);
        if !is_package || others.is_empty() || others.iter().any(|path| problem::is_problem(path)) {
            return None;
        }
        let problems = self.load(first).ok()?;
        matches!(&problems[..], [only] if matches!(only.spec.task, Task::OutputOnly))
            .then_some(problems)
    }

    /// `paths` are targets and sources, and `hand_ins` other people's. With `has_command`, no
    /// source is looked for.
    pub(crate) fn match_up(
        self,
        paths: &[PathBuf],
        hand_ins: &HandIns,
        has_command: bool,
        library: Option<&Library>,
    ) -> Result<Matched> {
        for id in self.selection.flags.added_flags.keys() {
            let hint =
                || text::suggestion(id, self.languages.iter().map(|known| known.id.as_str()));
            ensure!(
                self.languages.named(id).is_some(),
                "judge.toml: [flags]: there is no language `{id}`{}",
                hint()
            );
        }
        if let Some(library) = library.filter(|_| !has_command)
            && let Some(matched) = self.match_claims(library, paths)?
        {
            return Ok(matched);
        }
        let languages = self.languages;
        self.match_by_paths(paths, hand_ins, has_command).map_err(|error| {
            let is_tests = library.is_none() && paths.iter().all(|path| !problem::is_problem(path));
            match is_tests.then(|| library::first_claimant(paths, languages)).flatten() {
                Some(test) => anyhow!("{error:#}\n{} names its problem; give the folder of problems with --problems DIR", test.display()),
                None => error,
            }
        })
    }

    fn match_by_paths(
        mut self,
        paths: &[PathBuf],
        hand_ins: &HandIns,
        has_command: bool,
    ) -> Result<Matched> {
        let flags = &self.selection.flags;
        let (mut targets, mut sources) = split(paths, self.languages);
        let is_by_layout =
            targets.is_empty() && hand_ins.given.is_empty() && flags.testdata.is_none();
        let mut layout = if let Some(problems) = self.output_only_target(&targets) {
            sources = paths.iter().filter(|path| **path != targets[0]).cloned().collect();
            targets.truncate(1);
            Layout { problems, owners: None }
        } else if is_by_layout && !sources.is_empty() {
            self.layout_of(&sources)?
        } else {
            Layout { problems: self.load_all(&targets_or_default(&targets))?, owners: None }
        };
        if is_by_layout && sources.is_empty() && !has_command {
            sources = self.default_sources(&mut layout)?;
        }
        let Layout { mut problems, owners } = layout;
        let Found { runs, left_out, .. } = match owners {
            Some(owners) => {
                let run = |(source, problem): (&PathBuf, usize)| {
                    let submission = Submission::named(source.clone(), &problems[problem].spec);
                    PlannedRun { problem, submission, contestant: None }
                };
                Found { runs: sources.iter().zip(owners).map(run).collect(), ..Found::default() }
            }
            None => self.entries_of(&mut problems, &sources, hand_ins)?,
        };
        let has_sources = !sources.is_empty() || !hand_ins.given.is_empty();
        Ok(Matched {
            targets,
            problems,
            has_sources,
            runs,
            left_out,
            notes: self.notes,
            shows_coverage: false,
        })
    }
}
