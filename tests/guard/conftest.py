import pytest

from seawall.guard.decide import decide
from seawall.guard.roles import make_policy
from seawall.settings import load_settings

PROJECT = {
    ".gitignore": ".env\n",
    ".env.example": "KEY=\n",
    ".planning/STATE.md": "state\n",
    "package.json": "{}\n",
    "src/app.py": "x = 1\n",
    "src/other.py": "y = 1\n",
    "src/build/steps.py": "z = 1\n",
    "lib/old.py": "old = 1\n",
    "tests/test_app.py": "def test_app():\n    assert 1 + 1 == 2\n",
}


class Guarded:
    """A policy over a real repository, with short ways to ask it."""

    def __init__(self, repo, role, files, settings, given):
        self.repo, self.scratch = repo, repo.path.parent / "scratch"
        self.log = repo.path / ".git/seawall/audit.jsonl"
        self.scratch.mkdir(exist_ok=True)
        defaults = {"agent": f"{role}-1", "plan": "05-01", "root": repo.path, "prefix": "", "deletes": ()}
        self.policy = make_policy(
            role=role,
            files=files,
            settings=load_settings(repo.path) | settings,
            scratch=self.scratch,
            **(defaults | {"audit_log": self.log} | given),
        )

    def call(self, tool, **tool_input):
        return decide(self.policy, tool, tool_input, self.policy.folder)

    def write(self, path, content="x\n"):
        return self.call("Write", file_path=str(path), content=content)

    def bash(self, command):
        return self.call("Bash", command=command)


@pytest.fixture
def guarded(repo):
    repo.commit(PROJECT)
    repo.write({".env": "KEY=value\n"})

    def make(role="executor", files=("src/app.py", "docs/", "app/[id]/page.tsx"), settings=None, **given):
        return Guarded(repo, role, files, settings or {}, given)

    return make


@pytest.fixture
def guard(guarded):
    return guarded()
