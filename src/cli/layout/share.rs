//! Tells a source's cases from other problems', in a folder that serves several.
//!
//! A case that is dropped by mistake could hide a failure, so in doubt a source gets them all.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::files;
use crate::model::text;
use crate::problem::{self, Problem};
use crate::program::Languages;

/// Programs of these names belong to a problem, rather than being one.
const HELPERS: &str = "gen generator brute naive slow stress check checker validator interactor \
    test tests main sol solution template grader debug";

/// Such as `A` or `c2`. Later letters are more often short for `sample` or `test`.
fn is_problem_letter(name: &str) -> bool {
    matches!(name.as_bytes(), [b'a'..=b'p' | b'A'..=b'P'] | [b'a'..=b'p' | b'A'..=b'P', b'1'..=b'9'])
}

fn stem_of(path: &Path) -> String {
    text::path(path.file_stem().unwrap_or_default())
}

/// What comes before and after `label`, if that is a word of a case's name. A number may follow it.
fn around(case: &str, label: &str) -> Option<(String, String)> {
    let (case, label) = (case.to_lowercase(), label.to_lowercase());
    let ends_in_digit = label.ends_with(|c: char| c.is_ascii_digit());
    let is_number = label.bytes().all(|byte| byte.is_ascii_digit());
    case.match_indices(&label).find_map(|(at, _)| {
        let (before, after) = (&case[..at], &case[at + label.len()..]);
        let goes_on = |c: char| c.is_alphabetic() || ends_in_digit && c.is_ascii_digit();
        let is_word = !before.ends_with(char::is_alphanumeric) && !after.starts_with(goes_on);
        // `1.in` is the first case, and not the case of `1.py`.
        let is_placed = !is_number || !after.is_empty() && starts_a_name(before);
        (is_word && is_placed).then(|| (before.into(), after.into()))
    })
}

fn starts_a_name(before: &str) -> bool {
    before.is_empty() || before.ends_with('/')
}

fn is_named_after(case: &str, label: &str) -> bool {
    around(case, label).is_some()
}

/// What comes before a problem's letter in these names. The `a` of `edge_a` only counts cases.
fn leads<'a>(names: &'a [&str], letter: &'a str) -> impl Iterator<Item = String> + 'a {
    let found = names.iter().filter_map(|name| around(name, letter));
    found.filter(|(before, after)| starts_a_name(before) || !after.is_empty()).map(|(lead, _)| lead)
}

/// The other problems of a lettered contest, which need have no source yet.
fn other_letters(label: &str, names: &[&str]) -> Vec<String> {
    let own: HashSet<_> = leads(names, label).collect();
    let mut letters: Vec<_> = ('a'..='p').map(String::from).collect();
    letters.retain(|letter| {
        !label[..1].eq_ignore_ascii_case(letter)
            && leads(names, letter).any(|lead| own.is_empty() || own.contains(&lead))
    });
    // Without a case of its own to compare, `n_1` and `k_1` may well be this problem's.
    let is_contest = !own.is_empty() || letters.len() > 1 && cover(&letters, names);
    if is_contest { letters } else { Vec::new() }
}

fn cover(labels: &[String], names: &[&str]) -> bool {
    names.iter().all(|name| labels.iter().any(|label| is_named_after(name, label)))
}

pub(crate) fn sources_in(folder: &Path, languages: &Languages) -> Vec<PathBuf> {
    let is_source = |path: &PathBuf| {
        path.is_file() && languages.of(path).is_some() && !problem::is_test_file_name(path)
    };
    let children = files::children(&Path::new(".").join(folder)).unwrap_or_default().into_iter();
    children
        .filter(is_source)
        .map(|path| folder.join(path.file_name().unwrap_or_default()))
        .collect()
}

/// The names that a source's problem may have, each with those of the other problems.
fn candidates(source: &Path, languages: &Languages) -> Vec<(String, Vec<String>)> {
    let (stem, folder) = (stem_of(source), source.parent().unwrap_or(Path::new("")));
    let stems: Vec<_> = sources_in(folder, languages).iter().map(|path| stem_of(path)).collect();
    // `A_slow.cpp` is for A.
    let letter = stem.split(['_', '-', '.']).next().filter(|word| is_problem_letter(word));
    let mut all = vec![(stem.clone(), stems.clone())];
    all.extend(letter.map(|letter| (letter.to_owned(), stems)));
    for folder in problem::folders_above(source).unwrap_or_default() {
        let siblings =
            files::children(&Path::new(".").join(&folder).with_file_name("")).unwrap_or_default();
        let is_like_it = |sibling: &&PathBuf| {
            sources_in(sibling, languages).iter().any(|other| stem_of(other) == stem)
        };
        let names = siblings.iter().filter(is_like_it).map(|sibling| files::file_name(sibling));
        all.push((files::file_name(&folder), names.collect()));
    }
    all
}

/// A source's problem in a folder that serves several.
#[derive(PartialEq)]
pub(crate) struct Share {
    pub label: String,
    /// The names of the cases that are other problems'.
    pub others: Vec<String>,
}

impl Share {
    fn by_label(label: &str, mut rivals: Vec<String>, problem: &Problem) -> Option<Self> {
        let names: Vec<_> = problem.cases.iter().map(|case| case.name.as_str()).collect();
        let has_cases = |label: &str| names.iter().any(|name| is_named_after(name, label));
        let is_helper =
            |name: &str| HELPERS.split(' ').any(|known| name.eq_ignore_ascii_case(known));
        rivals.retain(|rival| {
            !rival.eq_ignore_ascii_case(label) && !is_helper(rival) && has_cases(rival)
        });
        if is_problem_letter(label) {
            rivals.extend(other_letters(label, &names));
        } else if !has_cases(label) || !cover(&[&rivals[..], &[label.into()]].concat(), &names) {
            // Among other cases, `greedy_1` is one that breaks `greedy.py`, and `dp.py` must pass it.
            return None;
        }
        let is_others = |name: &&str| {
            let own = if is_named_after(name, label) { label.len() } else { 0 };
            rivals.iter().any(|rival| rival.len() > own && is_named_after(name, rival))
        };
        let others: Vec<_> = names.iter().copied().filter(is_others).map(str::to_owned).collect();
        (!others.is_empty()).then(|| Self { label: label.into(), others })
    }

    pub(crate) fn of(source: &Path, problem: &Problem, languages: &Languages) -> Option<Self> {
        if problem.spec.directory().is_some() {
            return None;
        }
        // A source's own folder holds no other problem's cases by that folder's name.
        let is_inside = |label: &str| problem.scope.iter().any(|part| part == label);
        let all = candidates(source, languages).into_iter().filter(|(label, _)| !is_inside(label));
        let shares = all.filter_map(|(label, rivals)| Self::by_label(&label, rivals, problem));
        shares.min_by_key(|share| share.others.len() == problem.cases.len())
    }

    pub(crate) fn apply(&self, problem: &mut Problem) {
        let others: HashSet<_> = self.others.iter().collect();
        problem.cases.retain(|case| !others.contains(&case.name));
    }
}

/// What the names of a source's new cases start with, in a folder of several problems.
pub(crate) fn prefix_for(source: &Path, share: Option<&Share>) -> String {
    let stem = Some(stem_of(source)).filter(|stem| is_problem_letter(stem));
    share.map(|share| share.label.clone()).or(stem).map(|label| label + "_").unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_a_whole_word_of_a_name() {
        for (case, label) in [
            ("A_1", "a"),
            ("a1", "A"),
            ("tests/A/1", "A"),
            ("input_A_2", "A"),
            ("p1-3", "p1"),
            ("12_1", "12"),
        ] {
            assert!(is_named_after(case, label), "{case} {label}");
        }
        for (case, label) in [
            ("sample1", "a"),
            ("AB_1", "A"),
            ("p10_1", "p1"),
            ("1", "1"),
            ("A_1_2", "1"),
            ("1a", "a"),
        ] {
            assert!(!is_named_after(case, label), "{case} {label}");
        }
    }
}
