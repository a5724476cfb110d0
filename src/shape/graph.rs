//! Lists of edges: the pairs of two fields, on the vertices that their bounds allow.

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use itertools::Itertools;

use super::data::Data;
use super::{Fact, FieldId, Rule, Shape};

pub(super) type Edge = (i128, i128);

/// Which vertices the edges so far have joined.
#[derive(Default)]
pub(super) struct Components {
    places: HashMap<i128, usize>,
    leaders: Vec<usize>,
}

impl Components {
    fn leader(&mut self, vertex: i128) -> usize {
        let mut at = *self.places.entry(vertex).or_insert(self.leaders.len());
        if at == self.leaders.len() {
            self.leaders.push(at);
        }
        while self.leaders[at] != at {
            self.leaders[at] = self.leaders[self.leaders[at]];
            at = self.leaders[at];
        }
        at
    }

    /// Whether its ends were apart.
    pub(super) fn join(&mut self, (from, to): Edge) -> bool {
        let (from, to) = (self.leader(from), self.leader(to));
        self.leaders[from] = to;
        from != to
    }
}

pub(super) fn unordered((from, to): Edge) -> Edge {
    (from.min(to), from.max(to))
}

pub(super) fn is_connected(edges: &[Edge], vertices: &RangeInclusive<i128>) -> bool {
    let needed = vertices.end().saturating_sub(*vertices.start());
    let mut components = Components::default();
    needed <= edges.len() as i128
        && edges.iter().filter(|&&edge| components.join(edge)).count() as i128 >= needed
}

pub(super) fn leads(edges: &[Edge], [start, goal]: [i128; 2]) -> bool {
    let (mut onwards, mut reached) = (edges.iter().copied().into_group_map(), vec![start]);
    while let Some(vertex) = reached.pop_if(|vertex| *vertex != goal) {
        reached.extend(onwards.remove(&vertex).unwrap_or_default());
    }
    !reached.is_empty()
}

pub(super) fn has_cycle(edges: &[Edge]) -> bool {
    let mut vertices: HashMap<i128, (usize, Vec<i128>)> = HashMap::new();
    for &(from, to) in edges {
        vertices.entry(from).or_default().1.push(to);
        vertices.entry(to).or_default().0 += 1;
    }
    let sources = vertices.iter().filter(|(_, (incoming, _))| *incoming == 0);
    let mut ready: Vec<_> = sources.map(|(vertex, _)| *vertex).collect();
    while let Some(vertex) = ready.pop() {
        for next in vertices.remove(&vertex).unwrap_or_default().1 {
            let incoming = &mut vertices.entry(next).or_default().0;
            *incoming -= 1;
            if *incoming == 0 {
                ready.push(next);
            }
        }
    }
    !vertices.is_empty()
}

impl Data {
    /// Those of `rows` that have the two fields.
    pub(super) fn edges(&self, ends: &[FieldId], rows: Range<usize>) -> Vec<Edge> {
        let end = |side: usize, row: usize| self.columns[ends[side]][row].number();
        rows.filter_map(|row| end(0, row).zip(end(1, row))).collect()
    }

    /// Those of `rows` that are loops or, in a simple graph, repeats.
    pub(super) fn needless_edges(
        &self,
        graph: &Fact,
        rows: Range<usize>,
    ) -> impl Iterator<Item = usize> {
        let mut seen = HashSet::new();
        let edges = self
            .present(graph.field(), rows.clone())
            .into_iter()
            .zip(self.edges(&graph.fields, rows));
        edges.filter_map(move |(row, edge)| {
            let is_repeat = graph.rule == Rule::Simple && !seen.insert(unordered(edge));
            (edge.0 == edge.1 || is_repeat).then_some(row)
        })
    }
}

impl Shape {
    /// What the bounds of the two ends allow in one row of their list's parent.
    pub(super) fn vertices(
        &self,
        data: &Data,
        ends: &[FieldId],
        parent: usize,
    ) -> RangeInclusive<i128> {
        let list = self.fields[ends[0]].list;
        let row = data.row(self, self.lists[list].parent, parent);
        let [one, other] = [ends[0], ends[1]].map(|end| {
            let bounds = self.bounds_of(end).into_iter();
            row.range(bounds.filter(|bound| self.is_fixed_in(list, bound)), 0)
        });
        // In `1 <= u < v <= n`, each end has only one of the two bounds.
        let lows = [*one.start(), *other.start()].into_iter().filter(|low| *low > i128::MIN);
        let highs = [*one.end(), *other.end()].into_iter().filter(|high| *high < i128::MAX);
        lows.min().unwrap_or(1)..=highs.max().unwrap_or(i128::MAX)
    }
}
