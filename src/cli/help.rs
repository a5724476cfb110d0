//! What judge says of itself: the commands by job, and the flags as each of them heeds them.

use clap::Command;

const JOBS: [(&str, &[&str]); 5] = [
    ("Test a solution", &["run", "try", "add"]),
    ("Find an input that breaks it", &["shrink", "stress", "worst", "shape"]),
    ("Make a problem", &["init", "gen", "verify", "harden", "export", "solve"]),
    ("Judge at scale", &["batch", "report"]),
    ("Set up", &["doctor", "completions", "man"]),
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
    let place = names().position(|name| name == own);
    command.display_order(place.unwrap_or(usize::MAX)).mut_args(|flag| {
        let Some(name) = flag.get_long() else { return flag };
        match REWORDED.iter().find(|(command, long, _)| *command == own && *long == name) {
            Some((.., help)) => flag.help(*help),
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
