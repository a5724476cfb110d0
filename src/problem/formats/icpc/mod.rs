//! ICPC (Kattis) problem packages: legacy, 2023-07 and 2025-09. They are only ever read.

mod cases;
mod domjudge;
mod limits;
mod submissions;
mod validator_flags;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use domjudge::Ini;

use super::yaml::{Table, Value};
use super::{Format, package};
use crate::files;
use crate::model::{Constants, Protocol};
use crate::problem::{Spec, Task, name_of};

const MANIFEST: &str = "problem.yaml";
pub(super) const FORMAT: Format = Format {
    name: "an ICPC package",
    manifests: &[MANIFEST, domjudge::INI],
    is_package: true,
    open,
};
const KEYS: &str = "problem_format_version type name uuid version credits author source source_url \
    license rights_owner embargo_until limits keywords languages allow_file_writing constants \
    validation validator_flags grading scoring";

const NAME_RULE: &str = "the package format allows only letters, digits and _.- in names";

fn is_allowed_name(path: &Path) -> bool {
    let name = files::file_name(path);
    !name.starts_with('-') && name.bytes().all(|c| c.is_ascii_alphanumeric() || b"_.-".contains(&c))
}

/// The entries of a folder that the format does not tell us to skip.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = files::children_where(folder, |name, _| is_allowed_name(name))?;
    found.sort();
    Ok(found)
}

/// The programs in a folder of programs. Headers and notes may lie among them. With a script of its
/// own, the folder is one program.
fn programs(folder: &Path) -> Result<Vec<PathBuf>> {
    if ["build", "run"].iter().any(|script| folder.join(script).is_file()) {
        return Ok(vec![folder.to_owned()]);
    }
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
        let variants = match value {
            Value::Map(variants) => variants.clone(),
            plain => vec![("value".into(), plain.clone())],
        };
        for (variant, value) in &variants {
            let Some(text) = value.text() else { continue };
            constants.insert(format!("{name}.{variant}"), text.to_owned());
            constants.extend((variant == "value").then(|| (name.clone(), text.to_owned())));
        }
    }
    Ok(Constants(constants))
}

fn open(directory: &Path) -> Result<Spec> {
    let mut spec = package::defaults(directory, directory.join("data"));
    let manifest = Table::read(&directory.join(MANIFEST), &Constants::default())?;
    manifest.warn_of_unknown_keys(KEYS, &mut spec.warnings);
    let is_legacy = match manifest.text("problem_format_version")? {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2023-07" | "2023-07-draft" | "2025-09" | "2025-09-draft") => false,
        Some(other) => bail!(
            "{manifest}: unknown problem_format_version `{other}`; judge reads legacy, 2023-07 and 2025-09"
        ),
    };
    spec.protocol = Protocol::Icpc;
    spec.policy.ignores_case_by_default = true;
    spec.policy.needs_accepted = true;
    spec.policy.vouches_for_shown_outputs = !is_legacy;
    spec.policy.first_failure_settles = is_legacy;
    spec.build.allowed_languages = manifest.words("languages")?.filter(|names| names != &["all"]);
    spec.build.constants = constants(&manifest)?;
    spec.build.has_icpc_languages = true;
    spec.build.included = Some(directory.join("include"));
    let ini = Ini::read(directory)?;
    limits::apply(&manifest, &ini, directory, is_legacy, &mut spec)?;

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
    spec.policy.needs_checker = is("custom") || is("interactive") || ini.calls_for_validator();
    spec.checkers = output_validators(directory)?;
    if let Some(checker) = spec.checkers.first().filter(|_| is_legacy && !spec.policy.needs_checker)
    {
        let checker = checker.display();
        spec.warnings
            .push(format!("{checker} is used, although {manifest} lacks `validation: custom`"));
    }
    if directory.join("static_validator").exists() {
        spec.refusal = Some(format!("{manifest}: static validators are not supported yet"));
    }
    for folder in ["input_validators", "input_format_validators"] {
        spec.validators.extend(programs(&directory.join(folder))?);
    }
    let flags = manifest.words("validator_flags")?.unwrap_or_else(|| ini.validator_flags());
    cases::find(&mut spec, is_legacy, flags)?;
    if (is("interactive") || ini.is_interactive()) && !spec.checkers.is_empty() {
        ensure!(
            spec.checkers.len() == 1,
            "{manifest}: an interactive problem needs exactly one output validator"
        );
        spec.task = Task::Interactive { interactor: spec.checkers.remove(0) };
    }
    let examples = submissions::read(directory, is_legacy, &mut spec);
    spec.set_examples(examples);
    Ok(spec)
}
