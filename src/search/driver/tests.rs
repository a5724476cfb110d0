//! The driver on predicates that are plain functions.

use std::collections::HashSet;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::anyhow;

use super::*;
use crate::engine::Config;
use crate::sandbox::Mode;
use crate::shape::Shape;
use crate::shape::Step;

const AMPLE: Duration = Duration::from_secs(3600);
const ARRAY: &str = "n\na[n]\nwhere\n1 <= n <= 1000\n1 <= a <= 1000\n";

fn engine(jobs: usize) -> Engine {
    Engine::new(Config { jobs, sandbox: Mode::Off, ..Config::default() }).unwrap()
}

fn numbers(input: &[u8]) -> Vec<u64> {
    let tokens = str::from_utf8(input).unwrap().split_whitespace();
    tokens.filter_map(|token| token.parse().ok()).collect()
}

/// A predicate on the numbers of an input.
struct Holds<F>(F);

impl<F: Fn(&[u64]) -> bool + Sync> Predicate for Holds<F> {
    type Hit = Vec<u8>;

    fn test(&self, input: Vec<u8>) -> Result<Vec<u8>, Miss> {
        if self.0(&numbers(&input)) { Ok(input) } else { Err(Miss::Passed) }
    }
}

/// Each input is its own index, and those that end in 3 are unusable.
struct Counting {
    is_vouched_for: bool,
}

impl Source for Counting {
    fn input(&self, index: u64) -> Result<Vec<u8>, Miss> {
        match index % 10 {
            3 => Err(Miss::Unusable(anyhow!("no {index}"))),
            _ => Ok(index.to_string().into_bytes()),
        }
    }

    fn is_vouched_for(&self) -> bool {
        self.is_vouched_for
    }
}

/// The numbers from 1 to 1000.
fn long_array() -> Vec<u8> {
    let values: Vec<_> = (1..=1000).map(|value: u32| value.to_string()).collect();
    format!("1000\n{}\n", values.join(" ")).into_bytes()
}

#[test]
fn a_search_ends_at_the_first_hit_or_trouble_on_any_number_of_workers() {
    let predicate = Holds(|numbers: &[u64]| numbers[0] >= 25);
    for jobs in [1, 5] {
        let search = |is_vouched_for, indices| {
            let (source, deadline) = (Counting { is_vouched_for }, Instant::now() + AMPLE);
            find(&engine(jobs), &source, indices, deadline, |input| predicate.test(input))
        };
        let found = search(false, 10..99);
        assert_eq!((found.end.unwrap().unwrap(), found.tried), (b"25".to_vec(), 16));
        let passed = search(false, 0..25);
        assert_eq!((passed.end.is_none(), passed.tried, passed.unusable), (true, 25, 3));
        assert_eq!(passed.first_unusable.unwrap().cause.to_string(), "no 3");
        assert_eq!(search(true, 0..99).end.unwrap().unwrap_err().to_string(), "no 3");
    }
}

#[test]
fn trouble_is_noted_and_the_climb_goes_on() {
    let (engine, predicate) = (engine(2), Holds(|numbers: &[u64]| numbers[0] >= 25));
    let mut climber = Climber::new(&engine, predicate, b"1000".to_vec(), AMPLE);
    let source = Counting { is_vouched_for: true };
    assert_eq!(climber.advance(&Gain::Shorter, &source, 0..99), Some(25));
    assert_eq!(climber.advance(&Gain::Shorter, &source, 26..99), None);
    assert_eq!((&climber.best[..], climber.is_cut_short), (&b"25"[..], false));
    assert_eq!(climber.trouble.unwrap().to_string(), "no 3");
}

#[test]
fn a_climb_reaches_the_best_score_that_the_predicate_allows() {
    struct Product;
    impl Score<Vec<u8>> for Product {
        fn is_better(&self, hit: &Vec<u8>, best: &Vec<u8>) -> bool {
            numbers(hit).iter().product::<u64>() > numbers(best).iter().product()
        }
    }
    let moves = |input: &[u8]| {
        let [x, y] = numbers(input)[..] else { panic!("expected a pair") };
        let near = [(x + 1, y), (x, y + 1), (x + 1, y.max(1) - 1), (x.max(1) - 1, y + 1)];
        near.map(|(x, y)| Box::new(move || Some(format!("{x} {y}").into_bytes())) as Step).into()
    };
    for jobs in [1, 4] {
        let (engine, predicate) = (engine(jobs), Holds(|pair: &[u64]| pair[0] + pair[1] <= 40));
        let mut climber = Climber::new(&engine, predicate, b"1 1".to_vec(), AMPLE);
        while climber.climb(&Product, false, moves) {}
        assert_eq!(climber.best, b"20 20");
    }
}

#[test]
fn the_steps_from_a_large_input_are_made_by_one_worker() {
    let (engine, workers) = (engine(8), Mutex::new(HashSet::new()));
    let mut climber = Climber::new(&engine, Holds(|_: &[u64]| true), vec![b'1'; 20 << 20], AMPLE);
    let note_worker = || {
        workers.lock().insert(std::thread::current().id());
        std::thread::yield_now();
        None
    };
    climber
        .climb(&Gain::Known, false, |_| (0..200).map(|_| Box::new(note_worker) as Step).collect());
    assert_eq!(workers.lock().len(), 1);
}

#[test]
fn shrinking_keeps_just_what_the_predicate_needs() {
    let shape: Shape = ARRAY.parse().unwrap();
    let has_700: fn(&[u64]) -> bool = |numbers| numbers[1..].contains(&700);
    let has_three: fn(&[u64]) -> bool = |numbers| numbers[0] >= 3;
    for (holds, expected) in [(has_700, "1\n700\n"), (has_three, "3\n1 1 1\n")] {
        for jobs in [1, 4] {
            let engine = engine(jobs);
            let mut climber = Climber::new(&engine, Holds(holds), long_array(), AMPLE);
            climber.shrink(&Structure { shape: Some(&shape), may_stray: false, seed: 1 });
            assert_eq!((&climber.best[..], climber.is_cut_short), (expected.as_bytes(), false));
        }
    }
}

#[test]
fn without_a_shape_a_count_follows_the_tokens_that_go() {
    let is_valid = |numbers: &[u64]| numbers.first() == Some(&(numbers.len().max(1) as u64 - 1));
    let predicate = Holds(|numbers: &[u64]| is_valid(numbers) && numbers[1..].contains(&700));
    let engine = engine(2);
    let mut climber = Climber::new(&engine, predicate, long_array(), AMPLE);
    climber.shrink(&Structure { shape: None, may_stray: true, seed: 1 });
    assert_eq!(climber.best, b"1\n700\n");
}

#[test]
fn an_interrupt_or_the_deadline_leaves_the_best_so_far() {
    let shape: Shape = ARRAY.parse().unwrap();
    let structure = Structure { shape: Some(&shape), may_stray: false, seed: 1 };
    let (engine, hits) = (engine(1), AtomicU64::new(0));
    let mut climber = Climber::new(&engine, Holds(|_: &[u64]| true), long_array(), Duration::ZERO);
    climber.shrink(&structure);
    assert!(climber.is_cut_short && climber.best == long_array());

    let interrupts_at_second_hit = Holds(|numbers: &[u64]| {
        let is_hit = numbers[0] >= 100;
        if is_hit && hits.fetch_add(1, Relaxed) == 1 {
            engine.cancel().flag().store(true, Relaxed);
        }
        is_hit
    });
    let mut climber = Climber::new(&engine, interrupts_at_second_hit, long_array(), AMPLE);
    climber.shrink(&structure);
    assert!(climber.is_cut_short && (100..1000).contains(&numbers(&climber.best)[0]));
}
