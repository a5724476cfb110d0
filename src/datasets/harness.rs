//! What a benchmark puts around a Python program.
//!
//! It is a library whose `sitecustomize` runs first. So the program keeps its line numbers, and a
//! warm interpreter has done that work once for all programs.

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::language::patterns;

const DRIVER: (&str, &str) = ("judge_tests.py", include_str!("judge_tests.py"));

#[derive(Clone, Default, Serialize)]
pub(crate) struct Harness {
    /// Statements that run before the program, in its own names.
    pub imports: String,
    /// `np` is numpy, if that is installed. It is slow to import, so only a program that says `np.` gets it.
    pub offers_numpy: bool,
    /// Comes before the program's text.
    pub prompt: String,
    /// The call of the driver that follows the program, if the cases are not its input.
    call: Option<String>,
}

impl Harness {
    pub(super) fn call_function(&mut self, name: &str, has_integer_keys: bool) -> Result<()> {
        ensure!(patterns::has(r"^[A-Za-z_]\w*$", name), "expected the name of a function");
        let flag = if has_integer_keys { "True" } else { "False" };
        self.call = Some(format!("call('{name}', {flag})"));
        Ok(())
    }

    pub(super) fn run_tests(&mut self) {
        self.call = Some("run_tests()".into());
    }

    /// Whether a program gives a value, rather than an output.
    pub(crate) fn is_called(&self) -> bool {
        self.call.is_some()
    }

    pub(crate) fn around(&self, code: &str) -> String {
        let call = self.call.as_ref().map(|call| format!("\n\n__import__('judge_tests').{call}\n"));
        // Python takes these only at the very start.
        let future = patterns::get(r"\A(?:\s*from __future__ import .*\n)*");
        let (first, code) = code.split_at(future.find(code).map_or(0, |found| found.end()));
        format!("{first}{}{code}{}", self.prompt, call.unwrap_or_default())
    }

    /// The files of the library for this program, if it needs one.
    pub(crate) fn library(&self, code: &str) -> Option<[(&'static str, String); 2]> {
        let mut imports = self.imports.clone();
        if self.offers_numpy && code.contains("np.") {
            imports += "try:\n    import numpy as np\nexcept ImportError:\n    pass\n";
        }
        let begin = if self.is_called() { "__import__('judge_tests').begin()\n" } else { "" };
        let site = format!("{begin}exec({imports:?}, vars(__import__('__main__')))\n");
        let is_needed = self.is_called() || !imports.is_empty();
        is_needed.then(|| [("sitecustomize.py", site), (DRIVER.0, DRIVER.1.to_owned())])
    }
}
