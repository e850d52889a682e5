"""What a plan is, once read. Paths are relative to the project's root, with forward slashes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

TaskKind = Literal["auto", "tracer", "human-verify", "decision", "human-action"]
Complexity = Literal["simple", "moderate", "complex"]


def at(path: Path, line: int, message: str) -> str:
    return f"{path.name}, line {line}: {message}"


@dataclass(frozen=True)
class Verify:
    commands: tuple[str, ...] = ()  # as typed; `verify.prepare` makes them runnable
    prose: str = ""  # for agents to judge, never run by code


@dataclass(frozen=True)
class Task:
    number: int  # from 1, checkpoints included
    name: str
    text: str  # the whole task; for a checkpoint, what the person is asked, as plain text
    kind: TaskKind = "auto"
    files: tuple[str, ...] = ()
    read_first: tuple[str, ...] = ()
    verify: Verify = Verify()
    tdd: bool = False
    options: tuple[str, ...] = ()  # a decision's choices, one word each
    needs_person: bool = False  # `--auto` may not answer it
    precondition: str = ""
    line: int = 0

    @property
    def is_checkpoint(self) -> bool:
        return self.kind not in ("auto", "tracer")

    @property
    def has_automatic_answer(self) -> bool:
        """Whether `--auto` passes this checkpoint. A decision with no options has nothing to take."""
        return not self.needs_person and (self.kind == "human-verify" or bool(self.options))


@dataclass(frozen=True)
class Artifact:
    path: str
    provides: str = ""
    contains: str = ""
    exports: tuple[str, ...] = ()
    min_lines: int = 0


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    via: str = ""
    pattern: str = ""


@dataclass(frozen=True)
class MustHaves:
    truths: tuple[str, ...] = ()  # with any artifact or link that is only a sentence
    artifacts: tuple[Artifact, ...] = ()
    links: tuple[Link, ...] = ()
    prohibitions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    id: str
    path: Path
    title: str  # one line
    body: str  # what an agent reads: no frontmatter, `<execution_context>` or `<output>`
    tasks: tuple[Task, ...]  # never empty
    wave: int = 1  # once dependencies have had their say; 0 only where the plan says so
    declared_wave: int | None = None
    depends_on: tuple[str, ...] = ()  # as declared, resolved to ids in this phase
    files: tuple[str, ...] = ()  # the scope: files, folders and globs
    deletes: tuple[str, ...] = ()
    context: tuple[str, ...] = ()  # the `@` references
    verification: Verify = Verify()
    must_haves: MustHaves = MustHaves()
    requirements: tuple[str, ...] = ()
    user_setup: tuple[str, ...] = ()
    priority: int = 100  # lowest first
    cohesion_group: str = ""
    gap_closure: bool = False
    alone: bool = False  # it has no frontmatter, so nothing may run beside it
    done: bool = False
    summary: Path | None = None  # its SUMMARY file, if there is one
    lines: dict[str, int] = field(default_factory=dict, compare=False)  # where each key and block starts

    def at(self, where: str | int, message: str) -> str:
        """A message about one of its keys, blocks or lines."""
        return at(self.path, where if isinstance(where, int) else self.lines.get(where, 1), message)


@dataclass(frozen=True)
class Phase:
    number: str  # as in the folder's name: "05", "02.1", "CK-04"
    slug: str
    folder: Path
    planning: Path  # the folder with ROADMAP.md and STATE.md: `.planning`, or a workstream's
    plans: dict[str, Plan]  # by wave, then id; superseded plans are left out
    needs: dict[str, frozenset[str]] = field(default_factory=dict)  # blocked if one of these fails
    shares: dict[str, frozenset[str]] = field(default_factory=dict)  # may not run beside these; symmetric
    waits_for: dict[str, frozenset[str]] = field(default_factory=dict)  # all that a plan goes after
    complexity: Complexity = "simple"
    author_roots: tuple[str, ...] = ()  # where the project was on its authors' machines
    warnings: tuple[str, ...] = ()

    @property
    def waves(self) -> list[list[str]]:
        by_wave: dict[int, list[str]] = {}
        for plan in self.plans.values():
            by_wave.setdefault(plan.wave, []).append(plan.id)
        return [by_wave[wave] for wave in sorted(by_wave)]
