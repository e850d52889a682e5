import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from seawall.workspace import hidden, seatbelt
from seawall.workspace.caches import user_cache
from seawall.workspace.project import find_project
from seawall.workspace.sandbox import docker_socket
from seawall.workspace.walls import Walls
from tests.repo import Repo
from tests.workspace.shells import open_shell, output, run

PRIVATE = "very" + "-private"


@pytest.fixture
def listener(home):
    """Makes sockets of our own, where a command could see them. Their paths must be short."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, socket.socket(socket.AF_UNIX) as server:
        server.bind(f"{folder}/s")
        server.listen()
        yield f"{folder}/s"


def connects(shell, path):
    return (
        run(
            shell, f"{sys.executable} -c \"import socket; socket.socket(socket.AF_UNIX).connect('{path}')\""
        ).code
        == 0
    )


def test_a_command_writes_to_its_worktree_and_nowhere_else(repo, home):
    shell, sibling = open_shell(repo), open_shell(repo, name="two")
    (shell.root / "link").symlink_to(repo.path)
    output(shell, "echo new > made.txt")
    outside = [repo.path / "README.md", repo.path / ".git/x", home / "x", sibling.root / "README.md"]
    for target in (*outside, "link/README.md", "../x", ".git"):
        assert run(shell, f"mkdir -p \"$(dirname '{target}')\" && echo bad > '{target}'").code, target
    assert run(shell, "rm .git").code
    assert (shell.root / "made.txt").read_text() == "new\n"
    assert repo.read("README.md") == (sibling.root / "README.md").read_text() == "A project.\n"


def test_git_can_look_but_not_change_anything(repo):
    shell = open_shell(repo)
    assert "+more" in output(shell, "echo more >> README.md && git diff")
    assert output(shell, "git status --short") == "M README.md"
    for command in ("git commit -am x", "git stash", "git branch x", "git config a.b c"):
        assert run(shell, command).code, command


def test_a_read_only_shell_writes_only_to_its_scratch_folder(repo):
    shell = open_shell(repo)
    assert run(shell, "touch x", writable=False).code
    assert run(shell, 'cat README.md > "$TMPDIR/x"', writable=False).code == 0


def test_tmp_is_private_and_lasts_between_calls(repo):
    shell, sibling = open_shell(repo), open_shell(repo, name="two")
    output(shell, "echo kept > /tmp/seawall-note")
    assert output(shell, 'cat /tmp/seawall-note "$TMPDIR/seawall-note"') == "kept\nkept"
    assert (shell.scratch / "seawall-note").exists()
    assert not Path("/tmp/seawall-note").exists()
    assert run(sibling, "cat /tmp/seawall-note").code


def test_a_socket_fits_in_the_temporary_folder_however_deep_that_is(repo):
    shell = open_shell(repo, name="deep" * 20)
    output(shell, f"{sys.executable} -c 'from multiprocessing.connection import Listener; Listener()'")


def test_credentials_on_disk_are_out_of_sight(repo, home):
    names = [".ssh/id_ed25519", ".aws/credentials", ".claude/.credentials.json", ".claude.json", ".netrc"]
    Repo(home).write(dict.fromkeys([*names, ".config/gh/hosts.yml", "dotfiles/pypirc"], PRIVATE))
    (home / ".pypirc").symlink_to("dotfiles/pypirc")
    Repo(home).write({".npmrc": f"fund=false\n//localhost/:_authToken={PRIVATE}\n"})
    repo.commit({".gitignore": ".env*\nlocal/\n", "api/main.py": ""})
    repo.write(dict.fromkeys([".env", "api/.env.local", "local/.env", ".git/seawall/state.db"], PRIVATE))
    repo.git("remote", "add", "origin", f"https://me:{PRIVATE}@localhost/x.git")
    shell = open_shell(repo)
    assert run(shell, f"grep -Rls {PRIVATE} ~ '{repo.path}'").output == ""
    assert output(shell, "cat ~/.npmrc; git remote get-url origin").split() == [
        "fund=false",
        "https://localhost/x.git",
    ]
    assert run(shell, "cat .env", root=repo.path, cwd=repo.path, writable=False).output == ""


def test_settings_open_what_they_name(repo, home):
    Repo(home).write({".netrc": PRIVATE, ".tool/state": "", ".aws/config": PRIVATE})
    shell = open_shell(repo, {"sandbox.readable": ["~/.netrc"], "sandbox.writable": ["~/.tool"]})
    assert output(shell, "touch ~/.tool/new; cat ~/.netrc; ls ~/.aws") == PRIVATE
    assert (home / ".tool/new").exists()


def test_a_key_agent_cannot_be_reached(repo, listener, monkeypatch):
    assert connects(open_shell(repo, name="before"), listener)
    monkeypatch.setenv("SSH_AUTH_SOCK", listener)
    assert not connects(open_shell(repo), listener)


def test_docker_is_hidden_until_the_user_agrees(repo, listener, monkeypatch):
    monkeypatch.setattr(hidden, "_ENGINES", [])
    monkeypatch.setenv("DOCKER_HOST", f"unix://{listener}")
    assert docker_socket() == Path(listener).resolve()
    assert not connects(open_shell(repo), listener)
    allowed = open_shell(repo, name="two", docker=True)
    assert connects(allowed, listener)
    assert "Docker allowed" in allowed.sandbox.describe()


def test_caches_are_writable_but_the_users_programs_are_not(repo, home, monkeypatch):
    for name in ("CARGO_HOME", "GOPATH"):
        monkeypatch.delenv(name, raising=False)
    Repo(home).write(
        {".cargo/bin/cargo": "", ".cache/uv/archive/tool.py": "theirs", ".cache/tools/bin/x": "x"}
    )
    monkeypatch.setenv("PATH", f"{home}/.cache/tools/bin:{os.environ['PATH']}")
    shell = open_shell(repo)
    output(shell, 'mkdir -p ~/.cargo/registry/a ~/.cache/{new,uv/archive} "$npm_config_cache" "$GOPATH/pkg"')
    output(shell, "echo ours > ~/.cache/uv/archive/tool.py && cat ~/.cache/tools/bin/x")
    assert (home / ".cache/uv/archive/tool.py").read_text() == "theirs"
    for target in ("~/.cargo/bin/git", "~/.cargo/config.toml", "~/.cache/tools/bin/git"):
        assert run(shell, f"touch {target}").code, target
    output(open_shell(repo, name="two"), 'test -d ~/.cache/new && touch "$npm_config_cache/again"')


def test_naming_a_program_of_the_worktree_in_full_leaves_its_folder_writable(repo):
    repo.commit({"env/bin/tool": ""})
    shell = open_shell(repo)
    output(shell, f"cat {shell.root}/env/bin/tool && touch env/new")


def test_tools_kept_in_tmp_still_run(repo, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as one, tempfile.TemporaryDirectory(dir="/tmp") as two:
        for folder in (one, two):
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        monkeypatch.setenv("PATH", f"{one}/bin:{os.environ['PATH']}")
        shell, where = open_shell(repo), "-c 'import sys; print(sys.prefix)'"
        assert output(shell, f"python {where}; {two}/bin/python {where}").split() == [one, two]
        assert run(shell, f"touch {one}/bin/git").code


def test_a_program_on_the_path_may_be_a_link_into_tmp_or_the_cache(repo, home, monkeypatch):
    def program(path, target=None):
        path.parent.mkdir(parents=True, exist_ok=True)
        if target:
            path.symlink_to(target)
        else:
            path.write_text(f"#!/bin/sh\necho {path.name}\n")
            path.chmod(0o755)
        return path

    with contextlib.ExitStack() as stack:
        a, b, c, other = (
            Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))) for _ in range(4)
        )
        program(a / "bin/near", program(b / "bin/near"))
        program(b / "bin/far", os.path.relpath(program(c / "far"), b / "bin"))
        program(a / "bin/far", b / "bin/far")
        program(a / "bin/cached", program(user_cache() / "tool/cached"))
        program(a / "bin/loop", "loop")
        program(a / "bin/folder", other)
        monkeypatch.setenv("PATH", f"{a}/bin:{os.environ['PATH']}")
        shell = open_shell(repo)
        assert output(shell, "near; far; cached").split() == ["near", "far", "cached"]
        assert run(shell, f"touch {b}/bin/git").code
        assert run(shell, f"ls {other}").code


def test_without_the_network_a_server_outside_is_out_of_reach(repo):
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert run(open_shell(repo), command).code == 0
        offline = open_shell(repo, {"network": False}, name="two")
        assert run(offline, command).code
    assert "network off" in offline.sandbox.describe()


@pytest.mark.skipif(sys.platform != "linux", reason="about bubblewrap")
def test_a_missing_sandbox_says_how_to_install_it_and_what_is_not_enforced(repo):
    said = open_shell(repo, {"network": False}, kind="none").sandbox.describe()
    assert "apt install bubblewrap" in said
    assert "NOT enforced" in said


@pytest.mark.skipif(sys.platform != "linux", reason="about bubblewrap")
def test_a_sandbox_that_the_kernel_refuses_is_reported_and_commands_still_run(repo, tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text(
        "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n"
    )
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    shell = open_shell(repo, kind=None)
    assert shell.sandbox.kind == "none"
    assert "uid map" in shell.sandbox.describe()
    assert output(shell, "echo ran") == "ran"


@pytest.mark.parametrize(
    "command", ["node -e 'new WebAssembly.Memory({initial: 1})'", "java -version", "go version"]
)
def test_runtimes_that_reserve_much_memory_start_under_the_default_limits(repo, command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")
    output(open_shell(repo, kind=None), command)


def test_the_macos_profile_puts_narrow_rules_last_and_keeps_paths_out_of_its_text():
    cache, tree = Path("/Users/me/cache"), Path('/Users/me/cache/a") (allow default')
    *words, profile = seatbelt.arguments(
        Walls(False, writable=(tree,), read_only=(tree / ".git",), hidden=(cache,))
    )
    assert words[1::2] == [f"P0={cache}", f"P1={tree}", f"P2={tree}/.git"]
    assert "/Users" not in profile
    assert profile.count("(") == profile.count(")")
    assert profile.endswith('(deny file-write* (subpath (param "P2")))')
    assert '(deny network-outbound (remote ip "*:*"))' in profile


def test_an_env_files_credentials_are_learnt_but_not_its_settings_or_what_git_tracks(repo):
    repo.commit({"compose.yml": "password: shared4everyone\n"})
    lines = """
        export SESSION_SECRET="q8 Zr2 kd93 Lm" # for cookies
        DB=postgres://app:hT7wPq02mXz4@db/app
        DB_PASSWORD=shared4everyone
        API_TOKEN=your-token-goes-here-1
        CACHE_KEY=users_v2
        NEXT_PUBLIC_MAP_KEY=pk9Rt27LmQw4zz
        TLS_KEY=/etc/ssl/site2.key
        IMAGE=postgres:16.2-alpine
    """
    repo.write({".env": lines})
    project = find_project(repo.path)
    found = hidden.env_credentials(project, hidden.in_checkout(project))
    assert found == {"q8 Zr2 kd93 Lm": "SESSION_SECRET", "hT7wPq02mXz4": "DB"}
