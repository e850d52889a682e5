"""A run from start to end: open, conduct, review, deliver, record."""

import asyncio
import signal
import threading
from collections import Counter
from collections.abc import Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from seawall.crew.session import preload
from seawall.engine import life, questions
from seawall.engine.checkpoint import Checkpoint
from seawall.engine.cleaning import drop_refs
from seawall.engine.conductor import Conductor
from seawall.engine.delivery import MOST_MERGES, Moved, deliver, is_under_review, obstacle
from seawall.engine.finalising import finalise, offer
from seawall.engine.integrating import begin_review, review_early
from seawall.engine.landing import Landing
from seawall.engine.lookout import Lookout, Watcher
from seawall.engine.notifying import notify, notifying_failure
from seawall.engine.opening import DAMAGED, align_jobs, follow_order, open_site, take_bearings
from seawall.engine.order import Order
from seawall.engine.queue import Queue
from seawall.engine.recording import record
from seawall.engine.site import Office, Site
from seawall.engine.snapshot import Snapshot, snapshot_of
from seawall.engine.state import RunState
from seawall.guard.secrets import redact
from seawall.workspace.checkout import locked
from seawall.workspace.disk import blaming_a_full_disk
from seawall.workspace.strays import end_strays


def run_phase(order: Order, watch: Watcher) -> Snapshot:
    """Call with the repository's lock held."""
    site = open_site(order)
    follow_order(site, order)
    watch(site.ledger)
    try:
        with notifying_failure(site), blaming_a_full_disk(order.project), _clearing_up(site):
            see_through(site, _conduct(site, order, watch))
    finally:
        watch(site.ledger)
    seen = snapshot_of(site.ledger.store, site.run, live=False)
    event = {"done": "done", "unfinished": "failure", "gaps_found": "failure"}.get(seen.state)
    if event and (problem := notify(site, event, seen.headline)):
        site.ledger.log("", problem)
        watch(site.ledger)
    return seen


@contextmanager
def _clearing_up(site: Site) -> Iterator[None]:
    try:
        yield
    finally:
        end_strays(str(site.project.state))
        site.pool.keep_all_work()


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
            office.ledger.store.flush()
        raise
    stored = office.ledger.store.run(run.key) if run.state == "interrupted" else None
    if stored:
        stored.state = "interrupted"
    office.ledger.store.save_run(stored or run)
    office.ledger.store.flush()


async def _conduct(site: Site, order: Order, watch: Watcher) -> RunState:
    if not _may_go_on(site):
        return "waiting"
    checkpoint = Checkpoint(site)
    lookout = Lookout(site, order, checkpoint, watch)
    take_bearings(site)
    site.run.state, site.run.message = "running", ""
    lookout.catch_up()
    align_jobs(site, order.flags.get("retry", False))
    site.ledger.log("", site.sandbox.describe())

    threading.Thread(target=preload).start()  # no sooner, as it slows every system call until it is done
    queue = Queue(site.ledger, Landing(site, checkpoint))
    step = partial(life.step, site)
    conductor = Conductor(site.ledger, site.scheduler, queue, step, lookout.slots, lookout.look)
    ahead = asyncio.gather(_warm(site, checkpoint), review_early(site), return_exceptions=True)
    try:
        while True:
            site.run.message = await _work_and_deliver(site, conductor, checkpoint)
            if not (held := obstacle(site) or locked(site.project.git)):
                record(site)
            site.run.message = site.run.message or held
            offer(site)
            if not await lookout.last_word():
                break
    finally:
        ahead.cancel()
        await asyncio.gather(ahead, checkpoint.close(), return_exceptions=True)
    site.ledger.store.drop_old_runs()
    drop_refs(site.project.git, site.run)
    return _ending(site)


async def _work_and_deliver(site: Site, conductor: Conductor, checkpoint: Checkpoint) -> str:
    """Why some landed work was not delivered, or nothing."""
    merges, refusal = 0, ""
    while merges <= MOST_MERGES:
        if site.run.finalising:
            refusal = await finalise(site, checkpoint)
        await conductor.drain()
        if site.run.finalising or begin_review(site):
            continue
        try:
            return refusal or await _prove_tip(site, checkpoint) or await deliver(site)
        except Moved:
            merges += 1
    return "Your branch kept moving. Run again when it is still."


async def _prove_tip(site: Site, checkpoint: Checkpoint) -> str:
    """A branch that was rebuilt, or found without its records, has not passed the checkpoint as it is."""
    run = site.run
    if run.green == run.tip or run.expected or not run.undelivered or is_under_review(site):
        return ""
    verdict = await checkpoint.verdict(run.tip)
    if not verdict.may_land:
        return f"It does not pass the checkpoint. {verdict.why}"
    run.green, run.standings = run.tip, verdict.standings
    return ""


async def _warm(site: Site, checkpoint: Checkpoint) -> None:
    """Check the starting commit beside the first executors, then get worktrees ready for wider waves."""
    jobs = site.scheduler.in_order(site.ledger.jobs)
    if widths := Counter(job.wave for job in jobs if job.state in ("pending", "running")):
        await asyncio.shield(checkpoint.baseline(site.run.baselines[0]))
        while len(site.pool.slots) <= min(max(widths.values()), site.settings["concurrency"]):
            async with site.desk(site.run.tip, new=True):
                pass


def _may_go_on(site: Site) -> bool:
    """Not after a damaged database, until the user has said so."""
    store = site.ledger.store
    for question in store.questions(site.run):
        if question.kind == "damaged" and question.choice:
            store.settle(question)
            store.set_fact(DAMAGED, "" if question.choice == "continue" else store.fact(DAMAGED))
    if moved := store.fact(DAMAGED):
        site.ledger.ask(None, question := questions.damaged(moved))
        if question.id:  # it was not open already
            notify(site, "question", f"{question.name}: {question.text}")
    return not moved


def _ending(site: Site) -> RunState:
    run, jobs = site.run, site.scheduler.in_order(site.ledger.jobs)
    asks_for_the_run = any(not question.plan for question in site.ledger.open_questions())
    if asks_for_the_run or any(job.state == "waiting" for job in jobs):
        return "waiting"
    if run.undelivered or not all(job.recorded for job in jobs if job.is_plan):
        return "unfinished"
    if run.gaps:
        return "gaps_found"
    return "done" if all(job.state == "landed" for job in jobs) else "unfinished"
