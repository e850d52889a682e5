import pytest

from seawall.plans.phase import read_phase

TASK = (
    '<task type="auto">\n<name>Task 1: Do it</name>\n<verify><automated>make</automated></verify>\n</task>\n'
)


@pytest.fixture
def phase(tmp_path):
    """Writes phase 05 and reads it. A plan is its frontmatter, (frontmatter, body), or the file's bytes."""

    def read(plans, folder="phases/05-shop"):
        folder = tmp_path / ".planning" / folder
        folder.mkdir(parents=True, exist_ok=True)
        for name, plan in plans.items():
            if not isinstance(plan, bytes):
                header, body = plan if isinstance(plan, tuple) else (plan, TASK)
                plan = f"---\nphase: 05\n{header}\n---\n{body}".encode()
            path = folder / (name if name.endswith(".md") else f"{name}-PLAN.md")
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(plan)
        return read_phase(tmp_path, folder)

    return read


@pytest.fixture
def plan(phase):
    return lambda header="", body=TASK: phase({"05-01": (header, body)}).plans["05-01"]
