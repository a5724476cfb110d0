//! Where each format keeps a problem's statements.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Problem, above};
use crate::files;

/// The forms that judge can read, the better first.
pub(crate) const READABLE: [&str; 6] = ["tex", "md", "markdown", "html", "htm", "txt"];
/// Where ICPC and CMS keep statements. Polygon has a folder for each language in `statements`.
const FOLDERS: [&str; 3] = ["statement", "problem_statement", "testo"];
/// What Polygon and CMS call a language, and its code.
const LANGUAGES: &str = "english:en testo:it italian:it arabic:ar armenian:hy azerbaijani:az \
    belarusian:be bulgarian:bg catalan:ca chinese:zh croatian:hr czech:cs danish:da dutch:nl \
    estonian:et finnish:fi french:fr georgian:ka german:de greek:el hebrew:he hindi:hi hungarian:hu \
    indonesian:id japanese:ja kazakh:kk korean:ko kyrgyz:ky latvian:lv lithuanian:lt norwegian:no \
    persian:fa polish:pl portuguese:pt romanian:ro russian:ru serbian:sr slovak:sk slovenian:sl \
    spanish:es swedish:sv tajik:tg thai:th turkish:tr ukrainian:uk uzbek:uz vietnamese:vi";

fn language_of(name: &str) -> Option<&'static str> {
    let mut known = LANGUAGES.split(' ').filter_map(|pair| pair.split_once(':'));
    known.find(|&(own, code)| name == own || name == code).map(|(_, code)| code)
}

pub(crate) fn kind_of(path: &Path, kinds: &[&str]) -> Option<usize> {
    kinds.iter().position(|kind| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)))
}

/// The language that a file's name or its folder's tells, as in `russian/problem.tex` and `statement.it.md`.
pub(crate) fn language_in(path: &Path) -> Option<&'static str> {
    let names = [path, path.parent().unwrap_or(path)].map(files::file_name);
    names.iter().flat_map(|name| name.split('.')).find_map(language_of)
}

/// For each language, the statement with the first of the extensions `kinds`.
pub(crate) fn find(directory: &Path, kinds: &[&str]) -> Result<BTreeMap<&'static str, PathBuf>> {
    let mut folders = files::children(&directory.join("statements"))?;
    folders.extend(FOLDERS.map(|name| directory.join(name)));
    let mut paths = files::children_where(directory, |name, _| {
        files::file_name(name).to_lowercase().starts_with("statement.")
    })?;
    for folder in folders {
        paths.extend(files::children_where(&folder, |name, _| {
            let stem =
                files::file_name(name).split('.').next().map(str::to_owned).unwrap_or_default();
            ["statement", "problem"].contains(&stem.as_str()) || language_of(&stem).is_some()
        })?);
    }
    paths.retain(|path| kind_of(path, kinds).is_some());
    // Of several for one language, the last one stays.
    paths.sort_by_key(|path| std::cmp::Reverse(kind_of(path, kinds)));
    Ok(paths.into_iter().map(|path| (language_in(&path).unwrap_or("en"), path)).collect())
}

/// The file `STEM.*` of a folder, in any letter case.
pub(crate) fn named(folder: &Path, stem: &str) -> Option<PathBuf> {
    let is_it = |path: &PathBuf| path.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem));
    let all = files::children(folder).ok()?.into_iter().filter(is_it);
    all.filter(|path| path.is_file())
        .filter_map(|path| Some((kind_of(&path, &READABLE)?, path)))
        .min()
        .map(|(_, path)| path)
}

/// In English if there is one.
fn readable_in(folder: &Path) -> Option<PathBuf> {
    let mut all = find(folder, &READABLE).ok()?;
    all.remove("en").or_else(|| all.into_values().next())
}

/// `a_statement.md` is that of `a.cpp` alone.
fn own_of(source: &Path, folder: &Path) -> Option<PathBuf> {
    named(folder, &format!("{}_statement", source.file_stem()?.to_string_lossy()))
}

pub(crate) fn beside(source: &Path) -> Option<PathBuf> {
    own_of(source, &above(source)).or_else(|| named(&above(source), "statement"))
}

/// The statement that judge can read of a problem, or of the source that is tested on it.
pub(crate) fn of(problem: &Problem, source: Option<&Path>) -> Option<PathBuf> {
    let (spec, cases) = (&problem.spec, [&problem.scope, &problem.spec.testdata]);
    let of_source = || cases.iter().find_map(|folder| own_of(source?, folder));
    let of_problem = || {
        let directory = spec.directory()?;
        readable_in(directory)
            .or_else(|| ["problem", "task"].iter().find_map(|stem| named(directory, stem)))
    };
    let of_cases = || cases.iter().find_map(|folder| named(folder, "statement"));
    // A package is whole without what lies beside a source.
    let of_folder = || source.filter(|_| spec.listed.is_none()).and_then(beside);
    spec.statement
        .clone()
        .or_else(of_source)
        .or_else(of_problem)
        .or_else(of_cases)
        .or_else(of_folder)
}
