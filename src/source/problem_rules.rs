//! What a problem demands of a program's files, and what it adds to them.

use std::path::Path;

use super::bundle::Bundle;
use super::{Role, Source, real_folder};
use crate::files;
use crate::model::{BuildRules, Family, Unbuilt};

const UNBUFFERING: &str = "#include <stdio.h>
__attribute__((constructor)) static void unbuffer(void) { setvbuf(stdout, NULL, _IONBF, 0); }
";

/// A folder of the build. Python runs the `sitecustomize` in it before the submission, which
/// therefore keeps its text, its line numbers and its command.
pub(crate) const PYTHON_SITE: &str = "judge_site";

/// Only the package's own programs do: in a contestant's, `{{n}}` may be ordinary code.
fn has_constants(file: &Path, rules: &BuildRules) -> bool {
    let Some(home) = &rules.home else { return false };
    let folder = real_folder(&file.with_file_name(""));
    let top = folder
        .strip_prefix(real_folder(home))
        .ok()
        .and_then(|inside| inside.iter().next()?.to_str());
    top.is_some_and(|top| {
        ["submissions", "include", "graders"].contains(&top) || top.contains("_validator")
    })
}

impl Bundle {
    pub(super) fn apply_problem(&mut self, source: &Source) -> Result<(), Unbuilt> {
        let rules = source.rules;
        self.define(&rules.macros);
        if source.role == Role::Submission {
            self.check_is_allowed(rules)?;
            self.add_included(source)?;
            let added = rules.added_flags.iter().filter(|(id, _)| self.language.answers_to(id));
            let added: Vec<_> = added.flat_map(|(_, flags)| flags.clone()).collect();
            self.language.flags.extend(added);
        }
        if let Some(own) = source.own_rules().filter(|_| self.language.family == Family::Cpp) {
            self.language.flags = own.flags.iter().map(|&flag| flag.to_owned()).collect();
        }
        if rules.has_icpc_languages
            && self.language.family == Family::Cpp
            && !self.language.is_configured
        {
            // C++23, by the name that older compilers know too.
            self.language.flags.retain(|flag| !flag.starts_with("-std="));
            self.language.flags.push("-std=gnu++2b".into());
        }
        if !rules.constants.0.is_empty() {
            for (name, original) in &self.originals {
                if !source.is_text_named(original)
                    && has_constants(original, rules)
                    && let Some(text) = self.files.get_mut(name).filter(|text| !text.contains(&0))
                {
                    log::debug!(
                        "{} is the package's own, so it gets the constants",
                        original.display()
                    );
                    *text = rules.constants.substitute(text);
                }
            }
        }
        Ok(())
    }

    /// They take the place of `ONLINE_JUDGE`, in the languages for which CMS defines them.
    fn define(&mut self, macros: &[&str]) {
        if macros.is_empty() {
            return;
        }
        let (family, is_pascal) = (self.language.family, self.language.owns("a.pas".as_ref()));
        let flag = |name: &&str| match family {
            Family::C | Family::Cpp => Some(format!("-D{name}")),
            Family::Java | Family::Kotlin => Some(format!("-D{}=true", name.to_lowercase())),
            _ => is_pascal.then(|| format!("-d{name}")),
        };
        self.language.flags.retain(|flag| !flag.contains("ONLINE_JUDGE"));
        self.language.flags.extend(macros.iter().filter_map(flag));
    }

    pub(super) fn unbuffer_if_asked(&mut self, source: &Source) {
        let is_asked = match source.role {
            Role::Submission => source.rules.unbuffers_submissions,
            Role::Helper => source.rules.unbuffered_helper.as_deref() == Some(source.path),
        };
        match self.language.family {
            Family::Python if is_asked => self.language.flags.push("-u".into()),
            Family::C | Family::Cpp if is_asked => {
                let name =
                    Path::new("judge_unbuffered").with_extension(&self.language.extensions[0]);
                self.files.insert(name.clone(), UNBUFFERING.into());
                self.sources.push(name);
            }
            _ => {}
        }
    }

    pub(super) fn silence_prompts_if_asked(&mut self, source: &Source) {
        let is_asked = source.role == Role::Submission && source.rules.ignores_prompts;
        if is_asked && self.language.family == Family::Python {
            let module = include_bytes!("drivers/sitecustomize.py");
            self.files.insert(Path::new(PYTHON_SITE).join("sitecustomize.py"), module.into());
        }
    }

    fn check_is_allowed(&self, rules: &BuildRules) -> Result<(), Unbuilt> {
        if let Some(limit) = rules.code_limit.filter(|&limit| self.size() > limit) {
            let why = format!("the source is larger than the problem's limit of {limit}");
            return Err(Unbuilt::CompileError(why));
        }
        match &rules.allowed_languages {
            Some(allowed) if !allowed.iter().any(|id| self.language.answers_to(id)) => Err(
                Unbuilt::CompileError(format!("the problem allows only {}", allowed.join(", "))),
            ),
            _ => Ok(()),
        }
    }

    fn add_included(&mut self, source: &Source) -> Result<(), Unbuilt> {
        let Some(included) = &source.rules.included else { return Ok(()) };
        let ids = [&self.language.id].into_iter().chain(&self.language.aliases).map(String::as_str);
        let folder =
            ids.chain(["default"]).map(|name| included.join(name)).find(|folder| folder.is_dir());
        if let Some(folder) = folder {
            if source.text.is_none() {
                self.restore_name(source.path);
            }
            let names = files::files_below(&folder)?;
            for name in &names {
                self.add_file(name.clone(), &folder.join(name), &folder)?;
            }
            self.carried.extend_from_slice(&names);
            self.add_sources(names);
        }
        Ok(())
    }

    /// Included files may import the submission by its name, or replace it.
    fn restore_name(&mut self, path: &Path) {
        if let Some(text) = self.files.remove(&self.entry) {
            self.entry = files::file_name(path).into();
            self.sources = vec![self.entry.clone()];
            self.add(self.entry.clone(), path, text);
        }
    }
}
