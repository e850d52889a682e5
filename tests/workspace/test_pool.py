"""Whatever an agent leaves in a worktree, its work is saved and the worktree can be used again."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from seawall.workspace.pool import Pool
from seawall.workspace.project import find_project, spellings
from tests.guard.keys import GITHUB
from tests.repo import Repo
from tests.runs.outside import lend

HOLDER = "01-work/01-01"


def lend_again(repo):
    """As the next run would, after a kill. Returns the worktree's folder, and what was saved."""
    pool = Pool(find_project(repo.path))
    folder = pool.prepare(pool.take(), repo.git("rev-parse", "HEAD"), HOLDER).folder
    return folder, repo.git("show", "--format=", "--name-status", "--no-renames", pool.unfinished(HOLDER))


def test_files_that_became_folders_links_or_pipes_are_saved_and_brought_back(repo, tmp_path):
    repo.commit(dict.fromkeys(["tool", "piped", "lib/a.py", "docs/a.md"], "old\n"))
    Repo(tmp_path).write({"outside/a.md": "not the project's\n"})
    steps = f"""rm -r tool piped lib docs; mkdir tool; echo new > tool/main.py; echo new > lib
        mkfifo piped; ln -s '{tmp_path}/outside' docs"""
    subprocess.run(["sh", "-ec", steps], cwd=lend(repo, HOLDER).folder, check=True)
    folder, saved = lend_again(repo)

    added = {line[2:] for line in saved.splitlines() if line[0] != "D"}
    assert added == {"docs", "lib", "tool/main.py"}
    assert (folder / "tool/main.py").read_text() == (folder / "lib").read_text() == "new\n"
    assert (folder / "docs").is_symlink() and (tmp_path / "outside/a.md").exists()


def test_ignored_files_are_saved_if_they_are_declared_or_look_like_no_tools(repo):
    repo.commit({".gitignore": "bin/\nnotes/\nvendor/\n.coverage\n"})
    made = ["bin/compiled", ".coverage", *(f"vendor/gems/{number}.rb" for number in range(201))]
    slot = lend(repo, HOLDER, ["bin/tool.sh", "notes/"])
    Repo(slot.folder).write(dict.fromkeys([*made, "bin/tool.sh", "notes/deep/why.md"], "text\n"))
    assert lend_again(repo)[1] == "A\tbin/tool.sh\nA\tnotes/deep/why.md"


def test_a_saved_file_loses_its_key_and_nothing_else(repo):
    key, harmless = GITHUB, "DB=postgres://app:dev@localhost/app\n"
    script = lend(repo, HOLDER).folder / "run.sh"
    script.write_text(f"{harmless}KEY={key}\n")
    script.chmod(0o755)
    lend_again(repo)
    assert harmless in script.read_text() and key not in script.read_text() and os.access(script, os.X_OK)


def test_what_a_test_left_read_only_or_unreadable_does_not_stop_later_runs(repo):
    as_user = ["unshare", "--map-user=1000"] if os.getuid() == 0 else []  # permissions do not bind root
    if subprocess.run(["sh", "-c", " ".join([*as_user, "true"])]).returncode:
        pytest.skip("this machine gives root no way to be an ordinary user")
    steps = "mkdir fixed; echo one > fixed/a.txt; echo two > b.txt; chmod 500 fixed; chmod 0 b.txt"
    subprocess.run(["sh", "-ec", steps], cwd=lend(repo, HOLDER).folder, check=True)
    code = "from tests.workspace.test_pool import *; print(lend_again(Repo(Path(sys.argv[1])))[1])"
    command = [*as_user, sys.executable, "-c", code, repo.path]
    ended = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert ended.stdout == "A\tb.txt\nA\tfixed/a.txt\n", ended.stderr


def test_a_worktree_is_whole_though_the_users_checkout_is_sparse(repo):
    repo.commit({"app/a.py": "", "tests/test_a.py": ""})
    repo.git("sparse-checkout", "set", "--sparse-index", "app")
    assert (lend(repo).folder / "tests/test_a.py").exists()
    assert not (repo.path / "tests").exists()


def test_the_project_is_known_from_the_home_folder_and_through_a_link(home, tmp_path):
    (project := home.resolve() / "code/shop").mkdir(parents=True)
    (tmp_path / "link").symlink_to(project.parent)
    text = f"python3 {tmp_path}/link/shop/a.py && cat {tmp_path}/link/other/b.py /etc/hosts"
    assert set(spellings(project, text)) == {str(project), "~/code/shop", f"{tmp_path}/link/shop"}
