//! Makes inputs and their answers: with the built-in solver, or a generator or shape and a reference.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::Engine;
use crate::build::program::Program;
use crate::execute::{Data, LimitedProgram, Objection, Referee, Trial};
use crate::model::{Limits, Random};
use crate::problem::Recipe;
use crate::solvers::FULL_SIZE;
use crate::source::Role;

const NO_GENERATOR: &str =
    "nothing makes inputs: give --generator SOURCE, or set `generator` or `shape` in problem.toml";
const NO_REFERENCE: &str =
    "nothing gives the right answers: give --reference SOURCE, or set `reference` in problem.toml";

pub(crate) struct Jury<'a> {
    referee: &'a Referee<'a>,
    generator: Option<Program>,
    /// One for each of the problem's group tables.
    group_generators: Vec<Option<Program>>,
    pub reference: Option<LimitedProgram>,
    pub validators: Vec<Program>,
}

impl<'a> Jury<'a> {
    pub(crate) fn new(engine: &Engine, referee: &'a Referee<'a>) -> Result<Self> {
        let spec = referee.spec;
        let build = |path: &Option<PathBuf>| {
            path.as_ref()
                .map(|path| engine.build_one(spec, "generator", Role::Helper, path))
                .transpose()
        };
        let generator = build(&spec.generator)?;
        let of_groups = spec.group_tables.iter().map(|table| build(&table.generator));
        let group_generators = of_groups.collect::<Result<_>>()?;
        Ok(Self { generator, group_generators, ..Self::without_generators(engine, referee)? })
    }

    pub(crate) fn without_generators(engine: &Engine, referee: &'a Referee<'a>) -> Result<Self> {
        let spec = referee.spec;
        // A reference is often a slow, plain method.
        let limits = Limits {
            time: spec.helper_limits.time.max(spec.limits.time),
            memory: spec.helper_limits.memory.max(spec.limits.memory),
            output: spec.limits.output,
        };
        let build = |path: &PathBuf| engine.build_one(spec, "reference", Role::Submission, path);
        let reference = spec.reference.as_ref().map(build).transpose()?;
        Ok(Self {
            referee,
            generator: None,
            group_generators: Vec::new(),
            reference: reference.map(|program| LimitedProgram::new(program, spec, limits)),
            validators: Vec::new(),
        })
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
        self.objection(&trial)?.map_or(Ok(()), |objection| bail!("{}", objection.message))
    }

    /// What the stated shape, or else the first validator, has against an input.
    pub(crate) fn objection(&self, trial: &Trial) -> Result<Option<Objection>> {
        let mut objection = self.referee.misfit(trial)?;
        for validator in &self.validators {
            if objection.is_none() {
                objection = self.referee.objection(validator, trial, false)?;
            }
        }
        Ok(objection)
    }

    /// Whether anything but a guess tells a valid input.
    pub(crate) fn can_validate(&self) -> bool {
        let spec = self.referee.spec;
        !self.validators.is_empty() || spec.shape.is_some() || spec.solver.is_some()
    }

    pub(crate) fn generators(&self) -> Vec<&Program> {
        self.generator.iter().chain(self.group_generators.iter().flatten()).collect()
    }

    pub(crate) fn has_generator_program(&self) -> bool {
        self.generator.is_some()
    }

    pub(crate) fn can_answer(&self) -> bool {
        self.referee.task.has_plain_answers()
            && (self.reference.is_some() || self.referee.spec.solver.is_some())
    }

    /// A program gets `seed + index` and `arguments`. A shape or a built-in generator gets `size`.
    pub(crate) fn input(
        &self,
        seed: u64,
        index: u64,
        size: u32,
        arguments: &[String],
    ) -> Result<Vec<u8>> {
        let (spec, random) = (self.referee.spec, &mut Random::new(seed, index));
        match (&self.generator, &spec.shape, &spec.solver) {
            (Some(program), ..) => {
                let arguments = [&spec.generator_args, arguments].concat();
                self.referee.generate(program, seed.wrapping_add(index), &arguments)
            }
            (_, Some(shape), _) => shape.generate(random, size),
            (.., Some(solver)) => Ok(solver.generate(random, size).canonical().into_bytes()),
            _ => bail!(NO_GENERATOR),
        }
    }

    /// The input of a recipe's case, by the generator of the first of its groups that has one.
    pub(crate) fn input_of(&self, recipe: &Recipe, name: &str, seed: u64) -> Result<Vec<u8>> {
        let tables = self.referee.spec.group_tables.iter().zip(&self.group_generators);
        let mut own = tables.filter(|(table, _)| table.holds(name));
        let with_generator = own.clone().find(|(_, program)| program.is_some());
        let group =
            with_generator.or_else(|| own.find(|(table, _)| !table.generator_args.is_empty()));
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
                let text = trial.input.read_for(solver, spec.raw)?;
                Ok(solver.answer(&text).with_context(|| trial.input.name())?.into_bytes())
            }
            (None, None) => bail!(NO_REFERENCE),
        }
    }
}
