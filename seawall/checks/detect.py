"""Which checks a project has: those in its settings, else those that its own files give evidence of."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from seawall.checks.model import NAMES, Check
from seawall.checks.ready import ready_signs
from seawall.checks.stacks import compiled, make, node, python
from seawall.checks.stacks.common import Step, has, text_of, up_to_top
from seawall.settings import Settings

# Where a project with several parts keeps them. Any other folder may hold an example or someone else's code.
PARTS = ("backend", "server", "api", "frontend", "client", "web", "ui", "app")

_STACKS = {
    python.find: python.MANIFESTS,
    node.find: ("package.json",),
    compiled.find_go: ("go.mod",),
    compiled.find_rust: ("Cargo.toml",),
}


def find_checks(folder: Path, settings: Settings) -> list[Check]:
    found = list(_steps(folder))
    if any(ready_signs(settings)):  # they describe one app, which certainly exists
        starts = [step for step in found if step.check == "start"] or list(node.start_script(folder))
        found = [step for step in found if step.check != "start"]
        found += [step._replace(guessed=False) for step in starts[:1]]
    checks = []
    for name in NAMES:
        command = settings.get(f"checkpoint.{name.replace('-', '_')}_command")
        steps = [step for step in found if step.check == name]
        if command is None and steps:
            commands = tuple(step.command for step in steps)
            guessed = tuple(step.command for step in steps if step.guessed)
            checks.append(Check(name, " && ".join(commands), commands, guessed))
        elif command and command.strip():
            checks.append(Check(name, command.strip()))
    return checks


def _steps(folder: Path) -> Iterator[Step]:
    native = list(_native(folder))
    # A Makefile is the project's own word on how to check all of it. But its `build` may mean packaging.
    builds = has(folder, *python.MANIFESTS) or any(step.check == "build" for step in native)
    made = [step for step in make.find(folder) if step.check != "build" or not builds]
    yield from made
    yield from (step for step in native if all(step.check != other.check for other in made))
    yield from _procfile(folder) if all(step.check != "start" for step in native) else ()
    if any(has(parent, ".pre-commit-config.yaml") for parent in up_to_top(folder)):
        yield Step("pre-commit", "pre-commit run --all-files", guessed=True)


def _native(folder: Path) -> Iterator[Step]:
    for find, manifests in _STACKS.items():
        steps = list(find(folder))
        yield from steps
        # A check at the top is taken to cover the parts in its language.
        covered = {step.check for step in steps}
        for part in PARTS:
            if has(folder / part, *manifests):
                new = (step for step in find(folder / part) if step.check not in covered)
                yield from (_inside(part, step) for step in new)
        if find is node.find and "test" not in covered:
            yield from (_inside(part, step) for part, step in node.member_tests(folder) if part not in PARTS)


def _inside(part: str, step: Step) -> Step:
    command = step.command
    if command.split()[0] not in ("npm", "pnpm", "yarn", "bun", "go", "cargo"):
        command = f'PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH" {command}'
    return step._replace(command=f"(cd {shlex.quote(part)} && {command})")


def _procfile(folder: Path) -> Iterator[Step]:
    # Only a process that is nothing but a server: others migrate a database first.
    web = re.search(r"^web: *((gunicorn|uvicorn|hypercorn) [^&;\n]*)$", text_of(folder, "Procfile"), re.M)
    if web:
        yield Step("start", web[1].strip(), guessed=True)
