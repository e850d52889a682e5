"""Settings: `.claude/seawall.json`, over what GSD or ARIOS left in `.planning/config.json`, over defaults."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from seawall.data import dig, parse_json
from seawall.errors import SeawallError
from seawall.files import read_text, write_text

SETTINGS_FILE = ".claude/seawall.json"
PLANNING_CONFIG = ".planning/config.json"
SCHEMA_PATH = Path(__file__).with_name("settings.schema.json")

# Flat, with dotted keys: settings["checkpoint.test_command"]. A key that is unset and has no default is None.
Settings = dict[str, Any]
Json = dict[str, Any]

_REGEXES = ("checkpoint.ready_pattern", "rules.commit_message", "rules.file_naming")
_INHERITED = {
    "planning.commit_docs": "commit_docs",
    "commit_docs": "commit_docs",
    "parallelization.max_concurrent_agents": "concurrency",
    "workflow.test_command": "checkpoint.test_command",
    "workflow.build_command": "checkpoint.build_command",
    "workflow.test_gate_timeout": "checkpoint.check_seconds",
    "workflow.verifier": "integration_review",
    "workflow.auto_advance": "auto",
    "approach": "approach",
    "recovery.maxAttempts": "recovery.max_attempts",
    "checkpoint.startCommand": "checkpoint.start_command",
    "checkpoint.startReadyPattern": "checkpoint.ready_pattern",
    "checkpoint.testCommand": "checkpoint.test_command",
    "checkpoint.buildCommand": "checkpoint.build_command",
    "checkpoint.lintCommand": "checkpoint.lint_command",
}
_PROFILES = {
    "quality": {"executor": "opus", "planner": "opus", "debugger": "opus", "complex_review": "opus"},
    "balanced": {"planner": "opus"},
    "budget": {"last_recovery": "sonnet"},
}
_BRANCHES = {"phase": "gsd/phase-{phase}-{slug}", "milestone": "gsd/{milestone}-{slug}"}


def load_settings(root: Path, planning: Path | None = None) -> Settings:
    """`planning` is the folder of a workstream, whose own config.json wins over the project's."""
    schema = _schema()
    defaults = {key: rule.get("default") for key, rule in _rules(schema)}
    return defaults | _chosen(root, schema, planning)


def is_set(root: Path, key: str) -> bool:
    """Whether the user chose this setting, in either file, rather than leaving it to its default."""
    return key in _chosen(root, _schema())


def save_settings(root: Path, changes: dict[str, Any]) -> None:
    """Change settings by their dotted keys, keeping the user's others. None removes one."""
    own = _read(root, SETTINGS_FILE)
    for key, value in changes.items():
        *groups, name = key.split(".")
        place = own
        for group in groups:
            place = place.setdefault(group, {})
            _validate(place, {"type": "object"}, SETTINGS_FILE, group)
        if value is None:
            place.pop(name, None)
        else:
            place[name] = value
    _validate(own, _schema(), SETTINGS_FILE, "")
    write_text(root / SETTINGS_FILE, json.dumps(own, indent=2, ensure_ascii=False) + "\n")


def _schema() -> Json:
    schema: Json = json.loads(SCHEMA_PATH.read_text(encoding="utf-8"))
    return schema


def _rules(schema: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    for name, rule in schema["properties"].items():
        yield from _rules(rule, f"{prefix}{name}.") if "properties" in rule else [(prefix + name, rule)]


def _chosen(root: Path, schema: Json, planning: Path | None = None) -> Settings:
    rules = dict(_rules(schema))
    own = _read(root, SETTINGS_FILE)
    _validate(own, schema, SETTINGS_FILE, "")
    found = {key: (SETTINGS_FILE, key, value) for key in rules if (value := dig(own, key)) is not None}
    config = _read(root, PLANNING_CONFIG)
    nearest = (planning / "config.json").relative_to(root).as_posix() if planning else PLANNING_CONFIG
    nearer = _read(root, nearest)
    inherited = {}
    for theirs, key, value in _inherited(_merged(config, nearer)):
        if key not in found:
            file = PLANNING_CONFIG if dig(nearer, theirs) is None else nearest
            _validate(value, rules[key], file, theirs)
            inherited[key] = file, theirs, value
    chosen = {}
    for key, (file, name, value) in (inherited | found).items():
        if key in _REGEXES:
            _compile(value, file, name)
        chosen[key] = int(value) if rules[key].get("type") == "integer" else value
    return chosen


def _merged(base: Any, over: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {name: _merged(base.get(name), value) for name, value in over.items()}


def _inherited(config: Json) -> Iterator[tuple[str, str, Any]]:
    """(Their key, ours, the value); a later one wins. They write null or "" for a key that is unset."""
    for theirs, ours in _INHERITED.items():
        if (value := dig(config, theirs)) not in (None, ""):
            yield theirs, ours, value
    switches = ("parallelization", "parallelization.enabled", "parallelization.plan_level")
    if any(dig(config, switch) is False for switch in switches):
        yield "parallelization", "concurrency", 1
    for role, model in _PROFILES.get(str(config.get("model_profile")).lower(), {}).items():
        yield "model_profile", f"models.{role}", model
    strategy = str(dig(config, "git.branching_strategy") or config.get("branching_strategy"))
    if strategy in _BRANCHES:
        name = f"{strategy}_branch_template"
        yield f"git.{name}", "branch", dig(config, f"git.{name}") or config.get(name) or _BRANCHES[strategy]


def _read(root: Path, file: str) -> Json:
    def members(pairs: list[tuple[str, Any]]) -> Json:
        found: Json = {}
        for name, value in pairs:
            if name.strip() in found and file == SETTINGS_FILE:
                raise SeawallError(f"{file}: `{name}` is given twice. Keep one.")
            found[name.strip()] = _unpadded(name, value)
        return found

    def number(text: str) -> float:
        if not math.isfinite(float(text)):
            raise SeawallError(f"{file}: {text} is not a number that a setting can have. Use a finite one.")
        return float(text)

    text = read_text(root / file) if (root / file).exists() else ""
    advice = "Check its commas and double quotes; JSON has no comments."
    try:
        values = parse_json(
            text, file, advice, object_pairs_hook=members, parse_float=number, parse_constant=number
        )
    except (RecursionError, ValueError):
        raise SeawallError(f"{file} is nested too deeply, or has too long a number. Simplify it.") from None
    if not isinstance(values, dict):
        raise SeawallError(f'{file} must hold a JSON object, like {{"approach": "balanced"}}.')
    return values


def _unpadded(name: str, value: Any) -> Any:
    """Stray spaces mean nothing in a word or a command. In a regular expression they may."""
    if not isinstance(value, str) or re.search("(?i)pattern|message", name):
        return value
    if name.strip() == "approach":
        return value.strip().lower()
    if "command" in name.lower():
        return value.replace("\xa0", " ").strip()
    return value.strip() if re.fullmatch(r"[\w.-]+", value.strip()) else value


def _compile(value: str | dict[str, str], file: str, key: str) -> None:
    for pattern in value.values() if isinstance(value, dict) else [value]:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise SeawallError(
                f"{file}: `{key}` is not a regular expression ({error}). Escape any literal ( [ * or +."
            ) from None


def _plainly_valid(value: Any, rule: Json) -> bool:
    """Spares the usual file the import of jsonschema, which takes longer than all the rest of a command."""
    keywords = rule.keys() - {"$schema", "title", "description", "default", "type"}
    kind = rule.get("type")
    if keywords == {"properties", "additionalProperties"} and isinstance(value, dict):
        known = rule["properties"]
        return all(name in known and _plainly_valid(item, known[name]) for name, item in value.items())
    if keywords == {"enum"}:
        return isinstance(value, str) and value in rule["enum"]
    if kind in ("integer", "number") and keywords <= {"minimum", "maximum", "exclusiveMinimum"}:
        least = max(rule.get("minimum", 0), rule.get("exclusiveMinimum", -1) + 1)
        return type(value) is int and bool(least <= value <= rule.get("maximum", value))
    return not keywords and (kind, type(value)) in (("string", str), ("boolean", bool), ("object", dict))


def _validate(value: Any, rule: Json, file: str, key: str) -> None:
    if _plainly_valid(value, rule):
        return
    from jsonschema import Draft202012Validator

    faults = []
    for error in Draft202012Validator(rule).iter_errors(value):
        path = [part for part in (key, *map(str, error.absolute_path)) if part]
        if error.validator == "additionalProperties":
            known: Any = error.schema
            given: Any = error.instance
            faults += [_unknown(".".join([*path, name])) for name in given if name not in known["properties"]]
        else:
            faults.append(f"`{'.'.join(path)}` can't be used: {error.message[-200:]}. Correct or remove it.")
    if faults:
        raise SeawallError("\n".join(f"{file}: {fault}" for fault in faults[:10]))


def _unknown(key: str) -> str:
    from difflib import get_close_matches

    schema = _schema()
    keys = [*(name for name, _ in _rules(schema)), *schema["properties"]]
    misplaced = [name for name in keys if name.rpartition(".")[2] == key.rpartition(".")[2]]
    near = (misplaced or get_close_matches(key[:100].lower(), keys, 1, 0.8))[:1]
    if not near:
        return f"`{key[:100]}` is not a setting. Remove it."
    group, _, name = near[0].rpartition(".")
    place = f", inside `{group}`" if group else ""
    return f"`{key[:100]}` is not a setting. Did you mean `{name}`{place}?"
