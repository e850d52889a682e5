"""The bundled Claude Code CLI, as a user runs it, and the hooks as Claude Code runs them."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from seawall.bundle import BUNDLE
from seawall.cli.init import command as init_command
from seawall.crew.credentials import cli_path
from seawall.plans.write import plan_text

LOCAL = ".claude/settings.local.json"
# Seawall is not on it, as it may not be on a user's.
BARE_PATH = os.pathsep.join(dict.fromkeys([str(Path(shutil.which("git")).parent), "/usr/bin", "/bin"]))
WITH_SEAWALL = f"{Path(sys.executable).parent}{os.pathsep}{BARE_PATH}"


def claude(repo, model, *args, path=BARE_PATH):
    done = subprocess.run(
        [cli_path(), *map(str, args)],
        cwd=repo.path,
        env=os.environ | model.env | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def init(repo, *args):
    with contextlib.chdir(repo.path):
        done = CliRunner().invoke(init_command, args, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def commands_for(repo, event, file=LOCAL):
    groups = json.loads((repo.path / file).read_bytes())["hooks"][event]
    return [hook["command"] for group in groups for hook in group["hooks"]]


def start_hook(repo, command, event, **env):
    hook = subprocess.Popen(
        ["/bin/sh", "-c", command],
        cwd=repo.path,
        env=os.environ | {"CLAUDE_PROJECT_DIR": str(repo.path), "PATH": BARE_PATH} | env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    with contextlib.suppress(BrokenPipeError):  # a hook with nothing to do does not read its input
        os.write(hook.stdin.fileno(), json.dumps({"cwd": str(repo.path), **event}).encode())
    hook.stdin.close()
    hook.stdin = None
    return hook


def finish_hook(hook):
    out, err = hook.communicate()
    return hook.returncode, out, err


def run_hook(repo, command, event, **env):
    return finish_hook(start_hook(repo, command, event, **env))


def writing(repo, name):
    tool_input = {"file_path": str(repo.path / name), "content": "x"}
    return {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": tool_input}


def add_plan(repo, extra=""):
    task = {"name": "Greet", "files": ["hello.txt"], "action": "Write it.", "verify": "grep -q hi hello.txt"}
    text = plan_text({"id": "01-01", "title": "Say hello", "files": ["hello.txt"], "tasks": [task]})
    repo.commit({".planning/phases/01-hello/01-01-PLAN.md": text.replace("</tasks>", f"{extra}</tasks>")})


def copy_plugin(to):
    """What a clone holds: no virtual environment, so the package has to be found elsewhere."""
    for name in (".claude-plugin", "agents", "commands", "hooks", "seawall"):
        shutil.copytree(BUNDLE / name, to / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("README.md", "LICENSE"):
        shutil.copy(BUNDLE / name, to)
    return to
