//! All that is known of a program that has ended.

use std::fmt;
use std::path::PathBuf;

use super::{Denial, Ending, Exit, Stop};
use crate::model::Usage;

pub(crate) struct Outcome {
    pub ending: Ending,
    pub stop: Option<Stop>,
    pub usage: Usage,
    pub stderr: Vec<u8>,
    /// What of this machine may have made the program fail, if it did.
    pub excuse: Option<Excuse>,
    pub clues: Clues,
}

/// Facts that decide no verdict, but may explain one.
#[derive(Default)]
pub(crate) struct Clues {
    pub denied: Option<Denial>,
    /// Standard input is a file, and it was not read.
    pub ignored_input: bool,
    pub(super) saw_memory_kill: bool,
    /// The files that it left, if it printed nothing.
    pub files_instead: Vec<String>,
}

impl Outcome {
    pub(crate) fn exit(&self) -> Exit {
        Exit { ending: self.ending, stop: self.stop, usage: self.usage }
    }
}

/// What of this machine may have made a program fail.
pub(crate) enum Excuse {
    OutOfMemory,
    /// The folder that holds the scratch directories.
    FullDisk(PathBuf),
    /// In words.
    InheritedLimit(String),
}

impl fmt::Display for Excuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfMemory => {
                f.write_str("this machine or container ran out of memory (a lower -j needs less)")
            }
            Self::FullDisk(folder) => {
                let folder = folder.display();
                write!(f, "the disk of {folder} filled up (TMPDIR says where programs write)")
            }
            Self::InheritedLimit(limit) => f.write_str(limit),
        }
    }
}
