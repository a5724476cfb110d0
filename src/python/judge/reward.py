"""A reward for training, in the form that verl calls."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

from judge._client import Judge

# All threads share it, and each process gets its own.
JUDGE = Judge()


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str | Mapping[str, Any],
    extra_info: object = None,
    *,
    continuous: bool = False,
    judge: Judge | None = None,
    **_: object,
) -> float:
    """1 if the reply's program passes all of `ground_truth`, and otherwise 0.

    The truth is APPS's `input_output`. With `continuous`, the reward is the share of
    the cases that pass. A truth that cannot be read is logged, and gives 0.
    """
    record = {"response": solution_str, "input_output": ground_truth}
    (result,) = (judge or JUDGE).run_many([{**record, "fail_fast": not continuous}])
    if result.verdict == "JE":
        logging.getLogger("judge").warning("%s: %s", data_source, result.message)
        return 0.0
    return result.passed / result.total if continuous else float(result.verdict == "AC")
