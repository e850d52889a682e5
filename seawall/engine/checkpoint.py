"""The checkpoint: the project's own checks on a candidate, judged against the user's own commits."""

import asyncio
from collections.abc import Collection
from contextlib import AsyncExitStack
from dataclasses import asdict, replace

from seawall.checks.detect import find_checks
from seawall.checks.judge import Standing, judge, new_failures
from seawall.checks.model import NAMES, Check, Outcome
from seawall.checks.run import run_check
from seawall.engine import questions
from seawall.engine.queue import Verdict
from seawall.engine.site import Desk, Site
from seawall.engine.tasks import fingerprint
from seawall.guard.secrets import redact

# A red suite this quick gets two more runs to show that it is flaky. A slower one gets one.
_QUICK_SECONDS = 30
_KNOWN: tuple[Standing, ...] = ("green", "red_before", "expected")
_WORDS: dict[Standing, str] = {
    "green": "passed",
    "absent": "absent",
    "red_before": "failed before this phase too, and nothing new fails",
    "expected": "fails until a later plan lands",
    "unclear": "failed before this phase too, and you chose to go on without it",
}


class _SetUpFailed(Exception):
    pass


class _Trial:
    """One commit under test. It takes a worktree only if there is something that it does not know already."""

    def __init__(self, site: Site, commit: str, tree: str, label: str) -> None:
        self.site, self.commit, self.tree, self.label = site, commit, tree, label
        self.stack = AsyncExitStack()
        self.lent: Desk | None = None
        self.unbuilt: Check | None = None  # a build that is known to pass, but has not been run here
        self._installed = False

    async def desk(self, install: bool = True) -> Desk:
        self.lent = self.lent or await self.stack.enter_async_context(
            self.site.desk(self.commit, install=False)
        )
        if install and not self._installed:
            await self.site.install(self.lent)
            self._installed = True
        if self.lent.problem:
            raise _SetUpFailed(self.lent.problem)
        return self.lent


class Checkpoint:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._found: dict[str, list[Check]] = {}  # by tree
        self._outcomes: dict[str, Outcome] = {}
        self._baselines: dict[str, asyncio.Task[dict[str, Outcome]]] = {}
        self._freezing = asyncio.Lock()
        self._frozen = False
        site.run.surveying = 0

    def baseline(self, commit: str) -> asyncio.Task[dict[str, Outcome]]:
        if commit not in self._baselines:
            self._baselines[commit] = asyncio.create_task(self._run_baseline(commit))
            self._site.run.surveying += 1
            self._baselines[commit].add_done_callback(self._surveyed)
        return self._baselines[commit]

    def forget_failures(self) -> None:
        """The user may have changed the machine or the settings."""
        self._found.clear()
        self._outcomes.clear()
        self._baselines = {commit: task for commit, task in self._baselines.items() if not task.done()}

    async def close(self) -> None:
        for task in self._baselines.values():
            task.cancel()
        await asyncio.gather(*self._baselines.values(), return_exceptions=True)

    async def verdict(self, commit: str, plans: Collection[str] = ()) -> Verdict:
        """`plans` are those that the commit adds to the tip."""
        run = self._site.run
        expected = [name for name, fixer in run.expected.items() if fixer not in plans]
        trial = await self._trial(commit, ", ".join(plans))
        if commit in self._baselines:
            await asyncio.shield(self._baselines[commit])
        standings: dict[str, str] = {"test": _WORDS["absent"]}
        held, worked = False, []
        async with trial.stack:
            try:
                checks = await self._checks(trial)
                for check in checks:
                    outcome, standing, before = await self._judged(trial, check, expected)
                    if standing not in _WORDS or (standing == "unclear" and check.name not in run.rulings):
                        return _refusal(outcome, standing, before)
                    standings[check.name] = _describe(outcome, standing)
                    held |= standing == "expected"
                    worked += [check.name] if outcome.status == "passed" or outcome.tests else []
            except _SetUpFailed as failure:
                return Verdict(question=questions.cannot_run("The set-up command", str(failure)))
        return Verdict(held=held, standings=standings, checks=self._detected(checks), worked=worked)

    async def _judged(
        self, trial: _Trial, check: Check, expected: Collection[str]
    ) -> tuple[Outcome, Standing, list[Outcome]]:
        run, key = self._site.run, self._key(trial, check)
        fresh = key not in self._outcomes
        outcome = await self._outcome(trial, check)
        is_plain = outcome.status == "passed" and not (outcome.idle or outcome.silent)
        before = [] if is_plain else await self._before(check.name)

        def standing(outcome: Outcome) -> Standing:
            found = judge(outcome, before=before, ran_tests=check.name in run.worked, expected=expected)
            return "red" if found == "unclear" and run.rulings.get(check.name) == "repair" else found

        if fresh and check.name == "test" and outcome.status == "failed" and standing(outcome) not in _KNOWN:
            for _ in range(2 if outcome.seconds < _QUICK_SECONDS else 1):
                if standing(again := await self._run(trial, check)) in _KNOWN:
                    run.flaky = sorted({*run.flaky, *new_failures(outcome, before)})
                    self._site.ledger.log("", f"Flaky, as it passed on another run: {', '.join(run.flaky)}")
                    outcome = self._keep(key, replace(again, flaky=True))
                    break
        return outcome, standing(outcome), before

    async def _before(self, name: str) -> list[Outcome]:
        baselines = [await asyncio.shield(self.baseline(commit)) for commit in self._site.run.baselines]
        return [outcomes[name] for outcomes in baselines if name in outcomes]

    def _surveyed(self, _: object) -> None:
        self._site.run.surveying -= 1
        self._site.ledger.wake()

    async def _run_baseline(self, commit: str) -> dict[str, Outcome]:
        trial = await self._trial(commit, "")
        async with trial.stack:
            try:
                # A check that the phase has gained since was not red here: it did not exist.
                own = {check.name for check in await self._detect(trial)}
                checks = [check for check in await self._checks(trial) if check.name in own]
                outcomes = {check.name: await self._outcome(trial, check) for check in checks}
            except _SetUpFailed:
                return {}
            if trial.lent and outcomes:
                made = await asyncio.to_thread(trial.lent.worktree.changed)
                self._site.litter.update(path for path, status in made.items() if status == "A")
        return outcomes

    async def _trial(self, commit: str, label: str) -> _Trial:
        """The first also fixes the checks at those of the starting commit, so that no plan can drop one."""
        site = self._site
        async with self._freezing:
            if not self._frozen:
                start = site.run.baselines[0]
                first = _Trial(site, start, await asyncio.to_thread(site.history.tree, start), "")
                async with first.stack:
                    site.run.checks = self._detected(await self._checks(first))
                self._frozen = True
        return _Trial(site, commit, await asyncio.to_thread(site.history.tree, commit), label)

    async def _detect(self, trial: _Trial) -> list[Check]:
        if trial.tree not in self._found:
            desk = await trial.desk(install=False)
            self._found[trial.tree] = find_checks(desk.shell.cwd, self._site.settings)
        return self._found[trial.tree]

    async def _checks(self, trial: _Trial) -> list[Check]:
        found = await self._detect(trial)
        frozen = [Check(**check) for check in self._site.run.checks if not self._is_set(check["name"])]
        checks = {check.name: check for check in (*found, *frozen)}
        return [checks[name] for name in NAMES if name in checks]

    def _detected(self, checks: list[Check]) -> list[dict[str, object]]:
        return [asdict(check) for check in checks if not self._is_set(check.name)]

    def _is_set(self, name: str) -> bool:
        return self._site.settings.get(f"checkpoint.{name.replace('-', '_')}_command") is not None

    async def _outcome(self, trial: _Trial, check: Check) -> Outcome:
        key = self._key(trial, check)
        stored = self._site.ledger.store.passed(self._site.run, key)
        if not (known := self._outcomes.get(key) or (Outcome(**stored) if stored else None)):
            return self._keep(key, await self._run(trial, check))
        if check.name == "build":
            trial.unbuilt = check
        return known

    async def _run(self, trial: _Trial, check: Check) -> Outcome:
        if build := trial.unbuilt:  # later checks may need what it makes
            trial.unbuilt = None
            await self._run(trial, build)
        site, desk = self._site, await trial.desk()
        async with site.turn():
            with site.ledger.span(trial.label, "check", check.name) as span:
                outcome = await run_check(check, desk.shell, site.settings, site.roots)
                span.outcome = outcome.status
        return replace(outcome, command=redact(outcome.command), cause=redact(outcome.cause))

    def _keep(self, key: str, outcome: Outcome) -> Outcome:
        self._outcomes[key] = outcome
        if outcome.status == "passed":
            self._site.ledger.store.save_pass(self._site.run, key, asdict(replace(outcome, output="")))
        return outcome

    def _key(self, trial: _Trial, check: Check) -> str:
        readiness = [
            value for key, value in self._site.settings.items() if key.startswith("checkpoint.ready")
        ]
        return f"{trial.tree} {fingerprint(check, readiness)}"


def _refusal(outcome: Outcome, standing: Standing, before: list[Outcome]) -> Verdict:
    output = f"{outcome.cause}\n{outcome.output}".strip()
    if standing == "cannot_run":
        return Verdict(
            question=questions.cannot_run(f"The {outcome.name} check (`{outcome.command}`)", output)
        )
    if standing == "unclear":
        return Verdict(question=questions.unclear(outcome.name, outcome.command, output))
    what = "failed" if outcome.status == "failed" else "worked before, and now finds nothing to run"
    failing = new_failures(outcome, before)
    old = any(earlier.status == "failed" for earlier in before)
    only = f"\nSome of this failed before the phase. What is new: {', '.join(failing[:20])}" if old else ""
    return Verdict(f"The {outcome.name} check {what}.\n$ {outcome.command}\n{output}{only}", failing)


def _describe(outcome: Outcome, standing: Standing) -> str:
    count = f" ({outcome.tests} test{'s' * (outcome.tests != 1)})" if outcome.tests else ""
    return _WORDS[standing] + (count if standing == "green" else "") + (", but is flaky" * outcome.flaky)
