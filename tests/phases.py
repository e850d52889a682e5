"""Small phases to run, and the scripts that carry them out."""

import json
import os
import subprocess
import sys
import time

from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Reply, finish, result, write

FOLDER = ".planning/phases/01-work"
# -S leaves out site-packages, which halves the cost of each of the many checkpoints.
UNITTEST = f"{sys.executable} -S -m unittest discover -s tests -t ."
PASSING = "import unittest\n\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        {}\n"


def test_file(statement="self.assertTrue(True)"):
    return PASSING.format(statement)


test_file.__test__ = False


def task(file, verify=None, extra="", attributes=""):
    check = f"test -s {file}" if verify is None else verify
    automated = f"<verify><automated>{check}</automated></verify>" if check else ""
    return (
        f'<task type="auto"{attributes}><name>Write {file}</name><files>{file}</files>'
        f"<action>Write {file}.</action>{automated}{extra}</task>"
    )


def human_check(text="Look at the page."):
    return (
        f'<task type="checkpoint:human-verify"><name>Look</name><how-to-verify>{text}</how-to-verify></task>'
    )


def plan(*tasks, wave=1, needs=(), files=(), header=""):
    """Each task is a file's name, or a whole <task>."""
    body = "\n".join(one if one.startswith("<") else task(one) for one in tasks)
    return (
        f"---\nphase: 01-work\nwave: {wave}\ndepends_on: {json.dumps(list(needs))}\n"
        f"files_modified: {json.dumps(list(files))}\n{header}\n---\n"
        f"<objective>Do some work.</objective>\n<tasks>\n{body}\n</tasks>\n"
    )


def set_up(repo, plans, settings=None, files=None):
    """Commit a project with one passing test, and {id: plan text} as phase 1."""
    own = {"checkpoint": {"test_command": UNITTEST}}
    settings = (
        own | (settings or {}) | {"checkpoint": own["checkpoint"] | (settings or {}).get("checkpoint", {})}
    )
    return repo.commit(
        {
            ".gitignore": "__pycache__/\n",
            ".claude/seawall.json": settings,
            "tests/__init__.py": "",
            "tests/test_base.py": test_file(),
            **{f"{FOLDER}/{id}-PLAN.md": text for id, text in plans.items()},
            **(files or {}),
        }
    )


def done(**fields):
    return result(**{"status": "done", "summary": "It is written."} | fields)


def writes(files, **reply):
    """A conversation of one reply that writes {path: text}, one task for each, and ends."""
    files = dict.fromkeys(files, "x = 1\n") if not isinstance(files, dict) else files
    calls = [
        call
        for n, item in enumerate(files.items(), 1)
        for call in (write(*item), finish(n, f"add {item[0]}"))
    ]
    return [Reply(*calls, done(), **reply)]


def run(repo, script, *args, env=None, cwd="."):
    """`seawall run 1` against the script. The result has the model's `requests` too."""
    with ScriptedModel(script) as model:
        ended = repo.seawall(*(args or ("run", "1")), env=model.env | (env or {}), cwd=cwd)
    ended.requests = model.requests
    ended.said = ended.stdout + ended.stderr
    return ended


def launch(repo, model, *args, env=None):
    """Start Seawall and return at once."""
    return subprocess.Popen(
        [sys.executable, "-m", "seawall", *(args or ("run", "1"))],
        cwd=repo.path,
        env=os.environ | model.env | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def wait_for(condition):
    """Wait for something that another process does. The test's time limit ends a wait that is in vain."""
    while not (found := condition()):
        time.sleep(0.02)
    return found


def status(repo):
    return json.loads(repo.seawall("status", "--json").stdout)


def states(repo):
    return {one["id"]: one["state"] for one in status(repo)["plans"]}


def asked(ended, who):
    """The requests of "executor 01-01", or of "validator"."""
    return [one for one in ended.requests if who in (one.role, f"{one.role} {one.plan}")]
