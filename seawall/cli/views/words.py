"""Wording that every view shares. Cheap to import."""

from seawall.engine.snapshot import Snapshot
from seawall.engine.state import INCOMING, INTEGRATION, Job
from seawall.text import one_line

_JOB_NAMES = {INTEGRATION: "final review", INCOMING: "your commits"}


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}h{minutes:02}m" if hours else f"{minutes}m{seconds:02}s" if minutes else f"{seconds}s"


def money(usd: float) -> str:
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:.2f}"


def spending(seen: Snapshot) -> str:
    return money(seen.cost_usd) + (f" of {money(seen.budget_usd)}" if seen.budget_usd else "")


def first_line(text: str, width: int = 300) -> str:
    return one_line(text.strip().partition("\n")[0], width)


def phase_title(seen: Snapshot) -> str:
    run = seen.run
    if run.goal:
        return f"Planning phase {run.number}"
    slug = run.folder.rpartition("/")[2].partition("-")[2]
    return f"Phase {run.number}: {slug.replace('-', ' ')}".removesuffix(": ")


def job_name(id: str) -> str:
    return _JOB_NAMES.get(id, id)


def state_word(job: Job) -> str:
    if job.state != "landed":
        return job.state
    return "delivered" if job.delivered else "passed" if job.id == INTEGRATION else "landed"


def no_run(phase: str | None) -> str:
    if phase:
        return f"Phase {phase} has not run here. Start it with `seawall run {phase}`."
    return "Nothing has run here yet. Start with `seawall run PHASE`."
