"""Every test gets a throw-away home, so that none can see this machine's settings or credentials."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.repo import Repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED_PLANS = Path(__file__).parents[2] / "shared" / "plans"
RUSTUP_HOME = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")  # its programs look in the home


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE", "XDG_", "GSD_", "SEAWALL_")) or name in (
            "EDITOR",
            "VISUAL",
        ):
            monkeypatch.delenv(name)
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder / ".claude"))
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    # Nothing listens here, so a test that forgets the scripted model reaches no other host.
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or every start compiles the package again
    return folder


@pytest.fixture
def repo(tmp_path):
    """A git repository with one commit, at a path with a space and an accent."""
    return Repo.create(tmp_path / "my café")


@pytest.fixture
def real_plans():
    if not SHARED_PLANS.is_dir():
        pytest.skip("the corpus of real plans is not beside this checkout")
    return SHARED_PLANS
