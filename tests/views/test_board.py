"""What a frame of the live view shows, in windows of every size."""

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from seawall.cli.views.board import Board
from seawall.engine.state import Question, Span, Work
from tests.views.stored import HOSTILE, a_job, seen_as

QUESTION = Question("stuck", "Which database?\nMore.", {"retry": "", "skip": ""}, plan="01-004", id=7)


def frame(seen, width=100, height=40, **more):
    return Board(seen, width, height, **more).draw().plain


def big_phase(title="表格 " * 40):
    states = ["landed"] * 60 + ["running", "failed", "recovering", "validating"] + ["pending"] * 66
    jobs = [a_job(f"01-{n:03}", state, wave=n // 10 + 1, title=title) for n, state in enumerate(states)]
    spans = [Span("01-060", "executor", "e", 990, action=f"Edit {title}")]
    return seen_as(*jobs, spans=spans, questions=[QUESTION], live=True)


def test_it_shows_each_plans_state_task_action_time_and_cost():
    seen = seen_as(
        a_job("01-01", "landed"),
        a_job("01-02", "running", work=Work(finished={"1": ""}), task_names=["A", "Add it"], attempts=2),
        a_job("01-03", "recovering", failure="red", repairs=[{}]),
        a_job("01-04", "waiting", reason="The API is busy. Trying again at Sat 18:00:00."),
        a_job("01-05", "landing"),
        a_job("01-06", "blocked", wave=2, reason="it needs 01-09, which failed"),
        spans=[
            Span("01-02", "executor", "e", 875, usd=1.5, action="Bash npm test"),
            Span("01-03", "debugger", "d", 990, usd=0.25),
            Span("01-01, 01-05", "check", "lint", 995),
        ],
        questions=[QUESTION],
        live=True,
    )
    shown = " ".join(frame(seen, warnings=["No sandbox"], latest=["01-01 landed"]).split())

    for words in (
        "1/6 landed 2m05s $1.75 of $10.00",
        "01-02 running Title of 01-02 2m05s $1.50 └ attempt 2, task 2/2 Add it · Bash npm test",
        "repair 2, debugger · thinking",
        "Trying again at Sat 18:00:00.",
        "checkpoint · lint check",
        "Wave 2 - 01-06 blocked it needs 01-09, which failed",
        "! No sandbox ? q7 01-004 Which database? seawall answer q7 retry # or skip",
    ):
        assert words in shown


def test_a_large_phase_folds_its_quiet_waves_and_keeps_what_is_happening():
    shown = frame(big_phase(), 80, 24)

    assert "Waves 1-6  60 landed" in shown and "Waves 8-13  60 pending" in shown
    assert all(words in shown for words in ("01-060  running", "01-061  failed", "seawall answer q7"))


def test_a_very_short_window_puts_work_in_hand_first_and_counts_the_rest():
    lines = frame(big_phase(), 50, 7).splitlines()

    assert "01-060  running" in lines[2] and "01-062  recovering" in lines[3]
    assert lines[4].strip() == "and 1 validating, 1 failed"


@settings(max_examples=60)
@given(st.integers(1, 200), st.integers(1, 160), st.text() | st.just("表格 " * 40))
def test_a_frame_never_outgrows_its_window(width, height, text):
    lines = frame(big_phase(text), width, height, warnings=[text], latest=[text] * 5, hint="Hint").split("\n")

    assert len(lines) <= height
    assert max(map(cell_len, lines)) <= width


def test_markup_and_escapes_from_plans_and_agents_stay_text():
    shown = frame(big_phase(HOSTILE[-70:]), 120, warnings=[HOSTILE], latest=[HOSTILE])

    assert "app/[id]/[/red] :smile:" in shown
    assert not set(shown) & set("\x1b\x07\u202e")


def test_a_wait_overnight_is_not_counted_as_time():
    spans = [Span("01-01", "executor", "a", 0, 100), Span("01-01", "executor", "b", 50_000, 50_020)]

    assert " 2m00s " in frame(seen_as(a_job("01-01", "landed"), spans=spans))
