//! Turns the phrases of a sentence into facts.

use itertools::Itertools;

use super::claims::Claim;
use super::formula::Term;
use super::ledger::Ledger;
use super::phrases::{Meaning, Piece, Unit};
use super::relations::Context;
use super::sentences::phrase_at;
use crate::shape::fact::{Bound, Comparison, Relation, Which};
use crate::shape::{Expr, Fact, FieldId, Length, ROOT, Rule};

/// They are pairs of values.
const EDGES: &str = "edge edges road roads pair pairs link links connection connections bridge bridges friendship friendships";
const PLACES: &str =
    "point points coordinates position positions location locations cell cells place spot vectors";
const WORDS: &str = "string strings word words name names";

/// One piece of a sentence, on its way into the ledger.
struct Reader<'a, 'b> {
    ledger: &'a mut Ledger<'b>,
    claim: &'a Claim<'a>,
    piece: usize,
    /// Empty if the sentence does not say.
    subject: Vec<FieldId>,
}

impl Reader<'_, '_> {
    /// Its subject, or else the values that were last spoken of, as far as they are `wanted`.
    fn about(&self, is_wanted: impl Fn(FieldId) -> bool) -> Vec<FieldId> {
        let named = self.claim.pieces.iter().filter_map(|(_, piece)| match piece {
            Piece::Names(terms) if self.claim.is_listed => Some(self.ledger.fields_in(terms)),
            _ => None,
        });
        for mut own in [self.subject.clone()].into_iter().chain(named) {
            own.retain(|&field| is_wanted(field));
            if !own.is_empty() {
                return own;
            }
        }
        let all = self.ledger.symbols.all.iter().filter(|symbol| is_wanted(symbol.field));
        let earlier = all.filter(|symbol| {
            symbol.slot.mention.zip(self.claim.place).is_none_or(|((own, _), place)| own <= place)
        });
        earlier
            .max_set_by_key(|symbol| symbol.slot.mention)
            .iter()
            .map(|symbol| symbol.field)
            .unique()
            .collect()
    }

    /// The first value of the lines that its sentence announces, and a later one describes.
    fn announced_lines(&self) -> Option<FieldId> {
        let place = self.claim.place.filter(|_| self.claim.sentence.says(&["# lines"]))?;
        let mut symbols = self.ledger.symbols.all.iter();
        let next =
            symbols.find(|symbol| symbol.slot.mention.is_some_and(|(own, _)| own > place))?;
        Some(next.field).filter(|&field| self.is_in_list(field))
    }

    fn words(&self) -> Vec<FieldId> {
        self.about(|field| self.ledger.shape.fields[field].is_word())
    }

    /// Not so in "m or n is even", "the sum of a is even", or "an odd number of values".
    fn is_of_each(&self) -> bool {
        let Claim { sentence, pieces, .. } = self.claim;
        let is_plain = |term: &Term| matches!(term, Term::Name(_) | Term::Run(_));
        let named = self.claim.named_before(self.piece, |_| true);
        let before = &sentence.tokens[..pieces[self.piece].0];
        named.is_none_or(|(_, terms)| terms.iter().all(is_plain))
            && !self.claim.comes_after(self.piece, "or", 2)
            && !before.iter().rev().take(8).any(|token| token.is("sum total product one some"))
            && phrase_at(&sentence.tokens, before.len() + 1, "number of").is_none()
    }

    fn is_in_list(&self, field: FieldId) -> bool {
        self.ledger.shape.list_of(field) != ROOT
    }

    fn edges(&self) -> Option<[FieldId; 2]> {
        let Ledger { shape, shown, .. } = &*self.ledger;
        let all = shape.index_pairs().chain(shown.index_pairs()).collect_vec();
        let latest = self.about(|field| all.iter().any(|ends| ends.contains(&field)));
        let is_of_graph = self.claim.sentence.has("graph tree")
            || self.claim.is_listed && self.subject.is_empty();
        all.into_iter().find(|ends| is_of_graph || latest.contains(&ends[0]))
    }

    fn of_sum(&mut self, bounds: &[(Relation, Term)], unit: Unit) -> bool {
        let (claim, ledger) = (self.claim, &*self.ledger);
        let start = claim
            .pieces
            .iter()
            .position(|(at, _)| claim.sentence.tokens[*at].is("sum total"))
            .unwrap_or(0);
        let named = claim.pieces[start..self.piece].iter().find_map(|(_, piece)| match piece {
            Piece::Names(terms) => Some(terms),
            _ => None,
        });
        let is_length = unit == Unit::Length || claim.sentence.has("length lengths");
        let of_terms = named
            .filter(|_| !is_length)
            .map(|terms| terms.iter().filter_map(|term| ledger.readings(term)).concat());
        let fields = || {
            self.about(|field| {
                self.is_in_list(field) && ledger.shape.fields[field].is_word() == is_length
            })
        };
        let terms = of_terms.unwrap_or_else(|| fields().into_iter().map(Expr::Field).collect());
        let context = Context {
            speaks_of_tests: claim.sentence.has("test tests cases testcases"),
            ..Context::default()
        };
        bounds
            .iter()
            .all(|(relation, limit)| self.ledger.of_sum(terms.clone(), *relation, limit, &context))
    }

    fn of_letter(&mut self, letter: u8, relation: Relation, limit: &Expr) -> bool {
        let ([field], false) = (&self.words()[..], relation == Relation::Differs) else {
            return false;
        };
        let (field, step) = (
            *field,
            i128::from(relation == Relation::Above) - i128::from(relation == Relation::Below),
        );
        let relation = [Relation::AtMost, relation, Relation::AtLeast][(step + 1) as usize];
        let rule = |is_in_all| match (relation, limit.constant(0), is_in_all) {
            (Relation::Equal, Some(1), false) => Rule::Once(letter),
            (Relation::Equal, Some(1), true) => Rule::OnceInAll(letter),
            _ => Rule::Letters {
                letter,
                bound: Bound { relation, limit: limit.clone().linear(1, step) },
                is_in_all,
            },
        };
        let is_of_each =
            self.claim.sentence.says(&["for each|every|all", "each|every row|line|string"]);
        let has_letter = self.ledger.shape.fields[field]
            .alphabet()
            .is_some_and(|letters| letters.contains(&letter));
        has_letter
            && self.ledger.offer(
                [!is_of_each, is_of_each].map(|is_in_all| Fact::new(&[field], rule(is_in_all))),
            )
    }

    fn of_amount(&mut self, relation: Relation, limit: &Term, unit: Unit) -> bool {
        let (claim, ledger) = (self.claim, &*self.ledger);
        let Some(limit) = ledger.readings(limit).and_then(|mut all| all.pop()) else {
            return false;
        };
        // "A road from u to v" is no range.
        let is_outer = |field: &FieldId| !self.is_in_list(*field) || ledger.shape.is_count(*field);
        if !claim.is_listed && !limit.fields().iter().all(is_outer) {
            return false;
        }
        let is_length = unit == Unit::Length || claim.comes_after(self.piece, "length lengths", 12);
        // Beside its formulas, prose only repeats and explains.
        let is_open = |field: FieldId| claim.is_listed || !ledger.has_bound(field, relation);
        let fields = match unit {
            Unit::Letter(letter) => return self.of_letter(letter, relation, &limit),
            Unit::Decimals => {
                let reals = self.about(|field| ledger.shape.fields[field].decimals() > 0);
                let most = limit.constant(0).and_then(|most| u32::try_from(most).ok());
                self.ledger
                    .decimals
                    .extend(reals.into_iter().filter_map(|field| Some((field, most?))));
                return true;
            }
            _ if is_length => self.words(),
            _ if relation == Relation::Equal => return false,
            _ if claim.is_listed => self.subject.clone(),
            _ if self.subject.is_empty() => {
                self.about(|field| is_open(field) && !ledger.shape.fields[field].is_word())
            }
            _ => self.subject.iter().copied().filter(|&field| is_open(field)).collect(),
        };
        let is_of_size = relation.is_upper() && claim.sentence.has("absolute magnitude");
        let claims = |field: FieldId| {
            let lower = is_of_size.then(|| {
                Comparison::new(Expr::Field(field), relation.turned(), limit.clone().negated())
            });
            lower.into_iter().chain([Comparison::new(Expr::Field(field), relation, limit.clone())])
        };
        if is_length && relation == Relation::AtMost {
            fields.iter().for_each(|&field| self.bound_line(field, &limit));
        }
        let is_known = |field: &FieldId| limit == Expr::Field(*field);
        fields.iter().any(is_known)
            || self.ledger.offer_all(
                fields.into_iter().flat_map(claims).filter_map(|claim| claim.into_fact(None)),
            )
    }

    /// Words that fill the rest of a line may be one string with spaces, to which a length applies whole.
    fn bound_line(&mut self, field: FieldId, limit: &Expr) {
        let shape = &self.ledger.shape;
        if shape.lists[shape.list_of(field)].length == Length::RestOfLine(0) {
            let bound = Bound { relation: Relation::AtMost, limit: limit.clone().linear(1, 1) };
            let term = Expr::Field(field).linear(1, 1);
            self.ledger.infer(Fact::new(&[field], Rule::Sum { term, bound, is_throughout: false }));
        }
    }

    fn of_amounts(&mut self, bounds: &[(Relation, Term)], unit: Unit) -> bool {
        let is_denied = self.claim.is_denied(self.piece, 4);
        let plain = |(relation, limit): &(Relation, Term)| match relation {
            Relation::Above if is_denied => (Relation::AtMost, limit.clone()),
            Relation::Below if is_denied => (Relation::AtLeast, limit.clone()),
            _ => (*relation, limit.clone()),
        };
        let bounds = bounds.iter().map(plain).collect_vec();
        let is_of_sum = self.claim.comes_after(self.piece, "sum total", 14)
            && !self.claim.comes_after(self.piece, "— ,", 14)
            && bounds.len() == 1;
        if is_of_sum && matches!(unit, Unit::Plain | Unit::Length) {
            return self.of_sum(&bounds, unit);
        }
        bounds.iter().filter(|(relation, limit)| !self.of_amount(*relation, limit, unit)).count()
            == 0
    }

    fn apart(&mut self, fields: &[FieldId], rule: fn(FieldId) -> Rule) -> bool {
        let pairs = fields
            .iter()
            .sorted()
            .tuple_combinations()
            .map(|(one, other)| Fact::new(&[*other], rule(*one)));
        self.ledger.offer_all(pairs.collect_vec())
    }

    fn of_distinct(&mut self) -> bool {
        let (claim, sentence) = (self.claim, self.claim.sentence);
        let named = claim
            .named_before(self.piece, |terms| !self.ledger.fields_in(terms).is_empty())
            .map(|(_, terms)| terms)
            .unwrap_or_default();
        if named.iter().any(|term| matches!(term, Term::Operation(..))) {
            return false;
        }
        let is_of_rows =
            named.iter().any(|term| matches!(term, Term::Run(_) | Term::Tuple(_) | Term::Set(_)))
                || !claim.comes_after(self.piece, "two three four", 1)
                    && (sentence.has("all pairwise no once twice") || sentence.has(PLACES));
        let differs =
            |other| Rule::Bound(Bound { relation: Relation::Differs, limit: Expr::Field(other) });
        let subject = self.subject.clone();
        if subject.len() > 1 && (!is_of_rows || !self.is_in_list(subject[0])) {
            let are_words = self.ledger.shape.fields[subject[0]].is_word();
            return self.apart(&subject, if are_words { Rule::Unlike } else { differs });
        }
        if subject.len() > 1
            && named.iter().all(|term| matches!(term, Term::Run(_)))
            && !named.is_empty()
        {
            return self
                .ledger
                .offer_all(subject.iter().map(|&field| Fact::new(&[field], Rule::Distinct)))
                && self.apart(&subject, Rule::NotAmong);
        }
        if let Some(ends) = self.edges().filter(|ends| {
            sentence.has(EDGES) && (subject.is_empty() || subject.contains(&ends[0]))
        }) {
            let is_directed = sentence.has("ordered directed") || claim.is_listed;
            let rules = [Rule::Simple, Rule::Distinct].into_iter().skip(usize::from(is_directed));
            return self.ledger.offer(rules.map(|rule| Fact::new(&ends, rule)));
        }
        let is_of_words = sentence.has(WORDS);
        let mut fields = self.about(|field| {
            self.is_in_list(field) && (!is_of_words || self.ledger.shape.fields[field].is_word())
        });
        if !subject.is_empty() && !fields.iter().all(|field| subject.contains(field)) {
            return false;
        }
        let is_tuple = matches!(named[..], [Term::Tuple(_)]);
        if named.is_empty() && fields.len() > 1 && !sentence.has(PLACES) && !sentence.has(EDGES) {
            return !sentence.has("may can") && self.of_unnamed_distinct(&fields);
        }
        fields.truncate(if is_tuple {
            fields.len()
        } else if sentence.has(PLACES) || sentence.has(EDGES) {
            2
        } else {
            1
        });
        let is_nested = |field: &FieldId| {
            self.ledger.shape.lists[self.ledger.shape.list_of(*field)].parent != ROOT
        };
        let is_of_all = fields.len() == 1
            && is_nested(&fields[0])
            && named
                .first()
                .is_some_and(|term| matches!(term, Term::Name(name) if name.indices.len() > 1));
        let rules =
            [Rule::DistinctThroughout, Rule::Distinct].into_iter().skip(usize::from(!is_of_all));
        !fields.is_empty() && self.ledger.offer(rules.map(|rule| Fact::new(&fields, rule)))
    }

    /// "All times are distinct" may mean any of these, so the strictest reading that the cases allow is taken.
    fn of_unnamed_distinct(&mut self, fields: &[FieldId]) -> bool {
        let ledger = &mut *self.ledger;
        fields.iter().for_each(|&field| ledger.infer(Fact::new(&[field], Rule::Distinct)));
        let is_distinct = |field: &&FieldId| ledger.shape.has(&[**field], &Rule::Distinct);
        let distinct = fields.iter().filter(is_distinct).copied().collect_vec();
        for (one, other) in distinct.iter().tuple_combinations() {
            let is_shared = |bound: &&Bound| {
                bound.relation.is_upper() && ledger.shape.bounds_of(*other).contains(bound)
            };
            if ledger.shape.bounds_of(*one).iter().any(is_shared) {
                ledger.infer(Fact::new(&[*other], Rule::NotAmong(*one)));
            }
        }
        !distinct.is_empty() || ledger.offer([Fact::new(fields, Rule::Distinct)])
    }

    fn of_graph(&mut self, rule: Rule) -> bool {
        let Some(ends) = self.edges() else { return false };
        let weaker = match rule {
            Rule::Simple => Some(Rule::Distinct),
            _ => None,
        };
        self.ledger.offer([rule].into_iter().chain(weaker).map(|rule| Fact::new(&ends, rule)))
    }

    fn of_rule(&mut self, rule: &Rule) -> bool {
        if rule.is_of_graph() {
            return self.of_graph(rule.clone());
        }
        let is_of_lists = matches!(rule, Rule::Permutation | Rule::Sorted { .. } | Rule::Symmetric);
        let fields = match rule {
            Rule::Balanced => self.words(),
            Rule::NoLeading(_) if self.words().is_empty() => return true,
            Rule::NoLeading(_) => self.words(),
            Rule::Sorted { .. } => {
                let is_named = self.subject.iter().any(|&field| self.is_in_list(field));
                let announced = self.announced_lines().filter(|_| !is_named);
                announced
                    .into_iter()
                    .chain(self.about(|field| self.is_in_list(field)))
                    .take(1)
                    .collect()
            }
            _ if is_of_lists => self.about(|field| self.is_in_list(field)),
            _ if !self.is_of_each() => Vec::new(),
            _ => self.subject.clone(),
        };
        let mut is_read = !fields.is_empty();
        for field in fields {
            if *rule == Rule::Permutation {
                self.bound_permutation(field);
            }
            let weaker = match *rule {
                Rule::Sorted { is_downward, is_strict: true } => {
                    Some(Rule::Sorted { is_downward, is_strict: false })
                }
                _ => None,
            };
            is_read &= self.ledger.offer(
                [rule.clone()].into_iter().chain(weaker).map(|rule| Fact::new(&[field], rule)),
            );
        }
        is_read
    }

    /// It starts where the cases do, and ends with its count.
    fn bound_permutation(&mut self, field: FieldId) {
        let ledger = &mut *self.ledger;
        let first =
            ledger.shape.lowest(field).or(ledger.shown.lowest(field)).unwrap_or(1).clamp(0, 1);
        if let Length::Counted(count) =
            ledger.shape.lists[ledger.shape.list_of(field)].length.clone()
            && !ledger.has_bound(field, Relation::AtMost)
        {
            ledger.infer(Fact::bound(field, Relation::AtLeast, Expr::whole(first)));
            ledger.infer(Fact::bound(
                field,
                if first == 0 { Relation::Below } else { Relation::AtMost },
                count,
            ));
        }
    }

    fn of_path(&mut self, ends: &[Term], is_turned: bool) -> bool {
        let Ledger { shape, shown, .. } = &*self.ledger;
        let end = |at: usize| self.ledger.readings(&ends[at ^ usize::from(is_turned)])?.pop();
        let edges = shape.index_pairs().chain(shown.index_pairs()).next();
        let (Some(edges), Some(start), Some(goal)) = (edges, end(0), end(1)) else { return false };
        // Where the cases have no directed path, the edges go both ways.
        let path = Fact::new(&edges, Rule::Path([start, goal]));
        self.ledger.shape.unmet_need(&path).is_none()
            && self.ledger.offer([path, Fact::new(&edges, Rule::Connected)])
    }

    fn of_every_value(&mut self, times: &Term) -> bool {
        let fields = self
            .about(|field| self.is_in_list(field) && self.ledger.shape.fields[field].is_whole());
        let (&[field], Some(times)) =
            (&fields[..], self.ledger.readings(times).and_then(|mut all| all.pop()))
        else {
            return false;
        };
        self.ledger.offer([Fact::new(&[field], Rule::EveryValue(Some(times)))])
    }

    /// Which letter is meant is not known, but it is one that every case has.
    fn of_some_cell(&mut self) -> bool {
        let [field] = self.words()[..] else { return false };
        let letters = self.ledger.shape.fields[field]
            .alphabet()
            .filter(|letters| letters.len() <= 4)
            .unwrap_or_default()
            .to_vec();
        let (bound, before) = (
            Bound { relation: Relation::AtLeast, limit: Expr::whole(1) },
            self.ledger.shape.facts.len(),
        );
        for letter in letters {
            self.ledger.infer(Fact::new(
                &[field],
                Rule::Letters { letter, bound: bound.clone(), is_in_all: self.is_in_list(field) },
            ));
        }
        self.ledger.shape.facts.len() > before
    }

    fn of_phrase(&mut self, meaning: &Meaning, amounts: &[Term]) -> bool {
        let (claim, subject) = (self.claim, self.subject.clone());
        let is_denied = claim.is_denied(self.piece, usize::MAX);
        let starts_denied = claim.sentence.tokens[claim.pieces[self.piece].0].is("no without");
        match meaning {
            Meaning::Nothing => true,
            Meaning::Path(is_turned) => {
                !is_denied && !claim.is_explanation(self.piece) && self.of_path(amounts, *is_turned)
            }
            Meaning::Twice => self.of_every_value(&Term::Number(2, 0)),
            Meaning::Rule(Rule::EveryValue(_)) => self.of_every_value(&amounts[0]),
            Meaning::Rule(Rule::Connected)
                if !is_denied && claim.comes_after(self.piece, "can possible", 3) =>
            {
                self.of_graph(Rule::Connected)
            }
            _ if claim.is_permitted(self.piece) => true,
            Meaning::Signed(relation) => {
                let is_open = |field: &FieldId| {
                    *relation == Relation::Differs || !self.ledger.has_bound(*field, *relation)
                };
                let bound = |field: FieldId| match (
                    *relation,
                    self.ledger.shape.fields[field].decimals(),
                ) {
                    (Relation::Above, 0) => Fact::bound(field, Relation::AtLeast, Expr::whole(1)),
                    _ => Fact::bound(field, *relation, Expr::whole(0)),
                };
                let facts = subject.iter().copied().filter(is_open).map(bound).collect_vec();
                self.ledger.offer_all(facts) || !subject.is_empty()
            }
            Meaning::SomeOfForm => {
                let Ledger { shape, symbols, .. } = &*self.ledger;
                let is_of_form = |field: &FieldId| {
                    shape.lists[shape.list_of(*field)].forms.len() > 1
                        && symbols.forms == [shape.fields[*field].form]
                };
                let field = (0..shape.fields.len())
                    .filter(is_of_form)
                    .find_map(|field| Some((field, shape.lowest(field)?)));
                let some = |(field, lowest)| {
                    Fact::new(
                        &[field],
                        Rule::Row(
                            Which::Some,
                            Bound { relation: Relation::AtLeast, limit: Expr::whole(lowest) },
                        ),
                    )
                };
                self.ledger.offer(field.map(some))
            }
            Meaning::SomeCell => self.of_some_cell(),
            // It says what a value means, as "that u and v are connected" does.
            _ if claim.is_explanation(self.piece) && !claim.comes_after(self.piece, "two", 1) => {
                false
            }
            Meaning::Distinct => self.of_distinct(),
            Meaning::Repeats => is_denied && self.of_graph(Rule::Simple),
            Meaning::Cycles => (is_denied || starts_denied) && self.of_graph(Rule::Acyclic),
            Meaning::Loops => {
                let fact = self
                    .edges()
                    .filter(|_| is_denied)
                    .map(|[from, to]| Fact::bound(to, Relation::Differs, Expr::Field(from)));
                self.ledger.offer(fact)
            }
            Meaning::Rule(rule @ Rule::NoLeading(_)) => self.of_rule(rule),
            _ if claim.is_denied(self.piece, 2) => false,
            Meaning::Rule(rule) => self.of_rule(rule),
            Meaning::Multiple => {
                let unit = amounts.first().and_then(|unit| self.ledger.readings(unit)?.pop());
                unit.filter(|_| self.is_of_each()).is_some_and(|unit| {
                    self.ledger.offer_all(
                        subject
                            .iter()
                            .map(|&field| Fact::new(&[field], Rule::Multiple(unit.clone()))),
                    )
                })
            }
            Meaning::SameLength => {
                let words =
                    if claim.sentence.has("length lengths") { self.words() } else { Vec::new() };
                let equal = |other| {
                    Rule::Bound(Bound { relation: Relation::Equal, limit: Expr::Field(other) })
                };
                self.apart(&words, equal)
            }
        }
    }

    fn read(&mut self) -> bool {
        match &self.claim.pieces[self.piece].1 {
            Piece::Amounts(bounds, unit) => self.of_amounts(bounds, *unit),
            Piece::Phrase(meaning, amounts) => self.of_phrase(meaning, amounts),
            Piece::Once(letters) => letters
                .iter()
                .all(|&letter| self.of_letter(letter, Relation::Equal, &Expr::whole(1))),
            Piece::Alphabet(listing) => {
                let (words, letters) = (self.words(), listing.alphabet().unwrap_or_default());
                let is_one = self.claim.sentence.has("letter character")
                    || self.claim.is_listed
                        && !self.claim.sentence.has("string strings consisting consists");
                let set = |&field: &FieldId| {
                    if is_one {
                        self.ledger.of_choice(field, listing)
                    } else {
                        self.ledger.set_alphabet(field, &letters)
                    }
                };
                !words.is_empty() && words.iter().map(set).filter(|is_set| !is_set).count() == 0
            }
            Piece::OneOf(listing) => {
                let fields =
                    if self.subject.is_empty() { self.words() } else { self.subject.clone() };
                fields.iter().filter(|&&field| self.ledger.of_choice(field, listing)).count() > 0
            }
            Piece::Chains(_) | Piece::Names(_) | Piece::Loose => self.claim.are_read[self.piece],
        }
    }
}

impl Claim<'_> {
    /// Reads those of its phrases that are `wanted`.
    pub(super) fn read_phrases(&mut self, ledger: &mut Ledger, is_wanted: impl Fn(&Piece) -> bool) {
        for piece in
            (0..self.pieces.len()).filter(|&piece| is_wanted(&self.pieces[piece].1)).collect_vec()
        {
            let subject = self.subject(piece, &ledger.shape, &ledger.symbols);
            let dropped = ledger.dropped.len();
            self.are_read[piece] = Reader { ledger, claim: self, piece, subject }.read();
            // A bound may have a misprint, but a phrase that the cases contradict has been misread.
            let is_bound = matches!(self.pieces[piece].1, Piece::Amounts(..));
            self.are_read[piece] &= ledger.dropped.len() == dropped || self.is_listed && is_bound;
            if !self.is_listed {
                ledger.dropped.truncate(dropped);
            }
        }
    }
}
