//! Tells inputs from answers by their names, under the conventions of many contests.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Naming {
    /// `X.in` with `X.out`, `X.ans` or `X.sol`; `task.in.1a` with `task.out.1a`.
    Extension,
    /// `input00.txt` with `output00.txt`; `I.1` with `O.1`.
    Prefix,
    /// `01` with `01.a`.
    Polygon,
    /// `in/X.txt` with `out/X.txt`.
    Folder,
}

pub(crate) struct Role {
    pub naming: Naming,
    pub is_input: bool,
    /// What an input's file name shares with its answer's.
    pub stem: Vec<u8>,
}

fn is_one_of(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other.as_bytes()))
}

fn is_input_word(word: &[u8], inputs: &[&str], answers: &[&str]) -> Option<bool> {
    let is_input = is_one_of(word, inputs);
    (is_input || is_one_of(word, answers)).then_some(is_input)
}

fn is_input_extension(extension: &[u8]) -> Option<bool> {
    is_input_word(extension, &["in"], &["out", "ans", "sol"])
}

/// Whether a folder of this name holds inputs or answers, if it holds just one kind.
pub(crate) fn is_input_folder(name: &[u8]) -> Option<bool> {
    is_input_word(name, &["in", "input", "inputs"], &["out", "output", "outputs", "ans", "answers"])
}

fn is_number(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// What editors and archivers leave behind.
pub(crate) fn is_stray(name: &[u8]) -> bool {
    name.starts_with(b".")
        || name.ends_with(b"~")
        || name.starts_with(b"#") && name.ends_with(b"#")
        || name == b"__MACOSX"
}

pub(crate) fn role(folder: &[u8], name: &[u8]) -> Option<Role> {
    let found =
        |naming, is_input, stem: &[u8]| Some(Role { naming, is_input, stem: stem.to_vec() });
    let (stem, extension) = name.rsplit_once_str(".").unwrap_or((name, b""));
    if let Some(is_input) = is_input_extension(extension) {
        return found(Naming::Extension, is_input, stem);
    }
    let is_text = is_one_of(extension, &["txt", ""]);
    let is_numbered = extension.first().is_some_and(u8::is_ascii_digit);
    if let Some((task, middle)) = stem.rsplit_once_str(".")
        && let Some(is_input) = is_input_extension(middle).filter(|_| is_text || is_numbered)
    {
        let number = if is_numbered { &name[stem.len()..] } else { &[] };
        return found(Naming::Extension, is_input, &[task, number].concat());
    }
    if let Some(is_input) = is_input_word(stem, &["i"], &["o"]).filter(|_| is_numbered) {
        return found(Naming::Prefix, is_input, extension);
    }
    let (word, rest) = stem.split_at(stem.iter().take_while(|c| c.is_ascii_alphabetic()).count());
    if let Some(is_input) = is_input_folder(word).filter(|_| is_text) {
        return found(Naming::Prefix, is_input, rest);
    }
    if let Some(is_input) = is_input_folder(folder).filter(|_| is_text) {
        return found(Naming::Folder, is_input, stem);
    }
    let is_input = is_input_word(extension, &[""], &["a"]).filter(|_| is_number(stem))?;
    found(Naming::Polygon, is_input, stem)
}

pub(crate) fn role_of(path: &Path) -> Option<Role> {
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
    role(folder.as_encoded_bytes(), path.file_name()?.as_encoded_bytes())
}

pub(crate) fn is_input_name(path: &Path) -> bool {
    role_of(path).is_some_and(|role| role.is_input)
}

pub(crate) fn is_test_file_name(path: &Path) -> bool {
    role_of(path).is_some()
}

/// Where the answer to `input` belongs. `extension` is for inputs that end in `.in`.
pub(crate) fn answer_path(input: &Path, extension: &str) -> Option<PathBuf> {
    let opposite = |word: &str| format!("out{}", word.get(2..).unwrap_or_default());
    let name = input.file_name()?.to_str()?;
    let name = match role_of(input)?.naming {
        Naming::Extension => {
            let at = name.to_ascii_lowercase().rfind(".in")?;
            format!("{}.{extension}{}", &name[..at], &name[at + 3..])
        }
        Naming::Prefix if name[1..].starts_with('.') => format!("O{}", &name[1..]),
        Naming::Prefix => opposite(name),
        Naming::Polygon => format!("{name}.a"),
        Naming::Folder => name.to_owned(),
    };
    let folder = input.parent()?;
    Some(match folder.file_name().and_then(|own| own.to_str()) {
        Some(own) if is_input_folder(own.as_bytes()) == Some(true) => {
            folder.with_file_name(opposite(own)).join(name)
        }
        _ => folder.join(name),
    })
}
