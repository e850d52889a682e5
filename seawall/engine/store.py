"""The SQLite database under `<git common dir>/seawall/`."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from seawall.engine.state import Job, Question, Run, Span, load_job
from seawall.errors import UNFINISHED, SeawallError

# One entry per schema version. Add to the end; never edit one that has been released.
_MIGRATIONS = (
    (
        "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, touched REAL, data TEXT)",
        "CREATE TABLE jobs (run INTEGER, id TEXT, data TEXT, PRIMARY KEY (run, id))",
        "CREATE TABLE questions (id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, data TEXT,"
        " choice TEXT DEFAULT '', note TEXT DEFAULT '', settled INTEGER DEFAULT 0)",
        "CREATE TABLE spans (id INTEGER PRIMARY KEY, run INTEGER, data TEXT)",
        "CREATE INDEX spans_by_run ON spans (run)",
        "CREATE TABLE events (id INTEGER PRIMARY KEY, run INTEGER, time REAL, plan TEXT, text TEXT)",
        "CREATE TABLE passes (run INTEGER, key TEXT, data TEXT, PRIMARY KEY (run, key))",
        "CREATE TABLE memories (id INTEGER PRIMARY KEY, data TEXT)",
        "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT)",
    ),
)
_KEPT_MEMORIES = 500
_KEPT_RUNS = 100
_BUSY_SECONDS = 30
_T = TypeVar("_T")


class DamagedStore(SeawallError):
    pass


class Store:
    def __init__(self, state: Path, check: bool = False) -> None:
        self.path = state / "state.db"
        if not self.path.exists():
            self._create()
        if not self.path.stat().st_size:  # SQLite would take it for a new one, and delete its log
            raise self._damaged("it is empty")
        self._db = sqlite3.connect(self.path, isolation_level=None, timeout=_BUSY_SECONDS)
        try:
            self._db.execute("PRAGMA journal_mode=WAL")
            self._db.execute("PRAGMA synchronous=NORMAL")
            if check and (problem := self._db.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(problem)
            self._migrate()
        except sqlite3.DatabaseError as error:
            self._db.close()
            raise self._unusable(error) from None
        if check:  # SQLite keeps no checksums, so it does not see damage inside a row
            for run in self.runs():
                self.jobs(run), self.questions(run), self.spans(run)

    @staticmethod
    def exists(state: Path) -> bool:
        return (state / "state.db").exists()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._db.in_transaction:
            yield
            return
        self._do("BEGIN IMMEDIATE")
        try:
            yield
            self._do("COMMIT")
        finally:
            self._db.rollback()

    def flush(self) -> None:
        """Empty the write-ahead log into the database. Damage to the log would silently lose its rows."""
        self._do("PRAGMA busy_timeout=200")  # a reader may hold it, and then the next run does this
        self._do("PRAGMA wal_checkpoint(TRUNCATE)")
        self._do(f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")

    def runs(self) -> list[Run]:
        """Every run, the most recently used first."""
        return self._load(lambda data: Run(**data), "SELECT data FROM runs ORDER BY touched DESC")

    def run(self, key: str) -> Run | None:
        return next(
            iter(self._load(lambda data: Run(**data), "SELECT data FROM runs WHERE key = ?", key)), None
        )

    def save_run(self, run: Run) -> None:
        with self.transaction():
            run.id = run.id or self._insert("INSERT INTO runs (key) VALUES (?)", run.key)
            self._do("UPDATE runs SET touched = ?, data = ? WHERE id = ?", time.time(), _dump(run), run.id)

    def drop_run(self, run: Run) -> None:
        with self.transaction():
            for table in ("jobs", "questions", "spans", "events", "passes"):
                self._do(f"DELETE FROM {table} WHERE run = ?", run.id)
            self._do("DELETE FROM runs WHERE id = ?", run.id)

    def drop_old_runs(self) -> None:
        for run in [run for run in self.runs() if run.state == "done"][_KEPT_RUNS:]:
            self.drop_run(run)

    def jobs(self, run: Run) -> dict[str, Job]:
        jobs = self._load(load_job, "SELECT data FROM jobs WHERE run = ?", run.id)
        return {job.id: job for job in sorted(jobs, key=lambda job: (job.wave, job.id))}

    def save_job(self, run: Run, job: Job) -> None:
        self._do("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?)", run.id, job.id, _dump(job))

    def drop_job(self, run: Run, job: Job) -> None:
        self._do("DELETE FROM jobs WHERE run = ? AND id = ?", run.id, job.id)

    def ask(self, question: Question) -> None:
        sql = "INSERT INTO questions (run, data) VALUES (?, ?)"
        question.id = self._insert(sql, question.run, _dump(question))

    def questions(self, run: Run) -> list[Question]:
        """Those that are open, or answered and not yet acted on."""
        return self._questions("run = ? AND NOT settled", run.id)

    def question(self, number: int) -> Question | None:
        return next(iter(self._questions("id = ?", number)), None)

    def answer(self, question: Question, choice: str, note: str = "") -> bool:
        """False if it has an answer already."""
        sql = "UPDATE questions SET choice = ?, note = ? WHERE id = ? AND choice = ''"
        return self._do(sql, choice, note, question.id).rowcount == 1

    def settle(self, question: Question) -> None:
        self.answer(question, "withdrawn")
        self._do("UPDATE questions SET settled = 1 WHERE id = ?", question.id)

    def spans(self, run: Run) -> list[Span]:
        sql = "SELECT data, id FROM spans WHERE run = ? ORDER BY id"
        return self._load(lambda data, id: Span(**data | {"id": id}), sql, run.id)

    def end_spans(self, run: Run) -> None:
        """Close those that a killed run left open, at its last sign of life."""
        last = self._do("SELECT max(time) FROM events WHERE run = ?", run.id).fetchone()[0] or 0
        for span in (span for span in self.spans(run) if not span.ended):
            span.ended, span.action, span.outcome = max(span.started, last), "", "killed"
            self.save_span(run, span)

    def save_span(self, run: Run, span: Span) -> None:
        sql = "INSERT OR REPLACE INTO spans VALUES (?, ?, ?)"
        span.id = self._insert(sql, span.id or None, run.id, _dump(span))

    def log(self, run: Run, plan: str, text: str) -> None:
        self._do("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", run.id, time.time(), plan, json.dumps(text))

    def events(self, run: Run, after: int = 0) -> list[tuple[int, float, str, str]]:
        """The id, time, plan and text of each."""
        rows = self._do("SELECT id, time, plan, text FROM events WHERE run = ? AND id > ?", run.id, after)
        return [(number, when, plan, json.loads(text)) for number, when, plan, text in rows]

    def passed(self, run: Run, key: str) -> dict[str, Any] | None:
        row = self._do("SELECT data FROM passes WHERE run = ? AND key = ?", run.id, key).fetchone()
        return json.loads(row[0]) if row else None

    def save_pass(self, run: Run, key: str, outcome: dict[str, Any]) -> None:
        self._do("INSERT OR REPLACE INTO passes VALUES (?, ?, ?)", run.id, key, json.dumps(outcome))

    def memories(self) -> list[dict[str, Any]]:
        """The newest first."""
        return [json.loads(data) for (data,) in self._do("SELECT data FROM memories ORDER BY id DESC")]

    def remember(self, memory: dict[str, Any]) -> None:
        newest = self._insert("INSERT INTO memories VALUES (NULL, ?)", json.dumps(memory))
        self._do("DELETE FROM memories WHERE id <= ?", newest - _KEPT_MEMORIES)

    def fact(self, name: str) -> str:
        row = self._do("SELECT value FROM facts WHERE name = ?", name).fetchone()
        return row[0] if row else ""

    def set_fact(self, name: str, value: str) -> None:
        self._do("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    def _questions(self, where: str, value: int) -> list[Question]:
        def make(data: Any, id: int, choice: str, note: str) -> Question:
            return Question(**data | {"id": id, "choice": choice, "note": note})

        return self._load(
            make, f"SELECT data, id, choice, note FROM questions WHERE {where} ORDER BY id", value
        )

    def _create(self) -> None:
        """In one step, so that a database with no tables can only be a damaged one."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        for leftover in self.path.parent.glob("state.db-*"):
            leftover.unlink()
        draft = self.path.with_name("state.db-new")
        script = [
            "PRAGMA synchronous=OFF",
            *_MIGRATIONS[0],
            "PRAGMA user_version=1",
            "PRAGMA journal_mode=WAL",
        ]
        try:
            with closing(sqlite3.connect(draft)) as db:
                db.executescript(";".join(script))
        except sqlite3.DatabaseError as error:
            raise self._unusable(error) from None
        draft.replace(self.path)

    def _migrate(self) -> None:
        if self._version() == len(_MIGRATIONS):
            return
        with self.transaction():
            if not self._version():
                raise self._damaged("it has no tables")
            if self._version() > len(_MIGRATIONS):
                raise SeawallError(f"{self.path} was written by a newer Seawall. Upgrade this one.")
            for statements in _MIGRATIONS[self._version() :]:
                for statement in statements:
                    self._do(statement)
            self._do(f"PRAGMA user_version = {len(_MIGRATIONS)}")

    def _version(self) -> int:
        return int(self._do("PRAGMA user_version").fetchone()[0])

    def _insert(self, sql: str, *values: object) -> int:
        return self._do(sql, *values).lastrowid or 0

    def _do(self, sql: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._db.execute(sql, values)
        except sqlite3.DatabaseError as error:
            raise self._unusable(error) from None

    def _load(self, make: Callable[..., _T], sql: str, *values: object) -> list[_T]:
        """A record from each row, whose first column is JSON."""
        try:
            return [make(json.loads(data), *rest) for data, *rest in self._do(sql, *values)]
        except (sqlite3.DatabaseError, ValueError, TypeError, KeyError) as error:
            raise self._damaged(error) from None

    def _unusable(self, error: sqlite3.DatabaseError) -> SeawallError:
        if not isinstance(error, sqlite3.OperationalError):
            return self._damaged(error)
        advice = "Put that right, then run again."
        return SeawallError(f"{self.path} can't be used: {error}. {advice}", UNFINISHED)

    def _damaged(self, error: object) -> DamagedStore:
        advice = "`seawall run` will set it aside and ask how to go on."
        return DamagedStore(f"{self.path} is damaged ({error}). {advice}")


def set_aside(state: Path) -> Path:
    """Move a damaged database out of the way, whole."""
    name = f"state.damaged-{time.strftime('%Y%m%d-%H%M%S')}.db"
    for suffix in ("-wal", "-shm", ""):
        if (file := state / f"state.db{suffix}").exists():
            file.rename(state / f"{name}{suffix}")
    return state / name


def _dump(record: Run | Job | Question | Span) -> str:
    return json.dumps(asdict(record))
