"""Conflicts with work that has landed: lockfiles are made again, and text goes to the merger."""

import asyncio
import posixpath
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from seawall.engine import briefs
from seawall.engine.agents import Agent, why_no_result
from seawall.engine.site import Desk, Site
from seawall.engine.state import Job
from seawall.guard.diff import inspect

_MOST_MERGES = 5
_MARKER = re.compile(rb"^(<{7}|\|{7}|>{7}) ", re.MULTILINE)
_DIVIDER = re.compile(rb"^={7}\r?$", re.MULTILINE)
_RELOCK = {
    "package-lock.json": "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
    "pnpm-lock.yaml": "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
    "yarn.lock": "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install",
    "bun.lock": "bun install --lockfile-only",
    "uv.lock": "uv lock",
    "poetry.lock": "poetry lock",
    "pdm.lock": "pdm lock --update-reuse",
    "Gemfile.lock": "bundle lock",
    "Cargo.lock": "cargo update --workspace",
    "go.sum": "go mod tidy",
}


class _Unresolved(Exception):
    pass


async def resolve_conflict(site: Site, job: Job) -> None:
    """Merge the tip into the plan's branch. What can't be settled here goes to recovery."""
    async with site.merging:
        tip, work = site.run.tip, job.work
        tree, conflicts = await asyncio.to_thread(site.history.merge, work.head, tip)
        try:
            if conflicts:
                tree = await _resolve(site, job, tree, conflicts, tip)
        except _Unresolved as why:
            job.failure = f"It conflicts with work that has landed, in {', '.join(conflicts)}. {why}"
            return site.ledger.move(job, "recovering", job.failure)
        await record_merge(site, job, tree, tip)
        if conflicts:
            work.remarks.append(f"Merge conflicts were resolved in {', '.join(conflicts)}.")
        site.ledger.move(job, "landing", "the conflict is resolved")


async def record_merge(site: Site, job: Job, tree: str, tip: str) -> None:
    message = f"merge({site.plan(job).id}): resolve conflicts with {site.run.branch}"
    head = await asyncio.to_thread(site.history.commit, tree, [job.work.head, tip], message)
    site.keep(job, head)
    job.work.base, job.work.head = tip, head


def still_marked(folder: Path, paths: Iterable[str]) -> list[str]:
    return [
        path for path in paths if (folder / path).is_file() and _MARKER.search((folder / path).read_bytes())
    ]


async def regressions(site: Site, desk: Desk, jobs: Iterable[Job]) -> list[str]:
    """The plans' verify commands that fail at this desk, though they pass on the plans' own finished work."""
    found = []
    for job in jobs:
        for command in job.work.proofs:
            if not (proof := await site.verify(desk, command)).passed:
                async with site.desk(job.work.proven_at) as own:
                    if (await site.verify(own, command)).passed:
                        found.append(f"`{command}` of {job.id} no longer passes:\n{proof.output}")
    return found


async def _resolve(site: Site, job: Job, tree: str, conflicts: list[str], tip: str) -> str:
    if job.spent.get("merges", 0) >= _MOST_MERGES:
        raise _Unresolved(f"It has been merged {_MOST_MERGES} times already.")
    locks = [path for path in conflicts if posixpath.basename(path) in _RELOCK]
    texts = [path for path in conflicts if path not in locks]
    others = await asyncio.to_thread(_other_side, site, job, conflicts)
    marked = await asyncio.to_thread(site.history.scratch, tree, [job.work.head, tip])
    async with site.desk(marked, install=False) as desk:
        if texts:
            await _call_merger(site, desk, job, others, texts)
        job.spend("merges")
        for lock in locks:
            await _relock(site, desk, lock, tip)
        tree = await asyncio.to_thread(desk.worktree.tree_with, conflicts)
        await site.install(desk)
        if problems := [desk.problem] if desk.problem else await regressions(site, desk, [job, *others]):
            raise _Unresolved("A resolution was tried and refused. " + "\n".join(problems))
    return tree


async def _call_merger(site: Site, desk: Desk, job: Job, others: Sequence[Job], texts: list[str]) -> None:
    prefix, root = site.project.prefix, desk.shell.root
    files = [posixpath.relpath(path, prefix or ".") for path in texts]
    # A binary file, or one that a side deleted, has no markers: leaving it as it is would pick a side unseen.
    if unmarked := set(texts) - set(still_marked(root, texts)):
        raise _Unresolved(f"This is not a conflict of lines: {', '.join(sorted(unmarked))}.")

    # A line of equals signs may be the file's own, as under a heading, so only a surplus of them counts.
    own = {path: _dividers(root / path) - (root / path).read_bytes().count(b"\n>>>>>>> ") for path in texts}

    async def gate(result: dict[str, object]) -> str | None:
        left = still_marked(root, texts) or [path for path in texts if _dividers(root / path) > own[path]]
        return (
            f"Conflict markers are left in {', '.join(left)}."
            if left and result["status"] == "done"
            else None
        )

    agent = Agent(site, job, "merger", desk.shell, files)
    ending = await agent.call(briefs.for_merger(site, desk, job, others, files), gate=gate)
    if ending.result is None:
        raise _Unresolved(why_no_result("merger", ending))
    if ending.result["status"] == "clash":
        raise _Unresolved(f"The merger calls it a clash of intent: {ending.result.get('reason', '')}")
    changes = desk.worktree.read(dict.fromkeys(texts, "M"))
    if problem := await gate(ending.result) or " ".join(
        one.message for one in inspect(agent.policy, changes)
    ):
        raise _Unresolved(problem)


def _dividers(file: Path) -> int:
    return len(_DIVIDER.findall(file.read_bytes()))


async def _relock(site: Site, desk: Desk, lock: str, tip: str) -> None:
    desk.worktree.restore({lock: "M"}, tip)
    folder, name = posixpath.split(lock)
    seconds, place = site.settings["checkpoint.check_seconds"], {"FOLDER": str(desk.shell.root / folder)}
    done = await desk.shell.run(f'cd "$FOLDER" && {_RELOCK[name]}', seconds, place)
    if done.code:
        raise _Unresolved(f"`{_RELOCK[name]}` could not make {lock} again:\n{done.output[-2000:]}")


def _other_side(site: Site, job: Job, conflicts: Sequence[str]) -> list[Job]:
    ids = {
        landing["plan"]
        for landing in site.run.landings
        if landing["plan"] != job.id
        and not landing["files"].keys().isdisjoint(conflicts)
        and not site.project.git.contains(job.work.head, landing["after"])
    }
    return [site.ledger.jobs[id] for id in sorted(ids) if id in site.ledger.jobs]
