//! CMS's score types: stated in `task.yaml`, or following from `gen/GEN`.

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;

use super::plan::Subtask;
use crate::model::scoring::{self, Aggregate, Group, Member, Scoring};
use crate::problem::Case;
use crate::problem::formats::yaml::{Table, Value};

fn members<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Vec<Member> {
    cases.into_iter().map(Case::as_member).collect()
}

fn of_groups(groups: Vec<Group>) -> Scoring {
    let total = groups.iter().map(|group| group.weight).sum();
    Scoring::sum(groups.into_iter().map(Member::Group).collect(), total)
}

fn equal_shares(cases: &[Case], total: f64) -> Scoring {
    let root = Group::new("", members(cases)).worth(scoring::rounded(total), Aggregate::Average);
    Scoring { root, is_minimised: false }
}

fn of_plan(subtasks: &[Subtask], mut cases: &[Case]) -> Scoring {
    let mut groups: Vec<Group> = Vec::new();
    for (subtask, number) in subtasks.iter().zip(1..) {
        let name = subtask.name.clone().unwrap_or(format!("subtask {number}"));
        let own = cases.split_off(..subtask.count).unwrap_or_default();
        let mut group = Group::new(name, members(own)).worth(subtask.points, Aggregate::Min);
        group.needs = match subtask.needs.iter().any(|name| name == "*") {
            true => groups.iter().map(|earlier| earlier.name.clone()).collect(),
            false => subtask.needs.clone(),
        };
        groups.push(group);
    }
    of_groups(groups)
}

/// Each item is the points, then a count of cases or a pattern for their numbers, then a threshold.
fn stated_groups(kind: &str, items: &[Value], cases: &[Case]) -> Result<Scoring> {
    let (mut groups, mut rest) = (Vec::new(), cases);
    for (item, number) in items.iter().zip(1..) {
        let Value::List(parts) = item else { bail!("item {number}: expected points and cases") };
        let part = |at: usize| {
            let text = parts.get(at).and_then(Value::text);
            text.with_context(|| format!("item {number} is too short"))
        };
        let real = |at: usize| {
            part(at)?.parse::<f64>().with_context(|| format!("item {number}: expected a number"))
        };
        let own = match part(1)?.parse::<usize>() {
            Ok(count) => {
                let too_many = || format!("item {number} has more cases than are left");
                members(rest.split_off(..count).with_context(too_many)?)
            }
            Err(_) => {
                let pattern = Regex::new(&format!("^(?:{})", part(1)?));
                let pattern = pattern.with_context(|| format!("item {number}"))?;
                let places = (0..cases.len()).filter(|at| pattern.is_match(&format!("{at:03}")));
                members(places.map(|at| &cases[at]))
            }
        };
        let aggregate = match kind {
            "GroupMin" => Aggregate::Min,
            "GroupMul" => Aggregate::Product,
            _ => Aggregate::Threshold(real(2)?),
        };
        let points = scoring::points(real(0)?)?;
        groups.push(Group::new(format!("subtask {number}"), own).worth(points, aggregate));
    }
    Ok(of_groups(groups))
}

pub(super) fn read(manifest: &Table, subtasks: &[Subtask], cases: &[Case]) -> Result<Scoring> {
    const PARAMETERS: &str = "score_type_parameters";
    match (manifest.text("score_type")?, manifest.get(PARAMETERS)) {
        (Some("Sum"), Some(_)) => {
            let each = manifest.parsed(PARAMETERS, scoring::points)?.unwrap_or_default();
            Ok(equal_shares(cases, each * cases.len() as f64))
        }
        (Some(kind @ ("GroupMin" | "GroupMul" | "GroupThreshold")), Some(Value::List(items))) => {
            stated_groups(kind, items, cases).with_context(|| format!("{manifest}: {PARAMETERS}"))
        }
        (Some(kind), Some(_)) => {
            bail!("{manifest}: judge cannot score `{kind}` with these {PARAMETERS}")
        }
        _ if subtasks.is_empty() => Ok(equal_shares(
            cases,
            manifest.parsed("total_value", scoring::points)?.unwrap_or(100.0),
        )),
        _ => {
            let planned: usize = subtasks.iter().map(|subtask| subtask.count).sum();
            let count = cases.len();
            ensure!(
                planned == count,
                "{manifest}: n_input is {count}, but gen/GEN has {planned} cases"
            );
            Ok(of_plan(subtasks, cases))
        }
    }
}
