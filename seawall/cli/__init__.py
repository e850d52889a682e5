"""The `seawall` command. Each verb is `command` in the module of its name, loaded only when called."""

import importlib
import sys

import click

from seawall import __version__
from seawall.errors import BUG, INTERRUPTED, UNFINISHED, SeawallError

VERBS = {
    "init": "Install the slash commands, agents and hooks into this project.",
    "run": "Run a phase, or resume it.",
    "status": "Show where the latest run stands.",
    "answer": "Answer a question that a run has asked.",
    "stop": "Stop the run. It can be resumed.",
    "wait": "Wait until the run ends or has a question.",
    "plan": "Write a new phase from a goal or a task list.",
    "review": "Approve or reject the changesets that a run holds.",
    "undo": "Revert a delivered plan.",
    "approach": "Show or set the order in which work is built.",
    "patterns": "Show the codebase's conventions.",
    "scope": "Hold your own conversation to one plan's files.",
    "audit": "Show what agents were allowed and denied.",
    "report": "Write the latest run as one HTML page.",
    "doctor": "Check that this machine is ready for a run.",
    "clean": "Remove Seawall's worktrees and delivered branches.",
    "demo": "Run a small phase with a scripted model. Needs no key.",
}


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            return None
        command: click.Command = importlib.import_module(f"seawall.cli.{cmd_name}").command
        command.name = cmd_name
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(VERBS.items()))


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="seawall")
def cli() -> None:
    """Run a phase of plans with parallel Claude agents, and deliver only what is proven.

    \b
    Examples:
      seawall demo             see it work, with no API key
      seawall run 5 --dry-run  review phase 5's plans for free
      seawall run 5            run phase 5
    """


def main() -> None:
    """The one place where failures become messages and exit codes. A verb may return its exit code."""
    from seawall.cli.output import complain

    try:
        sys.exit(cli.main(prog_name="seawall", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(INTERRUPTED)
    except SeawallError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        complain(f"{error}. Put that right, then run the command again.")
        sys.exit(UNFINISHED)
    except Exception as error:
        from seawall.cli.crash import log_crash

        complain(f"Seawall hit a bug ({type(error).__name__}). The details are in {log_crash(error)}")
        sys.exit(BUG)
