"""Python projects. `python3` is the virtual environment's, where there is one; `python` may not exist."""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from seawall.checks.stacks.common import Step, has, text_of

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "manage.py")
# A run that stops at its first failure could not show that nothing new fails.
PYTEST = "python3 -m pytest --maxfail=0 --continue-on-collection-errors"

_TEST_FILE = re.compile(r"(test_.*|.*_test|tests?)\.py")
_NOT_OURS = {"node_modules", "__pycache__", "site-packages", "build", "dist", "target", "vendor"}
_APPS = ("main", "app", "server", "api", "app/main", "app/__init__", "src/main", "src/app", "src/app/main")
_MOST_FOLDERS = 2000


def find(folder: Path) -> Iterator[Step]:
    extra = [
        f"{path.relative_to(folder)}"
        for glob in ("*req*.txt", "requirements/*.txt")
        for path in folder.glob(glob)
    ]
    config = text_of(folder, *MANIFESTS, "tox.ini", *extra)
    yield from _analysers(folder, config)
    yield from islice(_servers(folder), 1)
    if command := _tests(folder, config):
        yield Step("test", command)


def _analysers(folder: Path, config: str) -> Iterator[Step]:
    """Only tools that the project has configured. It may still leave installing them to each developer."""
    if "[tool.ruff" in config or has(folder, "ruff.toml", ".ruff.toml"):
        yield Step("lint", "ruff check --no-fix .", guessed=True)
    elif "[flake8]" in config or has(folder, ".flake8"):
        yield Step("lint", "flake8 --extend-exclude=.venv,node_modules", guessed=True)
    mypy = text_of(folder, "mypy.ini", ".mypy.ini") + "\n" + config
    if section := re.search(r"^\[(tool\.)?mypy\].*(\n(?!\[).*)*", mypy, re.M):
        names_files = re.search(r"^\s*(files|packages|modules)\s*=", section[0], re.M)
        target = "" if names_files else " src" if any(folder.glob("src/*/*.py")) else " ."
        yield Step("types", f"mypy{target}", guessed=True)
    elif "[tool.basedpyright" in config:
        yield Step("types", "basedpyright", guessed=True)
    elif "[tool.pyright" in config or has(folder, "pyrightconfig.json"):
        yield Step("types", "pyright", guessed=True)


def _servers(folder: Path) -> Iterator[Step]:
    if _is_django(folder):
        yield Step("start", "python3 manage.py runserver --noreload 127.0.0.1:$PORT", guessed=True)
    for name in _APPS:
        if app := re.search(r"^(\w+)(?:: *\w+)? *= *(FastAPI|Flask)\(", text_of(folder, f"{name}.py"), re.M):
            target = f"{name.removesuffix('/__init__').replace('/', '.')}:{app[1]}"
            server = f"flask --app {target} run" if app[2] == "Flask" else f"uvicorn {target}"
            if app[2] == "FastAPI" and name.startswith("src/") and not has(folder, "src/__init__.py"):
                server = f"uvicorn --app-dir src {target.removeprefix('src.')}"
            yield Step("start", f"python3 -m {server} --port $PORT", guessed=True)


def _tests(folder: Path, config: str) -> str:
    # A stray script in a project of another language is not a test suite.
    if not (
        config or has(folder, "pytest.ini") or any(folder.glob("*.py")) or any(folder.glob("test*/*.py"))
    ):
        return ""
    files = list(islice(_test_files(folder), 20))
    config += text_of(folder, "pytest.ini")
    if not files:
        return PYTEST if "python_files" in config else ""
    if "pytest" in config or has(folder, "pytest.ini", "conftest.py", "tests/conftest.py"):
        return PYTEST
    if _is_django(folder):
        return "python3 manage.py test --noinput"
    source = text_of(folder, *map(str, files))
    if re.search(r"^((import|from) pytest|(async )?def test|class Test\w*:)", source, re.M):
        return PYTEST
    return _unittest(folder, files)


def _unittest(folder: Path, files: list[Path]) -> str:
    command = "python3 -m unittest discover"
    # Discovery looks only into packages, and only for test*.py.
    hidden = [file for file in files if not all(has(folder / up, "__init__.py") for up in file.parents[:-1])]
    if hidden and len(homes := {file.parent for file in files}) == 1:
        command += f" -s {shlex.quote(str(homes.pop()))}"
    elif hidden:
        return PYTEST
    return command if all(file.name.startswith("test") for file in files) else f"{command} -p '*test*.py'"


def _test_files(folder: Path) -> Iterator[Path]:
    for here, folders, names in islice(os.walk(folder), _MOST_FOLDERS):
        inside = Path(here).relative_to(folder)
        if inside.parts and ("pyvenv.cfg" in names or not set(MANIFESTS[:2]).isdisjoint(names)):
            folders.clear()  # an environment, or a project of its own
            continue
        ours = (name for name in folders if not name.startswith(".") and name not in _NOT_OURS)
        folders[:] = sorted(ours, key=lambda name: (not name.startswith("test"), name))
        yield from (inside / name for name in sorted(names) if _TEST_FILE.fullmatch(name))


def _is_django(folder: Path) -> bool:
    return "django" in text_of(folder, "manage.py").lower()
