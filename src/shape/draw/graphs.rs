//! Draws the edges of a graph: a tree of some structure, and further edges on it.

use std::collections::HashSet;

use itertools::Itertools;

use super::Sketch;
use super::design::Structure;
use crate::shape::fact::Relation;
use crate::shape::graph::{Edge, unordered};
use crate::shape::{FieldId, Rule};

/// What the facts say of a list of edges.
struct Terms {
    is_spanned: bool,
    is_acyclic: bool,
    /// `(u, v)` and `(v, u)` are the same edge.
    is_unordered: bool,
    allows_loops: bool,
    allows_repeats: bool,
}

impl Sketch<'_> {
    /// On the vertices from 0, each edge leading away from vertex 0.
    fn tree(&mut self, vertices: i128) -> Vec<Edge> {
        let half = vertices / 2;
        let parent = |vertex: i128| match self.design.structure {
            Structure::Path => vertex - 1,
            Structure::Star => 0,
            Structure::Caterpillar => {
                if vertex <= half {
                    vertex - 1
                } else {
                    vertex - half - 1
                }
            }
            Structure::Balanced => (vertex - 1) / 2,
            Structure::Broom => half.min(vertex - 1),
            Structure::Deep => self.between((vertex - 3).max(0), vertex - 1),
            Structure::Random | Structure::Loose => self.between(0, vertex - 1),
        };
        (1..vertices).map(parent).zip(1..).collect()
    }

    /// Adds edges on `count` vertices until there are `length`.
    fn fill(&mut self, edges: &mut Vec<Edge>, length: usize, count: i128, terms: &Terms) {
        let key = |edge| if terms.is_unordered { unordered(edge) } else { edge };
        let is_needed = !terms.allows_repeats && edges.len() < length;
        let mut seen: HashSet<_> = edges.iter().copied().filter(|_| is_needed).collect();
        let mut add = |edges: &mut Vec<Edge>, edge: Edge| {
            let is_fine = edges.len() < length && (terms.allows_loops || edge.0 != edge.1);
            if is_fine && (terms.allows_repeats || seen.insert(key(edge))) {
                edges.push(if terms.is_acyclic { key(edge) } else { edge });
            }
        };
        if !terms.allows_repeats && count.saturating_mul(count) <= 6 * length as i128 {
            let mut all = (0..count).cartesian_product(0..count).collect_vec();
            self.shuffle(&mut all);
            return all.into_iter().for_each(|edge| add(edges, edge));
        }
        for attempt in 0..30 * length {
            if edges.len() == length {
                break;
            }
            let from = self.between(0, count - 1);
            // Short edges keep a deep graph deep.
            let reach = 2 + 2 * length as i128 / count;
            let to = match self.design.structure {
                Structure::Path | Structure::Deep if attempt < 10 * length => {
                    (from + self.between(1, reach)).min(count - 1)
                }
                _ => self.between(0, count - 1),
            };
            add(edges, (from, to));
        }
    }

    pub(super) fn edges(
        &mut self,
        ends: &[FieldId; 2],
        parent: usize,
        length: usize,
    ) -> Option<Vec<Edge>> {
        let (shape, design) = (self.shape, self.design);
        let has = |rule: Rule| shape.has(ends, &rule);
        let relations = shape.relations(ends[1], ends[0]).collect_vec();
        let order = relations.iter().find(|relation| **relation != Relation::Differs);
        let is_loopless = has(Rule::Simple) || has(Rule::Acyclic);
        let terms = Terms {
            is_spanned: has(Rule::Tree) || has(Rule::Connected),
            is_acyclic: has(Rule::Acyclic),
            is_unordered: is_loopless || order.is_some(),
            allows_loops: !is_loopless && relations.iter().all(|relation| relation.holds(0, 0)),
            allows_repeats: !has(Rule::Simple) && !has(Rule::Distinct),
        };
        let (first, last) = shape.vertices(&self.data, ends, parent).into_inner();
        let most = length as i128 + 1;
        let count =
            if last == i128::MAX { most } else { last.checked_sub(first)?.checked_add(1)? };
        if count < 1 || terms.is_spanned && count > most {
            return (length == 0 && !terms.is_spanned).then(Vec::new);
        }
        let has_tree = terms.is_spanned || design.structure != Structure::Loose;
        let mut edges = if has_tree { self.tree(count.min(most)) } else { Vec::new() };
        self.fill(&mut edges, length, count, &terms);
        let is_rooted = ends.iter().any(|&end| shape.has(&[end], &Rule::Distinct));
        if shape.has(&ends[..1], &Rule::Distinct) {
            edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        }
        if design.is_reversed {
            edges.reverse();
        }
        if design.shuffles && count <= self.room {
            // A rooted tree keeps its root, and so does a large one, since a search starts there.
            let mut names = Vec::from_iter(0..count);
            let kept = usize::from(is_rooted || self.reach().is_none());
            self.shuffle(&mut names[kept..]);
            self.shuffle(&mut edges);
            for (from, to) in &mut edges {
                (*from, *to) = (names[*from as usize], names[*to as usize]);
                let may_turn =
                    (terms.is_unordered || terms.allows_repeats) && !terms.is_acyclic && !is_rooted;
                if may_turn && self.random.percent(50) {
                    std::mem::swap(from, to);
                }
            }
        }
        let placed = |edge: Edge| {
            let (low, high) = unordered(edge);
            let (from, to) = order
                .map_or(edge, |order| if order.is_upper() { (high, low) } else { (low, high) });
            (first + from, first + to)
        };
        (edges.len() == length).then(|| edges.into_iter().map(placed).collect())
    }
}
