//! Reads an input's format from sentences: "The first line contains two integers n and m."
//!
//! A phrase such as "two integers" makes room for values, and the names that are new after it fill
//! that room. What a sentence leaves open, such as where a repeat ends, becomes a choice with a cost.

use itertools::Itertools;

use super::formula::{self, ANY, Name, Run, Term};
use super::outline::{Form, Node};
use super::sentences::{Sentence, phrase_at};
use super::symbols::{Mention, Slot};
use super::tokens::{Kind, Token};

const MOST_ITEMS: usize = 40;
const MOST_COST: u32 = 4;
/// More values than this are a list.
const MOST_SINGLES: i128 = 8;

const NUMBERS: &str =
    "integer integers number numbers value values real reals natural coordinates elements";
const WORDS: &str = "string strings word words token tokens name names character letter";
const LETTERS: &str = "characters letters symbols digits chars";
const ADJECTIVES: &str = "single positive nonnegative negative nonzero natural whole real floating point floatingpoint decimal \
    integer spaceseparated space separated distinct different pairwise unique nonempty binary lowercase uppercase lower upper case \
    small capital english latin even odd more further other additional only";
/// After one of these, a sentence says what the input holds.
const INTRODUCING: &str = "contain contains containing consist consists consisting follow follows followed following has have \
    with is are be given gives giving holds starts begins line lines input comes come provides includes";
/// After one of these, it says what the values mean.
const EXPLAINING: &str = "— where denoting denotes denote meaning means representing represents indicating indicates which describing";
const REPEATS: &[&str] = &[
    "# next|following|subsequent|more|further|additional? lines|rows|line",
    "# test? cases|tests|scenarios|queries|descriptions|blocks|sections|groups|datasets ~ follow|follows",
    "# each contain",
];
/// A line may be spoken of without the word.
const BARE_LINES: &[&str] =
    &["the second|third|fourth|next|last contains", "the next|following # each"];
const OWN_LINES: &[&str] = &[
    "second|third|fourth contains",
    "first|second|third|fourth|fifth|sixth|next|last|final|following|another|one|single line",
    "then|finally ~ a line",
];
const EACH: &str = "each these them ith those every";
const TESTS: &[&str] = &["number of ~ cases|tests|testcases|scenarios|datasets|sets|queries|games"];
const OF_A_TEST: &[&str] = &["each|every|per ~ case|test|testcase|scenario|dataset|set|query|game"];

#[derive(Clone)]
enum Item {
    /// Whether a quantity such as "two integers" announced it, and otherwise whether it is likely in the input.
    Value(Slot, Certainty),
    /// With letters, the values are likely one word.
    Many {
        count: Term,
        first: i128,
        slots: Vec<Slot>,
        are_letters: bool,
    },
    Repeat {
        count: Term,
        is_of_blocks: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Certainty {
    Announced,
    Likely,
    Unlikely,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Skip,
    Take,
    Glue,
    /// A repeat whose rows are the items up to this one, so many values without names, or the listed forms.
    Until(usize),
    Unnamed(usize),
    FormsUntil(usize),
}

#[derive(Default)]
pub(super) struct Prose {
    /// Each with whether it starts a line of its own.
    items: Vec<(Item, bool)>,
    known: Vec<Name>,
    /// The first item of the latest quantity.
    waiting: usize,
    starts_line: bool,
    /// The number of tests, until a sentence speaks of each test.
    tests: Option<Term>,
    /// The names that come now follow a quantity, so they are new even if they were used before.
    is_naming: bool,
    /// The forms of line are in these sentences, and not only in the story.
    lists_forms: bool,
}

/// Such as "three positive integers": how many, what kind, and where it ends.
fn quantity(tokens: &[Token], at: usize) -> Option<(Option<Term>, &Token, usize)> {
    let (count, start) = match formula::amount(tokens, at) {
        Some((count, end)) => (Some(count), end),
        None if tokens[at].is("a an single") => (Some(Term::Number(1, 0)), at + 1),
        None => (None, at),
    };
    let is_noun =
        |token: &Token| [NUMBERS, WORDS, LETTERS, "pairs pair"].iter().any(|nouns| token.is(nouns));
    let words =
        tokens[start..].iter().take_while(|token| token.is(ADJECTIVES) || is_noun(token)).count();
    let noun = (start..start + words).rfind(|&own| is_noun(&tokens[own]))?;
    let has_names = tokens.get(noun + 1).is_some_and(|next| next.kind == Kind::Name);
    let is_of = tokens[noun].is("number") && tokens.get(noun + 1).is_some_and(|next| next.is("of"));
    let is_bare = count.is_none()
        && !has_names
        && !tokens[noun].is("integer string")
        && phrase_at(tokens, at.saturating_sub(2), "contains|contain|with the name of").is_none();
    let of_what = phrase_at(tokens, noun, "pair|pairs of ~ integers|numbers").map(|(end, _)| end);
    (!is_of && !is_bare).then_some((count, &tokens[noun], of_what.unwrap_or(noun + 1)))
}

impl Prose {
    fn push(&mut self, item: Item) {
        if self.items.len() < MOST_ITEMS {
            self.items.push((item, std::mem::take(&mut self.starts_line)));
        }
    }

    fn is_known(&self, name: &Name) -> bool {
        let is_fixed = |name: &Name| name.indices.iter().any(|index| index != ANY);
        self.known.iter().any(|own| {
            own.base == name.base
                && (own == name
                    || !is_fixed(own) && own.indices.is_empty() <= name.indices.is_empty()
                    || !is_fixed(name) && !own.indices.is_empty())
        })
    }

    fn announce(&mut self, count: Option<Term>, noun: &Token, mention: Mention) {
        let is_word = if noun.is(WORDS) { Some(true) } else { noun.is(NUMBERS).then_some(false) };
        let slot = Slot { name: None, is_word, mention: Some(mention) };
        let width = if noun.is("pairs pair") { 2 } else { 1 };
        self.waiting = self.items.len();
        match count {
            Some(Term::Number(count @ 1..=MOST_SINGLES, 0)) if !noun.is(LETTERS) => {
                (0..count * width)
                    .for_each(|_| self.push(Item::Value(slot.clone(), Certainty::Announced)));
            }
            Some(count) => self.push(Item::Many {
                count,
                first: 1,
                slots: vec![slot; width as usize],
                are_letters: noun.is(LETTERS),
            }),
            None => self.push(Item::Value(slot, Certainty::Announced)),
        }
    }

    /// Gives a new name to a value that waits for one, or else makes a value of it.
    fn declare(&mut self, term: &Term, mention: Mention, certainty: Certainty) {
        let (mut name, run) = match term {
            Term::Run(run) => (run.name.clone(), Some(run)),
            Term::Name(name) => (name.clone(), None),
            Term::Bars(inner) => return self.declare(inner, mention, certainty),
            Term::Tuple(all) | Term::Interval(all) => {
                return all.iter().for_each(|own| self.declare(own, mention, certainty));
            }
            _ => return,
        };
        let is_variable = |index: &&mut String| index.len() == 1 && "ijk".contains(&**index);
        name.indices.iter_mut().filter(is_variable).for_each(|index| *index = ANY.into());
        if self.is_known(&name) && !self.is_naming {
            return;
        }
        let is_index = name.indices.is_empty() && "ij".contains(&name.base);
        let waiting = self.waiting.min(self.items.len());
        for (place, (item, _)) in self.items.iter_mut().enumerate().skip(waiting) {
            let slot = match (&mut *item, run) {
                (Item::Many { slots, first, .. }, _) if !is_index => {
                    *first = run.map_or(*first, |run| run.first);
                    slots.iter_mut().find(|slot| slot.name.is_none())
                }
                (Item::Value(slot, _), Some(Run { count, first, .. })) if slot.name.is_none() => {
                    let slot = Slot { name: Some(name.clone()), ..slot.clone() };
                    let are_letters = slot.is_word == Some(true);
                    *item = Item::Many {
                        count: (**count).clone(),
                        first: *first,
                        slots: vec![slot],
                        are_letters,
                    };
                    self.items.truncate(place + 1);
                    return self.known.push(name);
                }
                (Item::Value(slot, _), None) => Some(slot).filter(|slot| slot.name.is_none()),
                _ => None,
            };
            if let Some(slot) = slot {
                slot.name = Some(name.clone());
                return self.known.push(name);
            }
        }
        if is_index {
            return;
        }
        // "Integers n and m" has as many values as names.
        let like = self.items[waiting..].iter().find_map(|(item, _)| match item {
            Item::Value(slot, _)
                if certainty == Certainty::Likely && slot.mention?.0 == mention.0 =>
            {
                let is_word = slot.is_word.filter(|is_word| self.is_naming || !is_word);
                Some(Slot { is_word, ..slot.clone() })
            }
            _ => None,
        });
        let slot = Slot {
            name: Some(name.clone()),
            ..like.unwrap_or(Slot { mention: Some(mention), ..Slot::default() })
        };
        self.known.push(name);
        self.push(match run {
            Some(run) => Item::Many {
                count: (*run.count).clone(),
                first: run.first,
                slots: vec![slot],
                are_letters: false,
            },
            None => Item::Value(slot, certainty),
        });
    }

    fn repeat(&mut self, count: Term, is_of_blocks: bool) {
        let latest = self.items.iter().rposition(|(item, _)| matches!(item, Item::Repeat { .. }));
        let is_again = latest.is_some_and(|at| {
            matches!(&self.items[at].0, Item::Repeat { count: own, .. } if *own == count)
                && at + 1 == self.items.len()
        });
        if !is_again {
            self.tests.take_if(|tests| *tests == count);
            self.starts_line = true;
            self.push(Item::Repeat { count, is_of_blocks });
            self.waiting = self.items.len();
        }
    }

    /// The count of a repeat that starts at `at`, and where its phrase ends.
    fn repeat_at(&self, tokens: &[Token], at: usize) -> Option<(Term, bool, usize)> {
        let is_known = |count: &Term| {
            count
                .names()
                .iter()
                .all(|name| self.known.iter().any(|own| own.base.eq_ignore_ascii_case(&name.base)))
        };
        let is_after_follow =
            tokens[..at].iter().rev().take(2).any(|token| token.is("follow follows"));
        let any_plural = is_after_follow.then(|| formula::amount(tokens, at)).flatten().filter(
            |(count, end)| {
                !count.is_constant()
                    && quantity(tokens, at).is_none()
                    && tokens.get(*end).is_some_and(|noun| noun.kind == Kind::Word)
            },
        );
        let listed = REPEATS.iter().enumerate().find_map(|(kind, phrase)| {
            let (end, mut amounts) = phrase_at(tokens, at, phrase)?;
            Some((amounts.pop()?, kind == 1, end))
        });
        listed
            .or(any_plural.map(|(count, end)| (count, true, end)))
            .filter(|(count, ..)| is_known(count) && *count != Term::Number(1, 0))
    }

    fn read(&mut self, place: usize, sentence: &Sentence) {
        let tokens = &sentence.tokens[..];
        if sentence.says(OF_A_TEST)
            && let Some(tests) = self.tests.take()
        {
            self.repeat(tests, true);
        }
        let speaks_of_input =
            sentence.has("line lines input follow follows followed") || sentence.says(BARE_LINES);
        let (mut at, mut is_introduced, mut is_explaining, mut has_word) =
            (0, at_start(tokens), false, false);
        let mut announced = None;
        while let Some(token) = tokens.get(at) {
            let certainty = if speaks_of_input && !is_explaining {
                Certainty::Likely
            } else {
                Certainty::Unlikely
            };
            let is_after = |words: &str| at > 0 && tokens[at - 1].is(words);
            let own_line = OWN_LINES.iter().find_map(|phrase| phrase_at(tokens, at, phrase));
            let mut end = at + 1;
            if let Some((count, is_of_blocks, after)) = self.repeat_at(tokens, at) {
                // "Each of these n lines" speaks of a repeat again.
                if !is_after("these those")
                    || !self.items.iter().any(|(item, _)| matches!(item, Item::Repeat { .. }))
                {
                    self.repeat(count, is_of_blocks);
                }
                (end, is_introduced, is_explaining) = (after, true, false);
            } else if let Some((after, _)) = own_line {
                self.starts_line |= !tokens[after..].iter().take(3).any(|token| token.is(EACH))
                    || !self.is_in_lines();
                (end, is_introduced, is_explaining) = (after, true, false);
            } else if let Some((count, noun, after)) =
                quantity(tokens, at).filter(|_| is_introduced)
            {
                // "A string of n letters" is one value.
                let is_measure = has_word && (noun.is(LETTERS) || noun.is("character letter"))
                    || is_after("most least than ith to exceed");
                let is_meant = !is_explaining
                    || is_after("and by")
                        && tokens.get(after).is_some_and(|next| next.kind == Kind::Name);
                let is_old = formula::list(tokens, after).is_some_and(|(all, _)| {
                    all[0].names().first().is_some_and(|name| self.known.contains(name))
                });
                if !is_measure
                    && is_meant
                    && (!is_old
                        || count.is_some() && !is_after("the")
                        || self.is_in_lines() && self.waiting == self.items.len())
                    && (speaks_of_input || self.is_in_lines() || self.items.is_empty())
                {
                    has_word |= noun.is(WORDS);
                    self.announce(count, noun, (place, at));
                    announced = Some(after);
                    is_explaining = false;
                }
                end = after;
            } else if let Some((chains, after)) = formula::chains(tokens, at) {
                for chain in chains {
                    let lists = &chain.lists[usize::from(chain.lists.len() > 2)
                        ..chain.lists.len() - usize::from(chain.lists.len() > 2)];
                    lists
                        .iter()
                        .flatten()
                        .for_each(|term| self.declare(term, (place, at), certainty));
                }
                end = after;
            } else if let Some((terms, after)) =
                formula::list(tokens, at).filter(|_| token.kind == Kind::Name)
            {
                // A name that is used again has a bound of its own.
                let is_bounded = !is_after("length size of")
                    && tokens.get(after).is_some_and(|next| next.is("("))
                    && formula::chains(tokens, after + 1).is_some();
                self.is_naming = announced == Some(at)
                    || is_bounded && announced.is_some() && self.awaits_name();
                if has_word && is_after("length size of") {
                    self.known.extend(terms.iter().flat_map(Term::names).cloned());
                }
                terms.iter().for_each(|term| self.declare(term, (place, at), certainty));
                self.is_naming = false;
                end = after;
            } else if token.kind == Kind::Quoted && token.text.contains(' ') {
                let names = token
                    .text
                    .split(' ')
                    .filter(|name| name.len() == 1 && name.starts_with(char::is_alphabetic));
                names.for_each(|base| {
                    self.declare(
                        &Term::Name(Name { base: base.into(), indices: Vec::new() }),
                        (place, at),
                        Certainty::Unlikely,
                    )
                });
            }
            if token.is("followed") && has_word {
                self.waiting = self.items.len();
            }
            is_introduced |= token.is(INTRODUCING);
            let resumes = token.is("followed") || token.is("contains") && is_after("line");
            is_explaining = is_explaining && !resumes || token.is(EXPLAINING);
            at = end;
        }
        if sentence.says(TESTS)
            && let [(Item::Value(slot, _), _)] = &mut self.items[..]
        {
            let name = slot.name.get_or_insert(Name { base: "t".into(), indices: Vec::new() });
            self.known.push(name.clone());
            self.tests = Some(Term::Name(name.clone()));
        }
    }

    fn awaits_name(&self) -> bool {
        let mut latest = self.items.iter().skip(self.waiting);
        latest.any(|(item, _)| matches!(item, Item::Value(Slot { name: None, .. }, _)))
    }

    /// Whether the latest items lie in a repeat of single lines.
    fn is_in_lines(&self) -> bool {
        let start = self.items.iter().rev().find(|(_, starts_line)| *starts_line);
        matches!(start, Some((Item::Repeat { is_of_blocks: false, .. }, _)))
    }

    pub(super) fn of(sentences: &[Sentence], lists_forms: bool) -> Self {
        let mut prose = Self { lists_forms, ..Self::default() };
        sentences.iter().enumerate().for_each(|(place, sentence)| prose.read(place, sentence));
        if let Some(count) = prose.tests.take().filter(|_| prose.items.len() > 1) {
            prose.items.insert(1, (Item::Repeat { count, is_of_blocks: true }, true));
        }
        prose
    }

    /// What may be done with the item at `at`, each with its cost.
    fn choices(&self, at: usize, has_forms: bool) -> Vec<(Choice, u32)> {
        use Choice::{FormsUntil, Glue, Skip, Take, Unnamed, Until};
        let all = self.items.len();
        match &self.items[at].0 {
            Item::Value(_, Certainty::Unlikely) => vec![(Skip, 0), (Take, 1)],
            Item::Value(Slot { name: Some(_), .. }, Certainty::Announced) => {
                vec![(Take, 0), (Skip, 3)]
            }
            Item::Value(..) => vec![(Take, 0), (Skip, 1)],
            Item::Many { are_letters: true, .. } => vec![(Glue, 0), (Take, 1), (Skip, 1)],
            Item::Many { slots, .. } => {
                vec![(Take, 0), (Glue, 1), (Skip, if slots[0].name.is_some() { 3 } else { 1 })]
            }
            Item::Repeat { count, is_of_blocks } => {
                let next_line = (at + 2..all).find(|&later| self.items[later].1).unwrap_or(all);
                let is_empty = at + 1 == all
                    || self.items[at + 1].1
                        && !is_of_blocks
                        && !matches!(self.items[at + 1].0, Item::Repeat { .. });
                let likeliest = if *is_of_blocks { all } else { next_line };
                // "The input consists of three lines" only says what follows.
                let doubt = u32::from(matches!(count, Term::Number(..=4, _)));
                let mut choices = vec![(Skip, 2 - 2 * doubt)];
                let ends = [next_line, all].into_iter().filter(|_| has_forms);
                choices.extend(
                    ends.map(|end| (FormsUntil(end), doubt + u32::from(!self.lists_forms))),
                );
                choices.extend(
                    (at + 2..=all)
                        .rev()
                        .map(|end| (Until(end), doubt + u32::from(end != likeliest || is_empty))),
                );
                choices
                    .extend((1..=4).map(|width| (Unnamed(width), doubt + 2 - u32::from(is_empty))));
                choices.sort_by_key(|(_, cost)| *cost);
                choices
            }
        }
    }

    fn nodes(
        &self,
        range: std::ops::Range<usize>,
        choices: &[Choice],
        forms: &[Form],
    ) -> Vec<Node> {
        let (mut nodes, mut at) = (Vec::new(), range.start);
        while at < range.end {
            let mut next = at + 1;
            nodes.extend(match (&self.items[at].0, choices[at]) {
                (_, Choice::Skip) => None,
                (Item::Value(slot, _), _) => Some(Node::Value(slot.clone())),
                (Item::Many { count, slots, .. }, Choice::Glue) => {
                    Some(Node::Word(slots[0].clone(), count.clone()))
                }
                (Item::Many { count, first, slots, .. }, _) => {
                    let body = slots.iter().cloned().map(Node::Value).collect();
                    Some(Node::Repeat {
                        count: count.clone(),
                        first: *first,
                        are_lines: false,
                        body,
                    })
                }
                (Item::Repeat { count, .. }, Choice::FormsUntil(end)) => {
                    next = end;
                    Some(Node::Forms(count.clone(), forms.to_vec()))
                }
                (Item::Repeat { count, .. }, choice) => {
                    if let Choice::Until(end) = choice {
                        next = end.min(range.end);
                    }
                    let width = if let Choice::Unnamed(width) = choice { width } else { 0 };
                    let mut body = vec![Node::Value(Slot::default()); width];
                    body.extend(self.nodes(at + 1..next, choices, forms));
                    Some(Node::Repeat { count: count.clone(), first: 1, are_lines: true, body })
                }
            });
            at = next;
        }
        nodes
    }

    /// Offers each outline to `take`, the cheapest first, until that returns something.
    pub(super) fn search<T>(
        &self,
        forms: &[Form],
        mut take: impl FnMut(&[Node]) -> Option<T>,
    ) -> Option<T> {
        let choices =
            (0..self.items.len()).map(|at| self.choices(at, forms.len() > 1)).collect_vec();
        let mut take = |chosen: &[Choice]| take(&self.nodes(0..chosen.len(), chosen, forms));
        (0..=MOST_COST).find_map(|cost| costing(cost, &choices, &mut Vec::new(), &mut take))
    }
}

/// A description may start without a verb: "Two integers a and b."
fn at_start(tokens: &[Token]) -> bool {
    quantity(tokens, 0).is_some()
}

/// Goes through the ways to choose that cost just so much.
fn costing<T>(
    cost: u32,
    all: &[Vec<(Choice, u32)>],
    chosen: &mut Vec<Choice>,
    take: &mut impl FnMut(&[Choice]) -> Option<T>,
) -> Option<T> {
    let Some(own) = all.get(chosen.len()) else { return (cost == 0).then(|| take(chosen))? };
    own.iter().filter(|(_, own)| *own <= cost).find_map(|&(choice, own)| {
        chosen.push(choice);
        let found = costing(cost - own, all, chosen, take);
        chosen.pop();
        found
    })
}
