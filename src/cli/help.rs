//! What judge says of itself: the commands by job, and for each only the flags that it heeds.

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use crate::console;

const JOBS: [(&str, &[&str]); 5] = [
    ("Test a solution", &["run", "try", "add"]),
    ("Find a small input that breaks it", &["shrink", "stress", "shape"]),
    ("Make a problem", &["init", "gen", "verify", "solve"]),
    ("Combine results", &["report"]),
    ("Set up", &["doctor", "completions", "man"]),
];

/// Flags that come with a shared group, and do nothing in a command. Scripts may still give them.
const IGNORED: &[(&str, &str)] = &[
    ("try", "solver testdata compare tolerance ignore-case allow-missing no-answers jobs cold"),
    ("try", "checker interactor validator protocol checker-time-limit"),
    ("add", "jobs cold"),
    ("stress", "allow-missing"),
    ("gen", "allow-missing language"),
    ("verify", "language"),
];

/// Flags of a shared group that mean something else in a command.
const REWORDED: &[(&str, &str, &str)] = &[
    ("try", "time-limit", "CPU time [default: the problem's, and at least 10]"),
    ("try", "diagnose", "Rerun a crash in a checked build [default: at a terminal]"),
    ("shrink", "diagnose", RERUN_FINDING),
    ("stress", "diagnose", RERUN_FINDING),
    ("gen", "time-limit", "CPU time for the reference, if it needs more than --checker-time-limit"),
    ("gen", "memory-limit", "Memory for the reference, if it needs more than 2048"),
];
const RERUN_FINDING: &str = "Rerun the small input in a checked build [default: at a terminal]";

fn names() -> impl Iterator<Item = &'static str> {
    JOBS.into_iter().flat_map(|(_, names)| names).copied()
}

fn ignored_by(command: &str) -> Vec<&'static str> {
    let rows = IGNORED.iter().filter(|(name, _)| *name == command);
    rows.flat_map(|(_, flags)| flags.split_whitespace()).collect()
}

/// clap has headings for flags, but not for commands.
fn overview(judge: &Command) -> String {
    let styles = judge.get_styles();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let width = names().map(str::len).max().unwrap_or_default();
    let mut text = String::new();
    for (job, names) in JOBS {
        text += &format!("{heading}{job}:{heading:#}\n");
        for command in names.iter().filter_map(|name| judge.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            text += &format!("  {literal}{name:width$}{literal:#}  {about}");
            text.extend(command.get_visible_aliases().map(|alias| format!(" [alias: {alias}]")));
            text += "\n";
        }
        text += "\n";
    }
    text + &format!("{heading}Options:{heading:#}\n")
}

fn arrange(command: Command) -> Command {
    let own = command.get_name().to_owned();
    let (ignored, place) = (ignored_by(&own), names().position(|name| name == own));
    command.display_order(place.unwrap_or(usize::MAX)).mut_args(|flag| {
        let Some(name) = flag.get_long() else { return flag };
        match REWORDED.iter().find(|(command, long, _)| *command == own && *long == name) {
            Some((.., help)) => flag.help(*help),
            None if ignored.contains(&name) => flag.hide(true),
            None => flag,
        }
    })
}

/// The command line as it is parsed and shown.
pub(super) fn arranged(judge: Command) -> Command {
    let commands = overview(&judge);
    judge.mut_subcommands(arrange).help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{commands}{{options}}{{after-help}}"
    ))
}

/// For completion scripts, which would offer hidden flags too.
pub(super) fn without_hidden_flags(command: &Command) -> Command {
    // clap takes only names that last for ever.
    let lasting = |name: &str| &*name.to_owned().leak();
    Command::new(lasting(command.get_name()))
        .version(command.get_version().map(lasting))
        .about(command.get_about().cloned().unwrap_or_default())
        .visible_aliases(command.get_visible_aliases().map(lasting))
        .args(command.get_arguments().filter(|flag| !flag.is_hide_set()))
        .subcommands(command.get_subcommands().map(without_hidden_flags))
}

pub(super) fn warn_of_ignored_flags(matches: &ArgMatches) {
    let Some((command, given)) = matches.subcommand() else { return };
    for flag in ignored_by(command) {
        if given.value_source(&flag.replace('-', "_")) == Some(ValueSource::CommandLine) {
            console::warn(&format!("--{flag} has no effect on `judge {command}`"));
        }
    }
}
