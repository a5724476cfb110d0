//! OpenAI's HumanEval, whose tests are code.

use std::time::Duration;

use anyhow::Result;

use super::tests_of_row::{AMPLE_MEMORY, Format, Tests};
use crate::model::json::{Json, Parts};

pub(super) const FORMAT: Format = Format { mark: "entry_point", own_keys: "", read };

/// What the driver says once all the tests have run.
const PASSED: &str = "\"passed\"";

fn read(row: &Json, tests: &mut Tests) -> Result<()> {
    tests.spec.limits.time = Duration::from_secs(3);
    tests.spec.limits.memory = AMPLE_MEMORY;
    // A completion continues the prompt, and a whole function takes the place of its empty one.
    tests.harness.prompt = row.required("prompt", Json::text)?.to_owned();
    tests.harness.run_tests();
    let (code, function) =
        (row.required("test", Json::text)?, row.required("entry_point", Json::text)?);
    tests.add(format!("{code}\ncheck({function})\n"), Some(PASSED))
}
