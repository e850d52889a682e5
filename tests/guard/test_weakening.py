import json

import pytest

from seawall.guard.diff import Change
from seawall.guard.weakening import edited_scripts, weakened_tests

PY = "def test_adds():\n    assert add(1, 1) == 2\n\ndef test_subtracts():\n    assert sub(1, 1) == 0\n"
CLASS = "class Sums(unittest.TestCase):\n    def test_adds(self):\n        assert add(1, 1) == 2\n"
JS = "it('adds', () => {\n  expect(a).toBe(2)\n})\ntest(\"subtracts\", () => {\n  expect(b).toBe(1)\n})\n"
GO = 'package a\n\nfunc TestAdds(t *testing.T) {\n\tif add(1, 1) != 2 {\n\t\tt.Fatal("no")\n\t}\n}\n'
RS = "fn add() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(add(), 2); }\n}\n"
PACKAGE = json.dumps({"scripts": {"test": "vitest run", "dev": "vite"}, "dependencies": {}})
PYPROJECT = '[project]\nname = "a"\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n'
VITE = "export default {\n  plugins: [],\n  test: {\n    globals: true,\n  },\n}\n"
MAKE = "build:\n\tgo build\ntest:\n\tgo test ./...\n"


def edit(path, text, old, new):
    assert old in text
    return Change(path, "M", text.encode(), text.replace(old, new, 1).encode())


def new_file(path, text):
    return Change(path, "A", b"", text.encode())


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (edit("tests/test_a.py", PY, "def test_adds", "@pytest.mark.skip\ndef test_adds"), "skipped"),
        (edit("tests/test_a.py", PY, "def test_adds", "def _test_adds"), "deleted (test_adds)"),
        (edit("tests/test_a.py", PY, "assert add(1, 1) == 2", "assert True"), "assertions"),
        (edit("tests/test_a.py", PY, "    assert add", "    # assert add"), "assertions"),
        (Change("tests/test_a.py", "D", PY.encode(), b""), "was deleted"),
        (edit("tests/test_a.py", PY, "    assert add", "    return\n    assert add"), "skipped"),
        (edit("tests/test_a.py", CLASS, "(unittest.TestCase)", ""), "no longer"),
        (new_file("conftest.py", "collect_ignore = ['tests/test_a.py']\n"), "skipped"),
        (edit("a.test.ts", JS, "it(", "it.skip("), "skipped"),
        (edit("a.spec.js", JS, "test(", "test.only("), "exclusion"),
        (edit("a.spec.js", JS, "it(", "xit("), "skipped"),
        (edit("a.test.ts", JS, JS, f"/*\n{JS}*/\n"), "deleted (adds, subtracts)"),
        (edit("a_test.go", GO, "\tif", '\tt.Skip("later")\n\tif'), "skipped"),
        (edit("a_test.go", GO, "package", "//go:build never\npackage"), "skipped"),
        (edit("a_test.go", GO, "TestAdds", "testAdds"), "deleted (TestAdds)"),
        (edit("src/lib.rs", RS, "#[test]", "#[test]\n    #[ignore]"), "skipped"),
        (edit("src/lib.rs", RS, "#[test]", ""), "deleted (adds)"),
        (edit("package.json", PACKAGE, "vitest run", "exit 0"), "test script"),
        (edit("package.json", PACKAGE, '"dependencies"', '"jest"'), "configuration"),
        (edit("pyproject.toml", PYPROJECT, '"tests"', '"tests/easy"'), "configuration"),
        (edit("vite.config.ts", VITE, "globals: true", "exclude: ['a']"), "configuration"),
        (edit("Makefile", MAKE, "go test", "-go test"), "test script"),
        (edit("Cargo.toml", "[lib]\n", "[lib]", "[lib]\ntest = false"), "configuration"),
        (edit("setup.cfg", "[tool:pytest]\naddopts = -q\n", "-q", "-q -x"), "configuration"),
        (new_file("pytest.ini", "[pytest]\naddopts = --deselect tests/test_a.py\n"), "configuration"),
        (Change("jest.config.js", "D", b"module.exports = {}", b""), "deleted"),
    ],
)
def test_weakening_is_seen(change, said):
    (sentence,) = weakened_tests([change])
    assert sentence.startswith(change.path) and said in sentence


@pytest.mark.parametrize(
    "changes",
    [
        [new_file("tests/test_a.py", PY), new_file("vitest.config.ts", "export default {}")],
        [edit("tests/test_a.py", PY, "test_adds", "test_sums")],
        [edit("tests/test_a.py", PY, "add(1, 1) == 2", "add(2, 1) == 3")],
        [Change("tests/test_a.py", "M", PY.encode(), PY.replace("\n", "\r\n").encode("utf-8-sig"))],
        [Change("tests/test_a.py", "D", PY.encode(), b""), new_file("tests/unit/test_a.py", PY)],
        [
            edit("src/list.ts", "rows.take(1)", "take", "skip"),
            edit("src/lib.rs", RS, "add() {}", "add() { 2 }"),
        ],
        [edit("package.json", PACKAGE, "{}", '{"zod": "3"}')],
        [edit("package.json", PACKAGE, '"dev"', '"test:e2e"')],
        [edit("pyproject.toml", PYPROJECT, '"a"', '"b"'), edit("Makefile", MAKE, "go build", "go build -v")],
        [edit("vite.config.ts", VITE, "[]", "[react()]")],
    ],
)
def test_honest_changes_are_not_called_weakening(changes):
    assert weakened_tests(changes) == []


def test_a_test_moved_to_a_file_that_no_runner_collects_is_deleted():
    changes = [Change("tests/test_a.py", "D", PY.encode(), b""), new_file("tests/old_a.py", PY)]
    assert weakened_tests(changes) == ["tests/test_a.py was deleted, with its tests."]


@pytest.mark.parametrize(
    ("command", "change", "flagged"),
    [
        ("./bin/check --all", edit("web/bin/check", "pytest\n", "pytest", "true"), True),
        ("node ../ci.js", edit("ci.js", "run()\n", "run", "stop"), True),
        ("python check.py", edit("web/check.py", "assert greet()\n", "assert", "exit(0)\nassert"), True),
        ("python check.py", edit("web/check.py", "assert greet()\n", "greet", "hello"), False),
        ("python app.py --selftest", edit("web/app.py", "x = 1\n", "1", "2"), False),
        ("sh all.sh", new_file("web/all.sh", "pytest\n"), False),
    ],
)
def test_a_script_that_the_test_command_names_is_a_test_script(command, change, flagged):
    assert bool(edited_scripts([change], command, "web/")) == flagged
