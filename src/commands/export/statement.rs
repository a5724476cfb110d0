//! Finds the problem's statements, and writes one for each language.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::latex::{self, Statement};
use super::package::Package;
use crate::files;
use crate::model::Bytes;
use crate::problem::statements::{find, kind_of, language_in};

/// The problem's name, by the code of each language that has a statement.
pub(super) type Titles = BTreeMap<&'static str, String>;

const LARGEST: Bytes = Bytes::mib(16);
/// The better comes first: a PDF cannot be restyled, and neither problemtools nor BAPCtools reads one.
const KINDS: [&str; 3] = ["tex", "md", "pdf"];
const PICTURES: [&str; 3] = ["png", "jpg", "jpeg"];
/// Those that lie beside the statement or below it, and that it names.
fn copy_pictures(package: &Package, statement: &Path, body: &str, folder: &Path) -> Result<()> {
    let home = crate::problem::above(statement);
    for name in latex::pictures(body) {
        let with_extensions = PICTURES.iter().chain(&["pdf"]).map(|own| format!("{name}.{own}"));
        let is_there = |name: &String| {
            files::real_path(&home.join(name)).starts_with(files::real_path(&home))
                && home.join(name).is_file()
        };
        match [name.to_owned()].into_iter().chain(with_extensions).find(is_there) {
            Some(name) => package.fill(folder.join(&name), files::open(&home.join(&name))?)?,
            None => package.warn(format!(
                "{} shows the picture {name}, which is not in its folder",
                statement.display()
            )),
        }
    }
    Ok(())
}

pub(super) fn write(package: &Package, stated: Option<&Path>) -> Result<Titles> {
    let (problem, spec) = (package.problem, package.spec());
    let folder = Path::new(if package.is_legacy() { "problem_statement" } else { "statement" });
    let own = spec.statement.as_deref().filter(|path| kind_of(path, &KINDS).is_some());
    let found = match (stated.or(own), spec.directory()) {
        (Some(path), _) => {
            ensure!(
                kind_of(path, &KINDS).is_some(),
                "{}: expected a .md, .tex or .pdf",
                path.display()
            );
            BTreeMap::from([(language_in(path).unwrap_or("en"), path.to_owned())])
        }
        (None, Some(directory)) => find(directory, &KINDS)?,
        (None, None) => BTreeMap::new(),
    };
    let usual_title = spec.title.as_ref().unwrap_or(&problem.name);
    let mut titles = Titles::new();
    if found.is_empty() {
        package.warn(
            "the problem has no statement, so the package's is empty; --statement FILE gives one",
        );
        package.write(folder.join("problem.en.tex"), latex::with_title(usual_title, ""))?;
        titles.insert("en", usual_title.clone());
    }
    for (language, path) in found {
        let name = folder.join(format!("problem.{language}.tex"));
        let Statement { title, body } = match kind_of(&path, &KINDS).map(|kind| KINDS[kind]) {
            Some("tex") => latex::of_latex(&files::read_text(&path, LARGEST)?),
            Some("md") => latex::of_markdown(&files::read_text(&path, LARGEST)?),
            _ => {
                package.warn(format!(
                    "{} is a PDF, which the format allows but problemtools and BAPCtools do not read; --statement FILE gives another",
                    path.display()
                ));
                package.fill(name.with_extension("pdf"), files::open(&path)?)?;
                titles.insert(language, usual_title.clone());
                continue;
            }
        };
        let title = title.unwrap_or(usual_title.clone());
        package.write(name, latex::with_title(&title, &body))?;
        copy_pictures(package, &path, &body, folder)?;
        titles.insert(language, title);
    }
    Ok(titles)
}
