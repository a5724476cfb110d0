//! `judge batch`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use itertools::Itertools;

use super::flags::MachineFlags;
use super::problem_flags::ProblemFlags;
use super::progress;
use crate::commands::batch::{self, Request, Summary};
use crate::commands::input::Input;
use crate::console::{self, Stream, paint, style_of};
use crate::engine::Event;
use crate::model::{Cancel, Shard, Status, Verdict, text};
use crate::problem::Settings;
use crate::report::ResultFile;

pub(super) const EXAMPLES: &str = r#"A record:
  {"id": "a", "language": "python3", "source": "print(input())", "cases": [{"input": "1\n", "answer": "1\n"}]}

Examples:
  judge batch records.jsonl > results.jsonl
  judge batch samples.jsonl --problems HumanEval.jsonl.gz --out results.jsonl

Exit status: 0, every record has a verdict, right or wrong. 2, some have JE."#;

#[derive(Args)]
pub(super) struct Arguments {
    /// JSON Lines, or a JSON list [default: standard input]
    file: Option<PathBuf>,
    /// The rows of LiveCodeBench, APPS, TACO, CodeContests, open-r1/codeforces or HumanEval; may be repeated
    #[arg(long, value_name = "FILE")]
    problems: Vec<PathBuf>,
    /// Write the results here, and judge only what it lacks [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the counts of verdicts and pass@k as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// The language of programs whose records state none [default: a fenced block's, or python3]
    #[arg(long, value_name = "ID")]
    language: Option<String>,
    /// The key or column that holds the programs [default: source, code, response and the like]
    #[arg(long, value_name = "KEY")]
    source_key: Option<String>,
    /// Stop each program at its first failure
    #[arg(long)]
    fail_fast: bool,
    /// Judge part K (from 1) of N
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

fn show(summary: &Summary, started: Instant) -> Result<()> {
    let Summary { results, resumed, others, verdicts, problems, pass_at } = summary;
    let count = |(&verdict, count)| paint(style_of(verdict), format!("{count} {verdict}"));
    let counts = text::after(": ", (*results > 0).then(|| verdicts.iter().map(count).join(", ")));
    let resumed =
        if *resumed > 0 { format!(" ({resumed} from an earlier run)") } else { String::new() };
    let time = text::duration(started.elapsed());
    Stream::Err.line(format!("{} in {time}{resumed}{counts}", text::count(*results, "result")))?;
    if !pass_at.is_empty() {
        let rates =
            pass_at.iter().map(|(k, rate)| format!("pass@{k} {:.1}%", rate * 100.0)).join(", ");
        Stream::Err.line(format!("{}: {rates}", text::count(*problems, "problem")))?;
    }
    if let Some(&count) = verdicts.get(&Verdict::Je) {
        console::warn(&format!(
            "{} could not be judged; the `message` of each JE says why",
            text::count(count, "program")
        ));
    }
    if *others > 0 {
        console::note(&format!(
            "the file also keeps {} of other records",
            text::count(*others, "result")
        ));
    }
    Ok(())
}

pub(super) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let Arguments { file, problems, out, language, fail_fast, shard, .. } = arguments;
    let (started, listener) = (Instant::now(), Arc::new(progress::listener(cancel.clone())));
    let summary_file =
        arguments.summary.as_deref().map(|path| ResultFile::new(path, "batch")).transpose()?;
    // The engine counts cases, and the progress is that of the lines.
    let warn = Arc::clone(&listener);
    let engine = arguments.machine.engine_with(cancel, move |event| {
        if let Event::Warning(_) = event {
            warn(event)
        }
    })?;
    let request = Request {
        input: Input::at(file.as_deref()),
        problems,
        out: out.as_deref(),
        flags: Settings { language: language.clone(), ..arguments.problem.settings() },
        source_key: arguments.source_key.as_deref(),
        fails_fast: *fail_fast,
        shard: *shard,
    };
    // Results on the screen show the progress themselves, and a caller that feeds a pipe knows it.
    let is_fed = request.input == Input::Standard && !std::io::stderr().is_terminal();
    let shows_progress = out.is_some() || !std::io::stdout().is_terminal() && !is_fed;
    let summary = batch::run(&engine, &request, |event| {
        if shows_progress {
            listener(event)
        }
    })?;
    show(&summary, started)?;
    summary_file.iter().try_for_each(|file| file.write(&summary))?;
    Ok(if summary.verdicts.contains_key(&Verdict::Je) { Status::Trouble } else { Status::Passed })
}
