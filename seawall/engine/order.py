"""What the user asked for: a phase, with its settings and flags."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seawall.errors import SeawallError
from seawall.guard.kinds import is_test_path
from seawall.plans.model import Phase
from seawall.plans.phase import read_phase
from seawall.settings import Settings, load_settings
from seawall.workspace.project import Project


@dataclass(frozen=True)
class Order:
    project: Project
    settings: Settings
    phase: Phase
    flags: dict[str, Any]

    @property
    def key(self) -> str:
        return self.phase.folder.relative_to(self.project.top).as_posix()

    @property
    def name(self) -> str:
        """For the branch. Two projects or workstreams in one repository may have phases of one name."""
        parts = [part for part in self.key.split("/") if part not in (".planning", "phases", "workstreams")]
        return re.sub(r"[^\w.-]+|\.{2,}|\.lock$", "-", "-".join(parts)).strip(".-")

    @property
    def left_out(self) -> list[str]:
        wave, gaps_only = self.flags.get("wave"), self.flags.get("gaps_only")
        return [
            plan.id
            for plan in self.phase.plans.values()
            if not plan.done and (wave not in (None, plan.wave) or (gaps_only and not plan.gap_closure))
        ]


def read_order(project: Project, folder: Path, flags: dict[str, Any]) -> Order:
    phase = read_phase(project.root, folder)
    if not phase.folder.is_relative_to(project.top):
        raise SeawallError(f"{phase.folder} is outside this repository. Run Seawall where the phase is.")
    settings = load_settings(project.root, phase.planning)
    order = Order(project, settings, _all_tdd(phase) if flags.get("tdd") else phase, flags)
    _check_selection(order)
    return order


def _all_tdd(phase: Phase) -> Phase:
    """`--tdd`: every task that declares a test is held to writing it first."""
    plans = {
        id: replace(
            plan, tasks=tuple(replace(t, tdd=t.tdd or any(map(is_test_path, t.files))) for t in plan.tasks)
        )
        for id, plan in phase.plans.items()
    }
    return replace(phase, plans=plans)


def _check_selection(order: Order) -> None:
    phase, wave, left_out = order.phase, order.flags.get("wave"), set(order.left_out)
    if wave is not None and all(plan.wave != wave for plan in phase.plans.values()):
        waves = ", ".join(map(str, dict.fromkeys(plan.wave for plan in phase.plans.values())))
        raise SeawallError(f"Phase {phase.number} has no wave {wave}. Its waves are: {waves}.")
    if early := [plan for plan in phase.plans.values() if wave and plan.wave < wave and not plan.done]:
        ids = ", ".join(plan.id for plan in early)
        raise SeawallError(f"Wave {wave} can't run before {ids}. Run `--wave {early[0].wave}` first.")
    if order.flags.get("gaps_only") and not any(plan.gap_closure for plan in phase.plans.values()):
        raise SeawallError(f"No plan of phase {phase.number} has `gap_closure: true`. Drop --gaps-only.")
    for plan in phase.plans.values():
        if not plan.done and plan.id not in left_out and (missing := left_out.intersection(plan.depends_on)):
            raise SeawallError(f"{plan.id} depends on {min(missing)}, which is not done. Drop --gaps-only.")
