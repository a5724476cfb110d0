//! A hash of a source that its layout and its comments do not change.

use std::collections::HashMap;
use std::path::PathBuf;

use regex_lite::Regex;

use crate::files;
use crate::language::{Language, Languages};
use crate::model::{Bytes, Family};

const LARGEST: Bytes = Bytes::mib(1);
const LITERAL: &str = r#"(?s:""".*?"""|'''.*?'''|`.*?`)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;

/// For each language, a pattern that matches a literal as its first group, or else a comment.
pub(super) struct Likeness(HashMap<String, Regex>);

fn comments(language: &Language) -> &str {
    match language.family {
        _ if !language.syntax.comments.is_empty() => &language.syntax.comments,
        Family::Python => "#.*",
        Family::Plain if language.id != "go" => r"\b\B",
        _ => r"//.*|(?s:/\*.*?\*/)",
    }
}

/// Words, literals and single marks, with each run of white space as one item.
fn pieces<'t>(text: &'t str, pattern: &Regex) -> Vec<&'t str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut pieces = Vec::new();
    let mut add_code = |mut code: &'t str, then: Option<&'t str>| {
        while let Some(first) = code.chars().next() {
            let is_alike = |c: char| match first {
                _ if is_word(first) => is_word(c),
                _ if first.is_whitespace() => c.is_whitespace(),
                // `a - -b` is not `a--b`.
                _ => c == first && "+-".contains(c),
            };
            let length = code.find(|c| !is_alike(c)).unwrap_or(code.len()).max(first.len_utf8());
            pieces.push(&code[..length]);
            code = &code[length..];
        }
        pieces.extend(then);
    };
    let mut end = 0;
    for found in pattern.captures_iter(text) {
        let Some(whole) = found.get(0) else { continue };
        add_code(&text[end..whole.start()], found.get(1).map(|literal| literal.as_str()));
        end = whole.end();
    }
    add_code(&text[end..], None);
    pieces
}

/// Where indentation has a meaning, each line starts with the depth of its block.
fn essence(text: &str, pattern: &Regex, has_blocks: bool) -> String {
    let (mut kept, mut blocks, mut brackets) = (String::new(), Vec::new(), 0_usize);
    let mut indentation = Some(0);
    for piece in pieces(text, pattern) {
        if piece.starts_with(char::is_whitespace) {
            indentation = piece.rsplit_once('\n').map(|(_, own)| own.len()).or(indentation);
            continue;
        }
        if let Some(width) = indentation.take().filter(|_| has_blocks && brackets == 0) {
            blocks.retain(|&outer| outer < width);
            blocks.push(width);
            kept += &format!("\n{}\0", blocks.len());
        }
        match piece {
            "(" | "[" | "{" => brackets += 1,
            ")" | "]" | "}" => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        kept.extend([piece, "\0"]);
    }
    kept
}

impl Likeness {
    pub(super) fn new(languages: &Languages) -> Self {
        let pattern = |language: &Language| {
            let pattern = Regex::new(&format!("({LITERAL})|{}", comments(language)));
            Some((language.id.clone(), pattern.ok()?))
        };
        Self(languages.iter().filter_map(pattern).collect())
    }

    /// Of a program's files. None if one is huge, or if there is no code.
    pub(super) fn hash(&self, language: &Language, paths: &[PathBuf]) -> Option<String> {
        let pattern = self.0.get(&language.id)?;
        let has_blocks =
            language.family == Family::Python || ["haskell", "bash"].contains(&&*language.id);
        let mut essences = Vec::new();
        for path in paths {
            let text = files::decode(&files::clean_bytes(files::read(path, LARGEST).ok()?));
            essences.push(essence(&text, pattern, has_blocks));
        }
        essences.sort();
        let hash = blake3::hash(essences.join("\x01").as_bytes()).to_hex();
        essences.iter().any(|text| !text.is_empty()).then(|| hash[..32].to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_and_comments_do_not_count_and_all_else_does() {
        let languages = Languages::load(None).unwrap();
        let patterns = Likeness::new(&languages).0;
        for (id, one, other, is_same) in [
            ("c", "int a=b+-1;// x\nf( );", "/* y */ int  a = b + -1;\n\tf();", true),
            ("c", "int a;", "inta;", false),
            ("c", "a- -b", "a--b", false),
            ("c", r#"puts("a  b");"#, r#"puts("a b");"#, false),
            ("c", r#"puts("//a");"#, r#"puts("//b");"#, false),
            ("python3", "if a:\n  b(1,\n 2)\nc", "# me\nif a : # x\n\n\tb(1,2)\n   # y\nc\n", true),
            ("python3", "if a:\n  b\nc", "if a:\n  b\n  c", false),
            ("python3", "a // 2", "a // 3", false),
            ("python3", "'#a'", "'#b'", false),
        ] {
            let of = |text| essence(text, &patterns[id], id == "python3");
            assert_eq!(of(one) == of(other), is_same, "{one:?} and {other:?}");
        }
    }
}
