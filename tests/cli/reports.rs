//! Each format, and the promise that users' text stays text.

use serde_json::Value;

use crate::support::{Desk, needs};

const FORMATS: &str = "--junit r.xml --html r.html --markdown r.md --csv r.csv";
const HOSTILE: &[u8] =
    b"::error::boo\n<script>x</script> ``` ]]> <& ##[error] \x1b[2J \0 \xef\xbf\xbf \xfe\n";

/// One hostile failure, one pass and one judge error, by a submission with a hostile name.
fn hostile_run(desk: &Desk, flags: &str) -> crate::support::Ran {
    desk.pair("t/::a<b>|\x1b", "1", "x")
        .pair("t/pass", "2", "")
        .pair("t/torn", "2", "a")
        .write("t/torn.ans", "b");
    let literal: String = HOSTILE.iter().map(|byte| format!("\\{byte:03o}")).collect();
    let name = "=1+<img src=x>[a](b)\n::warning::.c";
    desk.c(name, &format!("const char s[] = \"{literal}\"; if (getchar() == '1') for (int i = 0; i < 400000; i++) fwrite(s, 1, sizeof s - 1, i % 8 ? stdout : stderr);"));
    desk.judge_with(&[("GITHUB_ACTIONS", "true")], &format!("run t '{name}' --json r.json {flags}"))
        .exits(2)
}

#[test]
fn hostile_text_stays_text_and_bounded_everywhere() {
    needs!("gcc");
    let desk = Desk::new();
    let log = hostile_run(&desk, FORMATS).omits("\x1b").omits("##[").all();
    let commands: Vec<_> = log.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert!(
        commands.len() == 2 && commands.iter().all(|line| line.starts_with("::error file=")),
        "{log}"
    );
    for name in ["r.json", "r.xml", "r.html", "r.md", "r.csv"] {
        let content = desk.read(name);
        assert!(content.len() < 20_000 && !content.contains(['\x1b', '\0', '\u{ffff}']), "{name}");
    }
    assert!(!desk.read("r.html").contains("<script") && !desk.read("r.html").contains("<img"));
    assert!(desk.read("r.csv").lines().nth(1).unwrap().starts_with("t,'=1+"));
    let markdown = desk.read("r.md");
    let prose: String = markdown.split("\n````").step_by(2).collect();
    assert!(
        !prose.contains("<img") && !prose.contains("<script") && !prose.contains("[a](b)"),
        "{markdown}"
    );

    let xml = desk.read("r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let suite = document.descendants().find(|node| node.has_tag_name("testsuite")).unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|name| suite.attribute(name).unwrap()),
        ["3", "1", "1"]
    );
    let failure =
        document.descendants().find(|node| node.has_tag_name("failure")).unwrap().text().unwrap();
    assert!(
        failure.contains("expected x, got ::error::boo")
            && failure.contains("not shown")
            && failure.contains("]]> <&"),
        "{failure}"
    );
}

#[test]
fn a_saved_report_renders_as_the_run_did() {
    needs!("gcc");
    let desk = Desk::new();
    let ran = hostile_run(&desk, FORMATS);
    let all = || ["r.json", "r.xml", "r.html", "r.md", "r.csv"].map(|name| desk.read(name));
    let first = all();
    let again = desk
        .judge_with(
            &[("GITHUB_ACTIONS", "true")],
            &format!("report r.json --json r.json {FORMATS}"),
        )
        .exits(2);
    assert_eq!((all(), again.stdout), (first, ran.stdout));
}

#[test]
fn a_format_1_report_opens_whole() {
    /// Later versions may add fields, but never lose or change one.
    /// `unmatched` and `ignored` move into `left_out`, which the snapshots show.
    fn assert_kept(old: &Value, new: &Value) {
        match old {
            Value::Object(fields) => {
                for (name, value) in fields {
                    if !["unmatched", "ignored"].contains(&name.as_str()) {
                        assert_kept(value, &new[name]);
                    }
                }
            }
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(at, item)| assert_kept(item, &new[at]))
            }
            _ => assert_eq!(old, new),
        }
    }
    for (fixture, status) in [
        (include_str!("../fixtures/format-1.json"), 2),
        (include_str!("../fixtures/format-1-minimal.json"), 1),
    ] {
        let ran = Desk::new()
            .write("old.json", fixture)
            .judge(&format!("report old.json --json - {FORMATS}"))
            .exits(status);
        assert_kept(&serde_json::from_str(fixture).unwrap(), &ran.json());
    }
}

#[test]
fn damaged_and_newer_reports_get_a_clear_error() {
    let desk = Desk::with_sum();
    let good = include_str!("../fixtures/format-1-minimal.json");
    for (content, cause) in [
        (&good[..60], "damaged"),
        ("", "damaged"),
        ("{\"format\": 1, \"runs\": []}", "no runs"),
        (&good.replacen("\"WA\"", "\"AC\"", 1), "does not follow from its cases"),
        (&good.replace("\"WA\"", "\"OK\""), "damaged"),
        ("{\"format\": 2, \"runs\": 5}", "format 2 is newer"),
    ] {
        for command in ["report r.json", "run t -c cat --baseline r.json"] {
            desk.write("r.json", content).judge(command).exits(2).says("r.json").says(cause);
        }
    }
}

#[test]
fn report_paths_are_checked_before_anything_runs() {
    let desk = Desk::with_sum();
    desk.write("sol.py", "mine").write("t/input/input1.txt", "").write("t/output/output1.txt", "3");
    for flags in [
        "--json missing/r.json",
        "--html t",
        "--json sol.py",
        "--csv t/1.out",
        "--csv t/output/output1.txt",
        "--json x --csv ./x",
        "--json - --csv -",
    ] {
        desk.judge(&format!("run t -c 'touch ran' {flags}")).exits(2);
    }
    assert!(!desk.path("ran").exists());
    assert_eq!(desk.read("sol.py"), "mine");
    if cfg!(target_os = "linux") {
        desk.judge("run t -c 'echo 3' --csv /dev/full --json r.json")
            .exits(2)
            .says("cannot write /dev/full");
        desk.judge("report r.json").exits(0);
    }
}

#[test]
fn a_real_junit_reader_agrees() {
    needs!("junitparser");
    let desk = Desk::with_sum();
    desk.judge("run t -c 'echo 3' --junit pass.xml").exits(0);
    desk.judge("run t -c cat --junit fail.xml").exits(1);
    desk.shell("junitparser verify pass.xml").exits(0);
    desk.shell("junitparser verify fail.xml").exits(1).omits("Traceback");
    desk.shell("junitparser merge pass.xml fail.xml -").exits(0).says("tests=\"2\" failures=\"1\"");
}

#[test]
fn a_page_of_200_submissions_opens_in_chromium_and_a_click_shows_a_diff() {
    needs!("chromium");
    let desk = Desk::new();
    let case = |run: usize, number: usize| match (run + number) % 3 {
        0 => {
            serde_json::json!({"name": number.to_string(), "verdict": "WA", "evidence": {"diff": format!("- 1 | <b>{run}\n+ 1 | {number}")}})
        }
        _ => serde_json::json!({"name": number.to_string(), "verdict": "AC"}),
    };
    let run = |run| serde_json::json!({"problem": "p", "submission": format!("{run}.c"), "verdict": "WA", "cases": (0..100).map(|number| case(run, number)).collect::<Vec<_>>()});
    desk.write(
        "r.json",
        serde_json::json!({"format": 1, "runs": (0..200).map(run).collect::<Vec<_>>()}).to_string(),
    );
    desk.judge("report r.json --html r.html").exits(1);
    let page = desk.read("r.html");
    assert!(
        page.len() < 5 << 20
            && !page.contains("src=")
            && !page.contains("http:")
            && !page.contains("https:")
    );

    // The page allows no script, so the one that clicks needs a copy without that policy.
    let probe = "<script>const shown = () => [...document.querySelectorAll('aside')].filter(a => a.checkVisibility());
        const before = shown().length; [...document.querySelectorAll('.cells a')].pop().click();
        document.body.textContent = [document.querySelectorAll('.cells > *').length, before, shown().length, shown()[0].querySelector('pre').innerText].join(';');</script>";
    desk.write("probe.html", page.replace("Content-Security-Policy", "none") + probe);
    desk.browse("probe.html", "").says("20000;0;1;- 1 | &lt;b&gt;199\n+ 1 | 98");
}

#[test]
fn annotations_are_spread_over_the_runs_and_class_names_survive_jenkins() {
    let desk = Desk::new();
    (0..12).for_each(|number| _ = desk.pair(&format!("t/{number}"), "", "3"));
    desk.script("a.x", "true").script("b.x", "true");
    let ran = desk.judge_with(&[("GITHUB_ACTIONS", "true")], "run t a.x b.x --junit r.xml");
    assert_eq!(
        ["::error file=a.x", "::error file=b.x"].map(|start| ran.stdout.matches(start).count()),
        [5, 5]
    );
    assert!(desk.read("r.xml").contains("classname=\"t.a_x\""));
}
