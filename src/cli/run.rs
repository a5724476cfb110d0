//! `judge run`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use clap::Args;
use globset::Glob;

use super::diagnosis::{self, DiagnosisFlags};
use super::flags::{MachineFlags, Repeatable, ReportFlags, ReuseFlags, targets_or_default};
use super::problem_flags::ProblemFlags;
use super::watch::{self, Session};
use crate::build::program::Program;
use crate::discover::entries::{Found, Request};
use crate::discover::{self, Layout, arguments, layout};
use crate::engine::{Engine, FailFast, Plan, PlannedRun, SourceCode, Submission};
use crate::files::{Saving, real_path};
use crate::language::Languages;
use crate::model::{Cancel, LeftOut, Shard, Status};
use crate::problem::{self, Problem, Selection, Settings, Spec, Task};
use crate::record::Report;
use crate::record::baseline::Baseline;
use crate::report::Outputs;
use crate::sandbox::Mode;

pub(crate) const EXAMPLES: &str = "Examples:
  judge run problems/triangles             a built-in solver
  judge run problems/tetris sol.cpp        a submission
  judge run some-folder-of-pairs sol.py    no configuration needed
  judge run problems -s entries/           a contest, with standings
  judge run problems -s download.zip --gradebook grades.csv --feedback out/";

#[derive(Args)]
pub(crate) struct Arguments {
    /// Problems, packages, folders of pairs or input files; and sources to judge on them
    #[arg(value_name = "TARGET|SOURCE")]
    paths: Vec<PathBuf>,
    /// A submission, or a directory or a zip that means every source file in it
    #[arg(short, long, value_name = "PATH")]
    submission: Vec<PathBuf>,
    /// Your own command, split as a shell would; limited, not confined
    #[arg(short, long, value_name = "CMD")]
    command: Option<String>,
    /// Only the cases whose names match
    #[arg(long, value_name = "GLOB")]
    filter: Vec<Glob>,
    /// Stop each submission at its first failure; with scores, skip what cannot change the score
    #[arg(long)]
    fail_fast: bool,
    /// Judge again whenever a source, a setting or a case changes
    #[arg(long, conflicts_with = "shard")]
    watch: bool,
    /// Run part K (from 1) of N
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    reuse: ReuseFlags,
    #[command(flatten)]
    problem: Repeatable<ProblemFlags>,
    #[command(flatten)]
    diagnosis: DiagnosisFlags,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

pub(crate) fn own_command(command: &str, mode: Mode, languages: &Languages) -> Result<Submission> {
    ensure!(
        mode != Mode::Required,
        "--sandbox required, but a command given with -c is not confined; give its source instead"
    );
    Ok(Submission::Command(Box::new(Program::from_command(command, languages)?)))
}

impl Arguments {
    /// What is judged on each problem: the command or, with no sources either, its own solution.
    fn common_runs(
        &self,
        has_sources: bool,
        problems: &[Problem],
        languages: &Languages,
    ) -> Result<Vec<PlannedRun>> {
        let command = self
            .command
            .as_ref()
            .map(|command| own_command(command, self.machine.mode(), languages))
            .transpose()?;
        if command.is_none() && has_sources {
            return Ok(Vec::new());
        }
        let own_solution = |spec: &Spec| match (spec.solver, &spec.reference) {
            (None, Some(path)) => {
                Some(Submission::Source(SourceCode { path: path.clone(), ..SourceCode::default() }))
            }
            (solver, _) => solver.map(|_| Submission::Builtin),
        };
        if command.is_none() && problems.iter().all(|problem| own_solution(&problem.spec).is_none())
        {
            if let Some(refusal) = problems.iter().find_map(|problem| problem.refusal.as_ref()) {
                bail!("{refusal}");
            }
            bail!("{}", discover::lack_of_sources(problems, languages));
        }
        let run = |(problem, spec): (usize, &Spec)| {
            let submission =
                command.clone().or_else(|| own_solution(spec)).unwrap_or(Submission::Builtin);
            PlannedRun { problem, submission, contestant: None }
        };
        Ok(problems.iter().map(|problem| &problem.spec).enumerate().map(run).collect())
    }
}

/// The first target, if it takes outputs. What follows it is then submissions, whatever its name.
fn output_only_target(
    engine: &Engine,
    targets: &[PathBuf],
    selection: &Selection,
) -> Result<Option<Vec<Problem>>> {
    let is_package = |path: &PathBuf| problem::is_problem(path) || problem::is_archive(path);
    let Some((first, others)) = targets.split_first().filter(|(first, _)| is_package(first)) else {
        return Ok(None);
    };
    if others.is_empty() || others.iter().any(|path| problem::is_problem(path)) {
        return Ok(None);
    }
    let problems = engine.load(std::slice::from_ref(first), selection).unwrap_or_default();
    Ok(matches!(&problems[..], [only] if matches!(only.spec.task, Task::OutputOnly))
        .then_some(problems))
}

pub(crate) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    if !arguments.watch {
        return judge(arguments, &arguments.machine.engine(cancel)?, None);
    }
    let named = [&arguments.paths[..], &arguments.submission];
    watch::execute(named, &arguments.machine, cancel, |engine, session| {
        judge(arguments, engine, Some(session))
    })
}

/// What the command line stands for.
struct Work {
    problems: Vec<Problem>,
    runs: Vec<PlannedRun>,
    left_out: Vec<LeftOut>,
    outputs: Outputs,
}

fn gather(arguments: &Arguments, engine: &Engine, selection: &Selection) -> Result<Work> {
    let mut languages = Languages::of_user()?;
    let (mut targets, mut sources) = arguments::split(&arguments.paths, &languages);
    let is_by_layout =
        targets.is_empty() && arguments.submission.is_empty() && selection.flags.testdata.is_none();
    let mut owners = None;
    let mut problems = match output_only_target(engine, &targets, selection)? {
        Some(problems) => {
            sources = arguments.paths.iter().filter(|path| **path != targets[0]).cloned().collect();
            targets.truncate(1);
            problems
        }
        None if is_by_layout && !sources.is_empty() => {
            let Layout { problems, owners: found } =
                layout::load(engine, &sources, &languages, selection)?;
            owners = found;
            problems
        }
        None => engine.load(&targets_or_default(&targets), selection)?,
    };
    if is_by_layout && sources.is_empty() && arguments.command.is_none() {
        let lone = discover::lone_sources(&mut problems, &languages, engine, selection)?;
        owners = (!lone.is_empty()).then(|| lone.iter().map(|(problem, _)| *problem).collect());
        sources.extend(lone.into_iter().map(|(_, source)| source));
    }
    for problem in &problems {
        languages = languages.for_problem(&problem.spec.build)?;
    }
    let request = Request {
        sources: &sources,
        folders: &arguments.submission,
        language: selection.flags.language.as_ref(),
    };
    let Found { mut runs, left_out } = match owners {
        Some(owners) => {
            Found { runs: layout::runs(&sources, &owners, &problems), ..Found::default() }
        }
        None => discover::entries_of(&mut problems, &request, &languages, engine, selection)?,
    };
    let outputs = arguments.reports.outputs(&problems, &[])?;

    let has_sources = !sources.is_empty() || !arguments.submission.is_empty();
    runs.extend(arguments.common_runs(has_sources, &problems, &languages)?);
    runs.retain(|run| {
        !problems[run.problem].cases.is_empty() || problems[run.problem].refusal.is_some()
    });
    runs.sort_by_key(|run| run.problem);
    if arguments.command.is_some()
        && problems.iter().any(|problem| problem.spec.build.ignores_prompts)
    {
        engine.warn("--ignore-prompts has no effect on a command; give its source instead");
    }
    for (at, problem) in problems.iter().enumerate() {
        let is_named = targets.contains(&problem.target) && !problem.cases.is_empty();
        if is_named && runs.iter().all(|run| run.problem != at) {
            engine
                .warn(&format!("nothing is judged on {}: no source's path names it", problem.name));
        }
    }
    ensure!(
        !runs.is_empty() || left_out.iter().any(|file| file.needs_attention),
        "{}",
        if selection.filters.is_empty() {
            "there is no source to judge in the folders of -s"
        } else {
            "the filter matches no case of a problem that has a submission"
        }
    );
    Ok(Work { problems, runs, left_out, outputs })
}

fn judge(
    arguments: &Arguments,
    engine: &Engine,
    mut session: Option<&mut Session>,
) -> Result<Status> {
    let started = Instant::now();
    arguments.reuse.apply_to(engine);
    let baseline = arguments.reports.baseline.as_deref().map(Baseline::read).transpose()?;
    let handed_in = arguments.submission.iter().map(|path| real_path(path)).collect();
    let selection = Selection {
        flags: Settings { handed_in, ..arguments.problem.flags.settings() },
        filters: arguments.filter.clone(),
        allows_no_cases: false,
    };
    let Work { mut problems, mut runs, left_out, mut outputs } =
        gather(arguments, engine, &selection)?;
    session.iter().for_each(|session| session.put_failures_first(&mut problems));
    if !arguments.submission.is_empty() || arguments.reports.class.feedback.is_some() {
        engine.admit_entries()?;
    }
    let mut remarks: Vec<_> = runs
        .iter_mut()
        .filter_map(|run| arguments.diagnosis.apply_to(&mut run.submission))
        .collect();
    remarks.dedup();
    for remark in &remarks {
        engine.warn(&remark.to_string());
    }

    let is_known = |problem: &str, submission: &str, case: &str| {
        baseline.as_ref().is_some_and(|baseline| baseline.failed(problem, submission, case))
    };
    let fail_fast = FailFast { unless: baseline.is_some().then_some(&is_known) };
    let plan = Plan {
        problems: &problems,
        runs,
        shard: arguments.shard,
        fail_fast: arguments.fail_fast.then_some(fail_fast),
    };
    for problem in
        problems.iter().filter(|problem| plan.shard.is_some() && problem.spec.aggregator.is_some())
    {
        engine.warn(&format!(
            "merged shards will give {} no score, since only its own grader can",
            problem.name
        ));
    }
    let fingerprint = plan.shard.map(|_| engine.fingerprint(&plan)).transpose()?;
    let mut flags = [&arguments.problem.words[..], &arguments.machine.confinement.words].concat();
    flags.extend(arguments.diagnosis.debug.then(|| "--debug".to_owned()));
    if let Some(session) = &mut session {
        session.watch(&plan, engine, arguments.command.as_deref())?;
    }
    let outcome = engine.run(&plan)?;
    if session.is_some() {
        // The next run is due, and half a result must not replace a whole one.
        engine.cancel().check()?;
        watch::clear_early_line();
    }
    let mut saving = Saving::begin();
    let mut report = Report::of(&plan, outcome, &flags, fingerprint);
    report.leave_out(left_out);
    for remark in &remarks {
        report.warn(remark);
    }
    // It no longer needs the baseline.
    let plan = Plan { problems: &problems, runs: plan.runs, shard: plan.shard, fail_fast: None };
    if let Some(baseline) = baseline {
        baseline.mark(&mut report, selection.name_filter(&problems)?);
    }
    crate::search::suggest_shrinking(&mut report, &plan);
    report.elapsed_ms = Some(started.elapsed().as_micros() as f64 / 1e3);
    session.into_iter().for_each(|session| session.remember(&report));
    let is_one_source =
        matches!(plan.runs[..], [PlannedRun { submission: Submission::Source(_), .. }]);
    let has_failure = report.runs.iter().any(|run| run.case_to_diagnose(|_| false).is_some());
    let has_pages = arguments.reports.class.feedback.is_some();
    if has_failure
        && !report.incomplete
        && arguments.diagnosis.wants_rerun(is_one_source, has_pages)
    {
        drop(saving);
        // A class's diagnoses are for the pages, and would bury the verdicts.
        if !has_pages {
            outputs.announce(&report);
        }
        if let Err(error) = diagnosis::add_to(&mut report, &plan, engine)
            && !engine.cancel().is_requested()
        {
            engine.warn(&format!("there is no diagnosis: {error:#}"));
        }
        saving = Saving::begin();
    }
    Ok(outputs.deliver(report, saving))
}
