//! What an input reaches: each bound that a value touches, and the structure of its lists.
//!
//! Marks come from a fixed list for each shape, so that a few inputs can reach all of them.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::data::{Data, Value};
use super::fact::{Bound, Comparison, Relation};
use super::portrait::{LONG, Spelling};
use super::{Drawer, Expr, Fact, FieldId, Landmarks, Origin, ROOT, Rule, Shape};
use crate::model::{Random, text};

/// Tries at an input that breaks one fact: small ones, and then at the limits.
const SMALL_TRIES: u32 = 60;
const LARGE_TRIES: usize = 4;
/// With more letters than this, it does not matter which one fills a word.
const FEW_LETTERS: usize = 4;
const MIDDLING: i128 = 100;
const IRREGULAR: &str = "irregular";
const ALL_AT_THE_TOP: &str = "every single value at its greatest";

/// A bound, as the stricter fact that an input breaks by touching it.
struct Touch {
    /// Such as `n = 1`.
    name: String,
    stricter: Fact,
}

/// Tells the marks of the inputs of one shape.
pub(crate) struct Marker {
    drawer: Drawer,
    touches: Vec<Touch>,
}

#[derive(Default)]
pub(crate) struct Marks {
    pub bounds: BTreeSet<String>,
    /// Only of an input that is large.
    pub structures: BTreeSet<String>,
    /// Of a smaller input, only if its values are irregular.
    pub size: Option<Size>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Size {
    /// At least half of what it may be.
    Large,
    Middling,
    Small,
}

/// An input that breaks one fact, and keeps the others.
pub(crate) struct Outside {
    pub fact: String,
    pub input: Vec<u8>,
}

impl Shape {
    /// `fact` with its limit moved outwards by `steps` of its last decimal, if it is an inequality.
    fn moved(&self, fact: &Fact, steps: i128) -> Option<Fact> {
        let shifted = |relation: Relation, limit: &Expr, decimals: u32| {
            let steps = if relation.is_upper() { steps } else { -steps };
            let limit = match limit.constant(decimals) {
                Some(value) => Expr::Number(value.checked_add(steps)?, decimals),
                None if decimals == 0 => limit.clone().linear(1, steps),
                None => return None,
            };
            (relation.is_upper() || relation.is_lower()).then_some(limit)
        };
        let decimals = self.fields[fact.field()].decimals();
        let bound = |&Bound { relation, ref limit }: &Bound| {
            Some(Bound { relation, limit: shifted(relation, limit, decimals)? })
        };
        let rule = match &fact.rule {
            Rule::Bound(own) => Rule::Bound(bound(own)?),
            Rule::Sum { term, bound: own, is_throughout } => {
                Rule::Sum { term: term.clone(), bound: bound(own)?, is_throughout: *is_throughout }
            }
            Rule::Compare { claim, condition: None } => {
                let right = shifted(claim.relation, &claim.right, self.decimals_in([claim]))?;
                Rule::Compare { claim: Comparison { right, ..claim.clone() }, condition: None }
            }
            _ => return None,
        };
        Some(Fact { rule, ..fact.clone() })
    }

    fn touch(&self, fact: &Fact) -> Option<Touch> {
        let stricter = self.moved(fact, -1)?;
        let text = match fact.comparison() {
            Some(Comparison { left, relation, right }) => {
                let sign = if relation.is_upper() { "<" } else { ">" };
                let or_equal = if relation.holds(0, 0) { "=" } else { "" };
                format!("{} {sign}{or_equal} {}", left.text(&self.fields), right.text(&self.fields))
            }
            None => self.fact_text(fact),
        };
        let signs =
            [(" <= ", " = "), (" >= ", " = "), (" < ", " just below "), (" > ", " just above ")];
        Some(Touch {
            name: signs.iter().fold(text, |text, (sign, words)| text.replace(sign, words)),
            stricter,
        })
    }

    /// The facts that somebody has written down. `is_stated` says that the shape's own are.
    fn told_facts(&self, is_stated: bool) -> impl Iterator<Item = &Fact> {
        self.facts.iter().filter(move |fact| is_stated || fact.origin != Origin::Shape)
    }

    fn structure_of_words(&self, field: FieldId, words: &[&[u8]]) -> Option<String> {
        let has_few = self.fields[field].alphabet().is_some_and(|all| all.len() <= FEW_LETTERS);
        Some(match Spelling::of(words)? {
            Spelling::OneLetter(letter) if has_few => {
                format!("all \"{}\"", text::visible([letter]))
            }
            Spelling::OneLetter(_) => "of one letter".into(),
            Spelling::Snake => "a snaking grid".into(),
            Spelling::Mostly(_) => "nearly of one letter".into(),
            Spelling::Periodic(_) => "periodic".into(),
            Spelling::AllTheSame => "all equal".into(),
            Spelling::Palindrome => "a palindrome".into(),
            Spelling::Sorted => "sorted".into(),
            Spelling::Irregular => IRREGULAR.into(),
        })
    }

    fn structure_of_numbers(&self, data: &Data, field: FieldId) -> Option<&'static str> {
        let (_, rows) = self.longest(data, field)?;
        let is_at = |is_end: fn(Relation) -> bool| {
            let ends = self
                .facts_of(field)
                .filter(|own| own.rule.bound().is_some_and(|bound| is_end(bound.relation)));
            let mut stricter = ends.filter_map(|own| self.moved(own, -1));
            stricter.any(|own| self.breach(data, &own).is_some())
        };
        let own = data.columns[field][rows].iter().filter_map(Value::number).collect_vec();
        Some(match () {
            () if own.len() < LONG || self.is_count(field) => return None,
            () if own.iter().all_equal() && is_at(Relation::is_upper) => "all highest",
            () if own.iter().all_equal() && is_at(Relation::is_lower) => "all lowest",
            () if own.iter().all_equal() => return None,
            () if own.is_sorted() => "sorted",
            () if own.iter().rev().is_sorted() => "sorted downwards",
            () if own.iter().unique().nth(3).is_none() => "of few values",
            () => IRREGULAR,
        })
    }

    fn structures(&self, data: &Data) -> BTreeSet<String> {
        let graphs =
            self.index_pairs().filter_map(|ends| Some((ends, self.graph_in_words(data, ends)?)));
        let (ends, graphs): (Vec<_>, Vec<_>) = graphs.unzip();
        let of_column = |field: FieldId| {
            let (known, column) = (&self.fields[field], &data.columns[field]);
            let structure = match known.is_word() {
                true => self.structure_of_words(
                    field,
                    &column.iter().filter_map(Value::word).collect_vec(),
                )?,
                false => self.structure_of_numbers(data, field)?.into(),
            };
            Some(format!("{} {structure}", known.name))
        };
        let others = (0..self.fields.len()).filter(|field| !ends.as_flattened().contains(field));
        others.filter_map(of_column).chain(graphs).collect()
    }

    /// An input of this shape that breaks `fact`, which it does not have.
    fn drawn_against(&self, fact: &Fact, seed: u64) -> Option<Vec<u8>> {
        let (drawer, mut random) = (Drawer::new(self, &Landmarks::default()), Random::new(seed, 0));
        let small = (0..SMALL_TRIES).map(|tried| drawer.small(&mut random, 1 + tried / 8));
        let large =
            drawer.extremes(seed).take(if drawer.measure().is_some() { LARGE_TRIES } else { 0 });
        let mut inputs = small.chain(large).filter_map(|design| drawer.draw(&design).ok());
        inputs
            .find(|input| self.tabulate(input).is_ok_and(|data| self.breach(&data, fact).is_some()))
    }

    /// For each fact that somebody has written down, a way to an input that breaks only it, and a bound only by one.
    pub(crate) fn outside(
        &self,
        is_stated: bool,
        seed: u64,
    ) -> impl Iterator<Item = impl Fn() -> Option<Outside> + Sync> {
        // A fact of `--where` may only narrow a search.
        self.told_facts(is_stated).filter(|fact| fact.origin != Origin::Flag).map(move |fact| {
            move || {
                let mut wider = self.without(|own| own == fact);
                wider.facts.extend(self.moved(fact, 1));
                let is_whole = wider.facts.iter().all(|own| wider.unmet_need(own).is_none());
                let input = is_whole.then(|| wider.drawn_against(fact, seed))??;
                Some(Outside { fact: self.fact_text(fact), input })
            }
        })
    }
}

/// A bound that one value may have in a group.
pub(crate) struct Cap {
    /// With the other values kept low, so that they are no reason to refuse an input.
    modest: Shape,
    field: FieldId,
    limit: i128,
}

impl Shape {
    /// Each of `numbers`, which rise, for each whole number or length that may be larger.
    pub(crate) fn caps_among(&self, numbers: &[i128]) -> Vec<Cap> {
        let limits = self.limits();
        let is_within = |field: FieldId, number: i128| {
            let (low, high) = limits[field];
            self.fields[field].decimals() == 0
                && !self.is_exact(field)
                && low.is_none_or(|low| low <= number)
                && high.is_none_or(|high| number < high)
        };
        let caps = (0..self.fields.len()).cartesian_product(numbers.iter().copied());
        let caps = caps.filter(|&(field, limit)| is_within(field, limit)).collect_vec();
        let cap =
            |&(field, limit): &(FieldId, i128)| {
                let mut modest = self.clone();
                let others = caps.iter().unique_by(|(other, _)| *other).filter(|(other, _)| {
                    *other != field
                        && self.indices_into(*other).iter().all(|(index, _)| *index != field)
                });
                modest.facts.extend(others.map(|&(other, least)| {
                    Fact::bound(other, Relation::AtMost, Expr::whole(least))
                }));
                Cap { modest, field, limit }
            };
        caps.iter().map(cap).collect()
    }
}

impl Cap {
    fn fact(&self, more: i128) -> Fact {
        Fact {
            origin: Origin::Statement,
            ..Fact::bound(self.field, Relation::AtMost, Expr::whole(self.limit + more))
        }
    }

    /// Two inputs that are drawn alike: one that touches it, and one that breaks it by one.
    pub(crate) fn at_and_above(&self, seed: u64) -> Option<[Vec<u8>; 2]> {
        let touching = |more| {
            let facts = [&self.modest.facts[..], &[self.fact(more)]].concat();
            Shape { facts, ..self.modest.clone() }.drawn_against(&self.fact(more - 1), seed)
        };
        Some([touching(0)?, touching(1)?])
    }

    pub(crate) fn applied_to(&self, mut shape: Shape) -> Shape {
        shape.facts.push(self.fact(0));
        shape
    }
}

impl Marker {
    /// `is_stated` says that the shape's own bounds are rules, and not merely what cases show.
    pub(crate) fn new(shape: &Shape, is_stated: bool) -> Self {
        let touches = shape.told_facts(is_stated).filter_map(|fact| shape.touch(fact));
        Self {
            touches: touches.unique_by(|touch| touch.name.clone()).collect(),
            drawer: Drawer::new(shape, &Landmarks::default()),
        }
    }

    pub(crate) fn bounds(&self) -> impl Iterator<Item = &String> {
        self.touches.iter().map(|touch| &touch.name)
    }

    /// None if it is not laid out as the shape says.
    pub(crate) fn marks(&self, input: &[u8]) -> Option<Marks> {
        let shape = self.drawer.shape();
        let data = shape.tabulate(input).ok()?;
        let touched =
            self.touches.iter().filter(|own| shape.breach(&data, &own.stricter).is_some());
        let mut bounds: BTreeSet<_> = touched.map(|touch| touch.name.clone()).collect();
        let tops = self.touches.iter().filter(|touch| {
            let is_top = touch.stricter.rule.bound().is_some_and(|own| own.relation.is_upper());
            is_top && shape.list_of(touch.stricter.field()) == ROOT
        });
        let tops = tops.into_group_map_by(|touch| touch.stricter.field());
        if tops.len() > 1
            && tops.values().all(|own| own.iter().any(|touch| bounds.contains(&touch.name)))
        {
            bounds.insert(ALL_AT_THE_TOP.into());
        }
        let mut structures = shape.structures(&data);
        let is_irregular =
            structures.is_empty() || structures.iter().any(|own| own.ends_with(IRREGULAR));
        let size =
            self.drawer.size_in(&data).zip(self.drawer.measure()).and_then(|(size, (_, limit))| {
                match size {
                    _ if size >= limit / 2 => Some(Size::Large),
                    _ if !is_irregular => None,
                    MIDDLING.. => Some(Size::Middling),
                    _ => (size >= LONG as i128 && !structures.is_empty()).then_some(Size::Small),
                }
            });
        structures.retain(|_| size == Some(Size::Large));
        Some(Marks { bounds, structures, size })
    }

    /// An input that touches one of its [`bounds`](Self::bounds).
    pub(crate) fn touching(&self, bound: &str, seed: u64) -> Option<Vec<u8>> {
        let touch = self.touches.iter().find(|touch| touch.name == bound)?;
        self.drawer.shape().drawn_against(&touch.stricter, seed)
    }
}
