//! Finds the folder of a problem by the address that a test gives it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;
use walkdir::WalkDir;

use crate::files;
use crate::model::text;
use crate::problem::is_problem;

/// As in `DIR/library-checker-problems/category/name`.
const DEEPEST: usize = 3;

#[derive(Debug, PartialEq)]
struct Address {
    /// Such as `yosupo`. Empty for a bare name.
    site: String,
    name: String,
}

impl Address {
    fn of(address: &str) -> Self {
        let (host, rest) = match address.split_once("://") {
            Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
            None => ("", address),
        };
        let site =
            host.rsplit('.').nth(1).filter(|label| !["ac", "co", "com", "edu"].contains(label));
        let site = site.or(host.rsplit('.').nth(2)).unwrap_or(host);
        let rest = rest.split('#').next().unwrap_or_default();
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut parts = path.rsplit('/').filter(|part| !["", "problem", "problems"].contains(part));
        let id = query.split('&').find_map(|pair| pair.strip_prefix("id="));
        let last = id.or(parts.next()).unwrap_or_default();
        // A letter names a problem only within its contest.
        let is_letter = last.len() <= 2 && last.starts_with(char::is_alphabetic);
        let contest = parts.next().filter(|_| is_letter && !host.is_empty()).unwrap_or_default();
        Self { site: site.to_lowercase(), name: format!("{contest}{last}") }
    }
}

pub(super) struct Shelf<'a> {
    root: Option<&'a Path>,
    /// By their names in lower case.
    folders: HashMap<String, Vec<PathBuf>>,
    /// The site whose problem each folder was taken for.
    taken: HashMap<PathBuf, String>,
}

impl<'a> Shelf<'a> {
    pub(super) fn open(root: Option<&'a Path>) -> Result<Self> {
        let mut shelf = Self { root, folders: HashMap::new(), taken: HashMap::new() };
        let Some(root) = root else { return Ok(shelf) };
        ensure!(
            root.is_dir(),
            "{} is no folder of problems; judge downloads nothing, so clone or copy them there",
            root.display()
        );
        let is_entered = |entry: &walkdir::DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_in_problem = || entry.path().parent().is_some_and(is_problem);
            entry.depth() == 0 || entry.file_type().is_dir() && !is_hidden && !is_in_problem()
        };
        let walk = WalkDir::new(root).follow_links(true).max_depth(DEEPEST).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_entered).flatten().skip(1) {
            let name = files::file_name(entry.path()).to_lowercase();
            shelf.folders.entry(name).or_default().push(entry.into_path());
        }
        Ok(shelf)
    }

    /// An error says what to do.
    pub(super) fn folder_of(&mut self, address: &str) -> Result<PathBuf, String> {
        let Address { site, name } = Address::of(address);
        let Some(root) = self.root else {
            return Err(
                "it names a problem, and no folder of problems is given; use --problems DIR".into(),
            );
        };
        let own_place = text::path(root.join(&site).join(&name));
        let mut found = self.folders.get(&name.to_lowercase()).cloned().unwrap_or_default();
        let is_of_site = |folder: &PathBuf| folder.starts_with(root.join(&site));
        let is_package = |folder: &PathBuf| is_problem(folder);
        // What lies deeper may be another site's, unless it is a package with a name of its own.
        let is_number = name.chars().all(|c| c.is_ascii_digit());
        found.retain(|folder| {
            let is_for_any = folder.parent() == Some(root) || is_package(folder) && !is_number;
            is_for_any || is_of_site(folder)
        });
        for is_better in [&is_of_site as &dyn Fn(&PathBuf) -> bool, &is_package] {
            if found.iter().any(is_better) {
                found.retain(is_better);
            }
        }
        let folder = match found.into_iter().at_most_one() {
            Ok(Some(folder)) => folder,
            Ok(None) => {
                return Err(format!(
                    "its problem is not in {}, and judge downloads nothing; put the cases of {address} in {own_place}",
                    root.display()
                ));
            }
            Err(several) => {
                let several = several.map(text::path).join(" and ");
                return Err(format!(
                    "both {several} could be its problem; move the right one to {own_place}"
                ));
            }
        };
        match self.taken.entry(folder.clone()).or_insert(site.clone()) {
            other if *other != site && !other.is_empty() && !site.is_empty() => Err(format!(
                "{} is taken for a problem of {other}; put the cases of {address} in {own_place}",
                folder.display()
            )),
            _ => Ok(folder),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gives_a_site_and_a_name() {
        for (address, site, name) in [
            ("https://judge.yosupo.jp/problem/unionfind/", "yosupo", "unionfind"),
            (
                "http://judge.u-aizu.ac.jp/onlinejudge/description.jsp?id=DSL_1_A&lang=ja",
                "u-aizu",
                "DSL_1_A",
            ),
            (
                "https://onlinejudge.u-aizu.ac.jp/courses/library/3/DSL/1/DSL_1_A",
                "u-aizu",
                "DSL_1_A",
            ),
            (
                "https://atcoder.jp/contests/abc300/tasks/abc300_a?lang=en#top",
                "atcoder",
                "abc300_a",
            ),
            ("https://yukicoder.me/problems/no/12", "yukicoder", "12"),
            ("https://codeforces.com/contest/1850/problem/E1", "codeforces", "1850E1"),
            ("https://codeforces.com/problemset/problem/4/A", "codeforces", "4A"),
            ("https://www.hackerrank.com/challenges/two-sums/problem", "hackerrank", "two-sums"),
            ("https://loj.ac/p/101", "loj", "101"),
            ("sum", "", "sum"),
        ] {
            assert_eq!(Address::of(address), Address { site: site.into(), name: name.into() });
        }
    }
}
