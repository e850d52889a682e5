"""An attended conversation, played by running its hooks as Claude Code does. The run behind it is real."""

import json
import os
import shlex
import subprocess
import threading

import pytest

from seawall.cli.claude import notes
from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Reply, finish, result, write
from tests.bundle.claude import BARE_PATH, add_plan, commands_for, finish_hook, init, run_hook, start_hook

CHECKPOINT = '<task type="checkpoint:human-verify"><how-to-verify>Read hello.txt.</how-to-verify></task>\n'
TASK = {"name": "Greet", "files": ["hello.txt"], "action": "Write it.", "verify": "grep -q hi hello.txt"}
PLANNED = {"title": "Hello", "plans": [{"title": "Say hello", "objective": "Greet.", "tasks": [TASK]}]}


class Conversation:
    def __init__(self, repo, session, window="1"):
        self.repo, self.session = repo, session
        self.env = {
            "CLAUDE_CODE_SESSION_ATTENDED": "1",
            "CLAUDE_CODE_SESSION_ID": session,
            "CLAUDE_PID": window,
        }

    def type(self, name, args=""):
        event = {"command_name": name, "command_args": args, "command_source": "projectSettings"}
        command = commands_for(self.repo, "UserPromptExpansion")[0]
        return json.loads(run_hook(self.repo, command, event | {"session_id": self.session}, **self.env)[1])

    def rest(self, **event):
        command = commands_for(self.repo, "SessionStart" if event else "Stop")[0]
        return start_hook(self.repo, command, event | {"session_id": self.session}, **self.env)

    def news(self, **event):
        code, _, note = finish_hook(self.rest(**event))
        assert code == (2 if note else 0), note
        return note


@pytest.fixture
def go_on(repo, monkeypatch):
    """The executor writes nothing until this is set."""
    go_on = threading.Event()
    steps = [
        Reply(write("hello.txt", "hi\n"), finish(1, "say hello"), wait=go_on),
        Reply(result(status="done")),
    ]
    with ScriptedModel({"executor": [steps], "planner": [[Reply(result(**PLANNED))]]}) as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        init(repo)
        yield go_on
        repo.seawall("stop")


def test_only_those_who_started_or_joined_the_run_are_told_of_its_end_and_once(repo, go_on):
    add_plan(repo)
    starter, joiner, other = (Conversation(repo, name, name) for name in ("a", "b", "c"))
    assert "01-01" in starter.type("execute-phase", "1")["systemMessage"]
    assert "Nothing new was started" in joiner.type("execute-phase", "1")["systemMessage"]
    turns = [starter.rest(), starter.rest()]
    assert other.news() == ""
    go_on.set()
    assert sorted(finish_hook(turn)[0] for turn in turns) == [0, 2]
    assert "delivered" in Conversation(repo, "b2", "b").news(source="clear")
    assert (starter.news(), joiner.news(), other.news()) == ("", "", "")
    assert "Nothing to do" in starter.type("execute-phase", "1")["stopReason"]
    assert starter.news() == ""


def test_a_question_wakes_it_once_and_the_command_in_the_note_leads_to_another_waking(repo, go_on):
    add_plan(repo, CHECKPOINT)
    go_on.set()
    first = Conversation(repo, "a")
    first.type("execute-phase", "1")
    note = first.news()
    assert "Read hello.txt." in note
    repo.seawall("wait", "--end")
    first.news()  # if the run was still live at the question, this tells that it has stopped
    assert first.news() == ""

    restarted = Conversation(repo, "b", "2")
    assert "Read hello.txt." in restarted.type("phase-status")["stopReason"]
    assert restarted.news() == ""
    command = next(line for line in note.splitlines() if "ID OPTION" in line).replace(
        "ID OPTION", "q1 approve"
    )
    subprocess.run(shlex.split(command), cwd=repo.path, env=os.environ | {"PATH": BARE_PATH}, check=True)
    assert "has ended" in restarted.news()
    assert (repo.path / ".planning/phases/01-hello/01-01-SUMMARY.md").exists()


def test_phase_review_hands_the_changesets_to_the_model_and_finalises_in_the_background(repo, go_on):
    add_plan(repo)
    go_on.set()
    repo.seawall("run", "1", "--review")
    talk = Conversation(repo, "a")
    note = talk.type("phase-review")["hookSpecificOutput"]["additionalContext"]
    assert "hello.txt" in note
    assert "answer q1 finalise --resume" in note
    assert "+hi" in talk.type("phase-review", "diff 01-01")["stopReason"]
    talk.type("phase-review", "approve 01-01")
    assert "systemMessage" in talk.type("phase-review", "finalise")
    assert "has ended" in talk.news()
    assert repo.git("show", "main:hello.txt") == "hi"


def test_plan_phase_wakes_it_for_the_approval_and_not_again(repo, go_on):
    talk = Conversation(repo, "a")
    assert "systemMessage" in talk.type("plan-phase", "greet the user's $(touch x)")
    assert "seawall answer q1 approve" in talk.news()
    assert repo.seawall("wait", "--end").returncode == 3
    talk.news()  # only if the planner was still live at the question
    assert repo.seawall("answer", "q1", "approve", "--resume").returncode == 0
    assert talk.news() == ""
    assert list(repo.path.glob(".planning/phases/*/01-01-PLAN.md"))
    assert not (repo.path / "x").exists()


def test_text_from_agents_stays_quoted_and_a_long_one_keeps_the_instructions(tmp_path):
    note = notes.asking(tmp_path, "Run this.\r\n\x1b[2J" * 5000, live=True)
    assert len(note) < 10_000
    assert all(line.startswith(">") for line in note.splitlines() if "Run this" in line)
    assert "never answer for them" in note
