//! What a test program says of itself, in the words of oj-verify and competitive-verifier.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::files;
use crate::language::patterns;
use crate::model::{self, Bytes, Tolerance};

/// Of a source, this much is read.
const START: Bytes = Bytes::mib(1);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Terms {
    pub tolerance: Option<Tolerance>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<Bytes>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Claim {
    /// By its address, or its name.
    Problem(String, Terms),
    /// It passes by ending well.
    Standalone(Terms),
    Ignored,
    /// Why it cannot be followed.
    Unfit(String),
}

/// Each key, and the first value that it is given.
fn attributes(source: &str) -> HashMap<String, String> {
    let source = source.replace("\\\r\n", " ").replace("\\\n", " ");
    let comment = patterns::get(
        r"^\W*(?:verification-helper|verify-helper|competitive-verifier):\s*([A-Z_]+)\b[ \t]*(\S*)",
    );
    let definition = patterns::get(
        r#"^\s*#\s*define\s+(PROBLEM|ERROR|IGNORE|STANDALONE)(?:$|\s+("[^"]*"|[^\s/]*))"#,
    );
    let condition = patterns::get(r"^\s*#\s*(if\s+0\b|if|el|endif)");
    // For each open condition, whether it is `#if 0`.
    let (mut found, mut conditions, mut is_in_comment) = (HashMap::new(), Vec::new(), false);
    for line in source.lines() {
        let is_code = !is_in_comment;
        is_in_comment =
            (is_in_comment || line.trim_start().starts_with("/*")) && !line.contains("*/");
        match condition.captures(line).filter(|_| is_code).as_ref().map(|word| &word[1]) {
            Some("endif") => drop(conditions.pop()),
            Some("el") => conditions.last_mut().into_iter().for_each(|is_off| *is_off = false),
            Some(word) => conditions.push(word != "if"),
            None => {}
        }
        let is_live = is_code && !conditions.contains(&true);
        // Whether a condition holds is not known, and judging a test is the safer mistake.
        let defined = definition.captures(line).filter(|parts| match &parts[1] {
            _ if !is_live => false,
            "PROBLEM" => parts.get(2).is_some_and(|value| value.as_str().starts_with('"')),
            "IGNORE" | "STANDALONE" => conditions.is_empty(),
            _ => true,
        });
        if let Some(parts) = defined.or_else(|| comment.captures(line)) {
            let value = parts.get(2).map_or("", |value| value.as_str().trim_matches('"'));
            found.entry(parts[1].to_owned()).or_insert_with(|| value.to_owned());
        }
    }
    found
}

impl Claim {
    fn of(source: &str) -> Result<Option<Self>> {
        let all = attributes(source);
        let terms = || -> Result<Terms> {
            let number = |key: &str| {
                let parse = |value: &String| {
                    let number = value.trim_end_matches(['L', 'l', 'F', 'f']).parse::<f64>();
                    number.ok().with_context(|| format!("{key}: `{value}` is no number"))
                };
                all.get(key).map(parse).transpose()
            };
            let mebibytes = |count: f64| Bytes::checked_mib(count.ceil() as u64);
            Ok(Terms {
                tolerance: number("ERROR")?.map(Tolerance::either).transpose().context("ERROR")?,
                time_limit: number("TLE")?.map(model::seconds).transpose().context("TLE")?,
                memory_limit: number("MLE")?.map(mebibytes).transpose().context("MLE")?,
            })
        };
        Ok(match all.get("PROBLEM") {
            _ if all.contains_key("IGNORE") => Some(Self::Ignored),
            Some(address) => Some(Self::Problem(address.clone(), terms()?)),
            None if all.contains_key("STANDALONE") => Some(Self::Standalone(terms()?)),
            None => None,
        })
    }

    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        files::open(path)?;
        let claim = Self::of(&files::decode(&files::start_of(path, START)));
        Ok(claim.unwrap_or_else(|why| Some(Self::Unfit(format!("it has a bad {why:#}")))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_and_comments_make_a_claim() {
        let plain = || Some(Claim::Problem("https://x.y/a".into(), Terms::default()));
        let within = || {
            let terms = Terms { tolerance: Tolerance::either(1e-6).ok(), ..Terms::default() };
            Some(Claim::Problem("https://x.y/a".into(), terms))
        };
        let timed = Terms { time_limit: Some(Duration::from_millis(500)), ..Terms::default() };
        for (source, claim) in [
            ("#define PROBLEM \"URL\" // note", plain()),
            ("# define PROBLEM  \\\r\n  \"URL\"\r\n", plain()),
            ("#define PROBLEM \"URL\"\n#define ERROR 1e-6// note", within()),
            ("#define ERROR \"1e-6\"\n#define PROBLEM \"URL\"", within()),
            ("# verification-helper: PROBLEM URL\n# verification-helper: ERROR 1e-6", within()),
            ("/* competitive-verifier: PROBLEM URL */", plain()),
            (
                "// competitive-verifier: STANDALONE\n// competitive-verifier: TLE 0.5",
                Some(Claim::Standalone(timed)),
            ),
            ("#define PROBLEM \"URL\"\r\n#define IGNORE\r\n", Some(Claim::Ignored)),
            ("#define PROBLEM \"URL\"\n#ifdef __clang__\n#define IGNORE\n#endif", plain()),
            ("#define PROBLEM \"URL\"\n#define IGNORE_IF_GCC\n#define ERROR(x) x", plain()),
            (
                "/*\n#define IGNORE\n*/\n#if 0\n#define PROBLEM \"b\"\n#else\n#define PROBLEM \"URL\"\n#endif",
                plain(),
            ),
            ("#define STANDALONE\n#define PROBLEM \"URL\"", plain()),
            ("#ifdef LOCAL\n#define STANDALONE\n#endif", None),
            ("// #define PROBLEM \"URL\"\n#define PROBLEM 3\n#define ERROR oops", None),
        ] {
            assert_eq!(
                Claim::of(&source.replace("URL", "https://x.y/a")).unwrap(),
                claim,
                "{source}"
            );
        }
    }
}
