//! Library Checker's problems, which hold generators and the hashes of what those must make.

mod statement;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use toml::Value;

use super::{Format, package};
use crate::files::{self, plain_file_name};
use crate::model::Verdict::{Ac, Rte, Tle, Wa};
use crate::model::{self, Bytes, OwnPrograms};
use crate::problem::examples::{Example, Expectation};
use crate::problem::notes::Notes;
use crate::problem::{Case, CaseSetup, Generation, Making, Spec, TimeLimit, tidy};

pub(super) const MANIFEST: &str = "info.toml";
pub(super) const FORMAT: Format = Format {
    name: "a Library Checker problem",
    manifests: &[MANIFEST],
    is_package: true,
    unread: &[],
    open,
};
/// At the root of a clone: the headers that all problems share.
const COMMON: &str = "common";
const HASHES: &str = "hash.json";
const LARGEST_FILE: Bytes = Bytes::mib(16);

#[derive(Deserialize)]
struct Manifest {
    title: Option<String>,
    timelimit: f64,
    checker: Option<String>,
    verifier: Option<String>,
    tests: Vec<Tests>,
    #[serde(default)]
    solutions: Vec<Solution>,
    #[serde(default)]
    params: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Tests {
    name: String,
    number: u16,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Failure {
    Wa,
    Tle,
    Re,
}

#[derive(Deserialize)]
struct Solution {
    name: String,
    expect: Option<Failure>,
    #[serde(default)]
    allow_wa: bool,
    #[serde(default)]
    allow_tle: bool,
    #[serde(default)]
    allow_re: bool,
    /// It has no `main`, and the problem's grader calls it.
    #[serde(default)]
    function: bool,
}

impl Solution {
    fn expectation(&self) -> Expectation {
        let expected = self.expect.as_ref().map(|failure| match failure {
            Failure::Wa => Wa,
            Failure::Tle => Tle,
            Failure::Re => Rte,
        });
        let allowed =
            [(Ac, true), (Wa, self.allow_wa), (Tle, self.allow_tle), (Rte, self.allow_re)];
        let allowed = allowed.into_iter().filter(|&(one, is)| is || Some(one) == expected);
        let permitted: Vec<_> = allowed.map(|(verdict, _)| verdict).collect();
        Expectation::new(&permitted, &expected.map_or(permitted.clone(), |one| vec![one]))
    }
}

fn is_root(folder: &Path) -> bool {
    folder.join(COMMON).is_dir()
}

/// The problems of a clone, if `folder` is one. Those in `test` are broken on purpose.
pub(crate) fn problems_of_clone(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    if is_root(folder) {
        for category in files::children_where(folder, |name, kind| kind.is_dir() && name != "test")?
        {
            found.extend(files::children(&category)?);
        }
    }
    found.retain(|problem| problem.join(MANIFEST).is_file() && super::is_problem(problem));
    Ok(found)
}

fn header_of(params: &BTreeMap<String, Value>) -> Result<String> {
    let line = |(name, value): (&String, &Value)| match value {
        Value::Integer(number) => Ok(format!("#define {name} (long long){number}\n")),
        Value::Float(number) => Ok(format!("#define {name} {number:?}\n")),
        Value::String(text) => Ok(format!("#define {name} \"{text}\"\n")),
        _ => bail!("the parameter `{name}` is neither a number nor a string"),
    };
    params.iter().map(line).collect()
}

/// A problem that is still being written has none.
fn read_hashes(directory: &Path) -> Result<Option<BTreeMap<String, String>>> {
    let path = directory.join(HASHES);
    let read = || Ok(serde_json::from_str(&files::read_text(&path, LARGEST_FILE)?)?);
    let read = || anyhow::Result::<_>::with_context(read(), || path.display().to_string());
    path.exists().then(read).transpose()
}

fn cases_of(directory: &Path, all: &[Tests]) -> Result<Vec<Case>> {
    let count = all.iter().map(|tests| usize::from(tests.number)).sum();
    package::check_count(count, count)?;
    let (hashes, mut cases) = (read_hashes(directory)?, Vec::new());
    for tests in all {
        let program = tidy(&directory.join("gen").join(plain_file_name(&tests.name)?));
        let stem = program.file_stem().unwrap_or_default().display();
        for seed in 0..tests.number {
            let name = format!("{stem}_{seed:02}");
            let hash = |extension| hashes.as_ref()?.get(&format!("{name}.{extension}")).cloned();
            let published = hash("in").zip(hash("out"));
            let generator =
                program.extension().is_none_or(|kind| kind != "in").then(|| Generation {
                    program: program.clone(),
                    arguments: vec![seed.to_string()],
                    sha256: hash("in"),
                    ..Generation::default()
                });
            let input = program.with_file_name(format!("{name}.in"));
            let fault = match &published {
                None if hashes.is_some() => Some(format!("{HASHES} does not list {name}")),
                Some((wanted, _)) if generator.is_none() && input.is_file() => {
                    (files::sha256(files::open(&input)?)? != *wanted)
                        .then(|| format!("{} differs from its hash in {HASHES}", input.display()))
                }
                _ => None,
            };
            let making = Some(Making { generator, needs_answer: true, published });
            let case = Case::new(name, input, None, CaseSetup { making, ..CaseSetup::default() });
            cases.push(Case { fault: fault.map(Into::into), ..case });
        }
    }
    Ok(cases)
}

fn read(directory: &Path, manifest: Manifest) -> Result<Spec> {
    let Manifest { title, timelimit, checker, verifier, tests, solutions, params } = manifest;
    let mut spec = package::defaults(directory, tidy(directory));
    spec.title = title;
    spec.raw = true;
    spec.limits.time = model::seconds(timelimit).context("timelimit")?;
    spec.time_limit = TimeLimit::StatedIn(MANIFEST);
    spec.limits.memory = Bytes::mib(1024);
    // Its own tools set no limit, and some generators search for long.
    spec.helper_limits.time = std::time::Duration::from_secs(120);
    spec.checkers = vec![package::inside(directory, checker.as_deref().unwrap_or("checker.cpp"))?];
    spec.validators =
        vec![package::inside(directory, verifier.as_deref().unwrap_or("verifier.cpp"))?];

    let example = |name: &str, expectation| -> Result<Example> {
        let path = package::inside(directory, &format!("sol/{name}"))?;
        Ok(Example { expectations: vec![expectation], ..Example::new(path, name.into()) })
    };
    spec.examples.push(example("correct.cpp", Expectation::new(&[Ac], &[Ac]))?);
    spec.reference = Some(spec.examples[0].path.clone());
    let mut endings = BTreeMap::new();
    for solution in solutions.iter().filter(|solution| solution.name != "correct.cpp") {
        let example = example(&solution.name, solution.expectation())?;
        if solution.function {
            endings
                .insert(files::real_path(&example.path), "\n#include \"../grader/grader.cpp\"\n");
        }
        spec.examples.push(example);
    }
    let around = files::real_path(directory);
    let root = around.ancestors().take(3).find(|folder| is_root(folder)).unwrap_or(&around);
    spec.build.examples_stand_alone = false;
    spec.build.own_programs = Some(OwnPrograms {
        flags: &["-O2", "-std=c++17", "-pthread", "-fsigned-char", "-ffp-contract=off"],
        solutions: directory.join("sol"),
        headers: root.join(COMMON),
        made_header: ("params.h", header_of(&params)?),
        endings,
    });
    let task = files::read_text(&directory.join("task.md"), LARGEST_FILE).ok();
    spec.rendered_statement = task.map(|task| statement::render(&task, &params));
    spec.listed = Some(cases_of(directory, &tests)?);
    Ok(spec)
}

fn open(directory: &Path, _: &mut Notes) -> Result<Spec> {
    let path = directory.join(MANIFEST);
    read(directory, files::read_toml(&path)?).with_context(|| path.display().to_string())
}
