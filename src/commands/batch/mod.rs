//! `judge batch`: judges a stream of records, and writes each result as it is ready.

mod exam;
mod outcome;
mod results;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow};
use exam::{Exam, Examiner};
use outcome::{Heading, Outcome};
use parking_lot::Mutex;
use results::Results;
pub(crate) use summary::Summary;
use summary::Tally;

use super::input::Input;
use crate::datasets::{Generation, Index, Line, Lines, Record};
use crate::engine::{Engine, Event, Lane};
use crate::model::{Shard, SizedMemo, Verdict, text};
use crate::problem::Settings;

/// Equal work is done once while the results since then take less than this.
const REMEMBERED_BYTES: usize = 16 << 20;

pub(crate) struct Request<'a> {
    pub input: Input<'a>,
    pub problems: &'a [PathBuf],
    pub out: Option<&'a Path>,
    pub source_key: Option<&'a str>,
    /// They go over all that a record or its format says, but for its language.
    pub flags: Settings,
    pub fails_fast: bool,
    pub shard: Option<Shard>,
}

/// A line, and its problem once a generation has needed that.
struct Shared {
    record: Record,
    exam: OnceLock<Result<Arc<Exam>, String>>,
}

/// What gets one result.
struct Item {
    heading: Heading,
    work: Result<(Arc<Shared>, Generation)>,
}

struct Batch<'a> {
    request: &'a Request<'a>,
    examiner: Examiner<'a>,
    outcomes: SizedMemo<Arc<Outcome>, REMEMBERED_BYTES>,
    results: Results,
    tally: Mutex<Tally>,
}

impl Batch<'_> {
    fn items_of(&self, line: &Line) -> Vec<Item> {
        let mut heading = Heading { line: line.number, ..Heading::default() };
        let read = line.parse().map(Record).and_then(|record| {
            (heading.id, heading.problem) = (record.id(), self.examiner.problem_of(&record));
            record.check_spelling()?;
            Ok((
                record.generations(self.request.source_key)?,
                Arc::new(Shared { record, exam: OnceLock::new() }),
            ))
        });
        if self.request.shard.is_some_and(|shard| !shard.holds("", &heading.name())) {
            return Vec::new();
        }
        match read {
            Err(why) => vec![Item { heading, work: Err(why) }],
            Ok((generations, shared)) => {
                let item = |generation: Generation| {
                    let (sample, samples) = generation.sample.unzip();
                    let heading = Heading { sample, samples, ..heading.clone() };
                    Item { heading, work: Ok((Arc::clone(&shared), generation)) }
                };
                generations.into_iter().map(item).collect()
            }
        }
    }

    /// `None` if an earlier run has written it.
    fn outcome(
        &self,
        heading: &Heading,
        work: (Arc<Shared>, Generation),
        lane: &Lane,
    ) -> Result<Option<Arc<Outcome>>> {
        let ((shared, generation), Self { examiner, .. }) = (&work, self);
        let exam = shared
            .exam
            .get_or_init(|| examiner.exam(&shared.record).map_err(|why| format!("{why:#}")));
        let exam = exam.as_ref().map_err(|why| anyhow!("{why}"))?;
        let fails_fast = shared.record.fails_fast()?.unwrap_or(self.request.fails_fast);
        let attempt = examiner.attempt(exam, generation, fails_fast)?;
        if let Some(verdict) = self.results.claim(heading, &attempt.key) {
            self.tally.lock().count_kept(heading, exam.digest, verdict);
            return Ok(None);
        }
        let outcome = self.outcomes.get(&attempt.key, || {
            let outcome = attempt.judge(lane).unwrap_or_else(|why| Outcome::fault(heading, &why));
            // The machine may have been at fault.
            let size = (outcome.verdict != Verdict::Je).then(|| outcome.size());
            (Arc::new(outcome), size)
        });
        self.tally.lock().count(heading, Some(exam.digest), outcome.verdict);
        Ok(Some(outcome))
    }

    fn judge(&self, Item { heading, work }: Item, lane: &Lane) -> Result<()> {
        let outcome = work.and_then(|work| self.outcome(&heading, work, lane));
        lane.engine.cancel().check()?;
        let outcome = outcome.unwrap_or_else(|why| {
            self.tally.lock().count(&heading, None, Verdict::Je);
            Some(Outcome::fault(&heading, &why).into())
        });
        outcome.map_or(Ok(()), |outcome| self.results.write(&heading, &outcome))
    }
}

fn index_of(engine: &Engine, paths: &[PathBuf]) -> Result<Index> {
    let mut index = Index::default();
    for path in paths {
        let faults = index.add(path)?;
        if !faults.is_empty() {
            engine.warn(&format!("left out of the problems: {}", text::some_of(&faults, 3)));
        }
    }
    Ok(index)
}

/// `tell` hears of the progress, in lines.
pub(crate) fn run(
    engine: &Engine,
    request: &Request,
    tell: impl Fn(Event) + Sync,
) -> Result<Summary> {
    engine.admit_entries()?;
    engine.builder()?;
    let cannot_read = || format!("cannot read {}", request.input.name());
    let mut lines = Lines::of(request.input.open()?).with_context(cannot_read)?;
    let batch = Batch {
        request,
        examiner: Examiner::new(engine, index_of(engine, request.problems)?, &request.flags)?,
        outcomes: SizedMemo::default(),
        results: Results::open(request.out)?,
        tally: Mutex::default(),
    };
    let input = if let Input::File(path) = request.input { Some(path) } else { None };
    let own_files = request.problems.iter().map(PathBuf::as_path).chain(input).chain(request.out);
    engine.sandbox.secrets.hide(own_files.filter(|path| path.is_file()).map(Path::to_owned));
    tell(Event::Began { activity: "judging", steps: lines.total().with_context(cannot_read)? });

    let failure = OnceLock::new();
    let fail = |error| drop(failure.set(error));
    let lines = lines.map_while(|line| line.with_context(cannot_read).map_err(fail).ok());
    let items = lines.flat_map(|line| {
        let items = batch.items_of(&line);
        if items.is_empty() {
            tell(Event::Stepped);
        }
        items
    });
    let goes_on = |_: &Item| failure.get().is_none() && !engine.cancel().is_requested();
    engine.stream(items.take_while(goes_on), |item, lane| {
        let ends_line = item.heading.sample.map(|place| place + 1) == item.heading.samples;
        batch.judge(item, &lane).unwrap_or_else(fail);
        if ends_line {
            tell(Event::Stepped);
        }
    });
    tell(Event::Ended);
    engine.cancel().check()?;
    failure.into_inner().map_or(Ok(()), Err)?;
    let others = batch.results.finish()?;
    Ok(batch.tally.into_inner().summary(others))
}
