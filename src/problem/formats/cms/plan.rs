//! `gen/GEN`: a line for each case, and comments that start subtasks.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::files;
use crate::model::{Bytes, scoring, text};
use crate::problem::formats::package::MOST_CASES;

pub(super) enum Step {
    /// The generator's arguments.
    Generate(Vec<String>),
    /// A file of the task.
    Copy(String),
}

#[derive(Default)]
pub(super) struct Subtask {
    pub points: f64,
    pub count: usize,
    pub name: Option<String>,
    /// By name; `*` is every earlier one.
    pub needs: Vec<String>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub subtasks: Vec<Subtask>,
}

impl Plan {
    /// A task without the file has an empty plan.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let content =
            if path.exists() { files::read_text(path, Bytes::mib(16))? } else { String::new() };
        let mut plan = Self::default();
        for (line, number) in content.lines().zip(1..) {
            plan.take(line).with_context(|| format!("{}: line {number}", path.display()))?;
            let is_bounded = plan.steps.len() <= MOST_CASES;
            ensure!(is_bounded, "{}: more than {MOST_CASES} cases", path.display());
        }
        Ok(plan)
    }

    fn add(&mut self, step: Step) {
        self.steps.push(step);
        if let Some(subtask) = self.subtasks.last_mut() {
            subtask.count += 1;
        }
    }

    fn take(&mut self, line: &str) -> Result<()> {
        let (arguments, comment) = line.split_once('#').unwrap_or((line, ""));
        let (command, value) = comment.split_once(':').unwrap_or_default();
        let (arguments, command, value) = (arguments.trim(), command.trim(), value.trim());
        match (command, self.subtasks.last_mut()) {
            ("ST" | "COPY", _) if !arguments.is_empty() => {
                bail!("a case and #{command} cannot share a line")
            }
            _ if !arguments.is_empty() => self.add(Step::Generate(shell_words::split(arguments)?)),
            ("COPY", _) => self.add(Step::Copy(value.into())),
            ("ST", last) => {
                let has_loose_cases = last.is_none() && !self.steps.is_empty();
                ensure!(!has_loose_cases, "cases come before the first subtask");
                let expected = || format!("expected points, found `{}`", text::clipped(value, 40));
                let points = scoring::points(value.parse().with_context(expected)?)?;
                self.subtasks.push(Subtask { points, ..Subtask::default() });
            }
            ("STNAME", Some(subtask)) => subtask.name = Some(value.into()),
            ("STDEP", Some(subtask)) => {
                subtask.needs.extend(value.split_whitespace().map(str::to_owned))
            }
            _ => {}
        }
        Ok(())
    }
}
