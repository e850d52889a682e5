"""Starting and resuming are one thing: bring what is stored into line with the plans and with git."""

import re
from dataclasses import replace

from seawall.crew.session import forget
from seawall.engine import budget, questions, tasks
from seawall.engine.answers import requeue
from seawall.engine.bearings import follow_user
from seawall.engine.branch import publish, set_work_aside
from seawall.engine.ledger import Ledger
from seawall.engine.order import Order
from seawall.engine.scheduler import Scheduler
from seawall.engine.site import Site
from seawall.engine.state import INTEGRATION, Job, Run
from seawall.engine.store import DamagedStore, Store, set_aside
from seawall.guard.roles import declared_protected
from seawall.patterns.approach import approach_rank
from seawall.plans.model import Plan
from seawall.workspace.disk import is_stale, mark_cache, remove_orphans
from seawall.workspace.pool import Pool
from seawall.workspace.project import Project
from seawall.workspace.sandbox import docker_socket, probe_sandbox
from seawall.workspace.strays import end_strays

DAMAGED = "damaged"  # a fact: where the damaged database went, until the user has said to go on


def open_site(order: Order) -> Site:
    """Call with the repository's lock held."""
    project, settings = order.project, order.settings
    end_strays(str(project.state))
    for place in ("refs/seawall", "refs/heads/seawall"):
        for lock in (project.common_dir / place).glob("**/*.lock"):
            lock.unlink()
    store, pool = _open_store(project), _open_pool(project)
    run = store.run(order.key) or Run(order.key, number=order.phase.number, name=order.name)
    store.save_run(run)
    store.end_spans(run)
    sandbox = probe_sandbox(project, settings, store.fact("docker") == "allow")
    return Site(project, settings, Ledger(store, run), sandbox, scheduler=_scheduler(order), pool=pool)


def follow_order(site: Site, order: Order) -> None:
    """Take up the settings, flags and plans as they now are."""
    run = site.run
    site.settings, site.scheduler = order.settings, _scheduler(order)
    # Held work must not go out unreviewed because a later command left the flag off.
    run.flags = ({"review": True} if run.flags.get("review") and run.state != "done" else {}) | order.flags
    run.root, run.folder, run.left_out = str(order.project.root), str(order.phase.folder), order.left_out
    budget.follow_settings(site)


def take_bearings(site: Site) -> None:
    """Find where the user's branch now is, and what of ours it lacks."""
    with site.ledger.store.transaction():
        follow_user(site)
        site.ledger.save(*site.ledger.jobs.values())
    publish(site)


def align_jobs(site: Site, retry: bool = False) -> None:
    ledger = site.ledger
    with ledger.store.transaction():
        for job in [job for job in ledger.plans if job.id not in site.phase.plans]:
            _drop(site, job)
        for plan in site.phase.plans.values():
            _align(site, plan)
        while adrift := next((job for job in ledger.plans if _has_lost_its_footing(site, job)), None):
            _begin_again(site, adrift)
        for job in [job for job in ledger.jobs.values() if retry and job.state == "failed"]:
            ledger.withdraw(job)
            requeue(site, job, "you asked for another try")
        for job in ledger.plans:
            if job.state == "pending" and job.id not in site.run.left_out:
                _ask_first(site, job)


def _open_store(project: Project) -> Store:
    try:
        return Store(project.state, check=True)
    except DamagedStore:
        moved = set_aside(project.state)
        store = Store(project.state)
        store.set_fact(DAMAGED, str(moved))
        return store


def _open_pool(project: Project) -> Pool:
    pool = Pool(project)
    pool.empty() if is_stale(project.cache) else pool.keep_all_work()
    mark_cache(project)
    remove_orphans(project)
    return pool


def _scheduler(order: Order) -> Scheduler:
    approach, left_out, phase = order.settings["approach"], set(order.left_out), order.phase
    phase = replace(phase, needs={id: needs - left_out for id, needs in phase.needs.items()})
    eager = bool(order.flags.get("eager"))
    return Scheduler(phase, eager, lambda plan: approach_rank(approach, plan.files), left_out)


def _align(site: Site, plan: Plan) -> None:
    ledger, run = site.ledger, site.run
    job = ledger.jobs.get(plan.id)
    if job and not plan.done and (job.recorded or _was_reset_away(site, job)):
        _drop(site, job)  # its SUMMARY or its commits are gone, so the user wants it done again
        job = None
    if job is None:
        job = Job(plan.id)
        if not plan.done and (review := ledger.jobs.get(INTEGRATION)):
            _drop(site, review)
    if plan.done and job.state != "landed":
        ledger.withdraw(job)
        job.state, job.reason, job.whole, job.delivered, job.recorded = "landed", "", True, True, True
    edition = tasks.plan_fingerprint(plan)
    edited, job.fingerprint = job.fingerprint not in ("", edition), edition
    job.title, job.wave, job.tasks, job.group = plan.title, plan.wave, len(plan.tasks), plan.cohesion_group
    job.needs = sorted(site.phase.needs.get(plan.id, ()))
    job.task_names = [task.name for task in plan.tasks]
    ledger.save(job)
    if edited and not plan.done and (job.attempts or job.question or job.state == "failed"):
        asked = ledger.store.question(job.question)
        if run.landings_of(job.id) and job.state == "landed" and job.delivered:
            return
        just_past_one = run.landings_of(job.id) and not (job.whole or job.feedback)
        at_checkpoint = (asked and asked.kind == "checkpoint") or just_past_one
        if job.work.head and not at_checkpoint:
            job.feedback = f"{job.feedback}\nThe user has edited the plan. Make the work match it.".strip()
        ledger.withdraw(job)
        _forget_conversations(job)
        job.spent, job.requeues, job.diagnosis, job.whole, job.work.session = {}, 0, {}, False, ""
        ledger.send(job, "running", "its plan was edited")


def _was_reset_away(site: Site, job: Job) -> bool:
    """Whether a finished run's commits have left the user's branch."""
    delivered = [landing for landing in site.run.landings_of(job.id) if landing["delivered"]]
    if not delivered or site.project.git.contains(site.run.tip, delivered[-1]["after"]):
        return False
    # A rebase or a squash changes the commits but keeps the work.
    before, after = delivered[-1]["before"], delivered[-1]["after"]
    if not site.project.git.resolve(after):
        return False  # git has thrown them away, so only the SUMMARY can tell
    return site.history.apply(site.run.tip, before, after) not in ("", site.history.tree(site.run.tip))


def _has_lost_its_footing(site: Site, job: Job) -> bool:
    """Whether an eager start built it on work that will never land, and so would bring that in unchecked."""
    if job.state == "landed" or not (job.stacked_on and job.work.base):
        return False
    below = (one for one in site.ledger.plans if one.id in job.stacked_on and one.state != "landed")
    to_land = filter(None, (site.run.tip, *(one.work.head for one in below)))
    return bool(site.project.git("rev-list", "--no-merges", "-1", job.work.base, "--not", *to_land))


def _begin_again(site: Site, job: Job) -> None:
    _forget_conversations(job)
    set_work_aside(site, job)
    if job.state == "failed":
        return site.ledger.save(job)
    site.ledger.withdraw(job)
    site.ledger.send(job, "running", "it was built on work that has been given up")


def _forget_conversations(job: Job) -> None:
    for session in filter(None, (job.work.session, job.repair.session)):
        forget(session)


def _drop(site: Site, job: Job) -> None:
    _forget_conversations(job)
    set_work_aside(site, job)
    site.ledger.withdraw(job)
    site.ledger.store.drop_job(site.run, site.ledger.jobs.pop(job.id))
    site.run.landings = [one for one in site.run.landings if one["plan"] != job.id or not one["delivered"]]
    if job.id == INTEGRATION:
        site.run.gaps = []


def _ask_first(site: Site, job: Job) -> None:
    plan, store = site.plan(job), site.ledger.store
    declared = declared_protected(plan.files, site.project.prefix, site.settings)
    if paths := [path for path in declared if path not in (*job.approved, *job.refused)]:
        return site.ledger.ask(job, questions.protected(paths))
    uses_docker = re.search(r"\bdocker(-compose| (compose|run|build|exec))\b|testcontainers", plan.body)
    undecided = uses_docker and site.sandbox.kind != "none" and not store.fact("docker")
    if undecided and (socket := docker_socket()):
        site.ledger.ask(job, questions.docker(str(socket)))
