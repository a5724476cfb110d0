//! The adapters hold judge's rules a second time, in Python. These tests hold the two together.

use std::io::Seek;
use std::process::Command;

use itertools::iproduct;
use serde_json::{Value, json};

use super::validators::comparison_words;
use crate::compare::protocol::{self, Ruling, Said};
use crate::compare::{self, whole};
use crate::model::scoring::Credit;
use crate::model::{
    Bridge, Comparison, Layout, Protocol, Random, TestlibPoints, Tolerance, WholeCheck,
};
use crate::problem::CaseSetup;
use crate::shape::Shape;

/// Between them, they have every kind of layout and every fact.
const SHAPES: &[&str] = &[
    "n k\na[2n-1]\nwhere\n1 <= n <= 4\n-n/2 <= k < 2^n\nk != 1\nn is odd\na is even\n0 <= a <= 9\na is sorted",
    "t\nt times:\n  n\n  p[n]\nwhere\n1 <= t, n <= 4\n0 <= p < n\np is a permutation",
    "n\nn-1 lines: u v\nwhere\n1 <= n <= 6\n1 <= u < v <= n\n(u v) is a tree",
    "n m\nm lines: u v\nwhere\n2 <= n <= 5\n1 <= m <= 6\n0 <= u, v < n\n(u v) is connected and simple",
    "n m\n(u v)[m]\nwhere\n2 <= n <= 4\n0 <= m <= 5\n1 <= u, v <= n\n(u v) is acyclic\n(u v) is distinct",
    "n m\nn lines: s\nwhere\n3 <= n, m <= 4\ns is made of \"#.S\"\n|s| = m\ns has one \"S\" in all\ns has a border of \"#\"",
    "n\nn lines: a[n]\nwhere\n1 <= n <= 3\n0 <= a <= 2\na is symmetric\na is zero on the diagonal",
    "n\nn lines: a[i]\nempty line\nb...\nwhere\n1 <= n <= 3\n0 <= a <= i\n1 <= b <= 9\nb is decreasing",
    "q\nq lines, each one of:\n  \"a\" x y\n  \"b\" k z[k]\nwhere\n1 <= q, k <= 3\n1 <= x <= y <= 5\n1 <= z <= 5\nz is increasing",
    "until \"0\":\n  n\n  n lines: x y\nwhere\n1 <= n <= 2\nx has 2 decimals\ny has 0 to 2 decimals\n-1.5 <= x <= 3\n0 <= y <= 2*x+4",
    "until the end: s t\nwhere\ns is made of \"()[]\"\n2 <= |s| <= 6\ns is balanced\nt is made of \"a@\"\n1 <= |t| <= 3\nt has one \"@\"",
    "n\nn lines: s\nn lines: t w\nwhere\n1 <= n <= 3\ns, t are made of \"ab\"\n1 <= |s|, |t| <= 2\nt is among s\nw is one of \"a\" \"b\"",
    "n\nn lines: a...\nwhere\n1 <= n <= 3\n0 <= a <= 4\na has at least 2 values\na has at most 3 values",
    "t\nt times:\n  n\n  a[n]\nwhere\n1 <= t, n <= 3\nsum of n*n <= 12\n0 <= a <= 4\nsum of a throughout <= 12\nsome a >= 1\na is changing",
    "n k p\na[n]\nb[n]\nwhere\n1 <= n <= 2\n1 <= k <= min(3, 2n)\nn*k <= 4\n2 <= p <= 43\np is prime\n0 <= a, b <= 9\na is a multiple of k\nb >= a in each place\nlast b != 3",
    "s t\nx\nwhere\ns, t are made of \"ab\"\n|s| <= 2\n|t| <= 2\nt is unlike s\nx is a number up to 10^2\n|x| <= 4",
    "n\nn lines: x y\ns\nwhere\n1 <= n <= 3\n0 <= x, y <= 9\ny <= 3 if x > 4\nx is distinct throughout\ny is not among x\ns is made of \"01a\"\n|s| <= 5\ns has at least n \"a\"\ns has no leading \"0\"",
    "n m\nn lines: s\nm lines: u v\na[n]\nwhere\n2 <= n, m <= 3\ns is made of \"#.\"\n|s| = n\n1 <= u, v <= n\ns has no \"#\" at (u, v)\n(u v) has a path from 1 to n\n1 <= a <= 2\na has every value",
    "s t\nr\nwhere\ns, t are like \"09:15\" \"12:30\" \"13:00\"\nt is after s\nr is made of \"ab \"\n1 <= |r| <= 5",
];

/// What the Python function `answer`, which `code` defines, gives for each list of arguments.
fn ask_python(code: &str, questions: &[Value]) -> Vec<Value> {
    let mut input = tempfile::tempfile().unwrap();
    serde_json::to_writer(std::io::BufWriter::new(&input), questions).unwrap();
    input.rewind().unwrap();
    let main =
        "import json, sys\nprint(json.dumps([answer(*one) for one in json.load(sys.stdin)]))";
    let output = Command::new("python3")
        .args(["-B", "-c", &format!("{code}\n{main}")])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/commands/export/adapters"))
        .stdin(input)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Returns how many of the answers are `true` or `1.0`.
fn assert_agrees(code: &str, rows: Vec<(Value, Value)>) -> usize {
    let (questions, expected): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let answers = ask_python(code, &questions);
    assert_eq!(answers.len(), expected.len());
    for ((question, answer), expected) in questions.iter().zip(&answers).zip(&expected) {
        assert_eq!(answer, expected, "{question}");
    }
    answers.iter().filter(|answer| **answer == true || **answer == 1.0).count()
}

/// `pieces`, with up to two of them dropped, added or replaced.
fn damaged(pieces: &[&str], others: &[&'static str], random: &mut Random) -> String {
    let mut pieces = pieces.to_vec();
    for _ in 0..random.below(3) {
        let at = random.below(pieces.len() + 1);
        let end = pieces.len().min(at + usize::from(random.percent(70)));
        pieces.splice(at..end, random.percent(80).then(|| *random.pick(others)));
    }
    pieces.concat()
}

#[test]
fn the_package_compares_as_judge_does() {
    const PIECES: &[&str] = &[
        "1", "01", "1.0", "1.05", "-0", "0", "1e0", "nan", "a", "A", " ", " ", "  ", "\t", "\x0b",
        "\n", "\n", "\n ", "\r\n", "\r",
    ];
    let tolerance =
        |covers_integers| Tolerance { absolute: None, relative: Some(0.1), covers_integers };
    let layouts = [Layout::Lines, Layout::Tokens, Layout::Trimmed, Layout::Exact, Layout::Unstated];
    let tolerances = [None, Some(tolerance(true)), Some(tolerance(false))];
    let streamed =
        iproduct!(layouts, [false, true], tolerances).map(|(layout, ignore_case, tolerance)| {
            CaseSetup {
                comparison: Comparison { layout, ignore_case, tolerance },
                ..CaseSetup::default()
            }
        });
    let wholes = [
        WholeCheck::TokensByLine,
        WholeCheck::TrimmedLines { skips_empty: false },
        WholeCheck::TrimmedLines { skips_empty: true },
        WholeCheck::Numbers(tolerance(true)),
        WholeCheck::SortedLines,
        WholeCheck::SortedTokens,
        WholeCheck::Letters,
        WholeCheck::LineCount,
        WholeCheck::LinePoints { points: vec![1.0, 3.0], needs_all: true },
        WholeCheck::LinePoints { points: vec![1.0, 3.0], needs_all: false },
    ];
    let wholes = wholes.map(|check| CaseSetup { whole_check: Some(check), ..CaseSetup::default() });
    let (mut random, mut rows) = (Random::new(1, 0), Vec::new());
    for (setup, _) in iproduct!(streamed.chain(wholes), 0..400) {
        let pieces: Vec<_> = (0..random.below(9)).map(|_| *random.pick(PIECES)).collect();
        let (answer, output) = (pieces.concat(), damaged(&pieces, PIECES, &mut random));
        let (wanted, got) = (answer.as_bytes(), output.as_bytes());
        let credit = match &setup.whole_check {
            Some(check) => whole::credit(check, wanted, got).ok(),
            None => Some(compare::matches(wanted, got, setup.comparison).into()),
        };
        rows.push((json!([answer, output, comparison_words(&setup)]), json!(credit)));
    }
    let code = "
import comparison
def answer(wanted, got, words):
    try:
        options = dict(word.partition('=')[::2] for word in words)
        return float(comparison.credit(wanted.encode(), got.encode(), options))
    except ValueError:
        return None";
    assert!((5000..12_000).contains(&assert_agrees(code, rows)));
}

#[test]
fn the_package_hears_a_checker_as_judge_does() {
    let bridges = [Bridge::Default, Bridge::Testlib, Bridge::Coci, Bridge::Peg].map(Protocol::Dmoj);
    let protocols = [Protocol::Testlib, Protocol::Icpc, Protocol::Cms].into_iter().chain(bridges);
    let units = [TestlibPoints::Fraction, TestlibPoints::Percent, TestlibPoints::Absolute];
    let printed = ["", "0\n", "0.5\n2\n", "x\n1\n0\n"];
    let words = [
        "",
        "points 2.5 of 3",
        "debug points x",
        "partially correct (40) so so",
        "partially correct",
        "wrong answer found partially correct (100)",
        "Traceback (most recent call last):",
        "partial 1/4",
    ];
    let files = [(None, None), (Some("3\n"), None), (None, Some("0.5")), (Some("1"), Some("1"))];
    let mut rows = Vec::new();
    for (protocol, unit, status, stdout, stderr, (score, multiplier)) in
        iproduct!(protocols, units, [0, 1, 2, 3, 7, 42, 43], printed, words, files)
    {
        let said = Said {
            status,
            stdout: stdout.as_bytes(),
            stderr: stderr.as_bytes(),
            score: score.map(str::as_bytes),
            multiplier: multiplier.map(str::as_bytes),
        };
        let heard = |accepts: bool, credit| match credit {
            Credit::Unstated => json!([accepts, null, null]),
            Credit::Fraction(fraction) => json!([accepts, fraction.max(-1.0), null]),
            Credit::Points(points) => json!([accepts, null, points.max(-1.0)]),
        };
        let ruling = match protocol::of_checker(protocol, said, unit) {
            Ruling::Accepts(credit) => heard(true, credit),
            Ruling::Rejects(credit) => heard(false, credit),
            Ruling::Fails(_) => Value::Null,
        };
        rows.push((json!([[status, stdout, stderr, score, multiplier], protocol, unit]), ruling));
    }
    // Both sides put -1 for what is not a number.
    let code = "
import protocols
def answer(said, protocol, unit):
    try:
        heard = protocols.ruling(protocols.Said(*said), protocol, unit)
    except protocols.Failure:
        return None
    return [heard.accepts, *(one if one == one else -1.0 for one in (heard.fraction, heard.points))]";
    assert_agrees(code, rows);
}

#[test]
fn the_package_holds_inputs_to_a_shape_as_judge_does() {
    const PIECES: &[&str] =
        &["0", "1", "2", "3", "4", "-", ".", " ", "\n", "a", "b", "#", "S", "(", "]", "@"];
    for text in SHAPES {
        let shape: Shape = text.parse().unwrap_or_else(|misfit| panic!("{misfit}:\n{text}"));
        let (mut random, mut rows) = (Random::new(1, 0), Vec::new());
        for size in (1..=6).cycle().take(60) {
            let input = String::from_utf8(shape.generate(&mut random, size).unwrap()).unwrap();
            let pieces: Vec<_> = input.split_inclusive(|_| true).collect();
            for _ in 0..20 {
                let input = damaged(&pieces, PIECES, &mut random);
                rows.push((json!([input]), json!(shape.read(input.as_bytes()).is_ok())));
            }
        }
        let code = format!(
            "
import json, shape_facts, shape_layout
shape = json.loads(r'''{}''')
def answer(text):
    try:
        return shape_facts.check(shape, text.encode()) is None
    except shape_layout.Misfit:
        return False",
            json!(shape.parts())
        );
        assert!((300..900).contains(&assert_agrees(&code, rows)), "{text}");
    }
}
