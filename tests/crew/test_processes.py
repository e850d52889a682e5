"""Kills, cancellation and resuming."""

import asyncio
import subprocess
import sys
import uuid
from pathlib import Path

import psutil
import pytest

from seawall.crew import transcripts
from seawall.crew.lane import Lane
from seawall.crew.session import forget, run_agent
from seawall.rehearsal.replies import Reply, bash, read, write
from tests.crew.bench import DONE, Bench, alive, named, serving, until
from tests.repo import Repo

ORCHESTRATOR = """
import asyncio, pathlib, sys
from seawall.crew import transport
from tests.crew.bench import Bench, run_agent
if sys.argv[3] == "lifeline alone":
    transport._dying_with_us = list
asyncio.run(run_agent(Bench(pathlib.Path(sys.argv[1])).assignment(session=sys.argv[2], keep=True)))
"""


def while_sleeping(bench, act):
    """Calls `act(task)` while the agent's command runs. Returns how the task ended, and its processes."""

    async def scenario():
        before = set(psutil.Process().children(recursive=True))
        task = asyncio.create_task(run_agent(bench.assignment()))
        await asyncio.to_thread(until, lambda: named("sleep"))
        processes = set(psutil.Process().children(recursive=True)) - before
        act(task)
        return *await asyncio.gather(task, return_exceptions=True), processes

    with serving(Reply(bash("sleep 300"))):
        return asyncio.run(scenario())


def test_cancelling_ends_the_cli_and_its_command(bench):
    outcome, processes = while_sleeping(bench, lambda task: task.cancel())
    assert isinstance(outcome, asyncio.CancelledError)
    until(lambda: not alive(processes))


def test_a_cli_that_is_killed_is_a_crash_and_leaves_nothing(bench):
    ending, processes = while_sleeping(bench, lambda task: named("claude")[0].kill())
    assert (ending.kind, ending.usage.requests) == ("crashed", 1)
    until(lambda: not alive(processes))


@pytest.mark.parametrize("means", ["all", "lifeline alone"])
def test_agents_die_with_a_killed_orchestrator_and_resume_in_another_worktree(repo, tmp_path, means):
    session = str(uuid.uuid4())
    steps = (Reply(write("a.txt", "before the kill")), Reply(bash("sleep 300")), Reply(DONE))
    with serving(*steps) as model:
        argv = [sys.executable, "-c", ORCHESTRATOR, str(repo.path), session, means]
        with subprocess.Popen(argv, cwd=Path(__file__).parents[2]) as orchestrator:
            until(lambda: named("sleep", orchestrator.pid))
            until(lambda: (path := transcripts.find(session)) and "sleep 300" in path.read_text())
            processes = psutil.Process(orchestrator.pid).children(recursive=True)
            orchestrator.kill()
        until(lambda: not alive(processes))
        assert len(model.requests) == 2
        elsewhere = Bench(Repo.create(tmp_path / "other" / "tree").path)
        ending = asyncio.run(run_agent(elsewhere.assignment(session=session, keep=True, resume="Go on.")))
    assert (ending.kind, ending.usage.requests) == ("result", 1)
    assert "before the kill" in str(model.requests[2].body) and "Go on." in str(model.requests[2].body)


def test_a_resumed_agent_counts_only_its_own_spending_and_must_give_a_new_result(bench, home):
    kept = {"session": str(uuid.uuid4()), "keep": True}
    steps = [Reply(DONE, usage={"output_tokens": 100_000}), Reply(read("README.md")), Reply(DONE)]
    bench.run(*steps, **kept)
    ending, requests = bench.run(*steps, resume="The reviewer objects.", **kept)
    assert [request.turn for request in requests] == [1, 2]
    assert ending.kind == "result" and ending.usage.usd < 0.1
    forget(kept["session"])
    assert not list(home.glob(".claude/projects/*"))


@pytest.mark.parametrize("transcript", [None, "", "not a transcript\n"])
def test_a_conversation_that_is_gone_or_damaged_starts_again_from_the_brief(bench, home, transcript):
    session = str(uuid.uuid4())
    if transcript is not None:
        Repo(home).write({f".claude/projects/old/{session}.jsonl": transcript})
    ending, (request,) = bench.run(session=session, keep=True, resume="Go on.")
    assert (ending.kind, request.brief) == ("result", "Do the plan.")


def test_a_call_that_the_cli_drops_is_finished_before_its_repeat_begins():
    steps = []

    async def scenario():
        lane, began, go = Lane(), asyncio.Event(), asyncio.Event()

        async def job(given):
            steps.append(f"begin {given['try']}")
            began.set()
            await go.wait()
            steps.append(f"end {given['try']}")

        dropped = asyncio.create_task(lane.run(job, {"try": 1}))
        await began.wait()
        dropped.cancel()
        asyncio.get_running_loop().call_later(0.01, go.set)
        await lane.run(job, {"try": 2})

    asyncio.run(scenario())
    assert steps == ["begin 1", "end 1", "begin 2", "end 2"]
