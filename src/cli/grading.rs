//! The flags that grade a class.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use crate::files;
use crate::grading::{Attempt, Grading, Roster};

#[derive(Args)]
#[command(next_help_heading = "A class")]
pub(super) struct GradingFlags {
    /// A CSV row for each contestant: a column for each problem, and the total
    #[arg(long, value_name = "FILE")]
    pub gradebook: Option<PathBuf>,
    /// A page for each contestant, with only their own work
    #[arg(long, value_name = "DIR")]
    pub feedback: Option<PathBuf>,
    /// A CSV list of who must have a row
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Which of a contestant's attempts at a problem counts
    #[arg(long, value_name = "WHICH", default_value = "best", value_parser = super::values::attempt())]
    attempt: Attempt,
    /// The pages show secret cases too
    #[arg(long, requires = "feedback")]
    show_secret: bool,
}

impl GradingFlags {
    /// `written` are the files of all reports.
    pub(super) fn grading<'a>(
        &self,
        mut written: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<Grading> {
        if let Some(path) = &self.roster {
            ensure!(
                !written.any(|other| files::real_path(other) == files::real_path(path)),
                "{}: a report may not replace the roster",
                path.display()
            );
        }
        let roster = self.roster.as_deref().map(Roster::read).transpose()?;
        Ok(Grading { roster, attempt: self.attempt, shows_secrets: self.show_secret })
    }
}
