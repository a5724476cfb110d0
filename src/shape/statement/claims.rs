//! A sentence that may state facts: what it speaks of, and whether all of it has been understood.

use itertools::Itertools;

use super::formula::{self, Chain, Name, Term};
use super::ledger::Ledger;
use super::letters::{self, Listing};
use super::phrases::{self, Meaning, Piece};
use super::relations::Context;
use super::sentences::{Sentence, phrase_at};
use super::symbols::Symbols;
use super::tokens::{Kind, Token};
use crate::shape::fact::{Bound, Relation};
use crate::shape::{Expr, Fact, FieldId, Rule, Shape};

/// An item of a list of constraints may have these besides what has been read.
const FILLERS: &str = "a an the all each every any of is are be in on and with for if when then that such satisfying satisfies \
    satisfy holds hold where given input inputs value values number numbers integer integers integral real string strings \
    character characters letter letters english latin inclusive length lengths pairwise other another graph edges edge \
    undirected directed pairs pair there at least one exists it guaranteed sum total over across test tests case cases not \
    does do no or implies query queries type kind first second third fourth contains contain has have having consisting \
    absolute exactly only elements sequence array order sorted both here these they vertices times its form to types from \
    i j k grid note no additional further constraints constraint restrictions none points point subtask group";
const RESTATING: &[&str] =
    &["in other words", "that is", "note", "here", "see", "for example|instance"];
const PROMISES: &str = "guaranteed guarantee guarantees assume assumed assured ensured promised";
/// A sentence with one of these restricts the input, unless it only explains it.
const RESTRICTING: &str =
    "no none never always must all each every exactly least most distinct unique sorted only";
const EXPLAINING: &str = "line lines denote denotes denoting represent represents describe describes describing means \
    meaning indicates indicating numbered indexed labeled labelled separated follows follow format corresponds specifies \
    following consists input test note example if";
/// Each makes a sentence a rule, whatever else it says.
const DEMANDING: &[&str] = &[
    "is|are such that",
    "additional|additionally|extra constraint|constraints",
    "answer|solution|result ~ exists|fits|fit|exceed",
    "at least|most one",
    "is|are divisible|even|odd",
    "even|odd number of",
];
const PERMITTING: &str = "may can might could possibly";
const DENYING: &str = "no not never without nor none neither";
const ORDINALS: &str = "first second third fourth fifth sixth";

pub(super) struct Claim<'a> {
    pub sentence: &'a Sentence,
    pub pieces: Vec<(usize, Piece)>,
    /// Which of its pieces have become facts.
    pub are_read: Vec<bool>,
    /// Its place in the description of the input, if it is part of that.
    pub place: Option<usize>,
    /// It is an item of a list of constraints.
    pub is_listed: bool,
}

impl<'a> Claim<'a> {
    pub(super) fn new(sentence: &'a Sentence, place: Option<usize>, is_listed: bool) -> Self {
        let pieces = phrases::pieces(sentence);
        Self { sentence, are_read: vec![false; pieces.len()], pieces, place, is_listed }
    }

    /// Whether a sentence of the story promises something of the input. What follows from the constraints is no further one.
    pub(super) fn is_promise(sentence: &Sentence) -> bool {
        sentence.says(&["is|are also? guaranteed", "may|can assume"])
            && !sentence.has("constraints proved shown")
    }

    /// Only the bounds that a sentence of the story gives in brackets: "John's N cows (1 <= N <= 100)".
    pub(super) fn of_story(sentence: &'a Sentence) -> Option<Self> {
        let is_range = |chain: &Chain| chain.signs.len() > 1 && chain.lists[0][0].is_constant();
        let mut pieces = phrases::pieces(sentence);
        pieces.retain(|(at, piece)| {
            let is_bracketed = *at > 0 && sentence.tokens[at - 1].is("(");
            is_bracketed && matches!(piece, Piece::Chains(chains) if chains.iter().all(is_range))
        });
        let are_read = vec![false; pieces.len()];
        (!pieces.is_empty()).then_some(Self {
            sentence,
            pieces,
            are_read,
            place: None,
            is_listed: false,
        })
    }

    /// Whether a piece is among the words that explain a value, and not in brackets of its own.
    pub(super) fn is_explanation(&self, piece: usize) -> bool {
        let mut earlier =
            self.words_before(piece).take_while(|token| !token.is(PROMISES) && !token.is("("));
        !self.is_listed && earlier.any(|token| token.is("— denoting meaning means indicating indicates representing denotes denote describing"))
    }

    /// The loose words before a piece, the nearest first.
    fn words_before(&self, piece: usize) -> impl Iterator<Item = &Token> {
        let loose =
            self.pieces[..piece].iter().rev().filter(|(_, own)| matches!(own, Piece::Loose));
        loose.map(|(at, _)| &self.sentence.tokens[*at])
    }

    pub(super) fn comes_after(&self, piece: usize, words: &str, within: usize) -> bool {
        self.words_before(piece).take(within).any(|token| token.is(words))
    }

    pub(super) fn is_denied(&self, piece: usize, within: usize) -> bool {
        self.comes_after(piece, DENYING, within)
    }

    /// "There can be multiple roads" allows something.
    pub(super) fn is_permitted(&self, piece: usize) -> bool {
        let nearest = self
            .words_before(piece)
            .find(|token| token.is(PERMITTING) || token.is(PROMISES) || token.is(DENYING));
        nearest.is_some_and(|token| token.is(PERMITTING))
    }

    /// The terms that were last named before a piece, and where.
    pub(super) fn named_before(
        &self,
        piece: usize,
        knows: impl Fn(&[Term]) -> bool,
    ) -> Option<(usize, Vec<Term>)> {
        self.pieces[..piece].iter().rev().find_map(|(at, own)| {
            let terms = match own {
                Piece::Names(terms) => terms.clone(),
                Piece::Chains(chains) => chains.last().map(|chain| {
                    chain.lists[chain.lists.len() / 2
                        - usize::from(chain.lists.len() == 2 && !chain.lists[0][0].is_constant())]
                    .clone()
                })?,
                _ => return None,
            };
            knows(&terms).then_some((*at, terms))
        })
    }

    /// The fields that a piece is about, if its sentence names or announces them.
    pub(super) fn subject(&self, piece: usize, shape: &Shape, symbols: &Symbols) -> Vec<FieldId> {
        let fields = |terms: &[Term]| {
            terms
                .iter()
                .flat_map(Term::names)
                .flat_map(|name| symbols.fields(shape, name))
                .unique()
                .collect_vec()
        };
        let named = self.named_before(piece, |terms| !fields(terms).is_empty());
        let mentions =
            symbols.all.iter().filter_map(|symbol| Some((symbol.slot.mention?, symbol.field)));
        let earlier = mentions
            .filter(|&((place, at), _)| Some(place) == self.place && at <= self.pieces[piece].0);
        let announced = earlier.max_set_by_key(|(mention, _)| *mention);
        let later = self.pieces[piece..].iter().find_map(|(_, own)| match own {
            Piece::Names(terms) => Some(fields(terms)).filter(|fields| !fields.is_empty()),
            _ => None,
        });
        match (named, announced.first()) {
            (Some((at, terms)), first)
                if first.is_none_or(|((_, start), _)| {
                    at > *start
                        && fields(&terms)
                            .iter()
                            .any(|own| announced.iter().any(|(_, field)| field == own))
                }) =>
            {
                fields(&terms)
            }
            (_, Some(_)) => announced.into_iter().map(|(_, field)| field).collect(),
            _ => later.unwrap_or_default(),
        }
    }

    /// The forms of line that it speaks of, as in "for queries of the second type".
    pub(super) fn forms(&self) -> Vec<usize> {
        let tokens = &self.sentence.tokens;
        let Some(at) = tokens.iter().position(|token| token.is("type types kind")) else {
            return Vec::new();
        };
        let ordinals = tokens[at.saturating_sub(3)..at]
            .iter()
            .filter_map(|token| ORDINALS.split(' ').position(|own| token.is(own)));
        let numbers = tokens[at + 1..]
            .iter()
            .take_while(|token| token.kind == Kind::Number || token.is("and or"));
        ordinals
            .chain(numbers.filter_map(|token| token.text.parse::<usize>().ok()?.checked_sub(1)))
            .collect()
    }

    /// `x = 0 or 1`, or `c = . or c = #`.
    fn alternatives(&self, ledger: &Ledger) -> Option<(Vec<FieldId>, Listing)> {
        let mut tokens = &self.sentence.tokens[..];
        let name = tokens.first().filter(|name| name.kind == Kind::Name)?;
        let mut listing = Listing::default();
        while let Some(rest) =
            tokens.iter().position(|token| !token.is(", or")).map(|at| &tokens[at..])
        {
            let is_again =
                rest[0].text == name.text && rest.get(1).is_some_and(|sign| sign.is("="));
            let (item, end) = letters::item(rest, if is_again { 2 } else { 0 }, true)
                .filter(|_| is_again || !listing.items.is_empty())?;
            listing.items.push(item);
            tokens = &rest[end..];
        }
        let fields = ledger.fields_in(&[Term::Name(Name::of(name))]);
        (listing.items.len() > 1 && !fields.is_empty()).then_some((fields, listing))
    }

    /// `s_{r,c} = .` or `s_{1,1} and s_{h,w} are not #`, with nothing else. It may be said of some cell.
    fn cells(&self, ledger: &Ledger) -> Option<Vec<Fact>> {
        let tokens = &self.sentence.tokens;
        let of_some = phrase_at(tokens, 0, "there is|exists at? least? one|a|an|some? ~ such that");
        let (names, at) = formula::list(tokens, of_some.as_ref().map_or(0, |(end, _)| *end))?;
        let verb = ["is|are not", "!=", "is|are|= both?"]
            .iter()
            .enumerate()
            .find_map(|(kind, verb)| Some((kind == 2, phrase_at(tokens, at, verb)?.0)));
        let (is_equal, at) = verb?;
        let (letter, _) = letters::item(tokens, at, false).filter(|(letter, end)| {
            letter.len() == 1 && tokens[*end..].iter().all(|own| own.is("."))
        })?;
        let cell = |term: &Term| {
            let Term::Name(name @ Name { indices, .. }) = term else { return None };
            let field = *ledger.symbols.fields(&ledger.shape, name).first()?;
            if of_some.is_some() {
                let bound = Bound { relation: Relation::AtLeast, limit: Expr::whole(1) };
                let rule = Rule::Letters {
                    letter: letter.as_bytes()[0],
                    bound,
                    is_in_all: indices.len() > 1,
                };
                return (is_equal && ledger.shape.fields[field].is_word())
                    .then(|| Fact::new(&[field], rule));
            }
            let place = indices
                .iter()
                .map(|index| ledger.readings(&formula::of_index(index)?)?.pop())
                .collect::<Option<Vec<_>>>()?;
            let rule = Rule::Cell {
                place: place.try_into().ok()?,
                letter: letter.as_bytes()[0],
                is_equal,
            };
            Some(Fact::new(&[field], rule))
        };
        names.iter().map(cell).collect()
    }

    /// Its comparisons. One after "if" is the condition of the others.
    pub(super) fn read_chains(&mut self, ledger: &mut Ledger) {
        if let Some((fields, listing)) = self.alternatives(ledger)
            && fields.iter().all(|&field| ledger.of_choice(field, &listing))
        {
            return self.pieces.clear();
        }
        if self.cells(ledger).is_some_and(|facts| ledger.offer_all(facts)) {
            return self.pieces.clear();
        }
        let own = self.pieces.iter().enumerate().filter_map(|(place, (_, piece))| match piece {
            Piece::Chains(chains) => Some(chains.iter().map(move |chain| (place, chain))),
            _ => None,
        });
        let (quantifiers, chains): (Vec<_>, Vec<_>) =
            own.flatten().partition(|(_, chain)| ledger.is_quantifier(chain));
        let is_of_some = self.sentence.says(&["there is|exists|are ~ such that", "for some|at"]);
        let is_condition = |place: usize| {
            self.comes_after(place, "if when whenever", 1)
                || self.comes_after(place, "that", 1)
                    && self.comes_after(place, "each every all", 4)
        };
        let conditions = chains.iter().filter(|(place, _)| is_condition(*place)).collect_vec();
        let condition =
            conditions.iter().exactly_one().ok().and_then(|(_, chain)| ledger.as_condition(chain));
        let has_or = chains.iter().any(|(place, _)| {
            self.comes_after(*place, "or", 1) && matches!(self.pieces[place - 1].1, Piece::Loose)
        });
        let context = Context {
            condition,
            is_of_some,
            speaks_of_tests: self.sentence.has("test tests cases"),
        };
        let mut are_read = self.are_read.clone();
        // Alone in its item, it is a rule about a name that was not found.
        let is_alone = self.is_listed && self.pieces.len() == 1;
        quantifiers.iter().for_each(|(place, _)| are_read[*place] = !is_alone);
        let range_or_value = match &chains[..] {
            [(_, one), (_, other)] if has_or => {
                ledger.of_range_or_value(one, other) || ledger.of_range_or_value(other, one)
            }
            _ => false,
        };
        if range_or_value {
            chains.iter().for_each(|(place, _)| are_read[*place] = true);
        // "a_i != a_j or b_i != b_j" is about pairs.
        } else if has_or && chains.iter().all(|(_, chain)| chain.signs == ["!="]) {
            let [one, other] = [0, 1].map(|side| {
                Term::Tuple(chains.iter().map(|(_, chain)| chain.lists[side][0].clone()).collect())
            });
            let is_read = ledger.of_pair(&one, Relation::Differs, &other, &Context::default());
            chains.iter().for_each(|(place, _)| are_read[*place] = is_read);
        } else {
            let is_sound = !has_or && (conditions.is_empty() || context.condition.is_some());
            for (place, own) in &chains.iter().chunk_by(|(place, _)| *place) {
                let is_explained =
                    !self.is_listed && !conditions.is_empty() && chains.len() == conditions.len();
                // In prose, "a = 1 for a pylon" tells what a value means.
                let is_simple = |term: &Term| match term {
                    Term::Name(name) => {
                        name.indices.len() < 2
                            && name.indices.iter().all(|index| index == "i" || index == "j")
                    }
                    term => matches!(term, Term::Number(..)),
                };
                let is_meaning = |chain: &Chain| {
                    !self.is_listed
                        && !self.sentence.has(PROMISES)
                        && chain.signs == ["="]
                        && chain.lists.iter().flatten().all(is_simple)
                };
                let results = own.filter(|(_, chain)| !is_meaning(chain)).map(|(_, chain)| {
                    is_explained
                        || is_sound && (is_condition(place) || ledger.of_chain(chain, &context))
                });
                are_read[place] = results.filter(|is_read| !is_read).count() == 0;
            }
        }
        self.are_read = are_read;
    }

    /// Whether it may hold a rule that has become no fact.
    pub(super) fn is_unread(&self, symbols: &Symbols) -> bool {
        let (sentence, tokens) = (self.sentence, &self.sentence.tokens);
        let is_restated =
            |at: usize| RESTATING.iter().any(|phrase| phrase_at(tokens, at, phrase).is_some());
        // An item of a list that starts so may still be a rule of its own.
        let is_apart = |at: usize| match at {
            0 => {
                !self.is_listed
                    || !tokens[0].is("note here")
                    || sentence.has("may might not denotes means")
            }
            _ => tokens[at - 1].is(", ( ;"),
        };
        let end = self.pieces.iter().position(|(at, _)| is_restated(*at) && is_apart(*at));
        let pieces =
            self.pieces.iter().zip(&self.are_read).take(end.unwrap_or(usize::MAX)).collect_vec();
        let is_word = |at: usize| {
            let is_foreign =
                tokens[at].kind == Kind::Sign && tokens[at].text.starts_with(char::is_alphabetic);
            is_foreign || tokens[at].kind == Kind::Word && !tokens[at].is(FILLERS)
        };
        let is_left = |((at, piece), is_read): &(&(usize, Piece), &bool)| match piece {
            Piece::Loose => {
                is_word(*at)
                    || matches!(tokens[*at].kind, Kind::Quoted)
                    || tokens[*at].is("< <= = >= > != ∈ ∉ ∑ + * / ^ ! %")
            }
            Piece::Names(_) => false,
            _ => !**is_read,
        };
        if end.is_some_and(|end| self.are_read[end..].contains(&true)) && !self.is_listed {
            return false;
        }
        if self.is_listed {
            let has_fact = pieces.iter().any(|(_, is_read)| **is_read);
            return pieces.iter().any(is_left)
                || !has_fact
                    && !pieces.is_empty()
                    && sentence.has("there exists no not")
                    && !sentence.says(&["no additional|further|other"]);
        }
        let is_bound = |((at, piece), is_read): &(&(usize, Piece), &bool)| {
            let is_bracketed = || {
                tokens[..*at]
                    .iter()
                    .rfind(|token| token.is("( )"))
                    .is_some_and(|token| token.is("("))
            };
            !**is_read
                && match piece {
                    Piece::Chains(chains) => {
                        chains.iter().any(|chain| chain.signs.iter().any(|sign| sign != "="))
                    }
                    Piece::Phrase(Meaning::Rule(Rule::Sorted { .. }), _) => true,
                    Piece::Phrase(..) => is_bracketed(),
                    _ => false,
                }
        };
        // What the story lets one assume is mostly a rule of its game.
        if self.place.is_none() && !sentence.has("guaranteed") {
            return false;
        }
        let promise = pieces.iter().position(|((at, _), _)| tokens[*at].is(PROMISES));
        let declares = symbols
            .all
            .iter()
            .any(|symbol| symbol.slot.mention.is_some_and(|(place, _)| Some(place) == self.place));
        let permits = sentence.has(PERMITTING) && !sentence.has(DENYING)
            || sentence.says(&["not necessarily", "is possible that"]);
        let restricts = !declares
            && !permits
            && (sentence.has(RESTRICTING) && !sentence.has(EXPLAINING)
                || sentence.says(DEMANDING) && !sentence.has("if"));
        let start = promise.map(|at| at + 1).or(restricts.then_some(0)).unwrap_or(pieces.len());
        let mut parts = pieces[start..]
            .split(|((at, _), _)| tokens[*at].is("and ;"))
            .zip((0..).map(|place| place > 0));
        let misses_a_part = parts.any(|(part, is_later)| {
            !part.iter().any(|((_, own), is_read)| {
                **is_read && !matches!(own, Piece::Phrase(Meaning::Nothing, _))
            }) && (part.iter().filter(|own| is_left(own)).count() > usize::from(is_later)
                || part.iter().any(|((at, _), _)| tokens[*at].is("exists exist")))
        });
        pieces.iter().any(is_bound)
            || misses_a_part
            || restricts
                && !pieces.is_empty()
                && pieces.iter().all(|(_, is_read)| !**is_read)
                && pieces.iter().any(is_left)
    }
}
