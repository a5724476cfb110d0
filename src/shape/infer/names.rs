//! Names the fields as a statement would.

use crate::shape::{Expr, FieldId, ROOT, Shape};

fn favourites(shape: &Shape, field: FieldId) -> &'static str {
    let known = &shape.fields[field];
    let size_of = |field| {
        shape
            .facts
            .iter()
            .filter(|fact| fact.fields == [field])
            .find_map(|fact| shape.index_bound(fact))
    };
    let is_pair = |first: FieldId| {
        first + 1 < shape.fields.len()
            && known.list != ROOT
            && shape.home_of(first) == shape.home_of(first + 1)
            && size_of(first).is_some()
            && size_of(first) == size_of(first + 1)
    };
    let is_range = |first: FieldId| {
        let is_graph = shape
            .facts
            .iter()
            .any(|fact| fact.fields[0] == first && fact.rule.is_of_graph() && !fact.is_doubtful);
        !is_graph
            && shape
                .bounds_of(first + 1)
                .iter()
                .any(|bound| bound.limit == Expr::Field(first) && bound.relation.is_lower())
    };
    let counts_tests = field == 0
        && shape.lists.iter().enumerate().skip(1).any(|(list, known)| {
            known.parent == ROOT
                && shape.is_counted_by(list, field)
                && shape.fields_of(list).any(|inner| shape.is_size(inner))
                && shape.fields_of(ROOT).count() == 1
        });
    match () {
        () if known.is_word() => "stwz",
        () if counts_tests => "t",
        () if shape.is_size(field) => "nmkq",
        () if field > 0
            && is_pair(field - 1)
            && ["u", "l"].contains(&shape.fields[field - 1].name.as_str()) =>
        {
            if is_range(field - 1) { "rv" } else { "vr" }
        }
        () if is_pair(field) => {
            if is_range(field) {
                "lu"
            } else {
                "ul"
            }
        }
        () if field > 0 && shape.fields[field - 1].name == "v" && known.list != ROOT => "w",
        () if known.list == ROOT => {
            if shape.fields.iter().any(|field| field.list != ROOT) {
                "kxyzd"
            } else {
                "abcd"
            }
        }
        () if shape.fields_of(known.list).count() == 1 => "abcd",
        () => "xyzabcd",
    }
}

pub(super) fn give(shape: &mut Shape) {
    // Sizes choose first, so that `n` and `m` are theirs.
    let mut order = Vec::from_iter(0..shape.fields.len());
    order.sort_by_key(|&field| !shape.is_size(field));
    for field in order {
        let letters =
            favourites(shape, field).chars().chain("abcdfghjpqxyz".chars()).map(String::from);
        let mut names = letters.chain((2..).map(|number| format!("x{number}")));
        shape.fields[field].name = names
            .find(|name| shape.fields.iter().all(|other| other.name != *name))
            .unwrap_or_default();
    }
}
