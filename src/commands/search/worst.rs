//! `judge worst`: searches, saves the slowest input, and writes the result.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use askama::Template;
use serde::Serialize;

use super::summary::if_short;
use super::{CaseFiles, Saved, Subject};
use crate::engine::Engine;
use crate::files;
use crate::model::{Status, Verdict, text};
use crate::report::ResultFile;
use crate::search::{self, Costly, Growth, Point, Validity, Worst};
use crate::shape::Portrait;

/// The plot shows so many of the largest sizes.
const PLOTTED: usize = 7;

pub(crate) struct Request<'a> {
    pub subject: Subject<'a>,
    pub seed: u64,
    pub time: Duration,
    pub save: Option<CaseFiles>,
    pub json: Option<(&'a Path, ResultFile)>,
    pub html: Option<(&'a Path, ResultFile)>,
    /// The command that makes this request again.
    pub repeat: String,
}

pub(crate) enum News<'a> {
    Note(String),
    CompileError(&'a str),
    Ended(&'a Account<'a>, Option<&'a Saved>),
}

/// One size in the plot.
pub(crate) struct Bar {
    pub size: String,
    pub time: String,
    /// Of the longest.
    pub share: f64,
    pub is_extrapolated: bool,
}

/// The result in words, for the terminal and as a page.
#[derive(Template)]
#[template(path = "worst.html")]
pub(crate) struct Account<'a> {
    pub worst: &'a Worst,
    pub name: String,
    /// None if it is within the limits.
    pub verdict: Option<Verdict>,
    pub headline: String,
    /// Each with its label.
    pub facts: Vec<(&'static str, String)>,
    pub bars: Vec<Bar>,
    pub repeat: &'a str,
}

/// Every field is always written, as `null` where it does not apply.
#[derive(Clone, Default, Serialize)]
struct Summary<'a> {
    found: bool,
    verdict: Option<Verdict>,
    message: Option<&'a str>,
    validity: Option<Validity>,
    description: Option<String>,
    input: Option<&'a str>,
    input_file: Option<String>,
    answer_file: Option<String>,
    input_bytes: Option<usize>,
    case: Option<&'a str>,
    cpu_ms: Option<f64>,
    memory_kib: Option<u64>,
    time_limit_ms: Option<u128>,
    memory_limit_kib: Option<u64>,
    size: Option<&'a str>,
    exponent: Option<f64>,
    growth: Option<String>,
    memory_exponent: Option<f64>,
    points: &'a [Point],
    crash: Option<String>,
    unread: &'a [String],
    tried: usize,
    seed: u64,
    repeat: &'a str,
}

fn in_words(costly: &Costly, portrait: Option<&Portrait>) -> String {
    let whole = str::from_utf8(&costly.input)
        .ok()
        .filter(|text| text.len() <= 60 && text.lines().count() == 1);
    let words = portrait.map(ToString::to_string).filter(|words| !words.is_empty());
    let own = words
        .or(whole.map(|line| text::visible(line.trim_end())))
        .unwrap_or_else(|| text::count(costly.input.len(), "byte"));
    own + &text::after("; it is the case ", costly.case.as_ref().map(text::visible))
}

/// A time that may be far too long to wait for.
fn long_time(time: Duration) -> String {
    let units =
        [(365.0 * 86_400.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    match units.iter().find(|(seconds, _)| time.as_secs_f64() >= 2.0 * seconds) {
        _ if time.as_secs() > 30_000_000_000 => "over 1,000 years".into(),
        Some((seconds, unit)) => format!("{:.0} {unit}", time.as_secs_f64() / seconds),
        None if time.as_secs() >= 10 => format!("{} s", time.as_secs()),
        None => text::duration(time),
    }
}

fn growth(worst: &Worst) -> String {
    let Worst { measure, time_growth, memory_growth, points, .. } = worst;
    let Some(time) = time_growth else {
        return if worst.slowest.is_over_a_limit() {
            "not measured: the time does not rise steadily up to the limit"
        } else {
            "too little to measure"
        }
        .into();
    };
    let on = worst.manner.as_ref().map(|own| format!(" {own}"));
    let at_limit = points.last().filter(|point| point.is_extrapolated);
    let at_limit = at_limit.map(|point| {
        format!(
            "; {} at {measure} = {}, extrapolated",
            long_time(point.cpu),
            text::thousands(point.size)
        )
    });
    let memory = memory_growth.map(|own| format!("; memory about {}", own.in_terms_of(measure)));
    format!(
        "about {}{}",
        time.in_terms_of(measure),
        [on, at_limit, memory].into_iter().flatten().collect::<String>()
    )
}

impl<'a> Account<'a> {
    fn new(worst: &'a Worst, name: String, repeat: &'a str) -> Self {
        let Worst { slowest, limits, points, .. } = worst;
        let (result, usage) = (&slowest.result, slowest.result.usage);
        let verdict =
            Some(result.verdict).filter(|own| own.blames_submission() && *own != Verdict::Wa);
        let share = 100.0 * usage.cpu.as_secs_f64() / limits.time.as_secs_f64();
        let time = match verdict {
            Some(Verdict::Tle) => format!("more than the {} allowed", text::duration(limits.time)),
            _ => format!(
                "{} of {} ({share:.0}%)",
                text::duration(usage.cpu),
                text::duration(limits.time)
            ),
        };
        let memory = |own: &Costly| {
            own.result.usage.memory.map(|memory| format!("{memory} of {}", limits.memory))
        };
        let hungriest = worst.hungriest.as_ref().and_then(|(own, portrait)| {
            Some(format!("{} on {}", memory(own)?, in_words(own, portrait.as_ref())))
        });
        let facts = [
            ("input", Some(in_words(slowest, worst.portrait.as_ref()))),
            ("time", Some(time)),
            ("memory", memory(slowest)),
            ("most memory", hungriest),
            ("growth", Some(growth(worst)).filter(|_| !points.is_empty())),
            ("crash", crash(worst)),
        ];
        let plotted = &points[points.len().saturating_sub(PLOTTED)..];
        let longest = plotted
            .iter()
            .filter(|point| !point.is_extrapolated)
            .map(|point| point.cpu)
            .max()
            .unwrap_or_default();
        let longest = if verdict == Some(Verdict::Tle) { limits.time } else { longest };
        let bar = |point: &Point| Bar {
            size: text::thousands(point.size),
            time: long_time(point.cpu),
            share: (point.cpu.as_secs_f64() / longest.as_secs_f64().max(1e-6)).min(1.0),
            is_extrapolated: point.is_extrapolated,
        };
        Self {
            headline: match verdict {
                Some(_) => result.message.clone().unwrap_or_default(),
                None => format!("on the slowest of {}", text::count(worst.tried, "input")),
            },
            facts: facts.into_iter().filter_map(|(label, fact)| Some((label, fact?))).collect(),
            bars: plotted.iter().map(bar).collect(),
            worst,
            name,
            verdict,
            repeat,
        }
    }

    /// An input that may break an unread constraint accuses nobody.
    fn is_found(&self) -> bool {
        self.verdict.is_some() && !self.worst.is_doubtful
    }

    fn summary(&self, saved: Option<&Saved>) -> Summary<'a> {
        let Worst { slowest, limits, .. } = self.worst;
        let (worst, usage) = (self.worst, slowest.result.usage);
        Summary {
            found: self.is_found(),
            verdict: self.verdict,
            message: self.verdict.and(slowest.result.message.as_deref()),
            validity: Some(worst.validity),
            description: Some(in_words(slowest, worst.portrait.as_ref())),
            input: if_short(&slowest.input),
            input_file: saved.map(|saved| text::path(&saved.input)),
            answer_file: saved.and_then(|saved| saved.answer.as_ref()).map(text::path),
            input_bytes: Some(slowest.input.len()),
            case: slowest.case.as_deref(),
            cpu_ms: Some(usage.cpu.as_micros() as f64 / 1000.0),
            memory_kib: usage.memory.map(|memory| memory.0 / 1024),
            time_limit_ms: Some(limits.time.as_millis()),
            memory_limit_kib: Some(limits.memory.0 / 1024),
            size: Some(&worst.measure),
            exponent: worst.time_growth.and_then(Growth::exponent),
            growth: worst.time_growth.map(|own| own.in_terms_of(&worst.measure)),
            memory_exponent: worst.memory_growth.and_then(Growth::exponent),
            points: &worst.points,
            crash: crash(worst),
            unread: worst.description.unread(),
            tried: worst.tried,
            ..Summary::default()
        }
    }
}

fn crash(worst: &Worst) -> Option<String> {
    let (own, portrait) = worst.crash.as_ref()?;
    Some(format!(
        "{}, on {}",
        own.result.message.as_deref().unwrap_or("RTE"),
        in_words(own, portrait.as_ref())
    ))
}

pub(crate) fn run(
    engine: &Engine,
    request: &Request,
    tell: impl Fn(News) -> Result<()>,
) -> Result<Status> {
    let Request { subject, seed, json, html, repeat, .. } = request;
    let (results, mut notes) =
        (Vec::from_iter(json.iter().chain(html).map(|(path, _)| *path)), Vec::new());
    let (problem, submission, brief) = subject.open(engine, &results, &mut notes)?;
    notes.into_iter().try_for_each(|note| tell(News::Note(note)))?;
    let own = search::Request::new(engine, &problem, &submission, &brief, *seed, Duration::ZERO);
    let write = |summary: Summary| {
        json.iter().try_for_each(|(_, file)| {
            file.write(&Summary { seed: *seed, repeat, ..summary.clone() })
        })
    };
    // An interrupt must leave time to show the worst so far.
    let _saving = files::Saving::begin();
    let worst = match search::worst(&own, request.time, request.save.is_some())? {
        Ok(worst) => worst,
        Err(message) => {
            tell(News::CompileError(&message))?;
            write(Summary {
                verdict: Some(Verdict::Ce),
                message: Some(&message),
                ..Summary::default()
            })?;
            return Ok(Status::Failed);
        }
    };
    // What fails from here on does not keep the rest from happening.
    let account = Account::new(&worst, submission.name(), repeat);
    let saved = request
        .save
        .as_ref()
        .map(|files| files.save(&worst.slowest.input, worst.answer.as_deref()));
    let case_files = saved.as_ref().and_then(|saved| saved.as_ref().ok());
    let told = tell(News::Ended(&account, case_files));
    let written = write(account.summary(case_files));
    html.iter().try_for_each(|(_, file)| file.fill(account.render()?))?;
    saved.transpose()?;
    told.and(written)?;
    Ok(if account.is_found() { Status::Failed } else { Status::Passed })
}
