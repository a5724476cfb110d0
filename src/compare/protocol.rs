//! What a checker, interactor or validator means by its exit status and its words.

use bstr::ByteSlice;
use itertools::Itertools;

use crate::model::scoring::Credit;
use crate::model::{Bridge, Protocol, TestlibPoints, text};

/// All that a checker or an interactor left.
#[derive(Clone, Copy, Default)]
pub(crate) struct Said<'a> {
    pub status: i32,
    pub stdout: &'a [u8],
    pub stderr: &'a [u8],
    /// `score.txt`.
    pub score: Option<&'a [u8]>,
    /// `score_multiplier.txt`.
    pub multiplier: Option<&'a [u8]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ruling {
    /// The credit may still be short of the whole.
    Accepts(Credit),
    Rejects(Credit),
    /// The program itself went wrong, or found the jury's data wrong. With a hint, if there is one.
    Fails(String),
}

const ACCEPTS: Ruling = Ruling::Accepts(Credit::Unstated);
const REJECTS: Ruling = Ruling::Rejects(Credit::Unstated);

/// An uncaught exception exits with status 1 and a broken shell script with 2, as testlib rejects.
fn has_crashed(stderr: &[u8]) -> bool {
    let starts = ["Traceback (most recent call last):", "Exception in thread \"", "Node.js v"];
    let parts = [": Syntax error: ", ": syntax error near ", ": syntax error: "];
    stderr.lines().any(|line| starts.iter().any(|start| line.starts_with_str(start)))
        || parts.iter().any(|part| stderr.contains_str(part))
}

fn is_rejection(stderr: &[u8]) -> bool {
    stderr.lines().any(|line| line.starts_with(b"wrong ")) || !has_crashed(stderr)
}

/// A number that is missing or malformed is `NaN`, which no case can earn.
fn number(word: &[u8]) -> f64 {
    word.trim_ascii().to_str().ok().and_then(|word| word.parse().ok()).unwrap_or(f64::NAN)
}

/// The word after the last `mark`, which debugging output may precede.
fn word_after<'a>(stderr: &'a [u8], mark: &str) -> Option<&'a [u8]> {
    let starts_line = stderr.lines().find_map(|line| line.strip_prefix(mark.as_bytes()));
    let rest = starts_line.or_else(|| Some(stderr.rsplit_once_str(mark)?.1))?;
    rest.split(|byte| byte.is_ascii_whitespace() || *byte == b')').next()
}

/// Leaves out a failure's message, which may quote anything that the submission printed.
fn before_message(status: i32, stderr: &[u8]) -> &[u8] {
    let start = match status {
        1 => "wrong answer ",
        2 | 4 => "wrong output format ",
        3 => "FAIL ",
        7 => "points ",
        8 => "unexpected eof ",
        _ => return stderr,
    };
    stderr.split_once_str(start).map_or(stderr, |(before, _)| before)
}

fn of_testlib(Said { status, stderr, .. }: Said, points: TestlibPoints) -> Ruling {
    // Partial credit exits with the credit, which may be any of the other statuses.
    if let Some(percent) = word_after(before_message(status, stderr), "partially correct (") {
        return Ruling::Rejects(Credit::Fraction(number(percent) / 100.0));
    }
    match status {
        _ if stderr.starts_with(b"partially correct") => REJECTS,
        0 => ACCEPTS,
        1 | 2 | 4 | 8 if is_rejection(stderr) => REJECTS,
        7 => {
            let stated = number(word_after(stderr, "points ").unwrap_or_default());
            Ruling::Accepts(match points {
                TestlibPoints::Fraction => Credit::Fraction(stated),
                TestlibPoints::Percent => Credit::Fraction(stated / 100.0),
                TestlibPoints::Absolute => Credit::Points(stated),
            })
        }
        42 | 43 => Ruling::Fails("is it meant for --protocol icpc?".into()),
        _ => Ruling::Fails(String::new()),
    }
}

fn of_icpc(said: Said) -> Ruling {
    let credit = match (said.score, said.multiplier) {
        (Some(_), Some(_)) => {
            return Ruling::Fails("it wrote both score.txt and score_multiplier.txt".into());
        }
        (Some(score), None) => Credit::Points(number(score)),
        (None, Some(multiplier)) => Credit::Fraction(number(multiplier)),
        (None, None) => Credit::Unstated,
    };
    match said.status {
        42 => Ruling::Accepts(credit),
        43 => Ruling::Rejects(credit),
        _ => Ruling::Fails("42 accepts, 43 rejects".into()),
    }
}

fn of_cms(Said { status, stdout, .. }: Said) -> Ruling {
    let outcome = stdout.lines().next().unwrap_or_default();
    match number(outcome) {
        _ if status != 0 => Ruling::Fails(String::new()),
        credit if credit.is_nan() => Ruling::Fails(format!(
            "expected a credit from 0 to 1, found `{}`",
            text::clipped(outcome, 40)
        )),
        0.0 => REJECTS,
        credit => Ruling::Accepts(Credit::Fraction(credit)),
    }
}

fn of_dmoj(bridge: Bridge, said: Said) -> Ruling {
    let ratio = |above: &[u8], below: &[u8]| number(above) / number(below);
    match (bridge, said.status) {
        (Bridge::Coci, 7) => {
            let parts =
                word_after(said.stderr, "partial ").and_then(|word| word.split_once_str("/"));
            Ruling::Accepts(Credit::Fraction(
                parts.map_or(f64::NAN, |(above, below)| ratio(above, below)),
            ))
        }
        (Bridge::Testlib, 7) => {
            let stated = word_after(said.stderr, "points ").unwrap_or_default();
            Ruling::Accepts(Credit::Points(number(stated)))
        }
        // DMOJ goes by the status alone, so testlib's `partially correct` means nothing to it.
        (Bridge::Testlib | Bridge::Coci, 0) => ACCEPTS,
        (Bridge::Testlib | Bridge::Coci, 1 | 2) if is_rejection(said.stderr) => REJECTS,
        (Bridge::Testlib | Bridge::Coci, _) => Ruling::Fails(String::new()),
        (_, status @ (0 | 1)) if status == 0 || !has_crashed(said.stderr) => {
            let mut ratios =
                said.stdout.lines().tuple_windows().map(|(one, next)| ratio(one, next));
            match ratios.find(|ratio| ratio.is_finite() && *ratio > 0.0) {
                Some(credit) if bridge == Bridge::Peg => Ruling::Accepts(Credit::Fraction(credit)),
                _ if status == 0 => ACCEPTS,
                _ => REJECTS,
            }
        }
        _ => Ruling::Fails(String::new()),
    }
}

pub(crate) fn of_checker(protocol: Protocol, said: Said, points: TestlibPoints) -> Ruling {
    match protocol {
        Protocol::Testlib => of_testlib(said, points),
        Protocol::Icpc => of_icpc(said),
        Protocol::Cms => of_cms(said),
        Protocol::OpenR1 => match (said.status, said.stdout.trim_ascii()) {
            (0, b"1" | b"100") => ACCEPTS,
            _ => REJECTS,
        },
        Protocol::Dmoj(bridge) => of_dmoj(bridge, said),
    }
}

pub(crate) fn is_valid_input(protocol: Protocol, status: i32) -> bool {
    status == if protocol == Protocol::Icpc { 42 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_testlib_message_quotes_earns_nothing() {
        let part = |credit| Ruling::Rejects(Credit::Fraction(credit));
        for (status, stderr, expected) in [
            (50, "partially correct (50) half", part(0.5)),
            (1, "debugging: partially correct (1) not a wrong answer at all", part(0.01)),
            (1, "wrong answer found 'partially correct (100)'", REJECTS),
            (2, "wrong output format found\npartially correct (100)", REJECTS),
            (3, "FAIL found partially correct (100)", Ruling::Fails(String::new())),
            (7, "points 2 for partially correct (100)", Ruling::Accepts(Credit::Points(2.0))),
        ] {
            let said = Said { status, stderr: stderr.as_bytes(), ..Said::default() };
            assert_eq!(of_testlib(said, TestlibPoints::Absolute), expected, "{stderr}");
        }
    }
}
