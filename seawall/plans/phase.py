"""Reads a whole phase: its plans, their order and what is suspect about them."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.plans import graph
from seawall.plans.dependencies import Resolver
from seawall.plans.entries import is_outside, tidy
from seawall.plans.find import planning_of
from seawall.plans.model import Phase, Plan, at
from seawall.plans.names import phase_name, plan_files, plan_id
from seawall.plans.paths import relocate
from seawall.plans.plan import read_plan
from seawall.plans.review import passed_over, review
from seawall.plans.roots import author_roots
from seawall.plans.summaries import find_summaries, setback


def read_phase(root: Path, folder: Path) -> Phase:
    folder = root / folder
    number, slug = phase_name(folder.name)
    planning = planning_of(root, folder)
    files = plan_files(folder)
    if not files:
        raise SeawallError(
            f"{folder} has no plans (files named like {number or '01'}-01-PLAN.md). "
            "Write them with /plan-phase or `seawall plan`."
        )
    written, notes = {}, {}
    for name, path in files.items():
        plan, notes[name] = read_plan(name, path, read_text(path))
        if plan:
            written[name] = plan
        if name != plan_id(path.name, number):
            notes[name].append(
                at(path, 1, f"another plan has the same number, so this one is called {name}.")
            )
    roots = author_roots(written.values(), root)
    resolver = Resolver(folder, planning, files)
    summaries = find_summaries(folder, files)
    plans = {}
    for name, plan in written.items():
        plan = _inside_project(plan, (*roots, str(root)), notes[name])
        plan = _with_summary(plan, summaries.get(name), notes[name])
        needed = dict.fromkeys(resolver.resolve(plan, notes[name]))
        notes[name] += [
            plan.at("depends_on", f"{one} is superseded.") for one in needed if one not in written
        ]
        plans[name] = replace(plan, depends_on=tuple(one for one in needed if one in written))
    plans = graph.in_waves(plans)
    shares = graph.sharing(plans)
    needs, waits_for = graph.waiting(plans, shares)
    warnings = list(passed_over(folder, files))
    for plan in plans.values():
        if not plan.done:
            warnings += [*notes[plan.id], *review(plan, roots)]
    return Phase(
        number=number or folder.name,
        slug=slug,
        folder=folder,
        planning=planning,
        plans=plans,
        needs=needs,
        shares=shares,
        waits_for=waits_for,
        complexity=graph.complexity(plans),
        author_roots=roots,
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _with_summary(plan: Plan, summary: Path | None, notes: list[str]) -> Plan:
    if not summary:
        return plan
    if word := setback(summary):
        notes.append(at(summary, 1, f"it says {word}, so plan {plan.id} is not done and will be run."))
    return replace(plan, summary=summary, done=not word)


def _inside_project(plan: Plan, roots: tuple[str, ...], notes: list[str]) -> Plan:
    """The plan with every path relative to the project, and without those that lie outside it."""

    def local(path: str) -> str:
        return tidy(relocate(path, roots, ".")) if is_outside(path) else path

    def kept(paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(path for path in map(local, paths) if not is_outside(path)))

    for path in filter(is_outside, map(local, plan.files)):
        line = next((task.line for task in plan.tasks if path in task.files), "files_modified")
        notes.append(plan.at(line, f"{path} is outside the project, so no agent may write it."))
    artifacts = (replace(one, path=local(one.path)) for one in plan.must_haves.artifacts)
    must_haves = replace(
        plan.must_haves,
        artifacts=tuple(one for one in artifacts if not is_outside(one.path)),
        links=tuple(
            replace(one, source=local(one.source), target=local(one.target)) for one in plan.must_haves.links
        ),
    )
    return replace(
        plan,
        files=kept(plan.files),
        deletes=kept(plan.deletes),
        context=kept(plan.context),
        tasks=tuple(
            replace(one, files=kept(one.files), read_first=kept(one.read_first)) for one in plan.tasks
        ),
        must_haves=must_haves,
    )
