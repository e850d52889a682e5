"""Runs put straight into the store, for tests that need no agent."""

from seawall.engine.snapshot import Snapshot
from seawall.engine.state import Job, Run
from seawall.engine.store import Store
from seawall.workspace.project import find_project

HOSTILE = (
    '"><script>document.title=1</script></title></pre><img src=x onerror=a> '
    "{{ 7*7 }} app/[id]/[/red] :smile: \x1b]0;owned\x07\x1b[2J\u202e"
)


def a_run(**fields):
    names = {"folder": "phases/01-work", "number": "01", "name": "01-work", "target": "main"}
    return Run(**{"key": "1", "budget_usd": 10, "state": "unfinished"} | names | fields)


def a_job(id, state="pending", **fields):
    return Job(id, **{"title": f"Title of {id}", "wave": 1, "tasks": 2, "state": state} | fields)


def landing(id, before="a", after="b", delivered=True):
    what = {"commits": [{"subject": "feat: add"}], "files": {f"{id}.py": "A"}}
    return {"plan": id, "before": before, "after": after, "delivered": delivered} | what


def seen_as(*jobs, questions=(), spans=(), live=False, now=1000, **run):
    for number, span in enumerate(spans, 1):
        span.id = number
    return Snapshot(a_run(**run), {job.id: job for job in jobs}, list(questions), list(spans), live, now)


def keep(repo, seen):
    store = Store(find_project(repo.path).state)
    store.save_run(seen.run)
    for job in seen.jobs.values():
        store.save_job(seen.run, job)
    for span in seen.spans:
        store.save_span(seen.run, span)
    for question in seen.questions:
        question.run = seen.run.id
        store.ask(question)
    return store
