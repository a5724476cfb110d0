//! LiveCodeBench's problems of code generation.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use base64::prelude::*;
use flate2::read::ZlibDecoder;

use super::tests_of_row::{AMPLE_MEMORY, Format, Tests};
use crate::files;
use crate::model::json::{self, Json, Parts};
use crate::model::{Bytes, WholeCheck};

pub(super) const FORMAT: Format = Format { mark: "public_test_cases", own_keys: "", read };

const LARGEST_UNPACKED: Bytes = Bytes::mib(1024);
/// Its grader takes all names from these, in this order, and then imports the modules themselves.
const MODULES: &str = "string re datetime collections heapq bisect copy math random statistics \
    itertools functools operator io sys json";

fn imports() -> String {
    let stars = MODULES
        .split(' ')
        .chain(["builtins", "typing"])
        .map(|name| format!("from {name} import *\n"));
    format!(
        "{}import {}\nsys.setrecursionlimit(50000)\n",
        String::from_iter(stars),
        MODULES.replace(' ', ", ")
    )
}

/// The one string that a pickle holds. Any other could run code, and is refused.
fn unpickled(mut rest: &[u8]) -> Option<&[u8]> {
    let mut found = None;
    loop {
        let (size, is_string) = match *rest.split_off_first()? {
            b'.' => return found.filter(|_| rest.is_empty()),
            0x8c => (1, true),
            b'X' => (4, true),
            0x8d => (8, true),
            // The version, a frame's length, and three ways to note the string for later.
            0x80 | b'q' => (1, false),
            0x95 => (8, false),
            b'r' => (4, false),
            0x94 => (0, false),
            _ => return None,
        };
        let number =
            rest.split_off(..size)?.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte));
        if is_string && found.replace(rest.split_off(..usize::try_from(number).ok()?)?).is_some() {
            return None;
        }
    }
}

fn unpacked(column: &Json) -> Result<Json> {
    let packed = match column {
        Json::Str(text) if text.trim().is_empty() => return Ok(Json::Array(Default::default())),
        Json::Str(text) if !text.trim_start().starts_with('[') => text,
        _ => return column.unquoted(),
    };
    let packed = BASE64_STANDARD.decode(packed.trim()).context("neither JSON nor base64")?;
    let pickle =
        files::read_at_most(ZlibDecoder::new(&packed[..]), LARGEST_UNPACKED).context("not zlib")?;
    let Some(pickle) = pickle else { bail!("larger than {LARGEST_UNPACKED} when it is unpacked") };
    json::parse(unpickled(&pickle).context("its pickle is not just a string")?)
}

fn read(row: &Json, tests: &mut Tests) -> Result<()> {
    tests.spec.limits.time = Duration::from_secs(6);
    tests.spec.limits.memory = AMPLE_MEMORY;
    tests.setup().whole_check = Some(WholeCheck::Decimals);
    tests.harness.imports = imports();
    row.optional("metadata", |metadata| {
        metadata
            .unquoted()?
            .optional("func_name", |name| tests.harness.call_function(name.text()?, false))
    })?;
    let add = |tests: &mut Tests, case: &Json| {
        let (input, output) = (case.required("input", Json::text)?, case.required("output", Ok)?);
        match (tests.harness.is_called(), case.optional("testtype", Json::text)?) {
            (true, _) => tests.add_call_in_lines(input, output),
            (false, Some("functional")) => {
                bail!("it is functional, but `metadata` has no `func_name`")
            }
            (false, _) => tests.add(input, Some(output.text()?)),
        }
    };
    for key in ["public_test_cases", "private_test_cases"] {
        row.optional(key, |column| tests.add_each(unpacked(column)?.items()?, add))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_lone_string_is_unpickled() {
        let rows: [(&[u8], bool); 8] = [
            (b"\x80\x04\x95\x06\0\0\0\0\0\0\0\x8c\x02[]\x94.", true),
            (b"\x80\x03X\x02\0\0\0[]q\0.", true),
            (b"\x80\x05\x8d\x02\0\0\0\0\0\0\0[]\x95\x02\0\0\0\0\0\0\0\x94.", true),
            (b"\x80\x04\x8c\x02[]\x8c\x02[].", false),
            (b"\x80\x04\x8c\x08builtins\x94\x93.", false),
            (b"cbuiltins\nprint\n.", false),
            (b"\x80\x04X\xff\xff\xff\xff[].", false),
            (b"\x80\x04\x8c\x02[]", false),
        ];
        for (pickle, is_read) in rows {
            assert_eq!(super::unpickled(pickle), is_read.then_some(&b"[]"[..]), "{pickle:?}");
        }
    }
}
