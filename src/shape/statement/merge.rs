//! Adds to a statement's facts those of the cases that are still needed.

use itertools::Itertools;

use super::ledger::Ledger;
use crate::shape::fact::{Origin, Relation};
use crate::shape::{Expr, Fact, FieldId, Kind, ROOT, Rule, Shape, Word, token};

/// A higher limit that only follows from other facts is not the statement's own for a count.
const LARGEST_COUNT: i128 = 10_000_000;

/// A property that the cases show is no chance if the statement has its word anywhere.
fn word_for(rule: &Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::Tree => "tree",
        Rule::Connected => {
            "connected graph|connected undirected|connected weighted|connected simple|is connected"
        }
        Rule::Simple => {
            "simple graph|simple undirected|simple directed|simple connected|simple weighted"
        }
        Rule::Acyclic => "acyclic",
        Rule::Permutation => "permutation",
        Rule::Balanced => "bracket sequence|balanced",
        Rule::Symmetric => "symmetric",
        Rule::Sorted { .. } => "chronological",
        _ => return None,
    })
}

pub(super) struct Evidence<'a> {
    /// All of the statement, in lower case.
    pub text: &'a str,
    /// The cases are so many that what they all show is a rule.
    pub has_many_cases: bool,
    /// Some constraint was not understood, so any fact of the cases may be that one.
    pub has_gaps: bool,
    /// The user has added to it, so what may well be chance is no longer needed.
    pub is_completed: bool,
}

impl Ledger<'_> {
    fn set_decimals(&mut self) {
        for &(field, most) in &self.decimals {
            let known = &mut self.shape.fields[field];
            if let Kind::Number { decimals } = &known.kind
                && (*decimals.end()..=token::MOST_DECIMALS).contains(&most)
            {
                let least = if *decimals.start() == most { most } else { 0 };
                (known.kind, known.origin) =
                    (Kind::Number { decimals: least..=most }, Origin::Statement);
            }
        }
    }

    /// Few samples repeat words by chance. A statement that allows only some words names them.
    fn free_unnamed_words(&mut self, evidence: &Evidence) -> Vec<FieldId> {
        let is_named =
            |word: &Word| evidence.text.contains(&String::from_utf8_lossy(word).to_lowercase());
        let (limits, mut freed) = (self.shape.limits(), Vec::new());
        for fact in self.shown.facts.iter().filter(|_| !evidence.has_many_cases) {
            let known = &mut self.shape.fields[fact.field()];
            if let Rule::OneOf(words) = &fact.rule
                && known.origin != Origin::Statement
                && !known.is_rest_of_line()
                && limits[fact.field()].1.is_some()
                && !words.iter().any(is_named)
            {
                let letters = words.iter().flat_map(|word| word.iter().copied());
                known.kind = Kind::Word { alphabet: Some(letters.sorted().dedup().collect()) };
                freed.push(fact.field());
            }
        }
        freed
    }

    pub(super) fn merged(mut self, evidence: &Evidence) -> Shape {
        self.set_decimals();
        let freed = self.free_unnamed_words(evidence);
        let (shape, limits) = (&self.shape, self.shape.limits());
        let keep = |fact: &Fact| {
            let field = fact.field();
            let (has_low, has_high) = (
                self.has_bound(field, Relation::AtLeast)
                    || shape.fields[field].is_word()
                        && fact.rule.bound().is_some_and(|bound| bound.limit == Expr::whole(1)),
                self.has_bound(field, Relation::AtMost)
                    || limits[field]
                        .1
                        .is_some_and(|limit| limit <= LARGEST_COUNT || !shape.is_count(field)),
            );
            let is_beside = |is_wanted: fn(Relation) -> bool| {
                shape
                    .rules_of(field)
                    .any(|rule| matches!(rule, Rule::Beside(own, _) if is_wanted(*own)))
            };
            let (has_low, has_high) = (
                has_low || is_beside(Relation::is_lower),
                has_high || is_beside(Relation::is_upper),
            );
            let is_backed = word_for(&fact.rule)
                .is_some_and(|words| words.split('|').any(|word| evidence.text.contains(word)));
            // A setter's sizes often come in one order, without any rule.
            let is_of_sizes =
                shape.list_of(field) == ROOT && fact.rule.bound().is_some() && has_high;
            let may_be_rule = evidence.has_gaps && !(evidence.is_completed && fact.is_doubtful)
                || evidence.has_many_cases && !fact.is_doubtful && !is_of_sizes;
            let is_needed = match &fact.rule {
                // A setter's cases often have these without any rule, so only a gap makes one of them.
                Rule::Letters { .. } | Rule::Unlike(_) | Rule::Multiple(_) => evidence.has_gaps,
                Rule::Bound(bound) if bound.limit.is_constant() => match bound.relation {
                    Relation::Equal if has_high && !has_low => {
                        let low = bound.limit.constant(0)?.min(1);
                        return Some(Fact::bound(field, Relation::AtLeast, Expr::whole(low)));
                    }
                    relation if relation.is_lower() => !has_low,
                    _ => !has_high && !shape.is_listed(field),
                },
                Rule::Bound(bound) => {
                    may_be_rule
                        || !has_high
                            && bound.relation != Relation::Differs
                            && !bound.relation.is_lower()
                }
                Rule::OneOf(_) | Rule::Like(_) => {
                    shape.fields[field].origin != Origin::Statement && !freed.contains(&field)
                }
                _ => may_be_rule,
            };
            let is_new = !shape.has(&fact.fields, &fact.rule) && shape.unmet_need(fact).is_none();
            let backed = Fact { is_doubtful: false, origin: Origin::Statement, ..fact.clone() };
            is_backed.then_some(backed).or(is_needed.then(|| fact.clone())).filter(|_| is_new)
        };
        let kept: Vec<_> = self.shown.facts.iter().filter_map(keep).collect();
        self.shape.facts.extend(kept);
        self.shape
    }
}
