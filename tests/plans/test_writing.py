import pytest
from hypothesis import given
from hypothesis import strategies as st

from seawall.errors import SeawallError
from seawall.plans.blueflame import read_task_list
from seawall.plans.phase import read_phase
from seawall.plans.write import plan_text, write_phase

PIECES = [*"a é\n\"'`#&<>:\\[", "&amp;", "</task>", "<task>", "</action>", "\n---\n", "\n```sh\n", "<output>"]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).map(str.strip).filter(bool)


@given(TEXT)
def test_any_text_comes_back_as_text(phase, text):
    files = ["a, b (1).py", "app/[id]/x.ts"]
    task = {"name": text, "action": text, "verify": text, "done": text, "files": files}
    draft = {"id": "05-01", "title": text, "truths": [text], "files": files, "tasks": [task, task]}
    plan = phase({"05-01": plan_text(draft).encode()}).plans["05-01"]
    line = " ".join(text.split())
    assert (plan.title, plan.must_haves.truths, list(plan.files)) == (line, (text,), files)
    assert [(one.name, one.verify.commands) for one in plan.tasks] == [(line, (text,))] * 2
    assert text in plan.tasks[0].text


def test_a_phase_is_written_whole_or_not_at_all(tmp_path):
    good = {"id": "05-01", "title": "A", "tasks": [{"name": "a"}]}
    with pytest.raises(SeawallError, match="id"):
        write_phase(tmp_path / "05-a", [good, good | {"id": "../x"}])
    assert not list(tmp_path.iterdir())


def test_a_task_list_becomes_a_phase(tmp_path):
    (tmp_path / "tasks.yaml").write_text("""tasks:
  - {id: task-001, title: Old, status:\xa0done}
  - {id: task-002, title: Pay, dependencies: [1, Task_3], priority: 2, cohesion_group: shop}
  - {id: task-003, title: Cart, description: Add a cart, file_locks: [cart/], dependencies: null}
""")
    write_phase(tmp_path / "05-a", read_task_list(tmp_path / "tasks.yaml", "05"))
    cart, pay = read_phase(tmp_path, tmp_path / "05-a").plans.values()
    assert (cart.title, cart.files, "Add a cart" in cart.body) == ("Cart", ("cart/",), True)
    assert (pay.depends_on, pay.wave, pay.priority, pay.cohesion_group) == ((cart.id,), 2, 2, "shop")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("dependencies: [z]", "not in the list"),
        ("dependencies: [a]", "cycle"),
        ("file_locks: [/x]", "outside"),
    ],
)
def test_a_faulty_task_is_named_with_its_line(tmp_path, fields, message):
    (tmp_path / "tasks.yaml").write_text(f"tasks:\n  - id: a\n    title: A\n    {fields}\n")
    with pytest.raises(SeawallError, match=f"line 2: task a .*{message}"):
        read_task_list(tmp_path / "tasks.yaml", "05")
