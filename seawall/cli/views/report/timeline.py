"""Agents and checks in time, and the chain of them that decided how long the run took."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from seawall.engine.snapshot import Snapshot, jobs_of
from seawall.engine.state import INTEGRATION, Span

_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
_MOST_TICKS = 7
_THINNEST = 0.3  # percent


@dataclass(frozen=True)
class Bar:
    span: Span
    seconds: float
    x: float  # in percent, like every position here
    width: float
    critical: bool


@dataclass(frozen=True)
class Timeline:
    lanes: dict[str, list[Bar]]  # by job; "" has the checks of the branch itself
    path: list[Bar]
    ticks: list[tuple[float, int]]  # position, seconds
    pauses: list[tuple[float, float]]  # position, the seconds that are cut out there
    seconds: float


def draw_timeline(seen: Snapshot) -> Timeline:
    stretches = seen.stretches(seen.spans)
    starts = [start for start, _ in stretches]
    offsets = [0.0, *accumulate(end - start for start, end in stretches)]
    scale = 100 / (offsets[-1] or 1)
    path = critical_path(seen)
    on_path = {span.id for span in path}

    def bar(span: Span) -> Bar:
        index, seconds = bisect_right(starts, span.started) - 1, seen.end_of(span) - span.started
        x = min((offsets[index] + span.started - starts[index]) * scale, 100 - _THINNEST)
        return Bar(span, seconds, round(x, 3), round(max(seconds * scale, _THINNEST), 3), span.id in on_path)

    order = ["", *(job.id for job in sorted(seen.jobs.values(), key=lambda job: not job.is_plan))]
    lanes = {id: list(map(bar, seen.spans_of[id])) for id in order if seen.spans_of[id]}
    step = next((one for one in _TICK_SECONDS if offsets[-1] / one <= _MOST_TICKS), 86400)
    ticks = [(round(at * scale, 3), at) for at in range(0, int(offsets[-1] * 0.93) + 1, step)]
    pauses = [
        (round(offsets[index] * scale, 3), starts[index] - stretches[index - 1][1])
        for index in range(1, len(starts))
    ]
    return Timeline(lanes, list(map(bar, path)), ticks, pauses, offsets[-1])


def critical_path(seen: Snapshot) -> list[Span]:
    """From the span that ended last, back through the latest that each had to wait for."""
    path: list[Span] = []
    for span in sorted(seen.spans, key=seen.end_of, reverse=True):
        if not path or (seen.end_of(span) <= path[-1].started and _holds_up(seen, span, path[-1])):
            path.append(span)
    return path[::-1]


def _holds_up(seen: Snapshot, earlier: Span, later: Span) -> bool:
    ours, theirs = jobs_of(later), jobs_of(earlier)
    if (earlier.role, later.role) == ("validator", "check"):
        return False  # the checkpoint does not wait for a verdict
    if not set(ours).isdisjoint(theirs):
        return True
    if later.role == "check":
        return earlier.role == "check" or not later.plan  # one queue lands every plan
    job = seen.jobs.get(later.plan)
    if not job or seen.spans_of[job.id][0] is not later:
        return False
    others = [seen.jobs[id] for id in theirs if id in seen.jobs]
    # A plan starts when those before it have landed, or when another gives up its slot.
    is_before = any(other.id in job.needs or other.wave < job.wave for other in others)
    return job.id == INTEGRATION or is_before or earlier.role == "executor"
