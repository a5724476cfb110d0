//! Whether a program needs the user's libraries while it runs, and which of their files built it.

use std::path::PathBuf;

use bstr::ByteSlice;

use super::Program;
use crate::files;
use crate::language::commands;
use crate::model::Bytes;

/// An executable that opens a file has one of these in the name of a function.
const WAYS_TO_OPEN: [&str; 6] = ["open", "fstream", "filebuf", "filesystem", "scandir", "syscall"];
const LARGEST_SEARCHED: Bytes = Bytes::mib(64);

impl Program {
    /// One that cannot is denied the libraries, so no file of theirs can change its result.
    pub(super) fn could_read_libraries(&self) -> bool {
        let language = &self.bundle.language;
        if self.environment.libraries.is_empty()
            || !language.family.is_c()
            || language.has_own_steps
            || commands::linked(language).into_iter().any(|name| !["m", "pthread"].contains(&name))
        {
            return true;
        }
        let executable = files::read(&self.folder.join("program"), LARGEST_SEARCHED);
        executable.map_or(true, |bytes| WAYS_TO_OPEN.iter().any(|word| bytes.contains_str(word)))
    }

    /// The real paths of its own files, and of those that its build read from the user's libraries.
    pub(crate) fn built_from(&self) -> impl Iterator<Item = PathBuf> {
        self.bundle
            .originals
            .values()
            .chain(&self.read_in_libraries)
            .map(|path| files::real_path(path))
    }
}
