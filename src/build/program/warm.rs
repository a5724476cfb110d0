//! Which programs may start warm, forked from a process that waits.

use std::path::Path;

use bstr::ByteSlice;

use super::{Program, is_native};
use crate::build::Builder;
use crate::language::python;
use crate::model::Family;
use crate::sandbox::{Hold, WARM_HOOK, WarmStart};

impl Program {
    /// Why a Python program must start cold, if it must.
    fn obstacle(&self) -> Option<&'static str> {
        let Self { bundle, argv, variables, .. } = self;
        let runs_script = bundle.language.run.last().is_some_and(|word| word == "{build}/{entry}");
        if !runs_script || argv.iter().any(|word| word.contains('{')) {
            return Some("its command is not an interpreter, fixed flags and the script");
        }
        let search_path = variables.iter().find_map(|entry| entry.strip_prefix("PYTHONPATH="));
        let is_programs_own = |folder: &Path| {
            folder.is_relative()
                || bundle.originals.keys().any(|name| self.folder.join(name).starts_with(folder))
        };
        if search_path.is_some_and(|list| list.split(':').map(Path::new).any(is_programs_own)) {
            return Some("the interpreter could import its files while starting");
        }
        let sources = bundle.files.iter().filter(|(name, _)| bundle.originals.contains_key(*name));
        let texts: Vec<_> = sources.map(|(_, text)| text.to_str_lossy()).collect();
        python::could_see_a_fork(&texts).then_some("it could tell the difference")
    }

    fn hold_of_script(&mut self, Builder { cache, warm_hook, .. }: &Builder) -> Option<Hold> {
        if let Some(obstacle) = self.obstacle() {
            log::debug!("{}: starts cold: {obstacle}", self.path.display());
            return None;
        }
        let hook = warm_hook.get_or_init(|| cache.folder_of(&WARM_HOOK).ok()).as_ref()?;
        self.pins.push(hook.pin.clone());
        let script = self.bundle.files.get(&self.bundle.entry)?.to_str_lossy();
        Some(Hold::Script {
            words: self.argv.len(),
            hook: hook.path.clone().into(),
            imports: python::leading_imports(&script),
            is_shared: self.staged.is_some(),
        })
    }

    pub(super) fn allow_warm_start(&mut self, builder: &Builder) {
        let language = &self.bundle.language;
        // A tool that starts the program would be forked in its place.
        let is_started_itself =
            self.argv.first().is_some_and(|first| Path::new(first).starts_with(&self.folder));
        let hold = match self.family() {
            _ if !builder.sandbox.starts_warm => None,
            Family::Python => self.hold_of_script(builder),
            _ => (is_native(language) && is_started_itself && !self.inspects_itself)
                .then_some(Hold::Entry),
        };
        self.warm_start = hold.map(|hold| WarmStart::new(&self.path, hold));
    }
}
