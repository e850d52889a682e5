"""The run's log in words for someone who has not learnt its states."""

import time

from seawall.cli.views.words import first_line, job_name
from seawall.engine.state import INCOMING, INTEGRATION

Event = tuple[int, float, str, str]  # id, time, plan, text

# What the engine logs -> what is shown. An empty text is not worth a line.
_ANY_JOB = {
    "pending": "",
    "validating": "validating: another agent reads the diff",
    "landing": "landing: being merged and checked",
    "landed": "landed on {branch}",
    "validating: repaired": "validating: another agent reads the repair",
    "landing: repaired": "landing: the repair is being checked",
}
_ONE_JOB = {
    (INTEGRATION, "validating"): "started: an agent reads the whole phase's diff",
    (INTEGRATION, "landed: the plans work together"): "passed: the plans work together",
    (INCOMING, "landing"): "made during the run are being merged in and checked",
    (INCOMING, "landed"): "are merged in",
}


def event_text(plan: str, text: str, branch: str) -> str:
    known = _ONE_JOB.get((plan, text), _ANY_JOB.get(text))
    return first_line(text, 1000) if known is None else known.format(branch=branch)


def event_line(event: Event, branch: str) -> str:
    """Empty for an event that tells a person nothing."""
    _, when, plan, text = event
    if not (said := event_text(plan, text, branch)):
        return ""
    return " ".join(filter(None, (time.strftime("%H:%M:%S", time.localtime(when)), job_name(plan), said)))
