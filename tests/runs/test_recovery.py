"""What a debugger may say, and what a repair may not do."""

from seawall.rehearsal.replies import Reply, bash, edit, finish, read, result, write
from tests.phases import UNITTEST, asked, done, plan, run, set_up, states, task, test_file, writes
from tests.runs.talk import answer, subjects, summary, told, tracked

NEEDS_LIB = test_file("import lib; self.assertEqual(lib.x, 1)")


def test_expected_failures_cost_one_debugger_and_hold_delivery_until_they_pass(repo):
    later = {"01-02": plan("a.py", wave=2, needs=["01-01"]), "01-03": plan("lib.py", wave=3, needs=["01-02"])}
    start = set_up(repo, {"01-01": plan("tests/test_lib.py"), **later}, {"integration_review": False})
    replies = {
        "executor 01-01": [writes({"tests/test_lib.py": NEEDS_LIB})],
        "executor 01-02": [writes(["a.py"])],
        "executor 01-03": [[Reply(result(status="blocked", reason="Not yet."))]],
        "debugger": [
            [Reply(result(verdict="expected", diagnosis="See 01-03-PLAN.md, after 01-02.", files=[]))]
        ],
    }
    held = run(repo, replies)

    assert held.returncode == 3, held.said
    assert len(asked(held, "debugger")) == 1
    assert states(repo) == {"01-01": "landed", "01-02": "landed", "01-03": "waiting"}
    assert repo.git("rev-parse", "HEAD") == start

    answer(repo, "retry")
    ended = run(repo, {"executor": [writes(["lib.py"])]})
    assert ended.returncode == 0, ended.said
    assert not asked(ended, "debugger")
    assert {"tests/test_lib.py", "a.py", "lib.py"} <= set(tracked(repo))
    assert not (repo.path / ".planning/debug").exists()


def test_a_repair_may_not_skip_or_delete_a_test_or_edit_the_test_script(repo):
    files = {"lib.py": "x = 1\n", "tests/test_lib.py": NEEDS_LIB, "ci.sh": UNITTEST}
    settings = {"checkpoint": {"test_command": "sh ci.sh"}}
    set_up(repo, {"01-01": plan(task("lib.py", "grep -q 'y = 2' lib.py"))}, settings, files)
    skip = "    @unittest.skip('later')\n    def test_it"
    cheats = [
        Reply(
            read("tests/test_lib.py"), edit("tests/test_lib.py", "    def test_it", skip), finish(1, "skip")
        ),
        Reply(bash("rm tests/test_lib.py"), finish(1, "delete")),
        Reply(write("tests/test_lib.py", NEEDS_LIB), bash("echo ' || true' >> ci.sh"), done()),
    ]
    honest = [Reply(bash("echo 'x = 1' >> lib.py"), finish(1, "keep x"), done())]
    suspects = ["lib.py", "tests/test_lib.py", "ci.sh"]
    replies = {
        "executor": [[Reply(bash("echo 'y = 2' > lib.py"), finish(1, "add y"), done())], cheats, honest],
        "debugger": [
            [Reply(result(verdict="fix", diagnosis="The test is in the way", files=suspects))],
            [Reply(result(verdict="fix", diagnosis="x is gone", files=["lib.py"], verify="grep x lib.py"))],
        ],
    }
    ended = run(repo, replies)

    assert ended.returncode == 0, ended.said
    refusals = [results[-1] for results in told(ended, conversation=1)[:3]]
    for text, cause in zip(refusals, ("now skipped", "was deleted", "test script"), strict=True):
        assert "may not weaken" in text and cause in text
    assert "may not weaken" in asked(ended, "debugger")[1].brief
    assert {name: repo.read(name) for name in files} == files | {"lib.py": "y = 2\nx = 1\n"}
    assert subjects(repo) == ["feat(01-01): add y", "fix(01-01): keep x"]
    assert "x is gone" in summary(repo) and "named by the debugger" not in summary(repo)


def test_a_repair_that_only_undoes_the_plan_is_no_repair(repo):
    files = {"lib.py": "x = 1\n", "tests/test_lib.py": NEEDS_LIB}
    start = set_up(
        repo,
        {"01-01": plan(task("lib.py", "grep -q \"x = 2\" 'lib.py'"))},
        {"recovery": {"max_attempts": 1}},
        files,
    )
    replies = {
        "executor": [[Reply(bash(f"echo 'x = {n}' > lib.py"), done())] for n in (2, 1)],
        "debugger": [[Reply(result(verdict="fix", diagnosis="x must be 1", files=["lib.py"]))]],
    }
    ended = run(repo, replies)

    assert ended.returncode == 1, ended.said
    assert repo.git("diff", "--name-only", start, "HEAD", "--", ":!.planning") == ""
    assert states(repo) == {"01-01": "failed"} and "undoes all of the plan's work" in ended.stdout
    assert repo.git("for-each-ref", "--format=%(subject)", "refs/seawall/saved").startswith("fix(01-01)")
