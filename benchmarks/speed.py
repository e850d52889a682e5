"""Time, requests, bytes and memory of whole runs, on the real CLI with the scripted model.

python -m benchmarks.speed [CASE ...] [--shapes SHAPES.json]
"""

import argparse
import json
import statistics
import sys
import threading
from itertools import pairwise

from benchmarks import schedule
from benchmarks.bench import SEAWALL, agent, best_of, chain, empty_home, measure, project, sized_plan

LARGE = 20_000


def show(what, figure, target=""):
    print(f"{what:<66} {figure:<34} {f'target {target}' if target else ''}".rstrip(), flush=True)


def against(seconds, floor):
    return f"{seconds / floor:.2f}x ({seconds:.2f} s / {floor:.2f} s)"


def typical():
    size = {"tasks": 2, "size": 4_000}
    last = sized_plan("01-03", wave=2, needs=["01-01", "01-02"], **size)
    plans = {"01-01": sized_plan("01-01", **size), "01-02": sized_plan("01-02", **size), "01-03": last}
    run = measure(project(plans), agent())
    by_plan = [sum(request.plan == label for request in run.requests) for label in (*plans, "01")]
    path = max(by_plan[:2]) + sum(by_plan[2:])
    show("Typical phase: requests", f"{len(run.requests)}, {path} on the critical path", "16, 10")
    show(
        "Typical phase: bytes sent",
        f"{sum(request.size for request in run.requests) / 1e6:.2f} MB",
        "0.65 MB",
    )
    show("Typical phase: time outside the model", f"{run.seconds:.2f} s", "5 s")
    firsts = [request.body for request in run.requests if request.role == "executor" and not request.turn]
    shared = {json.dumps([body["tools"], body["system"]]) for body in firsts}
    show(
        "Typical phase: distinct executor prefixes", f"{len(shared)}, of {len(min(shared)) / 1e3:.1f} KB", "1"
    )


def first_request():
    run = measure(project({"01-01": sized_plan("01-01")}), agent())
    show("An executor's first request, for a tiny plan", f"{run.requests[0].size / 1e3:.1f} KB", "20 KB")


def waves():
    last = sized_plan("01-03", wave=2, needs=["01-01", "01-02"])
    plans = {"01-01": sized_plan("01-01"), "01-02": sized_plan("01-02"), "01-03": last}
    run = measure(project(plans), agent(dict.fromkeys(plans, 4)))
    show("Two plans of 4 s, then one of 4 s", against(run.seconds, 8), "1.4x")


def hops():
    for files, target in ((0, "1 s"), (LARGE, "2 s")):
        run = measure(project(chain(8), files=files), agent())
        starts = [
            request.started for request in run.requests if request.role == "executor" and not request.turn
        ]
        gaps = [later - earlier for earlier, later in pairwise(starts)]
        figure = f"{statistics.median(gaps):.2f} s (mean {statistics.mean(gaps):.2f} s)"
        show(f"Each hop of a chain, median, with {files:,} other files", figure, target)


def eager():
    last = sized_plan("01-03", wave=2, needs=["01-01"])
    plans = {"01-01": sized_plan("01-01"), "01-02": sized_plan("01-02"), "01-03": last}
    run = measure(project(plans), agent({"01-01": 1, "01-02": 6, "01-03": 5}, validation=1), "--eager")
    show("--eager: 1 s and 6 s, 5 s after the first, validators of 1 s", against(run.seconds, 7), "1.5x")


def memory():
    for count, at_once, target in ((4, 4, "200 MB"), (130, 16, "300 MB")):
        plans = {f"01-{number:03}": sized_plan(f"01-{number:03}") for number in range(1, count + 1)}
        arrived, full = [], threading.Event()

        def gate(request, arrived=arrived, full=full, at_once=at_once):
            arrived.append(request)
            if len(arrived) >= at_once:
                full.set()
            return full

        run = measure(project(plans, {"concurrency": at_once}), agent(gate=gate))
        figure = f"{run.megabytes:.0f} MB ({run.seconds:.0f} s)"
        show(f"The orchestrator's memory: {count} plans, {at_once} agents at once", figure, target)


def commands():
    floor = best_of([sys.executable, "-c", "pass"], "/")
    for count, files in ((3, 0), (13, LARGE)):
        plans = {f"01-{number:02}": sized_plan(f"01-{number:02}", 2, 9_000) for number in range(1, count + 1)}
        repo, size = project(plans, files=files), f"{count} plans, {files:,} other files"
        dry = best_of([SEAWALL, "run", "1", "--dry-run"], repo.path)
        show(f"run --dry-run: {size}", against(dry, floor), "0.3 s")
        measure(repo, agent())
        quick = ("--help", "status", "approach")
        for words in (
            *quick,
            "run 1",
            "audit",
            "scope 01-01",
            "scope off",
            "patterns",
            "report",
            "init",
            "stop",
        ):
            seconds = best_of([SEAWALL, *words.split()], repo.path, 7 if words in quick else 3)
            show(f"{words}: {size}", against(seconds, floor), "0.15 s" if words in quick else "")
        for words in ("undo 01-01", "clean"):
            show(f"{words}: {size}", against(best_of([SEAWALL, *words.split()], repo.path, 1), floor))
    for count in (125, 500):
        ids = [f"01-{number:03}" for number in range(count)]
        repo = project({id: sized_plan(id, 2, 9_000, wave=1 + n // 10) for n, id in enumerate(ids)})
        show(
            f"run --dry-run: {count} plans",
            against(best_of([SEAWALL, "run", "1", "--dry-run"], repo.path, 3), floor),
        )


CASES = {case.__name__: case for case in (typical, first_request, waves, hops, eager, memory, commands)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of: {', '.join(CASES)}; all by default")
    parser.add_argument("--shapes", help="also simulate the phases in this file")
    options = parser.parse_args()
    with empty_home():
        measure(
            project({"01-01": sized_plan("01-01")}), agent()
        )  # compiles bytecode, and warms the disk cache
        for name in options.cases or CASES:
            CASES[name]()
    if options.shapes:
        schedule.main(options.shapes)


if __name__ == "__main__":
    main()
