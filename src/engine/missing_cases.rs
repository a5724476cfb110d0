//! Makes the cases that a package describes but does not hold. They go into the cache, so nothing
//! is written inside the package.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;

use super::Engine;
use super::jury::Jury;
use crate::cache::{Build, Pin};
use crate::execute::{PRINTED_ANSWER, PRINTED_INPUT, Referee, Trial};
use crate::files;
use crate::problem::{Case, Generation, Problem, Spec};
use crate::source::{Reach, Role, Source};

fn generation_of(case: &Case) -> Option<&Generation> {
    case.setup.as_ref()?.making.as_ref()?.generator.as_ref()
}

fn needs_answer(case: &Case) -> bool {
    case.fault.is_none()
        && case
            .setup
            .as_ref()
            .and_then(|setup| setup.making.as_ref())
            .is_some_and(|making| making.needs_answer)
}

/// One run of a generator may write the inputs of several cases.
fn command_of(generation: &Generation) -> Generation {
    Generation { file: None, ..generation.clone() }
}

fn check_published(made: &Path, sha256: Option<&String>, role: &str, maker: &Path) -> Result<()> {
    let Some(wanted) = sha256 else { return Ok(()) };
    ensure!(
        files::sha256(files::open(made)?)? == *wanted,
        "what the {role} {} prints differs from its hash in hash.json",
        maker.display()
    );
    Ok(())
}

fn take_generated(case: &mut Case, generation: &Generation, folder: &Path) -> Result<()> {
    let input = folder.join(generation.file.as_deref().unwrap_or(PRINTED_INPUT));
    let is_made = input.symlink_metadata().is_ok_and(|meta| meta.is_file());
    ensure!(
        is_made,
        "the generator {} did not write {}",
        generation.program.display(),
        files::file_name(&input)
    );
    case.input = input;
    if generation.prints_answer {
        let answer = folder.join(PRINTED_ANSWER);
        let is_empty = |path: &Path| path.metadata().is_ok_and(|meta| meta.len() == 0);
        // Any program that does nothing would pass such a case.
        ensure!(
            !is_empty(&case.input) || !is_empty(&answer),
            "the generator {} printed nothing",
            generation.program.display()
        );
        case.answer = Some(answer);
    }
    Ok(())
}

impl Engine {
    /// Of a source and the libraries that it may import.
    fn source_hash(&self, spec: &Spec, path: &Path, role: Role) -> Result<blake3::Hash> {
        let (builder, source) = (self.builder()?, Source::new(path, &spec.build, role));
        let own = builder.contents(&source).with_context(|| files::cannot_read(path))?.hash;
        if source.own_rules().is_some() {
            return Ok(own);
        }
        let imported = Reach::of(&[source], &builder.languages).hash();
        Ok(blake3::keyed_hash(own.as_bytes(), imported.as_bytes()))
    }

    /// The folder of each command's files, or why there is none.
    fn generate_all(
        &self,
        referee: &Referee,
        problem: &Problem,
    ) -> Result<HashMap<Generation, Result<Build, String>>> {
        let (spec, builder) = (&problem.spec, self.builder()?);
        let commands: std::collections::HashSet<_> =
            problem.cases.iter().filter_map(generation_of).map(command_of).collect();
        let commands = Vec::from_iter(commands);
        let paths = commands.iter().map(|command| command.program.clone());
        let paths: Vec<_> = paths.sorted().dedup().collect();
        let mut programs = HashMap::new();
        for (path, built) in paths.iter().zip(self.build_helpers(spec, "generator", &paths)?) {
            programs.insert(path, (built, self.source_hash(spec, path, Role::Helper)?));
        }
        let made =
            self.map(&format!("generating the tests of {}", problem.name), &commands, |command| {
                let Generation { program, arguments, stdin, prints_answer, sha256, file: _ } =
                    command;
                let (generator, hash) = &programs[program];
                let given =
                    stdin.as_ref().map(|path| files::content_hash(path, true)).transpose()?;
                let key = blake3::hash(
                    format!("input {hash} {arguments:?} {given:?} {prints_answer} {sha256:?}")
                        .as_bytes(),
                );
                let make = || {
                    referee.generate_files(generator, command, |folder| {
                        check_published(
                            &folder.join(PRINTED_INPUT),
                            sha256.as_ref(),
                            "generator",
                            program,
                        )?;
                        builder.cache.store_data(key, folder)
                    })
                };
                builder.cache.find_data(key).map_or_else(make, Ok)
            })?;
        let made = made.into_iter().map(|folder| folder.map_err(|error| format!("{error:#}")));
        Ok(commands.iter().cloned().zip(made).collect())
    }

    /// The folder with the answer of each case that needs one made.
    fn answer_all(
        &self,
        referee: &Referee,
        problem: &Problem,
        cases: &[Case],
    ) -> Result<Vec<Option<Result<Build>>>> {
        let (spec, builder) = (&problem.spec, self.builder()?);
        let Some(reference) = spec.reference.as_ref().filter(|_| cases.iter().any(needs_answer))
        else {
            return Ok(Vec::new());
        };
        let interactor = spec
            .task
            .interactor()
            .map(|path| self.source_hash(spec, path, Role::Helper))
            .transpose()?;
        let programs = format!(
            "{} {interactor:?} {:?} {}",
            self.source_hash(spec, reference, Role::Submission)?,
            spec.build.files,
            spec.raw
        );
        let jury = Jury::new(self, referee)?;
        let answer = |case: &Case| {
            let sha256 = case.published().map(|(_, answer)| answer);
            let input = files::content_hash(&case.input, true)?;
            let key = blake3::hash(format!("answer {programs} {input} {sha256:?}").as_bytes());
            let make = || {
                let folder = files::private_directory()?;
                std::fs::write(
                    folder.path().join(PRINTED_ANSWER),
                    jury.answer_to(&Trial::of(spec, case))?,
                )?;
                check_published(
                    &folder.path().join(PRINTED_ANSWER),
                    sha256,
                    "reference",
                    reference,
                )?;
                builder.cache.store_data(key, folder.path())
            };
            builder.cache.find_data(key).map_or_else(make, Ok)
        };
        self.map(&format!("making the answers of {}", problem.name), cases, |case| {
            needs_answer(case).then(|| answer(case))
        })
    }

    fn with_made_data(&self, problem: &Problem) -> Result<(Vec<Case>, Vec<Pin>)> {
        let (referee, mut cases) = (self.referee(problem)?, problem.cases.clone());
        let folders = self.generate_all(&referee, problem)?;
        for (case, generation) in cases.iter_mut().zip(problem.cases.iter().map(generation_of)) {
            let Some(generation) = generation else { continue };
            let folder = folders[&command_of(generation)].as_ref().map_err(|why| anyhow!("{why}"));
            if let Err(error) =
                folder.and_then(|folder| take_generated(case, generation, &folder.path))
            {
                case.fault = Some(format!("{error:#}").into());
            }
        }
        let mut pins: Vec<_> = folders.into_values().flatten().map(|folder| folder.pin).collect();
        let answers = self.answer_all(&referee, problem, &cases)?;
        for (case, answer) in cases.iter_mut().zip(answers) {
            match answer {
                Some(Ok(folder)) => {
                    case.answer = Some(folder.path.join(PRINTED_ANSWER));
                    pins.push(folder.pin);
                }
                Some(Err(error)) => case.fault = Some(format!("{error:#}").into()),
                None => {}
            }
        }
        Ok((cases, pins))
    }

    /// A case that cannot be made gets a fault. Only a cancellation is an error.
    pub(crate) fn make_missing_data(&self, problem: &mut Problem) -> Result<()> {
        if std::mem::take(&mut problem.lacks_data)
            && problem.cases.iter().any(|case| generation_of(case).is_some() || needs_answer(case))
        {
            match self.with_made_data(problem) {
                Ok((cases, pins)) => {
                    problem.cases = cases;
                    problem.made_data = pins;
                }
                Err(error) => problem.refusal = Some(format!("{error:#}")),
            }
        }
        self.cancel().check()
    }
}
