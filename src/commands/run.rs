//! Judges sources on problems: [`Work`] is gathered from a [`Request`], and then judged.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail, ensure};

use super::coverage;
use super::diagnosis::{self, Diagnosing};
use super::watch::Session;
use crate::build::program::Program;
use crate::discover::{Finder, HandIns, Library, Matched, lack_of_sources};
use crate::engine::{Engine, FailFast, Plan, PlannedRun, SourceCode, Submission};
use crate::files::{self, Saving};
use crate::model::{Gate, Shard, Warning};
use crate::problem::{Selection, Spec};
use crate::record::Report;
use crate::record::baseline::Baseline;
use crate::sandbox::Mode;

pub(crate) struct Request<'a> {
    /// Targets and sources, in any order.
    pub paths: &'a [PathBuf],
    pub hand_ins: HandIns,
    pub library: Option<Library>,
    pub command: Option<&'a str>,
    pub mode: Mode,
    pub selection: Selection,
    pub fail_fast: bool,
    pub shard: Option<Shard>,
    pub baseline: Option<PathBuf>,
    pub gates: Vec<Gate>,
    /// Each contestant gets a page.
    pub has_pages: bool,
    pub diagnosing: Diagnosing,
    /// The flags of each command that repeats a run.
    pub rerun_flags: Vec<String>,
}

pub(crate) fn own_command(engine: &Engine, command: &str, mode: Mode) -> Result<Submission> {
    ensure!(
        mode != Mode::Required,
        "--sandbox required, but a command given with -c is not confined; give its source instead"
    );
    Ok(Submission::Command(Box::new(Program::from_command(command, engine.languages()?)?)))
}

fn own_solution(spec: &Spec) -> Option<Submission> {
    if spec.solver.is_some() {
        return Some(Submission::Builtin);
    }
    Some(Submission::Source(SourceCode { path: spec.reference.clone()?, ..SourceCode::default() }))
}

/// An entry is told from its rivals, and a problem's own program from others, by the path as it was found.
fn shorten_path(run: &mut PlannedRun, spec: &Spec) {
    let Submission::Source(code) = &mut run.submission else { return };
    let short = files::shortest(&code.path);
    let leaves =
        |home: &Path| home != "." && code.path.starts_with(home) && !short.starts_with(home);
    let is_entry = !code.rivals.is_empty() || code.original.is_some() || run.contestant.is_some();
    if !is_entry && !spec.directory().is_some_and(leaves) {
        code.path = short;
    }
}

pub(crate) struct Work<'a> {
    engine: &'a Engine,
    request: &'a Request<'a>,
    started: Instant,
    baseline: Option<Baseline>,
    pub matched: Matched,
}

impl<'a> Work<'a> {
    pub(crate) fn gather(engine: &'a Engine, request: &'a Request) -> Result<Self> {
        let started = Instant::now();
        let baseline = request.baseline.as_deref().map(Baseline::read).transpose()?;
        let finder = Finder::new(engine, &request.selection)?;
        let matched = finder.match_up(
            request.paths,
            &request.hand_ins,
            request.command.is_some(),
            request.library.as_ref(),
        )?;
        Ok(Self { engine, request, started, baseline, matched })
    }

    /// What is judged on each problem: the command or, with no sources either, its own solution.
    fn add_common_runs(&mut self) -> Result<()> {
        let Matched { problems, runs, has_sources, .. } = &mut self.matched;
        let Request { command, mode, .. } = *self.request;
        let command = command.map(|line| own_command(self.engine, line, mode)).transpose()?;
        if command.is_none() && *has_sources {
            return Ok(());
        }
        if command.is_none() && problems.iter().all(|one| own_solution(&one.spec).is_none()) {
            if let Some(refusal) = problems.iter().find_map(|problem| problem.refusal.as_ref()) {
                bail!("{refusal}");
            }
            bail!("{}", lack_of_sources(problems, self.engine.languages()?)?);
        }
        for (at, problem) in problems.iter().enumerate() {
            let submission = command.clone().or_else(|| own_solution(&problem.spec));
            let submission = submission.unwrap_or(Submission::Builtin);
            runs.push(PlannedRun { problem: at, submission, contestant: None });
        }
        Ok(())
    }

    /// Completes the runs and puts them in order. Returns the warnings that the report keeps.
    fn complete_runs(&mut self) -> Result<Vec<Warning>> {
        self.add_common_runs()?;
        let (engine, request) = (self.engine, self.request);
        let Matched { problems, runs, left_out, targets, .. } = &mut self.matched;
        runs.retain(|run| problems[run.problem].gets_runs());
        runs.sort_by_key(|run| run.problem);
        for (at, problem) in problems.iter().enumerate() {
            let name = &problem.name;
            if request.command.is_some() && problem.spec.build.ignores_prompts {
                engine.warn("--ignore-prompts has no effect on a command; give its source instead");
            }
            let is_named = targets.contains(&problem.target) && !problem.cases.is_empty();
            if is_named && runs.iter().all(|run| run.problem != at) {
                engine.warn(&format!("nothing is judged on {name}: no source's path names it"));
            }
            if request.shard.is_some() && problem.spec.aggregator.is_some() {
                engine.warn(&format!(
                    "merged shards will give {name} no score, since only its own grader can"
                ));
            }
        }
        if runs.is_empty() && !left_out.iter().any(|file| file.needs_attention) {
            if request.selection.filters.is_empty() {
                bail!("there is no source to judge in the folders of -s");
            }
            bail!("the filter matches no case of a problem that has a submission");
        }
        if !request.hand_ins.given.is_empty() || request.has_pages {
            engine.admit_entries()?;
        }
        let mut warnings = Vec::new();
        for run in runs {
            shorten_path(run, &problems[run.problem].spec);
            warnings.extend(request.diagnosing.apply_to(&mut run.submission));
        }
        warnings.dedup();
        for warning in &warnings {
            engine.warn(&warning.to_string());
        }
        Ok(warnings)
    }

    /// The report, and the guard that makes a signal wait until it is saved. `on_verdicts` gets the
    /// report as soon as it has them, and is told whether diagnoses are still to come.
    pub(crate) fn judge(
        mut self,
        mut session: Option<&mut Session>,
        on_verdicts: impl FnOnce(&Report, bool),
    ) -> Result<(Report, Saving)> {
        let warnings = self.complete_runs()?;
        let Self { engine, request, started, baseline, matched } = self;
        let Matched { mut problems, runs, left_out, shows_coverage, .. } = matched;
        let runs = engine.make_data_for(&mut problems, runs, request.shard)?;
        if let Some(session) = &session {
            session.put_failures_first(&mut problems);
        }
        let problems = &problems;
        let is_known = |problem: &str, submission: &str, case: &str| {
            baseline.as_ref().is_some_and(|baseline| baseline.failed(problem, submission, case))
        };
        let fail_fast = FailFast { unless: baseline.is_some().then_some(&is_known) };
        let fail_fast = request.fail_fast.then_some(fail_fast);
        let plan = Plan { problems, runs, shard: request.shard, fail_fast };
        let fingerprint = plan.shard.map(|_| plan.fingerprint(engine)).transpose()?;
        if let Some(session) = &mut session {
            session.watch(engine, &plan, request.command)?;
        }
        let outcome = engine.run(&plan)?;
        if session.is_some() {
            // The next run is due, and half a result must not replace a whole one.
            engine.cancel().check()?;
        }

        let saving = Saving::begin();
        let mut report = Report::of(&plan, outcome, &request.rerun_flags, fingerprint);
        report.left_out.extend(left_out);
        for warning in &warnings {
            report.warn(warning);
        }
        // It no longer needs the baseline.
        let plan = Plan { problems, runs: plan.runs, shard: plan.shard, fail_fast: None };
        if let Some(baseline) = baseline {
            baseline.mark(&mut report, request.selection.name_filter(problems)?);
        }
        report.set_gates(&request.gates);
        if let Some(library) =
            request.library.as_ref().filter(|_| shows_coverage && !report.incomplete)
        {
            match coverage::of(library, engine, &plan, &report) {
                Ok(coverage) => report.coverage = coverage,
                Err(error) => engine.warn(&format!("the headers are not listed: {error:#}")),
            }
        }
        crate::search::suggest_shrinking(&mut report, &plan, &request.rerun_flags);
        report.elapsed_ms = Some(started.elapsed().as_micros() as f64 / 1e3);
        if let Some(session) = session {
            session.remember(&report);
        }
        if !request.diagnosing.is_due(&report, &plan) {
            on_verdicts(&report, false);
            return Ok((report, saving));
        }
        drop(saving);
        on_verdicts(&report, true);
        // The verdicts stand even if this fails.
        if let Err(error) = diagnosis::add_to(&mut report, &plan, engine)
            && !engine.cancel().is_requested()
        {
            engine.warn(&format!("there is no diagnosis: {error:#}"));
        }
        Ok((report, Saving::begin()))
    }
}
