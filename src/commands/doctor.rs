//! Tries the toolchain of each language.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use crate::build::{BuildSettings, Builder};
use crate::language::{Language, Languages};
use crate::model::{Cancel, Unbuilt};
use crate::sandbox::{self, Mode, Sandbox};

/// A language, and its tool's path and version.
pub(crate) type Toolchain = (Language, Result<(PathBuf, Option<String>), Unbuilt>);

/// In the order of the languages' names.
pub(crate) fn toolchains(cancel: &Cancel) -> Result<Vec<Toolchain>> {
    sandbox::check_system()?;
    let sandbox = Sandbox::new(Mode::Auto, cancel.clone());
    let builder = Builder::new(sandbox.into(), Languages::of_user()?, BuildSettings::of_user())?;
    let mut languages: Vec<&Language> =
        builder.languages.iter().filter(|language| !language.run.is_empty()).collect();
    languages.sort_by_key(|language| &language.name);
    let try_one = |language: &Language| (language.clone(), builder.try_toolchain(language));
    let tried = languages.into_par_iter().map(try_one).collect();
    cancel.check()?;
    Ok(tried)
}
