"""Starting and resuming are one thing: bring what is stored into line with the plans and with git."""

import re
from dataclasses import replace

from seawall.engine import questions, tasks
from seawall.engine.answers import requeue
from seawall.engine.branch import WHOLE, adopt, bring_in, current_branch, new_landing, publish, replay
from seawall.engine.delivery import note_delivered, obstacle
from seawall.engine.ledger import Ledger
from seawall.engine.order import Order
from seawall.engine.scheduler import Scheduler
from seawall.engine.site import Site
from seawall.engine.state import INCOMING, INTEGRATION, Job, Run, Work
from seawall.engine.store import DamagedStore, Store, set_aside
from seawall.errors import UNFINISHED, SeawallError
from seawall.guard.roles import declared_protected
from seawall.patterns.approach import approach_rank
from seawall.plans.model import Plan
from seawall.workspace.pool import Pool
from seawall.workspace.sandbox import docker_socket, probe_sandbox
from seawall.workspace.strays import end_strays

DAMAGED = "damaged"  # a fact: where the damaged database went, until the user has said to go on
_USD_PER_PLAN = 10


def open_site(order: Order) -> Site:
    """Call with the repository's lock held."""
    project, settings = order.project, order.settings
    end_strays(str(project.state))
    for lock in (project.common_dir / "refs").glob("**/seawall/**/*.lock"):
        lock.unlink()
    try:
        store = Store(project.state, check=True)
    except DamagedStore:
        moved = set_aside(project.state)
        store = Store(project.state)
        store.set_fact(DAMAGED, str(moved))
    run = store.run(order.key) or Run(order.key, number=order.phase.number, name=order.name)
    store.save_run(run)
    sandbox = probe_sandbox(project, settings, store.fact("docker") == "allow")
    site = Site(
        project, settings, Ledger(store, run), sandbox, scheduler=_scheduler(order), pool=Pool(project)
    )
    site.pool.keep_all_work()
    return site


def follow_order(site: Site, order: Order) -> None:
    """Take up the settings, flags and plans as they now are."""
    run = site.run
    site.settings, site.scheduler = order.settings, _scheduler(order)
    # Held work must not go out unreviewed because a later command left the flag off.
    run.flags = ({"review": True} if run.flags.get("review") and run.state != "done" else {}) | order.flags
    run.root, run.folder, run.left_out = str(order.project.root), str(order.phase.folder), order.left_out
    run.budget_usd = order.settings["budget.run_usd"] or _USD_PER_PLAN * len(order.phase.plans)


def take_bearings(site: Site) -> None:
    """Find where the user's branch now is, and what of ours it lacks."""
    run, git = site.run, site.project.git
    _follow_branch_setting(site)
    head, branch, ours = git.resolve("HEAD"), current_branch(git), git.resolve(f"refs/heads/{run.branch}")
    if not run.tip:
        run.target, run.origin = branch, head
        if ours and not git.contains(head, ours):
            _resume_from_branch(site, head, ours)
    if run.target and not git.resolve(f"refs/heads/{run.target}"):
        run.target = branch  # it was renamed
    note_delivered(site)
    elsewhere = branch != run.target and run.landings and run.state != "done"
    if elsewhere and (run.undelivered or not git.contains(head, run.start)):
        raise SeawallError(obstacle(site), UNFINISHED)
    run.target = branch
    if not run.undelivered:
        _start_from(site, head)
    elif not git.contains(head, run.start):
        _follow_rewrite(site, head)
    elif not git.contains(run.tip, head):
        bring_in(site, head)
    if ours not in ("", run.published) and not git.contains(run.tip, ours):
        bring_in(site, ours, from_user=False)
    site.ledger.save(*site.ledger.jobs.values())
    publish(site)


def align_jobs(site: Site, retry: bool = False) -> None:
    ledger = site.ledger
    with ledger.store.transaction():
        for job in [job for job in ledger.plans if job.id not in site.phase.plans]:
            _drop(site, job)
        for plan in site.phase.plans.values():
            _align(site, plan)
        for job in [job for job in ledger.jobs.values() if retry and job.state == "failed"]:
            ledger.withdraw(job)
            requeue(site, job, "you asked for another try")
        for job in ledger.plans:
            if job.state == "pending" and job.id not in site.run.left_out:
                _ask_first(site, job)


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
    edition = tasks.fingerprint(plan.body, plan.files, plan.must_haves)
    edited, job.fingerprint = job.fingerprint not in ("", edition), edition
    job.title, job.wave, job.tasks, job.group = plan.title, plan.wave, len(plan.tasks), plan.cohesion_group
    job.needs = sorted(site.phase.needs.get(plan.id, ()))
    ledger.save(job)
    if edited and not plan.done and job.attempts + job.question:
        asked = ledger.store.question(job.question)
        if run.landings_of(job.id) and job.state == "landed" and job.delivered:
            return
        if job.work.head and not (asked and asked.kind == "checkpoint"):
            job.feedback = f"{job.feedback}\nThe user has edited the plan. Make the work match it.".strip()
        ledger.withdraw(job)
        job.spent, job.requeues, job.diagnosis, job.whole, job.work.session = {}, 0, {}, False, ""
        ledger.send(job, "running", "its plan was edited")


def _was_reset_away(site: Site, job: Job) -> bool:
    """Whether a finished run's commits have left the user's branch."""
    delivered = [landing for landing in site.run.landings_of(job.id) if landing["delivered"]]
    if not delivered or site.project.git.contains(site.run.tip, delivered[-1]["after"]):
        return False
    # A rebase or a squash changes the commits but keeps the work.
    before, after = delivered[-1]["before"], delivered[-1]["after"]
    return site.history.apply(site.run.tip, before, after) not in ("", site.history.tree(site.run.tip))


def _drop(site: Site, job: Job) -> None:
    site.ledger.withdraw(job)
    site.ledger.store.drop_job(site.run, site.ledger.jobs.pop(job.id))
    site.run.landings = [one for one in site.run.landings if one["plan"] != job.id or not one["delivered"]]
    site.pool.note_unfinished(site.holder(job), "")
    if job.id == INTEGRATION:
        site.run.gaps = []


def _ask_first(site: Site, job: Job) -> None:
    plan, store = site.plan(job), site.ledger.store
    declared = declared_protected(plan.files, site.project.prefix, site.settings)
    if paths := [path for path in declared if path not in (*job.approved, *job.refused)]:
        return site.ledger.ask(job, questions.protected(paths))
    uses_docker = re.search(r"\bdocker(-compose| (compose|run|build|exec))\b|testcontainers", plan.body)
    if (
        uses_docker
        and site.sandbox.kind != "none"
        and not store.fact("docker")
        and (socket := docker_socket())
    ):
        site.ledger.ask(job, questions.docker(str(socket)))


def _follow_branch_setting(site: Site) -> None:
    git, phase = site.project.git, site.phase
    if not (template := site.settings["branch"]) or (site.run.tip and site.run.state != "done"):
        return
    state = phase.planning / "STATE.md"
    text = f"{phase.folder.parent.name} {state.read_text(errors='replace') if state.is_file() else ''}"
    milestone = next(iter(re.findall(r"\bv\d+(?:\.\d+)*", text)), "v1.0")
    slug = phase.slug if "{phase}" in template else "milestone"
    name = template.replace("{phase}", phase.number).replace("{slug}", slug).replace("{milestone}", milestone)
    if name != current_branch(git):
        how = ("--no-overwrite-ignore",) if git.resolve(f"refs/heads/{name}") else ("--create",)
        done = git.run("switch", "--quiet", *how, name)
        if done.returncode:
            raise SeawallError(
                f"The settings ask for the branch {name}: {done.stderr.decode(errors='replace')}"
            )
        site.ledger.log("", f"Switched to {name}, as the settings ask.")


def _start_from(site: Site, head: str) -> None:
    run = site.run
    if incoming := site.ledger.jobs.get(INCOMING):
        _drop(site, incoming)
    if head != run.tip:
        run.checks, run.worked, run.expected = [], [], {}
    run.tip = run.tip or head
    adopt(site, head, [], head)


def _follow_rewrite(site: Site, head: str) -> None:
    """The user has amended, rebased or reset. Merging would bring back the commits that they removed."""
    run = site.run
    if (landings := replay(site, head, run.undelivered)) is None:
        raise SeawallError(
            f"The work on {run.branch} is built on {run.start[:10]}, which your branch no longer has, and it "
            f"conflicts with what is there now. Merge {run.branch} by hand and run again, or start afresh "
            f"with `seawall clean --discard {run.number}`.",
            UNFINISHED,
        )
    adopt(site, head, landings, head)
    run.released = ""


def _resume_from_branch(site: Site, head: str, ours: str) -> None:
    """The store knows nothing of this branch, so read what has landed from its merges."""
    run, git = site.run, site.project.git
    form = f"--format=%H %P|%(trailers:key={WHOLE},valueonly,separator=%x20)"
    lines = git("log", "--first-parent", "--reverse", form, ours, f"^{head}").splitlines()
    merges = [(line.partition("|")[0].split(), line.partition("|")[2]) for line in lines]
    if not any(plan for _, plan in merges):
        raise SeawallError(
            f"The branch {run.branch} exists, but holds no plan that Seawall landed. Rename it."
        )
    for (after, before, *side), plan in merges:
        own = git("log", "--no-merges", "--reverse", "--format=%H %s", f"{before}..{after}").splitlines()
        commits = [{"sha": line.split()[0], "subject": line.partition(" ")[2], "task": None} for line in own]
        work = Work(before, side[0] if side else after, commits=commits)
        run.landings.append(new_landing(site, plan or INCOMING, before, after, work))
        if plan:
            when = float(git("log", "-1", "--format=%ct", after))
            site.ledger.jobs[plan] = Job(
                plan, state="landed", whole=True, work=Work(after, after), ended=when
            )
    run.origin = run.start = run.green = git("merge-base", head, ours)
    run.tip, run.published, run.baselines = ours, ours, [run.start]
