"""What agents were told, what a run left behind, and runs with a layer of the guard taken away."""

import json
import os
import subprocess
import sys
from pathlib import Path

from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import bash, write
from tests.phases import FOLDER, asked, status

NO_HOOK = """
import seawall.crew.hooks
from seawall.guard.decide import Decision
seawall.crew.hooks.decide = lambda *call: Decision(True, "")
"""


def told(ended, who="executor", conversation=0):
    """What the tools returned: a list for each reply of the conversation that got an answer."""
    return [one.results for one in asked(ended, who) if one.conversation == conversation][1:]


def folder_of(request):
    return Path(request.brief.rpartition("Working folder: ")[2].partition("\n")[0])


def script(text):
    """Calls that run shell commands where the hook can't see them."""
    return [bash(f"cat > \"$TMPDIR/hidden.sh\" <<'END'\n{text}\nEND"), bash('sh "$TMPDIR/hidden.sh"')]


def several(files):
    return [write(*item) for item in files.items()]


def subjects(repo):
    """Of the commits that agents' work made, oldest first."""
    lines = repo.git("log", "--reverse", "--topo-order", "--no-merges", "--format=%s").splitlines()
    return [line for line in lines if "(" in line and not line.startswith("docs")]


def tracked(repo):
    return repo.git("ls-files").splitlines()


def summary(repo, plan="01-01"):
    return repo.read(f"{FOLDER}/{plan}-SUMMARY.md")


def audit(repo, *options):
    return [json.loads(line) for line in repo.seawall("audit", "--json", *options).stdout.splitlines()]


def answer(repo, choice, *options):
    """Answer the only open question, and return it."""
    (question,) = status(repo)["questions"]
    answered = repo.seawall("answer", question["id"], choice, *options)
    assert answered.returncode == 0, answered.stderr
    return question


def programs(folder, **scripts):
    """Variables that put these shell scripts first on PATH."""
    folder.mkdir(exist_ok=True)
    for name, text in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def no_sandbox(folder):
    return programs(folder / "bin", **{"bwrap": "exit 1", "sandbox-exec": "exit 1"})


def run_altered(repo, replies, alteration, env=None):
    """`seawall run 1`, by a launcher that first runs `alteration`."""
    launcher = f"{alteration}\nimport runpy\nrunpy.run_module('seawall', run_name='__main__')"
    with ScriptedModel(replies) as model:
        ended = subprocess.run(
            [sys.executable, "-c", launcher, "run", "1"],
            cwd=repo.path,
            env=os.environ | model.env | (env or {}),
            input="",
            capture_output=True,
            text=True,
        )
    ended.requests, ended.said = model.requests, ended.stdout + ended.stderr
    return ended
