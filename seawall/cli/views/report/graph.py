"""The dependency graph's layout: a column for each wave."""

from dataclasses import dataclass
from itertools import groupby

from seawall.engine.state import Job

NODE_WIDTH, NODE_HEIGHT = 190, 50
_COLUMN, _ROW, _TOP, _MARGIN = 240, 64, 28, 4


@dataclass(frozen=True)
class Node:
    job: Job
    x: int
    y: int


@dataclass(frozen=True)
class Graph:
    waves: dict[int, int]  # wave -> x
    nodes: list[Node]
    edges: list[str]  # SVG paths
    width: int
    height: int


def lay_out(plans: list[Job]) -> Graph:
    nodes: dict[str, Node] = {}
    waves: dict[int, int] = {}

    def level(job: Job) -> float:
        """Beside what it needs, so that fewer lines cross."""
        heights = [nodes[id].y for id in job.needs if id in nodes]
        return sum(heights) / len(heights) if heights else 0

    for wave, jobs in groupby(plans, lambda job: job.wave):
        x = waves[wave] = _MARGIN + len(waves) * _COLUMN
        for row, job in enumerate(sorted(jobs, key=level)):
            nodes[job.id] = Node(job, x, _TOP + row * _ROW)
    edges = [_curve(nodes[need], nodes[id]) for id, needs in direct_needs(plans).items() for need in needs]
    width = max(waves.values(), default=0) + NODE_WIDTH + _MARGIN
    height = max((node.y for node in nodes.values()), default=0) + _ROW
    return Graph(waves, list(nodes.values()), edges, width, height)


def direct_needs(plans: list[Job]) -> dict[str, list[str]]:
    """What each plan needs, less what follows from its other needs. `plans` are in wave order."""
    ids = {job.id for job in plans}
    reach: dict[str, set[str]] = {}
    direct = {}
    for job in plans:
        implied = {id for need in job.needs for id in reach.get(need, ())}
        reach[job.id] = implied.union(job.needs)
        direct[job.id] = [need for need in job.needs if need in ids and need not in implied]
    return direct


def _curve(source: Node, target: Node) -> str:
    x, y, end_y = source.x + NODE_WIDTH, source.y + NODE_HEIGHT // 2, target.y + NODE_HEIGHT // 2
    gap = _COLUMN - NODE_WIDTH

    def step(from_x: int, from_y: int, to_y: int) -> str:
        return f"C{from_x + gap // 2} {from_y} {from_x + gap // 2} {to_y} {from_x + gap} {to_y}"

    if target.x - source.x <= _COLUMN:
        return f"M{x} {y}{step(x, y, end_y)}"
    lane = y + _ROW // 2  # between two rows, so that it is not taken for a line to a plan that it passes
    return f"M{x} {y}{step(x, y, lane)}H{target.x - gap}{step(target.x - gap, lane, end_y)}"
