"""Where a run stands, in a few lines: what was delivered and proven, what it cost, and what to do next."""

from collections.abc import Iterator
from textwrap import indent

from seawall.cli.views.schedule import count
from seawall.engine.snapshot import Snapshot
from seawall.engine.state import Job, Question


def closing_report(seen: Snapshot) -> str:
    blocks = ["\n".join(_standing(seen)), *map(question_text, seen.questions), _next_step(seen)]
    return "\n\n".join(block for block in blocks if block)


def question_text(question: Question) -> str:
    about = f" about {question.plan}" if question.plan else ""
    options = [
        f"  seawall answer {question.name} {word:<9} {what}" for word, what in question.options.items()
    ]
    return "\n".join([f"Question {question.name}{about}", indent(question.text.strip(), "  "), "", *options])


def state_word(job: Job) -> str:
    return "delivered" if job.state == "landed" and job.delivered else job.state


def _standing(seen: Snapshot) -> Iterator[str]:
    run = seen.run
    yield seen.headline
    if run.goal:
        yield from filter(None, [run.message])
        return
    shown = [job for job in seen.jobs.values() if job.is_plan or job.state != "landed"]
    width = max((len(job.id) for job in shown), default=0)
    for job in shown:
        yield f"  {job.id:<{width}}  {state_word(job):<10}  {_detail(seen, job)[:110]}"
    if run.undelivered and not seen.live:
        yield f"Not delivered: the work waits on {run.branch}. {run.message}".strip()
    elif run.message:
        yield run.message
    yield from (f"Gap: {gap}" for gap in run.gaps)
    if run.landings:
        yield from _proof(seen)
    yield f"Cost: ${seen.cost_usd:.2f} of ${seen.budget_usd:.2f}, at list prices"


def _detail(seen: Snapshot, job: Job) -> str:
    if job.id in seen.run.left_out:
        return "left out by --wave or --gaps-only"
    if job.state in ("blocked", "failed", "waiting"):
        return job.reason.partition("\n")[0]
    if job.state == "pending" and not seen.live and seen.state != "interrupted":
        unmet = [id for id in job.needs if id in seen.jobs and seen.jobs[id].state != "landed"]
        return f"not started: it needs {', '.join(unmet)}" if unmet else job.title
    return job.title


def _proof(seen: Snapshot) -> Iterator[str]:
    landed = [job for job in seen.plans if seen.run.landings_of(job.id)]
    proofs = [proves for job in landed for proves in job.work.proofs.values()]
    checks = [f"{name} {words}" for name, words in seen.run.standings.items()]
    proven = [check for check in checks if " passed" in check]
    unproven = [check for check in checks if check not in proven]
    if any(proofs):
        proven.append(f"{count(sum(proofs), 'verify command')} passed")
    if bare := [job.id for job in landed if not any(job.work.proofs.values())]:
        unproven.append(f"only agents judged the tasks of {', '.join(bare)}")
    unproven += [f"a verify command of {job.id} was disputed" for job in landed if job.work.disputes]
    unproven += [f"flaky: {name}" for name in seen.run.flaky]
    yield from (
        f"{title}: {'; '.join(items)}"
        for title, items in (("Proven", proven), ("Not proven", unproven))
        if items
    )


def _next_step(seen: Snapshot) -> str:
    run = seen.run
    again = "seawall plan" if run.goal else f"seawall run {run.number}"
    if seen.questions:
        then = "" if seen.live or run.goal else f", then `{again}`"
        return f"Next: answer {seen.questions[0].name} (add --note TEXT to say more){then}."
    if seen.live:
        return ""
    if seen.state == "done":
        step = f"`{again}` for the other plans" if run.left_out else "try it, then `seawall run` for more"
        return "" if run.goal else f"Next: {step}."
    failed = any(job.state == "failed" for job in seen.jobs.values()) and seen.state in (
        "unfinished",
        "gaps_found",
    )
    return f"Next: `{again}{' --retry' if failed and not run.undelivered else ''}`."
