"""What happens outside a run: its user at work, and the processes on the machine."""

import contextlib
import os
import threading

import psutil

from seawall.rehearsal.replies import Reply, finish, write
from seawall.workspace.pool import Pool
from seawall.workspace.project import find_project
from tests.phases import run, writes

ONE_FILE = {"executor": [writes(["a.py"])]}


def meanwhile(action, files=("a.py",)):
    """A conversation that writes the files, once `action` has been done in the middle of the run."""
    return [lambda request: (action(), writes(files)[0])[1]]


def hold_delivery(repo, script=ONE_FILE):
    """Run with a file in the way, then remove it. The work is left waiting on seawall/01-work."""
    repo.write({"a.py": "in the way\n"})
    ended = run(repo, script)
    assert ended.returncode == 1 and "a.py" in ended.said, ended.said
    (repo.path / "a.py").unlink()


def run_for_free(repo, code=0, **options):
    ended = run(repo, {}, **options)
    assert (ended.returncode, ended.requests) == (code, []), ended.said
    return ended


def lend(repo, holder="", declared=()):
    """A slot of the pool at HEAD, as an agent would get it."""
    pool = Pool(find_project(repo.path))
    slot = pool.take(new=True)
    pool.prepare(slot, repo.git("rev-parse", "HEAD"), holder, declared)
    return slot


def subjects(repo, name="HEAD"):
    return repo.git("log", "--format=%s", name).splitlines()


def refs(repo, *patterns):
    return repo.git("for-each-ref", "--format=%(refname)", *patterns).split()


def on_disk(repo):
    """Every byte of the checkout, and the index."""
    files = [file for file in repo.path.rglob("*") if file.is_file() and ".git" not in file.parts]
    return {file: file.read_bytes() for file in files}, repo.git("ls-files", "--stage")


def task_then_hang(file, *calls):
    """A conversation that finishes task 1, makes the calls, and waits for ever. The event says when."""
    hanging = threading.Event()

    def hang(request):
        hanging.set()
        return Reply(wait=threading.Event())

    return [Reply(write(file, "x = 1\n"), finish(1, f"add {file}"), *calls), hang], hanging


def processes(home):
    """The commands of this test's processes, known by its throw-away home."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and any(f"{home}/" in f"{v}/" for v in process.environ().values()):
                found.append(" ".join(process.cmdline()))
    return found
