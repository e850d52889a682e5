import json
import shutil

from tests.patterns.samples import PYTHON, TYPESCRIPT, three


def test_json_has_the_fixed_shape_outside_a_repository_too(repo):
    repo.write(three(PYTHON, "api/{}_cart.py") | three(TYPESCRIPT, "web/{}-user.ts"))
    shutil.rmtree(repo.path / ".git")
    languages = json.loads(repo.seawall("patterns", "--json").stdout)["languages"]
    python, script = languages["python"], languages["typescript"]
    assert (python["indent"], python["quotes"], python["semicolons"]) == ("4 spaces", "double", None)
    assert (script["indent"], script["quotes"], script["semicolons"]) == ("2 spaces", "single", False)
    assert [script["naming"][what] for what in ("files", "functions", "types")] == [
        "kebab-case",
        "camelCase",
        "PascalCase",
    ]
    assert python["examples"]["component"] is None
    assert python["examples"]["function"]["path"] == "api/first_cart.py"
    assert list(json.loads(repo.seawall("patterns", "web", "--json").stdout)["languages"]) == ["typescript"]


def test_the_report_says_what_is_unknown_and_what_is_configured(repo):
    repo.write(three(PYTHON, "{}.py") | {"ruff.toml": "indent-width = 2"})
    lines = [" ".join(line.split()) for line in repo.seawall("patterns").stdout.splitlines()]
    assert {"indent 2 spaces (from ruff.toml)", "quotes double", "line length unknown"} <= set(lines)
    assert "semicolons unknown" not in lines


def test_a_project_with_no_code_says_so(repo):
    done = repo.seawall("patterns")
    assert (done.returncode, "no source files" in done.stdout) == (0, True)


def test_write_renders_the_agents_and_keeps_the_json_clean(repo):
    repo.write(three(PYTHON, "{}.py"))
    assert "python" in json.loads(repo.seawall("patterns", "--write", "--json").stdout)["languages"]
    assert "indent: 4 spaces" in repo.read(".claude/agents/seawall-executor.md")
    repo.seawall("approach", "ui-first")
    assert "## Approach: ui-first" in repo.read(".claude/agents/seawall-executor.md")
