//! `judge stress`.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::flags::{JuryFlags, MachineFlags, Repeatable};
use super::paths;
use crate::console::{self, GOOD, Stream, paint, style_of};
use crate::model::{Cancel, Status, Verdict, text};
use crate::problem::settings::{Settings, parse_seconds};
use crate::program::{Languages, Unbuilt};
use crate::run::{Assignment, Jury, Submission};
use crate::stress::{Failure, Finding, Stress};
use crate::{files, problem, report};

const SHOWN_LINES: usize = 60;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The problem, and the source to test
    #[arg(value_name = "TARGET|SOURCE", required_unless_present = "command")]
    paths: Vec<PathBuf>,
    /// Test your own command instead of a source; limited, not confined
    #[arg(short, long, value_name = "CMD")]
    command: Option<String>,
    /// Makes the search repeatable [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How long to search
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds)]
    max_time: Duration,
    /// Try at most this many inputs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_inputs: Option<u64>,
    /// How long to shrink a failing input
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    shrink_time: Duration,
    /// Write the failing case as PATH.in and PATH.out
    #[arg(long, value_name = "PATH")]
    save: Option<PathBuf>,
    /// Let --save replace files
    #[arg(long, requires = "save")]
    force: bool,
    #[command(flatten)]
    jury: JuryFlags,
    #[command(flatten)]
    problem: Repeatable<Settings>,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Arguments {
    /// The input file and the answer file of `--save`, checked before any time is spent.
    fn saved_paths(&self) -> Result<Option<[PathBuf; 2]>> {
        let Some(path) = &self.save else { return Ok(None) };
        ensure!(
            !path.as_os_str().as_encoded_bytes().ends_with(b"/"),
            "--save {}: expected a case's name, not a directory",
            path.display()
        );
        let stem = if path.extension().is_some_and(|ending| ending == "in") {
            path.with_extension("")
        } else {
            path.clone()
        };
        let paths = [".in", ".out"].map(|ending| {
            PathBuf::from([stem.as_os_str(), ending.as_ref()].join(std::ffi::OsStr::new("")))
        });
        for path in &paths {
            ensure!(
                self.force || path.symlink_metadata().is_err(),
                "{} exists; --force replaces it",
                path.display()
            );
            // The folders that are still to be made start in one that exists.
            let first_new = path
                .ancestors()
                .take_while(|above| !above.as_os_str().is_empty() && !above.exists())
                .last();
            files::check_writable(first_new.unwrap_or(path))?;
        }
        Ok(Some(paths))
    }

    /// Returns a line for each file.
    fn save_finding(&self, failure: &Failure, paths: Option<&[PathBuf; 2]>) -> Result<String> {
        let _saving = files::Saving::begin();
        let save = if self.force { files::replace } else { files::create };
        let contents = [Some(&failure.input), failure.answer.as_ref()].into_iter().flatten();
        let mut lines = String::new();
        for (path, content) in paths.into_iter().flatten().zip(contents) {
            save(path, content)?;
            lines += &format!("Saved {}\n", text::visible(text::path(path)));
        }
        Ok(lines)
    }

    fn repeat_command(&self, seed: u64) -> String {
        let mut words = vec!["judge".to_owned(), "stress".to_owned()];
        words.extend(self.paths.iter().map(|path| files::as_argument(path)));
        let time = |time: Duration, default| {
            (time.as_secs_f64() != default).then(|| time.as_secs_f64().to_string())
        };
        let valued = [
            ("-c", self.command.clone()),
            ("--generator", self.jury.generator.as_deref().map(files::as_argument)),
            ("--reference", self.jury.reference.as_deref().map(files::as_argument)),
            ("--max-time", time(self.max_time, 10.0)),
            ("--shrink-time", time(self.shrink_time, 60.0)),
            ("--max-inputs", self.max_inputs.map(|most| most.to_string())),
            ("--seed", Some(seed.to_string())),
        ];
        words.extend(self.problem.words.iter().chain(&self.machine.confinement.words).cloned());
        words.extend(
            valued
                .into_iter()
                .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
                .flatten(),
        );
        text::visible(shell_words::join(words))
    }
}

fn describe(Finding { failure, first_size, is_cut_short }: &Finding, tried: u64) -> String {
    let Failure { input, answer, result } = failure;
    let mut case = report::Case::new("", result.clone());
    let evidence = case.evidence.get_or_insert_default();
    evidence.input = text::head(input, SHOWN_LINES);
    let expected = answer
        .as_ref()
        .filter(|_| evidence.diff.is_none())
        .and_then(|answer| text::head(answer, SHOWN_LINES));
    let expected = expected
        .map(|answer| format!("  expected:\n{}", console::quoted(&answer)))
        .unwrap_or_default();
    let effort = match (is_cut_short, input.len() < *first_size) {
        (true, _) => "; a smaller one may exist, since the search for it was cut short".to_owned(),
        (_, true) => format!(" and reduced from {first_size} to {} bytes", input.len()),
        _ => String::new(),
    };
    format!(
        "{} {}\n{}{expected}\nFound after {}{effort}.\n",
        paint(style_of(result.verdict), result.verdict),
        result.message.as_deref().unwrap_or_default(),
        report::terminal_sections(&case),
        text::count(tried as usize, "input"),
    )
}

pub(crate) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let languages = Languages::load()?;
    let (mut targets, sources) = paths::split(&arguments.paths, &languages);
    ensure!(
        sources.len() + usize::from(arguments.command.is_some()) == 1,
        "expected one source file, or --command, to test"
    );
    // Without a target, only a problem right here is meant, never one found further down.
    let nowhere = targets.is_empty().then(files::private_directory).transpose()?;
    if let Some(nowhere) = &nowhere {
        let is_here = problem::is_problem(Path::new("."));
        ensure!(
            is_here || arguments.jury.generator.is_some(),
            "expected a problem to test on, or --generator and --reference"
        );
        targets.push(if is_here { ".".into() } else { nowhere.path().join("the problem") });
        std::fs::create_dir(nowhere.path().join("the problem"))?;
    }
    let saved_paths = arguments.saved_paths()?;
    let engine = arguments.machine.engine(cancel)?;
    let problems = engine.load(&targets, &arguments.jury.selection(&arguments.problem.flags))?;
    let [problem] = &problems[..] else {
        bail!("expected one problem to test on, found {}", problems.len())
    };
    let submission = match &arguments.command {
        Some(command) => super::run::own_command(command, arguments.machine.mode(), &languages)?,
        None => Submission::named(sources[0].clone(), &problem.spec),
    };
    let prepared = engine.prepare(problem)?;
    let runner = match engine
        .runners(&[Assignment::new(&prepared, &submission, &[])])?
        .pop()
        .context("nothing was built")?
    {
        Ok(runner) => runner,
        Err(Unbuilt::CompileError(message)) => {
            Stream::Out.print(&format!(
                "{}\n{}",
                paint(style_of(Verdict::Ce), Verdict::Ce),
                console::quoted(&text::visible_lines(&message))
            ))?;
            return Ok(Status::Failed);
        }
        Err(failure) => bail!("{}", failure.reason()),
    };
    let seed = arguments.seed.unwrap_or_else(|| RandomState::new().hash_one(0) % 1_000_000);
    let stress = Stress {
        engine: &engine,
        referee: &prepared.referee,
        jury: &Jury::with_validators(&engine, &prepared.referee)?,
        runner: &runner,
        trouble: Default::default(),
        seed,
        max_inputs: arguments.max_inputs.unwrap_or(u64::MAX),
        max_time: arguments.max_time,
        shrink_time: arguments.shrink_time,
    };
    let (tried, finding) = stress.run()?;
    let repeat = format!("Repeat: {}\n", arguments.repeat_command(seed));
    let Some(finding) = finding else {
        ensure!(tried > 0, "no input was tried within --max-time");
        Stream::Out.print(&format!(
            "{} in {}.\n{repeat}",
            paint(GOOD.bold(), "No failure"),
            text::count(tried as usize, "input")
        ))?;
        return Ok(Status::Passed);
    };
    // Saved and shown even if the other fails.
    let saved = arguments.save_finding(&finding.failure, saved_paths.as_ref());
    Stream::Out
        .print(&(describe(&finding, tried) + &repeat + saved.as_deref().unwrap_or_default()))?;
    saved.map(|_| Status::Failed)
}
