//! Names the fields as a statement would.

use crate::shape::fact::Relation;
use crate::shape::{Fact, FieldId, ROOT, Shape};

/// Whether it and the next field of its line are indices into one size.
fn starts_pair(shape: &Shape, first: FieldId) -> bool {
    let size = shape.indexed_size(first);
    let has_partner = |other| other > first && shape.indexed_size(other) == size;
    size.is_some() && shape.beside(first).any(has_partner)
}

fn starts_range(shape: &Shape, first: FieldId) -> bool {
    let is_graph =
        |fact: &Fact| fact.field() == first && fact.rule.is_of_graph() && !fact.is_doubtful;
    !shape.facts.iter().any(is_graph) && shape.relations(first + 1, first).any(Relation::is_lower)
}

fn counts_tests(shape: &Shape, field: FieldId) -> bool {
    let has_size = |list| shape.fields_of(list).any(|inner| shape.is_size(inner));
    field == 0
        && shape.fields_of(ROOT).count() == 1
        && shape.lists_in(ROOT).any(|list| shape.is_counted_by(list, field) && has_size(list))
}

/// The letters that suit a field, the best first.
fn favourites(shape: &Shape, field: FieldId) -> &'static str {
    let list = shape.list_of(field);
    let previous = field.checked_sub(1).map(|before| shape.fields[before].name.as_str());
    if shape.fields[field].is_word() {
        "stwz"
    } else if counts_tests(shape, field) {
        "t"
    } else if shape.is_size(field) {
        "nmkq"
    } else if list == ROOT {
        if shape.fields.iter().any(|field| field.list != ROOT) { "kxyzd" } else { "abcd" }
    } else if matches!(previous, Some("u" | "l")) && starts_pair(shape, field - 1) {
        if starts_range(shape, field - 1) { "rv" } else { "vr" }
    } else if starts_pair(shape, field) {
        if starts_range(shape, field) { "lu" } else { "ul" }
    } else if previous == Some("v") {
        "w"
    } else if shape.fields_of(list).count() == 1 {
        "abcd"
    } else {
        "xyzabcd"
    }
}

pub(super) fn give(shape: &mut Shape) {
    // Sizes choose first, so that `n` and `m` are theirs.
    let mut order = Vec::from_iter(0..shape.fields.len());
    order.retain(|&field| shape.fields[field].name.is_empty());
    order.sort_by_key(|&field| !shape.is_size(field));
    for field in order {
        let letters =
            favourites(shape, field).chars().chain("abcdfghjpqxyz".chars()).map(String::from);
        let mut names = letters.chain((2..).map(|number| format!("x{number}")));
        let is_free = |name: &String| shape.fields.iter().all(|other| other.name != *name);
        shape.fields[field].name = names.find(is_free).unwrap_or_default();
    }
}
