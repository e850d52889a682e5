import os
import subprocess
import sys
import uuid

import pytest

from seawall.workspace.process import RUN_TAG
from seawall.workspace.strays import end_strays


@pytest.fixture
def start():
    started = []

    def start(tag, *argv, cwd=None):
        one = subprocess.Popen(
            argv, cwd=cwd, env=os.environ | {RUN_TAG: tag}, stdout=subprocess.PIPE, start_new_session=True
        )
        started.append(one)
        assert one.stdout.readline()
        return one

    yield start
    for one in started:
        with one:
            one.kill()


def test_only_processes_of_that_run_are_ended(start):
    tag = uuid.uuid4().hex
    stray = start(tag, "sh", "-c", "trap '' TERM; echo up; exec sleep 600")
    other = start(tag + "x", "sh", "-c", "echo up; exec sleep 600")
    assert end_strays(tag) == 1
    assert stray.wait() == -9
    assert other.poll() is None


def test_the_caller_and_its_parents_are_spared(start):
    tag = uuid.uuid4().hex
    code = f"from seawall.workspace.strays import end_strays; print(end_strays('{tag}'))"
    assert (
        start(tag, "sh", "-c", f'echo up; {sys.executable} -c "{code}"; echo alive').stdout.read()
        == b"0\nalive\n"
    )


def test_git_and_what_it_waits_for_may_finish(start, repo):
    tag = uuid.uuid4().hex
    stray = start(tag, "sh", "-c", "echo up; exec sleep 600")
    # Git can only finish once the other stray has been ended.
    slow = (
        f"alias.slow=!echo up; while ps -o stat= -p {stray.pid} | grep -qv Z; do sleep 0.02; done; touch done"
    )
    git = start(tag, "git", "-c", slow, "slow", cwd=repo.path)
    end_strays(tag, patience=200)
    assert git.wait() == 0
    assert (repo.path / "done").exists()


def test_git_that_hangs_is_ended_too(start, repo):
    tag = uuid.uuid4().hex
    git = start(tag, "git", "-c", "alias.hang=!echo up; sleep 600", "hang", cwd=repo.path)
    assert end_strays(tag, patience=0) >= 2
    assert git.wait() != 0
    assert git.stdout.read() == b""  # nothing holds its output any more
