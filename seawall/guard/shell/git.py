"""Which git commands only look. Any other could change the repository, which all worktrees share."""

from __future__ import annotations

from seawall.guard.kinds import names
from seawall.guard.shell.options import given, leading, split
from seawall.guard.shell.words import UNKNOWN

_LOOKING = names("""status diff log show blame annotate grep ls-files ls-tree ls-remote rev-parse rev-list
    cat-file describe shortlog show-ref show-branch for-each-ref merge-base name-rev check-ignore check-attr
    check-ref-format diff-tree diff-index diff-files range-diff cherry whatchanged count-objects archive fsck
    verify-commit verify-tag merge-tree help version var""")
# These only look when their first operand is one of a few. The empty word stands for none.
_LOOKING_FORMS = {
    "stash": ("list", "show"),
    "remote": ("", "show", "get-url"),
    "worktree": ("list",),
    "submodule": ("", "status", "summary"),
    "notes": ("", "list", "show"),
    "lfs": ("ls-files", "status", "env", "version"),
}
_FILTERS = "--contains --no-contains --merged --no-merged --points-at"
_REF_CHANGES = "-d -D -m -M -c -C -f -u --delete --move --copy --force --set-upstream-to --unset-upstream"
_ADVICE = {
    "commit": "finish_task commits your work.",
    "add": "finish_task commits your work.",
    "push": "The user pushes, once the work is delivered.",
    "rm": "Use plain rm.",
    "mv": "Use plain mv.",
    "config": "Pass a setting for one command with `git -c`.",
    "clone": "Add it as a dependency with the project's package manager.",
}
_USUAL_ADVICE = "To undo an edit, edit the file back; `git show HEAD:path` prints its old text."


def subcommand(args: list[str]) -> list[str]:
    return leading(args, "-C -c --git-dir --work-tree --namespace --config-env")[1]


def objection(args: list[str], advise: bool) -> str:
    words = subcommand(args)
    if not words or UNKNOWN in words[0] or _only_looks(words[0], words[1:]):
        return ""
    advice = _ADVICE.get(words[0], _USUAL_ADVICE) if advise else "Leave that to the user."
    return f"`git {words[0]}` can change the repository, and git is only for looking here. {advice}"


def _only_looks(verb: str, args: list[str]) -> bool:
    if verb in _LOOKING or args in (["--help"], ["-h"]):
        return True
    options, operands = split(args, "--format --sort --file --type --default -m -e")
    first = "".join(operands[:1])
    if verb in _LOOKING_FORMS:
        return first in _LOOKING_FORMS[verb] and not (verb == "stash" and args[0] != first)
    if verb in ("branch", "tag"):
        lists = not operands or given(options, f"-l --list {_FILTERS}")
        return bool(lists) and not given(options, f"{_REF_CHANGES} --edit-description")
    if verb == "config":
        changes = given(options, "--unset --unset-all --add --replace-all --remove-section -e --edit")
        reads = given(options, "--get --get-all --get-regexp -l --list") or first in ("get", "list")
        return not changes and (bool(reads) or (len(operands) == 1 and "." in first))
    if verb in ("add", "clean", "rm", "mv"):
        return bool(given(options, "-n --dry-run"))
    if verb == "apply":  # like `patch`, unless it touches the index
        return not given(options, "--index --cached -3 --3way -N --intent-to-add")
    if verb == "symbolic-ref":
        return len(operands) == 1 and not given(options, "-d --delete")
    if verb == "reflog":
        return first not in ("expire", "delete", "drop", "write")
    return verb == "hash-object" and "-w" not in options
