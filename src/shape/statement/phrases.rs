//! The phrases that statements use for facts, and a sentence as a row of them.

use super::formula::{self, Chain, Term};
use super::letters::{self, Listing};
use super::sentences::{Sentence, phrase_at};
use super::tokens::{Kind, Token};
use crate::shape::Rule;
use crate::shape::fact::Relation::{self, Above, AtLeast, AtMost, Below, Differs, Equal};

/// Each with how the subject compares with its amounts.
const AMOUNTS: &[(&str, &[Relation])] = &[
    ("between # and #", &[AtLeast, AtMost]),
    ("from # up? to|through|till #", &[AtLeast, AtMost]),
    ("range|interval of|from? # to|through|... #", &[AtLeast, AtMost]),
    ("range|interval [ # , # ]", &[AtLeast, AtMost]),
    ("at least # and at most #", &[AtLeast, AtMost]),
    ("at most #", &[AtMost]),
    ("up to #", &[AtMost]),
    ("bounded|limited by #", &[AtMost]),
    ("at least #", &[AtLeast]),
    ("less|smaller|fewer|lower than? or equal to? #", &[AtMost]),
    ("more|greater|larger|higher than? or equal to? #", &[AtLeast]),
    ("exceed|exceeds|exceeding #", &[Above]),
    ("more|greater|larger|longer|bigger|higher than #", &[Above]),
    ("less|smaller|fewer|shorter|lower than #", &[Below]),
    ("exactly #", &[Equal]),
    ("# to #", &[AtLeast, AtMost]),
    ("#", &[Equal]),
];

/// What an amount counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Plain,
    Length,
    Decimals,
    Letter(u8),
}

const UNITS: &[(&str, Unit)] = &[
    (
        "decimal? digits|digit|places after|past|behind the? decimal? point|dot|comma|separator?",
        Unit::Decimals,
    ),
    ("decimal places|place|digits", Unit::Decimals),
    ("decimals", Unit::Decimals),
    (
        "lowercase|uppercase|small|capital|lower|upper? case? english|latin? letters|characters|symbols|digits|chars long?",
        Unit::Length,
    ),
];

#[derive(Clone, PartialEq)]
pub(super) enum Meaning {
    /// It looks like a fact, and is none.
    Nothing,
    Signed(Relation),
    Rule(Rule),
    Distinct,
    /// With a "no" before them, these two say that a graph is simple.
    Repeats,
    Loops,
    Cycles,
    Multiple,
    SameLength,
    Twice,
    /// Whether its goal is named first.
    Path(bool),
    /// A line of the form that its sentence speaks of.
    SomeOfForm,
    /// A cell of some kind, which is one of a grid's letters.
    SomeCell,
}

const fn sorted(is_downward: bool, is_strict: bool) -> Meaning {
    Meaning::Rule(Rule::Sorted { is_downward, is_strict })
}

const MEANINGS: &[(&str, Meaning)] = &[
    ("not necessarily ~ distinct|different|unique|connected|sorted|simple", Meaning::Nothing),
    ("number of distinct|different|unique|positive|even|odd|prime|connected", Meaning::Nothing),
    ("connected by|with|to|component|components", Meaning::Nothing),
    ("nonempty", Meaning::Nothing),
    ("positive|natural", Meaning::Signed(Above)),
    ("nonnegative", Meaning::Signed(AtLeast)),
    ("nonzero", Meaning::Signed(Differs)),
    ("distinct|different|unique", Meaning::Distinct),
    ("no|none two|pair ~ same|equal|identical|coincide", Meaning::Distinct),
    ("appear|appears|occur|occurs ~ exactly # times", Meaning::Rule(Rule::EveryValue(None))),
    ("appear|appears|occur|occurs ~ exactly twice", Meaning::Twice),
    ("path|route|way from _ # to _ #", Meaning::Path(false)),
    ("reach|reached|reachable _ # from _ #", Meaning::Path(true)),
    ("appear|appears|occur|occurs|listed|given|mentioned|described ~ once", Meaning::Distinct),
    ("appear|appears|occur|occurs|listed|given|mentioned|described twice", Meaning::Distinct),
    ("no duplicates|duplicate|repeats|repetitions", Meaning::Distinct),
    ("permutation|permutations", Meaning::Rule(Rule::Permutation)),
    ("strictly increasing|ascending", sorted(false, true)),
    ("strictly decreasing|descending", sorted(true, true)),
    ("sorted|ordered in? nonincreasing|decreasing|descending", sorted(true, false)),
    ("nonincreasing", sorted(true, false)),
    ("decreasing|descending order", sorted(true, true)),
    ("increasing|ascending order", sorted(false, true)),
    ("sorted in increasing|ascending", sorted(false, true)),
    ("nondecreasing|sorted", sorted(false, false)),
    (
        "form|forms|is|are|describe|describes|represent|represents|constitute|make ~ tree",
        Meaning::Rule(Rule::Tree),
    ),
    ("connected", Meaning::Rule(Rule::Connected)),
    (
        "reach|reachable|get|travel|go|move|path|route|way ~ any|every|each|all",
        Meaning::Rule(Rule::Connected),
    ),
    ("simple", Meaning::Rule(Rule::Simple)),
    ("at most one edge|road|connection|link|path|bridge|route", Meaning::Rule(Rule::Simple)),
    ("more than one edge|road|connection|link|bridge|route", Meaning::Repeats),
    ("multiple|parallel|repeated|duplicate|double edges|roads|connections|links", Meaning::Repeats),
    ("multiedges|multiedge", Meaning::Repeats),
    ("self? selfloops|selfloop|loops|loop|itself", Meaning::Loops),
    ("acyclic|dag", Meaning::Rule(Rule::Acyclic)),
    ("no|contain|have|without any|directed? cycles", Meaning::Cycles),
    ("even", Meaning::Rule(Rule::Even)),
    ("odd", Meaning::Rule(Rule::Odd)),
    ("prime|primes", Meaning::Rule(Rule::Prime)),
    ("symmetric", Meaning::Rule(Rule::Symmetric)),
    (
        "balanced|regular|correct|valid bracket|parenthesis|parentheses sequence|string",
        Meaning::Rule(Rule::Balanced),
    ),
    ("multiple|multiples of #", Meaning::Multiple),
    ("divisible by #", Meaning::Multiple),
    ("same|equal length|lengths", Meaning::SameLength),
    ("are equal", Meaning::SameLength),
    ("first character|digit ~ not 0", Meaning::Rule(Rule::NoLeading(b'0'))),
    (
        "no|without|contain|have any? leading zero|zeros|zeroes",
        Meaning::Rule(Rule::NoLeading(b'0')),
    ),
    ("at least one query|event|operation of ~ type", Meaning::SomeOfForm),
    ("at least one ~ cell|square|cells", Meaning::SomeCell),
];

/// What comes before the letters that a word is made of, and before the values that there may be.
const ALPHABETS: &[&str] = &[
    "consisting|consists|consist|composed|made|comprised only|just|solely|entirely|up? of",
    "consisting|consists|consist only",
    "contains|contain|containing|has|have only",
    "only contains|contain|containing",
    "containing|with characters|symbols|letters",
];
const CHOICES: &[&str] = &["one of", "from the set", "either", "is|are|be|equals|each"];

pub(super) enum Piece {
    Chains(Vec<Chain>),
    Names(Vec<Term>),
    Amounts(Vec<(Relation, Term)>, Unit),
    Phrase(Meaning, Vec<Term>),
    Alphabet(Listing),
    OneOf(Listing),
    /// Each of these letters occurs once.
    Once(Vec<u8>),
    /// A token that is part of nothing.
    Loose,
}

fn amounts(tokens: &[Token], at: usize) -> Option<(Piece, usize)> {
    let is_after = |phrase: &str| {
        (at.saturating_sub(4)..at)
            .any(|start| phrase_at(tokens, start, phrase).is_some_and(|(end, _)| end == at))
    };
    // "The length of s" has no amount yet, and "length-3" no negative one.
    let is_whose = is_after("length|lengths of") && tokens[at].kind == Kind::Name;
    let is_told = phrase_at(tokens, 0, "the length of").is_some() && is_after("is");
    let is_length =
        is_after("length|lengths|size -|is|of?") && !is_whose && !tokens[at].is("-") || is_told;
    let of_length = is_length.then_some(Unit::Length);
    AMOUNTS.iter().find_map(|(phrase, relations)| {
        let (end, terms) = phrase_at(tokens, at, phrase)?;
        let listed = UNITS
            .iter()
            .find_map(|(phrase, unit)| Some((*unit, phrase_at(tokens, end, phrase)?.0)));
        let (start, _) = phrase_at(
            tokens,
            end,
            "occurrences|occurrence|copies? of? the? character|letter|symbol?",
        )?;
        let has_verb = !phrase.starts_with('#') || tokens[at].is("one") || start > end;
        let letter = letters::item(tokens, start, false).filter(|(letter, after)| {
            let is_alone = tokens
                .get(*after)
                .is_none_or(|next| next.is(", and in .") || next.text == "s" && next.is_joined);
            letter.len() == 1
                && has_verb
                && relations.len() == 1
                && (is_alone && !tokens[start].is(")") || tokens[start].kind == Kind::Quoted)
        });
        let (unit, end) = match (listed, letter) {
            // The letters that follow may be its alphabet.
            (Some((Unit::Length, _)), _) => (Unit::Length, end),
            (Some(found), _) => found,
            (None, Some((letter, after))) if of_length.is_none() => (
                Unit::Letter(letter.as_bytes()[0]),
                after + usize::from(tokens.get(after).is_some_and(|next| next.text == "s")),
            ),
            _ => (of_length.unwrap_or(Unit::Plain), end),
        };
        let bounds = relations.iter().copied().zip(terms).collect();
        (unit != Unit::Plain || !phrase.starts_with('#'))
            .then_some((Piece::Amounts(bounds, unit), end))
    })
}

fn listed(tokens: &[Token], at: usize) -> Option<(Piece, usize)> {
    let after =
        |phrases: &[&str]| phrases.iter().find_map(|phrase| Some(phrase_at(tokens, at, phrase)?.0));
    let is_length = |start: usize| {
        start < tokens.len()
            && matches!(amounts(tokens, start), Some((Piece::Amounts(_, Unit::Length), _)))
    };
    let of_class = letters::starts_class(tokens, at).then_some(at);
    if let Some((listing, end)) = after(ALPHABETS)
        .filter(|&start| !is_length(start))
        .or(of_class)
        .and_then(|start| letters::listing(tokens, start, false))
    {
        return Some((Piece::Alphabet(listing), end));
    }
    let start = after(CHOICES)?;
    let (listing, end) = letters::listing(tokens, start, true)?;
    let is_choice = tokens[at..end].iter().any(|token| token.is("or either one set"))
        && listing.items.len() > 1;
    (is_choice
        || !listing.classes.is_empty()
            && listing.items.is_empty()
            && tokens[end - 1].is("letter letters digit digits"))
    .then_some((Piece::OneOf(listing), end))
}

/// Such as "each of S and T occurs exactly once".
fn once(tokens: &[Token], at: usize) -> Option<(Piece, usize)> {
    let opening = phrase_at(tokens, at, "each of the? characters|letters?").map(|(end, _)| end);
    let start = opening.or(letters::item(tokens, at, false).map(|_| at))?;
    let (listing, end) = letters::listing(tokens, start, false)?;
    let verb =
        if opening.is_some() { "appears|occurs|exists|appear|occur?" } else { "each appear|occur" };
    let (end, _) = phrase_at(tokens, end, &format!("{verb} exactly once"))?;
    Some((Piece::Once(listing.alphabet()?), end))
}

fn piece_at(tokens: &[Token], at: usize) -> (Piece, usize) {
    let chains = || formula::chains(tokens, at).map(|(chains, end)| (Piece::Chains(chains), end));
    let phrase = || {
        MEANINGS.iter().find_map(|(phrase, meaning)| {
            let (end, amounts) = phrase_at(tokens, at, phrase)?;
            Some((Piece::Phrase(meaning.clone(), amounts), end))
        })
    };
    let names = || {
        let (terms, end) =
            formula::list(tokens, at).filter(|(terms, _)| !terms[0].is_constant())?;
        // In "n and 1 <= m", the list ends before the comparison.
        let comparison = (at + 1..end)
            .find(|&start| tokens[start - 1].is("and") && formula::chains(tokens, start).is_some());
        let (terms, end) = comparison
            .map_or(Some((terms, end)), |start| formula::list(&tokens[..start - 1], at))?;
        Some((Piece::Names(terms), end))
    };
    let found =
        chains().or_else(|| once(tokens, at)).or_else(phrase).or_else(|| listed(tokens, at));
    found.or_else(|| amounts(tokens, at)).or_else(names).unwrap_or((Piece::Loose, at + 1))
}

/// Each with the place of its first token.
pub(super) fn pieces(sentence: &Sentence) -> Vec<(usize, Piece)> {
    let (mut all, mut at) = (Vec::new(), 0);
    while at < sentence.tokens.len() {
        let (piece, end) = piece_at(&sentence.tokens, at);
        all.push((std::mem::replace(&mut at, end), piece));
    }
    all
}
