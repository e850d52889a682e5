import shutil

import frontmatter
import pytest

from seawall.crew import definitions
from seawall.crew.definitions import (
    ROLES,
    definition_path,
    remove_definitions,
    rewrite_approach,
    system_prompt,
    write_definitions,
)
from seawall.errors import SeawallError
from tests.patterns.samples import COMPONENT, GO, JAVASCRIPT, PYTHON, RUST, TYPESCRIPT, three

BALANCED, UI_FIRST = {"approach": "balanced"}, {"approach": "ui-first"}


@pytest.fixture
def executor(repo):
    """The executor's definition, rendered into a Python project."""
    repo.write(three(PYTHON, "{}.py"))
    write_definitions(repo.path, BALANCED)
    return definition_path(repo.path, "executor")


@pytest.mark.parametrize("role", ROLES)
def test_a_rendered_definition_is_a_subagent_and_gives_the_same_prompt_as_none(repo, role):
    repo.write(three(PYTHON, "{}.py"))
    in_memory = system_prompt(role, repo.path, BALANCED)
    assert not (repo.path / ".claude").exists()
    write_definitions(repo.path, BALANCED)
    rendered = frontmatter.load(definition_path(repo.path, role))
    assert rendered["name"] == f"seawall-{role}"
    assert "indent: 4 spaces" in rendered.content
    assert system_prompt(role, repo.path, BALANCED) == in_memory
    assert "indent: 4 spaces" in in_memory
    assert "seawall:begin" not in in_memory
    assert "description:" not in in_memory


def test_writing_twice_touches_nothing(repo, executor):
    before = executor.stat().st_ino
    write_definitions(repo.path, BALANCED)
    assert executor.stat().st_ino == before


def test_the_users_edits_survive_and_reach_the_agent(repo, executor):
    text = executor.read_text().replace("<!-- seawall:begin", "Use \\1 British spelling.\n<!-- seawall:begin")
    executor.write_bytes((text + "Never log names.\n").replace("\n", "\r\n").encode())
    write_definitions(repo.path, UI_FIRST)
    write_definitions(repo.path, UI_FIRST)
    assert executor.read_bytes().endswith(b"-->\r\nNever log names.\r\n")
    assert "Approach: balanced" not in executor.read_text()
    prompt = system_prompt("executor", repo.path, UI_FIRST)
    assert prompt.index("\\1 British") < prompt.index("Approach: ui-first") < prompt.index("Never log names")


def test_stale_guidance_is_refreshed_in_memory_only(repo, executor):
    on_disk = executor.read_text()
    repo.write(three(GO, "{}.go"))
    prompt = system_prompt("executor", repo.path, UI_FIRST)
    assert "go: indent: tabs" in prompt
    assert "Approach: balanced" not in prompt
    assert executor.read_text() == on_disk


def test_an_upgrade_reaches_only_unedited_definitions(repo, executor, tmp_path, monkeypatch):
    executor.write_text(executor.read_text() + "Mine.\n")
    for file in shutil.copytree(definitions.BUNDLE / "agents", tmp_path / "agents").iterdir():
        file.write_text(file.read_text() + "A newer sentence.\n")
    monkeypatch.setattr(definitions, "BUNDLE", tmp_path)
    write_definitions(repo.path, BALANCED)
    assert "A newer sentence." in definition_path(repo.path, "planner").read_text()
    assert "A newer sentence." not in executor.read_text()


def test_removal_keeps_what_the_user_edited_or_wrote(repo, executor):
    executor.write_text(executor.read_text() + "Mine.\n")
    definition_path(repo.path, "planner").write_text("My own planner.\n")
    write_definitions(repo.path, BALANCED)
    assert len(remove_definitions(repo.path)) == 3
    assert sorted(file.stem for file in executor.parent.iterdir()) == ["seawall-executor", "seawall-planner"]
    assert system_prompt("planner", repo.path, BALANCED).startswith("My own planner.\n\n## This codebase")


def test_a_block_with_no_end_is_refused_and_nothing_is_rewritten(repo, executor):
    executor.write_text(broken := executor.read_text().replace("<!-- seawall:end -->", "Mine."))
    with pytest.raises(SeawallError, match=r"seawall-executor.md, line \d+"):
        write_definitions(repo.path, UI_FIRST)
    assert executor.read_text() == broken


def test_changing_only_the_approach_gives_what_a_full_rendering_would(repo, executor):
    rewrite_approach(repo.path, "ui-first")
    quick = {file: file.read_text() for file in executor.parent.iterdir()}
    assert {file: file.read_text() for file in write_definitions(repo.path, UI_FIRST)} == quick


def test_an_example_that_quotes_a_mark_does_not_break_the_block(repo):
    repo.write({"a.py": 'def mark():\n    return """\n    <!-- seawall:end -->\n    """\n'})
    write_definitions(repo.path, BALANCED)
    assert len(remove_definitions(repo.path)) == len(ROLES)


def test_the_block_stays_under_3_kb_in_a_project_of_many_languages(repo):
    for text, suffix in (
        (PYTHON, "py"),
        (TYPESCRIPT, "ts"),
        (COMPONENT, "tsx"),
        (JAVASCRIPT, "js"),
        (GO, "go"),
    ):
        repo.write(three(text, f"{'é' * 60}/{{}}.{suffix}") | three(RUST, "{}.rs"))
    for file in write_definitions(repo.path, UI_FIRST):
        text = file.read_text()
        assert len(text[text.index("<!-- seawall:begin") :].encode()) < 3000
        assert all(
            f"- {language}: " in text for language in ("python", "typescript", "javascript", "go", "rust")
        )
