//! Reads a shape's text, and of that the half above `where`: lines, and what repeats.

use std::iter::Peekable;
use std::str::FromStr;

use super::lexer::{self, Line};
use crate::shape::{Expr, Length, ListId, Misfit, Part, ROOT, Shape, token};

const MOST_FIELDS: usize = 500;
const MOST_DEPTH: usize = 12;
/// A row's form is held in a byte.
const MOST_FORMS: usize = 200;
pub(in crate::shape) const RESERVED: &[&str] =
    &["i", "lines", "line", "times", "until", "where", "is", "are", "has", "have"];

type Lines<'a> = Peekable<std::vec::IntoIter<Line<'a>>>;

impl FromStr for Shape {
    type Err = Misfit;

    fn from_str(text: &str) -> Result<Self, Misfit> {
        let (mut shape, mut layout) = (Self::empty(), lexer::lines(text)?);
        let middle = layout.iter().position(|line| line.peek() == "where").unwrap_or(layout.len());
        let facts = layout.split_off(middle);
        let Some(indent) = layout.first().map(|line| line.indent) else {
            let message = "expected the lines of an input, such as `n` and `a[n]`";
            return Err(Misfit::at(text.as_bytes(), 0, message.into()));
        };
        let mut layout = layout.into_iter().peekable();
        shape.read_block(&mut layout, ROOT, indent)?;
        if let Some(line) = layout.next() {
            return Err(line.error_at(0, "it is indented less than the first line"));
        }
        shape.read_facts(facts)?;
        Ok(shape)
    }
}

impl Shape {
    fn read_block(&mut self, lines: &mut Lines, list: ListId, indent: usize) -> Result<(), Misfit> {
        while let Some(mut line) = lines.next_if(|line| line.indent >= indent) {
            line.ensure(line.indent == indent, 0, "it is indented, but no line above ends in `:`")?;
            let too_deep = format!("blocks may be nested {MOST_DEPTH} deep");
            line.ensure(self.lineage(list).count() - 1 <= MOST_DEPTH, 0, &too_deep)?;
            if line.has(&[":", "lines", "times", "until"]) {
                self.read_repeat(line, lines, list)?;
            } else {
                self.read_line(&mut line, list)?;
            }
        }
        Ok(())
    }

    fn read_repeat(
        &mut self,
        mut head: Line,
        lines: &mut Lines,
        parent: ListId,
    ) -> Result<(), Misfit> {
        let length = if head.take("until the end") {
            Length::ToTheEnd
        } else if head.take("until") {
            Length::Until(token::tokens(&head.quoted()?).map(Into::into).collect())
        } else {
            let count = self.read_count(&mut head, parent)?;
            if !["lines", "line", "times"].iter().any(|word| head.take(word)) {
                return Err(head.expected("`lines` or `times`"));
            }
            Length::Counted(count)
        };
        let (list, has_forms) = (self.add_list(parent, length), head.take(", each one of"));
        head.need(":")?;
        if !has_forms && !head.peek().is_empty() {
            return self.read_line(&mut head, list);
        }
        head.finish()?;
        let indent = lines.peek().map(|line| line.indent).filter(|indent| *indent > head.indent);
        let indent = indent
            .ok_or_else(|| head.error_at(head.next, "expected indented lines below this one"))?;
        if !has_forms {
            return self.read_block(lines, list, indent);
        }
        self.lists[list].forms.clear();
        while let Some(mut line) = lines.next_if(|line| line.indent >= indent) {
            self.lists[list].forms.push(Vec::new());
            self.read_line(&mut line, list)?;
            let [earlier @ .., new] = &self.lists[list].forms[..] else { continue };
            let has_key =
                matches!(new[0], Part::Literal(_)) && earlier.iter().all(|form| form[0] != new[0]);
            line.ensure(has_key, 0, "expected a first word of its own, in double quotes")?;
            let too_many = format!("there may be {MOST_FORMS} kinds of line");
            line.ensure(earlier.len() < MOST_FORMS, 0, &too_many)?;
        }
        Ok(())
    }

    fn read_count(&self, line: &mut Line, list: ListId) -> Result<Expr, Misfit> {
        let start = line.next;
        let count = line.expr(self)?;
        let here = (list, self.lists[list].forms.len() - 1);
        if let Some(&field) = count.fields().iter().find(|&&field| !self.sees(here, field)) {
            let name = &self.fields[field].name;
            let message = format!("`{name}` has many values here, or none, so it is no count");
            return Err(line.error_at(start, message));
        }
        Ok(count)
    }

    fn read_line(&mut self, line: &mut Line, list: ListId) -> Result<(), Misfit> {
        let is_fact = line.has(&["<", "<=", "=", ">", ">=", "!=", "is", "are", "has", "have"]);
        line.ensure(!is_fact, 0, "this is a fact, so it belongs below a line `where`")?;
        let mut open: Option<ListId> = None;
        while !line.take("empty line") && !line.peek().is_empty() {
            let start = line.next;
            let inner = self.read_item(line, list)?;
            match open.map(|open| &mut self.lists[open].length) {
                Some(Length::RestOfLine(after)) if inner.is_none() => *after += 1,
                Some(_) => return Err(line.error_at(start, "no list can follow `...` on its line")),
                None => open = inner.filter(|&own| self.lists[own].length == Length::RestOfLine(0)),
            }
        }
        self.add_part(list, Part::LineEnd);
        line.finish()
    }

    /// `a`, `"word"`, `a[n]`, `(x y)[n]` or `a...`. Returns the list, if it is one.
    fn read_item(&mut self, line: &mut Line, list: ListId) -> Result<Option<ListId>, Misfit> {
        let (is_group, start) = (line.take("("), line.next);
        let mut tokens = 0;
        while tokens == 0 || is_group && !line.take(")") {
            if !lexer::is_name(line.peek()) && !line.peek().starts_with('"') {
                return Err(line.expected("a name, or a word in double quotes"));
            }
            line.next += 1;
            tokens += 1;
        }
        let length = if line.take("[") {
            let count = self.read_count(line, list)?;
            line.need("]").map(|()| Some(Length::Counted(count)))?
        } else {
            line.take("...").then_some(Length::RestOfLine(0))
        };
        let inner = length.map(|length| self.add_list(list, length));
        let end = std::mem::replace(&mut line.next, start);
        (0..tokens).try_for_each(|_| self.read_token(line, inner.unwrap_or(list)))?;
        let is_bare = is_group && inner.is_none();
        line.ensure(!is_bare, end, "expected `[n]` or `...` after the bracket")?;
        line.next = end;
        Ok(inner)
    }

    fn read_token(&mut self, line: &mut Line, list: ListId) -> Result<(), Misfit> {
        let (name, at) = (line.peek(), line.next);
        if name.starts_with('"') {
            let word = line.quoted()?;
            let is_token = !word.is_empty() && !word.iter().any(u8::is_ascii_whitespace);
            self.add_part(list, Part::Literal(word.into()));
            return line.ensure(is_token, at, "expected one word between the quotes");
        }
        let is_free = self.fields.iter().all(|field| field.name != name);
        line.ensure(is_free, at, &format!("`{name}` already names another value"))?;
        line.ensure(!RESERVED.contains(&name), at, &format!("`{name}` cannot be a name"))?;
        line.next += 1;
        let field = self.add_field(list, name.into());
        line.ensure(field < MOST_FIELDS, at, &format!("a shape may have {MOST_FIELDS} names"))
    }
}
