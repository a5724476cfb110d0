//! An input that a person gives to a command: a file, or standard input.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::files;
use crate::model::Bytes;

const LARGEST_FILE: Bytes = Bytes::mib(1024);
/// Lower than for a file, since only reading it shows how long it is.
const LARGEST_STREAM: Bytes = Bytes::mib(256);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Input<'a> {
    File(&'a Path),
    Standard,
}

impl<'a> Input<'a> {
    /// No path, or `-`, is standard input.
    pub(crate) fn at(path: Option<&'a Path>) -> Self {
        path.filter(|path| *path != Path::new("-")).map_or(Self::Standard, Self::File)
    }

    pub(super) fn name(self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Standard => "standard input".into(),
        }
    }

    pub(super) fn open(self) -> Result<File> {
        match self {
            Self::File(path) => files::open(path),
            Self::Standard => Ok(io::stdin().as_fd().try_clone_to_owned()?.into()),
        }
    }

    pub(super) fn is_typed(self) -> bool {
        self == Self::Standard && io::stdin().is_terminal()
    }

    pub(super) fn read(self) -> Result<Vec<u8>> {
        let (file, name) = (self.open()?, self.name());
        let meta = file.metadata()?;
        let (most, kind) =
            if meta.is_file() { (LARGEST_FILE, "file") } else { (LARGEST_STREAM, "stream") };
        let too_large = || format!("{name}: larger than the {most} that a {kind} may be");
        ensure!(meta.len() <= most.0, too_large());
        let read = files::read_at_most(file, most);
        read.with_context(|| format!("cannot read {name}"))?.with_context(too_large)
    }
}
