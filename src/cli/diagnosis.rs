//! The flags that ask for checked builds.

use std::io::IsTerminal;

use clap::Args;

use crate::commands::diagnosis::Diagnosing;

#[derive(Args)]
#[command(next_help_heading = "Finding the cause")]
pub(super) struct DiagnosisFlags {
    /// Build with warnings, sanitizers and LOCAL, and show standard error
    #[arg(long)]
    debug: bool,
    /// Rerun the first failure in a checked build [default: for one source at a terminal, and with --feedback]
    #[arg(long, overrides_with = "no_diagnose")]
    diagnose: bool,
    /// Never rerun it
    #[arg(long, overrides_with = "diagnose")]
    no_diagnose: bool,
}

impl DiagnosisFlags {
    pub(super) fn diagnosing(&self, has_pages: bool) -> Diagnosing {
        match self {
            Self { debug: true, .. } => Diagnosing::Debug,
            Self { no_diagnose: true, .. } => Diagnosing::Never,
            _ if self.diagnose || has_pages => Diagnosing::RerunAll,
            _ if std::io::stdout().is_terminal() => Diagnosing::RerunOneSource,
            _ => Diagnosing::Never,
        }
    }
}
