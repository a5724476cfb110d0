//! Tells whole numbers, reals and words apart, and finds the alphabets.

use std::ops::RangeInclusive;

use super::pattern::{sloping_counts, usual_counts};
use super::{Corpus, survivors};
use crate::shape::fact::Relation;
use crate::shape::read::Item;
use crate::shape::{Fact, FieldId, Kind, Part, ROOT, Shape, token};

const CLASSES: [RangeInclusive<u8>; 3] = [b'0'..=b'9', b'A'..=b'Z', b'a'..=b'z'];

#[derive(Clone)]
struct Tokens {
    count: usize,
    longest: usize,
    are_numbers: bool,
    /// The fewest and the most.
    decimals: (u32, u32),
    letters: [usize; 256],
}

impl Tokens {
    const NONE: Self = Self {
        count: 0,
        longest: 0,
        are_numbers: true,
        decimals: (u32::MAX, 0),
        letters: [0; 256],
    };

    fn add(&mut self, token: &[u8]) {
        self.count += 1;
        self.longest = self.longest.max(token.len());
        token.iter().for_each(|&letter| self.letters[usize::from(letter)] += 1);
        let (fewest, most) = self.decimals;
        match self.are_numbers.then(|| token::number(token)).flatten() {
            Some((_, decimals)) => self.decimals = (fewest.min(decimals), most.max(decimals)),
            None => self.are_numbers = false,
        }
    }

    fn found(&self, letters: RangeInclusive<u8>) -> impl Iterator<Item = u8> + Clone {
        letters.filter(|&letter| self.letters[usize::from(letter)] > 0)
    }

    /// Scattered letters of which some are rare stand for all letters.
    fn alphabet(&self) -> Vec<u8> {
        let mut alphabet: Vec<_> = self.found(0..=u8::MAX).collect();
        for class in CLASSES {
            let found: Vec<_> = self.found(class.clone()).collect();
            let is_run =
                found.last().is_some_and(|last| usize::from(last - found[0]) < found.len());
            let has_rare = found.iter().any(|&letter| self.letters[usize::from(letter)] == 1);
            if self.longest > 1 && found.len() >= 6 && !is_run && has_rare {
                alphabet.extend(class);
            }
        }
        // A word with a tab in it is the rest of its line, and a space is what says so.
        if alphabet.iter().any(u8::is_ascii_whitespace) {
            alphabet.push(b' ');
        }
        alphabet.sort_unstable();
        alphabet.dedup();
        alphabet
    }

    fn is_binary(&self) -> bool {
        self.found(0..=u8::MAX).eq(*b"01")
    }
}

/// The whole numbers that come before `field` and have one value where it stands, the nearest last.
pub(super) fn numbers_before(shape: &Shape, field: FieldId) -> Vec<FieldId> {
    let is_known = |&other: &FieldId| {
        shape.fields[other].is_whole() && shape.sees(shape.home_of(field), other)
    };
    let known: Vec<_> = (0..field).filter(is_known).collect();
    known[known.len().saturating_sub(12)..].to_vec()
}

/// The lengths that the words of `field` may have, the likeliest first.
fn lengths(shape: &Shape, field: FieldId) -> Vec<Fact> {
    let mut counts = numbers_before(shape, field);
    // In a square grid, the second count is the width.
    counts.sort_by_key(|&count| shape.is_count(count));
    let mut lengths = usual_counts(&counts);
    if shape.list_of(field) != ROOT {
        lengths.extend(sloping_counts(&counts));
    }
    lengths.into_iter().map(|(length, _)| Fact::bound(field, Relation::Equal, length)).collect()
}

fn is_alone_on_line(shape: &Shape, field: FieldId) -> bool {
    let (list, form) = shape.home_of(field);
    let ends_line = |part: &Part| *part == Part::LineEnd || shape.is_block(part);
    shape.is_of_lines(list)
        && shape.lists[list].forms[form].split(ends_line).any(|line| line == [Part::Field(field)])
}

/// Also adds the lengths of words, since only a length tells a row of digits from a number.
pub(super) fn settle(shape: &mut Shape, inputs: &Corpus, are_words: &[Option<bool>]) -> Option<()> {
    let mut seen = vec![Tokens::NONE; shape.fields.len()];
    let mut note = |item: Item| {
        if let Item::Token { field, token, .. } = item {
            seen[field].add(token);
        }
        Ok(())
    };
    inputs.texts().try_for_each(|input| shape.walk(input, &mut note)).ok()?;
    inputs.go_on()?;
    let mut perhaps_numbers = Vec::new();
    for (field, seen) in seen.iter().enumerate() {
        let is_digits = seen.found(0..=u8::MAX).all(|letter| letter.is_ascii_digit());
        let is_row = is_digits
            && seen.longest > 1
            && is_alone_on_line(shape, field)
            && !shape.is_count(field);
        let is_bits = is_row
            && seen.is_binary()
            && seen.longest > 3
            && seen.letters[usize::from(b'1')] > 2 * seen.count;
        let may_be_row = is_row
            && (seen.is_binary()
                || seen.count > 4
                || seen.longest > 9
                || seen.count > inputs.texts.len() && seen.longest > 2);
        let told = are_words.get(field).copied().flatten().filter(|_| !shape.is_count(field));
        let may_be_row = told.unwrap_or(may_be_row);
        if seen.are_numbers && may_be_row && !is_bits && told.is_none() {
            perhaps_numbers.push(field);
        }
        let (fewest, most) = seen.decimals;
        shape.fields[field].kind = match seen.are_numbers && !may_be_row {
            true => Kind::Number { decimals: fewest.min(most)..=most },
            false => Kind::Word { alphabet: Some(seen.alphabet()).filter(|all| !all.is_empty()) },
        };
    }
    let words =
        (0..seen.len()).filter(|&field| shape.fields[field].is_word() && seen[field].longest > 1);
    let guesses = words.flat_map(|field| lengths(shape, field)).collect();
    let mut found = survivors(shape, inputs, guesses, |_, _| 0.0);
    // Few words fit a product by chance too often, and so does a time of day fit any count of 5.
    found.retain(|(fact, _)| {
        let (seen, Some(length)) = (&seen[fact.field()], fact.rule.exact()) else { return false };
        let is_shown = seen.count > 2 && (inputs.texts.len() > 1 || length.mentions_place());
        let is_time =
            seen.letters[usize::from(b':')] >= seen.count && seen.found(b'0'..=b'9').count() > 0;
        (is_shown || length.shifted_field().is_some()) && !is_time
    });
    found.dedup_by_key(|(fact, _)| fact.field());
    for field in perhaps_numbers {
        if found.iter().all(|(fact, _)| fact.field() != field) {
            shape.fields[field].kind = Kind::WHOLE;
        }
    }
    shape.facts.extend(found.into_iter().map(|(fact, _)| fact));
    // A token that is no number reads as -1, which `n+1` can make a count of.
    let is_sound = |field| !shape.is_count(field) || shape.fields[field].is_whole();
    (0..seen.len()).all(is_sound).then_some(())
}
