//! Works out what `stress` searches: whose inputs, of which shape, and whether up to the limits.

use anyhow::Result;

use super::description::described;
use super::turns::{self, Focus, Turn};
use super::{Description, Request};
use crate::problem::Maker;

/// What a search knows before it starts.
pub(super) struct Plan<'a> {
    pub turns: Vec<Turn<'a>>,
    /// Of the inputs of the first turn's group. A generator that the user names needs none.
    pub description: Option<Description>,
    pub knows_limits: bool,
}

impl<'a> Plan<'a> {
    pub(super) fn new(request: &Request<'a>, focus: &Focus) -> Result<Self> {
        let (spec, is_over) = (&request.problem.spec, || request.engine.cancel().is_requested());
        let describe = |stated| described(request, stated, None, &is_over);
        let is_own_group =
            |name: &&String| spec.group_tables.iter().all(|table| table.name != **name);
        if let Some(name) = focus.group.as_ref().filter(is_own_group)
            && let Some(description) =
                describe(spec.shape.as_deref())?.and_then(|all| all.in_group(name))
        {
            let knows_limits = description.at_the_limits(&request.brief.landmarks).is_some();
            let turns = vec![Turn { maker: None, ..Turn::of_problem(spec) }];
            return Ok(Self { turns, description: Some(description), knows_limits });
        }
        let turns = turns::plan(request, focus)?;
        let first = &turns[0];
        let is_generator_asked = matches!(first.maker, Some(Maker::Program { .. }))
            && (focus.is_maker_given || focus.arguments.is_some());
        let own_shapes = spec.shapes_of(&first.setup).filter(|_| focus.group.is_some());
        let stated = own_shapes.chain(spec.shape.as_deref()).next();
        let description = match is_generator_asked || matches!(first.maker, Some(Maker::BuiltIn)) {
            true => None,
            false => describe(stated)?,
        };
        let description = description
            .map(|all| focus.group.as_ref().and_then(|name| all.in_group(name)).unwrap_or(all));
        let knows_limits =
            description.iter().any(|own| own.at_the_limits(&request.brief.landmarks).is_some());
        Ok(Self { turns, description, knows_limits })
    }
}
