"""The real scheduler, queue, conductor and store on a virtual clock, with agents and checks that only wait.

A commit is the set of pieces of work that it contains, such as "a.1 b.2" for a's first and b's second.
"""

import asyncio
import selectors
import tempfile
from pathlib import Path

from seawall.engine.conductor import Conductor
from seawall.engine.ledger import Ledger
from seawall.engine.queue import Queue, Verdict
from seawall.engine.scheduler import Scheduler
from seawall.engine.state import Job, Run
from seawall.engine.store import Store
from seawall.plans import graph
from seawall.plans.model import Phase, Plan, Task


class _Selector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything is waiting, and nothing will wake it"
        self.now += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        super().__init__(clock := _Selector())
        self.time = lambda: clock.now


def make_phase(shapes):
    """From dicts with an id, a wave, depends_on and files."""
    plans = {
        one["id"]: Plan(
            one["id"],
            Path(one["id"]),
            one["id"],
            "",
            (Task(1, "", ""),),
            wave=one["wave"] or 1,
            depends_on=tuple(one["depends_on"]),
            files=tuple(one["files"]),
            priority=one.get("priority", 100),
        )
        for one in shapes
    }
    plans = graph.in_waves(plans)
    shares = graph.sharing(plans)
    needs, waits_for = graph.waiting(plans, shares)
    return Phase("01", "", Path(), Path(), plans, needs, shares, waits_for)


def union(*commits):
    return " ".join(sorted({piece for commit in commits for piece in commit.split()}))


class World:
    """Everything passes. Subclasses bring in failures."""

    executors, validators = 4, 2
    validation, checkpoint = 30, 60

    def __init__(self, phase, seconds, eager):
        self.phase, self.seconds = phase, seconds
        self.scheduler = Scheduler(phase, eager)
        self.tested = {}

    def simulate(self):
        """Returns the virtual seconds that the run took."""
        with tempfile.TemporaryDirectory() as folder, asyncio.Runner(loop_factory=VirtualLoop) as runner:
            self.store = Store(Path(folder))
            self.ledger = Ledger(self.store, Run("simulated"))
            self.ledger.save(*(Job(id) for id in self.phase.plans))
            self.now = runner.get_loop().time
            runner.run(self.play())
            return self.now()

    async def play(self):
        await self.drain()

    async def drain(self):
        queue = Queue(self.ledger, self)
        slots = lambda: (self.executors, self.validators)  # noqa: E731
        await Conductor(self.ledger, self.scheduler, queue, self.step, slots, self.look, 20, self.now).drain()

    def look(self):
        pass

    async def step(self, job):
        if job.state == "running":
            await self.write(job)
            job.whole = True
            self.ledger.move(job, "validating")
        else:
            await asyncio.sleep(self.validation)
            self.ledger.move(job, "landing")

    async def write(self, job):
        foundations = self.scheduler.foundations(job, self.ledger.jobs) if not job.work.head else []
        job.stacked_on = sorted({*job.stacked_on, *(one.id for one in foundations)})
        job.work.head = union(job.work.head, self.ledger.run.tip, *(one.work.head for one in foundations))
        self.ledger.save(job)
        await asyncio.sleep(self.seconds[job.id])
        job.attempts += 1
        job.work.head = union(job.work.head, f"{job.id}.{job.attempts}")

    async def merge(self, onto, job):
        return union(onto, job.work.head)

    async def check(self, candidate, batch):
        if candidate not in self.tested:
            await asyncio.sleep(self.checkpoint)
            self.tested[candidate] = self.judge(candidate)
        return self.tested[candidate]

    def judge(self, candidate):
        return Verdict()

    def advance(self, merges, verdict):
        with self.store.transaction():
            self.ledger.run.tip = merges[-1][1]
            for job, _ in merges:
                job.stacked_on = []
                self.ledger.move(job, "landed")

    def turn_back(self, job, verdict):
        self.ledger.move(job, "recovering")
