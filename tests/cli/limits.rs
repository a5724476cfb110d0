//! Time, memory, stack and output, and the verdicts that they give.

use crate::support::{Desk, SUM_C, has, needs};

/// C that uses this much CPU time, however busy the machine is.
pub(crate) fn burn(seconds: f64) -> String {
    // Most of it passes between the calls, which are slow to emulate.
    format!(
        "while (clock() < {seconds} * CLOCKS_PER_SEC) for (volatile int i = 0; i < 50000; i++) {{}}"
    )
}

#[test]
fn cpu_time_over_the_limit_is_a_timeout_even_with_the_right_answer() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c("narrow.c", &format!("{} {SUM_C}", burn(0.36))).c("far.c", &burn(30.0));
    desk.c("crashes_late.c", &format!("{} abort();", burn(0.36)));
    desk.run("t narrow.c far.c crashes_late.c -t 0.3").exits(1).runs_are("TLE TLE TLE");
}

#[test]
fn a_narrow_miss_is_run_again_alone() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c("once.c", &format!("if (mkdir(\"tried\", 0700) == 0) {{ {} }} {SUM_C}", burn(1.1)));
    desk.shell("gcc -w once.c -o once").exits(0);
    desk.run("t -c ./once -t 1 -j2").exits(0);
}

#[test]
fn sixteen_jobs_give_the_verdicts_of_one() {
    needs!("gcc");
    let desk = Desk::new();
    for number in 0..16 {
        desk.pair(&format!("t/{number}"), "1 2", "3");
    }
    desk.c("a.c", &format!("{} {SUM_C}", burn(0.6))).run("t a.c -t 1 -j16").exits(0);
}

#[test]
fn a_sleeper_is_said_to_be_idle_with_both_times() {
    let ran = Desk::with_sum()
        .run("t -c 'sleep 100' -t 0.2")
        .exits(1)
        .cases_are("TLE")
        .says("idle")
        .says("of wall time and");
    assert!(
        ran.case()["wall_ms"].as_f64() > Some(1000.0)
            && ran.case()["cpu_ms"].as_f64() < Some(200.0)
    );
}

#[test]
fn touching_too_much_memory_is_mle_in_every_language() {
    let desk = Desk::with_sum();
    let touch = "volatile char *p = (char *) malloc(512 << 20); for (int i = 0; i < 512 << 20; i += 4096) p[i] = 1; puts(\"3\");";
    desk.c("a.c", touch).c("a.cpp", touch).write("a.py", "data = b'x' * (512 << 20)\nprint(3)");
    desk.write(
        "a.rs",
        "fn main() { std::hint::black_box(vec![1_u8; 512 << 20]); println!(\"3\"); }",
    );
    desk.write("a.java", "class A { public static void main(String[] a) { System.out.println(new byte[512 << 20].length); } }");
    desk.write("a.js", "new Uint8Array(512 << 20).fill(1); console.log(3)");
    desk.write("heap.js", "const all = []; for (let i = 0; i < 64; i++) all.push(new Array(1 << 20).fill(i + 0.5)); console.log(3)");
    desk.write("absurd.cpp", "#include <vector>\nint main() { std::vector<char> v(1ULL << 50); volatile char *p = v.data(); return *p; }");
    desk.write("absurd.py", "bytearray(1 << 50)")
        .write("absurd.rs", "fn main() { std::hint::black_box(vec![1_u8; 1 << 50]); }");
    for (tool, sources) in [
        ("gcc", "a.c"),
        ("g++", "a.cpp absurd.cpp"),
        ("python3", "a.py absurd.py"),
        ("rustc", "a.rs absurd.rs"),
        ("javac", "a.java"),
        ("node", "a.js heap.js"),
    ] {
        if has(&[tool]) {
            let verdicts = vec!["MLE"; sources.split(' ').count()].join(" ");
            desk.run(&format!("t {sources} --memory-limit 64 -t 10")).runs_are(&verdicts);
        }
    }
}

#[test]
fn reported_memory_is_the_programs_own_peak() {
    needs!("gcc");
    let desk = Desk::new();
    // Judge holds this input in memory while the program runs.
    desk.pair("t/1", "x\r\n".repeat(10_000_000), "3").c("empty.c", "puts(\"3\");");
    desk.c("peak.c", "volatile char *p = malloc(40 << 20); for (int i = 0; i < 40 << 20; i += 4096) p[i] = 1; free((char *) p); puts(\"3\");");
    desk.c("untouched.c", "static volatile char big[1 << 30]; big[5] = 1; puts(\"3\");");
    // No peak reads below the launcher's own, which is most of an unoptimised judge's code.
    for (source, kib) in
        [("empty.c", 1..28_000), ("untouched.c", 1..28_000), ("peak.c", 40_960..50_000)]
    {
        let used = desk.run(&format!("t {source} --memory-limit 64")).exits(0).case()["memory_kib"]
            .as_u64()
            .unwrap();
        assert!(kib.contains(&used), "{source}: {used}");
    }
}

#[test]
fn java_can_use_nearly_all_of_a_small_limit() {
    needs!("javac");
    let desk = Desk::with_sum();
    let body = "byte[] big = new byte[56 << 20]; java.util.Arrays.fill(big, (byte) 3); String s = \"\";
        for (int i = 0; i < 3000000; i++) s = String.valueOf(i); System.out.println(big[s.length()]);";
    desk.write("a.java", format!("class A {{ public static void main(String[] a) {{ {body} }} }}"));
    desk.run("t a.java --memory-limit 64 -t 10").exits(0);
}

#[test]
fn threads_and_deep_recursion_are_allowed() {
    let desk = Desk::with_sum();
    desk.write("deep.cpp", "#include <cstdio>\n#include <thread>\nint down(int n) { volatile char pad[64] = {}; return n ? down(n - 1) + pad[0] : 3; }
        int main() { down(1000000); std::thread([] { std::printf(\"%d\", down(1000)); }).join(); }");
    desk.write("deep.java", "class A { static int down(int n) { return n == 0 ? 3 : down(n - 1); }
        public static void main(String[] a) { int r = down(1000000); new Thread(() -> System.out.println(r)).start(); } }");
    desk.write("deep.py", "import sys, threading\nsys.setrecursionlimit(2000000)\ndef down(n): return down(n - 1) if n else 3\nthreading.Thread(target=lambda: print(down(100000))).start()");
    desk.write("deep.js", "const down = n => n ? down(n - 1) : 3; console.log(down(1000000))");
    for (tool, source) in
        [("g++", "deep.cpp"), ("javac", "deep.java"), ("python3", "deep.py"), ("node", "deep.js")]
    {
        if has(&[tool]) {
            desk.run(&format!("t {source} -t 10")).exits(0);
        }
    }
}

#[test]
fn a_name_of_the_c_librarys_is_the_programs_to_use() {
    needs!("g++");
    let source = "extern \"C\" int puts(const char *); int pause = 1, send = 1, connect = 1, fsync = 0, malloc_trim = 0;
        int main() { puts(pause + send + connect + fsync + malloc_trim == 3 ? \"3\" : \"\"); }";
    Desk::with_sum().write("a.cpp", source).run("t a.cpp").exits(0);
}

#[test]
fn a_low_hard_stack_limit_clamps_with_one_warning() {
    needs!("gcc");
    let desk = Desk::with_sum();
    let ran =
        desk.c("a.c", SUM_C).c("b.c", SUM_C).shell("ulimit -s 8192; $JUDGE run t a.c b.c").exits(0);
    assert_eq!(ran.stderr.matches("the stack is clamped to 8 MiB").count(), 1);
}

#[test]
fn endless_output_is_ole_even_if_it_starts_right() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c("spaces.c", "puts(\"3\"); for (int i = 0; i < 50000000; i++) puts(\"       \");");
    desk.run("t spaces.c --output-limit 1").exits(1).cases_are("OLE");
    desk.run("t -c 'head -c 400000000 /dev/zero' -t 10").cases_are("OLE");
}

#[test]
fn standard_error_never_changes_a_verdict_and_its_end_is_kept() {
    needs!("gcc", "python3");
    let desk = Desk::with_sum();
    let noise = "for (int i = 0; i < 10000; i++) fprintf(stderr, \"%01000d\\n\", i); fputs(\"\\nlast words\", stderr);";
    desk.c("noisy.c", &format!("{noise} {SUM_C}")).run("t noisy.c --output-limit 1").exits(0);
    desk.c("status.c", &format!("{noise} {SUM_C} return 3;"))
        .run("t status.c")
        .cases_are("RTE")
        .says("exit status 3")
        .says("last words");
    desk.write("noisy.py", "import sys\nprint('\\nMemoryError', file=sys.stderr)\nprint(3)");
    desk.run("t noisy.py").exits(0);
    desk.c("null.c", "*(volatile int *) 0 = 1;").run("t null.c").cases_are("RTE").says("SIGSEGV");
}

#[test]
fn input_may_be_ignored_reopened_or_mapped() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.pair("t/2", format!("1 2\n{}", "9\n".repeat(5_000_000)), "3");
    desk.c("ignores.c", "puts(\"3\");")
        .c("reopens.c", &format!("if (!freopen(\"/dev/stdin\", \"r\", stdin)) return 1; {SUM_C}"));
    desk.c("maps.c", "struct stat s; fstat(0, &s); char *p = mmap(0, s.st_size, PROT_READ, MAP_PRIVATE, 0, 0); printf(\"%d\", p[0] + p[2] - 96);");
    desk.run("t ignores.c reopens.c maps.c").exits(0);
}

#[test]
fn garbage_is_not_held_against_java() {
    needs!("javac");
    let desk = Desk::with_sum();
    let body = "int[][] rows = new int[200][]; for (int i = 0; i < 4000; i++) rows[i % 200] = new int[100000]; System.out.println(3);";
    desk.write("a.java", format!("class A {{ public static void main(String[] a) {{ {body} }} }}"));
    desk.run("t a.java --memory-limit 512 -t 30").exits(0);
}

#[test]
fn node_loses_no_output_when_it_exits_at_once() {
    needs!("node");
    let desk = Desk::new();
    desk.pair("t/1", "", "abcdefg\n".repeat(1_000_000));
    desk.write("a.js", "console.log('abcdefg\\n'.repeat(1000000)); process.exit(0)")
        .run("t a.js -t 10")
        .exits(0);
}

#[test]
fn huge_numbers_arrays_and_limits_are_no_fault_of_the_program() {
    needs!("python3", "gcc");
    let desk = Desk::with_sum();
    desk.write("a.py", "print(str(3 * 10**5000)[0])")
        .c("a.c", "static volatile int a[600000000]; a[5] = 3; printf(\"%d\", a[5]);");
    desk.c("thread.c", "pthread_t t; if (!pthread_create(&t, 0, (void *(*)(void *)) puts, \"3\")) pthread_join(t, 0);");
    desk.run("t a.py a.c thread.c --memory-limit 1000000").exits(0);
}

#[test]
fn c_computes_the_same_on_every_processor() {
    needs!("gcc", "g++");
    let body = "char c; int sum = 0; for (int i = 0; i < 9 && (c = getchar()) != EOF; i++) sum++;
        volatile double third = 1.0 / 3; double x = third, y = third; printf(\"%d\", sum - 1 + (x * x - y * y != 0));";
    Desk::with_sum().c("a.c", body).c("a.cpp", body).run("t a.c a.cpp").exits(0);
}

#[cfg(not(confines))]
#[test]
fn the_states_and_times_that_ps_prints_on_macos_are_understood() {
    let desk = Desk::with_sum();
    let run = || {
        desk.shell(
            "PATH=$PWD/bin:$PATH $JUDGE run t -c \"sh -c 'sleep 3; echo 3'\" -t 0.2 --json -",
        )
    };
    desk.script("bin/ps", "echo 'R+   900   1:02.50'");
    assert_eq!(run().cases_are("TLE").case()["cpu_ms"].as_f64(), Some(62_500.0));
    desk.script("bin/ps", "echo 'U    900   0:00.01'");
    run().exits(0);
}
