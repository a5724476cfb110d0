//! The programs of a record, in the forms in which generations are saved.

use anyhow::{Result, bail, ensure};

use super::formats;
use super::record::Record;
use crate::model::json::{Json, Parts, entry};
use crate::model::text;

/// The first that a record has holds its program, or a list of them. Not `solutions`, which are
/// a data set's own, and would pass in place of a reply that is missing.
const KEYS: &str = "source code_list code completion completions generation generations response \
    responses reply output_list solution";
/// CodeContests numbers the languages of its solutions.
const NUMBERED_LANGUAGES: [&str; 5] = ["unknown", "python2", "cpp", "python3", "java"];

pub(crate) struct Generation {
    /// Its place in a list, from 0, and the length of that.
    pub sample: Option<(usize, usize)>,
    pub language: Option<String>,
    /// A source, or a reply that has one.
    pub text: String,
}

struct Block<'a> {
    tag: &'a str,
    code: String,
}

/// The fenced blocks of a reply. One that is cut off goes to the end.
fn blocks(reply: &str) -> Vec<Block<'_>> {
    let (mut lines, mut found) = (reply.lines(), Vec::new());
    while let Some(line) = lines.next() {
        let Some((before, after)) = line.split_once("```") else { continue };
        let (info, starts_line) = (after.trim_start_matches('`'), before.trim().is_empty());
        if info.contains('`') || !starts_line && info.trim().contains(' ') {
            continue;
        }
        let fence = &line[before.len()..line.len() - info.len()];
        let mut code = String::new();
        for line in lines.by_ref() {
            let line = line.strip_prefix(before).filter(|_| starts_line).unwrap_or(line);
            if let Some(last) = line.trim_end().strip_suffix(fence) {
                code += last.trim_end_matches('`').trim_end();
                break;
            }
            // As in "```</answer>". A word would be the tag of a block within a string.
            if line.strip_prefix(fence).is_some_and(|rest| !rest.starts_with(char::is_alphabetic)) {
                break;
            }
            code.extend([line, "\n"]);
        }
        found.push(Block { tag: info.split_whitespace().next().unwrap_or_default(), code });
    }
    found
}

/// A source may have a fence too, in a comment or a string.
fn is_reply(text: &str) -> bool {
    let mut fences = text.match_indices("```").map(|(place, _)| &text[..place]).take(100);
    fences.any(|before| {
        let lead = before.rsplit('\n').next().unwrap_or_default().trim();
        // Prose may have such a mark too, but does not close it.
        let after = &text[before.len()..];
        let is_open =
            |quote| [before, after].iter().all(|part| part.matches(quote).count() % 2 == 1);
        let is_in_comment = before.rfind("/*") > before.rfind("*/")
            && after.find("*/").is_some_and(|end| !after[..end].contains("/*"));
        let is_in_code = is_open("\"\"\"") || is_open("'''") || is_in_comment;
        (lead.is_empty() || lead.ends_with([':', '>']))
            && !lead.contains(['#', '"'])
            && !lead.contains("//")
            && !is_in_code
    })
}

impl Generation {
    /// The program, and the language that a reply gives it. A reply's is in the last block that
    /// `is_language` knows the tag of, since examples of output may follow, or else in the last
    /// without a tag, or else in the last.
    pub(crate) fn code(&self, is_language: impl Fn(&str) -> bool) -> (String, Option<&str>) {
        // A model's reasoning has drafts, and fences that it never closes.
        let answer = self.text.rsplit_once("</think>").map(|(_, answer)| answer);
        let text = answer.filter(|answer| is_reply(answer)).unwrap_or(&self.text);
        let mut blocks = if is_reply(text) { blocks(text) } else { Vec::new() };
        if let Some(place) = blocks.iter().rposition(|block| is_language(block.tag)) {
            return (std::mem::take(&mut blocks[place].code), Some(blocks[place].tag));
        }
        let last = blocks.iter().rfind(|block| block.tag.is_empty()).or(blocks.last());
        let code = match (last, text.trim_end().strip_suffix("```")) {
            // The prompt has opened the block.
            (Some(block), Some(before)) if blocks.len() == 1 && block.code.is_empty() => before,
            (Some(block), _) => &block.code,
            (None, _) => text,
        };
        (code.to_owned(), None)
    }
}

fn language_of(value: &Json) -> Result<String> {
    let numbered = value.number().ok().and_then(|number| NUMBERED_LANGUAGES.get(number as usize));
    Ok(numbered.copied().map_or_else(|| value.text(), Ok)?.to_owned())
}

impl Record {
    /// In some data sets, `source` says which site a problem is from.
    fn key_of_program(&self) -> Option<&'static str> {
        let is_label = |key: &&str| {
            let is_code = |value: &Json| value.text().is_ok_and(|text| text.contains(['\n', '(']));
            *key == "source" && !self.0.get(key).is_some_and(is_code)
        };
        let has_other_use =
            |key: &&str| is_label(key) && text::is_among(formats::own_keys(&self.0), key);
        let keys =
            KEYS.split(' ').filter(|key| entry(&self.0, key).is_some() && !has_other_use(key));
        keys.min_by_key(|key| {
            let value = self.0.get(key);
            (is_label(key) && value.is_none_or(|value| value.text().is_ok()), value.is_none())
        })
    }

    /// Those under `key`, or else under the usual one.
    pub(crate) fn generations(&self, key: Option<&str>) -> Result<Vec<Generation>> {
        let Some(key) = key.or(self.key_of_program()) else {
            bail!(
                "there is no program: expected `source`, `code`, `completion`, `response` or `code_list`; --source-key names another key"
            );
        };
        let language = self.0.optional("language", language_of)?;
        let one = |sample, language: Option<String>, text: &Json| {
            // A model that gave no answer has none that passes.
            let text = if *text == Json::Null { "" } else { text.text()? };
            Ok(Generation { sample, language, text: text.to_owned() })
        };
        if entry(&self.0, key).is_some() && self.0.get(key).is_none() {
            return Ok(vec![one(None, language, &Json::Null)?]);
        }
        self.0.required(key, |value| {
            let value = if key == "solutions" { &value.unquoted()? } else { value };
            let (texts, languages) = match value {
                Json::Array(texts) => (&texts[..], &[][..]),
                Json::Object(_) => (
                    value.required("solution", Json::items)?,
                    value.required("language", Json::items)?,
                ),
                _ => return Ok(vec![one(None, language, value)?]),
            };
            ensure!(!texts.is_empty(), "the list is empty");
            let each = texts.iter().enumerate().map(|(place, text)| {
                let own = languages.get(place).map(language_of).transpose()?;
                one(Some((place, texts.len())), own.or(language.clone()), text)
            });
            each.collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_gives_its_last_program_and_a_source_stays_whole() {
        for (text, code, tag) in [
            ("Try:\n```python\nold\n```\nOr:\n```python\nnew\n```\nDone.", "new\n", Some("python")),
            ("```cpp\nmain\n```\nIt prints\n```\n3\n```", "main\n", Some("cpp")),
            ("```\none\n```\n```text\ntwo\n```", "one\n", None),
            (
                "<think>So\n```python\nno(\nwait</think>\n```python\nyes\n```.",
                "yes\n",
                Some("python"),
            ),
            ("Ops: +-/*, a \"\"\" mark.\n```cpp\n/* a */\n```<|end|>", "/* a */\n", Some("cpp")),
            ("opened()\n```\n", "opened()\n", None),
            (
                "1. Code:\n   ```python\n   if a:\n       b\n   ```",
                "if a:\n    b\n",
                Some("python"),
            ),
            ("Use ```x``` so: \r\n```python\r\ncut\r\noff", "cut\noff\n", Some("python")),
            ("<answer>```python\nlast()```\n</answer>", "last()", Some("python")),
            ("```python\nold\n```</think>\n```cpp\nnew\n``` That is all.", "new\n", Some("cpp")),
            ("````python\n'''\n```\n'''\n````", "'''\n```\n'''\n", Some("python")),
            ("def f():\n    '''\n    ```python\n    f()\n    ```\n    '''", "", None),
            ("/*\n```\n1 2\n```\n*/\nint main() {}", "", None),
            ("print('```')\n# as in: ```", "", None),
        ] {
            let generation = Generation { sample: None, language: None, text: text.into() };
            let code = if code.is_empty() { text } else { code };
            assert_eq!(generation.code(|tag| ["python", "cpp"].contains(&tag)), (code.into(), tag));
        }
    }
}
