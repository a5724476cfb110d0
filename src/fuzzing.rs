//! What `scripts/fuzz.sh` feeds to each parser. An error is a fine result; a panic or a hang is not.

use std::ffi::OsStr;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;

use crate::compare::{self, protocol, whole};
use crate::language::{Languages, imports, java, python};
use crate::model::{
    self, Bridge, Cancel, Comparison, Constants, Family, Layout, Protocol, Signature,
    TestlibPoints, Tolerance, WholeCheck,
};
use crate::problem::{self, Selection, Settings};
use crate::record::merge;
use crate::report::{Format, Outputs};
use crate::shape::{Drawer, Effort, Landmarks, Scale, Shape, Statement, infer_until};
use crate::source::driver;
use crate::{datasets, files, solvers};

/// Gives `bytes` to the parser that `target` names.
pub fn run(target: &str, bytes: &[u8]) {
    match target {
        "triangles" | "tetris" => puzzle(target, bytes),
        "signature" => drop(bytes.to_str_lossy().parse::<Signature>()),
        "clean" => clean(bytes),
        "compare" => compare(bytes),
        "whole" => whole_checks(bytes),
        "naming" => naming(bytes),
        "constants" => constants(bytes),
        "outline" => drop((java::outline(bytes), java::kotlin_main_class(bytes, "main"))),
        "imports" => find_imports(bytes),
        "record" => record(bytes),
        "driver" => find_driver(bytes),
        "protocol" => protocols(bytes),
        "problem-toml" => native(bytes),
        "icpc-problem" => icpc(bytes, ["problem.yaml"]),
        "icpc-groups" => icpc(
            bytes,
            [
                "problem.yaml",
                "data/testdata.yaml",
                "data/secret/testdata.yaml",
                "data/secret/a/testdata.yaml",
                "data/secret/a/1.yaml",
            ],
        ),
        "icpc-submissions" => {
            icpc(bytes, ["problem.yaml", "submissions/submissions.yaml", "submissions/other/b.py"])
        }
        "domjudge" => icpc(bytes, ["domjudge-problem.ini", ".timelimit"]),
        "polygon" => load(&package(bytes, ["problem.xml"], "tests/01 tests/01.a tests/02 a.cpp")),
        "cms" => load(&package(
            bytes,
            ["task.yaml", "gen/GEN"],
            "input/input0.txt output/output0.txt gen/generator.py sol/solution.cpp",
        )),
        "dmoj" => dmoj(bytes),
        "shape" => stated_shape(bytes),
        "inference" => inferred_shape(bytes),
        "statement" => statement(bytes),
        "report" => render_report(bytes),
        _ => panic!("there is no target `{target}`"),
    }
}

/// A line of `%%` divides an input that stands for several texts. Missing ones are empty.
fn parts<const N: usize>(bytes: &[u8]) -> [&[u8]; N] {
    let mut parts = bytes.splitn_str(N, "\n%%\n");
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// Whatever a step gives, the shape accepts.
fn take_steps(shape: &Shape, input: &[u8]) {
    for pass in shape.passes() {
        let steps = (pass.steps)(input, Effort::MODERATE);
        for simpler in steps.iter().take(8).filter_map(|step| step()) {
            assert!(shape.read(&simpler).is_ok());
        }
    }
}

fn stated_shape(bytes: &[u8]) {
    let [text, input] = parts(bytes);
    let Ok(shape) = text.to_str_lossy().parse::<Shape>() else { return };
    take_steps(&shape, input);
    drop((shape.to_string(), shape.generate(&mut model::Random::new(1, 0), 3)));
}

fn inferred_shape(bytes: &[u8]) {
    let inputs: Vec<_> = bytes.split_str("\n%%\n").collect();
    // Few of these inputs have a shape, and a whole search for one takes a second.
    let steps = std::cell::Cell::new(0);
    let is_over = || steps.replace(steps.get() + 1) > 500;
    let Some(shape) = infer_until(&inputs, &is_over) else { return };
    let read_back: Shape = shape.to_string().parse().expect("a printed shape can be read");
    assert!(inputs.iter().all(|input| read_back.read(input).is_ok()));
    take_steps(&shape, inputs[0]);
}

/// Whatever is read from a statement accepts its sample, and so does its printed form.
fn statement(bytes: &[u8]) {
    let [text, sample] = parts(bytes);
    let (statement, mut landmarks) = (Statement::new(&text.to_str_lossy()), Landmarks::default());
    landmarks.read(&statement.text());
    drop((statement.terms(), statement.samples()));
    // A whole search for the layout of a long sample takes a second.
    let sample = &sample[..sample.len().min(40)];
    let Some((shape, _)) = statement.read(&[sample], false) else { return };
    let read_back: Shape = shape.to_string().parse().expect("a printed shape can be read");
    assert!(read_back.read(sample).is_ok());
    let (drawer, random) = (Drawer::new(&shape, &landmarks), &mut model::Random::new(1, 0));
    let part = drawer.measure().map_or(1.0, |(_, limit)| (5.0 / limit as f64).min(1.0));
    let designs = [drawer.small(random, 3)]
        .into_iter()
        .chain(drawer.extremes(1).take(2).map(|own| own.at(Scale::Part(part))));
    let drawer = &Drawer::new(&shape, &landmarks).no_larger_than(sample);
    for input in
        designs.map(|design| drawer.draw(&design)).chain([drawer.edit(sample, random)]).flatten()
    {
        assert!(shape.portrait(&input).is_some());
    }
}

fn puzzle(name: &str, bytes: &[u8]) {
    let solver = solvers::find(name).unwrap();
    let Ok(instance) = solver.parse(bytes) else { return };
    let canonical = instance.canonical();
    assert_eq!(solver.parse(canonical.as_bytes()).unwrap().canonical(), canonical);
    solver.explain(bytes, None).unwrap();
}

fn clean(bytes: &[u8]) {
    let cleaned = files::clean_bytes(bytes.to_vec());
    let mut streamed = Vec::new();
    let Ok(mut text) = files::clean_reader(bytes, false) else { return };
    text.read_to_end(&mut streamed).unwrap();
    assert_eq!(cleaned, streamed);
    assert!(!files::is_clean(bytes).unwrap() || cleaned == bytes);
}

fn compare(bytes: &[u8]) {
    let [answer, output] = parts(bytes);
    for layout in [Layout::Unstated, Layout::Lines, Layout::Tokens, Layout::Trimmed, Layout::Exact]
    {
        for (ignore_case, tolerance) in [(false, None), (true, Tolerance::either(1e-6).ok())] {
            let rules = Comparison { layout, ignore_case, tolerance };
            let mismatch = compare::compare(|| Ok(answer), &mut &*output, rules).unwrap();
            assert!(compare::matches(answer, answer, rules));
            if layout == Layout::Exact && !ignore_case {
                assert_eq!(mismatch.is_none(), answer == output);
            }
        }
    }
}

fn whole_checks(bytes: &[u8]) {
    let [answer, output] = parts(bytes);
    for check in [
        WholeCheck::TokensByLine,
        WholeCheck::TrimmedLines { skips_empty: false },
        WholeCheck::TrimmedLines { skips_empty: true },
        WholeCheck::SortedLines,
        WholeCheck::SortedTokens,
        WholeCheck::Letters,
        WholeCheck::LineCount,
        WholeCheck::LinePoints { points: vec![1.0, 2.0], needs_all: false },
        WholeCheck::LinePoints { points: vec![1.0, 2.0], needs_all: true },
    ] {
        if let Ok(credit) = whole::credit(&check, answer, output) {
            assert!((0.0..=1.0).contains(&credit));
            assert_eq!(whole::credit(&check, answer, answer), Ok(1.0));
        }
    }
}

fn naming(bytes: &[u8]) {
    for path in bytes.lines().map(|line| Path::new(OsStr::from_bytes(line))) {
        if problem::is_input_name(path) {
            assert_ne!(problem::answer_path(path, "out").as_deref(), Some(path));
        }
    }
}

fn constants(bytes: &[u8]) {
    assert_eq!(Constants::default().substitute(bytes), bytes);
    let [text, name, value] = parts(bytes);
    let constant = (name.to_str_lossy().into_owned(), value.to_str_lossy().into_owned());
    Constants([constant].into()).substitute(text);
}

fn find_imports(source: &[u8]) {
    static LANGUAGES: LazyLock<Languages> = LazyLock::new(|| Languages::load(None).unwrap());
    for language in LANGUAGES.iter() {
        imports::candidates(language, source);
    }
}

fn find_driver(source: &[u8]) {
    static SIGNATURE: LazyLock<Signature> =
        LazyLock::new(|| "int TrianglesBoard.maxScore(String[] board)".parse().unwrap());
    for family in [Family::Cpp, Family::Java, Family::Python] {
        driver::for_source(family, "main", source, std::iter::empty(), &SIGNATURE);
    }
}

fn protocols(bytes: &[u8]) {
    let [stderr, stdout, score, multiplier] = parts(bytes);
    let [score, multiplier] = [score, multiplier].map(|text| (!text.is_empty()).then_some(text));
    let bridges = [Bridge::Default, Bridge::Testlib, Bridge::Coci, Bridge::Peg].map(Protocol::Dmoj);
    for protocol in [Protocol::Testlib, Protocol::Icpc, Protocol::Cms].into_iter().chain(bridges) {
        for status in [0, 1, 3, 7, 42, 43] {
            let said = protocol::Said { status, stdout, stderr, score, multiplier };
            protocol::of_checker(protocol, said, TestlibPoints::Percent);
        }
    }
}

/// A folder in a temporary directory, because formats also look beside a problem.
struct Package {
    path: PathBuf,
    _parent: tempfile::TempDir,
}

/// The files `fuzzed` hold the parts of `bytes`. `others` names files whose content is not read.
fn package<const N: usize>(bytes: &[u8], fuzzed: [&str; N], others: &str) -> Package {
    let parent = tempfile::tempdir().unwrap();
    let path = parent.path().join("problems/problem");
    let others = others.split_whitespace().map(|name| (name, &b"1\n"[..]));
    for (name, content) in fuzzed.into_iter().zip(parts::<N>(bytes)).chain(others) {
        let file = path.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }
    Package { path, _parent: parent }
}

fn load(package: &Package) {
    let targets = std::slice::from_ref(&package.path);
    drop(problem::load(targets, &Selection::default(), &Cancel::default()));
}

fn native(bytes: &[u8]) {
    let others = "testdata/a/1.in testdata/a/1.out testdata/b/1.in testdata/b/1.out \
        submissions/accepted/a.py grader.cpp";
    let package = package(bytes, [problem::MANIFEST], others);
    // These settings name folders that are listed, and may name any on the machine.
    if let Ok(settings) = files::read_toml::<Settings>(&package.path.join(problem::MANIFEST)) {
        let graders = settings.grader.iter().flat_map(|paths| paths.all());
        let mut steps = settings.testdata.iter().chain(graders).flat_map(|path| path.components());
        if steps.all(|step| matches!(step, Component::Normal(_))) {
            load(&package);
        }
    }
}

fn icpc<const N: usize>(bytes: &[u8], fuzzed: [&str; N]) {
    let others = "data/sample/1.in data/sample/1.ans data/secret/a/1.in data/secret/a/1.ans \
        data/secret/b/1.in data/secret/b/1.ans output_validators/check.py submissions/accepted/a.py";
    load(&package(bytes, fuzzed, others));
}

fn dmoj(bytes: &[u8]) {
    let package = package(bytes, ["init.yml"], "1.in 1.out a.cpp");
    let mut archive = zip::ZipWriter::new(fs::File::create(package.path.join("a.zip")).unwrap());
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for name in ["a.1.in", "a.1.out", "a.2-1.in", "a.2-1.out"] {
        archive.start_file(name, options).unwrap();
        archive.write_all(b"1\n").unwrap();
    }
    archive.finish().unwrap();
    load(&package);
}

/// What `judge report FILE --baseline FILE` does, with every format.
fn render_report(bytes: &[u8]) {
    let package = package(bytes, ["read.json"], "");
    let path = package.path.join("read.json");
    let Ok(report) = merge(std::slice::from_ref(&path), Some(&path)) else { return };
    let files = [Format::Json, Format::Junit, Format::Html, Format::Markdown, Format::Csv]
        .map(|format| (format, package.path.join(format!("{format:?}"))));
    Outputs::new(files.into(), &[], true).unwrap().deliver(report, files::Saving::begin());
}

fn record(bytes: &[u8]) {
    let Ok(row) = model::json::parse(bytes) else { return };
    let text = model::json::to_text(&row);
    assert_eq!(model::json::to_text(&model::json::parse(text.as_bytes()).unwrap()), text);
    let _ = (datasets::read_tests(&row), compare::value::objection(bytes, bytes, None));
    let record = datasets::Record(row);
    let _ = (record.id(), record.check_spelling(), record.settings(|_, _, _| Ok(PathBuf::new())));
    for generation in record.generations(None).into_iter().flatten() {
        let (code, _) = generation.code(|tag| tag == "python");
        let _ = (python::leading_imports(&code), python::could_see_a_fork(&[&code]));
    }
}
