"""A run's state in memory. Every transition passes through here, and is one transaction."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from seawall.engine.state import STEPS, Job, Question, Run, Span, State
from seawall.engine.store import Store
from seawall.guard.secrets import redact


class Ledger:
    def __init__(self, store: Store, run: Run) -> None:
        self.store = store
        self.run = run
        self.jobs = store.jobs(run)
        self.spans = store.spans(run)
        self._changed = asyncio.Event()

    @property
    def plans(self) -> list[Job]:
        return [job for job in self.jobs.values() if job.is_plan]

    def save(self, *jobs: Job) -> None:
        with self.store.transaction():
            self.store.save_run(self.run)
            for job in jobs:
                self.jobs[job.id] = job
                self.store.save_job(self.run, job)
        self.wake()

    def move(self, job: Job, state: State, reason: str = "") -> None:
        if job.state in STEPS:
            job.resume = job.state
        job.state, job.reason, job.question = state, redact(reason), 0
        with self.store.transaction():
            self.log(job.id, f"{state}: {job.reason.splitlines()[0]}" if job.reason else state)
            self.save(job)

    def send(self, job: Job, step: State, reason: str = "") -> None:
        """Put a job back in line for a step."""
        job.state, job.resume, job.until = "pending", step, 0
        self.move(job, "pending", reason)

    def ask(self, job: Job | None, question: Question, state: State = "waiting") -> None:
        question.run, question.plan, question.text = self.run.id, job.id if job else "", redact(question.text)
        same = (
            one for one in self.open_questions() if (one.kind, one.data) == (question.kind, question.data)
        )
        with self.store.transaction():
            asked = next(same, None) if question.shared else None
            if asked is None:
                self.store.ask(asked := question)
            if job:
                job.until = 0
                self.move(job, state, question.text)
                job.question = asked.id
                self.save(job)

    def withdraw(self, job: Job) -> None:
        """Take back the job's question, unless other plans wait on it too."""
        question, job.question = self.store.question(job.question), 0
        if question and all(other.question != question.id for other in self.jobs.values()):
            self.store.settle(question)

    def open_questions(self) -> list[Question]:
        return [question for question in self.store.questions(self.run) if not question.choice]

    def log(self, plan: str, text: str) -> None:
        self.store.log(self.run, plan, redact(text))
        self.wake()

    @contextmanager
    def span(self, plan: str, role: str, name: str) -> Iterator[Span]:
        span = Span(plan, role, name, time.time())
        self.spans.append(span)
        self.store.save_span(self.run, span)
        try:
            yield span
        finally:
            span.ended, span.action = time.time(), ""
            self.store.save_span(self.run, span)

    def wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], bool], seconds: float | None = None) -> None:
        """Wait until the condition holds, or the time is up."""
        try:
            async with asyncio.timeout(seconds):
                while not condition():
                    await self._changed.wait()
        except TimeoutError:
            pass

    async def next_change(self, seconds: float) -> None:
        event = self._changed
        await self.until(event.is_set, seconds)
