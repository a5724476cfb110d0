//! Runs a compiler, limited and confined, on one bundle.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::Unbuilt;
use super::bundle::Bundle;
use super::toolchain::{self, Toolchain};
use crate::files;
use crate::model::{Bytes, Limits, text};
use crate::sandbox::{Cell, Confinement, Job, Sandbox, Stop};

const SCRATCH: Bytes = Bytes::mib(1024);
const MESSAGE_LINES: usize = 40;

/// A command with its placeholders filled in, apart from those for limits.
pub(crate) fn expand(
    template: &[String],
    bundle: &Bundle,
    toolchain: &Toolchain,
    flags: &[String],
    build: &Path,
) -> Vec<String> {
    // A file's name must not be taken for an option.
    let safe = |path: &PathBuf| match path.to_string_lossy() {
        name if name.starts_with(['-', '@']) => format!("./{name}"),
        name => name.into_owned(),
    };
    let values = [
        ("{tool}", toolchain.tool.display().to_string()),
        ("{home}", toolchain.home.display().to_string()),
        ("{build}", build.display().to_string()),
        ("{entry}", safe(&bundle.entry)),
        ("{class}", bundle.class.clone()),
    ];
    let words = |word: &String| match word.as_str() {
        "{flags}" => flags.to_vec(),
        "{sources}" => bundle.sources.iter().map(safe).collect(),
        _ => {
            vec![values.iter().fold(word.clone(), |word, (name, value)| word.replace(name, value))]
        }
    };
    let mut argv: Vec<_> = template.iter().flat_map(words).collect();
    if let Some(name) = argv.first_mut().filter(|name| !name.contains('/'))
        && let Ok(found) = which::which(&*name)
    {
        *name = found.display().to_string();
    }
    argv
}

pub(crate) struct Compilation<'a> {
    pub bundle: &'a Bundle,
    pub toolchains: &'a [Toolchain],
    /// Empty if there is nothing to compile.
    pub argv: Vec<String>,
    pub limits: Limits,
    pub precompiled: Option<&'a Path>,
}

impl Compilation<'_> {
    /// Returns the cell whose scratch directory holds the result.
    pub(crate) fn run<'s>(&self, sandbox: &'s Sandbox) -> Result<Cell<'s>, Unbuilt> {
        let mut cell = sandbox.cell(Confinement::Processes)?;
        for (name, content) in &self.bundle.files {
            let path = cell.scratch().join(name);
            fs::create_dir_all(path.parent().unwrap_or(&path))
                .and_then(|()| fs::write(&path, content))
                .and_then(|()| fs::set_permissions(&path, fs::Permissions::from_mode(0o755)))
                .with_context(|| files::cannot_write(&path))?;
        }
        if !self.argv.is_empty() {
            self.complaint(sandbox, &mut cell)?
                .map_or(Ok(()), |complaint| Err(Unbuilt::CompileError(complaint)))?;
        }
        Ok(cell)
    }

    fn complaint(&self, sandbox: &Sandbox, cell: &mut Cell) -> Result<Option<String>> {
        let needed = self.toolchains.iter().flat_map(|toolchain| toolchain.readable.clone());
        let needed: Vec<_> = needed.chain(self.precompiled.map(Path::to_owned)).collect();
        let job = Job {
            environment: Some(toolchain::environment(self.toolchains)),
            readable: sandbox.readable(&needed).into_iter().map(Into::into).collect(),
            cpu: self.limits.time,
            stack: Bytes::mib(64),
            bounds_stderr: true,
            scratch: SCRATCH,
            ..Job::new(self.argv.iter().map(Into::into).collect(), self.limits)
        };
        let scratch = format!("{}/", cell.scratch().display());
        let mut running = cell.start(&job, File::open("/dev/null")?)?;
        let mut printed = Vec::new();
        running.by_ref().take(16 << 10).read_to_end(&mut printed)?;
        let outcome = running.finish()?;
        printed.extend(outcome.stderr);
        anyhow::ensure!(outcome.stop != Some(Stop::Starved), "the machine was too busy to compile");
        let cause = match outcome.stop {
            None if outcome.ending.is_success() => return Ok(None),
            None if printed.contains_str("No space left on device") => {
                anyhow::bail!("the disk filled up while compiling")
            }
            None if !printed.is_empty() => None,
            None => Some(format!("the compiler failed: {}", outcome.ending)),
            Some(Stop::Cpu | Stop::Idle) => {
                Some(format!("compiling took more than {}", text::duration(self.limits.time)))
            }
            Some(Stop::Memory) => Some(format!("compiling took more than {}", self.limits.memory)),
            Some(Stop::Tasks) => Some("compiling started too many processes".into()),
            Some(_) => Some("the compiler wrote too much".into()),
        };
        let printed = self.with_original_names(printed.replace(scratch, ""));
        Ok(Some(
            cause
                .into_iter()
                .chain(text::head(&printed, MESSAGE_LINES))
                .collect::<Vec<_>>()
                .join("\n"),
        ))
    }

    fn with_original_names(&self, printed: Vec<u8>) -> Vec<u8> {
        let is_in_path = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte);
        let mut renamed = Vec::new();
        for word in printed.chunk_by(|&a, &b| is_in_path(a) == is_in_path(b)) {
            let name = word.strip_prefix(b"./").unwrap_or(word).to_path_lossy();
            let original = self.bundle.originals.get(&*name).filter(|_| name.extension().is_some());
            renamed.extend(original.map_or(word, |path| path.as_os_str().as_encoded_bytes()));
        }
        renamed
    }
}
