//! Reads the facts that compare: bounds, sums, and bounds on one value of a list.

use itertools::iproduct;

use super::lexer::Line;
use super::{RELATIONS, ROWS};
use crate::shape::fact::{Bound, Comparison, Relation};
use crate::shape::{Expr, Fact, Misfit, Rule, Shape};

fn relation(line: &mut Line) -> Option<Relation> {
    let found = RELATIONS.iter().find(|(signs, _)| signs.iter().any(|sign| line.take(sign)));
    found.map(|(_, relation)| *relation)
}

impl Shape {
    fn read_bound(&self, line: &mut Line) -> Result<Bound, Misfit> {
        let relation = relation(line).ok_or_else(|| line.expected("a comparison"))?;
        Ok(Bound { relation, limit: line.expr(self)? })
    }

    pub(super) fn read_comparing(&self, line: &mut Line) -> Result<Vec<Fact>, Misfit> {
        if line.take("sum of") {
            let (start, term) = (line.next, line.expr(self)?);
            let field = term.fields().into_iter().max();
            let field = field.ok_or_else(|| line.error_at(start, "expected a name to sum"))?;
            let (is_throughout, bound) = (line.take("throughout"), self.read_bound(line)?);
            return Ok(vec![Fact::new(&[field], Rule::Sum { term, bound, is_throughout })]);
        }
        if let Some((_, which)) = ROWS.iter().find(|(word, _)| line.take_before_name(word)) {
            let start = line.next;
            let Expr::Field(field) = line.expr(self)? else {
                return Err(line.error_at(start, "expected one name"));
            };
            return Ok(vec![Fact::new(&[field], Rule::Row(*which, self.read_bound(line)?))]);
        }
        let claims = self.read_chain(line)?;
        if line.take("in each place") {
            let fact = |(at, claim): (usize, Comparison)| {
                claim
                    .in_each_place()
                    .ok_or_else(|| line.error_at(at, "expected a name on each side"))
            };
            return claims.into_iter().map(fact).collect();
        }
        let mut condition = None;
        if line.take("if") {
            let (left, Bound { relation, limit }) = (line.expr(self)?, self.read_bound(line)?);
            condition = Some(Comparison::new(left, relation, limit));
        }
        let fact = |(at, claim): (usize, Comparison)| {
            claim
                .into_fact(condition.clone())
                .ok_or_else(|| line.error_at(at, "it compares no name"))
        };
        claims.into_iter().map(fact).collect()
    }

    /// Such as `1 <= l, r <= n`. Each comes with the place of its sign.
    fn read_chain(&self, line: &mut Line) -> Result<Vec<(usize, Comparison)>, Misfit> {
        const INDEXED: &str = "a list's name alone stands for each of its values";
        let (mut earlier, mut all) = (line.several(|line| line.expr(self))?, Vec::new());
        loop {
            let at = line.next;
            line.ensure(line.peek() != "[", at, INDEXED)?;
            let relation = match relation(line) {
                Some(relation) => relation,
                None if all.is_empty() => return Err(line.expected("a comparison, `is` or `has`")),
                None => return Ok(all),
            };
            let later = line.several(|line| line.expr(self))?;
            for (left, right) in iproduct!(&earlier, &later) {
                all.push((at, Comparison::new(left.clone(), relation, right.clone())));
            }
            earlier = later;
        }
    }
}
