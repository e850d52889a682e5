"""The Messages API's formats: a request as it arrives, and a reply as JSON or as server-sent events."""

import json
import time
import uuid
from dataclasses import dataclass, field
from typing import Any

from seawall.rehearsal.replies import Failure, Reply

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}

# The CLI puts this in the model's mouth when it resumes a conversation that was cut short.
_FILLER = "No response requested."


@dataclass
class Request:
    role: str  # from the X-Seawall-Agent header; "" for any other caller
    plan: str
    conversation: int  # how many conversations this role had about this plan before
    headers: dict[str, str] = field(repr=False)  # names in lower case
    body: dict[str, Any] = field(repr=False)
    size: int  # in bytes
    started: float = field(default_factory=time.time)
    ended: float = 0.0  # 0 until it is answered

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def turn(self) -> int:
        """How many replies this conversation has had."""
        return sum(_is_reply(message) for message in self.body["messages"])

    @property
    def system(self) -> str:
        return _text(self.body.get("system", ""))

    @property
    def brief(self) -> str:
        return _text(self.body["messages"][0]["content"])

    @property
    def results(self) -> list[str]:
        """What the tools of the last reply returned, in the order of the calls."""
        messages = self.body["messages"]
        last = next((_blocks(one, "tool_use") for one in reversed(messages) if _is_reply(one)), [])
        found = {block["tool_use_id"]: block for one in messages for block in _blocks(one, "tool_result")}
        return [_text(found[call["id"]].get("content", "")) for call in last]


def _blocks(message: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    content = message["content"]
    return [] if isinstance(content, str) else [block for block in content if block["type"] == kind]


def _is_reply(message: dict[str, Any]) -> bool:
    return message["role"] == "assistant" and _text(message["content"]) != _FILLER


def _text(content: str | list[dict[str, Any]]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if block["type"] == "text")


def error_body(failure: Failure) -> dict[str, Any]:
    kind = _ERROR_TYPES.get(failure.status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": failure.message}}


def message_body(reply: Reply, request: Request) -> dict[str, Any]:
    content: list[dict[str, Any]] = [
        {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": call.name, "input": call.input}
        for call in reply.calls
    ]
    if reply.text or not content:
        content.insert(0, {"type": "text", "text": reply.text or "I have nothing to add."})
    # Capped, so that a script may send more than any model could without the CLI finding its context full.
    estimate = {
        "input_tokens": min(request.size // 4, 100_000),
        "output_tokens": min(len(json.dumps(content)) // 4, 32_000),
    }
    return {
        "type": "message",
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "role": "assistant",
        "model": request.model,
        "content": content,
        "stop_reason": "tool_use" if reply.calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 0, "output_tokens": 0, **(reply.usage or estimate)},
    }


def stream_events(message: dict[str, Any]) -> list[bytes]:
    opening: dict[str, Any] = dict(
        message, content=[], stop_reason=None, usage=message["usage"] | {"output_tokens": 1}
    )
    events = [_event("message_start", message=opening)]
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            _event("content_block_start", index=index, content_block=empty),
            _event("content_block_delta", index=index, delta=delta),
            _event("content_block_stop", index=index),
        ]
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    usage = {"output_tokens": message["usage"]["output_tokens"]}
    return [*events, _event("message_delta", delta=stop, usage=usage), _event("message_stop")]


def _event(kind: str, **fields: Any) -> bytes:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()
