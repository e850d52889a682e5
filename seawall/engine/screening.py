"""The third layer: a worktree's changes are checked against the policy before they can be committed."""

import asyncio
from dataclasses import dataclass

from seawall.engine.site import Desk, Site
from seawall.engine.state import Work
from seawall.guard.diff import Change, inspect, is_litter
from seawall.guard.policy import Policy
from seawall.guard.weakening import weakened_tests
from seawall.plans.model import Plan
from seawall.workspace.history import Changed


class Refusal(Exception):
    """The task is not finished. The message tells the agent why, and what to do."""


@dataclass
class Screen:
    site: Site
    desk: Desk
    policy: Policy
    plan: Plan
    work: Work
    holder: str
    is_repair: bool

    async def changes(self, discard: bool) -> list[Change]:
        """The changes that may be committed. Others are refused or, with `discard`, saved and undone."""
        changes = await asyncio.to_thread(self._screen, discard)
        if self.is_repair and (weakened := weakened_tests(changes)):
            raise Refusal("A repair may not weaken the tests. Undo this:\n" + "\n".join(weakened))
        return changes

    def sweep(self, tested: str) -> None:
        """Undo what verify commands did to the tree `tested`, apart from making files that the plan names."""
        worktree = self.desk.worktree
        changed = self._changed()
        now = worktree.tree_with(changed) if changed else worktree.head
        made = {p: s for p, s in worktree.history.changed(tested, now).items() if not self._is_named(p)}
        self.site.litter.update(path for path, status in made.items() if status == "A")
        worktree.restore(made, tested)

    def _screen(self, discard: bool) -> list[Change]:
        worktree, changed = self.desk.worktree, self._changed()
        changes = worktree.read(changed)
        findings = inspect(self.policy, changes)
        dropped = {one.path: changed[one.path] for one in findings if discard or one.kind == "protected"}
        if dropped:
            saved = worktree.save(self.holder, dropped)
            worktree.restore(dropped, worktree.head)
            where = f" They are kept at {saved}." if saved else ""
            self.work.remarks.append(
                f"Changes that were not allowed were undone: {', '.join(dropped)}.{where}"
            )
        if refused := [one.message for one in findings if one.path not in dropped]:
            listed = "\n".join(f"- {message}" for message in refused[:20])
            raise Refusal(f"These changes can't be committed:\n{listed}\nTo drop them, add `discard: true`.")
        return [change for change in changes if change.path not in dropped]

    def _changed(self) -> Changed:
        def is_work(path: str, status: str) -> bool:
            if path in self.site.litter and not self._is_named(path) and path not in self.policy.grants:
                return False
            return status != "A" or not is_litter(self.policy, path)

        return {
            path: status for path, status in self.desk.worktree.changed().items() if is_work(path, status)
        }

    def _is_named(self, path: str) -> bool:
        return path.removeprefix(self.site.project.prefix) in self.plan.files
