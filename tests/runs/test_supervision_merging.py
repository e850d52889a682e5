"""Conflicts, and the review of the phase as a whole."""

import json
import shutil
import subprocess

import pytest

from seawall.rehearsal.replies import Reply, finish, result, write
from tests.phases import FOLDER, asked, done, plan, set_up, states, status, task, writes
from tests.runs.supervising import PASS, answer, ends, fail, held, question

BOTH = "one\nmine\ntheirs\n"


def merges(text, *calls):
    return Reply(*calls, write("list.txt", text), result(status="done"))


def clash(repo, **script):
    """The user commits to the same lines while the plan's executor is at work."""
    set_up(repo, {"01-01": plan(task("list.txt", "grep theirs list.txt"))}, files={"list.txt": "one\n"})

    def executor(request):
        repo.commit({"list.txt": "one\nmine\n"})
        return writes({"list.txt": "one\ntheirs\n"})[0]

    return {"executor 01-01": [[executor]], **script}


def test_the_merger_may_touch_only_the_files_in_conflict_and_must_leave_no_marker(repo):
    careless = merges("one\nmine\n=======\ntheirs\n", write("README.md", "Mine now."))
    ended = ends(0, repo, clash(repo, merger=[[careless, merges(BOTH)]]))

    first, second = asked(ended, "merger")
    assert "<<<<<<<" in first.brief
    assert "Conflict markers are left in list.txt" in second.results[-1]
    assert (repo.read("list.txt"), repo.read("README.md")) == (BOTH, "A project.\n")


def test_a_resolution_that_loses_a_plans_work_is_refused_and_goes_to_recovery(repo):
    diagnosis = result(verdict="fix", diagnosis="Both lines belong", files=["list.txt"], action="Keep both.")
    script = clash(repo, merger=[[merges("one\nmine\n")]], debugger=[[Reply(diagnosis)]])
    ended = ends(
        0, repo, script | {"executor": [[Reply(write("list.txt", BOTH), finish(1, "keep"), done())]]}
    )

    assert "`grep theirs list.txt` of 01-01 no longer passes" in asked(ended, "debugger")[0].brief
    assert repo.read("list.txt") == BOTH
    assert "<<<<<<<" not in repo.git("log", "-p", "-m")


def test_a_conflict_across_groups_is_merged_only_if_both_plans_verify_commands_pass(repo):
    words = {"01-01": "apple", "01-02": "berry"}
    plans = {
        id: plan(task(f"{word}.py", f"grep {word} __init__.py"), header=f"cohesion_group: {word}")
        for id, word in words.items()
    }
    set_up(repo, plans, files={"__init__.py": ""})
    script = {
        f"executor {id}": [[Reply(write("__init__.py", f"import {word}\n"), write(f"{word}.py", ""), done())]]
        for id, word in words.items()
    }

    def keeps_its_own(request):
        return Reply(write("__init__.py", f"import {words[request.plan]}\n"), result(status="done"))

    debugger = Reply(result(verdict="needs_human", diagnosis="Both belong"))
    ended = ends(3, repo, script | {"merger": [[keeps_its_own]], "debugger": [[debugger]]})

    (first,) = words.keys() - {asked(ended, "merger")[0].plan}
    assert f"of {first} no longer passes" in question(repo).text
    assert repo.read("__init__.py") == f"import {words[first]}\n"


def test_a_clash_of_intent_goes_to_recovery_and_then_to_the_user(repo):
    merger = Reply(result(status="clash", reason="Only one may be second"))
    debugger = Reply(result(verdict="needs_human", diagnosis="Which line is right?"))
    ended = ends(3, repo, clash(repo, merger=[[merger]], debugger=[[debugger]]))

    assert "Only one may be second" in asked(ended, "debugger")[0].brief
    assert "Which line is right?" in question(repo).text
    assert repo.read("list.txt") == "one\nmine\n"


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_a_lockfile_in_conflict_is_made_again_with_no_agent(repo):
    def with_workspace(name):
        files = {f"packages/{name}/package.json": {"name": name, "version": "1.0.0"}}
        repo.write(files)
        subprocess.run(["npm", "install", "--package-lock-only", "--offline"], cwd=repo.path, check=True)
        files["package-lock.json"] = repo.read("package-lock.json")
        shutil.rmtree(repo.path / "packages")
        repo.git("checkout", "package-lock.json")
        return files

    files = {"package.json": {"name": "app", "workspaces": ["packages/*"]}, "package-lock.json": "{}"}
    set_up(repo, {"01-01": plan("packages/")}, {"network": False, "setup_command": ""}, files)
    mine = with_workspace("mine")
    held(repo, {"01-01": with_workspace("theirs")})
    repo.commit(mine)
    answer(repo, "approve")

    assert ends(0, repo, {}).requests == []
    assert {"packages/mine", "packages/theirs"} <= set(json.loads(repo.read("package-lock.json"))["packages"])


def reviewed_phase(repo, waves, settings=None):
    """Every plan but the last is done, which spares their agents."""
    plans = {f"01-0{n}": plan(f"m{n}.py", wave=n) for n in range(1, waves + 1)}
    set_up(repo, plans, settings, {f"{FOLDER}/{id}-SUMMARY.md": "Done.\n" for id in list(plans)[:-1]})
    diagnosis = result(verdict="fix", diagnosis="It is not wired up", files=["app.py"], action="Import it.")
    return {
        f"executor 01-0{waves}": [writes([f"m{waves}.py"])],
        "debugger": [[Reply(diagnosis)]],
        "executor": [writes({"app.py": "import m2\n"})],
    }


def test_gaps_that_the_integration_review_finds_go_to_recovery(repo):
    ended = ends(0, repo, reviewed_phase(repo, 2) | {"validator 01": [fail("Nothing uses m2"), PASS]})

    assert "Nothing uses m2" in asked(ended, "debugger")[0].brief
    assert ["haiku" in request.model for request in asked(ended, "validator 01")] == [True, True]
    assert repo.read("app.py") == "import m2\n"
    assert "status: passed" in repo.read(f"{FOLDER}/01-VERIFICATION.md")


def test_a_complex_phase_gets_the_stronger_reviewer_and_gaps_that_are_left_are_reported(repo):
    script = reviewed_phase(repo, 3, {"recovery": {"max_attempts": 1}})
    ended = ends(1, repo, script | {"validator 01": [fail("Nothing uses m3")]})

    assert ["sonnet" in request.model for request in asked(ended, "validator 01")] == [True, True]
    assert status(repo)["state"] == "gaps_found" and "Nothing uses m3" in ended.stdout
    assert "status: gaps_found" in repo.read(f"{FOLDER}/01-VERIFICATION.md")
    assert states(repo)["01-03"] == "landed" and (repo.path / "m3.py").exists()
