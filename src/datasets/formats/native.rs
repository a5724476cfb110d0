//! Judge's own records: `cases`, and perhaps a `function` to call.

use anyhow::{Context, Result, bail};

use super::tests_of_row::{Format, Tests};
use crate::model::json::{self, Json, Parts};

pub(super) const FORMAT: Format = Format { mark: "cases", own_keys: "", read };

/// What a case gives the program, and its answer.
fn parts_of<'a>(case: &'a Json, given: &str) -> Result<(&'a Json, Option<&'a Json>)> {
    match case {
        Json::Array(pair) if pair.len() == 2 => Ok((&pair[0], Some(&pair[1]))),
        Json::Object(_) if case.get(given).is_none() && case.get("arguments").is_some() => {
            bail!("`arguments` need a `function` to call")
        }
        Json::Object(_) => {
            let answer = case.get("answer").or(case.get("output")).or(json::entry(case, "answer"));
            Ok((case.required(given, Ok)?, answer))
        }
        _ => json::unexpected(&format!("`{given}` and `answer`, in an object or as a pair"), case),
    }
}

fn read(row: &Json, tests: &mut Tests) -> Result<()> {
    row.optional("function", |name| tests.harness.call_function(name.text()?, false))?;
    let add = |tests: &mut Tests, case: &Json| {
        if tests.harness.is_called() {
            let (arguments, answer) = parts_of(case, "arguments")?;
            arguments.items().context("`arguments`")?;
            tests.add(
                json::to_text(arguments),
                Some(json::to_text(answer.context("`answer` is missing")?)),
            )?;
        } else {
            let (input, answer) = parts_of(case, "input")?;
            let answer = answer.filter(|answer| **answer != Json::Null).map(Json::text).transpose();
            tests.add(input.text().context("`input`")?, answer.context("`answer`")?)?;
        }
        if let (Some(name), Some(added)) =
            (case.optional("name", Json::text)?, tests.cases.last_mut())
        {
            added.name = name.to_owned();
        }
        Ok(())
    };
    row.required("cases", |cases| tests.add_each(cases.unquoted()?.items()?, add))
}
