import os
import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from seawall.guard import decide as deciding
from seawall.guard.audit import read_log

STEPS = [
    "..",
    ".",
    "",
    "src",
    "SRC",
    "docs",
    "Docs",
    "lib",
    "out",
    "in",
    "loop",
    "missing",
    "my café",
    ".git",
]
NAMES = ["app.py", "APP.PY", "other.py", "a.md", "alias.md", ".env", "app.py.", "app.py/../other.py"]
PATHS = st.builds(
    lambda steps, name: "/".join([*steps, name]),
    st.lists(st.sampled_from(STEPS), max_size=5),
    st.sampled_from(NAMES),
)
PIECES = [
    *"'\"`\\$(){}[]<>|&;#*~=\n\t é𱡀",
    "<<E",
    "\nE\n",
    "$(",
    "${",
    "sh -c ",
    "cd ",
    "for a in ",
    "do ",
    "rm ",
    "a",
]
NOISE = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)


def test_no_spelling_of_a_path_outside_the_scope_is_allowed(guard, repo):
    """Where an allowed path really leads is asked of the file system, by writing to it."""
    (repo.path / "docs").mkdir()
    links = {"out": "../..", "in": "../src", "loop": "loop", "alias.md": "../src/other.py"}
    for name, target in links.items():
        (repo.path / "docs" / name).symlink_to(target)

    @settings(max_examples=400)
    @given(PATHS, st.sampled_from(["", "docs/", f"{repo.path}/docs/"]), st.booleans())
    def check(path, start, by_shell):
        typed = start + path.lstrip("/")
        if not (guard.bash(f"echo > {shlex.quote(typed)}") if by_shell else guard.write(typed)).allow:
            return
        whole = os.path.join(repo.path, typed)
        if not os.path.realpath(whole).startswith(str(repo.path.parent)):
            assert by_shell  # a temporary folder, which this test must not write in
            return
        try:
            open(whole, "a").close()
        except OSError:
            return  # the system refuses it too
        in_scope = [repo.path / "src/app.py", *(repo.path / "docs").glob("*")]
        assert any(os.path.samefile(whole, file) for file in in_scope if not file.is_symlink())

    check()


def test_no_input_makes_the_guard_raise_or_allow_a_write_it_cannot_place(guarded):
    guard = guarded(files=[])
    fields = st.dictionaries(st.sampled_from(["file_path", "notebook_path", "content", "edits"]), JSON)

    @settings(max_examples=150)
    @given(st.sampled_from(["Write", "Edit", "NotebookEdit", None, 7]), fields | JSON, JSON)
    def check(tool, tool_input, cwd):
        assert not deciding.decide(guard.policy, tool, tool_input, cwd).allow

    check()


def test_nothing_after_a_forbidden_command_hides_it(guard):
    @settings(max_examples=300)
    @given(NOISE)
    def check(noise):
        assert not guard.bash(f"git push\n{noise}").allow

    check()


def test_any_quoted_text_is_only_text(guard):
    @settings(max_examples=200)
    @given(NOISE)
    def check(noise):
        assert guard.bash(f"echo {shlex.quote(f'{noise}; git push > src/other.py')}").allow

    check()


def test_shell_noise_never_breaks_the_analysis(guard):
    @settings(max_examples=400)
    @given(NOISE)
    def check(noise):
        guard.bash(noise)

    check()
    assert [record for record in read_log(guard.log) if "could not check" in record["reason"]] == []
