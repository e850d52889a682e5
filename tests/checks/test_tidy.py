"""With the real tools, in the real sandbox. A test whose tool is not installed is skipped."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import pytest

from seawall.checks.tidy import tidy
from seawall.guard.diff import Change
from seawall.settings import load_settings
from seawall.workspace.project import find_project
from seawall.workspace.sandbox import probe_sandbox
from seawall.workspace.shell import Shell

RUFF = {"ruff.toml": "[lint]\nselect = ['F']\n"}
UGLY, NEAT = "x=[ 1,2 ]\n", "x = [1, 2]\n"
UGLY_JS, NEAT_JS = "export const a={b:1}\n", "export const a = { b: 1 };\n"


@pytest.fixture
def change(repo, tmp_path, monkeypatch):
    """Write files over what the project holds, as a task would, and tidy them with the tool that is named."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "scratch").mkdir()

    def run(tool, files, also=(), timeout=60):
        if tool and not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
        olds = {name: (repo.path / name).read_bytes() for name in files if (repo.path / name).exists()}
        repo.write(files)
        changes = [
            Change(name, "M" if name in olds else "A", olds.get(name, b""), files[name].encode())
            for name in files
        ]
        sandbox = probe_sandbox(find_project(repo.path), load_settings(repo.path))
        shell = Shell(sandbox, repo.path, repo.path, tmp_path / "scratch")
        return asyncio.run(tidy(shell, [*changes, *also], timeout))

    return run


def test_only_the_changed_files_are_formatted_whatever_their_names(repo, change):
    names = ["--config=x.py", "@a.py", "it's $(touch ran) é.py", "app/[id]/a.py"]
    repo.write(RUFF | {"untouched.py": UGLY})
    assert change("ruff", dict.fromkeys(names, UGLY)) == ""
    assert [repo.read(name) for name in names] == [NEAT] * 4
    assert repo.read("untouched.py") == UGLY
    assert {file.name for file in repo.path.iterdir()} == {
        ".git",
        "README.md",
        *RUFF,
        "untouched.py",
        "app",
        *names[:3],
    }


def test_with_no_tool_configured_nothing_is_run(repo, change, monkeypatch):
    monkeypatch.setattr(Shell, "run", lambda *_: pytest.fail("a command was run"))
    repo.write({"pyproject.toml": "[project]\nname = 'a'\n", "package.json": {}})
    assert change(None, {"a.py": UGLY, "a.ts": UGLY_JS, "a.go": "package  a\n", "a.md": "*  a\n"}) == ""


def test_a_configured_tool_that_fails_or_is_missing_changes_nothing(repo, change):
    repo.write(
        {"biome.json": {}, "node_modules/.bin/biome": "#!/no/such/interpreter\n", "ruff.toml": "x = 1"}
    )
    (repo.path / "node_modules/.bin/biome").chmod(0o755)
    assert change("ruff", {"a.ts": UGLY_JS, "a.py": UGLY}) == ""
    assert (repo.read("a.ts"), repo.read("a.py")) == (UGLY_JS, UGLY)


def test_a_tool_that_hangs_is_given_up_on(repo, change):
    repo.write({".prettierrc": {}, "node_modules/.bin/prettier": "#!/bin/sh\nsleep 600\n"})
    (repo.path / "node_modules/.bin/prettier").chmod(0o755)
    assert change(None, {"a.ts": UGLY_JS}, timeout=0.3) == ""
    assert repo.read("a.ts") == UGLY_JS


def test_only_new_findings_are_returned_though_old_ones_move(repo, change):
    repo.write({"ruff.toml": "fix = true\n[lint]\nselect = ['F']\n", "a.py": "import os\n\nprint(gone)\n"})
    text = "import sys\nimport os\n\nlen(gone)\nprint(gone)\n"
    findings = change("ruff", {"a.py": text}).splitlines()
    assert [line.split()[:2] for line in findings] == [["a.py:1:", "F401"], ["a.py:4:", "F821"]]
    assert repo.read("a.py") == text


def test_a_finding_that_an_edit_causes_on_an_untouched_line_is_new(repo, change):
    repo.write(RUFF | {"a.py": "import os\n\nprint(os)\n"})
    assert change("ruff", {"a.py": "import os\n\nprint(1)\n"}).startswith("a.py:1: F401")


def test_a_syntax_error_is_a_finding(repo, change):
    repo.write(RUFF)
    assert change("ruff", {"a.py": "def (:\n"}).startswith("a.py:1: ")


def test_a_moved_file_is_neither_reformatted_nor_blamed(repo, change):
    repo.write(RUFF)
    text = "import os\n" + UGLY
    assert change("ruff", {"new.py": text}, [Change("old.py", "D", text.encode())]) == ""
    assert repo.read("new.py") == text


def test_a_link_is_not_written_through(repo, change):
    repo.write(RUFF | {"real.py": UGLY})
    (repo.path / "link.py").symlink_to("real.py")
    change("ruff", {}, [Change("link.py", "A", new=b"real.py", link=True)])
    assert repo.read("real.py") == UGLY


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_in_a_file_that_was_never_formatted_only_the_new_lines_are(repo, change, ending):
    old = "a=1\nb = 2\n{}c = 3\nd=4\n".replace("\n", ending)
    repo.write(RUFF | {"a.py": old.format("")})
    change("ruff", {"a.py": old.format(UGLY.replace("\n", ending))})
    assert (repo.path / "a.py").read_bytes().decode() == old.format(NEAT.replace("\n", ending))


def test_one_changed_line_in_a_repetitive_file_stays_one_line(repo, change):
    repo.write(RUFF | {"a.py": "a=1\n" * 600})
    change("ruff", {"a.py": (text := "a=1\n" * 300 + "\nb = 2\n\n" + "a=1\n" * 300)})
    assert repo.read("a.py") == text


@pytest.mark.parametrize(
    ("tool", "config", "name"),
    [
        ("ruff", {"ruff.toml": "[lint]\nselect = ['Q']\nflake8-quotes.inline-quotes = 'single'"}, "a.py"),
        (
            "prettier",
            {
                "package.json": {"devDependencies": {"prettier": "3"}},
                ".eslintrc": {"rules": {"quotes": [2, "single"]}},
            },
            "a.js",
        ),
    ],
)
def test_a_formatters_defaults_do_not_fight_the_linter(repo, change, tool, config, name):
    repo.write(config)
    assert change(tool, {name: "a = 'b'\n"}) == ""
    assert repo.read(name) == "a = 'b'\n"


def test_new_lines_are_left_alone_where_formatting_only_them_would_break_the_file(repo, change):
    old = "if True:\n  a = 1\n\n{}\n  c = 3\n"
    repo.write(RUFF | {"a.py": old.format("")})
    change("ruff", {"a.py": old.format("  b = 2\n")})
    assert repo.read("a.py") == old.format("  b = 2\n")


def test_a_file_that_was_formatted_stays_so_even_where_old_lines_must_move(repo, change):
    repo.write(RUFF | {"a.py": "x = [\n    1,\n    2,\n]\n"})
    change("ruff", {"a.py": "x = [\n    1,\n    2\n]\n"})
    assert repo.read("a.py") == NEAT


def test_each_package_is_formatted_by_its_own_settings(repo, change):
    repo.write({"a/ruff.toml": "[format]\nquote-style = 'single'\n", "b/ruff.toml": ""})
    change("ruff", {f"{package}/m.py": "x = 'a' + \"b\"\n" for package in "abc"})
    assert [repo.read(f"{package}/m.py")[4::6] for package in "abc"] == ["''", '""', "'\""]


def test_a_formatter_that_only_pre_commit_names_is_used(repo, change):
    repo.write({".pre-commit-config.yaml": "repos:\n- hooks:\n  - id: ruff-format\n"})
    change("ruff", {"a.py": UGLY})
    assert repo.read("a.py") == NEAT


@pytest.mark.parametrize(
    ("tool", "config", "suffix", "ugly", "neat"),
    [
        ("ruff", {"ruff.toml": "extend-exclude = ['legacy']"}, "py", UGLY, NEAT),
        ("black", {"pyproject.toml": "[tool.black]\nextend-exclude = '^/legacy/'"}, "py", UGLY, NEAT),
        ("prettier", {".prettierrc": {}, ".prettierignore": "legacy\n"}, "ts", UGLY_JS, NEAT_JS),
        ("biome", {"biome.json": {"files": {"includes": ["**", "!legacy"]}}}, "ts", UGLY_JS, NEAT_JS),
        ("rustfmt", {"rustfmt.toml": "ignore = ['legacy']"}, "rs", "fn  a( ){}\n", "fn a() {}\n"),
    ],
)
def test_each_formatter_formats_what_is_new_and_honours_its_ignore_list(
    repo, change, tool, config, suffix, ugly, neat
):
    new, ignored, old = f"-[id]/a b.{suffix}", f"legacy/a.{suffix}", f"old.{suffix}"
    gap = f"\n{'#' if suffix == 'py' else '//'} Later.\n"
    repo.write(config | {old: ugly + gap})
    assert change(tool, {new: ugly, ignored: ugly, old: ugly + gap + ugly.replace("a", "c")}) == ""
    assert (repo.read(new), repo.read(ignored)) == (neat, ugly)
    assert repo.read(old) == ugly + gap + neat.replace("a", "c")


def test_gofmt_formats_a_module(repo, change):
    repo.write({"go.mod": "module a\n"})
    change("gofmt", {"a.go": "package  a\n", "vendor/b/b.go": "package  b\n"})
    assert (repo.read("a.go"), repo.read("vendor/b/b.go")) == ("package a\n", "package  b\n")


def test_rustfmt_uses_the_crates_edition_and_does_not_follow_mod(repo, change):
    repo.write({"Cargo.toml": "[workspace.package]\nedition = '2021'\n", "a/src/old.rs": "fn  a( ){}\n"})
    repo.write({"a/Cargo.toml": "[package]\nedition.workspace = true\n"})
    change("rustfmt", {"a/src/lib.rs": "mod  old;\nasync fn  b( ){}\n"})
    assert repo.read("a/src/lib.rs") == "mod old;\nasync fn b() {}\n"
    assert repo.read("a/src/old.rs") == "fn  a( ){}\n"


@pytest.mark.parametrize(
    ("tool", "config", "rule"),
    [
        (
            "eslint",
            {"eslint.config.mjs": "export default [{ignores: ['legacy']}, {rules: {'no-debugger': 2}}]"},
            "no-debugger",
        ),
        ("biome", {"biome.json": {"files": {"includes": ["**", "!legacy"]}}}, "lint/suspicious/noDebugger"),
    ],
)
def test_script_linters_return_only_new_findings(repo, change, tool, config, rule):
    name = "-[id]/a, b.js"
    repo.write(config | {name: "debugger;\n"})
    findings = change(tool, {name: "debugger;\nalert();\ndebugger;\n", "legacy/a.js": "debugger;\n"})
    assert findings.startswith(f"{name}:3: {rule} ")
    assert len(findings.splitlines()) == 1
    assert len(list((repo.path / "-[id]").iterdir())) == 1
