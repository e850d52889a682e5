import shutil
import subprocess

import pytest

from tests.repo import Repo
from tests.workspace.shells import open_shell, output, prepare, ran_nothing, ready

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")

IGNORE = {".gitignore": "node_modules/\ngenerated\n"}


def library(folder, name):
    return {
        f"{folder}/package.json": {"name": name, "version": "1.0.0"},
        f"{folder}/index.js": f"module.exports = '{name}'",
    }


def required(shell, name):
    return output(shell, f"node -p \"require('{name}')\"")


def test_node_modules_is_copied_and_emptying_it_leaves_the_users_whole(repo):
    repo.commit(IGNORE | {"package.json": {"dependencies": {"left": "1"}}} | library("own", "own"))
    repo.write(library("node_modules/left", "left"))
    (repo.path / "node_modules/own").symlink_to(repo.path / "own")
    shell = ready(repo)
    Repo(shell.root).write({"own/index.js": "module.exports = 'changed'"})
    assert (required(shell, "left"), required(shell, "own")) == ("left", "changed")
    Repo(shell.root).write({"package.json": {"dependencies": {"left": "1"}, "scripts": {"test": "true"}}})
    assert ran_nothing(shell)
    output(shell, "echo broken > node_modules/left/index.js; rm -r node_modules")
    assert "left" in repo.read("node_modules/left/index.js")
    prepare(shell)
    assert required(shell, "left") == "left"


def test_turbo_is_given_a_cache_in_the_worktree_and_not_the_users(repo):
    shell = open_shell(repo)
    place = output(shell, 'mkdir -p "$TURBO_CACHE_DIR" && cd "$TURBO_CACHE_DIR" && pwd')
    assert place == f"{shell.root}/.turbo/cache"


def test_files_that_an_install_generates_are_made_after_a_copy(repo):
    repo.commit(
        IGNORE | {"package.json": {"scripts": {"postinstall": "echo made > generated", "prepare": "husky"}}}
    )
    repo.write(library("node_modules/left", "left"))
    assert output(ready(repo), "cat generated") == "made"


def test_a_scaffolded_project_is_installed_and_gets_no_lockfile(repo):
    repo.commit(IGNORE)
    shell = ready(repo)
    Repo(shell.root).write(
        {"web/package.json": {"dependencies": {"left": "file:left"}}} | library("web/left", "left")
    )
    assert not prepare(shell).notes
    assert output(shell, "cd web; node -p \"require('left')\"; ls").split() == [
        "left",
        "left",
        "node_modules",
        "package.json",
    ]


def test_a_dependency_that_cannot_be_had_is_a_failure(repo):
    repo.commit({"package.json": {"dependencies": {"left": "file:absent.tgz"}}})
    assert "absent.tgz" in prepare(open_shell(repo, {"network": False}, kind=None)).failure


@pytest.mark.parametrize("tool", ["npm", "pnpm", "yarn"])
def test_a_workspace_member_uses_the_worktrees_packages_and_gains_a_new_one(repo, tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    version = "workspace:*" if tool == "pnpm" else "1.0.0"
    app = {"name": "app", "version": "1.0.0", "dependencies": {"core": version}}
    repo.write(IGNORE | library("packages/core", "core") | library("extra", "extra"))
    repo.write(
        {"package.json": {"private": True, "workspaces": ["packages/*"]}, "packages/app/package.json": app}
    )
    repo.write({"pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n"} if tool == "pnpm" else {})
    subprocess.run([tool, "install", "--offline"], cwd=repo.path, check=True, capture_output=True)
    repo.git("add", ".")
    repo.commit({"packages/app/.planning/STATE.md": ""})
    shell = ready(repo, folder="packages/app")
    tree = Repo(shell.root)
    tree.write({"packages/core/index.js": "module.exports = 'changed'"})
    assert required(shell, "core") == "changed"
    app["dependencies"]["extra"] = "file:../../extra"
    tree.write({"packages/app/package.json": app})
    assert prepare(shell).failure == ""
    assert required(shell, "extra") == "extra"
    assert tree.git("status", "--short").split() == [
        "M",
        "packages/app/package.json",
        "M",
        "packages/core/index.js",
    ]
