"""The page. Every value that reaches it is stripped of control characters, redacted and escaped."""

import base64
import hashlib
import time
from collections import defaultdict
from functools import cache
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from seawall import __version__
from seawall.cli.output import printable
from seawall.cli.views import closing, words
from seawall.cli.views.events import event_text
from seawall.cli.views.report import graph
from seawall.cli.views.report.diffs import read_diffs
from seawall.cli.views.report.timeline import draw_timeline
from seawall.engine.snapshot import Snapshot, cost_by_role, jobs_of
from seawall.engine.state import Span
from seawall.engine.store import Store
from seawall.guard.audit import read_log
from seawall.guard.secrets import redact
from seawall.text import count
from seawall.workspace.project import Project

_HERE = Path(__file__).parent


def report_page(project: Project, seen: Snapshot) -> str:
    style = (_HERE / "style.css").read_text(encoding="utf-8")
    jobs = sorted(seen.jobs.values(), key=lambda job: not job.is_plan)
    return (
        _templates()
        .get_template("page.html")
        .render(
            style=Markup(style),
            style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
            version=__version__,
            seen=seen,
            jobs=jobs,
            anchors={job.id: f"plan-{index}" for index, job in enumerate(jobs, 1)},
            graph=graph.lay_out(seen.plans),
            needs=graph.direct_needs(seen.plans),
            node_height=graph.NODE_HEIGHT,
            timeline=draw_timeline(seen),
            dearest=max(map(seen.cost_of, jobs), default=0),
            diffs=read_diffs(project.git, seen),
            denials=_denials(project, seen),
            events=_events(project, seen),
            closing=closing,
            words=words,
            cost_by_role=cost_by_role,
        )
    )


def _templates() -> Environment:
    clean = cache(lambda text: redact(printable(text)))

    def finish(value: object) -> object:
        return value if isinstance(value, Markup | int | float) else clean(str(value))

    templates = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        finalize=finish,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "money": words.money,
        "duration": words.duration,
        "count": count,
        "state": words.state_word,
        "name": words.job_name,
        "line": lambda text, width: words.first_line(clean(text), width),  # redacted before it is cut
        "clock": lambda when, form="%H:%M:%S": time.strftime(form, time.localtime(when)),
        "quoted": lambda text: enumerate(clean(text).split("`")),
        "tally": _tally,
    }
    return templates


def _tally(checks: list[Span], job: str) -> list[tuple[str, list[str], int]]:
    """Outcome, company and times. A failure names the plans tried with this one, as it may be theirs."""

    def how(span: Span) -> tuple[str, list[str]]:
        return span.outcome, [id for id in jobs_of(span) if id != job and span.outcome == "failed"]

    return [(*same, len(list(spans))) for same, spans in groupby(checks, how)]


def _denials(project: Project, seen: Snapshot) -> defaultdict[str, list[dict[str, str]]]:
    owners = {span.name: span.plan for span in seen.spans if span.role != "check"}
    found = defaultdict(list)
    for record in read_log(project.audit_log):
        if record["decision"] == "deny" and record["agent"] in owners:
            found[owners[record["agent"]]].append(record)
    return found


def _events(project: Project, seen: Snapshot) -> defaultdict[str, list[tuple[float, str]]]:
    found = defaultdict(list)
    for _, when, plan, text in Store(project.state).events(seen.run):
        if said := event_text(plan, text, seen.run.branch):
            found[plan].append((when, said))
    return found
