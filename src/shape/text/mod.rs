//! A shape as people read and write it. docs/shapes.md has the grammar.

mod comparisons;
mod facts;
mod layout;
mod lexer;
mod print;

use std::ops::RangeInclusive;

pub(super) use layout::RESERVED;

use super::Rule;
use super::fact::{Relation, Which};
use crate::model::text;

/// The first sign of each is the one that is printed.
const RELATIONS: &[(&[&str], Relation)] = &[
    (&["<"], Relation::Below),
    (&["<=", "≤"], Relation::AtMost),
    (&["=", "=="], Relation::Equal),
    (&[">=", "≥"], Relation::AtLeast),
    (&[">"], Relation::Above),
    (&["!=", "≠"], Relation::Differs),
];

const ROWS: [(&str, Which); 3] =
    [("some", Which::Some), ("first", Which::First), ("last", Which::Last)];

/// What follows `has` in a count of letters.
const AMOUNTS: [(&str, Relation); 3] =
    [("at least", Relation::AtLeast), ("at most", Relation::AtMost), ("exactly", Relation::Equal)];

/// What follows `is`, for the rules that need no more than words.
const PROPERTIES: &[(&str, Rule)] = &[
    ("even", Rule::Even),
    ("odd", Rule::Odd),
    ("balanced", Rule::Balanced),
    ("sorted downwards", Rule::Sorted { is_downward: true, is_strict: false }),
    ("sorted", Rule::Sorted { is_downward: false, is_strict: false }),
    ("increasing", Rule::Sorted { is_downward: false, is_strict: true }),
    ("decreasing", Rule::Sorted { is_downward: true, is_strict: true }),
    ("distinct throughout", Rule::DistinctThroughout),
    ("distinct", Rule::Distinct),
    ("changing", Rule::Changing),
    ("prime", Rule::Prime),
    ("a permutation", Rule::Permutation),
    ("symmetric", Rule::Symmetric),
    ("zero on the diagonal", Rule::ZeroDiagonal),
    ("a tree", Rule::Tree),
    ("connected", Rule::Connected),
    ("simple", Rule::Simple),
    ("acyclic", Rule::Acyclic),
];

pub(super) fn relation_of(sign: &str) -> Option<Relation> {
    RELATIONS.iter().find(|(signs, _)| signs.contains(&sign)).map(|(_, relation)| *relation)
}

pub(super) fn decimals(decimals: &RangeInclusive<u32>) -> String {
    let most = text::count(*decimals.end() as usize, "decimal");
    if decimals.start() == decimals.end() {
        most
    } else {
        format!("{} to {most}", decimals.start())
    }
}

fn quoted(bytes: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", byte as char),
        // Three apostrophes would end a string of TOML.
        b' '..=b'~' if byte != b'\'' => (byte as char).into(),
        _ => format!("\\x{byte:02X}"),
    };
    format!("\"{}\"", bytes.iter().map(escaped).collect::<String>())
}

/// Such as `"a-z.-"`. A dash that stands for itself comes last.
pub(super) fn alphabet(letters: &[u8]) -> String {
    let mut short = Vec::new();
    let is_next = |one: &u8, next: &u8| {
        one.is_ascii_alphanumeric() && next.is_ascii_alphanumeric() && one + 1 == *next
    };
    for run in letters.chunk_by(is_next) {
        match *run {
            [b'-'] => {}
            [first, _, _, .., last] => short.extend([first, b'-', last]),
            _ => short.extend(run),
        }
    }
    short.extend(letters.iter().filter(|&&letter| letter == b'-'));
    quoted(&short)
}

fn letters_of(mut short: &[u8]) -> Vec<u8> {
    let mut letters = Vec::new();
    while let [first, rest @ ..] = short {
        let (last, rest) = match rest {
            [b'-', last, rest @ ..] if last > first => (last, rest),
            _ => (first, rest),
        };
        letters.extend(*first..=*last);
        short = rest;
    }
    letters.sort_unstable();
    letters.dedup();
    letters
}
