use bstr::ByteSlice;

use super::*;
use crate::model::Tolerance;
use crate::solvers::Random;

const LINES: Comparison = Comparison { layout: Layout::Lines, ignore_case: false, tolerance: None };
const EXACT: Comparison = Comparison { layout: Layout::Exact, ..LINES };

fn mismatch(expected: &str, actual: &str, rules: Comparison) -> Mismatch {
    compare(&mut expected.as_bytes(), &mut actual.as_bytes(), rules).unwrap().unwrap()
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
    let pieces = |text: &[u8]| -> Vec<Vec<u8>> {
        let runs: Vec<_> = text.chunk_by(|&a, &b| is_space(a) == is_space(b)).collect();
        let is_kept = |&(index, run): &(usize, &&[u8])| match rules.layout {
            _ if !is_space(run[0]) => true,
            Layout::Exact => true,
            Layout::Tokens => false,
            Layout::Lines => {
                run.find_byteset("\r\n").is_some() && index > 0 && index + 1 < runs.len()
            }
        };
        let plain = |run: &[u8]| match is_space(run[0]) && rules.layout == Layout::Lines {
            true => b"\n".to_vec(),
            false if rules.ignore_case => run.to_ascii_lowercase(),
            false => run.to_vec(),
        };
        runs.iter().enumerate().filter(is_kept).map(|(_, run)| plain(run)).collect()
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
        let expected: Vec<_> = (0..random.below(9)).map(|_| *random.pick(&PIECES)).collect();
        let mut actual = expected.clone();
        for _ in 0..random.below(3) {
            let at = random.below(actual.len() + 1);
            let end = (at + random.below(2)).min(actual.len());
            actual.splice(at..end, random.percent(70).then(|| *random.pick(&PIECES)));
        }
        let rules = Comparison {
            layout: *random.pick(&[Layout::Lines, Layout::Tokens, Layout::Exact]),
            ignore_case: random.percent(50),
            tolerance: random.percent(50).then(|| Tolerance::either(0.05).unwrap()),
        };
        let (expected, actual) = (expected.concat().into_bytes(), actual.concat().into_bytes());
        let mut output = Trickle(&actual, 1 + random.below(4));
        let found = compare(&mut &expected[..], &mut output, rules).unwrap();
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
        ("1\n", "1", EXACT, "line 1, column 2: expected a line break, got the end of the output"),
    ] {
        assert_eq!(mismatch(expected, actual, rules).message, message);
    }
}

#[test]
fn diffs_show_what_cannot_be_seen() {
    assert_eq!(mismatch("1 2\n", "1 2 \r\n", EXACT).diff, "- 1 | 1 2\n+ 1 | 1 2 \\r");
    assert_eq!(mismatch("1\n", "1 ", EXACT).diff, "- 1 | 1\n+ 1 | 1· (no final line break)");
    assert_eq!(mismatch("a\nb\nc\n", "a\nc\n", LINES).diff, "  1 | a\n- 2 | b\n  2 | c");
}
