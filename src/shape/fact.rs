//! What may hold of the values in every input.

use super::{Expr, FieldId, ListId, Shape, Word, token};

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(super) struct Fact {
    /// Of one form of one list. Most rules are about one field, and those of graphs about two.
    pub fields: Vec<FieldId>,
    pub rule: Rule,
    /// So few values show it that it may be chance.
    #[serde(skip)]
    pub is_doubtful: bool,
    #[serde(skip)]
    pub origin: Origin,
}

/// Who says that a fact holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Origin {
    /// Whoever made the shape: the user who stated it, or the cases that it was inferred from.
    #[default]
    Shape,
    Statement,
    /// `--where`.
    Flag,
}

/// A rule about several rows holds within each list, not across the lists of different tests.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(super) enum Rule {
    Bound(Bound),
    Even,
    Odd,
    OneOf(Vec<Word>),
    /// It has the [`outline`](super::token::outline) of one of these.
    Like(Vec<Word>),
    /// Each value is also one of that earlier field's.
    Among(FieldId),
    /// In the order of a dictionary, it comes after that word of its line.
    After(FieldId),
    /// In each word.
    Once(u8),
    /// In all the words of a list together.
    OnceInAll(u8),
    Border(u8),
    Balanced,
    Sorted {
        is_downward: bool,
        is_strict: bool,
    },
    Distinct,
    /// Of the whole numbers from the field's lowest.
    Permutation,
    Symmetric,
    ZeroDiagonal,
    Tree,
    Connected,
    /// No edge joins a vertex to itself, or two that another joins.
    Simple,
    /// Taken as directed.
    Acyclic,
    /// A comparison that is no bound. It is about the last of its fields.
    Compare {
        claim: Comparison,
        condition: Option<Comparison>,
    },
    /// Over the rows of a list, or over all rows of the input.
    Sum {
        term: Expr,
        bound: Bound,
        is_throughout: bool,
    },
    /// A bound on only one value of a list.
    Row(Which, Bound),
    /// How often a letter occurs in each word, or in all the words of a list together.
    Letters {
        letter: u8,
        bound: Bound,
        is_in_all: bool,
    },
    /// How many values a list has.
    Count(Bound),
    Multiple(Expr),
    Prime,
    /// No value is also one of that earlier field's.
    NotAmong(FieldId),
    DistinctThroughout,
    /// Each value differs from the one before it.
    Changing,
    /// How it compares with the value at the same place of an earlier list of the same length.
    Beside(Relation, FieldId),
    NoLeading(u8),
    /// The word is a number of any length, from 0 to this power of ten.
    UpToPowerOfTen(u32),
    /// It is not the same word as that earlier one.
    Unlike(FieldId),
    /// The cell of a grid in this row and this column, each from 1, is that letter or is not.
    Cell {
        place: [Expr; 2],
        letter: u8,
        is_equal: bool,
    },
    /// Each value that its bounds allow occurs: so many times, or at all.
    EveryValue(Option<Expr>),
    /// The edges, taken as directed, lead from the one vertex to the other.
    Path([Expr; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(super) enum Which {
    Some,
    First,
    Last,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(super) struct Comparison {
    pub left: Expr,
    pub relation: Relation,
    pub right: Expr,
}

impl Comparison {
    pub(super) fn new(left: Expr, relation: Relation, right: Expr) -> Self {
        Self { left, relation, right }
    }

    pub(super) fn fields(&self) -> Vec<FieldId> {
        [self.left.fields(), self.right.fields()].concat()
    }

    /// As a fact about two lists.
    pub(super) fn in_each_place(&self) -> Option<Fact> {
        let (&Expr::Field(one), &Expr::Field(other)) = (&self.left, &self.right) else {
            return None;
        };
        let relation = if one > other { self.relation } else { self.relation.turned() };
        Some(Fact::new(&[one.max(other)], Rule::Beside(relation, one.min(other))))
    }

    /// As a fact about the field that comes last, so that values can be made in order. There is none
    /// without a field.
    pub(super) fn into_fact(self, condition: Option<Self>) -> Option<Fact> {
        let last = condition.iter().chain([&self]).flat_map(Self::fields).max()?;
        let sides = [
            (&self.left, self.relation, &self.right),
            (&self.right, self.relation.turned(), &self.left),
        ];
        let is_bound = |(own, _, limit): &(&Expr, _, &Expr)| {
            **own == Expr::Field(last) && !limit.mentions(last) && condition.is_none()
        };
        if let Some((_, relation, limit)) = sides.into_iter().find(is_bound) {
            return Some(Fact::bound(last, relation, limit.clone()));
        }
        Some(Fact::new(&[last], Rule::Compare { claim: self, condition }))
    }
}

/// On a number, or on the length of a word. The limit names only earlier fields.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(super) struct Bound {
    pub relation: Relation,
    pub limit: Expr,
}

/// Of the field to the limit.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(super) enum Relation {
    Below,
    AtMost,
    Equal,
    AtLeast,
    Above,
    Differs,
}

impl Relation {
    pub(super) fn holds(self, value: i128, limit: i128) -> bool {
        match self {
            Self::Below => value < limit,
            Self::AtMost => value <= limit,
            Self::Equal => value == limit,
            Self::AtLeast => value >= limit,
            Self::Above => value > limit,
            Self::Differs => value != limit,
        }
    }

    /// With the sides exchanged.
    pub(super) fn turned(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Above => Self::Below,
            same => same,
        }
    }

    pub(super) fn is_upper(self) -> bool {
        matches!(self, Self::Below | Self::AtMost)
    }

    pub(super) fn is_lower(self) -> bool {
        self.turned().is_upper()
    }
}

impl Rule {
    pub(super) fn bound(&self) -> Option<&Bound> {
        if let Self::Bound(bound) = self { Some(bound) } else { None }
    }

    pub(super) fn exact(&self) -> Option<&Expr> {
        self.bound().filter(|bound| bound.relation == Relation::Equal).map(|bound| &bound.limit)
    }

    pub(super) fn is_of_graph(&self) -> bool {
        matches!(self, Self::Tree | Self::Connected | Self::Simple | Self::Acyclic)
    }

    /// Whether no two rows may have the same values.
    pub(super) fn forbids_repeats(&self) -> bool {
        matches!(self, Self::Distinct | Self::Sorted { is_strict: true, .. })
    }

    /// What it says of how often a letter occurs, and whether that is in all words together.
    pub(super) fn letter_count(&self) -> Option<(u8, Bound, bool)> {
        let one = || Bound { relation: Relation::Equal, limit: Expr::whole(1) };
        match self {
            Self::Once(letter) => Some((*letter, one(), false)),
            Self::OnceInAll(letter) => Some((*letter, one(), true)),
            Self::Letters { letter, bound, is_in_all } => {
                Some((*letter, bound.clone(), *is_in_all))
            }
            _ => None,
        }
    }
}

impl Fact {
    pub(super) fn new(fields: &[FieldId], rule: Rule) -> Self {
        Self { fields: fields.to_vec(), rule, is_doubtful: false, origin: Origin::Shape }
    }

    /// Its first field, which is mostly the only one.
    pub(super) fn field(&self) -> FieldId {
        self.fields[0]
    }

    /// What it says, if that is one comparison which always holds.
    pub(super) fn comparison(&self) -> Option<Comparison> {
        match &self.rule {
            Rule::Bound(Bound { relation, limit }) => {
                Some(Comparison::new(Expr::Field(self.field()), *relation, limit.clone()))
            }
            Rule::Compare { claim, condition: None } => Some(claim.clone()),
            _ => None,
        }
    }

    /// Whether it says something else, or the same, about the same thing.
    pub(super) fn overrules(&self, other: &Self) -> bool {
        let are_rivals = |own: &Bound, theirs: &Bound| {
            let sides = |bound: &Bound| match bound.relation {
                Relation::Equal => [true; 2],
                relation => [relation.is_lower(), relation.is_upper()],
            };
            own.limit.fields() == theirs.limit.fields()
                && sides(own).into_iter().zip(sides(theirs)).any(|(own, theirs)| own && theirs)
        };
        self.fields == other.fields
            && match (&self.rule, &other.rule) {
                (Rule::Bound(own), Rule::Bound(theirs)) => are_rivals(own, theirs),
                (
                    Rule::Sum { term, bound: own, is_throughout },
                    Rule::Sum { term: other, bound: theirs, is_throughout: is_alike },
                ) => term == other && is_throughout == is_alike && are_rivals(own, theirs),
                (Rule::Sorted { .. }, Rule::Sorted { .. })
                | (Rule::OneOf(_), Rule::OneOf(_))
                | (Rule::Even | Rule::Odd, Rule::Even | Rule::Odd) => true,
                (own, theirs) => own == theirs,
            }
    }

    pub(super) fn bound(field: FieldId, relation: Relation, limit: Expr) -> Self {
        Self::new(&[field], Rule::Bound(Bound { relation, limit }))
    }
}

impl Shape {
    /// The facts about this field alone.
    pub(super) fn facts_of(&self, field: FieldId) -> impl Iterator<Item = &Fact> {
        self.facts.iter().filter(move |fact| fact.fields == [field])
    }

    pub(super) fn rules_of(&self, field: FieldId) -> impl Iterator<Item = &Rule> {
        self.facts_of(field).map(|fact| &fact.rule)
    }

    /// What its value, or its length, must equal.
    pub(super) fn exact(&self, field: FieldId) -> impl Iterator<Item = &Expr> {
        self.rules_of(field).filter_map(Rule::exact)
    }

    pub(super) fn is_exact(&self, field: FieldId) -> bool {
        self.exact(field).next().is_some()
    }

    /// How `own` must compare with the earlier field `other`.
    pub(super) fn relations(&self, own: FieldId, other: FieldId) -> impl Iterator<Item = Relation> {
        let bounds = self.bounds_of(own).into_iter();
        bounds.filter(move |bound| bound.limit == Expr::Field(other)).map(|bound| bound.relation)
    }

    /// Whether a bound is the same for all the rows of one occurrence of `list`.
    pub(super) fn is_fixed_in(&self, list: ListId, bound: &Bound) -> bool {
        let is_outside = |field: &FieldId| self.list_of(*field) != list;
        !bound.limit.mentions_place() && bound.limit.fields().iter().all(is_outside)
    }

    /// Whether it is one of some given words, or has their look, so that no letter may change.
    pub(super) fn is_listed(&self, field: FieldId) -> bool {
        self.rules_of(field).any(|rule| matches!(rule, Rule::OneOf(_) | Rule::Like(_)))
    }

    pub(super) fn has(&self, fields: &[FieldId], rule: &Rule) -> bool {
        self.facts.iter().any(|fact| fact.fields == fields && fact.rule == *rule)
    }

    /// The letters of its alphabet, or else of `others`, that may occur freely, the plainest first.
    pub(super) fn free_letters(&self, field: FieldId, others: impl Iterator<Item = u8>) -> Vec<u8> {
        let is_scarce = |letter| {
            let mut counts = self.rules_of(field).filter_map(Rule::letter_count);
            counts.any(|(own, bound, _)| own == letter && !bound.relation.is_lower())
        };
        let mut letters = self.fields[field].alphabet().map_or_else(|| others.collect(), Vec::from);
        letters.retain(|&letter| letter.is_ascii() && !is_scarce(letter));
        letters.sort_by_key(|&letter| token::plainness(letter));
        letters
    }

    pub(super) fn bounds_of(&self, field: FieldId) -> Vec<&Bound> {
        self.rules_of(field).filter_map(Rule::bound).collect()
    }

    /// The lowest value that it may have in any input, if it is bounded so.
    pub(super) fn lowest(&self, field: FieldId) -> Option<i128> {
        let lowest = |bound: &&Bound| {
            let limit = bound.limit.constant(self.fields[field].decimals())?;
            let is_low = bound.relation.is_lower() || bound.relation == Relation::Equal;
            is_low.then(|| limit.saturating_add((bound.relation == Relation::Above).into()))
        };
        self.bounds_of(field).iter().filter_map(lowest).max()
    }

    /// The two ends of each list of edges or ranges: neighbours that are indices into one size.
    pub(super) fn index_pairs(&self) -> impl Iterator<Item = [FieldId; 2]> {
        let is_pair = |&[one, other]: &[FieldId; 2]| {
            let size = self.indexed_size(one);
            self.home_of(one) == self.home_of(other)
                && size.is_some_and(|size| self.list_of(size) != self.list_of(one))
                && size == self.indexed_size(other)
                && !self.is_count(one)
        };
        (1..self.fields.len()).map(|other| [other - 1, other]).filter(is_pair)
    }

    /// The `n` of `u <= n`, if `u` is a whole number that is further down or `n` is a count.
    pub(super) fn index_bound(&self, fact: &Fact) -> Option<FieldId> {
        let bound = fact.rule.bound().filter(|bound| bound.relation.is_upper())?;
        let (index, size) = (&self.fields[fact.field()], bound.limit.shifted_field()?);
        let is_size = index.list != self.list_of(size) || self.is_count(size);
        (index.is_whole() && self.fields[size].is_whole() && is_size).then_some(size)
    }

    /// The size that it is an index into.
    pub(super) fn indexed_size(&self, field: FieldId) -> Option<FieldId> {
        self.facts_of(field).find_map(|fact| self.index_bound(fact))
    }

    /// Each field that picks one of `size` things, with the value that picks the first.
    pub(super) fn indices_into(&self, size: FieldId) -> Vec<(FieldId, i128)> {
        let facts = self.facts.iter().filter(|fact| self.index_bound(fact) == Some(size));
        let first = |fact: &Fact| {
            let is_open = fact.rule.bound().is_some_and(|bound| {
                bound.relation == Relation::Below || bound.limit == Expr::Field(size).linear(1, -1)
            });
            i128::from(!is_open || self.lowest(fact.field()).is_some_and(|lowest| lowest > 0))
        };
        let mut indices: Vec<_> = facts.map(|fact| (fact.field(), first(fact))).collect();
        indices.sort_unstable();
        indices.dedup_by_key(|(field, _)| *field);
        indices.retain(|(field, _)| !self.is_count(*field));
        indices
    }

    /// Whether it is a count, or says how many things there are to pick from.
    pub(super) fn is_size(&self, field: FieldId) -> bool {
        self.is_count(field) || !self.indices_into(field).is_empty()
    }
}
