"""The audit log: one JSON line for every decision and outcome."""

from __future__ import annotations

import fcntl
import json
import os
import time

from seawall.guard.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

    from seawall.guard.policy import Policy

KEYS = ("time", "agent", "plan", "tool", "target", "decision", "reason")
# An outcome is a second line about a call that was allowed, with one of these as its reason.
SUCCEEDED, FAILED = "outcome: succeeded", "outcome: failed"
LONGEST_FIELD = 600
LARGEST_LOG = 16_000_000  # then it becomes `audit.jsonl.1`, in place of the one before
_DIGEST_BYTES = 2000


def append(policy: Policy, tool: str, target: str, allow: bool, reason: str) -> None:
    now = time.time()
    stamp = f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(now))}.{int(now % 1 * 1000):03}Z"
    said = (_clip(str(tool)), _clip(target), "allow" if allow else "deny", _clip(reason))
    record = dict(zip(KEYS, (stamp, policy.agent, policy.plan, *said), strict=True))
    _write(policy.audit_log, f"{json.dumps(record)}\n".encode())


def _clip(text: str) -> str:
    # Redact well past the cut, so that no key is cut into something that is no longer recognised.
    text = redact(text[: LONGEST_FIELD * 20]).encode(errors="replace").decode()
    return text if len(text) <= LONGEST_FIELD else f"{text[: LONGEST_FIELD - 1]}…"


def _write(path: str, line: bytes) -> None:
    if not os.path.isdir(os.path.dirname(path)):
        os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        status = os.fstat(log.fileno())
        if status.st_size and os.pread(log.fileno(), 1, status.st_size - 1) != b"\n":
            line = b"\n" + line  # a full disk cut the last line short: don't lose this one with it
        log.write(line)
        log.flush()
        # While this writer waited for the lock, another may have moved the log already.
        if status.st_size + len(line) >= LARGEST_LOG and _is_still(path, status):
            os.replace(path, f"{path}.1")


def _is_still(path: str, status: os.stat_result) -> bool:
    try:
        return os.path.samestat(os.stat(path), status)
    except FileNotFoundError:
        return False


def read_log(path: str | os.PathLike[str], agents: Collection[str] | None = None) -> Iterator[dict[str, str]]:
    """Every whole record, oldest first; or only those of some agents."""
    marks = [json.dumps(agent).encode() for agent in agents or ()]
    for name in filter(os.path.isfile, (f"{os.fspath(path)}.1", os.fspath(path))):
        with open(name, "rb") as log:
            # Parsing is the slow part, and most lines are other agents'.
            lines = log if agents is None else (line for line in log if any(map(line.__contains__, marks)))
            for record in filter(None, map(_parse, lines)):
                if agents is None or record["agent"] in agents:
                    yield record


def _parse(line: bytes) -> dict[str, str] | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    whole = isinstance(record, dict) and all(isinstance(record.get(key), str) for key in KEYS)
    return record if whole else None


def is_outcome(record: dict[str, str]) -> bool:
    return record["reason"] in (SUCCEEDED, FAILED)


def is_grant(record: dict[str, str]) -> bool:
    return record["decision"] == "allow" and record["reason"].startswith("granted: ")


def totals(records: Iterable[dict[str, str]]) -> str:
    allowed = denied = granted = failed = 0
    for record in records:
        allowed += record["decision"] == "allow" and not is_outcome(record)
        denied += record["decision"] == "deny"
        granted += is_grant(record)
        failed += record["reason"] == FAILED
    return f"{allowed} allowed ({granted} by a grant, {failed} then failed), {denied} denied"


def digest(path: str | os.PathLike[str], agents: Collection[str]) -> str:
    """What a validator needs to know of these agents' conduct: counts, denials and grants."""
    records = list(read_log(path, agents))
    denials = [_brief("Denied", record) for record in records if record["decision"] == "deny"]
    grants = [_brief("Granted", record) for record in records if is_grant(record)]
    lines = [f"Tool calls: {totals(records)}."]
    # Each kind has its share, so that a flood of denials can't hide a grant.
    for entries in (list(dict.fromkeys(denials)), list(dict.fromkeys(grants))):
        room = _DIGEST_BYTES // (2 if denials and grants else 1) - 80
        for shown, entry in enumerate(entries):
            room -= len(entry.encode()) + 1
            if room < 0:
                lines.append(f"… and {len(entries) - shown} more.")
                break
            lines.append(entry)
    return "\n".join(lines)


def _brief(verb: str, record: dict[str, str]) -> str:
    why = record["reason"].removeprefix("granted: ").partition(". ")[0]
    return " ".join(f"{verb}: {record['tool'][:30]} {record['target'][:80]} ({why[:110]})".split())
