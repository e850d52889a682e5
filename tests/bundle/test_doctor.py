import pytest

from seawall.cli.claude import local_settings, proof
from seawall.errors import SeawallError
from tests.bundle.claude import LOCAL, init

KEY = {"ANTHROPIC_API_KEY": "not-a-key"}


def marks(done):
    return {line[6:19].strip(): line[:5].strip() for line in done.stdout.split("\n\n")[0].splitlines()}


def test_doctor_proves_both_hooks_and_leaves_the_project_alone(repo):
    init(repo)
    before = repo.git("status", "--porcelain", "--ignored")
    done = repo.seawall("doctor", env=KEY)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [marks(done)[name] for name in ("Agents' hook", "Hook script", "Claude Code")] == ["ok"] * 3
    assert "ANTHROPIC_API_KEY" in done.stdout
    assert repo.git("status", "--porcelain", "--ignored") == before
    assert not (repo.path / ".git/seawall/audit.jsonl").exists()


def test_doctor_names_missing_credentials_bad_settings_and_stale_hooks(repo):
    init(repo)
    repo.write({LOCAL: repo.read(LOCAL).replace("launch.sh", "old.sh"), ".claude/seawall.json": "{"})
    done = repo.seawall("doctor")
    assert done.returncode == 2
    assert [marks(done)[name] for name in ("Billing", "Project", "Claude Code")] == ["FAIL", "FAIL", "note"]
    assert "out of date" in done.stdout


def test_the_proof_fails_when_the_hook_does_not_run(monkeypatch):
    monkeypatch.setattr(local_settings, "LAUNCHER", local_settings.LAUNCHER.with_name("gone.sh"))
    with pytest.raises(SeawallError, match="WENT THROUGH"):
        proof.prove_hook_script()
