"""The user's say on a draft. No run is going on, so their answer is carried out at once."""

from itertools import groupby

from seawall.engine import drafts, memory
from seawall.engine.ledger import Ledger
from seawall.engine.questions import run_command
from seawall.engine.state import PLANNER, Question, Run
from seawall.engine.store import Store
from seawall.files import read_text
from seawall.plans.write import write_phase
from seawall.workspace.project import Project

KINDS = ("approval", "no_plan")
_ENOUGH_REJECTIONS = 3
_ABORT = {"abort": "give up; your phases stay as they are"}


def outline(store: Store, run: Run) -> str:
    """The draft as it now is: waves, files, the commands that will run, and the likely cost."""
    plans, lines = drafts.read_draft(run), []
    for wave, members in groupby(plans, key=lambda plan: plan.wave):
        lines.append(f"Wave {wave}")
        for plan in members:
            notes = [f"needs {', '.join(plan.depends_on)}"] if plan.depends_on else []
            notes += [f"group {plan.cohesion_group}"] if plan.cohesion_group else []
            commands = dict.fromkeys(one for task in plan.tasks for one in task.verify.commands)
            lines.append(f"  {plan.id}  {plan.title}" + (f" ({'; '.join(notes)})" if notes else ""))
            lines.append(f"    Files: {', '.join(plan.files) or 'none'}")
            lines.append(f"    Verify: {'; '.join(commands) or 'nothing'}")
    cost = memory.estimate(store, sum(len(plan.tasks) for plan in plans))
    return "\n".join([*lines, f"Estimated cost: {cost}"])


def approval(store: Store, run: Run) -> Question:
    what = f"to replace {run.replaces}" if run.replaces else f"for phase {run.number}"
    text = f"The plans {what} are in {drafts.draft_folder(run)}\n{outline(store, run)}"
    if run.rejections >= _ENOUGH_REJECTIONS:
        text += f"\nThat makes {run.rejections} rejections. It may be quicker to write them by hand: edit."
    options = {
        "approve": "accept the files as they then are",
        "edit": "change the files yourself first",
        "reject": "have it planned again; give the reason in a note",
    }
    return Question("approval", text, options | _ABORT)


def no_plan(why: str) -> Question:
    options = {
        "raise": "try again with a larger budget; a note goes to the planner",
        "template": "write it by hand, from a template",
    }
    return Question("no_plan", f"The planner gave no usable plan in two tries. {why}", options | _ABORT)


def how_to_edit(run: Run, question: Question) -> str:
    return f"Edit the files in {drafts.draft_folder(run)}, then: seawall answer {question.name} approve"


def decide(project: Project, ledger: Ledger, choice: str, note: str) -> str:
    """What to tell the user. Call it in the answer's transaction: if it raises, the question stays open."""
    run, job = ledger.run, ledger.jobs[PLANNER]
    command = run_command(run.number, run.flags)
    match choice:
        case "approve":
            drafts.install(project, run)
            _mark_replaced(ledger.store, run)
            what = f"Plan {run.replaces} is replaced" if run.replaces else f"Phase {run.number} is planned"
            return _close(ledger, f"{what}. Run it: {command}")
        case "abort":
            old = f"To try {run.replaces} again as it is: {command} --retry" if run.replaces else ""
            lines = ("Planning was given up.", drafts.set_aside(project, run), old)
            return _close(ledger, "\n".join(filter(None, lines)))
        case "template":
            write_phase(drafts.draft_folder(run), [drafts.template(run)])
            ledger.ask(job, asked := approval(ledger.store, run))
            return how_to_edit(run, asked)
        case "raise":
            job.allowance, run.allowance = job.allowance + 1, run.allowance + 1
            job.answers += [note] if note else []
        case "reject":
            run.feedback = "\n\n".join(map(read_text, drafts.draft_files(run).values()))
            run.rejections += 1
            job.answers.append(f"They rejected a plan, because: {note or 'they gave no reason.'}")
            drafts.set_aside(project, run)
    job.spent = {}
    ledger.send(job, "running")
    return ""


def _mark_replaced(store: Store, draft: Run) -> None:
    """A run queues a plan again when its text has changed, but a replacement may keep the old text."""
    for run in store.runs():
        if run.folder == draft.folder and (job := store.jobs(run).get(draft.replaces)):
            job.fingerprint = "replaced"
            store.save_job(run, job)


def _close(ledger: Ledger, message: str) -> str:
    ledger.run.state, ledger.run.message = "done", message
    ledger.withdraw(ledger.jobs[PLANNER])
    ledger.move(ledger.jobs[PLANNER], "landed")
    return message
