//! Says in a few words what an input is like that is too large to show: "n = 200,000, a path".
//!
//! It looks at the input itself, so the words are true wherever that came from.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::data::{Data, Value};
use super::graph::{self, Edge};
use super::{Expr, FieldId, Kind, Shape, token};
use crate::model::text;

/// A shorter list or word has no structure worth naming.
pub(super) const LONG: usize = 8;
const MOST_SIZES: usize = 5;
const MOST_TRAITS: usize = 4;
const LONGEST_PERIOD: usize = 8;

pub(crate) struct Portrait {
    /// Such as `n = 200,000`.
    pub sizes: Vec<String>,
    /// Such as `a path`.
    graphs: Vec<String>,
    /// Such as `a sorted`.
    traits: Vec<String>,
}

impl Portrait {
    /// What stays the same at any size: "on a path".
    pub(crate) fn manner(&self) -> Option<String> {
        let graph = self.graphs.first().map(|graph| format!("on {graph}"));
        graph.or(self.traits.first().map(|own| format!("with {own}")))
    }
}

impl std::fmt::Display for Portrait {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.sizes.iter().chain(&self.graphs).chain(&self.traits).join(", "))
    }
}

fn of_tree(edges: &[Edge]) -> &'static str {
    let mut neighbours: HashMap<i128, Vec<i128>> = HashMap::new();
    for &(from, to) in edges {
        neighbours.entry(from).or_default().push(to);
        neighbours.entry(to).or_default().push(from);
    }
    let is_inner = |vertex: &&i128| neighbours[*vertex].len() > 1;
    let widest = neighbours.values().map(Vec::len).max().unwrap_or(0);
    let widest_inside = neighbours.values().map(|all| all.iter().filter(is_inner).count()).max();
    let (mut level, mut depth) =
        (Vec::from_iter(neighbours.keys().min().map(|&root| (root, root))), 0);
    while !level.is_empty() {
        let below = |&(vertex, parent): &Edge| {
            neighbours[&vertex]
                .iter()
                .filter(move |next| **next != parent)
                .map(move |&next| (next, vertex))
        };
        (level, depth) = (level.iter().flat_map(below).collect(), depth + 1);
    }
    match widest {
        ..=2 => "a path",
        _ if widest == edges.len() => "a star",
        _ if widest_inside <= Some(2) && widest > edges.len() / 4 => "a path that ends in a star",
        _ if widest_inside <= Some(2) => "a caterpillar",
        3 if depth <= 2 * edges.len().ilog2() + 2 => "a balanced tree",
        _ if depth as usize > edges.len() / 10 => "a deep tree",
        _ => "a tree",
    }
}

/// What some words are like.
pub(super) enum Spelling<'a> {
    OneLetter(u8),
    Snake,
    Mostly(u8),
    AllTheSame,
    Periodic(&'a [u8]),
    Palindrome,
    Sorted,
    Irregular,
}

impl<'a> Spelling<'a> {
    /// None if they are too short to have any.
    pub(super) fn of(words: &[&'a [u8]]) -> Option<Self> {
        let letters = words.iter().copied().flatten().counts();
        let total: usize = letters.values().sum();
        let (&&commonest, &count) =
            letters.iter().max_by_key(|(letter, count)| (**count, **letter))?;
        let first = words[0];
        let has_period = |period: &usize| {
            first.len() >= LONG * period
                && first.iter().zip(&first[*period..]).all(|(one, other)| one == other)
        };
        let period = (2..=LONGEST_PERIOD).find(has_period).filter(|_| !first.iter().all_equal());
        let is_snake = words.len() >= LONG
            && words
                .iter()
                .step_by(2)
                .all(|word| word.iter().filter(|own| **own != words[2][0]).count() <= 1)
            && words
                .iter()
                .skip(1)
                .step_by(2)
                .all(|word| word.iter().filter(|own| **own == words[2][0]).count() <= 1);
        Some(match () {
            () if total < LONG => return None,
            () if count == total => Self::OneLetter(commonest),
            () if is_snake && first.len() > 2 => Self::Snake,
            () if count * 10 >= total * 9 => Self::Mostly(commonest),
            () if words.len() >= LONG && words.iter().all_equal() => Self::AllTheSame,
            () if period.is_some() => Self::Periodic(&first[..period?]),
            () if words.len() == 1 && first.iter().eq(first.iter().rev()) => Self::Palindrome,
            () if words.len() == 1 && first.is_sorted() => Self::Sorted,
            () => Self::Irregular,
        })
    }
}

fn of_words(name: &str, words: &[&[u8]]) -> Option<String> {
    Some(match Spelling::of(words)? {
        Spelling::OneLetter(letter) => format!("{name} all \"{}\"", text::visible([letter])),
        Spelling::Snake => "a snaking grid".into(),
        Spelling::Mostly(letter) => format!("{name} nearly all \"{}\"", text::visible([letter])),
        Spelling::AllTheSame => format!("every {name} the same"),
        Spelling::Periodic(part) => format!("{name} repeating \"{}\"", text::visible(part)),
        Spelling::Palindrome => format!("{name} a palindrome"),
        Spelling::Sorted => format!("{name} sorted"),
        Spelling::Irregular => return None,
    })
}

impl Shape {
    fn number_in_words(&self, field: FieldId, digits: i128) -> String {
        match &self.fields[field].kind {
            Kind::Number { decimals } if *decimals.end() > 0 => {
                token::number_text(digits, decimals)
            }
            _ => text::thousands(digits),
        }
    }

    fn size_in_words(&self, data: &Data, field: FieldId) -> Option<String> {
        let name = Expr::Field(field).text(&self.fields);
        let sizes = data.columns[field].iter().filter_map(Value::size).collect_vec();
        let is_word = self.fields[field].is_word();
        let (low, high) = sizes.iter().copied().minmax().into_option()?;
        let is_worth_saying = match is_word {
            true => !self.is_exact(field) && high >= LONG as i128,
            false => sizes.len() == 1 || self.is_count(field),
        };
        let verb = if low == high { "=" } else { "up to" };
        is_worth_saying.then(|| format!("{name} {verb} {}", self.number_in_words(field, high)))
    }

    /// The rows of the longest list of `field`.
    pub(super) fn longest(&self, data: &Data, field: FieldId) -> Option<(usize, Range<usize>)> {
        data.occurrences(self, self.list_of(field)).into_iter().max_by_key(|(_, rows)| rows.len())
    }

    pub(super) fn graph_in_words(&self, data: &Data, ends: [FieldId; 2]) -> Option<String> {
        let (parent, rows) = self.longest(data, ends[0])?;
        let (edges, vertices) = (data.edges(&ends, rows), self.vertices(data, &ends, parent));
        let count = vertices.end().saturating_sub(*vertices.start()).saturating_add(1);
        let is_graph = self.facts.iter().any(|fact| fact.fields == ends && fact.rule.is_of_graph());
        // With as many edges as vertices, a tree has one edge too many.
        let spanning = &edges[..edges.len().min(usize::try_from(count - 1).ok()?)];
        Some(match edges.len() {
            ..LONG => return None,
            all if all <= spanning.len() + 1
                && graph::is_connected(spanning, &vertices)
                && (is_graph || of_tree(spanning) != "a tree") =>
            {
                format!(
                    "{}{}",
                    of_tree(spanning),
                    if all > spanning.len() { " with one more edge" } else { "" }
                )
            }
            all if is_graph && all as i128 >= count.saturating_mul(count) / 8 => {
                "a dense graph".into()
            }
            _ if is_graph => "a sparse graph".into(),
            _ => return None,
        })
    }

    fn column_in_words(&self, data: &Data, field: FieldId) -> Option<String> {
        let (name, column) = (&self.fields[field].name, &data.columns[field]);
        if self.fields[field].is_word() {
            return of_words(name, &column.iter().filter_map(Value::word).collect_vec());
        }
        let all = column.iter().filter_map(Value::number).collect_vec();
        let (_, rows) = self.longest(data, field)?;
        let own = column[rows].iter().filter_map(Value::number).collect_vec();
        let (low, high) = all.iter().copied().minmax().into_option()?;
        let [least, most] = [low, high].map(|end| self.number_in_words(field, end));
        Some(match () {
            () if all.len() < LONG || self.is_count(field) => return None,
            () if low == high => format!("every {name} = {most}"),
            () if own.len() >= LONG && own.is_sorted() => format!("{name} sorted"),
            () if own.len() >= LONG && own.iter().rev().is_sorted() => {
                format!("{name} sorted downwards")
            }
            () if all.iter().all(|&value| value == low || value == high) => {
                format!("{name} only {least} and {most}")
            }
            () if high.abs_diff(low) < 100 && all.len() > 1000 => {
                format!("{name} from {least} to {most}")
            }
            () => return None,
        })
    }

    pub(crate) fn portrait(&self, input: &[u8]) -> Option<Portrait> {
        let (data, fields) = (&self.tabulate(input).ok()?, 0..self.fields.len());
        let sizes = fields.clone().filter_map(|field| self.size_in_words(data, field));
        let graphs =
            self.index_pairs().filter_map(|ends| Some((ends, self.graph_in_words(data, ends)?)));
        let (ends, graphs): (Vec<_>, Vec<_>) = graphs.unzip();
        let others = fields.filter(|field| !ends.as_flattened().contains(field));
        let columns = others.filter_map(|field| self.column_in_words(data, field));
        Some(Portrait {
            sizes: sizes.take(MOST_SIZES).collect(),
            traits: columns.take(MOST_TRAITS.saturating_sub(graphs.len())).collect(),
            graphs,
        })
    }
}
