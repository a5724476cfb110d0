//! Gathers into memory every file that a build may see.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use bstr::ByteSlice;

use super::{Language, Languages, Role, Source, Unbuilt, companions, driver, java, toolchain};
use crate::files;
use crate::model::Bytes;

pub(crate) const LARGEST_SOURCE: Bytes = Bytes::mib(16);
const LARGEST_PROGRAM: Bytes = Bytes::mib(256);
/// The language of a directory with its own `build` or `run`.
pub(crate) const SCRIPTS: &str = "scripts";

#[derive(Default)]
pub(crate) struct Bundle {
    pub language: Language,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// The files to compile.
    pub sources: Vec<PathBuf>,
    pub entry: PathBuf,
    pub class: String,
    /// Where the files came from.
    pub originals: BTreeMap<PathBuf, PathBuf>,
}

fn own_language(id: &str, run: &str) -> Language {
    Language { id: id.into(), name: id.into(), run: vec![run.into()], ..Language::default() }
}

fn is_python2(source: &Source, text: &[u8]) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    source.rules.has_icpc_languages
        && first_line.starts_with(b"#!")
        && first_line.contains_str("python2")
}

fn stated_language<'a>(
    source: &Source,
    languages: &'a Languages,
) -> Result<Option<&'a Language>, Unbuilt> {
    let named = |id| {
        languages
            .named(id)
            .ok_or_else(|| Unbuilt::NoToolchain(format!("the language `{id}` is not set up")))
    };
    source.language.map(named).transpose()
}

impl Bundle {
    pub(crate) fn gather(source: &Source, languages: &Languages) -> Result<Self, Unbuilt> {
        let mut bundle = match source.path.is_dir() {
            true => Self::from_directory(source, languages)?,
            false => Self::from_file(source, languages)?,
        };
        if bundle.language.id == "python3"
            && bundle.files.values().any(|text| is_python2(source, text))
        {
            bundle.language = languages.named("python2").cloned().unwrap_or_default();
        }
        bundle.apply_problem(source)?;
        bundle.choose_entry(source);
        let given = bundle
            .language
            .files
            .iter()
            .map(|(name, text)| (name.into(), text.clone().into_bytes()));
        bundle.files.extend(given);
        Ok(bundle)
    }

    /// A source that the toolchain must accept, to tell a broken toolchain from a bad source.
    pub(crate) fn probe(language: &Language) -> Self {
        let entry = PathBuf::from(format!(
            "Main.{}",
            language.extensions.first().map_or("", String::as_str)
        ));
        let files = [(entry.clone(), language.probe.clone().into_bytes())].into();
        Self {
            language: language.clone(),
            files,
            sources: vec![entry.clone()],
            entry,
            class: "Main".into(),
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, name: PathBuf, original: &Path, text: Vec<u8>) {
        self.originals.insert(name.clone(), original.to_owned());
        self.files.insert(name, text);
    }

    pub(super) fn size(&self) -> Bytes {
        Bytes(self.files.values().map(|text| text.len() as u64).sum())
    }

    fn from_file(source: &Source, languages: &Languages) -> Result<Self, Unbuilt> {
        let path = source.path;
        let meta = path.metadata().with_context(|| files::cannot_read(path))?;
        let Some(language) =
            stated_language(source, languages)?.or(languages.of(path)).filter(|_| meta.is_file())
        else {
            if !files::is_executable(path) {
                let why = format!(
                    "{} is neither in a language that judge knows nor executable",
                    path.display()
                );
                return Err(Unbuilt::NoToolchain(why));
            }
            let mut bundle =
                Self { language: own_language("executable", "{build}/program"), ..Self::default() };
            bundle.language.out_of_memory = languages.out_of_memory_marks();
            let content = files::read(path, LARGEST_PROGRAM)?;
            if let Some(name) = toolchain::missing_interpreter(&content) {
                let why = format!(
                    "{} needs `{name}`, which is not among the system's programs; install it, or use -c",
                    path.display()
                );
                return Err(Unbuilt::NoToolchain(why));
            }
            bundle.add("program".into(), path, content);
            return Ok(bundle);
        };
        if meta.len() > LARGEST_SOURCE.0 {
            return Err(Unbuilt::CompileError(format!(
                "{} is larger than {LARGEST_SOURCE}",
                path.display()
            )));
        }
        let text = files::clean_bytes(files::read(path, LARGEST_SOURCE)?);
        let mut bundle = Self { language: language.clone(), ..Self::default() };
        let mut folders = vec![path.parent().unwrap_or(Path::new("")).to_owned()];
        if source.role == Role::Helper {
            // One `testlib.h` usually serves several programs.
            folders.push(folders[0].join(".."));
            folders.extend(source.rules.home.clone());
        } else if source.rules.examples_stand_alone
            && source.rules.home.as_ref().is_some_and(|root| path.starts_with(root))
        {
            // In a package, the files beside a submission are other submissions.
            folders.clear();
        }
        for (name, (original, text)) in companions::find(path, &text, language, &folders)? {
            if !(source.rivals.contains(&original)
                && driver::is_solution(&text, source.rules.signature.as_ref()))
            {
                bundle.add(name, &original, text);
            }
        }
        // A fixed name is safe on any command line, and shadows no library module.
        let mut stem = "submission".to_owned();
        if language.id == "java" {
            stem = java::outline(&text).public_class.unwrap_or(stem);
        }
        let own_extension = language
            .extensions
            .iter()
            .find(|known| path.extension().is_some_and(|own| own == known.as_str()));
        let extension =
            own_extension.filter(|_| language.id != "python3").unwrap_or(&language.extensions[0]);
        bundle.entry = format!("{}.{extension}", stem.replace('/', "_")).into();
        bundle.sources = vec![bundle.entry.clone()];
        bundle.add(bundle.entry.clone(), path, text);
        Ok(bundle)
    }

    pub(super) fn add_tree(&mut self, root: &Path) -> Result<Vec<PathBuf>, Unbuilt> {
        let names = files::files_below(root)?;
        for name in &names {
            let path = root.join(name);
            self.add(name.clone(), &path, files::clean_bytes(files::read(&path, LARGEST_PROGRAM)?));
            if self.size() > LARGEST_PROGRAM {
                return Err(anyhow!("{} is larger than {LARGEST_PROGRAM}", root.display()).into());
            }
        }
        Ok(names)
    }

    fn from_directory(source: &Source, languages: &Languages) -> Result<Self, Unbuilt> {
        let mut bundle = Self::default();
        let names = bundle.add_tree(source.path)?;
        if source.role == Role::Helper
            && ["build", "run"].iter().any(|script| names.contains(&script.into()))
        {
            bundle.language = own_language(SCRIPTS, "{build}/run");
            return Ok(bundle);
        }
        let share = |language: &&Language| {
            names
                .iter()
                .filter(|name| languages.of(name).is_some_and(|own| own.id == language.id))
                .count()
        };
        let most_used = languages.iter().filter(|language| share(language) > 0).max_by_key(share);
        let language = stated_language(source, languages)?.or(most_used).ok_or_else(|| {
            Unbuilt::NoToolchain(format!(
                "{} holds no source in a language that judge knows",
                source.path.display()
            ))
        })?;
        bundle.language = language.clone();
        bundle.add_sources(names);
        Ok(bundle)
    }

    pub(super) fn add_sources(&mut self, names: Vec<PathBuf>) {
        let extensions = &self.language.extensions;
        let is_source = |name: &PathBuf| {
            name.extension().is_some_and(|own| extensions.iter().any(|known| own == known.as_str()))
        };
        self.sources.extend(names.into_iter().filter(is_source));
        self.sources.sort();
        self.sources.dedup();
    }

    fn choose_entry(&mut self, source: &Source) {
        let rank = |name: &&PathBuf| {
            let stem = name.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_stated = source.entry.is_some_and(|entry| name.ends_with(entry));
            let cannot_start = self.language.id == "java"
                && java::outline(&self.files[*name]).main_class.is_none();
            (
                !is_stated,
                cannot_start,
                stem != "__main__",
                stem != "main",
                **name != self.entry,
                name.components().count(),
            )
        };
        let Some(entry) = self.sources.iter().min_by_key(rank).cloned() else { return };
        self.entry = entry;
        if let Some(signature) =
            source.rules.signature.as_ref().filter(|_| source.role == Role::Submission)
            && let Some(driver) = driver::for_source(
                &self.language.id,
                &self.entry.to_string_lossy(),
                &self.files[&self.entry],
                signature,
            )
        {
            // The C++ driver includes the submission.
            self.sources.retain(|name| self.language.id != "cpp" || *name != self.entry);
            self.entry = driver.name.into();
            self.sources.push(self.entry.clone());
            self.files.insert(self.entry.clone(), driver.text.into_bytes());
        }
        if self.language.id == "java" {
            // `javac` refuses a comment in a legacy encoding, which other compilers skip.
            for name in &self.sources {
                self.files
                    .entry(name.clone())
                    .and_modify(|text| *text = text.to_str_lossy().as_bytes().to_vec());
            }
            let outline = java::outline(&self.files[&self.entry]);
            let by_file = || {
                format!(
                    "{}{}",
                    outline.package,
                    self.entry.file_stem().unwrap_or_default().display()
                )
            };
            self.class = source
                .entry
                .map(str::to_owned)
                .or(outline.main_class.clone())
                .unwrap_or_else(by_file);
        }
    }

    pub(crate) fn mentions(&self, word: &str) -> bool {
        self.files.values().any(|text| text.contains_str(word))
    }
}
