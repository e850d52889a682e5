"""A plan's verify commands, run on exactly what is about to be committed."""

import asyncio
from collections.abc import Sequence

from seawall.checks.runners import read_tests
from seawall.checks.verify import Proof
from seawall.engine.screening import Draft, Refusal, Screen
from seawall.guard.secrets import redact
from seawall.plans.model import Task


class Prover:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.site, self.work = screen.site, screen.work
        self._passed: dict[tuple[str, str], Proof] = {}  # by tree and command

    async def prove(self, key: str, commands: Sequence[str], draft: Draft, dispute: str) -> None:
        """Refuses at the first failure, unless it is disputed. `key` is what a dispute is filed under."""
        self.work.disputes.pop(key, None)
        for proof in await self._run(commands, draft, to_the_end=bool(dispute)):
            if proof.passed:
                self.work.proofs[redact(proof.command)] = proof.proves
            elif not dispute:
                raise Refusal(_failed(proof))
            else:
                self.work.disputes[key] = dispute
                self._withdraw(proof, f"fails, and the executor disputes it: {dispute}")

    async def failure(self, task: Task, draft: Draft) -> str:
        """How the task's commands fail, if they do. Nothing is recorded."""
        proofs = await self._run(task.verify.commands, draft)
        return "".join(_failed(proof) for proof in proofs if not proof.passed)

    async def prove_again(self, task: Task, draft: Draft) -> None:
        key = str(task.number)
        await self.prove(key, task.verify.commands, draft, self.work.disputes.get(key, ""))

    async def look_again(self, task: Task, draft: Draft) -> None:
        """A later task may be meant to replace this one's work, so the validator weighs a failure."""
        commands = [command for command in task.verify.commands if redact(command) in self.work.proofs]
        for proof in await self._run(commands, draft, to_the_end=True):
            if not proof.passed:
                self._withdraw(proof, f"passed for task {task.number}, and fails after a later task.")

    async def expect_failure(self, task: Task, draft: Draft) -> None:
        proofs = await self._run(task.verify.commands, draft)
        if proofs and all(proof.passed and proof.proves for proof in proofs):
            raise Refusal("`red` is for a test that fails, but the task's verify commands pass.")

    async def fails_first(self, task: Task, tests: Draft) -> bool:
        """Whether the task's commands fail on its tests alone, or on those that were there already."""
        alone = await asyncio.to_thread(self.site.history.scratch, tests.tree, [self.work.head])
        async with self.site.desk(alone) as desk:
            for command in task.verify.commands:
                if not (proof := await self.site.verify(desk, command)).passed:
                    return bool(tests.paths or read_tests(proof.output).failing)
        return False

    async def _run(self, commands: Sequence[str], draft: Draft, to_the_end: bool = False) -> list[Proof]:
        known = [self._passed.get((draft.tree, command)) for command in commands]
        if all(known):
            return list(filter(None, known))
        proofs = []
        async with self.screen.kept_as(draft):
            for command, earlier in zip(commands, known, strict=True):
                proofs.append(proof := earlier or await self.site.verify(self.screen.desk, command))
                if proof.passed:
                    self._passed[draft.tree, command] = proof
                elif not to_the_end:
                    break
        return proofs

    def _withdraw(self, proof: Proof, why: str) -> None:
        self.work.proofs.pop(redact(proof.command), None)
        self.screen.remark(f"`{proof.command}` {why}\n{proof.output[-600:]}")


def _failed(proof: Proof) -> str:
    return f"This command failed:\n$ {proof.command}\n{proof.output}"
