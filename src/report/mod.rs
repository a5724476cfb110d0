//! The JSON model of a run, and every format that is rendered from it.

mod annotations;
pub(crate) mod baseline;
mod convert;
mod csv;
mod details;
mod html;
mod json;
mod junit;
mod markdown;
mod merge;
mod model;
mod standings;
mod summary;
mod terminal;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
pub(crate) use details::terminal_sections;
pub(crate) use json::read;
pub(crate) use merge::merge;
pub(crate) use model::{Case, Report};

use crate::console::{self, Stream};
use crate::files;
use crate::model::Status;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Json,
    Junit,
    Html,
    Markdown,
    Csv,
}

/// Where a report goes.
pub(crate) struct Outputs {
    files: Vec<(Format, PathBuf)>,
    is_verbose: bool,
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

impl Format {
    fn write(self, report: &Report, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Json => json::write(report, out),
            Self::Junit => junit::write(report, out),
            Self::Html => html::write(report, out),
            Self::Markdown => Ok(out.write_all(markdown::render(report).as_bytes())?),
            Self::Csv => csv::write(report, out),
        }
    }

    fn print(self, report: &Report) -> Result<()> {
        let mut bytes = Vec::new();
        self.write(report, &mut bytes)?;
        let content = String::from_utf8(bytes)?;
        // Standard output is often a CI log.
        let content = if self == Self::Json {
            content.replace("##", "#\\u0023")
        } else {
            console::defused(&content)
        };
        let mut out = BufWriter::new(std::io::stdout().lock());
        console::unless_closed(out.write_all(content.as_bytes()).and_then(|()| out.flush()))
            .context("cannot write to standard output")
    }
}

impl Outputs {
    /// Checks every path now, so that no judging is lost to a typing error. `is_precious` marks
    /// the files that a report must not replace, as when `--json` is taken for a switch.
    pub(crate) fn new(
        files: Vec<(Format, PathBuf)>,
        is_verbose: bool,
        is_precious: impl Fn(Format, &Path) -> bool,
    ) -> Result<Self> {
        ensure!(
            files.iter().filter(|(_, path)| is_stdout(path)).count() <= 1,
            "only one report can go to standard output"
        );
        let mut seen = Vec::new();
        for (format, path) in files.iter().filter(|(_, path)| !is_stdout(path)) {
            files::check_writable(path)?;
            if path.is_file() && is_precious(*format, path) {
                bail!(
                    "{}: a report may not replace a source, a setting, test data or a report that is being read; each report flag takes its own file name",
                    path.display()
                );
            }
            let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            ensure!(
                !seen.contains(&real) || real.starts_with("/dev"),
                "{}: named for two reports",
                path.display()
            );
            seen.push(real);
        }
        Ok(Self { files, is_verbose })
    }

    /// Writes every report, even if one fails, and returns the exit status.
    pub(crate) fn deliver(&self, mut report: Report) -> Status {
        let mut status = report.status();
        let mut note = |written: Result<()>| {
            if let Err(error) = written {
                console::error(&format!("{error:#}"));
                status = status.max(Status::Trouble);
            }
        };
        let write = |report: &Report, (format, path): &(Format, PathBuf)| match is_stdout(path) {
            true => format.print(report),
            false => files::replace_with(path, |out| format.write(report, out)),
        };
        // JSON keeps names as they were given. Every other format gets them made visible.
        let (exact, rendered): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|(format, _)| *format == Format::Json);
        exact.into_iter().for_each(|file| note(write(&report, file)));
        report.make_visible();
        rendered.into_iter().for_each(|file| note(write(&report, file)));
        let stream = if self.files.iter().any(|(_, path)| is_stdout(path)) {
            Stream::Err
        } else {
            Stream::Out
        };
        note(stream.print(&terminal::render(&report, self.is_verbose)));
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            note(stream.print_commands(&annotations::render(&report)));
        }
        status
    }
}
