"""The first layer: one decision per tool call, for agents and for the user's own conversation alike."""

from __future__ import annotations

import os

from seawall.guard import audit
from seawall.guard.access import destinations, outside, rule_on_read, rule_on_write, secret_refusal
from seawall.guard.bounds import Ruling, enact, granted, rule_on_change
from seawall.guard.kinds import is_secret_path, secret_globs
from seawall.guard.policy import USER, Policy
from seawall.guard.secrets import KEY_ADVICE, known_keys, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

EDITORS = {
    "Write": "file_path",
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "NotebookEdit": "notebook_path",
}
SHELLS = ("Bash", "Monitor")
_TARGETS = ("file_path", "notebook_path", "command", "pattern", "url", "query", "skill", "message")


class Decision:
    def __init__(self, allow: bool, reason: str) -> None:
        self.allow, self.reason = allow, reason

    def __repr__(self) -> str:
        return f"Decision({self.allow}, {self.reason!r})"


def decide(policy: Policy, tool: str, tool_input: Mapping[str, Any], cwd: str | os.PathLike[str]) -> Decision:
    """Never raises: whatever goes wrong, a log that can't be written included, is a denial."""
    try:
        rulings = _rule(policy, tool, tool_input, os.path.join(policy.folder, cwd or ""))
    except Exception as error:
        rulings = [Ruling("error", _breakdown(error))]
    refusals = [ruling for ruling in rulings if not ruling.allow]
    # A call that is refused earns no grant for its other parts.
    telling = refusals or [ruling for ruling in rulings if ruling.kind == "granted"]
    try:
        reasons = dict.fromkeys(ruling.reason for ruling in telling or rulings[:1])
        decision = Decision(not refusals, redact(" ".join(list(reasons)[:3])))
        audit.append(policy, tool, _target(policy, tool_input), decision.allow, decision.reason)
        for ruling in telling:
            enact(policy, ruling)
        if tool in EDITORS and decision.allow:
            policy.edited.update(ruling.path for ruling in rulings)
    except Exception as error:
        return Decision(False, _breakdown(error))
    return decision


def claim(policy: Policy, paths: Iterable[str], reason: str) -> str:
    """Answer `claim_files`, with a line for each path."""
    reason = " ".join(redact(reason).split())[:300]
    if not reason:
        return "Nothing was granted. Give a reason: it is shown to the reviewer."
    lines = []
    for typed in dict.fromkeys(paths):
        ruling = _rule_on_claim(policy, typed, reason)
        audit.append(policy, "claim_files", ruling.path or typed, ruling.allow, ruling.reason)
        enact(policy, ruling)
        lines.append(f"Granted: {policy.shown(ruling.path)}" if ruling.allow else f"Refused: {ruling.reason}")
    return "\n".join(lines) or "Nothing was granted. Name at least one file."


def record_outcome(policy: Policy, tool: str, tool_input: Mapping[str, Any], ok: bool) -> None:
    try:
        audit.append(policy, tool, _target(policy, tool_input), True, audit.SUCCEEDED if ok else audit.FAILED)
    except OSError:
        return  # the call is over, and the next decision denies if the log is still broken


def without_secrets(grep_input: Mapping[str, Any]) -> dict[str, Any]:
    """The input of an allowed Grep, changed so that a search of a folder passes over secret files."""
    globs = [grep_input.get("glob") or "", *(f"!{glob}" for glob in secret_globs())]
    return {**grep_input, "glob": " ".join(globs).strip()}


def _rule(policy: Policy, tool: str, tool_input: Mapping[str, Any], cwd: str) -> list[Ruling]:
    if not _has_tool(policy, tool):
        own = ", ".join(name for name in policy.tools if not name.endswith("__"))
        return [Ruling("tool", f"The {policy.role} has no {tool} tool. Use {own}.")]
    if tool in EDITORS:
        places = destinations(tool_input[EDITORS[tool]], cwd)
        return [*(rule_on_write(policy, real) for real in places), *_rule_on_text(tool_input, places[0])]
    if tool in SHELLS:
        from seawall.guard.shell.command import rule_on_command

        return rule_on_command(policy, tool_input["command"], cwd)
    if tool == "Read":
        return _rule_on_reading(policy, tool_input["file_path"], cwd)
    if tool in ("Grep", "Glob"):
        return _rule_on_search(policy, tool, tool_input, cwd)
    return [Ruling("allowed", "allowed tool")]


def _has_tool(policy: Policy, tool: str) -> bool:
    servers = tuple(name for name in policy.tools if name.endswith("__"))
    return policy.role == USER or tool in policy.tools or tool.startswith(servers)


def _rule_on_reading(policy: Policy, typed: str, cwd: str) -> list[Ruling]:
    return [rule_on_read(policy, typed, real) for real in destinations(typed, cwd)]


def _rule_on_search(policy: Policy, tool: str, tool_input: Mapping[str, Any], cwd: str) -> list[Ruling]:
    folder = tool_input.get("path") or "."
    glob = tool_input.get("pattern" if tool == "Glob" else "glob") or ""
    if tool == "Glob":  # its pattern may lead anywhere
        folder = os.path.join(folder, os.path.dirname(glob.partition("*")[0].partition("{")[0]))
    rulings = _rule_on_reading(policy, folder, cwd)
    for part in glob.split():
        start, _, choices = part.partition("{")
        sought = ((start + choice).rstrip("*") for choice in choices.replace("}", "").split(","))
        if not part.startswith("!") and any(map(is_secret_path, sought)):
            rulings.append(secret_refusal(part))
    return rulings


def _rule_on_text(tool_input: Mapping[str, Any], real: str) -> list[Ruling]:
    """Refuse a key that the edit brings in. One that the file holds already is not the agent's doing."""
    edits = (tool_input, *tool_input.get("edits", ()))
    texts = [edit.get(key) or "" for edit in edits for key in ("content", "new_string", "new_source")]
    keys = known_keys("\n".join(texts))
    if keys and os.path.isfile(real):
        with open(real, encoding="utf-8", errors="replace") as file:
            before = file.read()
        keys = {value: kind for value, kind in keys.items() if value not in before}
    return [
        Ruling("secret", f"This text holds a real-looking {kind}. {KEY_ADVICE}") for kind in keys.values()
    ]


def _rule_on_claim(policy: Policy, typed: str, reason: str) -> Ruling:
    from_top = typed.startswith(policy.prefix) and not os.path.lexists(os.path.join(policy.folder, typed))
    try:
        real = destinations(typed, policy.root if from_top else policy.folder)[-1]
    except ValueError as error:
        return Ruling("error", f"{typed[:80]!r} names no file: {error}.")
    path = policy.inside(real)
    if path is None:
        return outside(policy, real)
    ruling = rule_on_change(policy, path, claim=reason)
    if ruling.kind != "protected" and (os.path.isdir(real) or typed.endswith("/") or "*" in typed):
        return Ruling("error", f"{typed} is a folder or a pattern. Name each file.")
    if ruling.kind == "allowed" and policy.role == "executor" and path not in (*policy.files, *policy.grants):
        # Inside a declared folder, a claim vouches for a file that would pass for a stray binary or litter.
        return granted(path, reason)
    return ruling


def _target(policy: Policy, tool_input: object) -> str:
    given = tool_input if isinstance(tool_input, dict) else {}
    target = next((given[key] for key in _TARGETS if isinstance(given.get(key), str)), "")
    if isinstance(given.get("path"), str):
        target = f"{target} in {given['path'].removeprefix(policy.root + '/')}"
    return str(target.removeprefix(policy.root + "/"))


def _breakdown(error: Exception) -> str:
    what = f"{type(error).__name__}: {redact(str(error))[:200]}"
    return f"The guard could not check this call ({what}), so it is denied. Try it in a simpler form."
