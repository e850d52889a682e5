"""`seawall status`."""

from contextlib import suppress

import click

from seawall.cli.output import say, say_json, say_prose
from seawall.cli.views.closing import closing_report
from seawall.cli.views.words import no_run
from seawall.engine.live import live_run
from seawall.engine.snapshot import Snapshot, take_snapshot
from seawall.errors import SeawallError
from seawall.workspace.project import find_project


@click.command()
@click.argument("phase", required=False)
@click.option("--watch", is_flag=True, help="Follow the live run until it ends.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--line", is_flag=True, help="Print one line if a run is live, for a prompt or a status line.")
def command(phase: str | None, watch: bool, as_json: bool, line: bool) -> None:
    """Show where the latest run stands, or the run of PHASE, with any open question.

    \b
    Examples:
      seawall status
      seawall status --watch
      seawall status 5 --json
    """
    if watch + as_json + line > 1:
        raise SeawallError("Choose one of --watch, --json and --line.")
    if line:
        return _say_line()
    project = find_project()
    seen = take_snapshot(project, phase)
    if watch and seen and seen.live:
        from seawall.cli.views.progress import follow_from_outside

        follow_from_outside(project, phase)
        seen = take_snapshot(project, phase)
    if as_json:
        say_json(_as_json(seen) if seen else {"state": "idle", "cost_usd": 0, "plans": [], "questions": []})
    else:
        say_prose(closing_report(seen) if seen else no_run(phase))


def _say_line() -> None:
    with suppress(SeawallError):  # a prompt is drawn outside repositories too
        if live := live_run(find_project()):
            say(live["line"])


def _as_json(seen: Snapshot) -> dict[str, object]:
    whole = seen.phase or seen
    questions = [*seen.questions, *(seen.phase.questions if seen.phase else ())]
    return {
        "state": seen.state,
        "phase": seen.run.number,
        "cost_usd": round(whole.cost_usd, 6),
        "budget_usd": whole.budget_usd,
        "message": seen.run.message,
        "gaps": whole.run.gaps,
        "plans": [
            {
                "id": job.id,
                "wave": job.wave,
                "state": job.state,
                "attempts": job.attempts,
                "recoveries": len(job.repairs),
                "delivered": job.delivered,
                "cost_usd": round(whole.cost_of(job), 6),
                "reason": job.reason,
            }
            for job in whole.plans
        ],
        "questions": [
            {"id": one.name, "plan": one.plan or None, "text": one.text, "options": list(one.options)}
            for one in questions
        ],
    }
