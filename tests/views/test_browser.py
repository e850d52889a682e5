"""The HTML report in Chromium, offline."""

import json
import shutil

import pytest

from benchmarks.report import store_run
from seawall.engine.state import Question, Span, Work
from seawall.rehearsal.replies import Reply, claim, edit, finish, result, write
from seawall.workspace.project import find_project
from tests.phases import done, plan, run, set_up, test_file
from tests.views.stored import HOSTILE, a_job, keep, landing, seen_as

CONTRAST = """node => {
    const light = colour => colour.match(/[\\d.]+/g).slice(0, 3)
        .map(value => ((value / 255 + .055) / 1.055) ** 2.4)
        .reduce((sum, value, at) => sum + [.2126, .7152, .0722][at] * value, .05)
    return light(getComputedStyle(node).color) / light(getComputedStyle(document.body).backgroundColor)
}"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed (apt install chromium)")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_report(browser, repo):
    """Whatever a test does, the page must fetch nothing and break none of its own rules."""
    context, trouble, requests = browser.new_context(offline=True), [], []
    context.on("console", lambda message: trouble.append(message.text))
    context.on("request", lambda request: requests.append(request.url))

    def open_it():
        written = repo.seawall("report")
        assert written.returncode == 0, written.stderr
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.goto(written.stdout.split()[-1])
        return page

    yield open_it
    context.close()
    assert (trouble, len(requests)) == ([], 1)


def test_a_real_runs_report_has_its_diff_checks_verdict_grant_denial_and_recovery(repo, open_report):
    set_up(
        repo, {"01-01": plan("lib.py")}, files={"tests/test_lib.py": test_file("import lib"), "lib.py": ""}
    )
    work = [write("more.py", "y = 1\n"), claim(["more.py"], "It needs a helper"), write("more.py", "y = 1\n")]
    fix = result(verdict="fix", diagnosis="oops is not defined", files=["lib.py"], action="Use a number.")
    script = {
        "executor": [
            [Reply(*work, write("lib.py", "x = oops\n"), finish(1, "add x"), done())],
            [Reply(edit("lib.py", "oops", "2"), finish(1, "use 2"), done())],
        ],
        "debugger": [[Reply(fix)]],
    }
    ended = run(repo, script)
    assert ended.returncode == 0, ended.said
    page = open_report()

    def fact(title):
        return page.locator(f".plan dt:text-is('{title}') + dd").inner_text()

    page.locator(".file summary", has_text="lib.py").click()
    assert "+x = 2" in fact("Diff")
    assert all(words in fact("Checks") for words in ("passed test -s lib.py", "test: failed", "then passed"))
    assert fact("Verdict").startswith("pass ")
    assert "more.py It needs a helper" in fact("Grants")
    assert fact("Denials").startswith("Write more.py")
    assert "oops is not defined" in fact("Recovery 1") and "The checkpoint passed." in fact("Recovery 1")
    assert page.locator(".lanes rect.debugger.critical").bounding_box()["width"] > 0
    assert {"executor", "debugger", "validator"} < set(page.locator(".cost thead th").all_inner_texts())


def test_it_works_by_keyboard_in_light_and_dark_and_on_a_phone(repo, open_report):
    store_run(find_project(repo.path), 13)
    page = open_report()
    assert not page.locator(".plan[open]").count()

    for _ in range(6):  # past the four sections, to the graph's second plan
        page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent").strip().startswith("01-002")
    page.keyboard.press("Enter")
    page.locator(".plan[open]", has_text="Build part 2").wait_for()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "compute('01-002', 0" in page.locator(".diff:visible").inner_text()

    for scheme, is_legible in (("light", lambda ratio: ratio < 1 / 4.5), ("dark", lambda ratio: ratio > 4.5)):
        page.emulate_media(color_scheme=scheme)
        for selector in ("h1", "nav a", ".muted", ".word.passed", ".word.failed"):
            assert is_legible(page.locator(selector).first.evaluate(CONTRAST)), (scheme, selector)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_text_from_plans_agents_and_tools_stays_text(repo, open_report):
    before, text, name = repo.git("rev-parse", "HEAD"), HOSTILE, '"><img src=x>'
    after = repo.commit({f"{name}.html": text})
    job = a_job(name, "failed", title=text, reason=text, grants={text: text}, history=[text], answers=[text])
    job.work = Work(proofs={text: True}, disputes={"1": text}, remarks=[text], report={"summary": text})
    job.verdict = {"verdict": "fail", "reasons": [text], "needs_person": [text]}
    job.repairs = [dict.fromkeys(("diagnosis", "action", "file", "result"), text)]
    spans = [Span(name, "executor", "e", 0, 5, usd=1), Span(name, "check", text, 5, 6, outcome=text)]
    question = Question("stuck", text, {text: text}, plan=name)
    whole = {"folder": f"01-{name}", "gaps": [text], "landings": [landing(name, before, after)]}
    seen = seen_as(job, spans=spans, questions=[question], message=text, **whole)
    keep(repo, seen).log(seen.run, name, text)
    denial = dict.fromkeys(("time", "plan", "tool", "target", "reason"), text)
    repo.write({".git/seawall/audit.jsonl": json.dumps(denial | {"agent": "e", "decision": "deny"})})
    page = open_report()

    shown = page.locator("body").text_content()
    assert not page.locator("script, img, [onerror]").count()
    assert page.title() == f"Phase 01: {name} · Seawall"
    assert shown.count(HOSTILE.partition("\x1b")[0]) > 25
    assert not set(shown) & set("\x1b\x07\u202e")
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none';") and "unsafe" not in policy
