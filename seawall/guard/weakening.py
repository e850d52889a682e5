"""Did a change make the tests easier to pass? Read from the diff, for Python, JS and TS, Go and Rust."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from seawall.guard.diff import Change
from seawall.guard.kinds import is_test_path
from seawall.guard.runner_settings import edit_of, edited_settings

_LANGUAGES = {"py": "python", "go": "go", "rs": "rust"} | dict.fromkeys(
    ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"), "js"
)
_TESTS = {
    "python": r"^[ \t]*(?:async )?def (test\w*)",
    "js": r"(?<![\w.])[xf]?(?:it|test)(?:\.\w+){0,3}\(\s*(?:'([^'\n]*)|\"([^\"\n]*)|`([^`\n]*)|\[)",
    "go": r"^func (?:\([^)\n]{0,80}\) )?((?:Test|Fuzz|Example)\w*)",
    "rust": r"#\[(?:\w+::)?(?:rs)?test\b[^\n\]]{0,200}\][^{;]{0,400}?\bfn (\w+)",
}
_SKIPS = {
    "python": r"\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip|exit)\(|\bSkipTest\b"
    r"|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b|\.skipTest\(|\b__test__ *= *False"
    r"|def test\w*\([^\n]{0,200}:\s+return[ \t]*$|^def load_tests\("
    r"|\bcollect_ignore|\bpytest_(?:ignore_collect|collection_modifyitems)\b|\.exitstatus *= *0",
    "js": r"\b(?:it|test|describe|suite|context|this|t|ctx)(?:\.concurrent)?"
    r"\.(?:skip|skipIf|only|todo|fixme|fails|failing)\b"
    r"|(?<![\w.])(?:xit|xtest|xdescribe|fit|fdescribe)\(\s*['\"`]|[{,] *(?:skip|todo|only): *true *\}",
    "go": r"\.Skip(?:f|Now)?\(|^//go:build |^// \+build ",
    "rust": r"#\[ignore\b|#\[cfg_attr\([^\n\]]{0,200}\bignore\b|#\[cfg\((?:any\(\)|false)\)\]",
}
_ASSERTIONS = {
    "python": r"^[ \t]*assert\b(?! +(?:True|1) *$)|\.assert\w+\(|\bpytest\.raises\(",
    "js": r"\bexpect(?:\.\w+)?\((?!true\))|\bassert(?:\.\w+)*\(|\.should\b",
    "go": r"\b[tb]\.(?:Error|Fatal|Fail)\w*\(|\b(?:assert|require)\.\w+\(",
    "rust": r"\bassert\w*!\((?!true\))",
}
_CLASSES = {"python": r"^class (?:Test\w*|\w+\([^)\n]{0,200}(?:Test|Case))"}
_COLLECTED = re.compile(r"(?:^|/)test[^/]*\.py$|_test\.(?:py|go)$|\.(?:test|spec)\.\w+$")
_COMMENTS = {"python": r"^[ \t]*#.*"}
_C_COMMENTS = r"^[ \t]*(?://(?!go:build | \+build ).*|/\*(?s:.*?)(?:\*/|\Z))"
_SCRIPT_NAME = re.compile(r"test|check|verify|spec|\bci\b|\.(?:ba)?sh$")
_EARLY_EXIT = re.compile(r"\b_?(?:exit|SystemExit|quit)\(0?\)")


def weakened_tests(changes: Iterable[Change]) -> list[str]:
    """A sentence for each test skipped, deleted or stripped, and each edit to how the tests are run."""
    changes = list(changes)
    suites = [_Suite(change, language) for change in changes if (language := _language(change.path))]
    # A test that turns up in another file has moved.
    found = [suite for suite in suites if not _is_hiding_place(suite, suites)]
    arrived = sum((suite.new_tests - suite.old_tests for suite in found), Counter[str]())
    sentences = [sentence for suite in suites for sentence in suite.losses(arrived)]
    return sentences + [sentence for change in changes if (sentence := edited_settings(change))]


def edited_scripts(changes: Iterable[Change], test_command: str, prefix: str) -> list[str]:
    """The same for a script of the project's own, which only the test command shows to be one."""
    words = filter(_SCRIPT_NAME.search, re.findall(r"[\w./-]+", test_command))
    scripts = {posixpath.normpath(prefix + word) for word in words}
    return [
        edit_of(change)
        for change in changes
        if change.path in scripts and change.status != "A" and not _only_corrected(change)
    ]


def _only_corrected(change: Change) -> bool:
    """A script that holds the assertions itself is a test, which may be corrected like any other."""
    if not (language := _LANGUAGES.get(change.path.rpartition(".")[2])):
        return False
    suite = _Suite(change, language)
    asserts = re.search(_ASSERTIONS[language], suite.old, re.MULTILINE)
    exits = len(_EARLY_EXIT.findall(suite.new)) > len(_EARLY_EXIT.findall(suite.old))
    return bool(asserts) and not exits and suite.growth(_ASSERTIONS) >= 0


def _language(path: str) -> str:
    language = _LANGUAGES.get(path.rpartition(".")[2], "")
    return language if language == "rust" or is_test_path(path) else ""  # Rust keeps tests beside the code


def _is_hiding_place(suite: "_Suite", suites: list["_Suite"]) -> bool:
    """Whether runners pass over a file of this name, though they found those that tests have left."""
    left = (other for other in suites if other.old_tests - other.new_tests)
    return not suite.is_collected and any(other.is_collected for other in left)


class _Suite:
    """One file of tests, before and after."""

    def __init__(self, change: Change, language: str) -> None:
        self.change, self.language = change, language
        self.old, self.new = self._code(change.old), self._code(change.new)
        self.is_collected = bool(_COLLECTED.search(change.path))
        self.old_tests, self.new_tests = self._tests(self.old), self._tests(self.new)

    def losses(self, arrived: Counter[str]) -> Iterator[str]:
        path, left = self.change.path, self.old_tests - self.new_tests
        lost = left - arrived
        renamed = (self.new_tests - self.old_tests).total() >= lost.total() and self.growth(_ASSERTIONS) >= 0
        if lost and self.change.status == "D":
            yield f"{path} was deleted, with its tests."
        elif lost and not renamed:
            yield f"{path}: tests were deleted ({', '.join(name or 'unnamed' for name in list(lost)[:5])})."
        elif not left and self.old_tests and self.growth(_ASSERTIONS) < 0:
            yield f"{path}: assertions were removed from its tests."
        elif (
            not left and self.language == "python" and self.growth(_CLASSES) < 0 and self._keeps_its_classes()
        ):
            yield f"{path}: a class of tests is no longer one that runners collect."
        is_new_go_file = self.language == "go" and self.change.status == "A" and ".Skip" not in self.new
        if self.growth(_SKIPS) > 0 and not is_new_go_file:
            yield f"{path}: a test is now skipped, expected to fail, or run to the exclusion of others."

    def _keeps_its_classes(self) -> bool:
        return self.growth({"python": r"^class "}) >= 0

    def _code(self, data: bytes) -> str:
        text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        return re.sub(_COMMENTS.get(self.language, _C_COMMENTS), "", text, flags=re.MULTILINE)

    def _tests(self, code: str) -> Counter[str]:
        found = re.finditer(_TESTS[self.language], code, re.MULTILINE)
        return Counter("".join(match.groups("")) for match in found)

    def growth(self, patterns: dict[str, str]) -> int:
        old, new = (re.findall(patterns[self.language], code, re.MULTILINE) for code in (self.old, self.new))
        return len(new) - len(old)
