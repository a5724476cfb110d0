use bstr::ByteSlice;

use super::*;
use crate::model::{Random, Tolerance};

const LINES: Comparison = Comparison { layout: Layout::Lines, ignore_case: false, tolerance: None };
const EXACT: Comparison = Comparison { layout: Layout::Exact, ..LINES };
const TRIMMED: Comparison = Comparison { layout: Layout::Trimmed, ..LINES };
const UNSTATED: Comparison = Comparison { layout: Layout::Unstated, ..LINES };

fn mismatch(expected: &str, actual: &str, rules: Comparison) -> Mismatch {
    compare(|| Ok(expected.as_bytes()), &mut actual.as_bytes(), rules).unwrap().unwrap()
}

/// Hands out a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.1.min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

/// The rules, applied to whole texts.
fn matches_literally(expected: &[u8], actual: &[u8], rules: Comparison) -> bool {
    let is_drawn = |line: &&[u8]| {
        let line = [b" ", line.trim_ascii_end()].concat();
        line.windows(2).any(|pair| pair.iter().all(|&byte| is_space(byte)))
    };
    let is_drawing = expected.lines().filter(is_drawn).count() >= 2;
    let layout = match rules.layout {
        Layout::Unstated if is_drawing && rules.tolerance.is_none() => Layout::Columns,
        Layout::Unstated => Layout::Lines,
        stated => stated,
    };
    let pieces = |text: &[u8]| -> Vec<Vec<u8>> {
        let lines = text.trim_ascii_end().lines().map(<[u8]>::trim_ascii_end);
        let filled = lines.clone().filter(|line| !line.is_empty());
        let plain = match layout {
            Layout::Exact => text.to_vec(),
            Layout::Trimmed => bstr::join("\n", lines),
            Layout::Columns => bstr::join("\n", filled),
            Layout::Tokens => bstr::join(" ", text.fields()),
            _ => bstr::join("\n", filled.map(|line| bstr::join(" ", line.fields()))),
        };
        let plain = if rules.ignore_case { plain.to_ascii_lowercase() } else { plain };
        plain.chunk_by(|&a, &b| is_space(a) == is_space(b)).map(<[u8]>::to_vec).collect()
    };
    let (expected, actual) = (pieces(expected), pieces(actual));
    expected.len() == actual.len()
        && expected.iter().zip(&actual).all(|(one, other)| {
            one == other || rules.tolerance.is_some_and(|most| number::is_close(one, other, most))
        })
}

#[test]
fn streaming_agrees_with_the_rules_applied_to_whole_texts() {
    const PIECES: [&str; 12] = [" ", " ", "\n", "\n", "\r\n", "\t", "1", "0", ".", "a", "A", "é"];
    let mut random = Random::new(7, 0);
    let mut accepted = 0;
    for _ in 0..40_000 {
        let expected: Vec<_> = (0..random.below(14)).map(|_| *random.pick(&PIECES)).collect();
        let mut actual = expected.clone();
        for _ in 0..random.below(3) {
            let at = random.below(actual.len() + 1);
            let end = (at + random.below(2)).min(actual.len());
            actual.splice(at..end, random.percent(70).then(|| *random.pick(&PIECES)));
        }
        let rules = Comparison {
            layout: *random.pick(&[
                Layout::Unstated,
                Layout::Lines,
                Layout::Tokens,
                Layout::Trimmed,
                Layout::Exact,
            ]),
            ignore_case: random.percent(50),
            tolerance: random.percent(50).then(|| Tolerance::either(0.05).unwrap()),
        };
        let (expected, actual) = (expected.concat().into_bytes(), actual.concat().into_bytes());
        let mut output = Trickle(&actual, 1 + random.below(4));
        let found = compare(|| Ok(&expected[..]), &mut output, rules).unwrap();
        let context = (expected.as_bstr(), actual.as_bstr(), rules);
        assert_eq!(found.is_none(), matches_literally(&expected, &actual, rules), "{context:?}");
        accepted += usize::from(found.is_none());
        let shows_change =
            |found: Mismatch| found.diff.lines().any(|row| row.starts_with(['-', '+']));
        assert!(found.is_none_or(shows_change), "{context:?}");
    }
    assert!((10_000..30_000).contains(&accepted), "{accepted}");
}

#[test]
fn numbers_match_across_buffer_refills() {
    let rules = Comparison { tolerance: Tolerance::either(1e-6).ok(), ..LINES };
    let expected = "123.4567891 ".repeat(100_000);
    assert!(matches(expected.as_bytes(), "123.45679  ".repeat(100_000).as_bytes(), rules));
    let wrong = "123.45679 ".repeat(99_999) + "123.46";
    assert_eq!(mismatch(&expected, &wrong, rules).position, (1, 999_991));
}

#[test]
fn messages_name_the_place_and_both_sides() {
    for (expected, actual, rules, message) in [
        ("3\n", "4\n", LINES, "line 1, column 1: expected 3, got 4"),
        ("é 12\n", "\né 123", LINES, "line 2, column 3: expected 12, got 123"),
        ("12\n", "1", LINES, "line 1, column 1: expected 12, got 1"),
        ("1 2\n", "1\n2\n", LINES, "line 1, column 2: expected 2, got the end of the line"),
        ("1\n2\n", "1 2\n", LINES, "line 1, column 3: expected the end of the line, got 2"),
        ("1\n2\n", "1", LINES, "line 1, column 2: expected 2, got the end of the output"),
        ("1", "1\n2\n", LINES, "line 2, column 1: expected the end of the output, got 2"),
        ("1\n", "", LINES, "line 1, column 1: expected 1, got no output"),
        ("1\n", "1 \r\n", EXACT, "line 1, column 2: expected a line break, got a space"),
        ("a  b\n", "a b\n", TRIMMED, "line 1, column 3: expected b in column 4, got b in column 3"),
        ("a b\n", "a\tb\n", TRIMMED, "line 1, column 3: expected b, got b after other white space"),
        ("a\n\nb", "a\nb", TRIMMED, "line 2, column 1: expected b on line 3, got b on line 2"),
        ("1\n", "1", EXACT, "line 1, column 2: expected a line break, got the end of the output"),
    ] {
        assert_eq!(mismatch(expected, actual, rules).message, message);
    }
}

#[test]
fn a_drawing_is_known_however_late_it_begins() {
    let answer = format!("a  b\n{}  c\n", "1 2\n".repeat(200_000));
    let found = mismatch(&answer, &answer.replacen("  ", " ", 1), UNSTATED);
    assert_eq!(found.position, (1, 3));
    assert!(found.diff.starts_with("- 1 | a  b\n+ 1 | a b\n"), "{}", found.diff);
}

#[test]
fn diffs_show_what_cannot_be_seen() {
    assert_eq!(mismatch("1 2\n", "1 2 \r\n", EXACT).diff, "- 1 | 1 2\n+ 1 | 1 2 \\r");
    assert_eq!(mismatch("1\n", "1 ", EXACT).diff, "- 1 | 1\n+ 1 | 1· (no final line break)");
    assert_eq!(mismatch("a\n\nb\n", "a\nb\n", TRIMMED).diff, "  1 | a\n- 2 | \n  2 | b");
    assert_eq!(mismatch("a\nb\nc\n", "a\nc\n", LINES).diff, "  1 | a\n- 2 | b\n  2 | c");
}
