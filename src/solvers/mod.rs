//! The built-in problems: one module each, and one line in [`REGISTRY`].
//!
//! Knowing a problem's inputs ([`Inputs`]) is apart from knowing its answers ([`Solver`]), so that a
//! problem without a solver can still be parsed, generated and shrunk.

mod syntax;
mod tetris;
mod triangles;

use std::marker::PhantomData;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};
pub(crate) use syntax::Malformed;

use crate::model::Random;
use crate::model::{Bytes, text};

const REGISTRY: &[&dyn Solver] =
    &[&Registered::<triangles::Board>(PhantomData), &Registered::<tetris::Game>(PhantomData)];

/// The size at which a generator makes its largest inputs. The smallest is 1.
pub(crate) const FULL_SIZE: u32 = 50;

/// Parses, generates and shrinks the inputs of a problem.
pub(crate) trait Inputs: Send + Sync {
    /// What the problem is called in messages.
    fn name(&self) -> &str;
    fn largest_file(&self) -> Bytes;
    fn parse(&self, text: &[u8]) -> Result<Box<dyn Instance>, Malformed>;
    fn generate(&self, random: &mut Random, size: u32) -> Box<dyn Instance>;
}

/// A parsed input. The methods are those of [`TypedInput`].
pub(crate) trait Instance {
    fn canonical(&self) -> String;
    fn simpler(&self) -> Vec<String>;
    fn unfairness(&self) -> Option<String>;
    fn gist(&self) -> Option<String>;
}

/// Answers the inputs of a problem. The last two methods are those of [`Puzzle`].
pub(crate) trait Solver: Sync {
    fn name(&self) -> &'static str;
    fn inputs(&self) -> Arc<dyn Inputs>;
    fn answer(&self, input: &[u8]) -> Result<String, Malformed>;
    fn explain(&self, input: &[u8], line: Option<usize>) -> Result<String, Malformed>;
}

/// A built-in problem's input, as its module holds it.
trait TypedInput: Sized + 'static {
    const NAME: &'static str;
    /// Files are refused above this size, so it leaves room for UTF-16 and padding.
    const LARGEST_FILE: Bytes;

    fn parse(text: &[u8]) -> Result<Self, Malformed>;
    fn generate(random: &mut Random, size: u32) -> Self;
    fn canonical(&self) -> String;
    /// Fair inputs that are one step simpler, boldest first. Repeated steps must come to an end.
    fn simpler(&self) -> Vec<Self>;
    /// Why a correct submission might answer this input differently.
    fn unfairness(&self) -> Option<String> {
        None
    }
    /// What matters of a shrunk input, if the rest is only there to make it valid.
    fn gist(&self) -> Option<String> {
        None
    }
}

/// An input that its module can answer.
trait Puzzle: TypedInput {
    fn answer(&self) -> String;
    /// A drawing of the best move, for one line of the answer (from 0) or for all.
    fn explain(&self, line: Option<usize>) -> String;
}

struct Registered<T>(PhantomData<fn() -> T>);

struct Parsed<T>(T);

impl<T: TypedInput> Inputs for Registered<T> {
    fn name(&self) -> &str {
        T::NAME
    }

    fn largest_file(&self) -> Bytes {
        T::LARGEST_FILE
    }

    fn parse(&self, text: &[u8]) -> Result<Box<dyn Instance>, Malformed> {
        Ok(Box::new(Parsed(T::parse(text)?)))
    }

    fn generate(&self, random: &mut Random, size: u32) -> Box<dyn Instance> {
        Box::new(Parsed(T::generate(random, size.clamp(1, FULL_SIZE))))
    }
}

impl<T: TypedInput> Instance for Parsed<T> {
    fn canonical(&self) -> String {
        self.0.canonical()
    }

    fn simpler(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        self.0.simpler().iter().map(T::canonical).filter(|text| seen.insert(text.clone())).collect()
    }

    fn unfairness(&self) -> Option<String> {
        self.0.unfairness()
    }

    fn gist(&self) -> Option<String> {
        self.0.gist()
    }
}

impl<P: Puzzle> Solver for Registered<P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn inputs(&self) -> Arc<dyn Inputs> {
        Arc::new(Self(PhantomData))
    }

    fn answer(&self, input: &[u8]) -> Result<String, Malformed> {
        Ok(P::parse(input)?.answer())
    }

    fn explain(&self, input: &[u8], line: Option<usize>) -> Result<String, Malformed> {
        Ok(P::parse(input)?.explain(line))
    }
}

impl Serialize for dyn Solver {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(out)
    }
}

impl Serialize for dyn Inputs {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(out)
    }
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    REGISTRY.iter().map(|solver| solver.name())
}

pub(crate) fn find(name: &str) -> Result<&'static dyn Solver> {
    REGISTRY.iter().copied().find(|solver| solver.name().eq_ignore_ascii_case(name)).with_context(
        || {
            let known = names().collect::<Vec<_>>().join(", ");
            format!(
                "no built-in solver is called `{name}` (there are: {known}){}",
                text::suggestion(name, names())
            )
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(solver: &dyn Solver, count: u64) -> impl Iterator<Item = Box<dyn Instance>> {
        (0..count).map(|seed| {
            solver.inputs().generate(&mut Random::new(seed, 0), 1 + seed as u32 % FULL_SIZE)
        })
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
                    let instance = solver.inputs().parse(text.as_bytes()).unwrap();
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
