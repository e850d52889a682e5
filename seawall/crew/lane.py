"""Where Seawall's own tools and the gate run: one at a time, and never after the agent's end."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Lane:
    """When a stream breaks, the CLI drops a call that is under way and may repeat it. A commit can't be
    dropped half made, so each job is a task of ours, which the repeat waits for."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._jobs: set[asyncio.Task[Any]] = set()

    async def run(self, job: Callable[[dict[str, Any]], Awaitable[T]], arguments: dict[str, Any]) -> T:
        async def in_turn() -> T:
            async with self._turn:
                return await job(arguments)

        task = asyncio.create_task(in_turn())
        self._jobs.add(task)
        task.add_done_callback(self._jobs.discard)
        return await asyncio.shield(task)

    async def close(self) -> None:
        """Cancel what is left and see it out, so that nothing touches the worktree afterwards."""
        for task in self._jobs:
            task.cancel()
        await asyncio.gather(*self._jobs, return_exceptions=True)
