"""The checkpoint: the project's own checks on a candidate, judged against the user's own commits."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import asdict, replace
from functools import partial

from seawall.checks.judge import Standing, judge, new_failures
from seawall.checks.model import NAMES, Check, Outcome
from seawall.engine import questions
from seawall.engine.queue import Verdict
from seawall.engine.site import Site
from seawall.engine.trials import Known, SetUpFailed, Trial, on_trial
from seawall.text import count

_QUICK_SECONDS = 30  # a suite this quick is cheaper to run again than a debugger is to call
_ACCOUNTED_FOR: tuple[Standing, ...] = ("green", "red_before", "expected")
_WORDS: dict[Standing, str] = {
    "green": "passed",
    "absent": "absent",
    "red_before": "failed before this phase too, and nothing new fails",
    "expected": "fails until a later plan lands",
    "unclear": "failed before this phase too, and you chose to go on without it",
}


class Checkpoint:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._known = Known()
        self._baselines: dict[str, asyncio.Task[dict[str, Outcome]]] = {}
        self._freezing = asyncio.Lock()
        self._frozen = False
        site.run.surveying = 0

    def baseline(self, commit: str) -> asyncio.Task[dict[str, Outcome]]:
        if commit not in self._baselines:
            self._baselines[commit] = asyncio.create_task(self._run_baseline(commit))
            self._baselines[commit].add_done_callback(self._surveyed)
            self._site.run.surveying += 1
        return self._baselines[commit]

    def forget_failures(self) -> None:
        """The user may have changed the machine or the settings."""
        self._known = Known()
        self._baselines = {commit: task for commit, task in self._baselines.items() if not task.done()}

    async def close(self) -> None:
        for task in self._baselines.values():
            task.cancel()
        await asyncio.gather(*self._baselines.values(), return_exceptions=True)

    async def verdict(self, commit: str, plans: Collection[str] = ()) -> Verdict:
        """`plans` are those that the commit adds to the tip."""
        await self._freeze()
        if commit in self._baselines:
            await asyncio.shield(self._baselines[commit])
        site = self._site
        due = [id for id in plans if not site.has_more_to_write(site.ledger.jobs[id])]
        expected = [name for name, fixer in site.run.expected.items() if fixer not in due]
        later = {job.id for job in site.ledger.plans if job.state != "landed"}.difference(due)
        to_come = [file for plan in site.phase.plans.values() if plan.id in later for file in plan.files]
        async with on_trial(site, self._known, commit, ", ".join(plans)) as trial:
            try:
                return await self._verdict(trial, expected, to_come)
            except SetUpFailed as failure:
                return Verdict(question=questions.cannot_run("The set-up command", str(failure)))

    async def _verdict(self, trial: Trial, expected: Collection[str], to_come: Collection[str]) -> Verdict:
        standings, held, worked = {"test": _WORDS["absent"]}, False, []
        checks = await self._checks(trial)
        for check in checks:
            outcome, standing, before = await self._judged(trial, check, expected, to_come)
            if standing not in _WORDS or (standing == "unclear" and check.name not in self._site.run.rulings):
                return _refusal(outcome, standing, before)
            standings[check.name] = _describe(outcome, standing)
            held |= standing == "expected"
            worked += [check.name] if outcome.status == "passed" or outcome.tests else []
        return Verdict(held=held, standings=standings, checks=self._detected(checks), worked=worked)

    async def _judged(
        self, trial: Trial, check: Check, expected: Collection[str], to_come: Collection[str]
    ) -> tuple[Outcome, Standing, list[Outcome]]:
        run, known = self._site.run, trial.recall(check)
        outcome = known or await trial.run(check)
        is_plain = outcome.status == "passed" and not (outcome.idle or outcome.silent)
        before = [] if is_plain else await self._before(trial.commit, check.name)
        worked = check.name in run.worked
        standing_of = partial(judge, before=before, ran_tests=worked, expected=expected, to_come=to_come)
        if not known:
            again = await self._steadied(
                trial, check, outcome, before, lambda one: standing_of(one) in _ACCOUNTED_FOR
            )
            outcome = trial.keep(check, again)
        standing = standing_of(outcome)
        to_repair = standing == "unclear" and run.rulings.get(check.name) == "repair"
        return outcome, "red" if to_repair else standing, before

    async def _steadied(
        self,
        trial: Trial,
        check: Check,
        outcome: Outcome,
        before: list[Outcome],
        is_fine: Callable[[Outcome], bool],
    ) -> Outcome:
        """The outcome of another run, if the tests turn out to fail only now and then."""
        if check.name != "test" or outcome.status != "failed" or is_fine(outcome):
            return outcome
        run, failures = self._site.run, new_failures(outcome, before)
        suspected = bool(failures) and set(failures) <= set(run.flaky)
        for _ in range(1 + (outcome.seconds < _QUICK_SECONDS) + 3 * suspected):
            if is_fine(again := await trial.run(check)):
                run.flaky = sorted({*run.flaky, *failures})
                self._site.ledger.log("", f"Flaky, as it passed on another run: {', '.join(failures)}")
                return replace(again, flaky=True)
        return outcome

    async def _before(self, commit: str, name: str) -> list[Outcome]:
        """On the user's branch as this commit last met it: what has been mended there is excused no more."""
        first, *later = self._site.run.baselines
        met = [one for one in later if await asyncio.to_thread(self._site.project.git.contains, commit, one)]
        for baseline in reversed([first, *met]):
            if outcome := (await asyncio.shield(self.baseline(baseline))).get(name):
                return [outcome]
        return []

    async def _run_baseline(self, commit: str) -> dict[str, Outcome]:
        await self._freeze()
        async with on_trial(self._site, self._known, commit) as trial:
            # A check that the phase has gained since was not red here: it did not exist.
            own = {check.name for check in await trial.detect()}
            checks = [check for check in await self._checks(trial) if check.name in own]
            try:
                outcomes = {
                    one.name: trial.recall(one) or await self._first_look(trial, one) for one in checks
                }
            except SetUpFailed:
                return {}
            self._site.litter.update(await trial.leavings())
        return outcomes

    async def _first_look(self, trial: Trial, check: Check) -> Outcome:
        """A test that failed here by chance would be excused for the whole phase, so make sure of it."""
        outcome = await trial.run(check)
        if outcome.seconds < _QUICK_SECONDS:
            outcome = await self._steadied(trial, check, outcome, [], lambda one: one.status == "passed")
        return trial.keep(check, outcome)

    def _surveyed(self, _: object) -> None:
        self._site.run.surveying -= 1
        self._site.ledger.wake()

    async def _freeze(self) -> None:
        """Fix the checks at those of the starting commit, so that no plan can drop one."""
        site = self._site
        async with self._freezing:
            if not self._frozen:
                async with on_trial(site, self._known, site.run.baselines[0]) as first:
                    site.run.checks = self._detected(await self._checks(first))
                self._frozen = True

    async def _checks(self, trial: Trial) -> list[Check]:
        found = await trial.detect()
        frozen = [Check(**check) for check in self._site.run.checks if not self._is_set(check["name"])]
        checks = {check.name: check for check in (*found, *frozen)}
        return [checks[name] for name in NAMES if name in checks]

    def _detected(self, checks: list[Check]) -> list[dict[str, object]]:
        return [asdict(check) for check in checks if not self._is_set(check.name)]

    def _is_set(self, name: str) -> bool:
        return self._site.settings.get(f"checkpoint.{name.replace('-', '_')}_command") is not None


def _refusal(outcome: Outcome, standing: Standing, before: list[Outcome]) -> Verdict:
    output = f"{outcome.cause}\n{outcome.output.removesuffix(outcome.cause)}".strip()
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
    tests = f" ({count(outcome.tests, 'test')})" if outcome.tests else ""
    return _WORDS[standing] + (tests if standing == "green" else "") + (", but is flaky" * outcome.flaky)
