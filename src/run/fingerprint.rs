//! One hash of all that can change a result. It is the same on every machine, so it holds the
//! contents of files and never their paths.
//!
//! A new field cannot be forgotten: a [`Spec`] is hashed as it serialises, and every other value
//! is taken apart without `..`, which does not compile until the new field is named.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::{Engine, Plan, PlannedRun};
use crate::files;
use crate::problem::{Case, Problem, Spec, TimeLimit};
use crate::program::{Role, Source};
use crate::sandbox::Mode;

type Digest = [u8; 32];

fn digest(value: &impl Serialize) -> Result<Digest> {
    Ok(blake3::hash(&postcard::to_stdvec(value)?).into())
}

/// `None` for what cannot be read, which fails alike wherever it is judged.
fn of_file(path: &Path) -> Option<Digest> {
    path.is_file().then(|| files::content_hash(path, true).ok())?.map(Digest::from)
}

fn of_folder(folder: &Path) -> Vec<(String, Option<Digest>)> {
    let names = files::files_below(folder).unwrap_or_default();
    names.iter().map(|name| (name.display().to_string(), of_file(&folder.join(name)))).collect()
}

fn of_case(Case { name, input, answer, fault, setup }: &Case) -> Result<Digest> {
    let brought = setup.as_ref().and_then(|setup| setup.files.as_deref()).map(of_folder);
    digest(&(name, of_file(input), answer.as_deref().map(of_file), fault.is_some(), setup, brought))
}

impl Engine {
    fn digest_of_source(&self, source: &Source) -> Option<Digest> {
        match self.builder().ok()?.contents(source) {
            Some(contents) => Some(contents.hash.into()),
            // It may be outputs rather than a program.
            None => of_file(source.path).or_else(|| digest(&of_folder(source.path)).ok()),
        }
    }

    /// The programs of the problem's own that take part in judging.
    fn digest_of_helpers(&self, spec: &Spec) -> Result<Digest> {
        let of_helper =
            |path: &Path| self.digest_of_source(&Source::new(path, &spec.build, Role::Helper));
        let helpers: Vec<_> = spec.helpers().map(|path| of_helper(path)).collect();
        let mut timed = Vec::new();
        if matches!(spec.time_limit, TimeLimit::Derived { .. }) {
            for example in spec.examples().unwrap_or_default() {
                let source = Source::new(&example.path, &spec.build, Role::Submission);
                timed.push((&example.label, self.digest_of_source(&source)));
            }
        }
        digest(&(helpers, spec.checkers.len(), spec.validators.len(), timed))
    }

    fn digest_of_problem(&self, problem: &Problem) -> Result<Digest> {
        let Problem {
            spec,
            name,
            cases,
            refusal,
            target: _,
            scope: _,
            scoring,
            warnings: _,
            left_out: _,
            unpacked: _,
        } = problem;
        let cases = self.map("hashing the test data", cases, of_case)?;
        let cases: Vec<_> = cases.into_iter().collect::<Result<_>>()?;
        digest(&(spec, name, cases, scoring, refusal.is_some(), self.digest_of_helpers(spec)?))
    }

    /// Equal for the shards of one plan.
    pub(crate) fn fingerprint(&self, plan: &Plan) -> Result<String> {
        let Plan { problems, runs, fail_fast, shard: _ } = plan;
        let mut parts = vec![digest(&(
            fail_fast.map(|fail_fast| fail_fast.unless.is_some()),
            self.mode == Mode::Off,
        ))?];
        for problem in *problems {
            parts.push(self.digest_of_problem(problem)?);
        }
        for PlannedRun { problem, submission, contestant } in runs {
            let source = submission.source(&problems[*problem].spec);
            let contents = source.map(|source| self.digest_of_source(&source));
            parts.push(digest(&(problem, submission.name(), contents, contestant))?);
        }
        Ok(blake3::Hash::from(digest(&parts)?).to_hex()[..16].to_owned())
    }
}
