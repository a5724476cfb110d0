//! The built-in solvers: one module a problem, and one line in [`REGISTRY`].

mod random;
mod syntax;
mod tetris;
mod triangles;

use std::marker::PhantomData;

use anyhow::{Context, Result};
pub(crate) use random::Random;
pub(crate) use syntax::Malformed;

use crate::model::{Bytes, text};

const REGISTRY: &[&dyn Solver] =
    &[&Registered::<triangles::Board>(PhantomData), &Registered::<tetris::Game>(PhantomData)];

/// The size at which a generator makes its largest inputs. The smallest is 1.
pub(crate) const FULL_SIZE: u32 = 50;

/// What a problem's module implements: its typed input, and all that judge can do with one.
trait Puzzle: Sized + 'static {
    const NAME: &'static str;
    /// Files are refused above this size, so it leaves room for UTF-16 and padding.
    const LARGEST_FILE: Bytes;

    fn parse(text: &[u8]) -> Result<Self, Malformed>;
    fn generate(random: &mut Random, size: u32) -> Self;
    fn answer(&self) -> String;
    fn canonical(&self) -> String;
    /// A drawing of the best move, for one line of the answer (from 0) or for all.
    fn explain(&self, line: Option<usize>) -> String;
    /// Fair inputs that are one step simpler, boldest first. Repeated steps must come to an end.
    fn simpler(&self) -> Vec<Self>;
    /// Why a correct submission might answer this input differently.
    fn unfairness(&self) -> Option<String> {
        None
    }
}

/// A parsed input of any problem. The methods are those of [`Puzzle`].
pub(crate) trait Instance {
    fn answer(&self) -> String;
    fn canonical(&self) -> String;
    fn explain(&self, line: Option<usize>) -> String;
    fn simpler(&self) -> Vec<String>;
    fn unfairness(&self) -> Option<String>;
}

pub(crate) trait Solver: Sync {
    fn name(&self) -> &'static str;
    fn largest_file(&self) -> Bytes;
    fn parse(&self, text: &[u8]) -> Result<Box<dyn Instance>, Malformed>;
    fn generate(&self, random: &mut Random, size: u32) -> Box<dyn Instance>;
}

struct Registered<P>(PhantomData<fn() -> P>);

struct Parsed<P>(P);

impl<P: Puzzle> Solver for Registered<P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn largest_file(&self) -> Bytes {
        P::LARGEST_FILE
    }

    fn parse(&self, text: &[u8]) -> Result<Box<dyn Instance>, Malformed> {
        Ok(Box::new(Parsed(P::parse(text)?)))
    }

    fn generate(&self, random: &mut Random, size: u32) -> Box<dyn Instance> {
        Box::new(Parsed(P::generate(random, size.clamp(1, FULL_SIZE))))
    }
}

impl<P: Puzzle> Instance for Parsed<P> {
    fn answer(&self) -> String {
        self.0.answer()
    }

    fn canonical(&self) -> String {
        self.0.canonical()
    }

    fn explain(&self, line: Option<usize>) -> String {
        self.0.explain(line)
    }

    fn simpler(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        self.0.simpler().iter().map(P::canonical).filter(|text| seen.insert(text.clone())).collect()
    }

    fn unfairness(&self) -> Option<String> {
        self.0.unfairness()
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
                match solver.parse(&text) {
                    Ok(instance) => assert!(instance.answer().ends_with('\n')),
                    Err(error) => refused += usize::from(error.to_string().contains("expected")),
                }
            }
            assert!(refused > 500, "{refused}");
        }
    }
}
