//! What holds of whole lists and words: order, distinctness, graphs and special characters.

use std::collections::BTreeMap;

use super::ranges::{MANY_INPUTS, Tally};
use super::{Corpus, survivors, tables};
use crate::shape::data::{Data, Value};
use crate::shape::fact::Relation;
use crate::shape::{Expr, Fact, FieldId, Kind, ROOT, Rule, Shape, Word, token};

/// A rule needs this much evidence to be kept, and this much to be sure.
const SOME_EVIDENCE: f64 = 3.0;
const MUCH_EVIDENCE: f64 = 15.0;
const MOST_OUTLINES: usize = 6;

fn index_size(shape: &Shape, field: FieldId) -> Option<FieldId> {
    shape
        .facts
        .iter()
        .filter(|fact| fact.fields == [field])
        .find_map(|fact| shape.index_bound(fact))
}

fn of_words(shape: &Shape, field: FieldId) -> Vec<Rule> {
    let (known, letters) =
        (&shape.fields[field], shape.fields[field].alphabet().unwrap_or_default());
    let is_grid = shape.rules_of(field).any(|rule| rule.exact().is_some()) && known.list != ROOT;
    let mut rules = Vec::new();
    for &letter in
        letters.iter().filter(|letter| letters.len() <= 16 || !letter.is_ascii_alphanumeric())
    {
        rules.push(Rule::Once(letter));
        rules.extend(
            [Rule::OnceInAll(letter), Rule::Border(letter)].into_iter().filter(|_| is_grid),
        );
    }
    rules.extend(letters.iter().any(|letter| b"([{".contains(letter)).then_some(Rule::Balanced));
    let sources = (0..field).filter(|&source| {
        shape.fields[source].is_word() && shape.fields[source].list != known.list
    });
    rules.extend(sources.map(Rule::Among));
    // A start and an end, as times or dates.
    let is_stamp =
        letters.iter().any(u8::is_ascii_digit) && letters.iter().any(u8::is_ascii_punctuation);
    rules.extend(field.checked_sub(1).filter(|_| is_stamp).map(Rule::After));
    rules
}

fn guesses(shape: &Shape, field: FieldId, tally: &Tally) -> Vec<Fact> {
    let known = &shape.fields[field];
    if tally.values.len() < 2 && !known.is_word()
        || shape.rules_of(field).any(|rule| matches!(rule, Rule::OneOf(_)))
    {
        return Vec::new();
    }
    let mut rules =
        if known.is_word() { of_words(shape, field) } else { vec![Rule::Even, Rule::Odd] };
    // The tests of one input have nothing to do with each other.
    let has_blocks = shape.lists.iter().enumerate().any(|(inner, list)| {
        inner > known.list && list.parent == known.list && shape.is_of_lines(inner)
    });
    let mut facts = Vec::new();
    if !shape.is_size(field) && !has_blocks {
        for (is_downward, is_strict) in [(false, true), (true, true), (false, false), (true, false)]
        {
            rules.push(Rule::Sorted { is_downward, is_strict });
        }
        rules.extend([Rule::Permutation, Rule::Distinct, Rule::Symmetric, Rule::ZeroDiagonal]);
        let size = index_size(shape, field);
        if let Some(before) = field.checked_sub(1).filter(|&before| !shape.is_size(before)) {
            let is_edge = size.is_some() && size == index_size(shape, before);
            let of_graphs = [Rule::Tree, Rule::Connected, Rule::Simple, Rule::Acyclic]
                .into_iter()
                .filter(|_| is_edge);
            let is_weight =
                index_size(shape, before).is_some() && size.is_none() && !known.is_word();
            facts.extend(
                of_graphs
                    .chain((!is_weight).then_some(Rule::Distinct))
                    .map(|rule| Fact::new(&[before, field], rule)),
            );
        }
    }
    facts.splice(..0, rules.into_iter().map(|rule| Fact::new(&[field], rule)));
    facts.retain(|fact| shape.unmet_need(fact).is_none());
    facts
}

/// Roughly how many chances one input had to break `fact`.
fn evidence(shape: &Shape, data: &Data, fact: &Fact) -> f64 {
    let (column, list) = (&data.columns[fact.fields[0]], shape.fields[fact.fields[0]].list);
    let present = || column.iter().filter(|value| **value != Value::Absent);
    let lists = || data.occurrences(shape, list).into_iter().map(|(_, rows)| rows);
    (match fact.rule {
        Rule::Even | Rule::Odd => present().count().min(3),
        Rule::Sorted { .. } => {
            let changes = |rows: std::ops::Range<usize>| {
                column[rows]
                    .iter()
                    .filter(|value: &&Value| **value != Value::Absent)
                    .collect::<Vec<_>>()
                    .chunk_by(|one, next| one == next)
                    .count()
            };
            lists().map(|rows| changes(rows).saturating_sub(1)).sum()
        }
        Rule::Once(_) | Rule::OnceInAll(_) | Rule::Border(_) | Rule::Balanced => {
            present().filter_map(Value::size).sum::<i128>() as usize / 2
        }
        Rule::Among(_) | Rule::After(_) | Rule::Tree | Rule::Connected => present().count() * 2,
        Rule::Symmetric | Rule::ZeroDiagonal => present().count() / 3,
        _ => present().count().saturating_sub(lists().count()),
    }) as f64
}

/// Whether the rest of `facts`, or a bound, already says it.
fn is_implied(shape: &Shape, fact: &Fact, facts: &[Fact]) -> bool {
    let holds = |fields: &[FieldId], rule: Rule| {
        facts.iter().any(|other| other.fields == fields && other.rule == rule)
    };
    let is_strictly = |fields: &[FieldId], is_downward| {
        holds(fields, Rule::Sorted { is_downward, is_strict: true })
    };
    let are_unique = |fields: &[FieldId]| {
        holds(fields, Rule::Permutation) || is_strictly(fields, false) || is_strictly(fields, true)
    };
    let own = &fact.fields[..];
    match fact.rule {
        Rule::Sorted { is_downward, is_strict: false } => is_strictly(own, is_downward),
        Rule::Distinct if own.len() == 1 => are_unique(own),
        Rule::Distinct => {
            holds(own, Rule::Simple) || own.chunks(1).any(|one| holds(one, Rule::Distinct))
        }
        Rule::Connected | Rule::Simple => holds(own, Rule::Tree),
        Rule::Acyclic => {
            let is_ordered = shape.bounds_of(own[1]).iter().any(|bound| {
                bound.limit == Expr::Field(own[0]) && bound.relation != Relation::Differs
            });
            holds(own, Rule::Tree) || is_ordered
        }
        _ => false,
    }
}

/// People write a sample's edges and ranges in order. Only in a tree may that be a rule.
fn is_habit(shape: &Shape, fact: &Fact, facts: &[Fact]) -> bool {
    let [field] = fact.fields[..] else { return false };
    let is_other_end = |other: usize| {
        other < shape.fields.len()
            && shape.home_of(other) == shape.home_of(field)
            && index_size(shape, other) == index_size(shape, field)
    };
    fact.is_doubtful
        && index_size(shape, field).is_some()
        && [field.wrapping_sub(1), field + 1].into_iter().any(is_other_end)
        && !facts.iter().any(|other| other.rule == Rule::Tree && other.fields.contains(&field))
}

/// `None` if it is more likely chance than a rule. Otherwise, whether it may still be.
fn doubt(shape: &Shape, fact: &Fact, evidence: f64, tally: &Tally) -> Option<bool> {
    let is_listed = shape.fields[fact.fields[0]].list != ROOT;
    match fact.rule {
        Rule::Even | Rule::Odd
            if tally.values.len() < MANY_INPUTS - if is_listed { 0 } else { 2 } =>
        {
            None
        }
        // Of a word's letters, some always happen to occur once.
        Rule::Once(letter) if letter.is_ascii_alphanumeric() && tally.count < 4 => None,
        Rule::Among(_) if tally.high == 1 => None,
        Rule::Symmetric | Rule::ZeroDiagonal | Rule::Border(_) | Rule::Tree if evidence > 0.0 => {
            Some(evidence < SOME_EVIDENCE)
        }
        _ if evidence < SOME_EVIDENCE => None,
        Rule::Distinct => Some(
            evidence < MUCH_EVIDENCE
                || tally.inputs < MANY_INPUTS
                    && evidence * evidence < 10.0 * (tally.high - tally.low) as f64,
        ),
        Rule::OnceInAll(_) | Rule::Balanced => Some(false),
        _ => Some(evidence < MUCH_EVIDENCE),
    }
}

/// One word of each outline, for words such as times and fractions.
fn examples(shape: &Shape, inputs: &Corpus, field: FieldId, tally: &Tally) -> Option<Vec<Word>> {
    let letters = shape.fields[field].alphabet()?;
    let is_grid =
        shape.rules_of(field).any(|rule| rule.exact().is_some_and(|length| !length.is_constant()));
    (letters.iter().any(u8::is_ascii_digit)
        && letters.iter().any(u8::is_ascii_punctuation)
        && !is_grid)
        .then_some(())?;
    let mut outlines = BTreeMap::new();
    for data in tables(shape, inputs) {
        for word in data.columns[field].iter().filter_map(Value::word) {
            outlines.entry(token::outline(word)).or_insert_with(|| Word::from(word));
            (outlines.len() <= MOST_OUTLINES).then_some(())?;
        }
    }
    let more = tally.values.keys().filter_map(|value| value.word().map(Word::from));
    let mut examples: Vec<_> = outlines.into_values().chain(more.take(5)).collect();
    examples.sort();
    examples.dedup();
    Some(examples)
}

pub(super) fn add(shape: &mut Shape, inputs: &Corpus, tallies: &[Tally]) {
    let guesses = tallies
        .iter()
        .enumerate()
        .flat_map(|(field, tally)| guesses(shape, field, tally))
        .collect();
    let mut facts = Vec::new();
    for (fact, evidence) in
        survivors(shape, inputs, guesses, |data, fact| evidence(shape, data, fact))
    {
        let doubt = doubt(shape, &fact, evidence, &tallies[fact.fields[0]]);
        facts.extend(doubt.map(|is_doubtful| Fact { is_doubtful, ..fact }));
    }
    let all = facts.clone();
    facts.retain(|fact| !is_habit(shape, fact, &all));
    let kept: Vec<_> =
        facts.iter().filter(|fact| !is_implied(shape, fact, &facts)).cloned().collect();
    let has_no_loops = |bound: &Fact| {
        let Some(limit) = bound
            .rule
            .bound()
            .filter(|bound| bound.relation == Relation::Differs)
            .map(|bound| &bound.limit)
        else {
            return false;
        };
        let ends = [limit.fields(), bound.fields.clone()].concat();
        kept.iter().any(|fact| {
            fact.fields == ends
                && matches!(fact.rule, Rule::Tree | Rule::Simple)
                && !fact.is_doubtful
        })
    };
    shape.facts.retain(|fact| !has_no_loops(fact));
    shape.facts.extend(kept);
    for (field, tally) in tallies.iter().enumerate() {
        if let Some(examples) = examples(shape, inputs, field, tally) {
            let is_of_letters =
                |rule: &Rule| matches!(rule, Rule::Once(_) | Rule::OnceInAll(_) | Rule::Border(_));
            shape.facts.retain(|fact| fact.fields != [field] || !is_of_letters(&fact.rule));
            shape.facts.push(Fact::new(&[field], Rule::Like(examples)));
            if shape.fields[field].alphabet().is_some_and(|letters| !letters.contains(&b' ')) {
                shape.fields[field].kind = Kind::Word { alphabet: None };
            }
        }
    }
}
