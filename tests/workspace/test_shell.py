import asyncio
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid

import psutil
import pytest

from seawall.workspace.process import RUN_TAG
from tests.workspace.shells import open_shell, output, run

KEY = "sk-ant-" + "api03-" + "Zq8xT4mW7vB2nK9pL5rY3cH6" * 4
DAEMON = (
    f'({sys.executable} -c \'import os, time; os.setsid(); open("up", "w"); time.sleep(600)\' >&- 2>&- &)'
)
START_DAEMON = f"{DAEMON}; until [ -e up ]; do sleep 0.01; done"


@pytest.fixture(params=["bubblewrap", "none"])
def kind(request):
    return request.param


@pytest.fixture
def survivors(monkeypatch):
    """Lists the processes that this test's commands left."""
    tag = uuid.uuid4().hex
    monkeypatch.setenv(RUN_TAG, tag)
    return lambda: [
        one for one in psutil.process_iter(["environ"]) if (one.info["environ"] or {}).get(RUN_TAG) == tag
    ]


def wait_until(condition):
    while not condition():
        time.sleep(0.01)


def test_a_command_gives_its_code_and_plain_output(repo, kind):
    shell = open_shell(repo, kind=kind)
    result = run(shell, r"printf '\033[31mred\033[0m\r\ncaf\303\251 \377\n'; cat; echo $CI >&2; exit 3")
    assert (result.code, result.output, result.timed_out) == (3, "red\ncafé \ufffd\ntrue\n", False)
    assert run(shell, "no-such-program").code == 127
    assert run(shell, "kill -9 $$").code == 137
    assert run(shell, "yes | head -1").output == "y\n"
    assert run(shell, "true", cwd=shell.root / "gone").code == 126


def test_a_flood_of_output_keeps_both_ends_and_no_key(repo):
    said = output(open_shell(repo, kind=None), f"echo first; yes line | head -c 20000000; echo {KEY} last")
    assert said.startswith("first") and said.endswith("last")
    assert len(said) < 1_100_000 and "bytes left out" in said
    assert KEY not in said


def test_credential_variables_are_dropped_unless_allowed(repo, kind, monkeypatch):
    dropped = dict.fromkeys(["ANTHROPIC_API_KEY", "GH_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD"], "x")
    dropped |= {"INNOCENT": KEY, "STORE": "redis://:" + "pw@db.example.com", "PYTHONPATH": "/x"}
    kept = {
        "DATABASE_URL": "postgres://me:" + "pw@localhost/dev",
        "GIT_AUTHOR_NAME": "Me",
        "NPM_TOKEN": "mine",
    }
    for name, value in (dropped | kept).items():
        monkeypatch.setenv(name, value)
    shell = open_shell(repo, {"sandbox.variables": ["NPM_TOKEN"]}, kind=kind)
    wrapped = subprocess.run(
        ["sh", "-c", shell.wrap("compgen -e")], cwd=shell.cwd, capture_output=True, text=True
    )
    for names in (set(output(shell, "compgen -e").split()), set(wrapped.stdout.split())):
        assert not names & set(dropped)
        assert names >= set(kept)
    assert "NPM_TOKEN=mine" not in shell.wrap("true")


def test_a_wrapped_command_keeps_its_text_and_the_callers_folder(repo, kind):
    repo.commit({"a b/file": ""})
    shell = open_shell(repo, kind=kind)
    command = "cat <<'END'\n$HOME `x` \"it's\" !\nEND\nls; exit 4 # done"
    done = subprocess.run(
        ["bash", "-c", shell.wrap(command)], cwd=shell.cwd / "a b", capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (4, '$HOME `x` "it\'s" !\nfile\n')


def test_the_worktrees_programs_come_first_and_the_users_do_not_leak_in(repo, monkeypatch):
    repo.commit({"web/.planning/STATE.md": "", "scripts/tool": ""})
    repo.write(
        {"web/env/pyvenv.cfg": "", "web/env/bin/pytest": "", "node_modules/.bin/jest": "", "sdk/go": ""}
    )
    theirs = [f"{repo.path}/{name}" for name in ("web/env/bin", "node_modules/.bin", "scripts", "sdk")]
    monkeypatch.setenv("PATH", ":".join([*theirs, os.environ["PATH"]]))
    shell = open_shell(repo, kind=None, folder="web")
    ours = ["web/.venv/bin", "web/node_modules/.bin", ".venv/bin", "node_modules/.bin", "scripts"]
    assert output(shell, "echo $PATH").split(":")[:6] == [
        *(f"{shell.root}/{name}" for name in ours),
        theirs[3],
    ]


def test_bytecode_does_not_hide_an_edit_in_the_same_second(repo):
    edit = "echo 'x = {}' > m.py; touch -t 202001010000 m.py"
    show = f"{sys.executable} -c 'import m; print(m.x)'"
    command = f"{edit.format(1)}; {sys.executable} -m py_compile m.py; {show}; {edit.format(2)}; {show}"
    assert output(open_shell(repo, kind=None), command) == "1\n2"


def test_each_limit_is_enforced(repo, kind):
    limits = {"limits.cpu_seconds": 7, "limits.memory_mb": 200, "limits.file_mb": 1, "limits.open_files": 64}
    shell = open_shell(repo, limits, kind=kind)
    assert output(shell, "ulimit -Ht; ulimit -Hn") == "7\n64"
    assert run(shell, "head -c 2000000 /dev/zero > big").code
    assert (shell.cwd / "big").stat().st_size == 2**20
    if sys.platform == "linux":
        assert "MemoryError" in run(shell, f"{sys.executable} -c 'bytearray(300_000_000)'").output


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a daemon lives until the run ends")
class TestNothingOutlivesACommand:
    def test_that_exits(self, repo, kind, survivors):
        output(open_shell(repo, kind=kind), START_DAEMON)
        assert not survivors()

    @pytest.mark.parametrize("timeout", [0, 0.3])
    def test_that_times_out(self, repo, kind, survivors, timeout):
        result = run(open_shell(repo, kind=kind), f"trap '' TERM; {START_DAEMON}; sleep 600", timeout)
        assert result.timed_out and result.code
        assert not survivors()

    def test_that_is_cancelled(self, repo, kind, survivors):
        shell = open_shell(repo, kind=kind)

        async def cancel():
            task = asyncio.create_task(shell.run(f"{START_DAEMON}; sleep 600", 600))
            await asyncio.to_thread(wait_until, (shell.cwd / "up").exists)
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

        asyncio.run(cancel())
        assert not survivors()

    def test_whose_parent_is_killed(self, repo, kind, survivors):
        shell = open_shell(repo, kind=kind)
        wrapped = shell.wrap(f"{START_DAEMON}; sleep 600")
        with subprocess.Popen(["bash", "-c", 'bash -c "$0"; exit', wrapped], cwd=shell.cwd) as parent:
            wait_until((shell.cwd / "up").exists)
            parent.send_signal(signal.SIGKILL)
        wait_until(lambda: not survivors())


def test_a_command_outlives_the_thread_that_started_it(repo):
    shell, started = open_shell(repo), []
    manager = shell.started("touch up; until [ -e go ]; do sleep 0.01; done")
    loop = asyncio.new_event_loop()

    def start():
        started.append(loop.run_until_complete(manager.__aenter__()))
        wait_until((shell.cwd / "up").exists)

    (thread := threading.Thread(target=start)).start()
    thread.join()
    (shell.cwd / "go").touch()
    assert loop.run_until_complete(started[0].wait()) == 0
    loop.run_until_complete(manager.__aexit__(None, None, None))
    loop.close()


@pytest.mark.parametrize(("kind", "network"), [("bubblewrap", True), ("bubblewrap", False), ("none", True)])
def test_a_server_is_seen_to_listen_and_answer(repo, kind, network):
    shell = open_shell(repo, {"network": network}, kind=kind)

    async def serve():
        async with shell.started(f"{sys.executable} -m http.server -b 127.0.0.1 $PORT") as app:
            while not app.listening():
                assert app.code is None, app.output()
                await asyncio.sleep(0.02)
            assert app.listening() == {app.port}
            assert await app.answers(f"http://127.0.0.1:{app.port}/README.md")
            assert not await app.answers("not a url")
            assert await app.answers(f"http://localhost:{app.port}")
        assert app.code is not None
        assert not await app.answers(f"http://127.0.0.1:{app.port}")

    asyncio.run(serve())


def test_a_port_that_another_process_holds_is_not_the_commands(repo, kind):
    shell = open_shell(repo, kind=kind)

    async def idle(port):
        async with shell.started("touch up; sleep 600", {"PORT": str(port)}) as app:
            await asyncio.to_thread(wait_until, (shell.cwd / "up").exists)
            return app.port, app.listening()

    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert asyncio.run(idle(port)) == (port, set())
    assert output(shell, "echo $PORT") != output(shell, "echo $PORT")
