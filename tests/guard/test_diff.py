import socket
import subprocess
import sys

from seawall.guard.audit import read_log
from seawall.guard.decide import claim
from seawall.guard.diff import Change, inspect
from seawall.guard.litter import is_litter
from seawall.plans.paths import scope_regex
from tests.guard import keys


def added(path, data=b"x\n", link=False):
    return Change(path, "A", b"", data, link)


def kinds(guard, *changes):
    return {finding.path: finding.kind for finding in inspect(guard.policy, changes)}


def test_each_change_out_of_bounds_is_named_and_logged(guard):
    guard.policy.owners = lambda: {"05-02": scope_regex(["src/api.py"])}
    changes = [
        added(path) for path in ("src/app.py", "src/other.py", "src/api.py", ".planning/STATE.md", "uv.lock")
    ]
    expected = {"src/other.py": "unclaimed", "src/api.py": "owned", ".planning/STATE.md": "protected"}
    assert kinds(guard, *changes) == expected
    assert guard.policy.grants == {"uv.lock": "companion: lockfile"}
    assert guard.policy.wanted == {"src/api.py": "05-02"}
    assert [record["target"] for record in read_log(guard.log) if record["decision"] == "deny"] == [*expected]


def test_deleting_takes_a_declaration_or_a_claim_even_for_a_companion(guarded):
    guard = guarded(deletes=["lib/"])
    assert guard.write("tests/test_app.py").allow
    changes = [Change(path, "D", b"x", b"") for path in ("lib/old.py", "src/app.py", "tests/test_app.py")]
    assert kinds(guard, *changes) == {"tests/test_app.py": "deleted"}
    claim(guard.policy, ["tests/test_app.py"], "It tests the removed module")
    assert kinds(guard, *changes) == {}


def test_in_a_strict_scope_a_companion_is_held_and_asked_about(guarded):
    guard = guarded(settings={"scope": "strict"})
    assert kinds(guard, added("uv.lock")) == {"uv.lock": "unclaimed"}
    assert list(guard.policy.asks) == ["uv.lock"]


def test_a_stray_binary_is_refused_until_it_is_claimed(guarded):
    guard = guarded(files=["docs/", "data/seed.db", "data/*.bin"])
    changes = [
        added(path, b"\x7fELF\0") for path in ("docs/tool", "docs/a.png", "data/seed.db", "data/a.bin")
    ]
    assert kinds(guard, *changes) == {"docs/tool": "binary"}
    claim(guard.policy, ["docs/tool"], "The manual ships it")
    assert kinds(guard, *changes) == {}


def test_a_link_may_point_only_at_an_ordinary_file_of_the_project(guard, repo):
    targets = {
        "a": "../src/app.py",
        "b": "../../out",
        "c": "../.env",
        "d": str(repo.path / "src"),
        "e": "../.git",
    }
    links = [added(f"docs/{name}", target.encode(), link=True) for name, target in targets.items()]
    assert kinds(guard, *links) == {f"docs/{name}": "link" for name in "bcde"}


def test_a_new_key_is_found_offline_and_is_not_repeated_in_the_message_or_log(guard, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    text = f"import os\r\naws_key = '{keys.AWS}'\r\n".encode()
    (finding,) = inspect(guard.policy, [added("src/app.py", text)])
    assert finding.kind == "secret" and "line 2" in finding.message
    assert keys.AWS not in finding.message + guard.log.read_text()
    assert kinds(guard, Change("src/app.py", "M", text, text + b"x = 1\n")) == {}


def test_a_key_in_an_unclaimed_file_is_reported_too(guard):
    findings = inspect(guard.policy, [added("notes.txt", keys.GITHUB.encode())])
    assert [finding.kind for finding in findings] == ["unclaimed", "secret"]


def test_litter_is_what_tools_leave_and_the_plan_does_not_name(guarded, repo):
    repo.write({"web/package.json": "{}"})
    guard = guarded(files=["src/", "dist/app.js", "logs/keep.log"], grants={"out/report.txt": "asked for"})
    litter = [
        "src/__pycache__/a.pyc",
        "node_modules/a/index.js",
        "dist/b.js",
        "web/build/a.js",
        "src/run.log",
    ]
    litter += [".coverage", "a.egg-info/PKG-INFO", "target/debug/app", ".venv/"]
    work = ["dist/app.js", "logs/keep.log", "out/report.txt", "src/build/new.py", "lib/coverage/a.py", "a.py"]
    assert [path for path in litter + work if is_litter(guard.policy, path)] == litter


def test_a_file_written_by_hand_in_a_declared_folder_is_not_litter(guard):
    assert guard.bash("pytest > docs/run.log").allow and guard.write("docs/sample.log").allow
    assert [is_litter(guard.policy, path) for path in ("docs/run.log", "docs/sample.log")] == [True, False]


def test_an_ordinary_diff_does_not_load_the_scanning_library():
    script = (
        "import sys; from seawall.guard import diff, weakening;"
        "diff.find_secrets('a.py', 'oauth2_client_secret_name = get_token_from_environment()');"
        "sys.exit('detect_secrets' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_data_that_a_program_left_among_the_tests_is_no_companion(guard):
    paths = ("tests/report.xml", "tests/fixtures/user.json", "tests/test_new.py")
    assert kinds(guard, *map(added, paths)) == {"tests/report.xml": "unclaimed"}
