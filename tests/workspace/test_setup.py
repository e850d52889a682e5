import pytest

from seawall.workspace.setup import KEPT
from tests.repo import Repo
from tests.workspace.shells import open_shell, output, prepare, ran_nothing, ready


@pytest.mark.parametrize(
    "files",
    [
        {"go.mod": "module x\n", "Cargo.toml": ""},
        {"package.json": {"scripts": {"test": "node --test"}}},
        {"pyproject.toml": "[tool.ruff]\n", "requirements.txt": "# nothing yet\n"},
        {
            "package.json": "{broken",
            "pyproject.toml": "[broken",
            "examples/a/package.json": {"dependencies": {"a": "1"}},
        },
    ],
)
def test_a_project_with_nothing_to_install_runs_nothing(repo, files):
    repo.commit(files)
    assert ran_nothing(open_shell(repo, kind=None))


@pytest.mark.parametrize("name", ["go.sum", "pubspec.yaml"])
def test_setup_command_runs_once_and_again_when_dependencies_change_or_its_output_is_gone(repo, name):
    repo.commit({".gitignore": "made/\n", name: "one\n"})
    shell = ready(repo, {"setup_command": f"mkdir -p made && cat {name} > made/sum"})
    assert ran_nothing(shell)
    Repo(shell.root).write({name: "two\n"})
    prepare(shell)
    assert output(shell, "cat made/sum") == "two"
    Repo(shell.root).git("clean", "-ffdxq", *(f"--exclude={name}" for name in KEPT))
    prepare(shell)
    assert output(shell, "cat made/sum") == "two"


def test_an_empty_setup_command_installs_nothing(repo):
    repo.commit({"requirements.txt": "absent-package\n"})
    assert ran_nothing(open_shell(repo, {"setup_command": ""}, kind=None))


def test_a_failure_says_why_and_is_tried_again(repo):
    shell = open_shell(repo, {"setup_command": "cat needed"}, kind=None)
    failure = prepare(shell).failure
    assert (
        "`cat needed` exited with 1" in failure and "No such file" in failure and "setup_command" in failure
    )
    (shell.root / "needed").touch()
    assert not prepare(shell).failure


def test_set_up_undoes_its_own_changes_but_not_the_agents(repo):
    repo.commit({"clean": "1", "edited": "1", "deleted": "1", "web/page": ""})
    command = "echo 2 | tee clean edited yarn.lock web/uv.lock; rm deleted"
    shell = open_shell(repo, {"setup_command": command}, kind=None)
    Repo(shell.root).write({"edited": "agent", "new": "agent"})
    assert not prepare(shell).failure
    assert output(shell, "git status --short; cat edited").split() == ["M", "edited", "??", "new", "agent"]


def test_listed_ignored_files_are_copied_and_an_unlisted_env_is_pointed_out_once(repo):
    repo.commit(
        {
            ".gitignore": ".env*\ndata/\n.venv/\n",
            ".worktreeinclude": "\ufeff.env.test\r\ndata/\r\n.venv\r\nnotes\r\n",
        }
    )
    repo.write(
        {".env": "A=1", ".env.test": "A=2", "data/a b.csv": "x", ".venv/x": "", "notes": "not ignored"}
    )
    shell = open_shell(repo, kind=None)
    first = prepare(shell)
    assert first.copied == (".env.test", "data/a b.csv")
    assert [note.split()[0] for note in first.notes] == [".env"]
    assert output(shell, "cat .env.test; rm -r data") == "A=2"
    repo.write({".env.test": "A=33"})
    second = prepare(shell)
    assert (second.notes, second.copied) == ((), first.copied)
    assert output(shell, "cat .env.test data/*") == "A=33x"


def test_an_included_file_is_not_written_through_a_link(repo, tmp_path):
    repo.commit({".gitignore": "*.db\n", ".worktreeinclude": "*.db\n"})
    repo.write({"data/a.db": "x", "b.db": "x"})
    shell = open_shell(repo, kind=None)
    (shell.root / "data").symlink_to(tmp_path)
    (shell.root / "b.db").symlink_to(tmp_path / "b.db")
    assert prepare(shell).copied == ("b.db",)
    assert not list(tmp_path.glob("*.db"))


def test_submodules_come_from_the_users_copy_at_the_recorded_commit_or_are_noted(repo, tmp_path):
    library, inner = Repo.create(tmp_path / "library"), Repo.create(tmp_path / "inner")
    local = ("-c", "protocol.file.allow=always", "submodule")
    for outer, source, name in ((library, inner, "inner"), (repo, library, "lib/one"), (repo, inner, "two")):
        outer.git(*local, "add", str(source.path), name)
        outer.git("commit", "-qm", "Add a submodule")
    repo.git(*local, "update", "--init", "--recursive")
    repo.git("submodule", "deinit", "two")
    repo.write({"lib/one/README.md": "The user's edit"})
    shell = open_shell(repo, kind=None)
    (note,) = prepare(shell).notes
    assert "submodule two" in note
    assert (
        output(shell, "git status --short; cat lib/one/README.md lib/one/inner/README.md")
        == "A project.\nA project."
    )
    assert Repo(repo.path / "lib/one").git("status", "--short") == "M README.md"
