//! The lines of a shape's text as tokens, and the pieces that both of its halves use.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::model::text;
use crate::shape::expr::Operator;
use crate::shape::{Expr, Field, FieldId, Misfit, Shape, token};

/// Expressions are trees, so their length bounds the depth of every recursion on them.
const MOST_TOKENS: usize = 200;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"#.*|"(?:[^"\\]|\\.)*"|\d+(?:\.\d+)?(?:e\d+)?|[A-Za-z_]\w*|\.\.\.|[<>!=]=|\S"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// A line that is being read.
pub(super) struct Line<'a> {
    whole: &'a str,
    pub indent: usize,
    /// Each with its offset. The last is empty, and stands for the end of the line.
    tokens: Vec<(&'a str, usize)>,
    pub next: usize,
}

pub(super) fn lines(whole: &str) -> Result<Vec<Line<'_>>, Misfit> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for line in whole.split_inclusive('\n') {
        let found = TOKEN.find_iter(line).map(|token| (token.as_str(), start + token.start()));
        let mut tokens: Vec<_> = found.filter(|(token, _)| !token.starts_with('#')).collect();
        if let Some((_, offset)) = tokens.get(MOST_TOKENS) {
            let message = format!("a line may have {MOST_TOKENS} tokens");
            return Err(Misfit::at(whole.as_bytes(), *offset, message));
        }
        if let Some(&(last, offset)) = tokens.last() {
            tokens.push(("", offset + last.len()));
            let indent = line.len() - line.trim_start().len();
            lines.push(Line { whole, indent, tokens, next: 0 });
        }
        start += line.len();
    }
    Ok(lines)
}

pub(super) fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

impl<'a> Line<'a> {
    pub(super) fn peek(&self) -> &'a str {
        self.tokens[self.next].0
    }

    pub(super) fn has(&self, wanted: &[&str]) -> bool {
        self.tokens.iter().any(|(token, _)| wanted.contains(token))
    }

    /// Takes these tokens, which spaces separate, if they all come next.
    pub(super) fn take(&mut self, words: &str) -> bool {
        let ahead = self.tokens[self.next..].iter().map(|(token, _)| *token);
        let is_next = words.split(' ').eq(ahead.take(words.split(' ').count()));
        self.next += if is_next { words.split(' ').count() } else { 0 };
        is_next
    }

    /// Takes a word that a name or a bar follows. Otherwise it is a name itself.
    pub(super) fn take_before_name(&mut self, word: &str) -> bool {
        let after = self.tokens.get(self.next + 1).map_or("", |(token, _)| token);
        (is_name(after) || after == "|") && self.take(word)
    }

    pub(super) fn error_at(&self, token: usize, message: impl Into<String>) -> Misfit {
        Misfit::at(self.whole.as_bytes(), self.tokens[token].1, message.into())
    }

    /// Fails at a token, unless the condition holds.
    pub(super) fn ensure(&self, holds: bool, token: usize, message: &str) -> Result<(), Misfit> {
        if holds { Ok(()) } else { Err(self.error_at(token, message)) }
    }

    pub(super) fn expected(&self, what: &str) -> Misfit {
        let found = match self.peek() {
            "" => "the end of the line".into(),
            token => format!("`{}`", text::clipped(token, 40)),
        };
        self.error_at(self.next, format!("expected {what}, found {found}"))
    }

    pub(super) fn need(&mut self, words: &str) -> Result<(), Misfit> {
        if self.take(words) { Ok(()) } else { Err(self.expected(&format!("`{words}`"))) }
    }

    pub(super) fn finish(&self) -> Result<(), Misfit> {
        if self.peek().is_empty() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// One or more, with commas between them.
    pub(super) fn several<T>(
        &mut self,
        one: impl Fn(&mut Self) -> Result<T, Misfit>,
    ) -> Result<Vec<T>, Misfit> {
        let mut all = vec![one(self)?];
        while self.take(",") {
            all.push(one(self)?);
        }
        Ok(all)
    }

    pub(super) fn quoted(&mut self) -> Result<Vec<u8>, Misfit> {
        let inner = self.peek().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let mut rest = inner.ok_or_else(|| self.expected("text in double quotes"))?.as_bytes();
        let mut bytes = Vec::new();
        while let [first, after @ ..] = rest {
            let (byte, length) = match (first, after) {
                (b'\\', [b'x', high, low, ..]) => {
                    let digits = (*high as char).to_digit(16).zip((*low as char).to_digit(16));
                    (digits.map(|(high, low)| (high * 16 + low) as u8), 4)
                }
                (b'\\', _) => (after.first().copied().filter(|byte| b"\\\"".contains(byte)), 2),
                _ => (Some(*first), 1),
            };
            bytes.push(byte.ok_or_else(|| self.expected(r#"only the escapes \", \\ and \xNN"#))?);
            rest = &rest[length..];
        }
        self.next += 1;
        Ok(bytes)
    }

    /// In a comparison, a word stands between bars and a number does not.
    pub(super) fn check_bars(&self, shape: &Shape) -> Result<(), Misfit> {
        let mut is_barred = false;
        for (at, (name, _)) in self.tokens.iter().enumerate() {
            is_barred ^= *name == "|";
            let field = shape.fields.iter().find(|field| field.name == *name);
            let message = match field.map(Field::is_word) {
                Some(true) if !is_barred => format!(
                    "`{name}` is a word: its length is `|{name}|`, and its order is told by `is after`"
                ),
                Some(false) if is_barred => format!(
                    "bars give the length of a word: add `{name} is a word`, or give a number's two bounds"
                ),
                _ => continue,
            };
            return Err(self.error_at(at, message));
        }
        Ok(())
    }

    /// A name that the layout has given.
    pub(super) fn field(&mut self, shape: &Shape) -> Result<FieldId, Misfit> {
        let name = self.peek();
        if !is_name(name) {
            return Err(self.expected("a name"));
        }
        let field = shape.fields.iter().position(|field| field.name == name).ok_or_else(|| {
            let hint = text::suggestion(name, shape.fields.iter().map(|field| field.name.as_str()));
            let name = text::clipped(name, 40);
            self.error_at(self.next, format!("no line above has `{name}`{hint}"))
        })?;
        self.next += 1;
        Ok(field)
    }

    pub(super) fn expr(&mut self, shape: &Shape) -> Result<Expr, Misfit> {
        let mut sum = match self.take("-") {
            true => self.product(shape)?.negated(),
            false => self.product(shape)?,
        };
        while let Some(operator) = self.operator([Operator::Add, Operator::Subtract]) {
            sum = sum.joined(operator, self.product(shape)?);
        }
        Ok(sum)
    }

    fn operator(&mut self, known: [Operator; 2]) -> Option<Operator> {
        known.into_iter().find(|operator| self.take(&operator.sign().to_string()))
    }

    fn product(&mut self, shape: &Shape) -> Result<Expr, Misfit> {
        let mut product = self.power(shape)?;
        loop {
            // As in `2n` and `n(n-1)`.
            let (last, offset) = self.tokens[self.next - 1];
            let touches = offset + last.len() == self.tokens[self.next].1
                && (is_name(self.peek()) || self.peek() == "(");
            let stated = self.operator([Operator::Multiply, Operator::Divide]);
            match stated.or(touches.then_some(Operator::Multiply)) {
                Some(operator) => product = product.joined(operator, self.power(shape)?),
                None => return Ok(product),
            }
        }
    }

    fn power(&mut self, shape: &Shape) -> Result<Expr, Misfit> {
        let base = self.atom(shape)?;
        Ok(if self.take("^") { base.joined(Operator::Raise, self.atom(shape)?) } else { base })
    }

    fn atom(&mut self, shape: &Shape) -> Result<Expr, Misfit> {
        if self.take("i") {
            return Ok(Expr::Place);
        }
        if self.take("(") {
            let inner = self.expr(shape)?;
            return self.need(")").map(|()| inner);
        }
        if self.take("|") {
            let field = self.field(shape)?;
            return self.need("|").map(|()| Expr::Field(field));
        }
        for (name, operator) in [("min (", Operator::Min), ("max (", Operator::Max)] {
            let is_field = shape.fields.iter().any(|field| field.name == self.peek());
            if !is_field && self.take(name) {
                let mut all = self.expr(shape)?;
                while self.take(",") {
                    all = all.joined(operator, self.expr(shape)?);
                }
                return self.need(")").map(|()| all);
            }
        }
        if is_name(self.peek()) {
            return self.field(shape).map(Expr::Field);
        }
        let (digits, exponent) = self.peek().split_once('e').unwrap_or((self.peek(), "0"));
        let number = token::number(digits.as_bytes()).and_then(|(digits, decimals)| {
            let scale = 10_i128.checked_pow(exponent.parse().ok()?)?;
            Some(Expr::Number(digits.checked_mul(scale)?, decimals))
        });
        let number =
            number.ok_or_else(|| self.expected("a name, or a number of up to 36 digits"))?;
        self.next += 1;
        Ok(number)
    }
}
