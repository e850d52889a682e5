"""The guard in the user's own conversation, as the scripts in hooks/ run it.

With no scope set this needs only the standard library, and must load on whatever `python3` a machine has.
"""

from __future__ import annotations

import json
import os
import sys

from seawall import __version__
from seawall.guard.checkout import common_dir, find_top, git_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Compiled dependencies and a stored policy are good only for the Python and the Seawall that stored them.
RUNTIME = f"{sys.implementation.cache_tag} {__version__}"
_HANDED_OVER = "--handed-over"
_WAY_OUT = r"(?:[\w/.@+-]*/)?(?:python[\d.]* -m )?seawall scope(?: off)?"


def scope_file(top: str) -> str:
    """Each checkout of a repository has a scope of its own."""
    own = git_dir(top)
    common = common_dir(own)
    name = "scope.json" if own == common else f"scope-{os.path.basename(own)}.json"
    return os.path.join(common, "seawall", name)


def before_tool() -> None:
    """Never answers "allow", which would skip the user's own permission prompt."""
    top, stored = _locate()
    if not stored:
        return
    if os.path.lexists(stored):
        answer = _under_scope(stored)
    else:
        answer = _answer("ask", _collision(top, os.path.join(os.path.dirname(stored), "live.json")))
    if answer:
        print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}}))


def after_tool() -> None:
    stored = _locate()[1]
    if not os.path.exists(stored):
        return
    try:
        scope = _load(stored)
        event = json.load(sys.stdin.buffer)
        from seawall.guard.decide import record_outcome

        ok = event.get("hook_event_name") != "PostToolUseFailure"
        record_outcome(_policy(scope, event), event["tool_name"], event["tool_input"], ok)
    except Exception:
        return  # the call is over; `before_tool` reports what is broken


def _locate() -> tuple[str, str]:
    try:
        top = find_top(os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
        return top, scope_file(top) if top else ""
    except OSError:
        return "", ""


def _answer(decision: str, reason: str) -> dict[str, Any]:
    return {"permissionDecision": decision, "permissionDecisionReason": reason} if reason else {}


def _under_scope(stored: str) -> dict[str, Any]:
    event = None
    try:
        scope = _load(stored)
        event = json.load(sys.stdin.buffer)
        from seawall.guard.decide import decide, without_secrets

        tool, tool_input = event["tool_name"], event["tool_input"]
        decision = decide(_policy(scope, event), tool, tool_input, event.get("cwd", ""))
        if decision.allow:
            return {"updatedInput": without_secrets(tool_input)} if tool == "Grep" else {}
        reason = decision.reason
    except Exception as error:
        reason = (
            f"A scope is set, but this call could not be checked against {stored} ({type(error).__name__}), "
            "so it is denied. Tell the user to set the scope again, or to lift it with /scope off."
        )
    return {} if _is_way_out(event) else _answer("deny", reason or "The guard refused this call.")


def _is_way_out(event: Any) -> bool:
    import re

    try:
        event = event or json.load(sys.stdin.buffer)
        return event["tool_name"] == "Bash" and bool(re.fullmatch(_WAY_OUT, event["tool_input"]["command"]))
    except (ValueError, LookupError, TypeError):
        return False


def _load(stored: str) -> Any:
    with open(stored, "rb") as file:
        scope = json.load(file)
    if scope["runtime"] != RUNTIME and _HANDED_OVER not in sys.argv:
        script = os.path.join(scope["hooks"], os.path.basename(sys.argv[0]))
        if os.path.isfile(script):
            os.execv(scope["python"], [scope["python"], "-I", "-S", script, _HANDED_OVER])
    sys.path.extend(scope["libraries"])
    return scope


def _policy(scope: Any, event: Any) -> Any:
    from seawall.guard.policy import Policy

    policy = Policy(**scope["policy"])
    if event.get("agent_id"):
        policy.agent = f"{policy.agent}/{event.get('agent_type') or 'subagent'}"
    return policy


def _collision(top: str, live_file: str) -> str:
    """A warning, if a run is live and one of its plans declares the file that is about to be edited."""
    if not os.path.exists(live_file):
        return ""
    try:
        with open(live_file, "rb") as file:
            live = json.load(file)
        os.kill(live["pid"], 0)
        event = json.load(sys.stdin.buffer)
        from seawall.guard.decide import EDITORS
        from seawall.guard.policy import resembles

        typed = event["tool_input"][EDITORS[event["tool_name"]]]
        path = os.path.relpath(os.path.realpath(os.path.join(event.get("cwd") or top, typed)), top)
        owners = [plan for plan, scope in live["running"].items() if resembles(scope, path)]
    except Exception:
        return ""  # the run is over, or this is no edit. With no scope set, nothing may get in the user's way
    if not owners or path.startswith("../"):
        return ""
    return f"Plan {owners[0]} is running and declares {path}. An edit here can hold up its delivery."
