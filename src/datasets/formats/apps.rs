//! APPS and TACO, whose `input_output` is also what verl gives as the truth.

use std::time::Duration;

use anyhow::{Context, Result};

use super::tests_of_row::{AMPLE_MEMORY, Format, Tests, paired};
use crate::model::json::{self, Json, Parts};
use crate::model::{self, Bytes, Comparison, Layout, Tolerance};

pub(super) const FORMAT: Format =
    Format { mark: "input_output", own_keys: "memory_limit source time_limit", read };

const IMPORTS: &str = "import collections, fractions, heapq, itertools, math, random, sys, time
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque
from functools import lru_cache
from heapq import *
from itertools import accumulate, combinations, permutations, product
from math import ceil, cos, exp, fabs, floor, gcd, log, log2, sin, sqrt, tan
from sys import stdin, stdout
from typing import List, Tuple
";
/// Its grader takes numbers that are close by numpy's rule, or equal to three places.
const TOLERANCE: Tolerance =
    Tolerance { absolute: Some(5e-4), relative: Some(1e-5), covers_integers: false };

/// An input or an answer may be a list of its lines.
fn text_of(value: &Json) -> String {
    match value {
        Json::Str(text) => text.to_string(),
        Json::Array(lines) => lines.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        other => json::to_text(other),
    }
}

fn add_call(tests: &mut Tests, arguments: &Json, answer: &Json) -> Result<()> {
    if let Json::Str(lines) = arguments {
        return tests.add_call_in_lines(lines, answer);
    }
    arguments.items()?;
    // Many answers are wrapped in a list of one, and nothing says which.
    let unwrapped = answer.items().ok().filter(|items| items.len() == 1).into_iter().flatten();
    let answers: Vec<_> = unwrapped.chain([answer]).map(json::to_text).collect();
    tests.add(json::to_text(arguments), Some(answers.join("\n")))
}

fn read(row: &Json, tests: &mut Tests) -> Result<()> {
    // TACO's limits are prose, which its own grader does not read. A number is the user's.
    let time = row.optional("time_limit", |it| it.number().ok().map(model::seconds).transpose())?;
    let mebibytes = |number| Bytes::checked_mib(number as u64);
    let memory = row.optional("memory_limit", |it| it.number().ok().map(mebibytes).transpose())?;
    tests.spec.limits.time = time.flatten().unwrap_or(Duration::from_secs(4));
    tests.spec.limits.memory = memory.flatten().unwrap_or(AMPLE_MEMORY);
    (tests.harness.imports, tests.harness.offers_numpy) = (IMPORTS.into(), true);
    row.required("input_output", |column| {
        if column.text().is_ok_and(|text| text.trim().is_empty()) {
            return Ok(());
        }
        let column = column.unquoted()?;
        column.optional("fn_name", |name| tests.harness.call_function(name.text()?, true))?;
        let tolerance = (!tests.harness.is_called()).then_some(TOLERANCE);
        tests.setup().comparison =
            Comparison { layout: Layout::Lines, ignore_case: false, tolerance };
        for ((input, answer), number) in paired(&column, ["inputs", "outputs"])?.zip(1..) {
            match tests.harness.is_called() {
                true => add_call(tests, input, answer).with_context(|| format!("item {number}"))?,
                false => tests.add(text_of(input), Some(text_of(answer)))?,
            }
        }
        Ok(())
    })
}
