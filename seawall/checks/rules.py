"""The optional `rules` of the settings: commit subjects, the names of new files, and tests for new source."""

import re
from collections.abc import Iterator, Sequence

from seawall.guard.diff import Change
from seawall.guard.kinds import is_test_path
from seawall.patterns.languages import is_foreign, language_of
from seawall.plans.paths import scope_regex
from seawall.settings import Settings

# Nothing in these can be tested by itself.
_NOT_LOGIC = re.compile(
    r"(?:^|/)(?:__init__|setup|conftest)\.py$|\.(?:d\.ts|s?css)$|(?:\.config|rc)\.[cm]?[jt]s$"
)
_INLINE_TEST = re.compile(rb"#\[(?:\w+::)*test\b.*\n(?:\s*#\[.*\n)*.*")


def broken_rules(
    settings: Settings, prefix: str, subject: str | None, changes: Sequence[Change], whole_plan: bool
) -> list[str]:
    """A sentence for each rule that is broken, written for the agent that must put it right."""
    added = [
        one.path.removeprefix(prefix) for one in changes if one.status == "A" and one.path.startswith(prefix)
    ]
    broken = list(_misnamed(settings["rules.file_naming"], added))
    pattern = settings["rules.commit_message"]
    if pattern and subject is not None and not re.search(pattern, subject):
        broken.append(f"The commit subject `{subject}` must match `{pattern}`. Give another message.")
    if whole_plan and settings["rules.require_tests"] and not any(map(_tests_something, changes)):
        broken += [
            f"{path} is new source, and this project requires a test with it. Add or extend one."
            for path in added
            if language_of(path) and not (is_test_path(path) or is_foreign(path) or _NOT_LOGIC.search(path))
        ]
    return broken


def _misnamed(rules: dict[str, str], paths: list[str]) -> Iterator[str]:
    for where, pattern in rules.items():
        scope = re.compile(scope_regex([where.removeprefix("./")]))
        for path in paths:
            name = path.rpartition("/")[2]
            applies = scope.fullmatch(path) or scope.fullmatch(name)  # *.py means in any folder
            if applies and not any(re.fullmatch(pattern, one) for one in (name, name.partition(".")[0])):
                yield f"{path}: the name of a new file in {where} must match `{pattern}`. Rename it."


def _tests_something(change: Change) -> bool:
    if change.status == "D":
        return False
    if change.path.endswith(".rs") and set(_INLINE_TEST.findall(change.new)) - set(
        _INLINE_TEST.findall(change.old)
    ):
        return True
    return bool(is_test_path(change.path) and language_of(change.path) and change.new.strip())
