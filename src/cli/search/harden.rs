//! `judge harden`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};

use super::{Results, describe, repeating};
use crate::cli::flags::{Given, JuryFlags, MachineFlags};
use crate::cli::problem_flags::{LanguageFlag, ProblemFlags};
use crate::cli::values;
use crate::commands::harden::{self, Account, News, Request, Section};
use crate::console::{self, BAD, FAINT, GOOD, STRONG, badge, paint};
use crate::discover::{HandIn, HandIns, Pattern};
use crate::files;
use crate::model::{Cancel, Status, text};
use crate::search::{Gap, GapKind, Validity};

/// Of each kind, so many gaps are shown whole. The files have all.
const SHOWN_GAPS: usize = 8;
const SHOWN_LINES: usize = 8;
const WIDEST_LINE: usize = 100;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The problem, and sources to try besides its own
    #[arg(value_name = "TARGET|SOURCE", required = true)]
    paths: Vec<PathBuf>,
    /// More programs to try to break: a source, or a folder or a zip of them
    #[arg(short, long, value_name = "PATH", value_parser = PathBufValueParser::new().map(HandIn::parse))]
    submission: Vec<HandIn>,
    /// The layout below -s, such as '{problem}/{person}/{attempt}/*'
    #[arg(long, value_name = "PATTERN", requires = "submission")]
    entries: Option<Pattern>,
    /// Chooses the inputs and the mutants
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// How long to search at most
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = values::seconds)]
    max_time: Duration,
    /// How many mutants to try
    #[arg(long, value_name = "N", default_value = "200")]
    mutants: u16,
    /// How many new cases there may be
    #[arg(long, value_name = "N", default_value = "50")]
    max_cases: u16,
    /// Write the new cases into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Take inputs as valid that only the cases vouch for
    #[arg(long)]
    trust: bool,
    /// Take the reference's answers as right, even where most programs disagree
    #[arg(long)]
    trust_reference: bool,
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    jury: JuryFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    language: LanguageFlag,
    #[command(flatten)]
    machine: MachineFlags,
}

fn line_of(gap: &Gap) -> Vec<String> {
    let verdict = gap.verdict.map(|verdict| badge(verdict) + " ").unwrap_or_default();
    vec![format!("  {verdict}{}", gap.headline()), paint(FAINT, gap.remedy())]
}

fn whole(gap: &Gap) -> String {
    let block = |label: &str, own: &Option<String>| {
        let shown = |own: &String| {
            text::head(own.as_bytes(), SHOWN_LINES)
                .map_or("    (empty)\n".into(), |own| console::quoted(&own))
        };
        own.as_ref().map(|own| format!("    {label}:\n{}", shown(own))).unwrap_or_default()
    };
    let details = match &gap.change {
        Some(change) => {
            let [before, after] =
                [&change.before, &change.after].map(|line| text::clipped(line, WIDEST_LINE));
            console::quoted(&format!("- {before}\n+ {after}"))
        }
        None => {
            let lines = gap
                .message
                .iter()
                .cloned()
                .chain(gap.description.iter().map(|words| format!("input: {words}")));
            let lines: String =
                lines.map(|line| format!("    {}\n", text::visible(line))).collect();
            lines + &block("input", &gap.input) + &block("output", &gap.output)
        }
    };
    console::table(&[line_of(gap)], |_| false) + &details
}

/// Every program is named. Of a kind with many gaps, the first stand for all.
fn section(Section { kind, title, gaps }: &Section) -> String {
    let whole_ones = if matches!(kind, GapKind::Bound | GapKind::Structure | GapKind::Answer) {
        0
    } else {
        SHOWN_GAPS
    };
    let (first, rest) = gaps.split_at(gaps.len().min(whole_ones));
    let lines = match kind {
        GapKind::Mutant => 0,
        GapKind::Bound | GapKind::Structure | GapKind::Answer => 2 * SHOWN_GAPS,
        _ => usize::MAX,
    };
    let rows: Vec<_> = rest.iter().take(lines).map(|gap| line_of(gap)).collect();
    let more = Some(rest.len() - rows.len()).filter(|more| *more > 0);
    let more =
        more.map(|more| format!("  and {more} more, which --html FILE and --json FILE list\n"));
    let first: String = first.iter().map(|gap| whole(gap)).collect();
    format!(
        "{}\n{first}{}{}\n",
        paint(STRONG, title),
        console::table(&rows, |_| false),
        more.unwrap_or_default()
    )
}

fn shown(account: &Account) -> String {
    let Account { found, name, rows, sections, request, .. } = account;
    let heading = vec![paint(STRONG, name), paint(FAINT, "today"), paint(FAINT, "after")];
    let rows = rows
        .iter()
        .map(|[label, today, after]| vec![format!("  {label}"), today.clone(), after.clone()]);
    let table =
        console::table(&Vec::from_iter([heading].into_iter().chain(rows)), |column| column > 0);
    let is_read = matches!(found.validity, Validity::Statement | Validity::Samples);
    let basis = describe::basis(
        found.description.as_ref().filter(|_| is_read),
        "No validator has seen these inputs. They have",
    );
    let style = if account.is_found() { BAD } else { GOOD };
    format!(
        "{}{table}\n{basis}{}\nRepeat: {}\n{}\n",
        sections.iter().map(section).collect::<String>(),
        account.remarks().join("\n"),
        text::visible(&request.repeat),
        paint(style.bold(), account.headline()),
    )
}

pub(crate) fn execute(arguments: &Arguments, given: Given, cancel: &Cancel) -> Result<Status> {
    let Arguments { paths, results, .. } = arguments;
    let (json, html) = results.files("result of hardening", "page of hardening")?;
    let request = Request {
        paths,
        hand_ins: HandIns {
            given: arguments.submission.clone(),
            pattern: arguments.entries.clone(),
            is_for_one_person: false,
            organisers_files: json
                .iter()
                .chain(&html)
                .map(|(path, _)| files::real_path(path))
                .collect(),
        },
        selection: arguments
            .jury
            .selection(arguments.language.over(arguments.problem.settings()))?,
        seed: arguments.seed,
        time: arguments.max_time,
        most_mutants: arguments.mutants.into(),
        most_cases: arguments.max_cases.into(),
        trusts: arguments.trust,
        trusts_reference: arguments.trust_reference,
        save: arguments.save.as_deref(),
        json,
        html,
        repeat: shell_words::join(repeating(given, paths, None, Some(arguments.seed))),
    };
    let people = Results::stream_for_people(&request.json, &request.html);
    harden::run(&arguments.machine.engine(cancel)?, &request, |news| match news {
        News::Note(note) => {
            console::note(&text::visible(note));
            Ok(())
        }
        News::Ended(account) => people.print(&shown(account)),
    })
}
