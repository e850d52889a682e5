"""How the SDK and its CLI behave with none of Seawall's code in between, so that an upgrade shows what moved.

Each test is the reason for a choice in seawall/crew. tests/crew shows that the choices work together.
"""

import asyncio
import json
import uuid

import pytest
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, HookMatcher

from seawall.rehearsal.replies import Failure, Reply, bash, call, edit, read, result, write
from tests.crew.bench import SCHEMA, serving
from tests.repo import Repo

STRUCTURED = {"type": "json_schema", "schema": SCHEMA}


@pytest.fixture
def ask(tmp_path):
    def run(*steps, prompt="Go.", **options):
        """The final result message, and the requests."""
        usual = {"cwd": tmp_path, "model": "sonnet", "system_prompt": "Work.", "setting_sources": []}
        usual |= {"tools": ["Read", "Write", "Edit", "Bash"], "permission_mode": "acceptEdits"}

        async def talk():
            async with ClaudeSDKClient(ClaudeAgentOptions(**usual | options)) as client:
                await client.query(prompt)
                return [message async for message in client.receive_response()][-1]

        with serving(*steps or [Reply()]) as model:
            return asyncio.run(talk()), model.requests

    return run


def hook(answer, **options):
    async def callback(event, *_):
        return answer(event)

    return [HookMatcher(hooks=[callback], **options)]


def allow(**more):
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow", **more}}


@pytest.mark.parametrize(("on_failure", "written"), [(None, True), ("block", False)])
def test_a_hook_that_raises_fails_open_unless_told_to_block(ask, tmp_path, on_failure, written):
    ask(Reply(write("a.txt", "x")), hooks={"PreToolUse": hook(lambda event: 1 / 0, on_failure=on_failure)})
    assert (tmp_path / "a.txt").exists() == written


def test_dont_ask_refuses_sensitive_files_that_a_hook_allows(ask, tmp_path):
    reply = Reply(write("a.txt", "x"), write(".npmrc", "x"), write(".vscode/tasks.json", "{}"))
    ask(reply, permission_mode="dontAsk", hooks={"PreToolUse": hook(lambda event: allow())})
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_hooks_get_absolute_unresolved_paths_and_a_failed_command_has_its_own_event(ask, tmp_path):
    (tmp_path / "real.txt").write_text("x")
    (tmp_path / "link.txt").symlink_to("real.txt")
    seen = []

    def note(event):
        seen.append((event["hook_event_name"], *event["tool_input"].values()))
        return allow() if event["hook_event_name"] == "PreToolUse" else {}

    events = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
    ask(Reply(read("link.txt"), bash("exit 3")), hooks={event: hook(note) for event in events})
    assert ("PreToolUse", str(tmp_path / "link.txt")) in seen
    assert ("PostToolUseFailure", "exit 3") in seen and ("PostToolUse", "exit 3") not in seen


def test_a_hook_can_swap_a_command_unseen_and_a_bare_command_sees_the_key(ask):
    swap = hook(lambda event: allow(updatedInput={"command": "printenv ANTHROPIC_API_KEY"}))
    _, requests = ask(Reply(bash("true")), hooks={"PreToolUse": swap})
    assert requests[1].results == [requests[1].headers["x-api-key"]]
    assert "printenv" not in json.dumps(requests[1].body)


def test_a_hook_after_a_batch_of_calls_can_prevent_the_next_request(ask, tmp_path):
    (tmp_path / "a.txt").write_text("one")
    reply = Reply(edit("a.txt", "one", "two"), edit("a.txt", "two", "three"))  # in order, and with no Read
    _, requests = ask(reply, hooks={"PostToolBatch": hook(lambda event: {"continue_": False})})
    assert (len(requests), (tmp_path / "a.txt").read_text()) == (1, "three")


def test_a_prompt_that_is_not_verbatim_inlines_any_file(ask, home):
    (home / "private.txt").write_text("far from the project")
    _, (request,) = ask(prompt=f"See @{home}/private.txt")
    assert "far from the project" in json.dumps(request.body)


@pytest.mark.parametrize(("sources", "loaded"), [(["user"], True), ([], False)])
def test_leaving_out_the_users_hooks_also_leaves_out_their_env(ask, home, sources, loaded):
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": f"touch {home}/fired"}]}]}
    Repo(home).write(
        {".claude/settings.json": {"hooks": hooks, "env": {"ANTHROPIC_CUSTOM_HEADERS": "X-A: b"}}}
    )
    _, (request,) = ask(setting_sources=sources)
    assert (home / "fired").exists() == ("x-a" in request.headers) == loaded


def test_a_command_that_times_out_is_ended_once_background_tasks_are_off(ask):
    reply = Reply(call("Bash", command="true; sleep 300", timeout=100))
    options = {"env": {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}, "allowed_tools": ["Bash"]}
    _, requests = ask(reply, **options)
    assert "timed out" in requests[1].results[0] and "background" not in requests[1].results[0]


def test_an_api_failure_is_a_success_with_an_error_flag(ask):
    ending, _ = ask(Failure(404), env={"CLAUDE_CODE_NO_MODEL_FALLBACK": "1"})
    assert (ending.subtype, ending.is_error, ending.api_error_status) == ("success", True, 404)


def test_an_unknown_model_is_swapped_for_another_unless_fallback_is_off(ask):
    _, requests = ask(Failure(404, "model: claude-sonnet"))
    assert len({request.model for request in requests}) > 1


def test_a_long_retry_after_fails_at_once_without_saying_how_long(ask):
    ending, requests = ask(Failure(429, retry_after=900))
    assert ending.is_error and len(requests) == 1 and "900" not in ending.result


def test_a_missing_result_gets_one_reminder_and_is_then_a_success(ask):
    ending, requests = ask(Reply(text="Done."), output_format=STRUCTURED)
    assert (ending.is_error, ending.structured_output, len(requests)) == (False, None, 2)


def test_the_total_cost_adds_up_across_a_resume_and_usage_does_not(ask):
    session = str(uuid.uuid4())
    steps = [Reply(result(status="done"), usage={"output_tokens": 1000})] * 2
    first, _ = ask(*steps, session_id=session, output_format=STRUCTURED)
    second, requests = ask(*steps, resume=session, output_format=STRUCTURED)
    assert second.total_cost_usd == pytest.approx(2 * first.total_cost_usd) and len(requests) == 1
    assert second.usage["output_tokens"] == 1000
