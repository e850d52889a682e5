"""The planner: a read-only agent returns plans, and code writes them down for the user's approval."""

import asyncio
import posixpath
import shutil
import string
import tempfile
import time
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from seawall.checks.detect import find_checks
from seawall.crew.excerpts import Shelf, sections, shorten
from seawall.engine import drafts, memory
from seawall.engine.agents import Agent, Rest, why_no_result
from seawall.engine.ledger import Ledger
from seawall.engine.notifying import notify
from seawall.engine.questions import Pause
from seawall.engine.running import Watcher, see_through
from seawall.engine.site import Office
from seawall.engine.snapshot import Snapshot, snapshot_of
from seawall.engine.state import PLANNER, Job, Run, RunState
from seawall.engine.store import Store
from seawall.errors import SeawallError
from seawall.guard.decide import decide
from seawall.plans.entries import is_outside
from seawall.plans.find import next_phase_folder
from seawall.plans.names import phase_name
from seawall.plans.phase import read_phase
from seawall.plans.write import Draft, TaskDraft
from seawall.settings import load_settings
from seawall.workspace.git import Git
from seawall.workspace.project import Project
from seawall.workspace.sandbox import probe_sandbox
from seawall.workspace.shell import Shell

_TRIES = 2
_MOST_PLANS = 26
_LISTED_FILES = 400


def plan_phase(project: Project, store: Store, run: Run, watch: Watcher) -> Snapshot:
    """Go on with a draft until it needs the user. Call with the repository's lock held."""
    settings = load_settings(project.root)
    office = Office(project, settings, Ledger(store, run), probe_sandbox(project, settings))
    job = office.ledger.jobs[PLANNER]
    if not job.question:
        watch(office.ledger)
        run.state, run.message = "running", ""
        with tempfile.TemporaryDirectory(prefix="seawall-") as scratch:
            see_through(
                office, _plan(office, job, Shell(office.sandbox, project.top, project.root, Path(scratch)))
            )
        for question in office.ledger.open_questions():
            if problem := notify(office, "question", f"{question.name}: {question.text}"):
                office.ledger.log("", problem)
    store.save_run(run)
    return snapshot_of(store, run, live=False)


async def _plan(office: Office, job: Job, shell: Shell) -> RunState:
    ledger = office.ledger
    ledger.move(job, "running")
    while not drafts.draft_folder(office.run).exists():
        if job.spent.get("tries", 0) >= _TRIES:
            ledger.ask(job, drafts.no_plan(job.feedback))
            return "waiting"
        try:
            job.feedback = await _try(office, job, shell)
        except Pause as pause:
            job.feedback = f"{pause.question.text.partition('. ')[0]}."
        except Rest as rest:
            ledger.log(job.id, str(rest))
            await asyncio.sleep(rest.until - time.time())
            continue
        job.spend("tries")
        ledger.save(job)
    ledger.ask(job, drafts.approval(ledger))
    return "waiting"


async def _try(office: Office, job: Job, shell: Shell) -> str:
    """Write the draft, or say what was wrong with the planner's answer."""
    run, agent = office.run, Agent(office, job, "planner", shell)
    ending = await agent.call(_brief(office, job))
    if ending.result is None:
        return why_no_result("planner", ending)
    plans = ending.result["plans"]
    if faults := _faults(Agent(office, job, "executor", shell, ["**"], session=agent.session), plans):
        return " ".join(faults)
    if not run.replaces:
        named = next_phase_folder(office.project.root, ending.result["title"], run.flags.get("ws"))
        run.folder, run.number, run.name = str(named), phase_name(named.name)[0], named.name
        office.ledger.save(job)
    try:
        drafts.store_plans(run, _drafts(run, plans))
        read_phase(office.project.root, drafts.draft_folder(run))
    except SeawallError as error:
        shutil.rmtree(drafts.draft_folder(run), ignore_errors=True)
        return str(error)
    return ""


def _faults(executor: Agent, plans: list[dict[str, Any]]) -> list[str]:
    if not 0 < len(plans) <= _MOST_PLANS:
        return [f"A phase needs 1 to {_MOST_PLANS} plans, not {len(plans)}."]
    faults = []
    for number, plan in enumerate(plans, 1):
        if not plan["tasks"]:
            faults.append(f"Plan {number} has no tasks.")
        for other in plan.get("depends_on", ()):
            if not 0 < other <= len(plans):
                faults.append(f"Plan {number} depends on {other}, but the plans are 1 to {len(plans)}.")
        for task in plan["tasks"]:
            faults += [
                f"Plan {number}: {path} is not in the project." for path in task["files"] if is_outside(path)
            ]
            # Code will run this command, so it must be one that an executor could run.
            ruling = decide(
                executor.policy, "Bash", {"command": task["verify"] or "true"}, str(executor.shell.cwd)
            )
            faults += (
                [] if ruling.allow else [f"Plan {number} can't verify with that command. {ruling.reason}"]
            )
    try:
        TopologicalSorter({n: plan.get("depends_on", ()) for n, plan in enumerate(plans, 1)}).prepare()
    except CycleError as error:
        faults.append(f"These plans depend on each other in a circle: {error.args[1]}.")
    return faults


def _drafts(run: Run, plans: list[dict[str, Any]]) -> list[Draft]:
    needs = {number: list(plan.get("depends_on", ())) for number, plan in enumerate(plans, 1)}
    order = list(TopologicalSorter(needs).static_order())
    ids = {number: f"{run.number}-{number:02}" for number in needs}
    inherited, first_wave = list[str](), 1
    if run.replaces:
        # The last part keeps the old id and waits for the others, so the rest of the phase reads as before.
        phase = read_phase(Path(run.root), Path(run.folder))
        stem = run.replaces.rstrip(string.ascii_lowercase)
        free = (stem + letter for letter in string.ascii_lowercase if stem + letter not in phase.plans)
        ids = dict(zip(order[:-1], free, strict=False)) | {order[-1]: run.replaces}
        needs[order[-1]] = order[:-1]
        inherited, first_wave = list(phase.plans[run.replaces].depends_on), phase.plans[run.replaces].wave
    waves: dict[int, int] = {}
    for number in order:
        waves[number] = max((waves[other] + 1 for other in needs[number]), default=first_wave)
    return [
        Draft(
            id=ids[number],
            title=plan["title"],
            objective=plan["objective"],
            wave=waves[number],
            depends_on=[*inherited, *(ids[other] for other in needs[number])],
            files=list(dict.fromkeys(path for task in plan["tasks"] for path in task["files"])),
            cohesion_group=plan.get("cohesion_group", ""),
            truths=plan.get("truths", []),
            tasks=[_task(task) for task in plan["tasks"]],
        )
        for number, plan in enumerate(plans, 1)
    ]


def _task(task: dict[str, Any]) -> TaskDraft:
    return TaskDraft(
        name=task["name"],
        files=task["files"],
        action=task["action"],
        verify=task["verify"],
        done=task.get("done", ""),
    )


def _brief(office: Office, job: Job) -> str:
    project, run, shelf = office.project, office.run, Shelf(24_000)
    for path in (
        ".planning/PROJECT.md",
        ".planning/ROADMAP.md",
        "README.md",
        "package.json",
        "pyproject.toml",
    ):
        shelf.add(project.top, project.root, path, 6_000)
    return sections(
        ("The project's files", _listing(project.root)),
        ("Some of them", str(shelf)),
        (
            "The project's checks",
            [f"{one.name}: {one.command}" for one in find_checks(project.root, office.settings)],
        ),
        ("From earlier runs", memory.recall(office.ledger.store)),
        ("The plans that the user rejected", shorten(run.feedback, 30_000)),
        ("What the user has said", job.answers),
        ("What was wrong with your last answer", job.feedback),
        ("The goal", run.goal),
        ("Your job", f"Working folder: {project.root}\nPlan the goal."),
    )


def _listing(root: Path) -> str:
    paths = [path for path in Git(root).paths("ls-files") if not path.startswith(".planning/")]
    if len(paths) <= _LISTED_FILES:
        return "\n".join(paths) or "There are none yet."
    folders = Counter("/".join(posixpath.dirname(path).split("/")[:3]) or "." for path in paths)
    return "\n".join(
        f"{folder}/ ({count} files)" for folder, count in sorted(folders.most_common(_LISTED_FILES))
    )
