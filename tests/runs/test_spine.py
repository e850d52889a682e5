"""The main job, end to end: the real SDK and CLI, real git and the sandbox, with a scripted model."""

import threading

from seawall.rehearsal.replies import Reply, edit, finish, result, write
from tests.phases import FOLDER, asked, done, plan, run, set_up, states, status, task, test_file, writes

GREET = "def greet():\n    return 'hi'\n"
CALLS = test_file("import lib; self.assertEqual(lib.greet(), 'hi')")
CLASH = {
    "01-01": plan(task("lib.py", "grep -q hello lib.py")),
    "01-02": plan(task("tests/test_new.py", "python3 -m unittest tests.test_new"), header="priority: 200"),
}


def clashing_script(**more):
    renamed = threading.Event()

    def validate(request):
        renamed.set()
        return Reply(result(verdict="pass"))

    return {
        "executor 01-01": [writes({"lib.py": GREET.replace("greet", "hello")})],
        "validator 01-01": [[validate]],
        "executor 01-02": [writes({"tests/test_new.py": CALLS}, wait=renamed), more.pop("repair")],
        **more,
    }


def test_a_waves_plans_overlap_and_the_next_wave_sees_their_work(repo):
    second = plan(task("c.py", "test -s a.py -a -s b.py -a -s c.py"), wave=2, needs=["01-01", "01-02"])
    set_up(repo, {"01-01": plan("a.py", "a2.py"), "01-02": plan("b.py"), "01-03": second})
    both = threading.Barrier(2, timeout=120)

    def together(files):
        return [lambda request: (both.wait(), writes(files)[0])[1]]

    script = {
        "executor 01-01": [together(["a.py", "a2.py"])],
        "executor 01-02": [together(["b.py"])],
        "executor 01-03": [writes(["c.py"])],
    }
    ended = run(repo, script)

    assert ended.returncode == 0, ended.said
    assert "Detected: moderate (3 plans, 2 waves)" in ended.stdout
    assert repo.read("c.py") == "x = 1\n"
    assert repo.git("status", "--porcelain") == ""
    log = repo.git("log", "--format=%s")
    assert all(
        one in log for one in ("feat(01-01): add a.py", "feat(01-01): add a2.py", "docs(01-03): complete")
    )
    assert "Self-Check: PASSED" in repo.read(f"{FOLDER}/01-03-SUMMARY.md")
    assert "status: passed" in repo.read(f"{FOLDER}/01-VERIFICATION.md")
    assert "It is written." in asked(ended, "executor 01-03")[0].brief
    assert len(ended.requests) == 7  # 3 executors, 3 validators and the integration review
    assert status(repo)["state"] == "done"

    head, again = repo.git("rev-parse", "HEAD"), run(repo, script)
    assert (again.returncode, again.requests, repo.git("rev-parse", "HEAD")) == (0, [], head)


def test_a_claim_of_success_with_no_work_is_not_done(repo):
    start = set_up(repo, {"01-01": plan(task("a.py", "true"))}, {"retries": 1})
    ended = run(repo, {"executor": [[Reply(finish(1, "add a"), done())]]})

    assert ended.returncode == 1, ended.said
    assert states(repo) == {"01-01": "failed"}
    assert status(repo)["plans"][0]["attempts"] == 2
    assert repo.git("rev-parse", "HEAD") == start
    assert not (repo.path / FOLDER / "01-01-SUMMARY.md").exists()
    assert not asked(ended, "validator")


def test_plans_that_pass_alone_and_fail_together_are_repaired(repo):
    set_up(repo, CLASH, files={"lib.py": GREET})
    diagnosis = result(
        verdict="fix", diagnosis="greet is now hello", files=["tests/test_new.py"], action="Call hello."
    )
    repair = [Reply(edit("tests/test_new.py", "lib.greet", "lib.hello"), finish(1, "call hello"), done())]
    ended = run(repo, clashing_script(debugger=[[Reply(diagnosis)]], repair=repair))

    assert ended.returncode == 0, ended.said
    assert "lib.hello" in repo.read("tests/test_new.py")
    assert "has no attribute 'greet'" in asked(ended, "debugger 01-02")[0].brief
    (debug_plan,) = (repo.path / ".planning/debug").glob("debug-*-PLAN.md")
    assert "Call hello." in debug_plan.read_text()
    assert "fix(01-02): call hello" in repo.git("log", "--format=%s")
    assert "greet is now hello" in repo.read(f"{FOLDER}/01-02-SUMMARY.md")
    assert repo.git("status", "--porcelain") == ""


def test_an_unfixable_failure_stops_after_three_attempts_and_the_branch_stays_green(repo):
    set_up(repo, CLASH, files={"lib.py": GREET})
    diagnosis = result(verdict="fix", diagnosis="A wrong guess", files=["note.txt"], action="Write a note.")
    repair = [
        lambda request: Reply(write("note.txt", f"try {request.conversation}\n"), finish(1, "try"), done())
    ]
    script = clashing_script(debugger=[[Reply(diagnosis)]], repair=repair)
    ended = run(repo, script)

    assert ended.returncode == 1, ended.said
    debuggers = asked(ended, "debugger")
    assert ["opus" in one.model for one in debuggers] == [False, False, True]
    assert "A wrong guess" in debuggers[1].brief
    assert all(
        words in ended.stdout for words in ("Attempt 3", "A wrong guess", "Write a note.", "To try by hand")
    )
    assert states(repo) == {"01-01": "landed", "01-02": "failed"}
    assert "hello" in repo.read("lib.py")
    assert not (repo.path / "tests/test_new.py").exists()

    again = run(repo, script)
    assert (again.returncode, again.requests) == (1, [])
