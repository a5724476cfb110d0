//! The small mistakes that can be made in a source, found in its syntax tree.

use std::ops::Range;

use itertools::Itertools;
use serde::Serialize;
use tree_sitter::{Node, Parser};

use crate::model::text::is_among;
use crate::model::{Family, Random};

/// A literal from here on is a size, a modulus or an infinity, rather than a step.
const LARGE_LITERAL: f64 = 100.0;
/// Dropping a statement with one of these words fails any case, or none.
const PLUMBING: &str = "cin cout cerr scanf printf puts putchar getchar gets fgets getline input print \
    println readline read_line stdin stdout stderr System write writeln flush close assert freopen \
    sync_with_stdio main reserve";

/// The names that one language's grammar gives to what is changed. Each is a list of words.
struct Grammar {
    family: Family,
    language: tree_sitter_language::LanguageFn,
    /// Of the nodes that may be left out, and what then stands in their place.
    statements: (&'static str, &'static str),
    /// Wide types or their usual aliases, with the narrower one.
    types: &'static [(&'static str, &'static str)],
    /// Types do not convert by themselves, so one changes everywhere at once.
    is_strictly_typed: bool,
}

const STATEMENTS: &str = "expression_statement break_statement continue_statement if_statement";
const C_TYPES: &[(&str, &str)] = &[
    ("long longlong longint longlongint int64_t ll LL i64 lint", "int"),
    ("unsignedlong unsignedlonglong uint64_t ull ULL u64", "unsigned"),
    ("__int128 __int128_t", "long long"),
    ("double", "float"),
    ("longdouble", "double"),
];
const GRAMMARS: [Grammar; 5] = [
    Grammar {
        family: Family::C,
        language: tree_sitter_c::LANGUAGE,
        statements: (STATEMENTS, ";"),
        types: C_TYPES,
        is_strictly_typed: false,
    },
    Grammar {
        family: Family::Cpp,
        language: tree_sitter_cpp::LANGUAGE,
        statements: (STATEMENTS, ";"),
        types: C_TYPES,
        is_strictly_typed: false,
    },
    Grammar {
        family: Family::Python,
        language: tree_sitter_python::LANGUAGE,
        statements: (STATEMENTS, "pass"),
        types: &[],
        is_strictly_typed: false,
    },
    Grammar {
        family: Family::Java,
        language: tree_sitter_java::LANGUAGE,
        statements: (STATEMENTS, ";"),
        types: &[("long", "int"), ("double", "float")],
        is_strictly_typed: false,
    },
    Grammar {
        family: Family::Rust,
        language: tree_sitter_rust::LANGUAGE,
        statements: ("expression_statement", ";"),
        types: &[("i64", "i32"), ("u64", "u32"), ("i128", "i64"), ("u128", "u64"), ("f64", "f32")],
        is_strictly_typed: true,
    },
];

const COMPARISONS: [(&str, &[&str]); 8] = [
    ("<", &["<="]),
    ("<=", &["<"]),
    (">", &[">="]),
    (">=", &[">"]),
    ("==", &["<=", ">="]),
    ("!=", &["<", ">"]),
    ("..", &["..="]),
    ("..=", &[".."]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mistake {
    Comparison,
    OffByOne,
    DroppedStatement,
    NarrowerType,
    DroppedCondition,
    SmallerArray,
    SmallerConstant,
}

#[derive(Clone, Debug)]
pub(super) struct Mutation {
    pub mistake: Mistake,
    /// In the order of the source. Each becomes `new`.
    places: Vec<Range<usize>>,
    new: String,
}

impl Mutation {
    pub(super) fn applied_to(&self, source: &str) -> String {
        let mut changed = source.to_owned();
        self.places.iter().rev().for_each(|place| changed.replace_range(place.clone(), &self.new));
        changed
    }

    /// The number of its first line, that line or those, and what becomes of them.
    pub(super) fn lines_in(&self, source: &str) -> (usize, String, String) {
        let Range { start, end } = self.places[0].clone();
        let first = source[..start].rfind('\n').map_or(0, |at| at + 1);
        let last = source[end..].find('\n').map_or(source.len(), |at| end + at);
        let on_one_line = |text: &str| text.split_whitespace().join(" ");
        let changed = [&source[first..start], &self.new, &source[end..last]].concat();
        (
            1 + source[..start].matches('\n').count(),
            on_one_line(&source[first..last]),
            on_one_line(&changed),
        )
    }

    pub(super) fn is_everywhere(&self) -> bool {
        self.places.len() > 1
    }
}

struct Finder<'a> {
    grammar: &'a Grammar,
    source: &'a str,
    found: Vec<Mutation>,
}

impl<'a> Finder<'a> {
    fn text(&self, node: Node) -> &'a str {
        &self.source[node.byte_range()]
    }

    fn add(&mut self, mistake: Mistake, node: Node, new: impl Into<String>) {
        let (places, new) = (vec![node.byte_range()], new.into());
        self.found.extend((new != self.text(node)).then_some(Mutation { mistake, places, new }));
    }

    /// With brackets, unless it is one token.
    fn operand(&self, node: Node) -> String {
        match node.child_count() {
            0 => self.text(node).into(),
            _ => format!("({})", self.text(node)),
        }
    }

    fn is_python(&self) -> bool {
        self.grammar.family == Family::Python
    }

    fn halve(&mut self, size: Node) {
        let sign = if self.is_python() { "//" } else { "/" };
        let half = match self.text(size).parse::<u64>() {
            Ok(length) => (length / 2).to_string(),
            Err(_) => format!("({} {sign} 2)", self.operand(size)),
        };
        self.add(Mistake::SmallerArray, size, half);
    }

    fn shorten(&mut self, end: Node) {
        self.add(Mistake::OffByOne, end, format!("{} - 1", self.operand(end)));
    }

    fn of_operator(&mut self, operator: Node, whole: Node) -> Option<()> {
        let (left, right) = (operator.prev_named_sibling()?, operator.next_named_sibling()?);
        let sign = self.text(operator);
        let others = COMPARISONS.iter().filter(|(own, _)| *own == sign).flat_map(|own| own.1);
        others.for_each(|other| self.add(Mistake::Comparison, operator, *other));
        match sign {
            "&&" | "||" | "and" | "or" => {
                self.add(Mistake::DroppedCondition, whole, self.text(left));
                self.add(Mistake::DroppedCondition, whole, self.text(right));
            }
            "<" | ".." if !is_literal(right) => self.shorten(right),
            "%" if !is_literal(right) || number(self.text(right))? >= LARGE_LITERAL => {
                self.add(Mistake::DroppedCondition, whole, self.text(left));
            }
            "//" => {
                let rounded = format!("int({} / {})", self.operand(left), self.operand(right));
                self.add(Mistake::NarrowerType, whole, rounded);
            }
            "*" if left.kind() == "list" => self.halve(right),
            _ => {}
        }
        Some(())
    }

    fn of_literal(&mut self, literal: Node) -> Option<()> {
        let (text, value) = (self.text(literal), number(self.text(literal))?);
        let digits = text.trim_end_matches(['l', 'L', 'u', 'U']);
        if digits != text && value < 2e9 {
            self.add(Mistake::NarrowerType, literal, digits);
        }
        match (digits.parse::<i64>(), &text[digits.len()..]) {
            (Ok(whole), suffix) if value < LARGE_LITERAL => {
                for other in
                    [whole + 1, whole - 1].into_iter().filter(|other| *other >= 0 || whole < 0)
                {
                    self.add(Mistake::OffByOne, literal, format!("{other}{suffix}"));
                }
            }
            // A modulus is wrong on any case.
            (Ok(998_244_353 | 1_000_000_007), _) => {}
            _ if value >= LARGE_LITERAL => {
                let smaller = (if value > 4e9 { 1e9 } else { value / 2.0 }) as i64;
                let point = if text.contains(['.', 'e']) { ".0" } else { "" };
                self.add(Mistake::SmallerConstant, literal, format!("{smaller}{point}"));
            }
            _ => {}
        }
        Some(())
    }

    fn of_type(&mut self, node: Node) {
        let name = self.text(node).split_whitespace().join("");
        let Some((_, narrow)) = self.grammar.types.iter().find(|(wide, _)| is_among(wide, &name))
        else {
            return;
        };
        let is_declared =
            node.parent().and_then(|own| own.child_by_field_name("declarator")) == Some(node);
        let earlier = self
            .found
            .iter_mut()
            .find(|own| own.mistake == Mistake::NarrowerType && own.new == *narrow);
        match earlier.filter(|_| self.grammar.is_strictly_typed) {
            Some(earlier) => earlier.places.push(node.byte_range()),
            None if is_declared => {}
            None => self.add(Mistake::NarrowerType, node, *narrow),
        }
    }

    fn of_statement(&mut self, node: Node) {
        let mut words = self.text(node).split(|c: char| !c.is_alphanumeric() && c != '_');
        // A special case that prints its answer is worth dropping.
        let is_plumbing =
            node.kind() != "if_statement" && words.any(|word| is_among(PLUMBING, word));
        let is_comment = node.named_child(0).is_some_and(|own| own.kind() == "string");
        if !is_plumbing && !is_comment && node.child_by_field_name("alternative").is_none() {
            self.add(Mistake::DroppedStatement, node, self.grammar.statements.1);
        }
    }

    /// Returns whether there may be more inside it.
    fn visit(&mut self, node: Node) -> bool {
        let (kind, field) = (node.kind(), |name| node.child_by_field_name(name));
        let operations = "binary_expression binary_operator comparison_operator boolean_operator range_expression";
        match kind {
            _ if node.is_error() => return false,
            _ if !node.is_named() => {
                let whole = node.parent().filter(|own| is_among(operations, own.kind()));
                whole.map(|whole| self.of_operator(node, whole));
            }
            _ if is_literal(node) => drop(self.of_literal(node)),
            _ if is_among(self.grammar.statements.0, kind) => self.of_statement(node),
            "primitive_type"
            | "sized_type_specifier"
            | "type_identifier"
            | "integral_type"
            | "floating_point_type" => {
                self.of_type(node);
                return false;
            }
            "array_declarator" | "array_expression" => {
                field("size").or(field("length")).into_iter().for_each(|size| self.halve(size));
            }
            "dimensions_expr" => node.named_child(0).into_iter().for_each(|size| self.halve(size)),
            "call" if field("function").is_some_and(|name| self.text(name) == "range") => {
                let end = field("arguments")
                    .and_then(|all| all.named_child((all.named_child_count() > 1).into()));
                end.into_iter().for_each(|end| self.shorten(end));
            }
            _ => {}
        }
        true
    }
}

fn is_literal(node: Node) -> bool {
    is_among(
        "number_literal integer float integer_literal float_literal decimal_integer_literal decimal_floating_point_literal",
        node.kind(),
    )
}

fn number(literal: &str) -> Option<f64> {
    literal.trim_end_matches(['l', 'L', 'u', 'U']).replace(['_', '\''], "").parse().ok()
}

/// None for a language without a grammar. Each kind of mistake comes in turn, at places that `random` chooses.
pub(super) fn mutations(
    source: &str,
    family: Family,
    random: &mut Random,
) -> Option<Vec<Mutation>> {
    let grammar = GRAMMARS.iter().find(|grammar| grammar.family == family)?;
    let mut parser = Parser::new();
    parser.set_language(&grammar.language.into()).ok()?;
    let tree = parser.parse(source, None)?;
    let (mut finder, mut cursor) = (Finder { grammar, source, found: Vec::new() }, tree.walk());
    'walk: loop {
        if !(finder.visit(cursor.node()) && cursor.goto_first_child()) {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    break 'walk;
                }
            }
        }
    }
    let shuffled =
        finder.found.into_iter().sorted_by_cached_key(|own| (own.mistake, random.seed()));
    let kinds = shuffled.chunk_by(|own| own.mistake);
    let ranked = kinds.into_iter().flat_map(|(_, all)| all.enumerate());
    Some(ranked.sorted_by_key(|(rank, _)| *rank).map(|(_, own)| own).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(source: &str, family: Family) -> Vec<String> {
        let all = mutations(source, family, &mut Random::new(1, 0)).unwrap();
        all.iter().map(|own| own.applied_to(source)).collect()
    }

    #[test]
    fn each_language_has_each_mistake() {
        let c = "typedef long long ll; int a[500]; ll f(int n) { ll s = 1LL * n; \
            for (int i = 0; i < n; i++) { if (a[i] && s > 2) break; s %= 7; } return s; }";
        let of_c = [
            "i <= n",
            "i < n - 1",
            "i = 1",
            "s >= 2",
            "s > 3",
            "if (a[i]) break",
            "if (s > 2) break",
            "typedef int ll",
            "int s = 1LL",
            "s = 1 * n",
            "a[250]",
            "break; ; }",
            "2) ; s",
        ];
        let python = "a = [0] * (n + 5)\nfor i in range(1, n):\n    if a[i] == x // 2 or q:\n        s = 0\n";
        let java = "class A { long f(int n) { int[] a = new int[n + 1]; long s = 0; \
            while (s != n) { s++; } return s; } }";
        let rust =
            "fn f(n: i64) -> i64 { let mut a = [0; 900]; for i in 0..n { a[0] += i; } a[0] }";
        let rows: [(Family, &str, &[&str]); 5] = [
            (Family::C, c, &of_c),
            (Family::Cpp, c, &of_c),
            (
                Family::Python,
                python,
                &[
                    "(((n + 5)) // 2)",
                    "range(1, n - 1)",
                    "a[i] <= x",
                    "int(x / 2)",
                    "if q:",
                    "q:\n        pass",
                ],
            ),
            (
                Family::Java,
                java,
                &["int[((n + 1) / 2)]", "int s = 0", "s < n", "n) { ; }", "n + 2"],
            ),
            (Family::Rust, rust, &["n: i32) -> i32", "0..=n", "0..n - 1", "[0; 450]", "n { ; }"]),
        ];
        for (family, source, wanted) in rows {
            let all = changed(source, family);
            assert!(!all.iter().any(|own| own == source));
            for part in wanted {
                assert!(
                    all.iter().any(|own| own.contains(part)),
                    "{family:?} lacks `{part}`: {all:#?}"
                );
            }
        }
    }

    #[test]
    fn comments_strings_templates_and_plumbing_stay() {
        for (family, source) in [
            (
                Family::Cpp,
                "#include <map>\n// i < 5\nmap<int, int> m; void f() { puts(\"é < 1\"); cin >> x; }",
            ),
            (Family::Python, "'''a < 1'''\nprint('1 < 2')  # x == 3\n"),
            (
                Family::Java,
                "class A { List<Integer> a; void f() { System.out.println(\"1 < 2\"); } }",
            ),
        ] {
            assert_eq!(changed(source, family), [""; 0]);
        }
    }

    #[test]
    fn damaged_sources_make_no_panic() {
        let (source, mut random) =
            ("é if (a[1] < 2e9 && 1LL) { long long x = [0] * -3 // 2; }", Random::new(3, 0));
        for grammar in GRAMMARS.iter().cycle().take(300) {
            let own: String = source.chars().filter(|_| random.percent(90)).collect();
            for mutation in mutations(&own, grammar.family, &mut random).unwrap() {
                assert_eq!(mutation.lines_in(&own).0, 1);
                assert_ne!(mutation.applied_to(&own), own);
            }
        }
    }
}
