//! Reads an input by a shape. Any white space separates tokens, but lines must break where it says.

use std::fmt;

use bstr::ByteSlice;

use super::data::{Data, Value};
use super::expr::{Scope, rescaled};
use super::{Field, FieldId, Kind, Length, ListId, Part, ROOT, Shape, token};
use crate::model::text;

/// Where a text departs from a shape or from the grammar of shapes, and how.
#[derive(Debug, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub(crate) struct Misfit {
    line: usize,
    column: usize,
    message: String,
}

impl Misfit {
    pub(super) fn at(text: &[u8], offset: usize, message: String) -> Self {
        let before = &text[..offset];
        let line_start = before.rfind_byte(b'\n').map_or(0, |at| at + 1);
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        Self { line, column: 1 + before[line_start..].chars().count(), message }
    }

    /// What is wrong, without where.
    pub(crate) fn cause(&self) -> &str {
        &self.message
    }
}

/// Takes what is read.
pub(super) trait Sink {
    fn row(&mut self, _list: ListId, _form: usize) {}
    /// An error is what was expected instead.
    fn token(&mut self, field: FieldId, token: &[u8], offset: usize) -> Result<(), String>;
}

struct Reader<'a, S> {
    shape: &'a Shape,
    text: &'a [u8],
    at: usize,
    /// Only white space follows.
    end: usize,
    /// The last token of each field.
    latest: Vec<&'a [u8]>,
    /// How many more rows may be empty. A count must not make them without end.
    empty_rows: usize,
    sink: &'a mut S,
}

/// What a count sees while an input is being read.
struct Latest<'a> {
    shape: &'a Shape,
    tokens: &'a [&'a [u8]],
    place: usize,
}

impl Scope for Latest<'_> {
    fn value(&self, field: FieldId) -> (i128, u32) {
        if self.shape.fields[field].is_word() {
            return (self.tokens[field].len() as i128, 0);
        }
        token::number(self.tokens[field]).unwrap_or((-1, 0))
    }

    fn place(&self) -> usize {
        self.place
    }
}

impl<'a, S: Sink> Reader<'a, S> {
    fn rest_of_line(&self) -> &'a [u8] {
        let rest = &self.text[self.at..];
        &rest[..rest.find_byte(b'\n').unwrap_or(rest.len())]
    }

    /// The next token of this line, without taking it. It is empty if there is none.
    fn peek(&mut self) -> &'a [u8] {
        let is_gap = |byte: &&u8| byte.is_ascii_whitespace() && **byte != b'\n';
        self.at += self.text[self.at..].iter().take_while(is_gap).count();
        let rest = &self.text[self.at..];
        &rest[..rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len())]
    }

    fn expected(&mut self, what: impl fmt::Display) -> Misfit {
        let found = match self.peek() {
            [] if self.at >= self.text.len() => "the end of the input".into(),
            [] => "the end of the line".into(),
            token => format!("`{}`", text::clipped(token, 40)),
        };
        Misfit::at(self.text, self.at, format!("expected {what}, found {found}"))
    }

    fn read_field(&mut self, field: FieldId) -> Result<(), Misfit> {
        let known = &self.shape.fields[field];
        let token = match known.is_rest_of_line() {
            true if self.at == 0 || self.text[self.at - 1] == b'\n' => self.rest_of_line(),
            true => {
                self.peek();
                self.rest_of_line()
            }
            false => self.peek(),
        };
        if token.is_empty() {
            return Err(self.expected(&known.name));
        }
        self.sink.token(field, token, self.at).map_err(|what| self.expected(what))?;
        self.latest[field] = token;
        self.at += token.len();
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), Misfit> {
        if !self.peek().is_empty() {
            return Err(self.expected("the end of the line"));
        }
        self.at = self.text.len().min(self.at + 1);
        Ok(())
    }

    fn choose_form(&mut self, list: ListId) -> Result<usize, Misfit> {
        let forms = &self.shape.lists[list].forms;
        if forms.len() == 1 {
            return Ok(0);
        }
        let keys = forms.iter().map(|form| match form.first() {
            Some(Part::Literal(key)) => &key[..],
            _ => &[],
        });
        let first = self.peek();
        keys.clone().position(|key| key == first).ok_or_else(|| {
            let keys: Vec<_> = keys.map(|key| format!("`{}`", text::visible(key))).collect();
            self.expected(keys.join(" or "))
        })
    }

    fn read_row(&mut self, list: ListId, place: usize) -> Result<(), Misfit> {
        let (form, start) = (self.choose_form(list)?, self.at);
        self.sink.row(list, form);
        for part in &self.shape.lists[list].forms[form] {
            match part {
                Part::Field(field) => self.read_field(*field)?,
                Part::Literal(word) if self.peek() == &word[..] => self.at += word.len(),
                Part::Literal(word) => {
                    return Err(self.expected(format!("`{}`", text::visible(word))));
                }
                Part::List(inner) => self.read_list(*inner, place)?,
                Part::LineEnd => self.end_line()?,
            }
        }
        if self.at == start {
            self.empty_rows =
                self.empty_rows.checked_sub(1).ok_or_else(|| self.expected("more"))?;
        }
        Ok(())
    }

    /// How many rows it has, if that can be told before they are read.
    fn length(&self, list: ListId, outer_place: usize) -> Result<Option<i128>, Misfit> {
        let known = &self.shape.lists[list];
        match &known.length {
            Length::Counted(count) => {
                let latest = Latest { shape: self.shape, tokens: &self.latest, place: outer_place };
                let length = count.value(&latest, 0);
                if length < 0 {
                    let message = format!("{} is no count", count.text(&self.shape.fields));
                    return Err(Misfit::at(self.text, self.at, message));
                }
                Ok(Some(length))
            }
            Length::RestOfLine(after) => {
                let tokens = token::tokens(self.rest_of_line()).count().saturating_sub(*after);
                Ok(Some(tokens.div_ceil(known.forms[0].len()) as i128))
            }
            Length::ToTheEnd | Length::Until(_) => Ok(None),
        }
    }

    /// Whether a list without a count ends here. Its last line is taken.
    fn leaves(&mut self, list: ListId) -> Result<bool, Misfit> {
        let Length::Until(last) = &self.shape.lists[list].length else {
            return Ok(self.at >= self.end);
        };
        if token::tokens(self.rest_of_line()).eq(last.iter().map(|word| &word[..])) {
            self.at += self.rest_of_line().len();
            return self.end_line().map(|()| true);
        }
        if self.at >= self.end {
            return Err(self.expected(format!("`{}`", text::visible(last.join(&b' ')))));
        }
        Ok(false)
    }

    fn read_list(&mut self, list: ListId, outer_place: usize) -> Result<(), Misfit> {
        let length = self.length(list, outer_place)?;
        for place in 1.. {
            let is_over = match length {
                Some(length) => place as i128 > length,
                None => self.leaves(list)?,
            };
            if is_over {
                break;
            }
            self.read_row(list, place)?;
        }
        Ok(())
    }
}

struct Collector<'a> {
    shape: &'a Shape,
    data: Data,
}

impl Sink for Collector<'_> {
    fn row(&mut self, list: ListId, form: usize) {
        self.data.add_row(self.shape, list, form);
    }

    fn token(&mut self, field: FieldId, token: &[u8], _: usize) -> Result<(), String> {
        let Field { name, kind, list, .. } = &self.shape.fields[field];
        let value = match kind {
            Kind::Number { decimals } => match token::number(token) {
                Some((digits, places)) if decimals.contains(&places) => {
                    Value::Number(rescaled(digits, places, *decimals.end()))
                }
                _ if *kind == Kind::WHOLE => return Err(format!("the whole number {name}")),
                _ => return Err(format!("{name} with {}", super::text::decimals(decimals))),
            },
            Kind::Word { alphabet: Some(letters) }
                if token.iter().any(|byte| letters.binary_search(byte).is_err()) =>
            {
                return Err(format!("{name}, made of {}", super::text::alphabet(letters)));
            }
            Kind::Word { .. } => Value::Word(token.into()),
        };
        let row = self.data.rows(*list) - 1;
        self.data.columns[field][row] = value;
        Ok(())
    }
}

/// Finds the offset of one value.
struct Finder {
    list: ListId,
    field: FieldId,
    rows_left: isize,
    offset: Option<usize>,
}

impl Sink for Finder {
    fn row(&mut self, list: ListId, _: usize) {
        self.rows_left -= isize::from(list == self.list);
    }

    fn token(&mut self, field: FieldId, _: &[u8], offset: usize) -> Result<(), String> {
        if field == self.field && self.rows_left == 0 {
            self.offset = Some(offset);
        }
        Ok(())
    }
}

impl Shape {
    pub(super) fn walk(&self, text: &[u8], sink: &mut impl Sink) -> Result<(), Misfit> {
        let (end, latest) = (text.trim_ascii_end().len(), vec![&[][..]; self.fields.len()]);
        let empty_rows = text.len() + 1000;
        let mut reader = Reader { shape: self, text, at: 0, end, latest, empty_rows, sink };
        reader.read_row(ROOT, 1)?;
        if reader.at < end {
            reader.at = end - text[reader.at..end].trim_ascii_start().len();
            return Err(reader.expected("the end of the input"));
        }
        Ok(())
    }

    /// Reads it without checking the facts.
    pub(super) fn tabulate(&self, text: &[u8]) -> Result<Data, Misfit> {
        let mut collector = Collector { shape: self, data: Data::new(self) };
        self.walk(text, &mut collector).map(|()| collector.data)
    }

    /// Whether it has the lines and the kinds of value, whatever the facts say.
    pub(crate) fn lays_out(&self, text: &[u8]) -> bool {
        self.tabulate(text).is_ok()
    }

    pub(crate) fn read(&self, text: &[u8]) -> Result<Data, Misfit> {
        let data = self.tabulate(text)?;
        for fact in &self.facts {
            let Some(row) = self.breach(&data, fact) else { continue };
            let (field, list) = (fact.field(), self.list_of(fact.field()));
            let mut finder = Finder { list, field, rows_left: row as isize + 1, offset: None };
            self.walk(text, &mut finder)?;
            let message = format!("`{}` does not hold", self.fact_text(fact));
            return Err(Misfit::at(text, finder.offset.unwrap_or(0), message));
        }
        Ok(data)
    }
}
