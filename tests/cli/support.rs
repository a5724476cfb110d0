//! A temporary directory to run judge in, and ways to ask about what it did.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub(crate) const JUDGE: &str = env!("CARGO_BIN_EXE_judge");
pub(crate) const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// Prints the sum of two numbers.
pub(crate) const SUM_C: &str = r#"int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b);"#;
pub(crate) const SUM_PY: &str = "print(sum(map(int, input().split())))\n";

/// Whether every tool is installed. A missing one skips the test, except in CI.
pub(crate) fn has(tools: &[&str]) -> bool {
    let Some(missing) = tools.iter().find(|tool| which::which(tool).is_err()) else { return true };
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{missing} must be installed in CI");
    note_skip(&format!("{missing} is not installed"));
    false
}

pub(crate) fn note_skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // Not `eprintln!`, whose text the harness hides.
    let _ = writeln!(std::io::stderr(), "skipped {test}: {reason}");
}

macro_rules! needs {
    ($($tool:expr),*) => {
        if !$crate::support::has(&[$($tool),*]) {
            return;
        }
    };
}
pub(crate) use needs;

pub(crate) struct Desk(tempfile::TempDir);

impl Desk {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With one case, `t/1`, for a program that adds two numbers.
    pub(crate) fn with_sum() -> Self {
        let desk = Self::new();
        desk.pair("t/1", "1 2\n", "3\n");
        desk
    }

    pub(crate) fn with_bundled_problems() -> Self {
        let desk = Self::new();
        desk.judge("init").exits(0);
        desk
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub(crate) fn script(&self, name: &str, body: &str) -> &Self {
        // Written by a child, so that no other test's fork can hold it open while it is run.
        self.write(&format!("{name}.text"), format!("#!/bin/sh\n{body}\n"));
        assert!(
            Command::new("cp")
                .arg(self.path(&format!("{name}.text")))
                .arg(self.path(name))
                .status()
                .unwrap()
                .success()
        );
        self.remove(&format!("{name}.text"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub(crate) fn pair(
        &self,
        name: &str,
        input: impl AsRef<[u8]>,
        answer: impl AsRef<[u8]>,
    ) -> &Self {
        self.write(&format!("{name}.in"), input).write(&format!("{name}.out"), answer)
    }

    /// A C program with this body. It stops by itself after a minute.
    pub(crate) fn c(&self, name: &str, body: &str) -> &Self {
        let headers = "stdio stdlib string unistd errno fcntl signal time pthread sys/mman sys/stat sys/resource \
            sys/socket sys/syscall sys/time netinet/in";
        let includes: String =
            headers.split(' ').map(|header| format!("#include <{header}.h>\n")).collect();
        self.write(name, format!("#define _GNU_SOURCE\n{includes}int main(int argc, char **argv) {{ alarm(60);\n{body}\nreturn 0; }}\n"))
    }

    pub(crate) fn link(&self, name: &str, target: impl AsRef<Path>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }

    /// Names that end in `*` are stored as executable, without the star.
    pub(crate) fn zip(&self, name: &str, files: &[(&str, &str)]) -> &Self {
        let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (path, content) in files {
            let mode = if path.ends_with('*') { 0o755 } else { 0o644 };
            let options = zip::write::SimpleFileOptions::default().unix_permissions(mode);
            writer.start_file(path.trim_end_matches('*'), options).unwrap();
            writer.write_all(content.as_bytes()).unwrap();
        }
        self.write(name, writer.finish().unwrap().into_inner())
    }

    /// Some columns of each row of a CSV file.
    pub(crate) fn columns(&self, name: &str, wanted: &[&str]) -> Vec<String> {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        let rows = reader.deserialize::<std::collections::HashMap<String, String>>();
        rows.map(|row| {
            let row = row.unwrap();
            wanted.iter().map(|column| row[*column].as_str()).collect::<Vec<_>>().join(" ")
        })
        .collect()
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn remove(&self, name: &str) -> &Self {
        fs::remove_dir_all(self.path(name)).or_else(|_| fs::remove_file(self.path(name))).unwrap();
        self
    }

    /// Every path below `name`, with the content of each file.
    pub(crate) fn snapshot(&self, name: &str) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let entries = walkdir::WalkDir::new(self.path(name)).min_depth(1).into_iter();
        let mut all: Vec<_> = entries
            .map(|entry| entry.unwrap().into_path())
            .map(|path| (path.clone(), fs::read(path).ok()))
            .collect();
        all.sort();
        all
    }

    /// A command line in which the word `judge` is the binary under test.
    pub(crate) fn command(&self, line: &str) -> Command {
        let words = shell_words::split(line).unwrap();
        let mut command = Command::new(if words[0] == "judge" { JUDGE } else { &words[0] });
        command
            .args(&words[1..])
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .env("JUDGE", JUDGE);
        command
            .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
            .env("XDG_CONFIG_HOME", self.path(".config"));
        // Cargo puts its own folders in the first, where any build would change a library.
        for inherited in ["LD_LIBRARY_PATH", "GITHUB_ACTIONS", "NO_COLOR", "CLICOLOR_FORCE"] {
            command.env_remove(inherited);
        }
        command
    }

    pub(crate) fn judge(&self, arguments: &str) -> Ran {
        self.judge_with(&[], arguments)
    }

    pub(crate) fn judge_with(&self, environment: &[(&str, &str)], arguments: &str) -> Ran {
        Ran::of(self.command(&format!("judge {arguments}")).envs(environment.iter().copied()))
    }

    /// A shell script in which `$JUDGE` is the binary under test.
    pub(crate) fn shell(&self, script: &str) -> Ran {
        Ran::of(self.command("bash -c").arg(script))
    }

    /// The document that Chromium makes of a page.
    pub(crate) fn browse(&self, page: &str, flags: &str) -> Ran {
        let as_root = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
        let quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
        self.shell(&format!("chromium --headless {as_root} {quiet} {flags} --user-data-dir=\"$PWD/profile\" --dump-dom \"file://$PWD/{page}\" 2> /dev/null"))
    }

    /// `judge run`, with the JSON report on standard output.
    pub(crate) fn run(&self, arguments: &str) -> Ran {
        self.judge(&format!("run {arguments} --json -"))
    }
}

pub(crate) struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        Self::from(command.output().unwrap())
    }

    pub(crate) fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            !stderr.lines().any(|line| line.starts_with("thread '")),
            "judge panicked: {stderr}"
        );
        Self { status: output.status.code(), stdout, stderr }
    }

    pub(crate) fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.all());
        self
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(self.all().contains(text), "no `{text}` in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub(crate) fn omits(self, text: &str) -> Self {
        assert!(!self.all().contains(text), "`{text}` in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}", self.all()))
    }

    /// The first run's first case.
    pub(crate) fn case(&self) -> Value {
        self.json()["runs"][0]["cases"][0].clone()
    }

    /// One field of each case of the first run.
    pub(crate) fn of_cases(&self, field: &str) -> String {
        joined(&self.json()["runs"][0]["cases"], field)
    }

    #[track_caller]
    pub(crate) fn cases_are(self, verdicts: &str) -> Self {
        assert_eq!(self.of_cases("verdict"), verdicts, "{}", self.stderr);
        self
    }

    /// The first run's score.
    #[track_caller]
    pub(crate) fn scores(self, points: f64) -> Self {
        assert_eq!(self.json()["runs"][0]["score"].as_f64(), Some(points), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn runs_are(self, verdicts: &str) -> Self {
        assert_eq!(joined(&self.json()["runs"], "verdict"), verdicts, "{}", self.stderr);
        self
    }
}

pub(crate) fn joined(list: &Value, field: &str) -> String {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A report without what differs from one run to the next.
pub(crate) fn without_measurements(mut report: Value) -> Value {
    report["elapsed_ms"].take();
    for run in report["runs"].as_array_mut().unwrap() {
        for case in run["cases"].as_array_mut().unwrap() {
            for field in ["cpu_ms", "wall_ms", "memory_kib"] {
                case[field].take();
            }
        }
    }
    report
}
