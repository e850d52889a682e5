"""Runs one agent on the real CLI, guard and sandbox, against a scripted model."""

import asyncio
import contextlib
import os
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil

from seawall.crew.assignment import Assignment, Tool
from seawall.crew.extras import extra_folders, extra_tools
from seawall.crew.session import run_agent
from seawall.guard.audit import read_log
from seawall.guard.roles import make_policy
from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Reply, result
from seawall.settings import load_settings
from seawall.workspace.project import find_project
from seawall.workspace.sandbox import probe_sandbox
from seawall.workspace.shell import Shell

SCHEMA = {
    "type": "object",
    "properties": {"status": {"enum": ["done", "blocked"]}, "summary": {"type": "string"}},
    "required": ["status"],
}
DONE = result(status="done")
KEY = "sk-" + "ant-api03-" + "Zq7Lm2Xc9Vb4Nk8Rt5Yw1Hd6Fg3Js0Pa" * 3


@dataclass
class Bench:
    root: Path

    def assignment(self, role="executor", files=("a.txt",), settings=None, approved=(), **fields):
        project = find_project(self.root)
        settings = load_settings(self.root) | (settings or {})
        scratch = self.root.parent / "scratch"
        scratch.mkdir(exist_ok=True)
        policy = make_policy(
            role=role,
            agent="agent-1",
            plan="01-01",
            root=self.root,
            prefix="",
            files=files,
            deletes=(),
            settings=settings,
            audit_log=self.root.parent / "audit.jsonl",
            scratch=scratch,
            approved=approved,
            extra_tools=extra_tools(settings, role, self.root),
            readable=extra_folders(settings, role, self.root),
        )
        shell = Shell(probe_sandbox(project, settings), self.root, self.root, scratch)
        usual = {"label": "01-01", "session": str(uuid.uuid4()), "model": "sonnet", "schema": SCHEMA}
        words = {"system": "You are an engineer.", "brief": "Do the plan."}
        return Assignment(role=role, policy=policy, shell=shell, settings=settings, **usual | words | fields)

    def run(self, *steps, env=None, **fields):
        """The agent's ending, and the requests that it made."""
        with serving(*steps, env=env) as model:
            return asyncio.run(run_agent(self.assignment(**fields))), model.requests

    def audit(self):
        return list(read_log(self.root.parent / "audit.jsonl"))


@contextlib.contextmanager
def serving(*steps, env=None):
    """A model with one conversation. `env` adds to the variables that aim at it, and None removes one."""
    with ScriptedModel({"": [steps or [Reply(DONE)]]}) as model, mock.patch.dict(os.environ):
        for name, value in (model.env | (env or {})).items():
            os.environ.pop(name, None) if value is None else os.environ.update({name: value})
        yield model


def finish_task(action):
    return [Tool("finish_task", "Finish a task.", {"type": "object"}, action)]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def alive(processes):
    found = []
    for one in processes:
        with contextlib.suppress(psutil.Error):
            if one.is_running() and one.status() != psutil.STATUS_ZOMBIE:
                found.append(one)
    return found


def named(name, parent=None):
    """The descendants of this process, or of `parent`, that run the program `name`."""
    found = []
    for one in alive(psutil.Process(parent).children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            if one.name() == name:
                found.append(one)
    return found
