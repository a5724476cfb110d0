//! Walks a directory and pairs each input with its answer. What looks like a case and is in no pair
//! is named.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::lost::{Loss, Numbering};
use super::naming::{self, NAMINGS, Naming, Role};
use crate::files;
use crate::model::{LeftOut, Reason, natural_key, text};
use crate::problem::{Case, Spec, formats};

/// How far down [`inputs_below`] looks. The folder may be a whole repository.
const GLANCE_DEPTH: usize = 4;

struct File {
    /// Empty once a case has taken it.
    path: PathBuf,
    fault: Option<&'static str>,
}

/// A file under one naming.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Keyed {
    /// Equal for the files of one case. A hash, because there may be millions to sort.
    key: [u64; 2],
    is_answer: bool,
    index: u32,
}

#[derive(Default)]
pub(crate) struct Pairs {
    pub cases: Vec<Case>,
    pub left_out: Vec<LeftOut>,
    pub manifests: Vec<PathBuf>,
}

struct Search<'a> {
    /// Cases are named from here.
    root: &'a Path,
    scope: &'a Path,
    raw: bool,
    /// The real paths of the submissions that lie in `scope`.
    handed_in: Vec<&'a Path>,
    /// Those that no case has taken yet.
    files: Vec<File>,
    /// The namings that have given a pair.
    in_use: Vec<Naming>,
    found: Pairs,
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

fn keyed(naming: Naming, path: &Path, index: usize) -> Option<Keyed> {
    let (directory, name) = bytes(path).rsplit_once_str("/").unwrap_or((b"", bytes(path)));
    let (above, folder) = directory.rsplit_once_str("/").unwrap_or((b"", directory));
    let Role { is_input, stem } = naming.role(folder, name)?;
    // `in/` and `out/` count as one folder.
    let folder = if naming::is_input_folder(folder).is_some() { b"\0" } else { folder };
    let key = [above, b"/", folder, b"/", &stem].concat();
    let key = std::array::from_fn(|half| {
        BuildHasherDefault::<DefaultHasher>::new().hash_one((half, &key))
    });
    Some(Keyed { key, is_answer: !is_input, index: index as u32 })
}

pub(crate) fn case_name(root: &Path, input: &Path) -> String {
    let below = bytes(input.strip_prefix(root).unwrap_or(input));
    let name = match input.extension().map(|extension| extension.as_encoded_bytes()) {
        // The number of `task.in.1` or `task.in1` is no extension.
        Some(extension) if !extension.iter().any(u8::is_ascii_digit) => {
            &below[..below.len() - extension.len() - 1]
        }
        _ => below,
    };
    str::from_utf8(name).map_or_else(|_| text::visible(name), str::to_owned)
}

fn fault_of(input: &File, answers: &[File], raw: bool) -> Option<String> {
    let described = |file: &File| Some(format!("{} {}", file.path.display(), file.fault?));
    if let Some(fault) = std::iter::once(input).chain(answers).find_map(described) {
        return Some(fault);
    }
    let (first, others) = answers.split_first().filter(|(_, others)| !others.is_empty())?;
    let tokens = |file: &File| files::token_hash(&file.path, raw).ok();
    others.iter().find(|other| tokens(first).is_none() || tokens(first) != tokens(other))?;
    let paths: Vec<_> = answers.iter().map(|file| file.path.display().to_string()).collect();
    Some(format!("the answer files {} disagree", paths.join(" and ")))
}

/// A compiler's `a.out` is no answer.
fn is_compiled(path: &Path) -> bool {
    bytes(path).ends_with(b"a.out") && path.ends_with("a.out") && files::is_executable(path)
}

fn is_clear_input(path: &Path) -> bool {
    let is_input = |naming: &Naming| naming.role_of(path).is_some_and(|role| role.is_input);
    let is_clear = NAMINGS.iter().filter(|naming| naming.is_telling()).any(is_input);
    is_clear || [Naming::Polygon, Naming::Dwite].iter().any(is_input)
}

/// Not by an extension such as `.a` or `.res`, which other files have too.
fn is_clear_answer(path: &Path) -> bool {
    let is_answer = |naming: &Naming| naming.role_of(path).is_some_and(|role| !role.is_input);
    [Naming::Prefix, Naming::Folder, Naming::Word].iter().any(is_answer)
}

/// The files near the top of `folder` that are named like inputs, apart from those in `except`.
pub(crate) fn inputs_below(folder: &Path, except: &[PathBuf]) -> Vec<PathBuf> {
    let except: Vec<_> = except.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let is_entered = |entry: &walkdir::DirEntry| {
        let is_excepted = || entry.path().canonicalize().is_ok_and(|real| except.contains(&real));
        let is_stray = entry.depth() > 0 && naming::is_stray(entry.file_name().as_encoded_bytes());
        !(is_stray || entry.file_type().is_dir() && is_excepted())
    };
    let walker = WalkDir::new(folder).max_depth(GLANCE_DEPTH).sort_by_file_name().into_iter();
    let files =
        walker.filter_entry(is_entered).flatten().filter(|entry| entry.file_type().is_file());
    files
        .map(|entry| crate::problem::tidy(entry.path()))
        .filter(|path| is_clear_input(path))
        .collect()
}

/// Whether a hidden file or folder has what would be a case.
fn hides_cases(path: &Path) -> bool {
    let is_input =
        |path: &PathBuf| Naming::Extension.role_of(path).is_some_and(|role| role.is_input);
    let name = files::file_name(path);
    name.starts_with('.')
        && !["._", ".#", ".git"].iter().any(|start| name.starts_with(start))
        && inputs_below(path, &[]).iter().any(is_input)
}

fn without_digits(path: &Path) -> Vec<u8> {
    bytes(path).iter().copied().filter(|byte| !byte.is_ascii_digit()).collect()
}

/// Keeps the first loss of each input, and returns whether this is it.
fn note(lost: &mut BTreeMap<PathBuf, Loss>, loss: Option<Loss>) -> bool {
    let new = loss.filter(|loss| !lost.contains_key(&loss.input));
    new.map(|loss| lost.insert(loss.input.clone(), loss)).is_some()
}

impl Search<'_> {
    fn is_wanted(&self, path: &Path) -> bool {
        std::ptr::eq(self.scope, self.root) || path.starts_with(self.scope)
    }

    fn leave_out(&mut self, path: &Path, reason: Reason) {
        if self.is_wanted(path) {
            self.found.left_out.push(LeftOut::new(&crate::problem::tidy(path), reason));
        }
    }

    fn is_handed_in(&self, entry: &walkdir::DirEntry) -> bool {
        self.handed_in.iter().any(|real| {
            let may_be = entry.file_type().is_dir() || real.file_name() == Some(entry.file_name());
            may_be && files::real_path(entry.path()).starts_with(real)
        })
    }

    fn walk(&mut self, start: &Path, depth: usize) -> Result<()> {
        let mut walker =
            WalkDir::new(start).min_depth(1).max_depth(depth).follow_links(true).into_iter();
        while let Some(entry) = walker.next() {
            match entry {
                Ok(entry) if self.is_handed_in(&entry) => {
                    if entry.file_type().is_dir() {
                        walker.skip_current_dir();
                    }
                }
                Ok(entry) if naming::is_stray(entry.file_name().as_encoded_bytes()) => {
                    if hides_cases(entry.path()) {
                        self.leave_out(entry.path(), Reason::Hidden);
                    }
                    if entry.file_type().is_dir() {
                        walker.skip_current_dir();
                    }
                }
                Ok(entry) if entry.file_type().is_dir() || is_compiled(entry.path()) => {}
                Ok(entry) => {
                    let fault = (!entry.file_type().is_file()).then_some("is not a regular file");
                    self.files.push(File { path: entry.into_path(), fault });
                }
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists())
                {
                    Some(link) if naming::is_stray(files::file_name(link).as_bytes()) => {}
                    Some(link) if link.extension().is_none() && !naming::is_input_name(link) => {
                        bail!(
                            "{} is a link to nothing, and may have been a folder of cases",
                            link.display()
                        );
                    }
                    Some(link) => self
                        .files
                        .push(File { path: link.into(), fault: Some("is a link to nothing") }),
                    None => return Err(error).with_context(|| files::cannot_read(start)),
                },
            }
        }
        Ok(())
    }

    /// With `is_last`, the answer's path is moved rather than copied.
    fn add_case(&mut self, naming: Naming, input: File, answers: &mut [File], is_last: bool) {
        if !self.is_wanted(&input.path) {
            return;
        }
        let fault = fault_of(&input, answers, self.raw).map(Into::into);
        let answer = answers
            .first_mut()
            .map(|file| if is_last { take(&mut file.path) } else { file.path.clone() });
        log::debug!(
            "{} is an input by the naming {naming:?}; its answer: {answer:?}",
            input.path.display()
        );
        let name = case_name(self.root, &input.path);
        self.found.cases.push(Case { name, input: input.path, answer, fault, setup: None });
    }

    /// Makes a case of each input that `naming` gives an answer.
    fn pair(&mut self, naming: Naming) {
        let mut all = Vec::with_capacity(self.files.len());
        all.extend(
            self.files.iter().enumerate().filter_map(|(at, file)| keyed(naming, &file.path, at)),
        );
        all.par_sort_unstable();
        for group in all.chunk_by(|a, b| a.key == b.key) {
            let (inputs, answers) = group.split_at(group.partition_point(|file| !file.is_answer));
            if inputs.is_empty() || answers.is_empty() {
                continue;
            }
            let mut taken = |keyed: &Keyed| {
                let file = &mut self.files[keyed.index as usize];
                File { path: take(&mut file.path), fault: file.fault }
            };
            let mut answers: Vec<_> = answers.iter().map(&mut taken).collect();
            answers.sort_by(|a, b| a.path.cmp(&b.path));
            let mut inputs: Vec<_> = inputs.iter().map(taken).collect();
            while let Some(input) = inputs.pop() {
                self.add_case(naming, input, &mut answers, inputs.is_empty());
            }
            if !self.in_use.contains(&naming) {
                self.in_use.push(naming);
            }
        }
        self.files.retain(|file| !file.path.as_os_str().is_empty());
        self.files.shrink_to_fit();
    }

    /// A lone `input.txt` or `2` among `.in` files is not a case, unless a pair shows that it is.
    fn namings_of_lone_files(&self) -> Vec<Naming> {
        let is_usual =
            |file: &File| Naming::Extension.role_of(&file.path).is_some_and(|role| role.is_input);
        let is_file = !self.scope.is_dir();
        let has_nothing_else = self.in_use.is_empty() && !self.files.iter().any(is_usual);
        let counts = |naming: &Naming| {
            *naming == Naming::Extension
                || is_file
                || self.in_use.contains(naming) && *naming != Naming::AnswerExtension
                || has_nothing_else && naming.is_telling()
        };
        NAMINGS.into_iter().filter(counts).collect()
    }

    fn account_for_lone_files(&mut self) {
        let namings = self.namings_of_lone_files();
        let role_of =
            |path: &Path| namings.iter().find_map(|&naming| Some((naming, naming.role_of(path)?)));
        let (mut answers, mut doubtful) = (Vec::new(), Vec::new());
        for file in take(&mut self.files) {
            match role_of(&file.path) {
                _ if formats::is_manifest(&file.path) => self.found.manifests.push(file.path),
                Some((naming, Role { is_input: true, .. })) => {
                    self.add_case(naming, file, &mut [], true)
                }
                Some((naming, _)) => answers.push((file.path, naming)),
                None => doubtful.push(file),
            }
        }
        if self.in_use.contains(&Naming::AnswerExtension) {
            // Beside `1.txt` and `1.ans`, `2.txt` is an input and `notes2.txt` is not.
            let series: HashSet<_> =
                self.found.cases.iter().map(|case| without_digits(&case.input)).collect();
            for file in doubtful.extract_if(.., |file| series.contains(&without_digits(&file.path)))
            {
                self.add_case(Naming::AnswerExtension, file, &mut [], true);
            }
        }
        let mut lost = BTreeMap::new();
        doubtful.retain(|file| {
            let is_input = |path: &Path| role_of(path).is_some_and(|(_, role)| role.is_input);
            !note(&mut lost, Loss::of_compressed(&file.path, is_input))
        });
        if !answers.is_empty() {
            let numbering = Numbering::of(&self.found.cases);
            answers.sort_by(|a, b| a.0.cmp(&b.0));
            for (answer, naming) in answers {
                if !note(&mut lost, numbering.loss(naming, &answer)) {
                    self.leave_out(&answer, Reason::NoInput);
                }
            }
        }
        lost.retain(|input, _| self.is_wanted(input));
        let cases =
            lost.into_iter().map(|(input, loss)| loss.into_case(case_name(self.root, &input)));
        self.found.cases.extend(cases);
        self.name_what_looks_like_cases(doubtful);
    }

    fn name_what_looks_like_cases(&mut self, doubtful: Vec<File>) {
        if doubtful.is_empty() {
            return;
        }
        let inputs = self.found.cases.iter().map(|case| &case.input);
        let folders: HashSet<_> = inputs.filter_map(|input| input.parent()).collect();
        let mut named = Vec::new();
        for File { path, .. } in doubtful {
            let is_among_cases = path.parent().is_some_and(|folder| folders.contains(folder));
            let role = NAMINGS.iter().find_map(|naming| naming.role_of(&path));
            let other_judge = formats::judge_of_unread_manifest(&path);
            let reason = match (other_judge, role.map(|role| role.is_input)) {
                (Some(judge), _) => Reason::UnreadSettings(judge),
                (_, Some(true)) if is_among_cases || is_clear_input(&path) => Reason::UnpairedInput,
                (_, Some(false)) if is_among_cases || is_clear_answer(&path) => {
                    Reason::UnpairedAnswer
                }
                (_, None) if naming::hints_at_case(files::file_name(&path).as_bytes()) => {
                    Reason::UnknownNaming
                }
                _ => continue,
            };
            named.push((path, reason));
        }
        for (path, reason) in named {
            self.leave_out(&path, reason);
        }
    }
}

/// The cases in `scope`, which is a folder or an input file of the test data.
pub(crate) fn find(spec: &Spec, scope: &Path) -> Result<Pairs> {
    let (root, raw) = (spec.testdata.as_path(), spec.raw);
    let scope = if scope == root { root } else { scope };
    // Test data that the user has named is no submission, wherever it lies.
    let real_scope = files::real_path(scope);
    let handed_in = spec.handed_in.iter().map(PathBuf::as_path);
    let mut search = Search {
        root,
        scope,
        raw,
        handed_in: handed_in.filter(|real| !real_scope.starts_with(real)).collect(),
        files: Vec::new(),
        in_use: Vec::new(),
        found: Pairs::default(),
    };
    let folder = if scope.is_dir() { scope } else { scope.parent().unwrap_or(root) };
    let is_split = naming::is_input_folder(files::file_name(folder).as_bytes()).is_some();
    let (start, depth) = match folder.parent().filter(|_| is_split && folder != root) {
        Some(above) => (above, 2),
        None => (folder, 1),
    };
    search.walk(start, if scope.is_dir() { usize::MAX } else { depth })?;
    NAMINGS.into_iter().for_each(|naming| search.pair(naming));
    search.account_for_lone_files();
    let mut pairs = search.found;
    pairs.left_out.sort_by_cached_key(|file| natural_key(&file.path));
    pairs.manifests.sort();
    pairs.cases.par_sort_by_cached_key(|case| natural_key(&case.name));
    make_names_unique(root, &mut pairs.cases);
    Ok(pairs)
}

/// Whether these would be a case, by a naming that also tells an input without its answer.
pub(super) fn are_plainly_a_pair([input, answer]: &[PathBuf; 2]) -> bool {
    NAMINGS.into_iter().filter(|naming| naming.is_telling()).any(|naming| {
        let both = keyed(naming, input, 0).zip(keyed(naming, answer, 0));
        both.is_some_and(|(input, answer)| {
            input.key == answer.key && !input.is_answer && answer.is_answer
        })
    })
}

/// Whether a file would be an input or an answer of some case, judging by the files around it.
pub(crate) fn is_in_a_pair(path: &Path) -> bool {
    let (Some(folder), Some(above)) = (path.parent(), path.ancestors().nth(2)) else {
        return false;
    };
    let mut others = files::children(folder).unwrap_or_default();
    if naming::is_input_folder(files::file_name(folder).as_bytes()).is_some() {
        for sibling in files::children(above).unwrap_or_default() {
            others.extend(files::children(&sibling).unwrap_or_default());
        }
    }
    NAMINGS.into_iter().any(|naming| {
        let Some(own) = keyed(naming, path, 0) else { return false };
        let mut partners = others.iter().filter_map(|other| keyed(naming, other, 0));
        partners.any(|other| other.key == own.key && other.is_answer != own.is_answer)
    })
}

/// `1.in` and `1.IN` keep their extensions, because reports tell cases apart by name.
fn make_names_unique(root: &Path, cases: &mut [Case]) {
    for namesakes in cases.chunk_by_mut(|a, b| a.name == b.name).filter(|group| group.len() > 1) {
        namesakes.sort_by(|a, b| a.input.cmp(&b.input));
        for case in namesakes {
            case.name = text::visible(bytes(case.input.strip_prefix(root).unwrap_or(&case.input)));
        }
    }
}
