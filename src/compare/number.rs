//! Compares numbers within a tolerance.

use crate::model::Tolerance;

/// Decimal notation only: `inf`, `nan` and hexadecimal are text.
fn parse(token: &[u8]) -> Option<f64> {
    let is_decimal =
        token.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'));
    let value: f64 = str::from_utf8(token).ok().filter(|_| is_decimal)?.parse().ok()?;
    value.is_finite().then_some(value)
}

/// The sign and the significant digits, if the token is an integer.
fn integer(token: &[u8]) -> Option<(bool, &[u8])> {
    let digits = token.strip_prefix(b"-").or(token.strip_prefix(b"+")).unwrap_or(token);
    let significant = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    let is_negative = token.starts_with(b"-") && !significant.is_empty();
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
        .then_some((is_negative, significant))
}

pub(super) fn is_close(expected: &[u8], actual: &[u8], tolerance: Tolerance) -> bool {
    if !tolerance.covers_integers
        && let (Some(expected), Some(actual)) = (integer(expected), integer(actual))
    {
        return expected == actual;
    }
    let (Some(expected), Some(actual)) = (parse(expected), parse(actual)) else { return false };
    is_within(expected, actual, tolerance)
}

pub(super) fn is_within(expected: f64, actual: f64, tolerance: Tolerance) -> bool {
    let error = (actual - expected).abs();
    tolerance.absolute.is_some_and(|most| error <= most)
        || error.is_finite()
            && tolerance.relative.is_some_and(|most| error <= most * expected.abs())
}

/// The sign, the significant digits and the power of ten of a decimal, without any rounding.
pub(super) fn exactly(token: &[u8]) -> Option<(bool, String, i64)> {
    let token = str::from_utf8(token).ok()?;
    let (number, power) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
    let unsigned = number.strip_prefix(['+', '-']).unwrap_or(number);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let (digits, power) = ([whole, fraction].concat(), i64::from(power.parse::<i32>().ok()?));
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let zeros = digits.len() - digits.trim_end_matches('0').len();
    Some(match digits.trim_matches('0') {
        "" => Default::default(),
        digits => {
            (number.starts_with('-'), digits.into(), power + zeros as i64 - fraction.len() as i64)
        }
    })
}
