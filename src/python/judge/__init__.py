"""Judges programs in a sandbox, through a `judge batch` that stays open.

with Judge() as judge:
    result = judge.run("print(input())", cases=[("1\\n", "1\\n")])
"""

from judge._client import Judge
from judge._process import JudgeError
from judge._result import Case, Result
from judge.reward import compute_score

__all__ = ["Case", "Judge", "JudgeError", "Result", "compute_score"]
