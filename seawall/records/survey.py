"""What the phase folders on disk say. A folder or plan that can't be read counts for nothing."""

import contextlib
from pathlib import Path

from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.plans.find import progress
from seawall.plans.names import order, phase_name, plan_files
from seawall.plans.plan import read_plan
from seawall.records.document import Document
from seawall.records.outline import Entry, milestone
from seawall.records.requirements import ids_in
from seawall.records.standing import Standing, key, short
from seawall.records.state import Milestone


def plans_done(folder: Path) -> dict[str, bool]:
    try:
        return progress(folder)
    except (SeawallError, OSError):
        return {}


def survey_milestone(roadmap: Document, standing: Standing) -> Milestone:
    """The roadmap's phases, or the folders if it does not list this one."""
    phase = standing.phase
    plans = {key(phase.number): (len(standing.done), standing.total)}
    folders = [Entry(short(phase.number), "", standing.complete)]
    for folder in _beside(phase.folder):
        number, slug = phase_name(folder.name)
        if number and key(number) not in plans:
            states = plans_done(folder).values()
            plans[key(number)] = (sum(states), len(states))
            folders.append(Entry(short(number), slug, bool(states) and all(states)))
    phases = [
        Entry(each.number, each.name, standing.complete) if key(each.number) == key(phase.number) else each
        for each in milestone(roadmap, phase)
    ]
    return Milestone(phases or sorted(folders, key=lambda each: order(each.number)), plans)


def open_requirements(standing: Standing) -> set[str]:
    """Those that an unfinished plan names, in this phase or another."""
    plans = standing.phase.plans.values()
    names = [name for plan in plans if plan.id not in standing.done for name in plan.requirements]
    for folder in _beside(standing.phase.folder):
        unfinished = [plan_id for plan_id, done in plans_done(folder).items() if not done]
        files = plan_files(folder) if unfinished else {}
        for plan_id in unfinished:
            with contextlib.suppress(SeawallError):
                plan, _ = read_plan(plan_id, files[plan_id], read_text(files[plan_id]))
                names += plan.requirements if plan else ()
    return ids_in(names)


def _beside(folder: Path) -> list[Path]:
    return sorted(other for other in folder.parent.glob("[!.]*") if other != folder and other.is_dir())
