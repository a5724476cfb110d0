//! The cases and batches of a DMOJ problem, and how they are scored.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::manifest::{Level, Levels};
use super::programs::Bridged;
use crate::model::Limits;
use crate::model::scoring::{self, Aggregate, Group, Member, OnReject, Scoring, Worth};
use crate::problem::cases::naming;
use crate::problem::formats::package::{self, MOST_CASES};
use crate::problem::{Case, CaseSetup, Generation, Making};

const NOTHING: &str = "/dev/null";

/// What DMOJ lets differ between cases, and judge does not.
#[derive(Default)]
pub(super) struct Shared {
    /// If it is a program.
    pub checker: Option<Bridged>,
    pub is_binary: bool,
    pub output_limit: Option<u64>,
    pub symlinks: BTreeMap<String, String>,
}

pub(super) struct Reader<'a> {
    directory: &'a Path,
    archive: Option<&'a Path>,
    interactor: Option<&'a Bridged>,
    helper_limits: &'a mut Limits,
    cases: Vec<Case>,
    shared: Shared,
    names: HashSet<String>,
    /// The names of the batches, in order.
    batches: Vec<String>,
    /// The items that are worth nothing. Failing one ends the judging.
    gates: Vec<String>,
}

fn points_of(levels: Levels) -> Result<f64> {
    scoring::points(*levels.get(|level| &level.points).unwrap_or(&1.0)).context("points")
}

impl Shared {
    fn difference(&self, other: &Self) -> Option<&'static str> {
        let differences = [
            ("bridged checkers", self.checker != other.checker),
            ("binary_data", self.is_binary != other.is_binary),
            ("output_limit_length", self.output_limit != other.output_limit),
            ("symlinks", self.symlinks != other.symlinks),
        ];
        differences.into_iter().find_map(|(key, differs)| differs.then_some(key))
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        directory: &'a Path,
        archive: Option<&'a Path>,
        interactor: Option<&'a Bridged>,
        helper_limits: &'a mut Limits,
    ) -> Self {
        let (cases, shared, names, batches, gates) = Default::default();
        Self { directory, archive, interactor, helper_limits, cases, shared, names, batches, gates }
    }

    /// In the problem's directory, or else in its archive.
    fn file(&self, name: Option<&String>) -> Result<Option<PathBuf>> {
        let Some(name) = name else { return Ok(None) };
        let own = package::inside(self.directory, name)?;
        Ok(Some(self.archive.filter(|_| !own.exists()).map_or(own, |archive| archive.join(name))))
    }

    fn generation(&mut self, case: Levels) -> Result<Option<Generation>> {
        let Some(generator) = case.get(|level| &level.generator) else { return Ok(None) };
        let generator = generator.program();
        let arguments = case.get(|level| &level.generator_args).filter(|own| !own.0.is_empty());
        let stdin = self.file(case.get(|level| &level.generator_in))?;
        if case.get(|level| &level.input).is_some() {
            ensure!(
                arguments.is_none() && stdin.is_none(),
                "expected `in` or the generator's `generator_args` and `generator_in`, found both"
            );
            return Ok(None);
        }
        Ok(Some(Generation {
            sha256: None,
            program: generator.source(self.directory, self.helper_limits).context("generator")?,
            arguments: arguments.unwrap_or(&generator.args).0.clone(),
            stdin,
            file: None,
            prints_answer: case.get(|level| &level.answer).is_none(),
        }))
    }

    fn unique_name(&mut self, input: Option<&String>) -> String {
        let numbered = format!("case {}", self.cases.len() + 1);
        let of_input = input.map(|input| naming::case_name(Path::new(""), input.as_ref()));
        let mut name = of_input.unwrap_or(numbered.clone());
        if self.names.contains(&name) {
            name += &format!(" ({numbered})");
        }
        self.names.insert(name.clone());
        name
    }

    fn checker(&mut self, case: Levels, setup: &mut CaseSetup) -> Result<Option<Bridged>> {
        let stated = case.get(|level| &level.checker).filter(|_| self.interactor.is_none());
        let program = stated.map(|checker| checker.apply(setup)).transpose()?.flatten();
        program.map(|own| own.bridged(self.directory, false, self.helper_limits)).transpose()
    }

    fn add_case(&mut self, case: Levels, points: f64) -> Result<Member> {
        ensure!(self.cases.len() < MOST_CASES, "more than {MOST_CASES} cases");
        ensure!(case.0[0].mistaken_input.is_none(), "expected the key `in`, found `input`");
        ensure!(case.0[0].mistaken_answer.is_none(), "expected the key `out`, found `output`");
        let mut setup = CaseSetup { worth: Some(Worth::up_to(points)), ..CaseSetup::default() };
        let shared = Shared {
            checker: self.checker(case, &mut setup).context("checker")?,
            is_binary: case.get(|level| &level.binary_data) == Some(&true),
            output_limit: case.get(|level| &level.output_limit_length).copied(),
            symlinks: case.get(|level| &level.symlinks).cloned().unwrap_or_default(),
        };
        if let Some(key) = shared.difference(&self.shared).filter(|_| !self.cases.is_empty()) {
            bail!("cases with different {key} are not supported");
        }
        setup.checker_template =
            self.interactor.or(shared.checker.as_ref()).map(|program| program.template.clone());
        self.shared = shared;
        let input = case.get(|level| &level.input);
        let mut answer = self.file(case.get(|level| &level.answer))?;
        let generator = self.generation(case)?;
        if answer.is_none() && generator.is_none() {
            // An empty answer would pass any program that prints nothing.
            ensure!(
                setup.checker_template.is_some(),
                "{} has no answer: expected an `out` file, a generator or a bridged checker",
                input.map_or("the case", String::as_str)
            );
            answer = Some(NOTHING.into());
        }
        setup.making =
            generator.map(|generator| Making { generator: Some(generator), ..Making::default() });
        let (name, input) = (self.unique_name(input), self.file(input)?);
        self.cases.push(Case::new(name.clone(), input.unwrap_or(NOTHING.into()), answer, setup));
        Ok(Member::Case(name))
    }

    /// It earns the least that any of its cases does, out of the most that any is worth.
    fn add_batch(&mut self, batch: &Level, cases: &[Level], top: &Level) -> Result<Group> {
        let mut group = Group::new(format!("batch {}", self.batches.len() + 1), Vec::new());
        let mut worths = Vec::new();
        for (case, number) in cases.iter().zip(1..) {
            let place = || format!("batched: item {number}");
            ensure!(case.batched.is_none(), "{}: batches cannot nest", place());
            let levels = Levels(&[case, batch, top]);
            let points = points_of(levels).with_context(place)?;
            group.members.push(self.add_case(levels, points).with_context(place)?);
            worths.push(points);
        }
        let most = worths.iter().copied().fold(0.0, f64::max);
        ensure!(
            most == 0.0 || !worths.contains(&0.0),
            "a batch in which only some cases have 0 points is not supported"
        );
        for number in &batch.dependencies {
            let Some(earlier) = number.checked_sub(1).and_then(|at| self.batches.get(at)) else {
                bail!("dependencies: `{number}` is not an earlier batch");
            };
            // Skipping it would end the judging here, but not in DMOJ.
            ensure!(
                most > 0.0 || self.gates.contains(earlier),
                "dependencies: a batch with 0 points that needs one with more is not supported"
            );
            group.needs.push(earlier.clone());
        }
        self.batches.push(group.name.clone());
        let (aggregate, on_reject) = (Aggregate::Min, OnReject::Skip);
        Ok(Group { aggregate, on_reject, max_score: Some(most), ..group })
    }

    /// Returns it with its points.
    fn add_item(&mut self, item: &Level, top: &Level, is_pretest: bool) -> Result<(Member, f64)> {
        // DMOJ takes the points from a single pretest, but leaves those of a batch of them.
        let mut group = if let Some(cases) = &item.batched {
            self.add_batch(item, cases, top)?
        } else {
            let levels = Levels(&[item, top]);
            let points = if is_pretest { 0.0 } else { points_of(levels)? };
            let case = self.add_case(levels, points)?;
            if points > 0.0 && self.gates.is_empty() {
                return Ok((case, points));
            }
            let name = format!("case {}", self.cases.len());
            Group { max_score: Some(points), ..Group::new(name, vec![case]) }
        };
        let points = group.max_score.unwrap_or_default();
        group.needs.extend(self.gates.last().cloned());
        if points == 0.0 {
            self.gates.push(group.name.clone());
        }
        Ok((Member::Group(group), points))
    }

    pub(super) fn read(
        mut self,
        top: &Level,
        items: &[Level],
    ) -> Result<(Vec<Case>, Scoring, Shared)> {
        let (mut members, mut total) = (Vec::new(), 0.0);
        let lists = [
            ("pretest_test_cases", &top.pretest_test_cases[..], true),
            ("test_cases", items, false),
        ];
        for (key, list, is_pretest) in lists {
            for (item, number) in list.iter().zip(1..) {
                let added = self.add_item(item, top, is_pretest);
                let (member, points) = added.with_context(|| format!("{key}: item {number}"))?;
                members.push(member);
                total += points;
            }
        }
        Ok((self.cases, Scoring::sum(members, total), self.shared))
    }
}
