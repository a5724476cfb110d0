//! Turns untrusted bytes into bounded text that shows every character and commands nothing.

use std::fmt::{Display, Write};
use std::time::Duration;

use bstr::ByteSlice;

const EXCERPT_WIDTH: usize = 200;

/// Characters that a reader cannot see, that reorder text, or that XML forbids.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}')
}

/// One line, with escapes for whatever cannot be seen. Applying it twice changes nothing.
pub(crate) fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut shown = String::with_capacity(bytes.as_ref().len());
    for chunk in bytes.as_ref().utf8_chunks() {
        for c in chunk.valid().chars() {
            let _ = match c {
                '\t' | '\n' | '\r' => write!(shown, "{}", c.escape_default()),
                _ if c.is_ascii_control() => write!(shown, "\\x{:02X}", c as u8),
                _ if is_invisible(c) => write!(shown, "{}", c.escape_unicode()),
                _ => shown.write_char(c),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(shown, "\\x{byte:02X}");
        }
    }
    shown
}

/// A path as text. Bytes that are not UTF-8 become escapes, so that different paths stay different.
pub(crate) fn path(path: impl AsRef<std::ffi::OsStr>) -> String {
    let path = path.as_ref();
    path.to_str().map_or_else(|| visible(path.as_encoded_bytes()), str::to_owned)
}

/// Like [`visible`], but line breaks stay.
pub(crate) fn visible_lines(text: &str) -> String {
    text.split('\n').map(visible).collect::<Vec<_>>().join("\n")
}

/// Like [`visible`], cut after `width` characters.
pub(crate) fn clipped(bytes: impl AsRef<[u8]>, width: usize) -> String {
    let bytes = bytes.as_ref();
    match bytes.char_indices().nth(width) {
        Some((end, ..)) => visible(&bytes[..end]) + "…",
        None => visible(bytes),
    }
}

/// A one-line message of bounded length.
pub(crate) fn message(bytes: &[u8]) -> String {
    let lines: Vec<_> = bytes.lines().map(<[u8]>::trim_ascii).filter(|l| !l.is_empty()).collect();
    clipped(lines.join(&b" | "[..]), 600)
}

fn excerpt_line(line: &[u8]) -> String {
    clipped(line.replace("\t", "    "), EXCERPT_WIDTH)
}

/// The first `most` lines, or nothing for blank text.
pub(crate) fn head(bytes: &[u8], most: usize) -> Option<String> {
    let mut lines = bytes.trim_ascii_end().lines();
    let mut shown: Vec<_> = lines.by_ref().take(most).map(excerpt_line).collect();
    if lines.next().is_some() {
        shown.push("… (cut)".into());
    }
    (!shown.is_empty()).then(|| shown.join("\n"))
}

/// How much of a sample is shown.
pub(crate) const LARGEST_WHOLE: usize = 64 << 10;

/// All of a text, unless it has `most` bytes or more.
pub(crate) fn whole(bytes: &[u8], most: usize) -> String {
    let lines = bytes[..bytes.len().min(most)].lines();
    let lines = lines.map(|line| visible(line.replace("\t", "    ")));
    let note = (bytes.len() >= most).then(|| "… (cut)".to_owned());
    lines.chain(note).collect::<Vec<_>>().join("\n")
}

/// The last `most` lines, or nothing for blank text.
pub(crate) fn tail(bytes: &[u8], most: usize) -> Option<String> {
    let lines: Vec<_> = bytes.trim_ascii_end().lines().collect();
    let skipped = lines.len().saturating_sub(most);
    let note = (skipped > 0).then(|| "(cut) …".to_owned());
    let end_of = |line: &&[u8]| match line.char_indices().nth_back(EXCERPT_WIDTH) {
        Some((_, start, _)) => format!("…{}", visible(&line[start..])),
        None => excerpt_line(line),
    };
    let shown: Vec<_> = note.into_iter().chain(lines[skipped..].iter().map(end_of)).collect();
    (!shown.is_empty()).then(|| shown.join("\n"))
}

/// `item` after `lead`, or nothing at all.
pub(crate) fn after(lead: &str, item: Option<impl Display>) -> String {
    item.map_or_else(String::new, |item| format!("{lead}{item}"))
}

/// `name`, and then `name-2`, `name-3` and so on.
pub(crate) fn numbered(name: &str) -> impl Iterator<Item = String> {
    std::iter::once(name.to_owned()).chain((2..).map(move |number| format!("{name}-{number}")))
}

/// `1 case`, `2 cases`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `most` items, and how many follow.
pub(crate) fn some_of<T: AsRef<str>>(items: &[T], most: usize) -> String {
    let shown: Vec<_> = items.iter().take(most).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Such as `37.5/100`. A score just short of the most never looks whole.
pub(crate) fn score(score: f64, most: Option<f64>) -> String {
    let short = |number: f64| ((number * 1e4).round() / 1e4 + 0.0).to_string();
    match most {
        Some(most) if score != most && short(score) == short(most) => format!("{score}/{most}"),
        Some(most) => format!("{}/{}", short(score), short(most)),
        None => short(score),
    }
}

pub(crate) fn milliseconds(ms: f64) -> String {
    match ms {
        ..0.9995 => format!("{:.0} µs", ms * 1e3),
        ..9.95 => format!("{ms:.1} ms"),
        ..999.5 => format!("{ms:.0} ms"),
        _ => format!("{:.2} s", ms / 1e3),
    }
}

pub(crate) fn duration(time: Duration) -> String {
    milliseconds(time.as_secs_f64() * 1e3)
}

/// Such as `200,000`. A large power of ten is written as one.
pub(crate) fn thousands(number: i128) -> String {
    let (sign, digits) = (if number < 0 { "-" } else { "" }, number.unsigned_abs().to_string());
    if digits.len() > 7 && digits.trim_end_matches('0') == "1" {
        return format!("{sign}10^{}", digits.len() - 1);
    }
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{sign}{}", groups.join(","))
}

/// Whether `word` is one of those in `list`, which has spaces between them.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// A hint such as `` ; did you mean `time-limit`?``, or nothing when no name is close.
pub(crate) fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&wrong.to_lowercase(), name), name))
        .filter(|(likeness, _)| *likeness > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, name)| format!("; did you mean `{name}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_seen_is_escaped_once() {
        let shown = visible(b"a\x1b[31m\xfe\0\r\xc2\xa0\xef\xbf\xbf\xce\xa3");
        assert_eq!(shown, r"a\x1B[31m\xFE\x00\r\u{a0}\u{ffff}Σ");
        assert_eq!(visible(&shown), shown);
    }

    #[test]
    fn excerpts_say_that_they_are_cut() {
        assert_eq!(head(b"1\n2\n3\n", 2).unwrap(), "1\n2\n… (cut)");
        assert_eq!(tail(b"1\n2\n3\n", 2).unwrap(), "(cut) …\n2\n3");
        assert_eq!(head(b" \n", 2), None);
    }
}
