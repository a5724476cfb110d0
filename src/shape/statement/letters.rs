//! Reads lists of letters and of words: "lowercase English letters and `.`", "Red, Green, or Blue".

use std::ops::RangeInclusive;

use super::tokens::{Kind, Token};

const FILLERS: &str = ", : and or only just the an either of both following english latin alphabet case \
    character characters letter letters symbol symbols sign signs bracket brackets from uppercase lowercase set { } {{ }}";
const PLURALS: &str = "letters characters symbols digits english latin lowercase uppercase lower upper small capital zeros zeroes";
const CLASSES: &[(&str, RangeInclusive<u8>)] = &[
    ("lowercase lower small", b'a'..=b'z'),
    ("uppercase upper capital", b'A'..=b'Z'),
    ("digit digits", b'0'..=b'9'),
    ("binary", b'0'..=b'1'),
    ("zeros zeroes", b'0'..=b'0'),
    ("ones", b'1'..=b'1'),
    ("dots periods", b'.'..=b'.'),
    ("spaces", b' '..=b' '),
];

#[derive(Clone, Default)]
pub(super) struct Listing {
    pub items: Vec<String>,
    /// The letters of its classes and ranges.
    pub classes: Vec<u8>,
}

impl Listing {
    /// Unless one of its items is longer than a letter.
    pub(super) fn alphabet(&self) -> Option<Vec<u8>> {
        let letters = self.items.iter().map(|item| <[u8; 1]>::try_from(item.as_bytes()).ok());
        let mut letters = letters.collect::<Option<Vec<_>>>()?.concat();
        // "Lowercase letters a, b and c" are those three.
        let is_narrowed =
            letters.len() > 1 && letters.iter().all(|letter| self.classes.contains(letter));
        letters.extend(self.classes.iter().filter(|_| !is_narrowed));
        letters.sort_unstable();
        letters.dedup();
        Some(letters)
    }
}

pub(super) fn starts_class(tokens: &[Token], at: usize) -> bool {
    let is_of_letters = tokens[at + 1..]
        .iter()
        .take(5)
        .any(|token| token.is("letter letters character characters alphabet"));
    tokens[at].is("lowercase uppercase lower upper small capital") && is_of_letters
        || tokens[at].is("binary")
            && tokens.get(at + 1).is_some_and(|next| next.is("string strings number numbers"))
}

/// The text that stands for itself at `at`, and where it ends. A bare word does only if `takes_words`.
pub(super) fn item(tokens: &[Token], at: usize, takes_words: bool) -> Option<(String, usize)> {
    let (token, next) = (tokens.get(at)?, tokens.get(at + 1));
    let is_last = next.is_none_or(|next| next.is(", or and"));
    match token.kind {
        Kind::Quoted => Some((token.text.clone(), at + 1)),
        Kind::Sign
            if token.is("-")
                && next.is_some_and(|next| next.kind == Kind::Number && next.is_joined) =>
        {
            Some((format!("-{}", next?.text), at + 2))
        }
        Kind::Sign if token.text.len() == 1 && !token.is(", :") => {
            Some((token.text.clone(), at + 1))
        }
        Kind::Number | Kind::Name if token.indices.is_empty() => Some((token.text.clone(), at + 1)),
        Kind::Word if takes_words && is_last && !token.is(FILLERS) => {
            Some((token.text.clone(), at + 1))
        }
        _ => None,
    }
}

/// Where a remark in brackets ends, such as "(land)".
fn remark_end(tokens: &[Token], at: usize) -> Option<usize> {
    let starts = tokens[at].is("(")
        && tokens.get(at + 1).is_some_and(|next| next.is_joined && !next.is(", )"));
    Some(at + 1 + tokens[at..].iter().position(|token| token.is(")")).filter(|_| starts)?)
}

/// The list that starts at `at`, and where its last item ends.
pub(super) fn listing(
    tokens: &[Token],
    mut at: usize,
    takes_words: bool,
) -> Option<(Listing, usize)> {
    let (mut listing, mut end, mut is_separated) = (Listing::default(), None, true);
    while let Some(token) = tokens.get(at) {
        if let Some((_, class)) = CLASSES.iter().find(|(names, _)| token.is(names)) {
            listing.classes.extend(class.clone());
            (at, end) = (at + 1, Some(at + 1));
        } else if token.is(FILLERS) || token.is("a") {
            is_separated = true;
            at += 1;
            end = end.map(|end| if token.is(", : and or the") { end } else { at });
        } else if let Some(after) = remark_end(tokens, at) {
            // It may hold a bound, which is read on its own.
            if tokens[at..after].iter().any(|token| token.is("< <=")) {
                break;
            }
            at = after;
        } else if let Some((first, after)) = item(tokens, at, takes_words) {
            let next = tokens.get(after);
            let is_formula =
                next.is_some_and(|next| next.is("< <= = != * ^") && token.kind != Kind::Quoted);
            let is_count = listing.items.is_empty()
                && token.kind != Kind::Quoted
                && next.is_some_and(|next| next.is(PLURALS));
            let is_subject = next.is_some_and(|next| next.is("is are has"));
            if !is_separated && token.kind != Kind::Quoted || is_formula || is_count || is_subject {
                break;
            }
            let dashes =
                tokens[after..].iter().take_while(|token| token.is("- — ... to through")).count();
            let last = item(tokens, after + dashes, false)
                .filter(|(last, _)| dashes > 0 && first.len() + last.len() == 2 && *last > first);
            match (last, first.as_bytes()) {
                (Some((last, after)), [start]) => {
                    listing.items.extend(
                        (*start..=last.as_bytes()[0]).map(|letter| char::from(letter).to_string()),
                    );
                    at = after;
                }
                (_, [start, b'-', last]) if start < last => {
                    listing
                        .items
                        .extend((*start..=*last).map(|letter| char::from(letter).to_string()));
                    at = after;
                }
                _ => {
                    listing.items.push(first);
                    at = after;
                }
            }
            (end, is_separated) = (Some(at), false);
        } else {
            break;
        }
    }
    Some((listing, end?))
}
