"""`seawall audit`: what agents were allowed and denied."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator

import click

from seawall.cli.output import say
from seawall.guard.audit import FAILED, is_grant, is_outcome, read_log, totals
from seawall.text import one_line
from seawall.workspace.project import find_project

Record = dict[str, str]
_LATEST = 20


@click.command()
@click.option("--plan", metavar="ID", help="Only this plan.")
@click.option("--agent", metavar="NAME", help="Only agents whose name holds this, such as a role.")
@click.option("--decision", type=click.Choice(["allow", "deny"]), help="Only these decisions.")
@click.option("--all", "everything", is_flag=True, help="List every call, not only the latest that matter.")
@click.option("--json", "as_json", is_flag=True, help="Print every record, as JSON Lines.")
def command(
    plan: str | None, agent: str | None, decision: str | None, everything: bool, as_json: bool
) -> None:
    """Show what agents were allowed and denied: totals by plan, then the latest denials and grants.

    \b
    Examples:
      seawall audit
      seawall audit --plan 05-04 --all
      seawall audit --agent validator --decision deny --json
    """
    records = (
        record
        for record in read_log(find_project().audit_log)
        if (not plan or record["plan"].casefold() == plan.casefold())
        and (not agent or agent.casefold() in record["agent"].casefold())
        and decision in (None, record["decision"])
    )
    if as_json:
        for record in records:
            click.echo(json.dumps(record))
    elif found := list(records):
        say("\n".join([*_summary(found), *_listing(found, everything, decision)]))
    elif plan or agent or decision:
        say("Nothing in the audit log matches.")
    else:
        say("The audit log is empty. It fills during a run, or while a scope is set.")


def _summary(records: list[Record]) -> Iterator[str]:
    by_plan = defaultdict(list)
    for record in records:
        by_plan[record["plan"]].append(record)
    width = max(map(len, by_plan))
    yield f"Tool calls: {totals(records)}"
    for plan in sorted(by_plan):
        yield f"  {plan:<{width}}  {totals(by_plan[plan])}"
    denied = Counter(one_line(record["target"], 60) for record in records if record["decision"] == "deny")
    if repeated := [f"{target} ({count} times)" for target, count in denied.most_common(3) if count > 1]:
        yield f"Most denied: {', '.join(repeated)}"


def _listing(records: list[Record], everything: bool, decision: str | None) -> Iterator[str]:
    calls = [record for record in records if not is_outcome(record) or record["reason"] == FAILED]
    if not everything and decision != "allow":
        calls = [record for record in calls if record["decision"] == "deny" or is_grant(record)]
    shown = calls if everything else calls[-_LATEST:]
    if shown:
        yield f"\nThe latest {len(shown)} of {len(calls)} (--all lists every call):" if shown != calls else ""
    for record in shown:
        verdict = "failed" if is_outcome(record) else "grant" if is_grant(record) else record["decision"]
        who = f"{record['time'][:19].replace('T', ' ')}Z  {record['plan']}  {record['agent']}"
        yield f"{who}  {verdict}  {record['tool']} {one_line(record['target'], 100)}"
        if verdict in ("deny", "grant"):
            yield f"    {one_line(record['reason'].removeprefix('granted: '), 300)}"
