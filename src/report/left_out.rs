//! The files that were not judged, as every format lists them.

use std::collections::HashMap;

use crate::model::{LeftOut, ReasonCode};
use crate::record::Report;

pub(super) struct List {
    pub heading: String,
    pub code: ReasonCode,
    pub paths: Vec<String>,
    pub needs_attention: bool,
}

impl Report {
    /// One list for each reason. Those that keep the run from passing come first.
    pub(super) fn lists_left_out(&self) -> Vec<List> {
        let (mut lists, mut places) = (Vec::new(), HashMap::new());
        for LeftOut { path, reason, code, needs_attention, .. } in self.left_out.iter().cloned() {
            let heading = format!(
                "{}, since {reason}",
                if needs_attention { "not judged" } else { "ignored" }
            );
            let place = *places.entry(heading.clone()).or_insert(lists.len());
            if place == lists.len() {
                lists.push(List { heading, code, paths: Vec::new(), needs_attention });
            }
            lists[place].paths.push(path);
        }
        lists.sort_by_key(|list| !list.needs_attention);
        lists
    }

    /// All that the pages list above the runs: a heading, and its lines.
    pub(super) fn notes(&self) -> Vec<(String, Vec<String>)> {
        let warnings =
            (!self.warnings.is_empty()).then(|| ("warnings".to_owned(), self.warnings.clone()));
        let left_out = self.lists_left_out().into_iter().map(|list| (list.heading, list.paths));
        let changes = crate::record::baseline::changes(self)
            .into_iter()
            .map(|(heading, lines)| (heading.to_owned(), lines));
        warnings.into_iter().chain(left_out).chain(changes).collect()
    }
}
