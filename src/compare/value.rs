//! Compares what a function returned with its answer, both as JSON, as Python's `==` would.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::number::is_within;
use crate::model::json::{self, Json};
use crate::model::{Tolerance, text};

const SHOWN: usize = 60;

/// Its digits, if it is a whole number.
fn whole(value: &Json) -> Option<String> {
    match value {
        Json::Bool(truth) => Some(u8::from(*truth).to_string()),
        Json::Int(number) => Some(number.to_string()),
        Json::BigInt(number) => Some(number.to_string()),
        // Adding zero takes the sign from a negative zero.
        Json::Float(number) => (number.fract() == 0.0).then(|| format!("{:.0}", number + 0.0)),
        _ => None,
    }
}

fn real(value: &Json) -> Option<f64> {
    if let Json::Float(number) = value { Some(*number) } else { whole(value)?.parse().ok() }
}

fn are_equal(answer: &Json, value: &Json, tolerance: Option<Tolerance>) -> bool {
    match (answer, value) {
        (Json::Array(answers), Json::Array(values)) => {
            answers.len() == values.len()
                && answers
                    .iter()
                    .zip(values.iter())
                    .all(|(answer, value)| are_equal(answer, value, tolerance))
        }
        (Json::Object(answers), Json::Object(values)) => {
            let [answers, values]: [HashMap<_, _>; 2] =
                [answers, values].map(|all| all.iter().map(|(key, item)| (key, item)).collect());
            let has = |(key, answer)| {
                values.get(key).is_some_and(|value| are_equal(answer, value, tolerance))
            };
            answers.len() == values.len() && answers.into_iter().all(has)
        }
        _ if answer == value => true,
        _ if whole(answer).is_some_and(|digits| Some(digits) == whole(value)) => true,
        (Json::Float(_), _) | (_, Json::Float(_)) => (real(answer).zip(real(value)).zip(tolerance))
            .is_some_and(|((answer, value), tolerance)| is_within(answer, value, tolerance)),
        _ => false,
    }
}

/// Why the last line of `output` is none of the values in `answers`, which has one on each line.
pub(crate) fn objection(
    answers: &[u8],
    output: &[u8],
    tolerance: Option<Tolerance>,
) -> Option<String> {
    let Some(returned) = output.lines().next_back() else {
        return Some("the program ended before the function returned".into());
    };
    let is_it = |value: Json| {
        answers.lines().flat_map(json::parse).any(|answer| are_equal(&answer, &value, tolerance))
    };
    let answer = answers.lines().next().unwrap_or_default();
    let [answer, shown] = [answer, returned].map(|text| text::clipped(text, SHOWN));
    (!json::parse(returned).is_ok_and(is_it)).then(|| format!("expected {answer}, found {shown}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_equal_as_in_python() {
        for (answers, output, is_right, is_near) in [
            ("[1, 2]", "noise\n[1,2]\n", true, true),
            ("[1, 2]", "[2, 1]", false, false),
            ("[1, 2]", "[1, 2, 3]", false, false),
            ("[3]\n3", "3", true, true),
            ("1", "true", true, true),
            ("0", "-0.0", true, true),
            ("100000000000000000000", "1e20", true, true),
            ("9007199254740993", "9007199254740992.0", false, true),
            ("1000000001", "1000000000", false, false),
            ("[0.3]", "[0.30000000000000004]", false, true),
            ("Infinity", "Infinity", true, true),
            ("Infinity", "1.5", false, false),
            ("NaN", "NaN", false, false),
            (r#"{"a": 1, "b": null}"#, r#"{"b": null, "a": 1.0}"#, true, true),
            (r#"{"a": 1}"#, r#"{"a": 1, "b": 1}"#, false, false),
            (r#""1""#, "1", false, false),
            ("null", "", false, false),
            ("[]", "<set>", false, false),
        ] {
            let passes =
                |tolerance| objection(answers.as_bytes(), output.as_bytes(), tolerance).is_none();
            assert_eq!(
                (passes(None), passes(Tolerance::either(1e-6).ok())),
                (is_right, is_near),
                "{answers} {output}"
            );
        }
    }
}
