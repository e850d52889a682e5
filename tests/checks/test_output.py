from hypothesis import given
from hypothesis import strategies as st

from seawall.checks.output import trim


def test_short_output_is_kept_as_it_is():
    assert trim("one\n  two\n\nthree\n") == "one\n  two\n\nthree"


def test_the_first_error_and_the_summary_survive_a_flood():
    chatter = [f"loading part {number}" for number in range(5000)]
    error = ["Traceback (most recent call last):", '  File "shop.py", line 3', "KeyError: 'tax'"]
    kept = trim("\n".join([*chatter, *error, *chatter, "1 failed, 9 passed"]), 1000)
    assert len(kept) <= 1000
    assert "\n".join(error) in kept
    assert kept.endswith("1 failed, 9 passed")
    assert kept.count("lines left out") == 2


def test_an_error_at_the_very_end_gets_all_the_room():
    kept = trim("\n".join([*(f"step {number}" for number in range(500)), "Error: no"]), 500)
    assert kept.endswith("step 499\nError: no")
    assert len(kept) > 400


def test_passing_tests_and_other_peoples_stack_frames_are_dropped():
    lines = [
        "tests/test_a.py::test_adds PASSED     [ 50%]",
        "  ✔ adds (1ms)",
        "=== RUN   TestAdds",
        "Error: no",
        "    at total (src/cart.js:3:9)",
        "    at Test.run (node:internal/test_runner/test:631:25)",
        "    at run (node_modules/jest/run.js:1:1)",
    ]
    assert trim("\n".join(lines)) == "Error: no\n    at total (src/cart.js:3:9)"


def test_repeats_and_endless_lines_are_folded():
    assert trim("retrying\n" * 900) == "retrying [900 times]"
    assert len(trim("x" * 5_000_000)) < 500


@given(st.lists(st.sampled_from(["", "Error: no", "x" * 600]) | st.text(max_size=60)), st.integers(0, 900))
def test_the_limit_always_holds(lines, limit):
    assert len(trim("\n".join(lines), limit)) <= limit
