"""A live run's dealings with the world outside it: answers come in, and news goes out."""

import asyncio
from collections.abc import Callable

import psutil

from seawall.engine import budget, tasks
from seawall.engine.answers import apply_answer
from seawall.engine.checkpoint import Checkpoint
from seawall.engine.ledger import Ledger
from seawall.engine.live import announce
from seawall.engine.notifying import notify
from seawall.engine.order import Order, read_order
from seawall.engine.site import Site
from seawall.engine.snapshot import Snapshot
from seawall.engine.state import STEPS, Question
from seawall.errors import SeawallError
from seawall.plans.paths import scope_regex
from seawall.workspace.disk import check_room

Watcher = Callable[[Ledger], None]  # called whenever something may have changed
_BYTES_PER_AGENT = 400 * 2**20  # the CLI, and the tests that it runs


class Lookout:
    def __init__(self, site: Site, order: Order, checkpoint: Checkpoint, watch: Watcher) -> None:
        self._site, self._order, self._checkpoint, self._watch = site, order, checkpoint, watch
        self._ledger = site.ledger
        self._known = {question.id for question in site.ledger.open_questions()}
        self._announced: object = None
        self._notices: set[asyncio.Future[None]] = set()

    def look(self) -> None:
        check_room(self._site.project)
        if self._take_answers():
            self._reread()
        self._tell()

    def slots(self) -> tuple[int, int]:
        """How many executors and validators may run now."""
        settings = self._site.settings
        busy = sum(span.role == "executor" and not span.ended for span in self._ledger.spans)
        room = busy + psutil.virtual_memory().available // _BYTES_PER_AGENT
        executors = max(1, min(settings["concurrency"] - self._site.throttle, room))
        return executors, settings["validator_concurrency"]

    def catch_up(self) -> None:
        """Take the answers given since the last run. Running again is one, where that costs nothing."""
        for question in self._ledger.open_questions():
            if question.kind == "cannot_run":
                self._ledger.store.answer(question, "retry")
            elif question.kind == "phase_budget" and not budget.exhausted(self._site):
                self._ledger.store.answer(question, "raised in the settings")
        self._take_answers()

    async def last_word(self) -> bool:
        """Tell what is new, and say whether an answer has come that is still to be acted on."""
        self._tell()
        await asyncio.gather(*self._notices)
        return any(question.choice for question in self._ledger.store.questions(self._site.run))

    def _take_answers(self) -> bool:
        answered = [question for question in self._ledger.store.questions(self._site.run) if question.choice]
        for question in answered:
            apply_answer(self._site, question)
        return bool(answered)

    def _reread(self) -> None:
        """Before answering, the user may have changed the settings, the machine or the waiting plan."""
        site = self._site
        self._checkpoint.forget_failures()
        try:
            fresh = read_order(site.project, site.phase.folder, self._order.flags)
        except SeawallError as error:
            return self._ledger.log("", f"Going on with the plans and settings as they were. {error}")
        site.settings = fresh.settings
        budget.follow_settings(site)
        for job in self._ledger.plans:
            if (job.state, job.resume) == ("pending", "running") and (plan := fresh.phase.plans.get(job.id)):
                site.phase.plans[job.id] = plan
                # Or the next run would take the edit for a new one, and have the plan done again.
                job.fingerprint = tasks.plan_fingerprint(plan)
                self._ledger.save(job)

    def _tell(self) -> None:
        site, ledger, questions = self._site, self._ledger, self._ledger.open_questions()
        for question in (question for question in questions if question.id not in self._known):
            self._known.add(question.id)
            ledger.log(question.plan, f"question {question.name}: {' or '.join(question.options)}?")
            self._notices.add(asyncio.ensure_future(self._notify(question)))
        running = [job for job in ledger.plans if job.state in STEPS]
        line = Snapshot(site.run, ledger.jobs, questions, ledger.spans, True).headline
        if (now := (line, [job.id for job in running])) != self._announced:
            self._announced, prefix = now, site.project.prefix
            scopes = {job.id: scope_regex(prefix + file for file in site.plan(job).files) for job in running}
            announce(site.project, f"phase {site.run.number}", line, scopes)
        self._watch(ledger)

    async def _notify(self, question: Question) -> None:
        message = f"{question.name}: {question.text}"
        if problem := await asyncio.to_thread(notify, self._site, "question", message):
            self._ledger.log("", problem)
