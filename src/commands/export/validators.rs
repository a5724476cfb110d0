//! The package's two validators, and the arguments that each case gives them.
//!
//! Each is an adapter in Python, from `adapters`, around the problem's own programs. The adapters
//! hold judge's rules a second time, so that the package needs no judge.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::package::{Keys, Package, keys};
use super::programs::ProgramFolder;
use super::subtasks::{Rule, Terms};
use crate::files;
use crate::model::{Comparison, Layout, Protocol, Tolerance, WholeCheck};
use crate::problem::{Case, CaseSetup, Probe};
use crate::shape::{Parts, Shape};

const OUTPUT_ADAPTERS: [(&str, &str); 3] = [
    ("output_validator.py", include_str!("adapters/output_validator.py")),
    ("comparison.py", include_str!("adapters/comparison.py")),
    ("protocols.py", include_str!("adapters/protocols.py")),
];
/// All but the first are for shapes.
const INPUT_ADAPTERS: [(&str, &str); 3] = [
    ("input_validator.py", include_str!("adapters/input_validator.py")),
    ("shape_layout.py", include_str!("adapters/shape_layout.py")),
    ("shape_facts.py", include_str!("adapters/shape_facts.py")),
];

/// What the cases of a folder earn.
#[derive(Clone, Copy)]
pub(super) struct Award {
    pub terms: Terms,
    /// The validator states the score: the credit, times this.
    pub times: Option<f64>,
}

pub(super) struct Validators<'a> {
    package: &'a Package<'a>,
    /// Otherwise the format's default one does.
    pub has_output_validator: bool,
    /// All that the problem states, each once.
    shapes: Vec<&'a Shape>,
}

#[derive(Serialize)]
struct InputSettings<'a> {
    protocol: Protocol,
    validators: Vec<Vec<String>>,
    shapes: Vec<Parts<'a>>,
    /// Where nothing says which inputs are valid: the size and the CRC-32 of each that is a case.
    known_inputs: Option<Vec<(usize, u32)>>,
    /// No case has a NUL byte. Testlib overlooks one after a number, which BAPCtools counts as a fault.
    is_text: bool,
}

/// The default validator's arguments, if it can compare exactly so.
fn default_flags(setup: &CaseSetup) -> Option<Vec<String>> {
    let Comparison { layout, ignore_case, tolerance } = setup.comparison;
    if setup.whole_check.is_some() || tolerance.is_some_and(|own| !own.covers_integers) {
        return None;
    }
    let mut flags = match layout {
        Layout::Tokens => Vec::new(),
        Layout::Exact => vec!["space_change_sensitive".to_owned()],
        _ => return None,
    };
    flags.extend((!ignore_case).then(|| "case_sensitive".into()));
    for (kind, error) in errors(tolerance) {
        flags.extend([format!("float_{kind}_tolerance"), format!("{error:e}")]);
    }
    Some(flags)
}

fn errors(tolerance: Option<Tolerance>) -> impl Iterator<Item = (&'static str, f64)> {
    let both = tolerance.map(|own| [("absolute", own.absolute), ("relative", own.relative)]);
    both.into_iter().flatten().filter_map(|(kind, error)| Some((kind, error?)))
}

/// As `comparison.py` reads it.
pub(super) fn comparison_words(setup: &CaseSetup) -> Vec<String> {
    let Comparison { layout, ignore_case, mut tolerance } = setup.comparison;
    let mut words = Vec::new();
    let rule = match (&setup.whole_check, layout) {
        (None, Layout::Lines) => "lines",
        (None, Layout::Tokens) => "tokens",
        (None, Layout::Trimmed) => "trimmed",
        (None, Layout::Exact) => "exact",
        (None, Layout::Unstated) => "drawing_or_lines",
        (None, Layout::Columns) => "columns",
        (Some(WholeCheck::TokensByLine), _) => "tokens_by_line",
        (Some(WholeCheck::TrimmedLines { skips_empty: false }), _) => "trimmed_lines",
        (Some(WholeCheck::TrimmedLines { skips_empty: true }), _) => "trimmed_filled_lines",
        (Some(WholeCheck::Numbers(own)), _) => {
            tolerance = Some(*own);
            "numbers"
        }
        (Some(WholeCheck::SortedLines), _) => "sorted_lines",
        (Some(WholeCheck::SortedTokens), _) => "sorted_tokens",
        (Some(WholeCheck::Letters), _) => "letters",
        (Some(WholeCheck::LineCount), _) => "line_count",
        (Some(WholeCheck::LinePoints { points, needs_all }), _) => {
            words.push(format!("points={}", points.iter().join(",")));
            words.extend(needs_all.then(|| "needs_all".into()));
            "line_points"
        }
        (
            Some(
                WholeCheck::Anything
                | WholeCheck::Decimals
                | WholeCheck::AnyYesAndNo
                | WholeCheck::Value(_),
            ),
            _,
        ) => {
            unreachable!("only a data set's rows have these, and they are no target")
        }
    };
    words.insert(0, format!("compare={rule}"));
    words.extend(ignore_case.then(|| "ignore_case".into()));
    words.extend(errors(tolerance).map(|(kind, error)| format!("{kind}={error:e}")));
    if tolerance.is_some_and(|own| !own.covers_integers) {
        words.push("exact_integers".into());
    }
    words
}

/// The files that a checker or an interactor is given, as the adapter names them.
fn file_arguments(package: &Package) -> Result<Vec<String>> {
    let (spec, cases) = (package.spec(), &package.problem.cases);
    let templates = cases.iter().map(|case| &spec.setup_of(case).checker_template).unique();
    let Ok(template) = templates.exactly_one() else {
        bail!("judge cannot export cases that call their checker in different ways");
    };
    let usual = match spec.protocol {
        Protocol::Testlib | Protocol::Dmoj(_) => ["{input_file}", "{output_file}", "{answer_file}"],
        Protocol::Icpc => ["{input_file}", "{answer_file}", "{feedback}/"],
        Protocol::Cms | Protocol::OpenR1 => ["{input_file}", "{answer_file}", "{output_file}"],
    };
    Ok(template.clone().unwrap_or(usual.map(str::to_owned).into()))
}

impl<'a> Validators<'a> {
    pub(super) fn of(package: &'a Package) -> Self {
        let (spec, cases) = (package.spec(), &package.problem.cases);
        let probed = spec.probes.iter().map(|probe| match probe {
            Probe::InvalidInput(case)
            | Probe::InvalidOutput(case, _)
            | Probe::ValidOutput(case, _) => case,
        });
        let setups = cases.iter().chain(probed).map(|case| spec.setup_of(case));
        let shapes = setups.clone().flat_map(|setup| spec.shapes_of(setup));
        let shapes = shapes.unique_by(|shape| std::ptr::from_ref(*shape)).collect();
        let has_output_validator =
            package.has_own_judge() || setups.map(default_flags).any(|flags| flags.is_none());
        Self { package, has_output_validator, shapes }
    }

    /// As `output_validator.py` reads them.
    fn output_words(&self, case: &Case, Award { terms, times }: Award) -> Vec<String> {
        let package = self.package;
        let (spec, setup) = (package.spec(), package.spec().setup_of(case));
        if !self.has_output_validator {
            return default_flags(setup).unwrap_or_default();
        }
        let mut words = if spec.checkers.is_empty() { comparison_words(setup) } else { Vec::new() };
        if let Some(worth) = setup.worth.filter(|worth| worth.is_measure) {
            words.push(format!("measure={}", worth.most.unwrap_or_default()));
        }
        if let Rule::Threshold(most) = terms.rule {
            words.push(format!("threshold={most}"));
        }
        if package.may_give_part_credit(case) {
            let worth = setup.worth.and_then(|worth| worth.most).unwrap_or(1.0);
            words.push(format!("worth={worth}"));
            if spec.policy.accepts_part_credit && package.is_scored {
                words.push("lenient".into());
            }
        }
        if terms.rule.keeps_part_credit() && package.has_validator_scores
            || terms.rule == Rule::Measures
        {
            words.push("part".into());
            words.extend(times.is_none().then(|| "multiplier".into()));
        }
        // The least of the rounded scores is the rounded least.
        if let (Rule::Min, Some(decimals)) = (terms.rule, terms.decimals) {
            words.push(format!("round={},{decimals}", terms.weight));
        }
        words.extend(times.map(|times| format!("times={times}")));
        if !setup.checker_arguments.is_empty() {
            words.push("--".into());
            words.extend_from_slice(&setup.checker_arguments);
        }
        words
    }

    /// As `input_validator.py` reads them.
    fn input_words(&self, case: &Case) -> Result<Vec<String>> {
        let spec = self.package.spec();
        let setup = spec.setup_of(case);
        let applies = |shape: &&Shape| spec.shapes_of(setup).any(|own| std::ptr::eq(own, *shape));
        let mut words =
            self.shapes.iter().positions(applies).map(|at| format!("shape={at}")).collect_vec();
        let stated = &setup.validator_arguments;
        let lists = [&stated.general].into_iter().chain(&stated.further).unique().collect_vec();
        if !spec.validators.is_empty() && lists.iter().any(|list| !list.is_empty()) {
            for list in lists {
                ensure!(
                    !list.contains(&"--".into()),
                    "judge cannot export the validator argument `--`"
                );
                words.push("--".into());
                words.extend_from_slice(list);
            }
        }
        Ok(words)
    }

    /// The keys that give a case's arguments to the two validators.
    pub(super) fn arguments(&self, case: &Case, award: Award) -> Result<Keys> {
        let both = [("input", self.input_words(case)?), ("output", self.output_words(case, award))];
        let mut keys = Keys::new();
        for (kind, words) in both.into_iter().filter(|(_, words)| !words.is_empty()) {
            if !self.package.is_legacy() {
                keys.insert(format!("{kind}_validator_args"), words.into());
                continue;
            }
            for word in &words {
                ensure!(
                    !word.is_empty() && !word.contains(char::is_whitespace),
                    "the legacy format cannot express the validator argument `{word}`, since it splits at spaces"
                );
            }
            keys.insert(format!("{kind}_validator_flags"), words.join(" ").into());
        }
        Ok(keys)
    }

    /// BAPCtools tries outputs of its own without the arguments that a comparison needs.
    fn usual_words(&self) -> Vec<String> {
        let (spec, cases) = (self.package.spec(), &self.package.problem.cases);
        let first = cases.first().filter(|_| spec.checkers.is_empty());
        first.map(|case| comparison_words(spec.setup_of(case))).unwrap_or_default()
    }

    fn write_output_validator(&self) -> Result<()> {
        let (package, spec) = (self.package, self.package.spec());
        let mut folder = ProgramFolder::new(package, &OUTPUT_ADAPTERS);
        let mut settings = keys(json!({
            "protocol": spec.protocol,
            "testlib_points": spec.policy.testlib_points,
            "usual": self.usual_words(),
        }));
        for (role, path) in
            [("checker", spec.checkers.first()), ("interactor", spec.task.interactor())]
        {
            if let Some(path) = path {
                let command = [folder.add(role, path)?, file_arguments(package)?].concat();
                settings.insert(role.into(), command.into());
            }
        }
        let place =
            if package.is_legacy() { "output_validators/validator" } else { "output_validator" };
        folder.write(place, serde_json::to_string_pretty(&settings)?)
    }

    /// The size and the CRC-32 of each valid input, and whether they are all text.
    fn survey_inputs(&self) -> Result<(Vec<(usize, u32)>, bool)> {
        let data = self.package.root.join("data");
        let (mut checksums, mut is_text) = (Vec::new(), true);
        for name in files::files_below(&data)? {
            let is_input = name.extension().is_some_and(|extension| extension == "in");
            // A link is a case that another group needs too.
            if is_input && !name.starts_with("invalid_input") && !data.join(&name).is_symlink() {
                let input = std::fs::read(data.join(name))?;
                checksums.push((input.len(), crc32fast::hash(&input)));
                is_text &= !input.contains(&0);
            }
        }
        Ok((checksums, is_text))
    }

    fn write_input_validator(&self) -> Result<()> {
        let (package, spec) = (self.package, self.package.spec());
        let shapes = self.shapes.iter().map(|shape| shape.parts()).collect_vec();
        let (checksums, is_text) = self.survey_inputs()?;
        let mut known_inputs = None;
        if shapes.is_empty() && spec.validators.is_empty() {
            package.warn(
                "the format demands an input validator, and the problem has none, so the package's accepts only its own cases; --validator or a shape gives it a real one",
            );
            known_inputs = Some(checksums);
        }
        let adapters = if shapes.is_empty() { &INPUT_ADAPTERS[..1] } else { &INPUT_ADAPTERS };
        let (mut folder, mut validators) = (ProgramFolder::new(package, adapters), Vec::new());
        for (at, path) in spec.validators.iter().enumerate() {
            validators.push(folder.add(&format!("validator{}", at + 1), path)?);
        }
        let settings =
            InputSettings { protocol: spec.protocol, validators, shapes, known_inputs, is_text };
        folder.write("input_validators/validator", serde_json::to_string(&settings)?)
    }

    pub(super) fn write(&self) -> Result<()> {
        if self.has_output_validator {
            self.write_output_validator()?;
        }
        self.write_input_validator()
    }
}
