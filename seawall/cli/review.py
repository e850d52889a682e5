"""`seawall review`."""

import shlex
from pathlib import Path

import click

from seawall.cli.driving import at_terminal
from seawall.cli.output import complain, printable, say
from seawall.cli.prompts import ask_note, choose, edit
from seawall.engine.answering import project_of
from seawall.engine.changesets import REJECTIONS, Changeset
from seawall.engine.reviewing import Review, held_reviews
from seawall.engine.state import Run
from seawall.errors import DONE, SeawallError
from seawall.plans.names import plan_files
from seawall.plans.phase import read_phase
from seawall.workspace.project import Project, find_project

_CHOICES = ("approve", "reject", "skip", *REJECTIONS)
_NOTHING_HELD = "No work is held for review. `seawall run PHASE --review` holds it."


@click.command()
@click.argument(
    "action",
    type=click.Choice([*_CHOICES, "diff", "finalise", "finalize"]),
    required=False,
    metavar="[ACTION]",
)
@click.argument("name", required=False)
@click.option("--note", default="", metavar="TEXT", help="What is wrong, for the agent that does it again.")
@click.option("--stop", is_flag=True, help="With finalise: deliver, but leave what you rejected for later.")
@click.option("--detach", is_flag=True, help="With finalise: go on in the background.")
def command(action: str | None, name: str | None, note: str, stop: bool, detach: bool) -> int:
    """Decide on the changesets that `run --review` holds. At a terminal, it takes you through them.

    \b
    Actions:
      diff NAME     show its changes
      approve NAME  deliver it
      skip NAME     leave it undecided
      reject NAME   an agent corrects it, with your note (also: redo)
      edit NAME     you edit the plan, and an agent makes the work match
      replan NAME   the planner splits it differently
      drop NAME     leave it out
      finalise      act on your decisions; until then you can change them

    NAME is a changeset, or one of its plans. Name a plan to have only that one corrected.

    \b
    Examples:
      seawall review
      seawall review reject 05-02 --note "Use the existing date helper"
      seawall review finalise
    """
    project = find_project()
    if not (reviews := held_reviews(project)):
        if action:
            raise SeawallError(_NOTHING_HELD)
        say(_NOTHING_HELD)
        return DONE
    review = next((one for one in reviews if one.find(name)), reviews[0])
    if action in ("finalise", "finalize"):
        review.finalise(stop)
    elif action:
        _act(review, action, name, note)
        return DONE
    elif not at_terminal():
        say("\n\n".join(map(review.describe, review.offered)))
        say("\nNext: seawall review approve|reject|skip|diff NAME, then seawall review finalise")
        return DONE
    elif not chain(project, review.run):
        return DONE
    from seawall.cli.starting import start

    flags = review.run.flags | {"selector": review.run.folder, "retry": False}
    return start(project_of(review.run), flags, detach)


def chain(project: Project, run: Run) -> bool:
    """Take the user through each changeset in turn. True if they finalise."""
    if not (review := next((one for one in held_reviews(project) if one.run.id == run.id), None)):
        return True  # it was answered from somewhere else
    sets, fates = review.offered, review.fates
    position = next((index for index, one in enumerate(sets) if fates[one.name] == "skip"), len(sets))
    while True:
        back = ["back"] if position else []
        if position < len(sets):
            say(f"\n[{position + 1}/{len(sets)}] {review.describe(sets[position])}")
            words = ("approve", "reject", "diff", "skip", *back, "later")
            while (choice := choose("Decision", *words)) == "diff":
                click.echo_via_pager(printable(review.diff(sets[position])))
        else:
            choice = _conclude(review)
        if choice == "later":
            say("Your decisions are kept. `seawall review` goes on from here.")
            return False
        if choice in ("finalise", "stop"):
            review.finalise(choice == "stop")
            return True
        if choice == "back":
            position -= 1
        elif _decide(review, sets[position], choice):
            position += 1


def _act(review: Review, action: str, name: str | None, note: str) -> None:
    if not (one := review.find(name)):
        wrong = f"{name} is not held for review. " if name else ""
        names = ", ".join(shlex.quote(one.name) for one in review.offered)
        raise SeawallError(f"{wrong}Name one of the changesets: {names}.")
    if action == "diff":
        return say(review.diff(one))
    review.decide(one, "redo" if action == "reject" else action, note, [id for id in one.plans if id == name])
    say("\n".join([*map(review.heading, review.offered), "`seawall review finalise` acts on this."]))


def _conclude(review: Review) -> str:
    say("\n" + "\n".join(map(review.heading, review.offered)))
    ways = {"finalise": "deliver what you approved"} if review.is_decided else {}
    if "redo" in review.fates.values():
        ways = {
            "finalise": "deliver what you approved, and go on with what you rejected",
            "stop": "deliver what you approved, and leave the rest for later",
        }
    for word, meaning in ways.items():
        say(f"  {word}: {meaning}")
    return choose("Now", *ways, "back", "later")


def _decide(review: Review, one: Changeset, choice: str) -> bool:
    note, edited = "", list[str]()
    if choice == "reject":
        say("\n".join(f"  {word}: {meaning}" for word, meaning in REJECTIONS.items()))
        choice = choose("Which", *REJECTIONS, default="redo")
        note = "" if choice == "edit" else ask_note("What is wrong")
    if choice == "edit" and not (edited := _edit_plans(review.run, one)):
        complain("No plan was changed, so nothing is decided.")
        return False
    review.decide(one, choice, note, edited)
    return True


def _edit_plans(run: Run, one: Changeset) -> list[str]:
    """The plans that the user changed."""
    folder = Path(run.folder)
    files = {id: path for id, path in plan_files(folder).items() if id in one.plans}
    before = {id: path.read_bytes() for id, path in files.items()}
    if files:
        edit(list(files.values()), lambda: read_phase(Path(run.root), folder))
    return [id for id, path in files.items() if path.is_file() and path.read_bytes() != before[id]]
