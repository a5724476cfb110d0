//! Which field each name of a statement stands for.

use itertools::Itertools;

use super::formula::{ANY, Name, Term};
use crate::shape::fact::Which;
use crate::shape::{Expr, FieldId, ROOT, Shape};

/// So many readings of one term are followed.
const MOST_READINGS: usize = 32;

/// Where a value is first spoken of: the sentence of the input's description, and the token.
pub(super) type Mention = (usize, usize);

/// One value, as the description of the input gives it.
#[derive(Clone, Debug, Default)]
pub(super) struct Slot {
    pub name: Option<Name>,
    pub is_word: Option<bool>,
    pub mention: Option<Mention>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Value,
    /// The name is of each letter of a word.
    Letters,
    Length,
}

#[derive(Clone)]
pub(super) struct Symbol {
    pub slot: Slot,
    pub field: FieldId,
    pub meaning: Meaning,
    /// The index of the first row of its list.
    pub first: i128,
}

#[derive(Clone, Default)]
pub(super) struct Symbols {
    pub all: Vec<Symbol>,
    /// If there are any, only these forms of line are spoken of.
    pub forms: Vec<usize>,
    /// The sentence that is being read. A name that was given twice means what it has last meant.
    pub place: Option<usize>,
}

/// Each with each, or else the first with the first, as in `x_i < m_i` for three of each.
pub(super) fn paired<A: Clone, B: Clone>(left: Vec<A>, right: Vec<B>) -> Vec<(A, B)> {
    match left.len() == right.len() {
        true => left.into_iter().zip(right).collect(),
        false => left.into_iter().cartesian_product(right).take(MOST_READINGS).collect(),
    }
}

impl Symbols {
    fn with_base(&self, base: &str) -> Vec<(&Symbol, &Name)> {
        let named = self.all.iter().filter_map(|symbol| Some((symbol, symbol.slot.name.as_ref()?)));
        let exact = named.clone().filter(|(_, name)| name.base == base).collect_vec();
        let is_like =
            |(_, name): &(_, &Name)| name.base.eq_ignore_ascii_case(base) && !"ijk".contains(base);
        if exact.is_empty() { named.filter(is_like).collect() } else { exact }
    }

    pub(super) fn knows(&self, name: &Name) -> bool {
        !self.with_base(&name.base).is_empty()
    }

    /// Whether it is a letter that stands for any place in a list.
    pub(super) fn is_variable(&self, index: &str) -> bool {
        let is_letter = index.len() == 1 && index.starts_with(|c: char| c.is_ascii_lowercase());
        let is_value = |(symbol, name): &(&Symbol, &Name)| {
            name.base == index && name.indices.is_empty() && symbol.meaning == Meaning::Value
        };
        index == ANY
            || is_letter && ("ijk".contains(index) || !self.with_base(index).iter().any(is_value))
    }

    /// The symbols that `name` stands for, and the row if it picks one.
    pub(super) fn find(&self, shape: &Shape, name: &Name) -> Option<(Vec<&Symbol>, Option<Which>)> {
        let mut all = self.with_base(&name.base);
        all.retain(|(symbol, _)| {
            let (list, form) = shape.home_of(symbol.field);
            self.forms.is_empty()
                || shape.lists[list].forms.len() == 1
                || self.forms.contains(&form)
        });
        let fits = |own: &Name| {
            let mut indices = own.indices.iter().zip(&name.indices);
            indices.all(|(own, asked)| own == ANY || own == asked || self.is_variable(asked))
        };
        let is_exact = |own: &Name| own.indices == name.indices;
        let is_alike = |own: &Name| own.indices.is_empty() == name.indices.is_empty() && fits(own);
        let tests: [&dyn Fn(&Name) -> bool; 3] = [&is_exact, &is_alike, &fits];
        let test = tests.into_iter().find(|test| all.iter().any(|(_, own)| test(own)))?;
        all.retain(|(_, own)| test(own));
        let place = |symbol: &Symbol| symbol.slot.mention.map(|(place, _)| place);
        if let Some(latest) = all
            .iter()
            .filter_map(|(symbol, _)| place(symbol))
            .filter(|own| Some(*own) <= self.place)
            .max()
        {
            all.retain(|(symbol, _)| place(symbol).is_none_or(|own| own == latest));
        }
        let (symbol, own) = all[0];
        let is_picked = |&(at, asked): &(usize, &String)| {
            !self.is_variable(asked) && own.indices.get(at) != Some(asked)
        };
        let which = match name.indices.iter().enumerate().filter(is_picked).collect_vec()[..] {
            [] => None,
            _ if shape.list_of(symbol.field) == ROOT || symbol.meaning != Meaning::Value => {
                return None;
            }
            [(at, _)] if at + 1 != name.indices.len() => return None,
            [(_, asked)] if *asked == symbol.first.to_string() => Some(Which::First),
            [(_, asked)]
                if asked.starts_with(char::is_alphabetic) && !asked.contains(['+', '-']) =>
            {
                Some(Which::Last)
            }
            _ => return None,
        };
        Some((all.into_iter().map(|(symbol, _)| symbol).collect(), which))
    }

    /// The fields of a name, whichever row it picks.
    pub(super) fn fields(&self, shape: &Shape, name: &Name) -> Vec<FieldId> {
        let any = Name { base: name.base.clone(), indices: vec![ANY.into(); name.indices.len()] };
        let found = self.find(shape, name).or_else(|| self.find(shape, &any));
        found.into_iter().flat_map(|(all, _)| all).map(|symbol| symbol.field).collect()
    }

    /// `HW` is a product.
    fn factors(&self, name: &Name) -> Option<Term> {
        let letters = name
            .base
            .chars()
            .map(|letter| Term::Name(Name { base: letter.into(), indices: Vec::new() }));
        let product = letters.reduce(|all, next| {
            Term::Operation(crate::shape::expr::Operator::Multiply, (all, next).into())
        });
        product.filter(|_| (2..=3).contains(&name.base.len()) && name.indices.is_empty())
    }

    /// What `term` may be in a shape. `place` is the variable that counts the rows, and its first value.
    pub(super) fn readings(
        &self,
        shape: &Shape,
        term: &Term,
        place: Option<(&str, i128)>,
    ) -> Option<Vec<Expr>> {
        let of_name = |name: &Name, wants_words: bool| {
            let (all, None) = self.find(shape, name)? else { return None };
            let is_fit = |symbol: &&Symbol| match symbol.meaning {
                Meaning::Length => !wants_words,
                _ => shape.fields[symbol.field].is_word() == wants_words,
            };
            all.iter()
                .all(is_fit)
                .then(|| all.iter().map(|symbol| Expr::Field(symbol.field)).collect())
        };
        match term {
            Term::Number(digits, decimals) => Some(vec![Expr::Number(*digits, *decimals)]),
            Term::Name(name) if !self.knows(name) => match place {
                Some((variable, first)) if variable == name.base => {
                    Some(vec![Expr::Place.linear(1, first - 1)])
                }
                _ => self.readings(shape, &self.factors(name)?, None),
            },
            Term::Name(name) => of_name(name, false),
            Term::Run(run) => of_name(&run.name, false),
            Term::Bars(inner) => of_name(inner.names().into_iter().exactly_one().ok()?, true),
            Term::Operation(operator, both) => {
                let both = paired(
                    self.readings(shape, &both.0, place)?,
                    self.readings(shape, &both.1, place)?,
                );
                Some(both.into_iter().map(|(left, right)| left.joined(*operator, right)).collect())
            }
            _ => None,
        }
    }
}
