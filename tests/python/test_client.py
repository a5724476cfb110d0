"""The installed package, through its real binary."""

import concurrent.futures
import itertools
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from judge import Judge, JudgeError, compute_score

SUM = "print(sum(map(int, input().split())))"
CASES = [("1 2\n", "3\n"), ("2 2\n", "4\n")]


def guess(number):
    return {"id": number, "source": f"print({number})", "cases": CASES}


def passes(number):
    return int(number in (3, 4))


@pytest.fixture
def judge():
    with Judge(jobs=2) as own:
        yield own


def test_the_command_is_installed_too():
    command = [Path(sys.executable).with_name("judge"), "run", "triangles"]
    assert "Passed" in subprocess.check_output(command, text=True)


def test_a_result_is_a_dict_with_attributes(judge):
    result = judge.run("print(3)", language="python3", cases=CASES)
    assert (result.verdict, result.passed, result["total"]) == ("WA", 1, 2)
    assert [case.verdict for case in result.cases] == ["AC", "WA"]
    assert result.message == "case 2: line 1, column 1: expected 4, got 3"
    assert pickle.loads(pickle.dumps(result)).verdict == "WA"
    add = "def add(a, b): return a + b"
    assert judge.run(add, function="add", cases=[([1, 2], 3)]).verdict == "AC"
    assert judge.run("print('\ud83d')", cases=[(b"", "?")]).verdict == "AC"


def test_a_bad_record_is_a_result_and_a_bad_option_an_error(judge):
    results = list(judge.run_many([{"source": SUM}, {"source": SUM, "cases": CASES}]))
    assert [result.verdict for result in results] == ["JE", "AC"]
    assert results[0].message == "there are no `cases`, and no `problem`"
    with pytest.raises(JudgeError, match="--no-such-flag"):
        Judge(no_such_flag=True).run(SUM, cases=CASES)


def test_many_are_judged_lazily_and_in_order(judge):
    slow = {"id": "slow", "code_list": ["import time; time.sleep(1)", SUM]}
    records = itertools.chain([{**slow, "cases": CASES}], map(guess, itertools.count()))
    results = list(itertools.islice(judge.run_many(records), 12))
    assert [result.id for result in results] == ["slow", "slow", *range(10)]
    assert [result.passed for result in results] == [0, 2, *map(passes, range(10))]


def test_threads_share_one_process(judge):
    def passed(number):
        return judge.run(f"print({number})", cases=CASES).passed

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert list(pool.map(passed, range(60))) == list(map(passes, range(60)))
    assert judge._process.lines == 60


SHARED = Judge(jobs=1)


def passed_by(arguments):
    judge, number = arguments
    return next((judge or SHARED).run_many([guess(number)])).passed


@pytest.mark.filterwarnings("ignore:.*fork.*")
@pytest.mark.parametrize(("method", "judge"), [("fork", None), ("spawn", SHARED)])
def test_it_works_in_a_fork_and_from_a_pickle(method, judge):
    assert SHARED.run(SUM, cases=CASES).verdict == "AC"
    own = SHARED._process
    with multiprocessing.get_context(method).Pool(2) as pool:
        passed = pool.map(passed_by, [(judge, number) for number in range(8)])
    assert passed == list(map(passes, range(8)))
    assert SHARED.run(SUM, cases=CASES).verdict == "AC"
    assert SHARED._process is own


def test_it_recovers_when_its_process_is_killed(judge):
    killed = []

    def records():
        for number in range(200):
            if number in (50, 120):
                killed.append(judge._process.child)
                os.kill(killed[-1].pid, signal.SIGKILL)
            yield guess(number)

    results = [(result.id, result.passed) for result in judge.run_many(records())]
    assert results == [(number, passes(number)) for number in range(200)]
    assert judge._process.child not in killed


def test_closing_ends_the_process_and_a_later_use_starts_another(judge):
    judge.run(SUM, cases=CASES)
    child = judge._process.child
    judge.close()
    assert child.poll() == 0
    assert judge.run(SUM, cases=CASES).verdict == "AC"


def test_the_reward_is_as_verl_calls_it(caplog):
    truth = json.dumps({"inputs": ["1 2\n", "2 2\n"], "outputs": ["3\n", "4\n"]})
    reply = "<think>```python\nprint(0)\n```</think>\nSo:\n```python\n%s\n```"
    assert compute_score("apps", reply % SUM, truth, {"index": 0}) == 1.0
    assert compute_score("apps", reply % "print(3)", json.loads(truth)) == 0.0
    assert compute_score("apps", reply % "print(3)", truth, continuous=True) == 0.5
    assert compute_score("apps", "I do not know.", truth) == 0.0
    assert compute_score("apps", "", truth) == 0.0
    assert not caplog.text
    assert compute_score("apps", SUM, "{") == 0.0
    assert "not JSON" in caplog.text


def test_a_data_sets_rows_come_from_parquet(judge, tmp_path):
    import datasets

    tests = {"input": ["1 2\n"], "output": ["3\n"]}
    row = {"name": "sum", "source": 2, "public_tests": tests, "input_file": ""}
    row["time_limit"] = {"seconds": 1, "nanos": 0}
    rows = [{**row, "response": code} for code in (SUM, "print(0)")]
    datasets.Dataset.from_list(rows).to_parquet(tmp_path / "rows.parquet")
    table = datasets.Dataset.from_parquet(
        str(tmp_path / "rows.parquet"), cache_dir=str(tmp_path)
    )
    for rows in (table, table.with_format("numpy")):
        assert [result.verdict for result in judge.run_many(rows)] == ["AC", "WA"]


def test_numpy_is_imported_ahead_and_still_gives_each_run_its_own_chance(judge):
    source = "import numpy as np\nimport numpy.random\nprint(np.random.rand())"
    result = judge.run(source, cases=[("", "x")] * 20)
    assert len({case.message for case in result.cases}) == 20


def test_the_example_of_the_readme(capsys):
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    exec(readme.split("```python")[1].split("```")[0], {})  # noqa: S102
    assert capsys.readouterr().out == "AC\n"


def test_records_that_are_abandoned_or_unfit_hold_up_no_others():
    def record(number):
        return {"source": f"import time\ntime.sleep({number and 3})", "cases": CASES}

    with Judge(jobs=1) as own:
        results = own.run_many({**record(n), "id": n} for n in range(100))
        next(results)
        earlier = own._process
        results.close()
        assert earlier.child.wait(60) != 0
        right = {"source": SUM, "cases": CASES}
        results = own.run_many([right, {**right, "tags": {"dp"}}, right])
        assert [result.verdict for result in results] == ["AC", "JE", "AC"]
