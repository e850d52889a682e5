"""The user's side of a review: seeing what is held, and storing decisions until they finalise."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from seawall.engine.answering import clean_note, give_answer
from seawall.engine.changesets import Changeset, changesets, decision, edition, fates
from seawall.engine.live import live_run, sole_run
from seawall.engine.questions import next_command
from seawall.engine.state import Job, Question, Run
from seawall.engine.store import Store
from seawall.errors import SeawallError
from seawall.workspace.history import History
from seawall.workspace.project import Project

_FATES = {
    "skip": "undecided",
    "approve": "approved",
    "deferred": "approved, but deferred until what it needs is approved",
    "orphaned": "to be done again, as it is built on what you leave out",
    "redo": "rejected, to be corrected",
    "edit": "rejected, for you to edit the plan",
    "replan": "rejected, to be planned again",
    "drop": "dropped",
}


@dataclass
class Review:
    project: Project
    store: Store
    run: Run
    jobs: dict[str, Job]
    question: Question

    @property
    def offered(self) -> list[Changeset]:
        return [one for one in changesets(self.run, self.jobs) if one.offered]

    @property
    def fates(self) -> dict[str, str]:
        return fates(self.run, changesets(self.run, self.jobs))

    @property
    def is_decided(self) -> bool:
        return bool(set(self.fates.values()) - {"skip"})

    def find(self, name: str | None) -> Changeset | None:
        named = {word: one for one in self.offered for word in (*one.name.split("+"), *one.plans, one.name)}
        return named.get(name or "")

    def decide(self, one: Changeset, choice: str, note: str, at_fault: Collection[str] = ()) -> None:
        """If only some of its plans are `at_fault`, the others are held while those are redone."""
        spared = set(one.plans) - set(at_fault) if at_fault and choice in ("redo", "edit") else set()
        said = {plan: [choice, clean_note(note), edition(self.run, plan)] for plan in one.plans}
        said |= {plan: ["skip", "", edition(self.run, plan)] for plan in spared}
        with sole_run(self.project, "reviewing"):
            # A run may have come and gone while the user was reading.
            self.run = self.store.run(self.run.key) or self.run
            self.run.decisions |= said
            self.store.save_run(self.run)

    def finalise(self, stop: bool) -> None:
        if not self.is_decided:
            raise SeawallError(
                f"Nothing is decided yet. To approve it all: seawall answer {self.question.name} approve"
            )
        give_answer(self.project, self.question.name, "stop" if stop else "finalise")

    def heading(self, one: Changeset) -> str:
        needs = f" (needs {', '.join(one.needs)})" if one.needs else ""
        return f"{one.name}{needs}: {_FATES[self.fates[one.name]]}"

    def describe(self, one: Changeset) -> str:
        lines = [self.heading(one)]
        lines += [f"  Incomplete: {', '.join(one.missing)} has not passed."] if one.missing else []
        for job in (self.jobs[id] for id in one.plans):
            lines += [f"  {job.id}  {job.title}", *(f"    {line}" for line in self._account(job) if line)]
        return "\n".join(lines)

    def diff(self, one: Changeset) -> str:
        """Its net change, so that work which was corrected is seen as it now is."""
        history = History(self.project.git)
        landings = [landing for landing in self.run.undelivered if landing["plan"] in one.plans]
        net = landings[0]["after"]
        for landing in landings[1:]:
            if not (tree := history.apply(net, landing["before"], landing["after"])):
                return "".join(history.diff(each["before"], each["after"]) for each in landings)
            net = history.scratch(tree, [net])
        return history.diff(landings[0]["before"], net)

    def _account(self, job: Job) -> Iterator[str]:
        work, landings = job.work, [one for one in self.run.undelivered if one["plan"] == job.id]
        files = dict.fromkeys(path for one in landings for path in one["files"])
        proven = [f"`{command}`" for command, proves in work.proofs.items() if proves]
        yield work.report.get("summary", "")
        yield f"Files: {', '.join(files) or 'none'}"
        yield f"Proven by: {', '.join(proven)}" if proven else "Not proven: no verify command tested it."
        yield from (f"Disputed a verify command: {why}" for why in work.disputes.values())
        yield from (f"For you to confirm: {what}" for what in job.verdict.get("needs_person", ()))
        yield from (f"Deviation: {what}" for what in work.report.get("deviations", ()))
        yield from (f"Beyond its plan: {path} ({why})" for path, why in job.grants.items())
        yield from (f"Repaired: {repair['diagnosis']}" for repair in job.repairs)
        yield from (f"Earlier: {answer}" for answer in job.answers)
        if decision(self.run, job.id) and (note := self.run.decisions[job.id][1]):
            yield f"Your note: {note}"


def held_reviews(project: Project) -> list[Review]:
    """The latest first."""
    if live_run(project) is not None:
        raise SeawallError("A run is still going. Review its work when it has ended: `seawall wait --end`.")
    if not Store.exists(project.state):
        return []
    store = Store(project.state)
    asked = [(run, one) for run in store.runs() for one in store.questions(run) if one.kind == "review"]
    reviews = [Review(project, store, run, store.jobs(run), one) for run, one in asked if not one.choice]
    if asked and not reviews:
        raise SeawallError(f"The review is finalised. `{next_command(asked[0][0])}` acts on it.")
    return [review for review in reviews if review.offered]
