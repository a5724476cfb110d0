"""Judging with Ray Data: `dataset.map_batches(JudgeBatch, ...)`."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from typing import Any

from judge._client import Judge

ID_COLUMNS = ("id", "question_id", "task_id", "problem_id")


def assigned_cores() -> int | None:
    """Ray does not hold a worker to its share of the machine."""
    ray = sys.modules.get("ray")
    if ray is None or not ray.is_initialized():
        return None
    context = ray.get_runtime_context()
    if context.get_actor_id() is None and context.get_task_id() is None:
        return None
    return max(1, int(context.get_assigned_resources().get("CPU", 1)))


class JudgeBatch:
    """Turns a batch of records into a batch of results, with one judge for each worker.

    A result has the columns in `keep`, and `sample`, `verdict`, `passed`, `total`,
    `message` and `cases`, the last as JSON. The options are those of `Judge`; `jobs`
    is the worker's `num_cpus` unless it is given.
    """

    def __init__(self, keep: Sequence[str] = ID_COLUMNS, **options: Any) -> None:
        self.keep = keep
        self.judge = Judge(**{"jobs": assigned_cores(), **options})

    def __call__(self, batch: Any) -> dict[str, list[Any]]:
        columns = batch.to_pydict() if hasattr(batch, "to_pydict") else batch
        names = list(columns.keys())
        rows = [dict(zip(names, row)) for row in zip(*(columns[key] for key in names))]
        groups = zip(rows, self.judge.run_groups(rows))
        results = [(row, result) for row, own in groups for result in own]
        kept = (name for name in self.keep if name in names)
        return {
            **{name: [row[name] for row, _ in results] for name in kept},
            # No column has gaps, so that each batch has the same types.
            "sample": [result.get("sample", 0) for _, result in results],
            "verdict": [result.verdict for _, result in results],
            "passed": [result.passed for _, result in results],
            "total": [result.total for _, result in results],
            "message": [result.message or "" for _, result in results],
            "cases": [json.dumps(result["cases"]) for _, result in results],
        }
