"""The live view of a real run, in a real terminal."""

import re
import shlex
import shutil
import subprocess
import sys
import threading

import pytest

from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Reply, finish, write
from tests.phases import done, launch, plan, set_up, status, wait_for, writes

COLOUR = re.compile(r"\x1b\[(?:\d+;)*3[0-8][;m]")


@pytest.fixture
def terminal(repo, tmp_path_factory):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    socket = tmp_path_factory.mktemp("t") / "s"

    def tmux(*words):
        argv = ["tmux", "-u", "-f", "/dev/null", "-S", socket, *words]
        return subprocess.run(argv, cwd=repo.path, capture_output=True, text=True).stdout

    class Window:
        def __init__(self, name, words, env):
            self.target = f"={name}:"
            assigned = [f"{key}={value}" for key, value in env.items()]
            command = shlex.join(
                ["env", "-u", "NO_COLOR", *assigned, sys.executable, "-m", "seawall", *words]
            )
            script = f'trap : INT; {command}; echo "exit $?"; read _'
            tmux("new-session", "-d", "-s", name, "-x", "100", "-y", "30", "sh", "-c", script)

        def do(self, command, *words):
            return tmux(command, "-t", self.target, *words)

        def showing(self, *phrases, absent="\0", styled=False):
            def look():
                screen = self.do("capture-pane", "-p", *["-e"] * styled)
                return all(phrase in screen for phrase in phrases) and absent not in screen and screen

            return wait_for(look)

    yield Window
    tmux("kill-server")


def test_a_run_is_followed_in_its_own_terminal_in_another_and_through_a_pipe(repo, terminal):
    set_up(repo, {"01-01": plan("app/[id]/a.py", "b.py"), "01-02": plan("c.py", wave=2)})
    held = threading.Event()
    replies = [Reply(write("app/[id]/a.py", "x = 1\n"), finish(1, "add a")), Reply(done(), wait=held)]
    with ScriptedModel({"executor": [replies]}) as model:
        own = terminal("run", ["run", "1"], model.env)
        screen = own.showing("task 2/2", "finish_task 1", "01-02  pending", "Ctrl-C stops the run")
        assert "Wave 2" in screen and "of $20.00" in screen and "Sandbox" in screen.title()
        assert COLOUR.search(own.showing("running", styled=True))

        piped = launch(repo, model, "status", "--watch")
        first = piped.stdout.readline()
        other = terminal("watch", ["status", "--watch"], {"NO_COLOR": "1"})
        assert not COLOUR.search(other.showing("task 2/2", "The run goes on", styled=True))
        other.do("resize-window", "-x", "40", "-y", "7")
        other.showing("01-01  running     task 2/2")
        other.do("send-keys", "C-c")
        other.showing("exit 130")
        assert status(repo)["state"] == "running"

        own.do("send-keys", "C-c")
        screen = own.showing("was interrupted", "exit 130")
        held.set()

    assert "landed  " not in screen and "Ctrl-C" not in screen  # no trace of a frame
    assert own.do("display-message", "-p", "#{cursor_flag}").strip() == "1"
    events, _, closing = (first + piped.stdout.read()).partition("Phase 01 was interrupted")
    assert piped.wait() == 0 and "Next: `seawall run 01`." in closing
    assert all(re.fullmatch(r"\d\d:\d\d:\d\d [^\x1b]+", line) for line in events.splitlines())
    assert events.count("01-01 committed feat(01-01): add a") == 1


def test_a_run_goes_on_when_its_reader_goes_away(repo):
    set_up(repo, {"01-01": plan("a.py")})
    gone = threading.Event()
    with ScriptedModel({"executor": [writes(["a.py"], wait=gone)]}) as model:
        running = launch(repo, model)
        assert any(line.endswith(" 01-01 running\n") for line in running.stdout)
        running.stdout.close()
        gone.set()
        assert running.wait() == 0

    assert status(repo)["state"] == "done"
