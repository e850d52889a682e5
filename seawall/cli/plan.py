"""`seawall plan`."""

from pathlib import Path

import click

from seawall.cli.driving import detach, until_settled
from seawall.cli.output import say
from seawall.cli.views.progress import following
from seawall.cli.views.schedule import count
from seawall.crew.credentials import billing_source
from seawall.engine.drafts import begin_draft, open_draft
from seawall.engine.live import refuse_agents, refuse_second_run, sole_run
from seawall.engine.snapshot import Snapshot
from seawall.engine.store import Store
from seawall.errors import DONE, SeawallError
from seawall.guard.secrets import redact
from seawall.plans.blueflame import read_task_list
from seawall.plans.find import next_phase_folder
from seawall.plans.names import phase_name
from seawall.plans.write import write_phase
from seawall.settings import load_settings
from seawall.workspace.project import Project, find_project

_LONGEST_GOAL = 50_000


@click.command()
@click.argument("goal", nargs=-1)
@click.option(
    "--from", "source", type=click.Path(dir_okay=False, path_type=Path), help="A Blue Flame task list."
)
@click.option("--ws", metavar="NAME", help="The workstream.")
@click.option("--detach", "background", is_flag=True, help="Go on in the background.")
def command(goal: tuple[str, ...], source: Path | None, ws: str | None, background: bool) -> int:
    """Have a read-only agent plan GOAL as a new phase, for you to approve. With no GOAL, go on planning.

    \b
    Examples:
      seawall plan "Let users export their notes as CSV"
      seawall plan --from tasks.yaml
    """
    refuse_agents()
    project, text = find_project(), redact(" ".join(goal).encode(errors="replace").decode().strip())
    folder = next_phase_folder(project.root, text or (source.stem if source else ""), ws)
    number = phase_name(folder.name)[0]
    if source:
        write_phase(folder, plans := read_task_list(source, number))
        say(f"Wrote {count(len(plans), 'plan')} to {folder}\nNext: seawall run {number} --dry-run")
        return DONE
    if len(text) > _LONGEST_GOAL:
        raise SeawallError(
            f"The goal is longer than {_LONGEST_GOAL:,} characters. Put it in a file, and name that."
        )
    draft = open_draft(Store(project.state)) if Store.exists(project.state) else None
    if not text and not draft:
        raise SeawallError('Say what to plan: seawall plan "your goal"')
    refuse_second_run(project)
    load_settings(project.root)
    say(f"Billing: {billing_source()}")
    if text and not (draft and draft.goal == text):
        store = Store(project.state)
        draft = begin_draft(project, store, text, folder, number)
        draft.flags = {"ws": ws}
        store.save_run(draft)
    return go_on_planning(project, background)


def go_on_planning(project: Project, background: bool) -> int:
    return detach(project, ["plan"]) if background else until_settled(project, lambda: plan_once(project))


def plan_once(project: Project) -> Snapshot | None:
    store = Store(project.state)
    if not (draft := open_draft(store)):
        return None
    with sole_run(project, f"planning phase {draft.number}"), following() as watch:
        from seawall.engine.planning import plan_phase

        return plan_phase(project, store, draft, watch)
