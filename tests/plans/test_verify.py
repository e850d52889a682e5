import subprocess

import pytest

from seawall.plans.commands import read_verify
from seawall.plans.verify import prepare

ROOTS = ["/Users/ann/tea", "C:/My Work/tea"]


@pytest.mark.parametrize(
    ("command", "passes", "proves"),
    [
        ("cd /Users/ann/tea/web && test -f a", True, True),
        ('test -f \'/Users/ann/tea/web/a\' && test -f "$(echo "/Users/ann/tea")/web/a"', True, True),
        ('test -f "C:\\My Work\\tea\\web\\a" && cd /c/My\\ Work/tea', True, True),
        ('sh -c "cd /Users/ann/tea && test -d web"', True, True),
        ("test -d /Users/ann/tea-old", False, True),
        ("false 2>&1 | tail -5", False, True),
        ("false | tail -5 && echo done", False, True),
        ("(cd web && false | head -1)", False, True),
        ("(seq 200000; false) | head -1", False, True),
        ("seq 200000 | head -1", True, True),
        ("yes | head -1", True, True),
        ("seq 200000 | grep -q 1", True, True),
        ("seq 3 | grep error | head", True, True),
        ("! grep x web/a | head", True, True),
        ('test "$(seq 3 | tail -1)" = 3', True, True),
        ("sh <<'END' | tail -1\nexit 3\nEND", False, True),
        ("false || echo FAIL", False, True),
        ('false && echo "PASS" || echo "nope"', False, True),
        ('test -d web && echo "PASS" || echo "FAIL"', True, True),
        ("test -d web && echo FAIL || echo ok", False, True),
        ("test -d web && grep x web/a && echo FAIL || echo ok", True, True),
        ("false && grep x web/a && echo FAIL || echo ok", False, True),
        ("grep x web/a && echo FAIL", True, True),
        ("if false; then echo ok; else echo FAIL; fi", False, True),
        ('for f in x web; do test -e $f || echo "MISSING $f"; done', False, True),
        ("false\ntrue", False, True),
        ("false && true # why\ntrue", False, True),
        ("false\ntest $? = 1", True, True),
        ("cd web && test -f a\ncd web && \\\n  test -f a", True, True),
        ("[[ -d web && ( -f web/a ) ]]", True, True),
        ("false || true", True, False),
        ('false | tail -1; echo "expected to be red"', True, False),
        ('false || echo "no Docker here"', True, False),
        ("grep x web/a | wc -l", True, False),
    ],
)
def test_the_exit_code_tells_the_truth(tmp_path, command, passes, proves):
    folder = tmp_path / "Ann's $café"
    (folder / "web").mkdir(parents=True)
    (folder / "web/a").touch()
    prepared = prepare(command, ROOTS, folder)
    done = subprocess.run(["bash", "-c", prepared.script], cwd=folder, capture_output=True, text=True)
    assert (done.returncode == 0, prepared.proves, done.stderr) == (passes, proves, "")


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        (
            "<automated>a-tool < x && b</automated><manual>Look</manual><automated>c</automated>",
            ("a-tool < x && b", "c"),
        ),
        ("<automated>make 2&gt;&amp;1</automated>", ("make 2>&1",)),
        ('<automated>make && grep "&lt;" a</automated>', ('make && grep "&lt;" a',)),
        ("<automated>make\n  Expected: 0 errors</automated>", ("make",)),
        ("\n  npm test\n  go vet ./...\n", ("npm test\ngo vet ./...",)),
        ("grep\xa0'a\xa0b' c", ("grep 'a\xa0b' c",)),
        ("```bash\npytest -q\n```", ("pytest -q",)),
        ("- `cargo test`\n- `cargo doc`", ("cargo test", "cargo doc")),
    ],
)
def test_commands_are_found(text, commands):
    assert read_verify(text).commands == commands


@pytest.mark.parametrize(
    "text",
    [
        "Run `make` and look",
        "`make` passes",
        "npm test passes",
        "make sure it opens",
        "test login by hand",
        "npm run dev",
        "```bash\n# No prints are left\ngrep print a.py\n```",
        "<automated>MISSING — wave 0 adds the test</automated>",
        "<automated>grep print a.py\nExpected: no output</automated>",
    ],
)
def test_prose_is_never_a_command(text):
    verify = read_verify(text)
    assert not verify.commands and verify.prose in text and verify.prose
