//! The JSON model of a run, and every format that is rendered from it.

mod annotations;
mod class_summary;
mod csv;
mod details;
mod diagnosis;
mod feedback;
mod gradebook;
mod html;
mod junit;
mod left_out;
mod markdown;
mod result_file;
mod seal;
mod summary;
mod terminal;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub(crate) use details::terminal_sections;
pub(crate) use diagnosis::terminal_diagnosis;
pub(crate) use result_file::ResultFile;
use seal::Place;

use crate::console::{self, Stream};
use crate::files;
use crate::grading::Class;
use crate::grading::Grading;
use crate::model::{Status, text};
use crate::record::Report;
use crate::record::json;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Json,
    Junit,
    Html,
    Markdown,
    Csv,
    Gradebook,
}

/// Where a report goes.
pub(crate) struct Outputs {
    files: Vec<(Format, PathBuf)>,
    /// The real paths of the reports that the command reads.
    read: Vec<PathBuf>,
    is_verbose: bool,
    /// People have seen all but the diagnoses.
    is_announced: bool,
    grading: Grading,
    /// The folder for each person's page.
    feedback: Option<PathBuf>,
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Every command of a step adds to the one summary.
fn is_step_summary(path: &Path) -> bool {
    std::env::var_os("GITHUB_STEP_SUMMARY")
        .is_some_and(|summary| files::real_path(summary.as_ref()) == files::real_path(path))
}

impl Format {
    fn write(self, report: &Report, grading: &Grading, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Json => json::write(report, out),
            Self::Junit => junit::write(report, out),
            Self::Html => html::write(report, grading, out),
            Self::Markdown => Ok(out.write_all(markdown::render(report).as_bytes())?),
            Self::Csv => csv::write(report, out),
            Self::Gradebook => gradebook::write(&Class::of(report, grading), out),
        }
    }

    fn render(self, report: &Report, grading: &Grading) -> Result<String> {
        let mut bytes = Vec::new();
        self.write(report, grading, &mut bytes)?;
        Ok(String::from_utf8(bytes)?)
    }

    fn kind(self) -> seal::Kind {
        let (name, place) = match self {
            Self::Json => ("JSON report", Place::WhiteSpace),
            Self::Junit => ("JUnit report", Place::Comment),
            Self::Html => ("HTML report", Place::Comment),
            Self::Markdown => ("Markdown report", Place::Comment),
            Self::Csv => ("CSV report", Place::Outside),
            Self::Gradebook => ("gradebook", Place::Outside),
        };
        seal::Kind { name, place }
    }

    /// Writes to a pipe, a device or standard output, any of which may block.
    fn send(self, content: &str, path: &Path) -> Result<()> {
        if !is_stdout(path) {
            return files::replace_with(path, |out| Ok(out.write_all(content.as_bytes())?));
        }
        // Standard output is often a CI log.
        let content = if self == Self::Json {
            content.replace("##", "#\\u0023")
        } else {
            console::defused(content)
        };
        let mut out = std::io::stdout().lock();
        console::unless_closed(out.write_all(content.as_bytes()).and_then(|()| out.flush()))
            .context("cannot write to standard output")
    }
}

impl Outputs {
    /// Checks every path now, so that no judging is lost to a typing error or an edited file.
    pub(crate) fn new(
        files: Vec<(Format, PathBuf)>,
        read: &[PathBuf],
        is_verbose: bool,
    ) -> Result<Self> {
        ensure!(
            files.iter().filter(|(_, path)| is_stdout(path)).count() <= 1,
            "only one report can go to standard output"
        );
        let outputs = Self {
            files,
            read: read.iter().map(|path| files::real_path(path)).collect(),
            is_verbose,
            is_announced: false,
            grading: Grading::default(),
            feedback: None,
        };
        let mut seen = Vec::new();
        for (format, path) in outputs.files.iter().filter(|(_, path)| !is_stdout(path)) {
            files::check_writable(path)?;
            if !files::is_stream(path) && !is_step_summary(path) {
                outputs.check_replaceable(*format, path)?;
            }
            let real = files::real_path(path);
            ensure!(
                !seen.contains(&real) || real.starts_with("/dev"),
                "{}: named for two reports",
                path.display()
            );
            seen.push(real);
        }
        Ok(outputs)
    }

    fn check_replaceable(&self, format: Format, path: &Path) -> Result<()> {
        format.kind().check(path, self.read.contains(&files::real_path(path)))
    }

    fn save(&self, format: Format, report: &Report, path: &Path) -> Result<()> {
        if is_step_summary(path) {
            let gap = if path.metadata().is_ok_and(|meta| meta.len() > 0) { "\n" } else { "" };
            let content = format.render(report, &self.grading)?;
            return files::append(path, format!("{gap}{content}").as_bytes());
        }
        // It may have been edited while judging went on.
        self.check_replaceable(format, path)?;
        format.kind().write(path, |out| format.write(report, &self.grading, out))
    }

    pub(crate) fn graded(self, grading: Grading, feedback: Option<PathBuf>) -> Result<Self> {
        feedback.as_deref().map(feedback::check_folder).transpose()?;
        Ok(Self { grading, feedback, ..self })
    }

    /// Writes each person's page, and warns of what the teacher must look into.
    fn hand_back(&self, report: &Report) -> Result<()> {
        let has_gradebook = self.files.iter().any(|(format, _)| *format == Format::Gradebook);
        if !has_gradebook && self.feedback.is_none() && self.grading.roster.is_none() {
            return Ok(());
        }
        let class = Class::of(report, &self.grading);
        class.warnings.iter().for_each(|warning| console::warn(warning));
        let Some(folder) = &self.feedback else { return Ok(()) };
        let stale = feedback::write(report, &class, &self.grading, folder)?;
        if !stale.is_empty() {
            let paths: Vec<_> = stale.iter().map(text::path).collect();
            console::warn(&format!("pages of an earlier run remain: {}", text::some_of(&paths, 5)));
        }
        Ok(())
    }

    fn stream_for_people(&self) -> Stream {
        if self.files.iter().any(|(_, path)| is_stdout(path)) { Stream::Err } else { Stream::Out }
    }

    /// Shows the verdicts now, so that nobody waits for a diagnosis to learn them.
    pub(crate) fn announce(&mut self, report: &Report) {
        let mut report = report.clone();
        report.make_visible();
        let shown = terminal::render(&report, self.is_verbose);
        // After a failure, delivering tries again and says so.
        self.is_announced = self.stream_for_people().print(&shown).is_ok();
    }

    /// Writes every report, even if one fails, and returns the exit status. Files come first, and
    /// a signal waits for them; a stream may have no reader.
    pub(crate) fn deliver(&self, mut report: Report, saving: files::Saving) -> Status {
        let mut status = report.status();
        let mut note = |written: Result<()>| {
            if let Err(error) = written {
                console::error(&format!("{error:#}"));
                status = status.max(Status::Trouble);
            }
        };
        let mut unsent = Vec::new();
        // JSON keeps names as they were given. Every other format gets them made visible.
        for is_json in [true, false] {
            if !is_json {
                report.make_visible();
            }
            for (format, path) in
                self.files.iter().filter(|(format, _)| (*format == Format::Json) == is_json)
            {
                if is_stdout(path) || files::is_stream(path) {
                    unsent.push((format, path, format.render(&report, &self.grading)));
                } else {
                    note(self.save(*format, &report, path));
                }
            }
        }
        note(self.hand_back(&report));
        let for_people = if self.is_announced {
            diagnosis::render(&report)
        } else {
            terminal::render(&report, self.is_verbose)
        };
        drop(saving);
        for (format, path, content) in unsent {
            note(content.and_then(|content| format.send(&content, path)));
        }
        let stream = self.stream_for_people();
        note(stream.print(&for_people));
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            note(stream.print_commands(&annotations::render(&report)));
        }
        status
    }
}
