//! Whether a fact holds of an input.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::Range;

use super::data::{Data, Value};
use super::fact::{Bound, Comparison, Which};
use super::{Fact, FieldId, ROOT, Rule, Shape, Word, graph, prime, token};
use itertools::Itertools;

/// The place of each bracket's partner, if every bracket has one.
pub(super) fn partners(word: &[u8]) -> Option<Vec<usize>> {
    let (mut partners, mut open) = (Vec::from_iter(0..word.len()), Vec::new());
    for (at, byte) in word.iter().enumerate() {
        if let Some(kind) = b"([{".iter().position(|bracket| bracket == byte) {
            open.push((at, b")]}"[kind]));
        } else if b")]}".contains(byte) {
            let (start, _) = open.pop().filter(|(_, closing)| closing == byte)?;
            partners.swap(start, at);
        }
    }
    open.is_empty().then_some(partners)
}

fn is_up_to(power: u32, word: &[u8]) -> bool {
    let is_power = || word[0] == b'1' && word[1..].iter().all(|digit| *digit == b'0');
    let is_plain = word.iter().all(u8::is_ascii_digit) && !matches!(word, [] | [b'0', _, ..]);
    is_plain && (word.len() <= power as usize || word.len() == power as usize + 1 && is_power())
}

fn occurrences_of(letter: u8, value: &Value) -> usize {
    memchr::memchr_iter(letter, value.word().unwrap_or_default()).count()
}

/// The word at `row` of a grid, with `letter` wherever it lies on the border.
pub(super) fn framed(word: &[u8], letter: u8, row: usize, rows: &Range<usize>) -> Word {
    let is_edge = row == rows.start || row + 1 == rows.end;
    let is_outer = |at: usize| is_edge || at == 0 || at + 1 == word.len();
    (0..word.len()).map(|at| if is_outer(at) { letter } else { word[at] }).collect()
}

impl Shape {
    /// The first row at which `fact` fails.
    pub(super) fn breach(&self, data: &Data, fact: &Fact) -> Option<usize> {
        let (field, list) = (fact.field(), self.list_of(fact.field()));
        let column = &data.columns[field];
        let first = |fails: &dyn Fn(usize, &Value) -> bool| {
            (0..column.len()).find(|&row| column[row] != Value::Absent && fails(row, &column[row]))
        };
        match &fact.rule {
            Rule::Bound(bound) => {
                let decimals = self.fields[field].decimals();
                let constant = bound.limit.constant(decimals);
                let limit = |row| data.row(self, list, row).value_of(&bound.limit, decimals);
                first(&|row, value| {
                    let limit = constant.unwrap_or_else(|| limit(row));
                    value.size().is_some_and(|size| !bound.relation.holds(size, limit))
                })
            }
            Rule::Even => first(&|_, value| value.size().is_some_and(|size| size % 2 != 0)),
            Rule::Odd => first(&|_, value| value.size().is_some_and(|size| size % 2 == 0)),
            Rule::OneOf(words) => {
                first(&|_, value| words.iter().all(|word| Some(&word[..]) != value.word()))
            }
            Rule::Like(words) => {
                let outlines: Vec<_> = words.iter().map(|word| token::outline(word)).collect();
                first(&|_, value| {
                    !outlines.contains(&token::outline(value.word().unwrap_or_default()))
                })
            }
            Rule::Once(letter) => first(&|_, value| occurrences_of(*letter, value) != 1),
            Rule::Balanced => first(&|_, value| value.word().and_then(partners).is_none()),
            Rule::After(other) => first(&|row, value| *value <= data.columns[*other][row]),
            Rule::Among(source) => self.strangers(data, field, *source).first().copied(),
            Rule::NotAmong(source) => self.by_membership(data, field, *source, true).next(),
            Rule::Symmetric | Rule::ZeroDiagonal => self.breach_of_matrix(data, fact),
            Rule::Compare { claim, condition } => {
                let decimals = self.decimals_in(condition.iter().chain([claim]));
                first(&|row, _| {
                    let meets = |own| data.row(self, list, row).meets(own, decimals);
                    condition.iter().all(meets) && !meets(claim)
                })
            }
            Rule::Multiple(unit) => first(&|row, value| {
                let unit = data.row(self, list, row).value_of(unit, 0);
                value.size().is_some_and(|size| size.checked_rem(unit).unwrap_or(size) != 0)
            }),
            Rule::NoLeading(letter) => {
                first(&|_, value| value.word().is_some_and(|word| word.starts_with(&[*letter])))
            }
            Rule::UpToPowerOfTen(power) => {
                first(&|_, value| !is_up_to(*power, value.word().unwrap_or_default()))
            }
            Rule::Unlike(other) => {
                first(&|row, value| value == data.row(self, list, row).get(*other))
            }
            Rule::Beside(relation, other) => first(&|row, value| {
                let both = value.size().zip(data.columns[*other].get(row).and_then(Value::size));
                both.is_none_or(|(own, other)| !relation.holds(own, other))
            }),
            Rule::Cell { place, letter, is_equal } => {
                let is_kept = |(line, at): (usize, usize)| {
                    column[line].word().is_some_and(|word| (word[at] == *letter) == *is_equal)
                };
                let mut cells = self.cells(data, field, place).into_iter();
                cells
                    .find(|(_, cell)| !cell.is_some_and(is_kept))
                    .map(|(first, cell)| cell.map_or(first, |(line, _)| line))
            }
            Rule::Prime => first(&|_, value| !value.size().is_some_and(prime::is_prime)),
            Rule::Letters { letter, bound, is_in_all: false } => first(&|row, value| {
                let limit = data.row(self, list, row).value_of(&bound.limit, 0);
                !bound.relation.holds(occurrences_of(*letter, value) as i128, limit)
            }),
            Rule::DistinctThroughout => repeats(data, &fact.fields, 0..column.len()).next(),
            Rule::Sum { is_throughout: true, .. } => self.breach_in(data, fact, 0, 0..column.len()),
            _ => data.occurrences(self, list).into_iter().find_map(|(parent, rows)| {
                let last = rows.end.saturating_sub(1);
                self.breach_in(data, fact, parent, rows).map(|row| row.min(last))
            }),
        }
    }

    /// Among `rows`, which lie in the row `at` of their list's parent.
    fn breach_in(&self, data: &Data, fact: &Fact, at: usize, rows: Range<usize>) -> Option<usize> {
        let column = &data.columns[fact.field()];
        let mut present = rows.clone().filter(|&row| column[row] != Value::Absent);
        let unless = |holds: bool| (!holds).then_some(rows.start);
        let edges = || data.edges(&fact.fields, rows.clone());
        let vertices = || self.vertices(data, &fact.fields, at);
        let (list, decimals) = (self.list_of(fact.field()), self.fields[fact.field()].decimals());
        let is_throughout = matches!(fact.rule, Rule::Sum { is_throughout: true, .. });
        let outer = data.row(self, if is_throughout { ROOT } else { self.lists[list].parent }, at);
        let keeps = |value: i128, bound: &Bound| {
            bound.relation.holds(value, outer.value_of(&bound.limit, decimals))
        };
        match fact.rule {
            Rule::Sum { ref term, ref bound, .. } => {
                let terms = present.map(|row| data.row(self, list, row).value_of(term, decimals));
                unless(keeps(terms.fold(0, i128::saturating_add), bound))
            }
            Rule::Row(which, ref bound) => {
                let is_kept = |row: usize| column[row].size().is_some_and(|own| keeps(own, bound));
                match which {
                    Which::Some => unless(present.any(is_kept)),
                    Which::First => present.next().filter(|&row| !is_kept(row)),
                    Which::Last => present.next_back().filter(|&row| !is_kept(row)),
                }
            }
            Rule::Letters { letter, ref bound, .. } => {
                let count: usize = present.map(|row| occurrences_of(letter, &column[row])).sum();
                unless(keeps(count as i128, bound))
            }
            Rule::EveryValue(ref times) => {
                let (counts, all) = (
                    present.filter_map(|row| column[row].number()).counts(),
                    self.vertices(data, &[fact.field(); 2], at),
                );
                let times = times.as_ref().map(|times| outer.value_of(times, 0));
                let has_all = all.end().saturating_sub(*all.start()).saturating_add(1)
                    == counts.len() as i128;
                unless(
                    has_all
                        && counts
                            .values()
                            .all(|&count| times.is_none_or(|times| times == count as i128)),
                )
            }
            Rule::Path(ref ends) => {
                unless(graph::leads(&edges(), ends.each_ref().map(|end| outer.value_of(end, 0))))
            }
            Rule::Count(ref bound) => unless(
                bound.relation.holds(present.count() as i128, outer.value_of(&bound.limit, 0)),
            ),
            Rule::Changing => {
                Some(present.tuple_windows().find(|&(one, next)| column[one] == column[next])?.1)
            }
            Rule::OnceInAll(letter) => {
                unless(present.map(|row| occurrences_of(letter, &column[row])).sum::<usize>() == 1)
            }
            Rule::Border(letter) => present.find(|&row| {
                column[row].word().is_none_or(|word| *word != *framed(word, letter, row, &rows))
            }),
            Rule::Sorted { is_downward, is_strict } => {
                let wrong = if is_downward { Ordering::Less } else { Ordering::Greater };
                let is_wrong = |order: Ordering| order == wrong || is_strict && order.is_eq();
                let mut pairs = present.tuple_windows();
                Some(pairs.find(|&(one, next)| is_wrong(column[one].cmp(&column[next])))?.1)
            }
            Rule::Distinct => repeats(data, &fact.fields, rows).next(),
            Rule::Permutation => {
                let low = self.lowest(fact.field()).unwrap_or(1);
                let range = low..low.saturating_add(present.clone().count() as i128);
                let outside = present
                    .find(|&row| column[row].number().is_none_or(|value| !range.contains(&value)));
                outside.or_else(|| repeats(data, &fact.fields, rows).next())
            }
            Rule::Tree => {
                let (edges, vertices) = (edges(), vertices());
                let is_least =
                    vertices.end().saturating_sub(*vertices.start()) == edges.len() as i128;
                unless(is_least && graph::is_connected(&edges, &vertices))
            }
            Rule::Connected => unless(graph::is_connected(&edges(), &vertices())),
            Rule::Simple => data.needless_edges(fact, rows.clone()).next(),
            Rule::Acyclic => unless(!graph::has_cycle(&edges())),
            _ => None,
        }
    }

    /// The most that any of their fields or numbers has.
    pub(super) fn decimals_in<'a>(&self, all: impl IntoIterator<Item = &'a Comparison>) -> u32 {
        let sides = all.into_iter().flat_map(|own| [&own.left, &own.right]);
        sides.map(|side| side.decimals(&self.fields)).max().unwrap_or(0)
    }

    /// The rows whose value of `field` is not one of `source` in the same test.
    pub(super) fn strangers(&self, data: &Data, field: FieldId, source: FieldId) -> Vec<usize> {
        self.by_membership(data, field, source, false).collect()
    }

    fn by_membership(
        &self,
        data: &Data,
        field: FieldId,
        source: FieldId,
        is_member: bool,
    ) -> impl Iterator<Item = usize> {
        let (list, source_list) = (self.list_of(field), self.list_of(source));
        let (test, parents) = (self.lists[source_list].parent, &data.tables[source_list].parents);
        let known: HashSet<_> =
            parents.iter().map(|&parent| parent as usize).zip(&data.columns[source]).collect();
        (0..data.rows(list)).filter(move |&row| {
            let value = &data.columns[field][row];
            *value != Value::Absent
                && is_member == known.contains(&(data.row(self, list, row).above(test), value))
        })
    }

    /// The lines of each matrix that the list of `field` makes.
    pub(super) fn matrices(&self, data: &Data, field: FieldId) -> Vec<Vec<Range<usize>>> {
        let cells = self.list_of(field);
        let lines = data.occurrences(self, self.lists[cells].parent).into_iter();
        lines.map(|(_, lines)| lines.map(|line| data.rows_in(cells, line)).collect()).collect()
    }

    fn breach_of_matrix(&self, data: &Data, fact: &Fact) -> Option<usize> {
        let column = &data.columns[fact.field()];
        for lines in self.matrices(data, fact.field()) {
            if let Some(uneven) = lines.iter().find(|line| line.len() != lines.len()) {
                return Some(uneven.start.min(column.len().saturating_sub(1)));
            }
            let cell = |line: usize, at: usize| lines[line].start + at;
            for line in 0..lines.len() {
                let wrong = match fact.rule {
                    Rule::Symmetric => {
                        (0..line).find(|&at| column[cell(line, at)] != column[cell(at, line)])
                    }
                    _ => (column[cell(line, line)] != Value::Number(0)).then_some(line),
                };
                if let Some(at) = wrong {
                    return Some(cell(line, at));
                }
            }
        }
        None
    }
}

/// The rows whose values of `fields` an earlier one has too.
pub(super) fn repeats(
    data: &Data,
    fields: &[FieldId],
    rows: Range<usize>,
) -> impl Iterator<Item = usize> {
    let mut seen = HashSet::new();
    rows.filter(move |&row| {
        let others: Vec<_> = fields[1..].iter().map(|&field| &data.columns[field][row]).collect();
        let first = &data.columns[fields[0]][row];
        *first != Value::Absent && !seen.insert((first, others))
    })
}

/// Turns each bracket that cannot stand where it is.
pub(super) fn balance(word: &mut [u8]) {
    let kind_of = |byte: u8| b"()[]{}".iter().position(|&bracket| bracket == byte);
    let mut left = word.iter().filter(|&&byte| kind_of(byte).is_some()).count();
    let mut open = Vec::new();
    for byte in word {
        let Some(kind) = kind_of(*byte) else { continue };
        let closes = kind % 2 == 1 || open.len() >= left;
        *byte = open.pop_if(|_| closes).unwrap_or_else(|| {
            open.push(b")]}"[kind / 2]);
            b"([{"[kind / 2]
        });
        left -= 1;
    }
}
