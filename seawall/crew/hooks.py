"""What stands between an agent and its tools: the guard, the sandbox and the completion gate."""

from collections.abc import Awaitable, Callable
from typing import Any

from claude_agent_sdk import HookMatcher, PermissionResultAllow, PermissionResultDeny, ToolPermissionContext
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from seawall.crew.assignment import Assignment
from seawall.crew.lane import Lane
from seawall.crew.transcripts import redacted
from seawall.crew.watch import Watch
from seawall.guard.decide import decide, record_outcome, without_secrets
from seawall.guard.secrets import redact

Json = dict[str, Any]

_RESULT_TOOL = "StructuredOutput"
_CLOSING_TOOLS = (_RESULT_TOOL, "mcp__seawall__finish_task")
# A file is shown as it is, or the agent's edits would not match it, or would write the mask back.
_FILE_TOOLS = ("Read", "Write", "Edit")
_TARGETS = ("file_path", "command", "pattern", "skill", "task", "paths")


class Hooks:
    def __init__(self, assignment: Assignment, watch: Watch, lane: Lane) -> None:
        self._assignment = assignment
        self._watch = watch
        self._lane = lane
        self._allowed: dict[str, Json] = {}  # calls under way, as the agent wrote them

    def matchers(self) -> dict[Any, list[HookMatcher]]:
        handlers = {
            "PreToolUse": self._before,
            "PostToolUse": self._after,
            "PostToolUseFailure": self._after,
            "PostToolBatch": self._between_requests,
            "Stop": self._between_requests,
        }
        return {event: [self._matcher(handler)] for event, handler in handlers.items()}

    async def permit(
        self, tool: str, tool_input: Json, context: ToolPermissionContext
    ) -> PermissionResultAllow | PermissionResultDeny:
        """The CLI asks again about paths such as .claude/ and .npmrc. The guard's word is final."""
        if context.tool_use_id in self._allowed:
            return PermissionResultAllow()
        return PermissionResultDeny(message="The guard has not allowed this call.")

    def _matcher(self, handler: Callable[[Json], Awaitable[Json]]) -> HookMatcher:
        async def callback(event: Any, *_: object) -> Any:
            with self._watch.guarding():
                return await handler(event)

        # The gate may take as long as the attempt has left, so our own limit must come first.
        seconds = self._assignment.settings["limits.attempt_minutes"] * 60 + 60
        return HookMatcher(hooks=[callback], timeout=seconds, on_failure="block")

    async def _before(self, event: Json) -> Json:
        tool, tool_input = event["tool_name"], event["tool_input"]
        self._watch.tool_started(event["tool_use_id"])
        self._assignment.on_action(action := _describe(tool, tool_input, event["cwd"]))
        answer: Json = {"hookEventName": "PreToolUse", "permissionDecision": "allow"}
        if reason := await self._objection(tool, tool_input, event["cwd"], event["tool_use_id"]):
            answer |= {"permissionDecision": "deny", "permissionDecisionReason": redact(reason)}
            if tool not in _CLOSING_TOOLS:  # work that is sent back broke no boundary
                self._assignment.on_action(f"denied: {action}")
        else:
            self._allowed[event["tool_use_id"]] = tool_input
            if tool == "Bash":
                wrapped = self._assignment.shell.wrap(tool_input["command"])
                answer["updatedInput"] = tool_input | {"command": wrapped}
            elif tool == "Grep":
                answer["updatedInput"] = without_secrets(tool_input)
        return {"hookSpecificOutput": answer}

    async def _objection(self, tool: str, tool_input: Json, cwd: str, call_id: str) -> str | None:
        if self._watch.closed:
            return "This call was not run, because your turn had already ended."
        decision = decide(self._assignment.policy, tool, tool_input, cwd)
        if not decision.allow:
            return decision.reason or "The guard refused this call."
        if tool in _CLOSING_TOOLS and self._watch.lost_an_edit(before=call_id):
            return "Not run, as an edit earlier in this reply failed. Put that right, then call this again."
        if tool != _RESULT_TOOL:
            return None
        # The CLI checks the schema only after the hooks, and the gate must be able to rely on it.
        if error := best_match(Draft202012Validator(self._assignment.schema).iter_errors(tool_input)):
            return f"The result does not fit the schema at {error.json_path}: {error.message[:500]}"
        gate = self._assignment.gate
        return await self._lane.run(gate, tool_input) if gate else None

    async def _after(self, event: Json) -> Json:
        tool, worked = event["tool_name"], event["hook_event_name"] == "PostToolUse"
        tool_input = self._allowed.pop(event["tool_use_id"], event["tool_input"])
        record_outcome(self._assignment.policy, tool, tool_input, worked)
        if worked and tool == _RESULT_TOOL:
            self._watch.result = redacted(tool_input)
        self._watch.must_stop()
        if worked and tool not in _FILE_TOOLS:
            output = redacted(event["tool_response"])
            if output != event["tool_response"]:
                return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}}
        return {}

    async def _between_requests(self, event: Json) -> Json:
        """A reply that is paid for gets all its tools run, so limits take effect only here."""
        return {"continue_": False} if self._watch.must_stop() else {}


def _describe(tool: str, tool_input: Json, cwd: str) -> str:
    target = next((str(tool_input[name]) for name in _TARGETS if name in tool_input), "")
    line = redact(target[:2000]).removeprefix(f"{cwd}/").strip().partition("\n")[0]
    return f"{tool.rpartition('__')[2]} {line[:100]}".strip()
