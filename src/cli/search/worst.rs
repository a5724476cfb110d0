//! `judge worst`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::{Results, Subject, describe, random_seed, repeating};
use crate::cli::flags::{AnswerFlags, Given, MachineFlags};
use crate::cli::problem_flags::{LanguageFlag, ProblemFlags};
use crate::cli::values;
use crate::commands::search::CaseFiles;
use crate::commands::search::worst::{self, Account, Bar, News, Request};
use crate::console::{self, FAINT, GOOD, STRONG, badge, paint};
use crate::model::{Cancel, Status, text};
use crate::problem::Selection;
use crate::search::Validity;

const BAR_WIDTH: f64 = 32.0;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Chooses the inputs [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How long to search
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = values::seconds)]
    max_time: Duration,
    /// Write the slowest input as PATH.in, and the reference's answer as PATH.out
    #[arg(long, value_name = "PATH")]
    save: Option<PathBuf>,
    /// Let --save replace a case
    #[arg(long, requires = "save")]
    force: bool,
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    answers: AnswerFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    language: LanguageFlag,
    #[command(flatten)]
    machine: MachineFlags,
}

fn plot(account: &Account) -> String {
    let row = |Bar { size, time, share, is_extrapolated }: &Bar| {
        let length = (share * BAR_WIDTH).ceil() as usize;
        let bar = if *is_extrapolated {
            "░".repeat(length) + " extrapolated"
        } else {
            "█".repeat(length)
        };
        vec![format!("  {size}"), time.clone(), bar]
    };
    let heading = vec![paint(FAINT, format!("  {}", account.worst.measure)), paint(FAINT, "time")];
    let rows: Vec<_> = [heading].into_iter().chain(account.bars.iter().map(row)).collect();
    if account.bars.is_empty() {
        String::new()
    } else {
        format!("\n{}\n", console::table(&rows, |column| column < 2))
    }
}

fn shown(account: &Account) -> String {
    let Account { worst, verdict, headline, facts, repeat, .. } = account;
    let lead = verdict.map_or_else(|| paint(GOOD.bold(), "Within the limits"), badge);
    let rows: Vec<_> = facts
        .iter()
        .map(|(label, fact)| vec![format!("  {label}:"), text::visible(fact)])
        .collect();
    let is_read = matches!(worst.validity, Validity::Statement | Validity::Samples);
    let basis = describe::basis(
        Some(&worst.description).filter(|_| is_read),
        "No validator has seen this input. It has",
    );
    let doubt = match worst.is_doubtful && verdict.is_some() {
        true => format!(
            "{} This counts only if the input keeps what was not read.\n",
            paint(STRONG, "Check the statement.")
        ),
        false => String::new(),
    };
    format!(
        "{lead} {headline}\n{}{}{basis}{doubt}Repeat: {}\n",
        console::table(&rows, |_| false),
        plot(account),
        text::visible(repeat)
    )
}

pub(crate) fn execute(arguments: &Arguments, given: Given, cancel: &Cancel) -> Result<Status> {
    let Arguments { subject, seed, max_time, save, force, results, machine, .. } = arguments;
    let flags = arguments.answers.over(arguments.language.over(arguments.problem.settings()))?;
    let seed = seed.unwrap_or_else(random_seed);
    let (json, html) = results.files("result of a search", "page of a worst input")?;
    let request = Request {
        subject: subject
            .with(machine, Selection { flags, allows_no_cases: true, ..Selection::default() }),
        seed,
        time: *max_time,
        save: save.as_ref().map(|name| CaseFiles::new(name, *force)).transpose()?,
        json,
        html,
        repeat: shell_words::join(repeating(
            given,
            &subject.paths,
            subject.command.as_ref(),
            Some(seed),
        )),
    };
    let people = Results::stream_for_people(&request.json, &request.html);
    worst::run(&machine.engine(cancel)?, &request, |news| match news {
        News::Note(note) => {
            console::note(&text::visible(note));
            Ok(())
        }
        News::CompileError(message) => people.print(&console::compile_error(message)),
        News::Ended(account, saved) => {
            people.print(&(shown(account) + &saved.map(describe::saved).unwrap_or_default()))
        }
    })
}
