"""Starting a real run: check everything, show the schedule, then take the phases in turn."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from seawall.cli.driving import detach, until_settled
from seawall.cli.output import say, say_prose
from seawall.cli.views.progress import following
from seawall.cli.views.schedule import ALL_DONE, schedule
from seawall.engine.live import refuse_agents, refuse_second_run, sole_run
from seawall.engine.order import Order, read_order
from seawall.engine.preflight import check_machine, has_work
from seawall.engine.snapshot import Snapshot
from seawall.engine.state import Run
from seawall.engine.store import DamagedStore, Store
from seawall.errors import DONE
from seawall.plans.find import find_phases
from seawall.plans.names import key
from seawall.workspace.project import Project


def start(project: Project, flags: dict[str, Any], background: bool) -> int:
    refuse_agents()
    refuse_second_run(project)
    selector, unfinished = flags["selector"], _unfinished(project)
    if _is_being_planned(unfinished, selector):
        from seawall.cli.plan import go_on_planning

        return go_on_planning(project, background)
    resumed = [
        Path(run.folder) for run in unfinished[:1] if not run.goal and not selector and not flags.get("ws")
    ]
    folders = [one for one in resumed if one.is_dir()] or find_phases(project.root, selector, flags.get("ws"))
    orders = [read_order(project, folder, flags) for folder in folders]
    if not (todo := [order for order in orders if has_work(order)]):
        numbers = ", ".join(order.phase.number for order in orders)
        say(f"Nothing to do: every plan asked for in phase {numbers} is done." if orders else ALL_DONE)
        return DONE
    notices = [notice for order in todo for notice in check_machine(order)]
    warnings = sum(len(order.phase.warnings) for order in todo)
    notices += [f"Warnings about the plans: {warnings}. --dry-run lists them."] if warnings else []
    notices += [_protection(todo[0])] if background else []
    say_prose("\n".join([*(line for order in todo for line in schedule(order)), *dict.fromkeys(notices)]))
    if background:
        retry = ["--retry"] if flags.get("retry") else []
        return detach(project, ["run", *flags["words"], *retry, "--", *filter(None, [selector])])
    return until_settled(project, lambda: _run_in_turn(project, [one.phase.folder for one in todo], flags))


def _run_in_turn(project: Project, folders: list[Path], flags: dict[str, Any]) -> Snapshot | None:
    if _is_being_planned(_unfinished(project), str(folders[0])):
        from seawall.cli.plan import plan_once

        return plan_once(project)
    seen = None
    with sole_run(project, f"phase {folders[0].name}"):
        from seawall.engine.running import run_phase

        for order in filter(has_work, (read_order(project, folder, dict(flags)) for folder in folders)):
            if seen:
                say(seen.headline)
            with following() as watch:
                seen = run_phase(order, watch)
            if seen.state != "done":
                break
    flags.pop("retry", None)
    return seen


def _protection(order: Order) -> str:
    """A run states this itself, but in the background only to its log."""
    from seawall.workspace.sandbox import probe_sandbox

    docker, state = False, order.project.state
    with suppress(DamagedStore):
        docker = Store.exists(state) and Store(state).fact("docker") == "allow"
    return probe_sandbox(order.project, order.settings, docker).describe()


def _unfinished(project: Project) -> list[Run]:
    """This project's runs since the last that ended well, the latest first."""
    runs: list[Run] = []
    with suppress(DamagedStore):  # the run itself deals with that
        runs = Store(project.state).runs() if Store.exists(project.state) else []
    ours = [run for run in runs if run.root == str(project.root) and not (run.goal and run.state == "done")]
    return ours[: next((index for index, run in enumerate(ours) if run.state == "done"), len(ours))]


def _is_being_planned(unfinished: list[Run], selector: str | None) -> bool:
    drafts = [run for run in unfinished if run.goal and (run.replaces or not _was_written_by_hand(run))]
    return any(not selector or _same_number(Path(selector).name, run.number) for run in drafts)


def _was_written_by_hand(draft: Run) -> bool:
    return any(_same_number(one.name, draft.number) for one in Path(draft.folder).parent.glob("*"))


def _same_number(name: str, number: str) -> bool:
    return key(name)[:1] == key(number)[:1]
