//! Reads the half of a shape's text below `where`.

use super::lexer::{self, Line};
use super::{AMOUNTS, PROPERTIES, letters_of};
use crate::model::text;
use crate::shape::fact::{Bound, Origin};
use crate::shape::{Expr, Fact, FieldId, Kind, Misfit, Rule, Shape, Word, token};

const VERBS: &[&str] = &["is", "are", "has", "have"];

fn letter(line: &mut Line) -> Result<u8, Misfit> {
    match line.quoted()?[..] {
        [only] => Ok(only),
        _ => Err(line.error_at(line.next - 1, "expected one character between the quotes")),
    }
}

fn words(line: &mut Line) -> Result<Vec<Word>, Misfit> {
    let mut words = vec![line.quoted()?.into()];
    while line.take(",") || line.peek().starts_with('"') {
        words.push(line.quoted()?.into());
    }
    Ok(words)
}

fn decimals(line: &mut Line) -> Result<u32, Misfit> {
    let count = line.peek().parse().ok().filter(|count| *count <= token::MOST_DECIMALS);
    let what = format!("`one`, `a border of`, or up to {} decimals", token::MOST_DECIMALS);
    let count = count.ok_or_else(|| line.expected(&what))?;
    line.next += 1;
    Ok(count)
}

/// The name after `in group`.
fn group_name(line: &mut Line) -> Result<String, Misfit> {
    let name = match line.peek() {
        "" | ":" => return Err(line.expected("the name of a group")),
        quoted if quoted.starts_with('"') => String::from_utf8_lossy(&line.quoted()?).into_owned(),
        bare => {
            line.next += 1;
            bare.to_owned()
        }
    };
    line.take(":");
    Ok(name)
}

impl Shape {
    /// Adds the facts of `lines`. Those after a line `in group NAME` go to that group.
    pub(super) fn read_facts(&mut self, mut lines: Vec<Line>) -> Result<(), Misfit> {
        let (mut origins, mut starts) = (Vec::new(), Vec::new());
        for (place, line) in lines.iter_mut().enumerate() {
            if line.take("where") {
                line.take(":");
            }
            if line.take("in group") {
                starts.push((group_name(line)?, self.facts.len()));
            }
            if line.has(VERBS) {
                let fields = self.fields.clone();
                self.read_properties(line)?;
                let is_kept = starts.is_empty() || fields == self.fields;
                line.ensure(is_kept, 0, "a group cannot change the kind of a value")?;
            } else if !line.peek().is_empty() {
                let facts = self.read_comparing(line)?;
                self.facts.extend(facts);
            }
            line.finish()?;
            origins.resize(self.facts.len(), place);
        }
        // Only now is it known which fields are words.
        lines.iter().filter(|line| !line.has(VERBS)).try_for_each(|line| line.check_bars(self))?;
        for (fact, origin) in self.facts.iter().zip(origins) {
            if let Some(need) = self.unmet_need(fact) {
                let message = format!("`{}` needs {need}", self.fact_text(fact));
                return Err(lines[origin].error_at(0, message));
            }
        }
        for (name, start) in starts.into_iter().rev() {
            self.groups.insert(0, (name, self.facts.split_off(start)));
        }
        Ok(())
    }

    /// With a fact in the words of a shape, which takes the place of those that say otherwise.
    pub(crate) fn with_fact(&self, text: &str) -> Result<Self, Misfit> {
        let mut new = self.without(|_| true);
        new.read_facts(lexer::lines(text)?)?;
        let stated = std::mem::take(&mut new.facts);
        for (field, old) in new.fields.iter_mut().zip(&self.fields) {
            if field.kind != old.kind {
                field.origin = Origin::Flag;
            }
        }
        let is_overruled = |old: &Fact| {
            let is_other_kind = |&field: &FieldId| {
                let (before, now) = (&self.fields[field], &new.fields[field]);
                before.is_word() != now.is_word()
                    || now.is_word() && before.kind != now.kind && old.rule.bound().is_none()
            };
            old.fields.iter().any(is_other_kind)
                || old.origin != Origin::Flag && stated.iter().any(|fact| fact.overrules(old))
                || new.unmet_need(old).is_some()
        };
        new.facts = self.without(is_overruled).facts;
        new.facts.extend(stated.into_iter().map(|fact| Fact { origin: Origin::Flag, ..fact }));
        Ok(new)
    }

    /// Such as `a, b are sorted` or `(u v) is connected and simple`.
    fn read_properties(&mut self, line: &mut Line) -> Result<(), Misfit> {
        let subjects = line.several(|line| {
            let is_group = line.take("(");
            let mut fields = vec![line.field(self)?];
            while is_group && !line.take(")") {
                line.take(",");
                fields.push(line.field(self)?);
            }
            Ok(fields)
        })?;
        let is_having = line.take("has") || line.take("have");
        if !is_having && !line.take("is") && !line.take("are") {
            return Err(line.expected("`is` or `has`"));
        }
        loop {
            let (kind, rule) =
                if is_having { self.read_possession(line)? } else { self.read_quality(line)? };
            for fields in &subjects {
                for &field in fields {
                    match &kind {
                        Some(Kind::Word { alphabet: None }) if self.fields[field].is_word() => {}
                        Some(kind) => self.fields[field].kind = kind.clone(),
                        None => {}
                    }
                }
                self.facts.extend(rule.clone().map(|rule| Fact::new(fields, rule)));
            }
            if !line.take("and") {
                return Ok(());
            }
        }
    }

    /// What follows `has`.
    fn read_possession(&self, line: &mut Line) -> Result<(Option<Kind>, Option<Rule>), Misfit> {
        let rule = if line.take("one") {
            let letter = letter(line)?;
            if line.take("in all") { Rule::OnceInAll(letter) } else { Rule::Once(letter) }
        } else if let Some(&(_, relation)) = AMOUNTS.iter().find(|(words, _)| line.take(words)) {
            let limit = if line.take("one") { Expr::whole(1) } else { line.expr(self)? };
            if line.take("values") || line.take("value") {
                return Ok((None, Some(Rule::Count(Bound { relation, limit }))));
            }
            let (letter, is_in_all) = (letter(line)?, line.take("in all"));
            Rule::Letters { letter, bound: Bound { relation, limit }, is_in_all }
        } else if line.take("every value") {
            let times = if line.has(&["times"]) { Some(line.expr(self)?) } else { None };
            line.take("times");
            return Ok((None, Some(Rule::EveryValue(times))));
        } else if line.take("a path from") {
            let start = line.expr(self)?;
            return line
                .need("to")
                .and_then(|()| Ok((None, Some(Rule::Path([start, line.expr(self)?])))));
        } else if line.peek() == "no" && !line.has(&["leading"]) || line.peek().starts_with('"') {
            let (is_equal, letter) = (!line.take("no"), letter(line)?);
            let (row, column) = (
                line.need("at (").and_then(|()| line.expr(self))?,
                line.need(",").and_then(|()| line.expr(self))?,
            );
            line.need(")").map(|()| Rule::Cell { place: [row, column], letter, is_equal })?
        } else if line.take("no leading") {
            Rule::NoLeading(letter(line)?)
        } else if line.take("a border of") {
            Rule::Border(letter(line)?)
        } else {
            let least = if line.take("up to") { 0 } else { decimals(line)? };
            let has_most = line.take("to") || line.peek().starts_with(|c: char| c.is_ascii_digit());
            let most = if has_most { decimals(line)? } else { least };
            if !line.take("decimal") {
                line.need("decimals")?;
            }
            return Ok((Some(Kind::Number { decimals: least.min(most)..=least.max(most) }), None));
        };
        Ok((Some(Kind::Word { alphabet: None }), Some(rule)))
    }

    /// What follows `is`.
    fn read_quality(&self, line: &mut Line) -> Result<(Option<Kind>, Option<Rule>), Misfit> {
        let word = Some(Kind::Word { alphabet: None });
        if line.take("a word") || line.take("words") {
            return Ok((word, None));
        }
        if line.take("made of") {
            let mut letters = letters_of(&line.quoted()?);
            // Only a word that is the rest of its line can hold white space.
            let is_line = letters.contains(&b' ');
            letters.retain(|&letter| letter != b'\n' && (is_line || !letter.is_ascii_whitespace()));
            line.ensure(!letters.is_empty(), line.next - 1, "expected some characters")?;
            return Ok((Some(Kind::Word { alphabet: Some(letters) }), None));
        }
        if line.take("one of") {
            return Ok((word, Some(Rule::OneOf(words(line)?))));
        }
        if line.take("like") {
            return Ok((word, Some(Rule::Like(words(line)?))));
        }
        if line.take("after") {
            return Ok((word, Some(Rule::After(line.field(self)?))));
        }
        if line.take("unlike") {
            return Ok((word, Some(Rule::Unlike(line.field(self)?))));
        }
        if line.take("a number up to") {
            line.need("10 ^")?;
            let power = line.peek().parse().map_err(|_| line.expected("a number of digits"))?;
            line.next += 1;
            let digits = Kind::Word { alphabet: Some((b'0'..=b'9').collect()) };
            return Ok((Some(digits), Some(Rule::UpToPowerOfTen(power))));
        }
        if line.take("among") {
            return Ok((None, Some(Rule::Among(line.field(self)?))));
        }
        if line.take("not among") {
            return Ok((None, Some(Rule::NotAmong(line.field(self)?))));
        }
        if line.take("a multiple of") || line.take("multiples of") {
            return Ok((None, Some(Rule::Multiple(line.expr(self)?))));
        }
        if let Some((_, rule)) = PROPERTIES.iter().find(|(words, _)| line.take(words)) {
            let kind = if *rule == Rule::Balanced { word } else { None };
            return Ok((kind, Some(rule.clone())));
        }
        let others = ["made of", "one of", "like", "among", "a word"];
        let known = PROPERTIES.iter().map(|(words, _)| *words).chain(others);
        let (found, hint) = (text::clipped(line.peek(), 40), text::suggestion(line.peek(), known));
        Err(line.error_at(line.next, format!("`{found}` is no property{hint}")))
    }
}
