//! The groups that can take a new case, each with its rules and the cases that it has.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::group_bounds;
use crate::execute::Trial;
use crate::model::scoring::{self, Member};
use crate::problem::{Case, CaseSetup, Problem};
use crate::search::input_tester::Tester;
use crate::search::{Basis, Description};
use crate::shape::{Marker, Shape};

#[derive(Default)]
pub(super) struct Group {
    /// None stands for a problem without groups.
    pub name: Option<String>,
    pub setup: CaseSetup,
    /// The problem's, or a narrower one of its own.
    pub description: Option<Description>,
    pub marker: Option<Marker>,
    /// What the statement asks of it, and `setup` does not check.
    pub rules: Option<Shape>,
    /// The names of those that it needs, directly or not.
    pub needs: HashSet<String>,
    /// By name, with those of the groups that it needs.
    pub cases: HashSet<String>,
}

/// A group as the problem's format has it.
struct Listed<'a> {
    name: &'a str,
    setup: CaseSetup,
    needs: &'a [String],
    cases: Vec<&'a Case>,
}

fn innermost<'a>(group: &'a scoring::Group, found: &mut Vec<&'a scoring::Group>) {
    for member in &group.members {
        if let Member::Group(inner) = member {
            match inner.members.iter().any(|own| matches!(own, Member::Group(_))) {
                true => innermost(inner, found),
                false => found.push(inner),
            }
        }
    }
}

fn listed<'a>(problem: &'a Problem, cases: &'a [Case]) -> Vec<Listed<'a>> {
    let (spec, mut scored) = (&problem.spec, Vec::new());
    spec.scoring.iter().for_each(|scoring| innermost(&scoring.root, &mut scored));
    let of_tables = spec.group_tables.iter().map(|table| Listed {
        name: &table.name,
        setup: spec.setup_in(&[table], None),
        needs: &table.needs,
        cases: cases.iter().filter(|case| table.holds(&case.name)).collect(),
    });
    let of_packages = scored.into_iter().filter_map(|group| {
        let holds = |case: &&Case| {
            group.members.iter().any(|own| matches!(own, Member::Case(name) if *name == case.name))
        };
        let cases = cases.iter().filter(holds).collect_vec();
        let setup = CaseSetup { making: None, ..spec.setup_of(cases.first()?).clone() };
        Some(Listed { name: &group.name, setup, needs: &group.needs, cases })
    });
    let is_shown = |case: &&Case| spec.setup_of(case).is_sample(&case.name);
    let all = of_tables.chain(of_packages);
    all.filter(|group| group.cases.is_empty() || !group.cases.iter().all(is_shown)).collect()
}

/// The names of the groups that it needs, and of its cases and theirs.
fn with_needed(first: &Listed, all: &[Listed]) -> (HashSet<String>, HashSet<String>) {
    let (mut open, mut seen, mut cases) =
        (vec![first], HashSet::from([first.name]), HashSet::new());
    while let Some(group) = open.pop() {
        cases.extend(group.cases.iter().map(|case| case.name.clone()));
        let needed = all.iter().filter(|other| group.needs.iter().any(|name| name == other.name));
        open.extend(needed.filter(|other| seen.insert(other.name)));
    }
    (seen.into_iter().filter(|name| *name != first.name).map(str::to_owned).collect(), cases)
}

impl Group {
    fn describe(&mut self, description: Option<Description>) {
        self.marker = description
            .as_ref()
            .map(|own| Marker::new(&own.shape, matches!(own.basis, Basis::Stated)));
        self.description = description;
    }
}

/// That of the last group, which is taken to hold the most.
pub(super) fn widest_setup(problem: &Problem, cases: &[Case]) -> CaseSetup {
    let last = listed(problem, cases).pop().map(|group| group.setup);
    last.unwrap_or_else(|| Trial::generated(&problem.spec, b"", None).setup.clone())
}

/// Those whose rules are known. The last one may have none, and then holds any valid input.
pub(super) fn of(
    tester: &Tester,
    cases: &[Case],
    description: Option<&Description>,
) -> Result<Vec<Group>> {
    let problem = tester.request.problem;
    let all = listed(problem, cases);
    let Some(last) = all.last() else {
        let (setup, cases) =
            (widest_setup(problem, cases), cases.iter().map(|case| case.name.clone()).collect());
        let mut whole = Group { setup, cases, ..Group::default() };
        whole.describe(description.cloned());
        return Ok(vec![whole]);
    };
    let open = |listed: &Listed| {
        let (name, arguments) = (listed.name, &listed.setup.validator_arguments);
        let stated =
            listed.setup.shapes.first().map(|shape| Description::stated(shape, Vec::new()));
        let told =
            description.and_then(|all| all.in_group(name.rsplit('/').next().unwrap_or(name)));
        let unread =
            told.as_ref().and_then(|own| own.unread().get(description?.unread().len()).cloned());
        let has_arguments = !(tester.jury.validators.is_empty()
            || arguments.general.is_empty() && arguments.by_name.is_empty());
        let is_checked = stated.is_some() || has_arguments;
        match unread {
            Some(row) if !is_checked => {
                return Err(format!(
                    "the group {name} gets no cases, since its row in the statement was not read: {row}"
                ));
            }
            None if !is_checked && told.is_none() && name != last.name => {
                return Err(format!(
                    "the group {name} gets no cases, since its rules are not known: give it a shape, or arguments for the validator"
                ));
            }
            _ => {}
        }
        let (needs, cases) = with_needed(listed, &all);
        let rules = told.as_ref().map(|own| own.shape.clone());
        let mut group = Group {
            name: Some(name.into()),
            setup: listed.setup.clone(),
            rules,
            needs,
            cases,
            ..Group::default()
        };
        let by_arguments = || {
            description.map(|all| Description {
                shape: group_bounds::narrowed(tester, &group.setup, &all.shape),
                ..all.clone()
            })
        };
        let own = stated.or(told).or_else(by_arguments);
        group.describe(own);
        Ok(group)
    };
    let (groups, closed): (Vec<_>, Vec<_>) =
        tester.engine.map("reading the groups", &all, open)?.into_iter().partition_result();
    ensure!(!groups.is_empty(), "{}", closed.join("\n"));
    closed.iter().for_each(|why| tester.engine.warn(why));
    Ok(groups)
}
