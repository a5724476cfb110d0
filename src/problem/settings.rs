//! What `problem.toml` and the flags can say about a problem, and the one place that applies it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Arguments, GeneratorStyle, GroupTable, Recipe, Spec, TimeLimit};
use crate::files::plain_file_name;
use crate::model::{
    self, Bytes, Comparison, LanguageChanges, Layout, NamedFile, Protocol, Signature, Tolerance,
};
use crate::shape::Shape;
use crate::solvers::{self, Solver};

/// A field is the key or the flag of the same name.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(deserialize_with = "solver")]
    pub solver: Option<&'static dyn Solver>,
    pub testdata: Option<PathBuf>,
    #[serde(deserialize_with = "seconds")]
    pub time_limit: Option<Duration>,
    #[serde(deserialize_with = "mebibytes")]
    pub memory_limit: Option<Bytes>,
    #[serde(deserialize_with = "mebibytes")]
    pub output_limit: Option<Bytes>,
    pub compare: Option<Layout>,
    #[serde(deserialize_with = "tolerance")]
    pub tolerance: Option<Tolerance>,
    pub ignore_case: bool,
    pub ignore_prompts: bool,
    pub raw: bool,
    pub allow_missing: bool,
    pub no_answers: bool,
    #[serde(deserialize_with = "file_name")]
    pub input_file: Option<String>,
    #[serde(deserialize_with = "file_name")]
    pub output_file: Option<String>,
    pub checker: Option<PathBuf>,
    pub interactor: Option<PathBuf>,
    pub validator: Option<PathBuf>,
    pub protocol: Option<Protocol>,
    #[serde(deserialize_with = "seconds")]
    pub checker_time_limit: Option<Duration>,

    // Only a caller states these, and no file.
    #[serde(skip)]
    pub language: Option<String>,
    #[serde(skip)]
    pub include: Vec<PathBuf>,
    #[serde(skip)]
    pub added_flags: BTreeMap<String, Vec<String>>,
    #[serde(skip)]
    pub links_into: Vec<PathBuf>,
    /// Those of `--where`.
    #[serde(skip)]
    pub facts: Vec<String>,
    /// The real paths of what `-s` names.
    #[serde(skip)]
    pub handed_in: Vec<PathBuf>,

    pub title: Option<String>,
    pub source: Option<String>,
    pub files_optional: bool,
    #[serde(deserialize_with = "signature")]
    pub signature: Option<Signature>,
    pub generator: Option<PathBuf>,
    pub generator_args: Option<Arguments>,
    pub generator_style: Option<GeneratorStyle>,
    #[serde(deserialize_with = "super::maker::read_shape")]
    pub shape: Option<Arc<Shape>>,
    pub statement: Option<PathBuf>,
    pub reference: Option<PathBuf>,
    pub generate: Vec<Recipe>,
    pub group: Vec<GroupTable>,
    /// One file, or one for each language.
    pub grader: Option<OneOrMore<PathBuf>>,
    /// By a glob of examples: a score, or the lowest and the highest.
    pub expected_scores: BTreeMap<String, OneOrMore<f64>>,
    pub languages: BTreeMap<String, LanguageChanges>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected one value, or a list of them")]
pub(crate) enum OneOrMore<T> {
    One(T),
    More(Vec<T>),
}

impl<T> OneOrMore<T> {
    pub(crate) fn all(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::More(all) => all,
        }
    }
}

/// Checking while reading lets the error name the line.
macro_rules! checked {
    ($($name:ident: $raw:ty => $checked:ty = $check:expr;)*) => {$(
        fn $name<'de, D: Deserializer<'de>>(source: D) -> Result<Option<$checked>, D::Error> {
            $check(<$raw>::deserialize(source)?).map(Some).map_err(D::Error::custom)
        }
    )*};
}

checked! {
    seconds: f64 => Duration = model::seconds;
    mebibytes: u64 => Bytes = Bytes::checked_mib;
    tolerance: f64 => Tolerance = Tolerance::either;
    solver: String => &'static dyn Solver = |name: String| solvers::find(&name);
    signature: String => Signature = |text: String| text.parse::<Signature>();
    file_name: String => String = |name: String| plain_file_name(&name);
}

fn set<T>(field: &mut T, stated: Option<T>) {
    if let Some(value) = stated {
        *field = value;
    }
}

fn fill<T>(field: &mut Option<T>, stated: Option<T>) {
    set(field, stated.map(Some));
}

impl Settings {
    /// `spec`, with all that is stated here in place of its own. Paths start from `base`.
    pub(crate) fn over(&self, mut spec: Spec, base: &Path) -> Spec {
        let path = |stated: &Option<PathBuf>| stated.as_ref().map(|path| base.join(path));
        let named = |name: &Option<String>| {
            name.clone().map(|name| NamedFile { name, is_optional: self.files_optional })
        };
        if self.replaces_checkers(&spec) {
            spec.policy.needs_checker &=
                spec.task.interactor().is_none() && !self.states_comparison();
            spec.checkers.clear();
        }
        set(&mut spec.testdata, path(&self.testdata));
        set(&mut spec.limits.time, self.time_limit);
        set(&mut spec.time_limit, self.time_limit.map(|_| TimeLimit::Plain));
        set(&mut spec.limits.memory, self.memory_limit);
        set(&mut spec.limits.output, self.output_limit);
        set(&mut spec.helper_limits.time, self.checker_time_limit);
        set(&mut spec.protocol, self.protocol);
        set(&mut spec.checkers, path(&self.checker).map(|path| vec![path]));
        set(&mut spec.validators, path(&self.validator).map(|path| vec![path]));
        spec.policy.trusts_inputs &= self.validator.is_none();
        spec.task =
            spec.task.with_interactor(path(&self.interactor).or(spec.task.interactor().cloned()));
        fill(&mut spec.title, self.title.clone());
        fill(&mut spec.source, self.source.clone());
        fill(&mut spec.solver, self.solver);
        // A flag's shape or generator takes the place of the problem's generator and its arguments.
        if self.shape.is_some() || self.generator.is_some() {
            spec.generator = path(&self.generator);
            spec.generator_args.clear();
        }
        set(&mut spec.generator_style, self.generator_style);
        set(&mut spec.generator_args, self.generator_args.clone().map(|all| all.0));
        fill(&mut spec.shape, self.shape.clone());
        fill(&mut spec.statement, path(&self.statement));
        fill(&mut spec.reference, path(&self.reference));
        fill(&mut spec.build.signature, self.signature.clone());
        fill(&mut spec.build.files.input, named(&self.input_file));
        fill(&mut spec.build.files.output, named(&self.output_file));
        fill(&mut spec.build.language, self.language.clone());
        spec.build.libraries.extend(self.include.iter().cloned());
        spec.build.added_flags.extend(self.added_flags.clone());
        spec.build.languages.extend(self.languages.clone());
        spec.build.ignores_prompts |= self.ignore_prompts;
        spec.raw |= self.raw;
        spec.allow_missing |= self.allow_missing;
        spec.group_tables.extend(self.group.iter().cloned());
        for table in spec.group_tables.iter_mut().filter(|table| table.shape.is_none()) {
            table.shape =
                spec.shape.as_ref().and_then(|shape| shape.in_group(&table.name)).map(Arc::new);
        }
        spec.no_answers |= self.no_answers;
        spec.recipes.extend(self.generate.iter().cloned());
        self.set_comparison(&mut spec);
        spec
    }

    /// These, with what `flags` say of judging in their place.
    pub(crate) fn under(self, flags: &Self) -> Self {
        let flags = flags.clone();
        Self {
            solver: flags.solver.or(self.solver),
            testdata: flags.testdata.or(self.testdata),
            time_limit: flags.time_limit.or(self.time_limit),
            memory_limit: flags.memory_limit.or(self.memory_limit),
            output_limit: flags.output_limit.or(self.output_limit),
            compare: flags.compare.or(self.compare),
            tolerance: flags.tolerance.or(self.tolerance),
            input_file: flags.input_file.or(self.input_file),
            output_file: flags.output_file.or(self.output_file),
            checker: flags.checker.or(self.checker),
            interactor: flags.interactor.or(self.interactor),
            validator: flags.validator.or(self.validator),
            protocol: flags.protocol.or(self.protocol),
            checker_time_limit: flags.checker_time_limit.or(self.checker_time_limit),
            ignore_case: flags.ignore_case || self.ignore_case,
            ignore_prompts: flags.ignore_prompts || self.ignore_prompts,
            raw: flags.raw || self.raw,
            no_answers: flags.no_answers || self.no_answers,
            include: [flags.include, self.include].concat(),
            links_into: [flags.links_into, self.links_into].concat(),
            ..self
        }
    }

    pub(crate) fn states_comparison(&self) -> bool {
        self.compare.is_some() || self.tolerance.is_some() || self.ignore_case
    }

    /// The problem's checker would otherwise overrule a comparison or an interactor stated here.
    pub(super) fn replaces_checkers(&self, spec: &Spec) -> bool {
        let interactor_rules =
            self.interactor.is_some() && self.protocol.unwrap_or(spec.protocol) == Protocol::Icpc;
        self.checker.is_none() && (self.states_comparison() || interactor_rules)
    }

    fn set_comparison(&self, spec: &mut Spec) {
        if !self.states_comparison() && self.checker.is_none() && self.protocol.is_none() {
            return;
        }
        // A format's default is no choice of the setter's, so any stated layout replaces all of it.
        let keeps_case_rule = !spec.policy.ignores_case_by_default || self.compare.is_none();
        for setup in spec.setups().map(Arc::make_mut) {
            let comparison = &mut setup.comparison;
            if self.compare == Some(Layout::Exact) {
                *comparison = Comparison::default();
            }
            set(&mut comparison.layout, self.compare);
            fill(&mut comparison.tolerance, self.tolerance);
            comparison.ignore_case = self.ignore_case || comparison.ignore_case && keeps_case_rule;
            setup.checker = None;
            if self.states_comparison() {
                setup.whole_check = None;
            }
            if self.protocol.is_some() {
                setup.checker_template = None;
            }
        }
    }
}
