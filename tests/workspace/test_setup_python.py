import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from seawall.workspace.install.requirements import lacking, read_needs
from tests.repo import Repo
from tests.workspace.shells import open_shell, output, prepare, ran_nothing, ready

PROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = [{}]\n'
FILES = {
    ".gitignore": ".venv/\n",
    "pyproject.toml": PROJECT.format('"left>=1"'),
    "src/shop.py": "where = 'user'",
}
SHOW = "import shop, left; print(shop.where)"


def package(name):
    about = f"{name}-1.0.dist-info"
    return {
        f"{name}.py": "",
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/RECORD": "",
    }


def environment(folder, files):
    """The user's: it has `left`, and a tool that no manifest declares."""
    venv.create(folder, symlinks=True)
    Repo(next(folder.glob("lib/*/site-packages"))).write(package("left") | files)
    (folder / "bin/tool").write_text(
        f"#!/bin/sh\n'''exec' \"{folder}/bin/python\" \"$0\" \"$@\"\n' '''\n{SHOW}\n"
    )
    (folder / "bin/tool").chmod(0o755)


def wheel(folder, name):
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(path := folder / f"{name}-1.0-py3-none-any.whl", "w") as archive:
        for inner, text in package(name).items():
            archive.writestr(inner, text)
    return path


@pytest.mark.parametrize("how", ["pointer", "finder", "plain copy"])
@pytest.mark.parametrize("place", [".venv", "on PATH"])
def test_an_installed_project_is_imported_from_the_worktree(repo, tmp_path, monkeypatch, how, place):
    # In lib/ only the user's own pointer can find it.
    module = "src/shop.py" if how == "plain copy" else "lib/shop.py"
    repo.commit(
        {
            "api/pyproject.toml": FILES["pyproject.toml"],
            f"api/{module}": "where = 'user'",
            "api/.planning/x": "",
        }
    )
    code = repo.path / "api/lib"
    finder = {
        "__editable___shop.py": f"import sys; sys.path.append({str(code)!r})",
        "__editable__.shop.pth": "import __editable___shop",
    }
    files = {
        "pointer": {"_shop.pth": f"{code}\n"},
        "finder": finder,
        "plain copy": {"shop.py": "where = 'user'"},
    }[how]
    folder = repo.path / "api/.venv" if place == ".venv" else tmp_path / "env"
    environment(folder, files)
    monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
    shell = ready(repo, folder="api")
    (shell.cwd / module).write_text("where = 'worktree'")
    assert output(shell, f"python -c '{SHOW}'; tool").split() == ["worktree"] * 2
    assert str(code) not in output(shell, "python -c 'import sys; print(sys.path)'")
    assert ran_nothing(shell)


def test_an_environment_is_found_under_the_users_name_for_it(repo):
    repo.commit(FILES | {".gitignore": "env/\n"})
    environment(repo.path / "env", {})
    shell = ready(repo)
    (shell.root / "src/shop.py").write_text("where = 'worktree'")
    said = output(shell, f"env/bin/python -c '{SHOW}'; . env/bin/activate && tool; git status --short")
    assert said.split() == ["worktree", "worktree", "M", "src/shop.py"]
    shutil.rmtree(shell.root / "env")
    assert prepare(shell).failure == "" and output(shell, "env/bin/tool") == "worktree"


def test_a_dependency_that_an_agent_adds_goes_into_the_worktree_only(repo, tmp_path, monkeypatch):
    repo.commit(FILES)
    environment(repo.path / ".venv", {})
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheel(tmp_path / "wheels", "right").parent))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    shell = ready(repo)
    Repo(shell.root).write({"requirements.txt": "right==1.0  # new\r\n"})
    assert prepare(shell).failure == ""
    output(shell, "python -c 'import left, right'")
    assert not list(repo.path.glob(".venv/**/right*"))
    Repo(shell.root).write({"pyproject.toml": PROJECT.format('"absent"')})
    assert "absent" in prepare(shell).failure


@pytest.mark.parametrize("tool", ["uv", "poetry"])
def test_a_locked_project_runs_offline_and_gains_a_dependency(repo, tmp_path, monkeypatch, tool):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{Path(sys.executable).parent}")
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    monkeypatch.setenv("UV_OFFLINE", "1")
    left, right = (f'"{name} @ {wheel(tmp_path / "wheels", name).as_uri()}"' for name in ("left", "right"))
    ending = "[tool.poetry]\npackage-mode = false\n" if tool == "poetry" else ""
    repo.write(FILES | {"pyproject.toml": PROJECT.format(left) + ending})
    environment(repo.path / ".venv", {})
    subprocess.run([tool, "lock"], cwd=repo.path, check=True, capture_output=True)
    repo.git("add", ".")
    repo.git("commit", "-qm", "Lock")
    shell = ready(repo)
    assert output(shell, f"{tool} run tool").endswith("user")
    Repo(shell.root).write({"pyproject.toml": PROJECT.format(f"{left}, {right}") + ending})
    assert prepare(shell).failure == ""
    assert output(shell, "python -c 'import right'; git status --short") == "M pyproject.toml"


def test_a_tool_that_the_user_never_installed_is_noted_and_blocks_nothing(repo, monkeypatch):
    repo.commit(FILES | {"requirements-dev.txt": "absent\n"})
    environment(repo.path / ".venv", {})
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    result = prepare(open_shell(repo, {"network": False}, kind=None))
    assert not result.failure
    assert "absent" in result.notes[0]


def test_requirements_are_read_as_people_write_them(tmp_path):
    text = "\ufeff-r base.in\r\nMy_Lib==1.0 \\\r\n  --hash=sha256:00\r\n"
    text += "old; python_version < '3'\r\n-e .\r\n# note\r\n"
    Repo(tmp_path).write({"requirements.txt": text, "base.in": "late>=2  # why\n-r requirements.txt\n"})
    lines = read_needs(tmp_path).lists["requirements.txt"]
    assert set(lacking(lines, {"my-lib": "1.0", "late": "1.9"}, "3.11.7")) == {"late>=2"}


def test_a_package_further_down_gets_its_own_environment_and_is_on_the_path(repo):
    repo.commit({f"backend/{name}": text for name, text in FILES.items()})
    environment(repo.path / "backend/.venv", {})
    shell = ready(repo)
    (shell.root / "backend/src/shop.py").write_text("where = 'worktree'")
    assert output(shell, "cd backend && tool") == "worktree"


def test_packages_that_share_the_users_environment_share_the_worktrees(repo):
    repo.commit({name.replace("src/", "parts/a/"): text for name, text in FILES.items()})
    repo.commit({"parts/a/pyproject.toml": PROJECT.format("")})
    environment(repo.path / ".venv", {"a.pth": f"{repo.path}/parts/a\n"})
    shell = ready(repo)
    (shell.root / "parts/a/shop.py").write_text("where = 'worktree'")
    assert output(shell, "tool") == "worktree"
    assert not (shell.root / "parts/a/.venv").exists()
