//! Reads TOML, with errors that name the line and suggest the key that was meant.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;

use crate::model::{Bytes, text};

pub(crate) fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let content = super::read_text(path, Bytes::mib(1))?;
    toml::from_str(&content).map_err(|error| {
        let before = &content.as_bytes()[..error.span().map_or(0, |span| span.start)];
        let number = memchr::memchr_iter(b'\n', before).count();
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        let cause = match quoted.next() {
            Some(key) if error.message().starts_with("unknown field") => {
                format!("unknown key `{key}`{}", text::suggestion(key, quoted))
            }
            _ => {
                let line = content.lines().nth(number).unwrap_or_default();
                format!("{} in `{}`", error.message().trim(), text::clipped(line.trim(), 60))
            }
        };
        anyhow!("{}: line {}: {cause}", path.display(), number + 1)
    })
}

/// Judge's folder in the one that an XDG `variable` names, or else in `usual` below the home directory.
/// A container's user may have the variable and no home.
pub(crate) fn own_folder(variable: &str, usual: &str) -> Option<PathBuf> {
    let stated = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(stated.or_else(|| Some(std::env::home_dir()?.join(usual)))?.join("judge"))
}
