"""`seawall status`."""

import click

from seawall.cli.output import say, say_json
from seawall.cli.views.closing import closing_report
from seawall.engine.snapshot import Snapshot, take_snapshot
from seawall.workspace.project import find_project


@click.command()
@click.argument("phase", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(phase: str | None, as_json: bool) -> None:
    """Show where the latest run stands, or the run of PHASE, with any open question.

    \b
    Examples:
      seawall status
      seawall status 5 --json
    """
    seen = take_snapshot(find_project(), phase)
    if as_json:
        say_json(_as_json(seen) if seen else {"state": "idle", "cost_usd": 0, "plans": [], "questions": []})
    else:
        say(closing_report(seen) if seen else "Nothing has run here yet. Start with `seawall run PHASE`.")


def _as_json(seen: Snapshot) -> dict[str, object]:
    return {
        "state": seen.state,
        "phase": seen.run.number,
        "cost_usd": round(seen.cost_usd, 6),
        "message": seen.run.message,
        "gaps": seen.run.gaps,
        "plans": [
            {
                "id": job.id,
                "state": job.state,
                "attempts": job.attempts,
                "recoveries": len(job.repairs),
                "delivered": job.delivered,
                "reason": job.reason,
            }
            for job in seen.plans
        ],
        "questions": [
            {"id": one.name, "plan": one.plan or None, "text": one.text, "options": list(one.options)}
            for one in seen.questions
        ],
    }
