"""The app starts: it becomes ready by its own doing, and is still alive a moment later."""

import asyncio
import re
import time
from typing import NamedTuple
from weakref import WeakKeyDictionary

from seawall.checks.ready import Signs, ready_signs
from seawall.settings import Settings
from seawall.workspace.running import Running
from seawall.workspace.shell import Shell

# Every landing pays this. A ready line without a port is weaker evidence: the bind may be yet to fail.
SETTLE_SECONDS = 0.5
SETTLE_SECONDS_WITHOUT_PORT = 1.5
POLL_SECONDS = 0.05

_PORT_TAKEN = re.compile(r"EADDRINUSE|address already in use|port (\d+ )?is (already )?in use", re.I)
# A reloader outlives the app that it runs.
_CRASHED = re.compile(r"^(\[nodemon\] app crashed|Failed running ')", re.M)
_COMPLAINED = re.compile(r"^Traceback|Error\b", re.M)

# An app may ignore PORT, and would then collide with its copy in another worktree.
_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


class Start(NamedTuple):
    fault: str  # nothing, if it started
    output: str
    code: int | None
    no_server: bool = False  # nothing went wrong, but nothing listened either


async def start_app(command: str, shell: Shell, settings: Settings) -> Start:
    seconds, signs = settings["checkpoint.start_seconds"], ready_signs(settings)
    async with _turns.setdefault(asyncio.get_running_loop(), asyncio.Lock()), shell.started(command) as app:
        deadline = time.monotonic() + seconds
        while (lacking := await _lacking(app, signs)) and _alive(app) and time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)
        if not lacking:
            deadline = time.monotonic() + (SETTLE_SECONDS if app.listening() else SETTLE_SECONDS_WITHOUT_PORT)
            while _alive(app) and time.monotonic() < deadline:
                await asyncio.sleep(POLL_SECONDS)
        alive, code, output = _alive(app), app.code, app.output()
    if alive and not lacking:
        return Start("", output, code)
    if alive:
        fault = f"The app was not ready after {seconds:g} s (checkpoint.start_seconds): it never {lacking}."
    else:
        ended = "crashed" if code is None else f"exited with code {code}"
        fault = f"The app {ended} {f'before it {lacking}' if lacking else 'just after it seemed ready'}."
    if _PORT_TAKEN.search(output):
        fault += " Another process holds its port: stop that one, or let the app take its port from PORT."
    quiet = code == 0 or (alive and not _COMPLAINED.search(output))
    return Start(fault, output, code, no_server=quiet and lacking == "listened on a port")


def _alive(app: Running) -> bool:
    return app.code is None and not _CRASHED.search(app.output())


async def _lacking(app: Running, signs: Signs) -> str:
    """What the app has yet to do. Every sign that is set must hold."""
    if signs.pattern and not signs.pattern.search(app.output()):
        return f"printed a line that matches `{signs.pattern.pattern}`"
    if signs.port and signs.port not in app.listening():
        return f"listened on port {signs.port}"
    if signs.url:
        url, port = signs.address(app.port)
        # An answer from whatever else holds the port proves nothing.
        if port not in app.listening() or not await app.answers(url):
            return f"answered at {url}"
    return "" if any(signs) or app.listening() else "listened on a port"
