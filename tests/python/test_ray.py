"""A real cluster of two nodes on loopback, which loses a worker on the way."""

import json
import os
import signal
import tempfile
from pathlib import Path

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# Otherwise Ray looks for the machine's outward address, and listens there.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

import pytest
import ray
from judge import Judge
from judge.ray import JudgeBatch
from ray.cluster_utils import Cluster

SOURCES = [
    "print(sum(map(int, input().split())))",
    "print(3)",
    "print(1 // 0)",
    "print(",
]


@pytest.fixture
def cluster(monkeypatch):
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        # Ray keeps its address and its token in these.
        monkeypatch.setenv("RAY_TMPDIR", folder)
        monkeypatch.setenv("HOME", folder)
        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1"}
        node["object_store_memory"] = 100 << 20
        own = Cluster()
        try:
            own.add_node(**node, include_dashboard=False)
            own.add_node(**node)
            ray.init(address=own.address, log_to_driver=False)
            yield own
        finally:
            ray.shutdown()
            own.shutdown()


def test_each_record_gets_one_result_though_a_worker_is_killed(cluster, tmp_path):
    class Mortal(JudgeBatch):
        def __call__(self, batch):
            results = super().__call__(batch)
            (tmp_path / f"node-{ray.get_runtime_context().get_node_id()}").touch()
            if 200 in batch["id"] and not (tmp_path / "killed").exists():
                (tmp_path / "killed").write_text(str(self.judge._options["jobs"]))
                os.kill(os.getpid(), signal.SIGKILL)
            return results

    cases = [{"input": "1 2\n", "answer": "3\n"}, {"input": "2 2\n", "answer": "4\n"}]
    records = [
        {"id": number, "source": f"{SOURCES[number % 4]}\n# {number}", "cases": cases}
        for number in range(400)
    ]
    ray.data.DataContext.get_current().wait_for_min_actors_s = 600
    rows = ray.data.from_items(records, override_num_blocks=20).map_batches(
        Mortal, batch_size=20, num_cpus=1, compute=ray.data.ActorPoolStrategy(size=2)
    )
    rows = sorted(rows.take_all(), key=lambda row: row["id"])

    with Judge() as judge:
        alone = list(judge.run_many(records))
    assert {result.verdict for result in alone} == {"AC", "WA", "RTE", "CE"}
    keys = ("id", "verdict", "passed", "total", "message")
    assert [[row[key] for key in keys] for row in rows] == [
        [result.get(key, "") for key in keys] for result in alone
    ]
    assert [case["verdict"] for case in json.loads(rows[1]["cases"])] == ["AC", "WA"]
    assert Path(tmp_path / "killed").read_text() == "1"
    assert len(list(tmp_path.glob("node-*"))) == 2
