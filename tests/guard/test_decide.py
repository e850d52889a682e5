import json

import pytest

from seawall.guard.decide import claim, decide, without_secrets
from seawall.guard.kinds import is_secret_path
from seawall.guard.roles import declared_protected
from seawall.plans.paths import scope_regex
from seawall.settings import load_settings
from tests.guard import keys


def test_declared_files_folders_and_the_scratch_folder_may_be_written(guard, repo):
    paths = ["src/app.py", repo.path / "docs/a/b.md", "app/[id]/page.tsx", guard.scratch / "notes.txt"]
    assert all(guard.write(path).allow for path in paths)
    assert guard.policy.grants == {}


def test_an_undeclared_file_is_denied_until_it_is_claimed(guard):
    assert "claim_files" in guard.write("src/other.py").reason
    assert claim(guard.policy, ["src/other.py"], "It imports\nthe old name") == "Granted: src/other.py"
    assert guard.write("src/other.py").allow
    assert guard.policy.grants == {"src/other.py": "It imports the old name"}


def test_a_claim_needs_a_reason_and_a_file_that_may_be_had(guard):
    assert "Give a reason" in claim(guard.policy, ["src/other.py"], " ")
    reply = claim(guard.policy, [".env", "../x", "src", ".", "src/*.py", "", ".GIT/config"], "I need it")
    assert [line.split(":")[0] for line in reply.splitlines()] == ["Refused"] * 7
    assert guard.policy.grants == {}


def test_companions_are_granted_and_recorded(guard):
    paths = [
        "uv.lock",
        "web/package.json",
        "tests/test_new.py",
        "a/b.test.ts",
        "src/__init__.py",
        ".gitignore",
    ]
    assert all(guard.write(path).allow for path in paths)
    assert list(guard.policy.grants) == paths
    assert not guard.write("node_modules/left-pad/package.json").allow


def test_a_running_plans_file_is_denied_by_name_even_if_it_is_a_companion(guard):
    guard.policy.owners = lambda: {"05-02": scope_regex(["src/other.py", "package.json"])}
    assert "belongs to plan 05-02" in guard.write("package.json").reason
    assert "belongs to plan 05-02" in claim(guard.policy, ["SRC/Other.py"], "I need it")
    assert guard.policy.wanted == {"package.json": "05-02", "SRC/Other.py": "05-02"}
    assert guard.policy.grants == {}


def test_two_plans_that_would_wait_for_each_other_share_the_file(guard):
    guard.policy.owners = lambda: {"05-02": scope_regex(["src/other.py"])}
    guard.policy.can_wait_for = lambda owner: False
    assert guard.write("src/other.py").allow
    assert "05-02" in guard.policy.grants["src/other.py"]


def test_a_strict_scope_turns_every_grant_into_a_question(guarded):
    guard = guarded(settings={"scope": "strict"})
    assert not guard.write("uv.lock").allow
    assert "user must agree" in claim(guard.policy, ["src/other.py"], "It calls it")
    assert guard.policy.asks == {"uv.lock": "companion: lockfile", "src/other.py": "It calls it"}
    assert guard.policy.grants == {}
    assert guarded(settings={"scope": "strict"}, grants=guard.policy.asks).write("src/other.py").allow


def test_protected_paths_are_denied_even_inside_a_declared_folder(guarded):
    guard = guarded(files=["."], settings={"protected_paths": ["infra/", "*.sql", "/gen/*"]})
    paths = [".git/config", "a/.git", ".ENV", "web/.env.local", "tls/server.key", ".claude/seawall.json"]
    paths += [".Planning/STATE.md", "Infra/main.tf", "db/1.sql", "gen/a/b.py", ".claude/settings.local.json"]
    assert [path for path in paths if "is protected" not in guard.write(path).reason] == []
    assert all(guard.write(path).allow for path in (".env.example", ".github/ci.yml", "src/gen/a.py"))


def test_a_declared_planning_file_is_in_scope_but_a_plan_or_a_secret_needs_consent(guarded, repo):
    files = [".planning/NOTES.md", ".planning/phases/05-x/05-02-PLAN.md", ".env", "src/app.py", ".git/config"]
    asked = declared_protected(files, "", load_settings(repo.path))
    assert asked == [files[1], ".env", ".git/config"]
    assert [guarded(files=files).write(path).allow for path in files] == [True, False, False, True, False]
    agreed = guarded(files=files, approved=asked)
    assert [agreed.write(path).allow for path in files] == [True, True, True, True, False]


def test_links_and_dots_lead_nowhere_new(guard, repo, tmp_path):
    (repo.path / "docs").mkdir()
    (tmp_path / "sibling/src").mkdir(parents=True)
    links = {"out": tmp_path / "sibling/src", "file.md": "../src/other.py", "dangling.md": tmp_path / "new"}
    for name, target in links.items():
        (repo.path / "docs" / name).symlink_to(target)
    paths = [
        "docs/out/app.py",
        "docs/out/../a.md",
        "docs/file.md",
        "docs/dangling.md",
        "docs/../src/other.py",
    ]
    paths += [tmp_path / "sibling/src/app.py", f"{repo.path}-2/src/app.py", "~/x", "/tmp/x", "SRC/App.py"]
    assert [path for path in paths if guard.write(path).allow] == []


def test_another_letter_case_is_not_let_in_as_a_companion(guarded):
    assert "letter case" in guarded(files=["tests/test_app.py"]).write("Tests/Test_App.py").reason


def test_a_project_in_a_subfolder_is_spoken_to_in_its_own_paths(guarded):
    guard = guarded(prefix="apps/[web]/", files=["src/a.ts"])
    assert guard.write("src/a.ts").allow
    assert guard.write("src/b.ts").reason.startswith("src/b.ts is not among")
    assert "protected" in guard.write(".planning/STATE.md").reason
    claim(guard.policy, ["src/b.ts", "apps/[web]/src/c.ts", "../../shared.ts"], "Shared types")
    assert list(guard.policy.grants) == ["apps/[web]/src/b.ts", "apps/[web]/src/c.ts", "shared.ts"]


@pytest.mark.parametrize("role", ["validator", "debugger", "planner"])
def test_read_only_roles_cannot_write_even_if_given_the_tool(guarded, role):
    assert "has no Write tool" in guarded(role).write("src/app.py").reason
    guard = guarded(role, extra_tools=["Write"])
    assert "read-only" in guard.write("src/app.py").reason
    assert "Refused" in claim(guard.policy, ["src/other.py"], "To fix it")


def test_the_merger_may_touch_only_the_files_in_conflict(guarded):
    guard = guarded("merger", files=["src/app.py"], grants={"src/other.py": "earlier"})
    assert [guard.write(path).allow for path in ("src/app.py", "src/other.py", "uv.lock")] == [
        True,
        False,
        False,
    ]


def test_only_the_roles_tools_and_the_users_extras_are_allowed(guarded):
    guard = guarded(extra_tools=["Skill", "mcp__docs__"])
    tools = ["StructuredOutput", "mcp__seawall__finish_task", "Skill", "mcp__docs__find"]
    others = ["Agent", "WebFetch", "EnterWorktree", "mcp__docs2__find", "SkillX"]
    assert [tool for tool in tools + others if guard.call(tool).allow] == tools


def test_secrets_cannot_be_read_or_searched(guard, repo):
    (repo.path / "notes.txt").symlink_to(".env")
    decisions = [guard.call("Read", file_path=path) for path in (".env", "notes.txt", "/proc/self/environ")]
    decisions += [
        guard.call("Grep", pattern="K", path=".env"),
        guard.call("Grep", pattern="K", glob="*.{py,pem}"),
    ]
    decisions += [guard.call("Glob", pattern=glob) for glob in ("**/.env*", "*.key", "~/.ssh/*")]
    assert [said for said in decisions if "may hold secrets" not in said.reason] == []
    assert guard.call("Read", file_path=".env.example").allow
    assert guard.call("Grep", pattern=".env", glob="*.{ts,tsx}").allow
    assert guard.call("Glob", pattern="**/*").allow
    assert without_secrets({"pattern": "K", "glob": "*"})["glob"].startswith("* !.env* ")


def test_reading_outside_is_for_installed_code_and_named_folders(guarded, tmp_path):
    guard = guarded(readable=[tmp_path / "skills"])
    assert guard.call("Read", file_path=str(tmp_path / "skills/a/SKILL.md")).allow
    assert guard.call("Read", file_path="/usr/include/stdio.h").allow
    assert not guard.call("Read", file_path="~/diary.txt").allow
    assert not guard.call("Glob", pattern="../*/src/*.py").allow


def test_what_counts_as_a_secret_file():
    secret = [".env", ".env.production", "a/prod.env", ".envrc", "id_ed25519", "a/ca-key.pem", ".aws/config"]
    plain = [".env.sample", "env.py", "src/env.ts", "id_rsa.pub", "cacert.pem", "keys.py", ".env/lib/os.py"]
    assert [path for path in secret + plain if is_secret_path(path)] == secret


def test_a_key_is_refused_as_it_is_written_unless_the_file_had_it(guard, repo):
    said = guard.call("Edit", file_path="src/app.py", old_string="1", new_string=repr(keys.ANTHROPIC))
    assert not said.allow and "environment" in said.reason
    assert not guard.write("tests/test_new.py", keys.GITHUB).allow
    assert guard.policy.grants == {}
    repo.write({"src/app.py": keys.AWS})
    assert guard.write("src/app.py", f"{keys.AWS}\nmore").allow


def test_a_guard_that_breaks_denies(guarded, tmp_path):
    guard = guarded()
    guard.policy.owners = lambda: 1 / 0
    assert "ZeroDivisionError" in guard.write("uv.lock").reason
    assert not decide(None, "Read", {"file_path": "a"}, ".").allow
    assert not guarded(audit_log=tmp_path).write("src/app.py").allow
    assert json.loads(guard.log.read_text())["decision"] == "deny"
