//! Draws one number, by its field's spread or as an edit of an old one.

use strum::VariantArray;

use super::design::{Extent, Spread};
use super::guide::Role;
use super::implied::{FAR, Span};
use super::{OpenList, Sketch};
use crate::shape::data::Value;
use crate::shape::{FieldId, ROOT, prime};

/// The numbers of buckets that a hash table of libstdc++ has at 100,000 keys, and a power of two.
const BUCKETS: [i128; 4] = [107_897, 172_933, 85_229, 1 << 16];
/// So many values of a list are primes of their own. Then they repeat, since finding one takes long.
const MOST_PRIMES: usize = 256;

/// With modest ends where it has none.
fn finite((low, high): Span, one: i128) -> Span {
    let low = if low <= -FAR { one.min(high - 9 * one) } else { low };
    (low, if high >= FAR { low.max(0) + 99 * one } else { high })
}

impl Sketch<'_> {
    /// Whether its values are meant to crowd at one end, even if they must be distinct.
    pub(super) fn is_at_a_bound(&self, field: FieldId) -> bool {
        let spread = self.design.manners[field].spread;
        self.reach().is_none()
            && matches!(spread, Spread::Highest | Spread::Lowest | Spread::NearHighest)
    }

    pub(super) fn number(
        &mut self,
        at @ (field, _): (FieldId, usize),
        span: Span,
        old: Option<i128>,
        attempt: u32,
    ) -> i128 {
        let (guide, manner) = (&self.drawer.guides[field], self.design.manners[field]);
        let is_count = matches!(guide.role, Role::Tests | Role::Count);
        let span @ (low, high) = finite(span, 10_i128.pow(guide.decimals));
        if let Some(old) = old {
            let is_kept = (low..=high).contains(&old) && (attempt == 0 || self.random.percent(50));
            return match self.changes() {
                false if is_kept => old,
                _ if is_count => (old + *self.random.pick(&[-2, -1, -1, 1, 1])).clamp(low, high),
                _ => self.edited(at, span, old).clamp(low, high),
            };
        }
        // Indices tie more often among few things.
        let is_few =
            guide.role == Role::Range && self.reach().is_some() && manner.extent != Extent::Most;
        if is_count || is_few || manner.position.is_some() {
            return self.size(field, span, attempt >= if self.reach().is_some() { 2 } else { 5 });
        }
        let spread = match attempt {
            0 => manner.spread,
            1..5 if self.reach().is_some() => *self.random.pick(&[manner.spread, Spread::Small]),
            5..9 if self.reach().is_some() => Spread::Small,
            _ => Spread::Uniform,
        };
        let span =
            if guide.scales && self.reach().is_none() { self.scaled(field, span) } else { span };
        self.spread(at, span, spread).clamp(span.0, span.1)
    }

    fn edited(&mut self, at: (FieldId, usize), span: Span, old: i128) -> i128 {
        let spreads = [
            Spread::Echo,
            Spread::Echo,
            Spread::Landmarks,
            Spread::Extremes,
            Spread::Small,
            Spread::Mixed,
        ];
        let one = 10_i128.pow(self.drawer.guides[at.0].decimals);
        match self.random.below(10) {
            0..4 => old + one * *self.random.pick(&[-1, 1]),
            4 => old + self.between(-9, 9),
            5 => *self.random.pick(&[old / 2, old * 2, -old, old / 10, old * 10]),
            _ => {
                let spread = *self.random.pick(&spreads);
                self.spread(at, span, spread)
            }
        }
    }

    /// One of the latest numbers of this field or of any, or one of the input that is being edited.
    fn earlier(&mut self, field: FieldId) -> Option<i128> {
        let data =
            self.model.filter(|_| self.random.percent(70)).map_or(&self.data, |(data, _)| data);
        (0..4).find_map(|_| {
            let column = if self.random.percent(40) {
                &data.columns[field]
            } else {
                self.random.pick(&data.columns)
            };
            let latest = &column[column.len().saturating_sub(30)..];
            Some(latest.get(self.random.below(latest.len()))?.size()?.clamp(-FAR, FAR))
        })
    }

    fn echo(&mut self, field: FieldId) -> Option<i128> {
        let (one, other) = (self.earlier(field)?, self.earlier(field)?);
        let factor = self.between(2, 5);
        let value = match self.random.below(10) {
            0..4 => one,
            4 | 5 => one + other,
            6 => one - other,
            7 => one * factor,
            8 => one / factor,
            _ => one.saturating_mul(other).clamp(-FAR, FAR),
        };
        Some(value + self.step_aside())
    }

    fn step_aside(&mut self) -> i128 {
        *self.random.pick(&[0, 0, 0, 1, -1])
    }

    fn round(&mut self, (low, high): Span) -> i128 {
        let size = self.spread_by_digits((1, high.max(-low).max(1)));
        let power = |base: i128| base.pow(size.ilog(base));
        let value = match self.random.below(5) {
            0 | 1 => power(2),
            2 => power(10),
            3 => power(3),
            _ => size.isqrt().pow(2),
        };
        let value = value + self.step_aside();
        if low < 0 && self.random.percent(50) { -value } else { value }
    }

    fn spread_by_digits(&mut self, (low, high): Span) -> i128 {
        let digits = self.between(1, i128::from(high.abs_diff(low).max(1).ilog10().min(35) + 1));
        let (plainest, width) = (0.clamp(low, high), 10_i128.pow(digits as u32));
        self.between(low.max(plainest - width), high.min(plainest + width))
    }

    /// It may lie outside the span.
    fn spread(
        &mut self,
        at @ (field, row): (FieldId, usize),
        span @ (low, high): Span,
        spread: Spread,
    ) -> i128 {
        let OpenList { place, length, list } = self.here();
        let (one, width) = (10_i128.pow(self.drawer.guides[field].decimals), high - low);
        // Reals are whole where there is room, so that they tie and read well.
        let step = std::iter::successors(Some(one), |step| (*step > 1).then_some(step / 10));
        let step = step.into_iter().find(|step| width / 4 >= *step).unwrap_or(1);
        let near = |own: &mut Self, middle: i128, reach: i128| {
            let first = (low + step - 1).div_euclid(step).max(middle / step - reach);
            own.between(first, high.div_euclid(step).min(middle / step + reach).max(first)) * step
        };
        let along = |place: usize| {
            let gaps = (length as i128 - 1).max(1);
            low + width / gaps * place as i128 + width % gaps * place as i128 / gaps
        };
        let before = |own: &Self, back: usize| {
            own.data.columns[field][..row].get(row.wrapping_sub(back)).and_then(Value::number)
        };
        let (plainest, reach) = (0.clamp(low, high), self.reach().unwrap_or(25) + 5);
        let inside = |value: &i128| (low..=high).contains(value);
        match spread {
            Spread::Uniform => self.between(low, high),
            Spread::Highest => high,
            Spread::Lowest => low,
            Spread::NearHighest => high - self.between(0, 2),
            Spread::Middle => low.midpoint(high),
            Spread::Rising | Spread::Falling if list == ROOT => self.between(low, high),
            Spread::Rising => along(place),
            Spread::Falling => along(length - 1 - place),
            Spread::Steps => plainest + place as i128 % (high - plainest + 1),
            Spread::Alternating => [low, high][place % 2],
            Spread::Tiny => near(self, plainest, 2),
            Spread::Small => near(self, plainest, reach),
            Spread::Extremes => *self.random.pick(&[low, low, low + 1, high - 1, high, high, 0]),
            Spread::AnyMagnitude => self.spread_by_digits(span),
            Spread::Same => before(self, 1).unwrap_or_else(|| self.spread_by_digits(span)),
            Spread::Cluster => match before(self, 1).or_else(|| self.earlier(field)).filter(inside)
            {
                Some(other) => near(self, other, 3),
                None => self.between(low, high),
            },
            Spread::Primes => before(self, MOST_PRIMES).unwrap_or_else(|| {
                let start = high - self.between(0, width.min(20 * length as i128));
                prime::nearest(start, low..=high).unwrap_or(high)
            }),
            Spread::Round => self.round(span),
            Spread::Colliding => {
                let unit = BUCKETS[self.design.seed as usize % BUCKETS.len()];
                unit * (1 + place as i128 % (high / unit).max(1))
            }
            Spread::Landmarks | Spread::Echo => {
                let numbers = &self.drawer.landmarks.numbers;
                let candidate = |_| match spread {
                    Spread::Echo => self.echo(field),
                    _ => Some(
                        (numbers.get(self.random.below(numbers.len()))? + self.step_aside())
                            .saturating_mul(one),
                    ),
                };
                let found = (0..6).filter_map(candidate).find(inside);
                found.unwrap_or_else(|| near(self, plainest, reach))
            }
            Spread::Mixed => {
                let usual = [
                    Spread::Tiny,
                    Spread::Small,
                    Spread::Extremes,
                    Spread::Echo,
                    Spread::Landmarks,
                ];
                let any = &Spread::VARIANTS[..Spread::VARIANTS.len() - 1];
                let own = *(if self.random.percent(65) {
                    self.random.pick(&usual)
                } else {
                    self.random.pick(any)
                });
                // Finding a prime for each of a million values would take long.
                self.spread(
                    at,
                    span,
                    if own == Spread::Primes && length > MOST_PRIMES {
                        Spread::Uniform
                    } else {
                        own
                    },
                )
            }
        }
    }
}
