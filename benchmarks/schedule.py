"""Scheduling on real phases' shapes: python -m benchmarks.schedule SHAPES.json

The file lists phases as {"plans": [{"id", "wave", "depends_on", "files", "minutes"}]}. The floor is the
longest chain of plans that need each other, plus one checkpoint.
"""

import json
import statistics
import sys
from functools import cache
from pathlib import Path

from benchmarks.simulation import World, make_phase


def floor(phase, seconds):
    @cache
    def chain(id):
        return seconds[id] + max(map(chain, phase.needs[id]), default=0)

    return max(map(chain, phase.plans)) + World.checkpoint


def ratios(path, eager):
    for shape in json.loads(Path(path).read_text()):
        phase = make_phase(shape["plans"])
        seconds = {plan["id"]: plan["minutes"] * 60 for plan in shape["plans"]}
        yield World(phase, seconds, eager).simulate() / floor(phase, seconds)


def main(path):
    for name, eager in (("wave by wave", False), ("--eager", True)):
        found = list(ratios(path, eager))
        mean, worst = statistics.mean(found), max(found)
        print(f"{len(found)} phases, {name}: mean {mean:.3f}x the floor, worst {worst:.2f}x")


if __name__ == "__main__":
    main(sys.argv[1])
