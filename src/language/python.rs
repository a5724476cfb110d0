//! What the text of a Python program says about the ways in which it can be started.

use std::collections::BTreeSet;

use super::patterns;
use crate::model::text::is_among;

/// Importing these does nothing that belongs to one run. A fork seeds its generators anew.
const INERT: &str = "__future__ argparse array bisect cmath collections copy dataclasses datetime \
    decimal enum fractions functools heapq itertools json math networkx numpy operator queue random \
    re scipy sortedcontainers statistics string threading typing";
/// An interpreter has these before any script.
const LOADED: &str = "io os sys time";
/// These stand among the imports of many programs, and change nothing that an import does.
const HARMLESS: &str = r"^(?:\w+ *= *(?:sys\.)?stdin(?:\.buffer)?\.\w+|(?:sys\.)?setrecursionlimit\( *(?:\d{4,}|\d+ *\*\* *[4-9]|1 *<< *[12]\d) *\))$";

/// They show a fork's addresses, its moments of collecting garbage, or the hook's traces.
const SEE_A_FORK: &str = "__cached__ __del__ _ncallbacks addaudithook cffi ctypes ctypeslib \
    getallocatedblocks setprofile settrace weakref";
/// They lead to the path of the script.
const SEE_THE_PATH: &str = "__code__ __file__ __loader__ _getframe argparse argv f_code inspect \
    modules orig_argv tb_frame traceback";

/// Each name in `text`, with what follows it.
fn names(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.split(move |letter| !is_in_name(letter))
        .filter(|name| !name.is_empty())
        .map(move |name| (name, &text[name.as_ptr().addr() - text.as_ptr().addr() + name.len()..]))
}

/// Whether a program of these files could behave otherwise in a forked interpreter.
pub(crate) fn could_see_a_fork(texts: &[impl AsRef<str>]) -> bool {
    let (mut has_objects, mut has_sets) = (false, false);
    for (name, rest) in texts.iter().flat_map(|text| names(text.as_ref())) {
        match name {
            "hash" | "id" if rest.starts_with('(') => return true,
            "proc" if rest.starts_with('/') => return true,
            "gc" if rest.starts_with(".get_") => return true,
            // Of that class there is one object, which only holds the function to test.
            "class" if rest.starts_with(" Solution:") => {}
            "class" => has_objects |= rest.starts_with([' ', '\t']),
            "object" => has_objects |= rest.starts_with('('),
            _ if name.len() > 3 && is_among(SEE_A_FORK, name) => return true,
            _ => has_sets |= name.ends_with("set"),
        }
    }
    // A set orders objects by their addresses.
    let has_braces = |text: &_| patterns::has(r"\{[^:}]+[{}]", AsRef::<str>::as_ref(text));
    has_objects && (has_sets || texts.iter().any(has_braces))
}

pub(crate) fn could_see_its_path(text: &str) -> bool {
    names(text).any(|(name, rest)| match name {
        "sys" => rest.starts_with(".path"),
        "proc" => rest.starts_with('/'),
        _ => name.len() > 3 && is_among(SEE_THE_PATH, name),
    })
}

/// The modules that a script imports before it does anything else, as far as they are inert.
pub(crate) fn leading_imports(script: &str) -> Vec<String> {
    let (mut found, mut lines) = (BTreeSet::new(), script.lines());
    'lines: while let Some(line) = lines.next() {
        if let Some(rest) = line.strip_prefix(r#"""""#) {
            let last = [rest].into_iter().chain(&mut lines).find(|line| line.contains(r#"""""#));
            let around = last.and_then(|last| last.split_once(r#"""""#));
            match around {
                Some((before, after)) if !before.ends_with('\\') && after.trim().is_empty() => {
                    continue;
                }
                _ => break,
            }
        }
        let code = line.split('#').next().unwrap_or_default().trim_end();
        let modules: Vec<_> = match code.split_once(' ') {
            _ if code.is_empty() => continue,
            _ if code.contains([';', '\\']) => break,
            Some(("import", list)) => list.split(',').collect(),
            Some(("from", rest)) => vec![rest],
            _ if code.len() < 80 && patterns::has(HARMLESS, code) => continue,
            _ => break,
        };
        for module in modules.iter().filter_map(|part| part.split_whitespace().next()) {
            match module.split('.').next().unwrap_or_default() {
                _ if is_among(LOADED, module) => {}
                package if is_among(INERT, package) => drop(found.insert(module.to_owned())),
                _ => break 'lines,
            }
        }
    }
    found.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_count_until_something_else_runs() {
        for (script, expected) in [
            (
                "import sys, re\nfrom collections import deque # a queue\nprint(1)\nimport json",
                "collections re",
            ),
            (
                "\"\"\"Two\nlines.\"\"\"\n\nimport numpy as np\nfrom scipy.sparse import csgraph",
                "numpy scipy.sparse",
            ),
            (
                "import sys\ninput = sys.stdin.readline\nsys.setrecursionlimit(10 ** 6)\nimport heapq",
                "heapq",
            ),
            ("import sys\nsys.setrecursionlimit(20)\nimport re", ""),
            ("import math, mine, re", "math"),
            ("import math; math.pi = 3\nimport cmath", ""),
            ("if False:\n    import re", ""),
            ("\"\"\"\nimport re\n", ""),
        ] {
            assert_eq!(leading_imports(script).join(" "), expected, "{script}");
        }
    }

    #[test]
    fn only_whole_names_tell_of_a_fork() {
        for (text, expected) in [
            ("print(hash(f))", true),
            ("valid(grid)\nrehash(1)", false),
            ("open('/proc/self/maps')", true),
            ("class A: pass\nseen = set()", true),
            ("class A: pass\nseen = {A(), A()}", true),
            ("class A: pass\nseen = {1: 2}", false),
            ("class Solution:\n    seen = set()", false),
        ] {
            assert_eq!(could_see_a_fork(&[text]), expected, "{text}");
        }
    }
}
