"""What the verbs that start work share: going on in the foreground or in the background."""

import sys
import time
from collections.abc import Callable, Sequence

from seawall.cli.output import say, say_prose
from seawall.cli.views.closing import closing_report
from seawall.engine.live import live_run
from seawall.engine.snapshot import Snapshot
from seawall.engine.state import Run
from seawall.errors import DONE, SeawallError
from seawall.workspace import process
from seawall.workspace.project import Project

IN_BACKGROUND = (
    "It is running in the background. `seawall status --watch` follows it, and `seawall stop` ends it."
)


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def resume_words(run: Run) -> list[str]:
    """The arguments that go on with this run as it was started."""
    return (
        ["plan"]
        if run.goal
        else ["run", run.flags.get("selector") or run.folder, *run.flags.get("words", ())]
    )


def detach(project: Project, words: Sequence[str]) -> int:
    """Start Seawall in a session of its own, and return once it holds the repository's lock."""
    project.state.mkdir(parents=True, exist_ok=True)
    log = project.state / "run.log"
    with log.open("wb") as output:
        child = process.start([sys.executable, "-P", "-m", "seawall", *words], project.root, stdout=output)
    while child.poll() is None and (live_run(project) or {}).get("pid") != child.pid:
        time.sleep(0.01)
    if child.returncode:
        raise SeawallError(log.read_text(errors="replace").strip(), child.returncode)
    say(IN_BACKGROUND)
    return DONE


def until_settled(project: Project, work: Callable[[], Snapshot | None]) -> int:
    """Do the work and report. At a terminal, put its questions to the user and go on with their answers."""
    while seen := work():
        say_prose(f"\n{closing_report(seen)}")
        if seen.state == "interrupted" or not at_terminal():
            return seen.exit_code
        from seawall.cli.prompts import put_questions

        if not put_questions(project, seen):
            return seen.exit_code
    return DONE
