//! Tells what builds or tests a solution from a solution.

use std::path::Path;

use bstr::ByteSlice;

use super::is_among;
use crate::files;
use crate::model::{Bytes, Reason};

const SCRIPTS: &str = "run test tests check judge grade setup install clean configure";
const BUILD_SCRIPTS: &str = "build make compile gradlew mvnw";
const TOOLS: &str = "gcc g++ clang make javac java python cargo rustc node gradle mvn ./";
const TEST_LIBRARIES: &str = "unittest pytest org.junit gtest catch2 doctest.h jest node:test";

/// Why a file that looks like a source is not one, if it is not.
pub(super) fn of_file(path: &Path) -> Option<Reason> {
    let name = files::file_name(path).to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let start = || files::start_of(path, Bytes::kib(16));
    let mentions = |list: &str| {
        let text = start();
        list.split(' ').any(|word| text.contains_str(word))
    };
    let is_shell = ["sh", "bash", ""].contains(&extension);
    let is_script = is_shell && is_among(BUILD_SCRIPTS, Some(stem))
        || is_shell && is_among(SCRIPTS, Some(stem)) && starts_a_tool(&start())
        || name == "conftest.py"
        || name == "setup.py" && mentions("setuptools distutils");
    let is_named_test = stem.starts_with("test") || stem.trim_end_matches('s').ends_with("test");
    if extension == "d" && is_make_rule(&start()) {
        Some(Reason::DependencyList)
    } else if is_script {
        Some(Reason::BuildScript)
    } else if is_named_test && (mentions(TEST_LIBRARIES) || start().contains_str("def test_")) {
        Some(Reason::UnitTest)
    } else {
        None
    }
}

/// The first line of a script, which may name Python, does not count.
fn starts_a_tool(script: &[u8]) -> bool {
    let mut lines = script.lines().filter(|line| !line.starts_with(b"#"));
    lines.any(|line| TOOLS.split(' ').any(|tool| line.contains_str(tool)))
}

/// Such as `sum.o: sum.c sum.h`. No program in D starts so.
fn is_make_rule(text: &[u8]) -> bool {
    let line = text.lines().next().unwrap_or_default();
    let is_code = |byte: &u8| b";(){}*".contains(byte);
    line.contains_str(": ") && !line.starts_with(b"//") && !line.iter().any(is_code)
}

/// Whether a folder holds libraries or build products.
pub(super) fn is_tools_folder(path: &Path) -> bool {
    path.ends_with("node_modules")
        || path.ends_with("CMakeFiles")
        || ["pyvenv.cfg", "CACHEDIR.TAG"].iter().any(|mark| path.join(mark).is_file())
}
