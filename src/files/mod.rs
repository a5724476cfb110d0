//! File handling that every room shares: bounded reading of text as people save it, writing whole
//! or not at all (see [`Saving`]), listing directories, and noticing a change by a [`Stamp`].

mod atomic;
mod clean;
mod directory;
mod spelling;
mod stamp;
mod toml_file;

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub(crate) use atomic::{
    Saving, append, check_creatable, check_writable, create, is_stream, replace,
};
pub(crate) use clean::{clean_bytes, clean_data, clean_reader, decode, is_clean};
pub(crate) use directory::{
    children, children_where, copy_file, copy_tree, empty_directory, file_name, files_below,
    is_called, is_executable, private_directory, private_directory_in, real_path, remove_directory,
    remove_private_directories,
};
use sha2::Digest;
pub(crate) use spelling::{in_repository, repository_root, shortest};
pub(crate) use stamp::Stamp;
pub(crate) use toml_file::{own_folder, read_toml};

use crate::model::Bytes;

pub(crate) fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub(crate) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A path as a word of a command, where it must not look like a flag.
pub(crate) fn as_argument(path: &Path) -> String {
    let word = path.display().to_string();
    if word.starts_with('-') { format!("./{word}") } else { word }
}

/// The files that a command may be naming, also inside quotes or after `=`.
pub(crate) fn named_in_command(command: &str) -> Vec<PathBuf> {
    let words = shell_words::split(command).unwrap_or_default();
    let parts = command.split(|c: char| c.is_whitespace() || "\"'=<>|;&()".contains(c));
    let names = words.iter().map(String::as_str).chain(parts);
    names.map(PathBuf::from).filter(|path| path.is_file()).collect()
}

pub(crate) fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| cannot_read(path))
}

/// Reads all of `source`, unless it holds more than `most`.
pub(crate) fn read_at_most(source: impl Read, most: Bytes) -> std::io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(4096);
    source.take(most.0 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= most.0).then_some(bytes))
}

/// Reads a file, giving up as soon as it proves larger than `most`.
pub(crate) fn read(path: &Path, most: Bytes) -> Result<Vec<u8>> {
    read_at_most(open(path)?, most)
        .with_context(|| cannot_read(path))?
        .with_context(|| format!("{}: larger than the {most} that it may be", path.display()))
}

/// The first `most` bytes of a regular file, or none.
pub(crate) fn start_of(path: &Path, most: Bytes) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(most.0).read_to_end(&mut start));
    }
    start
}

/// Reads a configuration file or a report, in any encoding that test data may have.
pub(crate) fn read_text(path: &Path, most: Bytes) -> Result<String> {
    ensure!(!path.is_dir(), "{}: expected a file, found a directory", path.display());
    let bytes = clean_data(read(path, most)?).with_context(|| cannot_read(path))?;
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = memchr::memchr_iter(b'\n', valid).count() + 1;
        anyhow::anyhow!("{}: line {line}: not UTF-8 or UTF-16 text", path.display())
    })
}

/// The hash of a file's content, as it is or cleaned.
pub(crate) fn content_hash(path: &Path, raw: bool) -> Result<blake3::Hash> {
    let text = clean_reader(open(path)?, raw).with_context(|| cannot_read(path))?;
    let mut hasher = blake3::Hasher::new();
    Ok(hasher.update_reader(text).with_context(|| cannot_read(path))?.finalize())
}

/// In hexadecimal, as other tools publish it.
pub(crate) fn sha256(mut source: impl Read) -> Result<String> {
    let (mut hasher, mut block) = (sha2::Sha256::new(), vec![0; 1 << 16]);
    while let length @ 1.. = source.read(&mut block)? {
        hasher.update(&block[..length]);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Whether `path` is a file of exactly these bytes.
pub(crate) fn holds(path: &Path, content: &[u8]) -> bool {
    path.is_file() && content_hash(path, true).ok() == Some(blake3::hash(content))
}

/// A hash that ignores blank lines and the white space around and between tokens.
pub(crate) fn token_hash(path: &Path, raw: bool) -> Result<blake3::Hash> {
    let text = clean_reader(open(path)?, raw).with_context(|| cannot_read(path))?;
    let mut hashed = std::io::BufWriter::new(blake3::Hasher::new());
    let (mut gap, mut has_begun) = (None, false);
    for byte in std::io::BufReader::new(text).bytes() {
        let byte = byte.with_context(|| cannot_read(path))?;
        if byte.is_ascii_whitespace() {
            gap = Some(if byte == b'\n' { b'\n' } else { gap.unwrap_or(b' ') });
        } else {
            hashed.write_all(gap.take().filter(|_| has_begun).as_slice())?;
            hashed.write_all(&[byte])?;
            has_begun = true;
        }
    }
    hashed.flush()?;
    Ok(hashed.get_ref().finalize())
}

/// Test files copied from some file systems are all executable, so the content decides.
pub(crate) fn is_prebuilt(path: &Path) -> bool {
    is_executable(path)
        && matches!(
            start_of(path, Bytes(4))[..],
            [0x7f, b'E', b'L', b'F'] | [b'#', b'!', b'/' | b' ', _] | [0xcf, 0xfa, 0xed, 0xfe]
        )
}

pub(crate) fn plain_file_name(name: &str) -> Result<String> {
    ensure!(
        Path::new(name).file_name().is_some_and(|last| last == name) && !name.contains('\0'),
        "expected a file name without a directory, found `{name}`"
    );
    Ok(name.to_owned())
}

pub(crate) fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|own| ["h", "hpp", "hh"].iter().any(|known| own == *known))
}

/// A reader that has left is no error: the exit status still tells the result.
pub(crate) fn unless_closed(written: std::io::Result<()>) -> std::io::Result<()> {
    match written {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
