//! Seeded properties of the drawer, on shapes of every kind.

use std::collections::HashSet;

use super::*;
use crate::shape::tests::{NEWER_SHAPES, SHAPES, assert_fits, parsed};

fn drawers() -> impl Iterator<Item = Drawer> {
    SHAPES.iter().chain(NEWER_SHAPES).map(|text| Drawer::new(&parsed(text), &Landmarks::default()))
}

#[test]
fn small_inputs_and_their_edits_fit_the_shape_and_vary() {
    for drawer in drawers() {
        let (shape, mut random) = (drawer.shape(), Random::new(1, 0));
        let (mut drawn, mut edited) = (HashSet::new(), 0);
        for size in (1..=12).cycle().take(60) {
            let input = drawer
                .draw(&drawer.small(&mut random, size))
                .unwrap_or_else(|error| panic!("{error}\n{shape}"));
            assert_fits(shape, &input);
            if let Ok(edit) = drawer.edit(&input, &mut random) {
                assert_fits(shape, &edit);
                edited += usize::from(edit != input);
            }
            drawn.insert(input);
        }
        assert!(drawn.len() > 15 && edited > 50, "{} and {edited}\n{shape}", drawn.len());
    }
}

#[test]
fn extremes_fit_the_shape_and_reach_its_limit() {
    for drawer in drawers() {
        let Some((_, limit)) = drawer.measure() else { continue };
        let (shape, part) = (drawer.shape(), (60.0 / limit as f64).min(1.0));
        let mut largest = 0;
        for design in drawer.extremes(1).take(24) {
            let input = drawer
                .draw(&design.at(Scale::Part(part)))
                .unwrap_or_else(|error| panic!("{error}\n{shape}\n{design:?}"));
            assert_fits(shape, &input);
            largest = largest.max(drawer.size_of(&input).unwrap());
        }
        assert!(largest >= limit.min(60) - 2, "{largest} of {limit}\n{shape}");
    }
}

#[test]
fn the_first_extremes_are_those_that_people_would_write() {
    for (text, expected) in [
        (
            "n\nn-1 lines: u v\nwhere\n2 <= n <= 200\n1 <= u, v <= n\n(u v) is a tree",
            &[
                "n = 200, a path",
                "n = 200, a star",
                "n = 200, a caterpillar",
                "n = 200, a balanced tree",
            ][..],
        ),
        (
            "t\nt times:\n  n\n  a[n]\nwhere\n1 <= t, n <= 300\nsum of n <= 300\n0 <= a <= 10^9",
            &[
                "t = 1, n = 300, every a = 10^9",
                "t = 1, n = 300, a sorted",
                "t = 1, n = 300, a sorted downwards",
                "t = 300, n = 1",
            ],
        ),
        (
            "h w\nh lines: s\nwhere\n1 <= h, w\nh*w <= 400\ns is made of \"#.\"\n|s| = w",
            &[
                "h = 20, w = 20, s all \".\"",
                "h = 20, w = 20, a snaking grid",
                "h = 1, w = 400",
                "h = 400, w = 1",
            ],
        ),
        (
            "s\nwhere\ns is made of \"a-z\"\n|s| <= 500",
            &["|s| = 500, s all \"a\"", "|s| = 500, s repeating \"abc\""],
        ),
        (
            "n m\nm lines: u v\nwhere\n2 <= n <= 50\n0 <= m <= 2000\n1 <= u, v <= n\n(u v) is connected and simple",
            &["n = 50, m = 1,225, a dense graph", "a sparse graph"],
        ),
    ] {
        let drawer = Drawer::new(&parsed(text), &Landmarks::default());
        let portrait =
            |design| drawer.shape().portrait(&drawer.draw(&design).unwrap()).unwrap().to_string();
        let portraits: Vec<_> = drawer.extremes(1).take(40).map(portrait).collect();
        for wanted in expected {
            assert!(portraits.iter().any(|own| own.ends_with(wanted)), "{wanted}: {portraits:#?}");
        }
    }
}

#[test]
fn the_constants_of_a_source_are_drawn_with_their_neighbours() {
    let mut landmarks = Landmarks::default();
    landmarks.read("if (n == 73'519 || n > 1 << 20 || n < 3e7) puts(\"snuke\");");
    let drawer = Drawer::new(
        &parsed("n\ns\nwhere\n1 <= n <= 10^9\ns is made of \"a-z\"\n|s| <= 9"),
        &landmarks,
    );
    let mut random = Random::new(1, 0);
    let all: Vec<_> =
        (0..1500).flat_map(|_| drawer.draw(&drawer.small(&mut random, 9)).unwrap()).collect();
    let all = String::from_utf8(all).unwrap();
    for wanted in
        ["73518", "73519", "73520", "1048576", "30000001", "999999999", "1000000000", "snuke"]
    {
        assert!(all.contains(wanted), "{wanted}");
    }
}
