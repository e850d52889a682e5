"""What agents are shown, so that they need no turn to look for it."""

from seawall.rehearsal.replies import Reply, finish, result, write
from tests.phases import FOLDER, asked, done, plan, run, set_up, task, writes
from tests.runs.talk import summary

ROADMAP = (
    f"# Roadmap\n{'Long ago. ' * 2_000}\n\n### Phase 1: Work\n**Goal**: Totals add up.\n- [ ] 01-01-PLAN.md\n"
)


def test_each_agent_is_shown_what_it_would_otherwise_have_to_read(repo):
    references = (
        ".planning/ROADMAP.md",
        f"{FOLDER}/01-CONTEXT.md",
        f"{FOLDER}/01-01-SUMMARY.md",
        "CLAUDE.md",
    )
    too_long = f"@docs/{'x' * 300}.md\n"
    context = "<context>\n" + "".join(f"@{path}\n" for path in references) + too_long + "</context>\n"
    second = plan(task("b.py", "", "<done>It uses (`lib/tax.py:3`).</done>"), wave=2, needs=["01-01"])
    files = {
        ".planning/ROADMAP.md": ROADMAP,
        f"{FOLDER}/01-CONTEXT.md": f"{'Talk. ' * 1_500}\nD-07: Round half up.\n",
        "CLAUDE.md": "Prefer plain words.\n",
        "lib/tax.py": "RATE = 20\n",
    }
    set_up(repo, {"01-01": plan("app/a.py"), "01-02": second + context}, files=files)
    script = {
        "executor 01-01": [writes({"app/a.py": "def provided(): ...\n"})],
        "executor 01-02": [
            writes({"b.py": "x = 1\n"}),
            [Reply(write("b.py", "x = 2\n"), finish(1, "fix: count"), done(deviations=["None."]))],
        ],
        "validator 01-02": [
            [Reply(result(verdict="fail", reasons=["b.py counts wrongly."]))],
            [Reply(result(verdict="pass"))],
        ],
    }
    ended = run(repo, script)

    assert ended.returncode == 0, ended.said
    first, retry = (one.brief for one in asked(ended, "executor 01-02"))
    for shown in ("def provided", "RATE = 20", "D-07", "Totals add up", "unittest discover"):
        assert shown in first
    assert f"Not there yet: b.py, {FOLDER}/01-01-SUMMARY.md" in first
    assert "Long ago" not in first and "Prefer plain words" not in first
    assert "call finish_task again" in retry and "call finish_task again" not in first
    again = asked(ended, "validator 01-02")[1].brief
    assert "D-07" in again and "b.py counts wrongly" in again
    assert "Deviation: None" not in again and "- None." not in summary(repo, "01-02")
    review = asked(ended, "validator 01")[0].brief
    assert "Totals add up" in review and "[ ]" not in review
