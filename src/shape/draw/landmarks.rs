//! The numbers and words that programs and statements name. Mistakes sit at them, and just beside them.

use std::sync::LazyLock;

use itertools::Itertools;
use regex_lite::Regex;

use crate::shape::Shape;

/// Of each kind. A table of constants would crowd out the few that are compared with.
const MOST: usize = 200;

static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"\b(\d[\d_']{0,24})(?:\.0*)?(?:\s*(e|E|\*\*|<<)\s*(\d{1,2})\b)?";
    let pattern = format!(r#""([ !#-~]{{1,24}})"|'([ -&(-~]{{1,24}})'|{number}"#);
    Regex::new(&pattern).expect("the pattern is valid")
});

#[derive(Clone, Default)]
pub(crate) struct Landmarks {
    pub(super) numbers: Vec<i128>,
    pub(super) words: Vec<Vec<u8>>,
}

impl Landmarks {
    /// Takes the constants of a source in any language, such as `1000`, `1e9`, `1 << 30` and `"abc"`.
    pub(crate) fn read(&mut self, source: &str) {
        for found in CONSTANT.captures_iter(source).take(50 * MOST) {
            let part = |index| found.get(index).map(|part| part.as_str());
            for phrase in part(1).or(part(2)).into_iter().filter(|own| !own.trim().is_empty()) {
                self.words.extend(phrase.split_whitespace().chain([phrase]).map(Vec::from));
            }
            let Some(Ok(base)) =
                part(3).map(|digits| digits.replace(['_', '\''], "").parse::<i128>())
            else {
                continue;
            };
            let exponent = part(5).and_then(|digits| digits.parse().ok()).unwrap_or(0);
            let number = match part(4) {
                Some("**") => base.checked_pow(exponent),
                Some("<<") => base.checked_mul(1 << exponent),
                _ => 10_i128.checked_pow(exponent).and_then(|scale| base.checked_mul(scale)),
            };
            self.numbers.extend(number.filter(|number| *number < 10_i128.pow(30)));
        }
        self.numbers = self.numbers.iter().copied().unique().take(MOST).collect();
        self.words = self.words.iter().unique().take(MOST).cloned().collect();
    }

    /// With the constant bounds of a shape, the negatives if it has any, and the edges of 32 bits.
    pub(super) fn with_limits_of(&self, shape: &Shape) -> Self {
        let limits = shape.facts.iter().filter_map(|fact| fact.rule.bound()?.limit.constant(0));
        let limits = limits.filter(|limit| limit.unsigned_abs() < 10_u128.pow(30)).collect_vec();
        let is_signed = limits.iter().any(|limit| *limit < 0);
        let own = self
            .numbers
            .iter()
            .flat_map(|&number| [number, if is_signed { -number } else { number }]);
        Self {
            numbers: own.chain(limits).chain([1 << 31]).unique().collect(),
            words: self.words.clone(),
        }
    }
}
