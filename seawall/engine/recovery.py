"""A red candidate is repaired on its plan's own branch: debugger, debug plan, executor, queue again."""

import asyncio
import posixpath
import re
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from seawall.engine import briefs, questions
from seawall.engine.agents import Agent, why_no_result
from seawall.engine.branch import save_commits
from seawall.engine.executing import attempt
from seawall.engine.merging import record_merge, regressions, still_marked
from seawall.engine.recording import write_records
from seawall.engine.site import Desk, Site
from seawall.engine.state import INTEGRATION, Job, Work
from seawall.guard.decide import decide
from seawall.plans.model import Plan, Task, Verify
from seawall.plans.paths import overlap
from seawall.plans.write import Draft, plan_text
from seawall.text import one_line

_NAMED = "named by the debugger"


async def recover(site: Site, job: Job) -> None:
    """One attempt. The job then queues again, stays for another attempt, or stops for a person."""
    most, ledger = site.settings["recovery.max_attempts"], site.ledger
    if not job.diagnosis:
        if job.spent.get("recoveries", 0) >= most:
            return ledger.ask(job, questions.failed(site.run, job, _diagnostic(site, job)), "failed")
        last = job.spent.get("recoveries", 0) + 1 == most
        diagnosis = await _diagnose(site, job, site.settings["models.last_recovery"] if last else "")
        number = job.spend("recoveries")
        job.repairs.append({key: diagnosis.get(key, "") for key in ("diagnosis", "action", "file", "result")})
        ledger.log(job.id, f"debugger, attempt {number} of {most}: {diagnosis['diagnosis']}")
        if diagnosis["verdict"] != "fix":
            return _without_repair(site, job, diagnosis)
        job.repairs[-1]["file"] = _debug_plan_path(site)
        job.diagnosis = diagnosis
        ledger.save(job)

    plan = _save_debug_plan(site, job)
    result = await attempt(site, job, plan, job.repair, job.diagnosis["model"])
    if result.failure and result.resumed:  # the interrupted conversation led nowhere, so a new one starts
        return ledger.save(job)
    if failure := result.failure or await _adopt_repair(site, job):
        save_commits(site, job, job.repair)
        job.repairs[-1]["result"], job.diagnosis = failure, {}
        _drop_unused_grants(job, await asyncio.to_thread(site.history.changed, job.work.base, job.work.head))
        ledger.log(job.id, f"the repair failed: {failure.splitlines()[0]}")
        ledger.save(job)


async def _diagnose(site: Site, job: Job, model: str) -> dict[str, Any]:
    tip, history, head = site.run.tip, site.history, job.work.head
    message = f"merge({site.plan(job).id}): catch up with {site.run.branch}"
    merged, conflicts = await asyncio.to_thread(history.join, head, tip, message), list[str]()
    if not merged:
        tree, conflicts = await asyncio.to_thread(history.merge, head, tip)
        merged = await asyncio.to_thread(history.scratch, tree, [head, tip])
    site.keep(job, merged)
    job.repair = Work(merged, merged)

    async with site.desk(merged) as desk:
        agent = Agent(site, job, "debugger", desk.shell, site.plan(job).files, model=model)
        ending = await agent.call(await asyncio.to_thread(briefs.for_debugger, site, desk, job, conflicts))
        result = ending.result or {"verdict": "none", "diagnosis": why_no_result("debugger", ending)}
        # Code will run this command, so it must be one that the agent could have run itself.
        command = result.get("verify", "").replace(str(desk.shell.cwd), ".")
        allowed = command and decide(agent.policy, "Bash", {"command": command}, str(desk.shell.cwd)).allow
        files = _in_project(
            site, desk, [*result.get("files", ()), *(f"{desk.shell.root}/{one}" for one in conflicts)]
        )
    verify = command if allowed else ""
    return result | {"files": files, "verify": verify, "model": model, "tip": tip, "conflicts": conflicts}


def _without_repair(site: Site, job: Job, diagnosis: dict[str, Any]) -> None:
    ledger, record = site.ledger, job.repairs[-1]
    if diagnosis["verdict"] == "needs_human":
        record["result"] = "It needs a person."
        text = f"The debugger needs you: {record['diagnosis']} {record['action']}\n\n{job.failure}"
        return ledger.ask(job, questions.stuck(text), "failed" if job.id == INTEGRATION else "waiting")
    if diagnosis["verdict"] == "expected" and job.failing and (fixer := _fixer(site, job, diagnosis)):
        record["result"] = f"These failures are expected until {fixer} lands."
        site.run.expected |= dict.fromkeys(job.failing, fixer)
        return ledger.move(job, "landing", record["result"])
    expected = diagnosis["verdict"] == "expected"
    record["result"] = "No later plan is named that could fix this." if expected else "Nothing was tried."
    ledger.save(job)


def _fixer(site: Site, job: Job, diagnosis: dict[str, Any]) -> str:
    """The plan that is named, else one that declares the debugger's files. Of several, the last."""
    ahead = [one for one in site.ledger.plans if one is not job and one.state not in ("landed", "failed")]

    def named_in(text: str) -> list[Job]:
        return [one for one in ahead if re.search(rf"(?<![\w.]){re.escape(one.id)}(?!\w)", text, re.I)]

    found = (
        named_in(diagnosis.get("fixed_by", ""))
        or named_in(f"{diagnosis['diagnosis']} {diagnosis.get('action', '')}")
        or [one for one in ahead if overlap(diagnosis["files"], site.plan(one).files)]
        or [one for one in ahead if job.id in one.needs and len(ahead) == 1]
    )
    return max(((one.wave, one.id) for one in found), default=(0, ""))[1]


def _debug_plan_path(site: Site) -> str:
    taken = {repair["file"] for other in site.ledger.jobs.values() for repair in other.repairs}
    moment = time.time()
    while True:
        path = f".planning/debug/debug-{time.strftime('%Y%m%d-%H%M%S', time.localtime(moment))}-PLAN.md"
        if path not in taken and not (site.project.root / path).exists():
            return path
        moment += 1


def _save_debug_plan(site: Site, job: Job) -> Plan:
    broken, found, path = site.plan(job), job.diagnosis, site.project.root / job.repairs[-1]["file"]
    title, action = f"Repair {broken.id}", found.get("action") or found["diagnosis"]
    if found["conflicts"]:
        action += f"\nLeave no conflict marker in: {', '.join(found['conflicts'])}"
    draft = Draft(
        id=broken.id,
        title=title,
        objective=f"{title}. {found['diagnosis']}\n\n{job.failure}",
        files=found["files"],
        tasks=[{"name": title, "files": found["files"], "action": action, "verify": found["verify"]}],
    )
    text = plan_text(draft)
    if not path.exists():
        write_records(site, {path: text}, f"docs({broken.id}): record a debug plan")
    if site.settings["scope"] != "strict":
        outside = [site.project.prefix + file for file in found["files"] if not overlap([file], broken.files)]
        job.grants = dict.fromkeys(outside, _NAMED) | job.grants
    files = tuple(found["files"])
    task = Task(
        1, title, action, files=files, read_first=files, verify=Verify(tuple(filter(None, [found["verify"]])))
    )
    body = text.partition("\n---\n")[2] + "\nNever skip or delete a test, or change how tests are run."
    return Plan(broken.id, path, title, body, (task,), files=broken.files or files)


async def _adopt_repair(site: Site, job: Job) -> str:
    """Make the repair the plan's latest work, and queue it again. Returns why not, if it can't be."""
    repair, work, found = job.repair, job.work, job.diagnosis
    async with site.desk(repair.head) as desk:
        if marked := still_marked(desk.shell.root, found["conflicts"]):
            return f"Conflict markers are left in {', '.join(marked)}."
        lost = await regressions(site, desk, [job])
    before, after = [
        await asyncio.to_thread(site.history.changed, found["tip"], one) for one in (repair.base, repair.head)
    ]
    if before and before.keys().isdisjoint(after):
        if lost:
            return f"The repair undoes all of the plan's work, and {lost[0]}"
        lost = ["none of the plan's own changes is left."]
    _drop_unused_grants(job, after)
    if found["conflicts"]:
        await record_merge(site, job, f"{repair.head}^{{tree}}", found["tip"])  # so no commit holds markers
    else:
        work.base, work.head = found["tip"], repair.head
        work.commits += repair.commits
    work.remarks += [*repair.remarks, *(f"After a repair, {one}" for one in lost)]
    for command in [one for one in work.proofs if any(said.startswith(f"`{one}` of") for said in lost)]:
        del work.proofs[command]
    job.diagnosis, job.repair = {}, Work()
    # A repair that undoes what the plan proved may have undone the plan, which the validator must judge.
    site.ledger.move(job, "validating" if lost and job.is_plan else "landing", "repaired")
    return ""


def _drop_unused_grants(job: Job, changed: Collection[str]) -> None:
    job.grants = {path: why for path, why in job.grants.items() if why != _NAMED or path in changed}


def _in_project(site: Site, desk: Desk, paths: Iterable[str]) -> list[str]:
    """As a plan would give them. They may come absolute, or from the repository's top as in a diff."""
    top, folder, found = desk.shell.root, desk.shell.cwd, []
    for typed in paths:
        from_top = typed.startswith(site.project.prefix) and not (folder / typed).exists()
        if (full := Path(posixpath.normpath((top if from_top else folder) / typed))).is_relative_to(top):
            found.append(posixpath.relpath(full, folder))
    return list(dict.fromkeys(path for path in found if path != "." and not path.startswith(".planning")))


def _diagnostic(site: Site, job: Job) -> str:
    lines = [f"Still failing after {len(job.repairs)} recovery attempts.", job.failure]
    for number, repair in enumerate(job.repairs, 1):
        lines.append(f"\nAttempt {number}\n  Diagnosis: {repair['diagnosis']}")
        if repair["file"]:
            lines.append(f"  Plan: {repair['action'] or 'as diagnosed'} ({repair['file']})")
        lines.append(f"  Result: {one_line(repair['result'], 200) or 'unknown'}")
    by_hand = f"check out its work, merge {site.run.branch} into it, and run the command above"
    if job.id == INTEGRATION and site.run.gaps:
        by_hand = f"look for each gap in the code on {site.run.branch}"
    lines.append(
        f"\nTo try by hand: {by_hand}. Commit a fix on your own branch, or put it in a note, and retry."
    )
    return "\n".join(lines)
