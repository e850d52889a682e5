"""Where a run stands, in a few lines: what was delivered and proven, what it cost, and what to do next."""

import shlex
from collections.abc import Iterator
from textwrap import indent

from seawall.cli.views.words import duration, first_line, job_name, money, spending, state_word
from seawall.engine.questions import next_command, run_command
from seawall.engine.snapshot import Snapshot, cost_by_role
from seawall.engine.state import INTEGRATION, PLANNER, Job, Question
from seawall.text import count, listed

_MOST_NAMED = 8  # in one sentence; `seawall report` has them all
_PLAINER = {
    "test passed": "the tests passed",
    "start passed": "the app started",
    "test absent": "no tests were run",
}


def closing_report(seen: Snapshot) -> str:
    if seen.run.goal or not seen.jobs:
        blocks = [f"{seen.headline}\n{seen.run.message}".strip()]
    else:
        blocks = ["\n".join([seen.headline, *_plans(seen)]), "\n".join(_account(seen)), *_diagnostics(seen)]
    return "\n\n".join(filter(None, [*blocks, *map(question_text, seen.questions), next_step(seen)]))


def question_text(question: Question) -> str:
    commands = {answer_command(question, word): what for word, what in question.options.items()}
    width = max(map(len, commands), default=0)
    options = [f"  {command:<{width}}  {what}" for command, what in commands.items()]
    return "\n".join([question_title(question), indent(question.text.strip(), "  "), "", *options])


def question_title(question: Question) -> str:
    about = "" if question.plan in ("", PLANNER) else f" about {job_name(question.plan)}"
    return f"Question {question.name}{about}"


def answer_command(question: Question, choice: str) -> str:
    return f"seawall answer {question.name} {shlex.quote(choice)}"


def hold_up(seen: Snapshot, job: Job) -> str:
    """Why the job is going no further, if it is not."""
    if job.id in seen.run.left_out:
        return "left out by --wave or --gaps-only"
    if job.state in ("blocked", "failed", "waiting"):
        return first_line(job.reason)
    if job.state not in ("pending", "landed") and not seen.live:
        return "stopped at this step, and goes on when you run again"
    if job.state == "pending" and seen.state not in ("running", "interrupted"):
        unmet = [id for id in job.needs if id in seen.jobs and seen.jobs[id].state != "landed"]
        return f"not started: it needs {_some(unmet)}" if unmet else ""
    return ""


def findings(seen: Snapshot) -> dict[str, list[str]]:
    """What was delivered and proven, and what was not, under a title each."""
    run = seen.run
    held = run.undelivered and not seen.live
    titled = {
        "Delivered": _delivered(seen),
        "Not delivered": [f"the work waits on {run.branch}. {run.message}".strip()] if held else [],
        "Left out": _ignored(seen),
        "Note": [run.message] if run.message and not held else [],
        "Gap": run.gaps,
        "Proven": list(_proven(seen)),
        "Not proven": list(_unproven(seen)),
    }
    return {title: items for title, items in titled.items() if items}


def next_step(seen: Snapshot) -> str:
    run = seen.run
    again = next_command(run)
    if seen.questions:
        first = seen.questions[0]
        if first.kind == "review":
            return "Next: `seawall review`."
        then = "" if seen.live or run.goal else f", then `{again}`"
        return f"Next: answer {first.name} (add --note TEXT to say more){then}."
    if seen.live:
        return "Next: `seawall status --watch` follows it."
    if seen.state == "done" and run.left_out:
        return f"Next: `{run_command(run.number, {'ws': run.flags.get('ws')})}` for the other plans."
    if seen.state == "done":
        return "" if run.goal else "Next: try the result. `seawall report` shows the diffs and the evidence."
    # A failed job that still has a question has been answered, and needs no --retry.
    failed = any(job.state == "failed" and not job.question for job in seen.jobs.values())
    retry = failed and seen.state in ("unfinished", "gaps_found") and not run.undelivered
    return f"Next: `{again}{' --retry' if retry else ''}`."


def _plans(seen: Snapshot) -> Iterator[str]:
    shown = [*seen.plans, *(job for job in seen.jobs.values() if not job.is_plan and job.state != "landed")]
    width = max((len(job_name(job.id)) for job in shown), default=0)
    for job in shown:
        cost = money(usd) if (usd := seen.cost_of(job)) else ""
        detail = first_line(hold_up(seen, job), 100) or first_line(job.title, 70)
        yield f"  {job_name(job.id):<{width}}  {state_word(job):<10} {cost:>6}  {detail}".rstrip()


def _account(seen: Snapshot) -> Iterator[str]:
    for title, items in findings(seen).items():
        yield from (f"{title}: {item}" for item in (items if title == "Gap" else ["; ".join(items)]))
    roles = ", ".join(f"{role} {money(usd)}" for role, usd in cost_by_role(seen.spans).items())
    detail = f" ({roles}), in {duration(seen.seconds(seen.spans))}" if roles else ""
    yield f"Cost: {spending(seen)}, at list prices{detail}"


def _diagnostics(seen: Snapshot) -> Iterator[str]:
    """The whole story of each failure that no open question tells."""
    asked = {question.id for question in seen.questions}
    for job in seen.jobs.values():
        if job.state == "failed" and job.question not in asked and first_line(job.reason, 100) != job.reason:
            yield f"Why {job_name(job.id)} failed\n{indent(job.reason.strip(), '  ')}"


def _delivered(seen: Snapshot) -> list[str]:
    plans = {job.id for job in seen.plans}
    landings = [one for one in seen.run.landings if one["delivered"] and one["plan"] in plans]
    if not landings:
        return [] if seen.live or seen.run.undelivered else ["nothing"]
    commits = count(sum(len(landing["commits"]) for landing in landings), "commit")
    files = count(len({path for landing in landings for path in landing["files"]}), "file")
    return [f"{commits} changing {files}, to {seen.run.target or 'your detached HEAD'}"]


def _landed(seen: Snapshot) -> list[Job]:
    ids = {landing["plan"] for landing in seen.run.landings}
    return [job for job in seen.plans if job.id in ids]


def _ignored(seen: Snapshot) -> list[str]:
    """A plan can land without a file that it declares."""
    lacking = [
        job.id for job in _landed(seen) if any(one.startswith("Git ignores") for one in job.work.remarks)
    ]
    return [f"files of {_some(lacking)} that git ignores; the SUMMARY says where they are"] if lacking else []


def _checks(seen: Snapshot, passed: bool) -> list[str]:
    standings = seen.run.standings.items() if seen.run.landings else ()
    return [_plainly(f"{name} {words}") for name, words in standings if words.startswith("passed") == passed]


def _plainly(text: str) -> str:
    terse = next(filter(text.startswith, _PLAINER), None)
    return text.replace(terse, _PLAINER[terse], 1) if terse else text


def _proven(seen: Snapshot) -> Iterator[str]:
    yield from _checks(seen, passed=True)
    if proofs := sum(proves for job in _landed(seen) for proves in job.work.proofs.values()):
        yield f"{count(proofs, 'verify command')} passed"


def _unproven(seen: Snapshot) -> Iterator[str]:
    landed, review = _landed(seen), seen.jobs.get(INTEGRATION)
    yield from _checks(seen, passed=False)
    if bare := [job.id for job in landed if not any(job.work.proofs.values())]:
        yield f"only agents judged the tasks of {_some(bare)}"
    if idle := [job.id for job in landed if job.id not in bare and not all(job.work.proofs.values())]:
        yield f"a verify command of {_some(idle)} could not have failed"
    if disputed := [job.id for job in landed if job.work.disputes]:
        yield f"a verify command of {_some(disputed)} was disputed"
    if seen.run.flaky:
        yield f"flaky: {_some(seen.run.flaky)}"
    if review and review.state == "failed" and not review.verdict:
        yield "the phase was not reviewed as a whole"
    judged = [review] if review and review.verdict else landed
    if by_eye := [first_line(item, 120) for job in judged for item in job.verdict.get("needs_person", ())]:
        yield f"only a person can confirm: {_some(list(dict.fromkeys(by_eye)))}"


def _some(names: list[str]) -> str:
    return listed(names, _MOST_NAMED)
