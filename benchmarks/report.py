"""What the views cost for a phase of 130 plans: the report, `status`, and a frame of the live view."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from seawall.cli.views.board import Board
from seawall.engine.snapshot import take_snapshot
from seawall.engine.state import Job, Run, Span, Work
from seawall.engine.store import Store
from seawall.workspace.project import Project, find_project

PLANS, PER_WAVE = 130, 10
FILES, LINES, CALLS = 4, 80, 60  # for each plan
ROUNDS = 5


def store_run(project: Project, plans: int) -> Run:
    """A made-up run that has ended well, with real commits. Each plan needs all of the earlier waves."""
    ids = [f"01-{number:03}" for number in range(1, plans + 1)]
    commits, store, clock = _commits(project, ids), Store(project.state), 1_700_000_000
    run = Run("1", root=str(project.root), folder="01-big", number="01", name="01-big", state="done")
    run.target, run.budget_usd, run.standings = "main", 10 * plans, {"test": "passed"}
    store.save_run(run)
    with store.transaction(), project.audit_log.open("a") as audit:
        for index, id in enumerate(ids):
            wave = index // PER_WAVE
            job = Job(
                id, f"Build part {index + 1}", wave + 1, ids[: wave * PER_WAVE], tasks=3, state="landed"
            )
            job.work = Work(proofs={f"pytest tests/test_{id}_{task}.py": True for task in range(3)})
            job.delivered, job.verdict = True, {"verdict": "pass"}
            store.save_job(run, job)
            ends = {"before": commits[index], "after": commits[index + 1], "delivered": True}
            run.landings.append(ends | {"plan": id, "commits": [{}], "files": {f"{id}/0.py": "A"}})
            at = clock + wave * 700 + index % PER_WAVE * 10
            for role, name, seconds, usd in (
                ("executor", f"executor-{id}", 500, 0.8),
                ("validator", f"validator-{id}", 30, 0.03),
                ("check", "lint", 10, 0),
                ("check", "test", 40, 0),
            ):
                store.save_span(run, Span(id, role, name, at, at := at + seconds, usd, outcome="passed"))
                store.log(run, id, f"{name} has ended")
            for call in range(CALLS):
                who = {"time": "", "agent": f"executor-{id}", "plan": id, "tool": "Edit", "reason": "scope"}
                what = {"target": f"{id}/{call}.py", "decision": "allow" if call else "deny"}
                print(json.dumps(who | what), file=audit)
        store.save_run(run)
    return run


def _commits(project: Project, ids: list[str]) -> list[str]:
    feed = ""
    for id in ["start", *ids]:
        feed += "commit refs/heads/work\ncommitter A <a@example.com> 0 +0000\ndata 0\n"
        for file in range(FILES):
            text = "".join(f"value_{line} = compute({id!r}, {file}, limit={line})\n" for line in range(LINES))
            feed += f"M 644 inline {id}/{file}.py\ndata {len(text)}\n{text}\n"
    project.git("fast-import", "--quiet", feed=feed.encode())
    return project.git("rev-list", "--reverse", "work").split()


def _median(work: Callable[[], object]) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    once()
    return statistics.median(once() for _ in range(ROUNDS))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        project = find_project(Path(folder))
        store_run(project, PLANS)
        call = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        bare = _median(partial(call, [sys.executable, "-c", ""]))
        print(f"{PLANS} plans, {PLANS * FILES * LINES:,} changed lines, {PLANS * CALLS:,} tool calls")
        print(f"bare Python     {bare * 1000:6.0f} ms")
        for words in (["status"], ["status", "--json"], ["report"]):
            seconds = _median(partial(call, [sys.executable, "-m", "seawall", *words]))
            print(f"{' '.join(words):<15} {seconds * 1000:6.0f} ms, {seconds / bare:.1f} times bare Python")
        seen = take_snapshot(project)
        assert seen
        print(f"one live frame  {_median(Board(seen, 120, 50).draw) * 1000:6.1f} ms")
        print(f"the page is {(project.state / 'report-01.html').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
