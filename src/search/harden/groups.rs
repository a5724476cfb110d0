//! The groups that can take a new case, each with its rules and the cases that it has.

use std::collections::HashSet;

use itertools::Itertools;

use crate::execute::Trial;
use crate::model::scoring::{self, Member};
use crate::problem::{Case, CaseSetup, Problem};
use crate::search::{Basis, Description};
use crate::shape::{Marker, Shape};

pub(super) struct Group {
    /// None stands for a problem without groups.
    pub name: Option<String>,
    pub setup: CaseSetup,
    /// The problem's, or a narrower one of its own.
    pub description: Option<Description>,
    pub marker: Option<Marker>,
    /// What the statement asks of it, and `setup` does not check.
    pub rules: Option<Shape>,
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

fn with_needed(first: &Listed, all: &[Listed]) -> HashSet<String> {
    let (mut open, mut seen, mut cases) =
        (vec![first], HashSet::from([first.name]), HashSet::new());
    while let Some(group) = open.pop() {
        cases.extend(group.cases.iter().map(|case| case.name.clone()));
        let needed = all.iter().filter(|other| group.needs.iter().any(|name| name == other.name));
        open.extend(needed.filter(|other| seen.insert(other.name)));
    }
    cases
}

impl Group {
    fn new(
        name: Option<&str>,
        setup: CaseSetup,
        description: Option<Description>,
        cases: HashSet<String>,
    ) -> Self {
        let marker = description
            .as_ref()
            .map(|own| Marker::new(&own.shape, matches!(own.basis, Basis::Stated)));
        Self { name: name.map(str::to_owned), setup, description, marker, rules: None, cases }
    }
}

/// What a group without rules of its own may hold is not known. Only the last is taken to hold anything.
pub(super) fn of(
    problem: &Problem,
    cases: &[Case],
    description: Option<&Description>,
) -> Vec<Group> {
    let all = listed(problem, cases);
    let Some(last) = all.last() else {
        let setup = Trial::generated(&problem.spec, b"", None).setup.clone();
        let names = cases.iter().map(|case| case.name.clone()).collect();
        return vec![Group::new(None, setup, description.cloned(), names)];
    };
    let open = |group: &Listed| {
        let (name, arguments) = (group.name, &group.setup.validator_arguments);
        let stated = group.setup.shapes.first().map(|shape| Description::stated(shape, Vec::new()));
        let told =
            description.and_then(|all| all.in_group(name.rsplit('/').next().unwrap_or(name)));
        let has_arguments = !arguments.general.is_empty() || !arguments.by_name.is_empty();
        let is_known = stated.is_some() || told.is_some() || has_arguments;
        let rules = told.as_ref().map(|own| own.shape.clone());
        let own = stated.or(told).or(description.cloned());
        (is_known || name == last.name).then(|| Group {
            rules,
            ..Group::new(Some(name), group.setup.clone(), own, with_needed(group, &all))
        })
    };
    all.iter().filter_map(open).collect()
}
