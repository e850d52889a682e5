"""Writing the records into the user's checkout, and committing those that were clean and are not ignored."""

import hashlib
import os
import time
from collections.abc import Mapping
from pathlib import Path

from seawall.engine.site import Site
from seawall.engine.state import INTEGRATION, Job
from seawall.files import write_text
from seawall.records.facts import Commit, PhaseFacts, PlanFacts
from seawall.records.update import phase_records, plan_records
from seawall.workspace.history import SIGNING_SECONDS, Changed


def record(site: Site) -> None:
    ledger, run, root = site.ledger, site.run, site.project.root
    for job in ledger.plans:
        if job.state == "landed" and not job.recorded and (job.delivered or not run.landings_of(job.id)):
            message = f"docs({job.id}): complete {job.title[:60]} plan"
            commit_records(site, but=message)
            write_records(site, plan_records(root, site.phase, _plan_facts(site, job)), message)
            job.delivered = job.recorded = True
            ledger.save(job)
    review = ledger.jobs.get(INTEGRATION)
    settled = review is None or review.state in ("landed", "failed")
    if run.landings and not run.verified and settled and all(job.recorded for job in ledger.plans):
        message = f"docs({run.number}): verify the phase"
        commit_records(site, but=message)
        write_records(site, phase_records(root, site.phase, _phase_facts(site)), message)
        run.verified = True
        ledger.save()
    commit_records(site)


def write_records(site: Site, texts: Mapping[Path, str | None], message: str) -> None:
    """None deletes a file. Which were clean is stored first, since writing makes them all look dirty."""
    if clean := _committable(site, list(texts)):
        site.run.to_commit[message] = sorted({*site.run.to_commit.get(message, ()), *clean})
        for name in clean:
            content = (texts[site.project.top / name] or "").encode(errors="surrogateescape")
            site.run.written[name] = _digest(content)
        site.ledger.save()
    # A SUMMARY tells every tool that its plan is done, so it comes last.
    for path, text in sorted(texts.items(), key=lambda item: "SUMMARY" in item[0].name):
        path.unlink(missing_ok=True) if text is None else write_text(path, text)


def commit_records(site: Site, but: str = "") -> None:
    """`but` names the records about to be written, of which a crash may have left a part."""
    git, run = site.project.git, site.run
    for message, paths in [item for item in run.to_commit.items() if item[0] != but]:
        if changed := [path for path in _status(site, paths) if _is_as_written(site, path)]:
            git.on_paths("add", paths=changed)
            git.on_paths("commit", "--quiet", "--only", "-m", message, paths=changed, timeout=SIGNING_SECONDS)
        del run.to_commit[message]
        run.written = run.written if run.to_commit else {}
        site.ledger.save()


def _committable(site: Site, files: list[Path]) -> list[str]:
    top, git = site.project.top, site.project.git
    plans = site.phase.folder.relative_to(top).as_posix()
    if not site.settings["commit_docs"] or not git.ok("cat-file", "-e", f"HEAD:{plans}"):
        return []  # where the plans are not committed, neither are their records
    paths = [file.relative_to(top).as_posix() for file in files]
    feed = b"".join(os.fsencode(path) + b"\0" for path in paths)
    listed = git.run("check-ignore", "-z", "--stdin", "--no-index", feed=feed).stdout
    ignored = os.fsdecode(listed).split("\0")
    dirty = [path for path in _status(site, paths) if not _is_as_written(site, path)]
    return [path for path in paths if path not in ignored and path not in dirty]


def _is_as_written(site: Site, path: str) -> bool:
    """False if the user has edited a record since, as they may have between a crash and the next run."""
    file = site.project.top / path
    return site.run.written.get(path) == _digest(file.read_bytes() if file.exists() else b"")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _status(site: Site, paths: list[str]) -> list[str]:
    if not paths:
        return []
    options = ("--porcelain", "--untracked-files=all", "--no-renames", "--")
    lines = site.project.git.paths("status", *options, *(f":(literal){path}" for path in paths))
    return [line[3:] for line in lines]


def _files_changed(site: Site, job: str = "") -> Changed:
    """What a plan's landings changed, or all plans', relative to the project."""
    net: Changed = {}
    for landing in site.run.landings:
        if landing["plan"] == job or (not job and landing["plan"] in site.phase.plans):
            for path, status in landing["files"].items():
                path = path.removeprefix(site.project.prefix)
                net[path] = "A" if net.get(path) == "A" and status == "M" else status
    return net


def _plan_facts(site: Site, job: Job) -> PlanFacts:
    plan, work, changed = site.plan(job), job.work, _files_changed(site, job.id)
    passed, others = _standings(site)
    by_eye = [task for task in plan.tasks if not (task.is_checkpoint or task.verify.commands)]
    never_landed = [
        path for path in plan.files if site.project.git.ok("check-ignore", site.project.prefix + path)
    ]
    return PlanFacts(
        plan=plan,
        commits=[
            Commit(**commit) for landing in site.run.landings_of(job.id) for commit in landing["commits"]
        ],
        created=[path for path, status in changed.items() if status == "A"],
        modified=[path for path, status in changed.items() if status == "M"],
        deleted=[path for path, status in changed.items() if status == "D"],
        started=job.started or job.ended,
        finished=job.ended,
        summary=work.report.get("summary") or plan.title,
        decisions=work.report.get("decisions", ()),
        deviations=[
            *work.report.get("deviations", ()),
            *(remark.partition("\n")[0] for remark in dict.fromkeys(work.remarks)),
            *(f"Git ignores {path}, so it is not delivered. {_saved(site, job)}" for path in never_landed),
        ],
        grants=job.grants,
        disputes=[
            f"Upheld by the validator, for {'the verification' if task == '0' else f'task {task}'}: {why}"
            for task, why in work.disputes.items()
        ],
        recoveries=[f"{one['diagnosis']} {one['result'].partition(chr(10))[0]}" for one in job.repairs],
        answers=job.answers,
        proven=[*(f"`{command}` passed" for command, proves in work.proofs.items() if proves), *passed],
        unproven=[
            *(f"Task {task.number} has no verify command, so only agents judged it" for task in by_eye),
            *(f"`{command}` could not have failed" for command, proves in work.proofs.items() if not proves),
            *others,
        ],
        cost_usd=sum(span.usd for span in site.ledger.spans if span.plan == job.id),
    )


def _phase_facts(site: Site) -> PhaseFacts:
    review = site.ledger.jobs.get(INTEGRATION)
    judged = [review] if review and review.verdict else site.ledger.plans
    passed, others = _standings(site)
    return PhaseFacts(
        verified=time.time(),
        truths=[truth for plan in site.phase.plans.values() for truth in plan.must_haves.truths],
        gaps=site.run.gaps,
        human=[item for job in judged for item in job.verdict.get("needs_person", ())],
        checks=[*passed, *others],
        reviewed=bool(review and review.verdict),
        files=[path for path, status in _files_changed(site).items() if status != "D"],
    )


def _standings(site: Site) -> tuple[list[str], list[str]]:
    """Sentences for the checks that passed, and for the others."""
    lines = {
        f"Checkpoint, {name}: {words}": words.startswith("passed")
        for name, words in site.run.standings.items()
    }
    return [line for line, ok in lines.items() if ok], [line for line, ok in lines.items() if not ok]


def _saved(site: Site, job: Job) -> str:
    ref = site.pool.unfinished(site.holder(job))
    return f"What the agent left is at {ref}." if ref else ""
