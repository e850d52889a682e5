"""What each agent is told, so that it needs no turn to find its bearings."""

from collections.abc import Sequence

from seawall.checks.must_haves import evidence
from seawall.crew.excerpts import Shelf, fit_diff, sections, shorten
from seawall.engine import tasks
from seawall.engine.site import Desk, Site
from seawall.engine.state import INCOMING, Job, Work
from seawall.guard.audit import digest
from seawall.guard.weakening import weakened_tests
from seawall.patterns.siblings import closest_sibling
from seawall.plans.model import Plan, Task
from seawall.plans.paths import relocate
from seawall.records.summary import summary_digest

_PLANNING_FILE = 8_000  # background, often long, and seldom needed whole
_SIBLING = 1_500
_MOST_SIBLINGS = 4
_MOST_SUMMARIES = 8
_MOST_PATHS = 2_000  # that fit on a command line


def for_executor(site: Site, desk: Desk, job: Job, plan: Plan, work: Work, remembered: str) -> str:
    mine = tasks.stretch(plan, work)
    later = "" if len(mine) == len(plan.tasks) else "Leave the plan's other tasks: they are not yours."
    left = "Files that an earlier attempt left uncommitted are in place." if desk.worktree.changed() else ""
    checks = "".join(f"\nWhen you end, this must pass too: `{one}`" for one in plan.verification.commands)
    return sections(
        (f"Plan {plan.id}", _body(site, desk, plan)),
        ("What the plan must achieve", _must_haves(plan)),
        ("Earlier plans, already in your working folder", _summaries(site, job)),
        ("From earlier runs", remembered),
        ("Files", _files(site, desk, plan, mine)),
        ("What the user has said", job.answers),
        ("What to put right", job.feedback if work is job.work else ""),
        (
            "Your job",
            f"Working folder: {desk.shell.cwd}\n"
            f"The plan's files: {', '.join(plan.files) or 'none'}\n"
            + "".join(f"Also granted: {path}\n" for path in job.grants)
            + "\n".join(_task_line(task, work) for task in mine)
            + f"{checks if tasks.is_last_stretch(plan, work) else ''}\n{later} {left}",
        ),
    )


def for_validator(site: Site, desk: Desk, job: Job, agents: Sequence[str]) -> str:
    plan, work = site.plan(job), job.work
    mine = ", ".join(str(task.number) for task in tasks.stretch(plan, work))
    whole = tasks.is_last_stretch(plan, work)
    earlier = "The diff adds to this plan's merged work. " if site.run.landings_of(job.id) else ""
    return sections(
        (f"Plan {plan.id}", _body(site, desk, plan)),
        ("What the plan must achieve", _must_haves(plan) if whole else ""),
        ("What the user has said", job.answers),
        ("Verify commands that passed", [_proof(*item) for item in work.proofs.items()]),
        ("Evidence", evidence(plan, desk.shell.cwd) if whole else ""),
        ("Files granted beyond the plan", [f"{path}: {why}" for path, why in job.grants.items()]),
        (
            "Changes to tests, which need a good reason",
            weakened_tests(site.history.read(work.base, work.head)),
        ),
        ("For you to rule on or weigh", dict.fromkeys(work.remarks)),
        ("The engineer's account", _account(work)),
        ("Audit digest", digest(site.project.audit_log, agents)),
        ("Diff", fit_diff(site.history.diff(work.base, work.head)) or "Nothing changed."),
        (
            "Your job",
            f"{earlier}Judge {'the work' if whole else f'only tasks {mine}'} and give your verdict.",
        ),
    )


def for_integration(site: Site, job: Job) -> str:
    plans = site.phase.plans.values()
    ours = {path for landing in site.run.landings if landing["plan"] != INCOMING for path in landing["files"]}
    ours |= site.history.changed(site.run.tip, job.work.head).keys()  # an early review sees unlanded work
    paths = [f":(literal){path}" for path in sorted(ours)] if len(ours) <= _MOST_PATHS else []
    return sections(
        (f"Phase {site.run.number}: {site.phase.slug}", [f"{plan.id}: {plan.title}" for plan in plans]),
        ("What must now be true", [truth for plan in plans for truth in plan.must_haves.truths]),
        ("What the user has said", job.answers),
        ("Diff", fit_diff(site.history.diff(job.work.base, job.work.head, *paths), 120_000)),
        (
            "Your job",
            "Each of these plans has its own review, and the project's checks run on the merged code. "
            "Judge only whether they work together: every truth holds, what one plan provides is really used "
            "by the others, and nothing that the phase promised is missing or still a placeholder.",
        ),
    )


def for_debugger(site: Site, desk: Desk, job: Job) -> str:
    plan, jobs = site.plan(job), site.ledger.jobs
    diff = site.history.diff
    attempts = [f"{one['diagnosis']} Tried: {one['action']} Result: {one['result']}" for one in job.repairs]
    theirs = diff(job.work.base, site.run.tip) if job.work.base else ""
    return sections(
        ("What failed", job.failure),
        ("Earlier attempts", [shorten(attempt, 2_000) for attempt in attempts]),
        ("What the user has said", job.answers),
        (f"The work that was being merged: {plan.id}", shorten(_body(site, desk, plan), 12_000)),
        ("Its diff", fit_diff(diff(job.work.base, job.work.head), 40_000)),
        ("What other plans merged in the meantime", fit_diff(theirs, 20_000)),
        ("This phase's plans", [f"{id} ({jobs[id].state}): {p.title}" for id, p in site.phase.plans.items()]),
        ("Your job", f"Working folder: {desk.shell.cwd}\nFind the cause, and give your verdict."),
    )


def for_merger(site: Site, desk: Desk, job: Job, others: Sequence[Job], conflicts: Sequence[str]) -> str:
    shelf = Shelf(120_000)
    for path in conflicts:
        shelf.add(desk.shell.root, desk.shell.cwd, path, 60_000)
    return sections(
        (f"The first side: {job.id}", shorten(_body(site, desk, site.plan(job)), 6_000)),
        *((f"The other side: {one.id}", shorten(_body(site, desk, site.plan(one)), 6_000)) for one in others),
        ("Files", str(shelf)),
        ("Your job", f"Working folder: {desk.shell.cwd}\nResolve the conflicts in: {', '.join(conflicts)}"),
    )


def _body(site: Site, desk: Desk, plan: Plan) -> str:
    return relocate(plan.body, site.roots, str(desk.shell.cwd))


def _must_haves(plan: Plan) -> list[str]:
    wanted = plan.must_haves
    lines = [*wanted.truths, *(f"Never: {rule}" for rule in wanted.prohibitions)]
    for one in wanted.artifacts:
        facts = (one.provides, one.contains and f"contains {one.contains}", ", ".join(one.exports))
        lines.append(f"{one.path} exists" + "".join(f"; {fact}" for fact in facts if fact))
    return lines + [f"{link.source} uses {link.target} {link.via}".strip() for link in wanted.links]


def _task_line(task: Task, work: Work) -> str:
    if tasks.is_finished(work, task):
        return f"Task {task.number} is finished and committed. Change it only to put something right."
    notes = [
        "TDD" + (": its failing test is committed" if task.number in work.red else "") if task.tdd else "",
        task.precondition
        and f"first check its precondition, and end as blocked if unmet: {task.precondition}",
        "" if task.verify.commands else "no verify command will run, so check it yourself",
    ]
    return f"Task {task.number}: {task.name}" + "".join(f" ({note})" for note in notes if note)


def _files(site: Site, desk: Desk, plan: Plan, mine: Sequence[Task]) -> str:
    shelf, project, top, folder = Shelf(), site.project, desk.shell.root, desk.shell.cwd
    for path in (*plan.files, *(path for task in mine for path in task.read_first)):
        if not path.startswith(".planning/"):
            shelf.add(top, folder, path)
    for path in (*plan.context, *(path for task in mine for path in task.read_first)):
        # Planning files are read where the plans are: the user's checkout, where they need not be committed.
        if path.startswith(".planning/"):
            shelf.add(project.top, project.root, path, _PLANNING_FILE)
        elif not shelf.add(top, folder, path) and not project.git.ok("check-ignore", project.prefix + path):
            shelf.add(project.top, project.root, path)
    new = [path for path in plan.files if not (folder / path).exists()]
    tracked = desk.worktree.git.paths("ls-files") if new else []
    siblings = {closest_sibling(project.prefix + path, tracked): path for path in reversed(new[:12])}
    for sibling, path in [item for item in reversed(siblings.items()) if item[0]][:_MOST_SIBLINGS]:
        if sibling and sibling.startswith(project.prefix):
            shelf.add(
                top, folder, sibling.removeprefix(project.prefix), _SIBLING, f"a style model for {path}"
            )
    return f"{shelf}\n" + (f"Not there yet: {', '.join(new)}" if new else "")


def _summaries(site: Site, job: Job) -> str:
    texts = []
    for id in sorted(site.phase.needs.get(job.id, ()))[-_MOST_SUMMARIES:]:
        plan, earlier = site.phase.plans[id], site.ledger.jobs[id]
        if plan.done and plan.summary:
            account = summary_digest(plan.summary)
        else:
            account = "\n".join(
                [*_account(earlier.work), *earlier.answers, f"Files: {', '.join(plan.files)}"]
            )
        texts.append(f"{id}: {plan.title}\n{shorten(account, 1_500)}")
    return "\n\n".join(texts)


def _account(work: Work) -> list[str]:
    report = work.report
    lines = [report.get("summary", ""), *report.get("decisions", ())]
    return [line for line in lines if line] + [f"Deviation: {one}" for one in report.get("deviations", ())]


def _proof(command: str, proves: bool) -> str:
    return f"`{command}`" + ("" if proves else " (it could not have failed, so it proves nothing)")
