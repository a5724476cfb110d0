//! Precompiled headers: which one a build could use, and which ones a batch has or should make.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use bstr::ByteSlice;
use parking_lot::Mutex;

use super::Builder;
use super::demand::Demand;
use super::directives::{self, Directives};
use super::plan::Plan;
use super::surroundings::Surroundings;
use crate::cache::Build;
use crate::language::Language;
use crate::model::Limits;
use crate::source::Bundle;

/// Each takes up to 200 MiB of the cache. Others are looked up when a build wants them.
const MOST_HELD: usize = 2;

/// A header that would make one build quicker.
pub(super) struct Header {
    pub plan: Plan,
    /// What the compiler must get in place of the entry file.
    pub entry: Option<Vec<u8>>,
}

impl Plan {
    /// The plan that makes `{name}.gch` of the file `source`.
    fn precompiling(&self, name: &str, source: &str, texts: &[(&str, &str)]) -> Self {
        let output = format!("{name}.gch");
        let command = ["{tool}", "{flags}", "-x", "c++-header", source, "-o", &output];
        let compile = vec![command.map(String::from).to_vec()];
        let texts = texts.iter().copied().chain([(output.as_str(), "")]);
        let files = texts.map(|(name, text)| (name.into(), text.into())).collect();
        let language = Language {
            compile,
            static_flags: Vec::new(),
            probe: String::new(),
            ..self.bundle.language.clone()
        };
        Self::of_header(language, files, self.surroundings.clone())
    }

    pub(super) fn of_header(
        language: Language,
        files: BTreeMap<PathBuf, Vec<u8>>,
        surroundings: Arc<Surroundings>,
    ) -> Self {
        Self::new(Bundle { language, files, ..Bundle::default() }, surroundings, Limits::COMPILER)
    }

    /// The headers that this build could gain from, the best first.
    fn headers(&self) -> Vec<Header> {
        let Bundle { language, files, entry, .. } = &self.bundle;
        let name = &language.precompile;
        let includes_it = |text: &&Vec<u8>| {
            text.contains_str(format!("<{name}>")) || text.contains_str(format!("\"{name}\""))
        };
        let Some(text) = files.get(entry).filter(includes_it) else { return Vec::new() };
        // Clang does not look for a precompiled form of what a source includes.
        if name.is_empty() || files.contains_key(Path::new(name)) || self.is_clang() {
            return Vec::new();
        }
        let mut headers = Vec::new();
        // A checked build's warnings must point into the source.
        let is_movable = |own: &Directives| !(language.is_checked && own.defines_code());
        if let Some(own) = Directives::of(text, name).filter(Directives::matters).filter(is_movable)
        {
            let [whole, sequel] = own.headers();
            let texts = [(directives::WHOLE, &*whole), (directives::SEQUEL, &*sequel)];
            let plan = self.precompiling(directives::WHOLE, directives::WHOLE, &texts);
            headers.push(Header { plan, entry: Some(own.replaced_in(text)) });
        }
        let plan = self.precompiling(name, "all.h", &[("all.h", &format!("#include <{name}>\n"))]);
        headers.push(Header { plan, entry: None });
        headers
    }

    /// Whether a file of this build's own would take the place of one that the header has read.
    fn shadows(&self, header: &Build) -> bool {
        self.bundle.files.keys().any(|name| header.dependencies.has_file_named(name))
    }
}

/// The precompiled headers of one batch.
pub(super) struct Headers<'a> {
    builder: &'a Builder,
    demand: Mutex<Demand<Plan>>,
    /// The latest last. They stay in the cache while they are here.
    held: Mutex<Vec<(blake3::Hash, Build)>>,
    ordered_in_background: Once,
}

impl<'a> Headers<'a> {
    pub(super) fn new(builder: &'a Builder) -> Self {
        let demand = Demand::new(rayon::current_num_threads()).into();
        Self { builder, demand, held: Mutex::default(), ordered_in_background: Once::new() }
    }

    pub(super) fn count_source(&self) {
        self.demand.lock().count_source();
    }

    /// Holds the header with this key, which `get` finds or makes unless it is held already.
    fn hold(&self, key: blake3::Hash, get: impl FnOnce() -> Option<Build>) -> Option<Build> {
        let known = self.held.lock().iter().find(|(own, _)| *own == key).cloned();
        let build = known.map(|(_, build)| build).or_else(get)?;
        let mut held = self.held.lock();
        held.retain(|(own, _)| *own != key);
        if held.len() == MOST_HELD {
            held.remove(0);
        }
        held.push((key, build.clone()));
        self.demand.lock().satisfy(&key);
        Some(build)
    }

    /// The best header for a build. If it pays, this caller makes it while the others go on without.
    pub(super) fn best_for(
        &self,
        plan: &Plan,
        still_to_come: usize,
        find: impl Fn(&Plan) -> Option<Build>,
        make: impl Fn(&Plan) -> Option<Build>,
    ) -> Option<(Header, Build)> {
        for (rank, header) in plan.headers().into_iter().enumerate() {
            let key = header.plan.key;
            let mut build = self.hold(key, || find(&header.plan));
            // A build counts for its best header alone, since the other may not serve it.
            if build.is_none() && rank == 0 {
                let pays = self.demand.lock().want(key, header.plan.clone(), still_to_come);
                if pays {
                    build = self.hold(key, || make(&header.plan));
                } else if still_to_come == 0 {
                    self.order_most_wanted();
                }
            }
            if let Some(build) = build.filter(|build| !plan.shadows(build)) {
                let entry = plan.bundle.entry.display();
                log::debug!("{entry}: has the header {}", build.path.display());
                return Some((header, build));
            }
        }
        None
    }

    /// One header that has not paid within the batch is made for later batches.
    fn order_most_wanted(&self) {
        let Some(header) = self.demand.lock().most_wanted().cloned() else { return };
        self.ordered_in_background.call_once(|| self.builder.precompile_in_background(&header));
    }
}

impl Drop for Headers<'_> {
    fn drop(&mut self) {
        if !self.builder.sandbox.cancel.is_requested() {
            self.order_most_wanted();
        }
    }
}
