//! Reads the list of a class, as a spreadsheet or a learning system saves it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

use crate::files;
use crate::model::{Bytes, text};

const LARGEST: Bytes = Bytes::mib(16);
const MOST_ROWS: usize = 200_000;
/// As many as a spreadsheet has.
const MOST_COLUMNS: usize = 16_384;
/// Without headings, a person's names and numbers are among the first cells that are filled.
const MOST_UNNAMED_CELLS: usize = 8;
const LONGEST_CELL: usize = 500;
const LONGEST_TITLE: usize = 10;

// Headings, as `folded` leaves them. The earlier a name's heading, the sooner it is shown.
const NAMES: &str = "contestant fullname studentname student name displayname sortablename \
    nombrecompleto nomcomplet vollstandigername nomecompleto nombre nom nome naam";
const FIRST_NAMES: &str = "firstname givenname first vorname prenom nombre nome voornaam";
const LAST_NAMES: &str = "lastname surname familyname last nachname nom nomdefamille apellido \
    apellidos cognome sobrenome achternaam";
const IDS: &str = "id idnumber studentid studentnumber userid sisuserid identifier matrikelnummer";
const LOGINS: &str = "username githubusername github login loginid sisloginid user email \
    emailaddress mail emailadresse";

pub(crate) struct Roster {
    /// Its path, for messages.
    pub(super) name: String,
    pub(super) entries: Vec<Entry>,
    /// Text above the headings was passed over.
    pub(super) has_title: bool,
}

#[derive(Default, PartialEq, Eq, Hash, Clone)]
pub(super) struct Entry {
    pub name: String,
    pub ids: Vec<String>,
    /// Logins, addresses and other spellings.
    pub aliases: Vec<String>,
    /// The number in Canvas's downloads, if the roster is Canvas's own.
    pub canvas_id: Option<String>,
}

/// Only the letters and digits, in lower case and without accents.
pub(super) fn folded(name: &str) -> String {
    name.nfkd().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect()
}

/// The first column of each heading.
struct Headings(HashMap<String, usize>);

impl Headings {
    fn of(row: &[String]) -> Self {
        Self(row.iter().enumerate().rev().map(|(at, cell)| (folded(cell), at)).collect())
    }

    fn count_known(&self) -> usize {
        [NAMES, LAST_NAMES, IDS, LOGINS].iter().filter(|list| self.has(list)).count()
    }

    /// The cells of `row` that are not blank and have one of the headings, in the list's order.
    fn cells(&self, row: &[String], list: &str) -> Vec<String> {
        let place = |word| self.0.get(word).copied();
        let cells = list.split(' ').filter_map(place).filter_map(|at| row.get(at));
        cells.filter(|cell| !cell.is_empty()).cloned().collect()
    }

    fn has(&self, list: &str) -> bool {
        list.split(' ').any(|word| self.0.contains_key(word))
    }

    fn entry(&self, row: &[String]) -> Option<Entry> {
        let first_of = |list| self.cells(row, list).into_iter().next();
        let mut names = self.cells(row, NAMES);
        if self.has(LAST_NAMES) && self.has(&format!("{FIRST_NAMES} name")) {
            let first = first_of(FIRST_NAMES).or(first_of("name"));
            let parts: Vec<_> = first.into_iter().chain(first_of(LAST_NAMES)).collect();
            names.retain(|name| !parts.contains(name));
            names.extend(Some(parts.join(" ")).filter(|name| !name.is_empty()));
        }
        if self.has("githubusername") {
            // The teacher chose the identifier. The name is that of a profile, and often blank.
            names.splice(..0, first_of("identifier"));
        }
        let (ids, mut aliases) = (self.cells(row, IDS), self.cells(row, LOGINS));
        let name = names.iter().chain(&aliases).chain(&ids).next()?.clone();
        let is_canvas = self.has("student") && self.has("id") && self.has("section sisloginid");
        let canvas_id = first_of("id").filter(|_| is_canvas);
        // Canvas adds a row of maxima, and a student for the teacher to try things with.
        let is_nobody = is_canvas && ["Points Possible", "Student, Test"].contains(&&*name);
        aliases.extend(names);
        (!is_nobody).then_some(Entry { name, ids, aliases, canvas_id })
    }
}

fn without_headings(row: &[String], has_two_part_names: bool) -> Option<Entry> {
    let cells = row.iter().filter(|cell| !cell.is_empty()).take(MOST_UNNAMED_CELLS).cloned();
    let (ids, aliases): (Vec<_>, Vec<_>) =
        cells.partition(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()));
    if has_two_part_names {
        let (name, aliases) = (aliases.get(..2)?.join(" "), aliases[2..].to_vec());
        return Some(Entry { name, ids, aliases, canvas_id: None });
    }
    let name = aliases.iter().chain(&ids).next()?.clone();
    Some(Entry { name, ids, aliases, canvas_id: None })
}

/// As in `Ana,Smith`.
fn starts_with_two_names(row: &[String]) -> bool {
    let is_name = |cell: &&String| {
        cell.starts_with(char::is_uppercase)
            && cell.contains(char::is_lowercase)
            && !cell.contains(|c: char| c == '@' || c.is_ascii_digit())
    };
    let words = row.iter().filter(|cell| cell.contains(char::is_alphabetic));
    words.take(2).filter(is_name).count() == 2
}

/// Those that have text, one at a time.
fn rows(text: &str) -> impl Iterator<Item = Result<Vec<String>>> {
    let stated = text.strip_prefix("sep=").and_then(|rest| rest.split_once('\n'));
    let text = stated.map_or(text, |(_, rest)| rest);
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let unquoted: String = first.split('"').step_by(2).collect();
    // A name may hold a comma, but never the others.
    let found = [b'\t', b';'].into_iter().find(|mark| unquoted.as_bytes().contains(mark));
    let delimiter = stated.and_then(|(mark, _)| mark.bytes().next()).or(found).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(delimiter).has_headers(false).flexible(true);
    let are_quotes_paired = text.bytes().filter(|&byte| byte == b'"').count() % 2 == 0;
    let cells = move |record: csv::Result<csv::StringRecord>| {
        let record = record?;
        let line = record.position().map_or(0, csv::Position::line);
        ensure!(record.len() <= MOST_COLUMNS, "line {line}: more than {MOST_COLUMNS} columns");
        let has_break = record.as_slice().contains('\n');
        ensure!(!has_break || are_quotes_paired, "line {line}: a quotation mark is not closed");
        let tidy = |cell: &str| {
            let words = cell.split_whitespace().take(LONGEST_CELL);
            text::clipped(Vec::from_iter(words).join(" "), LONGEST_CELL)
        };
        let has_text = record.as_slice().contains(char::is_alphanumeric);
        Ok(has_text.then(|| record.iter().map(tidy).collect()))
    };
    reader.from_reader(text.as_bytes()).into_records().map(cells).filter_map(Result::transpose)
}

fn headings(text: &str) -> Headings {
    Headings::of(&rows(text).next().and_then(Result::ok).unwrap_or_default())
}

/// The lines above the one that is most like headings, and the rest.
fn split_title(text: &str) -> (&str, &str) {
    let (mut start, mut best) = (0, (0, 0));
    for line in text.split_inclusive('\n').take(LONGEST_TITLE + 1) {
        let known = headings(line).count_known();
        if known > best.0 {
            best = (known, start);
        }
        start += line.len();
    }
    text.split_at(if text.starts_with("sep=") { 0 } else { best.1 })
}

/// And whether there is a title.
pub(super) fn entries(bytes: Vec<u8>) -> Result<(Vec<Entry>, bool)> {
    let bytes = files::clean_data(bytes)?;
    ensure!(!bytes.contains(&0), "it is not text; save the spreadsheet as CSV");
    let text = files::decode(&bytes);
    let (title, table) = split_title(&text);
    // Blank lines keep the numbers of the others.
    let table = "\n".repeat(title.lines().count()) + table;
    let mut has_two_part_names = true;
    for (count, row) in rows(&table).enumerate() {
        ensure!(count <= MOST_ROWS, "it has more than the {MOST_ROWS} rows that a roster may have");
        has_two_part_names &= starts_with_two_names(&row?);
    }
    let (headings, rows) = (headings(&table), rows(&table).flatten());
    let mut entries: Vec<_> = if headings.count_known() > 0 {
        rows.skip(1).filter_map(|row| headings.entry(&row)).collect()
    } else {
        rows.filter_map(|row| without_headings(&row, has_two_part_names)).collect()
    };
    ensure!(!entries.is_empty(), "it names nobody");
    // Without an id, two equal rows may well be two people.
    let mut seen = HashSet::new();
    entries.retain(|entry| entry.ids.is_empty() || seen.insert(entry.clone()));
    Ok((entries, title.contains(char::is_alphanumeric)))
}

impl Roster {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let name = text::path(path);
        let (entries, has_title) =
            entries(files::read(path, LARGEST)?).with_context(|| name.clone())?;
        Ok(Self { name, entries, has_title })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_read_as_they_are_saved() {
        let wide: Vec<_> = "\u{feff}Name\tID\r\nJosé Núñez\t7\r\nBo Li\t8\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for saved in [
            "José Núñez\nBo Li".as_bytes(),
            "José,Núñez\rBo,Li\r".as_bytes(),
            "7,José Núñez,j@example.org\n\n,,\n8,Bo Li,b@example.org\n".as_bytes(),
            "\u{feff}\"First name\",Surname,\"ID number\"\r\nJosé,Núñez,7\r\n Bo , Li,8".as_bytes(),
            b"sep=;\r\nNachname;Vorname\r\nN\xfa\xf1ez;Jos\xe9\r\nLi;Bo\r\n",
            "Identifier,\"Full name\"\n\"Participant 7\",José Núñez\nParticipant 8,Bo Li".as_bytes(),
            "identifier,github_username,github_id,name\nJosé Núñez,jn,1,J\nBo Li,,,".as_bytes(),
            "Student,ID,Section\n  Points Possible,,\nJosé Núñez,7,a\nBo Li,8,a\n\"Student, Test\",9,a"
                .as_bytes(),
            &wide,
        ] {
            let (read, _) = entries(saved.to_vec()).unwrap();
            let names: Vec<_> = read.iter().map(|entry| &entry.name).collect();
            assert_eq!(names, ["José Núñez", "Bo Li"], "{}", saved.escape_ascii());
        }
    }

    #[test]
    fn legacy_code_pages_are_told_apart() {
        use encoding_rs::*;
        for (page, names) in [
            (WINDOWS_1250, "Łukasz Nowak\nAnna Wiśniewska"),
            (WINDOWS_1250, "Łukasz"),
            (WINDOWS_1250, "Jiří Dvořák"),
            (WINDOWS_1251, "Иван Петров"),
            (WINDOWS_1252, "Søren Müller\nZoë Lefèvre"),
            (WINDOWS_1252, "José"),
            (WINDOWS_1254, "Ayşe Yılmaz"),
            (SHIFT_JIS, "山田 たろう"),
        ] {
            let (read, _) = entries(page.encode(names).0.into()).unwrap();
            assert_eq!(Vec::from_iter(read.into_iter().map(|entry| entry.name)).join("\n"), names);
        }
    }

    #[test]
    fn a_list_beyond_any_class_is_refused() {
        let refusal = |text: String| entries(text.into_bytes()).err().unwrap().to_string();
        assert!(refusal("a\n".repeat(8_000_000)).contains("more than the 200000 rows"));
        assert_eq!(refusal("a,".repeat(20_000)), "line 1: more than 16384 columns");
    }
}
