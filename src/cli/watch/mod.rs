//! `judge run --watch`: one run after another, each cancelled by the next change.

mod changes;

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::Result;
use changes::{Changes, Kind};

use super::flags::MachineFlags;
use super::{progress, signals};
use crate::console::{self, FAINT, Stream, paint};
use crate::engine::{Engine, Event, Plan};
use crate::language::{Languages, config_path};
use crate::model::{Cancel, Status, text};
use crate::problem::{MANIFEST, Problem};
use crate::record::Report;
use crate::{discover, files};

/// Saving is several changes in a row, between which the file may be missing or half written.
const QUIET: Duration = Duration::from_millis(60);
const LONGEST_SETTLING: Duration = Duration::from_secs(2);

enum News {
    Changed,
    Finished,
    Interrupted,
}

/// What lasts from one run to the next.
pub(super) struct Session {
    changes: Changes,
    /// The names of each problem, and of the first case that failed in it.
    failed: Vec<(String, String)>,
}

impl Session {
    pub(super) fn put_failures_first(&self, problems: &mut [Problem]) {
        for problem in problems {
            let failed = self.failed.iter().find(|(name, _)| *name == problem.name);
            let place = failed
                .and_then(|(_, name)| problem.cases.iter().position(|case| case.name == *name));
            place.into_iter().for_each(|place| problem.cases[..=place].rotate_right(1));
        }
    }

    pub(super) fn watch(
        &mut self,
        plan: &Plan,
        engine: &Engine,
        command: Option<&str>,
    ) -> Result<()> {
        for problem in plan.problems.iter().filter(|problem| problem.unpacked.is_none()) {
            let spec = &problem.spec;
            self.changes.add_tree(&problem.scope, Kind::Cases);
            self.changes.add_file(&spec.directory().unwrap_or(&spec.testdata).join(MANIFEST));
            spec.directory().into_iter().for_each(|home| self.changes.add_tree(home, Kind::Cases));
            spec.build
                .libraries
                .iter()
                .for_each(|library| self.changes.add_tree(library, Kind::Sources));
            for case in &problem.cases {
                case.answer
                    .iter()
                    .chain([&case.input])
                    .for_each(|path| self.changes.add_file(path));
            }
        }
        let (reach, named) =
            (plan.reach(engine)?, files::named_in_command(command.unwrap_or_default()));
        reach.directories.iter().for_each(|folder| self.changes.add_tree(folder, Kind::Sources));
        for path in reach.sought.iter().chain(&named).filter(|path| !path.is_dir()) {
            self.changes.add_file(path);
        }
        self.changes.set_open(false);
        Ok(())
    }

    pub(super) fn remember(&mut self, report: &Report) {
        let mut failed = Vec::new();
        for run in &report.runs {
            let case = run.case_to_diagnose(|_| false).map(|at| run.cases[at].name.clone());
            failed.extend(case.map(|case| (run.problem.clone(), case)));
        }
        // A source that does not compile says nothing of the cases.
        let is_unbuilt = report.runs.iter().any(|run| run.is_unbuilt());
        failed.extend(self.failed.drain(..).filter(|_| is_unbuilt));
        self.failed = failed;
        self.changes.set_open(is_unbuilt);
    }
}

fn is_screen() -> bool {
    std::io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Not through the console's streams, which drop escapes where colour is off.
fn draw(escapes: &str) {
    if is_screen() {
        let mut out = std::io::stdout();
        let _ = out.write_all(escapes.as_bytes()).and_then(|()| out.flush());
    }
}

/// The screen's first line is kept for the first failure, until the whole result is there.
fn clear_screen() {
    draw("\x1b[H\x1b[J\n");
}

/// `line` must fit, so it is cut at the screen's edge.
fn draw_early_line(line: &str) {
    draw(&format!("\x1b7\x1b[H\x1b[K\x1b[?7l{line}\x1b[?7h\x1b8"));
}

pub(super) fn clear_early_line() {
    draw_early_line("");
}

fn listener(cancel: Cancel) -> impl Fn(Event) + Send + Sync + 'static {
    let (progress, has_shown) = (progress::listener(cancel), AtomicBool::new(false));
    move |event| {
        if let Event::Judged { case, result, .. } = event
            && result.verdict.is_failure()
            && !has_shown.swap(true, Relaxed)
        {
            let message = result.message.as_deref().unwrap_or_default();
            draw_early_line(&text::visible(format!("{} {case}: {message}", result.verdict)));
        }
        progress(event);
    }
}

/// Waits until the files are quiet. False if judge is interrupted.
fn settle(news: &Receiver<News>) -> bool {
    let started = Instant::now();
    while let Ok(item) = news.recv_timeout(QUIET) {
        if matches!(item, News::Interrupted) {
            return false;
        }
        if started.elapsed() > LONGEST_SETTLING {
            break;
        }
    }
    true
}

/// Calls `judge` again and again. `paths` and `folders` are watched even while it fails.
pub(super) fn execute(
    [paths, folders]: [&[PathBuf]; 2],
    machine: &MachineFlags,
    interrupt: &Cancel,
    judge: impl Fn(&Engine, &mut Session) -> Result<Status> + Sync,
) -> Result<Status> {
    let (sender, news) = mpsc::channel();
    let tell = |item: fn() -> News| {
        let sender = sender.clone();
        move || drop(sender.send(item()))
    };
    signals::on_interrupt(interrupt, tell(|| News::Interrupted))?;
    let changes = Changes::new(Languages::of_user()?, tell(|| News::Changed))?;
    let mut session = Session { changes, failed: Vec::new() };
    loop {
        clear_screen();
        session.watch_command_line(paths, folders);
        // A new engine reads the configuration again, and gives its warnings again.
        let cancel = Cancel::default();
        let run = || {
            let engine = machine.engine_with(&cancel, listener(cancel.clone()));
            let ended = engine.and_then(|engine| judge(&engine, &mut session));
            if !cancel.is_requested() {
                if let Err(error) = ended {
                    console::error(&format!("{error:#}"));
                    session.watch_for_a_remedy(paths);
                }
                let _ = Stream::Err
                    .print(&format!("\n{}\n", paint(FAINT, "Watching for changes; Ctrl-C ends.")));
            }
            tell(|| News::Finished)();
        };
        let mut reason = std::thread::scope(|scope| {
            scope.spawn(run);
            let first = news.recv();
            cancel.flag().store(true, Relaxed);
            first
        });
        while matches!(reason, Ok(News::Finished)) {
            reason = news.recv();
        }
        if !matches!(reason, Ok(News::Changed)) || !settle(&news) {
            return Ok(Status::Interrupted);
        }
    }
}

impl Session {
    fn watch_command_line(&mut self, paths: &[PathBuf], folders: &[PathBuf]) {
        self.changes.begin_run();
        self.changes.set_open(true);
        paths.iter().chain(&config_path()).for_each(|path| self.changes.add_file(path));
        folders.iter().for_each(|folder| self.changes.add_tree(folder, Kind::Sources));
        let include = Languages::of_user().map(|languages| languages.include).unwrap_or_default();
        include.iter().for_each(|library| self.changes.add_tree(library, Kind::Sources));
    }

    /// After an error, it is not known which files the run needs.
    fn watch_for_a_remedy(&mut self, paths: &[PathBuf]) {
        self.changes.set_open(true);
        let near = paths.iter().map(|path| {
            if path.is_dir() { Some(path.clone()) } else { discover::target_beside(path) }
        });
        let near: Vec<_> = near.flatten().collect();
        let here = near.is_empty().then(|| Path::new(".").to_owned());
        near.iter().chain(&here).for_each(|folder| self.changes.add_tree(folder, Kind::Cases));
    }
}
