//! DMOJ problems. Every setting of `init.yml` may be stated again for a batch or for a case.

mod checkers;
mod matching;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use checkers::{Bridged, NEEDS_MODULES};

use super::package::MOST_CASES;
use super::yaml::{Table, Value};
use super::{Format, package};
use crate::model::scoring::{self, Aggregate, Group, Member, OnReject, Scoring, Worth};
use crate::model::{Bytes, Constants, Protocol};
use crate::problem::cases::naming;
use crate::problem::notes::{Alias, Notes};
use crate::problem::{Case, CaseSetup, Generation, Making, Spec, Task, archive, tidy};

const MANIFEST: &str = "init.yml";
pub(super) const FORMAT: Format =
    Format { name: "a DMOJ problem", manifests: &[MANIFEST], is_package: true, unread: &[], open };
const KEYS: &str = "archive test_cases pretest_test_cases points checker generator generator_args generator_in \
    interactive signature_grader binary_data unbuffered output_limit_length output_prefix_length \
    wall_time_factor short_circuit hints in out";
/// What a case does not inherit.
const LISTS: [&str; 4] = ["test_cases", "pretest_test_cases", "batched", "dependencies"];
const NOTHING: &str = "/dev/null";

struct Reader<'a> {
    directory: &'a Path,
    archive: Option<&'a Path>,
    interactor: Option<Bridged>,
    cases: Vec<Case>,
    names: HashSet<String>,
    /// The checker of the first case, if it is a program.
    checker: Option<Bridged>,
    /// The names of the batches, in order.
    batches: Vec<String>,
    /// The last item that is worth nothing. Failing it ends the judging.
    gate: Option<String>,
}

impl Reader<'_> {
    /// In the problem's directory, or else in its archive.
    fn file(&self, case: &Table, key: &str) -> Result<Option<PathBuf>> {
        let Some(name) = case.text(key)? else { return Ok(None) };
        let own = package::inside(self.directory, name).with_context(|| case.to_string())?;
        Ok(Some(self.archive.filter(|_| !own.exists()).map_or(own, |archive| archive.join(name))))
    }

    fn generation(&self, case: &Table) -> Result<Option<Generation>> {
        let (program, arguments) = match case.get("generator") {
            None => return Ok(None),
            Some(Value::Map(_)) => {
                let table = case.table("generator")?;
                (checkers::program(self.directory, &table, "source")?, table.words("args")?)
            }
            Some(_) => (checkers::program(self.directory, case, "generator")?, None),
        };
        Ok(Some(Generation {
            program,
            arguments: case.words("generator_args")?.or(arguments).unwrap_or_default(),
            stdin: self.file(case, "generator_in")?,
            file: None,
            prints_answer: case.get("out").is_none(),
        }))
    }

    fn unique_name(&mut self, input: Option<&str>) -> String {
        let numbered = format!("case {}", self.cases.len() + 1);
        let of_input = input.map(|input| naming::case_name(Path::new(""), input.as_ref()));
        let mut name = of_input.unwrap_or(numbered.clone());
        if self.names.contains(&name) {
            name += &format!(" ({numbered})");
        }
        self.names.insert(name.clone());
        name
    }

    fn add_case(&mut self, case: &Table, points: f64) -> Result<Member> {
        ensure!(self.cases.len() < MOST_CASES, "{case}: more than {MOST_CASES} cases");
        let mut setup = CaseSetup { worth: Some(Worth::up_to(points)), ..CaseSetup::default() };
        let checker = checkers::apply(self.directory, case, &mut setup)?;
        ensure!(
            self.cases.is_empty() || checker == self.checker,
            "{case}: cases with different bridged checkers are not supported"
        );
        setup.checker_template =
            self.interactor.as_ref().or(checker.as_ref()).map(|program| program.template.clone());
        self.checker = checker;
        let (input, mut answer) = (self.file(case, "in")?, self.file(case, "out")?);
        for (key, mistaken) in [("in", "input"), ("out", "output")] {
            let is_mistaken = case.get(key).is_none() && case.get(mistaken).is_some();
            ensure!(!is_mistaken, "{case}: expected the key `{key}`, found `{mistaken}`");
        }
        // An empty answer in its place would pass any program that prints nothing.
        let has_own_judge = self.interactor.is_some() || self.checker.is_some();
        ensure!(
            answer.is_some() || has_own_judge || case.get("generator").is_some(),
            "{case}: {} has no answer: expected an `out` file, a generator or a bridged checker",
            case.text("in")?.unwrap_or("the case")
        );
        let generator = if input.is_none() { self.generation(case)? } else { None };
        setup.making =
            generator.map(|generator| Making { generator: Some(generator), needs_answer: false });
        let name = self.unique_name(case.text("in")?);
        // Unless the generator prints the answer, a missing one is empty.
        if case.get("generator").is_none() || self.checker.is_some() {
            answer.get_or_insert(NOTHING.into());
        }
        self.cases.push(Case::new(name.clone(), input.unwrap_or(NOTHING.into()), answer, setup));
        Ok(Member::Case(name))
    }

    fn add_batch(&mut self, batch: &Table, points: f64) -> Result<Group> {
        let mut group = Group::new(format!("batch {}", self.batches.len() + 1), Vec::new());
        for case in batch.tables("batched")? {
            ensure!(case.get("batched").is_none(), "{case}: batches cannot nest");
            group.members.push(self.add_case(&case.inheriting(batch, &LISTS), points)?);
        }
        for word in batch.words("dependencies")?.unwrap_or_default() {
            let place = word.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let Some(earlier) = place.and_then(|place| self.batches.get(place)) else {
                bail!("{batch}: dependencies: `{word}` is not an earlier batch");
            };
            group.needs.push(earlier.clone());
        }
        self.batches.push(group.name.clone());
        Ok(Group { aggregate: Aggregate::Min, on_reject: OnReject::Skip, ..group })
    }

    fn add_item(&mut self, item: &Table, points: f64) -> Result<Member> {
        let mut group = if item.get("batched").is_some() {
            self.add_batch(item, points)?
        } else {
            let case = self.add_case(item, points)?;
            if points > 0.0 && self.gate.is_none() {
                return Ok(case);
            }
            Group::new(format!("case {}", self.cases.len()), vec![case])
        };
        group.max_score = Some(points);
        group.needs.extend(self.gate.clone());
        if points == 0.0 {
            self.gate = Some(group.name.clone());
        }
        Ok(Member::Group(group))
    }

    fn read_cases(&mut self, manifest: &Table) -> Result<Scoring> {
        let (mut members, mut total) = (Vec::new(), 0.0);
        for key in ["pretest_test_cases", "test_cases"] {
            for item in manifest.tables(key)? {
                let item = item.inheriting(manifest, &LISTS);
                let points = item.parsed("points", scoring::points)?.unwrap_or(1.0);
                let points = if key == "test_cases" { points } else { 0.0 };
                members.push(self.add_item(&item, points)?);
                total += points;
            }
        }
        Ok(Scoring::sum(members, total))
    }
}

fn read_terms(directory: &Path, manifest: &Table, spec: &mut Spec) -> Result<()> {
    if let Some(grader) = manifest.text("custom_judge")? {
        bail!("{manifest}: the custom_judge {grader} {NEEDS_MODULES}");
    }

    spec.build.unbuffers_submissions = manifest.flag("unbuffered")? == Some(true);
    spec.policy.accepts_part_credit = true;
    spec.raw = manifest.flag("binary_data")? == Some(true);
    let most = |bytes: f64| Ok(Bytes(bytes.min(1e12) as u64));
    spec.limits.output = manifest.number("output_limit_length", most)?.unwrap_or(Bytes::mib(24));
    let grader = manifest.table("signature_grader")?;
    for key in ["entry", "header"] {
        if let Some(name) = grader.text(key)? {
            spec.build.graders.push(package::inside(directory, name)?);
        }
    }
    spec.build.graded_header =
        grader.text("header")?.map(|name| crate::files::file_name(name.as_ref()));
    spec.build.graded_name = "submission".into();
    Ok(())
}

fn open(directory: &Path, notes: &mut Notes) -> Result<Spec> {
    let mut manifest = Table::read(&directory.join(MANIFEST), &Constants::default())?;
    let mut spec = package::defaults(directory, tidy(directory));
    read_terms(directory, &manifest, &mut spec)?;
    manifest.warn_of_unknown_keys(KEYS, &mut notes.warnings);
    let packed =
        manifest.text("archive")?.map(|name| package::inside(directory, name)).transpose()?;
    let unpacked = packed.as_deref().map(archive::open_whole).transpose()?;
    let archive = unpacked.as_ref().map(|folder| folder.path());
    if let Some(folder) = archive {
        package::refuse_escaping_links(folder, &[], &[])?;
    }
    if !matches!(manifest.get("test_cases"), Some(Value::List(_))) {
        let archive = archive
            .with_context(|| format!("{manifest}: expected a list of test_cases, or an archive"))?;
        manifest.set("test_cases", matching::items(&manifest, archive)?);
    }
    let interactor = match manifest.get("interactive") {
        Some(_) => Some(checkers::bridged(directory, &manifest.table("interactive")?, true)?),
        None => None,
    };
    let mut reader = Reader {
        directory,
        archive,
        interactor,
        cases: Vec::new(),
        names: HashSet::new(),
        checker: None,
        batches: Vec::new(),
        gate: None,
    };
    spec.scoring = Some(reader.read_cases(&manifest)?);
    let bridge =
        reader.interactor.as_ref().or(reader.checker.as_ref()).map(|program| program.bridge);
    spec.protocol = bridge.map_or(Protocol::Testlib, Protocol::Dmoj);
    match reader.interactor {
        Some(Bridged { program, .. }) => {
            spec.build.unbuffered_helper = Some(program.clone());
            spec.task = Task::Interactive { interactor: program };
        }
        None => spec.checkers.extend(reader.checker.map(|checker| checker.program)),
    }
    if let Some((copy, archive)) = archive.zip(packed) {
        let alias = Alias::Archive { copy: copy.to_owned(), archive };
        package::note_unlisted(&reader.cases, copy, notes);
        for (path, _) in &mut notes.left_out {
            *path = alias.of(path);
        }
    }
    package::note_unlisted(&reader.cases, directory, notes);
    spec.listed = Some(reader.cases);
    notes.unpacked_data = unpacked;
    Ok(spec)
}
