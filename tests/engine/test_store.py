"""A released state database opens in every later Seawall, and a damaged one is never taken for a new one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from seawall.engine.state import Run
from seawall.engine.store import DamagedStore, Store
from tests.phases import status


def test_a_database_of_the_first_schema_opens(repo, tmp_path):
    (state := repo.path / ".git/seawall").mkdir()
    with closing(sqlite3.connect(state / "state.db")) as db:
        db.executescript(Path(__file__).with_name("state-1.sql").read_text())
    seen = status(repo)
    reported = repo.seawall("report", "--output", str(tmp_path / "report.html"))

    states = {one["id"]: one["state"] for one in seen["plans"]}
    assert states == {"01-01": "landed", "01-02": "blocked", "01-03": "failed"}
    assert (round(seen["cost_usd"], 2), seen["questions"][0]["options"][0]) == (0.05, "retry")
    assert reported.returncode == 0, reported.stderr
    assert "The value is wrong." in (tmp_path / "report.html").read_text()


def test_what_is_flushed_outlives_the_log(tmp_path):
    store = Store(tmp_path / "live")
    store.save_run(Run("phase"))
    store.flush()
    shutil.copy(store.path, tmp_path)
    assert Store(tmp_path, check=True).run("phase")


def test_a_database_with_no_tables_is_damaged(tmp_path):
    with closing(sqlite3.connect(tmp_path / "state.db")) as db:
        db.execute("PRAGMA journal_mode=WAL")
    with pytest.raises(DamagedStore):
        Store(tmp_path)


def test_a_deleted_database_does_not_come_back_in_part_from_its_log(tmp_path):
    (store := Store(tmp_path / "live")).save_run(Run("phase"))
    shutil.copy(f"{store.path}-wal", tmp_path)
    assert Store(tmp_path, check=True).runs() == []
