//! A statement's text as words, names, numbers and signs, with LaTeX's commands resolved.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex_lite::Regex;

use super::sections::QUOTES;
use crate::model::text::is_among;

/// Each sign, and its other spellings.
const SIGNS: &[(&str, &str)] = &[
    ("<=", r"\le \leq \leqslant \leqq ≤ ≦ ⩽"),
    (">=", r"\ge \geq \geqslant \geqq ≥ ≧ ⩾"),
    ("!=", r"\ne \neq \not= ≠ <>"),
    ("<", r"\lt"),
    (">", r"\gt"),
    ("=", "=="),
    ("*", r"\times \cdot \ast × · ⋅ ∗"),
    ("-", "− –"),
    ("—", "-- ---"),
    ("...", r"\dots \ldots \cdots \vdots \dotsc \dotsb \ddots … ⋯ ⋮"),
    ("|", r"\lvert \rvert \vert \mid ∣"),
    ("{{", r"\{ \lbrace"),
    ("}}", r"\} \rbrace"),
    ("(", r"\lfloor ⌊"),
    (")", r"\rfloor ⌋"),
    ("∈", r"\in"),
    ("∉", r"\notin"),
    ("∑", r"\sum"),
    ("frac", r"\frac \dfrac \tfrac"),
    ("#", r"\#"),
    ("%", r"\%"),
    ("_", r"\_"),
];
/// They only change how a formula looks.
const SILENT: &str = r"\left \right \displaystyle \limits \, \; \: \! \quad \qquad \big \Big \noindent \bf \it \rm \em \mathbf \mathit \textbf \textit \emph \underline";
/// Their argument is words.
const TEXTS: &str = r"\text \textrm \mathrm \operatorname \mbox \mathop";
const LETTERS: &str =
    r"\ell \alpha \beta \gamma \delta \lambda \mu \theta \sigma \tau \rho \phi \omega";
/// Short words that stand beside formulas, and are no names.
const COMMON: &str = "an as at be by if in is it no of on or so to and are for has let the all any not one two min max sum mod that then with each";
pub(super) const RELATIONS: &str = "< <= = >= > != ∈ ∉";

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"\d{1,3}(?:(?: ?\\[,; ] ?|\{,\}|[,~\u{2009}\u{a0}])\d{3}\b)+|\d{1,3}(?: 000\b)+|\d+(?:\.\d+)?(?:e\d+\b)?";
    let command = r"\\not ?=|\\not ?\\in\b|\\[lcv]?dots[cb]?|\\[A-Za-z]+|\\.";
    let signs = r"\.\.\.|---?|[<>!=]=|<>|\n[ \t]*(?:[-*•][ \t])?";
    Regex::new(&format!(r"{number}|{command}|{signs}|[A-Za-z]+|[^ \t]"))
        .expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Word,
    Name,
    Number,
    Sign,
    Quoted,
    /// The end of a line. Its text is `-` if the next one starts an item of a list.
    Break,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Token {
    pub kind: Kind,
    pub text: String,
    /// A name's indices, each without spaces.
    pub indices: Vec<String>,
    /// No space stands before it.
    pub is_joined: bool,
    /// Which formula of the text it is in, if any.
    pub formula: Option<usize>,
    pub span: Range<usize>,
}

impl Token {
    /// Whether it is one of these signs or words, in any letter case. Spaces or bars separate them.
    pub(super) fn is(&self, known: &str) -> bool {
        let mut known = known.split(|c| c == ' ' || c == '|' && known != "|");
        matches!(self.kind, Kind::Word | Kind::Sign | Kind::Number)
            && known.any(|own| own.eq_ignore_ascii_case(&self.text))
    }
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    tokens: Vec<Token>,
    formula: Option<usize>,
    /// Where the argument of a command that holds words ends.
    text_end: usize,
    is_joined: bool,
}

/// The length of the group that `text` starts with, brackets included.
fn group_length(text: &str, [open, close]: [char; 2]) -> Option<usize> {
    let mut depth = 0;
    let is_end = |&(_, c): &(usize, char)| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    };
    let (at, _) = text.char_indices().take(400).find(is_end).filter(|_| text.starts_with(open))?;
    Some(at + 1)
}

/// Divides `i, j` and `ij`, but not `i,C_{j,k}` twice.
fn indices_in(text: &str) -> Vec<String> {
    let text: String = text.chars().filter(|c| !c.is_whitespace() && *c != '$').collect();
    if text.len() == 2 && text.chars().all(|c| "ijk".contains(c)) {
        return text.chars().map(String::from).collect();
    }
    let mut depth = 0;
    let is_cut = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    text.split(is_cut).map(|index| index.trim_start_matches('\\').to_owned()).collect()
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn push(&mut self, kind: Kind, text: impl Into<String>, start: usize) {
        let (is_joined, formula) = (std::mem::replace(&mut self.is_joined, true), self.formula);
        self.tokens.push(Token {
            kind,
            text: text.into(),
            indices: Vec::new(),
            is_joined,
            formula,
            span: start..self.at,
        });
    }

    fn take_indices(&mut self) -> Vec<String> {
        let mut all = Vec::new();
        loop {
            let after = self
                .rest()
                .trim_start_matches([' ', '\\'])
                .strip_prefix('_')
                .map(|rest| rest.trim_start_matches(' '));
            let (rest, brackets) =
                after.map_or((self.rest(), ['[', ']']), |rest| (rest, ['{', '}']));
            let is_like = |c: char| {
                c.is_ascii_alphanumeric()
                    && c.is_ascii_digit() == rest.starts_with(|c: char| c.is_ascii_digit())
            };
            let bare = rest.len() - rest.trim_start_matches(is_like).len();
            let (index, length) = match group_length(rest, brackets) {
                Some(length) => (&rest[1..length - 1], length),
                None if after.is_none() || bare == 0 => return all,
                None if self.formula.is_some() => (&rest[..1], 1),
                None => (&rest[..bare], bare),
            };
            all.extend(indices_in(index));
            self.at = self.text.len() - rest.len() + length;
        }
    }

    fn word(&mut self, word: &str, start: usize) {
        let is_math = self.formula.is_some() && self.at > self.text_end;
        let is_primed = (word.len() == 1 || is_math)
            && self.rest().starts_with('\'')
            && !self.rest()[1..].starts_with(char::is_alphabetic);
        self.at += usize::from(is_primed);
        let indices = self.take_indices();
        let is_name =
            is_math && !is_among("min max mod", word) || !indices.is_empty() || word.len() == 1;
        self.push(
            if is_name { Kind::Name } else { Kind::Word },
            format!("{word}{}", if is_primed { "'" } else { "" }),
            start,
        );
        self.tokens.last_mut().into_iter().for_each(|token| token.indices.clone_from(&indices));
    }

    fn quoted(&mut self, start: usize) {
        let Some(length) = group_length(&self.text[start..], QUOTES) else { return };
        let inner = self.text[start..start + length].replace(QUOTES, "");
        let is_formula = inner.len() > 3
            && (inner.contains(['≤', '<', '^']) && inner.contains(|c: char| c.is_ascii_digit())
                || inner.contains("\\le"));
        if is_formula {
            self.formula = Some(start);
            return;
        }
        self.at = start + length;
        let inner = if inner.len() > 1 { inner.replace(['\\', '$', '{', '}'], "") } else { inner };
        self.push(Kind::Quoted, inner, start);
    }

    fn command(&mut self, command: &str, start: usize) {
        match group_length(self.rest(), ['{', '}']) {
            Some(length) if is_among(TEXTS, command) => {
                let inner = &self.rest()[1..length - 1];
                if inner.chars().all(|c| c.is_ascii_alphabetic()) && !inner.is_empty() {
                    (self.at, self.text_end) = (self.at + length, self.at + length);
                    self.word(inner, start);
                } else {
                    self.text_end = self.at + length;
                }
            }
            _ if command == r"\ell" => self.word("l", start),
            _ if is_among(LETTERS, command) => self.word(&command[1..], start),
            _ if is_among(SILENT, command) || command.len() == 2 => {
                self.is_joined &= command.len() > 2
            }
            _ => self.push(Kind::Word, &command[1..], start),
        }
    }

    fn piece(&mut self, piece: &str, start: usize) {
        let spelling = piece.replace(' ', "").replace(r"\not\in", r"\notin");
        let sign = SIGNS.iter().find(|(_, spellings)| is_among(spellings, &spelling));
        match piece.chars().next().unwrap_or_default() {
            _ if sign.is_some() => self.push(Kind::Sign, sign.map_or("", |(sign, _)| sign), start),
            '$' => self.formula = self.formula.xor(Some(start)),
            '\\' if is_among(r"\( \[", piece) => self.formula = Some(start),
            '\\' if is_among(r"\) \]", piece) => self.formula = None,
            '\\' => self.command(piece, start),
            '\n' => {
                // A formula that is left open ends with its paragraph.
                self.formula = self.formula.filter(|_| !self.rest().starts_with('\n'));
                self.push(Kind::Break, piece.trim().replace(['*', '•'], "-"), start);
                self.is_joined = false;
            }
            '0'..='9' => self.push(
                Kind::Number,
                piece.replace(|c: char| !c.is_ascii_digit() && c != '.' && c != 'e', ""),
                start,
            ),
            'a'..='z' | 'A'..='Z' => self.word(piece, start),
            first if first == QUOTES[0] => self.quoted(start),
            first if first == QUOTES[1] => self.formula = None,
            first if first.is_whitespace() || "~\u{200b}".contains(first) => self.is_joined = false,
            _ => self.push(Kind::Sign, piece, start),
        }
    }
}

/// Joins `non-negative` and `i-th` into one word each.
fn join_hyphens(tokens: Vec<Token>) -> Vec<Token> {
    let mut all: Vec<Token> = Vec::new();
    for token in tokens {
        let is_ending = token.kind == Kind::Word && token.is_joined;
        let parts = match &all[..] {
            [.., first, dash]
                if is_ending && dash.is("- '") && dash.is_joined && first.kind != Kind::Sign =>
            {
                2
            }
            [.., first] if is_ending && token.is("th") && first.kind != Kind::Sign => 1,
            [.., first, mark]
                if token.text == "s"
                    && token.is_joined
                    && mark.is("' ’")
                    && first.kind != Kind::Sign =>
            {
                2
            }
            _ => 0,
        };
        let Some(first) = all.drain(all.len() - parts..).next() else {
            all.push(token);
            continue;
        };
        let text = if token.is("th") { "ith".into() } else { first.text + &token.text };
        all.push(Token {
            kind: Kind::Word,
            text,
            indices: Vec::new(),
            span: first.span.start..token.span.end,
            ..first
        });
    }
    all
}

/// The tokens of a text, of which only those in formulas and with indices are known to be names.
pub(super) fn lexed(text: &str) -> Vec<Token> {
    let mut lexer =
        Lexer { text, at: 0, tokens: Vec::new(), formula: None, text_end: 0, is_joined: false };
    while let Some(piece) = PIECE.find_at(text, lexer.at) {
        lexer.is_joined &= piece.start() == lexer.at;
        lexer.at = piece.end();
        lexer.piece(piece.as_str(), piece.start());
    }
    join_hyphens(lexer.tokens)
}

/// Tells names from words in a statement that does not mark its formulas.
pub(super) struct Vocabulary {
    /// What stands beside the sign of a comparison.
    compared: HashSet<String>,
    /// No index is marked, so `ai` and `a1` have one.
    is_flattened: bool,
    marks_formulas: bool,
}

impl Vocabulary {
    pub(super) fn of(text: &str) -> Self {
        let mut compared = HashSet::new();
        for (one, next) in lexed(text).iter().tuple_windows() {
            let beside = [(one, next), (next, one)]
                .into_iter()
                .filter(|(_, sign)| sign.is("< <= >= > != *"));
            let names = beside
                .map(|(name, _)| name)
                .filter(|name| matches!(name.kind, Kind::Word | Kind::Name));
            compared.extend(names.filter(|name| !name.is(COMMON)).map(|name| name.text.clone()));
        }
        Self {
            compared,
            is_flattened: !text.contains(['_', '$']),
            marks_formulas: text.contains('$'),
        }
    }

    /// The last of `before` gets `token` as its index, or `token` is divided into a name and an index.
    fn unflatten(&self, before: &mut [Token], token: &mut Token) -> bool {
        if let [.., name] = before
            && (name.kind, token.kind, token.is_joined) == (Kind::Name, Kind::Number, true)
        {
            name.indices.push(token.text.clone());
            return true;
        }
        let ends_run = before.iter().rev().take(2).any(|token| token.is("..."));
        let is_indexed = token.kind == Kind::Word
            && (1..=3).contains(&token.text.len())
            && (ends_run && token.text.len() == 2
                || token.text[1..].chars().all(|c| "ijk".contains(c)) && !token.is(COMMON));
        if is_indexed {
            (token.kind, token.indices) =
                (Kind::Name, token.text.split_off(1).chars().map(String::from).collect());
        }
        false
    }

    pub(super) fn tokens(&self, text: &str) -> Vec<Token> {
        let (mut all, mut rest) = (Vec::<Token>::new(), lexed(text).into_iter().peekable());
        while let Some(mut token) = rest.next() {
            if self.is_flattened && self.unflatten(&mut all, &mut token) {
                continue;
            }
            let is_bare = token.formula.is_none() && token.indices.is_empty();
            let is_article = |next: &Token| match next.kind {
                Kind::Word => !next.is("and or is are lines integers numbers"),
                Kind::Name | Kind::Quoted => self.marks_formulas,
                Kind::Break => self.marks_formulas && next.text.is_empty(),
                _ => false,
            };
            token.kind = match token.kind {
                Kind::Name
                    if is_bare
                        && is_among("a A I", &token.text)
                        && rest.peek().is_some_and(is_article) =>
                {
                    Kind::Word
                }
                Kind::Word | Kind::Quoted
                    if !self.marks_formulas
                        && token.text.len() <= 4
                        && self.compared.contains(&token.text) =>
                {
                    Kind::Name
                }
                kind => kind,
            };
            all.push(token);
        }
        all
    }
}
