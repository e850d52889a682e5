"""The loop that does what the scheduler and the queue decide, until nothing runs and nothing can start."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from seawall.engine.ledger import Ledger
from seawall.engine.queue import Queue
from seawall.engine.scheduler import Scheduler
from seawall.engine.state import Job

_QUEUE = ""  # its place among the tasks, which are otherwise named for jobs


@dataclass
class Conductor:
    ledger: Ledger
    scheduler: Scheduler
    queue: Queue
    step: Callable[[Job], Awaitable[None]]
    slots: Callable[[], tuple[int, int]]  # executors, validators
    look_around: Callable[[], None]  # for answers, which come from other processes
    look_seconds: float = 0.25
    now: Callable[[], float] = time.time

    async def drain(self) -> None:
        tasks: dict[str, asyncio.Future[None]] = {}
        try:
            while True:
                for name in [name for name, task in tasks.items() if task.done()]:
                    tasks.pop(name).result()
                self.look_around()
                self._start(tasks)
                if not tasks and not any(map(_is_resting, self.scheduler.in_order(self.ledger.jobs))):
                    return
                await self.ledger.next_change(self.look_seconds)
        finally:
            for task in tasks.values():
                task.cancel()
            await asyncio.gather(*tasks.values(), return_exceptions=True)

    def _start(self, tasks: dict[str, asyncio.Future[None]]) -> None:
        ledger, jobs, active = self.ledger, self.ledger.jobs, tasks.keys() - {_QUEUE}

        def spawn(name: str, work: Awaitable[None]) -> None:
            tasks[name] = asyncio.ensure_future(work)
            tasks[name].add_done_callback(lambda _: ledger.wake())

        for job in list(jobs.values()):
            if _is_resting(job) and job.until <= self.now():
                ledger.send(job, job.resume)
        for id, cause in self.scheduler.blocks(jobs, active).items():
            if cause:
                ledger.move(jobs[id], "blocked", f"it needs {cause}, which failed")
            else:
                ledger.send(jobs[id], jobs[id].resume)
        for job in self.scheduler.starts(jobs, active, *self.slots()):
            if job.state == "pending":
                ledger.move(job, job.resume)
            if job.state != "landing":
                spawn(job.id, self.step(job))
        if _QUEUE not in tasks and (batch := self.queue.next_batch(self.scheduler.in_order(jobs))):
            spawn(_QUEUE, self.queue.land(batch))


def _is_resting(job: Job) -> bool:
    return job.state == "waiting" and job.until > 0
