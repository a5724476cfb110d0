//! Runs the steps of one build, limited and confined.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use walkdir::WalkDir;

use super::blueprint::Blueprint;
use super::placeholders::{Allowance, Placeholders};
use super::program::causes;
use super::runtime_checks;
use crate::cache::{self, Build};
use crate::files;
use crate::model::{Bytes, Family, Unbuilt, text};
use crate::sandbox::{self, Confinement, Job, Outcome, Sandbox, Stop, Workspace};

/// The folder in which `prepare` leaves its work, and in which `compile` finds a copy of it.
pub(super) const SHARED: &str = ".shared";
const SCRATCH: Bytes = Bytes::mib(1024);
const STACK: Bytes = Bytes::mib(64);
const MESSAGE_LINES: usize = 40;
const NO_ROOM: [&str; 2] = ["No space left on device", "Disk quota exceeded"];
/// What is said of a program, and of a shared library, that its disk does not let run.
const NOT_RUN: [&str; 2] = ["Permission denied", "failed to map segment"];
/// Tools must take the shared files for equally old, and for older than the sources.
const AGE_OF_SHARED: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub(super) struct Compilation<'a> {
    pub blueprint: &'a Blueprint,
    pub steps: &'a [Vec<String>],
    pub is_static: bool,
    pub precompiled: Option<&'a Build>,
    pub shared: Option<&'a Build>,
}

fn write_executable(path: &Path, content: &[u8]) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, content))
        .and_then(|()| fs::set_permissions(path, fs::Permissions::from_mode(0o755)))
        .with_context(|| files::cannot_write(path))
}

fn copy_shared(from: &Path, to: &Path) -> Result<()> {
    let time = SystemTime::now() - AGE_OF_SHARED;
    for item in WalkDir::new(from) {
        let item = item?;
        let copy = to.join(item.path().strip_prefix(from)?);
        if item.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            fs::copy(item.path(), &copy)?;
            File::open(copy)?.set_modified(time)?;
        }
    }
    Ok(())
}

impl<'a> Compilation<'a> {
    pub(super) fn of(blueprint: &'a Blueprint, shared: Option<&'a Build>) -> Self {
        let steps = &blueprint.bundle.language.compile;
        Self { blueprint, steps, is_static: false, precompiled: None, shared }
    }

    /// Returns the workspace whose scratch directory holds the result.
    pub(super) fn run<'s>(&self, sandbox: &'s Sandbox) -> Result<Workspace<'s>, Unbuilt> {
        sandbox.cancel.check()?;
        let mut workspace = sandbox.workspace(Confinement::Processes)?;
        let bundle = &self.blueprint.bundle;
        let folder = bundle.folder_in(workspace.scratch());
        fs::create_dir_all(&folder).with_context(|| files::cannot_write(&folder))?;
        for (name, content) in &bundle.files {
            write_executable(&folder.join(name), content)?;
        }
        for (name, text) in &bundle.language.files {
            write_executable(&folder.join(name), text.as_bytes())?;
        }
        if let Some(shared) = self.shared {
            copy_shared(&shared.path, &folder.join(SHARED))
                .with_context(|| files::cannot_write(&folder))?;
        }
        for step in self.steps {
            let job = self.job(step, &folder);
            let (outcome, printed) =
                workspace.run(&job, files::open("/dev/null".as_ref())?, 16 << 10)?;
            if outcome.stop.is_some() || !outcome.ending.is_success() {
                if let Some(excuse) = job.excuse(&outcome, &printed, workspace.scratch()) {
                    return Err(Unbuilt::Trouble(format!(
                        "{excuse}, which may be why compiling failed"
                    )));
                }
                return Err(Unbuilt::CompileError(self.complaint(outcome, printed, &folder)?));
            }
            if bundle.language.is_checked && !outcome.stderr.is_empty() {
                runtime_checks::keep_warnings(&folder, &outcome.stderr)?;
            }
        }
        Ok(workspace)
    }

    fn job(&self, step: &[String], folder: &Path) -> Job {
        let Blueprint { bundle, environment, limits, .. } = self.blueprint;
        let language = &bundle.language;
        let mut flags = language.flags.clone();
        if self.is_static {
            flags.extend_from_slice(&language.static_flags);
        }
        let precompiled = self.precompiled.map(|header| &header.path);
        flags.extend(precompiled.map(|folder| format!("-I{}", folder.display())));
        if language.is_sanitized() {
            // Its reports would name the scratch directory.
            flags.push(format!("-fdebug-prefix-map={}=.", folder.display()));
        }
        let (flags, build) = (&flags, Path::new("."));
        let placeholders = Placeholders { bundle, environment, flags, build, work: folder };
        let mut variables = placeholders.variables();
        if language.family.is_c() {
            // Unlike `-MD`, these add up over several sources, and need no place in the command.
            variables.push(format!("SUNPRO_DEPENDENCIES={}", cache::RULES));
            variables.push("CC_PRINT_HEADERS=1".into());
            variables.push(format!("CC_PRINT_HEADERS_FILE={}", cache::LINES));
        }
        let readable = environment.readable.iter().chain(precompiled);
        let allowance = Allowance::new(limits.memory, STACK);
        Job {
            environment: Some(allowance.fill(&variables)),
            subdirectory: Some(bundle.folder().into()),
            readable: readable.map(Into::into).collect(),
            makes_links: language.family == Family::Scripts,
            cpu: limits.time,
            stack: STACK,
            bounds_stderr: true,
            scratch: SCRATCH,
            ..Job::new(allowance.fill(&placeholders.command(step)), *limits)
        }
    }

    /// What is wrong with the source, or an error if the step did not fail through its fault.
    fn complaint(&self, outcome: Outcome, mut printed: Vec<u8>, folder: &Path) -> Result<String> {
        let Blueprint { bundle, environment, limits, .. } = self.blueprint;
        printed.extend(outcome.stderr);
        ensure!(outcome.stop != Some(Stop::Starved), "the machine was too busy to compile");
        ensure!(outcome.stop != Some(Stop::Cancelled), "interrupted");
        let says = |marks: &[&str]| marks.iter().any(|mark| printed.contains_str(mark));
        let is_cargo = bundle.language.family == Family::Cargo;
        let cause = match outcome.stop {
            None if says(&NO_ROOM) => bail!("the disk filled up while compiling"),
            None if is_cargo && says(&NOT_RUN) && sandbox::forbids_programs(folder) => bail!(
                "Cargo cannot run build scripts and macros on a disk that is mounted noexec; set TMPDIR to a folder on another"
            ),
            // Apple's compiler is such a one.
            None if says(&["fatal error: 'bits/stdc++.h' file not found"]) => bail!(
                "this compiler lacks bits/stdc++.h, which comes with GCC; install GCC, and name it in `tools` of [languages.cpp] in config.toml"
            ),
            None if !printed.is_empty() => None,
            None => Some(format!("the compiler failed: {}", outcome.ending)),
            Some(Stop::Cpu | Stop::Idle) => {
                Some(format!("compiling took more than {}", text::duration(limits.time)))
            }
            Some(Stop::Memory) => Some(format!("compiling took more than {}", limits.memory)),
            Some(Stop::Tasks) => Some("compiling started too many processes".into()),
            Some(_) => Some("the compiler wrote too much".into()),
        };
        let printed =
            self.with_original_names(printed.replace(format!("{}/", folder.display()), ""));
        let mut lines = Vec::from_iter(cause);
        lines.extend(text::head(&printed, MESSAGE_LINES));
        lines
            .extend(bundle.withheld.iter().chain(&environment.withheld).take(3).map(text::visible));
        lines.extend(causes::denied_file(&printed));
        lines.extend(
            bundle
                .originals
                .get(&bundle.entry)
                .and_then(|path| causes::missing_header(&printed, path)),
        );
        Ok(lines.join("\n"))
    }

    fn with_original_names(&self, printed: Vec<u8>) -> Vec<u8> {
        let is_in_path = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte);
        let mut renamed = Vec::new();
        for word in printed.chunk_by(|&a, &b| is_in_path(a) == is_in_path(b)) {
            let name = word.strip_prefix(b"./").unwrap_or(word).to_path_lossy();
            let original =
                self.blueprint.bundle.originals.get(&*name).filter(|_| name.extension().is_some());
            renamed.extend(original.map_or(word, |path| path.as_os_str().as_encoded_bytes()));
        }
        renamed
    }
}
