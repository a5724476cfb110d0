//! Finds a data set's problem by its id. The rows stay on the disk, since they may take gigabytes.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::formats::{self, KNOWN};
use super::lines::Lines;
use super::record::name_in;
use crate::files;
use crate::model::json::{self, Json};
use crate::model::text;

/// The first that a row has is its id. Without any, its name and its position from 0 are.
const ID_KEYS: [&str; 4] = ["question_id", "task_id", "problem_id", "id"];

struct Place {
    file: usize,
    line: usize,
    offset: u64,
    length: usize,
}

#[derive(Default)]
pub(crate) struct Index {
    files: Vec<(PathBuf, File)>,
    places: HashMap<String, Vec<Place>>,
}

impl Index {
    /// Returns a sentence on each line that holds no problem.
    pub(crate) fn add(&mut self, path: &Path) -> Result<Vec<String>> {
        let mut lines =
            Lines::kept(files::open(path)?).with_context(|| files::cannot_read(path))?;
        let (mut faults, mut has_problems) = (Vec::new(), false);
        for (position, line) in lines.by_ref().enumerate() {
            let line = line.with_context(|| files::cannot_read(path))?;
            let row = line.parse().and_then(|row| {
                ensure!(formats::has_tests(&row), "it has no tests as {KNOWN} have them");
                Ok(row)
            });
            let row = match row {
                Ok(row) => row,
                Err(why) => {
                    faults.push(format!("{}, line {}: {why:#}", path.display(), line.number));
                    continue;
                }
            };
            let ids = match ID_KEYS.iter().find_map(|key| name_in(&row, key)) {
                Some(id) => vec![id],
                None => [position.to_string()].into_iter().chain(name_in(&row, "name")).collect(),
            };
            for id in ids {
                let (file, length) = (self.files.len(), line.bytes.as_ref().map_or(0, Vec::len));
                let place = Place { file, line: line.number, offset: line.offset, length };
                self.places.entry(id).or_default().push(place);
            }
            has_problems = true;
        }
        if !has_problems {
            bail!("{}", faults.first().unwrap_or(&format!("{} is empty", path.display())));
        }
        self.files.push((path.to_owned(), lines.file()));
        Ok(faults)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.places.contains_key(id)
    }

    fn describe(&self, place: &Place) -> String {
        format!("{}, line {}", self.files[place.file].0.display(), place.line)
    }

    fn read(&self, place: &Place) -> Result<Json> {
        let mut bytes = vec![0; place.length];
        self.files[place.file].1.read_exact_at(&mut bytes, place.offset)?;
        json::parse(&bytes)
    }

    /// Its row, and where that is.
    pub(crate) fn row(&self, id: &str) -> Result<(Json, String)> {
        let Some((first, others)) = self.places.get(id).and_then(|places| places.split_first())
        else {
            let names: Vec<_> = self.files.iter().map(|(path, _)| text::path(path)).collect();
            bail!("the problem `{}` is not in {}", text::clipped(id, 80), names.join(" or "));
        };
        let row = self.read(first).with_context(|| self.describe(first))?;
        if let Some(other) =
            others.iter().find(|other| self.read(other).ok().as_ref() != Some(&row))
        {
            bail!(
                "`{id}` names two problems: {} and {}",
                self.describe(first),
                self.describe(other)
            );
        }
        Ok((row, self.describe(first)))
    }
}
