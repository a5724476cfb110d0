//! `judge report`, whose flags are also those of the reports of `judge run`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};

use super::values::one_of;
use crate::commands::problem_file_guard;
use crate::console;
use crate::discover::Repository;
use crate::files::{self, Saving, real_path};
use crate::grading::{Attempt, Corrections, Grading, Roster};
use crate::model::{Gate, Status, text};
use crate::problem::Problem;
use crate::record;
use crate::report::{Format, Outputs};

#[derive(Args)]
pub(super) struct Arguments {
    /// JSON reports: one, all the shards of a run, or those of separate runs
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Reports (`-` is standard output)")]
pub(super) struct ReportFlags {
    /// List every case, and show every failure
    #[arg(short, long)]
    verbose: bool,
    /// Everything, for programs and for `judge report`
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// JUnit XML, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// One page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// A summary for a CI job or a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// One row for each submission
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Compare with this JSON report, and fail only for new failures
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// If the baseline's file is not there yet, judge without one
    #[arg(long)]
    allow_missing_baseline: bool,
    /// Fail for these changes against the baseline too
    #[arg(long, value_name = "CHANGES", value_delimiter = ',', value_parser = one_of(&[Gate::Gone, Gate::Slower]))]
    fail_on: Vec<Gate>,
    #[command(flatten)]
    pub class: ClassFlags,
}

#[derive(Args)]
#[command(next_help_heading = "A class", group(ArgGroup::new("pages").multiple(true)))]
pub(super) struct ClassFlags {
    /// A CSV row for each contestant: a column for each problem, and the total
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// A page for each contestant, with only their own work: a folder, or a .zip for Moodle
    #[arg(long, value_name = "PATH", group = "pages")]
    feedback: Option<PathBuf>,
    /// A CSV list of who must have a row
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The roster again with the grades in it, for Moodle or Canvas to import
    #[arg(long, value_name = "FILE", requires = "roster")]
    fill: Option<PathBuf>,
    /// The roster's column for the total, or PROBLEM=HEADING for one problem
    #[arg(long, value_name = "HEADING", requires = "fill")]
    column: Vec<String>,
    /// One person's results, for Gradescope
    #[arg(long, value_name = "FILE", group = "pages")]
    pub gradescope: Option<PathBuf>,
    /// A TOML file of your own points, and of what late work costs
    #[arg(long, value_name = "FILE")]
    corrections: Option<PathBuf>,
    /// Which of a contestant's attempts at a problem counts
    #[arg(long, value_name = "WHICH", default_value = "best", value_parser = one_of(&[Attempt::Best, Attempt::Last]))]
    attempt: Attempt,
    /// The pages show secret cases too
    #[arg(long, requires = "pages")]
    show_secret: bool,
}

impl ClassFlags {
    /// The teacher's own files.
    fn read(&self) -> impl Iterator<Item = &PathBuf> {
        self.roster.iter().chain(&self.corrections)
    }

    fn is_given(&self) -> bool {
        self.gradebook.is_some() || self.has_pages() || self.read().next().is_some()
    }

    /// Whether contestants get to see results.
    pub(super) fn has_pages(&self) -> bool {
        self.feedback.is_some() || self.gradescope.is_some()
    }

    fn grading(&self) -> Result<Grading> {
        let corrections = self.corrections.as_deref().map(Corrections::read).transpose()?;
        Ok(Grading {
            roster: self.roster.as_deref().map(Roster::read).transpose()?,
            attempt: self.attempt,
            corrections: corrections.unwrap_or_default(),
            columns: self.column.clone(),
            shows_secrets: self.show_secret,
            is_class: self.is_given(),
        })
    }
}

impl ReportFlags {
    fn files(&self) -> impl Iterator<Item = (Format, &PathBuf)> {
        let named = [
            (Format::Json, &self.json),
            (Format::Junit, &self.junit),
            (Format::Html, &self.html),
            (Format::Markdown, &self.markdown),
            (Format::Csv, &self.csv),
            (Format::Gradebook, &self.class.gradebook),
            (Format::FilledRoster, &self.class.fill),
            (Format::Gradescope, &self.class.gradescope),
        ];
        named.into_iter().filter_map(|(format, path)| Some((format, path.as_ref()?)))
    }

    /// The baseline and its gates, by the flags or else by the repository.
    pub(super) fn comparison(
        &self,
        repository: &Repository,
    ) -> Result<(Option<PathBuf>, Vec<Gate>)> {
        let gates = if self.fail_on.is_empty() { &repository.fail_on } else { &self.fail_on };
        let Some(path) = self.baseline.as_ref().or(repository.baseline.as_ref()) else {
            return Ok((None, gates.clone()));
        };
        if path.exists() {
            return Ok((Some(path.clone()), gates.clone()));
        }
        ensure!(
            self.allow_missing_baseline || repository.allow_missing_baseline,
            "{}: there is no such baseline; on a first run, give --allow-missing-baseline",
            files::cannot_read(path)
        );
        console::note(&format!(
            "there is no baseline {} yet, so every failure counts",
            text::path(path)
        ));
        Ok((None, Vec::new()))
    }

    /// All that the flags read or write.
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files().map(|(_, path)| path).chain(&self.class.feedback).chain(self.class.read())
    }

    /// Whether a page shows the line at which each program went wrong.
    pub(super) fn shows_faults(&self) -> bool {
        self.class.has_pages() || self.html.is_some() && self.class.is_given()
    }

    /// `read` are the reports that the command reads, beside the baseline.
    pub(super) fn outputs(&self, problems: &[Problem], read: &[PathBuf]) -> Result<Outputs> {
        for (_, path) in self.files() {
            for own in self.class.read() {
                let is_another = real_path(path) != real_path(own);
                ensure!(
                    is_another,
                    "{}: a report may not replace a file that it is made from",
                    own.display()
                );
            }
            problem_file_guard::check(path, problems)?;
        }
        let grading = self.class.grading()?;
        let judged = problems.iter().filter(|problem| problem.gets_runs());
        let names: Vec<_> = judged.map(|problem| problem.name.as_str()).collect();
        if let Some(roster) =
            grading.roster.as_ref().filter(|_| self.class.fill.is_some() && !names.is_empty())
        {
            roster.fillings(&grading.columns, &names)?;
        }
        let files = self.files().map(|(format, path)| (format, path.clone())).collect();
        Outputs::new(files, &[read, self.baseline.as_slice()].concat(), self.verbose)?
            .graded(grading, self.class.feedback.clone())
    }
}

pub(super) fn execute(Arguments { files, reports }: &Arguments) -> Result<Status> {
    let outputs = reports.outputs(&[], files)?;
    let (baseline, gates) = reports.comparison(&Repository::default())?;
    let mut report = record::merge(files, baseline.as_deref())?;
    ensure!(gates.is_empty() || report.baseline.is_some(), "--fail-on needs a --baseline");
    report.set_gates(&gates);
    Ok(outputs.deliver(report, Saving::begin()))
}
