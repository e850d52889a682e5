"""Seawall's own command line, in a process that kills itself at a chosen moment.

A moment is the nth time that something happens: a stored transition, any git command, or a git command or
file write in the course of a merge, a delivery or the writing of records.
"""

import json
import os
import signal
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seawall import cli
from seawall.engine.store import Store
from seawall.workspace.git import Git

_STAGES = {"delivery.py": "delivery", "recording.py": "records", "landing.py": "merge", "join": "merge"}


@dataclass(frozen=True)
class Kill:
    kind: str = ""  # "transition", "git", "clock" or a stage; nothing lets the run end
    number: int = 0
    delay: float = 0  # seconds from that moment, so that the kill falls inside what it starts


def launch(folder: Path, env: dict[str, str], kill: Kill, log: Path) -> None:
    """Run phase 1. If it ends unkilled, `<log>.json` says how many moments of each kind it had."""
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    with log.open("wb") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    seen: Counter[str] = Counter()

    def reach(kind: str) -> None:
        seen[kind] += 1
        if (kind, seen[kind]) == (kill.kind, kill.number):
            timer = threading.Timer(kill.delay, os.kill, (os.getpid(), signal.SIGKILL))
            timer.daemon = True
            timer.start() if kill.delay else timer.run()

    _watch(reach)
    reach("clock")
    sys.argv = ["seawall", "run", "1"]
    try:
        cli.main()
    finally:
        log.with_suffix(".json").write_text(json.dumps(seen))


def _watch(reach: Callable[[str], None]) -> None:
    transaction, run, replace = Store.transaction, Git.run, os.replace

    @contextmanager
    def counted(store: Store) -> Iterator[None]:
        outermost = not store._db.in_transaction
        with transaction(store):
            yield
        if outermost:
            reach("transition")

    def reach_stage() -> None:
        codes = [frame.f_code for frame, _ in traceback.walk_stack(None)]
        names = {name for code in codes for name in (code.co_name, Path(code.co_filename).name)}
        if stage := next((stage for name, stage in _STAGES.items() if name in names), None):
            reach(stage)

    def git(*args: Any, **options: Any) -> Any:
        reach("git")
        reach_stage()
        return run(*args, **options)

    def write(*args: Any, **options: Any) -> None:
        reach_stage()
        replace(*args, **options)

    Store.transaction, Git.run, os.replace = counted, git, write
