"""What the guard costs: the hook against a bare Python that parses the event, and a decision in-process."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from seawall.bundle import BUNDLE
from seawall.guard.decide import decide
from seawall.guard.policy import Policy

ROUNDS = 60
PLAN = """---
wave: 1
files_modified: [src/app.py, src/models.py, src/views/, "docs/*.md", tests/test_app.py]
---
<task type="auto"><name>Greet</name><action>Say hello.</action></task>
"""
CALLS = {
    "Write": {"file_path": "src/app.py", "content": "def greet(name):\n    return f'Hello, {name}'\n" * 100},
    "Bash": {
        "command": "cd src && python -m pytest -q ../tests 2>&1 | tail -20; git diff --stat > /dev/null"
    },
}


def medians(*jobs: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    """In milliseconds. The jobs take turns, so that a busy moment slows them all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            taken.append((time.perf_counter() - started) * 1000)
    return [statistics.median(taken) for taken in times]


def make_project(root: Path) -> None:
    plan = root / ".planning/phases/01-greet/01-01-PLAN.md"
    plan.parent.mkdir(parents=True)
    plan.write_text(PLAN)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    subprocess.run(
        [sys.executable, "-m", "seawall", "scope", "01-01"], cwd=root, check=True, capture_output=True
    )


def run_hook(root: Path, event: bytes, *args: str) -> None:
    env = os.environ | {"CLAUDE_PROJECT_DIR": str(root)}
    said = subprocess.check_output([sys.executable, "-I", "-S", *args], input=event, env=env)
    if said:
        sys.exit(f"The hook should have let this call pass, but said: {said.decode()}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        make_project(root)
        policy = Policy(**json.loads((root / ".git/seawall/scope.json").read_text())["policy"])
        for tool, tool_input in CALLS.items():
            event = json.dumps({"tool_name": tool, "tool_input": tool_input, "cwd": str(root)}).encode()
            bare, hook = medians(
                partial(run_hook, root, event, "-c", "import json, sys; json.load(sys.stdin)"),
                partial(run_hook, root, event, str(BUNDLE / "hooks/pre_tool_use.py")),
            )
            (inside,) = medians(partial(decide, policy, tool, tool_input, root), rounds=1000)
            print(f"{tool}: the hook takes {hook / bare:.2f}x a bare Python ({hook:.1f} and {bare:.1f} ms)")
            print(f"{tool}: a decision in-process takes {inside:.2f} ms, with its line in the audit log")


if __name__ == "__main__":
    main()
