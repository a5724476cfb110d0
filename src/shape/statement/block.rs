//! Reads an input's format where it is drawn as a block of names, as AtCoder does:
//!
//! ```text
//! N M
//! u_1 v_1
//! ...
//! u_M v_M
//! ```

use itertools::Itertools;

use super::formula::{ANY, Name, Term};
use super::outline::{Form, Node};
use super::symbols::Slot;
use super::tokens::{self, Kind, Token};

/// So many nodes may repeat together.
const LONGEST_PERIOD: usize = 12;
const MOST_LINES: usize = 80;
const MOST_NAMES: usize = 30;

/// `None` is an ellipsis.
type Row = Vec<Option<Node>>;

fn slot(token: &Token) -> Slot {
    Slot { name: Some(Name::of(token)), ..Slot::default() }
}

fn name_of(node: &Node) -> Option<&Name> {
    match node {
        Node::Value(slot) | Node::Word(slot, _) => slot.name.as_ref(),
        Node::Repeat { body, .. } => name_of(body.first()?),
        Node::Forms(..) => None,
    }
}

/// Whether two nodes differ at most in their indices.
fn are_alike(one: &Option<Node>, other: &Option<Node>) -> bool {
    let (Some(one), Some(other)) = (one, other) else { return false };
    let outline = |node| {
        name_of(node)
            .map(|name| (&name.base, name.indices.iter().map(|index| index == ANY).collect_vec()))
    };
    std::mem::discriminant(one) == std::mem::discriminant(other) && outline(one) == outline(other)
}

fn let_run(node: &mut Node, index: usize) {
    match node {
        Node::Value(slot) | Node::Word(slot, _) => {
            slot.name
                .iter_mut()
                .filter_map(|name| name.indices.get_mut(index))
                .for_each(|own| *own = ANY.into());
        }
        Node::Repeat { body, .. } => body.iter_mut().for_each(|inner| let_run(inner, index)),
        Node::Forms(..) => {}
    }
}

/// Makes a repeat of the ellipsis at `dots` and the nodes around it.
fn fold_at(row: &mut Row, dots: usize, are_lines: bool) -> Option<()> {
    let matches = |start: usize, period: usize| {
        (0..period).all(|at| {
            row.get(dots + 1 + at).is_some_and(|after| are_alike(&row[start + at], after))
        })
    };
    let name = |at: usize| name_of(row[at].as_ref()?);
    let period = (1..=dots.min(LONGEST_PERIOD)).find(|&period| matches(dots - period, period))?;
    let (_, index) = name(dots - period)?.run_to(name(dots + 1)?)?;
    // `X_{i,1} X_{i,2}` are two values of one row.
    let same_row = |at: usize| Some(name(at)?.indices.get(index)?.clone());
    let width = (dots + 1..row.len())
        .take_while(|&at| same_row(at).is_some() && same_row(at) == same_row(dots + 1))
        .count();
    let period = (period..=width.min(dots))
        .rfind(|&period| matches(dots - period, period))
        .unwrap_or(period);
    let mut start = dots - period;
    while start >= period
        && matches(start - period, period)
        && name(start - period)?.run_to(name(dots + 1)?).is_some_and(|(_, own)| own == index)
    {
        start -= period;
    }
    let (run, _) = name(start)?.run_to(name(dots + 1)?)?;
    let mut body = row.drain(start..dots + 1 + period).tail(period).flatten().collect_vec();
    for node in &mut body {
        let_run(node, index);
        // Each row has a count of its own.
        if let Node::Repeat { count, .. } | Node::Word(_, count) = node {
            *count = count.clone().generic();
        }
    }
    row.insert(start, Some(Node::Repeat { count: *run.count, first: run.first, are_lines, body }));
    Some(())
}

/// The innermost repeats fold first, since only they have like nodes on both sides.
fn fold(row: &mut Row, are_lines: bool) {
    while row
        .iter()
        .positions(Option::is_none)
        .collect_vec()
        .into_iter()
        .any(|dots| fold_at(row, dots, are_lines).is_some())
    {}
}

fn is_dots(token: &Token) -> bool {
    token.is("... :")
}

/// Names without spaces between them are the letters of a word.
fn row_of(line: &[Token]) -> Row {
    let is_glued = |one: &Token, next: &Token| next.is_joined && !is_dots(one) && !is_dots(next);
    let has_letters = line.iter().tuple_windows().any(|(one, next)| is_glued(one, next));
    let mut row =
        line.iter().map(|token| (!is_dots(token)).then(|| Node::Value(slot(token)))).collect_vec();
    fold(&mut row, false);
    match &mut row[..] {
        [Some(Node::Repeat { count, body, .. })] if has_letters && body.len() == 1 => {
            let Node::Value(slot) = &body[0] else { return row };
            vec![Some(Node::Word(slot.clone(), count.clone()))]
        }
        [Some(Node::Value(slot)), ..] if has_letters && !line.iter().any(is_dots) => {
            let mut word = Node::Word(slot.clone(), Term::Number(line.len() as i128, 0));
            let_run(&mut word, line[0].indices.len().saturating_sub(1));
            vec![Some(word)]
        }
        _ => row,
    }
}

fn lines(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| token.kind == Kind::Break).filter(|line| !line.is_empty())
}

fn is_drawn(line: &[Token]) -> bool {
    line.len() <= MOST_NAMES && line.iter().all(|token| token.kind == Kind::Name || is_dots(token))
}

/// Whether it stands for a test or a query, which is described further down.
fn is_placeholder(body: &[Node]) -> bool {
    matches!(body, [Node::Value(Slot { name: Some(name), .. })] if name.base.len() >= 4 || name.base == "op")
}

/// For a block that does not fold, such as a triangle. No case fits these, but they name an inferred layout.
fn names_alone(tokens: &[Token]) -> Vec<Node> {
    let node = |token: &Token| {
        let mut value = Node::Value(slot(token));
        (0..token.indices.len()).for_each(|index| let_run(&mut value, index));
        match token.indices.is_empty() {
            true => value,
            false => {
                Node::Repeat { count: Term::Dots, first: 1, are_lines: true, body: vec![value] }
            }
        }
    };
    tokens.iter().filter(|token| !is_dots(token)).unique_by(|token| &token.text).map(node).collect()
}

/// The layouts that the blocks of a description may mean, the likeliest first.
pub(super) fn outlines(tokens: &[Token], forms: &[Form]) -> Vec<Vec<Node>> {
    let mut blocks = Vec::new();
    for (is_block, own) in &lines(tokens).chunk_by(|line| is_drawn(line)) {
        let own = own.take(MOST_LINES).filter(|_| is_block).collect_vec();
        let mut row = own.iter().copied().flat_map(row_of).collect_vec();
        fold(&mut row, true);
        let nodes = row
            .into_iter()
            .collect::<Option<Vec<_>>>()
            .unwrap_or_else(|| names_alone(&own.concat()));
        blocks.extend((!nodes.is_empty()).then_some(nodes));
    }
    let Some((first, later)) = blocks.split_first() else { return Vec::new() };
    let filled = |later: &[Vec<Node>]| {
        let mut later = later.iter();
        let fill = |node: &Node| match node {
            Node::Repeat { count, first, body, .. } if is_placeholder(body) => match later.next() {
                Some(own) => Node::Repeat {
                    count: count.clone(),
                    first: *first,
                    are_lines: true,
                    body: own.clone(),
                },
                None => Node::Forms(count.clone(), forms.to_vec()),
            },
            other => other.clone(),
        };
        first.iter().map(fill).collect_vec()
    };
    let plain = [filled(later), filled(&[])];
    plain
        .iter()
        .cloned()
        .chain(plain.iter().map(|nodes| nodes.iter().map(glued).collect()))
        .collect()
}

/// With the rows of its tables as words.
fn glued(node: &Node) -> Node {
    match node {
        Node::Repeat { count, are_lines: false, body, .. } => match &body[..] {
            [Node::Value(slot)]
                if slot.name.as_ref().is_some_and(|name| name.indices.len() > 1) =>
            {
                Node::Word(slot.clone(), count.clone())
            }
            _ => node.clone(),
        },
        Node::Repeat { count, first, body, .. } => Node::Repeat {
            count: count.clone(),
            first: *first,
            are_lines: true,
            body: body.iter().map(glued).collect(),
        },
        other => other.clone(),
    }
}

/// The form that a line of tokens starts with, such as `1 x y` or `add x`.
fn form_at(tokens: &[Token], is_key: &dyn Fn(&str) -> bool) -> Option<(Form, usize)> {
    let (key, rest) = tokens.split_first()?;
    let is_digit = key.kind == Kind::Number && key.text.len() == 1;
    let is_name = |token: &&Token| token.kind == Kind::Name && !token.is_joined;
    let slots = rest.iter().take_while(is_name).map(|token| {
        let indices = token
            .indices
            .iter()
            .map(|index| if index == "i" || index == "j" { ANY.into() } else { index.clone() });
        Slot {
            name: Some(Name { base: token.text.clone(), indices: indices.collect() }),
            ..Slot::default()
        }
    });
    let slots = slots.take(MOST_NAMES).collect_vec();
    let length = 1 + slots.len();
    (is_digit || key.indices.is_empty() && is_key(&key.text))
        .then_some(((key.text.clone(), slots), length))
}

/// The forms of line that a text lists, each the first with its key. `is_key` knows the samples' first words.
pub(super) fn forms(tokens: &[Token], is_key: &dyn Fn(&str) -> bool) -> Vec<Form> {
    let mut all = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let is_set_off = at == 0
            || tokens[at - 1].kind == Kind::Break
            || tokens[at - 1].is(": . ; either or form format");
        let found = match token.kind {
            Kind::Quoted if token.text.contains(' ') || is_set_off => {
                let inner = tokens::lexed(&token.text).into_iter();
                let named = |(at, own): (usize, Token)| Token {
                    kind: if at > 0 && own.kind == Kind::Word { Kind::Name } else { own.kind },
                    ..own
                };
                let inner = inner.enumerate().map(named).collect_vec();
                form_at(&inner, is_key).filter(|(_, length)| *length == inner.len())
            }
            _ if is_set_off => form_at(&tokens[at..], is_key).filter(|(_, length)| {
                tokens.get(at + length).is_none_or(|next| {
                    next.kind == Kind::Break
                        || next.is(": — - (") && !next.is_joined
                        || next.is(":")
                        || *length > 1 && next.is(", or where")
                })
            }),
            _ => None,
        };
        all.extend(found.map(|(form, _)| form));
    }
    // A bare key may be only the mention of a form.
    all.sort_by_key(|(_, slots)| slots.is_empty());
    let is_numbered =
        all.first().is_some_and(|(key, _)| key.starts_with(|c: char| c.is_ascii_digit()));
    all.retain(|(key, _)| key.starts_with(|c: char| c.is_ascii_digit()) == is_numbered);
    all.into_iter()
        .unique_by(|(key, _)| key.clone())
        .sorted_by(|one, other| one.0.cmp(&other.0))
        .take(MOST_NAMES)
        .collect()
}
