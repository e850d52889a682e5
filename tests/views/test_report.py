"""The HTML report: what it works out, and where it goes."""

from benchmarks.report import store_run
from seawall.cli.views.report.diffs import read_diffs
from seawall.cli.views.report.graph import direct_needs
from seawall.cli.views.report.timeline import critical_path, draw_timeline
from seawall.engine.state import Span, Work
from seawall.workspace.project import find_project
from tests.views.stored import a_job, keep, landing, seen_as

KEY = "sk-ant-" + "api03-" + "Zq7Lm2Xv9Rt4Bn8Kc3Wd6Yh1Pf5Gs0Ja" * 2


def test_the_critical_path_follows_what_each_step_waited_for():
    spans = [
        Span("a", "executor", "quick", 0, 10),
        Span("b", "executor", "slow", 0, 50),
        Span("a", "validator", "a bystander", 11, 50.5),
        Span("b", "validator", "overlapped", 51, 55),
        Span("a, b", "check", "test", 51, 60),
        Span("c", "executor", "last", 61, 80),
    ]
    seen = seen_as(a_job("a"), a_job("b"), a_job("c", wave=2), spans=spans)

    assert [span.name for span in critical_path(seen)] == ["slow", "test", "last"]


def test_the_timeline_cuts_out_a_long_pause_and_survives_a_crash():
    spans = [
        Span("a", "executor", "", 0, 30),
        Span("a", "check", "", 20),
        Span("a", "executor", "", 9030, 9100),
    ]
    timeline = draw_timeline(seen_as(a_job("a"), spans=spans, now=99_999))

    assert [(bar.x, bar.width) for bar in timeline.lanes["a"]] == [(0, 30), (20, 0.3), (30, 70)]
    assert (timeline.pauses, timeline.seconds) == ([(30, 9000)], 100)


def test_the_graph_leaves_out_needs_that_follow_from_others():
    jobs = [a_job("a"), a_job("b", needs=["a", "gone"]), a_job("c", needs=["a", "b"])]

    assert direct_needs(jobs) == {"a": [], "b": ["a"], "c": ["b"]}


def test_a_diff_names_every_file_and_shows_no_secret(repo):
    before = repo.commit({"old name.txt": "same\n" * 9, "gone.txt": "a\n"})
    repo.git("mv", "old name.txt", "new é.txt")
    repo.git("rm", "-q", "gone.txt")
    pem = "-----BEGIN " + "PRIVATE KEY-----\n" + f"{KEY[13:]}\n" * 3 + "-----END PRIVATE KEY-----\n"
    files = {
        ".env": "A=hunter2\n",
        "a b/key.py": f"key = '{KEY}'\n",
        "pem.py": pem,
        "big.txt": "line\n" * 50_000,
        "logo.png": b"\0\1",
        "odd.txt": f"diff --git a/x b/x\n{before}\n++ b/y\n".encode() + b"\xff\r\n",
        'say "hi".txt': "",
    }
    after = repo.commit(files)
    seen = seen_as(
        a_job("lost", "landed"),
        a_job("empty", "landed"),
        a_job("failed", "failed", work=Work(before, after)),
        landings=[landing("lost", "1" * 40, "2" * 40), landing("empty", before, before)],
    )
    diffs = read_diffs(find_project(repo.path).git, seen)
    found = {file.path: file for file in diffs["failed"][0].files}

    assert (diffs["lost"][0].files, diffs["empty"][0].files) == (None, [])
    assert found.keys() == {*files, "gone.txt", "new é.txt"}
    assert KEY[13:] not in str(found) and "hunter2" not in str(found)
    assert ("added", "+key = '[redacted]'") in found["a b/key.py"].blocks
    assert (found["big.txt"].added, found["big.txt"].note) == (50_000, "new, cut short")
    assert (found["odd.txt"].added, found["gone.txt"].removed) == (4, 1)
    assert found["new é.txt"].note == "renamed from old name.txt"
    assert "binary" in found["logo.png"].note


def test_by_default_the_report_leaves_the_checkout_alone(repo):
    refused = repo.seawall("report")
    assert refused.returncode == 2 and "Nothing has run here yet" in refused.stderr

    keep(repo, seen_as(a_job("01-01", title=f"Use {KEY}")))
    written = repo.seawall("report")
    page = repo.path / ".git/seawall/report-01.html"

    assert page.as_uri() in written.stdout
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert "Use [redacted]" in page.read_text() and "sk-ant" not in page.read_text()
    assert repo.seawall("report", "--output", "-").stdout.startswith("<!doctype html>")
    blocked = repo.seawall("report", "--output", "README.md/page.html")
    assert blocked.returncode == 2 and "can't be written" in blocked.stderr


def test_a_check_that_failed_in_company_is_not_laid_on_one_plan(repo):
    spans = [
        Span("01-01", "check", "test", 0, 1, outcome="passed"),
        Span("01-01, 01-02", "check", "test", 1, 2, outcome="failed"),
    ]
    keep(repo, seen_as(a_job("01-01", "landed"), a_job("01-02", "failed"), spans=spans))

    assert "failed</span> together with 01-02" in repo.seawall("report", "--output", "-").stdout


def test_a_phase_that_is_still_being_planned_has_a_report_too(repo):
    spans = [Span("planner", "planner", "p", 0, 9, usd=0.5)]
    keep(repo, seen_as(a_job("planner", "waiting", wave=0), spans=spans, goal="Add a log-in", budget_usd=0))

    assert "Planning phase 01" in repo.seawall("report", "--output", "-").stdout


def test_a_phase_of_130_plans_is_reported_whole(repo):
    store_run(find_project(repo.path), 130)

    assert repo.seawall("report", "1", "--output", "new/page.html").returncode == 0
    page = repo.read("new/page.html")
    assert page.count('<details class="card plan"') == 130
    assert page.count('<pre class="diff"') == 4 * 130
