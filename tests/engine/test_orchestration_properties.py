"""The scheduler and the queue on random graphs, with random failures, answers, rate limits and restarts."""

import asyncio
import contextlib
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulation import World, make_phase, union
from seawall.engine.ledger import Ledger
from seawall.engine.queue import Verdict
from seawall.engine.state import Question

RETRIES, RECOVERIES, REQUEUES, RESTARTS, PAUSES = 2, 3, 2, 3, 3


@st.composite
def phases(draw):
    ids = [f"p{number}" for number in range(draw(st.integers(1, 9)))]
    return make_phase(
        {
            "id": id,
            "wave": draw(st.integers(1, 3)),
            "depends_on": draw(st.lists(st.sampled_from(ids[:index]), max_size=2, unique=True))
            if index
            else [],
            "files": draw(st.lists(st.sampled_from("abcdefgh"), max_size=2, unique=True)),
            "priority": draw(st.integers(1, 3)),
        }
        for index, id in enumerate(ids)
    )


class Rough(World):
    def __init__(self, phase, eager, random):
        super().__init__(phase, {id: random.randint(1, 200) for id in phase.plans}, eager)
        self.random = random
        self.trouble = random.choice([0, 0.1, 0.3, 0.6])
        self.executors, self.validators = random.randint(1, 4), random.randint(1, 2)
        self.validation, self.checkpoint = random.choice([1, 30, 200]), random.choice([1, 60])
        self.bad = {}  # piece of work -> whether it breaks the tests, until its plan's next piece
        self.approved = set()
        self.busy = {}
        self.steps = 0

    def happens(self):
        return self.random.random() < self.trouble

    async def play(self):
        for _ in range(RESTARTS):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.drain(), self.random.randint(1, 600))
            self.ledger = Ledger(self.store, self.store.run("simulated"))
        await self.drain()

    def look(self):
        assert self.now() < 1_000_000, "the run does not end"
        for question in self.ledger.open_questions():
            job = self.ledger.jobs[question.plan]
            if job.requeues < REQUEUES and self.random.random() < 0.2:
                job.requeues += 1
                job.spent.pop("tries", None)
                self.store.settle(question)
                self.ledger.send(job, job.resume)

    async def step(self, job):
        assert job.id not in self.busy
        self.steps += 1
        self.busy[job.id] = job.state
        try:
            self.hold_to_limits(job)
            await self.act(job)
        finally:
            del self.busy[job.id]

    def hold_to_limits(self, job):
        writing = [id for id, state in self.busy.items() if state != "validating"]
        assert len(writing) <= self.executors
        assert len(self.busy) - len(writing) <= self.validators
        for one, other in combinations(writing, 2):
            assert not set(self.phase.plans[one].files) & set(self.phase.plans[other].files)
        if not job.work.head:
            ready = ("landed", "validating", "landing") if self.scheduler.eager else ("landed",)
            assert all(self.ledger.jobs[id].state in ready for id in self.phase.needs[job.id])

    async def act(self, job):
        ledger, state = self.ledger, job.state
        if self.happens() and job.spend("pauses") <= PAUSES:
            await asyncio.sleep(1)
            if self.random.random() < 0.5:
                return ledger.ask(job, Question("stuck", "?", {"retry": ""}))
            job.until = self.now() + 50
            return ledger.move(job, "waiting")
        await (asyncio.sleep(self.validation) if state == "validating" else self.write(job))
        if not self.happens():
            job.whole = True
            if state != "running":
                self.approved.add(f"{job.id}.{job.attempts}")
            return ledger.move(job, "validating" if state == "running" else "landing")
        if job.spend("tries") > RETRIES:
            job.state = "running"
            return ledger.ask(job, Question("failed", "?", {"retry": ""}), "failed")
        ledger.send(job, "running")

    def latest(self, commit):
        pieces = sorted((piece.split(".") for piece in commit.split()), key=lambda piece: int(piece[1]))
        return [f"{id}.{number}" for id, number in dict(pieces).items()]

    def judge(self, candidate):
        broken = [piece for piece in self.latest(candidate) if self.bad.setdefault(piece, self.happens())]
        return Verdict(failure=" ".join(broken))

    async def merge(self, onto, job):
        await asyncio.sleep(0)
        clashes = hash((len(onto), job.attempts)) % 7 == 0 and self.trouble > 0.2
        return "" if clashes else union(onto, job.work.head)

    def advance(self, merges, verdict):
        tip = merges[-1][1]
        assert self.tested[tip].may_land, "only a tree that was tested green may land"
        assert set(self.latest(tip)) <= self.approved, "unvalidated work rode along"
        assert union(tip, self.ledger.run.tip) == tip
        super().advance(merges, verdict)
        inside = {piece.split(".")[0] for piece in tip.split()}
        assert inside == {job.id for job in self.ledger.plans if job.state == "landed"}

    def turn_back(self, job, verdict):
        assert job.state == "landing"
        assert verdict is None or verdict.failure.split(".")[0] == job.id, "an innocent plan was blamed"
        if job.spend("recoveries") > RECOVERIES:
            return self.ledger.move(job, "failed")
        super().turn_back(job, verdict)


@settings(max_examples=250)
@given(phases(), st.booleans(), st.randoms(use_true_random=True))
def test_every_run_ends_within_its_limits_with_only_green_trees_and_no_plan_dropped(phase, eager, random):
    world = Rough(phase, eager, random)
    world.simulate()
    jobs = world.ledger.jobs

    def held_up(id):
        below = phase.needs[id].union(jobs[id].stacked_on)
        return jobs[id].state in ("failed", "waiting") or any(map(held_up, below))

    assert jobs.keys() == phase.plans.keys()
    assert all(job.state == "landed" or held_up(job.id) for job in jobs.values())
    assert all(job.question for job in jobs.values() if job.state == "waiting")
    assert world.trouble or all(job.state == "landed" for job in jobs.values())
    per_plan = (REQUEUES + 1) * 2 * (RETRIES + 1) * (RECOVERIES + 1) + PAUSES + RESTARTS
    assert world.steps <= per_plan * len(jobs)
