//! Draws graphs: paths, stars and random trees, and further edges on them.

use std::collections::HashSet;

use super::Maker;

use crate::shape::graph::{Edge, unordered};
use crate::shape::{FieldId, Rule};

impl Maker<'_> {
    /// On the vertices from 0, each edge leading away from vertex 0.
    fn tree(&mut self, vertices: i128) -> Vec<Edge> {
        let kind = self.random.below(8);
        let mut parent = |vertex: i128| match kind {
            0 => vertex - 1,
            1 => 0,
            2 => (vertex - 1) / 2,
            3 => self.between((vertex - 3).max(0), vertex - 1),
            _ => self.between(0, vertex - 1),
        };
        (1..vertices).map(|vertex| (parent(vertex), vertex)).collect()
    }

    pub(super) fn edges(
        &mut self,
        ends: &[FieldId],
        parent: usize,
        length: usize,
    ) -> Option<Vec<Edge>> {
        let shape = self.shape;
        let has = |rule: Rule| shape.has(ends, &rule);
        let (first, last) = shape.vertices(&self.data, ends, parent).into_inner();
        let count = if last == i128::MAX {
            length as i128 + 1
        } else {
            last.checked_sub(first)?.checked_add(1)?
        };
        let is_spanned = has(Rule::Tree) || has(Rule::Connected);
        if count < 1 || is_spanned && count > length as i128 + 1 {
            return None;
        }
        let mut edges = if is_spanned { self.tree(count) } else { Vec::new() };
        let are_apart = shape.relations(ends[1], ends[0]).any(|relation| !relation.holds(0, 0));
        let is_unordered = has(Rule::Simple) || has(Rule::Acyclic);
        let allows_loops = !are_apart && !is_unordered;
        let allows_repeats = !has(Rule::Simple) && !has(Rule::Distinct);
        let mut seen = HashSet::new();
        if edges.len() < length && !allows_repeats {
            seen.extend(edges.iter().copied());
        }
        for _ in 0..30 * length {
            if edges.len() == length {
                break;
            }
            let edge = (self.between(0, count - 1), self.between(0, count - 1));
            let key = if is_unordered { unordered(edge) } else { edge };
            if (allows_loops || edge.0 != edge.1) && (allows_repeats || seen.insert(key)) {
                edges.push(if has(Rule::Acyclic) { key } else { edge });
            }
        }
        if shape.has(&ends[..1], &Rule::Distinct) {
            edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        }
        if self.shuffles && count <= self.room {
            // A rooted tree keeps its root.
            let mut names = Vec::from_iter(0..count);
            self.shuffle(&mut names[usize::from(is_spanned)..]);
            self.shuffle(&mut edges);
            for edge in &mut edges {
                *edge = (names[edge.0 as usize], names[edge.1 as usize]);
            }
        }
        (edges.len() == length)
            .then(|| edges.iter().map(|edge| (first + edge.0, first + edge.1)).collect())
    }
}
