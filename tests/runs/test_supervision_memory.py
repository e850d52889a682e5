"""What one run leaves for the next."""

from pathlib import Path

import pytest

from seawall.engine import memory
from seawall.engine.ledger import Ledger
from seawall.engine.state import Run, Span
from seawall.engine.store import Store
from seawall.plans.model import Plan, Task


@pytest.fixture
def ledger(tmp_path):
    return Ledger(Store(tmp_path), Run("phase"))


def about(*files, id="01-01"):
    return Plan(id, Path("PLAN.md"), "A plan", "", (Task(1, "One", ""), Task(2, "Two", "")), files=files)


def test_old_entries_decay_into_a_digest_and_the_whole_stays_under_2_kb(ledger):
    for number in range(200):
        memory.remember(ledger, "failed", about("é" * 200, "lib.py"), f"Failure {number}. " + "語" * 900)
    recalled = memory.recall(ledger.store)

    assert len(recalled.encode()) <= 2048
    assert "Failure 199." in recalled and "Failure 0." not in recalled
    assert f"Earlier: {200 - recalled.count('Failure')} failed" in recalled


def test_an_executor_gets_only_what_concerns_its_files_and_each_thing_once(ledger):
    for file, text in [("src/a.py", "About a"), ("src/a.py", "About a"), ("b.py", "About b")]:
        memory.remember(ledger, "reviewed", about(file), text)

    assert memory.recall(ledger.store, ["src/"]) == "- 01-01 (src/a.py) reviewed: About a"
    assert memory.recall(ledger.store, ["src/"], but="About a") == ""


def test_the_line_that_names_the_trouble_survives_a_long_output(ledger):
    memory.remember(ledger, "failed", about("a.py"), "It is red.\n" + "ok\n" * 500 + "KeyError: 'name'")
    assert "It is red. KeyError: 'name'" in memory.recall(ledger.store)


def test_estimates_come_from_history_once_there_is_some(ledger):
    assert "first guess" in memory.estimate(ledger.store, 10)
    for id, usd in {"01-01": 2, "01-02": 4}.items():
        ledger.spans.append(Span(id, "executor", "agent", 0, usd=usd))
        memory.remember_cost(ledger, about("a.py", id=id))
    assert memory.estimate(ledger.store, 10) == "$11.00 to $19.00 (from 2 earlier plans in this project)"
