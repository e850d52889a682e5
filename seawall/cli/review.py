"""`seawall review`."""

from collections.abc import Iterator

import click

from seawall.cli.driving import at_terminal, open_editor
from seawall.cli.output import printable, say
from seawall.engine.changesets import REJECTIONS, Changeset, changesets, fates
from seawall.engine.live import sole_run
from seawall.engine.snapshot import Snapshot, take_snapshot
from seawall.engine.store import Store
from seawall.errors import DONE, SeawallError
from seawall.guard.secrets import redact
from seawall.workspace.history import History
from seawall.workspace.project import Project, find_project

_CHOICES = ("approve", "reject", "skip", *REJECTIONS)
_FATES = {"skip": "undecided", "deferred": "approved, but deferred", "orphaned": "goes with what you dropped"}


@click.command()
@click.argument("action", type=click.Choice([*_CHOICES, "diff", "finalise", "finalize"]), required=False)
@click.argument("name", required=False)
@click.option("--note", default="", metavar="TEXT", help="What is wrong, for the agent that does it again.")
def command(action: str | None, name: str | None, note: str) -> int:
    """Decide on the changesets that `run --review` holds. At a terminal, it takes you through them.

    Decisions can be changed until you finalise. `reject` is `redo`; `edit` waits for you to edit the plan;
    `drop` leaves the work out.

    \b
    Examples:
      seawall review
      seawall review diff 05-02
      seawall review reject 05-02 --note "Use the existing date helper"
      seawall review finalise
    """
    project = find_project()
    seen, sets = _held(project)
    if not sets:
        if action:
            raise SeawallError("No work is held for review. `seawall run PHASE --review` holds it.")
        say("No work is held for review.")
    elif action in ("finalise", "finalize") or (not action and at_terminal() and chain(project)):
        from seawall.cli.starting import start

        if action:
            _finalise(project)
        return start(project, seen.run.flags | {"selector": seen.run.folder, "retry": False}, False)
    elif action == "diff":
        say(_diff(project, seen, _named(sets, name)))
    elif action:
        _decide(project, _named(sets, name), action, note)
        say("Noted. `seawall review finalise` acts on your decisions.")
    elif not at_terminal():
        say("\n\n".join("\n".join(_describe(seen, one)) for one in sets))
        say("\nNext: seawall review approve|reject|skip|diff NAME, then seawall review finalise")
    return DONE


def chain(project: Project) -> bool:
    """Take the user through each changeset in turn. True if they finalise."""
    position, (seen, sets) = 0, _held(project)
    while True:
        seen = _held(project)[0]
        if position == len(sets):
            say("\n" + "\n".join(next(_describe(seen, one)) for one in sets))
            choice = _choose("Now", "finalise", "back", "later")
            if choice != "back":
                return choice == "finalise" and _finalise(project)
            position -= 1
            continue
        one = sets[position]
        say(f"\n[{position + 1}/{len(sets)}] " + "\n".join(_describe(seen, one)))
        choice = _choose("Decision", "approve", "reject", "diff", "skip", *["back"] * bool(position), "later")
        if choice == "later":
            return False
        if choice == "diff":
            click.echo_via_pager(printable(_diff(project, seen, one)))
        elif choice == "back":
            position -= 1
        else:
            _decide(project, one, *(_rejection(seen, one) if choice == "reject" else (choice, "")))
            position += 1


def _rejection(seen: Snapshot, one: Changeset) -> tuple[str, str]:
    from pathlib import Path

    from seawall.plans.names import plan_files

    say("\n".join(f"  {word}: {meaning}" for word, meaning in REJECTIONS.items()))
    if (how := _choose("Which", *REJECTIONS)) == "edit":
        open_editor([path for id, path in plan_files(Path(seen.run.folder)).items() if id in one.plans])
    return how, click.prompt("What is wrong", default="", show_default=False) if how != "edit" else ""


def _choose(label: str, *words: str) -> str:
    return str(click.prompt(label, type=click.Choice(words, case_sensitive=False)))


def _held(project: Project) -> tuple[Snapshot, list[Changeset]]:
    if not (seen := take_snapshot(project)):
        raise SeawallError("Nothing has run here yet. `seawall run PHASE --review` holds work for review.")
    if seen.live:
        raise SeawallError("The run is still going. Review its work when it has ended: `seawall wait`.")
    asked = any(question.kind == "review" for question in seen.questions)
    return seen, [one for one in changesets(seen.run, seen.jobs) if one.offered and asked]


def _named(sets: list[Changeset], name: str | None) -> Changeset:
    for one in sets:
        if name and name in (one.name, *one.plans):
            return one
    raise SeawallError(f"Name one of the changesets: {', '.join(one.name for one in sets)}.")


def _decide(project: Project, one: Changeset, choice: str, note: str) -> None:
    with sole_run(project, "reviewing"):
        store = Store(project.state)
        run = store.runs()[0]
        run.decisions[one.name] = ["redo" if choice == "reject" else choice, redact(note)]
        store.save_run(run)


def _finalise(project: Project) -> bool:
    from seawall.engine.answering import give_answer

    question = next(question for question in _held(project)[0].questions if question.kind == "review")
    give_answer(project, question.name, "finalise")
    return True


def _describe(seen: Snapshot, one: Changeset) -> Iterator[str]:
    fate = fates(seen.run, changesets(seen.run, seen.jobs))[one.name]
    yield f"{one.name}: {_FATES.get(fate, fate)}" + (f" (needs {', '.join(one.needs)})" if one.needs else "")
    if one.missing:
        yield f"  Incomplete: {', '.join(one.missing)} did not pass."
    for job in (seen.jobs[id] for id in one.plans):
        files = {
            path: None
            for landing in seen.run.undelivered
            if landing["plan"] == job.id
            for path in landing["files"]
        }
        proven = [command for command, proves in job.work.proofs.items() if proves]
        yield f"  {job.id}  {job.work.report.get('summary') or job.title}"
        yield f"    Files: {', '.join(files) or 'none'}"
        yield f"    Proven by: {'; '.join([*proven, 'the checkpoint'])}"
        yield from (f"    Beyond its plan: {path} ({why})" for path, why in job.grants.items())
        yield from (f"    Repaired: {repair['diagnosis']}" for repair in job.repairs)


def _diff(project: Project, seen: Snapshot, one: Changeset) -> str:
    landings = (landing for landing in seen.run.undelivered if landing["plan"] in one.plans)
    return "".join(History(project.git).diff(landing["before"], landing["after"]) for landing in landings)
