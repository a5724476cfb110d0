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

use super::data::Data;
use super::{Shape, token};

const DEAR_SIZE: usize = 2 << 10;

/// It makes a simpler input, unless that would not be valid.
pub(crate) type Step<'a> = Box<dyn Fn() -> Option<Vec<u8>> + Sync + 'a>;

/// Into how many pieces a pass may cut a list. Coarse passes go first, since they gain most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Effort(usize);

impl Effort {
    pub(crate) const ALL: [Self; 4] = [Self(4), Self(16), Self(64), Self(2048)];

    /// Each piece of `size` things, as its place and the number of pieces: halves, then quarters.
    fn pieces(self, size: usize) -> impl Iterator<Item = Piece> {
        let counts = (1..)
            .map(|power| 1_usize << power)
            .take_while(move |count| *count <= self.0 && count / 2 < size.max(2));
        counts.flat_map(move |count| {
            (0..count.min(size)).rev().map(move |place| Piece { place, count: count.min(size) })
        })
    }
}

#[derive(Clone, Copy)]
struct Piece {
    place: usize,
    count: usize,
}

impl Piece {
    fn of(self, size: usize) -> std::ops::Range<usize> {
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

/// An input, taken apart.
pub(crate) enum Draft<'a> {
    Shaped(Shaped<'a>),
    Plain(plain::Lines),
}

pub(crate) struct Shaped<'a> {
    shape: &'a Shape,
    data: Data,
    size: usize,
}

/// Shorter is simpler, and then plainer characters further to the front.
pub(crate) fn simplicity(text: &[u8]) -> impl Ord + use<> {
    (text.len(), text.iter().take(1 << 16).map(|&byte| token::plainness(byte)).collect::<Vec<_>>())
}

impl<'a> Method<'a> {
    pub(crate) fn draft(self, text: &[u8]) -> Option<Draft<'a>> {
        Some(match self {
            Self::Shape(shape) => {
                Draft::Shaped(Shaped { shape, data: shape.read(text).ok()?, size: text.len() })
            }
            Self::LinesAndTokens => Draft::Plain(plain::Lines::new(text)),
        })
    }
}

impl Draft<'_> {
    /// The steps of one pass. Passes are numbered from 0, and after the last there is `None`.
    pub(crate) fn steps(&self, pass: usize, effort: Effort) -> Option<Vec<Step<'_>>> {
        let shaped = match self {
            Self::Plain(lines) => return lines.steps(pass, effort),
            Self::Shaped(shaped) => shaped,
        };
        let dimensions = shaped.shape.dimensions();
        Some(match pass.checked_sub(dimensions.len() + 1) {
            None if pass == 0 => shaped.excerpts(effort),
            None => shaped.cuts(dimensions[pass - 1], effort),
            // Each of these takes a run on the whole input, and seldom gains much.
            Some(_) if effort == Effort::ALL[0] && shaped.size > DEAR_SIZE => return None,
            Some(0) => shaped.concentrations(effort),
            Some(1) => shaped.rescalings(),
            Some(2) => shaped.renamings(),
            Some(3) => shaped.flattenings(effort),
            Some(4) => shaped.respellings(effort),
            Some(5) => shaped.lowerings(effort),
            Some(_) => return None,
        })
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
}
