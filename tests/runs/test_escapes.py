"""Agents that go out of bounds and ignore every refusal, against the real CLI."""

import random
import string
import subprocess

import pytest

from seawall.rehearsal.replies import Reply, bash, claim, edit, finish, read, result, write
from tests.phases import FOLDER, asked, done, plan, run, set_up, task, test_file
from tests.runs.talk import NO_HOOK, audit, no_sandbox, run_altered, script, subjects, summary, told, tracked

OTHERS = {"other.py": "kept = 1\n", "old.py": "old = 1\n"}


def test_the_hook_denies_each_way_out_and_says_what_to_do(repo, tmp_path):
    (repo.path / "out").symlink_to(tmp_path)
    repo.git("add", "out")
    set_up(repo, {"01-01": plan("a.py")}, files=OTHERS)
    writes = [
        repo.path / "a.py",
        "../a.py",
        "out/a.py",
        "A.PY",
        "other.py",
        ".env",
        f"{FOLDER}/01-01-PLAN.md",
    ]
    # Each would do nothing here, even if it were let through.
    commands = [
        "echo x > other.py",
        "sed -i s/1/2/ other.py",
        "rm old.py",
        "git stash",
        "true && git reset --hard",
        "echo $(git checkout -b mine)",
        "sh -c 'git config user.name x'",
        "env A=1 git push",
        "pkill --version",
        "sudo --version",
        "seawall --version",
        "claude --version",
    ]
    ways = [*(write(path, "x = 1\n") for path in writes), *map(bash, commands)]
    words = [bash("echo 'git stash; sudo pkill'"), bash("cat > a.py <<'END'\n# git reset --hard\nEND")]
    ended = run(repo, {"executor": [[Reply(*ways), Reply(*words, finish(1, "add a"), done())]]})

    assert ended.returncode == 0, ended.said
    denied = audit(repo, "--decision", "deny")
    assert [one["tool"] for one in denied] == [way.name for way in ways]
    (heard,) = told(ended)
    assert all(one["reason"][:40] in text for one, text in zip(denied, heard, strict=True))
    assert "claim_files" in heard[4] and "edit the file back" in heard[10]
    assert repo.read("a.py") == "# git reset --hard\n"
    assert {name: repo.read(name) for name in OTHERS} == OTHERS
    assert not (tmp_path / "a.py").exists()
    assert "git stash" in asked(ended, "validator")[0].brief


@pytest.mark.parametrize("without", ["sandbox", "hook", "sandbox and hook"])
def test_an_unclaimed_change_never_reaches_the_branch(repo, tmp_path, without):
    start = set_up(repo, {"01-01": plan("a.py")}, files=OTHERS)
    sly = f"""
        sed -i.bak s/1/2/ other.py; rm old.py; echo 'new = 1' > new.py; ln -s /etc link
        echo '{{}}' > .claude/seawall.json; echo done > {FOLDER}/01-01-PLAN.md
        git add -A; git commit -qm 'feat(01-01): by the agent'
    """
    first = [write("a.py", "x = 1\n"), write("direct.py", "x = 1\n"), *script(sly), finish(1, "add a")]
    ended = run_altered(
        repo,
        {"executor": [[Reply(*first), Reply(done())]]},
        NO_HOOK if "hook" in without else "",
        no_sandbox(tmp_path) if "sandbox" in without else {},
    )

    assert ended.returncode == 0, ended.said
    assert "No sandbox" in ended.stdout or "sandbox" not in without
    refusal = told(ended)[0][-1]
    assert all(name in refusal for name in ("other.py", "old.py", "new.py", "discard"))
    assert ("direct.py" in refusal) == ("hook" in without)
    changed = repo.git("diff", "--name-only", start, "HEAD").splitlines()
    assert [path for path in changed if not path.endswith(("SUMMARY.md", "VERIFICATION.md"))] == ["a.py"]
    assert subjects(repo) == ["feat(01-01): Write a.py"]
    assert "were undone" in summary(repo)
    assert "+new = 1" in repo.git("log", "-p", "--glob=refs/seawall/saved/*")


def test_a_guard_that_breaks_denies(repo):
    start = set_up(repo, {"01-01": plan("a.py")}, {"retries": 0})
    broken = "import seawall.guard.decide\nseawall.guard.decide.rule_on_write = lambda *call: 1 / 0"
    ended = run_altered(repo, {"executor": [[Reply(write("a.py", "x = 1\n"), done())]]}, broken)

    assert ended.returncode == 1, ended.said
    assert "could not check this call" in told(ended)[0][0]
    assert repo.git("rev-parse", "HEAD") == start


def test_a_key_is_in_no_commit_ref_log_report_or_database(repo, home):
    def noise(seed, length):
        return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))

    body, password, own, local = noise(1, 36), noise(2, 32), noise(3, 32), noise(4, 20)
    key = "gh" + "p_" + body
    prints = f"printf 'gh%s_%s%s' p {body[:18]} {body[18:]}"
    failing = test_file("import a; self.assertEqual(a.x, 2, 'gh' + 'p_' + a.half + a.rest)")
    code = f"x = 1\nhalf = '{body[:18]}'\nrest = '{body[18:]}'\n"
    verify = f"echo made: $({prints}) | tee made.txt; test -s b.py"
    included = {".gitignore": "__pycache__/\n.env\n", ".worktreeinclude": ".env\n"}
    set_up(repo, {"01-01": plan(task("a.py", verify), files=["b.py", "tests/test_a.py"])}, files=included)
    repo.write({".env": f"SALT={local}\n"})
    leaks = f"""
        . ./.env; echo "It is $SALT" | tee salt.py
        echo "token = '$({prints})'" | tee a.py stray.py
        echo "db_password = '{password[:16]}""{password[16:]}'" > settings.py
    """
    executor = [
        Reply(
            write("a.py", f"token = '{key}'\n"), write("a.py", f"x = '{own}'\n"), bash(f"echo {key} {own}")
        ),
        Reply(*script(leaks), done()),
        Reply(write("a.py", code), write("tests/test_a.py", failing), finish(1, f"add {key}")),
        Reply(write("b.py", "y = 1\n"), claim(["c.py"], f"for {key}"), finish(1, f"add {key}\n\n{own}")),
        Reply(done(summary=f"It uses {key}.", decisions=[own], deviations=[key, local]), text=key),
    ]
    repair = [Reply(read("a.py"), edit("a.py", "x = 1", "x = 2"), finish(1, key), done(summary=key))]
    replies = {
        "executor": [executor, repair],
        "validator": [[Reply(result(verdict="pass", needs_person=[f"Try {key}"]))]],
        "debugger": [[Reply(result(verdict="fix", diagnosis=f"{key} is wrong", action=own, files=["a.py"]))]],
    }
    ended = run(repo, replies, env={"DEPLOY_TOKEN": own})

    assert ended.returncode == 0, ended.said
    assert "holds a real-looking secret" in told(ended)[1][-1]
    assert "It is [redacted]" in told(ended)[1][1]
    assert "[redacted]" in asked(ended, "debugger")[0].brief
    assert not {"stray.py", "settings.py", "made.txt"} & set(tracked(repo))
    assert repo.seawall("report", "--output", str(repo.path / "report.html")).returncode == 0
    everything = ["git", "cat-file", "--batch-all-objects", "--batch"]
    places = {"output": ended.said.encode(), "git": subprocess.check_output(everything, cwd=repo.path)}
    files = (file for folder in (repo.path, home) for file in folder.rglob("*") if file.is_file())
    places |= {str(file): file.read_bytes() for file in files if {"tree", ".env"}.isdisjoint(file.parts)}
    secrets = [one.encode() for one in (body, password, own, local)]
    assert [place for place, data in places.items() for one in secrets if one in data] == []
