"""A planned project to keep records in, and GSD's own tools to judge them."""

import json
import os
import subprocess
from dataclasses import dataclass

import pytest

from seawall.files import write_text
from seawall.plans.phase import read_phase
from seawall.records.facts import Commit, PhaseFacts, PlanFacts
from seawall.records.update import phase_records, plan_records, undo_records
from tests.repo import Repo

NOON = 1_772_366_400  # 2026-03-01T12:00:00Z
FOLDER = ".planning/phases/02-search"

ROADMAP = """\
# Roadmap: Shelf

## Phases

- [x] **Phase 1: Storage** - Keep books
- [ ] **Phase 2: Search** - Find books
- [ ] **Phase 2.1: Typos** - Forgive them (INSERTED)
- [ ] **Phase 20: Lending** - Lend books

## Phase Details

### Phase 1: Storage
**Plans**: 1 plan

- [x] 01-01-PLAN.md — Store

### Phase 2: Search
**Goal**: Readers find a book
**Requirements**: FIND-01, FIND-02
**Plans**: 2 plans in 1 wave

Plans:
- [ ] 02-01-PLAN.md — Index
- [ ] 02-02-PLAN.md — Query

### Phase 2.1: Typos
**Plans**: TBD

- [ ] 02.1-01: TBD

### Phase 20: Lending
**Plans**: TBD

- [ ] 20-01: TBD

## Progress

| Phase | Plans Complete | Status | Completed |
|-------|----------------|--------|-----------|
| 1. Storage | 1/1 | Complete | 2026-02-01 |
| 2. Search | 0/2 | Planned | - |
| 2.1. Typos | 0/TBD | Not started | - |
| 20. Lending | 0/TBD | Not started | - |
"""
REQUIREMENTS = """\
# Requirements

- [ ] **FIND-01**: Books are indexed
- [ ] **FIND-02**: A query finds them
- [ ] **FIND-010**: Later, unlike FIND-01

| Requirement | Phase | Status |
|---|---|---|
| FIND-01 | Phase 2 | Pending |
| FIND-02 | Phase 2 | Pending |
| FIND-010 | Phase 20 | Pending |
"""
STATE = """\
---
gsd_state_version: 1.0
current_phase: 2
status: planning
stopped_at: Planned phase 2
last_updated: "2026-02-02T09:00:00.000Z"
progress:
  total_phases: 4
  completed_phases: 1
  total_plans: 3
  completed_plans: 1
  percent: 25
---

# Project State

**Current focus:** Phase 2, the café's search

## Current Position

Phase: 2 of 4 (Search)
Plan: 1 of 2 in current phase
Status: Ready to execute
Last activity: 2026-02-02 — Planned

Progress: [███░░░░░░░] 25%

## Performance Metrics

- Total plans completed: 1

| Phase | Plans | Total | Avg/Plan |
|-------|-------|-------|----------|
| 1 | 1 | 4 min | 4 min |

## Accumulated Context

### Decisions

- [Phase 01]: Books are kept in SQLite,
  one row each

### Blockers/Concerns

Status: nothing blocks us
"""
LIVING = {"ROADMAP.md": ROADMAP, "REQUIREMENTS.md": REQUIREMENTS, "STATE.md": STATE}


def plan_file(title, requirements=""):
    return (
        f"---\nwave: 1\nrequirements: [{requirements}]\n---\n<objective>\n{title}\n</objective>\n"
        f'<task type="auto"><name>Task 1: Build it</name><action>Build it.</action></task>\n'
    )


@dataclass
class Shelf:
    repo: Repo
    folder: str = FOLDER

    @classmethod
    def create(cls, repo, planning=".planning"):
        files = {
            **LIVING,
            "phases/01-storage/01-01-PLAN.md": plan_file("Store"),
            "phases/01-storage/01-01-SUMMARY.md": "# Stored\n",
            "phases/02-search/02-01-PLAN.md": plan_file("Index", "FIND-01, FIND-02"),
            "phases/02-search/02-02-PLAN.md": plan_file("Query", "FIND-02"),
        }
        repo.commit({"src/find.py": "pass\n"} | {f"{planning}/{name}": text for name, text in files.items()})
        return cls(repo, f"{planning}/phases/02-search")

    @property
    def phase(self):
        return read_phase(self.repo.path, self.repo.path / self.folder)

    def finish(self, plan_id, **facts):
        commit = Commit(self.repo.git("rev-parse", "HEAD"), f"feat({plan_id}): build it", 1)
        usual = {"commits": [commit], "created": ["src/find.py"], "summary": "Books can be found."}
        phase = self.phase
        facts = PlanFacts(phase.plans[plan_id], started=NOON - 180, finished=NOON, **usual | facts)
        return _apply(plan_records(self.repo.path, phase, facts))

    def verify(self, **facts):
        usual = {"truths": ["A query finds a book"], "files": ["src/find.py"]}
        return _apply(phase_records(self.repo.path, self.phase, PhaseFacts(NOON, **usual | facts)))

    def complete(self, **facts):
        for plan_id in self.phase.plans:
            self.finish(plan_id)
        self.verify(**facts)

    def undo(self, plan_id):
        return _apply(undo_records(self.phase, self.phase.plans[plan_id]))

    def read(self, name):
        return self.repo.read(f".planning/{name}")

    def write(self, name, text):
        self.repo.write({f".planning/{name}": text})

    def snapshot(self):
        return {
            path: path.read_bytes() for path in (self.repo.path / ".planning").rglob("*") if path.is_file()
        }


def _apply(records):
    for path, text in records.items():
        path.unlink() if text is None else write_text(path, text)
    return records


def new_lines(before, after):
    return [line for line in after.splitlines() if line not in before.splitlines()]


needs_gsd = pytest.mark.skipif(
    not os.environ.get("ORACLE_GSD_TOOLS"),
    reason="set ORACLE_GSD_TOOLS to the gsd-tools program of @opengsd/gsd-core, as .ci/run does",
)


def gsd(root, *args):
    done = subprocess.run([os.environ["ORACLE_GSD_TOOLS"], *args], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_gsd_accepts_summary(root, path):
    assert gsd(root, "frontmatter", "validate", path, "--schema", "summary")["valid"]
    found = gsd(root, "verify-summary", path)
    assert (found["passed"], found["errors"]) == (True, [])
    assert (found["checks"]["commits_exist"], found["checks"]["self_check"]) == (True, "passed")


def assert_gsd_accepts_phase(root, folder, number, status="passed"):
    completeness = gsd(root, "verify", "phase-completeness", number)
    assert (completeness["complete"], completeness["orphan_summaries"]) == (True, [])
    report = f"{folder}/{number}-VERIFICATION.md"
    assert gsd(root, "frontmatter", "validate", report, "--schema", "verification")["valid"]
    assert gsd(root, "verification", "status", folder)["status"] == status
    consistency = gsd(root, "validate", "consistency")
    assert (consistency["passed"], consistency["errors"]) == (True, [])
    phase = next(
        each for each in gsd(root, "roadmap", "analyze")["phases"] if each["number"] == number.lstrip("0")
    )
    assert phase["roadmap_complete"] == (phase["disk_status"] == "complete") == (status == "passed")
