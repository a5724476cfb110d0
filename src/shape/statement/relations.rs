//! Turns a statement's comparisons into facts.

use itertools::Itertools;

use super::formula::{Chain, Name, Term};
use super::ledger::Ledger;
use super::letters::Listing;
use super::symbols::{Meaning, paired};
use crate::shape::expr::Operator;
use crate::shape::fact::{Bound, Comparison, Relation, Which};
use crate::shape::text::relation_of;
use crate::shape::{Expr, Fact, FieldId, Length, ROOT, Rule};

/// What the rest of a sentence says about its comparisons.
#[derive(Clone, Default)]
pub(super) struct Context {
    pub condition: Option<Comparison>,
    /// They hold of some row, not of each.
    pub is_of_some: bool,
    pub speaks_of_tests: bool,
}

fn as_name(term: &Term) -> Option<&Name> {
    match term {
        Term::Name(name) => Some(name),
        Term::Run(run) => Some(&run.name),
        _ => None,
    }
}

/// How far the last index of `other` is from that of `one`, if they are `i` and `i+1` or the like.
fn step(one: &Name, other: &Name) -> Option<i32> {
    let offset = |name: &Name| {
        let index = name.indices.last()?;
        Some(i32::from(index.ends_with("+1")) - i32::from(index.ends_with("-1")))
    };
    Some(offset(other)? - offset(one)?).filter(|step| *step != 0)
}

impl Ledger<'_> {
    pub(super) fn fields_in(&self, terms: &[Term]) -> Vec<FieldId> {
        let names = terms.iter().flat_map(Term::names);
        names.flat_map(|name| self.symbols.fields(&self.shape, name)).unique().collect()
    }

    /// Whether it only says which indices are meant, as `1 <= i < j <= n` does.
    pub(super) fn is_quantifier(&self, chain: &Chain) -> bool {
        let terms = || chain.lists.iter().flatten();
        let is_variable = |term: &Term| {
            let Term::Name(name) = term else { return false };
            let is_own_index = |other: &Name| other.indices.last() == Some(&name.base);
            let is_bound = chain.lists.last().is_some_and(|last| last.contains(term))
                && terms().flat_map(Term::names).any(is_own_index);
            !self.symbols.knows(name)
                && name.indices.is_empty()
                && self.symbols.is_variable(&name.base)
                && !is_bound
        };
        // An unknown letter that a size bounds counts something.
        let ends_in_size =
            terms().count() > 2 && chain.lists.last().is_some_and(|last| !last[0].is_constant());
        let is_index = |term: &Term| {
            ends_in_size || as_name(term).is_some_and(|name| "ijk".contains(&name.base))
        };
        // `c_j = i` is about the values of a list.
        let is_of_values = chain.signs.len() == 1
            && terms().flat_map(Term::names).any(|name| !name.indices.is_empty())
            && chain.signs[0] == "=";
        !is_of_values && terms().any(|term| is_variable(term) && is_index(term))
    }

    fn of_order(&mut self, name: &Name, relation: Relation) -> bool {
        let rule = match relation {
            Relation::Equal => return false,
            Relation::Differs => Rule::Changing,
            _ => {
                Rule::Sorted { is_downward: relation.is_lower(), is_strict: !relation.holds(0, 0) }
            }
        };
        let fields = self.symbols.fields(&self.shape, name);
        self.offer_all(fields.into_iter().map(|field| Fact::new(&[field], rule.clone())))
    }

    /// Two values of one list.
    fn of_rows(&mut self, one: &Name, relation: Relation, other: &Name) -> bool {
        let [field] = self.symbols.fields(&self.shape, one)[..] else { return false };
        let is_shifted = |name: &&Name| name.indices.iter().any(|index| index.contains(['+', '-']));
        if [one, other].iter().any(is_shifted) && step(one, other).is_none_or(|step| step.abs() > 1)
        {
            return false;
        }
        match (step(one, other), relation) {
            (Some(step), _) => {
                self.of_order(one, if step > 0 { relation } else { relation.turned() })
            }
            (None, Relation::Differs) => {
                let is_within = one.indices.len() < 2 || one.indices[0] == other.indices[0];
                self.offer([Fact::new(
                    &[field],
                    if is_within { Rule::Distinct } else { Rule::DistinctThroughout },
                )])
            }
            (None, Relation::Equal) if one.indices.iter().rev().eq(&other.indices) => {
                self.offer([Fact::new(&[field], Rule::Symmetric)])
            }
            _ => false,
        }
    }

    fn of_tuples(&mut self, left: &[Term], right: &[Term], is_unordered: bool) -> bool {
        let (one, other) = (self.fields_in(left), self.fields_in(right));
        if one.len() != left.len() {
            return false;
        }
        if one.iter().sorted().eq(other.iter().sorted()) {
            let rule = if is_unordered || one != other { Rule::Simple } else { Rule::Distinct };
            return self.offer([Fact::new(&one.into_iter().sorted().collect_vec(), rule)]);
        }
        let ([x, y], [Some(z), Some(w)]) =
            (&one[..], [0, 1].map(|at| self.readings(right.get(at)?)?.pop()))
        else {
            return false;
        };
        let condition = Comparison::new(Expr::Field(*x), Relation::Equal, z);
        self.offer(
            Comparison::new(Expr::Field(*y), Relation::Differs, w).into_fact(Some(condition)),
        )
    }

    pub(super) fn readings(&self, term: &Term) -> Option<Vec<Expr>> {
        self.symbols.readings(&self.shape, term, None)
    }

    pub(super) fn of_sum(
        &mut self,
        terms: Vec<Expr>,
        relation: Relation,
        limit: &Term,
        context: &Context,
    ) -> bool {
        let both = paired(terms, self.readings(limit).unwrap_or_default());
        let fact = |(term, limit): (Expr, Expr)| {
            let field = term.fields().into_iter().max()?;
            let is_throughout = context.speaks_of_tests
                && self.shape.lists[self.shape.list_of(field)].parent != ROOT;
            Some(Fact::new(
                &[field],
                Rule::Sum { term, bound: Bound { relation, limit }, is_throughout },
            ))
        };
        let facts = both.into_iter().filter_map(fact).collect_vec();
        facts.iter().for_each(|fact| self.bound_count_by(fact));
        self.offer_all(facts)
    }

    /// Words whose lengths have a bounded sum are no more than that, if nothing else bounds their number.
    fn bound_count_by(&mut self, sum: &Fact) {
        let list = &self.shape.lists[self.shape.list_of(sum.field())];
        if let (Rule::Sum { bound, .. }, &Length::Counted(Expr::Field(count))) =
            (&sum.rule, &list.length)
            && self.shape.fields[sum.field()].is_word()
            && bound.relation.is_upper()
            && !self.has_bound(count, Relation::AtMost)
        {
            self.infer(Fact::bound(count, bound.relation, bound.limit.clone()));
        }
    }

    /// A value, or each letter of a word, is one of these.
    pub(super) fn of_choice(&mut self, field: FieldId, listing: &Listing) -> bool {
        if !self.shape.fields[field].is_word() {
            let numbers: Option<Vec<i32>> =
                listing.items.iter().map(|item| item.parse().ok()).collect();
            let numbers = numbers
                .unwrap_or_default()
                .into_iter()
                .chain(listing.classes.iter().map(|digit| i32::from(*digit) - 48))
                .collect_vec();
            let Some((low, high)) = numbers
                .iter()
                .copied()
                .minmax()
                .into_option()
                .filter(|(low, high)| high.abs_diff(*low) < 40)
            else {
                return false;
            };
            let gaps = (low..high)
                .filter(|own| !numbers.contains(own))
                .map(|own| (Relation::Differs, own));
            let bounds =
                [(Relation::AtLeast, low), (Relation::AtMost, high)].into_iter().chain(gaps);
            return self.offer_all(
                bounds.map(|(relation, limit)| {
                    Fact::bound(field, relation, Expr::whole(limit.into()))
                }),
            );
        }
        let Some(letters) = listing.alphabet() else {
            return self.set_words(
                field,
                listing.items.iter().map(|item| item.as_bytes().into()).collect(),
            );
        };
        if self.words(field).all(|word| word.len() == 1) && !self.has_bound(field, Relation::AtMost)
        {
            self.infer(Fact::bound(field, Relation::Equal, Expr::whole(1)));
        }
        self.set_alphabet(field, &letters)
    }

    fn of_membership(&mut self, own: &Term, sign: &str, set: &Term) -> bool {
        let (fields, Term::Set(members) | Term::Tuple(members) | Term::Interval(members)) =
            (self.fields_in(std::slice::from_ref(own)), set)
        else {
            return false;
        };
        let number =
            |term: &Term| self.readings(term)?.pop()?.constant(0).map(|number| number.to_string());
        match (&members[..], &fields[..], &self.fields_in(members)[..]) {
            ([low, high], ..) if sign == "∈" && !matches!(set, Term::Set(_)) => {
                let relation =
                    if matches!(set, Term::Tuple(_)) { Relation::Below } else { Relation::AtMost };
                self.of_pair(low, relation, own, &Context::default())
                    & self.of_pair(own, relation, high, &Context::default())
            }
            ([Term::Run(_)], &[one], &[other]) if sign == "∉" => {
                self.offer([Fact::new(&[one.max(other)], Rule::NotAmong(one.min(other)))])
            }
            ([Term::Run(_)], &[one], &[other]) => {
                self.offer([Fact::new(&[one], Rule::Among(other))])
            }
            (_, [_, ..], _) if sign == "∈" => {
                let letter = |term: &Term| {
                    as_name(term)
                        .filter(|name| !self.symbols.knows(name))
                        .map(|name| name.base.clone())
                };
                let items = members
                    .iter()
                    .map(|term| number(term).or_else(|| letter(term)))
                    .collect::<Option<_>>();
                items.is_some_and(|items| {
                    let listing = Listing { items, classes: Vec::new() };
                    fields.iter().all(|&field| self.of_choice(field, &listing))
                })
            }
            _ => false,
        }
    }

    /// The facts that say `left relation right`, in each way to read it.
    fn comparisons(
        &self,
        left: &Term,
        relation: Relation,
        right: &Term,
        context: &Context,
    ) -> Option<Vec<Fact>> {
        let (shape, symbols) = (&self.shape, &self.symbols);
        let (own, other, relation) = if left.is_constant() {
            (right, left, relation.turned())
        } else {
            (left, right, relation)
        };
        let picked = |term: &Term| {
            let (all, which) = symbols.find(shape, as_name(term)?)?;
            Some((all[0].field, which.or(context.is_of_some.then_some(Which::Some))?))
        };
        for (own, relation, other) in [(own, relation, other), (other, relation.turned(), own)] {
            if let Some((field, which)) = picked(own) {
                let limit = self.readings(other)?.pop()?;
                return Some(vec![Fact::new(
                    &[field],
                    Rule::Row(which, Bound { relation, limit }),
                )]);
            }
        }
        // The size of a number has two bounds.
        if let (Term::Bars(inner), None) = (own, self.readings(own)) {
            let both = paired(
                self.readings(inner).filter(|_| relation.is_upper())?,
                self.readings(other)?,
            );
            let sides = |(own, limit): (Expr, Expr)| {
                [
                    Comparison::new(own.clone(), relation.turned(), limit.clone().negated()),
                    Comparison::new(own, relation, limit),
                ]
            };
            return both
                .into_iter()
                .flat_map(sides)
                .map(|claim| claim.into_fact(context.condition.clone()))
                .collect();
        }
        let indexed = [own, other]
            .into_iter()
            .flat_map(Term::names)
            .find_map(|name| Some((name.indices.last()?, symbols.find(shape, name)?.0[0].first)));
        let place = indexed.map(|(index, first)| (index.as_str(), first));
        let both =
            paired(symbols.readings(shape, own, place)?, symbols.readings(shape, other, place)?);
        let claims = both.into_iter().map(|(own, other)| Comparison::new(own, relation, other));
        let is_indexed = |term: &Term| as_name(term).is_some_and(|name| !name.indices.is_empty());
        let fact = |claim: Comparison| {
            let of_lists = claim.in_each_place().filter(|fact| {
                is_indexed(own) && is_indexed(other) && shape.unmet_need(fact).is_none()
            });
            of_lists.or_else(|| self.exactly(claim, context))
        };
        claims.map(fact).collect()
    }

    /// A bound is rounded down to its value's decimals, which would let in values just below a lower one.
    fn exactly(&self, claim: Comparison, context: &Context) -> Option<Fact> {
        let fact = claim.into_fact(context.condition.clone())?;
        let Some(Bound { relation, limit }) = fact.rule.bound().cloned() else { return Some(fact) };
        let (own, fields) = (Expr::Field(fact.field()), &self.shape.fields);
        let claim = match limit {
            _ if limit.is_constant() => return Some(fact),
            Expr::Operation(Operator::Divide, both)
                if relation == Relation::AtLeast && both.1.constant(0) > Some(0) =>
            {
                Comparison::new(both.1.joined(Operator::Multiply, own), relation, both.0)
            }
            _ if limit.decimals(fields) > own.decimals(fields) => {
                Comparison::new(own, relation, limit)
            }
            _ => return Some(fact),
        };
        Some(Fact { rule: Rule::Compare { claim, condition: None }, ..fact })
    }

    /// `1 <= a <= n or a = -1`.
    pub(super) fn of_range_or_value(&mut self, range: &Chain, value: &Chain) -> bool {
        let ([low, own, high], [same, other]) = (&range.lists[..], &value.lists[..]) else {
            return false;
        };
        let (Term::Number(low, 0), Term::Number(other, 0)) = (&low[0], &other[0]) else {
            return false;
        };
        if own != same
            || range.signs[0] != "<="
            || value.signs[0] != "="
            || !(1..=2).contains(&(low - other))
        {
            return false;
        }
        let (lists, context) =
            (vec![vec![Term::Number(*other, 0)], own.clone(), high.clone()], Context::default());
        self.of_chain(&Chain { lists, signs: range.signs.clone() }, &context)
            && (other + 1..*low).all(|gap| {
                self.of_pair(&own[0], Relation::Differs, &Term::Number(gap, 0), &context)
            })
    }

    /// `1 <= x <= 10^1000` of a number that only a word can hold.
    fn of_long_number(&mut self, chain: &Chain) -> bool {
        let [low, own, high] = &chain.lists[..] else { return false };
        let fields = self.fields_in(own);
        let (Term::Number(low @ 0..=1, 0), Term::Operation(Operator::Raise, power)) =
            (&low[0], &high[0])
        else {
            return false;
        };
        let exponent = self.readings(&power.1).and_then(|mut all| all.pop()?.constant(0));
        let (Term::Number(10, 0), Some(power @ 1..=10_000_000)) = (&power.0, exponent) else {
            return false;
        };
        let are_words = fields.iter().all(|&field| self.shape.fields[field].is_word());
        if !are_words || fields.is_empty() || !own.iter().all(|own| matches!(own, Term::Name(_))) {
            return false;
        }
        let longest = Expr::whole(power + i128::from(chain.signs[1] == "<="));
        let is_positive = *low == 1 || chain.signs[0] == "<";
        fields.into_iter().all(|field| {
            let facts = [
                Fact::bound(field, Relation::AtMost, longest.clone()),
                Fact::new(&[field], Rule::UpToPowerOfTen(power as u32)),
            ];
            let positive = is_positive.then(|| Fact::new(&[field], Rule::NoLeading(b'0')));
            self.set_alphabet(field, b"0123456789")
                && self.offer_all(facts.into_iter().chain(positive))
        })
    }

    pub(super) fn of_pair(
        &mut self,
        left: &Term,
        relation: Relation,
        right: &Term,
        context: &Context,
    ) -> bool {
        let fields = |term: &Term| self.fields_in(std::slice::from_ref(term));
        match (left, right) {
            _ if left.is_constant() && right.is_constant() => true,
            // "For each i, there is a j such that c_j = i".
            (Term::Name(_), Term::Name(value))
                if context.is_of_some
                    && relation == Relation::Equal
                    && !self.symbols.knows(value) =>
            {
                self.offer_all(
                    fields(left)
                        .into_iter()
                        .map(|field| Fact::new(&[field], Rule::EveryValue(None))),
                )
            }
            (Term::Tuple(one), Term::Tuple(other)) | (Term::Set(one), Term::Set(other)) => {
                relation == Relation::Differs
                    && self.of_tuples(one, other, matches!(left, Term::Set(_)))
            }
            (Term::Sum(term), limit) => {
                self.of_sum(self.readings(term).unwrap_or_default(), relation, limit, context)
            }
            (limit, Term::Sum(term)) => self.of_sum(
                self.readings(term).unwrap_or_default(),
                relation.turned(),
                limit,
                context,
            ),
            (Term::Name(one), Term::Name(other))
                if one.base == other.base && fields(left) == fields(right) =>
            {
                self.of_rows(one, relation, other)
            }
            (Term::Name(one), Term::Name(other))
                if one.indices.last().zip(other.indices.last()).is_some_and(|(one, other)| {
                    one != other && self.symbols.is_variable(one) && self.symbols.is_variable(other)
                }) =>
            {
                let (&[one], &[other], Relation::Differs) =
                    (&fields(left)[..], &fields(right)[..], relation)
                else {
                    return false;
                };
                self.offer([Fact::new(&[one.max(other)], Rule::NotAmong(one.min(other)))])
            }
            (Term::Name(_), Term::Name(_))
                if relation == Relation::Differs
                    && fields(left).iter().any(|&field| self.shape.fields[field].is_word()) =>
            {
                let (&[one], &[other]) = (&fields(left)[..], &fields(right)[..]) else {
                    return false;
                };
                self.offer([Fact::new(&[one.max(other)], Rule::Unlike(one.min(other)))])
            }
            (Term::Name(own), Term::Number(0, _))
                if relation == Relation::Equal
                    && own.indices.len() == 2
                    && own.indices[0] == own.indices[1] =>
            {
                self.offer_all(
                    fields(left).into_iter().map(|field| Fact::new(&[field], Rule::ZeroDiagonal)),
                )
            }
            _ => self
                .comparisons(left, relation, right, context)
                .is_some_and(|facts| self.offer_all(facts)),
        }
    }

    /// In `1 <= a_1 < a_2 < ... < a_n <= 9`, the middle is the order of a list, and then stands for each of its values.
    fn without_dots(&mut self, mut chain: Chain) -> Option<(Chain, bool)> {
        let Some(dots) = chain.lists.iter().position(|list| list[..] == [Term::Dots]) else {
            return Some((chain, true));
        };
        let name_at = |at: usize| as_name(chain.lists.get(at)?.iter().exactly_one().ok()?);
        let last = name_at(dots + 1)?.clone();
        let start = (0..dots)
            .rev()
            .take_while(|&at| name_at(at).is_some_and(|own| own.base == last.base))
            .last()?;
        let first = name_at(start)?.clone();
        let (run, _) = first.run_to(&last)?;
        let relation = relation_of(&chain.signs[dots])?;
        let is_backwards = last.indices.last() == Some(&run.first.to_string());
        let mut is_read =
            self.of_order(&run.name, if is_backwards { relation.turned() } else { relation });
        let is_downward = chain.signs[dots].starts_with('>');
        chain.lists.splice(start..=dots + 1, [vec![Term::Name(run.name)]]);
        chain.signs.drain(start..=dots);
        // An equal sign beside it is about its first or its last value, which bounds the others.
        for (sign, end, other) in
            [(start.wrapping_sub(1), first, start.wrapping_sub(1)), (start, last, start + 1)]
        {
            if chain.signs.get(sign).is_some_and(|sign| sign == "=") {
                is_read &= self.of_pair(
                    &Term::Name(end),
                    Relation::Equal,
                    &chain.lists[other][0].clone(),
                    &Context::default(),
                );
                chain.signs[sign] = if is_downward { ">=" } else { "<=" }.into();
            }
        }
        Some((chain, is_read))
    }

    /// `0 <= a <= 1` of the letters of a word.
    fn of_digits(&mut self, chain: &Chain) -> bool {
        let [low, own, high] = &chain.lists[..] else { return false };
        let ([Term::Number(low @ 0..=9, 0)], [Term::Number(high @ 0..=9, 0)]) =
            (&low[..], &high[..])
        else {
            return false;
        };
        let are_letters = |field: &FieldId| {
            self.symbols
                .all
                .iter()
                .any(|symbol| symbol.field == *field && symbol.meaning == Meaning::Letters)
        };
        let (fields, digits) =
            (self.fields_in(own), (*low..=*high).map(|digit| b'0' + digit as u8).collect_vec());
        !fields.is_empty()
            && fields.iter().all(are_letters)
            && fields.iter().all(|&field| self.set_alphabet(field, &digits))
    }

    /// Returns whether all of it could be read.
    pub(super) fn of_chain(&mut self, chain: &Chain, context: &Context) -> bool {
        if self.of_digits(chain) || self.of_long_number(chain) {
            return true;
        }
        let Some((Chain { lists, signs }, mut is_read)) = self.without_dots(chain.clone()) else {
            return false;
        };
        for (pair, sign) in lists.windows(2).zip(&signs) {
            for (left, right) in pair[0].iter().cartesian_product(&pair[1]) {
                is_read &= match relation_of(sign) {
                    Some(relation) => self.of_pair(left, relation, right, context),
                    None => self.of_membership(left, sign, right),
                };
            }
        }
        // Its two ends bound all that lies between them.
        let relations = signs.iter().filter_map(|sign| relation_of(sign)).collect_vec();
        if relations.len() > 2
            && relations.len() == signs.len()
            && (relations.iter().all(|own| own.is_upper())
                || relations.iter().all(|own| own.is_lower()))
        {
            let (first, last) = (&lists[0][0], &lists[signs.len()][0]);
            for own in lists[1..signs.len()].iter().flatten() {
                let ends = [(first, relations[0], own), (own, relations[signs.len() - 1], last)];
                let facts = ends.into_iter().flat_map(|(left, relation, right)| {
                    self.comparisons(left, relation, right, context)
                });
                let is_missing = |fact: &Fact| {
                    fact.rule
                        .bound()
                        .is_none_or(|bound| !self.has_bound(fact.field(), bound.relation))
                };
                facts
                    .flatten()
                    .filter(is_missing)
                    .collect_vec()
                    .into_iter()
                    .for_each(|fact| self.infer(fact));
            }
        }
        is_read
    }

    /// The one comparison that it is.
    pub(super) fn as_condition(&self, chain: &Chain) -> Option<Comparison> {
        let ([left, right], [sign]) = (&chain.lists[..], &chain.signs[..]) else { return None };
        let side = |list: &[Term]| {
            self.readings(list.iter().exactly_one().ok()?)?.into_iter().exactly_one().ok()
        };
        Some(Comparison::new(side(left)?, relation_of(sign)?, side(right)?))
    }
}
