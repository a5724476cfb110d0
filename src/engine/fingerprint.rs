//! Hashes all that can change a result.
//!
//! A plan's fingerprint is the same on every machine, so it holds the contents of files and never
//! their paths. The keys of what is reused are made of the same parts, and add what belongs to this
//! machine: judge itself, the toolchains and the libraries.
//!
//! A new field cannot be forgotten: a [`Spec`] is hashed as it serialises, and every other value
//! is taken apart without `..`, which does not compile until the new field is named.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::Engine;
use super::plan::{Plan, PlannedRun};
use super::prepare::Prepared;
use super::run::Assignment;
use super::submission::Submission;
use crate::build::program::Program;
use crate::cache::{Digest, FileHashes, digest};
use crate::execute::{Referee, Runner};
use crate::files::{self, Stamp};
use crate::model::Bytes;
use crate::problem::{Case, Example, Problem, Spec, TimeLimit};
use crate::sandbox::{self, Mode};
use crate::source::{Role, Source};

/// An example, and the cases on which it must not exceed a derived time limit.
pub(super) type Bounding<'a> = (&'a Example, Submission, Vec<&'a Case>);

fn system_file(path: &str) -> Vec<u8> {
    files::start_of(path.as_ref(), Bytes::kib(1))
}

/// Of the processor, the kernel and this very build of judge. Machines of one kind share it.
fn of_machine(engine: &Engine) -> Option<Digest> {
    static DIGEST: OnceLock<Option<Digest>> = OnceLock::new();
    let cache = &engine.builder().ok()?.cache;
    *DIGEST.get_or_init(|| {
        let processor = String::from_utf8_lossy(&system_file("/proc/cpuinfo")).into_owned();
        let is_model = |line: &&str| line.starts_with("model name") || line.starts_with("CPU part");
        let judge = FileHashes::cached_by(cache).of_file(&sandbox::own_executable().ok()?)?;
        let kernel = system_file("/proc/sys/kernel/osrelease");
        digest(&(processor.lines().find(is_model), kernel, judge)).ok()
    })
}

/// A case as it was when it was hashed.
#[derive(Clone, Copy)]
pub(super) struct CasePrint {
    pub digest: Digest,
    /// All its files could be read, which a pipe cannot.
    pub is_whole: bool,
    /// What [`stamps_of`] gave before that.
    pub stamps: Option<Digest>,
}

/// Changes when a file of the case is written, even if it is then put back.
pub(super) fn stamps_of(case: &Case) -> Option<Digest> {
    let mut brought: Vec<PathBuf> = Vec::new();
    if let Some(folder) = case.setup.as_ref().and_then(|setup| setup.files.as_ref()) {
        brought.extend(files::files_below(folder).ok()?.iter().map(|name| folder.join(name)));
    }
    let paths = [&case.input].into_iter().chain(&case.answer).chain(&brought);
    digest(&paths.map(|path| Stamp::of(path)).collect::<Vec<_>>()).ok()
}

pub(super) fn of_case(case: &Case, hashes: &FileHashes) -> Result<CasePrint> {
    let stamps = stamps_of(case);
    let Case { name, input, answer, fault, setup } = case;
    if let Some(published) = case.published() {
        // What is made is checked against these.
        let digest = digest(&(name, published, fault.is_some(), setup))?;
        return Ok(CasePrint { digest, is_whole: true, stamps });
    }
    let (input, answer) = (hashes.of_file(input), answer.as_ref().map(|path| hashes.of_file(path)));
    let folder = setup.as_ref().and_then(|setup| setup.files.as_ref());
    let brought = folder.map(|folder| hashes.of_folder(folder));
    let is_shown = setup.as_ref().and_then(|setup| setup.is_shown);
    let is_whole = (input.is_some() || case.is_static())
        && answer != Some(None)
        && brought.iter().flatten().all(|(_, file)| file.is_some());
    let digest = digest(&(name, input, answer, fault.is_some(), setup, is_shown, brought))?;
    Ok(CasePrint { digest, is_whole, stamps })
}

/// A path as a message may name it, without a folder that is made anew for every run.
fn lasting_name(path: &Path, problem: &Problem) -> String {
    let inside = problem.unpacked.as_ref().and_then(|folder| path.strip_prefix(folder.path()).ok());
    inside.unwrap_or(path).display().to_string()
}

fn of_source(engine: &Engine, source: &Source) -> Option<Digest> {
    let (contents, hashes) = (engine.builder().ok()?.contents(source), FileHashes::default());
    // It may be outputs rather than a program.
    let of_outputs =
        || hashes.of_file(source.path).or_else(|| digest(&hashes.of_folder(source.path)).ok());
    contents.map(|contents| contents.hash.into()).or_else(of_outputs)
}

/// The programs of the problem's own that take part in judging.
fn of_helpers(engine: &Engine, spec: &Spec) -> Result<Digest> {
    let sources = spec.helpers().map(|path| Source::new(path, &spec.build, Role::Helper));
    let helpers: Vec<_> = sources.map(|source| of_source(engine, &source)).collect();
    digest(&(helpers, spec.checkers.len(), spec.validators.len()))
}

fn of_example(engine: &Engine, example: &Example, spec: &Spec) -> Option<Digest> {
    let contents = of_source(engine, &Submission::of_example(example).source(spec)?);
    digest(&(&example.label, example.must_pass(), contents)).ok()
}

fn of_cases(engine: &Engine, cases: &[Case], hashes: &FileHashes) -> Result<Digest> {
    if cases.is_empty() {
        return Ok(Digest::default());
    }
    let of_one = |case| of_case(case, hashes).map(|print| print.digest);
    let cases = engine.map("hashing the test data", cases, of_one)?;
    digest(&cases.into_iter().collect::<Result<Vec<_>>>()?)
}

pub(crate) fn of_problem(engine: &Engine, problem: &Problem) -> Result<Digest> {
    let Problem {
        spec,
        name,
        cases,
        refusal,
        target: _,
        chosen_by: _,
        scope: _,
        scoring,
        warnings: _,
        left_out: _,
        unpacked: _,
        made_data: _,
        unpacked_data: _,
        handed_in: _,
        lacks_data: _,
    } = problem;
    let cases = of_cases(engine, cases, &FileHashes::default())?;
    let is_derived = matches!(spec.time_limit, TimeLimit::Derived { .. });
    let timed = spec.examples().unwrap_or_default().iter().filter(|_| is_derived);
    let timed: Vec<_> = timed.map(|example| of_example(engine, example, spec)).collect();
    digest(&(spec, name, cases, scoring, refusal.is_some(), of_helpers(engine, spec)?, timed))
}

impl Plan<'_> {
    /// Equal for the shards of one plan.
    pub(crate) fn fingerprint(&self, engine: &Engine) -> Result<String> {
        let Plan { problems, runs, fail_fast, shard: _ } = self;
        let stopping = fail_fast.map(|fail_fast| fail_fast.unless.is_some());
        let mut parts = vec![digest(&(stopping, engine.config.sandbox == Mode::Off))?];
        for problem in *problems {
            parts.push(of_problem(engine, problem)?);
        }
        for PlannedRun { problem, submission, contestant } in runs {
            let source = submission.source(&problems[*problem].spec);
            let contents = source.map(|source| (of_source(engine, &source), source.checks));
            parts.push(digest(&(problem, submission.name(), contents, contestant))?);
        }
        parts.push(self.reach(engine)?.hash().into());
        Ok(blake3::Hash::from(digest(&parts)?).to_hex()[..16].to_owned())
    }
}

/// Of all that a derived time limit depends on, but for the state of tools and libraries.
pub(super) fn key_of_time_limit(
    engine: &Engine,
    spec: &Spec,
    cases: &[Case],
    bounding: &[Bounding],
) -> Result<Digest> {
    let mut timed = Vec::new();
    for (example, _, own) in bounding {
        let names: Vec<_> = own.iter().map(|case| &case.name).collect();
        timed.push((of_example(engine, example, spec), names));
    }
    let cases = of_cases(engine, cases, &FileHashes::cached_by(&engine.builder()?.cache))?;
    let libraries = spec.build.libraries.iter().map(|path| files::real_path(path));
    let libraries: Vec<_> = libraries.map(PathBuf::into_os_string).collect();
    // A time that was measured belongs to this very machine.
    let names = ["/etc/machine-id", "/proc/sys/kernel/hostname"].map(system_file);
    let machine = (of_machine(engine).context("judge cannot find its own file")?, names);
    let here = (machine, std::env::var_os("PATH"), libraries, engine.config.sandbox == Mode::Off);
    digest(&("time limit", spec, cases, of_helpers(engine, spec)?, timed, here))
}

/// Of a problem without its cases, and of the programs that are to work on them.
fn of_setting(
    engine: &Engine,
    prepared: &Prepared,
    others: &[&Program],
    started: SystemTime,
) -> Option<Digest> {
    // Limits are the assignment's, and a case that a validator refuses is never looked up.
    let Prepared { problem, referee, limits: _, time_origin: _, objections: _ } = prepared;
    // A grader works on results, and always runs.
    let Referee { spec, checkers, task, static_validator, aggregator: _, sandbox } = referee;
    let own = checkers.iter().chain(task.interactor()).chain(static_validator);
    let programs: Vec<_> = own.chain(others.iter().copied()).collect();
    let states = engine.builder().ok()?.states(&programs, started)?;
    // A case's setup picks a checker or a validator's arguments by name.
    let names: Vec<_> = programs.iter().map(|program| files::file_name(&program.path)).collect();
    let rules = spec.examples().unwrap_or_default().iter().flat_map(|one| &one.expectations);
    let sought: Vec<_> = rules.filter_map(|rule| rule.message.as_ref()).collect();
    let roles = (checkers.len(), task.interactor().is_some(), static_validator.is_some());
    let here = (of_machine(engine)?, sandbox.confines_files(), sandbox.starts_warm);
    digest(&(spec, &problem.name, names, states, roles, sought, here)).ok()
}

/// The key of an assignment's results, if all that they depend on can be known, and has not changed
/// since `started`.
pub(super) fn key_of_run<C>(
    engine: &Engine,
    run: &Assignment<C>,
    runner: &Runner,
    started: SystemTime,
) -> Option<Digest> {
    let Assignment { prepared, submission, limits, cases: _, stops: _, scoring: _ } = run;
    let builder = engine.builder().ok()?;
    let state = match runner {
        Runner::Program(limited) => builder.states(&[&limited.program], started)?[0],
        Runner::Outputs(_) => {
            let (hashes, path) = (FileHashes::cached_by(&builder.cache), run.source()?.path);
            digest(&(hashes.of_file(path), hashes.of_folder(path))).ok()?
        }
        // It is part of judge, and the spec names it.
        Runner::Builtin(_) => Digest::default(),
    };
    let name = lasting_name(submission.name().as_ref(), prepared.problem);
    digest(&("run", of_setting(engine, prepared, &[], started)?, state, name, limits)).ok()
}

/// The key of the cases that have passed a check by these programs and the referee's.
pub(super) fn key_of_check(
    engine: &Engine,
    activity: &str,
    prepared: &Prepared,
    programs: &[&Program],
    started: SystemTime,
) -> Option<Digest> {
    let has_reference = prepared.referee.spec.reference.is_some();
    digest(&("check", activity, of_setting(engine, prepared, programs, started)?, has_reference))
        .ok()
}
