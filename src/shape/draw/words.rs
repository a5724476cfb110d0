//! Draws one word, by its field's texture or as an edit of an old one.

use std::ops::Range;

use itertools::Itertools;

use super::design::Texture;
use super::implied::Span;
use super::{LETTERS_PER_VALUE, OpenList, Sketch};
use crate::shape::check::balance;
use crate::shape::data::Value;
use crate::shape::{FieldId, Rule};

impl Sketch<'_> {
    /// Which of `count` listed words a row has.
    pub(super) fn choice(&mut self, field: FieldId, count: usize, attempt: u32) -> usize {
        let (manner, OpenList { place, length, .. }) = (self.design.manners[field], self.here());
        let offset = match manner.texture {
            _ if attempt > 0 || self.model.is_some() => self.random.below(count),
            Texture::OneLetter => 0,
            Texture::Mostly if self.random.percent(90) => 0,
            Texture::Periodic => place,
            Texture::Rising | Texture::Runs => place * count / length,
            _ => self.random.below(count),
        };
        (manner.favourite + offset) % count
    }

    /// One of the latest words of any field.
    fn earlier_word(&mut self) -> Option<Vec<u8>> {
        (0..8).find_map(|_| {
            let column = self.random.pick(&self.data.columns);
            let latest = &column[column.len().saturating_sub(8)..];
            Some(latest.get(self.random.below(latest.len()))?.word()?.to_vec())
        })
    }

    /// A word that a source names, if one is made of `letters`.
    fn landmark(&mut self, letters: &[u8]) -> Option<Vec<u8>> {
        let all = self.drawer.landmarks.words.iter();
        let fitting = all
            .filter(|mark| mark.len() > 1 && mark.iter().all(|own| letters.contains(own)))
            .collect_vec();
        fitting.get(self.random.below(fitting.len())).map(|mark| mark.to_vec())
    }

    /// One small change, which may change the length too.
    fn misspell(&mut self, word: &mut Vec<u8>, letters: &[u8]) {
        let (at, other) = (self.random.below(word.len()), self.random.below(word.len()));
        let own = word.get(other).filter(|_| self.random.percent(50));
        let letter = own.copied().unwrap_or_else(|| *self.random.pick(letters));
        match self.random.below(12) {
            _ if word.is_empty() => word.push(letter),
            0..5 => word[at] = letter,
            5 => word.swap(at, other),
            6 | 7 => word.insert(at + self.random.below(2), letter),
            8 | 9 => drop(word.remove(at)),
            10 => word.rotate_left(at),
            _ => drop(word.drain(at.min(other)..at.max(other))),
        }
    }

    /// Cuts a stretch out of it or puts one in, and replaces the letters that it may not have.
    fn resize(&mut self, field: FieldId, word: &mut Vec<u8>, length: usize, letters: &[u8]) {
        let (end, OpenList { length: rows, .. }) = (word.len().min(length), self.here());
        // The rows of a grid change in the same column.
        let at = if rows > 1 {
            self.design.seed as usize % (end + 1)
        } else {
            *self.random.pick(&[0, end, end / 2])
        };
        let more = (word.len()..length).map(|_| *self.random.pick(letters)).collect_vec();
        word.splice(at..at + word.len() - end, more);
        if let Some(alphabet) = self.shape.fields[field].alphabet() {
            let strange = word.iter_mut().filter(|letter| alphabet.binary_search(letter).is_err());
            strange.for_each(|letter| *letter = *self.random.pick(letters));
        }
    }

    fn spell(&mut self, texture: Texture, length: usize, letters: &[u8]) -> Vec<u8> {
        let (first, second) = (letters[0], letters[1 % letters.len()]);
        let few = |count: usize| &letters[..count.min(letters.len())];
        let (OpenList { place, .. }, random) = (self.here(), &mut *self.random);
        let mut of =
            |letters: &[u8], length| (0..length).map(|_| *random.pick(letters)).collect_vec();
        match texture {
            Texture::Any | Texture::Echo => of(letters, length),
            Texture::TwoLetters => of(few(2), length),
            Texture::FewLetters => of(few(4), length),
            Texture::OneLetter => vec![first; length],
            Texture::Rising => (0..length).map(|at| letters[at * letters.len() / length]).collect(),
            Texture::Mostly => {
                let mut word = vec![first; length];
                // A long word gets one other letter, at its end or anywhere, or else a few in a hundred.
                let others = if self.design.seed.is_multiple_of(2) {
                    1
                } else {
                    random.below(2) + length / 12
                };
                for _ in 0..others {
                    let at = if random.percent(30) { length - 1 } else { random.below(length) };
                    word[at] = *random.pick(&[second, *letters.last().unwrap_or(&second)]);
                }
                word
            }
            Texture::Periodic => {
                let period = few(2 + self.design.seed as usize % 3);
                (0..length).map(|at| period[(at + place) % period.len()]).collect()
            }
            Texture::Snake => {
                let gap = [length - 1, 0][place / 2 % 2];
                (0..length)
                    .map(|at| if place % 2 == 0 || at == gap { first } else { second })
                    .collect()
            }
            Texture::Palindrome => {
                let half = of(few(3), length.div_ceil(2));
                (0..length).map(|at| half[at.min(length - 1 - at)]).collect()
            }
            Texture::Runs | Texture::Landmarks => {
                let marks =
                    self.drawer.landmarks.words.iter().filter(|_| texture == Texture::Landmarks);
                let marks =
                    marks.filter(|mark| mark.iter().all(|own| letters.contains(own))).collect_vec();
                let mut word = Vec::new();
                while word.len() < length {
                    match marks.get(random.below(marks.len())) {
                        Some(mark) if random.percent(70) => word.extend(*mark),
                        Some(mark) => word.extend(&mark[..random.below(mark.len())]),
                        None => word.extend(vec![
                            *random.pick(few(3));
                            1 + random.below(2 * length.isqrt())
                        ]),
                    }
                }
                word.truncate(length);
                word
            }
        }
    }

    pub(super) fn word(
        &mut self,
        at @ (field, row): (FieldId, usize),
        span: Span,
        old: Option<&[u8]>,
        attempt: u32,
    ) -> Option<Value> {
        let (guide, manner) = (&self.drawer.guides[field], self.design.manners[field]);
        let mut letters = guide.letters.clone();
        if letters.is_empty() {
            letters = self.shape.fields[field].alphabet()?.to_vec();
        }
        let is_balanced = guide.has(&Rule::Balanced);
        let first = if is_balanced { 0 } else { manner.favourite % letters.len() };
        letters.rotate_left(first);
        let texture = if attempt < 2 { manner.texture } else { Texture::Any };
        let mut word = old.map(<[u8]>::to_vec);
        if word.is_none() && texture == Texture::Echo {
            word = self.earlier_word();
        }
        if word.is_none()
            && texture == Texture::Landmarks
            && self.reach().is_some()
            && self.random.percent(60)
        {
            word = self.landmark(&letters);
        }
        if let Some(word) = &mut word {
            let changes = if old.is_some() {
                usize::from(self.changes() || attempt > 0)
            } else {
                self.random.below(3)
                    * usize::from(texture == Texture::Echo || self.random.percent(50))
            };
            let is_replaced = old.is_some() && changes > 0 && self.random.percent(20);
            match is_replaced.then(|| {
                if self.random.percent(50) { self.landmark(&letters) } else { self.earlier_word() }
            }) {
                Some(Some(other)) => *word = other,
                _ => (0..changes).for_each(|_| self.misspell(word, &letters)),
            }
        }
        let length = match &word {
            Some(word) => (word.len() as i128).clamp(span.0, span.1),
            None => self.size(field, span, attempt >= 3),
        };
        let length = self.fitted(at, length, span)?;
        self.reserve(length / LETTERS_PER_VALUE)?;
        let mut word = word.unwrap_or_else(|| self.spell(texture, length as usize, &letters));
        self.resize(field, &mut word, length as usize, &letters);
        // A reader may drop spaces at the ends of a line, or join two.
        if let Some(&solid) = letters
            .iter()
            .find(|letter| **letter != b' ')
            .filter(|_| old.is_none() && letters.contains(&b' '))
        {
            for at in 0..word.len() {
                if word[at] == b' ' && (at == 0 || at + 1 == word.len() || word[at - 1] == b' ') {
                    word[at] = solid;
                }
            }
        }
        for rule in &guide.rules {
            match *rule {
                Rule::UpToPowerOfTen(power) if word.len() > power as usize => {
                    word = [vec![b'1'], vec![b'0'; power as usize]].concat();
                }
                Rule::UpToPowerOfTen(_) if matches!(word[..], [b'0', _, ..]) => word[0] = b'1',
                _ => {}
            }
        }
        if guide.has(&Rule::NoLeading(word[0])) {
            word[0] = *letters.iter().find(|letter| **letter != word[0])?;
        }
        if is_balanced {
            balance(&mut word);
        }
        self.count_letters((field, row), std::slice::from_mut(&mut word), false)?;
        Some(Value::Word(word.into()))
    }

    /// Sees to the letters that are counted in all the words of `rows` together.
    pub(super) fn count_letters_in(&mut self, field: FieldId, rows: Range<usize>) -> Option<()> {
        let mut counts = self.drawer.guides[field].rules.iter().filter_map(Rule::letter_count);
        if !counts.any(|(.., is_in_all)| is_in_all) {
            return Some(());
        }
        let rows = self.data.present(field, rows);
        let words = rows.iter().filter_map(|&row| self.data.columns[field][row].word());
        let mut words = words.map(<[u8]>::to_vec).collect_vec();
        self.count_letters((field, *rows.first()?), &mut words, true)?;
        rows.into_iter()
            .zip(words)
            .for_each(|(row, word)| self.data.columns[field][row] = Value::Word(word.into()));
        Some(())
    }

    fn count_letters(
        &mut self,
        (field, row): (FieldId, usize),
        words: &mut [Vec<u8>],
        is_in_all: bool,
    ) -> Option<()> {
        let guide = &self.drawer.guides[field];
        let counts =
            guide.rules.iter().filter_map(Rule::letter_count).filter(|count| count.2 == is_in_all);
        let margin = usize::from(guide.rules.iter().any(|rule| matches!(rule, Rule::Border(_))));
        let mut settled = Vec::new();
        for (letter, bound, _) in counts {
            let range = self.data.row_of(self.shape, field, row).range([&bound], 0);
            let count = words.iter().flatten().filter(|own| **own == letter).count() as i128;
            let is_scarce = !guide.letters.contains(&letter) && self.model.is_none();
            let wanted = if is_scarce {
                let cells =
                    words.iter().flatten().filter(|own| !settled.contains(*own)).count() as i128;
                let least = (*range.start()).max(0);
                self.between(least, (*range.end()).min(cells).max(least))
            } else {
                count
            };
            let wanted = crate::shape::mend::nearest(wanted, &range);
            if wanted != count {
                let lines = margin..words.len().saturating_sub(margin);
                let cells = lines.flat_map(|line| {
                    (margin..words[line].len().saturating_sub(margin)).map(move |at| (line, at))
                });
                let may_change = |&(line, at): &(usize, usize)| {
                    (words[line][at] == letter) == (count > wanted)
                        && !settled.contains(&words[line][at])
                };
                let (mut cells, changes) =
                    (cells.filter(may_change).collect_vec(), wanted.abs_diff(count) as usize);
                // In a large grid, a start and a goal are best far apart.
                match self.reach() {
                    None if changes == 1 && self.design.seed % 4 != 3 => cells.reverse(),
                    _ => self.shuffle(&mut cells),
                }
                if settled.is_empty() {
                    cells.reverse();
                }
                let new = if count > wanted {
                    *guide.letters.iter().find(|own| **own != letter)?
                } else {
                    letter
                };
                cells.get(..changes)?.iter().for_each(|&(line, at)| words[line][at] = new);
            }
            settled.push(letter);
        }
        Some(())
    }
}
