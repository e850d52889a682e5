"""An agent at work: its tools, the guard, the gate, and what it is sent."""

import asyncio
import json
import os
from dataclasses import replace

import pytest

from seawall.crew.session import run_agent
from seawall.rehearsal.replies import Reply, bash, call, edit, finish, read, result, write
from tests.crew.bench import DONE, KEY, Bench, finish_task, named, serving
from tests.repo import Repo


def test_edits_finish_task_and_the_result_run_in_order_in_one_request(bench, repo):
    seen, actions = [], []

    async def look(given):
        await asyncio.sleep(0.05)
        seen.append(repo.read("a.txt"))
        return True, "Committed."

    async def gate(fields):
        seen.append(fields)

    reply = Reply(write("a.txt", "one"), finish(1, "m"), edit("a.txt", "one", "two"), finish(2, "m"), DONE)
    ending, requests = bench.run(reply, tools=finish_task(look), gate=gate, on_action=actions.append)
    assert (ending.kind, ending.result, len(requests)) == ("result", {"status": "done"}, 1)
    assert seen == ["one", "two", {"status": "done"}]
    assert actions == ["Write a.txt", "finish_task 1", "Edit a.txt", "finish_task 2", "StructuredOutput"]


def test_the_gate_sees_only_valid_results_and_its_refusal_reaches_the_agent(bench, repo):
    judged = []

    async def gate(fields):
        judged.append(fields["status"])
        return "Task 1 still fails." if fields["status"] == "done" else None

    last = Reply(result(status="blocked"), write("a.txt", "after the gate"))
    ending, requests = bench.run(Reply(result(status="nearly")), Reply(DONE), last, gate=gate)
    assert "$.status" in requests[1].results[0]
    assert "Task 1 still fails." in requests[2].results[0]
    assert (judged, ending.result, len(requests)) == (["done", "blocked"], {"status": "blocked"}, 3)
    assert not (repo.path / "a.txt").exists()


def test_a_result_that_is_refused_for_ever_ends_the_agent(bench):
    async def gate(fields):
        return "No."

    ending, requests = bench.run(*[Reply(DONE)] * 40, gate=gate)
    assert ending.kind == "no_result"
    assert len(requests) <= 20


def test_an_agent_that_only_talks_is_reminded_once_and_has_no_result(bench):
    ending, requests = bench.run(Reply(text="All done, trust me."))
    assert (ending.kind, ending.result) == ("no_result", None)
    assert len(requests) == 2


def test_every_call_is_guarded_sandboxed_and_logged_with_its_outcome(bench, repo):
    reply = Reply(write("src/other.py", "x"), bash("echo key=$ANTHROPIC_API_KEY port=$PORT"), bash("exit 3"))
    _, requests = bench.run(reply, Reply(DONE))
    denial, echoed, failed = requests[1].results
    assert "claim_files" in denial and not (repo.path / "src").exists()
    assert echoed.startswith("key= port=") and echoed.strip()[-1].isdigit()
    assert "3" in failed
    assert "env -i" not in json.dumps(requests[1].body)
    log = [(entry["target"], entry["decision"], entry["reason"]) for entry in bench.audit()]
    assert log[0][:2] == ("src/other.py", "deny")
    assert len({reason for target, _, reason in log if target == "exit 3"}) == 2


def test_a_search_passes_over_secret_files(bench, repo):
    repo.write({".env": "NEEDLE=hidden\n", "app.py": "NEEDLE = 1\n"})
    _, requests = bench.run(Reply(call("Grep", pattern="NEEDLE", output_mode="content")), Reply(DONE))
    assert "app.py" in requests[1].results[0] and "hidden" not in requests[1].results[0]


def test_a_guard_that_raises_lets_nothing_through(bench, repo, monkeypatch):
    monkeypatch.setattr("seawall.crew.hooks.decide", lambda *_: 1 / 0)
    ending, _ = bench.run(Reply(write("a.txt", "x"), DONE))
    assert ending.kind == "crashed" and "ZeroDivisionError" in ending.detail
    assert not (repo.path / "a.txt").exists()


def test_a_fault_in_a_tool_ends_the_agent_and_is_named(bench):
    async def broken(given):
        raise OSError("No space left on device")

    ending, _ = bench.run(Reply(finish(1, "m"), DONE), tools=finish_task(broken))
    assert ending.kind == "crashed" and "No space left" in ending.detail


def test_declared_files_that_claude_code_treats_as_sensitive_are_really_written(bench, repo):
    files = [".claude/commands/go.md", ".vscode/tasks.json", ".npmrc", ".husky/pre-push", ".mcp.json"]
    files += [".pre-commit-config.yaml", ".devcontainer/devcontainer.json"]
    ending, _ = bench.run(Reply(*(write(name, "{}") for name in files), DONE), files=files, approved=files)
    assert ending.kind == "result"
    assert [repo.read(name) for name in files] == ["{}"] * len(files)


def test_five_megabytes_go_in_and_out(bench, repo):
    text = "a line of plain text\n" * 250_000

    async def wordy(given):
        return False, text

    reply = Reply(write("a.txt", text), bash("cat a.txt"), read("a.txt"), finish(1, "m"))
    ending, _ = bench.run(reply, Reply(DONE), tools=finish_task(wordy), settings={"budget.executor_usd": 99})
    assert ending.kind == "result" and repo.read("a.txt") == text


@pytest.mark.parametrize("keep", [False, True])
def test_a_key_in_a_tools_output_is_in_nothing_that_is_stored(bench, repo, home, keep):
    repo.write({"notes.txt": f"{KEY}\n"})
    reply = Reply(
        bash("cat notes.txt"),
        bash("cat notes.txt; seq 99999"),
        read("notes.txt"),
        bash("cat notes.txt; false"),
    )
    actions = []
    last = Reply(bash(f"echo {KEY}"), result(status="done", summary=KEY))
    ending, requests = bench.run(reply, last, keep=keep, on_action=actions.append)
    assert (
        ending.kind == "result" and KEY not in f"{ending} {actions} {bench.audit()} {requests[1].results[0]}"
    )
    assert not [path for path in home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert bool(list(home.glob(".claude/projects/*/*"))) == keep


def test_the_first_request_is_small_and_starts_alike_in_every_worktree(bench, tmp_path):
    async def nothing(given):
        return True, ""

    other = Bench(Repo.create(tmp_path / "elsewhere" / "tree").path)
    words = {"system": "s" * 4000, "tools": finish_task(nothing)}
    _, (first,) = bench.run(brief="Plan 01-01. " + "b" * 3000, **words)
    _, (second,) = other.run(brief="Another plan, with other words.", label="01-02", **words)
    assert first.size < 20_000
    assert first.body["tools"] == second.body["tools"]
    assert first.body["system"] == second.body["system"]
    assert second.brief == "Another plan, with other words."


def test_a_brief_is_only_text(bench, tmp_path):
    (tmp_path / "private.txt").write_text("not for the model")
    _, requests = bench.run(brief=f"/usage and @{tmp_path}/private.txt")
    assert requests[0].brief.startswith("/usage and @")
    assert "not for the model" not in json.dumps(requests[0].body)


def test_the_users_headers_key_helper_and_env_are_forwarded_and_their_hooks_are_not(bench, repo, home):
    hook = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": f"touch {home}/fired"}]}]}}
    env = {"ANTHROPIC_CUSTOM_HEADERS": "X-Team: blue\nx-seawall-agent: stale", "CLAUDE_CODE_SIMPLE": "1"}
    settings = json.dumps({"apiKeyHelper": "echo from-the-helper", "env": env, **hook}, indent=1)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(settings, encoding="utf-8-sig", newline="\r\n")
    repo.write({".claude/settings.json": hook})
    ending, (request,) = bench.run(Reply(write("a.txt", "x"), DONE), env={"ANTHROPIC_API_KEY": None})
    assert ending.kind == "result" and not (home / "fired").exists()
    sent = [request.headers[name] for name in ("x-team", "x-seawall-agent", "x-api-key")]
    assert sent == ["blue", "executor 01-01", "from-the-helper"]


def test_what_would_mislead_the_cli_is_not_inherited(bench):
    misleading = ["GIT_DIR", "PYTHONPATH", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PROJECT_DIR"]
    seen = {}

    def look(request):
        (cli,) = named("claude")
        seen.update(cli.environ(), session=os.getsid(cli.pid))
        return Reply(DONE)

    assignment = bench.assignment()
    with serving(look, env=dict.fromkeys(misleading, "/nowhere") | {"SEAWALL_RUN": "tag"}):
        asyncio.run(run_agent(assignment))
    assert not seen.keys() & set(misleading) and seen["SEAWALL_RUN"] == "tag"
    assert seen["session"] != os.getsid(0)  # so the terminal's Ctrl-C does not reach it


def test_a_worktree_that_is_gone_is_a_crash_and_not_an_exception(bench, tmp_path):
    assignment = bench.assignment()
    ending = asyncio.run(
        run_agent(replace(assignment, shell=replace(assignment.shell, cwd=tmp_path / "gone")))
    )
    assert ending.kind == "crashed" and "gone" in ending.detail
