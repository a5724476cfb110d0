//! Makes inputs and their answers: with the built-in solver, or a generator and a reference.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::Engine;
use crate::execute::{Data, LimitedProgram, Referee, Trial};
use crate::model::Limits;
use crate::problem::Recipe;
use crate::program::{Program, Role};
use crate::solvers::{FULL_SIZE, Random};

const NO_GENERATOR: &str =
    "nothing makes inputs: give --generator SOURCE, or set `generator` in problem.toml";
const NO_REFERENCE: &str =
    "nothing gives the right answers: give --reference SOURCE, or set `reference` in problem.toml";

pub(crate) struct Jury<'a> {
    referee: &'a Referee<'a>,
    generator: Option<Program>,
    /// One for each of the problem's group tables.
    group_generators: Vec<Option<Program>>,
    reference: Option<LimitedProgram>,
    validators: Vec<Program>,
}

impl<'a> Jury<'a> {
    pub(crate) fn new(engine: &Engine, referee: &'a Referee<'a>) -> Result<Self> {
        let spec = referee.spec;
        let build = |what, role, path: &Option<PathBuf>| {
            path.as_ref().map(|path| engine.build_one(spec, what, role, path)).transpose()
        };
        let generator = build("generator", Role::Helper, &spec.generator)?;
        let of_groups = spec
            .group_tables
            .iter()
            .map(|table| build("generator", Role::Helper, &table.generator));
        let group_generators = of_groups.collect::<Result<_>>()?;
        // A reference is often a slow, plain method.
        let limits = Limits {
            time: spec.helper_limits.time.max(spec.limits.time),
            memory: spec.helper_limits.memory.max(spec.limits.memory),
            output: spec.limits.output,
        };
        let reference = build("reference", Role::Submission, &spec.reference)?
            .map(|program| LimitedProgram::new(program, spec, limits));
        Ok(Self { referee, generator, group_generators, reference, validators: Vec::new() })
    }

    /// A jury that can also [`validate`](Self::validate) what it generates.
    pub(crate) fn with_validators(engine: &Engine, referee: &'a Referee<'a>) -> Result<Self> {
        Ok(Self { validators: engine.gatekeepers(referee.spec)?, ..Self::new(engine, referee)? })
    }

    /// `name` is that of the case that it is to be, if it has one.
    pub(crate) fn validate(&self, input: &[u8], name: Option<&str>) -> Result<()> {
        let setup = name.map(|name| self.referee.spec.setup_for_name(name));
        let trial = Trial::generated(self.referee.spec, input, None);
        let trial = Trial { setup: setup.as_ref().unwrap_or(trial.setup), ..trial };
        for validator in &self.validators {
            if let Some(objection) = self.referee.objection(validator, &trial, false)? {
                bail!("{}", objection.message);
            }
        }
        Ok(())
    }

    pub(crate) fn has_generator_program(&self) -> bool {
        self.generator.is_some()
    }

    pub(crate) fn can_answer(&self) -> bool {
        self.referee.task.has_plain_answers()
            && (self.reference.is_some() || self.referee.spec.solver.is_some())
    }

    /// Whether a submission can be judged only against the right answer.
    pub(crate) fn needs_answers(&self) -> bool {
        self.referee.spec.needs_answers() || self.can_answer()
    }

    /// Fails unless it can both make inputs and tell whether a submission is right.
    pub(crate) fn check_is_complete(&self) -> Result<()> {
        ensure!(self.referee.spec.inputs.is_some() || self.generator.is_some(), NO_GENERATOR);
        ensure!(self.can_answer() || !self.referee.spec.needs_answers(), NO_REFERENCE);
        Ok(())
    }

    /// A program gets `seed + index` and `arguments`. A built-in generator gets `size`.
    pub(crate) fn input(
        &self,
        seed: u64,
        index: u64,
        size: u32,
        arguments: &[String],
    ) -> Result<Vec<u8>> {
        match (&self.generator, &self.referee.spec.inputs) {
            (Some(program), _) => {
                self.referee.generate(program, seed.wrapping_add(index), arguments)
            }
            (None, Some(inputs)) => {
                Ok(inputs.generate(&mut Random::new(seed, index), size).canonical().into_bytes())
            }
            (None, None) => bail!(NO_GENERATOR),
        }
    }

    /// The input of a recipe's case, by the generator of its group if that has one.
    pub(crate) fn input_of(&self, recipe: &Recipe, name: &str, seed: u64) -> Result<Vec<u8>> {
        let tables = self.referee.spec.group_tables.iter().zip(&self.group_generators);
        let mut own = tables.filter(|(table, _)| table.holds(name));
        let group =
            own.find(|(table, program)| program.is_some() || !table.generator_args.is_empty());
        let arguments =
            [group.map_or(&[][..], |(table, _)| &table.generator_args), &recipe.args].concat();
        match group.and_then(|(_, program)| program.as_ref()) {
            Some(program) => self.referee.generate(program, seed, &arguments),
            None => self.input(seed, 0, recipe.size.unwrap_or(FULL_SIZE), &arguments),
        }
    }

    pub(crate) fn answer(&self, input: Data) -> Result<Vec<u8>> {
        self.answer_to(&Trial { input, ..Trial::generated(self.referee.spec, b"", None) })
    }

    pub(crate) fn answer_to(&self, trial: &Trial) -> Result<Vec<u8>> {
        let spec = self.referee.spec;
        match (&self.reference, spec.solver) {
            (Some(reference), _) => self.referee.output_of(reference, trial),
            (None, Some(solver)) => {
                let text = trial.input.read_for(&*solver.inputs(), spec.raw)?;
                Ok(solver.answer(&text).with_context(|| trial.input.name())?.into_bytes())
            }
            (None, None) => bail!(NO_REFERENCE),
        }
    }
}
