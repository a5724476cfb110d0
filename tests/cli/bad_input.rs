//! Files as people save them, and files that are simply wrong.

use crate::support::Desk;

fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let wide = |mark: &str, unit: fn(u16) -> [u8; 2]| {
        format!("{mark}{crlf}").encode_utf16().flat_map(unit).collect()
    };
    let narrow =
        [format!("\u{feff}{text}"), crlf.clone(), text.replace('\n', "\r"), text.trim_end().into()];
    let wide = [wide("\u{feff}", u16::to_le_bytes), wide("\u{feff}", u16::to_be_bytes)];
    narrow.map(String::into_bytes).into_iter().chain(wide).collect()
}

#[test]
fn every_saved_form_gives_the_clean_result() {
    let desk = Desk::with_bundled_problems();
    for problem in ["triangles", "tetris"] {
        let forms = |ending: &str| {
            let clean = desk.read(&format!("testdata/{problem}/sample/1.{ending}"));
            let spaced =
                [clean.replace('\n', " \t\n"), format!("\n{}", clean.replace('\n', "\n\n"))];
            [as_people_save(&clean), spaced.map(String::into_bytes).into()].concat()
        };
        for (number, (input, answer)) in forms("in").iter().zip(forms("out")).enumerate() {
            desk.pair(&format!("{problem}-forms/{number}"), input, answer);
        }
        desk.run(&format!("{problem}-forms --solver {problem}"))
            .exits(0)
            .cases_are(&["AC"; 8].join(" "));
    }
}

#[test]
fn submissions_get_clean_input_unless_raw() {
    let desk = Desk::new();
    for (size, text) in [("small", "ab\ncd\n".to_owned()), ("large", "ab\ncd\n".repeat(200_000))] {
        for (number, input) in as_people_save(&text).iter().enumerate() {
            desk.pair(&format!("{size}/{number}"), input, text.len().to_string());
        }
        desk.run(&format!("{size} -c 'wc -c'")).exits(0);
        desk.run(&format!("{size} -c 'wc -c' --raw")).cases_are("WA WA AC WA WA WA");
    }
}

#[test]
fn utf16_without_a_mark_is_no_fault_of_the_submission() {
    let desk = Desk::new();
    desk.pair("t/1", "1\0\n\0", "1\n").pair("t/2", "1\n", "\x001\0\n").pair(
        "t/3",
        "1\0".repeat(1 << 20),
        "1\n",
    );
    let ran = desk.run("t -c 'echo 1'").exits(2).cases_are("JE JE JE");
    ran.says("t/1.in: it looks like UTF-16 without a byte order mark; save it as UTF-8");
}

#[test]
fn a_malformed_case_names_its_place_and_the_others_still_run() {
    let desk = Desk::new();
    desk.pair("t/1", "2\n0\n1x1\n", "1").pair("t/2", "A", "0").pair("t/3", "7\n", "1").pair(
        "t/4",
        [0xff, 0, 1],
        "1",
    );
    desk.pair("t/5", "", "1");
    std::fs::File::create(desk.path("t/5.in")).unwrap().set_len(1 << 40).unwrap();
    desk.run("t --solver triangles")
        .exits(2)
        .cases_are("JE AC JE JE JE")
        .says("t/1.in: line 3: expected 0-9, A or R in row 2, found `x` at position 2")
        .says("t/5.in: larger than the 256 KiB");
    desk.run("t/1.in --solver triangles -c false --raw").cases_are("JE");
    desk.run("t --solver triangles -c 'echo 0'").exits(2).cases_are("JE AC JE JE JE");
}

#[test]
fn a_submission_is_not_blamed_for_a_wrong_answer_file_or_an_unfair_input() {
    let desk = Desk::with_bundled_problems();
    desk.write("testdata/triangles/sample/1.out", "4\n");
    desk.run("testdata/triangles/sample/1.in -c 'echo 3'")
        .exits(2)
        .cases_are("JE")
        .says("1.out disagrees with the built-in solver");
    let one_set: String =
        desk.read("testdata/tetris/sample/1.in").split_inclusive('\n').take(10).collect();
    desk.pair("testdata/tetris/one", one_set, "2\n");
    desk.run("testdata/tetris/one.in").exits(0);
    desk.run("testdata/tetris/one.in -c false").exits(2).cases_are("JE").says("it has 1 set");
}

#[test]
fn manifest_errors_name_the_file_the_line_and_the_cause() {
    let desk = Desk::new();
    desk.pair("p/testdata/1", "a", "a");
    for (manifest, message) in [
        (
            "\ntime_limit = 1",
            "p/problem.toml: line 2: unknown key `time_limit`; did you mean `time-limit`?",
        ),
        ("time-limit = -1", "line 1: expected 0.001 to 86400 seconds"),
        ("time-limit = nan", "line 1: expected 0.001 to 86400 seconds"),
        ("tolerance = 1e6", "less than 1"),
        ("solver = 'tetirs'", "did you mean `tetris`?"),
        ("input-file = '../x'", "without a directory"),
        ("signature = 'void A.b()'", "expected int, long, double, String"),
        ("[[generate]]\nname = '../x'\nseed = 1", "expected a name below the test data"),
        ("[languages.cpp]\nreadable = ['/']", "only your own config.toml"),
        ("[languages.cppp]\nflags = []", "did you mean `cpp`?"),
        ("= =", "p/problem.toml: line 1"),
    ] {
        desk.write("p/problem.toml", manifest).judge("run p -c cat").exits(2).says(message);
    }
    for manifest in as_people_save("time-limit = 3\nignore-case = true\n") {
        assert_eq!(
            desk.write("p/problem.toml", manifest).run("p -c cat").exits(0).json()["runs"][0]["time_limit_ms"],
            3000.0
        );
    }
}

#[test]
fn bad_flags_are_refused() {
    let desk = Desk::with_sum();
    for flags in [
        "--tolerance 1e6",
        "--tolerance=-1",
        "--tolerance nan",
        "-t 0",
        "-j 0",
        "--memory-limit 0",
        "--shard 0/2",
        "--shard 3/2",
        "--filter '['",
    ] {
        desk.judge(&format!("run t -c cat {flags}")).exits(2).says("invalid value");
    }
    desk.judge("run t -c no-such-program").exits(2).says("cannot run `no-such-program`");
    desk.judge("run t missing.cpp").exits(2).says("cannot read missing.cpp");
}
