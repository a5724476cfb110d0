//! A problem of each shape. `judge gen` makes its cases from a stated shape, `judge shrink` sees only
//! the cases, and `judge verify` holds the result against the stated shape.

use crate::support::{Desk, needs};

/// `body` is right unless `WRONG` is 1.
fn shrunk(shape: &str, body: &str) -> String {
    let desk = Desk::new();
    let recipe = |name, size, count| {
        format!("[[generate]]\nname = '{name}'\nsize = {size}\ncount = {count}\nseed = 1\n")
    };
    let recipes = recipe("large", 33, 6) + &recipe("small", 6, 8);
    desk.write(
        "p/problem.toml",
        format!("reference = '../right.c'\nshape = '''\n{shape}'''\n{recipes}"),
    );
    for (name, is_wrong) in [("right.c", 0), ("wrong.c", 1)] {
        let reading =
            "#define READ ({ long long v = 0; if (scanf(\"%lld\", &v) != 1) v = -1; v; })";
        desk.c(name, &format!("#define WRONG {is_wrong}\n{reading}\n{body}"));
    }
    desk.shell("\"$JUDGE\" gen p && cp -r p/testdata cases").exits(0);
    desk.judge(
        "shrink cases wrong.c --reference right.c --shrink-time 600 --save p/testdata/found",
    )
    .exits(1)
    .says("Failed on large-")
    .says("which was inferred");
    desk.judge("verify p").exits(0).says("15 inputs valid by the shape");
    desk.run("p --filter found wrong.c").runs_are("WA");
    desk.read("p/testdata/found.in")
}

#[track_caller]
fn shrinks_to(shape: &str, body: &str, lines: usize, bytes: usize) {
    needs!("gcc");
    let input = shrunk(shape, body);
    assert!(input.lines().count() <= lines && input.len() <= bytes, "{input}");
}

#[test]
fn a_sum_that_overflows_keeps_three_numbers() {
    let shape = "n\na[n]\nwhere\n1 <= n <= 2000\n1 <= a <= 10^9\n";
    let body = r#"long long n = READ, s = 0; while (n--) s += READ; printf("%lld\n", WRONG ? (int)s : s);"#;
    shrinks_to(shape, body, 2, 35);
}

#[test]
fn one_test_of_many_is_isolated() {
    let shape = "t\nt times:\n  n\n  a[n]\nwhere\n1 <= t, n <= 100\n-1000 <= a <= 1000\n";
    let body = r#"for (int t = READ; t--;) { int n = READ, best = WRONG ? 0 : -1000;
        while (n--) { int a = READ; if (a > best) best = a; } printf("%d\n", best); }"#;
    shrinks_to(shape, body, 3, 7);
}

#[test]
fn a_tree_stays_a_tree() {
    let shape = "n\nn-1 lines: u v\nwhere\n2 <= n <= 2000\n1 <= u, v <= n\n(u v) is a tree\n";
    let body = r#"static int d[2001]; int n = READ, most = 0;
        for (int i = 2; i < 2 * n; i++) { int v = READ; if (++d[v] > most) most = d[v]; }
        printf("%d\n", WRONG && most > 3 ? 3 : most);"#;
    shrinks_to(shape, body, 5, 18);
}

#[test]
fn a_graph_stays_connected_and_simple() {
    let shape = "n m\nm lines: u v w\nwhere\n2 <= n <= 200\n1 <= m <= 900\n0 <= u, v < n\n(u v) is connected and simple\n1 <= w <= 999\n";
    let body = r#"static int u[900], v[900], w[900], d[200]; int n = READ, m = READ;
        for (int i = 0; i < m; i++) u[i] = READ, v[i] = READ, w[i] = READ;
        for (int i = 1; i < n; i++) d[i] = 1e8;
        for (int r = WRONG ? 2 : n; r--;) for (int i = 0; i < m; i++) {
            if (d[u[i]] + w[i] < d[v[i]]) d[v[i]] = d[u[i]] + w[i];
            if (d[v[i]] + w[i] < d[u[i]]) d[u[i]] = d[v[i]] + w[i]; }
        for (int i = 0; i < n; i++) printf("%d\n", d[i]);"#;
    shrinks_to(shape, body, 5, 28);
}

#[test]
fn a_grid_is_cropped_around_its_only_start() {
    let shape = "n m\nn lines: s\nwhere\n1 <= n, m <= 99\ns is made of \".#S\"\n|s| = m\ns has one \"S\" in all\n";
    let body = r#"static char g[100][100]; int n = READ, m = READ, pairs = 0;
        for (int i = 0; i < n; i++) scanf("%s", g[i]);
        for (int i = 1; i < n; i++) for (int j = WRONG; j < m; j++) pairs += g[i][j] == '#' && g[i - 1][j] == '#';
        printf("%d\n", pairs);"#;
    shrinks_to(shape, body, 4, 10);
}

#[test]
fn a_permutation_is_renumbered() {
    let shape = "n\np[n]\nwhere\n1 <= n <= 2000\n1 <= p <= n\np is a permutation\n";
    let body = r#"static int p[2001]; int n = READ, cycles = 0; for (int i = 1; i <= n; i++) p[i] = READ;
        for (int i = 1; i <= n; i++) cycles += p[p[i]] == i || (!WRONG && p[p[p[i]]] != 0); printf("%d\n", cycles);"#;
    shrinks_to(shape, body, 2, 8);
}

#[test]
fn queries_keep_their_forms_and_their_ranges() {
    let shape = "n q\nq lines, each one of:\n  \"set\" p x\n  \"sum\" l r\nwhere\n1 <= n, q <= 500\n1 <= p <= n\n1 <= x <= 99\n1 <= l <= r <= n\n";
    let body = r#"static int a[501]; READ; char word[9];
        for (int q = READ; q--;) { scanf("%s", word); int l = READ, r = READ, sum = 0;
            if (word[1] == 'e') a[l] = WRONG * a[l] + r; else { while (l <= r) sum += a[l++]; printf("%d\n", sum); } }"#;
    shrinks_to(shape, body, 4, 28);
}

#[test]
fn a_sentinel_stays_after_reals() {
    let shape =
        "until \"0\":\n  n\n  n lines: x\nwhere\n1 <= n <= 50\nx has 2 decimals\n-99 <= x <= 99\n";
    let body = r#"for (int n; (n = READ) > 0;) { double x, sum = 0; while (n--) scanf("%lf", &x), sum += WRONG ? (int)x : x; printf("%.2f\n", sum); }"#;
    shrinks_to(shape, body, 3, 10);
}

#[test]
fn lines_to_the_end_lose_their_words() {
    let shape = "until the end: s\nwhere\ns is made of \"a-e\"\n1 <= |s| <= 300\n";
    let body = r#"for (char s[301]; scanf("%s", s) == 1;) puts(!WRONG && strstr(s, "abc") ? "yes" : "no");"#;
    shrinks_to(shape, body, 1, 4);
}
