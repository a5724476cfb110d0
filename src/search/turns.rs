//! Divides a search among a problem's generators and shapes, each under its group's rules.

use anyhow::{Context, Result};

use super::Request;
use crate::engine::Jury;
use crate::execute::Trial;
use crate::model::text;
use crate::problem::{CaseSetup, GroupTable, Maker, Recipe, Spec};

/// So many inputs show whether the problem's own generator and validator work outside a group.
const TRIED_INPUTS: u64 = 5;

/// Which inputs the user has asked for.
pub(crate) struct Focus {
    pub group: Option<String>,
    /// A flag names the generator or the shape, so that no group's is used.
    pub is_maker_given: bool,
    /// A flag's, in place of all others.
    pub arguments: Option<Vec<String>>,
}

/// One part of a search.
pub(super) struct Turn<'a> {
    pub group: Option<&'a str>,
    /// Without one, a shape is inferred from the cases.
    pub maker: Option<Maker<'a>>,
    pub setup: CaseSetup,
    /// The user did not ask for it, so the reference need not suit it.
    pub is_optional: bool,
}

impl<'a> Turn<'a> {
    pub(super) fn of_problem(spec: &'a Spec) -> Self {
        let setup = Trial::generated(spec, b"", None).setup.clone();
        Self { group: None, maker: spec.maker(None, None), setup, is_optional: false }
    }

    fn of_group(spec: &'a Spec, group: &'a GroupTable) -> Self {
        let (maker, setup) = (spec.maker(Some(group), None), spec.setup_in(&[group], None));
        Self { group: Some(&group.name), maker, setup, is_optional: false }
    }

    fn of_recipe(spec: &'a Spec, recipe: &'a Recipe, group: Option<&'a GroupTable>) -> Self {
        let name = recipe.first_name();
        let (maker, setup) = (spec.maker_of_case(recipe, &name), spec.setup_for_name(&name));
        Self { group: group.map(|group| &*group.name), maker, setup, is_optional: false }
    }

    /// A generator or a validator may need the arguments that only a group or a table gives.
    fn works(&self, request: &Request) -> Result<bool> {
        let Some(maker) = &self.maker else { return Ok(false) };
        let referee = request.engine.referee(request.problem)?;
        let jury = Jury::with_validators(request.engine, &referee)?;
        Ok((0..TRIED_INPUTS).any(|index| {
            let input = jury.input(maker, request.seed, index, 1 + index as u32);
            input.and_then(|input| jury.validate(&input, None)).is_ok()
        }))
    }
}

/// A group's tables stand for the group, since they may add arguments that are needed.
fn turns_in<'a>(spec: &'a Spec, group: Option<&'a GroupTable>) -> Vec<Turn<'a>> {
    let is_in_it = |recipe: &&Recipe| {
        let name = recipe.first_name();
        match group {
            Some(group) => group.holds(&name),
            None => !spec.group_tables.iter().any(|group| group.holds(&name)),
        }
    };
    let recipes = spec.recipes.iter().filter(is_in_it);
    let mut turns: Vec<_> = recipes.map(|recipe| Turn::of_recipe(spec, recipe, group)).collect();
    if turns.is_empty() {
        turns.extend(group.map(|group| Turn::of_group(spec, group)));
    }
    turns
}

fn without_repeats(turns: Vec<Turn>) -> Vec<Turn> {
    let mut kept: Vec<Turn> = Vec::new();
    for turn in turns {
        if !kept.iter().any(|earlier| earlier.maker == turn.maker) {
            kept.push(turn);
        }
    }
    kept
}

fn all_turns<'a>(request: &Request<'a>) -> Result<Vec<Turn<'a>>> {
    let spec = &request.problem.spec;
    let groups = spec.group_tables.iter().map(Some).chain([None]);
    let others = groups.flat_map(|group| turns_in(spec, group)).filter(|turn| turn.maker.is_some());
    let mut turns: Vec<_> = others.map(|turn| Turn { is_optional: true, ..turn }).collect();
    let own = Turn::of_problem(spec);
    if turns.is_empty() || own.works(request)? {
        turns.insert(0, own);
    }
    Ok(without_repeats(turns))
}

pub(super) fn plan<'a>(request: &Request<'a>, focus: &Focus) -> Result<Vec<Turn<'a>>> {
    let (problem, spec) = (request.problem, &request.problem.spec);
    let Some(name) = &focus.group else {
        let is_given = focus.is_maker_given || focus.arguments.is_some();
        return if is_given { Ok(vec![Turn::of_problem(spec)]) } else { all_turns(request) };
    };
    let group = spec.group_tables.iter().find(|group| group.name == *name).with_context(|| {
        let hint = text::suggestion(name, spec.group_tables.iter().map(|group| &*group.name));
        format!("{} has no [[group]] `{name}`{hint}", problem.name)
    })?;
    if !focus.is_maker_given && focus.arguments.is_none() {
        return Ok(without_repeats(turns_in(spec, Some(group))));
    }
    let mut turn = Turn::of_group(spec, group);
    if focus.is_maker_given {
        turn.maker = spec.maker(None, None);
    } else if let Some(Maker::Program { arguments, .. }) = &mut turn.maker {
        *arguments = focus.arguments.clone().unwrap_or_default();
    }
    Ok(vec![turn])
}
