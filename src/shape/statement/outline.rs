//! The values of an input in the order that a statement gives them, fitted to the cases.
//!
//! A statement says what comes after what, and what repeats. The cases say where the lines break.

use itertools::Itertools;

use super::formula::{Name, Term};
use super::symbols::{Meaning, Slot, Symbol, Symbols};
use crate::shape::fact::{Origin, Relation};
use crate::shape::read::Item;
use crate::shape::text::RESERVED;
use crate::shape::{Expr, Fact, FieldId, Kind, Length, ListId, Part, ROOT, Shape};

/// A line that starts with this word, and has these values.
pub(super) type Form = (String, Vec<Slot>);

#[derive(Clone, Debug)]
pub(super) enum Node {
    Value(Slot),
    /// Its name is that of each letter.
    Word(Slot, Term),
    Repeat {
        count: Term,
        first: i128,
        are_lines: bool,
        body: Vec<Node>,
    },
    Forms(Term, Vec<Form>),
}

/// A layout with the statement's names, as yet without the kinds of its values.
#[derive(Clone)]
pub(super) struct Named {
    pub shape: Shape,
    pub symbols: Symbols,
}

/// An input, and the same on one line.
pub(super) struct Sample<'a> {
    text: &'a [u8],
    flat: Vec<u8>,
}

impl<'a> Sample<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self {
            text,
            flat: text.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }).collect(),
        }
    }
}

/// A name that the text of a shape allows, and that no field has.
pub(super) fn free_name(shape: &Shape, name: &Name) -> String {
    let fixed =
        name.indices.iter().filter(|index| index.chars().all(|c| c.is_ascii_alphanumeric()));
    let whole = name.base.clone() + &fixed.cloned().collect::<String>();
    let start = whole.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_free = |own: &String| {
        !RESERVED.contains(&own.as_str()) && shape.fields.iter().all(|field| field.name != *own)
    };
    [start.clone()]
        .into_iter()
        .chain((2..).map(|number| format!("{start}{number}")))
        .find(is_free)
        .unwrap_or_default()
}

/// Of one field's tokens in the samples.
#[derive(Clone, Copy, Default)]
struct Ends {
    tokens: usize,
    ending_lines: usize,
}

struct Builder {
    named: Named,
    /// For each list: whether the statement calls its rows lines.
    are_lines: Vec<bool>,
}

impl Builder {
    fn add_field(&mut self, list: ListId, slot: &Slot, meaning: Meaning, first: i128) -> FieldId {
        let Named { shape, symbols } = &mut self.named;
        let field = shape.add_field(list, String::new());
        symbols.all.push(Symbol { slot: slot.clone(), field, meaning, first });
        field
    }

    fn count(&self, list: ListId, count: &Term) -> Option<Expr> {
        let Named { shape, symbols } = &self.named;
        let here = (list, shape.lists[list].forms.len() - 1);
        let mut readings = symbols.readings(shape, count, None)?.into_iter();
        readings.rfind(|count| count.fields().iter().all(|&field| shape.sees(here, field)))
    }

    fn add_list(&mut self, parent: ListId, count: &Term, are_lines: bool) -> Option<ListId> {
        let count = self.count(parent, count)?;
        self.are_lines.push(are_lines);
        Some(self.named.shape.add_list(parent, Length::Counted(count)))
    }

    fn add(&mut self, list: ListId, nodes: &[Node], first: i128) -> Option<()> {
        for node in nodes {
            match node {
                Node::Value(slot) => _ = self.add_field(list, slot, Meaning::Value, first),
                Node::Word(slot, length) => {
                    let length = self.count(list, length)?;
                    let field = self.add_field(
                        list,
                        &Slot { is_word: Some(true), ..slot.clone() },
                        Meaning::Letters,
                        first,
                    );
                    let fact = Fact::bound(field, Relation::Equal, length);
                    self.named.shape.facts.push(Fact { origin: Origin::Statement, ..fact });
                }
                Node::Repeat { count, first, are_lines, body } => {
                    let inner =
                        self.add_list(list, count, *are_lines).filter(|_| !body.is_empty())?;
                    self.add(inner, body, *first)?;
                }
                Node::Forms(count, forms) => {
                    let inner = self.add_list(list, count, true).filter(|_| !forms.is_empty())?;
                    self.named.shape.lists[inner].forms.clear();
                    for (key, slots) in forms {
                        self.named.shape.lists[inner]
                            .forms
                            .push(vec![Part::Literal(key.as_bytes().into())]);
                        slots
                            .iter()
                            .for_each(|slot| _ = self.add_field(inner, slot, Meaning::Value, 1));
                    }
                }
            }
        }
        Some(())
    }

    /// Puts the ends of lines into the rows of `list`. Returns whether the last line is left open.
    fn break_lines(&mut self, list: ListId, ends: &[Ends], has_several: &[bool]) -> bool {
        let shape = &mut self.named.shape;
        if matches!(shape.lists[list].forms[0].first(), Some(Part::Literal(_))) {
            shape.lists[list].forms.iter_mut().for_each(|form| form.push(Part::LineEnd));
            return false;
        }
        let (parts, mut broken) = (std::mem::take(&mut shape.lists[list].forms[0]), Vec::new());
        let may_be_lines = list == ROOT || self.are_lines[list] || has_several[list];
        for (at, part) in parts.iter().enumerate() {
            let is_last = at + 1 == parts.len();
            let ends_line = match *part {
                Part::Field(field) if ends[field].tokens == 0 => is_last && self.are_lines[list],
                Part::Field(field) => {
                    ends[field].tokens == ends[field].ending_lines && may_be_lines
                }
                Part::List(inner) => {
                    let last = self.named.shape.fields_of(inner).last().map(|field| ends[field]);
                    self.break_lines(inner, ends, has_several)
                        && last.is_some_and(|last| last.ending_lines > 0 || last.tokens == 0)
                }
                _ => false,
            };
            broken.push(part.clone());
            broken.extend(ends_line.then_some(Part::LineEnd));
        }
        let shape = &mut self.named.shape;
        let is_open =
            broken.last().is_some_and(|last| *last != Part::LineEnd && !shape.is_block(last));
        shape.lists[list].forms[0] = broken;
        is_open
    }
}

/// Whether the text of a shape can say it: every line is ended, and no list lies inside a line's list.
fn is_printable(shape: &Shape) -> bool {
    (0..shape.lists.len()).all(|list| {
        let parts = &shape.lists[list].forms[0];
        let is_ended = |part: &Part| *part == Part::LineEnd || shape.is_block(part);
        match list == ROOT || shape.is_of_lines(list) {
            true => {
                parts.last().is_some_and(is_ended)
                    && parts
                        .iter()
                        .tuple_windows()
                        .all(|(one, next)| is_ended(one) || !shape.is_block(next))
            }
            false => shape.lists_in(list).next().is_none(),
        }
    })
}

/// Whether each word has the length that the outline gives it.
fn has_lengths(shape: &Shape, samples: &[Sample]) -> bool {
    let mut words = shape.clone();
    for field in (0..shape.fields.len()).filter(|&field| !shape.is_count(field)) {
        words.fields[field].kind = Kind::Word { alphabet: None };
    }
    shape
        .facts
        .iter()
        .for_each(|fact| words.fields[fact.field()].kind = Kind::Word { alphabet: None });
    let counts = shape.facts.iter().filter_map(|fact| fact.rule.exact()).flat_map(Expr::fields);
    counts.for_each(|field| words.fields[field].kind = Kind::WHOLE);
    samples.iter().all(|sample| words.read(sample.text).is_ok())
}

/// The layout that `nodes` describe, if the samples have it.
pub(super) fn fitted(nodes: &[Node], samples: &[Sample]) -> Option<Named> {
    let named = Named { shape: Shape::empty(), symbols: Symbols::default() };
    let mut builder = Builder { named, are_lines: vec![true] };
    builder.add(ROOT, nodes, 1)?;
    let shape = &builder.named.shape;
    let (mut ends, mut has_several) =
        (vec![Ends::default(); shape.fields.len()], vec![false; shape.lists.len()]);
    let slots = builder.named.symbols.all.iter().map(|symbol| &symbol.slot);
    let are_numbers = slots.map(|slot| slot.is_word == Some(false)).collect_vec();
    let mut has_misplaced_word = false;
    for Sample { text, flat } in samples {
        let mut rows = vec![0; shape.lists.len()];
        let note = |item: Item| {
            match item {
                Item::Row { list, .. } => {
                    rows[list] += 1;
                    has_several[list] |= rows[list] > 1;
                    rows[list + 1..].fill(0);
                }
                Item::Token { field, token, offset } => {
                    has_misplaced_word |=
                        are_numbers[field] && !token.iter().any(u8::is_ascii_digit);
                    let mut rest = text[offset + token.len()..].iter();
                    let next = rest.find(|byte| **byte == b'\n' || !byte.is_ascii_whitespace());
                    ends[field].tokens += 1;
                    ends[field].ending_lines += usize::from(next.is_none_or(|byte| *byte == b'\n'));
                }
            }
            Ok(())
        };
        shape.walk(flat, note).ok().filter(|_| !has_misplaced_word)?;
    }
    builder.break_lines(ROOT, &ends, &has_several);
    let Named { shape, .. } = &builder.named;
    (is_printable(shape) && has_lengths(shape, samples)).then_some(builder.named)
}

fn slots_of<'a>(nodes: &'a [Node], is_listed: bool, all: &mut Vec<(&'a Slot, bool, Meaning)>) {
    for node in nodes {
        match node {
            Node::Value(slot) => all.push((slot, is_listed, Meaning::Value)),
            Node::Word(slot, _) => all.push((slot, is_listed, Meaning::Letters)),
            Node::Repeat { body, .. } => slots_of(body, true, all),
            Node::Forms(..) => {}
        }
    }
}

/// An inferred layout, with the names of `nodes` for as long as the two go together.
pub(super) fn aligned(mut shape: Shape, nodes: &[Node], forms: &[Form]) -> Named {
    let (mut slots, mut symbols) = (Vec::new(), Symbols::default());
    slots_of(nodes, false, &mut slots);
    let has_forms = |field: &FieldId| shape.lists[shape.list_of(*field)].forms.len() > 1;
    let is_repeated = |field: FieldId| shape.list_of(field) != ROOT;
    // An input of tests until its end is described as one test.
    let is_all_tests = shape.fields_of(ROOT).next().is_none();
    let mut fields = (0..shape.fields.len()).filter(|field| !has_forms(field));
    for (slot, is_listed, meaning) in slots {
        // A line of text is seldom given a name.
        let may_be = |field: &FieldId| {
            slot.is_word != Some(false) || !shape.fields[*field].is_rest_of_line()
        };
        let Some(field) =
            fields.find(may_be).filter(|&field| is_listed == is_repeated(field) || is_all_tests)
        else {
            break;
        };
        symbols.all.push(Symbol { slot: slot.clone(), field, meaning, first: 1 });
    }
    for parts in shape.lists.iter().filter(|list| list.forms.len() > 1).flat_map(|list| &list.forms)
    {
        let fields = parts
            .iter()
            .filter_map(|part| if let Part::Field(field) = part { Some(*field) } else { None })
            .collect_vec();
        let is_it = |(key, slots): &&Form| {
            parts[0] == Part::Literal(key.as_bytes().into()) && slots.len() == fields.len()
        };
        for (slot, &field) in
            forms.iter().find(is_it).into_iter().flat_map(|(_, slots)| slots).zip(&fields)
        {
            symbols.all.push(Symbol {
                slot: slot.clone(),
                field,
                meaning: Meaning::Value,
                first: 1,
            });
        }
    }
    shape.facts.clear();
    shape.fields.iter_mut().for_each(|field| field.name.clear());
    Named { shape, symbols }
}
