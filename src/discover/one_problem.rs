//! The problem of a command that works on only one: `try`, `add`, `stress` and `shrink`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::Finder;
use super::layout::named_cases::{NamedCases, sources_in};
use super::nearest_problem::{HERE, Home, holds_cases};
use crate::files;
use crate::model::text;
use crate::problem::{
    Problem, Settings, Spec, above, bundled, formats, is_problem, name_of, statements,
};

pub(crate) fn only_problem(mut problems: Vec<Problem>) -> Result<Problem> {
    if problems.len() != 1 {
        let names: Vec<_> = problems.iter().map(|problem| &problem.name).collect();
        bail!("expected one problem, found {}: {}", names.len(), text::some_of(&names, 5));
    }
    Ok(problems.remove(0))
}

/// For running a source without judging it: the limits and files of the problem around it, and no more.
pub(crate) fn problem_without_cases(source: &Path, flags: &Settings) -> Result<Problem> {
    let spec = match HERE.problem_around(source) {
        Some(folder) => formats::open(&folder, &flags.links_into)?,
        None => Spec::of_pairs(above(source)),
    };
    let Spec { limits, helper_limits, build, raw, setup, testdata, .. } =
        flags.over(spec, Path::new(""));
    let reference = flags.reference.clone();
    Ok(Problem {
        name: name_of(&above(source)),
        target: above(source),
        scope: testdata.clone(),
        spec: Spec {
            limits,
            helper_limits,
            build,
            raw,
            setup,
            testdata,
            reference,
            ..Spec::default()
        },
        ..Problem::default()
    })
}

impl Finder<'_> {
    /// The one that `targets` name, or else that of `source`. A command has no source.
    pub(crate) fn problem_to_test(
        &mut self,
        targets: &[PathBuf],
        source: Option<&PathBuf>,
    ) -> Result<Problem> {
        if !targets.is_empty() {
            return only_problem(self.load_all(targets)?);
        }
        let (here, flags) = (Path::new("."), &self.selection.flags);
        let may_lack_cases = self.selection.allows_no_cases;
        let makes_inputs = may_lack_cases && (flags.generator.is_some() || flags.shape.is_some());
        let has_statement = flags.statement.is_some()
            || source.is_some_and(|source| statements::beside(source).is_some());
        let home = source.map_or(Home::Unknown, |source| Home::of(source));
        match (home, source) {
            (Home::Problem(folder), _) => only_problem(self.load(&folder)?),
            (_, None) if is_problem(here) => only_problem(self.load(here)?),
            _ if makes_inputs => self.empty_problem(),
            (home, Some(source)) if home != Home::Unknown || holds_cases(here) => {
                only_problem(self.layout_of(std::slice::from_ref(source))?.problems)
            }
            _ if may_lack_cases && has_statement => self.empty_problem(),
            _ if may_lack_cases => {
                bail!("expected a problem to test on, or --generator and --reference")
            }
            _ => bail!("expected a problem to test on"),
        }
    }

    fn empty_problem(&self) -> Result<Problem> {
        let directory = Arc::new(files::private_directory()?);
        let empty = directory.path().join("the problem");
        std::fs::create_dir(&empty)?;
        Ok(Problem { unpacked: Some(directory), ..only_problem(self.load(&empty)?)? })
    }

    /// The problem with the cases that a new one joins, and what its name must start with.
    /// `named` is a target or a source.
    pub(crate) fn problem_to_add_to(&self, named: &Path) -> Result<(Problem, String)> {
        let languages = self.languages;
        let is_source = !named.is_dir() && languages.of(named).is_some();
        ensure!(!is_source || named.exists(), "{}: no such source", files::cannot_read(named));
        let target = if is_source { HERE.folder_for_new_cases(named) } else { named.to_owned() };
        let is_a_name = is_problem(&Path::new("problems").join(&target))
            || bundled::names().any(|name| Path::new(name) == target);
        // A folder that is still to be made has no cases to imitate.
        if !target.exists() && !is_a_name {
            let problem = problem_without_cases(&target.join("source"), &self.selection.flags)?;
            return Ok((Problem { scope: target, ..problem }, String::new()));
        }
        let mut problem = only_problem(self.load(&target)?)?;
        if let Some(refusal) = &problem.refusal {
            bail!("{refusal}");
        }
        let (spec, shown) = (&problem.spec, target.display());
        ensure!(
            problem.unpacked.is_none() && spec.listed.is_none() && !spec.policy.is_read_only,
            "judge writes nothing into {shown}, which is a package; add the case to a folder, and judge that with --testdata"
        );
        if !is_source {
            for source in sources_in(&target, languages) {
                let own = NamedCases::for_adding(&source, &problem, languages);
                ensure!(
                    own.is_none_or(|own| own.others.is_empty()),
                    "{shown} has the cases of several problems: name the source, as in `judge add {}`",
                    source.display()
                );
            }
        } else if let Some(own) = NamedCases::for_adding(named, &problem, languages) {
            own.apply(&mut problem);
            return Ok((problem, own.label + "_"));
        }
        Ok((problem, String::new()))
    }
}
