//! DeepMind's CodeContests.

use std::time::Duration;

use anyhow::Result;

use super::tests_of_row::{Format, Tests};
use crate::model::json::{Json, Parts};
use crate::model::{self, Bytes, Comparison, Layout, Tolerance};

pub(super) const FORMAT: Format =
    Format { mark: "public_tests", own_keys: "input_file output_file source time_limit", read };

/// What its own tester gives every problem.
const UNSTATED_TIME: Duration = Duration::from_secs(10);
const TOLERANCE: Tolerance =
    Tolerance { absolute: Some(1e-5), relative: None, covers_integers: false };

/// Protocol Buffers write long integers as strings, and a time as `2.5s`.
fn number(value: &Json) -> Result<f64> {
    let written = value.text().ok().and_then(|text| text.trim_end_matches('s').parse().ok());
    written.map_or_else(|| value.number(), Ok)
}

fn time(value: &Json) -> Result<Option<Duration>> {
    let part = |key| value.optional(key, number).map(Option::unwrap_or_default);
    let seconds = if let Json::Object(_) = value {
        part("seconds")? + part("nanos")? / 1e9
    } else {
        number(value)?
    };
    (seconds != 0.0).then(|| model::seconds(seconds)).transpose()
}

fn read(row: &Json, tests: &mut Tests) -> Result<()> {
    tests.spec.limits.time = row.optional("time_limit", time)?.flatten().unwrap_or(UNSTATED_TIME);
    if let Some(bytes) = row.optional("memory_limit_bytes", number)?.filter(|&bytes| bytes > 0.0) {
        tests.spec.limits.memory = Bytes::checked_mib((bytes as u64).div_ceil(1 << 20))?;
    }
    tests.setup().comparison =
        Comparison { layout: Layout::Tokens, ignore_case: true, tolerance: Some(TOLERANCE) };
    tests.use_files(
        row.optional("input_file", Json::text)?,
        row.optional("output_file", Json::text)?,
    )?;
    for key in ["public_tests", "private_tests", "generated_tests"] {
        row.optional(key, |pairs| tests.add_pairs(pairs))?;
    }
    Ok(())
}
