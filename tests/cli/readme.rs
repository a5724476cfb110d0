//! Runs the commands of the README in order, and holds their output to the lines that it shows.

use crate::support::{Desk, REPOSITORY, Ran, needs};

const SOLUTION: &str = "#include <algorithm>
#include <iostream>

int main() {
    int n;
    SUM sum = 0, best = 0;
    std::cin >> n;
    for (int a; n-- && std::cin >> a;) {
        sum = std::max<SUM>(sum + a, 0);
        best = std::max(best, sum);
    }
    std::cout << best << '\\n';
}
";

/// The files that the README's examples speak of.
fn stage() -> Desk {
    let desk = Desk::new();
    let large =
        (1..=200_000).map(|place: i64| place * place * 7919 % 2_000_000_001 - 1_000_000_000);
    let cases = [
        ("sample/1", vec![2, -5, 3, 4]),
        ("sample/2", vec![-1]),
        ("secret/large", large.collect()),
    ];
    for (name, numbers) in cases {
        let (mut sum, mut best) = (0, 0);
        for number in &numbers {
            sum = 0.max(sum + number);
            best = best.max(sum);
        }
        let line = numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(" ");
        let input = format!("{}\n{line}\n", numbers.len());
        desk.pair(&format!("segment/{name}"), input, format!("{best}\n"));
    }
    let [right, wrong] = ["long long", "int"].map(|kind| SOLUTION.replace("SUM", kind));
    desk.write("segment/submissions/accepted/linear.cpp", &right).write("sol.cpp", &wrong);
    let sent = |name| format!("{name}_assignsubmission_file/segment.cpp");
    desk.zip("download.zip", &[(&sent("student1_101"), &right), (&sent("student2_102"), &wrong)]);
    desk
}

/// Whether `line` is `shown`, in which `…` stands for any text. Columns may differ in width.
fn is_like(line: &str, shown: &str) -> bool {
    let [line, shown] =
        [line, shown].map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    let pieces: Vec<_> = shown.split('…').map(regex_lite::escape).collect();
    regex_lite::Regex::new(&format!("^{}$", pieces.join(".*"))).unwrap().is_match(&line)
}

#[test]
fn the_commands_of_the_readme_work_as_written() {
    needs!("g++", "python3");
    let (desk, readme) =
        (stage(), std::fs::read_to_string(format!("{REPOSITORY}/README.md")).unwrap());
    let (mut output, mut commands) = (Vec::new(), 0);
    for block in readme.split("```").skip(1).step_by(2) {
        let (kind, lines) = block.split_once('\n').unwrap();
        // The crate's own documentation has one example as a test, and `tests/python` the other.
        for line in lines.lines().filter(|_| !["rust", "python"].contains(&kind)) {
            match line.strip_prefix(if kind == "sh" { "" } else { "$ " }) {
                // `.ci/run` runs these, one of them to get here.
                Some(command) if command.starts_with("cargo ") => {}
                Some(command) => {
                    let ran = Ran::of(&mut desk.command(command));
                    assert!(matches!(ran.status, Some(0 | 1)), "{command}:\n{}", ran.all());
                    output = ran.stdout.lines().rev().map(str::to_owned).collect();
                    commands += 1;
                }
                None if line == "…" => {}
                None => {
                    let rest: Vec<_> = output.iter().rev().cloned().collect();
                    let is_shown =
                        std::iter::from_fn(|| output.pop()).any(|own| is_like(&own, line));
                    assert!(is_shown, "no `{line}` in:\n{}", rest.join("\n"));
                }
            }
        }
    }
    assert!(commands >= 9, "{commands}");
    desk.judge("run triangles tetris").exits(0);
}

/// The commands and flags that any page shows in a code block or as code.
#[test]
fn every_command_of_the_manual_is_understood() {
    let desk = Desk::new();
    let command = regex_lite::Regex::new(r"(?m)(?:^(?:\$ )?|`)judge ([a-z]+)([^`\n#|]*)").unwrap();
    let pages =
        std::fs::read_dir(format!("{REPOSITORY}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let (mut helps, mut flags) = (std::collections::HashMap::new(), 0);
    for page in pages
        .chain([format!("{REPOSITORY}/README.md").into()])
        .filter(|page| page.extension().unwrap() == "md")
    {
        let text = std::fs::read_to_string(&page).unwrap();
        let code = text.split("```").enumerate().flat_map(|(place, part)| {
            // Outside a block, only what stands between backquotes.
            command
                .captures_iter(part)
                .filter(move |found| place % 2 == 1 || found[0].starts_with('`'))
        });
        for found in code {
            let help = helps
                .entry(found[1].to_owned())
                .or_insert_with(|| desk.judge(&format!("{} --help", &found[1])).exits(0).stdout);
            for flag in
                found[2].split([' ', '=']).filter(|word| word.starts_with("--") && word.len() > 2)
            {
                assert!(
                    help.split([' ', '\n', '.']).any(|word| word == flag),
                    "{}: {}",
                    page.display(),
                    &found[0]
                );
                flags += 1;
            }
        }
    }
    assert!(flags > 30, "{flags}");
}
