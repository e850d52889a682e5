"""`seawall clean`."""

import click

from seawall.cli.output import say
from seawall.engine.cleaning import clean
from seawall.text import count
from seawall.workspace.project import find_project


@click.command()
@click.option(
    "--discard", metavar="PHASE", help="Also delete this phase's undelivered work, and forget its run."
)
def command(discard: str | None) -> None:
    """Remove Seawall's worktrees, and its delivered branches and refs. Other work is kept and listed.

    \b
    Examples:
      seawall clean
      seawall clean --discard 5    start phase 5 afresh
    """
    done = clean(find_project(), discard)
    say(f"Removed {count(done.worktrees, 'worktree')} and {count(len(done.removed), 'ref')}.")
    if done.discarded:
        say("Discarded. Until git collects its garbage, `git branch NAME COMMIT` brings one back:")
        say("\n".join(f"  {commit[:10]} {ref}" for ref, commit in done.discarded.items()))
    if done.kept:
        say("Kept, as your branch does not have this undelivered work (`git show NAME` shows it):")
        say("\n".join(f"  {ref.removeprefix('refs/heads/')}" for ref in done.kept))
