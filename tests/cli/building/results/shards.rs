//! Shards merge only if they were built from the same code, wherever that lay.

use crate::support::{Desk, Ran, needs};

const FILES: [(&str, &str); 8] = [
    ("a.c", "#include <stdio.h>\n#include <k.h>\nint main() { printf(\"%d\", K + M + T); }"),
    ("lib/k.h", "#define NAME <m.h>\n#include NAME\n#include \"t.txt\"\n#define K 1\n"),
    ("lib/m.h", "#define M 1\n"),
    ("lib/t.txt", "#define T 1\n"),
    ("a.py", "import far, near\nprint(3)\n"),
    ("near.py", "\n"),
    ("path/far.py", "import farther\n"),
    ("path/farther.py", "\n"),
];

fn checkout() -> Desk {
    let desk = Desk::with_sum();
    FILES.iter().for_each(|(name, text)| _ = desk.write(name, text));
    desk
}

/// Judges the second shard in another checkout, in which `changed` has one more line.
fn merge(arguments: &str, changed: &str) -> Ran {
    let (first, second) = (checkout(), checkout());
    second.shell(&format!("echo >> {changed}")).exits(0);
    for (desk, shard) in [(&first, 1), (&second, 2)] {
        let line =
            format!("PYTHONPATH=$PWD/path $JUDGE run t {arguments} --shard {shard}/2 --json -");
        first.write(&format!("{shard}.json"), desk.shell(&line).exits(0).stdout);
    }
    first.judge("report 1.json 2.json")
}

#[test]
fn a_change_of_what_a_build_reads_makes_a_shard_foreign_and_no_other_does() {
    needs!("gcc", "python3");
    for (arguments, read, unread) in [
        ("a.c -I $PWD/lib", &["lib/k.h", "lib/m.h", "lib/t.txt"][..], "lib/shard.log"),
        ("a.py", &["path/farther.py"], "path/other.py"),
        ("-c 'python3 a.py'", &["a.py", "near.py"], "a.c"),
    ] {
        merge(arguments, unread).exits(0);
        for file in read {
            merge(arguments, file).exits(2).says("is not a shard of the same run");
        }
    }
}
