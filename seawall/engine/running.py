"""A run from start to end: open, conduct, review, deliver, record."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import psutil

from seawall.crew.session import preload
from seawall.engine import budget, life, questions
from seawall.engine.answers import apply_answer
from seawall.engine.checkpoint import Checkpoint
from seawall.engine.cleaning import drop_refs
from seawall.engine.conductor import Conductor
from seawall.engine.delivery import MOST_MERGES, Moved, deliver, is_under_review, obstacle
from seawall.engine.finalising import finalise, offer
from seawall.engine.landing import Landing
from seawall.engine.ledger import Ledger
from seawall.engine.live import announce
from seawall.engine.notifying import notify
from seawall.engine.opening import DAMAGED, align_jobs, follow_order, open_site, take_bearings
from seawall.engine.order import Order, read_order
from seawall.engine.queue import Queue
from seawall.engine.recording import record
from seawall.engine.site import Office, Site
from seawall.engine.snapshot import Snapshot, snapshot_of
from seawall.engine.state import Question, RunState
from seawall.engine.validating import begin_review
from seawall.errors import SeawallError
from seawall.guard.secrets import redact
from seawall.plans.paths import scope_regex
from seawall.workspace.strays import end_strays

Watcher = Callable[[Ledger], None]  # called whenever something may have changed
_BYTES_PER_AGENT = 400 * 2**20  # the CLI, and the tests that it runs


def run_phase(order: Order, watch: Watcher) -> Snapshot:
    """Call with the repository's lock held."""
    threading.Thread(target=preload).start()
    site = open_site(order)
    follow_order(site, order)
    watch(site.ledger)
    try:
        see_through(site, _Run(site, order, watch).conduct())
    finally:
        end_strays(str(order.project.state))
        site.pool.keep_all_work()
        watch(site.ledger)
    seen = snapshot_of(site.ledger.store, site.run, live=False)
    event = {"done": "done", "unfinished": "failure", "gaps_found": "failure"}.get(seen.state)
    if event and (problem := notify(site, event, seen.headline)):
        site.ledger.log("", problem)
        watch(site.ledger)
    return seen


def see_through(office: Office, work: Coroutine[Any, Any, RunState]) -> None:
    """Run to the end, or until a signal, and store how it ended."""
    run = office.run

    async def main() -> RunState:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)
        loop.set_default_executor(ThreadPoolExecutor(128))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                loop.add_signal_handler(number, lambda: task.cancelling() or task.cancel())
        try:
            return await task
        except asyncio.CancelledError:
            return "interrupted"

    try:
        run.state = asyncio.run(main())
    except Exception as error:
        # What is in memory may be ahead of a transaction that failed, so mark only what was stored.
        if stored := office.ledger.store.run(run.key):
            stored.state, stored.message = "unfinished", redact(str(error) or repr(error))
            office.ledger.store.save_run(stored)
        raise
    stored = office.ledger.store.run(run.key) if run.state == "interrupted" else None
    if stored:
        stored.state = "interrupted"
    office.ledger.store.save_run(stored or run)


class _Run:
    def __init__(self, site: Site, order: Order, watch: Watcher) -> None:
        self.site, self.order, self.watch = site, order, watch
        self.ledger, self.run = site.ledger, site.run
        self.checkpoint = Checkpoint(site)
        self.queue = Queue(site.ledger, Landing(site, self.checkpoint))
        self._known = {question.id for question in self.ledger.open_questions()}
        self._announced: object = None
        self._notices: set[asyncio.Future[str]] = set()

    async def conduct(self) -> RunState:
        site, run = self.site, self.run
        if not self._may_go_on():
            return "waiting"
        take_bearings(site)
        run.state, run.message = "running", ""
        self._settle_for_free()
        self._take_answers()
        align_jobs(site, self.order.flags.get("retry", False))
        self.ledger.log("", site.sandbox.describe())
        warming = asyncio.ensure_future(self._warm())
        try:
            await self._work_and_deliver()
        finally:
            warming.cancel()
            await asyncio.gather(warming, self.checkpoint.close(), return_exceptions=True)
        if not obstacle(site):
            record(site)
        offer(site)
        self._look_around(answers=False)
        await asyncio.gather(*self._notices)
        self.ledger.store.drop_old_runs()
        drop_refs(site.project.git, run)
        return self._ending()

    async def _work_and_deliver(self) -> None:
        site, run, merges, refusal = self.site, self.run, 0, ""
        while True:
            if run.finalising:
                refusal = await finalise(site, self.checkpoint)
            step = partial(life.step, site)
            await Conductor(
                self.ledger, site.scheduler, self.queue, step, self._slots, self._look_around
            ).drain()
            if run.finalising or begin_review(site):
                continue
            try:
                run.message = refusal or await self._prove_tip() or await deliver(site)
            except Moved:
                if (merges := merges + 1) <= MOST_MERGES:
                    continue
                run.message = "Your branch kept moving. Run again when it is still."
            if not any(question.choice for question in self.ledger.store.questions(run)):
                return

    async def _prove_tip(self) -> str:
        """A branch that was rebuilt, or found without its records, has not passed the checkpoint as it is."""
        run = self.run
        if run.green == run.tip or run.expected or not run.undelivered or is_under_review(self.site):
            return ""
        verdict = await self.checkpoint.verdict(run.tip)
        if verdict.may_land:
            run.green, run.standings = run.tip, verdict.standings
            return ""
        return f"It does not pass the checkpoint. {verdict.why}"

    async def _warm(self) -> None:
        """Check the starting commit beside the first executors, then get worktrees ready for wider waves."""
        site = self.site
        todo = [
            job for job in site.scheduler.in_order(self.ledger.jobs) if job.state in ("pending", "running")
        ]
        if not todo:
            return
        await asyncio.shield(self.checkpoint.baseline(self.run.baselines[0]))
        widest = max(sum(job.wave == other.wave for other in todo) for job in todo)
        while len(site.pool.slots) <= min(widest, site.settings["concurrency"]):
            async with site.desk(self.run.tip, new=True):
                pass

    def _slots(self) -> tuple[int, int]:
        settings = self.site.settings
        busy = sum(span.role == "executor" and not span.ended for span in self.ledger.spans)
        room = busy + psutil.virtual_memory().available // _BYTES_PER_AGENT
        return max(1, min(settings["concurrency"] - self.site.throttle, room)), settings[
            "validator_concurrency"
        ]

    def _look_around(self, answers: bool = True) -> None:
        site, ledger = self.site, self.ledger
        if answers and self._take_answers():
            self._reread()
        for question in ledger.open_questions():
            if question.id not in self._known:
                self._known.add(question.id)
                ledger.log(question.plan, f"question {question.name}: {' or '.join(question.options)}?")
                self._notices.add(asyncio.ensure_future(self._tell(question)))
        running = [
            job
            for job in ledger.plans
            if job.state not in ("pending", "landed", "failed", "blocked", "waiting")
        ]
        line = Snapshot(self.run, ledger.jobs, ledger.open_questions(), ledger.spans, True).headline
        if (now := (line, [job.id for job in running])) != self._announced:
            self._announced, prefix = now, site.project.prefix
            scopes = {job.id: scope_regex(prefix + file for file in site.plan(job).files) for job in running}
            announce(site.project, f"phase {self.run.number}", line, scopes)
        self.watch(ledger)

    async def _tell(self, question: Question) -> str:
        if problem := await asyncio.to_thread(
            notify, self.site, "question", f"{question.name}: {question.text}"
        ):
            self.ledger.log("", problem)
        return problem

    def _take_answers(self) -> bool:
        answered = [question for question in self.ledger.store.questions(self.run) if question.choice]
        for question in answered:
            apply_answer(self.site, question)
        return bool(answered)

    def _reread(self) -> None:
        """Before answering, the user may have changed the settings, the machine or the waiting plan."""
        self.checkpoint.forget_failures()
        try:
            fresh = read_order(self.site.project, self.order.phase.folder, self.order.flags)
        except SeawallError as error:
            return self.ledger.log("", f"Going on with the plans and settings as they were. {error}")
        self.site.settings = fresh.settings
        self.run.budget_usd = fresh.settings["budget.run_usd"] or self.run.budget_usd
        for job in self.ledger.plans:
            if job.state == "pending" and job.id in fresh.phase.plans:
                self.site.phase.plans[job.id] = fresh.phase.plans[job.id]

    def _settle_for_free(self) -> None:
        """Running again is itself the answer, where trying costs nothing or the budget has been raised."""
        for question in self.ledger.open_questions():
            if question.kind == "cannot_run":
                self.ledger.store.answer(question, "retry")
            elif question.kind == "phase_budget" and not budget.exhausted(self.site):
                self.ledger.store.answer(question, "raised in the settings")

    def _may_go_on(self) -> bool:
        store = self.ledger.store
        for question in store.questions(self.run):
            if question.kind == "damaged" and question.choice:
                store.settle(question)
                store.set_fact(DAMAGED, "" if question.choice == "continue" else store.fact(DAMAGED))
        if moved := store.fact(DAMAGED):
            self.ledger.ask(None, questions.damaged(moved))
        return not moved

    def _ending(self) -> RunState:
        run, jobs = self.run, self.site.scheduler.in_order(self.ledger.jobs)
        if any(job.state == "waiting" for job in jobs) or any(
            not one.plan for one in self.ledger.open_questions()
        ):
            return "waiting"
        if run.undelivered or not all(job.recorded for job in jobs if job.is_plan):
            return "unfinished"
        if run.gaps:
            return "gaps_found"
        return "done" if all(job.state == "landed" for job in jobs) else "unfinished"
