//! Text for people: colours, warnings and the progress bar. It commands no terminal and no CI log.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use crate::model::{Verdict, text};

pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const STRONG: Style = Style::new().bold();
/// A run that ends sooner shows no progress bar.
const BAR_DELAY: Duration = Duration::from_millis(300);

pub(crate) fn paint(style: Style, content: impl std::fmt::Display) -> String {
    format!("{style}{content}{style:#}")
}

pub(crate) fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD.bold(),
        Verdict::Skipped => FAINT,
        Verdict::Je | Verdict::Unchecked => DOUBTFUL.bold(),
        _ => BAD.bold(),
    }
}

/// Breaks up what CI services take for commands: `::` at the start of a line, and `##name[`.
pub(crate) fn defused(content: &str) -> String {
    let defuse = |line: &str| {
        let line = ["##[", "##vso[", "##teamcity["]
            .iter()
            .fold(line.to_owned(), |line, mark| line.replace(mark, &mark.replace('[', "\\[")));
        let is_command = line.contains("::")
            && anstream::adapter::strip_str(&line).to_string().trim_start().starts_with("::");
        if is_command { line.replacen("::", "\\::", 1) } else { line }
    };
    content.split_inclusive('\n').map(defuse).collect()
}

/// A reader that has left is no error: the exit status still tells the result.
pub(crate) fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stream {
    Out,
    Err,
}

impl Stream {
    pub(crate) fn print(self, content: &str) -> Result<()> {
        self.print_commands(&defused(content))
    }

    /// For text that a CI service is meant to obey.
    pub(crate) fn print_commands(self, content: &str) -> Result<()> {
        let write = |stream: &mut dyn Write| {
            stream.write_all(content.as_bytes()).and_then(|()| stream.flush())
        };
        match self {
            Self::Out => unless_closed(write(&mut anstream::stdout()))
                .context("cannot write to standard output"),
            // There is nowhere left to complain to.
            Self::Err => write(&mut anstream::stderr()).or(Ok(())),
        }
    }
}

fn tell(style: Style, label: &str, message: &str) {
    let _ = Stream::Err.print(&format!(
        "{} {}\n",
        paint(style.bold(), label),
        text::visible_lines(message)
    ));
}

pub(crate) fn note(message: &str) {
    tell(Style::new(), "note:", message);
}

pub(crate) fn warn(message: &str) {
    tell(DOUBTFUL, "warning:", message);
}

pub(crate) fn error(message: &str) {
    tell(BAD, "error:", message);
}

/// Rows whose cells line up. `is_numeric` marks the columns that are aligned to the right.
pub(crate) fn table(rows: &[Vec<String>], is_numeric: impl Fn(usize) -> bool) -> String {
    let width = |cell: &str| {
        anstream::adapter::strip_str(cell).map(unicode_width::UnicodeWidthStr::width).sum::<usize>()
    };
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns)
        .map(|at| rows.iter().filter_map(|row| Some(width(row.get(at)?))).max().unwrap_or(0))
        .collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().filter(|&(at, _)| widths[at] > 0).map(|(at, cell)| {
            let padding = " ".repeat(widths[at] - width(cell));
            if is_numeric(at) { padding + cell } else { cell.clone() + &padding }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Each line behind a margin, so that it cannot be taken for judge's own.
pub(crate) fn quoted(content: &str) -> String {
    content
        .lines()
        .map(|line| format!("    {} {line}", paint(FAINT, "│")).trim_end().to_owned() + "\n")
        .collect()
}

pub(crate) struct Progress {
    activity: &'static str,
    total: u64,
    /// `None` when nobody is watching.
    started: Option<Instant>,
    done: std::sync::atomic::AtomicU64,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    /// A count without a bar.
    pub(crate) fn open_ended(activity: &'static str) -> Self {
        Self::new(activity, usize::MAX)
    }

    pub(crate) fn new(activity: &'static str, total: usize) -> Self {
        let started = io::stderr().is_terminal().then(Instant::now);
        Self { activity, total: total as u64, started, done: 0.into(), bar: OnceLock::new() }
    }

    pub(crate) fn advance(&self) {
        let Some(started) = self.started else { return };
        let done = self.done.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1;
        if started.elapsed() > BAR_DELAY && done < self.total {
            let bar = self.bar.get_or_init(|| {
                let style = ProgressStyle::with_template(if self.total == usize::MAX as u64 {
                    "{prefix} {pos}"
                } else {
                    "{prefix} {bar:30} {pos}/{len}"
                });
                ProgressBar::new(self.total)
                    .with_prefix(self.activity)
                    .with_style(style.unwrap_or(ProgressStyle::default_bar()))
            });
            bar.set_position(done);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.get().map(ProgressBar::finish_and_clear);
    }
}
