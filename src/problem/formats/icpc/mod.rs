//! ICPC (Kattis) problem packages: legacy, 2023-07 and 2025-09. They are only ever read.

mod cases;
mod limits;
mod submissions;
mod validator_flags;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::yaml::{self, Table};
use super::{Format, package};
use crate::files;
use crate::model::{Constants, Protocol};
use crate::problem::{Spec, Task, name_of};

const MANIFEST: &str = "problem.yaml";
pub(super) const FORMAT: Format = Format { name: "an ICPC package", manifests: &[MANIFEST], open };
const KEYS: &str = "problem_format_version type name uuid version credits author source source_url \
    license rights_owner embargo_until limits keywords languages allow_file_writing constants \
    validation validator_flags grading scoring";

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

fn open(directory: &Path) -> Result<Spec> {
    let mut spec = package::open(directory, directory.join("data"))?;
    let manifest = Table::read(&directory.join(MANIFEST), &Constants::default())?;
    manifest.warn_of_unknown_keys(KEYS, &mut spec.warnings);
    let is_legacy = match manifest.get("problem_format_version").and_then(yaml::scalar).as_deref() {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2023-07" | "2023-07-draft" | "2025-09" | "2025-09-draft") => false,
        Some(other) => bail!(
            "{manifest}: unknown problem_format_version `{other}`; judge reads legacy, 2023-07 and 2025-09"
        ),
    };
    spec.protocol = Protocol::Icpc;
    spec.policy.first_failure_settles = is_legacy;
    spec.build.allowed_languages = manifest.words("languages")?.filter(|names| names != &["all"]);
    spec.build.constants = constants(&manifest)?;
    spec.build.has_icpc_languages = true;
    spec.build.included = Some(directory.join("include"));
    limits::apply(&manifest, directory, is_legacy, &mut spec)?;

    let mut kinds = manifest.words("type")?.unwrap_or_default();
    kinds.extend(manifest.words("validation")?.unwrap_or_default());
    for kind in &kinds {
        match kind.as_str() {
            "pass-fail" | "default" | "custom" | "interactive" | "scoring" | "score" => {}
            "multi-pass" | "submit-answer" => {
                spec.refusal = Some(format!("{manifest}: {kind} problems are not supported yet"));
            }
            _ => bail!("{manifest}: unknown problem type or validation `{kind}`"),
        }
    }
    let is = |kind: &str| kinds.iter().any(|other| other == kind);
    if is("scoring") || is("score") {
        spec.warnings.push(format!(
            "{} is a scoring problem: it is judged case by case, and no score is computed",
            name_of(directory)
        ));
    }
    spec.policy.needs_checker = is("custom") || is("interactive");
    if spec.policy.needs_checker || !is_legacy {
        spec.checkers = output_validators(directory)?;
    }
    for folder in ["input_validators", "input_format_validators"] {
        spec.validators.extend(programs(&directory.join(folder))?);
    }
    let flags = manifest.words("validator_flags")?.unwrap_or_default();
    cases::find(&mut spec, is_legacy, flags)?;
    if is("interactive") && !spec.checkers.is_empty() {
        ensure!(
            spec.checkers.len() == 1,
            "{manifest}: an interactive problem needs exactly one output validator"
        );
        spec.task = Task::Interactive { interactor: spec.checkers.remove(0) };
    }
    spec.set_examples(submissions::read(directory, is_legacy));
    Ok(spec)
}
