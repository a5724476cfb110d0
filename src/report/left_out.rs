//! The files that were not judged, as every format lists them.

use indexmap::IndexMap;

use crate::model::LeftOut;
use crate::record::{Report, baseline};

impl Report {
    /// A heading for each reason, and its files. Those that keep the run from passing come first.
    pub(super) fn lists_left_out(&self) -> IndexMap<String, Vec<&LeftOut>> {
        let mut lists = IndexMap::<_, Vec<_>>::new();
        for file in &self.left_out {
            let fate = if file.needs_attention { "not judged" } else { "ignored" };
            lists.entry(format!("{fate}, since {}", file.reason)).or_default().push(file);
        }
        lists.sort_by_cached_key(|_, files| !files[0].needs_attention);
        lists
    }

    /// All that the pages list above the runs: a heading, and its lines.
    pub(super) fn notes(&self) -> Vec<(String, Vec<String>)> {
        let mut notes = Vec::new();
        if !self.warnings.is_empty() {
            notes.push(("warnings".to_owned(), self.warnings.clone()));
        }
        for (heading, files) in self.lists_left_out() {
            notes.push((heading, files.iter().map(|file| file.path.clone()).collect()));
        }
        notes.extend(baseline::changes(self));
        notes
    }
}
