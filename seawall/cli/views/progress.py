"""A run as it goes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from seawall.cli.output import say

if TYPE_CHECKING:
    from seawall.engine.ledger import Ledger
    from seawall.engine.running import Watcher


@contextmanager
def following() -> Iterator["Watcher"]:
    """Print one plain line for each event."""
    seen: int | None = None

    def watch(ledger: "Ledger") -> None:
        nonlocal seen
        events = ledger.store.events(ledger.run, seen or 0)
        for _, when, plan, text in events if seen is not None else ():
            clock = time.strftime("%H:%M:%S", time.localtime(when))
            say(" ".join(filter(None, (clock, plan, text.partition("\n")[0]))))
        seen = events[-1][0] if events else seen or 0

    yield watch
