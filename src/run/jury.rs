//! Makes inputs and their answers: with the built-in solver, or a generator and a reference.

use anyhow::{Context, Result, bail, ensure};

use super::Session;
use crate::execute::{Data, Entrant, Referee, Trial};
use crate::model::Limits;
use crate::program::{Program, Role};
use crate::solvers::Random;

const NO_GENERATOR: &str =
    "nothing makes inputs: give --generator SOURCE, or set `generator` in problem.toml";
const NO_REFERENCE: &str =
    "nothing gives the right answers: give --reference SOURCE, or set `reference` in problem.toml";

pub(crate) struct Jury<'a> {
    referee: &'a Referee<'a>,
    generator: Option<Program>,
    reference: Option<Entrant>,
    validators: Vec<Program>,
}

impl<'a> Jury<'a> {
    pub(crate) fn new(session: &Session, referee: &'a Referee<'a>) -> Result<Self> {
        let problem = referee.problem;
        let generator = problem.generator.iter().map(|path| ("generator", path, Role::Helper));
        let reference = problem.reference.iter().map(|path| ("reference", path, Role::Submission));
        let mut built =
            session.build_own(problem, &generator.chain(reference).collect::<Vec<_>>())?;
        // A reference is often a slow, plain method.
        let limits = Limits {
            time: problem.helper_limits.time.max(problem.limits.time),
            memory: problem.helper_limits.memory.max(problem.limits.memory),
            output: problem.limits.output,
        };
        let reference = built
            .pop_if(|_| problem.reference.is_some())
            .map(|program| Entrant::new(program, problem, limits));
        Ok(Self { referee, generator: built.pop(), reference, validators: Vec::new() })
    }

    /// A jury that can also [`validate`](Self::validate) what it generates.
    pub(crate) fn with_validators(session: &Session, referee: &'a Referee<'a>) -> Result<Self> {
        Ok(Self {
            validators: session.gatekeepers(referee.problem)?,
            ..Self::new(session, referee)?
        })
    }

    pub(crate) fn validate(&self, input: &[u8]) -> Result<()> {
        let trial = Trial::generated(self.referee.problem, input, None);
        for validator in &self.validators {
            if let Some(objection) = self.referee.objection(validator, &trial, false)? {
                bail!("{objection}");
            }
        }
        Ok(())
    }

    pub(crate) fn has_generator_program(&self) -> bool {
        self.generator.is_some()
    }

    pub(crate) fn can_answer(&self) -> bool {
        self.referee.interactor.is_none()
            && (self.reference.is_some() || self.referee.problem.solver.is_some())
    }

    /// Fails unless it can both make inputs and tell whether a submission is right.
    pub(crate) fn check_is_complete(&self) -> Result<()> {
        let has_solver = self.referee.problem.solver.is_some();
        ensure!(has_solver || self.generator.is_some(), NO_GENERATOR);
        ensure!(self.can_answer() || self.referee.interactor.is_some(), NO_REFERENCE);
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
        match (&self.generator, self.referee.problem.solver) {
            (Some(program), _) => {
                self.referee.generate(program, seed.wrapping_add(index), arguments)
            }
            (None, Some(solver)) => {
                Ok(solver.generate(&mut Random::new(seed, index), size).canonical().into_bytes())
            }
            (None, None) => bail!(NO_GENERATOR),
        }
    }

    pub(crate) fn answer(&self, input: Data) -> Result<Vec<u8>> {
        let problem = self.referee.problem;
        match (&self.reference, problem.solver) {
            (Some(reference), _) => self
                .referee
                .output_of(reference, &Trial { input, ..Trial::generated(problem, b"", None) }),
            (None, Some(solver)) => {
                let instance = solver
                    .parse(&input.read_for(solver, problem.raw)?)
                    .with_context(|| input.name())?;
                Ok(instance.answer().into_bytes())
            }
            (None, None) => bail!(NO_REFERENCE),
        }
    }
}
