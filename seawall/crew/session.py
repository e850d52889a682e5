"""Runs one unattended agent to its end. The SDK is slow to import, so that is left until it is needed."""

import asyncio
import contextlib
import functools
import gc
import importlib
from dataclasses import replace
from typing import Any

from seawall.crew import launch
from seawall.crew.assignment import Assignment, Ending
from seawall.crew.transcripts import find, forget, scrub
from seawall.crew.transport import CliProcess
from seawall.crew.watch import Watch
from seawall.errors import SeawallError

__all__ = ["forget", "preload", "run_agent"]


@functools.cache
def preload() -> None:
    """Import the SDK. Call it early, in a thread, and the first agent won't wait for it."""
    # It makes a great many objects that live for ever. Collecting among them slows the import and the exit.
    gc.disable()
    try:
        importlib.import_module("seawall.crew.conversation")
    finally:
        gc.freeze()
        gc.enable()


async def run_agent(assignment: Assignment) -> Ending:
    """Every failure is an `Ending`. When this returns or is cancelled, the agent's processes are dead."""
    if assignment.resume:
        watch = await _attempt(assignment) if find(assignment.session) else None
        # A transcript that the CLI can't load fails before any request, and then the brief must do.
        if watch and (watch.began or watch.ending().kind not in ("crashed", "no_result")):
            return watch.ending()
    return (await _attempt(replace(assignment, resume=""))).ending()


async def _attempt(assignment: Assignment) -> Watch:
    watch = Watch(assignment)
    try:
        # The CLI refuses to begin under an id that it knows, and a killed run had no time to scrub.
        (scrub if assignment.resume else forget)(assignment.session)
        await _converse(assignment, watch)
    except SeawallError as error:
        watch.end("refused", str(error))
    except Exception as error:
        watch.end("crashed", f"{type(error).__name__}: {error}")
    finally:
        with contextlib.suppress(OSError):
            (scrub if assignment.keep else forget)(assignment.session)
    return watch


async def _converse(assignment: Assignment, watch: Watch) -> None:
    def observe(message: dict[str, Any]) -> None:
        with watch.guarding():
            watch.observe(message)

    argv = launch.command(assignment, find(assignment.session))
    cli = CliProcess(argv, assignment.shell.cwd, launch.environment(assignment), observe)
    try:
        await asyncio.to_thread(preload)
        from seawall.crew.conversation import converse

        await converse(assignment, watch, cli)
    finally:
        cli.kill()
