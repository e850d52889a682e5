"""Finding phases and plans under `.planning/`."""

import os
import re
import unicodedata
from pathlib import Path

from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.plans.model import Phase, Plan
from seawall.plans.names import key, order, phase_name, plan_files, stem
from seawall.plans.summaries import find_summaries, setback


def find_phases(root: Path, selector: str | None, workstream: str | None = None) -> list[Path]:
    """The folders that a number, a range, a name or a path selects. None selects the next unfinished."""
    selector = (selector or "").strip()
    if "/" in selector:
        return [_at_path(root, selector)]
    planning = planning_folder(root, workstream)
    current, archived = _current(planning), _archived(planning)
    if not current and not archived:
        raise SeawallError(
            f"There are no phases in {planning / 'phases'}. Write one with /plan-phase or `seawall plan`."
        )
    if not selector:
        if not any(map(plan_files, current or archived)):
            raise SeawallError(
                f"No phase in {planning} has plans. Write them with /plan-phase or `seawall plan`."
            )
        return [one for one in current or archived if not all(progress(one).values())][:1]
    selector = re.sub(r"(?i)^phase[-_ ]?(?=\d[\w.]*$)", "", selector)
    for folders in (current, archived):
        if found := _matching(folders, selector):
            return [_only(found, selector, root)]
    if ends := re.fullmatch(r"(\d[\w.]*) ?(?:-|\.\.) ?(\d[\w.]*)", selector):
        return _range(root, ends[1], ends[2], workstream)
    numbers = ", ".join(dict.fromkeys(_number(one) or one.name for one in current or archived))
    raise SeawallError(f"There is no phase {selector} in {planning / 'phases'}. The phases are: {numbers}.")


def find_plan(root: Path, plan_id: str, workstream: str | None = None) -> tuple[Phase, Plan]:
    from seawall.plans.phase import read_phase  # which needs this module

    name = stem(Path(plan_id.strip().removesuffix(".md") + ".md"))
    planning = planning_folder(root, workstream)
    for folders in (_current(planning), _archived(planning)):
        near = [one for one in folders if "/" not in plan_id or one.name in Path(plan_id).parts]
        plans = [(folder, one) for folder in near for one in plan_files(folder)]
        found = [pair for pair in plans if pair[1].lower() == name.lower()]
        found = found or [pair for pair in plans if key(name) and key(pair[1]) == key(name)]
        if len(found) > 1:
            paths = " and ".join(str(plan_files(folder)[one].relative_to(root)) for folder, one in found)
            raise SeawallError(f"{plan_id} matches {paths}. Give the path of the one you mean.")
        if found:
            phase = read_phase(root, found[0][0])
            if found[0][1] not in phase.plans:
                raise SeawallError(f"Plan {plan_id} is superseded. Name the plan that replaced it.")
            return phase, phase.plans[found[0][1]]
    raise SeawallError(
        f"There is no plan {plan_id} in {planning}. `seawall run PHASE --dry-run` lists the ids."
    )


def next_phase_folder(root: Path, title: str, workstream: str | None = None) -> Path:
    """Where a new phase goes: after every phase that has a folder or a heading in the roadmap."""
    planning = planning_folder(root, workstream)
    numbers = [_number(folder) for folder in neighbours(planning)]
    if (planning / "ROADMAP.md").is_file():
        numbers += re.findall(r"(?m)^#{2,4} Phase (\d{1,6})", read_text(planning / "ROADMAP.md"))
    taken = (order(number)[0][0][0] for number in numbers if key(number))
    last = max((number for number in taken if number != 999), default=0)  # 999.x is GSD's backlog
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain)[:6])[:50].strip("-")
    return planning / "phases" / f"{last + 1:02}-{slug if slug[:1].isalpha() else f'phase-{slug}'.strip('-')}"


def planning_folder(root: Path, workstream: str | None = None) -> Path:
    """`.planning`, or the folder of the workstream in force."""
    planning = root / ".planning"
    name = (workstream or os.environ.get("GSD_WORKSTREAM", "")).strip()
    names = [folder.name for folder in _folders(planning / "workstreams")]
    if not name and (planning / "active-workstream").is_file():
        name = read_text(planning / "active-workstream").strip()
    if name and name not in names:
        known = f"The workstreams are: {', '.join(names)}." if names else "This project has none."
        raise SeawallError(
            f"There is no workstream {name}. {known} "
            "Check --ws, GSD_WORKSTREAM and .planning/active-workstream."
        )
    if not name and names and not _current(planning):
        if len(names) > 1:
            raise SeawallError(
                f"The phases are in workstreams ({', '.join(names)}). Choose one with --ws NAME."
            )
        name = names[0]
    return planning / "workstreams" / name if name else planning


def planning_of(root: Path, folder: Path) -> Path:
    """The folder that holds a phase's ROADMAP.md and STATE.md."""
    streams = root / ".planning" / "workstreams"
    return next((above for above in folder.parents if above.parent == streams), root / ".planning")


def neighbours(planning: Path) -> list[Path]:
    return _current(planning) + _archived(planning)


def progress(folder: Path) -> dict[str, bool]:
    """Whether each plan is done, without reading the plans whole. Superseded plans are left out."""
    files = plan_files(folder)
    summaries = find_summaries(folder, files)
    done = {one: one in summaries and not setback(summaries[one]) for one in files}
    return {one: state for one, state in done.items() if state or not _superseded(files[one])}


def is_finished(folder: Path) -> bool:
    states = progress(folder).values()
    return bool(states) and all(states)


def _superseded(path: Path) -> bool:
    from seawall.plans.header import read_header
    from seawall.plans.plan import is_superseded

    try:
        return is_superseded(read_header(read_text(path), path)[0])
    except SeawallError:
        return False  # its fault is reported when its own phase is read


def _folders(parent: Path) -> list[Path]:
    found = parent.iterdir() if parent.is_dir() else ()
    visible = (one for one in found if one.is_dir() and not one.name.startswith("."))
    return sorted(visible, key=lambda one: (order(_number(one))[0], one.name))


def _current(planning: Path) -> list[Path]:
    return _folders(planning / "phases")


def _archived(planning: Path) -> list[Path]:
    milestones = [one for one in _folders(planning / "milestones") if one.name.endswith("-phases")]
    found = (folder for milestone in milestones for folder in _folders(milestone))
    return sorted(found, key=lambda one: order(_number(one))[0])


def _number(folder: Path) -> str:
    return phase_name(folder.name)[0]


def _matching(folders: list[Path], selector: str) -> list[Path]:
    wanted = selector.lower()
    number, slug = phase_name(wanted)
    named = [one for one in folders if wanted in (one.name.lower(), phase_name(one.name)[1].lower())]
    if named or slug or not number or not re.fullmatch(r"(?:[a-z]\w*-)?\d[\w.]*(?:-\d\d)?", wanted):
        return named
    coded = [one for one in folders if wanted[0].isalpha() and _number(one).lower() == wanted]
    exact = coded or [one for one in folders if key(_number(one)) == key(number)]
    return exact or [one for one in folders if key(_number(one))[:1] == key(number)]


def _only(found: list[Path], selector: str, root: Path) -> Path:
    if len(found) > 1:
        paths = " and ".join(str(one.relative_to(root)) for one in found)
        raise SeawallError(
            f"Phase {selector} matches {paths}. Give the name or the path of the one you mean."
        )
    return found[0]


def _range(root: Path, first: str, last: str, workstream: str | None) -> list[Path]:
    low, high = (order(_number(find_phases(root, end, workstream)[0]))[0] for end in (first, last))
    if low > high:
        raise SeawallError(f"The range {first}-{last} runs backwards. Write it as {last}-{first}.")
    folders = neighbours(planning_folder(root, workstream))
    inside = {
        order(_number(one))[0]: _number(one) for one in folders if low <= order(_number(one))[0] <= high
    }
    return [find_phases(root, inside[place], workstream)[0] for place in sorted(inside)]


def _at_path(root: Path, selector: str) -> Path:
    planning = (root / ".planning").resolve()
    for base in (Path.cwd(), root, planning, planning / "phases"):
        if os.path.isdir(base / selector) and planning in (path := (base / selector).resolve()).parents:
            return root / ".planning" / path.relative_to(planning)
    raise SeawallError(
        f"{selector} is not a phase folder in {root / '.planning'}. Give a phase's number or folder."
    )
