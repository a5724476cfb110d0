use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::Live;
use crate::support::{Desk, SUM_PY, needs};

const EXTENSION: &str =
    "Host: localhost:1\r\nOrigin: chrome-extension://abc\r\nContent-Type: application/json\r\n";

fn listen(desk: &Desk, flags: &str) -> (Live, u16) {
    let mut live = Live::start(desk.command(&format!("judge add --listen --port 0 {flags}")));
    live.until("Listening on 127.0.0.1:");
    let port = live.until(".").trim_end_matches('.').parse().unwrap();
    (live, port)
}

/// The reply's status.
fn send(port: u16, request: &str) -> u16 {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let mut start = [0; 12];
    stream.read_exact(&mut start).unwrap();
    String::from_utf8_lossy(&start[9..]).parse().unwrap()
}

fn post(port: u16, headers: &str, body: &Value) -> u16 {
    let body = body.to_string();
    send(port, &format!("POST / HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len()))
}

fn problem(name: &str, size: usize) -> Value {
    json!({
        "name": name, "group": "Round 1", "url": format!("https://example.org/{name}"),
        "memoryLimit": 128, "timeLimit": 1500, "testType": "single",
        "tests": [{"input": "1 2\n", "output": "3\n"}, {"input": "2 2", "output": "4"}],
        "input": {"type": "stdin"}, "output": {"type": "stdout"}, "batch": {"id": "b", "size": size},
    })
}

#[test]
fn a_contest_becomes_folders_that_can_be_judged() {
    needs!("python3");
    let desk = Desk::new();
    desk.write(".config/judge/template.py", SUM_PY);
    let (mut live, port) = listen(&desk, "round --once");
    let (mut filed, mut interactive) = (problem("B - Files", 3), problem("Guess the Number", 3));
    filed["input"] = json!({"type": "file", "fileName": "b.in"});
    filed["output"] = json!({"type": "file", "fileName": "b.out"});
    interactive["interactive"] = true.into();
    for body in [problem("A. Sum", 3), filed, interactive] {
        assert_eq!(post(port, EXTENSION, &body), 200);
    }
    live.until("it is interactive");
    live.until("judge run --watch round/A/sol.py");
    assert_eq!(live.status(), Some(0));

    let run = desk.run("round/A/sol.py").cases_are("AC AC").json()["runs"][0].clone();
    assert_eq!(
        [&run["time_limit_ms"], &run["memory_limit_kib"]],
        [&json!(1500.0), &json!(128 << 10)]
    );
    desk.write(
        "round/B/sol.py",
        "open('b.out', 'w').write(str(sum(map(int, open('b.in').read().split()))))",
    );
    desk.run("round/B/sol.py").cases_are("AC AC");
    desk.judge("run round/guess-the-number/sol.py").exits(2).says("no test cases");
}

#[test]
fn a_download_that_is_run_by_hand_uses_streams_and_a_lack_of_samples_is_said() {
    let desk = Desk::new();
    let (mut live, port) = listen(&desk, "--once");
    let (mut by_hand, mut bare) = (problem("A: Leap", 2), problem("B: Scan", 2));
    by_hand["input"] = json!({"type": "regex", "pattern": "leap_.*input[.]txt"});
    by_hand["output"] = json!({"type": "file", "fileName": "leap_output.txt"});
    bare["tests"] = json!([]);
    assert_eq!([by_hand, bare].map(|body| post(port, EXTENSION, &body)), [200, 200]);
    live.until("B: no sample came with it");
    desk.run("A -c 'echo 3'").cases_are("AC WA");
    desk.shell("echo 1 | $JUDGE add B").exits(0).says("Added B/tests/1.in");
}

#[test]
fn sending_again_replaces_nothing() {
    let desk = Desk::new();
    desk.write("start.cpp", "// start\n");
    let (mut live, port) = listen(&desk, "--template start.cpp");
    post(port, EXTENSION, &problem("A. Sum", 1));
    desk.write("A/sol.cpp", "// mine\n").write("A/tests/sample-1.out", "mended\n");
    let before = desk.snapshot("A");
    post(port, EXTENSION, &problem("A. Sum", 1));
    post(port, EXTENSION, &problem("A. Another Round", 1));
    assert_eq!(desk.snapshot("A"), before);
    assert_eq!(desk.read("a-another-round/sol.cpp"), "// start\n");
    assert_eq!(live.interrupt(), Some(130));
}

#[test]
fn names_are_text_and_never_paths() {
    let desk = Desk::new();
    let (mut live, port) = listen(&desk, "in/here --once");
    let mut body = problem("../../up\"\nchecker = 'x'\x1b[2J", 1);
    body["input"] = json!({"type": "file", "fileName": "../../x"});
    body["timeLimit"] = (-1).into();
    assert_eq!(post(port, EXTENSION, &body), 200);
    assert!(!live.until("no plain file").contains('\x1b'));
    assert_eq!(live.status(), Some(0));
    let folder = desk.path("in/here/up-checker-x-2j");
    assert!(
        desk.snapshot("")
            .iter()
            .all(|(path, _)| path.starts_with(&folder) || folder.starts_with(path))
    );
    desk.run("in/here/up-checker-x-2j -c 'echo 3'").cases_are("AC WA");
}

#[test]
fn what_is_not_the_extension_is_refused_and_listening_goes_on() {
    let desk = Desk::new();
    let (mut live, port) = listen(&desk, "--once");
    let _silent = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let body = problem("A. Sum", 1);
    for (headers, status) in [
        ("Origin: https://example.org\r\n", 403),
        ("Origin: http://localhost:8000\r\n", 403),
        ("Origin: null\r\n", 403),
        ("Host: localhost.example.org:80\r\n", 403),
        ("Content-Type: text/plain\r\n", 415),
    ] {
        assert_eq!(post(port, headers, &body), status, "{headers}");
    }
    assert_eq!(post(port, EXTENSION, &json!({"name": "A"})), 400);
    assert_eq!(send(port, "GET / HTTP/1.1\r\n\r\n"), 405);
    assert_eq!(send(port, "POST / HTTP/1.1\r\nContent-Length: 33554433\r\n\r\n"), 413);
    assert_eq!(send(port, "POST / HTTP/1.1\r\n\r\n"), 411);
    assert_eq!(send(port, "\0\0\0\r\n\r\n"), 400);
    live.until("it comes from a web page");
    assert_eq!(desk.snapshot(""), []);
    desk.judge(&format!("add --listen --port {port}")).exits(2).says("cannot listen on port");

    assert_eq!(post(port, "Host: [::1]:1\r\nOrigin: moz-extension://abc\r\n", &body), 200);
    assert_eq!(live.status(), Some(0));
}
