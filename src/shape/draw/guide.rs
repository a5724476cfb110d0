//! What a shape says of each field and each list, looked up once rather than for each of a million values.

use itertools::Itertools;

use super::implied::{FAR, Span, span_of};
use crate::shape::data::Data;
use crate::shape::fact::{Bound, Comparison, Relation};
use crate::shape::{Expr, Fact, FieldId, Length, ListId, ROOT, Rule, Shape};

/// A size up to this is small anyway, so it has no limit to be tested at.
const SMALL_LIMIT: i128 = 25;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It says how many blocks of lines there are, which multiplies all else.
    Tests,
    /// It says how long a list or a word is, or how many vertices a graph has.
    Count,
    /// Later values pick from so many things.
    Range,
    Number,
    Word,
}

pub(super) struct Guide {
    pub role: Role,
    /// What its constant bounds allow.
    pub widest: Span,
    /// The other bounds, and every `!=`.
    pub bounds: Vec<Bound>,
    /// Each with its condition, and the decimals to work it out with.
    pub comparisons: Vec<(Comparison, Option<Comparison>, u32)>,
    pub rules: Vec<Rule>,
    pub decimals: u32,
    /// Those that a word may have any number of, the plainest first.
    pub letters: Vec<u8>,
    /// Its greatest value in any input, if it has one.
    pub limit: Option<i128>,
    /// It is among the largest sizes, which grow together.
    pub scales: bool,
}

/// A sum with a bound, which is shared out among the rows.
pub(super) struct Budget {
    pub list: ListId,
    pub term: Expr,
    pub bound: Bound,
    pub is_throughout: bool,
    pub decimals: u32,
    /// Of the term.
    pub span: Span,
    /// For each field of the term: the term with the later ones at their lowest.
    pub shares: Vec<(FieldId, Expr)>,
}

/// Values that may not be among certain earlier ones.
pub(super) struct Exclusion {
    pub fields: Vec<FieldId>,
    /// The sets that they go into, and that they must stay out of.
    pub own: usize,
    pub other: usize,
    /// The list at whose start its set is emptied.
    pub scope: ListId,
}

fn role_of(shape: &Shape, field: FieldId) -> Role {
    let has_blocks = |(inner, list): (ListId, &crate::shape::List)| {
        shape.is_of_lines(inner) && shape.is_counted_by(list.parent, field)
            || shape.is_counted_by(inner, field) && is_of_tests(shape, inner)
    };
    let is_of_graph = |fact: &Fact| {
        fact.rule.is_of_graph()
            && fact.fields.iter().any(|&end| shape.indexed_size(end) == Some(field))
    };
    let is_alone = field == 0 && shape.fields_of(ROOT).count() == 1;
    match () {
        () if shape.fields[field].is_word() => Role::Word,
        () if is_alone && shape.lists.iter().enumerate().any(has_blocks) => Role::Tests,
        () if shape.is_count(field) || shape.facts.iter().any(is_of_graph) => Role::Count,
        () if shape.is_size(field) => Role::Range,
        () => Role::Number,
    }
}

/// Whether its rows have several lines, and nothing else is in the input.
fn is_of_tests(shape: &Shape, list: ListId) -> bool {
    let lines =
        shape.lists[list].forms[0].iter().filter(|part| **part == crate::shape::Part::LineEnd);
    shape.lists_in(ROOT).eq([list]) && lines.count() > 1
}

impl Guide {
    fn of(shape: &Shape, all: &Shape, field: FieldId, limit: Option<i128>) -> Self {
        let (known, no_data) = (&shape.fields[field], Data::new(shape));
        let is_fixed =
            |bound: &&Bound| bound.limit.is_constant() && bound.relation != Relation::Differs;
        let (fixed, bounds): (Vec<_>, Vec<_>) =
            all.bounds_of(field).into_iter().partition(is_fixed);
        let has_top = fixed.iter().any(|bound| bound.relation.is_upper());
        let (low, high) = no_data.row(shape, ROOT, 0).range(fixed, known.decimals()).into_inner();
        let comparison = |rule: &Rule| {
            let Rule::Compare { claim, condition } = rule else { return None };
            Some((
                claim.clone(),
                condition.clone(),
                all.decimals_in(condition.iter().chain([claim])),
            ))
        };
        let is_other = |rule: &&Rule| !matches!(rule, Rule::Bound(_) | Rule::Compare { .. });
        let mut letters = shape.free_letters(field, b'a'..=b'z');
        letters.retain(|&letter| letter == b' ' || !letter.is_ascii_whitespace());
        Self {
            role: role_of(shape, field),
            widest: (low.max(-FAR), high.min(FAR - i128::from(has_top))),
            bounds: bounds.into_iter().cloned().collect(),
            comparisons: all.rules_of(field).filter_map(comparison).collect(),
            rules: shape.rules_of(field).filter(is_other).cloned().collect(),
            decimals: known.decimals(),
            letters,
            limit,
            scales: false,
        }
    }

    pub(super) fn has(&self, rule: &Rule) -> bool {
        self.rules.contains(rule)
    }
}

/// The fields whose values decide how large an input is: its sizes, or else its numbers.
fn measures(shape: &Shape, guides: &[Guide]) -> Vec<FieldId> {
    let is_large =
        |field: FieldId| guides[field].limit > Some(SMALL_LIMIT) && !shape.is_exact(field);
    let having = |roles: &[Role]| {
        (0..guides.len())
            .filter(|&field| roles.contains(&guides[field].role) && is_large(field))
            .collect_vec()
    };
    // A size that another one bounds, as the edges of a simple graph, grows with that.
    let follows = |field: FieldId, others: &[FieldId]| {
        let is_by_other = |bound: &&Bound| {
            let limit = &bound.limit;
            bound.relation.is_upper() && others.iter().any(|&other| limit.mentions(other))
        };
        shape.bounds_of(field).iter().any(is_by_other)
    };
    let sizes = having(&[Role::Count, Role::Word]);
    let small_counts =
        guides.iter().positions(|guide| guide.role == Role::Count && guide.limit.is_some());
    let numbers = having(&[Role::Number, Role::Range]);
    let tiers = [
        sizes.iter().copied().filter(|&field| !follows(field, &sizes)).collect(),
        small_counts.filter(|&field| !shape.is_exact(field)).collect(),
        numbers,
        having(&[Role::Tests]),
    ];
    tiers.into_iter().find(|tier: &Vec<_>| !tier.is_empty()).unwrap_or_default()
}

/// Also returns the first of the largest sizes.
pub(super) fn guides(shape: &Shape, all: &Shape) -> (Vec<Guide>, Option<FieldId>) {
    let spans = shape.limits().into_iter().enumerate();
    let mut guides =
        spans.map(|(field, (_, limit))| Guide::of(shape, all, field, limit)).collect_vec();
    let mut measures = measures(shape, &guides);
    let largest = measures.iter().filter_map(|&field| guides[field].limit).max().unwrap_or(0);
    measures.retain(|&field| guides[field].limit >= Some(largest / 10));
    measures.iter().for_each(|&field| guides[field].scales = true);
    // Tests that share a sum must become fewer with it.
    let has_sum = shape.facts.iter().any(|fact| matches!(fact.rule, Rule::Sum { .. }));
    guides
        .iter_mut()
        .filter(|guide| guide.role == Role::Tests)
        .for_each(|guide| guide.scales |= has_sum);
    (guides, measures.first().copied())
}

pub(super) fn budgets(all: &Shape) -> Vec<Budget> {
    let spans = all.spans();
    let budget = |fact: &Fact| {
        let Rule::Sum { term, bound, is_throughout } = &fact.rule else { return None };
        let (list, decimals) = (all.list_of(fact.field()), all.fields[fact.field()].decimals());
        let share = |own: FieldId| {
            let known = |other: FieldId| {
                if other > own { Expr::whole(spans[other].0) } else { Expr::Field(other) }
            };
            (own, term.substituted(&known))
        };
        let own = term.fields().into_iter().unique().filter(|&field| all.list_of(field) == list);
        let (low, high) = span_of(term, &|field| spans[field]);
        let [low, high] = [low, high].map(|end| end.saturating_mul(10_i128.pow(decimals)));
        Some(Budget {
            list,
            term: term.clone(),
            bound: bound.clone(),
            is_throughout: *is_throughout,
            decimals,
            span: (low, high),
            shares: own.map(share).collect(),
        })
    };
    all.facts.iter().filter_map(budget).collect()
}

/// Each has a set of its own, which has the same place.
pub(super) fn exclusions(shape: &Shape) -> Vec<Exclusion> {
    let mut all = Vec::new();
    for Fact { fields, rule, .. } in &shape.facts {
        let (own, scope) = (all.len(), shape.list_of(fields[0]));
        match *rule {
            Rule::NotAmong(source) => {
                let scope = shape.list_of(source);
                all.push(Exclusion { fields: vec![source], own, other: own + 1, scope });
                all.push(Exclusion { fields: fields.clone(), own: own + 1, other: own, scope });
            }
            Rule::DistinctThroughout => {
                all.push(Exclusion { fields: fields.clone(), own, other: own, scope: ROOT });
            }
            _ if rule.forbids_repeats() => {
                all.push(Exclusion { fields: fields.clone(), own, other: own, scope });
            }
            _ => {}
        }
    }
    all
}

/// Whether an input may be cut short by a row that looks like the end of its list.
pub(super) fn has_sentinel(shape: &Shape) -> bool {
    shape.lists.iter().any(|list| matches!(list.length, Length::Until(_)))
}
