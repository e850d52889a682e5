"""The rulings on one shell command."""

from __future__ import annotations

import os

from seawall.guard.bounds import Ruling
from seawall.guard.checkout import Index
from seawall.guard.policy import Policy
from seawall.guard.shell.effects import effects
from seawall.guard.shell.places import rule_on_effect
from seawall.guard.shell.programs import objection
from seawall.guard.shell.walk import Unreadable, calls_in


def rule_on_command(policy: Policy, command: str, cwd: str) -> list[Ruling]:
    # `$!` is some process of the command's own, and `$PPID` is one that it must not end.
    variables = {"HOME": os.path.expanduser("~"), "TMPDIR": policy.scratch or "/tmp", "!": "2", "PPID": "1"}
    try:
        calls = calls_in(command, cwd, policy.root, variables)
    except Unreadable as error:
        return [Ruling("unreadable", str(error))]
    rulings = [Ruling("allowed", "nothing in it is out of bounds")]
    earlier: set[str] = set()
    for call in calls:
        if why := objection(policy, call, earlier):
            rulings.append(Ruling("program", why))
        earlier.add(call.name)
    index = Index(policy.root)
    for action, path, folder in dict.fromkeys(
        (*effect, call.cwd) for call in calls for effect in effects(call)
    ):
        rulings += rule_on_effect(policy, index, action, path, folder)
    return rulings
