"""What one agent may do. `roles.make_policy` builds it.

The hook scripts start once per tool call, so this module and all that decides on a Write import
neither pathlib, dataclasses nor typing.
"""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

NOTHING = "(?!)"
USER = "user"  # the role of a person's own conversation, under `seawall scope`


class Policy:
    """Folders are absolute, with links resolved. Paths and regexes are relative to `root`."""

    def __init__(
        self,
        *,
        role: str,
        agent: str,
        plan: str,
        root: str,
        prefix: str,
        audit_log: str,
        scratch: str,
        files: Sequence[str],
        scope: str,
        deletes: str,
        planning: str,
        protected: str,
        approved: str,
        strict: bool,
        tools: Sequence[str],
        readable: Sequence[str],
        writable: Sequence[str],
        shell_allow: Sequence[str],
        shell_deny: Sequence[str],
    ) -> None:
        self.role, self.agent, self.plan = role, agent, plan
        self.root, self.prefix, self.audit_log, self.scratch = root, prefix, audit_log, scratch
        self.files, self.scope, self.deletes = files, scope, deletes
        self.planning = planning  # what the plan declares under .planning/
        self.protected = protected  # the user's own additions
        self.approved = approved
        self.strict, self.tools, self.readable = strict, tools, readable
        self.writable = writable  # further folders outside the worktree, for the shell alone
        self.shell_allow, self.shell_deny = shell_allow, shell_deny
        self.rules = dict(vars(self))  # all that was given, ready for JSON

        self.grants: dict[str, str] = {}  # path -> reason
        self.edited: set[str] = set()  # by a file tool, and so on purpose
        self.wanted: dict[str, str] = {}  # path -> the plan that it was denied for
        self.asks: dict[str, str] = {}  # path -> reason: the grants that strict mode held back
        self.owners: Callable[[], Mapping[str, str]] = dict  # other running plans -> their scopes
        self.can_wait_for: Callable[[str], bool] = lambda owner: True

    @property
    def writes(self) -> bool:
        return self.role in ("executor", "merger", USER)

    @property
    def folder(self) -> str:
        """The project's folder, where the agent starts."""
        return os.path.normpath(os.path.join(self.root, self.prefix))

    def inside(self, real: str) -> str | None:
        """The repository path of a resolved absolute one, or None if it lies outside."""
        return real[len(self.root) + 1 :] if within(real, self.root) else None

    def shown(self, path: str) -> str:
        """A repository path as the agent would type it."""
        return os.path.relpath(os.path.join(self.root, path), self.folder)


def within(path: str, folder: str) -> bool:
    return bool(folder) and (path == folder or path.startswith(folder.rstrip("/") + "/"))


def matches(regex: str, path: str) -> bool:
    return regex != NOTHING and re.fullmatch(regex, path) is not None


def resembles(regex: str, path: str) -> bool:
    """Whether it matches on a disk that ignores letter case and how accents are encoded, as a Mac's does."""
    return regex != NOTHING and re.fullmatch(_composed(regex), _composed(path), re.IGNORECASE) is not None


def _composed(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)
