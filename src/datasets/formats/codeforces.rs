//! open-r1/codeforces.

use anyhow::{Result, ensure};

use super::tests_of_row::{Format, Tests};
use crate::model::json::{Json, Parts};
use crate::model::{self, Bytes, Protocol, WholeCheck};

pub(super) const FORMAT: Format =
    Format { mark: "official_tests", own_keys: "memory_limit time_limit", read };

fn read(row: &Json, tests: &mut Tests) -> Result<()> {
    let filled =
        |key| anyhow::Ok(row.optional(key, Json::text)?.filter(|text| !text.trim().is_empty()));
    ensure!(
        filled("interaction_format")?.is_none(),
        "the problem is interactive, and the data set has no interactor"
    );
    let limits = &mut tests.spec.limits;
    limits.time =
        row.optional("time_limit", |it| model::seconds(it.number()?))?.unwrap_or(limits.time);
    let memory =
        row.optional("memory_limit", |it| Bytes::checked_mib(it.number()?.ceil() as u64))?;
    limits.memory = memory.unwrap_or(limits.memory);
    if filled("input_mode")? == Some("file") {
        tests.use_files(Some("input.txt"), Some("output.txt"))?;
    }
    match filled("generated_checker")? {
        Some(checker) => {
            (tests.checker, tests.spec.protocol) = (Some(checker.to_owned()), Protocol::OpenR1)
        }
        None => tests.setup().whole_check = Some(WholeCheck::AnyYesAndNo),
    }
    row.required("official_tests", |pairs| tests.add_pairs(pairs))?;
    // As it is published, this is only their number: they are a download of their own.
    row.optional("generated_tests", |pairs| {
        pairs.number().map(drop).or_else(|_| tests.add_pairs(pairs))
    })?;
    Ok(())
}
