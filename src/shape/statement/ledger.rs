//! Keeps the facts that a statement gives, as far as the cases bear them out.

use super::outline::Named;
use super::symbols::Symbols;
use crate::shape::data::Data;
use crate::shape::fact::{Origin, Relation};
use crate::shape::{Fact, FieldId, Kind, Shape, Word};

pub(super) struct Ledger<'a> {
    /// With only the statement's facts.
    pub shape: Shape,
    pub symbols: Symbols,
    /// With only those of the cases.
    pub shown: &'a Shape,
    tables: &'a [Data],
    /// The facts that a case contradicts.
    pub dropped: Vec<String>,
    /// The most decimals of fields. They change at the end, since the tables depend on them.
    pub decimals: Vec<(FieldId, u32)>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(named: Named, shown: &'a Shape, tables: &'a [Data]) -> Self {
        let shape = Shape { facts: named.shape.facts, ..shown.clone() };
        Self {
            shape,
            symbols: named.symbols,
            shown,
            tables,
            dropped: Vec::new(),
            decimals: Vec::new(),
        }
    }

    /// For facts that hold only of some cases.
    pub(super) fn without_cases(&self) -> Self {
        Self::new(
            Named { shape: self.shape.clone(), symbols: self.symbols.clone() },
            self.shown,
            &[],
        )
    }

    /// Checks the facts on further inputs, one at a time, and returns those that break.
    pub(super) fn drop_what_breaks(&mut self, inputs: &[&[u8]]) -> Vec<String> {
        let mut dropped = Vec::new();
        for data in inputs.iter().filter_map(|input| self.shown.tabulate(input).ok()) {
            let (kept, broken): (Vec<_>, Vec<_>) = self
                .shape
                .facts
                .iter()
                .cloned()
                .partition(|fact| self.shape.breach(&data, fact).is_none());
            dropped.extend(broken.iter().map(|fact| self.shape.fact_text(fact)));
            self.shape.facts = kept;
            for (field, shown) in
                self.shape.fields.iter_mut().zip(&self.shown.fields).zip(&data.columns).filter_map(
                    |((own, shown), column)| {
                        let letters = own.alphabet()?;
                        let is_strange = column
                            .iter()
                            .filter_map(|value| value.word())
                            .flatten()
                            .any(|letter| letters.binary_search(letter).is_err());
                        is_strange.then_some((own, shown))
                    },
                )
            {
                dropped.push(format!("the letters of {}", field.name));
                field.clone_from(shown);
            }
        }
        dropped
    }

    fn holds(&self, fact: &Fact) -> bool {
        self.tables.iter().all(|data| self.shape.breach(data, fact).is_none())
    }

    /// Keeps the first of the readings of one claim that holds. Returns whether any makes sense.
    pub(super) fn offer(&mut self, readings: impl IntoIterator<Item = Fact>) -> bool {
        let mut readings: Vec<_> = readings.into_iter().collect();
        readings.retain(|fact| self.shape.unmet_need(fact).is_none());
        match readings.iter().find(|fact| self.holds(fact)) {
            Some(fact) if self.shape.has(&fact.fields, &fact.rule) => {}
            Some(fact) => self.shape.facts.push(Fact { origin: Origin::Statement, ..fact.clone() }),
            None => self.dropped.extend(readings.last().map(|fact| self.shape.fact_text(fact))),
        }
        !readings.is_empty()
    }

    /// Offers each. Returns whether any makes sense.
    pub(super) fn offer_all(&mut self, facts: impl IntoIterator<Item = Fact>) -> bool {
        facts.into_iter().filter(|fact| self.offer([fact.clone()])).count() > 0
    }

    /// Keeps a fact that only follows from others, if it holds.
    pub(super) fn infer(&mut self, fact: Fact) {
        if self.shape.unmet_need(&fact).is_none() && self.holds(&fact) {
            self.offer([fact]);
        }
    }

    pub(super) fn has_bound(&self, field: FieldId, relation: Relation) -> bool {
        let is_like = |own: Relation| {
            own == Relation::Equal
                || own.is_lower() == relation.is_lower() && own != Relation::Differs
        };
        self.shape.bounds_of(field).iter().any(|bound| is_like(bound.relation))
    }

    /// Returns whether the cases have only these letters, together with those that it was given before.
    pub(super) fn set_alphabet(&mut self, field: FieldId, letters: &[u8]) -> bool {
        let known = &self.shape.fields[field];
        let mut letters = letters.to_vec();
        letters.retain(|letter| {
            letter.is_ascii_graphic() || *letter == b' ' && known.is_rest_of_line()
        });
        letters.extend(
            known.alphabet().filter(|_| known.origin == Origin::Statement).unwrap_or_default(),
        );
        letters.extend(known.is_rest_of_line().then_some(b' '));
        letters.sort_unstable();
        letters.dedup();
        let fits = !letters.is_empty()
            && self.words(field).all(|word| word.iter().all(|own| letters.contains(own)));
        if fits {
            let known = &mut self.shape.fields[field];
            (known.kind, known.origin) =
                (Kind::Word { alphabet: Some(letters) }, Origin::Statement);
        }
        fits
    }

    pub(super) fn words(&self, field: FieldId) -> impl Iterator<Item = &[u8]> {
        self.tables
            .iter()
            .flat_map(move |data| &data.columns[field])
            .filter_map(|value| value.word())
    }

    /// Returns whether the cases have only these words.
    pub(super) fn set_words(&mut self, field: FieldId, words: Vec<Word>) -> bool {
        let is_token = |word: &Word| !word.is_empty() && word.iter().all(u8::is_ascii_graphic);
        let fits = words.iter().all(is_token);
        let fact = Fact::new(&[field], crate::shape::Rule::OneOf(words));
        let fits = fits && self.holds(&fact) && self.offer([fact]);
        if fits {
            self.shape.fields[field].forget_alphabet();
            self.shape.fields[field].origin = Origin::Statement;
        }
        fits
    }
}
