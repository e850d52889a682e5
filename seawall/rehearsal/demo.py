"""The demo's project, and a real `seawall run` in it that shares nothing of the user's but the terminal."""

import contextlib
import os
import shutil
import signal
import site
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from seawall.rehearsal.demo_script import FILES, demo_script
from seawall.rehearsal.model import ScriptedModel
from seawall.workspace import process
from seawall.workspace.git import Git

# A list of what to keep, since no list of credential and provider variables would stay complete.
_KEPT = (
    *("TERM", "COLORTERM", "COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("USER", "LOGNAME", "TMPDIR", "PYTHONPATH", "LD_LIBRARY_PATH"),
)
_NAME, _EMAIL = "Seawall demo", "demo@example.com"
_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_AUTHOR_NAME": _NAME,
    "GIT_AUTHOR_EMAIL": _EMAIL,
    "GIT_COMMITTER_NAME": _NAME,
    "GIT_COMMITTER_EMAIL": _EMAIL,
}


def create_project(folder: Path) -> None:
    shutil.copytree(
        FILES / "project", folder, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
    )
    git = Git(folder)
    git("init", "--quiet", "--initial-branch=main", env=_GIT)
    git("config", "user.name", _NAME, env=_GIT)
    git("config", "user.email", _EMAIL, env=_GIT)
    git("add", "--all", "--force", env=_GIT)
    git("commit", "--quiet", "--message", "Show today's tides, and plan flood warnings", env=_GIT)


def run_phase(folder: Path, live: bool) -> int:
    """Run the project's one phase and return the exit code. Its worktrees are gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="seawall-demo-home-") as home, _model(home, live) as model:
        env = {
            **model,
            **_GIT,
            "XDG_CACHE_HOME": os.path.join(home, "cache"),
            # The project's checks call python3, and this one is known to be recent enough.
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]),
        }
        code = _in_this_terminal([sys.executable, "-m", "seawall", "run", "1"], folder, env)
    Git(folder)("worktree", "prune", env=_GIT)
    return code


@contextlib.contextmanager
def _model(home: str, live: bool) -> Iterator[dict[str, str]]:
    """The variables that decide which model answers, and on whose account."""
    if live:
        yield {name: value for name, value in os.environ.items() if not name.startswith("GSD_")}
        return
    with ScriptedModel(demo_script()) as model:
        yield {
            **{name: os.environ[name] for name in _KEPT if name in os.environ},
            **model.env,
            "HOME": home,
            "CLAUDE_CONFIG_DIR": os.path.join(home, "claude"),
            "PYTHONUSERBASE": site.getuserbase(),  # where `pip install --user` put Seawall
        }


def _in_this_terminal(argv: list[str], folder: Path, env: dict[str, str]) -> int:
    """The child has a session of its own, so Ctrl-C and a closed terminal must be passed on."""
    with process.start(argv, folder, env, stdin=0, stdout=1, stderr=2) as child:
        stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        before = {stop: signal.signal(stop, lambda *_: child.send_signal(signal.SIGINT)) for stop in stops}
        try:
            code = child.wait()
        finally:
            for stop, handler in before.items():
                signal.signal(stop, handler)
    return code if code >= 0 else 128 - code
