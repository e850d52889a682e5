"""The planner: a read-only agent returns plans, and code writes them down for the user's approval."""

import asyncio
import json
import posixpath
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

from seawall.checks.detect import find_checks
from seawall.crew.excerpts import Shelf, sections, shorten
from seawall.engine import approving, drafts, memory, proposals
from seawall.engine.agents import Agent, Rest, why_no_result
from seawall.engine.ledger import Ledger
from seawall.engine.live import sole_run
from seawall.engine.lookout import Watcher
from seawall.engine.notifying import notify, notifying_failure
from seawall.engine.questions import Pause
from seawall.engine.running import see_through
from seawall.engine.site import Office
from seawall.engine.snapshot import Snapshot, snapshot_of
from seawall.engine.state import PLANNER, Job, Run, RunState
from seawall.engine.store import Store
from seawall.errors import SeawallError
from seawall.guard.decide import decide
from seawall.plans.find import next_phase_folder
from seawall.plans.phase import read_phase
from seawall.plans.write import write_phase
from seawall.settings import load_settings
from seawall.workspace.git import Git
from seawall.workspace.project import Project
from seawall.workspace.sandbox import probe_sandbox
from seawall.workspace.shell import Shell

_TRIES = 2
_LISTED_FILES = 400


def plan_phase(project: Project, store: Store, run: Run, watch: Watcher) -> Snapshot:
    """Go on with a draft until it needs the user."""
    settings, ledger = load_settings(project.root), Ledger(store, run)
    job = ledger.jobs[PLANNER]
    if job.question:
        store.save_run(run)  # which makes it the run that `status` shows
        return snapshot_of(store, run, live=False)
    office = Office(project, settings, ledger, probe_sandbox(project, settings))
    with (
        notifying_failure(office),
        sole_run(project, f"planning phase {run.number}"),
        tempfile.TemporaryDirectory(prefix="seawall-") as scratch,
    ):
        watch(ledger)
        shell = Shell(office.sandbox, project.top, project.root, Path(scratch))
        see_through(office, _plan(office, job, shell, watch))
        if run.state != "interrupted":
            # An answer acts at once, so the question is the last thing that this process stores.
            ready = drafts.draft_folder(run).exists()
            ledger.ask(job, approving.approval(store, run) if ready else approving.no_plan(job.feedback))
        seen = snapshot_of(store, run, live=False)
    for question in seen.questions:
        if problem := notify(office, "question", f"{question.name}: {question.text}"):
            ledger.log("", problem)
            watch(ledger)
    return seen


async def _plan(office: Office, job: Job, shell: Shell, watch: Watcher) -> RunState:
    ledger = office.ledger
    office.run.state, office.run.message = "running", ""
    while not drafts.draft_folder(office.run).exists() and job.spent.get("tries", 0) < _TRIES:
        again = job.spent.get("tries")
        ledger.move(job, "running", f"another try. {job.feedback}" if again else "it is reading the project")
        watch(ledger)
        try:
            job.feedback = await _try(office, job, shell)
        except Pause as pause:
            job.feedback = pause.question.text.partition("\n")[0]
        except Rest as rest:
            ledger.log(job.id, str(rest))
            watch(ledger)
            await asyncio.sleep(rest.until - time.time())
            continue
        job.spend("tries")
        ledger.save(job)
    return "waiting"


async def _try(office: Office, job: Job, shell: Shell) -> str:
    """Write the draft, or say what was wrong with the planner's answer."""
    run, root = office.run, office.project.root
    phase = read_phase(root, Path(run.folder)) if run.replaces else None
    if phase and run.replaces not in phase.plans:
        raise SeawallError(f"Plan {run.replaces} is gone. Put it back, or give up: seawall plan --abort")
    most = proposals.most_parts(phase, run.replaces) if phase else proposals.MOST_PLANS
    agent = Agent(office, job, "planner", shell)
    ending = await agent.call(_brief(office, job, most))
    job.verdict = ending.result or {}
    if ending.result is None:
        return why_no_result("planner", ending)

    executor = Agent(office, job, "executor", shell, ["**"], session=agent.session)

    def refusal(command: str) -> str:
        ruling = decide(executor.policy, "Bash", {"command": command}, str(root))
        return "" if ruling.allow else ruling.reason

    proposals.make_relative(plans := ending.result["plans"], root)
    if faults := proposals.faults(plans, most, refusal):
        return " ".join(faults)
    if not phase:
        drafts.aim(run, next_phase_folder(root, ending.result["title"], run.flags.get("ws")))
        drafts.set_aside(office.project, run)  # one that a lost database left behind
        office.ledger.save(job)
    written = (
        proposals.as_replacement(plans, phase, run.replaces)
        if phase
        else proposals.as_phase(plans, run.number)
    )
    try:
        write_phase(drafts.draft_folder(run), written)
        drafts.read_draft(run)
    except SeawallError as error:
        shutil.rmtree(drafts.draft_folder(run), ignore_errors=True)
        return str(error)
    job.verdict = {}
    return ""


def _brief(office: Office, job: Job, most: int) -> str:
    project, run, shelf = office.project, office.run, Shelf(24_000)
    for path in (
        ".planning/PROJECT.md",
        ".planning/ROADMAP.md",
        "README.md",
        "package.json",
        "pyproject.toml",
    ):
        shelf.add(project.top, project.root, path, 6_000)
    limit = "as exactly one plan" if most == 1 else f"in at most {most} plans"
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
        ("Your last answer", shorten(json.dumps(job.verdict), 30_000) if job.verdict else ""),
        ("What was wrong with your last answer", job.feedback),
        ("The goal", run.goal),
        ("Your job", f"Working folder: {project.root}\nPlan the goal, {limit}."),
    )


def _listing(root: Path) -> str:
    paths = [path for path in Git(root).paths("ls-files") if not path.startswith(".planning/")]
    if len(paths) <= _LISTED_FILES:
        return "\n".join(paths) or "There are none yet."
    folders = Counter("/".join(posixpath.dirname(path).split("/")[:3]) or "." for path in paths)
    return "\n".join(
        f"{folder}/ ({count} files)" for folder, count in sorted(folders.most_common(_LISTED_FILES))
    )
