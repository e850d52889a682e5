import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from seawall import settings
from seawall.errors import SeawallError
from seawall.settings import PLANNING_CONFIG, SETTINGS_FILE, is_set, load_settings, save_settings


@pytest.mark.parametrize(
    ("text", "approach"), [("", "balanced"), ('\ufeff{\r\n"approach ": " UI-First"}', "ui-first")]
)
def test_files_as_people_save_them(repo, text, approach):
    repo.write({SETTINGS_FILE: text})
    assert load_settings(repo.path)["approach"] == approach


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"review" true}', "line 2: this is not valid JSON"),
        ('{"concurency": 2}', "Did you mean `concurrency`"),
        ('{"test_command": "x"}', "`test_command`, inside `checkpoint`"),
        ('{"recovery": {"max_attempts": -1}}', "`recovery.max_attempts` can't be used"),
        ('{"review": true, "review": false}', "given twice"),
        ('{"budget": {"run_usd": NaN}}', "not a number"),
        ('{"rules": {"file_naming": {"*": "("}}}', "not a regular expression"),
        ("[]", "JSON object"),
    ],
)
def test_a_mistake_is_named(repo, text, message):
    repo.write({SETTINGS_FILE: text})
    with pytest.raises(SeawallError, match=f"seawall.json.*{message}"):
        load_settings(repo.path)


def test_gsd_and_arios_keys_count_under_our_own(repo):
    config = {
        "mode": "yolo",
        "approach": "ui-first",
        "commit_docs": False,
        "parallelization": {"enabled": False, "max_concurrent_agents": 3},
        "model_profile": "quality",
        "git": {"branching_strategy": "phase", "phase_branch_template": "p/{phase}"},
        "workflow": {"verifier": False, "auto_advance": True, "test_gate_timeout": 90, "test_command": None},
        "recovery": {"maxAttempts": 0},
        "checkpoint": {"startCommand": "npm start"},
    }
    repo.write({PLANNING_CONFIG: config, SETTINGS_FILE: {"approach": "ground-up"}})
    expected = {
        "approach": "ground-up",
        "commit_docs": False,
        "concurrency": 1,
        "models.executor": "opus",
        "branch": "p/{phase}",
        "integration_review": False,
        "auto": True,
        "checkpoint.check_seconds": 90,
        "checkpoint.test_command": None,
        "recovery.max_attempts": 0,
        "checkpoint.start_command": "npm start",
    }
    assert expected.items() <= load_settings(repo.path).items()
    assert is_set(repo.path, "auto") and not is_set(repo.path, "review")


def test_a_workstreams_config_wins_over_the_projects_key_by_key(repo):
    stream = ".planning/workstreams/web"
    project = {"parallelization": False, "workflow": {"verifier": False, "test_command": "all"}}
    own = {"parallelization": True, "workflow": {"test_command": "web"}}
    repo.write({PLANNING_CONFIG: project, f"{stream}/config.json": own})
    expected = {"concurrency": 4, "integration_review": False, "checkpoint.test_command": "web"}
    assert expected.items() <= load_settings(repo.path, repo.path / stream).items()
    repo.write({f"{stream}/config.json": {"commit_docs": 3}})
    with pytest.raises(SeawallError, match=r"web/config\.json: `commit_docs`"):
        load_settings(repo.path, repo.path / stream)


def test_saving_keeps_other_keys_and_refuses_a_bad_value(repo):
    repo.write({SETTINGS_FILE: {"budget": {"run_usd": 2.5}}})
    save_settings(repo.path, {"budget.run_tokens": 9})
    with pytest.raises(SeawallError, match="approach"):
        save_settings(repo.path, {"approach": "sideways"})
    assert json.loads(repo.read(SETTINGS_FILE)) == {"budget": {"run_usd": 2.5, "run_tokens": 9}}


@given(st.sampled_from([None, True, "", "strict", [], {}, 0.5]) | st.integers(-2, 70))
def test_the_quick_check_accepts_only_what_the_schema_does(value):
    for _, rule in settings._rules(settings._schema()):
        assert not settings._plainly_valid(value, rule) or Draft202012Validator(rule).is_valid(value)
