"""What a project lead does: reading questions, answering them, and sitting at a terminal."""

import os
import pty
import subprocess
import sys

from seawall.engine import approving, drafts, proposals
from seawall.engine.ledger import Ledger
from seawall.engine.state import PLANNER
from seawall.engine.store import Store
from seawall.plans.write import write_phase
from seawall.rehearsal.replies import Reply, result, write
from seawall.workspace.project import find_project
from tests.phases import FOLDER, done, run

DRAFT = ".planning/drafts/01-work"
PASS = [Reply(result(verdict="pass"))]


def fail(reason):
    return [Reply(result(verdict="fail", reasons=[reason]))]


def rewrites(path, text):
    """A conversation that corrects a finished task."""
    return [Reply(write(path, text), done())]


def proposed(file, **more):
    task = {"name": f"Write {file}", "files": [file], "action": f"Write {file}.", "verify": f"test -s {file}"}
    return {"title": f"Add {file}", "objective": f"There is {file}.", "tasks": [task], **more}


def proposes(*plans, **reply):
    return [Reply(result(title="Work", plans=list(plans)), **reply)]


def store(repo):
    return Store(find_project(repo.path).state)


def stored(repo):
    """The latest run and its jobs."""
    latest = store(repo).runs()[0]
    return latest, store(repo).jobs(latest)


def open_questions(repo):
    if not Store.exists(find_project(repo.path).state):
        return []
    return [one for each in store(repo).runs() for one in store(repo).questions(each) if not one.choice]


def question(repo):
    (only,) = open_questions(repo)
    return only


def succeeds(repo, *args):
    ended = repo.seawall(*args)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def refused(repo, *args):
    ended = repo.seawall(*args)
    assert ended.returncode == 2, ended.stdout + ended.stderr
    return ended.stderr


def answer(repo, choice, note=""):
    return succeeds(repo, "answer", question(repo).name, choice, "--note", note)


def ends(code, repo, script, *args):
    ended = run(repo, script, *args)
    assert ended.returncode == code, ended.said
    return ended


def drafted(repo, *plans, rejections=0):
    """A draft that waits for approval, as the planner leaves one."""
    draft = drafts.begin_draft(find_project(repo.path), store(repo), "Do the work", repo.path / FOLDER)
    draft.rejections = rejections
    write_phase(drafts.draft_folder(draft), proposals.as_phase(list(plans), "01"))
    ledger = Ledger(store(repo), draft)
    ledger.ask(ledger.jobs[PLANNER], approving.approval(ledger.store, draft))


def held(repo, work):
    """Hold {plan: {path: text}} for review without paying agents: a run takes up the branch that it finds."""
    repo.git("switch", "-qc", "seawall/01-work")
    for id, files in work.items():
        repo.git("switch", "-q", "--detach")
        head = repo.commit(files, f"feat({id}): write it")
        repo.git("switch", "-q", "seawall/01-work")
        repo.git("merge", "-q", "--no-ff", "-m", f"merge({id}): work\n\nSeawall-Plan: {id}", head)
    repo.git("switch", "-q", "main")
    return ends(3, repo, {}, "run", "1", "--review")


class Terminal:
    """Seawall on a pseudo-terminal."""

    def __init__(self, repo, *args, env=None):
        self._screen, theirs = pty.openpty()
        self._child = subprocess.Popen(
            [sys.executable, "-m", "seawall", *args],
            cwd=repo.path,
            env=os.environ | {"PAGER": "cat", "TERM": "dumb", "COLUMNS": "200"} | (env or {}),
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        os.close(theirs)
        self._unread = b""

    def type(self, prompt, line):
        """Wait for the prompt and answer it. Returns what was shown since the last one."""
        while prompt.encode() not in self._unread:
            assert self._read(), f"It ended with no {prompt!r}: {self._unread.decode()}"
        shown, _, self._unread = self._unread.partition(prompt.encode())
        os.write(self._screen, f"{line}\n".encode())
        return shown.decode()

    def end(self, code):
        while self._read():
            pass
        os.close(self._screen)
        assert self._child.wait() == code, self._unread.decode()
        return self._unread.decode()

    def _read(self):
        try:
            self._unread += (data := os.read(self._screen, 65536))
        except OSError:  # Linux's way to say that the other end has closed
            return False
        return bool(data)
