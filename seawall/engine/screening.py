"""The third layer: a worktree's changes are checked against the policy before they can be committed."""

import asyncio
import os
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal

from seawall.engine.site import Desk, Site
from seawall.engine.state import Work
from seawall.guard.diff import Change, Finding, inspect
from seawall.guard.kinds import companion
from seawall.guard.litter import is_litter
from seawall.guard.policy import Policy, matches
from seawall.guard.secrets import redact
from seawall.guard.weakening import edited_scripts, weakened_tests
from seawall.plans.model import Plan
from seawall.text import listed
from seawall.workspace.history import Changed

# What to undo without refusing: protected paths, also all that is out of bounds, or every fault.
Drop = Literal["protected", "stray", "all"]
_SURVEY_SECONDS = 60
_MOST_NAMED = 200  # a scaffolder's files must all be named, so that one call can claim them


class Refusal(Exception):
    """The task is not finished. The message tells the agent why, and what to do."""


@dataclass(frozen=True)
class Draft:
    """The worktree as it is about to be tested: a tree, and the paths in it that are not committed yet."""

    tree: str
    paths: Sequence[str] = ()


@dataclass
class Screen:
    site: Site
    desk: Desk
    policy: Policy
    plan: Plan
    work: Work
    holder: str
    is_repair: bool

    async def changes(self, drop: Drop) -> list[Change]:
        """The changes that may be committed. Others are refused, or saved and undone."""
        run, changed = self.site.run, await asyncio.to_thread(self._changed)
        if run.surveying and any(self._is_unexplained(*change) for change in changed.items()):
            # The checks on the starting commit are about to show which files the project's tests leave.
            await self.site.ledger.until(lambda: not run.surveying, _SURVEY_SECONDS)
            changed = await asyncio.to_thread(self._changed)
        changes = await asyncio.to_thread(self._screen, changed, drop)
        if self.is_repair and (weakened := self.weakened(changes)):
            raise Refusal("A repair may not weaken the tests. Undo this:\n" + "\n".join(weakened))
        return changes

    def weakened(self, changes: Sequence[Change]) -> list[str]:
        return list(dict.fromkeys([*weakened_tests(changes), *self.edited_scripts(changes)]))

    def edited_scripts(self, changes: Sequence[Change]) -> list[str]:
        command = self.site.settings["checkpoint.test_command"] or ""
        return edited_scripts(changes, command, self.site.project.prefix)

    def remark(self, text: str) -> None:
        if (text := redact(text)) not in self.work.remarks:
            self.work.remarks.append(text)

    @asynccontextmanager
    async def kept_as(self, draft: Draft) -> AsyncIterator[None]:
        """Afterwards, undo what commands did to the draft, apart from making files that the plan names."""
        stamps = {path: self._stamp(path) for path in draft.paths}
        yield
        await asyncio.to_thread(self._sweep, draft.tree, stamps)

    def _sweep(self, tree: str, stamps: dict[str, tuple[int, ...]]) -> None:
        # By stamp and not by hash, so that nothing unscreened is written to git's objects.
        made: Changed = {path: status for path, status in self._changed().items() if path not in stamps}
        made |= {path: "M" if was else "A" for path, was in stamps.items() if self._stamp(path) != was}
        made = {path: status for path, status in made.items() if not self._is_named(path)}
        self.site.litter.update(path for path, status in made.items() if status == "A")
        self.desk.worktree.restore(made, tree)

    def _screen(self, changed: Changed, drop: Drop) -> list[Change]:
        worktree = self.desk.worktree
        changes = worktree.read(changed)
        findings = inspect(self.policy, changes)
        if dropped := {one.path: changed[one.path] for one in findings if _is_dropped(one, drop)}:
            saved = worktree.save(self.holder, dropped)
            worktree.restore(dropped, worktree.head)
            where = f" They are kept at {saved}." if saved else ""
            self.remark(f"Changes that were not allowed were undone: {listed(list(dropped), 20)}.{where}")
        if refused := [one for one in findings if one.path not in dropped]:
            how = "call finish_task with `discard: true`"
            raise Refusal(
                f"These changes can't be committed:\n{self._explain(refused)}\nTo drop them, {how}."
            )
        return [change for change in changes if change.path not in dropped]

    def _explain(self, findings: Sequence[Finding]) -> str:
        """A few of each kind in full, and the rest by name."""
        kinds = defaultdict(list)
        for finding in findings:
            kinds[finding.kind].append(finding)
        lines = []
        for alike in kinds.values():
            rest = [self.policy.shown(one.path) for one in alike[3:]]
            lines += [f"- {one.message}" for one in alike[:3]]
            lines += [f"- Likewise: {listed(rest, _MOST_NAMED)}"] if rest else []
        return "\n".join(lines)

    def _changed(self) -> Changed:
        changed = self.desk.worktree.changed()
        return {path: status for path, status in changed.items() if status != "A" or self._is_work(path)}

    def _is_work(self, path: str) -> bool:
        """Whether a new file is the agent's, and not something that the project's own commands leave."""
        meant = self._is_named(path) or companion(path) == "lockfile"
        meant = meant or path in self.policy.grants or path in self.policy.edited
        return (meant or path not in self.site.litter) and not is_litter(self.policy, path)

    def _is_unexplained(self, path: str, status: str) -> bool:
        return status == "A" and path not in self.policy.grants and not matches(self.policy.scope, path)

    def _is_named(self, path: str) -> bool:
        return path.removeprefix(self.site.project.prefix) in self.plan.files

    def _stamp(self, path: str) -> tuple[int, ...]:
        try:
            found = os.lstat(self.desk.worktree.folder / path)
        except OSError:
            return ()
        return found.st_ino, found.st_size, found.st_ctime_ns


def _is_dropped(finding: Finding, drop: Drop) -> bool:
    # One line with a key in it is no reason to throw away a file that the plan needs.
    return drop == "all" or finding.kind == "protected" or (drop == "stray" and finding.kind != "secret")
