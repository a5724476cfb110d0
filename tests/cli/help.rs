//! `--help` groups the commands, and a command takes only the flags that change what it does.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::support::{Desk, needs};

/// The long flags in a help text's list.
fn flags_in(help: &str) -> BTreeSet<String> {
    let listed = Regex::new(r"(?m)^ {2,6}(?:-\w, )?(--[\w-]+)").unwrap();
    listed.captures_iter(help).map(|found| found[1].to_owned()).collect()
}

fn help_of(command: &str) -> String {
    Desk::new().judge(&format!("{command} --help")).exits(0).stdout
}

#[test]
fn every_command_is_under_one_heading() {
    let desk = Desk::new();
    let help = help_of("");
    let names = Regex::new(r"(?m)^  ([a-z]+)  ").unwrap();
    let listed: Vec<_> = names.captures_iter(&help).map(|found| found[1].to_owned()).collect();
    assert!(help.contains("Test a solution:\n  run ") && help.contains("Make a problem:\n  init "));
    assert!(help.lines().all(|line| line.len() <= 110), "{help}");
    desk.judge("man pages").exits(0);
    assert_eq!(desk.snapshot("pages").len(), listed.len() + 1, "{help}");
    for name in listed {
        desk.judge(&format!("help {name}")).exits(0).says(&format!("Usage: judge {name}"));
    }
}

/// A problem on which a flag must make a difference, if it is heeded at all.
#[derive(Clone, Copy)]
struct Witness {
    flag: &'static str,
    manifest: &'static str,
    /// The stored answer, and what the reference and the solution do.
    texts: [&'static str; 3],
    extension: &'static str,
    files: &'static [(&'static str, &'static str)],
}

/// Programs that print the limits, the input and the files that they were given. The reference
/// also agrees with the stored answer.
const TELLING: Witness = Witness {
    flag: "",
    manifest: "generator = 'gen.sh'\nreference = 'ref.sh'",
    texts: [
        "old",
        r#"read -r x; [[ $x == 1* ]] && echo old || printf %q, r "$x" * $(ulimit -t; ulimit -s; ulimit -f)"#,
        r#"read -r x; printf %q, "$x" * $(ulimit -t; ulimit -s; ulimit -f)"#,
    ],
    extension: "sh",
    files: &[],
};
const PYTHON: Witness =
    Witness { manifest: "generator = 'gen.sh'\nreference = 'ref.py'", extension: "py", ..TELLING };
const CHECKED: Witness = Witness {
    manifest: "generator = 'gen.sh'\nreference = 'ref.sh'\nchecker = 'no.sh'\nvalidator = 'yes.sh'",
    ..TELLING
};
const UNANSWERED: &[(&str, &str)] = &[("p/testdata/0.in", "5\n")];

const WITNESSES: &[Witness] = &[
    Witness { flag: "--solver tetris", manifest: "generator = 'gen.sh'", ..TELLING },
    Witness {
        flag: "--testdata other",
        manifest: "reference = 'ref.sh'",
        files: &[("other/9.in", "a b\n"), ("other/9.out", "c\n")],
        ..TELLING
    },
    Witness {
        flag: "--time-limit 100",
        texts: ["old", TELLING.texts[1], "(($(ulimit -t) < 100))"],
        ..TELLING
    },
    Witness { flag: "--memory-limit 3000", ..TELLING },
    Witness { flag: "--output-limit 100", ..TELLING },
    Witness { flag: "--compare exact", texts: ["a ", "echo a", "echo 'a  '"], ..TELLING },
    Witness { flag: "--tolerance 0.5", texts: ["1.1", "echo 1.2", "echo 1.3"], ..TELLING },
    Witness { flag: "--ignore-case", texts: ["ab", "echo AB", "echo Ab"], ..TELLING },
    Witness { flag: "--ignore-prompts", texts: ["", "input('a?')", "input('b?')"], ..PYTHON },
    Witness {
        flag: "--raw",
        texts: ["old", TELLING.texts[1], r"read -r x; [[ $x != *$'\r' ]]"],
        files: &[("p/testdata/1.in", "1\r\n"), ("p/gen.sh", r"printf '2\r\n'")],
        ..TELLING
    },
    Witness {
        flag: "--allow-missing",
        manifest: "",
        texts: ["a", "", "echo a"],
        files: UNANSWERED,
        ..TELLING
    },
    Witness {
        flag: "--no-answers",
        manifest: "generator = 'gen.sh'\nchecker = 'no.sh'",
        files: UNANSWERED,
        ..TELLING
    },
    Witness { flag: "--input-file in.txt", ..TELLING },
    Witness {
        flag: "--output-file out.txt",
        texts: ["a", "echo a", "echo b > out.txt"],
        ..TELLING
    },
    Witness { flag: "--checker p/yes.sh", ..TELLING },
    Witness { flag: "--interactor p/yes.sh", ..TELLING },
    Witness { flag: "--validator p/no.sh", ..TELLING },
    Witness { flag: "--protocol icpc", ..CHECKED },
    Witness { flag: "--checker-time-limit 100", ..CHECKED },
    Witness { flag: "--language python3", ..TELLING },
    Witness {
        flag: "--include lib",
        texts: ["", "import mine; print(1)", "import mine; print(2)"],
        files: &[("lib/mine.py", "")],
        ..PYTHON
    },
    Witness { flag: "--links-into other", files: &[("other/1.in", "1\n")], ..TELLING },
];

impl Witness {
    fn name(&self) -> &str {
        self.flag.split(' ').next().unwrap()
    }

    fn lay_out(&self, desk: &Desk) -> String {
        let [stored, reference, solution] = self.texts;
        let source = format!("p/submissions/accepted/sol.{}", self.extension);
        desk.write(&source, solution).write(&format!("p/ref.{}", self.extension), reference);
        desk.write("p/gen.sh", "echo 2").write("p/yes.sh", "exit 0");
        desk.write("p/no.sh", "ulimit -t >&2; exit 1");
        if self.name() == "--links-into" {
            desk.write("p/problem.yaml", "limits:\n  time_limit: 1");
            desk.write("p/data/secret/1.ans", stored);
            desk.link("p/data/secret/1.in", desk.path("other/1.in"));
        } else {
            let recipe =
                if self.manifest.contains("gen.sh") { "[[generate]]\nname = 'r'" } else { "" };
            desk.write("p/problem.toml", format!("{}\n{recipe}", self.manifest));
            desk.pair("p/testdata/1", "1\n", format!("{stored}\n"));
        }
        for (name, content) in self.files {
            desk.write(name, content);
        }
        source
    }

    /// The exit status, what was printed without measurements, and a hash of all files.
    fn outcome(&self, line: &str, flag: &str) -> (Option<i32>, String) {
        let desk = Desk::new();
        let source = self.lay_out(&desk);
        let input = if self.name() == "--links-into" { "other" } else { "p/testdata" };
        let line = line.replace("SOURCE", &source).replace("INPUT", &format!("{input}/1.in"));
        let ran = desk.judge(&format!("{line} {flag}"));
        let files = desk.snapshot("").into_iter().filter_map(|(_, content)| content);
        let all = format!("{}\n{}", ran.all(), blake3::hash(&Vec::from_iter(files.flatten())));
        let noise = r"(Rerun:|Repeat:|Shrink:|note: .*: \d).*|[\d.]+ (µs|ms|s|[KMG]iB)\b|\s";
        let all = all.replace(desk.path("").to_str().unwrap(), "");
        (ran.status, Regex::new(noise).unwrap().replace_all(&all, "").into_owned())
    }
}

/// Each of the problem's flags that a command lists changes what it does.
fn heeds_what_it_lists(line: &str) {
    needs!("bash", "python3");
    let listed = flags_in(&help_of(line.split(' ').next().unwrap()));
    let mut faults = Vec::new();
    for witness in WITNESSES.iter().filter(|witness| listed.contains(witness.name())) {
        let [without, with] = ["", witness.flag].map(|flag| witness.outcome(line, flag));
        if with == without {
            faults.push(format!("{} changes nothing: {with:?}", witness.flag));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_flag_of_a_problem_has_a_witness() {
    let help = help_of("run");
    let section = help.split_once("The problem:").unwrap().1;
    let end = Regex::new(r"(?m)^\S").unwrap().find(section).unwrap().start();
    let names = WITNESSES.iter().map(|witness| witness.name().to_owned());
    assert_eq!(flags_in(&section[..end]), names.collect());
}

#[test]
fn run_heeds_what_it_lists() {
    heeds_what_it_lists("run p SOURCE");
}

#[test]
fn try_heeds_what_it_lists() {
    heeds_what_it_lists("try SOURCE INPUT");
}

#[test]
fn stress_heeds_what_it_lists() {
    heeds_what_it_lists("stress p SOURCE --seed 1 --max-inputs 1");
}

#[test]
fn shrink_heeds_what_it_lists() {
    heeds_what_it_lists("shrink p SOURCE");
}

#[test]
fn gen_heeds_what_it_lists() {
    heeds_what_it_lists("gen p --force");
}

#[test]
fn verify_heeds_what_it_lists() {
    heeds_what_it_lists("verify p -v");
}

#[test]
fn a_flag_that_would_do_nothing_is_refused() {
    let desk = Desk::new();
    for line in ["gen p --allow-missing", "verify --language c", "try a.c --cold", "add --jobs 1"] {
        desk.judge(line).exits(2).says("unexpected argument");
    }
}

#[test]
fn a_shared_flag_is_described_as_each_command_heeds_it() {
    for command in ["try", "shrink", "stress"] {
        assert!(!help_of(command).contains("--feedback"), "{command}");
    }
    assert!(help_of("try").contains("at least 10"));
    assert!(help_of("gen").contains("Memory for the reference"));
}
