//! CMS tasks in the Italian layout, also as task-maker keeps them before it has made their cases.

mod manifest;
mod plan;
mod scoring;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use manifest::{Channel, Manifest};
use plan::{Plan, Step};

use super::{Format, package};
use crate::files::{self, plain_file_name};
use crate::model::Verdict::Ac;
use crate::model::scoring::{Aggregate, Worth};
use crate::model::{self, Bytes, NamedFile, Protocol, WholeCheck};
use crate::problem::cases::naming;
use crate::problem::examples::{ANY, Example, Expectation};
use crate::problem::notes::Notes;
use crate::problem::{
    Case, CaseSetup, Generation, Making, Spec, Task, TimeLimit, ValidatorArguments, is_stray,
    name_of, tidy,
};

pub(super) const FORMAT: Format =
    Format { name: "a CMS task", manifests: &manifest::NAMES, is_package: true, unread: &[], open };
const MOST_PROCESSES: usize = 64;
const CHECKING: [&str; 2] = ["check", "cor"];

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

fn read_terms(manifest: &Manifest, spec: &mut Spec) -> Result<()> {
    if let Some(seconds) = manifest.time_limit.or(manifest.timeout) {
        spec.limits.time = model::seconds(seconds).with_context(|| manifest.place("time_limit"))?;
        spec.time_limit = TimeLimit::StatedIn(manifest::NAMES[usize::from(manifest.is_original())]);
    }
    if let Some(mib) = manifest.memory_limit.or(manifest.memlimit) {
        spec.limits.memory = Bytes::checked_mib(mib.ceil() as u64)
            .with_context(|| manifest.place("memory_limit"))?;
    }
    if matches!(spec.task, Task::Communication { .. }) {
        return Ok(());
    }
    let named = |key: &str, stated: &Option<String>, usual: &str| -> Result<_> {
        let (name, is_optional) = match stated.as_deref() {
            None | Some("") if manifest.is_original() => return Ok(None),
            // CMS connects a standard stream to the usual file, so a program may use either.
            Some("") => (usual, true),
            name => (name.unwrap_or(usual), matches!(spec.task, Task::OutputOnly)),
        };
        let name = plain_file_name(name).with_context(|| manifest.place(key))?;
        Ok(Some(NamedFile { name, is_optional }))
    };
    spec.build.files.input = named("infile", &manifest.infile, "input.txt")?;
    spec.build.files.output = named("outfile", &manifest.outfile, "output.txt")?;
    Ok(())
}

/// Where a task has both, a stub is for talking with a manager, and a grader is for the rest.
fn graders(directory: &Path, has_manager: bool) -> Result<Vec<PathBuf>> {
    for name in if has_manager { ["stub", "grader"] } else { ["grader", "stub"] } {
        let mut found = programs(directory, &["sol"], &[name])?;
        found.retain(|path| path.extension().is_some());
        if !found.is_empty() {
            let units = files::children_where(&directory.join("sol"), |path, _| is_unit(path))?;
            found.extend(units.iter().map(|path| tidy(path)));
            return package::with_headers(found);
        }
    }
    Ok(Vec::new())
}

/// What CMS takes for a header in Pascal.
fn is_unit(path: &Path) -> bool {
    files::file_name(path).ends_with("lib.pas")
}

fn read_programs(directory: &Path, manifest: &Manifest, spec: &mut Spec) -> Result<()> {
    spec.checkers.extend(program(directory, &CHECKING, &["checker", "correttore"])?);
    spec.validators.extend(program(directory, &["gen"], &["valida", "validator"])?);
    let manager = program(directory, &CHECKING, &["manager"])?;
    spec.build.graders = graders(directory, manager.is_some())?;
    if manifest.output_only == Some(true) {
        spec.task = Task::OutputOnly;
    } else if let Some(manager) = manager {
        let processes = manifest.num_processes.unwrap_or(1);
        let is_bounded = (1..=MOST_PROCESSES).contains(&processes);
        ensure!(is_bounded, "{}: expected 1 to {MOST_PROCESSES}", manifest.place("num_processes"));
        let uses_fifos = match manifest.user_io {
            Some(channel) => channel == Channel::FifoIo,
            None => !manifest.is_original() && !spec.build.graders.is_empty(),
        };
        spec.task = Task::Communication { manager, processes, uses_fifos };
        spec.checkers.clear();
    }
    spec.build.links_statically = true;
    spec.build.macros = vec!["EVAL"];
    spec.title = manifest.title.clone().or(manifest.nome.clone());
    let name = manifest.name.clone().or(manifest.nome_breve.clone());
    spec.build.graded_name = name.unwrap_or_else(|| name_of(directory));
    plain_file_name(&spec.build.graded_name).with_context(|| manifest.place("name"))?;
    spec.reference = program(directory, &["sol"], &["soluzione", "solution"])?;

    let is_solution = |path: &PathBuf| {
        path.is_file()
            && path.extension().is_some()
            && !is_by_product(path)
            && !files::is_header(path)
            && !spec.build.graders.contains(path)
            && !["grader", "stub"].iter().any(|name| files::is_called(path, name))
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
fn unsupported(directory: &Path, manifest: &Manifest) -> Result<Option<String>> {
    for (key, numbers) in [
        ("output_only_testcases", &manifest.output_only_testcases),
        ("output_optional_testcases", &manifest.output_optional_testcases),
    ] {
        if numbers.as_ref().is_some_and(|numbers| !numbers.is_empty()) {
            return Ok(Some(format!("{} is not supported", manifest.place(key))));
        }
    }
    let controller = program(directory, &CHECKING, &["controller"])?;
    Ok(controller.map(|path| format!("{} is not supported", path.display())))
}

/// A `gen/GEN` that task-maker wrote from one of its other plans has the subtasks for CMS. It
/// lacks their dependencies and validators, and its lines are no generator's arguments.
fn other_plan(directory: &Path) -> Option<PathBuf> {
    let paths = ["gen/cases.gen", "gen/gen.toml"].map(|name| directory.join(name));
    paths.into_iter().find(|path| path.exists())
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

fn cases(directory: &Path, manifest: &Manifest, plan: &Plan, spec: &Spec) -> Result<Vec<Case>> {
    let path =
        |kind: &str, number: usize| tidy(&directory.join(format!("{kind}/{kind}{number}.txt")));
    let count = match (manifest.n_input, plan.steps.len()) {
        (Some(stated), _) => stated,
        (None, 0) => count_by_files(directory)?,
        (None, planned) => planned,
    };
    let at_hand = files::children(&directory.join("input"))?.len() + plan.steps.len();
    package::check_count(count, at_hand).with_context(|| manifest.path.display().to_string())?;
    let generator = program(directory, &["gen"], &["generatore", "generator"])?;
    let (mut cases, mut subtasks) = (Vec::new(), plan.subtasks_by_case());
    for number in 0..count {
        let mut input = path("input", number);
        let answer = Some(path("output", number)).filter(|path| path.exists());
        let name = package::case_name(directory, &input);
        let needs_answer =
            answer.is_none() && spec.reference.is_some() && spec.task.has_plain_answers();
        let mut making = Making { needs_answer, ..Making::default() };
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
        let holders = subtasks.next().unwrap_or(vec![1]);
        let mut runs = holders.iter().map(|number| vec![number.to_string()]);
        let own = ValidatorArguments::for_all(runs.next().unwrap_or_default());
        let setup = CaseSetup {
            validator_arguments: ValidatorArguments { further: runs.collect(), ..own },
            making: (making.generator.is_some() || needs_answer).then_some(making),
            worth: Some(Worth::up_to(1.0)),
            ..CaseSetup::clone(&spec.setup)
        };
        cases.push(Case::new(name, input, answer, setup));
    }
    Ok(cases)
}

fn open(directory: &Path, notes: &mut Notes) -> Result<Spec> {
    let manifest = Manifest::read(directory, &mut notes.warnings)?;
    let mut spec = package::defaults(directory, tidy(directory));
    spec.protocol = Protocol::Cms;
    spec.setup =
        CaseSetup { whole_check: Some(WholeCheck::TokensByLine), ..CaseSetup::default() }.into();
    notes.refusal = unsupported(directory, &manifest)?;
    read_programs(directory, &manifest, &mut spec)?;
    read_terms(&manifest, &mut spec)?;
    let plan = Plan::read(&directory.join("gen/GEN"), manifest.is_original())?;
    let mut cases = cases(directory, &manifest, &plan, &spec)?;
    if let Some(path) = other_plan(directory) {
        let has_plan = !plan.steps.is_empty();
        let has_scores =
            manifest.stated_scoring(has_plan).is_some() || has_plan && !manifest.is_original();
        let is_made = !cases.is_empty() && cases.iter().all(|case| case.input.exists());
        if !has_scores || !is_made {
            let advice = "run task-maker first, to make task.yaml and the cases";
            notes.refusal.get_or_insert(format!("{} is not supported; {advice}", path.display()));
            return Ok(spec);
        }
        spec.validators.clear();
    }
    let scoring = scoring::read(&manifest, &plan, &mut cases, &mut notes.warnings)?;
    spec.policy.accepts_part_credit =
        scoring.root.all().iter().any(|group| matches!(group.aggregate, Aggregate::Threshold(_)));
    package::note_unlisted(&cases, &tidy(directory), notes);
    spec.scoring = Some(scoring);
    spec.listed = Some(cases);
    Ok(spec)
}
