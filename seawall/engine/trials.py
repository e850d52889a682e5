"""Running the project's checks on a commit, and never twice on the same tree."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, dataclass, field, replace

from seawall.checks.detect import find_checks
from seawall.checks.model import Check, Outcome
from seawall.checks.run import run_check
from seawall.engine.site import Desk, Site
from seawall.engine.tasks import fingerprint
from seawall.guard.secrets import redact


class SetUpFailed(Exception):
    pass


@dataclass
class Known:
    """What trials have found in this process. Passes are also stored, and so outlive it."""

    checks: dict[str, list[Check]] = field(default_factory=dict)  # by tree
    outcomes: dict[str, Outcome] = field(default_factory=dict)


@dataclass
class Trial:
    """One commit under test. It takes a worktree only if there is something that is not known already."""

    site: Site
    known: Known
    commit: str
    tree: str
    label: str
    stack: AsyncExitStack
    _desk: Desk | None = None
    _installed: bool = False
    _unbuilt: Check | None = None  # a build whose outcome is known, but which has not been run here

    async def detect(self) -> list[Check]:
        if self.tree not in self.known.checks:
            folder = (await self._borrow()).shell.cwd
            self.known.checks[self.tree] = find_checks(folder, self.site.settings)
        return self.known.checks[self.tree]

    def recall(self, check: Check) -> Outcome | None:
        key = self._key(check)
        stored = self.site.ledger.store.passed(self.site.run, key)
        outcome = self.known.outcomes.get(key) or (Outcome(**stored) if stored else None)
        if outcome and check.name == "build":
            self._unbuilt = check
        return outcome

    def keep(self, check: Check, outcome: Outcome) -> Outcome:
        key = self._key(check)
        self.known.outcomes[key] = outcome
        if outcome.status == "passed":
            self.site.ledger.store.save_pass(self.site.run, key, asdict(replace(outcome, output="")))
        return outcome

    async def run(self, check: Check) -> Outcome:
        site, desk = self.site, await self._borrow()
        if not self._installed:
            await site.install(desk)
            self._installed = True
        if desk.problem:
            raise SetUpFailed(desk.problem)
        if build := self._unbuilt:  # later checks may need what it makes
            self._unbuilt = None
            await self.run(build)
        async with site.turn():
            with site.ledger.span(self.label, "check", check.name) as span:
                outcome = await run_check(check, desk.shell, site.settings, site.roots)
                span.outcome = outcome.status
        return replace(outcome, command=redact(outcome.command), cause=redact(outcome.cause))

    async def leavings(self) -> list[str]:
        """The files that the checks made, and that git does not ignore."""
        made = await asyncio.to_thread(self._desk.worktree.changed) if self._desk and self._installed else {}
        return [path for path, status in made.items() if status == "A"]

    async def _borrow(self) -> Desk:
        if self._desk is None:
            self._desk = await self.stack.enter_async_context(self.site.desk(self.commit, install=False))
        return self._desk

    def _key(self, check: Check) -> str:
        readiness = [value for key, value in self.site.settings.items() if key.startswith("checkpoint.ready")]
        return f"{self.tree} {fingerprint(check, readiness)}"


@asynccontextmanager
async def on_trial(site: Site, known: Known, commit: str, label: str = "") -> AsyncIterator[Trial]:
    tree = await asyncio.to_thread(site.history.tree, commit)
    async with AsyncExitStack() as stack:
        yield Trial(site, known, commit, tree, label, stack)
