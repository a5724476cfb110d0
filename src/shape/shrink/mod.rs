//! The steps that make an input simpler. They only propose; whoever runs the programs decides.
//!
//! Steps come in passes, each of one kind and boldest first. All are held to one measure,
//! [`simplicity`], so shrinking ends.

mod cut;
mod marks;
mod plain;
mod renumber;
mod sizes;
mod values;
mod words;

use marks::Dimension;
use std::ops::Range;
use strum::IntoEnumIterator;

use super::data::Data;
use super::{Shape, token};

/// Above it, passes that only change values wait for a greater effort.
const DEAR_SIZE: usize = 2 << 10;

/// It makes a simpler input, unless that would not be valid.
pub(crate) type Step<'a> = Box<dyn Fn() -> Option<Vec<u8>> + Sync + 'a>;

/// Into how many pieces a pass may cut a list. Coarse passes go first, since they gain most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Effort(usize);

impl Effort {
    pub(crate) const LEAST: Self = Self(4);
    pub(crate) const MODERATE: Self = Self(16);
    const GREATEST: Self = Self(2048);

    pub(crate) fn greater(self) -> Option<Self> {
        [Self::MODERATE, Self(64), Self::GREATEST].into_iter().find(|effort| *effort > self)
    }

    /// Each piece of `size` things, as its place and the number of pieces: halves, then quarters.
    fn pieces(self, size: usize) -> impl Iterator<Item = Piece> {
        let counts = (1..)
            .map(|power| 1_usize << power)
            .take_while(move |count| *count <= self.0 && count / 2 < size.max(2));
        let counts = counts.map(move |count| count.min(size));
        counts.flat_map(|count| (0..count).rev().map(move |place| Piece { place, count }))
    }

    fn ranges(self, size: usize) -> impl Iterator<Item = Range<usize>> {
        self.pieces(size).map(move |piece| piece.of(size))
    }

    /// The whole of `length` things, and then as many pieces as `size` things have.
    fn stretches(self, length: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
        std::iter::once(0..length).chain(self.pieces(size).map(move |piece| piece.of(length)))
    }
}

#[derive(Clone, Copy)]
struct Piece {
    place: usize,
    count: usize,
}

impl Piece {
    fn of(self, size: usize) -> Range<usize> {
        self.place * size / self.count..(self.place + 1) * size / self.count
    }
}

/// How an input is taken apart.
#[derive(Clone, Copy)]
pub(crate) enum Method<'a> {
    Shape(&'a Shape),
    /// Most of its steps are invalid, so it needs a validator.
    LinesAndTokens,
}

/// One kind of step.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pass {
    /// A few rows of every list.
    Excerpts,
    Cuts(Dimension),
    /// Fewer and larger values, for an overflow.
    Concentrations,
    Rescalings,
    Renamings,
    Flattenings,
    Respellings,
    Lowerings,
    /// One for an input without a shape.
    Plain(plain::Pass),
}

impl Pass {
    /// A step that changes values takes a run on the whole input, and seldom gains much.
    pub(crate) fn is_worthwhile(self, effort: Effort, size: usize) -> bool {
        matches!(self, Self::Excerpts | Self::Cuts(_) | Self::Plain(_))
            || effort > Effort::LEAST
            || size <= DEAR_SIZE
    }
}

/// An input, taken apart.
pub(crate) enum Draft<'a> {
    Shaped(Shaped<'a>),
    Plain(plain::Lines),
}

pub(crate) struct Shaped<'a> {
    shape: &'a Shape,
    data: Data,
}

/// Shorter is simpler, and then plainer characters further to the front.
pub(crate) fn simplicity(text: &[u8]) -> impl Ord + use<> {
    (text.len(), text.iter().take(1 << 16).map(|&byte| token::plainness(byte)).collect::<Vec<_>>())
}

impl<'a> Method<'a> {
    /// Those that gain most come first.
    pub(crate) fn passes(self) -> Vec<Pass> {
        let Self::Shape(shape) = self else {
            return plain::Pass::iter().map(Pass::Plain).collect();
        };
        let mut passes = vec![Pass::Excerpts];
        passes.extend(shape.dimensions().into_iter().map(Pass::Cuts));
        passes.extend([
            Pass::Concentrations,
            Pass::Rescalings,
            Pass::Renamings,
            Pass::Flattenings,
            Pass::Respellings,
            Pass::Lowerings,
        ]);
        passes
    }

    pub(crate) fn draft(self, text: &[u8]) -> Option<Draft<'a>> {
        Some(match self {
            Self::Shape(shape) => Draft::Shaped(Shaped { shape, data: shape.read(text).ok()? }),
            Self::LinesAndTokens => Draft::Plain(plain::Lines::new(text)),
        })
    }
}

impl Draft<'_> {
    /// A pass of another method has none.
    pub(crate) fn steps(&self, pass: Pass, effort: Effort) -> Vec<Step<'_>> {
        match (self, pass) {
            (Self::Shaped(shaped), Pass::Excerpts) => shaped.excerpts(effort),
            (Self::Shaped(shaped), Pass::Cuts(dimension)) => shaped.cuts(dimension, effort),
            (Self::Shaped(shaped), Pass::Concentrations) => shaped.concentrations(effort),
            (Self::Shaped(shaped), Pass::Rescalings) => shaped.rescalings(),
            (Self::Shaped(shaped), Pass::Renamings) => shaped.renamings(),
            (Self::Shaped(shaped), Pass::Flattenings) => shaped.flattenings(effort),
            (Self::Shaped(shaped), Pass::Respellings) => shaped.respellings(effort),
            (Self::Shaped(shaped), Pass::Lowerings) => shaped.lowerings(effort),
            (Self::Plain(lines), Pass::Plain(pass)) => lines.steps(pass, effort),
            (Self::Shaped(_), Pass::Plain(_)) | (Self::Plain(_), _) => Vec::new(),
        }
    }
}

impl Shaped<'_> {
    /// Whatever `edit` does, the step gives only what the shape accepts.
    fn step<'a>(&'a self, edit: impl Fn(&mut Data) -> Option<()> + Sync + 'a) -> Step<'a> {
        Box::new(move || {
            let mut data = self.data.clone();
            edit(&mut data)?;
            self.shape.mend(&mut data);
            Some(data.text(self.shape)).filter(|text| self.shape.read(text).is_ok())
        })
    }

    /// A step whose edit always applies.
    fn sure_step<'a>(&'a self, edit: impl Fn(&mut Data) + Sync + 'a) -> Step<'a> {
        self.step(move |data| {
            edit(data);
            Some(())
        })
    }
}
