//! What a format makes of a row, and the steps that several formats share.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::datasets::Harness;
use crate::files::plain_file_name;
use crate::model::json::{self, Json, Parts};
use crate::model::{Bytes, NamedFile};
use crate::problem::{CaseSetup, HeldCase, Spec};

const MOST_CASES: usize = 100_000;
/// For benchmarks whose own graders set no limit.
pub(super) const AMPLE_MEMORY: Bytes = Bytes::mib(4096);

pub(super) struct Format {
    /// A row that has this key is of this format.
    pub mark: &'static str,
    /// Its columns that would otherwise be taken for a record's settings, or for its program.
    pub own_keys: &'static str,
    pub read: fn(&Json, &mut Tests) -> Result<()>,
}

/// All that a row says of how a program is judged.
pub(crate) struct Tests {
    pub spec: Spec,
    pub cases: Vec<HeldCase>,
    pub harness: Harness,
    /// The text of a checker in Python.
    pub checker: Option<String>,
}

/// The items of two lists of an object, side by side.
pub(super) fn paired<'a>(
    object: &'a Json,
    keys: [&str; 2],
) -> Result<impl Iterator<Item = (&'a Json, &'a Json)>> {
    let [first, second] = keys;
    let (inputs, outputs) =
        (object.required(first, Json::items)?, object.required(second, Json::items)?);
    let counts = (inputs.len(), outputs.len());
    ensure!(
        counts.0 == counts.1,
        "`{first}` has {} items, and `{second}` has {}",
        counts.0,
        counts.1
    );
    Ok(inputs.iter().zip(outputs))
}

impl Tests {
    pub(super) fn new() -> Self {
        let spec = Spec::of_pairs(Default::default());
        Self { spec, cases: Vec::new(), harness: Harness::default(), checker: None }
    }

    pub(super) fn setup(&mut self) -> &mut CaseSetup {
        Arc::make_mut(&mut self.spec.setup)
    }

    pub(super) fn add(
        &mut self,
        input: impl Into<Vec<u8>>,
        answer: Option<impl Into<Vec<u8>>>,
    ) -> Result<()> {
        ensure!(self.cases.len() < MOST_CASES, "a problem may have {MOST_CASES} cases");
        let name = (self.cases.len() + 1).to_string();
        self.cases.push(HeldCase { name, input: input.into(), answer: answer.map(Into::into) });
        Ok(())
    }

    /// Calls `add` on each item. An error names the item.
    pub(super) fn add_each(
        &mut self,
        items: &[Json],
        add: impl Fn(&mut Self, &Json) -> Result<()>,
    ) -> Result<()> {
        let mut numbered = items.iter().zip(1..);
        numbered.try_for_each(|(item, number)| {
            add(self, item).with_context(|| format!("item {number}"))
        })
    }

    /// From a list of objects with `input` and `output`, or from one object with a list of each.
    pub(super) fn add_pairs(&mut self, pairs: &Json) -> Result<()> {
        if let Json::Array(items) = pairs {
            return self.add_each(items, |tests, pair| {
                tests.add(
                    pair.required("input", Json::text)?,
                    Some(pair.required("output", Json::text)?),
                )
            });
        }
        paired(pairs, ["input", "output"])?
            .try_for_each(|(input, output)| self.add(input.text()?, Some(output.text()?)))
    }

    /// A call whose arguments are JSON, one on each line, as its answer is.
    pub(super) fn add_call_in_lines(&mut self, arguments: &str, answer: &Json) -> Result<()> {
        let lines = arguments.lines().filter(|line| !line.trim().is_empty());
        let arguments: Vec<_> =
            lines.map(|line| json::parse(line.as_bytes())).collect::<Result<_>>()?;
        let answer = answer.unquoted().context("its answer")?;
        self.add(json::to_text(&Json::Array(arguments.into())), Some(json::to_text(&answer)))
    }

    /// A program that does not name these files uses the standard streams.
    pub(super) fn use_files(&mut self, input: Option<&str>, output: Option<&str>) -> Result<()> {
        let named = |name: Option<&str>| {
            let name = name.filter(|name| !name.is_empty()).map(plain_file_name).transpose()?;
            anyhow::Ok(name.map(|name| NamedFile { name, is_optional: true }))
        };
        (self.spec.build.files.input, self.spec.build.files.output) =
            (named(input)?, named(output)?);
        Ok(())
    }
}
