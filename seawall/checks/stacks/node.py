"""Node projects, by the scripts in package.json."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from seawall.checks.stacks.common import Step, has, text_of, up_to_top
from seawall.data import table_at
from seawall.workspace.install.lockfiles import NODE_MANAGERS

_SCRIPTS = {
    "build": ("build",),
    "lint": ("lint:check", "lint"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "types", "tsc"),
    "test": ("test", "test:unit", "test:run", "test:ci"),
}
_PLACEHOLDER = re.compile(r"""(echo\b("[^"]*"|'[^']*'|[^&;|"'])*|true|:)?\s*((&&|;)?\s*exit \d+)?""")
# CI=true ends the watching that jest and vitest do unasked, but not what a script asks for.
_WATCH = re.compile(r" --(watch(All)?(=true)?|ui)(?= |$)|(?<=vitest) (watch|dev)\b")
_SHORT_WATCH = re.compile(r"\b((?:tsc|mocha|vitest|ava|rollup|webpack)\b[^&|;]*?) -w(?= |$)")
_SERVER = re.compile(
    r"(?<![\w./-])((next|nuxt|nuxi|astro|remix|nest|gatsby|docusaurus|react-scripts|craco|vite)"
    r" (start|dev|develop)"
    r"|(ng|webpack|vue-cli-service) serve|vite preview|vite(?=$| -)|next$|webpack-dev-server"
    r"|remix-serve|http-server|serve)(?![\w./:-])"
)
_LISTENS = re.compile(r"\.listen\(|createServer\(|\bserve\(")
_NOT_A_SERVER = re.compile(r"\b(electron|expo|react-native|tauri|docker|pm2)\b")
_SOURCE = re.compile(r"[\w./-]+")


def find(folder: Path) -> Iterator[Step]:
    package = _package(folder)
    if not package:
        return
    manager = _manager(folder)
    scripts = {
        name: body.strip()
        for name, body in table_at(package, "scripts").items()
        if isinstance(body, str) and not _PLACEHOLDER.fullmatch(body.strip()[:500])
    }
    for check, names in _SCRIPTS.items():
        if name := next((name for name in names if name in scripts), ""):
            # A scaffolder often leaves a lint script whose tool it did not install.
            yield Step(check, _command(manager, name, scripts), guessed=check in ("lint", "types"))
        elif check == "types" and _needs_tsc(folder, package, scripts):
            yield Step(check, "tsc --noEmit", guessed=True)
    if name := next((name for name in ("start", "dev") if _serves(folder, package, scripts, name)), ""):
        yield Step("start", f"{manager} run {name}", guessed=True)


def member_tests(folder: Path) -> Iterator[tuple[str, Step]]:
    """The test scripts of a workspace's packages, each with its folder."""
    if "workspaces" in _package(folder) or has(folder, "pnpm-workspace.yaml"):
        from seawall.workspace.install.node import workspace_members

        for member in list(workspace_members(folder))[1:]:
            name = member.relative_to(folder).as_posix()
            yield from ((name, step) for step in find(member) if step.check == "test")


def start_script(folder: Path) -> Iterator[Step]:
    """For a user who has said what ready means, and so that there is a server."""
    scripts = table_at(_package(folder), "scripts")
    yield from (
        Step("start", f"{_manager(folder)} run {name}") for name in ("start", "dev") if name in scripts
    )


def _package(folder: Path) -> dict[str, Any]:
    try:
        package = json.loads(text_of(folder, "package.json"))
    except (ValueError, RecursionError):
        return {}  # set-up reports it, in the package manager's own words
    return package if isinstance(package, dict) else {}


def _manager(folder: Path) -> str:
    for parent in up_to_top(folder):
        if (named := str(_package(parent).get("packageManager")).partition("@")[0]) in NODE_MANAGERS.values():
            return named
        for lock, manager in NODE_MANAGERS.items():
            if has(parent, lock):
                return manager
    return "npm"


def _command(manager: str, name: str, scripts: dict[str, str]) -> str:
    body = _expanded(name, scripts)
    once = _SHORT_WATCH.sub(r"\1", _WATCH.sub("", body))
    if re.search(r"\bng test\b", once) and "watch" not in once:
        once = once.replace("ng test", "ng test --watch=false")
    if once.startswith("nodemon "):
        once = re.sub(r"""^nodemon .*?(?:--exec|-x) (["']?)(.*)\1$""", r"\2", once)
    if once != body:
        return once
    return "npm test" if (manager, name) == ("npm", "test") else f"{manager} run {name}"


def _expanded(name: str, scripts: dict[str, str]) -> str:
    """A script's text, with that of the scripts that it calls."""
    call = r"\b(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)(?= *(?:$|&&))"
    return re.sub(call, lambda match: scripts.get(match[1], match[0])[:2000], scripts[name][:2000])


def _needs_tsc(folder: Path, package: dict[str, Any], scripts: dict[str, str]) -> bool:
    """Not where the build checks types anyway, or where plain tsc can't: references, Vue, Svelte, Astro."""
    uses = table_at(package, "dependencies") | table_at(package, "devDependencies")
    config = text_of(folder, "tsconfig.json")
    return (
        "typescript" in uses
        and bool(config)
        and '"references"' not in config
        and uses.keys().isdisjoint(("vue", "svelte", "astro", "nuxt"))
        and not re.search(r"\b(tsc|(next|nest|ng) build)\b", scripts.get("build", ""))
    )


def _serves(folder: Path, package: dict[str, Any], scripts: dict[str, str], name: str) -> bool:
    """Whether the script evidently starts a server, and not a command-line tool or a window."""
    if name not in scripts or _NOT_A_SERVER.search(body := _expanded(name, scripts)):
        return False
    uses = table_at(package, "dependencies").keys()
    if not {"electron", "electron-vite"}.isdisjoint(uses | table_at(package, "devDependencies").keys()):
        return False
    if _SERVER.search(body):
        return True
    if "bin" in package or not re.search(r"\b(node|nodemon|tsx|ts-node|bun)\b", body):
        return False
    entries = [
        str(package.get("main", "index.js")) if word == "." else word for word in _SOURCE.findall(body)
    ]
    inside = [entry for entry in entries if not entry.startswith("/") and ".." not in entry]
    # A built entry point does not exist yet, but its source does.
    sources = [re.sub(r"^(\./)?(dist|build)/(.*)\.js$", r"src/\3.ts", entry) for entry in inside]
    if _LISTENS.search(text_of(folder, *inside, *sources, *(f"{entry}.js" for entry in inside))):
        return True
    return not uses.isdisjoint(("express", "fastify", "koa", "hono", "@hapi/hapi"))
