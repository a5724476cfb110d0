//! Finds a record's problem, and judges a generation on it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::TempDir;

use super::outcome::Outcome;
use crate::cache::{Build, Digest, digest};
use crate::datasets::{self, Generation, Harness, Index, Record, Tests};
use crate::engine::{self, Assignment, Engine, Lane, SourceCode, Submission, Testable};
use crate::files;
use crate::language::{Language, Languages};
use crate::model::{Family, Memo, SizedMemo, Skipping, WholeCheck, json, text};
use crate::problem::{HeldCase, Problem, Selection, Settings};

const DEFAULT_LANGUAGE: &str = "python3";
/// Named problems are read again once those in memory take more than this.
const HELD_BYTES: usize = 256 << 20;

/// A problem, with all the settings that a record and the flags give it.
pub(super) struct Exam {
    problem: Problem,
    /// Empty if they are in files.
    cases: Vec<HeldCase>,
    harness: Harness,
    pub digest: Digest,
    _programs: Programs,
}

/// The files of the checker and the interactor that a record holds.
#[derive(Default)]
struct Programs(Option<TempDir>);

pub(super) struct Examiner<'a> {
    engine: &'a Engine,
    languages: &'a Languages,
    index: Index,
    flags: &'a Settings,
    named: SizedMemo<Result<Arc<Exam>, String>, HELD_BYTES>,
    libraries: Memo<Result<Build, String>>,
}

/// A program that is ready to be judged.
pub(super) struct Attempt<'a> {
    exam: &'a Exam,
    submission: Submission,
    fails_fast: bool,
    /// Equal for equal work.
    pub key: String,
    _library: Option<Build>,
}

impl Programs {
    fn write(&mut self, role: &str, language: &Language, code: &str) -> Result<PathBuf> {
        let folder = self.0.take().map_or_else(files::private_directory, Ok)?;
        let path = self.0.insert(folder).path().join(role).with_extension(&language.extensions[0]);
        std::fs::write(&path, code).with_context(|| files::cannot_write(&path))?;
        Ok(path)
    }
}

impl Exam {
    /// About the memory that it takes.
    fn size(&self) -> usize {
        let of_held = |case: &HeldCase| case.input.len() + case.answer.as_ref().map_or(0, Vec::len);
        let count = self.cases.len() + self.problem.cases.len();
        self.cases.iter().map(of_held).sum::<usize>() + count * 300 + (16 << 10)
    }
}

impl<'a> Examiner<'a> {
    pub(super) fn new(engine: &'a Engine, index: Index, flags: &'a Settings) -> Result<Self> {
        let (languages, (named, libraries)) = (engine.languages()?, Default::default());
        let examiner = Self { engine, languages, index, flags, named, libraries };
        flags.language.as_deref().map(|id| examiner.language(id)).transpose()?;
        Ok(examiner)
    }

    /// By its id, its name or its extension, in any case.
    fn find_language(&self, word: &str) -> Option<&'a Language> {
        let (all, word) = (self.languages, word.trim().to_lowercase());
        let by_name = || all.iter().find(|language| language.name.to_lowercase() == word);
        let by_extension = || all.of(Path::new(&format!("a.{word}")));
        all.named(&word)
            .or_else(|| all.named(&format!("{word}3")))
            .or_else(by_name)
            .or_else(by_extension)
    }

    fn language(&self, word: &str) -> Result<&'a Language> {
        self.find_language(word).with_context(|| {
            let hint = text::suggestion(word, self.languages.iter().map(|known| known.id.as_str()));
            format!("the language `{}` is not set up{hint}", text::clipped(word, 40))
        })
    }

    /// A record that names no problem may have the id of one.
    pub(super) fn problem_of(&self, record: &Record) -> Option<String> {
        record
            .problem()
            .or_else(|| record.id_as_name().filter(|id| !record.has_tests() && self.index.has(id)))
    }

    fn settings(&self, record: &Record, programs: &mut Programs) -> Result<Settings> {
        let own = record.settings(|role, language, code| {
            programs.write(role, self.language(language)?, code)
        })?;
        Ok(own.under(self.flags))
    }

    /// Of the tests in the first of `records`, with the settings of each over those before it.
    fn held(&self, records: &[&Record]) -> Result<Exam> {
        let Tests { mut spec, cases, harness, checker } = datasets::read_tests(&records[0].0)?;
        let mut programs = Programs::default();
        if let Some(code) = checker {
            spec.checkers = vec![programs.write(
                "generated_checker",
                self.language(DEFAULT_LANGUAGE)?,
                &code,
            )?];
        }
        for record in records {
            spec = self.settings(record, &mut programs)?.over(spec, Path::new(""));
        }
        ensure!(spec.validators.is_empty(), "`validator` is only for a problem in a folder");
        let lacking = cases
            .iter()
            .find(|case| case.answer.is_none() && spec.needs_answers() && !spec.allow_missing);
        if let Some(case) = lacking {
            bail!(
                "case {} has no `answer`; `no_answers` says that a checker needs none",
                case.name
            );
        }
        if harness.is_called() {
            ensure!(spec.task.interactor().is_none(), "a function cannot have an interactor");
            ensure!(spec.build.files.input.is_none(), "a function cannot have an input file");
            let setup = Arc::make_mut(&mut spec.setup);
            setup.whole_check = Some(WholeCheck::Value(setup.comparison.tolerance));
        }
        let problem = Problem::of_spec(spec);
        let mut hasher = blake3::Hasher::new();
        hasher.update(&digest(&(engine::fingerprint_of(self.engine, &problem)?, &harness))?);
        for HeldCase { name, input, answer } in &cases {
            for part in [Some(name.as_bytes()), Some(input), answer.as_deref()] {
                hasher
                    .update(&part.map_or(usize::MAX, <[u8]>::len).to_le_bytes())
                    .update(part.unwrap_or_default());
            }
        }
        Ok(Exam { problem, cases, harness, digest: hasher.finalize().into(), _programs: programs })
    }

    fn named(&self, name: &str, record: &Record) -> Result<Exam> {
        let is_path = Path::new(name).exists();
        if self.index.has(name) || !self.index.is_empty() && !is_path {
            let (row, place) = self.index.row(name)?;
            return self.held(&[&Record(row), record]).context(place);
        }
        let mut programs = Programs::default();
        let selection =
            Selection { flags: self.settings(record, &mut programs)?, ..Selection::default() };
        let problem = self.engine.load_for_many(name.as_ref(), &selection).map_err(|why| {
            if is_path {
                why
            } else {
                anyhow!("{why:#}; a data set's problem needs --problems FILE")
            }
        })?;
        let digest = engine::fingerprint_of(self.engine, &problem)?;
        Ok(Exam {
            problem,
            cases: Vec::new(),
            harness: Harness::default(),
            digest,
            _programs: programs,
        })
    }

    pub(super) fn exam(&self, record: &Record) -> Result<Arc<Exam>> {
        if record.has_tests() {
            return self.held(&[record]).map(Arc::new);
        }
        let name = self.problem_of(record).context("there are no `cases`, and no `problem`")?;
        let exam = self.named.get(&format!("{name}\n{}", json::to_text(&record.stated())), || {
            let exam = self.named(&name, record).map(Arc::new).map_err(|why| format!("{why:#}"));
            let size = exam.as_ref().map_or(16 << 10, |exam| exam.size());
            (exam, Some(size))
        });
        exam.map_err(|why| anyhow!(why))
    }

    fn library(&self, harness: &Harness, code: &str) -> Result<Option<Build>> {
        let Some(files) = harness.library(code) else { return Ok(None) };
        let store = || {
            self.engine
                .builder()?
                .cache
                .folder_of(&files.each_ref().map(|(name, text)| (*name, &**text)))
        };
        let stored = self.libraries.get(&files[0].1, || store().map_err(|why| format!("{why:#}")));
        stored.map(Some).map_err(|why| anyhow!(why))
    }

    pub(super) fn attempt<'e>(
        &self,
        exam: &'e Exam,
        generation: &Generation,
        fails_fast: bool,
    ) -> Result<Attempt<'e>> {
        let stated = generation.language.as_deref().or(self.flags.language.as_deref());
        let stated = stated.map(|word| self.language(word)).transpose()?;
        let family = stated
            .map(|language| language.family)
            .or(exam.harness.is_called().then_some(Family::Python));
        // A reply's commands for a shell only show how to run its program.
        let (mut code, tag) = generation.code(|tag| {
            let language = self.find_language(tag).filter(|own| !own.run.is_empty());
            language.is_some_and(|own| family.map_or(!own.processes, |family| family == own.family))
        });
        let language = stated.map_or_else(|| self.language(tag.unwrap_or(DEFAULT_LANGUAGE)), Ok)?;
        let mut library = None;
        if language.family == Family::Python {
            library = self.library(&exam.harness, &code)?;
            code = exam.harness.around(&code);
        } else {
            ensure!(
                !exam.harness.is_called(),
                "only a function in Python can be tested, and this is {}",
                language.name
            );
        }
        ensure!(
            library.is_none() || !exam.problem.spec.build.ignores_prompts,
            "`ignore_prompts` is not for functions, or for a benchmark with imports of its own"
        );
        let key = digest(&(exam.digest, &language.id, &code, fails_fast))?;
        let submission = Submission::Source(SourceCode {
            path: "source".into(),
            text: Some(code.as_bytes().into()),
            language: Some(language.id.clone()),
            library: library.as_ref().map(|folder| folder.path.clone()),
            ..SourceCode::default()
        });
        let key = blake3::Hash::from(key).to_hex()[..32].to_owned();
        Ok(Attempt { exam, submission, fails_fast, key, _library: library })
    }
}

impl Attempt<'_> {
    fn judge_on<C: Testable>(&self, cases: &[C], lane: &Lane) -> Result<Outcome> {
        let (prepared, cases) = (lane.engine.prepare(&self.exam.problem)?, Vec::from_iter(cases));
        let skipping = if self.fails_fast { Skipping::AllItCan } else { Skipping::AsFormatSays };
        let mut assignment = Assignment::whole(&prepared, &self.submission, &cases, skipping);
        if self.fails_fast && assignment.scoring.is_none() {
            assignment.stops = Box::new(|_, result| result.verdict.is_failure());
        }
        Ok(Outcome::of(lane.judge(&assignment), cases.iter().map(|case| case.name()), &self.key))
    }

    pub(super) fn judge(&self, lane: &Lane) -> Result<Outcome> {
        match &self.exam.cases[..] {
            [] => self.judge_on(&self.exam.problem.cases, lane),
            held => self.judge_on(held, lane),
        }
    }
}
