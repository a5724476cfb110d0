//! Divides tokens into sentences and items of lists, and matches phrases in them.

use super::formula::{self, Term};
use super::sections::QUOTES;
use super::tokens::{Kind, Token};
use crate::model::text;

/// Of a longer sentence, only the start is read.
const MOST_TOKENS: usize = 400;
/// So many tokens may stand in a phrase's gap.
const GAP: usize = 7;

pub(super) struct Sentence {
    pub tokens: Vec<Token>,
    /// As it is shown to people.
    pub text: String,
}

fn sentence(mut tokens: Vec<Token>, source: &str) -> Option<Sentence> {
    tokens.truncate(MOST_TOKENS);
    let span = tokens.first()?.span.start..tokens.last()?.span.end;
    let signs = [
        (r"\leq", " <= "),
        (r"\le ", " <= "),
        (r"\geq", " >= "),
        (r"\neq", " != "),
        (r"\ne ", " != "),
        (r"\times", " * "),
        (r"\,", ""),
        (r"\ldots", "..."),
        (r"\dots", "..."),
        ("$", ""),
    ];
    let shown = signs
        .iter()
        .fold(source[span].replace(QUOTES, "\"").replace("\"\"", "\""), |text, (old, new)| {
            text.replace(old, new)
        });
    let words: Vec<_> = shown.split_whitespace().collect();
    Some(Sentence { tokens, text: text::clipped(words.join(" "), 200) })
}

/// With `is_by_line`, each line is an item, unless the text marks its items.
pub(super) fn sentences(tokens: &[Token], source: &str, is_by_line: bool) -> Vec<Sentence> {
    let is_item = |token: &Token| token.kind == Kind::Break && !token.text.is_empty();
    let is_by_line = is_by_line && !tokens.iter().any(is_item);
    let (mut all, mut own) = (Vec::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let next = tokens.get(at + 1);
        let is_end = match token.kind {
            Kind::Break => {
                is_by_line || is_item(token) || next.is_none_or(|next| next.kind == Kind::Break)
            }
            // A dot with a space before it is one of a grid's characters.
            _ => {
                (token.is(".")
                    || token.is("?") && !is_by_line && at > 0 && tokens[at - 1].kind == Kind::Word)
                    && token.is_joined
                    && next.is_none_or(|next| {
                        !next.is_joined
                            || next.kind == Kind::Break
                            || next.kind == Kind::Word && next.text.starts_with(char::is_uppercase)
                    })
            }
        };
        if is_end {
            all.extend(sentence(std::mem::take(&mut own), source));
        } else if token.kind != Kind::Break {
            own.push(token.clone());
        }
    }
    all.extend(sentence(own, source));
    all
}

/// Where `phrase` ends if it starts at `at`, and its amounts.
///
/// A phrase is words with spaces between them. `a|b` is either word, a `?` after it makes it
/// optional, `#` is an amount, `_` is one word or none, and `~` is a few words of any kind.
pub(super) fn phrase_at(tokens: &[Token], at: usize, phrase: &str) -> Option<(usize, Vec<Term>)> {
    if phrase.is_empty() {
        return Some((at, Vec::new()));
    }
    let (part, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
    match part {
        "#" => {
            let (amount, end) = formula::amount(tokens, at)?;
            let (end, mut amounts) = phrase_at(tokens, end, rest)?;
            amounts.insert(0, amount);
            Some((end, amounts))
        }
        "_" => {
            let is_word = tokens.get(at).is_some_and(|token| token.kind == Kind::Word);
            (at..=at + usize::from(is_word)).find_map(|end| phrase_at(tokens, end, rest))
        }
        "~" => (at..tokens.len().min(at + GAP + 1)).find_map(|end| phrase_at(tokens, end, rest)),
        _ => {
            let words = part.strip_suffix('?');
            let is_there = tokens.get(at).is_some_and(|token| token.is(words.unwrap_or(part)));
            let with = is_there.then(|| phrase_at(tokens, at + 1, rest)).flatten();
            with.or_else(|| words.and_then(|_| phrase_at(tokens, at, rest)))
        }
    }
}

impl Sentence {
    pub(super) fn has(&self, words: &str) -> bool {
        self.tokens.iter().any(|token| token.is(words))
    }

    /// Where `phrase` first starts, and its amounts.
    pub(super) fn find(&self, phrase: &str) -> Option<(usize, Vec<Term>)> {
        (0..self.tokens.len()).find_map(|at| Some((at, phrase_at(&self.tokens, at, phrase)?.1)))
    }

    pub(super) fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.find(phrase).is_some())
    }
}
