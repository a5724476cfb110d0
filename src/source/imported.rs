//! Finds the headers and modules that a source imports from around it. It looks up the names that
//! are imported and lists no folder, so its time does not grow with the number of neighbours.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use itertools::iproduct;

use super::bundle::{Bundle, LARGEST_SOURCE};
use super::{HIGHEST, Role, Source, forwarding, height, normalised, real_folder};
use crate::files;
use crate::language::patterns::{self, has};
use crate::language::{Language, has_extension, imports, java};
use crate::model::Family;

const MOST: usize = 2000;

/// A file and its text. Without a path, judge has written the text.
type Found = (Option<PathBuf>, Vec<u8>);

/// The folders around one source, and the rules for what it may import from them.
struct Neighbourhood<'a> {
    source: &'a Source<'a>,
    language: &'a Language,
    /// Where imports start from, the nearest first.
    folders: Vec<PathBuf>,
    /// The real folders that companions must lie in. None means anywhere.
    bounds: Vec<PathBuf>,
}

/// Whether a source looks like a whole solution rather than a library.
fn is_solution(text: &[u8], language: &Language, source: &Source) -> bool {
    let usual = r"(?m)\b(stdin|fileinput|readFileSync|readline)\b|(^|[^.\w])(input|open)\s*\(|\bos\.read\b|\biter\(input\b|\bmain\s*\(|^(print|console\.log)\s*\(";
    let (code, usual) = match language.family {
        Family::C | Family::Cpp | Family::Java => (patterns::bare_code(text), r"\bmain\s*\("),
        Family::Python => (patterns::bare_python(text), usual),
        _ => (patterns::without_comments(text, &language.syntax.comments), usual),
    };
    let stated = &language.syntax.whole_program;
    let pattern = if stated.is_empty() { usual } else { stated };
    let method = source.rules.signature.as_ref().map(|signature| &signature.method);
    has(pattern, &code) || method.is_some_and(|method| code.contains(method))
}

/// Where a source's imports start from, the nearest first.
pub(super) fn starting_folders(source: &Source) -> Vec<PathBuf> {
    if source.text.is_some() {
        return Vec::new();
    }
    let own = source.path.parent().unwrap_or(Path::new("")).to_owned();
    if let Some(rules) = source.own_rules() {
        vec![own, rules.headers.clone()]
    } else if source.role == Role::Helper {
        // One `testlib.h` usually serves several programs.
        [own.clone(), own.join("..")].into_iter().chain(source.rules.home.clone()).collect()
    } else if source.is_in_problem() && source.rules.examples_stand_alone {
        Vec::new()
    } else {
        vec![own]
    }
}

impl<'a> Neighbourhood<'a> {
    fn new(source: &'a Source, language: &'a Language) -> Self {
        let (folders, home) = (starting_folders(source), source.rules.home.as_ref());
        let is_problems = source.is_in_problem();
        // What the user named may reach anywhere. What others wrote stays where it was given.
        let mut bounds = Vec::new();
        if is_problems || !source.rivals.is_empty() {
            bounds.extend(folders.iter().map(|folder| real_folder(folder)));
            bounds.extend(source.own_folder.map(real_folder));
        }
        if is_problems && source.rivals.is_empty() {
            bounds.extend(home.map(|home| real_folder(home)));
        }
        Self { source, language, folders, bounds }
    }

    /// The text of `path`, if it is a source. A link counts as what it points to, and a file
    /// without an extension must look like a header, so that neither brings test data in.
    fn read(&self, path: &Path, real: &Path) -> Option<Vec<u8>> {
        let is_known = |path: &Path| has_extension(path, &self.language.syntax.companions);
        let may_be_bare = self.language.family.is_c();
        let is_possible = |path: &Path| is_known(path) || may_be_bare && path.extension().is_none();
        if !is_possible(path) || !is_possible(real) {
            return None;
        }
        let text = files::clean_bytes(files::read(real, LARGEST_SOURCE).ok()?);
        let directive = r"(?m)^\s*#\s*(include|pragma|define|if)";
        let is_header = || !text.contains(&0) && has(directive, &String::from_utf8_lossy(&text));
        (is_known(real) || is_header()).then_some(text)
    }

    /// Whether the file at `inside`, below the source's folder, is another entry or lies with one.
    fn is_rivals(&self, inside: &Path) -> bool {
        let Some(top) = inside.iter().next().filter(|_| self.source.own_folder.is_none()) else {
            return false;
        };
        let top = self.folders[0].join(top);
        // Comparing bytes keeps this quick among thousands of entries.
        let start = top.as_os_str().as_encoded_bytes();
        self.source.rivals.iter().any(|rival| {
            let rest = rival.as_os_str().as_encoded_bytes().strip_prefix(start);
            matches!(rest, Some([] | [b'/', ..]))
        })
    }

    /// Whether it is an entry that may bring several sources, and gets none from the problem.
    fn is_project(&self) -> bool {
        let rules = self.source.rules;
        self.source.role == Role::Submission
            && !self.source.rivals.is_empty()
            && rules.graders.is_empty()
            && rules.included.is_none()
            && rules.signature.is_none()
    }

    /// The names of the sources that would define what a header declares.
    fn definitions(&self, header: &Path) -> BTreeSet<PathBuf> {
        if !self.language.family.is_c() || self.language.owns(header) || !self.is_project() {
            return BTreeSet::new();
        }
        let name = PathBuf::from(files::file_name(header));
        self.language.extensions.iter().map(|extension| name.with_extension(extension)).collect()
    }

    /// The header that the problem's format makes, if `name` means that.
    fn made_header(&self, name: &Path) -> Option<Vec<u8>> {
        let (own_name, text) = &self.source.own_rules()?.made_header;
        let (path, home) = (self.folders[0].join(name), self.source.rules.home.as_ref()?);
        let is_it = name.ends_with(own_name) && real_folder(path.parent()?) == real_folder(home);
        is_it.then(|| text.clone().into_bytes())
    }

    /// The file that `name` means, or why it is withheld.
    fn look_up(&self, name: &Path) -> Option<Result<Found, String>> {
        if let Some(made) = self.made_header(name) {
            return Some(Ok((None, made)));
        }
        let (path, real, text) = self.folders.iter().find_map(|folder| {
            let path =
                Some(folder.join(name)).filter(|it| it.is_file() && it != self.source.path)?;
            let real = path.canonicalize().ok()?;
            self.read(&path, &real).map(|text| (path, real, text))
        })?;
        let inside = self.bounds.iter().find_map(|bound| real.strip_prefix(bound).ok());
        let is_outside = inside.is_none() && !self.bounds.is_empty();
        if is_outside && self.language.family.is_c() && name.starts_with("..") {
            // The sandbox then decides whether it may be read.
            let libraries = self.source.rules.libraries.iter().map(|library| real_folder(library));
            if let Some(text) = forwarding::text_for(&real, &libraries.collect::<Vec<_>>()) {
                return Some(Ok((None, text)));
            }
        }
        let why = match inside {
            None if !self.bounds.is_empty() => {
                "lies outside the program's folder; -I DIR makes a folder a library"
            }
            Some(inside) if self.is_rivals(inside) => {
                "belongs to another entry; -I DIR makes a folder of shared modules a library"
            }
            _ => return Some(Ok((Some(path), text))),
        };
        Some(Err(format!("judge withheld {}, which {why}", path.display())))
    }
}

/// Adds what `text` imports to a bundle that has no files yet. Only that is shown to the compiler,
/// beside the source and the libraries. Returns the files that it would not find by itself.
pub(super) fn add_to(bundle: &mut Bundle, source: &Source, text: &[u8]) -> Vec<PathBuf> {
    let Bundle { language, files, originals, withheld, .. } = bundle;
    // Each importer, the names that it may mean, and whether its own text has them.
    let mut pending = vec![(PathBuf::new(), imports::candidates(language, text), true)];
    if pending[0].1.is_empty() {
        return Vec::new();
    }
    let around = Neighbourhood::new(source, language);
    let (mut tried, mut imported) = (HashSet::new(), HashSet::new());
    while let Some((importer, candidates, is_import)) = pending.pop() {
        // Beside the importer, in the folder that is named after it, or beside the program.
        let starts = [importer.with_file_name(""), importer.with_extension(""), PathBuf::new()];
        for (path, start) in iproduct!(&candidates, &starts) {
            let name = normalised(&start.join(path));
            if is_import {
                imported.insert(name.clone());
            }
            if name.is_absolute() || height(&name) > HIGHEST || !tried.insert(name.clone()) {
                continue;
            }
            match around.look_up(&name) {
                Some(Ok(_)) if files.len() == MOST => {
                    let why =
                        format!("judge follows imports to {MOST} files; -I DIR has no such limit");
                    withheld.push(why);
                    return Vec::new();
                }
                Some(Ok((None, text))) => drop(files.insert(name, text)),
                Some(Ok((Some(path), text))) => {
                    log::debug!("{}: imports {}", source.path.display(), path.display());
                    pending.push((name.clone(), around.definitions(&name), false));
                    pending.push((name.clone(), imports::candidates(language, &text), true));
                    originals.insert(name.clone(), path);
                    files.insert(name, text);
                }
                Some(Err(why)) => {
                    log::debug!("{}: {why}", source.path.display());
                    withheld.push(why);
                }
                None => {}
            }
        }
    }
    // Javac would look for a package's classes from its root, which is above the source.
    let is_packaged = language.family == Family::Java
        && around.is_project()
        && !java::outline(text).package.is_empty();
    let is_unseen = |name| is_packaged || !imported.contains(name);
    let linked = files
        .iter()
        .filter(|(name, text)| is_unseen(*name) && !is_solution(text, language, source));
    linked.map(|(name, _)| name.clone()).collect()
}
