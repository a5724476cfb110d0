//! Checks the inputs and the answers.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use super::{Findings, Grade, Options};
use crate::build::program::Program;
use crate::engine::{Engine, Jury, Prepared, Subject};
use crate::execute::{Data, Runner, Trial};
use crate::files;
use crate::model::{LeftOut, ReasonCode, Unbuilt, Verdict, natural_key, text};
use crate::problem::{Case, Problem, Recipe};
use crate::solvers::Solver;
use crate::source::{Role, Source};

fn check_with_parser(solver: &dyn Solver, input: Data) -> Result<()> {
    let instance = solver.parse(&input.read_for(solver, false)?).with_context(|| input.name())?;
    if let Some(unfairness) = instance.unfairness() {
        bail!("{} is unfair: {unfairness}", input.name());
    }
    let (saved, canonical) = (input.read_for(solver, true)?, instance.canonical());
    let mut lines = saved
        .lines_with_terminator()
        .chain([&b""[..]])
        .zip(canonical.split_inclusive('\n').chain([""]))
        .zip(1..);
    if let Some(((saved, wanted), number)) =
        lines.find(|((saved, wanted), _)| *saved != wanted.as_bytes())
    {
        let [saved, wanted] = [saved, wanted.as_bytes()].map(|line| text::clipped(line, 30));
        bail!(
            "{} is not canonical: line {number}: expected `{wanted}`, found `{saved}`",
            input.name()
        );
    }
    Ok(())
}

fn check_case(prepared: &Prepared, jury: &Jury, validators: &[Program], case: &Case) -> Result<()> {
    let (referee, spec) = (&prepared.referee, prepared.referee.spec);
    ensure!(case.fault.is_none(), "{}", case.fault.as_deref().unwrap_or_default());
    if case.is_static() {
        return Ok(());
    }
    let trial = Trial::of(spec, case);
    spec.solver.map_or(Ok(()), |solver| check_with_parser(solver, trial.input))?;
    if let Some(objection) = referee.misfit(&trial)? {
        bail!("{}", objection.message);
    }
    let as_saved = !spec.policy.validates_clean_text;
    for validator in validators {
        if let Some(objection) = referee.objection(validator, &trial, as_saved)? {
            bail!("{}", objection.message);
        }
    }
    let Some(answer) = trial.answer else {
        ensure!(
            spec.allow_missing || !spec.needs_answers(),
            "{} has no answer file",
            trial.input.name()
        );
        return Ok(());
    };
    let by_solver = spec
        .solver
        .filter(|_| jury.can_answer())
        .map(|solver| ("built-in solver", referee.judge(&Runner::Builtin(solver), &trial)));
    let by_reference = (spec.reference.is_some() && !spec.policy.is_read_only && jury.can_answer())
        .then(|| {
            jury.answer_to(&trial).and_then(|output| referee.judge_output(&trial, &mut &output[..]))
        })
        .transpose()?;
    for (who, result) in
        by_solver.into_iter().chain(by_reference.map(|result| ("reference", result)))
    {
        ensure!(
            result.verdict == Verdict::Ac,
            "{} disagrees with the {who}: {}",
            answer.name(),
            result.message.unwrap_or_default()
        );
    }
    Ok(())
}

/// The output that a statement shows in place of the answer must be right too.
fn check_shown_outputs(engine: &Engine, prepared: &Prepared) -> Result<Vec<Result<()>>> {
    let (referee, spec) = (&prepared.referee, prepared.referee.spec);
    let mut outputs = Vec::new();
    for case in prepared.problem.cases.iter().filter(|_| spec.task.has_plain_answers()) {
        let trial = Trial::of(spec, case);
        let shown = trial.setup.shown_output.as_deref().filter(|_| trial.answer.is_some());
        outputs.extend(shown.map(|shown| (case, shown)));
    }
    engine.check_each(
        "checking the shown outputs",
        (prepared, &[]),
        &outputs,
        |&(case, shown)| Subject { file: Some(shown), ..case.into() },
        |&(case, shown)| {
            let mut output = Data::File(shown).open(spec.raw)?;
            let result = referee.judge_output(&Trial::of(spec, case), &mut output)?;
            let message = result.message.unwrap_or_default();
            ensure!(
                result.verdict == Verdict::Ac,
                "{} gets {}: {message}",
                shown.display(),
                result.verdict
            );
            Ok(())
        },
    )
}

/// The generated inputs that their recipes no longer give.
fn stale_cases(engine: &Engine, prepared: &Prepared, jury: &Jury) -> Result<Vec<String>> {
    let (problem, spec) = (prepared.problem, prepared.referee.spec);
    let selected: HashMap<_, _> = problem.cases.iter().map(|case| (&case.input, case)).collect();
    let mut planned = Vec::new();
    for recipe in &spec.recipes {
        for (name, seed) in recipe.cases() {
            let case = selected.get(&spec.testdata.join(format!("{name}.in")));
            planned.extend(
                case.filter(|case| !case.is_lost()).map(|&case| (recipe, case, name, seed)),
            );
        }
    }
    let checked = engine.check_each(
        "generating the inputs again",
        (prepared, &jury.generators()),
        &planned,
        |(Recipe { size, args, .. }, case, name, seed)| Subject {
            terms: format!("{size:?} {args:?} {name:?} {seed}"),
            ..Subject::from(*case)
        },
        |(recipe, Case { input, .. }, name, seed)| {
            let fresh = jury.input_of(recipe, name, *seed)?;
            ensure!(
                files::content_hash(input, false)? == blake3::hash(&files::clean_bytes(fresh)),
                "{} is not what its [[generate]] table gives now; `judge gen --force` writes it again",
                input.display()
            );
            Ok(())
        },
    )?;
    Ok(checked.into_iter().filter_map(|checked| Some(format!("{:#}", checked.err()?))).collect())
}

/// The cases that are named like a series, which no longer reaches them.
fn leftover_cases(problem: &Problem) -> impl Iterator<Item = String> {
    let recipes = &problem.spec.recipes;
    problem.cases.iter().filter_map(|case| {
        let series = recipes.iter().find(|recipe| recipe.may_have_made(&case.name))?;
        (!recipes.iter().any(|recipe| recipe.makes(&case.name))).then(|| {
            format!(
                "{} is not among the cases that [[generate]] `{}` makes now; remove or rename it",
                case.input.display(),
                series.name
            )
        })
    })
}

/// A checker should accept each answer as an output. An answer may hold other facts instead, so a
/// rejection only warns.
fn try_checker(
    engine: &Engine,
    prepared: &Prepared,
    cases: &[&Case],
    findings: &mut Findings,
) -> Result<()> {
    let (referee, spec) = (&prepared.referee, prepared.referee.spec);
    if referee.checkers.is_empty() || !spec.task.has_plain_answers() {
        return Ok(());
    }
    // An answer that cannot be read has its fault already.
    let try_answer = |case: &&Case| {
        let trial = Trial::of(spec, case);
        let mut answer = trial.answer.ok_or(None)?.open(spec.raw).or(Err(None))?;
        match referee.judge_output(&trial, &mut answer).or(Err(None))? {
            result if result.verdict == Verdict::Ac => Ok(()),
            result => Err(Some((case.name.clone(), Box::new(result)))),
        }
    };
    let tried = engine.check_each(
        "trying the checker",
        (prepared, &[]),
        cases,
        |&case| case.into(),
        try_answer,
    )?;
    match tried.into_iter().find_map(|tried| tried.err()?) {
        None => findings.add(Grade::Ok, "the checker accepts every answer as an output"),
        Some((name, result)) => {
            let grade = if result.verdict == Verdict::Je && !spec.policy.has_opaque_answers {
                Grade::Error
            } else {
                Grade::Warning
            };
            findings.add(
                grade,
                &format!(
                    "the answer of {name}, as an output, gets {}: {}",
                    result.verdict,
                    result.message.unwrap_or_default()
                ),
            );
        }
    }
    Ok(())
}

/// Groups of cases with the same input. A link, or other settings, show that a repeat is meant.
fn duplicates(engine: &Engine, cases: &[Case], raw: bool) -> Result<Vec<String>> {
    let key = |case: &'_ Case| {
        let is_own_file = case.fault.is_none() && case.input.is_file() && !case.input.is_symlink();
        let setup = case.setup.as_ref().map(|setup| (setup.arguments.clone(), setup.files.clone()));
        Some((is_own_file.then(|| files::content_hash(&case.input, raw).ok())??, setup))
    };
    let mut groups: HashMap<_, Vec<&str>> = HashMap::new();
    for (key, case) in engine.map("looking for duplicates", cases, key)?.into_iter().zip(cases) {
        key.map(|key| groups.entry(key).or_default().push(&case.name)).unwrap_or_default();
    }
    let mut groups: Vec<_> = groups.into_values().filter(|names| names.len() > 1).collect();
    groups.sort_by_cached_key(|names| natural_key(names[0]));
    Ok(groups
        .iter()
        .map(|names| format!("duplicate inputs: {}", text::some_of(names, 12)))
        .collect())
}

fn validators(
    engine: &Engine,
    prepared: &Prepared,
    findings: &mut Findings,
) -> Result<Vec<Program>> {
    let spec = prepared.referee.spec;
    let sources: Vec<_> =
        spec.validators.iter().map(|path| Source::new(path, &spec.build, Role::Helper)).collect();
    let mut programs = Vec::new();
    for (built, path) in engine.build(&sources)?.into_iter().zip(&spec.validators) {
        match built {
            Ok(program) => programs.push(program),
            Err(Unbuilt::NoToolchain(why)) => findings
                .add(Grade::Skipped, &format!("validator {}: {why}", files::file_name(path))),
            Err(failure) => findings.add(
                Grade::Error,
                &format!("cannot build the validator {}:\n{}", path.display(), failure.reason()),
            ),
        }
    }
    Ok(programs)
}

/// Returns the cases that are fit to judge submissions with.
pub(crate) fn check_data<'a>(
    engine: &Engine,
    prepared: &Prepared<'a>,
    options: &Options,
    findings: &mut Findings,
) -> Result<Vec<&'a Case>> {
    let (problem, spec) = (prepared.problem, prepared.referee.spec);
    let (validators, jury) =
        (validators(engine, prepared, findings)?, Jury::new(engine, &prepared.referee)?);
    let programs: Vec<_> =
        validators.iter().chain(jury.reference.iter().map(|limited| &limited.program)).collect();
    let checked = engine.check_each(
        "checking the test data",
        (prepared, &programs),
        &problem.cases,
        Subject::from,
        |case| check_case(prepared, &jury, &validators, case),
    )?;
    let mut faults: Vec<_> = checked
        .iter()
        .zip(&problem.cases)
        .filter_map(|(result, case)| Some(case.describe(result.as_ref().err()?)))
        .collect();
    faults.extend(spec.faults.iter().cloned());
    faults.extend(stale_cases(engine, prepared, &jury)?);
    faults.extend(leftover_cases(problem));
    let mut warnings = Vec::new();
    for LeftOut { path, reason, code, .. } in &problem.left_out {
        match code {
            ReasonCode::NoInput => faults.push(format!("{path} has no input")),
            _ => warnings.push(format!("{path} is not judged, since {reason}")),
        }
    }
    let shown = check_shown_outputs(engine, prepared)?;
    let shown = shown.into_iter().filter_map(|checked| Some(format!("{:#}", checked.err()?)));
    if spec.policy.vouches_for_shown_outputs {
        faults.extend(shown)
    } else {
        warnings.extend(shown)
    }
    let sound: Vec<_> = problem
        .cases
        .iter()
        .zip(&checked)
        .filter(|(_, result)| result.is_ok())
        .map(|(case, _)| case)
        .collect();

    let inputs = text::count(sound.iter().filter(|case| !case.is_static()).count(), "input");
    let by_parser = spec.solver.map(|_| "the built-in parser".to_owned());
    let judges: Vec<_> = by_parser
        .into_iter()
        .chain(spec.shape.as_ref().map(|_| "the shape".to_owned()))
        .chain(validators.iter().map(|program| files::file_name(&program.path)))
        .collect();
    if judges.is_empty() && !sound.is_empty() {
        findings
            .add(Grade::Warning, &format!("{inputs}, but no validator ran to check their form"));
    } else if !sound.is_empty() {
        findings.add(Grade::Ok, &format!("{inputs} valid by {}", judges.join(" and ")));
    }
    let answered = sound.iter().filter(|case| case.answer.is_some()).count();
    if jury.can_answer() && answered > 0 && !spec.policy.is_read_only {
        let who = if spec.reference.is_some() { "reference" } else { "built-in solver" };
        findings.add(
            Grade::Ok,
            &format!("{} in agreement with the {who}", text::count(answered, "answer")),
        );
    }
    try_checker(engine, prepared, &sound, findings)?;
    super::probes::check_probes(engine, prepared, &validators, options, findings)?;
    findings.add_all(Grade::Fault, &faults, options);
    findings.add_all(Grade::Warning, &warnings, options);
    findings.add_all(Grade::Warning, &duplicates(engine, &problem.cases, spec.raw)?, options);
    Ok(sound)
}
