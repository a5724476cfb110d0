//! How one person's sources belong together: as parts of a program, or as attempts.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Search;
use crate::run::Engine;

impl Search<'_> {
    /// Lets a person import their own modules, also those that look like solutions.
    pub(super) fn find_own_folders(&mut self) {
        let mut sole_owners = HashMap::new();
        for one in self.candidates.iter().filter(|one| one.is_source() && one.importers.is_empty())
        {
            for folder in one.place.path.ancestors().skip(1) {
                let sole = sole_owners.entry(folder.to_owned()).or_insert(Some(one.owner.clone()));
                sole.take_if(|owner| *owner != one.owner);
            }
        }
        for one in self.candidates.iter_mut().filter(|one| one.is_from_folder()) {
            let sole = one.place.path.parent().and_then(|folder| sole_owners.get(folder));
            one.has_own_folder = sole.is_some_and(Option::is_some);
        }
    }

    /// Notes the sources that were imported only once their folder was known to be one person's.
    pub(super) fn find_own_modules(&mut self, engine: &Engine) -> Result<()> {
        let importers = self.candidates.iter().filter(|one| one.has_own_folder && one.is_source());
        let importers: Vec<_> = importers.filter(|one| !one.problems.is_empty()).collect();
        if importers.is_empty() {
            return Ok(());
        }
        let builder = engine.builder()?;
        let imported = engine.map("reading the submissions", &importers, |one| {
            let submission = self.submission(one, None);
            let source = submission.source(&self.problems[one.problems.start].spec)?;
            let mut files = builder.contents(&source)?.files;
            files.retain(|file| *file != one.place.path);
            Some(files)
        })?;
        let imported: HashSet<_> = imported.into_iter().flatten().flatten().collect();
        for one in &mut self.candidates {
            one.is_owners_module = imported.contains(&one.place.path);
        }
        Ok(())
    }

    /// By candidate and problem, the place of each attempt of those who made several.
    pub(super) fn attempts(&self, reasons: &[Option<&str>]) -> HashMap<(usize, usize), u32> {
        let mut by_owner = HashMap::<_, Vec<_>>::new();
        for (at, one) in self.candidates.iter().enumerate() {
            let counts = reasons[at].is_none() && one.is_from_folder();
            for problem in one.problems.clone().filter(|_| counts) {
                by_owner.entry((&one.owner, problem)).or_default().push(at);
            }
        }
        let mut places = HashMap::new();
        for ((_, problem), mut own) in by_owner.into_iter().filter(|(_, own)| own.len() > 1) {
            own.sort_by_cached_key(|&at| self.candidates[at].lateness());
            places.extend(own.into_iter().map(|at| (at, problem)).zip(1..));
        }
        places
    }
}
