"""`finish_task`: screen the changes, tidy them, run the task's verify commands, and commit.

When the agent says it is done, the same happens to whatever is left, so skipping the tool skips no check.
"""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from seawall.checks.must_haves import missing_artifacts
from seawall.checks.rules import broken_rules
from seawall.checks.tidy import tidy
from seawall.engine import tasks
from seawall.engine.screening import Refusal, Screen
from seawall.engine.state import Job
from seawall.guard.diff import Change
from seawall.guard.secrets import redact
from seawall.guard.weakening import is_test_path
from seawall.plans.model import Task
from seawall.plans.paths import scope_regex

MOST_TRIES = 5
_WHOLE_PLAN = "0"


class Finisher:
    def __init__(self, job: Job, screen: Screen) -> None:
        self.job, self.screen = job, screen
        self.site, self.desk, self.plan, self.work = screen.site, screen.desk, screen.plan, screen.work
        self.tasks = tasks.stretch(self.plan, self.work)
        self.last_refusal = ""
        self._passed: set[tuple[str, str]] = set()  # tree, command
        self._busy = asyncio.Lock()

    def given_up(self) -> str:
        worn_out = any(tries >= MOST_TRIES for tries in self.work.tries.values())
        return f"The same step failed {MOST_TRIES} times." if worn_out else ""

    async def finish_task(self, call: dict[str, Any]) -> tuple[bool, str]:
        task = next((task for task in self.tasks if task.number == call["task"]), None)
        if task is None:
            return False, f"Your tasks are: {', '.join(str(task.number) for task in self.tasks) or 'none'}."
        async with self._busy:
            try:
                changes = await self.screen.changes(bool(call.get("discard")))
                message, dispute = redact(call["message"]), redact(call.get("dispute", ""))
                return True, await self._finish(task, changes, message, bool(call.get("red")), dispute)
            except Refusal as refusal:
                return False, self._refuse(str(task.number), f"Task {task.number} is not finished. {refusal}")

    async def gate(self, result: dict[str, Any]) -> str | None:
        """Why the agent may not call itself done, if there is a reason."""
        if result.get("status") != "done":
            return None
        async with self._busy:
            known = len(self.work.remarks)
            try:
                await self._wrap_up(redact(str(result.get("dispute") or "")))
            except Refusal as refusal:
                lines = (f"The plan is not done. {refusal}", *self.work.remarks[known:])
                return self._refuse(_WHOLE_PLAN, "\n".join(lines))
        return None

    async def _wrap_up(self, dispute: str) -> None:
        for task in (task for task in self.tasks if not tasks.is_finished(self.work, task)):
            changes = await self.screen.changes(discard=True)
            if task.files and not changes and not self._touches(task, await self._committed()):
                raise Refusal(f"Task {task.number} is not done: none of its files has changed.")
            await self._finish(task, changes, task.name, False, self.work.disputes.get(str(task.number), ""))
        if changes := await self.screen.changes(discard=True):
            await self._finish_leftovers(changes)
        if tasks.is_last_stretch(self.plan, self.work):
            await self._prove_whole(dispute)
        self.work.proven_at = self.work.head

    async def _finish(self, task: Task, changes: list[Change], message: str, red: bool, dispute: str) -> str:
        waiting = [one for one in self.tasks if not tasks.is_finished(self.work, one) and one is not task]
        if tracer := next(
            (one for one in waiting if one.kind == "tracer" and one.number < task.number), None
        ):
            raise Refusal(f"Task {tracer.number} must pass first.")
        if not changes and tasks.is_finished(self.work, task):
            return f"Task {task.number} was already finished."
        message = self._message(message, "test" if red else "")
        await self._tidy(changes, message, red)
        # Files that belong only to another task stay for that task's own commit.
        paths = [
            one.path for one in changes if self._touches(task, [one.path]) or not self._kept(one, waiting)
        ]
        tested = await self._tree([change.path for change in changes])
        if red:
            await self._expect_failure(task, tested)
        else:
            await self._prove(str(task.number), task.verify.commands, tested, dispute)
            if task.tdd and task.number not in self.work.red:
                await self._commit_test_first(task, paths, message)
        sha = await self._commit(
            await self._tree(paths) if len(paths) < len(changes) else tested, message, task
        )
        self.work.red.append(task.number) if red else tasks.mark_finished(self.work, task)
        await self._record(sha)
        done = "has its failing test committed. Now make it pass" if red else "is finished"
        return f"Task {task.number} {done}." + ("" if sha else " It changed nothing.")

    async def _finish_leftovers(self, changes: list[Change]) -> None:
        """Edits made after their task was finished must pass that task's commands again."""
        paths, message = [change.path for change in changes], self._message("fix: follow-up changes")
        await self._tidy(changes, "", False)
        tested = await self._tree(paths)
        for task in self.tasks:
            if task is self.tasks[-1] or self._touches(task, paths):
                key = str(task.number)
                await self._prove(key, task.verify.commands, tested, self.work.disputes.get(key, ""))
        await self._record(await self._commit(tested, message, None))

    async def _prove_whole(self, dispute: str) -> None:
        plan, site, committed = self.plan, self.site, await self._committed()
        landed_some = (
            not self.screen.is_repair and site.run.landings_of(self.job.id) and not self.job.feedback
        )
        if plan.files and not committed and not landed_some and not self._merges():
            if not site.run.landings_of(self.job.id):
                self.work.finished.clear()
            raise Refusal("Nothing has changed that git can commit. If no change is needed, end as blocked.")
        if missing := missing_artifacts(plan, self.desk.shell.cwd):
            raise Refusal(f"The plan promises files that do not exist: {', '.join(missing)}.")
        if site.settings["rules.require_tests"]:
            whole = await asyncio.to_thread(site.history.read, self.work.base, self.work.head)
            self._hold_to_rules(None, whole, True)
        tree = await asyncio.to_thread(site.history.tree, self.work.head)
        await self._prove(_WHOLE_PLAN, plan.verification.commands, tree, dispute)

    async def _tidy(self, changes: list[Change], message: str, red: bool) -> None:
        self._hold_to_rules(message.partition("\n")[0] or None, changes, False)
        await self.site.install(self.desk)
        if self.desk.problem:
            raise Refusal(f"The project's dependencies can't be installed:\n{self.desk.problem}")
        findings = await tidy(self.desk.shell, changes, self.site.settings["checkpoint.check_seconds"])
        if findings and not red:  # a test for code that is still to come may well upset a linter
            raise Refusal(f"The project's linter has new findings:\n{findings}")

    async def _prove(self, key: str, commands: Sequence[str], tree: str, dispute: str) -> None:
        to_run = [command for command in commands if (tree, command) not in self._passed]
        self.work.disputes.pop(key, None)
        try:
            for command in to_run:
                proof = await self.site.verify(self.desk, command)
                if proof.passed:
                    self._passed.add((tree, command))
                    self.work.proofs[redact(command)] = proof.proves
                elif dispute:
                    self.work.disputes[key] = dispute
                    said = (
                        f"`{command}` fails, and the executor disputes it: {dispute}\n{proof.output[-600:]}"
                    )
                    self.work.remarks.append(redact(said))
                else:
                    raise Refusal(f"This command failed:\n$ {command}\n{proof.output}")
        finally:
            if to_run:
                await asyncio.to_thread(self.screen.sweep, tree)

    async def _expect_failure(self, task: Task, tree: str) -> None:
        if tree == await asyncio.to_thread(self.site.history.tree, self.work.head):
            raise Refusal("`red` commits a failing test, but nothing has changed.")
        proofs = [await self.site.verify(self.desk, command) for command in task.verify.commands]
        await asyncio.to_thread(self.screen.sweep, tree)
        if proofs and all(proof.passed and proof.proves for proof in proofs):
            raise Refusal("`red` is for a test that fails, but the task's verify commands pass.")

    async def _commit_test_first(self, task: Task, paths: list[str], message: str) -> None:
        """The agent wrote test and code together, so show that the test fails alone, and commit it alone."""
        tests = [path for path in paths if is_test_path(path)]
        if len(tests) == len(paths):
            return
        fails = False
        if tests and task.verify.commands:
            tree = await self._tree(tests)
            alone = await asyncio.to_thread(self.site.history.scratch, tree, [self.work.head])
            async with self.site.desk(alone) as desk:
                fails = not all([(await self.site.verify(desk, one)).passed for one in task.verify.commands])
        if fails:
            self.work.red.append(task.number)
            await self._record(await self._commit(tree, self._message(message, "test"), task))
        elif self.site.run.flags.get("tdd") and task.verify.commands:
            raise Refusal("This task is TDD, but it has no test that fails without its code.")
        else:
            self.work.remarks.append(f"Task {task.number} is TDD, but no test was seen to fail first.")

    async def _commit(self, tree: str, message: str, task: Task | None) -> str:
        def make() -> str:
            history, head = self.site.history, self.work.head
            sha = "" if tree == history.tree(head) else history.commit(tree, [head], message)
            if sha:
                self.site.keep(self.job, sha)
            return sha

        if sha := await asyncio.to_thread(make):
            number = task.number if task and not self.screen.is_repair else None
            self.work.commits.append({"sha": sha, "subject": message.partition("\n")[0], "task": number})
            self.work.head = sha
        return sha

    async def _record(self, sha: str) -> None:
        # The store comes first: a crash after it finds the same files, and a task that is already finished.
        self.job.grants |= self.screen.policy.grants
        self.site.ledger.save(self.job)
        if sha:
            self.site.ledger.log(self.job.id, f"committed {self.work.commits[-1]['subject']}")
            await asyncio.to_thread(self.desk.worktree.advance, sha)

    def _refuse(self, key: str, why: str) -> str:
        self.work.tries[key] = self.work.tries.get(key, 0) + 1
        self.last_refusal = redact(why)
        self.site.ledger.log(self.job.id, why.partition("\n")[0].rstrip(":"))
        self.site.ledger.save(self.job)
        return self.last_refusal

    def _hold_to_rules(self, subject: str | None, changes: Sequence[Change], whole: bool) -> None:
        if broken := broken_rules(self.site.settings, self.site.project.prefix, subject, changes, whole):
            raise Refusal("\n".join(broken))

    def _message(self, message: str, forced: str = "") -> str:
        return tasks.commit_message(self.plan.id, message, "fix" if self.screen.is_repair else "feat", forced)

    def _merges(self) -> bool:
        return self.screen.is_repair and bool(self.job.diagnosis.get("conflicts"))

    def _kept(self, change: Change, others: Sequence[Task]) -> bool:
        return any(self._touches(other, [change.path]) for other in others)

    def _touches(self, task: Task, paths: Sequence[str]) -> bool:
        scope = re.compile(scope_regex(task.files))
        return any(scope.fullmatch(path.removeprefix(self.site.project.prefix)) for path in paths)

    async def _committed(self) -> list[str]:
        return list(await asyncio.to_thread(self.site.history.changed, self.work.base, self.work.head))

    async def _tree(self, paths: Sequence[str]) -> str:
        return await asyncio.to_thread(self.desk.worktree.tree_with, paths)
