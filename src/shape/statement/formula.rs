//! The grammar of a statement's formulas.
//!
//! ```text
//! chain   = list (relation list)+
//! list    = sum ("," sum)*
//! sum     = "-"? product (("+" | "-") product)*
//! product = power (("*" | "/")? power)*
//! power   = atom ("^" atom)?
//! atom    = number | name | "..." | "(" list ")" | "{" list "}" | "|" sum "|"
//!         | "frac" atom atom | ("min" | "max") atom | "∑" limits product
//! ```

use super::tokens::{self, Kind, RELATIONS, Token};
use crate::shape::expr::Operator;
use crate::shape::token;

const MOST_DEPTH: usize = 12;
/// Terms are trees, so this bounds the depth of every recursion on them.
const MOST_ATOMS: usize = 60;
const NUMBER_WORDS: &str = "zero one two three four five six seven eight nine ten";
/// In the place of an index that runs through a list.
pub(super) const ANY: &str = "*";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Name {
    pub base: String,
    pub indices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Term {
    Number(i128, u32),
    Name(Name),
    /// Such as `a_1, a_2, ..., a_n`.
    Run(Run),
    Operation(Operator, Box<(Term, Term)>),
    Bars(Box<Term>),
    Sum(Box<Term>),
    Tuple(Vec<Term>),
    /// In square brackets.
    Interval(Vec<Term>),
    Set(Vec<Term>),
    Dots,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Run {
    /// With [`ANY`] for the index that runs.
    pub name: Name,
    pub first: i128,
    pub count: Box<Term>,
}

/// Lists of terms, with a sign between each two.
#[derive(Clone, Debug)]
pub(super) struct Chain {
    pub lists: Vec<Vec<Term>>,
    pub signs: Vec<String>,
}

impl Name {
    pub(super) fn of(token: &Token) -> Self {
        Self { base: token.text.clone(), indices: token.indices.clone() }
    }

    /// The run from this name to `last`, and which index runs.
    pub(super) fn run_to(&self, last: &Self) -> Option<(Run, usize)> {
        let is_alike = self.base == last.base && self.indices.len() == last.indices.len();
        let at = self.indices.iter().zip(&last.indices).position(|(own, other)| own != other)?;
        let index = |name: &Self| of_index(&name.indices[at]);
        let (first, count) = match (index(self)?, index(last)?) {
            _ if !is_alike => return None,
            (Term::Number(first, 0), Term::Number(end, 0)) => {
                (first, Term::Number(end.abs_diff(first) as i128 + 1, 0))
            }
            (Term::Number(first, 0), end) | (end, Term::Number(first, 0)) => {
                (first, end.plus(1 - first))
            }
            _ => return None,
        };
        let mut name = last.clone();
        name.indices[at] = ANY.into();
        Some((Run { name, first, count: count.into() }, at))
    }
}

impl Term {
    fn joined(self, operator: Operator, other: Self) -> Self {
        Self::Operation(operator, Box::new((self, other)))
    }

    fn plus(self, offset: i128) -> Self {
        match (self, offset) {
            (term, 0) => term,
            (Self::Operation(Operator::Subtract, both), _) if both.1 == Self::Number(offset, 0) => {
                both.0
            }
            (term, ..0) => term.joined(Operator::Subtract, Self::Number(-offset, 0)),
            (term, _) => term.joined(Operator::Add, Self::Number(offset, 0)),
        }
    }

    pub(super) fn names(&self) -> Vec<&Name> {
        match self {
            Self::Name(name) | Self::Run(Run { name, .. }) => vec![name],
            Self::Operation(_, both) => [both.0.names(), both.1.names()].concat(),
            Self::Bars(inner) | Self::Sum(inner) => inner.names(),
            Self::Tuple(all) | Self::Interval(all) | Self::Set(all) => {
                all.iter().flat_map(Self::names).collect()
            }
            Self::Number(..) | Self::Dots => Vec::new(),
        }
    }

    pub(super) fn is_constant(&self) -> bool {
        self.names().is_empty()
    }

    /// Whether it is a power of ten with more digits than a number may have.
    pub(super) fn is_huge(&self) -> bool {
        let Self::Operation(Operator::Raise, both) = self else { return false };
        both.0 == Self::Number(10, 0)
            && both.1.is_constant()
            && !matches!(both.1, Self::Number(..36, _) | Self::Operation(Operator::Subtract, _))
    }

    /// With its names' last indices running, as in one term of a sum that is written out.
    pub(super) fn generic(self) -> Self {
        match self {
            Self::Name(mut name) => {
                name.indices.last_mut().into_iter().for_each(|index| *index = ANY.into());
                Self::Name(name)
            }
            Self::Bars(inner) => Self::Bars(inner.generic().into()),
            Self::Operation(operator, both) => both.0.generic().joined(operator, both.1.generic()),
            other => other,
        }
    }
}

struct Parser<'a> {
    tokens: &'a [Token],
    at: usize,
    depth: usize,
    atoms: usize,
}

/// Each `a_1, a_2, ..., a_n` becomes one term.
fn with_runs(terms: Vec<Term>) -> Vec<Term> {
    let mut all = Vec::new();
    for term in terms {
        if let ([before @ .., Term::Dots], Term::Name(last)) = (&all[..], &term) {
            let is_alike = |term: &&Term| matches!(term, Term::Name(own) if own.base == last.base);
            let start = before.len() - before.iter().rev().take_while(is_alike).count();
            if let Some(Term::Name(first)) = before.get(start)
                && let Some((run, _)) = first.run_to(last)
            {
                all.splice(start.., [Term::Run(run)]);
                continue;
            }
        }
        all.push(term);
    }
    all
}

impl Parser<'_> {
    fn take(&mut self, signs: &str) -> bool {
        let is_next = self.tokens.get(self.at).is_some_and(|token| token.is(signs));
        self.at += usize::from(is_next);
        is_next
    }

    /// What `read` gives. If that is nothing, no token is taken.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        self.depth += 1;
        let found = (self.depth <= MOST_DEPTH).then(|| read(self)).flatten();
        self.depth -= 1;
        self.at = if found.is_some() { self.at } else { start };
        found
    }

    /// With `is_prose`, `and` joins its terms too.
    fn list(&mut self, is_prose: bool) -> Option<Vec<Term>> {
        let mut all = vec![self.sum()?];
        let next = |own: &mut Self, is_after_dots: bool| {
            let has_comma = own.take(",");
            let is_before_dots = own.tokens.get(own.at)?.is("...");
            (is_prose && own.take("and") || has_comma || is_after_dots || is_before_dots)
                .then(|| own.sum())?
        };
        while let Some(term) = self.attempt(|own| next(own, all.last() == Some(&Term::Dots))) {
            all.push(term);
        }
        Some(with_runs(all))
    }

    fn sum(&mut self) -> Option<Term> {
        let mut sum = match self.take("-") {
            true => match self.product()? {
                Term::Number(digits, decimals) => Term::Number(-digits, decimals),
                other => Term::Number(0, 0).joined(Operator::Subtract, other),
            },
            false => self.product()?,
        };
        let mut is_written_out = false;
        loop {
            let operator = if self.tokens.get(self.at).is_some_and(|sign| sign.is("+")) {
                Operator::Add
            } else {
                Operator::Subtract
            };
            sum = match self.attempt(|own| own.take("+ -").then(|| own.product())?) {
                None => return Some(sum),
                Some(Term::Dots) => {
                    is_written_out = true;
                    sum
                }
                Some(last) if is_written_out => return Some(Term::Sum(last.generic().into())),
                Some(next) => sum.joined(operator, next),
            };
        }
    }

    fn product(&mut self) -> Option<Term> {
        let mut product = self.power()?;
        while let (Some(next), false) = (self.tokens.get(self.at), product == Term::Dots) {
            // As in `2n` and `n(n-1)`.
            let last = &self.tokens[self.at - 1];
            let is_at_an_end = self.at == 1 || self.at + 1 == self.tokens.len();
            let is_one_formula =
                next.formula == last.formula && (next.formula.is_some() || is_at_an_end);
            let is_near = next.is_joined || last.kind == Kind::Number && is_one_formula;
            let touches = is_near && (next.kind == Kind::Name || next.is("( min max frac"));
            let operator = if next.is("/") { Operator::Divide } else { Operator::Multiply };
            match self.attempt(|own| (own.take("* /") || touches).then(|| own.power())?) {
                Some(factor) => product = product.joined(operator, factor),
                None => break,
            }
        }
        Some(product)
    }

    fn power(&mut self) -> Option<Term> {
        let base = self.atom()?;
        let exponent = self.attempt(|own| {
            own.take("^")
                .then(|| if own.tokens.get(own.at)?.is("-") { own.sum() } else { own.atom() })?
        });
        Some(match exponent {
            Some(exponent) => base.joined(Operator::Raise, exponent),
            None => base,
        })
    }

    fn enclosed(&mut self, close: &str) -> Option<Vec<Term>> {
        self.attempt(|own| own.list(false).filter(|_| own.take(close)))
    }

    /// Skips what a sum runs over. There is none if that is only a part of a list.
    fn skip_limits(&mut self) -> Option<()> {
        let (mut first, mut is_short) = ("1", false);
        while self.take("_ ^") {
            let (mut depth, is_upper) = (0, self.tokens[self.at - 1].is("^"));
            let length = self.tokens[self.at..].iter().position(|token| {
                depth += i32::from(token.is("{")) - i32::from(token.is("}"));
                depth == 0
            })?;
            let limit = &self.tokens[self.at..=self.at + length];
            is_short |= is_upper && limit.iter().any(|token| token.is("-"));
            let start = limit.iter().skip_while(|token| !token.is("=")).nth(1);
            first = start.map_or(first, |token| &token.text);
            self.at += length + 1;
        }
        (first == "0" || first == "1" && !is_short).then_some(())
    }

    fn atom(&mut self) -> Option<Term> {
        let token = self.tokens.get(self.at).filter(|_| self.atoms < MOST_ATOMS)?;
        (self.at, self.atoms) = (self.at + 1, self.atoms + 1);
        let alone = |all: Vec<Term>, several: fn(Vec<Term>) -> Term| {
            <[Term; 1]>::try_from(all).map_or_else(several, |[only]| only)
        };
        match (token.kind, token.text.as_str()) {
            (Kind::Name, _) => Some(Term::Name(Name::of(token))),
            (Kind::Number, text) => {
                let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
                let (digits, decimals) = token::number(digits.as_bytes())?;
                let scale = 10_i128.checked_pow(exponent.parse().ok()?)?;
                Some(Term::Number(
                    digits.checked_mul(scale).filter(|all| *all < 10_i128.pow(36))?,
                    decimals,
                ))
            }
            (Kind::Sign, "...") => Some(Term::Dots),
            (Kind::Sign, "(") => self.enclosed(")").map(|all| alone(all, Term::Tuple)),
            (Kind::Sign, "{") => self.enclosed("}").map(|all| alone(all, Term::Set)),
            (Kind::Sign, "{{") => self.enclosed("}}").map(Term::Set),
            (Kind::Sign, "[") => {
                self.enclosed("]").filter(|ends| ends.len() == 2).map(Term::Interval)
            }
            (Kind::Sign, "|") => {
                Some(Term::Bars(self.attempt(|own| own.sum().filter(|_| own.take("|")))?.into()))
            }
            (Kind::Sign, "frac") => {
                Some(self.attempt(Self::atom)?.joined(Operator::Divide, self.attempt(Self::atom)?))
            }
            (Kind::Sign, "∑") => {
                self.skip_limits()?;
                Some(Term::Sum(self.attempt(Self::product)?.into()))
            }
            (Kind::Word, name @ ("min" | "max")) => {
                let (Term::Tuple(all) | Term::Set(all)) = self.attempt(Self::atom)? else {
                    return None;
                };
                let operator = if name == "min" { Operator::Min } else { Operator::Max };
                all.into_iter().reduce(|all, next| all.joined(operator, next))
            }
            _ => None,
        }
    }

    fn chain(&mut self) -> Option<Chain> {
        let (mut lists, mut signs) = (vec![self.list(false)?], Vec::new());
        while let Some(sign) = self.tokens.get(self.at).filter(|token| token.is(RELATIONS)) {
            let Some(list) = self.attempt(|own| own.take(RELATIONS).then(|| own.list(false))?)
            else {
                break;
            };
            signs.push(sign.text.clone());
            lists.push(list);
        }
        (!signs.is_empty()).then_some(Chain { lists, signs })
    }
}

fn parse<T>(
    tokens: &[Token],
    at: usize,
    read: impl FnOnce(&mut Parser) -> Option<T>,
) -> Option<(T, usize)> {
    let mut parser = Parser { tokens, at, depth: 0, atoms: 0 };
    Some((read(&mut parser)?, parser.at))
}

/// A term or a number in words, and where it ends.
pub(super) fn amount(tokens: &[Token], at: usize) -> Option<(Term, usize)> {
    let first = tokens.get(at)?;
    match NUMBER_WORDS.split(' ').position(|word| first.is(word)) {
        Some(number) => Some((Term::Number(number as i128, 0), at + 1)),
        None => parse(tokens, at, |parser| parser.sum())
            .filter(|(term, _)| !matches!(term, Term::Dots | Term::Tuple(_))),
    }
}

pub(super) fn of_index(index: &str) -> Option<Term> {
    amount(&tokens::lexed(&format!("${index}$")), 0).map(|(term, _)| term)
}

/// Terms that commas and `and` join, and where they end.
pub(super) fn list(tokens: &[Token], at: usize) -> Option<(Vec<Term>, usize)> {
    parse(tokens, at, |parser| parser.list(true))
}

impl Chain {
    /// How many terms of the list at `place` end one chain, if the rest starts another. A comma does
    /// both: `1 <= a, b <= n, a != b`.
    fn cut_in(&self, place: usize) -> Option<usize> {
        let (list, before) = (&self.lists[place], &self.lists[..place]);
        let is_old = |term: &Term| before.iter().flatten().any(|old| old == term);
        let is_open = place == 1 && before[0].iter().all(Term::is_constant);
        let is_plain = self.signs[place - 1..=place].iter().all(|sign| sign != "=" && sign != "!=");
        let ends_here = list[0].is_constant()
            || !is_plain
            || !is_open && (place == 1 || place + 2 == self.lists.len())
            || list[1..].iter().any(is_old);
        let constant = list.iter().skip(1).position(Term::is_constant).map(|at| at + 1);
        constant
            .filter(|_| !list[0].is_constant())
            .or(ends_here.then_some(1))
            .filter(|_| list.len() > 1)
    }

    fn divided(mut self) -> Vec<Self> {
        // As in `an integer n, 1 <= n`.
        if self.lists[0].last().is_some_and(Term::is_constant) {
            self.lists[0].retain(Term::is_constant);
        }
        let Some((place, kept)) =
            (1..self.signs.len()).find_map(|place| Some((place, self.cut_in(place)?)))
        else {
            // Only after a constant is a last list one of names, as in `1 <= n, m`.
            let is_open = self.signs.len() == 1
                && (self.lists[0].iter().all(Term::is_constant) || self.signs[0] == "=");
            let last = self.lists.last_mut().filter(|_| !is_open);
            last.into_iter().for_each(|last| last.truncate(1));
            return vec![self];
        };
        let mut rest =
            Self { lists: self.lists.split_off(place + 1), signs: self.signs.split_off(place) };
        rest.lists.insert(0, self.lists[place].split_off(kept));
        [self].into_iter().chain(rest.divided()).collect()
    }
}

/// The comparisons that start at `at`, and where they end.
pub(super) fn chains(tokens: &[Token], at: usize) -> Option<(Vec<Chain>, usize)> {
    parse(tokens, at, |parser| parser.chain()).map(|(chain, end)| (chain.divided(), end))
}
