//! Runs checkers, and hears what they and interactors say.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::batch::{STDERR_LINES, open_left_file, write_into};
use super::helper::LONGEST_MESSAGE;
use super::{Data, Input, Referee, SHORT_LINES, Trial};
use crate::build::program::Program;
use crate::compare::protocol::{self, Ruling, Said};
use crate::files;
use crate::model::{CaseResult, Evidence, Protocol, Verdict, text};
use crate::sandbox::{Confinement, Outcome, Workspace};

const LONGEST_SEARCHED: u64 = 64 << 20;

/// The files that a checker or an interactor is given. They are copies, so that it reads the same
/// clean text as the submission, and can harm nothing.
pub(super) struct CheckerFiles {
    pub input: PathBuf,
    pub answer: PathBuf,
    pub output: PathBuf,
    pub feedback: PathBuf,
}

/// Where a case's checker or interactor runs. Its files last from one pass to the next.
pub(super) struct CheckerSetup<'a> {
    pub workspace: Workspace<'a>,
    pub checker_files: CheckerFiles,
}

impl CheckerFiles {
    pub(super) fn arguments(&self, protocol: Protocol, trial: &Trial) -> Vec<OsString> {
        if let Some(template) = &trial.setup.checker_template {
            let names = [
                ("{input_file}", &self.input),
                ("{output_file}", &self.output),
                ("{answer_file}", &self.answer),
            ];
            let filled = |word: &String| {
                names.iter().fold(word.clone(), |word, (name, path)| {
                    word.replace(name, &path.to_string_lossy())
                })
            };
            return template.iter().map(|word| filled(word).into()).collect();
        }
        let paths = match protocol {
            Protocol::Testlib | Protocol::Dmoj(_) => [&self.input, &self.output, &self.answer],
            Protocol::Icpc => [&self.input, &self.answer, &self.feedback],
            Protocol::Cms | Protocol::OpenR1 => [&self.input, &self.answer, &self.output],
        };
        paths
            .into_iter()
            .map(Into::into)
            .chain(trial.setup.checker_arguments.iter().map(Into::into))
            .collect()
    }

    fn feedback_file(&self, name: &str, most: u64) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        open_left_file(&self.feedback.join(name))?.take(most).read_to_end(&mut content).ok()?;
        Some(content)
    }

    fn messages(&self, most: u64) -> Vec<u8> {
        let names = ["judgemessage.txt", "teammessage.txt", "judgeerror.txt"];
        names
            .iter()
            .filter_map(|name| self.feedback_file(name, most))
            .collect::<Vec<_>>()
            .join(&b'\n')
    }
}

/// CMS's checkers may name a stock message. Further lines are then for the jury.
fn translated(words: &[u8]) -> &[u8] {
    match words.lines().next().unwrap_or_default() {
        b"translate:success" => b"",
        b"translate:wrong" => b"the output is not correct",
        b"translate:partial" => b"the output is partly correct",
        _ => words,
    }
}

impl<'a> Referee<'a> {
    pub(super) fn set_up_checker(&self, trial: &Trial) -> Result<CheckerSetup<'a>> {
        let workspace = self.sandbox.workspace(Confinement::Processes)?;
        let names = match self.spec.protocol {
            // Its checkers and managers may open these by name.
            Protocol::Cms => ["input.txt", "correct_output.txt", "user_output.txt", "feedback/"],
            _ => ["case.in", "case.ans", "case.out", "feedback/"],
        };
        let [input, answer, output, feedback] = names.map(|name| workspace.scratch().join(name));
        write_into(&input, &mut Input::prepare(self.spec, trial)?.reader()?)?;
        write_into(
            &answer,
            &mut trial.answer.unwrap_or(Data::Memory(b"")).open_as_answer(self.spec)?,
        )?;
        fs::create_dir(&feedback).with_context(|| files::cannot_write(&feedback))?;
        Ok(CheckerSetup {
            workspace,
            checker_files: CheckerFiles { input, answer, output, feedback },
        })
    }

    /// `AC`, `WA` or `JE`, with what the checker or interactor said and the credit that it gave.
    pub(super) fn ruling(
        &self,
        role: &str,
        program: &Program,
        (outcome, stdout): (&Outcome, &[u8]),
        checker_files: &CheckerFiles,
    ) -> CaseResult {
        let stderr = program.with_original_names(&outcome.stderr);
        let messages = checker_files.messages(LONGEST_MESSAGE);
        let shown_stdout =
            if matches!(self.spec.protocol, Protocol::Dmoj(_)) { stdout } else { b"" };
        let words = [&messages[..], shown_stdout, &stderr]
            .into_iter()
            .map(<[u8]>::trim_ascii)
            .find(|words| !words.is_empty());
        let words = translated(words.unwrap_or_default());
        let [score, multiplier] = ["score.txt", "score_multiplier.txt"]
            .map(|name| checker_files.feedback_file(name, LONGEST_MESSAGE));
        let heard = self.status_of(program, outcome).map(|status| {
            let said = Said {
                status,
                stdout,
                stderr: &stderr,
                score: score.as_deref(),
                multiplier: multiplier.as_deref(),
            };
            (
                status,
                protocol::of_checker(self.spec.protocol, said, self.spec.policy.testlib_points),
            )
        });
        let failed = |cause: String| {
            let words = text::tail(words, 1).map(|line| format!(": {line}")).unwrap_or_default();
            let mut result = CaseResult::because(
                Verdict::Je,
                format!("the {role} {} failed: {cause}{words}", program.path.display()),
            );
            result.evidence().stderr = text::tail(&stderr, STDERR_LINES);
            result
        };
        let mut result = match heard {
            Ok((_, Ruling::Accepts(credit))) if words.is_empty() => {
                CaseResult { credit, ..CaseResult::new(Verdict::Ac) }
            }
            Ok((_, Ruling::Accepts(credit))) => {
                CaseResult { credit, ..CaseResult::because(Verdict::Ac, words) }
            }
            Ok((_, Ruling::Rejects(credit))) if words.is_empty() => CaseResult {
                credit,
                ..CaseResult::because(Verdict::Wa, format!("rejected by the {role}"))
            },
            Ok((_, Ruling::Rejects(credit))) => {
                CaseResult { credit, ..CaseResult::because(Verdict::Wa, words) }
            }
            Ok((status, Ruling::Fails(hint))) if hint.is_empty() => {
                failed(format!("exit status {status}"))
            }
            Ok((status, Ruling::Fails(hint))) => failed(format!("exit status {status} ({hint})")),
            Err(cause) => failed(cause),
        };
        self.note_sought_messages(&mut result, checker_files);
        result
    }

    /// A message is cut short for showing, but an example may expect any part of the whole.
    fn note_sought_messages(&self, result: &mut CaseResult, checker_files: &CheckerFiles) {
        let rules = self
            .spec
            .examples()
            .unwrap_or_default()
            .iter()
            .flat_map(|example| &example.expectations);
        let sought: Vec<_> = rules.filter_map(|rule| rule.message.as_ref()).collect();
        if !sought.is_empty() {
            let whole = checker_files.messages(LONGEST_SEARCHED);
            result.evidence().messages_found =
                sought.into_iter().filter(|text| whole.contains_str(text)).cloned().collect();
        }
    }

    /// Every checker must accept.
    pub(super) fn check_at(
        &self,
        checker_setup: &mut CheckerSetup,
        trial: &Trial,
        output: &mut dyn Read,
    ) -> Result<CaseResult> {
        let (CheckerSetup { workspace, checker_files }, protocol) =
            (checker_setup, self.spec.protocol);
        write_into(&checker_files.output, output)?;
        let mut result = CaseResult::new(Verdict::Ac);
        let chosen = trial.setup.checker.as_ref();
        for checker in self
            .checkers
            .iter()
            .filter(|one| chosen.is_none_or(|name| files::is_called(&one.path, name)))
        {
            let stdin = if protocol == Protocol::Icpc {
                &checker_files.output
            } else {
                Path::new("/dev/null")
            };
            let job =
                self.helper_job(checker, checker_files.arguments(protocol, trial), workspace)?;
            let (outcome, stdout) = workspace.run(&job, files::open(stdin)?, LONGEST_MESSAGE)?;
            result = self.ruling("checker", checker, (&outcome, &stdout), checker_files);
            if result.verdict != Verdict::Ac {
                break;
            }
        }
        if result.verdict != Verdict::Ac || result.credit != Default::default() {
            let mut start = Vec::new();
            open_left_file(&checker_files.output)
                .map(|file| file.take(Evidence::KEPT as u64).read_to_end(&mut start));
            result.evidence().note_output(&start, trial.setup.is_sample(trial.name));
            result.evidence().output = text::head(&start, SHORT_LINES);
        }
        Ok(result)
    }

    pub(super) fn run_checkers(&self, trial: &Trial, output: &mut dyn Read) -> Result<CaseResult> {
        self.check_at(&mut self.set_up_checker(trial)?, trial, output)
    }

    /// The static validator runs among the submission's files.
    pub(super) fn check_source(
        &self,
        submission: &Program,
        trial: &Trial,
        arguments: &[String],
    ) -> Result<CaseResult> {
        let validator =
            self.static_validator.as_ref().context("the problem has no static validator")?;
        let language = submission
            .language
            .as_ref()
            .context("the static validator needs a source, rather than a command")?;
        let setup = self.set_up_checker(trial)?;
        let CheckerFiles { input, answer, .. } = &setup.checker_files;
        [input, answer].into_iter().try_for_each(fs::remove_file)?;
        let entry = setup.add_sources(submission, [validator])?;
        let CheckerSetup { mut workspace, checker_files } = setup;
        let first = [language.into(), entry, checker_files.feedback.clone().into()];
        let arguments = first.into_iter().chain(arguments.iter().map(OsString::from));
        let job = self.helper_job(validator, arguments, &workspace)?;
        let (outcome, stdout) = workspace.run(&job, File::open("/dev/null")?, LONGEST_MESSAGE)?;
        Ok(self.ruling("static validator", validator, (&outcome, &stdout), &checker_files))
    }
}
