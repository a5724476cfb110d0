//! Polygon packages: standard ones, which lack their generated tests, and full ones.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use roxmltree::{Document, Node};

use super::{Format, package};
use crate::files::{self, plain_file_name};
use crate::model::Verdict::{Ac, Rte, Tle, Wa};
use crate::model::scoring::{self, Aggregate, Group, Member, Scoring, Worth};
use crate::model::{self, Bytes, NamedFile, Reason, TestlibPoints, text};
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
const LARGEST_MANIFEST: Bytes = Bytes::mib(16);
const DEEPEST: usize = 64;

struct Package<'a> {
    directory: &'a Path,
    root: Node<'a, 'a>,
    testset: Node<'a, 'a>,
}

/// The elements at the end of a path such as `assets/solutions/solution`.
fn all<'a>(node: Node<'a, 'a>, path: &str) -> Vec<Node<'a, 'a>> {
    path.split('/').fold(vec![node], |nodes, tag| {
        nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(tag)).collect()
    })
}

fn text_of<'a>(node: Node<'a, 'a>, tag: &str) -> Option<&'a str> {
    all(node, tag).first()?.text().map(str::trim)
}

fn number(what: &str, stated: Option<&str>) -> Result<Option<f64>> {
    let parse = |word: &str| {
        word.parse().with_context(|| {
            format!("{what}: expected a number, found `{}`", text::clipped(word, 40))
        })
    };
    stated.map(parse).transpose()
}

fn points_of(node: Node) -> Result<Option<f64>> {
    number("points", node.attribute("points"))?.map(scoring::points).transpose()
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

/// The XML reader recurses, so depth is bounded before it starts.
fn check_depth(content: &str) -> Result<()> {
    let mut depth = 0_usize;
    for tag in content.split('<').skip(1).filter(|tag| !tag.starts_with(['?', '!'])) {
        let is_empty = tag.trim_end().ends_with("/>") && tag.matches('>').count() == 1;
        depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!is_empty)
        };
        ensure!(depth <= DEEPEST, "its elements are nested more than {DEEPEST} deep");
    }
    Ok(())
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

    /// Points are turned on, but nothing has any: the checker gives them, without a bound.
    fn is_open_ended(&self) -> bool {
        let holders = [all(self.testset, "tests/test"), all(self.testset, "groups/group")].concat();
        let points: Vec<_> = holders.into_iter().filter_map(|node| points_of(node).ok()?).collect();
        !points.is_empty() && points.iter().all(|points| *points == 0.0)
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
        spec.build.graded_name = "solution".into();
        for solution in all(self.root, "assets/solutions/solution") {
            let (path, tag) =
                (self.source(solution)?, solution.attribute("tag").unwrap_or_default());
            if tag == "main" {
                spec.reference.get_or_insert(path.clone());
            }
            let label = format!("{tag}/{}", files::file_name(&path));
            let mut example = Example::new(path, label);
            match expectation_of(tag) {
                // It may only earn less than the main solution.
                _ if tag == "rejected" && self.is_open_ended() => {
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
        if let Some(group) = test.and_then(|test| test.attribute("group")) {
            arguments.extend(["--group".into(), group.into()]);
        }
        let generator = match test {
            Some(test) if !input.exists() => self.generation(test)?,
            _ => None,
        };
        let needs_answer = !answer.exists() && spec.reference.is_some();
        let setup = CaseSetup {
            validator_arguments: ValidatorArguments::for_all(arguments),
            is_shown: test.is_some_and(|test| test.attribute("sample") == Some("true")),
            worth: test.map(points_of).transpose()?.flatten().map(Worth::up_to),
            making: (generator.is_some() || needs_answer)
                .then_some(Making { generator, needs_answer }),
            ..CaseSetup::default()
        };
        let name = package::case_name(self.directory, &input);
        Ok(Case::new(name, input, Some(answer).filter(|path| path.exists()), setup))
    }

    fn group(&self, name: &str, cases: &[&Case]) -> Result<Group> {
        let groups = all(self.testset, "groups/group");
        let stated = groups.into_iter().find(|group| group.attribute("name") == Some(name));
        let total: f64 = cases.iter().filter_map(|case| case.setup.as_ref()?.worth?.most).sum();
        let mut group = Group::new(name, cases.iter().map(|case| case.as_member()).collect());
        group.max_score = Some(scoring::rounded(total));
        let Some(stated) = stated else { return Ok(group) };
        let needs = all(stated, "dependencies/dependency");
        group.needs =
            needs.iter().filter_map(|need| Some(need.attribute("group")?.into())).collect();
        let points = points_of(stated)?.unwrap_or(total);
        Ok(match stated.attribute("points-policy") {
            Some("complete-group") => group.worth(points, Aggregate::AllOrNothing),
            None | Some("each-test") if cases.is_empty() => group.worth(points, Aggregate::Sum),
            None | Some("each-test") => group,
            Some(other) => bail!("the group `{name}` has the unknown points-policy `{other}`"),
        })
    }

    /// `None` if nothing has points.
    fn scoring(&self, cases: &[Case], tests: &[Node]) -> Result<Option<Scoring>> {
        let group_of = |at: usize| tests.get(at).and_then(|test| test.attribute("group"));
        let stated = all(self.testset, "groups/group");
        let stated = stated.iter().filter_map(|group| group.attribute("name"));
        let own = |name| {
            (0..cases.len()).filter(|&at| group_of(at) == name).map(|at| &cases[at]).collect_vec()
        };
        let loose = self.group("", &own(None))?;
        let (mut members, mut total) = (loose.members, loose.max_score.unwrap_or(0.0));
        for name in (0..cases.len()).filter_map(group_of).chain(stated).unique() {
            let group = self.group(name, &own(Some(name)))?;
            total += group.max_score.unwrap_or(0.0);
            members.push(Member::Group(group));
        }
        Ok((total > 0.0).then(|| Scoring::sum(members, total)))
    }
}

fn read(directory: &Path, content: &str, notes: &mut Notes) -> Result<Spec> {
    check_depth(content)?;
    let document = Document::parse(content)?;
    let root = document.root_element();
    let judging = *all(root, "judging").first().context("it has no <judging>")?;
    let testsets = all(judging, "testset");
    let main = testsets.iter().find(|testset| testset.attribute("name") == Some("tests"));
    let testset = *main.or(testsets.first()).context("it has no <testset>")?;
    let package = Package { directory, root, testset };
    let mut spec = package::defaults(directory, tidy(directory));
    package.read_terms(judging, &mut spec)?;
    package.read_programs(&mut spec)?;
    if judging.attribute("run-count").is_some_and(|count| count != "1") {
        let path = directory.join(MANIFEST);
        notes.refusal = Some(format!("{}: a run-count above 1 is not supported", path.display()));
    }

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
    spec.scoring = package.scoring(&cases, &tests)?;
    let is_open_ended = package.is_open_ended();
    if is_open_ended {
        let members = cases.iter().map(Case::as_member).collect();
        spec.scoring = Some(Scoring { root: Group::new("", members), is_minimised: false });
    }
    for setup in
        cases.iter_mut().filter_map(|case| case.setup.as_mut()).map(std::sync::Arc::make_mut)
    {
        let worth = Worth { is_measure: is_open_ended, ..setup.worth.unwrap_or(Worth::up_to(0.0)) };
        setup.worth = spec.scoring.as_ref().map(|_| worth);
    }
    let is_percent = [judging, testset]
        .iter()
        .any(|node| node.attribute("treat-points-from-checker-as-percent") == Some("true"));
    spec.policy.testlib_points = match spec.scoring {
        Some(_) if is_percent && !is_open_ended => TestlibPoints::Percent,
        Some(_) => TestlibPoints::Absolute,
        None => TestlibPoints::Fraction,
    };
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
    let content = files::read_text(&path, LARGEST_MANIFEST)?;
    read(directory, &content, notes).with_context(|| path.display().to_string())
}
