"""A run as it goes: the live view at a terminal, and one plain line for each event anywhere else."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from seawall.cli.output import say, say_prose, wrapped
from seawall.cli.views.events import Event, event_line
from seawall.engine.live import live_run
from seawall.engine.snapshot import Snapshot, take_snapshot
from seawall.engine.store import Store
from seawall.workspace.project import Project

if TYPE_CHECKING:
    from rich.text import Text

    from seawall.engine.ledger import Ledger
    from seawall.engine.lookout import Watcher

Look = Callable[[], Snapshot]
_FRAMES_PER_SECOND = 4
_LATEST = 5


@contextmanager
def following() -> Iterator["Watcher"]:
    """For the run's own process. A call costs one query, as a thread does the drawing."""
    began, last = time.time(), 0
    watched: Ledger | None = None

    def watch(ledger: "Ledger") -> None:
        nonlocal last, watched
        events = ledger.store.events(ledger.run, last)
        if events or not watched:
            watched, last = ledger, events[-1][0] if events else last
            questions = ledger.open_questions()
            view.show(
                # Copies, as the run changes these while they are drawn.
                lambda: Snapshot(ledger.run, ledger.jobs.copy(), questions, ledger.spans.copy(), live=True),
                [event for event in events if event[1] >= began],
            )

    with _view("Ctrl-C stops the run. It can be resumed.") as view:
        yield watch
        if watched:
            watch(watched)


def follow_from_outside(project: Project, phase: str | None) -> None:
    """Show the live run, from its first event, until it ends."""
    last: dict[int, int] = {}  # by run, as one command may take several phases in turn
    with _view("Ctrl-C stops watching. The run goes on.") as view:
        while True:
            ended = live_run(project) is None
            if (seen := take_snapshot(project, phase)) and seen.run.id:
                events = Store(project.state).events(seen.run, last.get(seen.run.id, 0))
                last[seen.run.id] = events[-1][0] if events else last.get(seen.run.id, 0)
                view.show(_ticking(seen), events)
            if ended or (phase and not (seen and seen.live)):
                return
            time.sleep(1 / _FRAMES_PER_SECOND)


def _ticking(seen: Snapshot) -> Look:
    return lambda: replace(seen, now=time.time())


class _Lines:
    def show(self, look: Look, events: list[Event]) -> None:
        branch = look().run.branch
        with suppress(OSError):  # a full disk under a log file must not end the run
            for event in events:
                if line := event_line(event, branch):
                    say(line)


class _Screen:
    def __init__(self, hint: str) -> None:
        from rich.console import Console
        from rich.live import Live

        self._hint = hint
        self._look: Look | None = None
        self._latest: deque[str] = deque(maxlen=_LATEST)
        self.warnings: list[str] = []
        self._console = Console(markup=False, highlight=False, emoji=False)
        self.live = Live(
            console=self._console,
            get_renderable=self._frame,
            refresh_per_second=_FRAMES_PER_SECOND,
            transient=True,
        )

    def show(self, look: Look, events: list[Event]) -> None:
        self._look, branch = look, look().run.branch
        for event in events:
            _, _, plan, text = event
            if plan or text.startswith(("Delivered to", "question ")):
                if line := event_line(event, branch):
                    self._latest.append(line)
            elif text.startswith("Sandbox:"):
                with suppress(OSError):
                    self._console.print(wrapped(text, self._console.width), soft_wrap=True)
            elif text not in self.warnings:  # whatever else is said of the whole run is one
                self.warnings.append(text)

    def _frame(self) -> "Text | str":
        from seawall.cli.views.board import Board

        if not self._look:
            return ""
        with suppress(OSError):  # rich would believe an exported COLUMNS, long after the window has changed
            if all(window := os.get_terminal_size(self._console.file.fileno())):
                self._console.size = window
        # A margin, or an echoed ^C or the final newline would scroll the view.
        width, height = (max(size - 2, 1) for size in self._console.size)
        return Board(self._look(), width, height, self.warnings[:], list(self._latest), self._hint).draw()


@contextmanager
def _view(hint: str) -> Iterator[_Lines | _Screen]:
    if not sys.stdout.isatty() or os.environ.get("TERM") in ("dumb", "unknown"):
        yield _Lines()
        return
    screen = _Screen(hint)
    screen.live.start()
    try:
        yield screen
    finally:
        with suppress(OSError):  # the terminal may have been closed
            screen.live.stop()
            for warning in screen.warnings:
                say_prose(warning)
