//! A package's cases, each with the settings that it inherits from its groups.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{Package, Table, entries, validator_flags};
use crate::files;
use crate::problem::{Case, CaseSetup, Problem};

const GROUP_FILES: [&str; 2] = ["testdata.yaml", "test_group.yaml"];
const KEYS: &str = "args output_validator_args output_validator_flags input_validator_args \
    input_validator_flags static_validator_args static_validation_score input_visualizer_args \
    output_visualizer_args full_feedback hint description on_reject grading grader_flags \
    accept_score reject_score range scoring max_score score_aggregation require_pass";
/// Links between groups can multiply a small package without forming a loop.
const MOST_ENTRIES: usize = 1_000_000;

struct Search<'a> {
    problem: &'a mut Problem,
    package: &'a Package,
    /// From `problem.yaml`. A group's arguments follow these.
    base_flags: Vec<String>,
    /// The real paths of the groups that are being walked.
    open_groups: Vec<PathBuf>,
    entries_seen: usize,
}

pub(crate) fn find(
    problem: &mut Problem,
    package: &Package,
    base_flags: Vec<String>,
) -> Result<()> {
    let data = problem.testdata.clone();
    let mut setup = CaseSetup { checker_arguments: base_flags.clone(), ..CaseSetup::default() };
    let mut search =
        Search { problem, package, base_flags, open_groups: Vec::new(), entries_seen: 0 };
    search
        .set_comparison(&mut setup)
        .with_context(|| data.with_file_name(super::MANIFEST).display().to_string())?;
    let setup = search.inherit(&Arc::new(setup), GROUP_FILES.map(|name| data.join(name)))?;
    for stray in
        entries(&data)?.iter().filter(|path| path.extension().is_some_and(|ending| ending == "in"))
    {
        search
            .problem
            .warnings
            .push(format!("{} is not judged: cases belong in sample/ or secret/", stray.display()));
    }
    ["sample", "secret"].into_iter().try_for_each(|group| search.walk(&data.join(group), &setup))
}

impl Search<'_> {
    fn set_comparison(&self, setup: &mut CaseSetup) -> Result<()> {
        if self.problem.checkers.is_empty()
            && !self.package.needs_checker
            && self.problem.refusal.is_none()
        {
            setup.comparison = Some(validator_flags::comparison(
                &setup.checker_arguments,
                self.package.is_legacy,
            )?);
        }
        Ok(())
    }

    fn inherit(
        &mut self,
        parent: &Arc<CaseSetup>,
        files: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Arc<CaseSetup>> {
        let mut inherited = Arc::clone(parent);
        for path in files.into_iter().filter(|path| path.exists()) {
            let table = Table::read(&path, &self.problem.build.constants)?;
            table.warn_of_unknown_keys(KEYS, &mut self.problem.warnings);
            let setup = Arc::make_mut(&mut inherited);
            if let Some(arguments) = table.words("args")? {
                setup.arguments = arguments;
            }
            for key in ["output_validator_flags", "output_validator_args"] {
                if let Some(own) = table.words(key)? {
                    setup.checker_arguments = [self.base_flags.clone(), own].concat();
                }
            }
            for key in ["input_validator_flags", "input_validator_args"] {
                if table.get(key).is_some_and(|value| value.is_object()) {
                    let by_name = table.table(key)?;
                    setup.validator_arguments.clear();
                    for (name, _) in by_name.entries() {
                        setup
                            .validator_arguments
                            .insert(name.clone(), by_name.words(name)?.unwrap_or_default());
                    }
                } else if let Some(for_all) = table.words(key)? {
                    setup.validator_arguments = [(String::new(), for_all)].into();
                }
            }
            self.set_comparison(setup).with_context(|| table.to_string())?;
        }
        Ok(inherited)
    }

    fn walk(&mut self, group: &Path, parent: &Arc<CaseSetup>) -> Result<()> {
        ensure!(group.exists() || !group.is_symlink(), "{} is a link to nothing", group.display());
        let Some(real) = group.canonicalize().ok().filter(|real| !self.open_groups.contains(real))
        else {
            return Ok(());
        };
        ensure!(self.open_groups.len() < 64, "{}: groups are nested too deeply", group.display());
        self.open_groups.push(real);
        let setup = self.inherit(parent, GROUP_FILES.map(|name| group.join(name)))?;
        let listed = entries(group)?;
        self.entries_seen += listed.len();
        ensure!(
            self.entries_seen <= MOST_ENTRIES,
            "{}: more than {MOST_ENTRIES} files of test data",
            group.display()
        );
        for skipped in
            files::children(group)?.iter().filter(|path| listed.binary_search(path).is_err())
        {
            if skipped.is_dir() || skipped.extension().is_some_and(|extension| extension == "in") {
                self.problem.warnings.push(format!(
                    "{} is not judged: the format allows only letters, digits and _.- in names",
                    skipped.display()
                ));
            }
        }
        for path in listed {
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("files") => {}
                own if path.is_dir() || own.is_none() && !path.exists() => {
                    self.walk(&path, &setup)?
                }
                Some("in") => self.add(path, &setup)?,
                Some("ans") if !path.with_extension("in").exists() => {
                    self.problem.orphans.push(path)
                }
                _ => {}
            }
        }
        self.open_groups.pop();
        Ok(())
    }

    fn add(&mut self, input: PathBuf, group: &Arc<CaseSetup>) -> Result<()> {
        let own_settings = (!self.package.is_legacy).then(|| input.with_extension("yaml"));
        let mut setup = self.inherit(group, own_settings)?;
        if input.with_extension("files").is_dir() {
            Arc::make_mut(&mut setup).files = Some(input.with_extension("files"));
        }
        let name = input.strip_prefix(&self.problem.testdata)?.with_extension("");
        let answer =
            Some(input.with_extension("ans")).filter(|answer| answer.symlink_metadata().is_ok());
        let case = Case {
            name: name.display().to_string(),
            input,
            answer,
            fault: None,
            setup: Some(setup),
        };
        self.problem.cases.push(case);
        Ok(())
    }
}
