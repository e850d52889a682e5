"""What every step of a run works with."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from seawall.checks.verify import Proof, run_verify
from seawall.engine import tasks
from seawall.engine.ledger import Ledger
from seawall.engine.scheduler import Scheduler
from seawall.engine.state import Job, Run
from seawall.plans.model import Phase, Plan
from seawall.settings import Settings
from seawall.workspace.history import History
from seawall.workspace.pool import Pool, Slot
from seawall.workspace.project import Project, spellings
from seawall.workspace.sandbox import Sandbox
from seawall.workspace.setup import set_up
from seawall.workspace.shell import Shell
from seawall.workspace.worktree import Worktree


@dataclass
class Desk:
    """A worktree on loan, and the sandboxed shell for it."""

    slot: Slot
    worktree: Worktree
    shell: Shell
    problem: str = ""  # why its dependencies could not be installed


@dataclass
class Office:
    """As much as it takes to call an agent. The planner has no phase yet, and needs no more."""

    project: Project
    settings: Settings
    ledger: Ledger
    sandbox: Sandbox
    throttle: int = 0  # executor slots given up to rate limits

    @property
    def run(self) -> Run:
        return self.ledger.run


@dataclass(kw_only=True)
class Site(Office):
    scheduler: Scheduler
    pool: Pool
    litter: set[str] = field(default_factory=set)  # files that the project's own commands write
    early_reviews: dict[str, asyncio.Task[dict[str, Any]]] = field(default_factory=dict)  # by tree
    merging: asyncio.Lock = field(default_factory=asyncio.Lock)
    delivering: asyncio.Lock = field(default_factory=asyncio.Lock)
    _checking: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def phase(self) -> Phase:
        return self.scheduler.phase

    @cached_property
    def history(self) -> History:
        return History(self.project.git)

    @property
    def roots(self) -> tuple[str, ...]:
        """The absolute paths by which a plan, or a command in the settings, may mean the project."""
        commands = [str(value) for key, value in self.settings.items() if key.endswith("_command")]
        text = "\n".join([*commands, *(plan.body for plan in self.phase.plans.values())])
        return (*self.phase.author_roots, *spellings(self.project.root, text))

    def plan(self, job: Job) -> Plan:
        """The job's plan. A job for the whole phase has one made up, with every plan's files."""
        if job.is_plan:
            return self.phase.plans[job.id]
        files = dict.fromkeys(file for plan in self.phase.plans.values() for file in plan.files)
        return Plan(self.run.number, self.phase.folder, job.title, job.title, (), files=tuple(files))

    def has_more_to_write(self, job: Job) -> bool:
        """Whether the agent has tasks beyond a checkpoint that is still to be answered."""
        return not tasks.is_last_stretch(self.plan(job), job.work)

    def holder(self, job: Job) -> str:
        return f"{self.run.name}/{job.id}"

    def keep(self, job: Job, commit: str) -> None:
        """Give the job's latest commit a ref, so that git keeps it and a person can find it."""
        self.project.git("update-ref", self.run.ref(job.id), commit)

    def turn(self) -> AbstractAsyncContextManager[object]:
        """Held while a check or a verify command runs."""
        return self._checking if self.settings["checkpoint.serial"] else nullcontext()

    async def verify(self, desk: Desk, command: str) -> Proof:
        async with self.turn():
            seconds = self.settings["checkpoint.check_seconds"]
            return await run_verify(command, desk.shell, self.roots, seconds)

    @asynccontextmanager
    async def desk(
        self, commit: str, holder: str = "", *, install: bool = True, new: bool = False
    ) -> AsyncIterator[Desk]:
        """A worktree at this commit. If it has a holder, what is left uncommitted in it is kept for them."""
        slot = self.pool.take(commit, holder, new)
        cancelled = False
        try:
            plans = (self.plan(job) for job in self.ledger.plans if self.holder(job) == holder)
            declared = [self.project.prefix + file for plan in plans for file in plan.files]
            worktree = await asyncio.to_thread(self.pool.prepare, slot, commit, holder, declared)
            folder = slot.folder / self.project.prefix
            folder.mkdir(parents=True, exist_ok=True)
            desk = Desk(slot, worktree, Shell(self.sandbox, slot.folder, folder, slot.scratch))
            if install:
                await self.install(desk)
            yield desk
        except asyncio.CancelledError:
            cancelled = True  # a thread may still be at work here, so the run's end saves this slot
            raise
        finally:
            if not cancelled:
                if holder:
                    await asyncio.to_thread(self.pool.keep_work, slot)
                self.pool.give_back(slot)

    async def install(self, desk: Desk) -> None:
        done = await set_up(desk.shell, self.project, self.settings, desk.slot.installed)
        desk.problem = done.failure
        self.litter.update(done.copied)
        for note in done.notes:
            if not self.ledger.store.fact(note):
                self.ledger.store.set_fact(note, "said")
                self.ledger.log("", note)
