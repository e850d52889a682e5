import json

import pytest

from seawall.checks.detect import find_checks
from seawall.checks.stacks.python import PYTEST
from seawall.errors import SeawallError

PLAIN_TEST = "def test_a():\n    pass\n"
CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"


@pytest.fixture
def found(tmp_path):
    def detect(files, **settings):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(
                (content if isinstance(content, str) else json.dumps(content)).encode()
            )
        checks = find_checks(tmp_path, {f"checkpoint.{key}": value for key, value in settings.items()})
        return {check.name: check.command for check in checks}

    return detect


def package(more=(), **scripts):
    return {"package.json": {"scripts": scripts, **dict(more)}}


def test_an_empty_project_has_no_checks(found):
    assert found({"README.md": "", "pyproject.toml": "[project]\ndependencies = ['pytest', 'mypy']"}) == {}


def test_a_workspace_with_no_test_script_runs_those_of_its_packages(found):
    members = {
        "packages/a b/package.json": {"scripts": {"test": "jest", "build": "tsc"}},
        "packages/docs/package.json": {},
        "web/package.json": {"scripts": {"test": "vitest"}},
    }
    listed = {"workspaces": ["packages/*", "web"]}
    assert found(members | package(listed)) == {
        "test": "(cd web && npm test) && (cd 'packages/a b' && npm test)"
    }
    assert found(package(listed, test="turbo test")) == {"test": "npm test"}


def test_settings_win_and_an_empty_one_means_none(found):
    files = package(test="jest", lint="eslint .", build="tsc")
    assert found(files, test_command=" ./t ", lint_command=" ") == {"build": "npm run build", "test": "./t"}


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"tests/test_a.py": PLAIN_TEST}, PYTEST),
        ({"tests/test_a.py": CASE, "requirements-dev.txt": "pytest\n"}, PYTEST),
        ({"tests/test_a.py": CASE}, "python3 -m unittest discover -s tests"),
        ({"tests/test_a.py": CASE, "tests/__init__.py": ""}, "python3 -m unittest discover"),
        ({"cart_test.py": CASE}, "python3 -m unittest discover -p '*test*.py'"),
        ({"manage.py": "import django", "shop/tests.py": CASE}, "python3 manage.py test --noinput"),
        ({"a.py": "", "env/pyvenv.cfg": "", "env/lib/test_a.py": PLAIN_TEST}, None),
        ({"go.sum": "", "scripts/test_data.py": PLAIN_TEST}, None),
    ],
)
def test_python_tests_get_the_runner_that_they_were_written_for(found, files, command):
    assert found(files).get("test") == command


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        (
            {"pyproject.toml": "\ufeff[tool.ruff]\r\n[tool.mypy]\r\nfiles = ['a']\r\n"},
            ["ruff check --no-fix .", "mypy"],
        ),
        ({"mypy.ini": "[mypy]\n[other]\nfiles = a\n"}, ["mypy ."]),
        ({"pyrightconfig.json": "{}"}, ["pyright"]),
        ({"app/main.py": "api = FastAPI()"}, ["python3 -m uvicorn app.main:api --port $PORT"]),
        ({"app.py": "app = Flask(__name__)"}, ["python3 -m flask --app app:app run --port $PORT"]),
        ({".pre-commit-config.yaml": ""}, ["pre-commit run --all-files"]),
    ],
)
def test_tools_that_may_not_be_installed_are_only_guesses(found, tmp_path, files, checks):
    assert list(found(files).values()) == checks
    assert all(check.guessed == check.steps for check in find_checks(tmp_path, {}))


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (package(test='echo "Error: no test specified" && exit 1'), None),
        (package(test="echo none yet; exit 0"), None),
        (package(test="echo testing && jest"), "npm test"),
        (package(test="jest -w 2"), "npm test"),
        (package(test="jest --watchAll --coverage"), "jest --coverage"),
        (package(test="vitest watch"), "vitest"),
        (package(test="mocha -w test"), "mocha test"),
        (package(test="npm run unit", unit="node --test --watch"), "node --test"),
        (package(test="ng test"), "ng test --watch=false"),
        (package(test="nodemon --exec 'mocha -R dot'"), "mocha -R dot"),
        (package(test="jest") | {"pnpm-lock.yaml": ""}, "pnpm run test"),
        (package(test="jest") | {"bun.lock": ""}, "bun run test"),
        (package({"packageManager": "yarn@4.1.0"}, test="jest"), "yarn run test"),
        ({"package.json": '\ufeff{"scripts": {"test": "jest"}}\r\n'}, "npm test"),
        ({"package.json": "{broken"}, None),
        ({"package.json": {"scripts": ["test"]}}, None),
    ],
)
def test_a_node_test_script_runs_once(found, files, command):
    assert found(files).get("test") == command


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (package(start="node server.js") | {"server.js": "app.listen(3000)"}, "npm run start"),
        (package(start="node dist/main.js") | {"src/main.ts": "app.listen(3000)"}, "npm run start"),
        (package({"dependencies": {"express": "5"}}, start="node ./bin/www"), "npm run start"),
        (package(dev="vite"), "npm run dev"),
        (package(dev="next dev", start="next start"), "npm run start"),
        (package(dev="vite build --watch"), None),
        (package(start="node cli.js") | {"cli.js": "console.log('usage')"}, None),
        (package({"bin": "cli.js"}, start="node cli.js") | {"cli.js": "if (flag) serve()"}, None),
        (package({"devDependencies": {"electron": "30"}}, start="electron .", dev="vite"), None),
        (package(start="expo start"), None),
    ],
)
def test_only_a_server_gets_a_start_check(found, files, command):
    assert found(files).get("start") == command


def test_saying_what_ready_means_makes_the_start_script_a_check(found):
    assert found(package(start="node worker.js"), ready_pattern="up") == {"start": "npm run start"}


@pytest.mark.parametrize("setting", [{"ready_pattern": "up ("}, {"ready_url": "localhost:3000"}])
def test_a_bad_sign_of_readiness_is_refused_by_name(found, setting):
    with pytest.raises(SeawallError, match=next(iter(setting))):
        found({}, **setting)


def test_types_are_not_checked_twice(found):
    uses = {"devDependencies": {"typescript": "5"}}
    assert found(package(uses, build="vite build") | {"tsconfig.json": "{}"})["types"] == "tsc --noEmit"
    assert "types" not in found(package(uses, build="tsc && vite build"))


def test_go_and_rust(found):
    assert found({"go.mod": "module a", "Cargo.toml": "[workspace]"}) == {
        "build": "go build -o /dev/null ./... && cargo build --workspace",
        "lint": "go vet ./...",
        "test": "go test -v ./... && cargo test --workspace --no-fail-fast",
    }


def test_a_makefile_speaks_for_the_project_unless_it_needs_docker(found):
    rules = "X := 1\r\nbuild:\r\n\tpython -m build\r\nlint fmt:\r\n\truff .\r\n"
    rules += "test: up\r\n\tpytest\r\nup:\r\n\tdocker run db\r\n"
    files = {"Makefile": rules, "setup.py": "", "tests/test_a.py": PLAIN_TEST}
    assert found(files) == {"lint": "make lint", "test": PYTEST}


def test_each_part_of_a_mixed_project_is_checked_in_its_own_folder(found, tmp_path):
    front = {"frontend/package.json": {"scripts": {"test": "vitest"}}}
    example = {"examples/package.json": {"scripts": {"test": "jest"}}}
    found({"setup.py": "", "tests/test_a.py": PLAIN_TEST} | front | example)
    assert find_checks(tmp_path, {})[0].steps == (PYTEST, "(cd frontend && npm test)")


def test_a_project_in_a_subfolder_uses_the_repositorys_package_manager(found, tmp_path):
    found({".git": "", "yarn.lock": "", "apps/shop/package.json": {"scripts": {"test": "jest"}}})
    assert find_checks(tmp_path / "apps/shop", {})[0].command == "yarn run test"
