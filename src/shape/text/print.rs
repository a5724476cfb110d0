//! Writes a shape as text.

use std::fmt;

use super::{AMOUNTS, PROPERTIES, RELATIONS, ROWS, alphabet, decimals, quoted};
use crate::shape::fact::{Bound, Comparison, Origin, Relation};
use crate::shape::{Expr, Fact, FieldId, Kind, Length, ListId, Part, ROOT, Rule, Shape, Word};
use itertools::Itertools;

fn sign(relation: Relation) -> &'static str {
    RELATIONS.iter().find(|(_, known)| *known == relation).map_or("", |(signs, _)| signs[0])
}

fn words_for<T: PartialEq>(table: &[(&'static str, T)], meaning: &T) -> &'static str {
    table.iter().find(|(_, known)| known == meaning).map_or("", |(words, _)| words)
}

fn grouped(names: Vec<String>) -> String {
    if let [only] = &names[..] { only.clone() } else { format!("({})", names.join(" ")) }
}

fn listed(words: &[Word]) -> String {
    words.iter().map(|word| quoted(word)).join(" ")
}

/// A line about some fields. Lines that differ only in their fields are joined.
#[derive(Default)]
struct Clause {
    before: String,
    subjects: Vec<String>,
    /// For one subject, and for several.
    verb: [&'static str; 2],
    after: String,
    origins: Vec<Origin>,
}

impl Shape {
    fn part_text(&self, part: &Part) -> String {
        match part {
            Part::Field(field) => self.fields[*field].name.clone(),
            Part::Literal(word) => quoted(word),
            Part::LineEnd => String::new(),
            Part::List(list) => {
                let list = &self.lists[*list];
                let row = grouped(list.forms[0].iter().map(|part| self.part_text(part)).collect());
                match &list.length {
                    Length::Counted(count) => format!("{row}[{}]", count.text(&self.fields)),
                    _ => row + "...",
                }
            }
        }
    }

    fn form_lines(&self, form: &[Part]) -> Vec<String> {
        let (mut lines, mut line) = (Vec::new(), Vec::new());
        for part in form {
            match part {
                Part::List(list) if self.is_of_lines(*list) => lines.extend(self.list_lines(*list)),
                Part::LineEnd if line.is_empty() => lines.push("empty line".into()),
                Part::LineEnd => lines.push(std::mem::take(&mut line).join(" ")),
                _ => line.push(self.part_text(part)),
            }
        }
        lines
    }

    fn list_lines(&self, list: ListId) -> Vec<String> {
        let known = &self.lists[list];
        let body: Vec<_> = known.forms.iter().flat_map(|form| self.form_lines(form)).collect();
        let is_line = |form: &Vec<Part>| {
            form.iter().filter(|part| **part == Part::LineEnd).count() == 1
                && !form.iter().any(|part| self.is_block(part))
        };
        let are_lines = known.forms.iter().all(is_line);
        let head = match &known.length {
            Length::Counted(count) if are_lines => format!("{} lines", count.text(&self.fields)),
            Length::Counted(count) => format!("{} times", count.text(&self.fields)),
            Length::Until(last) => format!("until {}", quoted(&last.join(&b' '))),
            _ => "until the end".into(),
        };
        let head = match &body[..] {
            [only] if are_lines => return vec![format!("{head}: {only}")],
            _ if known.forms.len() > 1 => format!("{head}, each one of:"),
            _ => format!("{head}:"),
        };
        [head].into_iter().chain(body.iter().map(|line| format!("  {line}"))).collect()
    }

    pub(in crate::shape) fn fact_text(&self, fact: &Fact) -> String {
        let text = |expr: &Expr| expr.text(&self.fields);
        let compared = |left: &Expr, relation, right: &Expr| {
            format!("{} {} {}", text(left), sign(relation), text(right))
        };
        let predicate = match &fact.rule {
            Rule::Compare { claim, condition } => {
                let both = [claim].into_iter().chain(condition);
                return both
                    .map(|Comparison { left, relation, right }| compared(left, *relation, right))
                    .join(" if ");
            }
            Rule::Sum { term, bound, is_throughout } => {
                let scope = if *is_throughout { " throughout" } else { "" };
                let (sign, limit) = (sign(bound.relation), text(&bound.limit));
                return format!("sum of {}{scope} {sign} {limit}", text(term));
            }
            Rule::Row(which, Bound { relation, limit }) => {
                let own = compared(&Expr::Field(fact.field()), *relation, limit);
                return format!("{} {own}", words_for(&ROWS, which));
            }
            Rule::Letters { letter, bound, is_in_all } => {
                let (amount, limit) = (words_for(&AMOUNTS, &bound.relation), text(&bound.limit));
                let scope = if *is_in_all { " in all" } else { "" };
                format!("has {amount} {limit} {}{scope}", quoted(&[*letter]))
            }
            Rule::Count(Bound { relation, limit }) => {
                let noun = if *limit == Expr::whole(1) { "value" } else { "values" };
                format!("has {} {} {noun}", words_for(&AMOUNTS, relation), text(limit))
            }
            Rule::Beside(relation, other) => {
                return compared(&Expr::Field(fact.field()), *relation, &Expr::Field(*other))
                    + " in each place";
            }
            Rule::NoLeading(letter) => format!("has no leading {}", quoted(&[*letter])),
            Rule::UpToPowerOfTen(power) => format!("is a number up to 10^{power}"),
            Rule::Unlike(other) => format!("is unlike {}", self.fields[*other].name),
            Rule::Cell { place: [row, column], letter, is_equal } => {
                format!(
                    "has {}{} at ({}, {})",
                    if *is_equal { "" } else { "no " },
                    quoted(&[*letter]),
                    text(row),
                    text(column)
                )
            }
            Rule::EveryValue(None) => "has every value".into(),
            Rule::EveryValue(Some(times)) => format!("has every value {} times", text(times)),
            Rule::Path([start, goal]) => {
                format!("has a path from {} to {}", text(start), text(goal))
            }
            Rule::Multiple(unit) => format!("is a multiple of {}", text(unit)),
            Rule::NotAmong(source) => format!("is not among {}", self.fields[*source].name),
            Rule::Bound(Bound { relation, limit }) => {
                let [own, limit] =
                    [&Expr::Field(fact.field()), limit].map(|side| side.text(&self.fields));
                let is_turned = relation.is_lower()
                    || *relation == Relation::Differs
                        && !limit.starts_with(|c: char| !c.is_alphabetic());
                return match is_turned {
                    true => format!("{limit} {} {own}", sign(relation.turned())),
                    false => format!("{own} {} {limit}", sign(*relation)),
                };
            }
            Rule::OneOf(words) => format!("is one of {}", listed(words)),
            Rule::Like(words) => format!("is like {}", listed(words)),
            Rule::Among(source) => format!("is among {}", self.fields[*source].name),
            Rule::After(other) => format!("is after {}", self.fields[*other].name),
            Rule::Once(letter) => format!("has one {}", quoted(&[*letter])),
            Rule::OnceInAll(letter) => format!("has one {} in all", quoted(&[*letter])),
            Rule::Border(letter) => format!("has a border of {}", quoted(&[*letter])),
            rule => format!("is {}", words_for(PROPERTIES, rule)),
        };
        let names = fact.fields.iter().map(|&field| self.fields[field].name.clone());
        format!("{} {predicate}", grouped(names.collect()))
    }

    /// Its first lower and first upper bound as one line, and the facts that this covers.
    fn range_of(&self, field: FieldId) -> Option<(Clause, [&Fact; 2])> {
        let first = |is_wanted: fn(Relation) -> bool| {
            let mut own = self.facts_of(field).filter_map(|fact| Some((fact, fact.rule.bound()?)));
            own.find(|(_, bound)| is_wanted(bound.relation))
        };
        let ((low_fact, low), (high_fact, high)) =
            (first(Relation::is_lower)?, first(Relation::is_upper)?);
        let statement = Clause {
            before: format!("{} {} ", low.limit.text(&self.fields), sign(low.relation.turned())),
            subjects: vec![Expr::Field(field).text(&self.fields)],
            verb: [sign(high.relation); 2],
            after: format!(" {}", high.limit.text(&self.fields)),
            origins: vec![low_fact.origin, high_fact.origin],
        };
        Some((statement, [low_fact, high_fact]))
    }

    fn kind_of(&self, field: FieldId) -> Option<Clause> {
        let (verb, after) = match &self.fields[field].kind {
            Kind::Word { alphabet: Some(letters) } => {
                (["is", "are"], format!(" made of {}", alphabet(letters)))
            }
            Kind::Word { .. } if !self.is_listed(field) => (["is a word", "are words"], "".into()),
            Kind::Number { decimals: places } if *places != (0..=0) => {
                (["has", "have"], format!(" {}", decimals(places)))
            }
            _ => return None,
        };
        let subjects = vec![self.fields[field].name.clone()];
        let origins = vec![self.fields[field].origin];
        Some(Clause { before: String::new(), subjects, verb, after, origins })
    }

    /// Each with the origins of its facts.
    fn fact_lines(&self) -> Vec<(String, Vec<Origin>)> {
        let mut all: Vec<Clause> = Vec::new();
        for field in 0..self.fields.len() {
            let (range, covered) = self.range_of(field).unzip();
            for new in self.kind_of(field).into_iter().chain(range) {
                let is_like = |old: &&mut Clause| {
                    (&old.before, old.verb, &old.after, &old.origins)
                        == (&new.before, new.verb, &new.after, &new.origins)
                };
                match all.iter_mut().find(is_like) {
                    Some(old) => old.subjects.extend(new.subjects),
                    None => all.push(new),
                }
            }
            for fact in self.facts.iter().filter(|fact| fact.fields.last() == Some(&field)) {
                if !covered.is_some_and(|covered| covered.contains(&fact)) {
                    let (after, origins) = (self.fact_text(fact), vec![fact.origin]);
                    all.push(Clause { after, origins, ..Clause::default() });
                }
            }
        }
        let line = |Clause { before, subjects, verb: [singular, plural], after, origins }| {
            let line = match &subjects[..] {
                [] => after,
                [only] => format!("{before}{only} {singular}{after}"),
                _ => format!("{before}{} {plural}{after}", subjects.join(", ")),
            };
            (line, origins)
        };
        all.into_iter().map(line).collect()
    }

    /// Where the facts have several origins, a comment names each one's. `own` is the shape's.
    pub(crate) fn text_with_origins(&self, own: &str) -> String {
        let facts = self.fact_lines();
        let is_mixed = facts.iter().flat_map(|(_, origins)| origins).any(|it| *it != Origin::Shape);
        let width = facts.iter().map(|(line, _)| line.len()).max().unwrap_or(0).min(44);
        let name = |origin: &Origin| match origin {
            Origin::Shape => own,
            Origin::Statement => "statement",
            Origin::Flag => "--where",
        };
        self.text_of(facts.iter().map(|(line, origins)| match is_mixed {
            true => format!("{line:width$}  # {}", origins.iter().dedup().map(name).join(", ")),
            false => line.clone(),
        }))
    }

    fn text_of(&self, facts: impl Iterator<Item = String>) -> String {
        let mut lines = self.form_lines(&self.lists[ROOT].forms[0]);
        let mut below: Vec<_> = facts.map(|fact| format!("  {fact}")).collect();
        for (name, own) in &self.groups {
            below.push(format!("in group {}", quoted(name.as_bytes())));
            below.extend(own.iter().map(|fact| format!("  {}", self.fact_text(fact))));
        }
        lines.extend((!below.is_empty()).then(|| "where".to_owned()));
        lines.into_iter().chain(below).map(|line| line + "\n").collect()
    }
}

impl serde::Serialize for Shape {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text_of(self.fact_lines().into_iter().map(|(line, _)| line)))
    }
}
