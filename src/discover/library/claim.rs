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
    let condition = patterns::get(r"^\s*#\s*(if|endif)");
    let (mut found, mut depth) = (HashMap::new(), 0);
    for line in source.lines() {
        depth += condition.captures(line).map_or(0, |word| if &word[1] == "if" { 1 } else { -1 });
        // Whether a condition holds is not known, and judging a test is the safer mistake.
        let defined = definition.captures(line).filter(|parts| match &parts[1] {
            "PROBLEM" => parts.get(2).is_some_and(|value| value.as_str().starts_with('"')),
            "IGNORE" => depth == 0,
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
                    number.ok().with_context(|| format!("{key} is `{value}`, which is no number"))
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
            _ if all.contains_key("STANDALONE") => Some(Self::Standalone(terms()?)),
            Some(address) => Some(Self::Problem(address.clone(), terms()?)),
            None => None,
        })
    }

    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        files::open(path)?;
        Self::of(&files::decode(&files::start_of(path, START)))
            .with_context(|| path.display().to_string())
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
