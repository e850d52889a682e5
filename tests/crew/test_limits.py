"""Money, time, and an API that fails."""

import asyncio
import time

import pytest

from seawall.crew.meter import Meter
from seawall.crew.watch import Watch
from seawall.rehearsal.replies import Cut, Failure, Reply, Stall, bash, finish, read, usage_limit, write
from tests.crew.bench import DONE, finish_task

A_DOLLAR = {"output_tokens": 100_000}  # on Sonnet


def test_spending_is_reported_before_the_next_request_is_answered(bench):
    reports, known = [], []

    def second(request):
        known.append(reports[-1].usd)
        return Reply(DONE, usage={"input_tokens": 7, "cache_read_input_tokens": 11, "output_tokens": 5})

    ending, _ = bench.run(Reply(read("README.md"), usage=A_DOLLAR), second, on_usage=reports.append)
    assert known == [pytest.approx(1)]
    assert (ending.usage.tokens, ending.usage.requests) == (100_023, 2)
    assert reports[-1] == ending.usage


def test_what_only_the_cli_saw_is_added_and_nothing_is_taken_back():
    meter = Meter()
    meter.begin({"id": "a", "model": "claude-sonnet-5-6", "usage": A_DOLLAR})
    meter.settle(0.5)
    assert meter.usage.usd == 1
    meter.settle(1.25)
    assert (meter.usage.usd, meter.usage.requests) == (1.25, 1)


@pytest.mark.parametrize("limit", [{"budget.executor_usd": 1.5}, {"budget.executor_tokens": 150_000}])
def test_a_budget_is_passed_by_one_request_whose_work_is_kept(bench, repo, limit):
    replies = [Reply(write("a.txt", f"step {step}"), usage=A_DOLLAR) for step in (1, 2, 3)]
    ending, requests = bench.run(*replies, settings=limit)
    assert (ending.kind, len(requests), repo.read("a.txt")) == ("budget", 2, "step 2")
    assert next(iter(limit)) in ending.detail


@pytest.mark.parametrize(
    "reply", [Reply(write("src/denied.py", "x")), Reply(text="Hm."), Reply(bash("false"))]
)
def test_a_halt_allows_no_further_request_whatever_the_reply_was(bench, reply):
    spent = []
    ending, requests = bench.run(reply, on_usage=spent.append, halt=lambda: "Out of money." if spent else "")
    assert (ending.kind, ending.detail, len(requests)) == ("halted", "Out of money.", 1)


def test_a_result_that_comes_with_the_overshooting_request_counts(bench):
    reply = Reply(write("a.txt", "x"), DONE, usage=A_DOLLAR)
    ending, _ = bench.run(reply, settings={"budget.executor_usd": 0.5})
    assert (ending.kind, ending.usage.usd) == ("result", pytest.approx(1))


def test_a_stalled_stream_ends_the_attempt(bench):
    ending, _ = bench.run(Stall(times=None), settings={"limits.stall_minutes": 0.01})
    assert ending.kind == "stalled" and "limits.stall_minutes" in ending.detail


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ({"type": "keep_alive"}, "timeout"),
        ({"type": "system", "subtype": "api_retry", "attempt": 1, "retry_delay_ms": 9000}, "timeout"),
        ({"type": "user", "message": {"content": [{"tool_use_id": "call"}]}}, "stalled"),
    ],
    ids=["a tool or the gate is running", "a rate limit's wait", "the tool has ended"],
)
def test_silence_is_a_stall_only_when_nothing_is_awaited(bench, message, kind):
    watch = Watch(bench.assignment(settings={"limits.stall_minutes": 1e-9, "limits.attempt_minutes": 0.004}))
    if message["type"] != "system":
        watch.tool_started("call")
    watch.observe(message)
    asyncio.run(watch.wait())
    assert watch.ending().kind == kind


def test_the_attempts_limit_ends_a_tool_call_and_sees_it_out(bench):
    steps = []

    async def endless(given):
        try:
            steps.append("began")
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.05)
            steps.append("tidied")

    limit = {"limits.attempt_minutes": 0.03}
    ending, _ = bench.run(Reply(finish(1, "m")), tools=finish_task(endless), settings=limit)
    assert ending.kind == "timeout" and "limits.attempt_minutes" in ending.detail
    assert steps in (["began", "tidied"], [])  # on a busy machine the limit can come first


def test_a_cut_stream_and_a_passing_overload_cost_only_retries(bench):
    retries = []
    steps = (Cut(), Reply(read("README.md")), Failure(529, times=1), Reply(DONE))
    ending, requests = bench.run(*steps, on_retry=lambda status, seconds: retries.append(status))
    assert ending.kind == "result" and len(requests) == 4 and retries[-1] == 529


@pytest.mark.parametrize(
    ("failure", "kind", "words"),
    [
        (Failure(401), "refused", "ANTHROPIC_API_KEY"),
        (Failure(403), "refused", "ANTHROPIC_API_KEY"),
        (Failure(404, "model: no-such"), "refused", "`models`"),
        (
            Failure(400, "Your credit balance is too low to access the Anthropic API."),
            "refused",
            "Add credit",
        ),
        (Failure(400, "You have reached your specified API usage limits."), "refused", "raise its limit"),
        (Failure(400, "The provided model identifier is invalid."), "refused", "`models`"),
        (Failure(400, "Something about the request."), "crashed", "Something about"),
        (Failure(529), "unavailable", "529"),
        (Failure(500), "unavailable", "500"),
        (Cut(times=None), "unavailable", ""),
    ],
)
def test_a_lasting_failure_ends_the_agent_after_few_requests(bench, failure, kind, words):
    ending, requests = bench.run(failure)
    assert ending.kind == kind and words in ending.detail
    assert len(requests) <= 6 and len({request.model for request in requests}) == 1


def test_no_credentials_means_no_request(bench):
    ending, requests = bench.run(env={"ANTHROPIC_API_KEY": None})
    assert (ending.kind, requests) == ("refused", []) and "auth login" in ending.detail


@pytest.mark.parametrize("seconds", [45, 900])
def test_a_long_retry_after_is_handed_to_the_caller(bench, seconds):
    ending, (request,) = bench.run(Failure(429, retry_after=seconds))
    assert ending.kind == "unavailable"
    assert request.started + seconds - 1 <= ending.until <= time.time() + seconds * 1.3  # the CLI adds jitter


def test_a_subscriptions_limit_says_until_when(bench):
    reset = int(time.time()) + 7200
    login = {"ANTHROPIC_API_KEY": None, "CLAUDE_CODE_OAUTH_TOKEN": "scripted-login"}
    ending, _ = bench.run(usage_limit(reset), env=login)
    assert (ending.kind, ending.until) == ("unavailable", reset)
