"""Seawall's entries in Claude Code's settings: hooks/hooks.json with this machine's paths filled in."""

import json
from typing import Any

from seawall.bundle import BUNDLE
from seawall.files import read_text

MARK = " # seawall init"  # ends each command; hooks/launch.sh looks for it too

Json = dict[str, Any]


def hook_entries(launcher: str, python: str) -> Json:
    """The plugin's hooks, aimed at a launcher and an interpreter. Both are given as shell words."""
    events: Json = json.loads(read_text(BUNDLE / "hooks" / "hooks.json"))["hooks"]
    for hook in _hooks(events):
        hook["command"] = hook_command(hook["command"].split()[-1], launcher, python)
    return events


def hook_command(script: str, launcher: str, python: str) -> str:
    # The launcher goes with the package, so after an uninstall this does nothing.
    return f'launch={launcher}; [ -f "$launch" ] || exit 0; exec sh "$launch" {script} {python}{MARK}'


def our_hooks(settings: Json) -> list[Json]:
    return [hook for hook in _hooks(settings.get("hooks") or {}) if _is_ours(hook)]


def without_ours(settings: Json) -> Json:
    """A copy without Seawall's entries, or the groups and events that held nothing else."""
    rest = {key: value for key, value in settings.items() if not (key == "statusLine" and _is_ours(value))}
    events = {}
    for event, groups in (settings.get("hooks") or {}).items():
        kept = [
            group | {"hooks": theirs}
            for group in groups
            if (theirs := [hook for hook in group["hooks"] if not _is_ours(hook)]) or not group["hooks"]
        ]
        if kept or not groups:
            events[event] = kept
    if events:
        rest["hooks"] = events
    else:
        rest.pop("hooks", None)
    return rest


def wrong_shape(settings: Any) -> str:
    if not isinstance(settings, dict):
        return "the file must hold a JSON object"
    if not isinstance(events := settings.get("hooks", {}), dict):
        return '"hooks" must be an object, with a list for each event'
    for event, groups in events.items():
        if not isinstance(groups, list) or not all(
            isinstance(group, dict) and isinstance(group.get("hooks"), list) for group in groups
        ):
            return f'"hooks.{event}" must be a list of objects, each with a list under "hooks"'
    return ""


def _hooks(events: Json) -> list[Json]:
    return [hook for groups in events.values() for group in groups for hook in group["hooks"]]


def _is_ours(entry: object) -> bool:
    return isinstance(entry, dict) and str(entry.get("command")).endswith(MARK)
