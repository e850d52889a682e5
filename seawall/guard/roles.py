"""From a plan and the settings to a policy."""

import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path

from seawall.guard.bounds import built_in_protection, is_planning
from seawall.guard.kinds import is_plan_file, is_secret_path
from seawall.guard.policy import NOTHING, Policy, resembles
from seawall.plans.paths import scope_regex
from seawall.settings import Settings

TOOLS = {
    "executor": ("Read", "Write", "Edit", "Bash", "Glob", "Grep"),
    "validator": ("Read", "Glob", "Grep", "Bash"),
    "debugger": ("Read", "Glob", "Grep", "Bash"),
    "planner": ("Read", "Glob", "Grep"),
    "merger": ("Read", "Edit", "Write", "Glob", "Grep"),
}


def make_policy(
    *,
    role: str,
    agent: str,
    plan: str,
    root: Path,
    prefix: str,
    files: Iterable[str],
    deletes: Iterable[str],
    settings: Settings,
    audit_log: Path,
    scratch: Path | None,
    approved: Iterable[str] = (),
    grants: Mapping[str, str] | None = None,
    extra_tools: Iterable[str] = (),
    readable: Iterable[Path] = (),
) -> Policy:
    """`files` and `deletes` are as the plan gives them. `approved` and `grants` are repository paths."""
    declared = _from_top(files, prefix)
    outside = settings["sandbox.writable"]
    policy = Policy(
        role=role,
        agent=agent,
        plan=plan,
        root=str(root.resolve()),
        prefix=prefix,
        audit_log=str(audit_log.absolute()),
        scratch=str(scratch.resolve()) if scratch else "",
        files=declared,
        scope=_regex(declared),
        deletes=_regex(_from_top(deletes, prefix)),
        planning=_regex([path for path in declared if is_planning(path, prefix)]),
        protected=_protected(settings, prefix),
        approved=_regex(list(approved)),
        strict=settings["scope"] == "strict",
        tools=[*TOOLS.get(role, ()), *extra_tools, "StructuredOutput", "mcp__seawall__"],
        readable=[str(path.resolve()) for path in readable],
        writable=[str(Path(name).expanduser().resolve()) for name in outside if name.startswith(("/", "~"))],
        shell_allow=settings["shell.allow"],
        shell_deny=settings["shell.deny"],
    )
    if role != "merger":
        policy.grants.update(grants or {})
    return policy


def declared_protected(files: Iterable[str], prefix: str, settings: Settings) -> list[str]:
    """The repository paths among a plan's files that the user must agree to first."""
    own = _protected(settings, prefix)
    return [path for path in _from_top(files, prefix) if resembles(own, path) or _needs_consent(path, prefix)]


def _needs_consent(path: str, prefix: str) -> bool:
    if is_planning(path, prefix):
        return is_plan_file(path) or is_secret_path(path)
    return bool(built_in_protection(path, prefix))


def _protected(settings: Settings, prefix: str) -> str:
    entries = [entry.strip() for entry in settings["protected_paths"]]
    # As in .gitignore, a bare name counts at any depth, and a leading slash means the project's folder.
    anywhere = [f"**/{entry}" for entry in entries if "/" not in entry.rstrip("/")]
    paths = _from_top([entry.lstrip("/") for entry in (*entries, *anywhere)], prefix)
    return _regex([*paths, *(f"{path}/**" for path in paths if "*" in path)])


def _from_top(entries: Iterable[str], prefix: str) -> list[str]:
    return list(dict.fromkeys(posixpath.normpath(prefix + entry) for entry in entries if entry))


def _regex(entries: list[str]) -> str:
    return scope_regex(entries) if entries else NOTHING
