"""The dependency graph's layout: a column for each wave."""

from dataclasses import dataclass
from itertools import groupby

from seawall.engine.state import Job

NODE_HEIGHT = 50
_NARROWEST, _WIDEST, _PAGE = 190, 320, 1040  # with few waves, the nodes widen to show more of their titles
_GAP, _ROW, _TOP, _MARGIN = 50, 64, 28, 4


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
    node_width: int


def lay_out(plans: list[Job]) -> Graph:
    nodes: dict[str, Node] = {}
    waves: dict[int, int] = {}
    columns = len({job.wave for job in plans}) or 1
    wide = min(max((_PAGE + _GAP) // columns - _GAP, _NARROWEST), _WIDEST)

    def level(job: Job) -> float:
        """Beside what it needs, so that fewer lines cross."""
        heights = [nodes[id].y for id in job.needs if id in nodes]
        return sum(heights) / len(heights) if heights else 0

    for wave, jobs in groupby(plans, lambda job: job.wave):
        x = waves[wave] = _MARGIN + len(waves) * (wide + _GAP)
        for row, job in enumerate(sorted(jobs, key=level)):
            nodes[job.id] = Node(job, x, _TOP + row * _ROW)
    needs = direct_needs(plans)
    edges = [_curve(nodes[need], node, wide) for id, node in nodes.items() for need in needs[id]]
    width = max(waves.values(), default=0) + wide + _MARGIN
    height = max((node.y for node in nodes.values()), default=0) + _ROW
    return Graph(waves, list(nodes.values()), edges, width, height, wide)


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


def _curve(source: Node, target: Node, wide: int) -> str:
    x, y, end_y = source.x + wide, source.y + NODE_HEIGHT // 2, target.y + NODE_HEIGHT // 2

    def step(from_x: int, from_y: int, to_y: int) -> str:
        return f"C{from_x + _GAP // 2} {from_y} {from_x + _GAP // 2} {to_y} {from_x + _GAP} {to_y}"

    if target.x - x <= _GAP:
        return f"M{x} {y}{step(x, y, end_y)}"
    lane = y + _ROW // 2  # between two rows, so that it is not taken for a line to a plan that it passes
    return f"M{x} {y}{step(x, y, lane)}H{target.x - _GAP}{step(target.x - _GAP, lane, end_y)}"
