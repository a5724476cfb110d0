//! TopCoder's classes, and DWITE's and USACO's named files.

use crate::support::{Desk, has, needs};

#[test]
fn drivers_cover_every_type_in_each_language() {
    let desk = Desk::new();
    let parameters = "int a, long b, double c, String d, int[] e, long[] f, double[] g, String[] h";
    desk.write("p/problem.toml", format!("signature = 'String[] All.types({parameters})'"));
    desk.pair(
        "p/testdata/1",
        "1 5000000000\n0.5\ntwo words\n2\n7 8\n1 6000000000\n0\n3\nx y\n\nz\n",
        "4\ntwo words\nx y\nz\n11000000012",
    );
    let sources = [
        ("g++", "a.cpp", "#include <cstdio>\n#include <string>\n#include <vector>\nusing namespace std;\nint read, text;
            class All { public: vector<string> types(int a, long long b, double c, string d, vector<int> e, vector<long long> f, vector<double> g, vector<string> h) {
            puts(\"debug: int main()\"); return {d, h[0], h[1] + h[2], to_string(a + b + int(c * 6) + e[1] + f[0] + g.size())}; } };".to_owned()),
        ("javac", "a.java", format!("public class All {{ public String[] types({parameters}) {{ System.out.println(\"debug\");
            return new String[] {{d, h[0], h[1] + h[2], \"\" + (a + b + (int) (c * 6) + e[1] + f[0] + g.length)}}; }} }}")),
        ("python3", "a.py", "class All:\n  def types(self, a, b, c, d, e, f, g, h):\n    print('debug')  # no input()\n    return d, h[0], h[1] + h[2], str(a + b + int(c * 6) + e[1] + f[0] + len(g))".to_owned()),
    ];
    for (_, name, source) in sources.iter().filter(|(tool, ..)| has(&[tool])) {
        desk.write(name, source).run(&format!("p {name}")).exits(0);
    }
}

#[test]
fn class_style_and_ordinary_programs_mix_and_get_canonical_input() {
    needs!("g++", "python3");
    let desk = Desk::new();
    desk.pair("t/1", "{\"1\", \"1a1\"}", "3");
    desk.write(
        "class.py",
        "class TrianglesBoard:\n  def maxScore(self, board): return 3 * (board == ('1', '1A1'))",
    );
    desk.write(
        "both.py",
        "import sys\nclass TrianglesBoard: pass\nprint(3 * (sys.stdin.read() == '2\\n1\\n1A1\\n'))",
    );
    desk.write("misnamed.cpp", "class TrianglesBoard { public: int best() { return 3; } };");
    desk.run("triangles --testdata t class.py both.py misnamed.cpp").runs_are("AC AC CE");
}

#[test]
fn named_files_replace_the_standard_streams() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.pair("t/2", "2 2\n", "4\n");
    let open = r#"freopen("DATA5.txt", "r", stdin); puts("noise"); fflush(stdout); freopen("OUT5.txt", "a", stdout);"#;
    desk.c("files.c", &format!("{open} {}", crate::support::SUM_C))
        .c("streams.c", crate::support::SUM_C);
    let named = "--input-file DATA5.txt --output-file OUT5.txt";
    desk.run(&format!("t files.c streams.c {named}"))
        .runs_are("AC WA")
        .says("did not write OUT5.txt");
    desk.write("add.sh", "read a b < DATA5.txt; echo $((a + b)) > OUT5.txt")
        .run(&format!("t -c 'sh add.sh' {named}"))
        .exits(0);
    assert!(!desk.path("OUT5.txt").exists());
    desk.script("cheat", &format!("ln -s {:?} OUT5.txt", desk.path("t/1.out")))
        .run(&format!("t -c ./cheat {named}"))
        .cases_are("WA WA");
}

#[test]
fn leftovers_of_local_testing_do_not_hide_a_class() {
    needs!("g++", "python3");
    let desk = Desk::new();
    desk.pair("t/1", "{\"1\"}", "1");
    desk.write("a.py", "from sys import stdin\nclass TrianglesBoard:\n  def maxScore(self, board): return len(['no stdin'])");
    desk.write("a.cpp", "struct TrianglesBoard { template <class T> int maxScore(T) { return 1; } };\n#ifndef ONLINE_JUDGE\nint main() {}\n#endif");
    desk.run("triangles --testdata t a.py a.cpp").exits(0);
}

#[test]
fn a_flag_for_one_file_leaves_the_problems_other_file_optional() {
    needs!("gcc");
    let source = "problems/tetris/submissions/accepted/dwite_files_inside_board.c";
    Desk::with_bundled_problems()
        .run(&format!("testdata/tetris/sample {source} --input-file DATA5.txt"))
        .exits(0);
}

#[test]
fn a_plug_ins_test_main_does_not_hide_a_class() {
    needs!("g++", "javac", "python3");
    let desk = Desk::new();
    desk.pair("t/1", "{\"1\"}", "1");
    let cpp = "#include <iostream>\nstruct TrianglesBoard { template <class T> int maxScore(T) { return 1; } };\n";
    desk.write(
        "plain.cpp",
        format!("{cpp}int main() {{ std::cout << TrianglesBoard().maxScore(0) << \" passed\"; }}"),
    );
    desk.write("cut.cpp", format!("{cpp}// BEGIN CUT HERE\n#include \"tester.h\"\nint main() {{ std::cin.get(); }}\n// END CUT HERE"));
    desk.write(
        "reads.cpp",
        format!("{cpp}int main() {{ int rows; std::cin >> rows; std::cout << rows + 1; }}"),
    );
    desk.write(
        "a.java",
        "public class TrianglesBoard { public int maxScore(String[] board) { return 1; }
        public static void main(String[] unused) { System.out.println(\"passed\"); } }",
    );
    desk.write("a.py", "class TrianglesBoard:\n  def maxScore(self, board): return 1\n# CUT begin\nopen('a.sample')\n# CUT end");
    desk.run("triangles --testdata t plain.cpp cut.cpp reads.cpp a.java a.py")
        .runs_are("AC AC WA AC AC");
}
