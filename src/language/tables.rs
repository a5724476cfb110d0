//! The one rule by which a table changes a language or adds one.

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use toml::{Table, Value};

use super::{Language, commands};
use crate::files::plain_file_name;

/// Where a table comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    BuiltIn,
    User,
    Problem,
}

impl Language {
    pub(crate) fn blank(id: &str) -> Self {
        Self { id: id.into(), name: id.into(), ..Self::default() }
    }

    /// The start of a table that is `like` this language.
    pub(super) fn variant(&self, id: &str) -> Self {
        let mut variant = self.clone();
        if id != self.id {
            variant.id = id.into();
            variant.name = id.into();
            variant.aliases.push(self.id.clone());
            variant.choice.fallback.clear();
            variant.choice.package_prefers.clear();
            variant.is_variant = true;
        }
        variant
    }

    /// Drops what would not go with the table's own keys.
    fn make_way_for(&mut self, table: &Table, origin: Origin) {
        let has = |key| table.contains_key(key);
        if has("run") && (has("tools") || has("compile")) && !has("like") {
            // Commands only work together, and this table has all of its own.
            self.prepare.clear();
            self.compile.clear();
            self.choice.trial.clear();
            self.environment.clear();
        }
        // Whoever sets a language up means that one to run.
        self.choice.package_prefers.clear();
        if has("tools") {
            self.choice.fallback.clear();
        }
        let stated = table.get("tools").and_then(Value::as_array);
        let mut tools = stated.into_iter().flatten().filter_map(Value::as_str);
        let is_known = |tool: &str| self.lookup.tools.iter().any(|known| tool.starts_with(known));
        if origin == Origin::Problem && !tools.all(is_known) {
            // Asking runs the tool outside the sandbox, so a stranger must not choose which.
            self.lookup.locate.clear();
        }
    }

    /// The table's keys replace the language's, but `aliases` and `environment` add to them.
    pub(super) fn changed_by(mut self, table: &Table, origin: Origin) -> Result<Self> {
        self.make_way_for(table, origin);
        let mut keys = Table::try_from(&self)?;
        keys.extend(table.clone());
        let mut changed: Self = keys.try_into()?;
        if table.contains_key("aliases") {
            changed.aliases.splice(..0, self.aliases);
        }
        for (name, value) in self.environment {
            changed.environment.entry(name).or_insert(value);
        }
        if table.contains_key("extensions") && changed.is_variant {
            // With extensions of its own, it only borrowed the other's settings.
            changed.is_variant = false;
            changed.aliases.retain(|alias| *alias != changed.like);
        }
        for extension in changed.extensions.iter_mut().chain(&mut changed.syntax.companions) {
            *extension = extension.trim_start_matches('.').to_owned();
        }
        if origin == Origin::User {
            let named = commands::named_in_commands(&changed);
            changed.lookup.readable.extend(named.iter().map(|path| path.display().to_string()));
        }
        if origin != Origin::BuiltIn {
            changed.is_configured = true;
            changed.has_own_steps = self.has_own_steps
                || ["prepare", "compile", "run", "files"]
                    .iter()
                    .any(|key| table.contains_key(*key));
            changed.check()?;
        }
        Ok(changed)
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(!self.extensions.is_empty(), "a new language needs `extensions` and `run`");
        for name in self.files.keys() {
            plain_file_name(name).context("`files`")?;
        }
        let mut patterns = vec![
            ("imports", &self.syntax.imports),
            ("comments", &self.syntax.comments),
            ("whole-program", &self.syntax.whole_program),
        ];
        patterns.extend(self.failures.errors.iter().map(|pattern| ("errors", pattern)));
        for (key, pattern) in patterns {
            Regex::new(pattern).with_context(|| format!("`{key}` is not a regular expression"))?;
        }
        Ok(())
    }
}
