//! The arithmetic of counts and bounds, such as `n-1` or `2*10^5`.

use super::{Field, FieldId, token};

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(super) enum Expr {
    /// Its digits, and how many of them are decimals.
    Number(i128, u32),
    Field(FieldId),
    /// `i`: the place of a row in its list, from 1.
    Place,
    Operation(Operator, Box<(Expr, Expr)>),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[repr(u8)]
pub(super) enum Operator {
    Add = b'+',
    Subtract = b'-',
    Multiply = b'*',
    Divide = b'/',
    Raise = b'^',
    Min,
    Max,
}

pub(super) fn rescaled(digits: i128, from: u32, to: u32) -> i128 {
    match to.checked_sub(from) {
        Some(0) => digits,
        Some(more) => digits.saturating_mul(10_i128.pow(more)),
        None => digits / 10_i128.pow(from - to),
    }
}

impl Operator {
    fn rank(self) -> u8 {
        match self {
            Self::Add | Self::Subtract => 1,
            Self::Multiply | Self::Divide => 2,
            Self::Raise => 3,
            Self::Min | Self::Max => 4,
        }
    }

    pub(super) fn sign(self) -> char {
        char::from(self as u8)
    }

    /// In units of the last of `decimals` places, but the operands of a power are whole.
    pub(super) fn apply(self, left: i128, right: i128, decimals: u32) -> i128 {
        match self {
            Self::Add => left.saturating_add(right),
            Self::Subtract => left.saturating_sub(right),
            Self::Multiply => rescaled(left.saturating_mul(right), decimals, 0),
            Self::Divide => rescaled(left, 0, decimals).checked_div(right).unwrap_or(0),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Raise => {
                let power = left.saturating_pow(right.unsigned_abs().min(200) as u32);
                let one = rescaled(1, 0, decimals);
                if right < 0 {
                    one.checked_div(power).unwrap_or(0)
                } else {
                    power.saturating_mul(one)
                }
            }
        }
    }
}

impl Expr {
    pub(super) fn whole(value: i128) -> Self {
        Self::Number(value, 0)
    }

    pub(super) fn joined(self, operator: Operator, other: Self) -> Self {
        Self::Operation(operator, Box::new((self, other)))
    }

    /// `scale * self + offset`, as a person would write it.
    pub(super) fn linear(self, scale: i128, offset: i128) -> Self {
        let scaled =
            if scale == 1 { self } else { Self::whole(scale).joined(Operator::Multiply, self) };
        match offset {
            0 => scaled,
            ..0 => scaled.joined(Operator::Subtract, Self::whole(-offset)),
            _ => scaled.joined(Operator::Add, Self::whole(offset)),
        }
    }

    /// In units of the last of `decimals` places. What overflows stays at the largest value.
    /// `field` gives digits and decimals, and for a word its length.
    pub(super) fn value(
        &self,
        decimals: u32,
        field: &impl Fn(FieldId) -> (i128, u32),
        place: &impl Fn() -> usize,
    ) -> i128 {
        let scaled = |(digits, own)| rescaled(digits, own, decimals);
        let (operator, (left, right)) = match self {
            Self::Number(digits, own) => return scaled((*digits, *own)),
            Self::Place => return scaled((place() as i128, 0)),
            Self::Field(own) => return scaled(field(*own)),
            Self::Operation(operator, operands) => (operator, &**operands),
        };
        let places = if *operator == Operator::Raise { 0 } else { decimals };
        let (left, right) = (left.value(places, field, place), right.value(places, field, place));
        operator.apply(left, right, decimals)
    }

    /// The most that any of its values has.
    pub(super) fn decimals(&self, fields: &[Field]) -> u32 {
        let own = |leaf: &Self| match leaf {
            Self::Number(_, decimals) => *decimals,
            Self::Field(field) => fields[*field].decimals(),
            _ => 0,
        };
        self.leaves().into_iter().map(own).max().unwrap_or(0)
    }

    pub(super) fn mentions(&self, field: FieldId) -> bool {
        self.leaves().contains(&&Self::Field(field))
    }

    /// Whether `field` is multiplied by another field in it.
    pub(super) fn multiplies(&self, field: FieldId) -> bool {
        let Self::Operation(operator, both) = self else { return false };
        let is_product =
            *operator == Operator::Multiply && !both.0.is_constant() && !both.1.is_constant();
        is_product && self.mentions(field) || both.0.multiplies(field) || both.1.multiplies(field)
    }

    pub(super) fn mentions_place(&self) -> bool {
        self.leaves().contains(&&Self::Place)
    }

    pub(super) fn is_constant(&self) -> bool {
        self.leaves().iter().all(|leaf| matches!(leaf, Self::Number(..)))
    }

    fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Operation(_, both) => [both.0.leaves(), both.1.leaves()].concat(),
            leaf => vec![leaf],
        }
    }

    /// Its value, if that never changes.
    pub(super) fn constant(&self, decimals: u32) -> Option<i128> {
        self.is_constant().then(|| self.value(decimals, &|_| (0, 0), &|| 0))
    }

    pub(super) fn fields(&self) -> Vec<FieldId> {
        let field = |leaf: &Self| if let Self::Field(field) = leaf { Some(*field) } else { None };
        self.leaves().into_iter().filter_map(field).collect()
    }

    /// The `n` of `n`, `n-1` or `n+2`.
    pub(super) fn shifted_field(&self) -> Option<FieldId> {
        match self {
            Self::Field(field) => Some(*field),
            Self::Operation(Operator::Add | Operator::Subtract, both) if both.1.is_constant() => {
                both.0.shifted_field()
            }
            _ => None,
        }
    }

    pub(super) fn with_fields(&self, new: &impl Fn(FieldId) -> FieldId) -> Self {
        self.substituted(&|field| Self::Field(new(field)))
    }

    pub(super) fn substituted(&self, new: &impl Fn(FieldId) -> Self) -> Self {
        match self {
            Self::Field(field) => new(*field),
            Self::Operation(operator, both) => {
                both.0.substituted(new).joined(*operator, both.1.substituted(new))
            }
            leaf => leaf.clone(),
        }
    }

    pub(super) fn negated(self) -> Self {
        match self {
            Self::Number(digits, decimals) => Self::Number(-digits, decimals),
            other => Self::whole(0).joined(Operator::Subtract, other),
        }
    }

    pub(super) fn text(&self, fields: &[Field]) -> String {
        let (operator, (left, right)) = match self {
            Self::Number(digits, decimals) => return token::number_text(*digits, &(0..=*decimals)),
            Self::Field(field) if fields[*field].is_word() => {
                return format!("|{}|", fields[*field].name);
            }
            Self::Field(field) => return fields[*field].name.clone(),
            Self::Place => return "i".into(),
            Self::Operation(operator, operands) => (*operator, &**operands),
        };
        let operand = |side: &Self, least_rank| match side {
            Self::Operation(inner, _) if inner.rank() < least_rank => {
                format!("({})", side.text(fields))
            }
            Self::Number(..0, _) if least_rank > 1 => format!("({})", side.text(fields)),
            _ => side.text(fields),
        };
        let rank = operator.rank();
        let first = operand(left, rank + u8::from(operator == Operator::Raise));
        let second = operand(right, rank + 1);
        match (operator, left, right) {
            (Operator::Min, ..) => format!("min({}, {})", left.text(fields), right.text(fields)),
            (Operator::Max, ..) => format!("max({}, {})", left.text(fields), right.text(fields)),
            (Operator::Subtract, Self::Number(0, _), _) => format!("-{second}"),
            (Operator::Multiply, Self::Number(_, 0), Self::Field(_) | Self::Place)
                if !second.starts_with(['|', 'e']) =>
            {
                first + &second
            }
            _ => format!("{first}{}{second}", operator.sign()),
        }
    }
}
