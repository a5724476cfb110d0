//! A finding, for people.

use crate::cli::shape::annotated;
use crate::commands::search::{Among, Ending, Saved};
use crate::console::{self, GOOD, STRONG, badge, paint};
use crate::model::{Bytes, Diagnosis, Verdict, text};
use crate::problem::Spec;
use crate::search::{
    Basis, Coverage, Description, Failure, Finding, Origin, Outcome, Reach, Reduction, Validity,
};
use crate::shape::Portrait;
use crate::{files, record, report};

const SHOWN_LINES: usize = 60;

/// An input that has a portrait is not shown.
fn failure(
    headline: &str,
    failure: &Failure,
    portrait: Option<&Portrait>,
    spec: &Spec,
    most_lines: usize,
) -> String {
    let Failure { input, answer, result, .. } = failure;
    let mut case = record::Case::new("", result.clone());
    let evidence = case.evidence.get_or_insert_default();
    let gist = spec.solver.and_then(|solver| solver.parse(input).ok()?.gist());
    evidence.input = text::head(gist.as_ref().map_or(input, String::as_bytes), most_lines)
        .filter(|_| portrait.is_none());
    if failure.is_of_checked_build {
        evidence.diagnosis = None;
    }
    let expected = answer.as_ref().filter(|_| evidence.diff.is_none() && portrait.is_none());
    let expected = expected.and_then(|answer| text::head(answer, most_lines));
    let expected = expected.map(|answer| format!("  expected:\n{}", console::quoted(&answer)));
    let in_words = portrait.map(|own| {
        format!(
            "  input: {} ({}; --save PATH writes it)\n",
            text::visible(own.to_string()),
            Bytes(input.len() as u64)
        )
    });
    let sections = in_words.unwrap_or_default()
        + &report::terminal_sections(&case)
        + &expected.unwrap_or_default();
    let message = result.message.as_deref().unwrap_or_default();
    let build = if failure.is_of_checked_build { "in the checked build, " } else { "" };
    format!("{headline} {build}{message}\n{sections}\n")
}

/// What vouches for an input. `lead` is completed by "this shape".
pub(super) fn basis(description: Option<&Description>, lead: &str) -> String {
    let Some(description) = description else { return String::new() };
    let shape = console::quoted(&annotated(description));
    match &description.basis {
        Basis::Stated => String::new(),
        Basis::Statement { name, .. } if description.validity() == Validity::Statement => {
            format!(
                "The constraints are those of {}; `judge shape` shows how they were read.\n",
                text::visible(name)
            )
        }
        Basis::Statement { name, .. } if description.unread().is_empty() => {
            format!(
                "{lead} this shape, which rests on the cases as well as on {}; --where FACT adds to it:\n{shape}",
                text::visible(name)
            )
        }
        Basis::Statement { name, .. } => {
            format!(
                "{lead} this shape, which is not all that {} asks; --where FACT adds to it:\n{shape}",
                text::visible(name)
            )
        }
        Basis::Cases => format!(
            "{lead} this shape, which was inferred from the cases; --statement FILE or --where FACT corrects it:\n{shape}"
        ),
    }
}

const FEW_AT_THE_LIMITS: u64 = 10;

/// How far a search went that has found nothing.
fn reach(coverage: &Coverage) -> String {
    let answers = if coverage.lacks_answers {
        "No answers were compared: give --reference SOURCE, or put a brute.* beside the source.\n"
    } else {
        ""
    };
    answers.to_owned()
        + &match &coverage.reach {
            Reach::Given => String::new(),
            Reach::Small => "Sizes stayed small, since the limits are not known: give --statement FILE, or a bound such as --where 'n <= 2*10^5'.\n".into(),
            Reach::Missed => "Sizes stayed small, since no input at the limits could be tried.\n".into(),
            Reach::Limits { inputs, sizes, compared_up_to } => {
                let compared = text::after("; the reference was quick enough up to ", compared_up_to.as_ref());
                let advice = if *inputs < FEW_AT_THE_LIMITS { " That is few: a longer --max-time or `judge worst` tries more." } else { "" };
                format!("{inputs} of the inputs were at the limits, such as {}{}.{advice}\n", text::visible(sizes), text::visible(compared))
            }
        }
}

fn story(finding: &Finding) -> String {
    let (first, last) = (finding.first_size, finding.failure.input.len());
    let is_case = matches!(finding.origin, Origin::Case(_));
    let mut story = match &finding.origin {
        Origin::Inputs(tried) => format!("Found after {}", text::count(*tried as usize, "input")),
        Origin::Case(name) => format!("Failed on {}", text::visible(name)),
    };
    story.extend(finding.group.iter().map(|name| format!(" in the group {}", text::visible(name))));
    if last < first {
        story += &format!(" and reduced from {first} to {last} bytes");
    }
    story += match finding.reduction {
        Reduction::CutShort => "; a smaller one may exist, since the search for it was cut short",
        Reduction::Replaced if is_case => ", by way of a generated input that fails too",
        Reduction::DoesNotApply => {
            ". Shrinking does not apply to TLE: a smaller input is only quicker"
        }
        Reduction::NotTried => "",
        _ if is_case && last >= first => ", and no shorter input was found that fails too",
        _ => "",
    };
    if is_case && finding.reduction == Reduction::DoesNotApply {
        story += ". --filter picks another case";
    }
    if let Some(path) = &finding.chosen_reference {
        let name = text::visible(files::file_name(path));
        story += &format!(".\nThe reference is the accepted submission {name}");
    }
    story + ".\n"
}

/// `noun` is what was tried.
fn outcome(outcome: &Outcome, spec: &Spec, noun: &str) -> String {
    let passed = |coverage: &Coverage, kind: &str| {
        let count = text::count(coverage.tried as usize, noun);
        format!("{} in {count}{kind}.\n", paint(GOOD.bold(), "No failure"))
    };
    let differ = paint(STRONG, "The two programs differ:");
    let headline = |finding: &Finding| match (finding.failure.result.verdict, &finding.origin) {
        (Verdict::Wa, Origin::Inputs(_)) if finding.validity == Validity::Samples => differ.clone(),
        (verdict, _) => badge(verdict),
    };
    let shown = |finding: &Finding, most_lines| {
        failure(&headline(finding), &finding.failure, finding.portrait.as_ref(), spec, most_lines)
    };
    match outcome {
        Outcome::CompileError(message) => console::compile_error(message),
        Outcome::Passed(coverage) => {
            basis(coverage.description.as_ref(), "The inputs had") + &passed(coverage, "")
        }
        Outcome::Failed(finding) => {
            let unseen = if finding.is_partly_validated { "Not every" } else { "No" };
            let is_whole = finding.reduction == Reduction::DoesNotApply;
            shown(finding, if is_whole { SHOWN_LINES / 10 } else { SHOWN_LINES })
                + &basis(
                    finding.description.as_ref(),
                    &format!("{unseen} validator has seen this input. It has"),
                )
                + &story(finding)
        }
        Outcome::Doubtful { finding, broken_fact: None, .. } => {
            let unread = finding
                .description
                .iter()
                .flat_map(Description::unread)
                .map(|own| text::visible(own) + "\n");
            format!(
                "{}{} This is a failure only if the input keeps what judge could not read:\n{}--where FACT adds a rule, and --validator SOURCE can check any.\n",
                shown(finding, SHOWN_LINES),
                paint(STRONG, "Check the statement."),
                console::quoted(&unread.collect::<String>()),
            )
        }
        Outcome::Doubtful { passed: coverage, finding, broken_fact: Some(broken_fact) } => format!(
            "{}{} This input may be invalid: {}, and it does in every case.\n{}{}",
            shown(finding, SHOWN_LINES),
            paint(STRONG, "Check the statement."),
            text::visible(broken_fact),
            basis(finding.description.as_ref(), "That is part of"),
            passed(coverage, " of that shape"),
        ),
        Outcome::NeedsChecker(own) => format!(
            "{}{} The statement allows several answers, so both may be right; --checker SOURCE decides.\n",
            failure(&differ, own, None, spec, SHOWN_LINES),
            paint(STRONG, "A checker is needed."),
        ),
        Outcome::ReferenceAtFault(fault) => format!(
            "{} {} goes wrong on this input, so its answer proves nothing.\n  input:\n{}{}",
            paint(STRONG, "The reference is at fault."),
            text::visible(text::path(&fault.reference)),
            console::quoted(&text::head(&fault.input, SHOWN_LINES).unwrap_or_default()),
            diagnosis(&fault.diagnosis),
        ),
    }
}

pub(super) fn ending(ending: &Ending, among: &Among) -> String {
    let is_of_cases = matches!(among, Among::Cases);
    let noun = if is_of_cases { "case" } else { "input" };
    let mut shown = outcome(ending.outcome, &ending.problem.spec, noun);
    let repeat = format!("Repeat: {}\n", text::visible(&ending.repeat));
    match ending.outcome {
        Outcome::CompileError(_) => {}
        Outcome::Passed(_) if is_of_cases => {}
        Outcome::Passed(coverage) | Outcome::Doubtful { passed: coverage, .. } => {
            match coverage.reach {
                Reach::Limits { .. } => shown += &(reach(coverage) + &repeat),
                _ => shown += &(repeat + &reach(coverage)),
            }
        }
        _ => shown += &repeat,
    }
    shown + &ending.saved.map(saved).unwrap_or_default()
}

pub(super) fn saved(saved: &Saved) -> String {
    let name = |path| text::visible(text::path(path));
    let written = [&saved.input].into_iter().chain(&saved.answer);
    let written = written.map(|path| format!("Saved {}\n", name(path)));
    let removed =
        saved.removed.iter().map(|path| format!("Removed the old answer {}\n", name(path)));
    written.chain(removed).collect()
}

pub(super) fn diagnosis(diagnosis: &Diagnosis) -> String {
    diagnosis.text().map(|text| report::terminal_diagnosis("Diagnosis", &text)).unwrap_or_default()
}
