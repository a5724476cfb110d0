//! ICPC (Kattis) problem packages: legacy, 2023-07 and 2025-09. They are only ever read.

mod archive;
mod cases;
mod limits;
mod submissions;
mod validator_flags;
mod yaml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
pub(crate) use archive::{is_package_archive, open_archive};
use serde_json::Value;
pub(crate) use submissions::{apply_stated_expectations, matches_or_lies_in};
use walkdir::WalkDir;
use yaml::Table;

use super::Problem;
use crate::files;
use crate::model::{Comparison, Constants, Layout, Protocol};

pub(crate) const MANIFEST: &str = "problem.yaml";
const KEYS: &str = "problem_format_version type name uuid version credits author source source_url \
    license rights_owner embargo_until limits keywords languages allow_file_writing constants \
    validation validator_flags grading scoring";

/// What only a package has.
#[derive(Debug, Default)]
pub(crate) struct Package {
    pub is_legacy: bool,
    /// It calls for a custom output validator, which a flag may supply if the package has none.
    pub needs_checker: bool,
}

fn refuse_escaping_links(directory: &Path) -> Result<()> {
    let root = directory.canonicalize()?;
    for entry in WalkDir::new(directory).min_depth(1) {
        let entry = entry.with_context(|| files::cannot_read(directory))?;
        let (path, kind) = (entry.path(), entry.file_type());
        if kind.is_symlink() {
            let leaves = path.canonicalize().is_ok_and(|real| !real.starts_with(&root));
            ensure!(
                !leaves,
                "{}: this link leaves the package, which is not allowed",
                path.display()
            );
        } else {
            ensure!(
                kind.is_file() || kind.is_dir(),
                "{}: a package may not hold devices or pipes",
                path.display()
            );
        }
    }
    Ok(())
}

/// The entries of a folder that the format does not tell us to skip.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_part = |path: &PathBuf| {
        let name = files::file_name(path);
        !name.starts_with('-')
            && name.bytes().all(|c| c.is_ascii_alphanumeric() || b"_.-".contains(&c))
    };
    let mut found: Vec<_> = files::children(folder)?.into_iter().filter(is_part).collect();
    found.sort();
    Ok(found)
}

/// The programs in a folder of programs. Headers and notes may lie among them.
fn programs(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_aside = |path: &PathBuf| {
        path.ends_with("__pycache__")
            || path.extension().is_some_and(|ending| {
                ["h", "hpp", "md", "txt"].iter().any(|other| ending == *other)
            })
    };
    Ok(entries(folder)?.into_iter().filter(|path| !is_aside(path)).collect())
}

fn output_validators(directory: &Path) -> Result<Vec<PathBuf>> {
    let single = directory.join("output_validator");
    Ok(match &entries(&single)?[..] {
        [] => programs(&directory.join("output_validators"))?,
        [inner] if inner.is_dir() => vec![inner.clone()],
        _ => vec![single],
    })
}

fn constants(manifest: &Table) -> Result<Constants> {
    let mut constants = BTreeMap::new();
    for (name, value) in manifest.table("constants")?.entries() {
        let variants = value.as_object().into_iter().flatten();
        let variants = variants.map(|(variant, value)| (format!("{name}.{variant}"), value));
        let plain = value.get("value").unwrap_or(value);
        for (name, value) in
            variants.chain([(name.clone(), plain), (format!("{name}.value"), plain)])
        {
            constants.extend(yaml::scalar(value).map(|text| (name, text)));
        }
    }
    Ok(Constants(constants))
}

pub(crate) fn open(directory: &Path) -> Result<Problem> {
    refuse_escaping_links(directory)?;
    let manifest = Table::read(&directory.join(MANIFEST), &Constants::default())?;
    let mut problem = Problem::new(directory, directory.join("data"));
    problem.directory = Some(directory.to_owned());
    problem.protocol = Protocol::Icpc;
    problem.comparison = Comparison { layout: Layout::Tokens, ignore_case: true, tolerance: None };
    manifest.warn_of_unknown_keys(KEYS, &mut problem.warnings);
    let is_legacy = match manifest.get("problem_format_version").and_then(yaml::scalar).as_deref() {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2023-07" | "2023-07-draft" | "2025-09" | "2025-09-draft") => false,
        Some(other) => bail!(
            "{manifest}: unknown problem_format_version `{other}`; judge reads legacy, 2023-07 and 2025-09"
        ),
    };
    problem.build = crate::model::BuildRules {
        allowed_languages: manifest.words("languages")?.filter(|names| names != &["all"]),
        constants: constants(&manifest)?,
        has_icpc_languages: true,
        examples_stand_alone: true,
        home: Some(directory.to_owned()),
        included: Some(directory.join("include")),
        ..problem.build
    };
    let mut package = Package { is_legacy, ..Package::default() };
    limits::apply(&manifest, directory, &mut problem, &mut package)?;

    let mut kinds = manifest.words("type")?.unwrap_or_default();
    kinds.extend(manifest.words("validation")?.unwrap_or_default());
    for kind in &kinds {
        match kind.as_str() {
            "pass-fail" | "default" | "custom" | "interactive" | "scoring" | "score" => {}
            "multi-pass" | "submit-answer" => {
                problem.refusal =
                    Some(format!("{manifest}: {kind} problems are not supported yet"));
            }
            _ => bail!("{manifest}: unknown problem type or validation `{kind}`"),
        }
    }
    let is = |kind: &str| kinds.iter().any(|other| other == kind);
    if is("scoring") || is("score") {
        problem.warnings.push(format!(
            "{} is a scoring problem: it is judged case by case, and no score is computed",
            problem.name
        ));
    }
    package.needs_checker = is("custom") || is("interactive");
    if package.needs_checker || !is_legacy {
        problem.checkers = output_validators(directory)?;
    }
    for folder in ["input_validators", "input_format_validators"] {
        problem.validators.extend(programs(&directory.join(folder))?);
    }
    let flags = manifest.words("validator_flags")?.unwrap_or_default();
    cases::find(&mut problem, &package, flags)?;
    if is("interactive") && !problem.checkers.is_empty() {
        ensure!(
            problem.checkers.len() == 1,
            "{manifest}: an interactive problem needs exactly one output validator"
        );
        problem.interactor = problem.checkers.pop();
    }
    problem.package = Some(package);
    Ok(problem)
}

/// For messages about values of the wrong kind.
fn shown(value: &Value) -> String {
    crate::model::text::clipped(value.to_string(), 40)
}
