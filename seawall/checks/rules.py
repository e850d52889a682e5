"""The optional `rules` of the settings: commit subjects, the names of new files, and tests for new source."""

import re
from collections.abc import Iterator, Sequence

from seawall.errors import SeawallError
from seawall.guard.diff import Change
from seawall.guard.kinds import is_test_path
from seawall.patterns.languages import is_foreign, language_of
from seawall.settings import SETTINGS_FILE, Settings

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
    if pattern and subject is not None and not _compile(pattern, "commit_message").search(subject):
        broken.append(f"The commit subject `{subject}` must match `{pattern}`. Give another message.")
    if whole_plan and settings["rules.require_tests"] and not any(map(_tests_something, changes)):
        broken += [
            f"{path} is new source, and this project requires a test with it. Add or extend one."
            for path in added
            if language_of(path) and not (is_test_path(path) or is_foreign(path) or _NOT_LOGIC.search(path))
        ]
    return broken


def _misnamed(rules: dict[str, str], paths: list[str]) -> Iterator[str]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.MATCHBASE
    for where, pattern in rules.items():
        rule = _compile(pattern, "file_naming")
        # A folder stands for everything in it, and brackets are literal, as in a plan's scope.
        globs = [where.removeprefix("./").rstrip("/").replace("[", r"\[") + tail for tail in ("", "/**")]
        for path in glob.globfilter(paths, globs, flags=flags):
            name = path.rpartition("/")[2]
            if not (rule.fullmatch(name) or rule.fullmatch(name.partition(".")[0])):
                yield f"{path}: the name of a new file in {where} must match `{pattern}`. Rename it."


def _tests_something(change: Change) -> bool:
    if change.status == "D":
        return False
    if change.path.endswith(".rs") and set(_INLINE_TEST.findall(change.new)) - set(
        _INLINE_TEST.findall(change.old)
    ):
        return True
    return bool(is_test_path(change.path) and language_of(change.path) and change.new.strip())


def _compile(pattern: str, key: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise SeawallError(
            f"{SETTINGS_FILE}: rules.{key} holds `{pattern}`, which is not a regular expression "
            f"({error}). Correct it."
        ) from None
