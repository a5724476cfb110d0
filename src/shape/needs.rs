//! Which facts can be said of which fields.

use itertools::Itertools;

use super::fact::Comparison;
use super::{Expr, Fact, FieldId, Length, List, ROOT, Rule, Shape};

const ONE_VALUE: &str = "a limit with one value there";
const ONE_LIMIT: &str = "a limit that is known before the list";

impl Shape {
    /// What its fields would have to be for `fact` to mean something.
    pub(super) fn unmet_need(&self, fact: &Fact) -> Option<&'static str> {
        let (field, fields) = (fact.field(), &fact.fields[..]);
        let (first, home) = (&self.fields[field], self.home_of(field));
        let is_graph = fact.rule.is_of_graph() || matches!(fact.rule, Rule::Path(_));
        let are_seen =
            |home, others: Vec<FieldId>| others.iter().all(|&other| self.sees(home, other));
        let are_known = |others: Vec<FieldId>| {
            others.iter().all(|&other| other < field) && are_seen(home, others)
        };
        let outer = (self.lists[first.list].parent, self.lists[first.list].form);
        let is_outer = |own: &Expr| !own.mentions_place() && are_seen(outer, own.fields());
        let (is_met, need) = match &fact.rule {
            _ if is_graph && !matches!(fields, [from, to] if from != to) => {
                (false, "two names, such as `(u v)`")
            }
            rule if fields.len() > 1 && !is_graph && *rule != Rule::Distinct => (false, "one name"),
            _ if fields.iter().any(|&other| self.home_of(other) != home) => {
                (false, "names from one line")
            }
            Rule::Bound(bound) => (are_known(bound.limit.fields()), ONE_VALUE),
            Rule::Compare { claim, condition } => {
                let named = condition.iter().chain([claim]).flat_map(Comparison::fields);
                (are_seen(home, named.collect()), "names with one value there")
            }
            Rule::Even | Rule::Odd | Rule::Multiple(_) if first.decimals() > 0 => {
                (false, "a whole number")
            }
            Rule::Even | Rule::Odd => return None,
            Rule::Multiple(unit) => (are_known(unit.fields()), ONE_VALUE),
            &Rule::Beside(_, other) => {
                let [own, theirs] = [field, other]
                    .map(|field| (&self.lists[self.list_of(field)], self.fields[field].decimals()));
                let key = |(list, decimals): (&List, u32)| {
                    (list.parent, list.form, list.length.clone(), list.forms.len(), decimals)
                };
                let is_counted =
                    matches!(own.0.length, Length::Counted(_)) && own.0.forms.len() == 1;
                (
                    self.list_of(other) != ROOT
                        && self.list_of(other) < first.list
                        && is_counted
                        && key(own) == key(theirs),
                    "two lists with one count",
                )
            }
            Rule::Prime => (first.is_whole(), "a whole number"),
            Rule::Letters { .. } if !first.is_word() => (false, "a word"),
            Rule::Letters { bound, is_in_all: false, .. } => {
                (are_known(bound.limit.fields()), ONE_VALUE)
            }
            Rule::OneOf(_)
            | Rule::Like(_)
            | Rule::Once(_)
            | Rule::NoLeading(_)
            | Rule::UpToPowerOfTen(_)
            | Rule::Balanced => (first.is_word(), "a word"),
            &Rule::Unlike(other) => {
                let are_words = first.is_word() && self.fields[other].is_word();
                (are_words && are_known(vec![other]), "an earlier word")
            }
            &Rule::After(other) => {
                let is_earlier = other < field && self.home_of(other) == home;
                (is_earlier && self.fields[other].is_word(), "an earlier word of its line")
            }
            &Rule::Among(source) | &Rule::NotAmong(source) => {
                let other = &self.fields[source];
                let test = self.lists[other.list].parent;
                let is_earlier = source < field && self.lineage(first.list).contains(&test);
                let is_alike =
                    first.is_word() == other.is_word() && first.decimals() == other.decimals();
                (is_earlier && is_alike, "values of the same kind, from earlier in the same test")
            }
            _ if first.list == ROOT => (false, "a list"),
            Rule::Sum { term, .. } if !are_seen(home, term.fields()) => {
                (false, "names from one line")
            }
            Rule::Sum { bound, is_throughout: true, .. } => (
                is_outer(&bound.limit)
                    && are_known(bound.limit.fields())
                    && are_seen((ROOT, 0), bound.limit.fields()),
                ONE_LIMIT,
            ),
            Rule::Sum { bound, .. }
            | Rule::Row(_, bound)
            | Rule::Count(bound)
            | Rule::Letters { bound, .. } => {
                (is_outer(&bound.limit) && are_known(bound.limit.fields()), ONE_LIMIT)
            }
            Rule::Cell { place, .. } => {
                let (list, named) = (
                    self.picking_list(field, place),
                    place.iter().flat_map(Expr::fields).collect(),
                );
                let is_near = self.lineage(list).contains(&self.lists[first.list].parent)
                    && self.lists[list].forms.len() == 1;
                (
                    first.is_word()
                        && is_near
                        && !place.iter().any(Expr::mentions_place)
                        && are_seen((list, 0), named),
                    "a grid, and numbers of its test",
                )
            }
            Rule::Path(ends) if !ends.iter().all(is_outer) => {
                (false, "two vertices from outside the list")
            }
            Rule::EveryValue(Some(times)) if !is_outer(times) || !are_known(times.fields()) => {
                (false, ONE_LIMIT)
            }
            Rule::OnceInAll(_) | Rule::Border(_) => (first.is_word(), "words"),
            Rule::Symmetric | Rule::ZeroDiagonal => {
                (self.lists[first.list].parent != ROOT && !first.is_word(), "lines of numbers")
            }
            Rule::Sorted { .. } | Rule::Distinct | Rule::DistinctThroughout | Rule::Changing => {
                return None;
            }
            _ => (fields.iter().all(|&field| self.fields[field].is_whole()), "whole numbers"),
        };
        (!is_met).then_some(need)
    }
}
