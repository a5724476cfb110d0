//! CMS tasks in the Italian layout, also as task-maker keeps them before it has made their cases.

mod plan;
mod scoring;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use plan::{Plan, Step};

use super::yaml::Table;
use super::{Format, package};
use crate::files::{self, plain_file_name};
use crate::model::Verdict::Ac;
use crate::model::scoring::{Aggregate, Worth};
use crate::model::{self, Bytes, Constants, NamedFile, Protocol, WholeCheck};
use crate::problem::cases::naming;
use crate::problem::examples::{ANY, Example, Expectation};
use crate::problem::notes::Notes;
use crate::problem::{
    Case, CaseSetup, Generation, Making, Spec, Task, TimeLimit, ValidatorArguments, is_stray,
    name_of, tidy,
};

const MANIFESTS: [&str; 2] = ["task.yaml", "task.yaml.orig"];
pub(super) const FORMAT: Format =
    Format { name: "a CMS task", manifests: &MANIFESTS, is_package: true, unread: &[], open };
const MOST_PROCESSES: usize = 64;

/// The programs in some folders that have one of some names. A source comes before a binary, which
/// may have been built for another machine.
fn programs(directory: &Path, folders: &[&str], names: &[&str]) -> Result<Vec<PathBuf>> {
    let is_wanted = |path: &Path, _| {
        names.iter().any(|name| files::is_called(path, name)) && !files::is_header(path)
    };
    let mut found = Vec::new();
    for folder in folders {
        let paths = files::children_where(&directory.join(folder), is_wanted)?;
        found.extend(paths.iter().map(|path| tidy(path)));
    }
    found.retain(|path| !is_by_product(path));
    found.sort_by_key(|path| path.extension().is_none());
    Ok(found)
}

fn program(directory: &Path, folders: &[&str], names: &[&str]) -> Result<Option<PathBuf>> {
    Ok(programs(directory, folders, names)?.into_iter().next())
}

fn is_by_product(path: &Path) -> bool {
    let extensions = ["o", "exe", "class", "pyc", "txt", "md"];
    is_stray(files::file_name(path).as_bytes())
        || path.extension().is_some_and(|own| extensions.iter().any(|other| own == *other))
}

fn read_terms(manifest: &Table, is_original: bool, spec: &mut Spec) -> Result<()> {
    for key in ["timeout", "time_limit"] {
        if let Some(time) = manifest.number(key, model::seconds)? {
            spec.limits.time = time;
            spec.time_limit = TimeLimit::StatedIn(MANIFESTS[0]);
        }
    }
    for key in ["memlimit", "memory_limit"] {
        let stated = manifest.number(key, |count| Bytes::checked_mib(count.ceil() as u64))?;
        spec.limits.memory = stated.unwrap_or(spec.limits.memory);
    }
    if matches!(spec.task, Task::Communication { .. }) {
        return Ok(());
    }
    let named = |key: &str, default: &str| -> Result<_> {
        // In task-maker's own `task.yaml.orig`, the standard streams are the default.
        let has_default = !is_original && !manifest.entries().iter().any(|(name, _)| name == key);
        let name = match manifest.text(key)? {
            None if has_default => default,
            None | Some("") => return Ok(None),
            Some(name) => name,
        };
        let name = plain_file_name(name).with_context(|| format!("{manifest}: {key}"))?;
        Ok(Some(NamedFile { name, is_optional: matches!(spec.task, Task::OutputOnly) }))
    };
    spec.build.files.input = named("infile", "input.txt")?;
    spec.build.files.output = named("outfile", "output.txt")?;
    Ok(())
}

fn read_programs(directory: &Path, manifest: &Table, spec: &mut Spec) -> Result<()> {
    const CHECKING: [&str; 2] = ["check", "cor"];
    spec.checkers.extend(program(directory, &CHECKING, &["checker", "correttore"])?);
    spec.validators.extend(program(directory, &["gen"], &["valida", "validator"])?);
    let mut graders = programs(directory, &["sol"], &["grader", "stub"])?;
    graders.retain(|path| path.extension().is_some());
    if manifest.flag("output_only")? == Some(true) {
        spec.task = Task::OutputOnly;
    } else if let Some(manager) = program(directory, &CHECKING, &["manager"])? {
        let processes = manifest.parsed("num_processes", Ok::<usize, _>)?.unwrap_or(1);
        ensure!(
            (1..=MOST_PROCESSES).contains(&processes),
            "{manifest}: num_processes: expected 1 to {MOST_PROCESSES}"
        );
        let uses_fifos =
            manifest.text("user_io")?.map_or(!graders.is_empty(), |kind| kind == "fifo_io");
        spec.task = Task::Communication { manager, processes, uses_fifos };
        spec.checkers.clear();
    }
    spec.build.links_statically = true;
    spec.build.macros = vec!["EVAL"];
    spec.build.graders = package::with_headers(graders)?;
    spec.build.graded_name = manifest.text("name")?.map_or(name_of(directory), str::to_owned);
    plain_file_name(&spec.build.graded_name).with_context(|| format!("{manifest}: name"))?;
    spec.reference = program(directory, &["sol"], &["soluzione", "solution"])?;

    let is_solution = |path: &PathBuf| {
        path.is_file()
            && path.extension().is_some()
            && !is_by_product(path)
            && !files::is_header(path)
            && !spec.build.graders.contains(path)
    };
    let example = |path: PathBuf| {
        let is_official =
            ["soluzione", "solution"].iter().any(|name| files::is_called(&path, name));
        // The format names no verdict for the others, so `verify` only shows what they get.
        let verdicts = if is_official { &[Ac] } else { ANY };
        let label = format!("sol/{}", files::file_name(&path));
        Example {
            expectations: vec![Expectation::new(verdicts, verdicts)],
            may_not_compile: !is_official,
            ..Example::new(path, label)
        }
    };
    let paths = files::children(&directory.join("sol"))?.into_iter().map(|path| tidy(&path));
    spec.examples = paths.filter(is_solution).map(example).collect();
    Ok(())
}

/// What judge cannot run as CMS would.
fn unsupported(directory: &Path, manifest: &Table) -> Result<Option<String>> {
    for key in ["output_only_testcases", "output_optional_testcases"] {
        if manifest.get(key).is_some() {
            return Ok(Some(format!("{manifest}: {key} is not supported")));
        }
    }
    let mut parts = programs(directory, &["check"], &["controller"])?;
    if !directory.join("gen/GEN").exists() && manifest.get("score_type").is_none() {
        let other_plans = ["gen/cases.gen", "gen/gen.toml"].map(|name| directory.join(name));
        parts.extend(other_plans.into_iter().filter(|path| path.exists()));
    }
    Ok(parts.first().map(|part| format!("{} is not supported", part.display())))
}

/// Up to the highest number, so that a lost file makes a faulty case rather than one case fewer.
fn count_by_files(directory: &Path) -> Result<usize> {
    let mut count = 0;
    for kind in ["input", "output"] {
        for path in files::children(&directory.join(kind))? {
            let plain = if naming::is_compressed(&path) { path.with_extension("") } else { path };
            let name = files::file_name(&plain);
            let digits = name.strip_prefix(kind).and_then(|rest| rest.strip_suffix(".txt"));
            if let Some(Ok(number)) = digits.map(str::parse::<usize>) {
                count = count.max(number.saturating_add(1));
            }
        }
    }
    Ok(count)
}

fn cases(directory: &Path, manifest: &Table, plan: &Plan, spec: &Spec) -> Result<Vec<Case>> {
    let path =
        |kind: &str, number: usize| tidy(&directory.join(format!("{kind}/{kind}{number}.txt")));
    let count = match (manifest.parsed("n_input", Ok::<usize, _>)?, plan.steps.len()) {
        (Some(stated), _) => stated,
        (None, 0) => count_by_files(directory)?,
        (None, planned) => planned,
    };
    let at_hand = files::children(&directory.join("input"))?.len() + plan.steps.len();
    package::check_count(count, at_hand).with_context(|| manifest.to_string())?;
    let generator = program(directory, &["gen"], &["generatore", "generator"])?;
    let subtasks = plan.subtasks.iter().zip(1..);
    let mut subtask_numbers = subtasks.flat_map(|(subtask, number)| vec![number; subtask.count]);
    let mut cases = Vec::new();
    for number in 0..count {
        let mut input = path("input", number);
        let answer = Some(path("output", number)).filter(|path| path.exists());
        let name = package::case_name(directory, &input);
        let needs_answer =
            answer.is_none() && spec.reference.is_some() && spec.task.has_plain_answers();
        let mut making = Making { generator: None, needs_answer };
        match (plan.steps.get(number).filter(|_| !input.exists()), generator.clone()) {
            (Some(Step::Copy(name)), _) => {
                input = package::inside(directory, name).context("gen/GEN")?
            }
            (Some(Step::Generate(arguments)), Some(program)) => {
                let arguments = arguments.clone();
                making.generator = Some(Generation { program, arguments, ..Generation::default() });
            }
            _ => {}
        }
        let subtask = subtask_numbers.next().unwrap_or(1).to_string();
        let setup = CaseSetup {
            validator_arguments: ValidatorArguments::for_all(vec![subtask]),
            making: (making.generator.is_some() || needs_answer).then_some(making),
            worth: Some(Worth::up_to(1.0)),
            ..CaseSetup::clone(&spec.setup)
        };
        cases.push(Case::new(name, input, answer, setup));
    }
    Ok(cases)
}

fn open(directory: &Path, notes: &mut Notes) -> Result<Spec> {
    let is_original = !directory.join(MANIFESTS[0]).exists();
    let path = directory.join(MANIFESTS[usize::from(is_original)]);
    let manifest = Table::read(&path, &Constants::default())?;
    let mut spec = package::defaults(directory, tidy(directory));
    spec.protocol = Protocol::Cms;
    spec.setup =
        CaseSetup { whole_check: Some(WholeCheck::TokensByLine), ..CaseSetup::default() }.into();
    notes.refusal = unsupported(directory, &manifest)?;
    read_programs(directory, &manifest, &mut spec)?;
    read_terms(&manifest, is_original, &mut spec)?;
    let plan = Plan::read(&directory.join("gen/GEN"))?;
    let mut cases = cases(directory, &manifest, &plan, &spec)?;
    let scoring = scoring::read(&manifest, &plan.subtasks, &cases)?;
    // Under a threshold an outcome is a measure, such as a count of questions, rather than a credit.
    if scoring.root.all().iter().any(|group| matches!(group.aggregate, Aggregate::Threshold(_))) {
        spec.policy.accepts_part_credit = true;
        for setup in cases.iter_mut().filter_map(|case| case.setup.as_mut()) {
            std::sync::Arc::make_mut(setup).worth =
                Some(Worth { is_measure: true, ..Worth::up_to(1.0) });
        }
    }
    package::note_unlisted(&cases, &tidy(directory), notes);
    spec.scoring = Some(scoring);
    spec.listed = Some(cases);
    Ok(spec)
}
