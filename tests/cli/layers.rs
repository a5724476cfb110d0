//! The source has no cycle of imports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::support::REPOSITORY;

/// A module of `src` imports only those before it. `docs/development.md` says what each holds.
const LAYERS: &str = "model files console sandbox compare solvers shape language source cache build \
    problem datasets execute engine discover record grading report search commands api cli fuzzing lib main";

fn sources() -> impl Iterator<Item = (PathBuf, String)> {
    let root = Path::new(REPOSITORY).join("src");
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|own| own == "rs")).map(move |path| {
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("\nmod tests {").next().unwrap().to_owned();
        (path.strip_prefix(&root).unwrap().with_extension(""), code)
    })
}

/// The names that follow `start::` in `code`.
fn names_after<'a>(start: &str, code: &'a str) -> Vec<&'a str> {
    let paths = Regex::new(&format!(r"\b{start}::(?:\{{([^}}]*)|(\w+))")).unwrap();
    let lists = paths.captures_iter(code).map(|found| found.get(1).or(found.get(2)).unwrap());
    let items = lists.flat_map(|list| list.as_str().split(','));
    items.filter_map(|item| item.trim().split([':', ' ']).next()).collect()
}

#[test]
fn a_module_imports_only_lower_layers() {
    let rank = |name: &str| LAYERS.split_whitespace().position(|layer| layer == name);
    for (path, code) in sources() {
        let own = rank(path.iter().next().unwrap().to_str().unwrap());
        assert!(own.is_some(), "{} is in no layer", path.display());
        for name in names_after("crate", &code) {
            assert!(rank(name) <= own, "{} imports {name}", path.display());
        }
    }
}

/// What a folder's `mod.rs` defines is shared by its files. What it passes on counts as its source's.
#[test]
fn the_files_of_a_folder_import_each_other_in_no_cycle() {
    let all: BTreeMap<_, _> = sources().collect();
    let mut imports = BTreeMap::new();
    for (path, code) in all.iter().filter(|(path, _)| !path.ends_with("mod")) {
        let Some(parent) = all.get(&path.with_file_name("mod")) else { continue };
        let names = names_after("super", code);
        let is_imported = |other: &&PathBuf| {
            let module = other.file_name().unwrap().to_str().unwrap();
            let passed_on = names_after(&format!("use {module}"), parent);
            names.iter().any(|name| *name == module || passed_on.contains(name))
        };
        let siblings = all.keys().filter(|other| other.parent() == path.parent() && *other != path);
        imports.insert(path, siblings.filter(is_imported).collect::<BTreeSet<_>>());
    }
    // A file that imports none of those left, or that none of them imports, is in no cycle.
    while let Some(&free) = imports.keys().find(|&path| {
        !imports[path].iter().any(|other| imports.contains_key(other))
            || !imports.values().any(|others| others.contains(path))
    }) {
        imports.remove(free);
    }
    assert!(imports.is_empty(), "{:?}", imports.keys());
}
