//! Times the best inputs alone, and one design at rising sizes.

use std::time::{Duration, Instant};

use super::climb::{CHEAP_RUN, Climb, Costly, KEPT};
use super::growth::{self, Point};
use crate::model::{CaseResult, Verdict};
use crate::shape::{Design, Scale};

const MOST_MEASUREMENTS: usize = 3;
const MOST_REFINEMENTS: usize = 8;
/// So many times the time limit may go into measuring the growth.
const MEASURING: u32 = 6;

struct TooCostly;

impl Climb<'_> {
    /// The least of a few runs, since noise only adds. A long run has little of it, but with
    /// `confirms`, one over the limit is made again.
    fn measure(&self, input: &[u8], confirms: bool) -> CaseResult {
        let mut least = self.run(input);
        for done in 1..MOST_MEASUREMENTS {
            let is_in_doubt = done == 1 && confirms && least.verdict == Verdict::Tle;
            if (is_in_doubt || least.usage.cpu.as_secs_f64() < 6.0 * CHEAP_RUN)
                && !self.tester.engine.cancel().is_requested()
            {
                least = std::cmp::min_by_key(least, self.run(input), |result| {
                    (result.verdict == Verdict::Je, result.usage.cpu)
                });
            }
        }
        least
    }

    pub(super) fn slowest(&self) -> Option<Costly> {
        let best = self.full.0.first()?;
        if best.is_over_a_limit() || self.tester.engine.cancel().is_requested() {
            return Some(best.clone());
        }
        let is_close = |own: &&Costly| own.result.usage.cpu.mul_f64(1.5) >= best.result.usage.cpu;
        let rivals = self
            .full
            .0
            .iter()
            .filter(is_close)
            .take(if best.result.usage.cpu.as_secs() > 0 { 2 } else { KEPT });
        rivals
            .map(|own| Costly { result: self.measure(&own.input, true), ..own.clone() })
            .max_by_key(Costly::cost)
    }

    /// `None` if that part of the limits gives no new size, or makes the program crash.
    fn point(
        &self,
        design: &Design,
        after: Option<&Point>,
        full: &Costly,
    ) -> Option<Result<Point, TooCostly>> {
        let input = self.drawer.draw(design).ok()?;
        let size = self
            .drawer
            .size_of(&input)
            .filter(|size| after.is_none_or(|own| *size > own.size + own.size / 50))?;
        let CaseResult { verdict, usage, .. } =
            if input == full.input { full.result.clone() } else { self.measure(&input, false) };
        match verdict {
            Verdict::Tle | Verdict::Mle | Verdict::Ole => Some(Err(TooCostly)),
            _ if verdict.is_failure() => None,
            _ => Some(Ok(Point {
                size,
                cpu: usage.cpu,
                memory: usage.memory,
                is_extrapolated: false,
            })),
        }
    }

    /// The costs of one design by rising size, up to the limits or to the first run that breaks one.
    pub(super) fn points(&self, design: &Design, limit: i128, full: &Costly) -> Vec<Point> {
        let (mut points, mut part) = (Vec::<Point>::new(), (2.0 / limit as f64).min(0.1));
        let (mut reached, is_cancelled) = (part, || self.tester.engine.cancel().is_requested());
        let deadline = Instant::now()
            + MEASURING * self.tester.prepared.limits.time.max(Duration::from_secs(1));
        let at = |part: f64, points: &[Point]| {
            self.point(&design.at(Scale::Part(part)), points.last(), full)
        };
        loop {
            match at(part, &points) {
                Some(Err(TooCostly)) => break,
                point => points.extend(point.and_then(Result::ok)),
            }
            if part == 1.0 || is_cancelled() {
                return points;
            }
            let is_late = Instant::now() >= deadline;
            (reached, part) =
                (part, if is_late { 1.0 } else { growth::next_part(&points, part, limit) });
        }
        // A steep curve has its few measurable points just below the limit.
        let mut failures = 0;
        for _ in 0..MOST_REFINEMENTS {
            let is_over = failures == 2 || Instant::now() >= deadline || is_cancelled();
            if points.is_empty() || growth::are_enough(&points) || is_over {
                break;
            }
            let between = reached * (part / reached).powf(0.3);
            match at(between, &points) {
                Some(Err(TooCostly)) => (part, failures) = (between, failures + 1),
                point => {
                    points.extend(point.and_then(Result::ok));
                    reached = between;
                }
            }
        }
        points
    }
}
