"""A phase that is being planned. Its plans wait in .planning/drafts/, where the user may edit them."""

import shutil
import tempfile
import time
from pathlib import Path

from seawall.engine.state import PLANNER, Job, Run
from seawall.engine.store import Store
from seawall.errors import SeawallError
from seawall.files import read_text, write_text
from seawall.plans.model import Phase, Plan
from seawall.plans.names import key, phase_name, plan_files
from seawall.plans.phase import read_phase
from seawall.plans.write import Draft
from seawall.workspace.project import Project

_PLACEHOLDER = (
    "Say what to build, and list its files above. Add a verify command that fails until it is done."
)


def open_draft(project: Project, store: Store) -> Run | None:
    """The oldest, as several plans may have gone back to the planner."""
    drafts = (run for run in store.runs() if run.goal and run.state != "done")
    return min((run for run in drafts if run.root == str(project.root)), key=lambda run: run.id, default=None)


def begin_draft(
    project: Project, store: Store, goal: str, folder: Path, ws: str | None = None, replaces: str = ""
) -> Run:
    run = Run(f"draft {time.time_ns()}", root=str(project.root), flags={"ws": ws}, state="waiting")
    run.goal, run.replaces = goal, replaces
    aim(run, folder)
    with store.transaction():
        store.save_run(run)
        store.save_job(run, Job(PLANNER, "Write the plans"))
    return run


def begin_replacement(project: Project, store: Store, run: Run, job: Job, note: str) -> None:
    """Send a plan back to the planner, with its history."""
    folder = Path(run.folder)
    if not (path := plan_files(folder).get(job.id)):
        raise SeawallError(f"The file of plan {job.id} is gone from {folder}. Put it back, or answer skip.")
    history = [*job.history, *(f"{one['diagnosis']} {one['result']}" for one in job.repairs)]
    listed = "\n".join(f"- {why[:1500]}" for why in history[-12:])
    goal = (
        f"Replace plan {job.id} with plans that reach its objective another way. None of its work is kept.\n"
        f"{note}\n\nWhat went wrong:\n{listed}\n\nThe plan:\n{read_text(path)}"
    )
    begin_draft(project, store, goal, folder, run.flags.get("ws"), job.id)


def aim(run: Run, folder: Path) -> None:
    run.folder, run.number, run.name = str(folder), phase_name(folder.name)[0], folder.name


def draft_folder(run: Run) -> Path:
    return Path(
        run.root, ".planning", "drafts", f"{run.name}-for-{run.replaces}" if run.replaces else run.name
    )


def draft_files(run: Run) -> dict[str, Path]:
    return plan_files(draft_folder(run)) if draft_folder(run).is_dir() else {}


def read_draft(run: Run) -> list[Plan]:
    """The draft's plans as they now are. Raises if they could not run."""
    if not (own := draft_files(run)):
        raise SeawallError(f"There are no plans in {draft_folder(run)}. Put them back, or reject or abort.")
    phase = _in_its_phase(run, own) if run.replaces else read_phase(Path(run.root), draft_folder(run))
    return [plan for plan in phase.plans.values() if plan.id in own]


def install(project: Project, run: Run) -> None:
    """Make the draft a phase, or part of one."""
    folder, target = draft_folder(run), Path(run.folder)
    if blank := next((plan for plan in read_draft(run) if _PLACEHOLDER in plan.body), None):
        raise SeawallError(f"{folder / blank.path.name} is still the template. Write its action first.")
    if run.replaces:
        own, old = draft_files(run), plan_files(target).get(run.replaces)
        if old:
            write_text(folder / f"{old.name}.replaced", read_text(old))
        for id, path in own.items():
            write_text(old if old and id == run.replaces else target / path.name, read_text(path))
        set_aside(project, run)
        return
    for other in target.parent.glob("*"):
        if other.is_dir() and key(phase_name(other.name)[0]) == key(run.number):
            raise SeawallError(
                f"{other} has taken the number {run.number}. Move it, or reject to plan again."
            )
    target.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(target)
    _tidy(folder)


def set_aside(project: Project, run: Run) -> str:
    """The user may have edited a draft, so it is never deleted."""
    if not (folder := draft_folder(run)).exists():
        return ""
    kept = project.state / "drafts" / f"{time.time_ns()}-{folder.name}"
    kept.parent.mkdir(exist_ok=True)
    shutil.move(folder, kept)
    _tidy(folder)
    return f"The draft is kept in {kept}"


def template(run: Run) -> Draft:
    title = run.goal.partition("\n")[0][:80]
    return Draft(
        id=run.replaces or f"{run.number}-01",
        title=title,
        objective=title if run.replaces else run.goal,
        tasks=[{"name": title, "files": [], "action": _PLACEHOLDER, "verify": "false"}],
    )


def _in_its_phase(run: Run, own: dict[str, Path]) -> Phase:
    """A replacement is read beside the plans that it needs, and that need it."""
    others = {id: path for id, path in plan_files(Path(run.folder)).items() if id != run.replaces}
    if run.replaces not in own or not others.keys().isdisjoint(own):
        raise SeawallError(
            f"{draft_folder(run)} must hold plan {run.replaces}, and no other id of its phase."
        )
    with tempfile.TemporaryDirectory(prefix="seawall-") as scratch:
        (whole := Path(scratch, run.name)).mkdir()
        for path in (others | own).values():
            shutil.copyfile(path, whole / path.name)
        return read_phase(Path(run.root), whole)


def _tidy(folder: Path) -> None:
    for parent in folder.parents[:2]:
        if not any(parent.iterdir()):
            parent.rmdir()
