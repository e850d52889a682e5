"""A phase that is being planned. Its plans wait in .planning/drafts/, where the user may edit them."""

import shutil
import time
from pathlib import Path

from seawall.engine import memory
from seawall.engine.ledger import Ledger
from seawall.engine.state import PLANNER, Job, Question, Run
from seawall.engine.store import Store
from seawall.errors import SeawallError
from seawall.files import read_text, write_text
from seawall.plans.names import plan_files
from seawall.plans.phase import read_phase
from seawall.plans.write import Draft, write_phase
from seawall.workspace.project import Project

KINDS = ("approval", "no_plan")
_ENOUGH_REJECTIONS = 3
_ABORT = {"abort": "give up; nothing is added to your phases"}


def open_draft(store: Store) -> Run | None:
    return next((run for run in store.runs() if run.goal and run.state != "done"), None)


def begin_draft(
    project: Project, store: Store, goal: str, folder: Path, number: str, replaces: str = ""
) -> Run:
    if earlier := open_draft(store):
        raise SeawallError(
            f"Phase {earlier.number} is still being planned. `seawall plan` goes on with it, or aborts it."
        )
    run = Run(f"draft {time.time_ns()}", root=str(project.root), folder=str(folder), number=number)
    run.goal, run.replaces, run.name = goal, replaces, folder.name
    with store.transaction():
        store.save_run(run)
        store.save_job(run, Job(PLANNER, "Write the plans"))
    return run


def draft_folder(run: Run) -> Path:
    return Path(run.root, ".planning", "drafts", Path(run.folder).name)


def approval(ledger: Ledger) -> Question:
    run = ledger.run
    own = _own_files(run)
    plans = [plan for plan in read_phase(Path(run.root), draft_folder(run)).plans.values() if plan.id in own]
    lines = [f"The plans for phase {run.number} are ready in {draft_folder(run)}"]
    for wave in dict.fromkeys(plan.wave for plan in plans):
        lines.append(f"Wave {wave}")
        lines += [f"  {p.id}  {p.title}\n         {', '.join(p.files)}" for p in plans if p.wave == wave]
    lines.append(f"Estimated cost: {memory.estimate(ledger.store, sum(len(plan.tasks) for plan in plans))}")
    if run.rejections >= _ENOUGH_REJECTIONS:
        lines.append(
            f"That makes {run.rejections} rejections. It may be quicker to write the plans by hand: edit."
        )
    options = {
        "approve": "accept the files as they then are; nothing runs until you start it",
        "edit": "change the files yourself first",
        "reject": "have it planned again; give the reason in a note",
    }
    return Question("approval", "\n".join(lines), options | _ABORT)


def no_plan(why: str) -> Question:
    options = {
        "raise": "try again with a larger budget",
        "template": "write it by hand, from a template",
    }
    return Question("no_plan", f"The planner gave no usable plan. {why}", options | _ABORT)


def decide(project: Project, ledger: Ledger, question: Question, choice: str, note: str) -> str:
    """Carry out the answer at once, and say what comes next. If it raises, the question stays open."""
    run, job, folder = ledger.run, ledger.jobs[PLANNER], draft_folder(ledger.run)
    if choice == "edit":
        return f"Edit the files in {folder}, then: seawall answer {question.name} approve"
    with ledger.store.transaction():
        ledger.store.answer(question, choice, note)
        ledger.store.settle(question)
        match choice:
            case "approve":
                _install(project, run)
                run.state, run.message = (
                    "done",
                    f"Phase {run.number} is planned. Run it: seawall run {run.number}",
                )
            case "abort":
                run.state, run.message = (
                    "done",
                    f"Planning was given up. {_set_aside(project, folder)}".strip(),
                )
            case "template":
                store_plans(run, [_template(run)])
                ledger.ask(job, asked := approval(ledger))
                return f"Edit the files in {folder}, then: seawall answer {asked.name} approve"
            case "raise":
                job.allowance, job.spent = job.allowance + 1, {}
            case "reject":
                rejected = "\n\n".join(read_text(path) for path in _own_files(run).values())
                run.rejections, job.spent = run.rejections + 1, {}
                job.answers.append(f"They rejected a plan, because: {note or 'they gave no reason.'}")
                run.feedback = rejected
                _set_aside(project, folder)
        ledger.move(job, "landed") if run.state == "done" else ledger.send(job, "running")
    return run.message or "`seawall plan` has it planned again."


def store_plans(run: Run, drafts: list[Draft]) -> None:
    folder = draft_folder(run)
    write_phase(folder, drafts)
    if run.replaces:
        for id, path in plan_files(Path(run.folder)).items():
            if id != run.replaces:
                shutil.copyfile(path, folder / path.name)


def _own_files(run: Run) -> dict[str, Path]:
    """When one plan is being replaced, its draft folder holds the rest of the phase too."""
    others = set(plan_files(Path(run.folder))) - {run.replaces} if run.replaces else set()
    return {id: path for id, path in plan_files(draft_folder(run)).items() if id not in others}


def _install(project: Project, run: Run) -> None:
    folder, target = draft_folder(run), Path(run.folder)
    if not folder.is_dir():
        raise SeawallError(f"{folder} is gone. Put it back, or answer reject or abort.")
    read_phase(project.root, folder)
    if run.replaces:
        old = plan_files(target)[run.replaces]
        write_text(folder / f"{old.name}.replaced", read_text(old))
        for id, path in _own_files(run).items():
            write_text(old if id == run.replaces else target / path.name, read_text(path))
        _set_aside(project, folder)
    elif target.exists():
        raise SeawallError(f"{target} has appeared meanwhile. Move it away, then approve again.")
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(target)
        _tidy(folder)


def _set_aside(project: Project, folder: Path) -> str:
    """The user may have edited these files, so they are never deleted."""
    if not folder.exists():
        return ""
    kept = project.state / "drafts" / f"{time.time_ns()}-{folder.name}"
    kept.parent.mkdir(exist_ok=True)
    shutil.move(folder, kept)
    _tidy(folder)
    return f"The draft is kept in {kept}"


def _tidy(folder: Path) -> None:
    if not any(folder.parent.iterdir()):
        folder.parent.rmdir()


def _template(run: Run) -> Draft:
    title = run.goal.partition("\n")[0][:80]
    action = (
        "Say what to build, and list its files above. Add a <verify> command that fails until it is done."
    )
    return Draft(
        id=run.replaces or f"{run.number}-01",
        title=title,
        objective=run.goal,
        tasks=[{"name": title, "files": [], "action": action}],
    )
