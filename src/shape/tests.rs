//! Seeded properties, on a shape of every kind.

use super::infer::infer;
use super::*;
use crate::model::Random;
use crate::solvers::FULL_SIZE;

pub(super) const SHAPES: &[&str] = &[
    "n\na[n]\nwhere\n  1 <= n <= 2*10^5\n  -10^9 <= a <= 10^9\n",
    "n k\na[2n]\nwhere\n  1 <= n <= 1000\n  1 <= k <= n\n  0 <= a <= 10^18\n  a is sorted\n",
    "n\np[n]\nwhere\n  1 <= n <= 1000\n  1 <= p <= n\n  p is a permutation\n",
    "n\na[n]\nwhere\n  1 <= n <= 1000\n  1 <= a <= 10^6\n  a is distinct\n",
    "t\nt times:\n  n\n  a[n]\nwhere\n  1 <= t, n <= 100\n  0 <= a <= 9\n",
    "n\nn-1 lines: u v w\nwhere\n  2 <= n <= 1000\n  1 <= u, v <= n\n  (u v) is a tree\n  1 <= w <= 100\n",
    "n m\nm lines: u v\nwhere\n  2 <= n <= 500\n  1 <= m <= 1000\n  0 <= u, v < n\n  (u v) is connected\n  (u v) is simple\n",
    "n m\nm lines: u v\nwhere\n  2 <= n <= 500\n  0 <= m <= 1000\n  1 <= u, v <= n\n  (u v) is acyclic\n",
    "n\np[n-1]\nwhere\n  2 <= n <= 1000\n  1 <= p <= n\n  p <= i\n",
    "n q\na[n]\nq lines: l r\nwhere\n  1 <= n, q <= 1000\n  1 <= a <= 10^9\n  1 <= l, r <= n\n  l <= r\n",
    "n m\nn lines: s\nwhere\n  2 <= n, m <= 100\n  s is made of \"#.ST\"\n  |s| = m\n  s has one \"S\" in all\n  s has one \"T\" in all\n",
    "n m\nn lines: s\nwhere\n  3 <= n, m <= 100\n  s is made of \"#.\"\n  |s| = m\n  s has a border of \"#\"\n",
    "n\nn lines: a[n]\nwhere\n  1 <= n <= 100\n  0 <= a <= 99\n  a is symmetric\n  a is zero on the diagonal\n",
    "n\nn lines: a[i]\nwhere\n  1 <= n <= 100\n  0 <= a <= 99\n",
    "n q\nq lines, each one of:\n  \"add\" x y\n  \"ask\" z\nwhere\n  1 <= n, q <= 1000\n  1 <= x, z <= n\n  -50 <= y <= 50\n",
    "until \"0\":\n  n\n  n lines: x y\nwhere\n  1 <= n <= 100\n  x, y have 2 decimals\n  -100 <= x, y <= 100\n",
    "until the end: a b\nwhere\n  0 <= a, b <= 10^15\n",
    "n\nn lines: k a[k]\nwhere\n  1 <= n, k <= 100\n  1 <= a <= 1000\n",
    "s\nwhere\n  s is made of \"()\"\n  2 <= |s| <= 1000\n  s is balanced\n",
    "n m\nn lines: s\nm lines: t\nwhere\n  1 <= n, m <= 100\n  s, t are made of \"a-z\"\n  1 <= |s|, |t| <= 10\n  s is distinct\n  t is among s\n",
];

/// With the facts that only a [`Drawer`] meets.
pub(super) const NEWER_SHAPES: &[&str] = &[
    "t\nt times:\n  n\n  a[n]\nwhere\n  1 <= t, n <= 1000\n  sum of n <= 1000\n  1 <= a <= 10^9\n",
    "n k\na[k]\nwhere\n  1 <= n <= 1000\n  1 <= k <= min(n, 500)\n  1 <= a\n  sum of a = n\n",
    "t\nt times:\n  n\n  n lines: s\nwhere\n  1 <= t, n <= 100\n  s is made of \"ab\"\n  sum of |s| throughout <= 2000\n",
    "h w\nh lines: s\nwhere\n  1 <= h\n  1 <= w\n  h*w <= 4000\n  s is made of \"#.\"\n  |s| = w\n  s has at least 1 \".\" in all\n",
    "n k p\na[n]\nwhere\n  1 <= n, k <= 1000\n  n+k <= 1000\n  2 <= p <= 10^18\n  p is prime\n  0 <= a <= 10^9\n  a is a multiple of k\n  some a >= k\n",
    "n\na[n]\nb[n]\nwhere\n  1 <= n <= 1000\n  1 <= a, b <= 2n\n  a is distinct\n  b is distinct\n  b is not among a\n",
    "n\nn lines: a...\nwhere\n  1 <= n <= 1000\n  0 <= a <= 99\n  a has at least 2 values\n  a has at most 5 values\n",
    "n m\na[m]\nb[m]\nwhere\n  1 <= n <= 1000\n  1 <= m, a <= n\n  a is increasing\n  last a = n\n  0 <= b <= 99\n  b <= a in each place\n  b is changing\n",
    "n\nn lines: t x\nwhere\n  1 <= n <= 1000\n  1 <= t <= 2\n  0 <= x <= 10^9\n  x <= n if t = 1\n  x is distinct throughout\n",
    "h w r c\nh lines: s\nwhere\n  1 <= h, w <= 100\n  1 <= r <= h\n  1 <= c <= w\n  s is made of \"#.\"\n  |s| = w\n  s has \".\" at (1, 1)\n  s has no \"#\" at (r, c)\n",
    "n\na[2n]\nwhere\n  1 <= n <= 1000\n  1 <= a <= n\n  a has every value 2 times\n",
    "n m\nm lines: u v\nwhere\n  2 <= n <= 500\n  1 <= m <= 1000\n  1 <= u, v <= n\n  (u v) has a path from 1 to n\n",
    "k s\nwhere\n  1 <= k <= 100\n  s is made of \"0-9\"\n  1 <= |s| <= 1000\n  s has exactly k \"7\"\n  s has no leading \"0\"\nin group \"small\"\n  k <= 3\n",
];

pub(super) fn parsed(text: impl std::fmt::Display) -> Shape {
    text.to_string().parse().unwrap_or_else(|misfit| panic!("{misfit}:\n{text}"))
}

fn shapes() -> impl Iterator<Item = Shape> {
    SHAPES.iter().map(parsed)
}

fn generated(shape: &Shape, seed: u64, size: u32) -> Vec<u8> {
    shape
        .generate(&mut Random::new(seed, 0), size)
        .unwrap_or_else(|error| panic!("{error}:\n{shape}"))
}

#[track_caller]
pub(super) fn assert_fits(shape: &Shape, input: &[u8]) {
    if let Err(misfit) = shape.read(input) {
        panic!("{misfit}:\n{shape}\n{}", String::from_utf8_lossy(input));
    }
}

/// The shape of `inputs`, whose printed form must accept them.
fn inferred(inputs: &[impl AsRef<[u8]>]) -> Option<Shape> {
    let shape = infer(&inputs.iter().map(AsRef::as_ref).collect_vec())?;
    inputs.iter().for_each(|input| assert_fits(&parsed(&shape), input.as_ref()));
    Some(shape)
}

#[test]
fn a_printed_shape_reads_back_the_same() {
    for text in SHAPES.iter().chain(NEWER_SHAPES) {
        assert_eq!(parsed(text).to_string(), *text);
    }
}

#[test]
fn a_shape_accepts_what_it_generates() {
    for shape in shapes().chain(NEWER_SHAPES.iter().map(parsed)) {
        for seed in 0..60 {
            let size = if seed == 0 { FULL_SIZE - 15 } else { 1 + seed as u32 % SMALL_SIZE };
            assert_fits(&shape, &generated(&shape, seed, size));
        }
    }
}

/// With little room, most tries fail, as they do for many tests of a large size.
#[test]
fn a_dry_run_never_changes_what_a_seed_gives() {
    let in_many_tests = |text: &&str| {
        let (layout, facts) = text.split_once("where\n").unwrap();
        let layout: String = layout.lines().map(|line| format!("  {line}\n")).collect();
        format!("tests\ntests times:\n{layout}where\n1 <= tests <= 40\n{facts}")
    };
    let ranges = "n q\nq lines: l r\nwhere\n1 <= n, q <= 200\n1 <= l <= r <= n\n";
    for text in SHAPES.iter().chain([&ranges]).map(in_many_tests) {
        let shape: Shape = text.parse().unwrap();
        for (seed, size) in [(1, 28), (2, 31)] {
            let [with_dry_runs, plain] = [true, false].map(|has_dry_runs| {
                shape.generate_within(400, &mut Random::new(seed, 0), size, has_dry_runs).ok()
            });
            assert_eq!(with_dry_runs, plain, "{shape}");
        }
    }
}

/// Hundreds of tries run out of room first. Users have these bytes already.
#[test]
fn many_tests_of_the_largest_size_keep_their_bytes() {
    let arrays =
        "t\nt times:\n  n\n  a[n]\nwhere\n1 <= t <= 10^4\n1 <= n <= 2*10^5\n1 <= a <= 10^9\n";
    let nested = "until the end:\n  until the end: a\n";
    for (text, hash) in [(arrays, "5f35ed583e38fd97"), (nested, "9d4f852b8de4b44f")] {
        let input = generated(&text.parse().unwrap(), 1, FULL_SIZE);
        assert_eq!(&blake3::hash(&input).to_hex()[..16], hash, "{text}");
    }
}

#[test]
fn inference_gives_no_shape_once_its_time_is_over() {
    let shape: Shape = SHAPES[5].parse().unwrap();
    let inputs = [1, 2].map(|seed| generated(&shape, seed, 9));
    let inputs = [&inputs[0][..], &inputs[1]];
    let asked = std::cell::Cell::new(0);
    let infer_within = |questions: usize| {
        asked.set(0);
        infer_until(&inputs, &|| asked.replace(asked.get() + 1) >= questions)
    };
    assert!(infer_within(usize::MAX).is_some());
    let all = asked.get();
    for questions in (0..8).map(|power| all.saturating_sub(1 << power)).chain([0]) {
        assert_eq!(infer_within(questions), None, "{questions} of {all}");
    }
}

/// What the steps of every pass give, all of which must fit the shape.
fn simpler(shape: &Shape, input: &[u8]) -> Vec<Vec<u8>> {
    let steps = shape.passes().into_iter().flat_map(|pass| (pass.steps)(input, Effort::MODERATE));
    steps.filter_map(|step| step()).inspect(|step| assert_fits(shape, step)).collect()
}

#[test]
fn every_step_keeps_the_shape_and_steps_lead_to_a_tiny_input() {
    for shape in shapes().chain(NEWER_SHAPES.iter().map(parsed)) {
        for seed in 0..3 {
            let (mut input, mut random) = (generated(&shape, seed, 9), Random::new(seed, 1));
            loop {
                let mut steps = simpler(&shape, &input);
                steps.retain(|step| simplicity(step) < simplicity(&input));
                if steps.is_empty() {
                    break;
                }
                steps.sort_by_key(Vec::len);
                input = steps.swap_remove(random.below(steps.len().div_ceil(2)));
            }
            // Values that must fill their range can only go together.
            let most = if shapes().contains(&shape) { 16 } else { 40 };
            assert!(input.len() <= most, "{shape}\n{}", String::from_utf8_lossy(&input));
        }
    }
}

#[test]
fn inference_finds_the_layout_and_the_properties_of_generated_inputs() {
    let layout = |shape: &Shape| {
        (shape.lists.clone(), shape.fields.iter().map(Field::is_word).collect::<Vec<_>>())
    };
    for shape in shapes() {
        let inputs: Vec<_> = (0..24).map(|seed| generated(&shape, seed, 4 + seed as u32)).collect();
        let inferred = inferred(&inputs).unwrap();
        assert_eq!(layout(&inferred), layout(&shape), "{shape}\n{inferred}");
        for fact in shape.facts.iter().filter(|fact| fact.rule.bound().is_none()) {
            assert!(inferred.has(&fact.fields, &fact.rule), "{shape}\n{inferred}");
        }
    }
}

#[test]
fn words_of_the_newer_facts_stay_free_as_names() {
    let text = "first last some min\nsum if\nwhere\nfirst <= last\nlast < some\nsum <= min(some-1)\nif != sum\n";
    assert!(parsed(text).read(b"1 1 2 5\n5 6\n").is_ok());
    assert!(parsed(text).read(b"1 1 2 5\n6 5\n").is_err());
}

#[test]
fn few_samples_show_these_layouts() {
    for (samples, layout) in [
        (&["3\n4\nabca\n1\nz\n2\nxy\n"][..], "t\nt times:\n  n\n  s\n"),
        (&["2\n3\n010\n5\n11001\n"], "t\nt times:\n  n\n  s\n"),
        (&["4\n2\n10\n3\n101\n1\n1\n4\n1100\n"], "t\nt times:\n  n\n  s\n"),
        (&["4\n1 2 5\n1 3 7\n2 4 1\n", "3\n1 2 10\n2 3 20\n"], "n\nn-1 lines: u v w\n"),
        (&["5\n1 2 3\n1 3 4\n2 4 9\n2 5 6\n"], "n\nn-1 lines: u v w\n"),
        (&["2\n3\n1 2\n2 3\n4\n1 2\n1 3\n1 4\n"], "t\nt times:\n  n\n  n-1 lines: u v\n"),
        (
            &["3\n2\n1 2\n3\n1 2\n1 3\n5\n1 2\n2 3\n2 4\n4 5\n"],
            "t\nt times:\n  n\n  n-1 lines: u v\n",
        ),
        (&["2\n4\n1 2 3\n2 3 1\n2 4 8\n2\n1 2 9\n"], "t\nt times:\n  n\n  n-1 lines: u v w\n"),
    ] {
        let shape = inferred(samples).unwrap().to_string();
        assert_eq!(shape.split("where").next(), Some(layout), "{samples:?}");
        assert!(shape.contains("is a tree") || shape.contains("|s| = n"), "{shape}");
    }
}

#[test]
fn a_line_of_text_may_have_tabs_but_none_is_generated() {
    for input in [&b" a b\n c\td\n e  f\n"[..], b" \xc7@\n\t\x00\x001 2 33\n\n%", b" a b\nc\td\n"] {
        assert!(inferred(&[input]).is_some());
    }
    let with = |letters| parsed(format!("s\nwhere\ns is made of \"{letters}\"\n"));
    assert_eq!(generated(&with("ab \\x09"), 1, 20), generated(&with("ab "), 1, 20));
}

fn damage(text: &mut Vec<u8>, random: &mut Random, bytes: &[u8]) {
    for _ in 0..=random.below(3) {
        let at = random.below(text.len().max(1)).min(text.len());
        let end = (at + random.below(2)).min(text.len());
        text.splice(at..end, random.percent(70).then(|| *random.pick(bytes)));
    }
}

#[test]
fn a_damaged_shape_is_refused_with_its_place_or_works() {
    let (mut random, mut refused) = (Random::new(1, 0), 0);
    for text in SHAPES.iter().cycle().take(1000) {
        let mut text = text.as_bytes().to_vec();
        damage(&mut text, &mut random, b"\n \"|()[]:,.<=-*^019inmas");
        match String::from_utf8(text).unwrap().parse::<Shape>() {
            Err(misfit) => refused += usize::from(misfit.to_string().contains(", column ")),
            Ok(shape) => {
                let Ok(input) = shape.generate(&mut random, 3) else { continue };
                assert_fits(&parsed(&shape), &input);
                simpler(&shape, &input);
            }
        }
    }
    assert!(refused > 600, "{refused}");
}

#[test]
fn what_is_inferred_from_damaged_inputs_accepts_them() {
    let (mut random, mut found) = (Random::new(2, 0), 0);
    for shape in shapes() {
        for count in 1..=4 {
            let mut inputs: Vec<_> =
                (0..count).map(|seed| generated(&shape, count * 4 + seed, 3)).collect();
            damage(&mut inputs[0], &mut random, b"\n \t\r-.019a#\"\xff\0");
            found += usize::from(inferred(&inputs).is_some());
        }
    }
    assert!(found > 40, "{found}");
}
