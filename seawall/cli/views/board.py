"""One frame of the live view. It gives up detail, the least useful first, until it fits the window."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from seawall.cli.output import printable
from seawall.cli.views.closing import answer_command, hold_up
from seawall.cli.views.words import duration, first_line, job_name, money, phase_title, spending, state_word
from seawall.engine.snapshot import Snapshot
from seawall.engine.state import Job, Span

Line = list[tuple[str, str]]  # pieces of text, each with its style

_SPINNER = "◐◓◑◒"
# State -> mark and colour. A state with no mark is one in which work goes on.
_LOOKS = {
    "pending": ("·", "dim"),
    "running": ("", "cyan"),
    "validating": ("", "blue"),
    "landing": ("", "blue"),
    "recovering": ("", "magenta"),
    "landed": ("✓", "green"),
    "waiting": ("?", "yellow"),
    "blocked": ("-", "red"),
    "failed": ("✗", "bold red"),
}
_QUIET = ("pending", "landed", "blocked")
_NARROW = 60
_WIDEST = 120
_MOST_QUESTIONS = _MOST_WARNINGS = 2


@dataclass
class Board:
    seen: Snapshot
    width: int
    height: int
    warnings: Sequence[str] = ()
    latest: Sequence[str] = ()  # events, the newest last
    hint: str = ""

    def draw(self) -> Text:
        self.width = min(self.width, _WIDEST)
        top, alerts = list(self._header()), list(self._alerts())
        room = self.height - len(top) - len(alerts)
        body = self._body(room)
        spare = room - len(body)
        gap: list[Line] = [[]] if spare >= 5 else []
        fitting = self.latest[::-1][: max(spare - 6, 0)][::-1]
        events = [[(first_line(event), "dim")] for event in fitting]
        hint = [[(self.hint, "dim")]] if spare > 0 and self.hint else []
        lines = [line for block in (top, body, events, alerts, hint) if block for line in (*gap, *block)]
        return Text("\n", no_wrap=True).join(map(self._text, lines[: self.height]))

    def _text(self, line: Line) -> Text:
        text = Text.assemble(*((printable(piece), style) for piece, style in line))
        text.truncate(self.width, overflow="ellipsis")
        return text

    def _header(self) -> Iterator[Line]:
        seen, plans = self.seen, self.seen.plans
        landed = sum(job.state == "landed" for job in plans)
        share = seen.cost_usd / seen.budget_usd if seen.budget_usd else 0
        figures = [
            (f"{landed}/{len(plans)} landed  " if plans else "", ""),
            (f"{duration(seen.seconds(seen.spans))}  ", ""),
            (spending(seen), "bold red" if share >= 1 else "yellow" if share >= 0.8 else ""),
        ]
        title = first_line(phase_title(seen))
        if self.width < _NARROW:
            yield from ([(title, "bold")], figures)
            return
        filled = 16 * landed // len(plans) if plans else 0
        if plans and self.width >= 76:
            figures = [("━" * filled, "green"), ("─" * (16 - filled) + "  ", "dim"), *figures]
        yield [(_fit(title, self.width - sum(len(text) for text, _ in figures) - 2) + "  ", "bold"), *figures]

    def _alerts(self) -> Iterator[Line]:
        questions = self.seen.questions
        for warning in self.warnings[-_MOST_WARNINGS:]:
            yield [(f"! {first_line(warning)}", "yellow")]
        for question in questions[: _MOST_QUESTIONS if self.height >= 16 else 1]:
            about = f" {job_name(question.plan)}" if question.plan else ""
            yield [(f"? {question.name}{about}  ", "bold yellow"), (first_line(question.text), "")]
            first, *others = question.options
            comment = first_line(f"# or {', '.join(others)}") if others else ""
            yield [(f"  {first_line(answer_command(question, first))}  ", "yellow"), (comment, "dim")]
        if questions and self.height >= 16:
            whole = f"all {len(questions)} questions" if questions[1:] else "the question"
            yield [(f"  Answer from another terminal. `seawall status` shows {whole} in full.", "dim")]

    def _body(self, room: int) -> list[Line]:
        waves = self._waves()
        busy = [job for _, jobs in waves for job in jobs if job.state not in _QUIET]
        in_busy_waves = [job for _, jobs in waves if any(job in busy for job in jobs) for job in jobs]
        for shown in (list(self.seen.jobs.values()), in_busy_waves, busy):
            if len(shown) <= room and len(lines := list(self._list(waves, set(shown)))) <= room:
                return lines
        busy.sort(key=lambda job: bool(_LOOKS[job.state][0]))  # work in hand goes before what has stopped
        rows = [self._row(job, self._doing(job)) for job in busy[: max(room, 0)]]
        if len(busy) > room > 1:
            rows[-1] = [(f"  and {_tally(busy[room - 1 :])}", "dim")]
        return rows

    def _waves(self) -> list[tuple[str, list[Job]]]:
        plans = sorted(self.seen.plans, key=lambda job: (job.wave, job.id))
        waves = [(str(wave), list(jobs)) for wave, jobs in groupby(plans, lambda job: job.wave)]
        others = [job for job in self.seen.jobs.values() if not job.is_plan]
        return waves + ([("", others)] if others else [])

    def _list(self, waves: list[tuple[str, list[Job]]], shown: set[Job]) -> Iterator[Line]:
        """Neighbouring waves with no plan on show share one line."""
        folded = {name for name, jobs in waves if name and shown.isdisjoint(jobs)}
        for _, group in groupby(waves, lambda wave: wave[0] in folded or wave[0]):
            names, lists = zip(*group, strict=True)
            jobs = [job for one in lists for job in one]
            name = f"Waves {names[0]}-{names[-1]}" if names[1:] else f"Wave {names[0]}"
            tally = "" if shown.issuperset(jobs) else f"  {_tally(jobs)}"
            yield [(name if names[0] else "Whole phase", "bold"), (tally, "dim")]
            for job in filter(shown.__contains__, jobs):
                yield self._row(job, job.title)
                if job.state not in _QUIET and (doing := self._doing(job)):
                    yield [("    └ ", "dim"), (doing, _LOOKS[job.state][1].removeprefix("bold "))]

    def _row(self, job: Job, about: str) -> Line:
        seen, (mark, colour) = self.seen, _LOOKS[job.state]
        mark = mark or _SPINNER[int(seen.now * 4) % len(_SPINNER)]
        plain = "dim" if job.state == "pending" else ""
        start = [
            (f"  {mark} ", colour),
            (f"{job_name(job.id)}  ", plain or "bold"),
            (f"{state_word(job):<10}  ", colour),
        ]
        about = first_line((job.state in _QUIET and hold_up(seen, job)) or about)
        spans = seen.spans_of[job.id]
        if self.width < _NARROW or not spans:
            return [*start, (about, plain)]
        figures = f" {duration(seen.seconds(spans)):>7} {money(seen.cost_of(job)):>7}"
        room = self.width - len(figures) - sum(cell_len(text) for text, _ in start)
        return [*start, (_fit(about, room), plain), (figures, "dim")]

    def _doing(self, job: Job) -> str:
        if _LOOKS[job.state][0]:
            return hold_up(self.seen, job)
        at_work = [span for span in self.seen.spans_of[job.id] if not span.ended]
        actions = [_action(span) for span in at_work]
        agent = next((span.role for span in at_work if span.role != "check"), "")
        if job.state == "running" and job.is_plan:
            stage = self._task(job)
        elif job.state == "recovering" and job.failure:
            stage = f"repair {len(job.repairs) + (not job.diagnosis)}, {agent or 'checking'}"
        elif job.state == "recovering":
            stage = "resolving a conflict"
        else:
            stage = agent or ("checkpoint" if actions else "in the queue")
        return " · ".join([stage, *actions])

    def _task(self, job: Job) -> str:
        again = f"attempt {job.attempts}, " if job.attempts > 1 else ""
        number = next((n for n in range(1, job.tasks + 1) if str(n) not in job.work.finished), 0)
        if not number:
            return f"{again}finishing"
        name = "".join(job.task_names[number - 1 : number]) if self.width >= _NARROW else ""
        return f"{again}task {number}/{job.tasks} {first_line(name, self.width // 3)}".rstrip()


def _action(span: Span) -> str:
    if span.role == "check":
        return f"{span.name} check"
    return "reporting" if span.action == "StructuredOutput" else first_line(span.action) or "thinking"


def _tally(jobs: Sequence[Job]) -> str:
    return ", ".join(f"{many} {state}" for state, many in Counter(job.state for job in jobs).items())


def _fit(text: str, width: int) -> str:
    text, width = printable(text), max(width, 1)
    return set_cell_size(text, width) if cell_len(text) <= width else f"{set_cell_size(text, width - 1)}…"
