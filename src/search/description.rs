//! What is known of a problem's inputs, and from where: a stated shape, the statement, or the cases.

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;
use serde::Serialize;

use super::{Request, shapes};
use crate::model::{Bytes, text};
use crate::problem::{Case, Problem};
use crate::shape::{self, Drawer, Gaps, Landmarks, Shape, Statement};

/// A case of this size shows a problem's limits, however few there are.
const LARGE_CASE: usize = 2 << 10;

/// What the user has told about the inputs, besides the problem.
#[derive(Default)]
pub(crate) struct Brief {
    /// With its file's name.
    pub statement: Option<(String, Statement)>,
    /// Those of `--where`.
    pub facts: Vec<String>,
    /// Of the programs and the statement.
    pub landmarks: Landmarks,
    /// The statement allows several answers, and nothing checks them.
    pub lacks_checker: bool,
}

/// What vouches for an input.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Validity {
    /// All of the problem's validators, or the parser of a bundled problem.
    Validator,
    /// It fits the stated shape, or is an unchanged case or input of the generator.
    Stated,
    /// It keeps every constraint of the statement.
    Statement,
    /// It is like the inputs that were seen.
    Samples,
}

impl Validity {
    /// Of a case or a generator's input, unchanged.
    pub(super) fn of_given_input(self) -> Self {
        if self == Self::Validator { self } else { Self::Stated }
    }
}

#[derive(Clone)]
pub(crate) enum Basis {
    Stated,
    Statement { name: String, gaps: Gaps },
    Cases,
}

#[derive(Clone)]
pub(crate) struct Description {
    pub shape: Shape,
    pub basis: Basis,
    /// The inputs that it was checked on, the smallest first.
    pub inputs: Vec<Vec<u8>>,
    /// The cases that were too large for that.
    pub unread_cases: Vec<String>,
}

impl Brief {
    /// `shape` with the facts of `--where`.
    pub(crate) fn over(&self, shape: Shape) -> Result<Shape> {
        self.facts.iter().try_fold(shape, |shape, fact| {
            let layout = shape.to_string().lines().take_while(|line| *line != "where").join("\n  ");
            let new = shape.with_fact(fact).map_err(|misfit| {
                anyhow!(
                    "--where '{fact}': {}\nThe names are those of this layout:\n  {layout}",
                    misfit.cause()
                )
            })?;
            match new.without_values() {
                Some(name) => Err(anyhow!(
                    "--where '{fact}': with its other bounds, that leaves no value for {name}"
                )),
                None => Ok(new),
            }
        })
    }

    /// Whether the statement has a constraint that is no fact. Whoever adds facts has seen those.
    pub(crate) fn leaves_unread(&self, description: Option<&Description>) -> bool {
        self.facts.is_empty() && description.is_some_and(|own| !own.unread().is_empty())
    }

    /// From the statement if there is one, and from `inputs`. It gives up once `is_over` says so.
    pub(super) fn describe(
        &self,
        mut inputs: Vec<Vec<u8>>,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Option<Description>> {
        if let Some((_, statement)) = self.statement.as_ref().filter(|_| inputs.is_empty()) {
            inputs = statement.samples();
        }
        let texts = inputs.iter().map(Vec::as_slice).collect_vec();
        let found = match &self.statement {
            Some((name, statement)) => {
                let reading = statement.read(&texts, !self.facts.is_empty());
                reading.map(|(shape, gaps)| (shape, Basis::Statement { name: name.clone(), gaps }))
            }
            None => shape::infer_until(&texts, is_over).map(|shape| (shape, Basis::Cases)),
        };
        let shown = found.as_ref().map(|(shape, _)| shape.to_string());
        log::debug!("the shape of {}: {shown:?}", text::count(inputs.len(), "input"));
        let Some((shape, basis)) = found else { return Ok(None) };
        inputs.sort_by_key(Vec::len);
        Ok(Some(Description { shape: self.over(shape)?, basis, inputs, unread_cases: Vec::new() }))
    }

    /// From as many of `cases` as fit in `room`. A stated shape is not looked at.
    pub(crate) fn describe_cases(
        &self,
        problem: &Problem,
        cases: &[Case],
        room: Bytes,
    ) -> Result<Description> {
        let (inputs, unread_cases) = shapes::inputs(problem, cases, room)?;
        let why = match (inputs.is_empty(), &self.statement) {
            (true, None) => format!(
                "{} has no input of up to {} to take a shape from",
                problem.name,
                shape::LARGEST_INPUT
            ),
            (true, Some((name, _))) => format!(
                "{name} shows no sample that fits it; `judge add` saves one, which settles where its lines break"
            ),
            (false, _) => format!(
                "no shape explains the inputs of {}; the `shape` key of problem.toml can state one",
                problem.name
            ),
        };
        Ok(Description { unread_cases, ..self.describe(inputs, &|| false)?.context(why)? })
    }
}

/// The stated shape, or else one that explains the problem's cases and `more`. It gives up once `is_over` says so.
pub(super) fn described(
    request: &Request,
    stated: Option<&Shape>,
    more: Option<&[Vec<u8>]>,
    is_over: &dyn Fn() -> bool,
) -> Result<Option<Description>> {
    let mut inputs = shapes::quick_inputs(request, more.is_none() && stated.is_none())?;
    inputs.extend(more.unwrap_or_default().iter().cloned());
    match stated {
        Some(shape) => Ok(Some(Description::stated(shape, inputs))),
        None => request.brief.describe(inputs, is_over),
    }
}

impl Description {
    pub(crate) fn stated(shape: &Shape, inputs: Vec<Vec<u8>>) -> Self {
        Self { shape: shape.clone(), basis: Basis::Stated, inputs, unread_cases: Vec::new() }
    }

    /// What vouches for an input that has its shape.
    pub(crate) fn validity(&self) -> Validity {
        match &self.basis {
            Basis::Stated => Validity::Stated,
            Basis::Statement { gaps, .. } if gaps.is_empty() => Validity::Statement,
            _ => Validity::Samples,
        }
    }

    /// The statement's constraints that have become no facts.
    pub(crate) fn unread(&self) -> &[String] {
        if let Basis::Statement { gaps, .. } = &self.basis { &gaps.unread } else { &[] }
    }

    pub(super) fn texts(&self) -> Vec<&[u8]> {
        self.inputs.iter().map(Vec::as_slice).collect()
    }

    pub(super) fn rests_on_few_samples(&self) -> bool {
        matches!(self.basis, Basis::Cases) && !shape::are_many(&self.texts())
    }

    /// For inputs at the limits, if those are known.
    pub(crate) fn at_the_limits(&self, landmarks: &Landmarks) -> Option<Drawer> {
        let drawer = Drawer::new(&self.shape, landmarks);
        drawer.measure()?;
        if matches!(self.basis, Basis::Stated) || drawer.is_limit_told() {
            return Some(drawer);
        }
        // The cases show no bound on a sum, but none of them goes beyond it.
        let largest = self.inputs.last()?;
        (largest.len() >= LARGE_CASE || shape::are_many(&self.texts()))
            .then(|| drawer.no_larger_than(largest))
    }

    /// With only the inputs of one group, if it knows that group.
    pub(crate) fn in_group(&self, name: &str) -> Option<Self> {
        let mut own = Self { shape: self.shape.in_group(name)?, ..self.clone() };
        if let Basis::Statement { gaps, .. } = &mut own.basis {
            let name = self.shape.group_called(name)?;
            let rows = gaps.unread_of_groups.iter().filter(|(group, _)| group == name);
            gaps.unread.extend(rows.map(|(_, row)| row.clone()));
        }
        Some(own)
    }

    /// Without its inputs, to be shown.
    pub(super) fn summary(&self, shape: &Shape) -> Self {
        Self {
            shape: shape.clone(),
            basis: self.basis.clone(),
            inputs: Vec::new(),
            unread_cases: Vec::new(),
        }
    }
}
