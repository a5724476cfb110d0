//! The built-in problems: one module each, and one line in [`REGISTRY`].
//!
//! A [`Solver`] parses and generates the inputs of its problem. Each is an [`Instance`], which
//! answers, explains and simplifies itself.

mod syntax;
mod tetris;
mod triangles;

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};
use syntax::Malformed;

use crate::model::{Bytes, Random, text};

const REGISTRY: &[&dyn Solver] = &[&triangles::Triangles, &tetris::Tetris];

/// The size at which a generator makes its largest inputs. The smallest is 1.
pub(crate) const FULL_SIZE: u32 = 50;

pub(crate) trait Solver: Sync {
    fn name(&self) -> &'static str;
    /// Files are refused above this size, so it leaves room for UTF-16 and padding.
    fn largest_file(&self) -> Bytes;
    fn parse(&self, text: &[u8]) -> Result<Box<dyn Instance>, Malformed>;
    /// `size` is from 1 to [`FULL_SIZE`].
    fn generate(&self, random: &mut Random, size: u32) -> Box<dyn Instance>;

    fn answer(&self, input: &[u8]) -> Result<String, Malformed> {
        Ok(self.parse(input)?.answer())
    }

    fn explain(&self, input: &[u8], line: Option<usize>) -> Result<String, Malformed> {
        Ok(self.parse(input)?.explain(line))
    }
}

/// A parsed input.
pub(crate) trait Instance {
    fn canonical(&self) -> String;
    fn answer(&self) -> String;
    /// A drawing of the best move, for one line of the answer (from 0) or for all.
    fn explain(&self, line: Option<usize>) -> String;
    /// Fair inputs that are one step simpler, boldest first. Repeated steps must come to an end.
    fn simpler(&self) -> Vec<String>;
    /// Why a correct submission might answer this input differently.
    fn unfairness(&self) -> Option<String> {
        None
    }
    /// What matters of a shrunk input, if the rest is only there to make it valid.
    fn gist(&self) -> Option<String> {
        None
    }
}

impl Serialize for dyn Solver {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(out)
    }
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    REGISTRY.iter().map(|solver| solver.name())
}

pub(crate) fn find(name: &str) -> Result<&'static dyn Solver> {
    let found = REGISTRY.iter().copied().find(|solver| solver.name().eq_ignore_ascii_case(name));
    found.with_context(|| {
        let known = names().collect::<Vec<_>>().join(", ");
        let hint = text::suggestion(name, names());
        format!("no built-in solver is called `{name}` (there are: {known}){hint}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(solver: &dyn Solver, count: u64) -> impl Iterator<Item = Box<dyn Instance>> {
        (0..count)
            .map(|seed| solver.generate(&mut Random::new(seed, 0), 1 + seed as u32 % FULL_SIZE))
    }

    #[test]
    fn generated_and_shrunk_inputs_are_canonical_and_fair_and_shrinking_ends() {
        for solver in REGISTRY {
            let mut random = Random::new(1, 0);
            for instance in samples(*solver, 14) {
                let mut steps = vec![instance.canonical()];
                let mut taken = 0;
                while !steps.is_empty() {
                    let text = &steps[random.below(steps.len())];
                    let instance = solver.parse(text.as_bytes()).unwrap();
                    assert_eq!(&instance.canonical(), text);
                    assert_eq!(instance.unfairness(), None, "{text}");
                    steps = instance.simpler();
                    taken += 1;
                    assert!(taken < 1000);
                }
            }
        }
    }

    #[test]
    fn damaged_inputs_are_refused_or_solved_without_a_panic() {
        const BYTES: &[u8] = b"\n\n \"{},#.019ARar\xff\0-";
        for solver in REGISTRY {
            let mut random = Random::new(2, 0);
            let mut refused = 0;
            for instance in samples(*solver, 1000) {
                let mut text = instance.canonical().into_bytes();
                let at = random.below(text.len());
                match random.below(4) {
                    0 => text.truncate(at),
                    1 => drop(text.remove(at)),
                    2 => text.insert(at, *random.pick(BYTES)),
                    _ => text[at] = *random.pick(BYTES),
                }
                match solver.answer(&text) {
                    Ok(answer) => assert!(answer.ends_with('\n')),
                    Err(error) => refused += usize::from(error.to_string().contains("expected")),
                }
            }
            assert!(refused > 500, "{refused}");
        }
    }
}
