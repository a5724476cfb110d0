use crate::support::{Desk, SUM_PY, needs};

#[test]
fn a_new_case_is_named_like_its_neighbours() {
    let table = [
        ("t/1.in t/1.out t/9.in t/9.out", "", "t/10.in t/10.out"),
        ("t/sample-01.in t/sample-01.ans", "", "t/sample-02.in t/sample-02.ans"),
        ("t/input00.txt t/output00.txt", "", "t/input01.txt t/output01.txt"),
        ("t/in/3.txt t/out/3.txt", "", "t/in/4.txt t/out/4.txt"),
        ("t/01 t/01.a", "", "t/02 t/02.a"),
        ("t/big.in t/big.ans", "", "t/1.in t/1.ans"),
        ("t/1.in t/1.out t/2.ans", "", "t/3.in t/3.out"),
        (
            "t/sample/1.in t/sample/1.out t/secret/5.in t/secret/5.out",
            "",
            "t/sample/2.in t/sample/2.out",
        ),
        ("t/1.in t/1.ans", "--name edge", "t/edge.in t/edge.ans"),
        ("t/input_1.txt t/output_1.txt", "--name edge", "t/input_edge.txt t/output_edge.txt"),
        (
            "t/input/input00.txt t/output/output00.txt",
            "--name big",
            "t/input/big.in t/output/big.out",
        ),
        ("t/1.dat t/1.ans", "--name big", "t/big.in t/big.ans"),
        ("t/1.in t/1.out t/2.expected", "", "t/3.in t/3.out"),
        ("t/1.in t/1.out t/2.OK t/3.res", "", "t/4.in t/4.out"),
        ("t/input1.txt t/output1.txt t/answer2.txt", "", "t/input3.txt t/output3.txt"),
        ("t/problem.toml", "", "t/testdata/1.in t/testdata/1.out"),
        ("", "", "t/1.in t/1.out"),
    ];
    for (present, flags, wanted) in table {
        let desk = Desk::new();
        desk.write("answer", "9\n");
        for name in present.split_whitespace() {
            desk.write(name, "");
        }
        desk.shell(&format!("printf '4 5' | $JUDGE add t --answer answer {flags}")).exits(0);
        let (input, answer) = wanted.split_once(' ').unwrap();
        assert!(desk.path(input).exists(), "{present}: {:?}", desk.snapshot("t"));
        assert_eq!([desk.read(input), desk.read(answer)], ["4 5\n", "9\n"]);
        assert!(desk.run("t -c 'echo 9'").of_cases("verdict").contains("AC"), "{present}");
    }
}

#[test]
fn a_reference_gives_the_answer_and_a_source_chooses_the_problem() {
    needs!("python3");
    let desk = Desk::new();
    desk.pair("A_1", "1 2\n", "3\n").pair("B_1", "1\n", "1\n").write("case", "4 5\n");
    desk.write("A.py", SUM_PY).write("C.py", SUM_PY).write("crash.py", "1 / 0\n");
    desk.judge("add A.py --input case --reference A.py").exits(0).says("Added A_2.in and A_2.out");
    assert_eq!(desk.read("A_2.out"), "9\n");
    desk.judge("add C.py --input case").exits(0).says("Added C_1.in, without an answer");

    let before = desk.snapshot("");
    desk.judge("add --input case").exits(2).says("several problems");
    desk.judge("add A.py --input case --reference crash.py").exits(2).says("ZeroDivisionError");
    assert_eq!(desk.snapshot(""), before);
}

#[test]
fn nothing_is_replaced_and_bad_requests_write_nothing() {
    let desk = Desk::with_sum();
    desk.write("case", "4 5\n").write("t/lone.ans", "1\n").write("t/old.expected", "1\n");
    desk.write("p/problem.yaml", "name: P\n")
        .write("p/data/secret/1.in", "1\n")
        .write("p/data/secret/1.ans", "1\n");
    let before = desk.snapshot("");
    for (arguments, complaint) in [
        ("t --input case --name 1", "nothing is replaced"),
        ("t --input case --name lone", "nothing is replaced"),
        ("t --input case --name old", "nothing is replaced"),
        ("t --input case --name ../up", "without a directory"),
        ("t --input case --name .quiet", "hidden"),
        ("t --input absent", "cannot read absent"),
        ("t --input case --answer absent", "cannot read absent"),
        ("t --input - --answer -", "not both"),
        ("t", "the input is empty"),
        ("triangles --input case", "writes nothing into"),
        ("p --input case", "is a package"),
    ] {
        desk.judge(&format!("add {arguments}")).exits(2).says(complaint);
    }
    assert_eq!(desk.snapshot(""), before);
}

#[test]
fn a_new_case_does_not_continue_a_generated_series() {
    needs!("python3");
    let desk = Desk::new();
    desk.judge("init --new sum").exits(0);
    desk.shell("echo 1 2 | $JUDGE add sum").exits(0).says("Added testdata/sum/sample/2.in");
}

#[test]
fn an_input_that_is_too_large_is_refused() {
    let desk = Desk::with_sum();
    std::fs::File::create(desk.path("huge")).unwrap().set_len(1100 << 20).unwrap();
    // Reading the file would take more than this.
    let ran = desk.shell("ulimit -d 524288; $JUDGE add t --input huge");
    ran.exits(2).says("huge: larger than");
    let ran = desk.shell("head -c 300000000 /dev/zero | $JUDGE add t");
    ran.exits(2).says("standard input: larger than the 256");
    assert_eq!(desk.snapshot("t").len(), 2);
}
