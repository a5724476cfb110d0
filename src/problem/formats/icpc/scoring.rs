//! The two ways in which a package's folders give a score: the legacy one, and that of 2025-09.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::cases::{Entry, Folder};
use crate::model::scoring::{self, Accepts, Aggregate, Group, Member, OnReject, Worth};
use crate::problem::formats::yaml::{Table, Value};
use crate::problem::{Case, CaseSetup};

const LEGACY_KEYS: [&str; 6] =
    ["on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range"];

fn set_worth(case: &mut Case, worth: Option<Worth>) {
    Arc::make_mut(case.setup.get_or_insert_default()).worth = worth;
}

fn finite(number: f64) -> Result<f64> {
    ensure!(number.is_finite(), "expected a number, found {number}");
    Ok(number)
}

/// Some drafts of the newer format still score in the legacy way.
pub(super) fn has_legacy_keys(folder: &Folder) -> bool {
    let has_them = |entry: &Entry| matches!(entry, Entry::Folder(inner) if has_legacy_keys(inner));
    LEGACY_KEYS.iter().any(|key| folder.settings.get(key).is_some())
        || folder.entries.iter().any(has_them)
}

fn legacy_range(settings: &Table) -> Result<[Option<f64>; 2]> {
    let Some(words) = settings.words("range")? else { return Ok([None; 2]) };
    match words.iter().map(|word| word.parse().unwrap_or(f64::NAN)).collect::<Vec<f64>>()[..] {
        [low, high] if low <= high => Ok([Some(low), Some(high).filter(|high| high.is_finite())]),
        _ => bail!("{settings}: range: expected the lowest and the highest score"),
    }
}

fn apply_grader_flags(group: &mut Group, flags: &[String], settings: &Table) -> Result<()> {
    group.accepts = Accepts::AllElseWorst;
    for flag in flags {
        match flag.as_str() {
            "worst_error" | "no_errors" => group.accepts = Accepts::AllElseWorst,
            "first_error" => group.accepts = Accepts::All,
            "always_accept" => group.accepts = Accepts::Always,
            "sum" => group.aggregate = Aggregate::Sum,
            "avg" => group.aggregate = Aggregate::Average,
            "min" => group.aggregate = Aggregate::Min,
            "max" => group.aggregate = Aggregate::Max,
            "ignore_sample" | "accept_if_any_accepted" => {}
            _ => bail!("{settings}: grader_flags: the default grader has no flag `{flag}`"),
        }
    }
    let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
    if has("accept_if_any_accepted") && group.accepts != Accepts::Always {
        group.accepts = Accepts::Any;
    }
    if has("ignore_sample") && group.name.is_empty() {
        group.aggregate = Aggregate::Last;
    }
    Ok(())
}

/// Each key is inherited by itself. With `checker_scores`, every accepted case has a `score.txt`.
pub(super) fn legacy(folder: &mut Folder, parent: &Table, checker_scores: bool) -> Result<Group> {
    let settings = folder.settings.clone().inheriting(parent, &[]);
    let [min_score, stated_max] = legacy_range(&settings)?;
    let worth = Worth {
        most: Some(settings.parsed("accept_score", finite)?.unwrap_or(1.0))
            .filter(|_| !checker_scores),
        least: min_score.unwrap_or(0.0).min(0.0),
        rejected: settings.parsed("reject_score", finite)?.unwrap_or(0.0),
        allows_part: checker_scores,
        is_measure: false,
    };
    let mut group = Group::new(&folder.name, Vec::new());
    let mut best_scores = Vec::new();
    for entry in &mut folder.entries {
        match entry {
            Entry::Case(case) => {
                set_worth(case, Some(worth));
                best_scores.push(worth.most.map(|most| most.max(worth.rejected)));
                group.members.push(case.as_member());
            }
            Entry::Folder(inner) => {
                let inner = legacy(inner, &settings, checker_scores)?;
                best_scores.push(inner.max_score);
                group.members.push(Member::Group(inner));
            }
        }
    }
    group.on_reject = match settings.text("on_reject")? {
        None | Some("break") => OnReject::Omit,
        Some("continue") => OnReject::Continue,
        Some(other) => bail!("{settings}: on_reject: expected break or continue, found `{other}`"),
    };
    let flags = settings.words("grader_flags")?.unwrap_or_default();
    match settings.text("grading")? {
        None | Some("default") => apply_grader_flags(&mut group, &flags, &settings)?,
        Some("custom") => group.aggregate = Aggregate::Custom(flags),
        Some(other) => bail!("{settings}: grading: expected default or custom, found `{other}`"),
    }
    let best_scores: Option<Vec<_>> = best_scores.into_iter().collect();
    let best = best_scores.and_then(|scores| group.aggregate.of(&scores, true));
    // An inherited range says little about a part, so the cases' own worth may bound it better.
    let is_inherited = folder.settings.get("range").is_none();
    group.max_score = match (stated_max, best.map(scoring::rounded)) {
        (Some(stated), Some(best)) if is_inherited => Some(stated.min(best)),
        (stated, best) => stated.or(best),
    };
    group.min_score = min_score.filter(|low| low.is_finite());
    Ok(group)
}

/// Adds the case that looks at the source, to each group that asks for one.
pub(super) fn add_static_cases(folder: &mut Folder) -> Result<bool> {
    let mut has_any = folder.settings.get("static_validation_score").is_some();
    for entry in &mut folder.entries {
        if let Entry::Folder(inner) = entry {
            has_any |= add_static_cases(inner)?;
        }
    }
    if folder.settings.get("static_validation_score").is_some() {
        let static_arguments =
            Some(folder.settings.words("static_validator_args")?.unwrap_or_default());
        let setup = CaseSetup { static_arguments, ..CaseSetup::default() };
        let name = format!("{}/(static)", folder.name);
        folder.entries.insert(0, Entry::Case(Case::new(name, "/dev/null".into(), None, setup)));
    }
    Ok(has_any)
}

/// The keys of 2025-09, or those that its drafts keep under `scoring`.
fn modern_rule(folder: &Folder) -> Result<(Option<f64>, Aggregate, Vec<String>)> {
    let (settings, is_secret) = (&folder.settings, folder.name == "secret");
    let draft = settings.table("scoring")?;
    let place = |key: &'static str, draft_key: &'static str| {
        if draft.get(draft_key).is_some() { (&draft, draft_key) } else { (settings, key) }
    };
    let (table, key) = place("max_score", "score");
    let max_score = match table.text(key)? {
        None => is_secret.then_some(100.0),
        Some("unbounded") => None,
        Some(_) => table.parsed(key, scoring::points)?,
    };
    let (table, key) = place("score_aggregation", "aggregation");
    let aggregate = match table.text(key)?.unwrap_or(if is_secret { "sum" } else { "pass-fail" }) {
        "sum" => Aggregate::Sum,
        "min" => Aggregate::Min,
        "pass-fail" => Aggregate::AllOrNothing,
        other => bail!("{table}: {key}: expected sum, min or pass-fail, found `{other}`"),
    };
    let (table, key) = place("require_pass", "require_pass");
    Ok((max_score, aggregate, table.words(key)?.unwrap_or_default()))
}

fn modern_group(folder: &mut Folder, is_bounded: bool) -> Result<Group> {
    let (max_score, aggregate, needs) = modern_rule(folder)?;
    let (settings, is_pass_fail) = (folder.settings.clone(), aggregate == Aggregate::AllOrNothing);
    ensure!(
        max_score.is_some() || !is_bounded && !is_pass_fail,
        "{settings}: `{}` needs a max_score, since it is pass-fail or `secret` has one",
        folder.name
    );
    let static_score = match settings.get("static_validation_score") {
        Some(Value::Scalar(word)) if word != "pass-fail" => {
            settings.parsed("static_validation_score", scoring::points)?
        }
        _ => None,
    };
    let mut group = Group { max_score, aggregate, needs, ..Group::new(&folder.name, Vec::new()) };
    group.weight = max_score.filter(|_| is_pass_fail).unwrap_or(1.0);

    // A folder of `secret` with settings is a group. Any other folder only keeps cases together.
    let (mut cases, is_secret) = (Vec::new(), folder.name == "secret");
    for entry in &mut folder.entries {
        match entry {
            Entry::Folder(inner) if is_secret && inner.has_settings => {
                group.members.push(Member::Group(modern_group(inner, max_score.is_some())?))
            }
            Entry::Folder(inner) => cases.extend(inner.cases()),
            Entry::Case(case) => cases.push(case),
        }
    }
    let count = cases.iter().filter(|case| !case.is_static()).count();
    ensure!(
        count == 0 || group.members.is_empty(),
        "{settings}: `secret` holds both groups and loose cases"
    );
    let shared = max_score.map(|most| most - static_score.unwrap_or(0.0));
    let is_negative = shared.is_some_and(|points| points < 0.0);
    ensure!(!is_negative, "{settings}: static_validation_score is above max_score");
    for case in cases {
        let most = match group.aggregate {
            Aggregate::AllOrNothing => Some(0.0),
            _ if case.is_static() => static_score.or(Some(0.0)),
            Aggregate::Sum => shared.map(|points| points / count as f64),
            _ => max_score,
        };
        set_worth(case, Some(Worth { most, allows_part: !is_pass_fail, ..Worth::up_to(0.0) }));
        group.members.push(case.as_member());
    }
    Ok(group)
}

/// The score is that of `secret`. The samples earn nothing.
pub(super) fn modern(data: &mut Folder) -> Result<Group> {
    let mut root = Group::new("", Vec::new());
    let mut sample = Group::new("sample", Vec::new()).worth(0.0, Aggregate::AllOrNothing);
    for entry in &mut data.entries {
        match entry {
            Entry::Folder(secret) if secret.name == "secret" => {
                let secret = modern_group(secret, false)?;
                root.max_score = secret.max_score;
                root.members.push(Member::Group(secret));
            }
            Entry::Folder(other) => {
                for case in other.cases() {
                    // The validator cannot tell a sample from other cases, and may score it.
                    set_worth(case, Some(Worth { is_measure: true, ..Worth::up_to(0.0) }));
                    sample.members.push(case.as_member());
                }
            }
            Entry::Case(_) => {}
        }
    }
    root.members.insert(0, Member::Group(sample));
    Ok(root)
}
