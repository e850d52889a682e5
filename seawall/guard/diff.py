"""The third layer: what really changed, however it was done, is checked before it is committed."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from seawall.guard import audit
from seawall.guard.bounds import COMPANION, built_in_protection, enact, rule_on_change, undeclared
from seawall.guard.policy import Policy
from seawall.guard.secrets import KEY_ADVICE, find_secrets

_ASSETS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".icns", ".pdf"),
    *(".woff", ".woff2", ".ttf", ".otf", ".eot", ".mp3", ".mp4", ".wav", ".ogg", ".webm"),
    *("bun.lockb", "gradle-wrapper.jar"),
)
_DATA = (".xml", ".json", ".jsonl", ".txt", ".html", ".csv", ".db", ".sqlite", ".sqlite3", ".png", ".info")


@dataclass(frozen=True)
class Change:
    path: str
    status: Literal["A", "M", "D"]
    old: bytes = field(default=b"", repr=False)
    new: bytes = field(default=b"", repr=False)  # for a link, where it points
    link: bool = False


@dataclass(frozen=True)
class Finding:
    path: str
    kind: str  # "protected", "unclaimed", "owned", "deleted", "secret", "binary" or "link"
    message: str


def inspect(policy: Policy, changes: Iterable[Change]) -> list[Finding]:
    """All that may not be committed. Companions are granted on the way."""
    findings = [finding for change in changes for finding in _inspect(policy, change)]
    for finding in findings:
        audit.append(policy, "diff", finding.path, False, finding.message)
    return findings


def _inspect(policy: Policy, change: Change) -> Iterator[Finding]:
    path, deleting = change.path, change.status == "D"
    ruling = rule_on_change(policy, path, deleting=deleting)
    if ruling.note == f"{COMPANION}test" and change.status == "A" and _is_test_output(path):
        ruling = undeclared(policy, path, deleting=False)
    faults = [] if deleting else list(_faults(policy, change))
    if not ruling.allow:
        enact(policy, ruling)
        yield Finding(path, "unclaimed" if ruling.kind == "asked" else ruling.kind, ruling.reason)
        # Work that is set aside is kept under a ref, so a key in it must be known too.
        faults = [fault for fault in faults if fault.kind == "secret"]
    elif ruling.kind == "granted" and not faults:
        enact(policy, ruling)
        audit.append(policy, "diff", path, True, ruling.reason)
    yield from faults


def _faults(policy: Policy, change: Change) -> Iterator[Finding]:
    path, shown = change.path, policy.shown(change.path)
    new, old = (data.decode(errors="replace") for data in (change.new, change.old))
    if change.link:
        if _leads_astray(policy, path, new):
            message = f"{shown} is a link to {new}, which is protected or outside the project. Remove it."
            yield Finding(path, "link", message)
        return
    if secrets := find_secrets(path, new, old):
        where = ", ".join(f"line {secret.line} ({secret.kind})" for secret in secrets)
        yield Finding(path, "secret", f"{shown} holds a real-looking secret: {where}. {KEY_ADVICE}")
    if change.status == "A" and b"\0" in change.new[:8000] and not _is_wanted_binary(policy, path):
        message = (
            f"{shown} is a binary file that the plan does not name. Delete it, or claim it with a reason."
        )
        yield Finding(path, "binary", message)


def _is_test_output(path: str) -> bool:
    """Data that a program, and no edit, put among the tests is more often their output than their input."""
    folders = path.casefold().split("/")[:-1]
    kept = any(word in folder for folder in folders for word in ("snapshot", "fixture", "testdata", "golden"))
    return path.lower().endswith(_DATA) and not kept


def _leads_astray(policy: Policy, path: str, target: str) -> bool:
    # A link by absolute path would point into this worktree long after it has been reused.
    real = posixpath.realpath(posixpath.join(policy.root, posixpath.dirname(path), target))
    inside = policy.inside(real)
    return posixpath.isabs(target) or inside is None or bool(built_in_protection(inside, policy.prefix))


def _is_wanted_binary(policy: Policy, path: str) -> bool:
    claimed = not policy.grants.get(path, COMPANION).startswith(COMPANION)
    by_ending = f"*{posixpath.splitext(path)[1] or '/'}"
    declared = any(entry == path or entry.endswith(by_ending) for entry in policy.files)
    return claimed or declared or path.lower().endswith(_ASSETS)
