"""An executor's line of commits. Agents never write to git: this does it for them."""

import asyncio
import re
from collections.abc import Iterable, Sequence

from seawall.engine import tasks
from seawall.engine.screening import Draft, Screen
from seawall.engine.state import Job
from seawall.plans.model import Task
from seawall.plans.paths import scope_regex

_TYPES = "feat|fix|test|refactor|perf|docs|style|chore|build|ci"
_SUBJECT = re.compile(rf"(?:({_TYPES})(?:\([^)]*\))?!?:)?\s*(.*)", re.IGNORECASE)


class Committer:
    def __init__(self, job: Job, screen: Screen) -> None:
        self.job, self.screen = job, screen
        self.site, self.work, self.worktree = screen.site, screen.work, screen.desk.worktree

    def message(self, typed: str, forced: str = "") -> str:
        """`type(NN-MM): subject`, however much of that the agent wrote itself."""
        first, _, body = typed.strip().partition("\n")
        found = _SUBJECT.match(first)
        assert found
        kind = forced or (found[1] or ("fix" if self.screen.is_repair else "feat")).lower()
        subject = re.sub(r"^Task \d+:\s*", "", found[2])[:120].strip() or "finish the task"
        return f"{kind}({self.screen.plan.id}): {subject}\n\n{body.strip()}".strip()

    def owned(self, task: Task, paths: Iterable[str]) -> list[str]:
        """Those of the paths that the task declares."""
        scope = re.compile(scope_regex(task.files))
        return [path for path in paths if scope.fullmatch(path.removeprefix(self.site.project.prefix))]

    def share(self, task: Task, paths: Sequence[str], waiting: Iterable[Task]) -> list[str]:
        """Files that belong only to a task that is still to come stay for that task's own commit."""
        later = {path for other in waiting for path in self.owned(other, paths)}
        later.difference_update(self.owned(task, paths))
        return [path for path in paths if path not in later]

    async def committed(self) -> list[str]:
        return list(await asyncio.to_thread(self.site.history.changed, self.work.base, self.work.head))

    async def draft(self, paths: Sequence[str]) -> Draft:
        if not paths:
            return Draft(await asyncio.to_thread(self.site.history.tree, self.work.head))
        return Draft(await asyncio.to_thread(self.worktree.tree_with, paths), paths)

    async def commit(self, draft: Draft, message: str, task: Task | None, red: bool = False) -> None:
        """The commit, and the task's new standing, are stored as one."""
        job, work, site = self.job, self.work, self.site
        sha = await asyncio.to_thread(self._make, draft.tree, message) if draft.paths else ""
        if sha:
            number = task.number if task and not self.screen.is_repair else None
            work.commits.append({"sha": sha, "subject": message.partition("\n")[0], "task": number})
            work.head = sha
        if task:
            tasks.mark_red(work, task) if red else tasks.mark_finished(work, task)
        job.grants |= self.screen.policy.grants
        # The store comes first: a crash after it finds the same files, and a task that is already finished.
        site.ledger.save(job)
        if sha:
            site.ledger.log(job.id, f"committed {work.commits[-1]['subject']}")
            await asyncio.to_thread(self.worktree.advance, sha)

    def _make(self, tree: str, message: str) -> str:
        history, head = self.site.history, self.work.head
        if tree == history.tree(head):
            return ""
        sha = history.commit(tree, [head], message)
        self.site.keep(self.job, sha)
        return sha
