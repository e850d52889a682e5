"""A phase before it runs: the schedule, and the dry run's review of the plans."""

from collections.abc import Iterator
from typing import Any

from seawall.checks.detect import find_checks
from seawall.cli.views.words import first_line
from seawall.engine.order import Order
from seawall.guard.roles import declared_protected
from seawall.plans.model import Phase, Plan
from seawall.plans.paths import overlap
from seawall.text import count

ALL_DONE = "Every phase is done, or has no plans yet. /plan-phase or `seawall plan` writes new ones."


def schedule(order: Order) -> Iterator[str]:
    phase, left_out = order.phase, set(order.left_out)
    yield f"Phase {phase.number}: {phase.slug.replace('-', ' ')}".removesuffix(": ")
    size = f"{count(len(phase.plans), 'plan')}, {count(len(phase.waves), 'wave')}"
    yield f"Detected: {phase.complexity} ({size})"
    for ids in phase.waves:
        yield f"Wave {phase.plans[ids[0]].wave}"
        for plan in (phase.plans[id] for id in ids):
            how = (
                "done" if plan.done else "left out" if plan.id in left_out else count(len(plan.tasks), "task")
            )
            after = f", after {', '.join(plan.depends_on)}" if plan.depends_on and not plan.done else ""
            yield f"  {plan.id}  {first_line(plan.title, 70)} ({how}{after})"


def review(order: Order) -> Iterator[str]:
    phase, left_out = order.phase, set(order.left_out)
    plans = [plan for plan in phase.plans.values() if not plan.done and plan.id not in left_out]
    checks = [f"{check.name}: {check.command}" for check in find_checks(order.project.root, order.settings)]
    yield from schedule(order)
    for title, lines in (
        ("Plans that take turns", list(_turns(phase, plans))),
        ("Where you will be needed", [line for plan in plans for line in _people(order, plan)]),
        (
            "Checkpoint",
            checks or ["No checks were found. Set checkpoint.test_command in .claude/seawall.json."],
        ),
        ("Worth a look", phase.warnings),
    ):
        if lines:
            yield from ("", title, *(f"  {line}" for line in lines))


def as_json(order: Order) -> dict[str, Any]:
    phase = order.phase
    position = {id: index for index, id in enumerate(phase.plans)}
    plans = [
        {
            "id": plan.id,
            "file": plan.path.relative_to(phase.folder).as_posix(),
            "wave": plan.wave,
            "declared_wave": plan.declared_wave,
            "depends_on": plan.depends_on,
            "waits_for": sorted(phase.waits_for[plan.id], key=position.__getitem__),
            "files": plan.files,
            "tasks": len(plan.tasks),
            "done": plan.done,
            "title": plan.title,
        }
        for plan in phase.plans.values()
    ]
    whole = {"complexity": phase.complexity, "waves": phase.waves, "plans": plans, "warnings": phase.warnings}
    return {"phase": phase.number, "folder": order.key, **whole}


def _turns(phase: Phase, plans: list[Plan]) -> Iterator[str]:
    """Each plan with the one of its wave that goes just before it."""
    position = {plan.id: index for index, plan in enumerate(plans)}
    for plan in plans:
        rivals = (id for id in phase.shares[plan.id] & phase.waits_for[plan.id] if id in position)
        if last := max(
            (id for id in rivals if phase.plans[id].wave == plan.wave), key=position.__getitem__, default=""
        ):
            both = overlap(plan.files, phase.plans[last].files)
            why = f"both declare {', '.join(both[:3])}" if both else "one of them has no frontmatter"
            yield f"{plan.id} goes after {last}: {why}"


def _people(order: Order, plan: Plan) -> Iterator[str]:
    automatic = order.flags.get("auto") or order.settings["auto"]
    for task in plan.tasks:
        where = f"{plan.path.name}, line {task.line}"
        if task.is_checkpoint and not (automatic and task.has_automatic_answer):
            yield f"{where}: task {task.number} is a {task.kind} checkpoint"
        elif task.precondition:
            yield f"{where}: if this is not so: {task.precondition}"
    if paths := declared_protected(plan.files, order.project.prefix, order.settings):
        yield f"{plan.path.name}: it declares protected paths: {', '.join(paths)}"
