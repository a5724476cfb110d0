//! Tells primes, by the test of Miller and Rabin.

use std::ops::RangeInclusive;

/// Below 2^64, primes lie closer together than this.
const WIDEST_GAP: i128 = 1600;
/// They leave no composite number below 2^64 unnoticed.
const BASES: [u128; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

fn power(mut base: u128, mut exponent: u128, modulus: u128) -> u128 {
    let mut result = 1;
    while exponent > 0 {
        if exponent % 2 == 1 {
            result = result * base % modulus;
        }
        (base, exponent) = (base * base % modulus, exponent / 2);
    }
    result
}

/// No number from 2^64 on counts as one.
pub(super) fn is_prime(number: i128) -> bool {
    let Ok(number @ 2..) = u64::try_from(number).map(u128::from) else { return false };
    if let Some(&factor) = BASES.iter().find(|&&base| number.is_multiple_of(base)) {
        return number == factor;
    }
    let twos = (number - 1).trailing_zeros();
    BASES.iter().all(|&base| {
        let first = power(base, (number - 1) >> twos, number);
        let squares = std::iter::successors(Some(first), |own| Some(own * own % number));
        first == 1 || squares.take(twos as usize).any(|square| square == number - 1)
    })
}

/// The prime of `range` that is nearest to `number`, if one is near.
pub(super) fn nearest(number: i128, range: RangeInclusive<i128>) -> Option<i128> {
    let number = number.clamp(2, u64::MAX.into());
    let near = (0..WIDEST_GAP).flat_map(|step| [number - step, number + step]);
    near.filter(|own| range.contains(own)).find(|&own| is_prime(own))
}
