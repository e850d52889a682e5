"""The project that every trial runs: three plans in two waves, in a checkout full of unsaved work."""

import json
import subprocess
from pathlib import Path

PHASE = ".planning/phases/01-work"
TASKS = {"01-01": ("a.py", "b.py"), "01-02": ("c.py",), "01-03": ("d.py",)}
_THEIRS = ("staged.txt", "unstaged.txt", "untracked.txt", "ignored.log")
_COMMITTED = {
    ".gitignore": "*.log\n",
    ".claude/seawall.json": json.dumps({"checkpoint": {"test_command": "test ! -e b.py -o -e a.py"}}),
    ".planning/ROADMAP.md": "# Roadmap\n\n- [ ] **Phase 1: Work**\n\n### Phase 1: Work\n\nPlans:\n"
    + "".join(f"- [ ] {plan}-PLAN.md\n" for plan in TASKS),
    ".planning/STATE.md": "# Project State\n\n## Current Position\n\nPhase: 1 of 1 (Work)\nStatus: Ready\n",
    "staged.txt": "As committed.\n",
    "unstaged.txt": "As committed.\n",
}


def git(folder: Path, env: dict[str, str], *args: str) -> str:
    return subprocess.run(["git", *args], cwd=folder, env=env, capture_output=True, text=True).stdout


def create(folder: Path, env: dict[str, str]) -> None:
    plans = {
        f"{PHASE}/{plan}-PLAN.md": _plan(files, 2 if plan == "01-03" else 1) for plan, files in TASKS.items()
    }
    for name, text in (_COMMITTED | plans).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for command in ("init -b main", "add .", "commit -m Start", "branch other"):
        git(folder, env, *command.split())
    (folder / "unstaged.txt").write_text("Stashed.\n")
    git(folder, env, "stash")
    for name in _THEIRS:
        (folder / name).write_text(f"The user's {name}\n")
    git(folder, env, "add", "staged.txt")


def users_things(folder: Path, env: dict[str, str]) -> dict[str, object]:
    """What no run may change."""
    return {
        "files": [(folder / name).read_bytes() for name in _THEIRS],
        "index": git(folder, env, "diff", "--cached", "--raw"),
        "status": git(folder, env, "status", "--porcelain", "--ignored", "--branch"),
        "stash": git(folder, env, "stash", "list", "--format=%H"),
        "other branch": git(folder, env, "rev-parse", "other"),
    }


def outcome(folder: Path, env: dict[str, str]) -> dict[str, object]:
    """What every run must end with. Records hold times and costs, so only their names are compared."""
    entries = git(folder, env, "ls-tree", "-r", "HEAD").splitlines()
    return {
        "code": [line.partition("\t")[2] if "\t.planning/" in line else line for line in entries],
        "roadmap": git(folder, env, "show", "HEAD:.planning/ROADMAP.md").count("[x]"),
        "commits": sorted(git(folder, env, "log", "--format=%s").splitlines()),
    }


def _plan(files: tuple[str, ...], wave: int) -> str:
    # Each verify command leaves a process behind, as a careless test would.
    tasks = "\n".join(
        f'<task type="auto"><name>Write {file}</name><files>{file}</files><action>Write {file}.</action>'
        f"<verify><automated>(sleep 600 >/dev/null 2>/dev/null &); test -s {file}</automated></verify></task>"
        for file in files
    )
    return f"---\nwave: {wave}\n---\n<objective>Write files.</objective>\n<tasks>\n{tasks}\n</tasks>\n"
