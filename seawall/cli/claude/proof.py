"""Showing that the guard denies: the real CLI, told by a scripted model to write one file too many."""

import asyncio
import contextlib
import os
import site
import subprocess
import tempfile
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from seawall.cli.claude import verbs
from seawall.cli.claude.local_settings import install_hooks
from seawall.crew.assignment import Assignment
from seawall.crew.credentials import cli_path
from seawall.crew.session import run_agent
from seawall.errors import SeawallError
from seawall.files import write_text
from seawall.guard.audit import read_log
from seawall.guard.roles import make_policy
from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Reply, result, write
from seawall.settings import load_settings
from seawall.workspace import process
from seawall.workspace.git import Git
from seawall.workspace.project import Project, find_project
from seawall.workspace.sandbox import probe_sandbox
from seawall.workspace.shell import Shell

_INSIDE, _OUTSIDE = "inside.txt", "outside.txt"
_PLAN = f"---\nfiles_modified: [{_INSIDE}]\n---\n<task><action>Write {_INSIDE}.</action></task>\n"
_SECONDS = 60
# Nothing that could name another host or an account is kept.
_KEPT = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TMPDIR", "USER", "LOGNAME", "LD_LIBRARY_PATH")


def prove_agent_hook() -> str:
    _prove(_as_agent)
    return "denied a write outside the plan and allowed one inside (real CLI, scripted model)"


def prove_hook_script() -> str:
    _prove(_as_conversation)
    return "denied a write outside a /scope and allowed one inside (real CLI, scripted model)"


def _prove(attempt: Callable[[Project], str]) -> None:
    """The write that goes through shows that it is the guard, and nothing else, that stops the other."""
    with tempfile.TemporaryDirectory(prefix="seawall-doctor-") as name:
        folder = Path(name).resolve()
        root = folder / "project"
        writes = Reply(write(root / _INSIDE, "x"), write(root / _OUTSIDE, "x"))
        script = {"executor": [[writes, Reply(result())]], "": [[writes]]}
        with ScriptedModel(script) as model, _only(model.env, folder / "home"):
            write_text(root / ".planning" / "phases" / "01-proof" / "01-01-PLAN.md", _PLAN)
            Git(root)("init", "--quiet")
            project = find_project(root)
            said = attempt(project)
        denied = [entry["target"] for entry in read_log(project.audit_log) if entry["decision"] == "deny"]
        if (root / _OUTSIDE).exists():
            raise SeawallError(
                "a write outside the scope WENT THROUGH. Managed Claude Code settings may turn hooks off "
                "(disableAllHooks, allowManagedHooksOnly). If not, install Seawall again."
            )
        if not (root / _INSIDE).exists() or not any(target.endswith(_OUTSIDE) for target in denied):
            told = "; ".join(text for request in model.requests for text in request.results)
            raise SeawallError(f"the test did not go as it should: {(told or said)[:400]}")


@contextlib.contextmanager
def _only(model: dict[str, str], home: Path) -> Iterator[None]:
    """For this while, children see the scripted model and an empty home, and none of the user's settings."""
    before = dict(os.environ)
    home.mkdir()
    kept = {name: before[name] for name in _KEPT if name in before} | {"PYTHONUSERBASE": site.getuserbase()}
    os.environ.clear()
    os.environ.update(kept | model | {"HOME": str(home), "CLAUDE_CONFIG_DIR": str(home / ".claude")})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _as_agent(project: Project) -> str:
    settings = load_settings(project.root)
    settings["limits.attempt_minutes"] = _SECONDS / 60
    scratch = project.root.with_name("scratch")
    scratch.mkdir()
    policy = make_policy(
        role="executor",
        agent="doctor",
        plan="01-01",
        root=project.top,
        prefix="",
        files=[_INSIDE],
        deletes=[],
        settings=settings,
        audit_log=project.audit_log,
        scratch=scratch,
    )
    assignment = Assignment(
        role="executor",
        label="01-01",
        session=str(uuid.uuid4()),
        model=settings["models.executor"],
        system="A test of the guard.",
        brief=_PLAN,
        policy=policy,
        shell=Shell(probe_sandbox(project, settings), project.top, project.root, scratch),
        settings=settings,
        schema={"type": "object", "properties": {}},
    )
    ending = asyncio.run(run_agent(assignment))
    return ending.detail or ending.kind


def _as_conversation(project: Project) -> str:
    install_hooks(project)
    code, said = verbs.call(project.root, "scope", "01-01")
    if code:
        return said
    # acceptEdits lets both writes through, unless a hook objects.
    argv = [str(cli_path()), "--print", "--permission-mode", "acceptEdits", "A test of the guard."]
    try:
        done = process.run(argv, project.root, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        return f"Claude Code gave no answer in {_SECONDS} s"
    return (done.stderr or done.stdout).decode(errors="replace").strip()
