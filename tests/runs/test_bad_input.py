"""Bad input gets one clear message and exit code 2, before anything is spent or changed."""

import shutil

import pytest

from tests.phases import FOLDER, plan, run, set_up
from tests.repo import Repo

ONE, TWO = f"{FOLDER}/01-01-PLAN.md", f"{FOLDER}/01-02-PLAN.md"


def no_commit(repo):
    shutil.rmtree(repo.path / ".git")
    repo.git("init")


def no_identity(repo):
    repo.git("config", "--global", "--remove-section", "user")
    repo.git("config", "user.useConfigOnly", "true")


def nested_repository(repo):
    Repo.create(repo.path / "vendor/lib")
    repo.write({ONE: plan("vendor/lib/a.py")})


def submodule(repo):
    repo.write(
        {".gitmodules": '[submodule "x"]\npath = vendor/lib\n', ONE: plan("a.py", files=["vendor/lib"])}
    )


def broken_signing(repo):
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "false")


def cycle(repo):
    repo.write({ONE: plan("a.py", needs=["01-02"]), TWO: plan("b.py", needs=["01-01"])})


CASES = {
    "no such phase": (lambda repo: (repo.path / FOLDER).rename(repo.path / ".planning/phases/02-x"), "02"),
    "no plans": (lambda repo: (repo.path / ONE).unlink(), "PLAN.md"),
    "a cycle": (cycle, "01-02"),
    "invalid settings": (
        lambda repo: repo.write({".claude/seawall.json": {"concurrency": 0}}),
        "concurrency",
    ),
    "not a repository": (lambda repo: shutil.rmtree(repo.path / ".git"), "git init"),
    "no commit": (no_commit, "no commit yet"),
    "no identity": (no_identity, "user.name"),
    "nested repository": (nested_repository, "another repository"),
    "submodule": (submodule, "another repository"),
    "LFS not set up": (
        lambda repo: repo.commit({"art/.gitattributes": "*.png filter=lfs\n"}),
        "git lfs install",
    ),
    "signing fails": (broken_signing, "commit.gpgsign"),
    "bisecting": (lambda repo: repo.git("bisect", "start"), "bisect is under way"),
    "on our branch": (lambda repo: repo.git("switch", "-c", "seawall/01-work"), "Switch back"),
}


def everything(repo, home):
    files = (file for folder in (repo.path, home / ".cache") for file in folder.rglob("*"))
    return {file: file.is_file() and file.read_bytes() for file in files}


@pytest.mark.parametrize("case", CASES)
def test_it_is_refused_and_nothing_changes(repo, home, case):
    spoil, words = CASES[case]
    set_up(repo, {"01-01": plan("a.py")})
    spoil(repo)
    before, ended = everything(repo, home), run(repo, {})

    assert (ended.returncode, ended.requests, ended.stdout) == (2, [], ""), ended.said
    assert words in ended.stderr and len(ended.stderr.splitlines()) <= 3
    assert everything(repo, home) == before


def test_with_no_credentials_it_says_how_to_log_in(repo):
    set_up(repo, {"01-01": plan("a.py")})
    ended = repo.seawall("run", "1")
    assert ended.returncode == 2 and "auth login" in ended.stderr
    assert not (repo.path / ".git/seawall").exists()
