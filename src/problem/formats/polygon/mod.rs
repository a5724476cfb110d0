//! Polygon packages: standard ones, which lack their generated tests, and full ones.

mod scoring;
mod xml;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use roxmltree::{Document, Node};
use scoring::Scale;
use xml::{all, number, text_of};

use super::{Format, package};
use crate::files::{self, plain_file_name};
use crate::model::Verdict::{Ac, Rte, Tle, Wa};
use crate::model::{self, Bytes, NamedFile, Reason, text};
use crate::problem::examples::{ANY, Example, Expectation};
use crate::problem::notes::Notes;
use crate::problem::{
    Case, CaseSetup, Generation, Making, Spec, Task, TimeLimit, ValidatorArguments, tidy,
};

const MANIFEST: &str = "problem.xml";
pub(super) const FORMAT: Format = Format {
    name: "a Polygon package",
    manifests: &[MANIFEST],
    is_package: true,
    unread: &[],
    open,
};
const LARGEST_FILE: Bytes = Bytes::mib(16);

struct Package<'a> {
    directory: &'a Path,
    root: Node<'a, 'a>,
    testset: Node<'a, 'a>,
    scale: Scale,
    /// Its checker asks testlib for the test's group or testset.
    checks_by_group: bool,
}

/// Fills in a pattern such as `tests/%02d`.
fn numbered(pattern: &str, number: usize) -> Result<String> {
    let parts =
        pattern.split_once('%').and_then(|(before, rest)| Some((before, rest.split_once('d')?)));
    let (before, (width, after)) = parts
        .with_context(|| format!("expected a pattern such as tests/%02d, found `{pattern}`"))?;
    let width = usize::from(width.parse::<u8>().unwrap_or(0));
    Ok(format!("{before}{number:0width$}{after}"))
}

fn expectation_of(tag: &str) -> Option<Expectation> {
    Some(match tag {
        "main" | "accepted" => Expectation::new(&[Ac], &[Ac]),
        "wrong-answer" | "presentation-error" => Expectation::new(&[Ac, Wa], &[Wa]),
        "time-limit-exceeded" => Expectation::new(&[Ac, Tle], &[Tle]),
        "time-limit-exceeded-or-accepted" => Expectation::new(&[Ac, Tle], &[Ac, Tle]),
        "time-limit-exceeded-or-memory-limit-exceeded" => {
            Expectation::new(&[Ac, Tle, Rte], &[Tle, Rte])
        }
        "memory-limit-exceeded" | "runtime-error" => Expectation::new(&[Ac, Rte], &[Rte]),
        "rejected" => Expectation::new(ANY, &[Wa, Tle, Rte]),
        _ => return None,
    })
}

/// A solution may also get what its tags for single groups say.
fn with_extra_tags(mut expectation: Expectation, solution: Node) -> Expectation {
    let extra = all(solution, "extra-tags/extra-tag");
    for other in extra.iter().filter_map(|extra| expectation_of(extra.attribute("tag")?)) {
        expectation.permitted.retain(|verdict| !other.permitted.contains(verdict));
        expectation.permitted.extend(other.permitted);
    }
    expectation
}

/// Only such a checker is told the group, since older versions of testlib refuse the arguments.
fn asks_for_group(checker: &Path) -> bool {
    let source = files::read(checker, LARGEST_FILE).unwrap_or_default();
    let calls = ["checker.group(", "checker.testset(", "getGroup()", "getTestset()"];
    calls.iter().any(|call| source.contains_str(call))
}

impl Package<'_> {
    fn source(&self, program: Node) -> Result<PathBuf> {
        let source = program.children().find(|child| child.has_tag_name("source"));
        let Some(path) = source.and_then(|source| source.attribute("path")) else {
            bail!("a <{}> has no source", program.tag_name().name());
        };
        package::inside(self.directory, path)
    }

    fn sources(&self, path: &str) -> Result<Vec<PathBuf>> {
        all(self.root, path).into_iter().map(|program| self.source(program)).collect()
    }

    /// What judge cannot run as Polygon would.
    fn unsupported(&self, judging: Node) -> Option<String> {
        let known = ["checker", "interactor", "validator", "validators", "solutions"];
        let assets = all(self.root, "assets");
        let assets = assets.iter().flat_map(Node::children).filter(Node::is_element);
        let mut other_assets =
            assets.map(|asset| asset.tag_name().name()).filter(|name| !known.contains(name));
        let checkers = all(self.root, "assets/checker");
        let checker_type = checkers.first().and_then(|checker| checker.attribute("type"));
        let stages = all(self.root, "files/resources/file/stages/stage");
        Some(if judging.attribute("run-count").is_some_and(|count| count != "1") {
            "a run-count above 1".into()
        } else if let Some(name) = other_assets.next() {
            format!("the asset <{}>", text::clipped(name, 40))
        } else if let Some(kind) = checker_type.filter(|kind| *kind != "testlib") {
            format!("a checker of the type `{}`", text::clipped(kind, 40))
        } else if stages.iter().any(|stage| stage.attribute("name") == Some("run")) {
            "a resource for the stage `run`".into()
        } else if self.checks_by_group && !all(self.root, "assets/interactor").is_empty() {
            "a checker that asks for the test's group, beside an interactor,".into()
        } else {
            return None;
        })
    }

    fn read_terms(&self, judging: Node, spec: &mut Spec) -> Result<()> {
        if let Some(milliseconds) = number("time-limit", text_of(self.testset, "time-limit"))? {
            spec.limits.time = model::seconds(milliseconds / 1e3).context("time-limit")?;
            spec.time_limit = TimeLimit::StatedIn(MANIFEST);
        }
        if let Some(bytes) = number("memory-limit", text_of(self.testset, "memory-limit"))? {
            spec.limits.memory = Bytes::checked_mib((bytes / Bytes::mib(1).0 as f64).ceil() as u64)
                .context("memory-limit")?;
        }
        let named = |key: &str| match judging.attribute(key) {
            None | Some("" | "stdin" | "stdout") => anyhow::Ok(None),
            Some(name) => Ok(Some(NamedFile { name: plain_file_name(name)?, is_optional: false })),
        };
        spec.build.links_statically = true;
        spec.build.files.input = named("input-file")?;
        spec.build.files.output = named("output-file")?;
        Ok(())
    }

    fn read_programs(&self, spec: &mut Spec) -> Result<()> {
        spec.checkers = self.sources("assets/checker")?;
        spec.task =
            Task::<PathBuf>::Batch.with_interactor(self.sources("assets/interactor")?.pop());
        spec.validators =
            [self.sources("assets/validators/validator")?, self.sources("assets/validator")?]
                .concat();
        for resource in all(self.root, "files/resources/file") {
            let assets = all(resource, "assets/asset");
            if assets.iter().any(|asset| asset.attribute("name") == Some("solution")) {
                let path = resource.attribute("path").unwrap_or_default();
                spec.build.graders.push(package::inside(self.directory, path)?);
            }
        }
        // Of several resources in Python, this one starts.
        spec.build.graders.sort_by_key(|path| !path.ends_with("main.py"));
        spec.build.graded_name = "solution".into();
        for solution in all(self.root, "assets/solutions/solution") {
            let (path, tag) =
                (self.source(solution)?, solution.attribute("tag").unwrap_or_default());
            if tag == "main" {
                spec.reference.get_or_insert(path.clone());
            }
            let label = format!("{tag}/{}", files::file_name(&path));
            let mut example = Example::new(path, label);
            match expectation_of(tag).map(|own| with_extra_tags(own, solution)) {
                // It may only earn less than the main solution.
                _ if tag == "rejected" && self.scale == Scale::OpenEnded => {
                    example.expectations.push(Expectation::new(ANY, ANY))
                }
                Some(expectation) => example.expectations.push(expectation),
                None => example.skipped = Some("its tag names no verdict that judge can check"),
            }
            let kind = all(solution, "source").first().and_then(|source| source.attribute("type"));
            if matches!(kind, Some("python.2" | "python.pypy2")) {
                example.language = Some("python2".into());
            }
            spec.examples.push(example);
        }
        Ok(())
    }

    fn generation(&self, test: Node) -> Result<Option<Generation>> {
        let Some(command) = test.attribute("cmd") else { return Ok(None) };
        let words =
            shell_words::split(command).with_context(|| format!("cannot split `{command}`"))?;
        let mut words = words.into_iter();
        let name = words.next().unwrap_or_default();
        let programs = self.sources("files/executables/executable")?;
        let program = programs.into_iter().find(|path| files::is_called(path, &name));
        Ok(Some(Generation {
            program: program.with_context(|| format!("no executable is called `{name}`"))?,
            arguments: words.collect(),
            file: test.attribute("from-file").map(plain_file_name).transpose()?,
            ..Generation::default()
        }))
    }

    fn case(&self, number: usize, test: Option<Node>, spec: &Spec) -> Result<Case> {
        let path = |tag, default| {
            let pattern = text_of(self.testset, tag).unwrap_or(default);
            package::inside(self.directory, &numbered(pattern, number)?)
        };
        let input = path("input-path-pattern", "tests/%02d")?;
        let answer = path("answer-path-pattern", "tests/%02d.a")?;
        let mut arguments =
            vec!["--testset".to_owned(), self.testset.attribute("name").unwrap_or("tests").into()];
        if let Some(group) = test.and_then(scoring::group_of) {
            arguments.extend(["--group".into(), group.into()]);
        }
        let generator = match test {
            Some(test) if !input.exists() => self.generation(test)?,
            _ => None,
        };
        let needs_answer = !answer.exists() && spec.reference.is_some();
        let setup = CaseSetup {
            checker_arguments: if self.checks_by_group { arguments.clone() } else { Vec::new() },
            validator_arguments: ValidatorArguments::for_all(arguments),
            is_shown: test
                .is_some_and(|test| test.attribute("sample") == Some("true"))
                .then_some(true),
            making: (generator.is_some() || needs_answer).then_some(Making {
                generator,
                needs_answer,
                published: None,
            }),
            ..CaseSetup::default()
        };
        let name = package::case_name(self.directory, &input);
        Ok(Case::new(name, input, Some(answer).filter(|path| path.exists()), setup))
    }
}

fn read(directory: &Path, content: &str, notes: &mut Notes) -> Result<Spec> {
    xml::check_depth(content)?;
    let document = Document::parse(content)?;
    let root = document.root_element();
    let judging = *all(root, "judging").first().context("it has no <judging>")?;
    let testsets = all(judging, "testset");
    let main = testsets.iter().find(|testset| testset.attribute("name") == Some("tests"));
    let testset = *main.or(testsets.first()).context("it has no <testset>")?;
    let scale = Scale::of(testset)?;
    let mut package = Package { directory, root, testset, scale, checks_by_group: false };
    let mut spec = package::defaults(directory, tidy(directory));
    package.read_terms(judging, &mut spec)?;
    package.read_programs(&mut spec)?;
    package.checks_by_group = spec.checkers.iter().any(|checker| asks_for_group(checker));
    let file = directory.join(MANIFEST).display().to_string();
    notes.refusal =
        package.unsupported(judging).map(|part| format!("{file}: {part} is not supported"));
    xml::warn_of_unknown_names(root, &file, &mut notes.warnings);

    let tests = all(testset, "tests/test");
    let count = number("test-count", text_of(testset, "test-count"))?
        .map_or(0, |count| count as usize)
        .max(tests.len());
    let at_hand = if count > tests.len() { files::files_below(directory)?.len() } else { 0 };
    package::check_count(count, at_hand + tests.len())?;
    let mut cases = Vec::new();
    for number in 1..=count {
        let case = package.case(number, tests.get(number - 1).copied(), &spec);
        cases.push(case.with_context(|| format!("test {number}"))?);
    }
    scale.apply(testset, &mut cases, &mut spec)?;
    spec.policy.validates_clean_text = true;
    package::note_unlisted(&cases, &tidy(directory), notes);
    spec.listed = Some(cases);
    let others = testsets.iter().filter(|other| **other != testset);
    for name in others.filter_map(|other| other.attribute("name")) {
        notes.leave_out(directory.join(name), Reason::OtherTestset);
    }
    Ok(spec)
}

fn open(directory: &Path, notes: &mut Notes) -> Result<Spec> {
    let path = directory.join(MANIFEST);
    let content = files::read_text(&path, LARGEST_FILE)?;
    read(directory, &content, notes).with_context(|| path.display().to_string())
}
