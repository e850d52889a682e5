"""The schemas of what agents return, and of the tools that they call."""

from typing import Any

Schema = dict[str, Any]


def _object(required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": required.split()}


def _text(description: str = "") -> Schema:
    return {"type": "string"} | ({"description": description} if description else {})


def _list(description: str = "", items: Schema | None = None) -> Schema:
    return _text(description) | {"type": "array", "items": items or _text()}


def _one_of(words: str) -> Schema:
    return {"type": "string", "enum": words.split()}


FINISH_TASK = _object(
    "task message",
    task={"type": "integer", "description": "The task's number"},
    message=_text("The commit's subject, such as 'feat: add the login form'"),
    red={"type": "boolean", "description": "Commit a test that fails for now"},
    discard={"type": "boolean", "description": "Drop the changes that this tool last refused"},
    dispute=_text("Why the task's verify command is itself wrong"),
)
CLAIM_FILES = _object("paths reason", paths=_list(), reason=_text())

# A model fills in fields in order, so reasons come before the verdict that they lead to.
RESULTS = {
    "executor": _object(
        "status",
        status=_one_of("done blocked"),
        summary=_text("One line: what now exists"),
        decisions=_list("Choices that later work should know of"),
        deviations=_list("Where you left the plan, and why"),
        reason=_text("If blocked: what you need"),
        dispute=_text("Why a command in the plan's <verification> is itself wrong"),
    ),
    "validator": _object(
        "verdict",
        reasons=_list("If it fails: what must change"),
        verdict=_one_of("pass fail"),
        needs_person=_list("What only a person can confirm; usually nothing"),
    ),
    "debugger": _object(
        "verdict diagnosis",
        diagnosis=_text("The root cause"),
        verdict=_one_of("fix expected needs_human"),
        files=_list("Every file to change, relative to the working folder"),
        action=_text("What to do"),
        verify=_text("A shell command that passes once it is done"),
        fixed_by=_text("If expected: the id of the plan that makes it pass"),
    ),
    "merger": _object("status", status=_one_of("done clash"), reason=_text()),
    "planner": _object(
        "title plans",
        title=_text("The phase's name, in 2 to 5 words"),
        plans=_list(
            items=_object(
                "title objective tasks",
                title=_text(),
                objective=_text(),
                depends_on=_list("Positions in this list, from 1", {"type": "integer"}),
                cohesion_group=_text(),
                truths=_list(),
                tasks=_list(
                    items=_object(
                        "name files action verify",
                        name=_text(),
                        files=_list(),
                        action=_text(),
                        verify=_text(),
                        done=_text("How to tell that it is finished"),
                    )
                ),
            )
        ),
    ),
}
