"""`seawall plan`."""

from pathlib import Path

import click

from seawall.cli.driving import detach, until_settled
from seawall.cli.output import say
from seawall.cli.views.closing import closing_report
from seawall.cli.views.progress import following
from seawall.crew.credentials import billing_source
from seawall.crew.extras import check_extras
from seawall.engine import approving
from seawall.engine.drafts import begin_draft, draft_folder, open_draft
from seawall.engine.ledger import Ledger
from seawall.engine.live import refuse_agents, refuse_second_run
from seawall.engine.questions import run_command
from seawall.engine.snapshot import Snapshot, snapshot_of
from seawall.engine.state import Run
from seawall.engine.store import Store
from seawall.errors import DONE, WAITING, SeawallError
from seawall.guard.secrets import redact
from seawall.plans.blueflame import read_task_list
from seawall.plans.find import next_phase_folder
from seawall.plans.names import phase_name
from seawall.plans.write import write_phase
from seawall.settings import load_settings
from seawall.text import count
from seawall.workspace.project import Project, find_project

_LONGEST_GOAL = 50_000


@click.command()
@click.argument("goal", nargs=-1)
@click.option(
    "--from", "source", type=click.Path(dir_okay=False, path_type=Path), help="A Blue Flame task list."
)
@click.option("--ws", metavar="NAME", help="The workstream.")
@click.option("--detach", "background", is_flag=True, help="Go on in the background.")
@click.option("--abort", is_flag=True, help="Give up the planning that is under way.")
def command(goal: tuple[str, ...], source: Path | None, ws: str | None, background: bool, abort: bool) -> int:
    """Have a read-only agent plan GOAL as a new phase, for you to approve. With no GOAL, go on planning.

    \b
    Examples:
      seawall plan "Let users export their notes as CSV"
      seawall plan --from tasks.yaml
    """
    refuse_agents()
    if len(text := " ".join(goal)) > _LONGEST_GOAL:
        raise SeawallError(
            f"The goal is longer than {_LONGEST_GOAL:,} characters. Put it in a file, and name that."
        )
    project, text = find_project(), redact(text.encode(errors="replace").decode().strip())
    draft = open_draft(project, Store(project.state)) if Store.exists(project.state) else None
    if source:
        return _convert(source, next_phase_folder(project.root, text or source.stem, ws), ws)
    if not draft and (abort or not text):
        raise SeawallError('Nothing is being planned. To start: seawall plan "your goal"')
    refuse_second_run(project)
    if draft and abort:
        say(_give_up(project, draft))
        return DONE
    if not draft or text not in ("", draft.goal):
        _begin(project, text, ws, draft)
    return go_on_planning(project, background)


def go_on_planning(project: Project, background: bool) -> int:
    if not background:
        return until_settled(project, lambda: plan_once(project))
    draft = open_draft(project, store := Store(project.state))
    if draft and store.questions(draft):
        store.save_run(draft)
        say(closing_report(snapshot_of(store, draft, live=False)))
        return WAITING
    return detach(project, ["plan"])


def plan_once(project: Project) -> Snapshot | None:
    if not (draft := open_draft(project, store := Store(project.state))):
        return None
    from seawall.engine.planning import plan_phase

    with following() as watch:
        return plan_phase(project, store, draft, watch)


def _begin(project: Project, goal: str, ws: str | None, earlier: Run | None) -> None:
    if earlier and (earlier.replaces or earlier.rejections or draft_folder(earlier).exists()):
        raise SeawallError(
            f"Phase {earlier.number} is still being planned. `seawall plan` goes on with it, and "
            "`seawall plan --abort` gives it up."
        )
    folder = next_phase_folder(project.root, goal, ws)
    check_extras(load_settings(project.root), "planner", project.root)
    say(f"Billing: {billing_source()}")
    if earlier:
        _give_up(project, earlier)  # it never came to a plan, so nothing is lost
    begin_draft(project, Store(project.state), goal, folder, ws)


def _give_up(project: Project, draft: Run) -> str:
    with (store := Store(project.state)).transaction():
        return approving.decide(project, Ledger(store, draft), "abort", "")


def _convert(source: Path, folder: Path, ws: str | None) -> int:
    number = phase_name(folder.name)[0]
    write_phase(folder, plans := read_task_list(source, number))
    say(f"Wrote {count(len(plans), 'plan')} to {folder}")
    say("They have no verify commands: until you add some, only agents and the checkpoint judge the work.")
    say(f"Next: {run_command(number, {'ws': ws})} --dry-run")
    return DONE
