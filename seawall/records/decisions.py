"""The list of decisions in STATE.md."""

import re
from collections.abc import Sequence

from seawall.records.document import Document

_DECISIONS = r"((key|recent) )?decisions( made| log)?( \(.*)?"
_NOTHING = re.compile(r"(?i)[\W_]*(none( yet)?|no decisions( \w+)? yet)[\W_]*")


def add_decisions(state: Document, plan_id: str, decisions: Sequence[str]) -> None:
    lines = state.own_text(_DECISIONS)
    present = {line.text for line in lines}
    new = [text for text in _decision_lines(plan_id, decisions) if text not in present]
    if not (lines and new):
        return
    items = [line for line in lines if re.match(r"[-*+] ", line.text)]
    if placeholder := next((line for line in lines if _NOTHING.fullmatch(line.text)), None):
        state.add(placeholder, *new)
        state.remove(placeholder)
    elif items:
        state.add(state.item_end(items[-1]), *new)
    else:
        state.add(lines[-1], "", *new)


def remove_decisions(state: Document, plan_id: str, decisions: Sequence[str]) -> None:
    ours = _decision_lines(plan_id, decisions)
    for line in state.own_text(_DECISIONS):
        if line.text in ours:
            state.remove(line)


def _decision_lines(plan_id: str, decisions: Sequence[str]) -> list[str]:
    return [f"- [Phase {plan_id}]: {decision}" for decision in decisions]
