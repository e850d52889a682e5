"""What each agent is told, so that it needs no turn to find its bearings."""

from collections.abc import Sequence
from dataclasses import replace

from seawall.checks.detect import find_checks
from seawall.checks.must_haves import evidence
from seawall.crew.excerpts import Shelf, fit_diff, sections, shorten
from seawall.engine import exhibits, tasks
from seawall.engine.site import Desk, Site
from seawall.engine.state import INCOMING, INTEGRATION, Job, Work
from seawall.guard.audit import digest
from seawall.guard.weakening import weakened_tests
from seawall.plans.model import Plan, Task
from seawall.plans.paths import relocate
from seawall.records.summary import summary_digest

_MOST_SUMMARIES = 8
_MOST_PATHS = 2_000  # that fit on a command line
_HOW_TO_MEND = (
    "To commit a correction, call finish_task again for its task. "
    "If a reviewer's point is mistaken, say why under `deviations`."
)


def for_executor(site: Site, desk: Desk, job: Job, plan: Plan, work: Work, remembered: str) -> str:
    mine = tasks.stretch(plan, work)
    feedback = job.feedback if work is job.work else ""
    # A repair may write all of its plan's files, or the phase's, but concerns only those that it names.
    shown = plan if work is job.work else replace(plan, files=mine[0].files or plan.files)
    closing = plan.verification.commands if tasks.is_last_stretch(plan, work) else ()
    by_hand = any(not task.verify.commands for task in mine)
    checks = find_checks(desk.shell.cwd, site.settings) if by_hand else ()
    lines = (
        f"Working folder: {desk.shell.cwd}",
        f"The plan's files: {', '.join(plan.files) or 'none'}",
        *(f"Also granted: {path}" for path in job.grants),
        *(_task_line(task, work) for task in mine),
        "" if len(mine) == len(plan.tasks) else "Leave the plan's other tasks: they are not yours.",
        *(f"Run for you when you end, and must pass: `{_here(site, desk, one)}`" for one in closing),
        *(f"The project's tests run with `{one.command}`" for one in checks if one.name == "test"),
        "Files that an earlier attempt left uncommitted are in place." if desk.worktree.changed() else "",
        _HOW_TO_MEND if feedback and work.finished else "",
    )
    return sections(
        (f"Plan {plan.id}", _here(site, desk, plan.body)),
        ("What the plan must achieve", _must_haves(plan)),
        ("Earlier plans, already in your working folder", _summaries(site, job)),
        ("From earlier runs", remembered),
        ("Files", exhibits.for_executor(site, desk, shown, mine)),
        ("What the user has said", job.answers),
        ("What to put right", feedback),
        ("Your job", "\n".join(filter(None, lines))),
    )


def for_validator(site: Site, desk: Desk, job: Job, agents: Sequence[str]) -> str:
    plan, work = site.plan(job), job.work
    mine = ", ".join(str(task.number) for task in tasks.stretch(plan, work))
    whole = tasks.is_last_stretch(plan, work)
    earlier = "The diff adds to this plan's merged work. " if site.run.landings_of(job.id) else ""
    return sections(
        (f"Plan {plan.id}", _here(site, desk, plan.body)),
        ("What the plan must achieve", _must_haves(plan) if whole else ""),
        ("What the user has said", job.answers),
        ("Decisions that the plan relies on", exhibits.decisions(site, [plan])),
        (
            "Why the attempt before this one was sent back",
            shorten(job.history[-1], 2_000) if job.history else "",
        ),
        ("Verify commands that passed", [_here(site, desk, _proof(*item)) for item in work.proofs.items()]),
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
        ("What the roadmap promised", exhibits.promise(site)),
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


def for_debugger(site: Site, desk: Desk, job: Job, conflicts: Sequence[str]) -> str:
    plan, diff = site.plan(job), site.history.diff
    marked = f"These hold conflict markers, which the repair must resolve too: {', '.join(conflicts)}\n"
    attempts = [f"{one['diagnosis']} Tried: {one['action']} Result: {one['result']}" for one in job.repairs]
    theirs = diff(job.work.base, site.run.tip) if job.work.base and job.id != INTEGRATION else ""
    return sections(
        ("What failed", job.failure),
        ("Earlier attempts", [shorten(attempt, 2_000) for attempt in attempts]),
        ("What the user has said", job.answers),
        (f"The work that was being merged: {plan.id}", shorten(_here(site, desk, plan.body), 12_000)),
        ("Its diff", fit_diff(diff(job.work.base, job.work.head), 40_000)),
        ("What other plans merged in the meantime", fit_diff(theirs, 20_000)),
        ("Files that the failure names, as they now are", exhibits.for_debugger(site, desk, job.failure)),
        ("This phase's plans", [_standing(site, one) for one in site.phase.plans.values()]),
        (
            "Your job",
            f"Working folder: {desk.shell.cwd}\n{marked if conflicts else ''}"
            "Find the cause, and give your verdict.",
        ),
    )


def for_merger(site: Site, desk: Desk, job: Job, others: Sequence[Job], conflicts: Sequence[str]) -> str:
    def side(whose: Job) -> str:
        return shorten(_here(site, desk, site.plan(whose).body), 6_000)

    shelf = Shelf(120_000)
    for path in conflicts:
        shelf.add(desk.shell.root, desk.shell.cwd, path, 60_000)
    return sections(
        (f"The first side: {job.id}", side(job)),
        *((f"The other side: {one.id}", side(one)) for one in others),
        ("Files", str(shelf)),
        ("Your job", f"Working folder: {desk.shell.cwd}\nResolve the conflicts in: {', '.join(conflicts)}"),
    )


def _here(site: Site, desk: Desk, text: str) -> str:
    return relocate(text, site.roots, str(desk.shell.cwd))


def _standing(site: Site, plan: Plan) -> str:
    """With the files of a plan that is still to come, which show whether a failure is expected."""
    state = site.ledger.jobs[plan.id].state
    files = "" if state == "landed" else f" ({shorten(', '.join(plan.files), 300)})"
    return f"{plan.id} ({state}): {plan.title}{files}"


def _must_haves(plan: Plan) -> list[str]:
    wanted = plan.must_haves
    lines = [*wanted.truths, *(f"Never: {rule}" for rule in wanted.prohibitions)]
    for one in wanted.artifacts:
        exports = ", ".join(one.exports)
        facts = (
            one.provides,
            one.contains and f"contains `{one.contains}`",
            exports and f"exports {exports}",
        )
        lines.append(f"{one.path} exists" + "".join(f"; {fact}" for fact in facts if fact))
    return lines + [f"{one.source} uses {one.target}{one.via and f': {one.via}'}" for one in wanted.links]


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
