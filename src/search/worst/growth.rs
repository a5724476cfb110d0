//! How time and memory grow with the size of an input: measured at some sizes, and fitted.

use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;

use crate::model::Bytes;

/// The fit takes the largest sizes, where the leading term shows.
const FITTED: usize = 5;
const LEAST_FITTED: usize = 3;
/// Less above the time or the memory that a program needs to start is noise.
const LEAST_SECONDS: f64 = 0.0015;
const LEAST_BYTES: f64 = 1e6;
/// A higher power is taken for exponential growth, if that fits better.
const HIGHEST_POWER: f64 = 5.0;
/// A lower one is noise.
const LOWEST_POWER: f64 = 0.25;

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Point {
    pub size: i128,
    #[serde(rename = "cpu_ms", serialize_with = "as_milliseconds")]
    pub cpu: Duration,
    #[serde(skip)]
    pub memory: Option<Bytes>,
    /// No run took this long: it follows from the others.
    pub is_extrapolated: bool,
}

fn as_milliseconds<S: serde::Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_f64(time.as_micros() as f64 / 1000.0)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Growth {
    /// As the size to this power.
    Power(f64),
    /// By this factor for each step of the size.
    Exponential(f64),
}

/// The slope of the best line through some points, and how far they are from it.
fn line_through(points: &[(f64, f64)]) -> (f64, f64) {
    let mean =
        |side: fn(&(f64, f64)) -> f64| points.iter().map(side).sum::<f64>() / points.len() as f64;
    let (x, y) = (mean(|point| point.0), mean(|point| point.1));
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|point| term(point.0 - x, point.1 - y)).sum::<f64>()
    };
    let slope = sum(&|x, y| x * y) / sum(&|x, _| x * x);
    (slope, sum(&|x, y| (y - slope * x).powi(2)))
}

/// The largest sizes that cost clearly more than a start, each with the logarithm of how much more.
fn telling(costs: &[(i128, f64)], noise: f64) -> Vec<(f64, f64)> {
    let start = costs.iter().map(|(_, cost)| *cost).fold(f64::INFINITY, f64::min);
    let clear =
        costs.iter().filter(|(size, cost)| *size > 0 && cost - start > noise.max(start / 5.0));
    clear.tail(FITTED).map(|(size, cost)| (*size as f64, (cost - start).ln())).collect()
}

fn times(points: &[Point]) -> Vec<(i128, f64)> {
    points.iter().map(|point| (point.size, point.cpu.as_secs_f64())).collect()
}

/// Whether the growth of the time can be told from them.
pub(super) fn are_enough(points: &[Point]) -> bool {
    telling(&times(points), LEAST_SECONDS).len() >= LEAST_FITTED
}

/// The part of `limit` to measure after this one. Steps are short once the time has begun to rise,
/// and in a size that may be an exponent.
pub(super) fn next_part(points: &[Point], part: f64, limit: i128) -> f64 {
    let ends = points.last().zip(points.first());
    let is_rising = ends.is_some_and(|(last, first)| {
        last.cpu > first.cpu.mul_f64(1.2) + Duration::from_micros(500)
    });
    let step =
        if is_rising || part >= 0.02 { 1.45 } else { 2.0_f64.max((limit as f64).powf(0.06)) };
    let step = step.min((0.03 / part).max(1.45));
    match limit {
        ..=64 => (part * 1.08).min(1.0),
        _ if part * step > 0.85 => 1.0,
        _ => part * step,
    }
}

impl Growth {
    /// Of costs by rising size.
    fn of(costs: &[(i128, f64)], noise: f64) -> Option<Self> {
        let points = telling(costs, noise);
        let (power, misfit) =
            line_through(&points.iter().map(|(size, cost)| (size.ln(), *cost)).collect_vec());
        let (rate, other_misfit) = line_through(&points);
        let is_exponential = power > HIGHEST_POWER && other_misfit <= misfit;
        let growth =
            if is_exponential { Self::Exponential(rate.exp()) } else { Self::Power(power) };
        // Two points show a slope, but not which kind of curve is that steep.
        let least = if power > HIGHEST_POWER { LEAST_FITTED } else { 2 };
        (points.len() >= least && power.is_finite() && power >= LOWEST_POWER).then_some(growth)
    }

    pub(super) fn of_time(points: &[Point]) -> Option<Self> {
        Self::of(&times(points), LEAST_SECONDS)
    }

    pub(super) fn of_memory(points: &[Point]) -> Option<Self> {
        Self::of(
            &points
                .iter()
                .filter_map(|point| Some((point.size, point.memory?.0 as f64)))
                .collect_vec(),
            LEAST_BYTES,
        )
    }

    /// Where the measured `points` lead at a larger size.
    pub(super) fn extended(self, points: &[Point], size: i128) -> Option<Point> {
        let (last, start) = (points.last()?, points.iter().map(|point| point.cpu).min()?);
        let factor = match self {
            Self::Power(power) => (size as f64 / last.size as f64).powf(power),
            Self::Exponential(factor) => factor.powf((size - last.size) as f64),
        };
        // A thousand years stand for any longer time.
        let seconds = ((last.cpu - start).as_secs_f64() * factor).min(3.2e10);
        Some(Point {
            size,
            cpu: start + Duration::try_from_secs_f64(seconds).ok()?,
            memory: None,
            is_extrapolated: true,
        })
    }

    pub(crate) fn exponent(self) -> Option<f64> {
        if let Self::Power(power) = self { Some((power * 100.0).round() / 100.0) } else { None }
    }

    /// Such as `n^2`.
    pub(crate) fn in_terms_of(self, size: &str) -> String {
        let rounded = |value: f64| {
            if (value - value.round()).abs() < 0.15 {
                value.round()
            } else {
                (value * 10.0).round() / 10.0
            }
        };
        match self {
            Self::Power(power) if rounded(power) == 1.0 => size.into(),
            Self::Power(power) => format!("{size}^{}", rounded(power)),
            Self::Exponential(factor) => format!(
                "{}^{size}",
                if factor < 1.5 { (factor * 100.0).round() / 100.0 } else { rounded(factor) }
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_is_told_apart_from_the_time_to_start() {
        type Row = (fn(f64) -> f64, f64, Option<&'static str>);
        let rows: [Row; 6] = [
            (|n| n * 1e-6, 2e5, Some("n")),
            (|n| n * n.sqrt() * 1e-8, 2e5, Some("n^1.5")),
            (|n| n * n * 1e-9, 2e5, Some("n^2")),
            (|n| n.powi(3) * 1e-8, 500.0, Some("n^3")),
            (|n| n.exp2() * 1e-7, 26.0, Some("2^n")),
            (|n| n * 1e-9, 1e3, None),
        ];
        for (cost, limit, expected) in rows {
            let point = |step: i32| {
                let size = (limit * if limit < 30.0 { 0.93_f64 } else { 0.7 }.powi(step)).round();
                let cpu = Duration::from_secs_f64(0.02 + cost(size));
                Point { size: size as i128, cpu, memory: None, is_extrapolated: false }
            };
            let points =
                (1..24).rev().map(point).dedup_by(|one, next| one.size == next.size).collect_vec();
            let growth = Growth::of_time(&points);
            assert_eq!(growth.map(|own| own.in_terms_of("n")).as_deref(), expected);
            if let Some(at_limit) = growth.and_then(|own| own.extended(&points, limit as i128)) {
                assert!((at_limit.cpu.as_secs_f64() / (0.02 + cost(limit)) - 1.0).abs() < 0.05);
            }
        }
    }
}
