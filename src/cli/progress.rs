//! Shows what the engine is doing: one changing line at a terminal, and a note now and then in a log.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::console;
use crate::engine::Event;
use crate::model::{Cancel, text};

const TICK: Duration = Duration::from_millis(100);
/// Work that ends sooner shows no line.
const LINE_DELAY: Duration = Duration::from_millis(300);
const FIRST_NOTE: Duration = Duration::from_secs(10);
const NOTE_INTERVAL: Duration = Duration::from_secs(30);
/// A line that wraps cannot be erased, and the terminal may add `^C` to it.
const WIDEST_ACTIVITY: usize = 56;
const BAR_WIDTH: usize = 30;

struct Work {
    activity: String,
    steps: Option<usize>,
    /// When it is next shown.
    due: Instant,
    is_drawn: bool,
}

struct Progress {
    is_terminal: bool,
    done: AtomicUsize,
    work: Mutex<Option<Work>>,
}

/// Not through the console's streams, which drop escapes where colour is off.
fn draw(line: &str) {
    let _ = write!(std::io::stderr(), "\r\x1b[K{line}");
}

fn bar(done: usize, steps: usize) -> String {
    format!("[{:BAR_WIDTH$}]", "#".repeat(done.min(steps) * BAR_WIDTH / steps.max(1)))
}

impl Work {
    fn erase(&mut self) {
        if std::mem::take(&mut self.is_drawn) {
            draw("");
        }
    }
}

impl Progress {
    fn replace(&self, work: Option<Work>) {
        self.done.store(0, Relaxed);
        let mut current = self.work.lock();
        if let Some(mut ended) = std::mem::replace(&mut *current, work) {
            ended.erase();
        }
    }

    fn hear(&self, event: Event) {
        match event {
            Event::Began { activity, steps } => {
                let due = Instant::now() + if self.is_terminal { LINE_DELAY } else { FIRST_NOTE };
                self.replace(Some(Work { activity: activity.into(), steps, due, is_drawn: false }));
            }
            Event::Stepped => drop(self.done.fetch_add(1, Relaxed)),
            Event::Judged { submission, case, result } => {
                log::debug!("{submission} gets {} on {case}", result.verdict);
                self.done.fetch_add(1, Relaxed);
            }
            Event::Ended => self.replace(None),
            Event::Warning(warning) => {
                let mut work = self.work.lock();
                if let Some(work) = &mut *work {
                    work.erase();
                }
                console::warn(&text::visible(warning));
            }
        }
    }

    fn show(&self, is_cancelled: bool) {
        let mut work = self.work.lock();
        let Some(work) = work.as_mut().filter(|work| work.due <= Instant::now()) else { return };
        let total = work.steps.map(|steps| format!("/{steps}")).unwrap_or_default();
        let count = format!("{}{total}", self.done.load(Relaxed));
        if is_cancelled {
            work.erase();
        } else if self.is_terminal {
            let has_room = work.activity.len() + BAR_WIDTH + 3 <= WIDEST_ACTIVITY;
            let bar =
                work.steps.filter(|_| has_room).map(|steps| bar(self.done.load(Relaxed), steps));
            draw(&format!(
                "{}: {count}{}",
                text::clipped(&work.activity, WIDEST_ACTIVITY),
                text::after(" ", bar)
            ));
            work.is_drawn = true;
        } else {
            console::note(&format!("{}: {count}", text::visible(&work.activity)));
            work.due += NOTE_INTERVAL;
        }
    }
}

/// The engine's listener. A thread shows the progress, since a single step may take minutes.
pub(super) fn listener(cancel: Cancel) -> impl Fn(Event) + Send + Sync + 'static {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    let is_terminal = std::io::stderr().is_terminal() && !is_dumb;
    let progress = Arc::new(Progress { is_terminal, done: 0.into(), work: Mutex::default() });
    let watched = Arc::downgrade(&progress);
    // Without the thread, only the progress is missing.
    let _ = std::thread::Builder::new().spawn(move || {
        while let Some(progress) = watched.upgrade() {
            progress.show(cancel.is_requested());
            drop(progress);
            std::thread::sleep(TICK);
        }
    });
    move |event| progress.hear(event)
}
