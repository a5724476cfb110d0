//! A piece in its 4 by 4 box, as 16 bits.

/// Bit `4 * row + column`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Piece(u16);

const LEFT_COLUMN: u16 = 0x1111;

impl Piece {
    /// O, I, T, S, Z, J and L.
    pub(super) const ALL: [Self; 7] =
        [Self(0x33), Self(0xF), Self(0x27), Self(0x36), Self(0x63), Self(0x71), Self(0x74)];

    /// The piece drawn in `rows`, if it is a tetromino.
    pub(super) fn from_rows(rows: [u16; 4]) -> Option<Self> {
        let piece = Self(rows.iter().rev().fold(0, |bits, row| bits << 4 | row));
        let bits = piece.0;
        let shared_edges =
            (bits & bits >> 4).count_ones() + (bits & (bits & !LEFT_COLUMN) >> 1).count_ones();
        // Four cells of a grid are connected exactly when they share three edges or more.
        (bits.count_ones() == 4 && shared_edges >= 3).then_some(piece)
    }

    pub(super) fn rows(self) -> [u16; 4] {
        [0, 4, 8, 12].map(|shift| self.0 >> shift & 0xF)
    }

    fn columns(self) -> u16 {
        self.rows().iter().fold(0, |all, row| all | row)
    }

    /// The same shape in the top left corner of the box.
    pub(super) fn cornered(self) -> Self {
        Self(self.0 >> (self.0.trailing_zeros() & !3) >> self.columns().trailing_zeros())
    }

    /// The width and height of a cornered piece.
    pub(super) fn extent(self) -> (usize, usize) {
        (self.columns().ilog2() as usize + 1, self.0.ilog2() as usize / 4 + 1)
    }

    /// Moves a cornered piece, which must stay inside the box.
    pub(super) fn moved(self, right: usize, down: usize) -> Self {
        Self(self.0 << (4 * down + right))
    }

    /// The piece after 0, 1, 2 and 3 clockwise quarter turns, cornered.
    pub(super) fn rotations(self) -> [Self; 4] {
        let mut piece = self;
        std::array::from_fn(|_| {
            let before = piece;
            let turn = |bit: u16| (before.0 >> bit & 1) << (4 * (bit % 4) + 3 - bit / 4);
            piece = Self((0..16).map(turn).sum());
            before.cornered()
        })
    }
}
