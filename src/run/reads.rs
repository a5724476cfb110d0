//! The sources that a plan's builds read.

use std::path::PathBuf;

use super::{Engine, Plan};
use crate::program::{Role, Source};

impl Engine {
    /// Those of the submissions and of the problems' own programs, with what they import.
    pub(crate) fn sources_read(&self, plan: &Plan) -> Vec<PathBuf> {
        let mut sources = Vec::new();
        for run in &plan.runs {
            sources.extend(run.submission.source(&plan.problems[run.problem].spec));
        }
        for spec in plan.problems.iter().map(|problem| &problem.spec) {
            let own = spec.helpers().chain(&spec.generator).chain(&spec.reference);
            sources.extend(own.map(|path| Source::new(path, &spec.build, Role::Helper)));
        }
        let mut read: Vec<_> = sources.iter().map(|source| source.path.to_owned()).collect();
        if !sources.is_empty()
            && let Ok(builder) = self.builder()
        {
            read.extend(
                sources.iter().filter_map(|one| builder.contents(one)).flat_map(|all| all.files),
            );
        }
        read
    }
}
