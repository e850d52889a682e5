"""How a task is finished, and what does not count as done."""

import sys
from pathlib import Path

from seawall.rehearsal.replies import Reply, edit, finish, result, write
from tests.phases import FOLDER, UNITTEST, asked, done, plan, run, set_up, states, task, test_file
from tests.runs.talk import programs, several, subjects, summary, told, tracked


def tested(name, attributes=' tdd="true"'):
    """A task for `name`.py and its test."""
    text = task(f"{name}.py", f"{UNITTEST} -p test_{name}.py", attributes=attributes)
    return text.replace("</files>", f", tests/test_{name}.py</files>")


tested.__test__ = False


def pair(name):
    return write(f"tests/test_{name}.py", test_file(f"import {name}")), write(f"{name}.py", "x = 1\n")


def test_a_tdd_task_commits_its_failing_test_first_with_or_without_red(repo):
    set_up(repo, {"01-01": plan(tested("a"), tested("b"))})
    test, code = pair("a")
    conversation = [
        Reply(write("tests/test_a.py", test_file()), finish(1, "try a", red=True)),
        Reply(test, finish(1, "try a", red=True), done()),
        Reply(code, finish(1, "add a"), *pair("b"), finish(2, "add b"), done()),
    ]
    ended = run(repo, {"executor": [conversation]})

    assert ended.returncode == 0, ended.said
    (_, passing), (_, red, early) = told(ended)
    assert "verify commands pass" in passing and "make it pass" in red and "No module named 'a'" in early
    order = ["test(01-01): try a", "feat(01-01): add a", "test(01-01): add b", "feat(01-01): add b"]
    assert subjects(repo) == order
    assert repo.git("log", "--format=", "--name-only", "--grep=test(01-01): add b") == "tests/test_b.py"


def test_with_the_tdd_flag_a_test_must_fail_first_and_a_tracer_must_pass_first(repo):
    tracer = tested("a", "").replace('type="auto"', 'type="tracer"')
    set_up(repo, {"01-01": plan(tracer, "b.py")})
    test, code = pair("a")
    conversation = [
        Reply(write("b.py", "x = 1\n"), finish(2, "add b")),
        Reply(write("tests/test_a.py", test_file()), code, finish(1, "add a")),
        Reply(test, done()),
    ]
    ended = run(repo, {"executor": [conversation]}, "run", "1", "--tdd")

    assert ended.returncode == 0, ended.said
    (_, ahead), (_, _, hollow) = told(ended)
    assert "Task 1 must pass first" in ahead and "no test that fails without its code" in hollow
    assert subjects(repo) == ["test(01-01): Write a.py", "feat(01-01): Write a.py", "feat(01-01): Write b.py"]


def test_the_validator_rules_on_a_dispute_and_the_summary_records_it(repo):
    set_up(repo, {"01-01": plan(task("a.py", "grep -q x a.pyy"))})

    def disputing(why):
        return [Reply(write("a.py", "x = 1\n"), finish(1, "add a", dispute=why), done())]

    replies = {
        "executor": [disputing("I don't like it"), [Reply(done()), *disputing("The name is misspelt")]],
        "validator": [
            [Reply(result(verdict="fail", reasons=["No reason."]))],
            [Reply(result(verdict="pass"))],
        ],
    }
    ended = run(repo, replies)

    assert ended.returncode == 0, ended.said
    assert "This command failed" in told(ended, conversation=1)[0][0]
    first, second = (one.brief for one in asked(ended, "validator"))
    assert "I don't like it" in first and "The name is misspelt" in second and "No such file" in second
    assert "The name is misspelt" in summary(repo) and "a.pyy` passed" not in summary(repo)
    assert "disputed" in ended.stdout


def test_verify_commands_test_the_worktree_and_promised_files_must_exist(repo):
    author = "/Users/ann/code/shop"
    tasks = (
        task("a.py", f"cd {author} && grep -q 'x = 1' a.py 2>&1 | tail -3"),
        task("b.py", f"grep -q 'x = 1' \"{repo.path}/b.py\" || echo FAIL"),
    )
    header = "must_haves:\n  artifacts:\n    - path: docs/guide.md\n      provides: A guide"
    set_up(repo, {"01-01": plan(*tasks, header=header)}, files={"a.py": "x = 1\n", "b.py": "x = 1\n"})
    conversation = [
        Reply(*several({"a.py": "x = 2\n", "b.py": "x = 2\n"}), finish(1, "a"), finish(2, "b")),
        Reply(*several({"a.py": "x = 11\n", "b.py": "x = 11\n"}), done()),
        Reply(write("docs/guide.md", "A guide.\n"), edit("a.py", "x = 3", "x = 12"), finish(1, "a"), done()),
        Reply(done()),
    ]
    ended = run(repo, {"executor": [conversation]})

    assert ended.returncode == 0, ended.said
    (_, _, *broken), (*_, missing), (_, _, *unseen) = told(ended)
    assert ["This command failed" in text for text in broken] == [True, True]
    assert ["an edit earlier in this reply failed" in text for text in unseen] == [True, True]
    assert "do not exist: docs/guide.md" in missing
    assert subjects(repo)[-1] == "fix(01-01): follow-up changes" and "docs/guide.md" in tracked(repo)
    assert author not in asked(ended, "executor")[0].brief


def test_a_finished_task_can_not_be_broken_afterwards_or_finished_without_its_file(repo):
    set_up(repo, {"01-01": plan(task("a.py", "grep -q good a.py"), task("b.py", ""))})
    bad, good = write("a.py", "bad = 1\n"), write("a.py", "good = 2\n")
    conversation = [
        Reply(write("a.py", "good = 1\n"), finish(1, "add a"), finish(2, "add b")),
        Reply(bad, write("b.py", "x = 1\n"), finish(2, "add b")),
        Reply(good, finish(2, "add b"), bad, done()),
        Reply(finish(1, "break a", red=True), done()),
        Reply(good, done()),
    ]
    ended = run(repo, {"executor": [conversation]})

    assert ended.returncode == 0, ended.said
    empty, *breaches = (results[-1] for results in told(ended))
    assert "None of task 2's files has changed" in empty
    assert ["$ grep -q good a.py" in text for text in breaches] == [True, True, True]
    assert repo.read("a.py") == "good = 2\n"


def test_work_with_no_result_is_not_done_but_a_plan_with_no_files_is_if_its_checks_pass(repo):
    def looking(command):
        return plan(task("nothing", command).replace("<files>nothing</files>", ""))

    plans = {"01-01": plan("a.py"), "01-02": looking("test -s README.md"), "01-03": looking("test -s a.txt")}
    set_up(repo, plans, {"retries": 0})
    unsaid = [Reply(write("a.py", "x = 1\n"), finish(1, "add a")), Reply(text="All done, and it passes.")]
    ended = run(repo, {"executor 01-01": [unsaid], "executor": [[Reply(done())]]})

    assert ended.returncode == 1, ended.said
    assert states(repo) == {"01-01": "failed", "01-02": "landed", "01-03": "failed"}
    assert "a.py" not in tracked(repo)
    assert [path.name for path in (repo.path / FOLDER).glob("*SUMMARY.md")] == ["01-02-SUMMARY.md"]


def test_agents_are_told_the_style_and_the_approach_and_a_write_arrives_formatted(repo, tmp_path):
    module = "def load_{0}(user_id):\n    return {{'name': '{0}', 'id': user_id, 'kind': 'plain'}}\n"
    files = {f"shop/{name}_store.py": module.format(name) for name in ("cart", "item", "user", "order")}
    files |= {"ruff.toml": "[format]\nquote-style = 'single'\n", "shop/untidy.py": "x  =  1\n"}
    set_up(
        repo,
        {"01-01": plan(task("shop/tax_store.py", "grep -q rate shop/tax_store.py"))},
        {"approach": "ui-first"},
        files,
    )
    untidy = 'def load_tax( ):\n  return {"rate":1}\n'
    unused = "import abc, array, ast, base64, bisect, cmd, code, copy, csv, os\n"
    first = Reply(write("shop/tax_store.py", unused), finish(1, "add tax"), done())
    second = Reply(write("shop/tax_store.py", untidy), done())
    ruff = programs(tmp_path / "bin", ruff=f'exec "{Path(sys.executable).with_name("ruff")}" "$@"')
    ended = run(repo, {"executor": [[first, second]]}, env=ruff)

    assert ended.returncode == 0, ended.said
    request = asked(ended, "executor")[0]
    assert "quotes: single" in request.system and "snake_case" in request.system
    assert "a style model for shop/tax_store.py" in request.brief
    assert all("ui-first" in asked(ended, role)[0].system.lower() for role in ("executor", "validator"))
    _, both, again = told(ended)[0]
    assert "F401" in both and "$ grep -q rate" in both and "the same as last time" in again
    assert repo.read("shop/tax_store.py") == "def load_tax():\n    return {'rate': 1}\n"
    assert repo.read("shop/untidy.py") == "x  =  1\n"
