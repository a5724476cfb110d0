"""`under_profile.py PROFILE COMMAND...` runs a command under a seccomp profile of Docker's.

The rules are those for a container without capabilities, which are the strictest.
"""

import importlib
import json
import os
import platform
import sys
from typing import Any

# Debian's python3-seccomp, which has no type stubs.
seccomp: Any = importlib.import_module("seccomp")

ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]


def version(text: str) -> list[int]:
    return [int(part) for part in text.split(".")[:2]]


def applies(rule: dict[str, Any]) -> bool:
    only, never = rule.get("includes", {}), rule.get("excludes", {})
    return (
        not only.get("caps")
        and ARCHITECTURE in only.get("arches", [ARCHITECTURE])
        and ARCHITECTURE not in never.get("arches", [])
        and version(platform.release()) >= version(only.get("minKernel", "0.0"))
    )


def action(name: str, error: int) -> int:
    known = {"SCMP_ACT_ALLOW": seccomp.ALLOW, "SCMP_ACT_ERRNO": seccomp.ERRNO(error)}
    return int(known[name])


def condition(test: dict[str, Any]) -> Any:
    operator = getattr(seccomp, test["op"].removeprefix("SCMP_CMP_"))
    return seccomp.Arg(test["index"], operator, test["value"], test.get("valueTwo", 0))


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        profile = json.load(file)
    default = action(profile["defaultAction"], profile["defaultErrnoRet"])
    rules = seccomp.SyscallFilter(default)
    for rule in filter(applies, profile["syscalls"]):
        answer = action(rule["action"], rule.get("errnoRet", 1))
        conditions = [condition(test) for test in rule.get("args", [])]
        for name in rule["names"]:
            # Like runc, this passes over the calls that libseccomp does not know.
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
                rules.add_rule(answer, name, *conditions)
    rules.load()
    os.execvp(sys.argv[2], sys.argv[2:])


if __name__ == "__main__":
    main()
