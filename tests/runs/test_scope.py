"""Files beyond a plan's own: companions, claims, strict mode, protected paths and other plans' files."""

import threading

from seawall.rehearsal.replies import Reply, bash, claim, edit, finish, read, result, write
from tests.phases import asked, done, plan, run, set_up, states, status, task, test_file
from tests.runs.talk import answer, folder_of, script, several, subjects, summary, told, tracked

BLOCKED = result(status="blocked", reason="I need that file.")
LINES = "top = 0\n" + "\n" * 9 + "bottom = 0\n"


def change(path, old, new):
    return read(path), edit(path, old, new)


def test_companions_and_claimed_files_are_granted_and_recorded_and_litter_is_left_out(repo):
    verify = "echo ran > results.xml && mkdir -p dist && echo built > dist/a.js && test -s pkg/a.py"
    files = {"other.py": "x = 0\n", "old.py": "x = 0\n", "gone.py": "x = 0\n"}
    set_up(repo, {"01-01": plan(task("pkg/a.py", verify), header="files_deleted: [gone.py]")}, files=files)
    own = {"pkg/a.py": "x = 1\n", "pkg/__init__.py": "", "tests/test_a.py": test_file()}
    litter = "mkdir -p .pytest_cache coverage; touch .pytest_cache/v coverage/lcov.info .coverage"
    conversation = [
        Reply(*several(own), *script(f"{litter}; echo '{{}}' > package-lock.json; rm gone.py old.py")),
        Reply(*change("other.py", "0", "1"), finish(1, "add a")),
        Reply(claim(["other.py", "old.py", ".env"], "They hold the old name"), edit("other.py", "0", "1")),
        Reply(finish(1, "add a"), done()),
    ]
    ended = run(repo, {"executor": [conversation]})

    assert ended.returncode == 0, ended.said
    _, (_, denial, refusal), (claimed, _) = told(ended)
    assert "claim_files" in denial and "old.py" in refusal and "gone.py" not in refusal
    assert "Granted: other.py" in claimed and "Refused: .env is protected" in claimed
    commit = repo.git("log", "-1", "--format=", "--name-only", "--grep=feat(01-01)").splitlines()
    assert set(commit) == {*own, *files, "package-lock.json"}
    assert not [path for path in tracked(repo) if path.endswith((".xml", ".js", ".info"))]
    for text in (summary(repo), asked(ended, "validator")[0].brief):
        assert all(one in text for one in ("They hold the old name", "__init__.py", "package-lock.json"))
        assert "undone" not in text


def test_a_declared_protected_path_and_a_strict_grant_are_questions(repo):
    set_up(
        repo, {"01-01": plan("a.py", "deploy/prod.yml")}, {"scope": "strict", "protected_paths": ["deploy"]}
    )
    files = {"a.py": "x = 1\n", "deploy/prod.yml": "on: true\n", "extra.py": "x = 1\n"}
    wanting = [Reply(claim(["extra.py"], "It is needed"), *several(files), finish(1, "add a"), BLOCKED)]
    replies = {"executor": [wanting]}

    first = run(repo, replies)
    assert (first.returncode, first.requests) == (3, []), first.said
    assert "deploy/prod.yml" in answer(repo, "allow")["text"]

    second = run(repo, replies)
    assert second.returncode == 3, second.said
    assert "extra.py: It is needed" in answer(repo, "allow")["text"]

    third = run(repo, {"executor": [[Reply(write("extra.py", "x = 1\n"), done())]]})
    assert third.returncode == 0, third.said
    assert {name: repo.read(name) for name in files} == files
    assert subjects(repo) == ["feat(01-01): add a", "feat(01-01): Write deploy/prod.yml"]
    assert "It is needed" in summary(repo)


def test_a_plan_that_needs_a_running_plans_file_goes_again_after_it(repo):
    needy = plan("b.py", task("c.py", "grep -q 'bottom = 2' a.py"))
    set_up(repo, {"01-01": plan("a.py"), "01-02": needy}, files={"a.py": LINES})
    owner_began, refused, folders = threading.Event(), threading.Event(), []

    def owner(request):
        folders.append(folder_of(request))
        owner_began.set()
        return Reply(*change("a.py", "top = 0", "top = 1"), done(), wait=refused)

    def trespass(request):
        assert owner_began.wait(120)
        sibling = folders[0] / "new.py"
        return Reply(claim(["a.py"], "why"), write(sibling, "x = 1\n"), bash(f"echo x >> '{sibling}'"))

    first = [
        Reply(write("b.py", "x = 1\n"), finish(1, "add b"), write("c.py", "x = 1\n")),
        trespass,
        lambda request: (refused.set(), Reply(BLOCKED))[1],
    ]
    again = [Reply(claim(["a.py"], "c needs it"), *change("a.py", "bottom = 0", "bottom = 2"), done())]
    ended = run(repo, {"executor 01-01": [[owner]], "executor 01-02": [first, again]})

    assert ended.returncode == 0, ended.said
    claimed, *sideways = told(ended, "executor 01-02")[1]
    assert "belongs to plan 01-01" in claimed and all("outside" in text for text in sideways)
    assert "Task 1 is finished" in asked(ended, "executor 01-02")[-1].brief
    assert repo.read("a.py") == LINES.replace("top = 0", "top = 1").replace("bottom = 0", "bottom = 2")
    assert repo.read("c.py") == "x = 1\n"
    assert subjects(repo).count("feat(01-02): add b") == 1


def test_plans_that_need_each_others_files_both_finish(repo):
    set_up(repo, {"01-01": plan("a.py"), "01-02": plan("b.py")}, files={"a.py": LINES, "b.py": LINES})
    both_refused = threading.Barrier(2, timeout=120)

    def needing(own, theirs):
        wish = (claim([theirs], "It must match"), *change(theirs, "bottom = 0", "bottom = 2"))
        first = [Reply(*change(own, "top = 0", "top = 1"), finish(1, f"change {own}"), *wish)]
        return [[*first, lambda request: (both_refused.wait(), Reply(BLOCKED))[1]], [Reply(*wish, done())]]

    ended = run(repo, {"executor 01-01": needing("a.py", "b.py"), "executor 01-02": needing("b.py", "a.py")})

    assert ended.returncode == 0, ended.said
    assert states(repo) == {"01-01": "landed", "01-02": "landed"} and not status(repo)["questions"]
    wanted = LINES.replace("top = 0", "top = 1").replace("bottom = 0", "bottom = 2")
    assert (repo.read("a.py"), repo.read("b.py")) == (wanted, wanted)
