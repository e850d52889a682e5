"""May a command do this to that path? It has more room than the Write tool: the sandbox is behind it."""

from __future__ import annotations

import os
from itertools import islice

from seawall.guard.access import outside, rule_on_secret
from seawall.guard.bounds import Ruling, read_only, rule_on_change, rule_on_protection
from seawall.guard.checkout import Index
from seawall.guard.litter import is_litter
from seawall.guard.policy import USER, Policy, matches, within
from seawall.guard.shell.words import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_DEVICES = ("/dev/null", "/dev/zero", "/dev/stdout", "/dev/stderr", "/dev/tty")
_STREAMS = ("/dev/fd/", "/dev/tcp/", "/proc/self/fd/")
_SPARE = ("/tmp", "/var/tmp", "/dev/shm", "~/.cache", "~/.npm", "~/Library/Caches")
_MOST_FILES = 2000


def rule_on_effect(policy: Policy, index: Index, action: str, typed: str, cwd: str) -> Iterator[Ruling]:
    """Yields nothing where there is nothing to object to or to grant."""
    whole = os.path.join(cwd, typed)
    if not typed or UNKNOWN in whole:
        # A secret is known by its name, wherever it lies.
        name = os.path.basename(typed)
        if action == "read" and name and UNKNOWN not in name:
            yield from filter(None, [rule_on_secret(policy, name, f"/{name}")])
        return
    if whole in _DEVICES or (whole.startswith(_STREAMS) and ".." not in whole):
        return
    real = _resolve(whole, follow=action not in ("delete", "link"))
    path = policy.inside(real)
    if action == "read":
        # A temporary file that is not there yet can only be the command's own, such as a key for a test.
        if os.path.lexists(real) or not _is_spare(policy, real):
            yield from filter(None, [rule_on_secret(policy, typed, real)])
    elif path is None:
        if not _is_spare(policy, real) and not (action == "folder" and real in _spare_folders()):
            yield outside(policy, real)
    elif not policy.writes:
        yield read_only(policy, path)
    elif action == "delete":
        yield from _rule_on_deletion(policy, index, path, real)
    elif _is_disposable(policy, index, path):
        return
    elif action == "folder" or (action == "write" and os.path.isdir(real)):
        holds_declared = (
            any(within(entry, path) for entry in policy.files) and os.path.basename(path) != ".git"
        )
        yield from filter(None, [None if holds_declared else rule_on_protection(policy, path)])
    else:
        ruling = rule_on_change(policy, path)
        if ruling.kind == "unclaimed" and not os.path.lexists(real):
            ruling.reason += ' If it is only for now, put it in "$TMPDIR".'
        yield ruling


def _resolve(path: str, follow: bool) -> str:
    """`rm link` removes the link, but `rm link/` and `echo > link` go through it."""
    folder, name = os.path.split(path)
    if follow or name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(folder), name)


def _spare_folders() -> list[str]:
    return [os.path.realpath(os.path.expanduser(folder)) for folder in _SPARE]


def _is_spare(policy: Policy, real: str) -> bool:
    """Temporary folders and caches, less the part of them that holds the project or its worktrees."""
    if any(within(real, folder) for folder in (policy.scratch, *policy.writable)):
        return True
    precious = (policy.root, os.path.realpath(policy.audit_log), os.path.realpath(os.path.expanduser("~")))
    for folder in _spare_folders():
        if within(real, folder) and real != folder:
            branch = os.path.join(folder, real[len(folder) + 1 :].partition("/")[0])
            if not any(within(place, branch) for place in precious):
                return True
    return False


def _is_disposable(policy: Policy, index: Index, path: str) -> bool:
    if not is_litter(policy, path) or index.tracks(path):
        return False
    return rule_on_protection(policy, path) is None


def _rule_on_deletion(policy: Policy, index: Index, path: str, real: str) -> Iterator[Ruling]:
    if not path:
        yield Ruling("protected", "That would delete your whole working copy. Name the files to delete.")
    elif refusal := rule_on_protection(policy, path):
        yield refusal
    elif _is_disposable(policy, index, path):
        return
    elif policy.role != USER and not index.tracks(path):
        return  # in an agent's worktree, what git does not track is the agent's own
    elif os.path.islink(real) or os.path.isfile(real):
        yield rule_on_change(policy, path, deleting=True)
    else:
        files = (os.path.join(folder, name) for folder, _, names in os.walk(real) for name in names)
        declared = matches(policy.scope, path) or matches(policy.deletes, path)
        for count, file in enumerate(islice(files, _MOST_FILES), 1):
            yield from _rule_on_deletion(policy, index, file[len(policy.root) + 1 :], file)
            if count == _MOST_FILES and not declared:
                yield rule_on_change(policy, path, deleting=True)
