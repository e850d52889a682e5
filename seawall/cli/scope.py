"""`seawall scope`: hold the user's own conversation to one plan's files."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from seawall.bundle import BUNDLE
from seawall.cli.output import say
from seawall.errors import SeawallError
from seawall.files import read_text, write_text
from seawall.guard.conversation import RUNTIME, scope_file
from seawall.guard.policy import USER
from seawall.workspace.project import Project, find_project


@click.command()
@click.argument("plan", required=False)
@click.option("--ws", "workstream", metavar="NAME", help="The workstream that the plan belongs to.")
def command(plan: str | None, workstream: str | None) -> None:
    """Hold your own Claude Code conversation, and its subagents, to one plan's files.

    It needs the hooks that `seawall init` or the plugin installs, and lasts until you turn it off.

    \b
    Examples:
      seawall scope 05-04  deny edits outside plan 05-04, and keep an audit log
      seawall scope        show the scope in force
      seawall scope off    lift it
    """
    project = find_project()
    stored = Path(scope_file(str(project.top)))
    if plan and plan.strip().lower() == "off":
        say("The scope is lifted." if stored.exists() else "No scope was set.")
        stored.unlink(missing_ok=True)
        return
    if plan:
        write_text(stored, json.dumps(_scope(project, plan.strip(), workstream)))
    say(_describe(stored))


def _scope(project: Project, plan_id: str, workstream: str | None) -> dict[str, object]:
    # Imported here, so that nothing wrong with the plans or the settings can get in the way of `off`.
    from seawall.guard.roles import make_policy
    from seawall.plans.find import find_plan
    from seawall.settings import load_settings

    _, plan = find_plan(project.root, plan_id, workstream)
    policy = make_policy(
        role=USER,
        agent="conversation",
        plan=plan.id,
        root=project.top,
        prefix=project.prefix,
        files=plan.files,
        deletes=plan.deletes,
        settings=load_settings(project.root),
        audit_log=project.audit_log,
        scratch=None,
    )
    # The hooks may run from a plugin's copy, under a Python that has none of our dependencies.
    specs = map(find_spec, ("tree_sitter", "tree_sitter_bash"))
    libraries = sorted({str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin})
    where = {"python": sys.executable, "hooks": str(BUNDLE / "hooks"), "libraries": libraries}
    return {"runtime": RUNTIME, **where, "policy": policy.rules}


def _describe(stored: Path) -> str:
    if not stored.exists():
        return "No scope is set. Set one with a plan's id, as in `seawall scope 05-04`."
    try:
        policy = json.loads(read_text(stored))["policy"]
        plan, files, strict = policy["plan"], policy["files"], policy["strict"]
    except (ValueError, LookupError, TypeError):
        advice = "Set the scope again, or run `seawall scope off`."
        raise SeawallError(f"{stored} is damaged, so every tool call is denied. {advice}") from None
    listing = [f"  {file}" for file in files] or ["  (it declares none)"]
    also = [] if strict else ["Tests, package manifests, lockfiles and index files may change too."]
    return "\n".join([f"The scope is the files of plan {plan}:", *listing, *also, "Lift it with /scope off."])
