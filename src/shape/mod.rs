//! The shape of a problem's inputs: how their lines are laid out, and what holds in every one.
//!
//! A shape is lists within lists. Each row of a list has fields, and the whole input is the one row
//! of the list [`ROOT`]. An input that has been read is [`Data`]: a table for each list and a column
//! for each field. Facts are checked, inferred and restored on those columns.
//!
//! A [`Shape`] is parsed from `text` or found by [`infer`]. It can `read` an input, `generate` one,
//! and propose the steps that `shrink` one.

mod cells;
mod check;
mod data;
mod draw;
mod expr;
mod fact;
mod generate;
mod graph;
mod infer;
mod marks;
mod mend;
mod needs;
mod portrait;
mod prime;
mod read;
mod shrink;
mod statement;
#[cfg(test)]
mod tests;
mod text;
mod token;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub(crate) use draw::{Design, Drawer, Landmarks, Scale};
use expr::Expr;
use fact::{Fact, Origin, Rule};
pub(crate) use generate::SMALL_SIZE;
pub(crate) use infer::{are_many, has_layout, infer_until};
use itertools::Itertools;
pub(crate) use marks::{Marker, Marks, Outside, Size};
pub(crate) use portrait::Portrait;
pub(crate) use read::Misfit;
pub(crate) use shrink::{Effort, Pass, Step, plain_passes, simplicity};
pub(crate) use statement::{Gaps, LARGEST_STATEMENT, Statement, Terms};

use crate::model::Bytes;

/// Its tables take up to twenty times as much memory.
pub(crate) const LARGEST_INPUT: Bytes = Bytes::mib(128);

type FieldId = usize;
type ListId = usize;
type Word = Arc<[u8]>;

const ROOT: ListId = 0;

/// Fields and lists are numbered in the order of the text, so a parent comes before its children.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shape {
    lists: Vec<List>,
    fields: Vec<Field>,
    facts: Vec<Fact>,
    /// What holds besides in the inputs of a group, by its name.
    groups: Vec<(String, Vec<Fact>)>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
struct List {
    parent: ListId,
    /// The form of its parent's rows that has it.
    form: usize,
    length: Length,
    /// How a row may be laid out. If there are several, each begins with its own literal.
    forms: Vec<Vec<Part>>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
enum Length {
    Counted(Expr),
    /// As many tokens as the line has, apart from this many at its end.
    RestOfLine(usize),
    ToTheEnd,
    /// Up to a line of these tokens, which is no row.
    Until(Vec<Word>),
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
enum Part {
    Field(FieldId),
    Literal(Word),
    List(ListId),
    LineEnd,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
struct Field {
    name: String,
    list: ListId,
    form: usize,
    kind: Kind,
    /// Of its kind.
    #[serde(skip)]
    origin: Origin,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
enum Kind {
    /// Held as a whole number of its last decimal place.
    Number { decimals: RangeInclusive<u32> },
    /// Of these bytes, in order, or of any. With a space among them, it is the rest of its line.
    Word { alphabet: Option<Vec<u8>> },
}

impl Kind {
    const WHOLE: Self = Self::Number { decimals: 0..=0 };
}

impl Field {
    fn is_whole(&self) -> bool {
        self.kind == Kind::WHOLE
    }

    fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word { .. })
    }

    fn decimals(&self) -> u32 {
        if let Kind::Number { decimals } = &self.kind { *decimals.end() } else { 0 }
    }

    fn alphabet(&self) -> Option<&[u8]> {
        if let Kind::Word { alphabet } = &self.kind { alphabet.as_deref() } else { None }
    }

    /// A word that may hold spaces is the rest of its line.
    fn is_rest_of_line(&self) -> bool {
        self.alphabet().is_some_and(|letters| letters.contains(&b' '))
    }

    /// For a word whose values are listed. The rest of a line is known by its alphabet, and keeps it.
    fn forget_alphabet(&mut self) {
        if !self.is_rest_of_line() {
            self.kind = Kind::Word { alphabet: None };
        }
    }
}

/// A shape's parts as they are, for the validator of an exported package. That is written in Python,
/// in `commands/export/adapters`, and must follow any change to these types.
#[derive(serde::Serialize)]
pub(crate) struct Parts<'a> {
    lists: &'a [List],
    fields: &'a [Field],
    facts: &'a [Fact],
    fact_texts: Vec<String>,
}

impl Shape {
    pub(crate) fn parts(&self) -> Parts<'_> {
        let fact_texts = self.facts.iter().map(|fact| self.fact_text(fact)).collect();
        Parts { lists: &self.lists, fields: &self.fields, facts: &self.facts, fact_texts }
    }

    fn empty() -> Self {
        let length = Length::Counted(Expr::whole(1));
        let root = List { parent: ROOT, form: 0, length, forms: vec![Vec::new()] };
        Self { lists: vec![root], fields: Vec::new(), facts: Vec::new(), groups: Vec::new() }
    }

    /// Adds a field to the last form of `list`.
    fn add_field(&mut self, list: ListId, name: String) -> FieldId {
        let form = self.add_part(list, Part::Field(self.fields.len()));
        self.fields.push(Field { name, list, form, kind: Kind::WHOLE, origin: Origin::Shape });
        self.fields.len() - 1
    }

    fn add_list(&mut self, parent: ListId, length: Length) -> ListId {
        let form = self.add_part(parent, Part::List(self.lists.len()));
        self.lists.push(List { parent, form, length, forms: vec![Vec::new()] });
        self.lists.len() - 1
    }

    /// Returns the form that got it.
    fn add_part(&mut self, list: ListId, part: Part) -> usize {
        let forms = &mut self.lists[list].forms;
        let last = forms.len() - 1;
        forms[last].push(part);
        last
    }

    /// The list, its parent, and so on up to the root.
    fn lineage(&self, list: ListId) -> impl Iterator<Item = ListId> {
        std::iter::successors(Some(list), |&own| (own != ROOT).then(|| self.lists[own].parent))
    }

    /// Whether every row of this form of `list` has a value of `field`, itself or above it.
    fn sees(&self, (mut list, mut form): (ListId, usize), field: FieldId) -> bool {
        let field = &self.fields[field];
        while list > field.list {
            (list, form) = (self.lists[list].parent, self.lists[list].form);
        }
        (list, form) == (field.list, field.form)
    }

    fn home_of(&self, field: FieldId) -> (ListId, usize) {
        (self.list_of(field), self.fields[field].form)
    }

    fn list_of(&self, field: FieldId) -> ListId {
        self.fields[field].list
    }

    /// The fields just before and after it in its row.
    fn beside(&self, field: FieldId) -> impl Iterator<Item = FieldId> {
        let near = field.saturating_sub(1)..self.fields.len().min(field + 2);
        near.filter(move |&other| other != field && self.home_of(other) == self.home_of(field))
    }

    /// The lists that lie directly in its rows.
    fn lists_in(&self, list: ListId) -> impl Iterator<Item = ListId> {
        (list + 1..self.lists.len()).filter(move |&inner| self.lists[inner].parent == list)
    }

    /// Whether a part is a list whose rows are lines.
    fn is_block(&self, part: &Part) -> bool {
        matches!(part, Part::List(inner) if self.is_of_lines(*inner))
    }

    fn fields_of(&self, list: ListId) -> impl Iterator<Item = FieldId> {
        (0..self.fields.len()).filter(move |&field| self.list_of(field) == list)
    }

    /// Whether its rows are lines or blocks of them, rather than parts of a line.
    fn is_of_lines(&self, list: ListId) -> bool {
        self.lists[list].forms[0].iter().any(|part| *part == Part::LineEnd || self.is_block(part))
    }

    fn is_counted_by(&self, list: ListId, field: FieldId) -> bool {
        matches!(&self.lists[list].length, Length::Counted(count) if count.mentions(field))
    }

    /// Whether it says how long a list or a word is.
    fn is_count(&self, field: FieldId) -> bool {
        let gives_length = |fact: &Fact| {
            self.fields[fact.field()].is_word()
                && fact.rule.exact().is_some_and(|length| length.mentions(field))
        };
        (0..self.lists.len()).any(|list| self.is_counted_by(list, field))
            || self.facts.iter().any(gives_length)
    }

    /// The name of a field whose constant bounds contradict each other.
    pub(crate) fn without_values(&self) -> Option<&str> {
        let no_data = data::Data::new(self);
        let is_empty = |&field: &FieldId| {
            let fixed = self.bounds_of(field).into_iter().filter(|bound| bound.limit.is_constant());
            no_data.row(self, ROOT, 0).range(fixed, self.fields[field].decimals()).is_empty()
        };
        (0..self.fields.len()).find(is_empty).map(|field| self.fields[field].name.as_str())
    }

    pub(crate) fn group_names(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().map(|(name, _)| name.as_str())
    }

    /// Its own name for a group. A statement's group `2` is also `subtask2` or `g02`.
    pub(crate) fn group_called(&self, name: &str) -> Option<&str> {
        let number = name.trim_start_matches(|c: char| !matches!(c, '1'..='9'));
        [name, number].into_iter().find_map(|name| self.group_names().find(|own| *own == name))
    }

    /// With the facts of a group, if it has any.
    pub(crate) fn in_group(&self, name: &str) -> Option<Self> {
        let name = self.group_called(name)?;
        let (_, own) = self.groups.iter().find(|(own, _)| own == name)?;
        Some(Self { facts: [&self.facts[..], own].concat(), groups: Vec::new(), ..self.clone() })
    }

    fn without(&self, is_dropped: impl Fn(&Fact) -> bool) -> Self {
        let facts = self.facts.iter().filter(|fact| !is_dropped(fact)).cloned().collect();
        Self { facts, ..self.clone() }
    }

    /// The shapes that the problem may have instead, if what few values suggest is chance.
    pub(crate) fn doubts(&self) -> Vec<Self> {
        let with_bounds = self.without(|fact| fact.is_doubtful && fact.rule.bound().is_none());
        self.variants([with_bounds, self.without(|fact| fact.is_doubtful)])
    }

    /// The places of the facts that only the cases suggest, and without which each value keeps a limit.
    pub(crate) fn guesses(&self) -> Vec<usize> {
        let is_guess = |fact: &Fact| match &fact.rule {
            _ if fact.origin != Origin::Shape => false,
            Rule::OneOf(_) | Rule::Like(_) => false,
            Rule::Bound(bound) if bound.limit.is_constant() => false,
            Rule::Bound(bound) if bound.relation != fact::Relation::Differs => {
                let told = self.without(|own| own.origin == Origin::Shape).limits();
                told[fact.field()].1.is_some()
            }
            _ => true,
        };
        self.facts.iter().positions(is_guess).collect()
    }

    pub(crate) fn without_guesses(&self, places: &[usize]) -> Self {
        self.without(|fact| places.iter().any(|&place| self.facts[place] == *fact))
    }

    fn variants(&self, shapes: [Self; 2]) -> Vec<Self> {
        shapes.into_iter().dedup().filter(|shape| shape != self).collect()
    }

    /// Shapes with fewer and fewer facts, for a validator to decide in their place.
    pub(crate) fn loosened(&self) -> Vec<Self> {
        let is_layout = |fact: &Fact| match &fact.rule {
            Rule::OneOf(_) | Rule::Tree => true,
            rule => self.fields[fact.field()].is_word() && rule.exact().is_some(),
        };
        let is_range = |fact: &Fact| {
            let is_sign = |limit: &Expr| matches!(limit.constant(0), Some(0 | 1));
            matches!(fact.rule, Rule::Like(_))
                || self.index_bound(fact).is_some()
                || fact.rule.bound().is_some_and(|bound| is_sign(&bound.limit))
        };
        let with_ranges = self.without(|fact| !is_layout(fact) && !is_range(fact));
        self.variants([with_ranges, self.without(|fact| !is_layout(fact))])
    }
}
