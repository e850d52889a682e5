"""What the sandbox adds to a command, and what set-up costs when nothing has changed."""

import asyncio
import os
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from seawall.settings import load_settings
from seawall.workspace import process
from seawall.workspace.git import Git
from seawall.workspace.project import find_project
from seawall.workspace.sandbox import probe_sandbox
from seawall.workspace.setup import set_up
from seawall.workspace.shell import Shell


async def median_ms(work: Callable[[], Awaitable[object]]) -> float:
    times = []
    for _ in range(50):
        began = time.perf_counter()
        await work()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


async def measure(folder: Path) -> None:
    Git(folder)("init", "-q", "project")
    project = find_project(folder / "project")
    settings = load_settings(project.root)
    (folder / "scratch").mkdir()
    shell = Shell(probe_sandbox(project, settings), project.top, project.root, folder / "scratch")
    bare = await median_ms(lambda: asyncio.to_thread(process.run, ["bash", "-c", "true"], folder))
    command = await median_ms(lambda: shell.run("true", 10))
    idle = await median_ms(lambda: set_up(shell, project, settings, folder / "marker"))
    print(f"bare bash: {bare:.1f} ms")
    print(f"a command (sandbox: {shell.sandbox.kind}): {command:.1f} ms, {command / bare:.1f}x")
    print(f"set-up with nothing to do: {idle:.1f} ms, {idle / bare:.1f}x")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
        asyncio.run(measure(Path(folder).resolve()))


if __name__ == "__main__":
    main()
