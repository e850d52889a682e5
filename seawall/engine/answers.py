"""Acting on answers. `seawall answer` only stores one; the run, live or resumed, carries it out."""

from seawall.engine import budget, memory, questions, tasks
from seawall.engine.branch import set_work_aside
from seawall.engine.changesets import decision
from seawall.engine.site import Site
from seawall.engine.state import INTEGRATION, Job, Question
from seawall.plans.model import Task
from seawall.workspace.sandbox import probe_sandbox


def apply_answer(site: Site, question: Question) -> None:
    ledger = site.ledger
    with ledger.store.transaction():
        ledger.store.settle(question)
        ledger.log(question.plan, f"{question.name} was answered: {question.choice}")
        _for_run(site, question)
        for job in [job for job in ledger.jobs.values() if job.question == question.id]:
            if job.id in site.phase.plans or not job.is_plan:  # the user may have deleted the plan since
                _for_job(site, job, question)
        ledger.save()


def pass_checkpoint(job: Job, task: Task, choice: str, note: str) -> None:
    tasks.mark_finished(job.work, task)
    job.answers.append(f"Task {task.number} ({task.name}): {choice}" + (f"; {note}" if note else ""))


def requeue(site: Site, job: Job, why: str) -> None:
    """Give a plan fresh counts, which only the user may do, and only so often."""
    if job.requeues >= questions.MAX_REQUEUES:
        return site.ledger.ask(job, questions.failed(site.run, job, "It is not done."), "failed")
    job.requeues += 1
    job.spent.clear()
    # The user may have fixed the cause, so check again before a debugger is paid.
    again = job.resume == "recovering" and not job.diagnosis
    step = ("validating" if job.id == INTEGRATION else "landing") if again else job.resume
    site.ledger.send(job, step, why)


def reject(site: Site, job: Job, how: str, note: str) -> None:
    """Note the user's objection for the next executor, the validator, the SUMMARY and later runs."""
    job.feedback = f"The user {how} this work and rejected it: {note or 'they gave no reason.'}"
    job.answers.append(job.feedback)
    job.history.append(job.feedback)
    memory.remember(site.ledger, "reviewed", site.plan(job), job.feedback)


def back_to_planner(site: Site, job: Job) -> None:
    set_work_aside(site, job)
    job.feedback = ""
    site.ledger.move(job, "failed", "you sent it back to the planner")


def _for_run(site: Site, question: Question) -> None:
    run = site.run
    match question.kind, question.choice:
        case "phase_budget", "raise":
            budget.raise_limit(site)
        case "unclear", choice:
            run.rulings[question.data["check"]] = choice
        case "docker", choice:
            site.ledger.store.set_fact("docker", choice)
            site.sandbox = probe_sandbox(site.project, site.settings, choice == "allow")
        case "review", choice:
            run.finalising, run.stop_after_review = True, choice == "stop"
            for plan, edition in question.data["editions"].items():
                if choice == "approve" and not decision(run, plan):
                    run.decisions[plan] = ["approve", "", edition]


def _for_job(site: Site, job: Job, question: Question) -> None:
    ledger, plan, note = site.ledger, site.plan(job), question.note
    if note and question.kind != "checkpoint":
        job.answers.append(note)
    match question.kind, question.choice:
        case "checkpoint", "reject" if question.data["kind"] == "human-verify":
            reject(site, job, "tried", note)
            return requeue(site, job, job.feedback)
        case "checkpoint", choice if choice != "skip" or question.data["kind"] == "decision":
            if task := next((task for task in plan.tasks if task.number == question.data["task"]), None):
                pass_checkpoint(job, task, choice, note)
        case _, "skip" | "stop":
            return ledger.move(job, "failed", "you chose to leave it; --retry tries it again")
        case "failed", "replan":
            return back_to_planner(site, job)
        case "failed" | "stuck", _:
            return requeue(site, job, "you asked for another try")
        case "no_verdict", "approve" if job.work.head:  # a rewritten branch may have set the work aside
            job.answers.append("The user reviewed this work by hand, in place of the validator.")
            if job.is_plan:
                return ledger.send(job, "landing")
            site.run.reviewed, site.run.gaps = True, []
            return ledger.move(job, "landed")
        case "no_verdict", _:
            job.spent.pop("validators", None)
        case "agent_budget", _:
            job.allowance += 1
        case "grant", choice:
            asks = question.data["asks"]
            job.grants |= asks if choice == "allow" else {}
            job.refused += [] if choice == "allow" else asks
            job.answers.append(f"The user {'allows' if choice == 'allow' else 'forbids'} {', '.join(asks)}.")
            job.feedback = job.feedback or "Your request for files has been answered. Finish the plan."
        case "protected", "allow":
            job.approved += question.data["paths"]
        case "protected", _:
            job.refused += question.data["paths"]
            job.answers.append(f"Do without these protected files: {', '.join(question.data['paths'])}.")
    ledger.send(job, job.resume)
