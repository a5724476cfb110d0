//! What lasts from one watched run to the next: the files that matter, and the cases that failed.

use std::path::PathBuf;

use anyhow::Result;

use super::changes::{Changes, Kind};
use crate::discover::Home;
use crate::engine::{Engine, Plan};
use crate::files;
use crate::language::{Languages, config_path};
use crate::problem::{MANIFEST, Problem};
use crate::record::Report;

pub(crate) struct Session {
    changes: Changes,
    /// The names of each problem, and of the first case that failed in it.
    failed: Vec<(String, String)>,
}

impl Session {
    pub(super) fn new(changes: Changes) -> Self {
        Self { changes, failed: Vec::new() }
    }

    pub(super) fn begin_run(&mut self, paths: &[PathBuf], folders: &[PathBuf]) {
        self.changes.begin_run();
        self.changes.add_files(paths.iter().chain(&config_path()));
        self.changes.add_trees(folders, Kind::Sources);
    }

    pub(crate) fn use_languages(&mut self, languages: &Languages) {
        self.changes.set_languages(languages.clone());
        self.changes.add_trees(&languages.include, Kind::Sources);
    }

    pub(crate) fn put_failures_first(&self, problems: &mut [Problem]) {
        for problem in problems {
            if let Some((_, name)) = self.failed.iter().find(|(name, _)| *name == problem.name)
                && let Some(place) = problem.cases.iter().position(|case| case.name == *name)
            {
                problem.cases[..=place].rotate_right(1);
            }
        }
    }

    pub(crate) fn watch(
        &mut self,
        engine: &Engine,
        plan: &Plan,
        command: Option<&str>,
    ) -> Result<()> {
        for problem in plan.problems.iter().filter(|problem| problem.unpacked.is_none()) {
            let spec = &problem.spec;
            self.changes.add_trees([&problem.scope], Kind::Cases);
            self.changes.add_files([spec.directory().unwrap_or(&spec.testdata).join(MANIFEST)]);
            self.changes.add_trees(spec.directory(), Kind::Cases);
            self.changes.add_trees(&spec.build.libraries, Kind::Sources);
            for case in &problem.cases {
                self.changes.add_files(case.answer.iter().chain([&case.input]));
            }
        }
        let (reach, named) =
            (plan.reach(engine)?, files::named_in_command(command.unwrap_or_default()));
        self.changes.add_trees(&reach.directories, Kind::Sources);
        self.changes.add_files(reach.sought.iter().chain(&named).filter(|path| !path.is_dir()));
        self.changes.set_open(false);
        Ok(())
    }

    pub(crate) fn remember(&mut self, report: &Report) {
        let mut failed = Vec::new();
        for run in &report.runs {
            if let Some(at) = run.case_to_diagnose(|_| false) {
                failed.push((run.problem.clone(), run.cases[at].name.clone()));
            }
        }
        // A source that does not compile says nothing of the cases.
        let is_unbuilt = report.runs.iter().any(|run| run.is_unbuilt());
        if is_unbuilt {
            failed.append(&mut self.failed);
        }
        self.failed = failed;
        self.changes.set_open(is_unbuilt);
    }

    /// After an error, it is not known which files the run needs.
    pub(crate) fn watch_for_a_remedy(&mut self, paths: &[PathBuf]) {
        self.changes.set_open(true);
        let folder_of = |path: &PathBuf| {
            if path.is_dir() { Some(path.clone()) } else { Home::of(path).folder() }
        };
        let mut near: Vec<_> = paths.iter().filter_map(folder_of).collect();
        if near.is_empty() {
            near.push(".".into());
        }
        self.changes.add_trees(near, Kind::Cases);
    }
}
