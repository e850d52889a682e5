"""Every question that a run can ask. Each says what happened, what to look at and what its options do."""

import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from seawall.engine.state import Job, Question, Run
from seawall.plans.model import Task

MAX_REQUEUES = 5
_SKIP = {"skip": "leave this plan undone; its work is kept, and plans that need it are blocked"}


class Pause(Exception):
    """The step can't go on until a person has answered."""

    def __init__(self, question: Question) -> None:
        self.question = question


def run_command(number: str, flags: Mapping[str, Any]) -> str:
    """What to type to run that phase with those flags."""
    workstream = ["--ws", flags["ws"]] if flags.get("ws") else []
    return shlex.join(["seawall", "run", number, *(flags.get("words") or workstream)])


def next_command(run: Run) -> str:
    return "seawall plan" if run.goal else run_command(run.number, run.flags)


def checkpoint(task: Task, where: str) -> Question:
    options = {
        "human-verify": {"approve": "go on", "reject": "have it corrected; say what is wrong in a note"},
        "human-action": {"done": "you have done it, so go on", **_SKIP},
        "decision": dict.fromkeys(task.options, "go on with this choice")
        or {"decided": "go on with the decision in your note"},
    }[task.kind]
    text = f"Task {task.number} needs you. {where}\n\n{task.text}"
    return Question("checkpoint", text, options, {"task": task.number, "kind": task.kind})


def failed(run: Run, job: Job, account: str) -> Question:
    options = {"retry": "try again with fresh counts; a note goes to the next agent"}
    if job.is_plan:
        options["replan"] = "have the planner split it differently; it gets the history, and any note"
    if job.requeues >= MAX_REQUEUES:
        del options["retry"]
        causes = [*job.history, *(repair["diagnosis"] for repair in job.repairs)]
        lines = dict.fromkeys(why.strip().partition("\n")[0][:300] for why in causes)
        account += f"\n\nIt has been queued again {MAX_REQUEUES} times, the limit. Unresolved:"
        account += "".join(f"\n- {line}" for line in list(lines)[-8:] or [job.reason.partition("\n")[0]])
    if job.work.head != job.work.base:
        account += f"\n\nIts work is kept: git switch --detach {run.ref(job.id)}"
    if job.is_plan:
        account += "\nEditing the plan, or its list of files, also queues it again."
    return Question("failed", account, options | (_SKIP if job.is_plan else {"skip": "leave it as it is"}))


def stuck(why: str) -> Question:
    return Question("stuck", why, {"retry": "go on; a note goes to the next agent", **_SKIP})


def cannot_run(what: str, output: str) -> Question:
    text = (
        f"{what} can't run, so nothing is proven.\n\n{output}\n\n"
        "Install what is missing, or set the command in .claude/seawall.json (empty means there is none)."
    )
    options = {"retry": "try again; running the phase again does the same", **_SKIP}
    return Question("cannot_run", text, options, {"what": what}, shared=True)


def unclear(name: str, command: str, output: str) -> Question:
    text = (
        f"The {name} check (`{command}`) failed before this phase too, and its output does not show "
        f"whether anything new is wrong.\n\n{output}"
    )
    options = {
        "accept": "go on without this check for this phase, and report it as unproven",
        "repair": "count it as red, and have a debugger repair it",
    }
    return Question("unclear", text, options, {"check": name}, shared=True)


def no_verdict(job: Job, why: str) -> Question:
    diff = f"git diff {job.work.base[:10]} {job.work.head[:10]}"
    text = f"The validator gave no verdict in 3 tries: {why}\nTo review the work yourself: {diff}"
    options = {"retry": "run the validator again", "approve": "you have reviewed it by hand, so go on"}
    return Question("no_verdict", text, options | _SKIP)


def grant(asks: Mapping[str, str]) -> Question:
    listed = "\n".join(f"- {path}: {reason}" for path, reason in asks.items())
    text = f"The agent asks to write files that the plan does not declare, and the scope is strict.\n{listed}"
    options = {"allow": "let it write them", "deny": "have it do without them"}
    return Question("grant", text, options, {"asks": dict(asks)})


def protected(paths: Iterable[str]) -> Question:
    paths = list(paths)
    text = f"The plan declares protected paths: {', '.join(paths)}. Nothing has been spent on it."
    options = {"allow": "let its agent write them", "deny": "run the plan without them", **_SKIP}
    return Question("protected", text, options, {"paths": paths})


def docker(socket: str) -> Question:
    text = (
        f"The plan uses Docker. Whoever can reach {socket} can leave the sandbox and change anything on "
        "this machine, so it is hidden. Your answer holds for this project from now on."
    )
    options = {"allow": "let sandboxed commands use Docker", "deny": "go on with Docker hidden"}
    return Question("docker", text, options, shared=True)


def phase_budget(spent: str) -> Question:
    text = f"{spent}\nWork so far is kept. `seawall status` shows where it went."
    options = {"raise": "allow as much again, and go on", "stop": "leave the waiting plans undone"}
    return Question("phase_budget", text, options, shared=True)


def agent_budget(role: str, detail: str) -> Question:
    text = f"The {role} ran out of its own budget (budget.{role}_usd or _tokens). {detail}\nIts work is kept."
    return Question("agent_budget", text, {"raise": "go on, with a larger budget for this plan", **_SKIP})


def review(changesets: Iterable[str], editions: Mapping[str, str]) -> Question:
    """`editions` says what was on offer, so that work which lands later is not approved unseen."""
    text = (
        f"Passing work is held for your review: {', '.join(changesets)}.\n"
        "Go through it with `seawall review`, or /phase-review in Claude Code."
    )
    options = {
        "approve": "approve all that you have not decided otherwise, and deliver",
        "finalise": "deliver only what you have approved, and go on with what you rejected",
        "stop": "deliver only what you have approved, and leave what you rejected for later",
    }
    return Question("review", text, options, {"editions": dict(editions)}, shared=True)


def rejected(what: str) -> Question:
    return Question("stuck", what, {"continue": "have it done again now; a note goes to the agent", **_SKIP})


def damaged(moved_to: str) -> Question:
    text = (
        f"The state database was damaged, and is now at {moved_to}. Git and the SUMMARY files still show "
        "what has landed, but the counts of attempts and of money spent are lost."
    )
    options = {"continue": "go on from git and the SUMMARY files", "stop": "do nothing for now"}
    return Question("damaged", text, options, shared=True)
