"""Time, requests, bytes and memory of whole runs, on the real CLI with the scripted model.

python -m benchmarks.speed [CASE ...] [--shapes SHAPES.json]
"""

import argparse
import json
import statistics
import threading
from itertools import pairwise

from benchmarks import schedule
from benchmarks.bench import LARGE, against, agent, chain, empty_home, measure, project, show, sized_plan
from benchmarks.commands import commands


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


CASES = {case.__name__: case for case in (typical, first_request, waves, hops, eager, memory, commands)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of: {', '.join(CASES)}; all by default")
    parser.add_argument("--shapes", help="also simulate the phases in this file")
    options = parser.parse_args()
    with empty_home():
        # This compiles bytecode, and warms the disk cache.
        measure(project({"01-01": sized_plan("01-01")}), agent())
        for name in options.cases or CASES:
            CASES[name]()
    if options.shapes:
        schedule.main(options.shapes)


if __name__ == "__main__":
    main()
