//! Reads who sent a file from the names that Moodle, Canvas and GitHub Classroom give it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::files;
use crate::language::patterns;
use crate::model::{Platform, Sender, text};

/// A person or a group, a number, and the plug-in that took the work. A flat download goes on with
/// the file's name. The default group has no number.
const MOODLE: &str = r"(?s)^(.+?)(?:_(\d+))?_assignsubmission_[a-z0-9]+(?:_(.*))?$";
/// The person's number, and then that of the upload, unless it is typed text or a link.
const CANVAS: &str = concat!(
    r"(?s)^(?:(LATE_)?anon_([0-9A-Za-z]{5})|([^ .]*?)([_-](?:LATE|late))?_([1-9]\d*))",
    r"_(?:([1-9]\d{0,18})_(.+)|(text\.html|link\.html))$"
);

/// What the name of a file or a folder says.
#[derive(Clone, Default)]
pub(super) struct Tag {
    pub sender: Sender,
    pub is_late: bool,
    /// Greater for a later upload, where that is known.
    pub upload: Option<u64>,
    /// What is left of the name: that of the file as it was sent, or of the assignment.
    pub rest: String,
}

fn moodle(name: &str) -> Option<Tag> {
    let found =
        name.contains("_assignsubmission_").then(|| patterns::get(MOODLE).captures(name))??;
    let part = |at| found.get(at).map(|part| part.as_str().to_owned());
    let sender =
        Sender { name: part(1)?, id: part(2), platform: Platform::Moodle, ..Sender::default() };
    Some(Tag { sender, rest: part(3).unwrap_or_default(), ..Tag::default() })
}

fn canvas(name: &str) -> Option<Tag> {
    let found = patterns::get(CANVAS).captures(name)?;
    let part = |at| found.get(at).map(|part| part.as_str().to_owned());
    let name = part(2).map(|id| format!("anon_{id}")).or(part(3).filter(|name| !name.is_empty()));
    let sender = Sender {
        name: name.or(part(5))?,
        id: part(2).or(part(5)),
        platform: Platform::Canvas,
        ..Sender::default()
    };
    Some(Tag {
        sender,
        is_late: part(1).or(part(4)).is_some(),
        upload: part(6).and_then(|number| number.parse().ok()),
        rest: part(7).or(part(8))?,
    })
}

/// `lab_1_2_ann.py` and `lab_1_2_bob.py` fit Canvas's pattern too, and are not one person's.
fn is_canvas(tags: &[&Tag], others: usize, is_problem: &dyn Fn(&str) -> bool) -> bool {
    let (mut names, mut uploads) = (HashMap::new(), HashSet::new());
    let is_consistent = tags.iter().all(|Tag { sender, upload, .. }| {
        *names.entry(&sender.id).or_insert(&sender.name) == &sender.name
            && upload.is_none_or(|upload| uploads.insert(upload))
            && !is_problem(&sender.name)
    });
    let has_large_numbers = tags.iter().all(|tag| tag.upload.is_none_or(|upload| upload >= 100));
    let people: HashSet<_> = names.values().collect();
    is_consistent && (has_large_numbers || people.len() > 1 && tags.len() > others)
}

/// Classroom calls a repository `ASSIGNMENT-LOGIN`, and clones it into `ASSIGNMENT-submissions`.
fn assignment_of(folder_name: &str, children: &[PathBuf]) -> Option<String> {
    if let Some(assignment) = folder_name.strip_suffix("-submissions") {
        return Some(assignment.to_owned());
    }
    let clones = children.iter().filter(|child| child.join(".git").exists());
    let clones: Vec<_> = clones.map(|clone| files::file_name(clone)).collect();
    let first = clones.first().filter(|_| clones.len() > 1)?;
    let is_shared = |start: &&str| clones.iter().all(|name| name.starts_with(start));
    let start = first.rmatch_indices('-').map(|(end, _)| &first[..=end]).find(is_shared)?;
    Some(start[..start.len() - 1].to_owned())
}

/// The tags of those `children` of one folder that have any. `shown` is the user's name for it.
pub(super) fn tags(
    shown: &Path,
    folder_name: &str,
    children: &[PathBuf],
    is_problem: &dyn Fn(&str) -> bool,
) -> HashMap<PathBuf, Tag> {
    let assignment = assignment_of(folder_name, children);
    let classroom = |name: &str| {
        let login = name.strip_prefix(assignment.as_deref()?)?.strip_prefix('-')?;
        let name = Some(login).filter(|login| !login.is_empty() && !is_problem(login))?.to_owned();
        let sender = Sender { name, platform: Platform::Classroom, ..Sender::default() };
        Some(Tag { sender, rest: assignment.clone()?, ..Tag::default() })
    };
    let (mut found, mut like_canvas) = (HashMap::new(), HashMap::new());
    for child in children {
        let name = files::file_name(child);
        if let Some(tag) = moodle(&name).or_else(|| classroom(&name).filter(|_| child.is_dir())) {
            found.insert(child.clone(), tag);
        } else if let Some(tag) = canvas(&name) {
            like_canvas.insert(child.clone(), tag);
        }
    }
    let others = children.len() - like_canvas.len();
    if is_canvas(&like_canvas.values().collect::<Vec<_>>(), others, is_problem) {
        found.extend(like_canvas);
    }
    for tag in found.values_mut() {
        tag.sender.download = text::path(shown.components().as_path());
    }
    found
}

/// Canvas calls a second upload of `sum.py` `sum-1.py`.
pub(super) fn without_upload_number(name: &str, is_problem: &dyn Fn(&str) -> bool) -> String {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    match stem.rsplit_once('-') {
        Some((own, number)) if number.parse::<u16>().is_ok() && !is_problem(stem) => {
            format!("{own}{extension}")
        }
        _ => name.to_owned(),
    }
}

/// The names that several people have. `sent` is each file's sender and problem.
pub(super) fn namesakes<'a>(
    sent: impl Iterator<Item = (&'a Sender, Option<usize>)>,
) -> HashSet<String> {
    #[derive(PartialEq, Eq, Hash)]
    enum Among<'a> {
        All,
        Download(&'a str),
        Problem(usize),
    }
    let (mut ids, mut shared) = (HashMap::new(), HashSet::new());
    for (sender, problem) in sent {
        let scopes = match sender.platform {
            Platform::Moodle => {
                [Some(Among::Download(&sender.download)), problem.map(Among::Problem)]
            }
            _ => [Some(Among::All), None],
        };
        for scope in scopes.into_iter().flatten() {
            if *ids.entry((sender.name.to_lowercase(), scope)).or_insert(&sender.id) != &sender.id {
                shared.insert(sender.name.to_lowercase());
            }
        }
    }
    shared
}

/// A namesake's name gets the id.
pub(super) fn contestant(sender: &Sender, namesakes: &HashSet<String>) -> String {
    match &sender.id {
        Some(id) if namesakes.contains(&sender.name.to_lowercase()) => {
            format!("{} ({id})", sender.name)
        }
        _ => sender.name.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(names: &[&str]) -> Vec<String> {
        let children: Vec<_> = names.iter().map(PathBuf::from).collect();
        let found = tags(Path::new("d"), "d", &children, &|name| name == "sum");
        let line = |Tag { sender, is_late, rest, .. }: &Tag| {
            let late = if *is_late { " late" } else { "" };
            format!("{}|{}|{rest}{late}", sender.name, sender.id.as_deref().unwrap_or_default())
        };
        children.iter().filter_map(|child| found.get(child).map(line)).collect()
    }

    #[test]
    fn every_spelling_is_decoded() {
        for (name, decoded) in [
            ("Ana Smith_1000_assignsubmission_file", "Ana Smith|1000|"),
            ("Ana Smith_1000_assignsubmission_file_", "Ana Smith|1000|"),
            ("Ana Smith_1000_assignsubmission_file_a_1_2_b.py", "Ana Smith|1000|a_1_2_b.py"),
            ("Team 7_12_assignsubmission_onlinetext", "Team 7|12|"),
            ("Default group_assignsubmission_file", "Default group||"),
            ("smithana_1000_77001_sum.py", "smithana|1000|sum.py"),
            ("smithana_LATE_1000_77001_1_2_sum-1.py", "smithana|1000|1_2_sum-1.py late"),
            ("smithana_late_1000_77001_sum.py", "smithana|1000|sum.py late"),
            ("de_la_cruzñ_1000_77001_my sum.py", "de_la_cruzñ|1000|my sum.py"),
            ("smithana_1000_text.html", "smithana|1000|text.html"),
            ("LATE_anon_aB3x9_77001_sum.py", "anon_aB3x9|aB3x9|sum.py late"),
            ("_1000_77001_sum.py", "1000|1000|sum.py"),
        ] {
            assert_eq!(read(&[name]), [decoded]);
        }
    }

    #[test]
    fn names_that_only_look_like_canvas_are_left_alone() {
        for names in [
            &["lab_1_2_ann.py", "lab_1_2_bob.py"][..],
            &["lab_1_2_ann.py", "lab_1_3_bob.py"],
            &["ann_2024_101_a.py", "bob_2024_102_a.py"],
            &["ann_2024_01_a.py"],
            &["sum_1000_77001_ann.py"],
        ] {
            assert_eq!(read(names), [""; 0], "{names:?}");
        }
        assert_eq!(read(&["ann_1_5_a.py", "bob_2_6_a.py"]), ["ann|1|a.py", "bob|2|a.py"]);
    }
}
