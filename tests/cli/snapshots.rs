//! Every format in full, so that no change to one goes unseen. `INSTA_UPDATE=always` rewrites them.

use serde_json::json;

use crate::support::{Desk, SUM_C, needs};

const FORMATS: [&str; 5] = ["json", "junit", "html", "markdown", "csv"];

fn assert_every_format(name: &str, desk: &Desk, report: &str) {
    for format in FORMATS {
        let rendered = desk.judge(&format!("report {report} --{format} -")).stdout;
        let (before, rest) = rendered.split_once("<style>").unwrap_or((&rendered, ""));
        let after_style = rest.split_once("</style>").unwrap_or_default().1;
        insta::assert_snapshot!(format!("{name}_{format}"), format!("{before}{after_style}"));
    }
    let in_ci = desk.judge_with(&[("GITHUB_ACTIONS", "true")], &format!("report {report}"));
    insta::assert_snapshot!(format!("{name}_terminal"), in_ci.stdout);
    let verbose = desk.judge(&format!("report {report} -v"));
    insta::assert_snapshot!(format!("{name}_verbose"), verbose.stdout);
}

/// Saves the report of a real run, with fixed figures in place of its measurements.
fn save_run(desk: &Desk, name: &str, arguments: &str) {
    let mut report = desk.run(arguments).json();
    report["elapsed_ms"] = json!(50.0);
    for run in report["runs"].as_array_mut().unwrap() {
        if run["verdict"] == "CE" {
            run["message"] = json!("error: what the compiler said");
        }
        let cases = run["cases"].as_array_mut().unwrap().iter_mut();
        for case in cases.filter(|case| case["verdict"] != "SKIPPED") {
            (case["cpu_ms"], case["wall_ms"]) = (json!(1.5), json!(2.0));
            case["memory_kib"] = json!(2048);
        }
    }
    desk.write(name, report.to_string());
}

#[test]
fn a_stored_report_in_every_format() {
    let desk = Desk::new();
    desk.write("r.json", include_str!("../fixtures/format-1.json"));
    assert_every_format("stored", &desk, "r.json");
}

#[test]
fn a_contest_in_every_format() {
    needs!("gcc");
    let desk = Desk::new();
    desk.write("problems/add/problem.toml", "").write("problems/echo/problem.toml", "");
    desk.pair("testdata/add/1", "1 2", "3").pair("testdata/add/2", "2 2", "4");
    desk.pair("testdata/echo/1", "x", "x");
    desk.c("e/alice/add.c", SUM_C).c("e/alice/echo.c", "putchar(getchar());");
    desk.c("e/bob/add.c", SUM_C).c("e/bob/echo.c", "fputs(\"oops\", stderr); return 3;");
    desk.c("e/carol/echo.c", "(");
    let arguments = "problems -s e --ignore-case --tolerance 1e-6 -t 3 --compare tokens";
    save_run(&desk, "old.json", arguments);
    desk.c("e/bob/add.c", "puts(\"3\");");
    save_run(&desk, "r.json", &format!("{arguments} --baseline old.json"));
    assert_every_format("contest", &desk, "r.json");
}

#[test]
fn a_scored_run_in_every_format() {
    let desk = crate::scores::scored();
    save_run(&desk, "r.json", "p -c 'sed s,small/1,no,'");
    assert_every_format("scored", &desk, "r.json");
}
