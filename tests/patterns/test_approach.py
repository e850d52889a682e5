import json
import subprocess
import sys
from datetime import datetime

import pytest

from seawall.patterns.approach import approach_rank, approach_text
from seawall.patterns.stack import project_kind
from seawall.settings import load_settings

SETTINGS = ".claude/seawall.json"


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"pyproject.toml": '[project]\ndependencies = ["FastAPI[all]>=0.1"]'}, "api"),
        ({"requirements.txt": "\ufeffflask==3.0\r\n"}, "api"),
        ({"package.json": {"dependencies": {"express": "5"}}}, "api"),
        ({"go.mod": "require (\n\tgithub.com/gin-gonic/gin v1.9.0\n)"}, "api"),
        ({"Cargo.toml": '[dependencies]\naxum = "0.7"'}, "api"),
        ({"package.json": {"dependencies": {"next": "15"}}}, "full-stack"),
        (
            {"apps/web/package.json": {"dependencies": {"vue": "3"}}, "api/requirements.txt": "django"},
            "full-stack",
        ),
        ({"package.json": {"dependencies": {"react": "19"}}}, "other"),
        ({"package.json": {"name": "express", "keywords": ["next"], "description": "a koa tool"}}, "other"),
        ({"examples/a/package.json": {"dependencies": {"next": "15"}}}, "other"),
        ({}, "other"),
    ],
)
def test_the_kind_of_project_is_detected(repo, files, kind):
    repo.write(files)
    assert project_kind(repo.path) == kind


def test_ground_up_goes_by_the_kind_of_project(repo):
    assert "the foundation, then the core" in approach_text("ground-up", repo.path, "planner")
    repo.write({"requirements.txt": "flask"})
    assert "models, then logic, then routes, then tests" in approach_text("ground-up", repo.path, "planner")
    repo.write({"web/package.json": {"dependencies": {"react": "19"}}})
    assert "the schema, then the API" in approach_text("ground-up", repo.path, "planner")


@pytest.mark.parametrize("role", ["executor", "validator"])
def test_stub_data_is_right_only_under_ui_first(tmp_path, role):
    assert "is right" in approach_text("ui-first", tmp_path, role)
    assert "is a fault" not in approach_text("ui-first", tmp_path, role)
    assert "is a fault" in approach_text("balanced", tmp_path, role)
    assert "is a fault" in approach_text("ground-up", tmp_path, role)


def test_the_approach_breaks_ties_among_plans():
    plans = {
        "routes": ["app/api/users/route.ts", "tests/route.test.ts"],
        "screen": ["src/components/UserList.tsx", "package.json"],
        "tests": ["tests/models/test_user.py"],
        "model": ["src/userModel.ts", "prisma/schema.prisma"],
        "logic": ["src/services/billing.ts"],
    }

    def order(approach):
        return sorted(plans, key=lambda name: approach_rank(approach, plans[name]))

    assert order("ground-up") == ["model", "logic", "routes", "screen", "tests"]
    assert order("ui-first") == ["screen", "routes", "logic", "model", "tests"]
    assert order("balanced") == list(plans)


def test_showing_explains_all_three_and_writes_nothing(repo):
    shown = repo.seawall("approach").stdout
    assert "Approach: balanced (the default)" in shown
    assert all(name in shown for name in ("  ground-up", "* balanced", "  ui-first"))
    assert not (repo.path / ".claude").exists()


@pytest.mark.parametrize("words", [["UI-First"], ["ui", "first"], [" ui_first "]])
def test_a_choice_is_stored_in_the_project_with_its_time(repo, home, words):
    repo.write({SETTINGS: {"concurrency": 2}, "src/a.py": ""})
    done = repo.seawall("approach", *words, cwd="src")
    stored = json.loads(repo.read(SETTINGS))
    assert (done.returncode, stored["approach"], stored["concurrency"]) == (0, "ui-first", 2)
    assert datetime.fromisoformat(stored["approach_set_at"]).tzinfo
    assert "already has plans" not in done.stdout
    assert not (home / ".claude").exists()


def test_an_unknown_name_is_refused_with_the_choices(repo):
    done = repo.seawall("approach", "sideways")
    assert done.returncode == 2
    assert "ground-up, balanced or ui-first" in done.stderr
    assert not (repo.path / SETTINGS).exists()


def test_a_choice_is_never_stored_globally(repo, home):
    assert repo.seawall("approach", "ui-first", cwd=home).returncode == 2
    assert not (home / ".claude").exists()


def test_a_value_left_by_arios_is_honoured_and_a_change_says_what_it_affects(repo):
    repo.write(
        {".planning/config.json": {"approach": "ground-up"}, ".planning/phases/01-a/01-01-PLAN.md": ""}
    )
    assert repo.seawall("approach").stdout.startswith("Approach: ground-up\n")
    changed = repo.seawall("approach", "ui-first").stdout
    assert "(it was ground-up)" in changed
    assert "the change affects" in changed
    assert json.loads(repo.read(".planning/config.json")) == {"approach": "ground-up"}


def test_setting_the_approach_loads_no_parser(repo):
    argv = [sys.executable, "-X", "importtime", "-m", "seawall", "approach", "ground-up"]
    loaded = subprocess.run(argv, cwd=repo.path, capture_output=True, text=True, check=True).stderr
    assert "seawall.patterns.approach" in loaded
    assert "ast_grep_py" not in loaded
    assert "claude_agent_sdk" not in loaded


def test_setting_an_approach_replaces_one_that_cannot_be_used(repo):
    repo.write({SETTINGS: {"approach": "sideways", "concurrency": 2}})
    assert repo.seawall("approach", "ui-first").returncode == 0
    assert [load_settings(repo.path)[key] for key in ("approach", "concurrency")] == ["ui-first", 2]
