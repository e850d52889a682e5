"""`finish_task`: screen the changes, tidy them, run the task's verify commands, and commit.

When the agent says it is done, the same happens to whatever is left, so skipping the tool skips no check.
"""

import asyncio
import os
import re
from collections.abc import Awaitable, Sequence
from typing import Any

from seawall.checks.must_haves import missing_artifacts
from seawall.checks.rules import broken_rules
from seawall.checks.tidy import tidy
from seawall.engine import tasks
from seawall.engine.committing import Committer
from seawall.engine.proving import Prover
from seawall.engine.screening import Draft, Refusal, Screen
from seawall.engine.state import Job
from seawall.guard.diff import Change
from seawall.guard.kinds import is_test_path
from seawall.guard.secrets import redact
from seawall.plans.model import Task

MOST_TRIES = 5
_WHOLE_PLAN = "0"
_WORTH_REPEATING = 400  # characters
# What differs between two runs of one failure.
_INCIDENTAL = re.compile(r"0x[0-9a-f]{6,}|[\d.]+ ?m?s\b|pytest-\d+")


class Finisher:
    """Its two entry points are called one at a time, by the agent's lane."""

    def __init__(self, job: Job, screen: Screen) -> None:
        self.job, self.screen = job, screen
        self.site, self.desk, self.plan, self.work = screen.site, screen.desk, screen.plan, screen.work
        self.git, self.prover = Committer(job, screen), Prover(screen)
        self.tasks = tasks.stretch(self.plan, self.work)
        self.last_refusal = ""
        self._just_refused = ("", "")  # the step, and the gist of why

    def given_up(self) -> str:
        worn_out = any(tries >= MOST_TRIES for tries in self.work.tries.values())
        return f"The same step failed {MOST_TRIES} times." if worn_out else ""

    async def finish_task(self, call: dict[str, Any]) -> tuple[bool, str]:
        task = next((task for task in self.tasks if task.number == call["task"]), None)
        if task is None:
            return False, f"Your tasks are: {', '.join(str(task.number) for task in self.tasks) or 'none'}."
        return await self._reply(
            str(task.number), f"Task {task.number} is not finished.", self._on(task, call)
        )

    async def gate(self, result: dict[str, Any]) -> str | None:
        """Why the agent may not call itself done, if there is a reason."""
        if result.get("status") != "done":
            return None
        wrapping_up = self._wrap_up(redact(result.get("dispute", "")))
        done, reply = await self._reply(_WHOLE_PLAN, "The plan is not done.", wrapping_up)
        return None if done else reply

    async def _reply(self, key: str, otherwise: str, step: Awaitable[str]) -> tuple[bool, str]:
        """Take the step. The agent also hears what was undone or noted on the way."""
        known, (other, gist) = len(self.work.remarks), self._just_refused
        self._just_refused = ("", "")
        try:
            return True, redact("\n".join([await step, *self.work.remarks[known:]]))
        except Refusal as refusal:
            why = redact("\n".join([str(refusal), *self.work.remarks[known:]]))
        self.last_refusal, self._just_refused = f"{otherwise} {why}", (key, _INCIDENTAL.sub("", why))
        self.work.tries[key] = self.work.tries.get(key, 0) + 1
        self.site.ledger.log(self.job.id, self.last_refusal.partition("\n")[0].rstrip(":"))
        self.site.ledger.save(self.job)
        # One fault stops every later step of the same reply, and its output need be read only once.
        repeated = other != key and gist == self._just_refused[1] and len(why) > _WORTH_REPEATING
        return False, f"{otherwise} The reason is the same as last time." if repeated else self.last_refusal

    async def _on(self, task: Task, call: dict[str, Any]) -> str:
        changes = await self.screen.changes("all" if call.get("discard") else "protected")
        red, message = bool(call.get("red")), redact(call["message"])
        if not changes and tasks.is_finished(self.work, task):
            return f"Task {task.number} was already finished."
        await self._finish(task, changes, message, red, redact(call.get("dispute", "")))
        done = "has its failing test committed. Now make it pass" if red else "is finished"
        weakened = " ".join(self.screen.weakened(changes))
        owed = f"\nThe reviewer will ask why, so say it under `deviations`: {weakened}" if weakened else ""
        return f"Task {task.number} {done}.{owed}"

    async def _wrap_up(self, dispute: str) -> str:
        for task in self._waiting():
            changes = await self.screen.changes("stray")
            await self._finish(task, changes, task.name, False, dispute, asked=False)
        if changes := await self.screen.changes("stray"):
            await self._finish_leftovers(changes)
        if tasks.is_last_stretch(self.plan, self.work):
            await self._prove_whole(dispute)
        self.work.proven_at = self.work.head
        return ""

    async def _finish(
        self, task: Task, changes: list[Change], typed: str, red: bool, dispute: str, asked: bool = True
    ) -> None:
        waiting, changed = [one for one in self._waiting() if one is not task], [one.path for one in changes]
        if tracers := [one.number for one in waiting if one.kind == "tracer" and one.number < task.number]:
            raise Refusal(f"Task {tracers[0]} must pass first.")
        paths, message = self.git.share(task, changed, waiting), self.git.message(typed, "test" * red)
        idle = not self.git.owned(task, paths) and await self._is_untouched(task)
        if red and not paths:
            raise Refusal("`red` commits a failing test, but nothing has changed.")
        if idle and not (paths or dispute or (asked and self._has_files(task))):
            how = "If that is right, call finish_task and say why in `dispute`."
            raise Refusal(f"None of task {task.number}'s files has changed: {', '.join(task.files)}. {how}")
        findings = await self._tidy(changes, message)
        # Every tree is made before a command runs, so that what a command writes is screened in its turn.
        tested = await self.git.draft(changed)
        if findings and not red:  # a test for code that is still to come may well upset a linter
            # The commands run all the same, so that one more turn can mend both.
            raise Refusal(f"{findings}\n{await self.prover.failure(task, tested)}".strip())
        own = tested if paths == changed else await self.git.draft(paths)
        if red:
            await self.prover.expect_failure(task, tested)
        else:
            tests = await self._tests_alone(task, paths)
            await self.prover.prove(str(task.number), task.verify.commands, tested, dispute)
            await self._prove_earlier(task, paths, tested)
            if tests:
                await self._commit_test_first(task, tests, message)
        if idle and not red:
            self.screen.remark(f"Task {task.number} changed none of its files. {dispute}".strip())
        await self.git.commit(own, message, task, red)

    async def _finish_leftovers(self, changes: list[Change]) -> None:
        """Edits made after their task was finished must pass that task's commands again."""
        if findings := await self._tidy(changes, ""):
            raise Refusal(findings)
        tested = await self.git.draft([change.path for change in changes])
        for task in self.tasks:
            if task is self.tasks[-1] or self.git.owned(task, tested.paths):
                await self.prover.prove_again(task, tested)
        await self.git.commit(tested, self.git.message("fix: follow-up changes"), None)

    async def _prove_earlier(self, task: Task, paths: Sequence[str], tested: Draft) -> None:
        """So must edits that come with a later task, unless that task declares the same files."""
        for other in self.tasks:
            if other is task or not tasks.is_finished(self.work, other):
                continue
            if touched := self.git.owned(other, paths):
                shared = touched == self.git.owned(task, touched)
                await (self.prover.look_again if shared else self.prover.prove_again)(other, tested)

    async def _prove_whole(self, dispute: str) -> None:
        plan, site, work = self.plan, self.site, self.work
        whole = await asyncio.to_thread(site.history.read, work.base, work.head)
        if not whole and self._owes_a_change():
            for task in self.tasks if not site.run.landings_of(self.job.id) else ():
                work.finished.pop(str(task.number), None)
            raise Refusal("Nothing has changed that git can commit. If no change is needed, end as blocked.")
        if missing := missing_artifacts(plan, self.desk.shell.cwd):
            raise Refusal(f"The plan promises files that do not exist: {', '.join(missing)}.")
        self._hold_to_rules(None, whole, True)
        if commands := plan.verification.commands:
            await self.prover.prove(_WHOLE_PLAN, commands, await self.git.draft(()), dispute)
        for sentence in (*self.screen.edited_scripts(whole), *await self._ignored(whole)):
            self.screen.remark(sentence)

    async def _tidy(self, changes: list[Change], message: str) -> str:
        """Format the changes, and return what the linter has against them."""
        self._hold_to_rules(message.partition("\n")[0] or None, changes, False)
        await self.site.install(self.desk)
        if self.desk.problem:
            raise Refusal(f"The project's dependencies can't be installed:\n{self.desk.problem}")
        findings = await tidy(self.desk.shell, changes, self.site.settings["checkpoint.check_seconds"])
        return findings and f"The project's linter has new findings:\n{findings}"

    async def _tests_alone(self, task: Task, paths: Sequence[str]) -> Draft | None:
        """The tests of a TDD task whose agent wrote its code without first showing one fail."""
        tests = [path for path in paths if is_test_path(path)]
        skipped = task.tdd and task.number not in self.work.red and len(tests) < len(paths)
        return await self.git.draft(tests) if skipped else None

    async def _commit_test_first(self, task: Task, tests: Draft, message: str) -> None:
        if task.verify.commands and await self.prover.fails_first(task, tests):
            await self.git.commit(tests, self.git.message(message, "test"), task, red=True)
        elif task.verify.commands and self.site.run.flags.get("tdd"):
            raise Refusal("This task is TDD, but it has no test that fails without its code.")
        else:
            self.screen.remark(f"Task {task.number} is TDD, but no test was seen to fail first.")

    async def _ignored(self, committed: Sequence[Change]) -> list[str]:
        prefix, done = self.site.project.prefix, {change.path for change in committed}
        paths = [prefix + file for file in self.plan.files if os.path.isfile(self.desk.shell.cwd / file)]
        paths = [path for path in paths if path not in done]
        options = (
            "--others",
            "--ignored",
            "--exclude-standard",
            "--",
            *(f":(literal){one}" for one in paths),
        )
        ignored = await asyncio.to_thread(self.desk.worktree.git.paths, "ls-files", *options) if paths else []
        return [f"Git ignores {path}, so it is not committed or delivered." for path in ignored]

    def _hold_to_rules(self, subject: str | None, changes: Sequence[Change], whole: bool) -> None:
        if broken := broken_rules(self.site.settings, self.site.project.prefix, subject, changes, whole):
            raise Refusal("\n".join(broken))

    def _waiting(self) -> list[Task]:
        return [task for task in self.tasks if not tasks.is_finished(self.work, task)]

    def _owes_a_change(self) -> bool:
        if self.screen.is_repair:  # keeping one side of a conflict as it stands changes nothing
            return not self.job.diagnosis.get("conflicts")
        has_landed = self.site.run.landings_of(self.job.id) and not self.job.feedback
        return bool(self.plan.files or self.plan.deletes) and not has_landed

    async def _is_untouched(self, task: Task) -> bool:
        if not task.files or self.screen.is_repair:
            return False
        landed = (path for landing in self.site.run.landings_of(self.job.id) for path in landing["files"])
        earlier = landed if self.job.feedback else ()  # then the task is being gone over again
        return not self.git.owned(task, [*await self.git.committed(), *earlier])

    def _has_files(self, task: Task) -> bool:
        return any("*" in file or os.path.lexists(self.desk.shell.cwd / file) for file in task.files)
