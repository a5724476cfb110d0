//! Reads the shape of the inputs from a problem's statement, and lets the cases check the reading.
//!
//! The text becomes `sections`, `tokens` and `sentences`. A `block` of names or `prose` gives an
//! `outline` of the values, which the cases turn into a layout. The `formula`s and `phrases` of each
//! sentence then become facts in a `ledger`.
//! A sentence that looks like a rule, and gives no fact, is reported.

mod block;
mod claims;
mod formula;
mod html;
mod ledger;
mod letters;
mod meanings;
mod merge;
mod outline;
mod phrases;
mod prose;
mod relations;
mod sections;
mod sentences;
mod symbols;
mod terms;
#[cfg(test)]
mod tests;
mod tokens;

use claims::Claim;
use formula::Term;
use itertools::Itertools;
use ledger::Ledger;
use outline::{Named, Sample};
use phrases::{Piece, Unit};
use prose::Prose;
use sections::{Section, Sections};
use sentences::Sentence;
use symbols::{Meaning, Slot, Symbol};
pub(crate) use terms::Terms;
use tokens::{Token, Vocabulary};

use super::{Shape, infer, token};
use crate::model::Bytes;

/// A saved page is mostly scripts. Of the text in it, only the start is read.
pub(crate) const LARGEST_STATEMENT: Bytes = Bytes::mib(8);
const MOST_TOKENS: usize = 20_000;
const MOST_CLAIMS: usize = 200;
/// So many of the smallest inputs choose among outlines, and so many outlines are tried.
const SAMPLES: usize = 8;
const LARGEST_SAMPLE: usize = 16 << 10;
const MOST_OUTLINES: usize = 3000;
/// The inputs that are held as tables, to check each fact as it is read.
const TABULATED: usize = 1 << 20;
const NOT_ENGLISH: &str = "all but its formulas, since it is not in English";
const TOO_LONG: &str = "its end, since it is too long";
const NO_LAYOUT: &str = "its description of the input, which does not fit the cases";

type Groups = Vec<(String, Vec<super::Fact>)>;

pub(crate) struct Statement {
    sections: Sections,
    vocabulary: Vocabulary,
}

/// Where a shape may not be what its statement says.
#[derive(Clone)]
pub(crate) struct Gaps {
    /// The constraints that have become no facts, as the statement words them.
    pub unread: Vec<String>,
    /// The facts that a case contradicts.
    pub dropped: Vec<String>,
    /// The same as `unread`, of single groups, each with its name.
    pub unread_of_groups: Vec<(String, String)>,
    /// Only a few samples show the layout or a value's limit, and they may agree by chance.
    pub rests_on_samples: bool,
}

impl Gaps {
    pub(crate) fn is_empty(&self) -> bool {
        self.unread.is_empty() && self.dropped.is_empty() && !self.rests_on_samples
    }
}

impl Statement {
    /// From Markdown, LaTeX, HTML or plain text.
    pub(crate) fn new(source: &str) -> Self {
        let sections = Sections::of(source);
        Self { vocabulary: Vocabulary::of(&sections.all()), sections }
    }

    fn tokens(&self, section: Section) -> Vec<Token> {
        let mut tokens = self.vocabulary.tokens(self.sections.get(section));
        tokens.truncate(MOST_TOKENS);
        tokens
    }

    fn sentences(&self, section: Section) -> Vec<Sentence> {
        let is_by_line = matches!(section, Section::Constraints | Section::Scoring);
        sentences::sentences(&self.tokens(section), self.sections.get(section), is_by_line)
    }

    /// The inputs of its examples.
    pub(crate) fn samples(&self) -> Vec<Vec<u8>> {
        self.sections.samples()
    }

    /// Without its examples.
    pub(crate) fn text(&self) -> String {
        [Section::Legend, Section::Input, Section::Constraints]
            .map(|own| self.sections.get(own))
            .concat()
    }

    pub(crate) fn terms(&self) -> Terms {
        let [legend, output] = [Section::Legend, Section::Output].map(|own| self.sentences(own));
        let all = legend.iter().chain(&output).collect_vec();
        let asks = |sentence: &&&Sentence| sentence.has("print output find answer accepted");
        Terms::of(
            &all,
            &all[..legend.len()].iter().filter(asks).copied().chain(&output).collect_vec(),
        )
    }

    /// The layout that it describes and `inputs` have. The flag is false if they had to show it alone.
    fn layout(&self, described: &[Sentence], inputs: &[&[u8]]) -> Option<(Named, bool)> {
        let small = inputs
            .iter()
            .enumerate()
            .take_while(|(place, input)| *place == 0 || input.len() <= LARGEST_SAMPLE);
        let samples = small.take(SAMPLES).map(|(_, input)| Sample::new(input)).collect_vec();
        let is_key = |word: &str| {
            let lines = inputs
                .iter()
                .take(SAMPLES)
                .flat_map(|input| input.split(|&byte| byte == b'\n').take(1000));
            lines.into_iter().any(|line| token::tokens(line).next() == Some(word.as_bytes()))
        };
        let tokens = self.tokens(Section::Input);
        let forms = [&tokens, &self.tokens(Section::Legend)].map(|own| block::forms(own, &is_key));
        let lists_forms = forms[0].len() > 1;
        let forms = forms.into_iter().find(|forms| forms.len() > 1).unwrap_or_default();
        let fit = |nodes: &[outline::Node]| {
            outline::fitted(nodes, &samples).filter(|named| {
                inputs.iter().all(|input| named.shape.walk(input, |_| Ok(())).is_ok())
            })
        };
        let (blocks, prose, mut tried) =
            (block::outlines(&tokens, &forms), Prose::of(described, lists_forms), 0);
        let of_prose = || {
            let attempt = |nodes: &[outline::Node]| {
                tried += 1;
                if tried > MOST_OUTLINES { Some(None) } else { fit(nodes).map(Some) }
            };
            prose.search(&forms, attempt).flatten()
        };
        let is_drawn =
            !blocks.is_empty() && described.iter().any(|sentence| sentence.has("format"));
        if let Some(named) =
            blocks.iter().find_map(|nodes| fit(nodes)).or_else(|| (!is_drawn).then(of_prose)?)
        {
            return Some((named, true));
        }
        let likeliest = blocks
            .into_iter()
            .next()
            .or_else(|| prose.search(&forms, |nodes| Some(nodes.to_vec())));
        Some((
            outline::aligned(infer::infer(inputs)?, &likeliest.unwrap_or_default(), &forms),
            false,
        ))
    }

    /// `inputs` are the cases, of which there must be one. There is none if no layout explains them.
    /// With `is_completed`, the user states what is not read.
    pub(crate) fn read(&self, inputs: &[&[u8]], is_completed: bool) -> Option<(Shape, Gaps)> {
        let inputs = &inputs
            .iter()
            .copied()
            .sorted_by_key(|input| (input.len(), *input))
            .dedup()
            .collect_vec();
        let [legend, described, output, listed] =
            [Section::Legend, Section::Input, Section::Output, Section::Constraints]
                .map(|own| self.sentences(own));
        let (mut named, is_described) =
            self.layout(&described, inputs).filter(|_| !inputs.is_empty())?;
        let (of_groups, listed): (Vec<_>, Vec<_>) =
            listed.into_iter().partition(|own| own.says(&["subtask|subtasks", "worth # points"]));
        // A list of constraints is complete, and the story only repeats it.
        let promises =
            legend.iter().chain(&output).filter(|own| Claim::is_promise(own) && listed.is_empty());
        let of_story = legend.iter().filter(|own| !Claim::is_promise(own) && listed.is_empty());
        let of_input = described
            .iter()
            .enumerate()
            .map(|(place, sentence)| Claim::new(sentence, Some(place), false));
        let claims = listed.iter().map(|sentence| Claim::new(sentence, None, true)).chain(of_input);
        let mut claims = claims
            .chain(promises.map(|sentence| Claim::new(sentence, None, false)))
            .chain(of_story.filter_map(Claim::of_story))
            .take(MOST_CLAIMS)
            .collect_vec();

        let are_words = kinds(&named, &claims);
        for Symbol { slot, field, .. } in &named.symbols.all {
            let name = slot.name.as_ref().map(|name| outline::free_name(&named.shape, name));
            named.shape.fields[*field].name = name.unwrap_or_default();
        }
        let shown =
            infer::with_facts(named.shape.without(|_| true), inputs, &are_words, &|| false)?;
        let shown = shown.with_habits(inputs);
        let mut room = TABULATED;
        let held = inputs.iter().take_while(|input| {
            let has_room = room > 0;
            room = room.saturating_sub(input.len());
            has_room
        });
        let tables = held.filter_map(|input| shown.tabulate(input).ok()).collect_vec();
        let mut ledger = Ledger::new(named, &shown, &tables);
        read_claims(&mut ledger, &mut claims);

        let mut unread = claims
            .iter()
            .filter(|claim| claim.is_unread(&ledger.symbols))
            .map(|claim| claim.sentence.text.clone())
            .unique()
            .collect_vec();
        let text = self.text().to_lowercase();
        if !text.contains("the ")
            && !text.contains(" line")
            && text.split_whitespace().filter(|word| word.len() > 4).count() > 10
        {
            unread = vec![NOT_ENGLISH.into()];
        }
        let sections = [Section::Input, Section::Constraints];
        if claims.len() == MOST_CLAIMS
            || sections.iter().any(|&own| self.tokens(own).len() == MOST_TOKENS)
        {
            unread.push(TOO_LONG.into());
        }
        if !is_described && ledger.symbols.all.is_empty() {
            unread.insert(0, NO_LAYOUT.into());
        }
        let (groups, unread_of_groups) = groups(
            &ledger,
            &of_groups.into_iter().chain(self.sentences(Section::Scoring)).collect_vec(),
        );
        let mut dropped = std::mem::take(&mut ledger.dropped);
        dropped.extend(ledger.drop_what_breaks(&inputs[tables.len().min(inputs.len())..]));
        let has_gaps = !unread.is_empty() || !dropped.is_empty();
        let shape = ledger.merged(&merge::Evidence {
            text: &text,
            has_many_cases: infer::are_many(inputs),
            has_gaps,
            is_completed,
        });
        let shape = Shape { groups, ..shape };
        let is_sound = inputs.iter().take(SAMPLES).all(|input| shape.read(input).is_ok());
        let (shape, unread, dropped) = match is_sound {
            true => (shape, unread, dropped.into_iter().unique().collect()),
            false => (shown, vec![NO_LAYOUT.into()], Vec::new()),
        };
        let is_guessed = |fact: &super::Fact| {
            let is_limit = fact.rule.bound().is_some_and(|bound| bound.relation.is_upper());
            is_limit && fact.origin == super::Origin::Shape && !shape.fields[fact.field()].is_word()
        };
        let rests_on_samples =
            (!is_described || shape.facts.iter().any(is_guessed)) && !infer::are_many(inputs);
        Some((shape, Gaps { unread, dropped, unread_of_groups, rests_on_samples }))
    }
}

/// For each field, whether the statement calls it a word or a number. A row of digits may be either.
fn kinds(Named { shape, symbols }: &Named, claims: &[Claim]) -> Vec<Option<bool>> {
    let mut are_words = vec![None; shape.fields.len()];
    symbols.all.iter().for_each(|symbol| are_words[symbol.field] = symbol.slot.is_word);
    let fields = |term: &Term| {
        term.names().into_iter().flat_map(|name| symbols.fields(shape, name)).collect_vec()
    };
    for claim in claims {
        for (place, (at, piece)) in claim.pieces.iter().enumerate() {
            let (own, is_word) = match piece {
                Piece::Chains(chains) if chains[0].lists.iter().flatten().any(Term::is_huge) => {
                    chains[0]
                        .lists
                        .iter()
                        .flatten()
                        .flat_map(fields)
                        .for_each(|field| are_words[field] = Some(true));
                    continue;
                }
                Piece::Chains(chains) => {
                    let plain = chains
                        .iter()
                        .flat_map(|chain| chain.lists.iter().flatten())
                        .filter(|term| matches!(term, Term::Name(_)));
                    let bounded =
                        plain.filter(|_| chains[0].signs[0].starts_with('<')).flat_map(fields);
                    (bounded.filter(|&field| are_words[field].is_none()).collect(), false)
                }
                Piece::Amounts(_, Unit::Length) | Piece::Alphabet(_) => {
                    (claim.subject(place, shape, symbols), true)
                }
                Piece::Loose
                    if claim.is_listed && claim.sentence.tokens[*at].is("string strings") =>
                {
                    (claim.subject(place, shape, symbols), true)
                }
                _ => continue,
            };
            let is_sure = claim.is_listed || own.len() == 1 && claim.sentence.has("binary digits");
            own.into_iter().for_each(|field| {
                are_words[field] =
                    if is_sure { Some(is_word) } else { are_words[field].or(Some(is_word)) }
            });
        }
    }
    are_words
}

/// Formulas go first, so that a phrase knows which values still lack a bound, and alphabets before counts of letters.
fn read_claims(ledger: &mut Ledger, claims: &mut [Claim]) {
    // In "a string of length n", `n` may be no value of the input.
    for claim in claims.iter() {
        for (place, (_, piece)) in claim.pieces.iter().enumerate() {
            let Piece::Amounts(bounds, Unit::Length) = piece else { continue };
            let subject = claim.subject(place, &ledger.shape, &ledger.symbols);
            if let ([(_, Term::Name(name))], Some(&field)) =
                (&bounds[..], subject.iter().find(|&&field| ledger.shape.fields[field].is_word()))
                && !ledger.symbols.knows(name)
            {
                let slot = Slot { name: Some(name.clone()), ..Slot::default() };
                ledger.symbols.all.push(Symbol { slot, field, meaning: Meaning::Length, first: 1 });
            }
        }
    }
    let is_letters = |piece: &Piece| matches!(piece, Piece::Alphabet(_) | Piece::OneOf(_));
    for stage in 0..4 {
        for claim in claims.iter_mut() {
            (ledger.symbols.forms, ledger.symbols.place) = (claim.forms(), claim.place);
            match stage {
                0 => claim.read_chains(ledger),
                1 => claim.read_phrases(ledger, |piece| {
                    matches!(piece, Piece::Amounts(_, Unit::Plain | Unit::Length))
                }),
                2 => claim.read_phrases(ledger, is_letters),
                _ => claim.read_phrases(ledger, |piece| {
                    !is_letters(piece)
                        && !matches!(piece, Piece::Amounts(_, Unit::Plain | Unit::Length))
                }),
            }
        }
    }
    (ledger.symbols.forms, ledger.symbols.place) = (Vec::new(), None);
}

/// The facts in each row of a table of groups, which starts with the group's number, and the rows that say more.
fn groups(ledger: &Ledger, rows: &[Sentence]) -> (Groups, Vec<(String, String)>) {
    let (mut all, mut unread) = (Groups::new(), Vec::new());
    for row in rows {
        let start = row
            .tokens
            .iter()
            .position(|token| !token.is("& subtask group test # (") && !token.is("|"));
        let number = start
            .map(|at| &row.tokens[at])
            .filter(|first| first.kind == tokens::Kind::Number && first.text.len() < 3);
        let is_next = number.is_some_and(|number| number.text == (all.len() + 1).to_string());
        if is_next && formula::chains(&row.tokens, start.unwrap_or(0)).is_none() {
            all.push(((all.len() + 1).to_string(), Vec::new()));
        }
        let Some((name, facts)) = all.last_mut() else { continue };
        let (mut own, mut claim) = (ledger.without_cases(), [Claim::new(row, None, true)]);
        read_claims(&mut own, &mut claim);
        unread.extend(claim[0].is_unread(&own.symbols).then(|| (name.clone(), row.text.clone())));
        facts.extend(own.shape.facts.split_off(ledger.shape.facts.len()));
    }
    if unread.is_empty() && all.iter().all(|(_, facts)| facts.is_empty()) {
        Default::default()
    } else {
        (all, unread)
    }
}
