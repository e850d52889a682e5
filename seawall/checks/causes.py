"""Why a command ended as it did, where its exit code does not say."""

import re
from pathlib import Path

from seawall.checks.runners import bounded_lines
from seawall.checks.stacks.common import text_of

# The command itself is missing. An import that fails in the project's code is an ordinary failure.
_MISSING = re.compile(
    r"""^(
    .*python[\d.]*:\ (No\ module\ named|can't\ open\ file|Error\ while\ finding\ module)
    | (\S*/)?(ba|da|z)?sh:\ .*(not\ found|No\ such\ file|Permission\ denied|[Cc]an(no|')t\ (open|cd))
    | (\S*/)?env:\ .*No\ such\ file
    | .*(Missing\ script|ERR_PNPM_NO_SCRIPT|Script\ not\ found)
    | .*(Couldn't\ find\ a\ script|Command\ ".*"\ not\ found)
    | npm\ (error|ERR!)\ (enoent\ .*package\.json|could\ not\ determine\ executable|npx\ canceled)
    | Error:\ Cannot\ find\ module\ .*(?=(\n.*){1,25}\n\ \ requireStack:\ \[\])
    | g?make.*\*\*\*\ (No\ rule\ to\ make\ target\ [^,]*Stop|No\ targets\ specified|.*Error\ 127$)
    | error:\ (no\ such\ (sub)?command|could\ not\ find\ `Cargo.toml`|Failed\ to\ spawn)
    | error:\ (rustup\ could\ not|.*is\ not\ installed\ for)
    | (go:\ go.mod\ file\ not\ found|pattern\ \S+\ directory\ prefix\ .*\ does\ not\ contain\ main\ module)
    | ImportError:\ Couldn't\ import\ Django
    | ESLint\ couldn't\ find | .*How\ would\ you\ like\ to\ configure\ ESLint
    | An\ (unexpected\ )?error\ has\ occurred:\ \w+Error
    ).*""",
    re.M | re.X,
)
_NOTHING_TO_CHECK = re.compile(
    r"^(No tests? (files )?found, exiting with code 1|Error: No test files found|Could not find '"
    r"|(=+ )?no tests ran in |NO TESTS RAN|ImportError: Start directory is not importable"
    r"|no packages to (vet|test)|error TS18003|There are no \.py\[i\] files)",
    re.M,
)
_WATCHING = re.compile(
    r"(Wait|Watch)ing for (file )?changes|watch (mode|usage)|press \w to |\bDEV +v\d", re.I
)
_ASKING = re.compile(r"(\?|\[y/n\]|\(y(/n)?\)|password.*:|\(Pdb\)|>>>|press (enter|any key).*)\W*$", re.I)
_BAILS = re.compile(r"--bail\b(?![= ]0)|-failfast\b|\b(unittest\b.* -[a-z]?f|mocha\b.* -b)\b")
_BAIL_SETTING = re.compile(r"""\b(bail|fail_fast)["']? *: *(true|[1-9])""")
_BAIL_FILES = ("package.json", ".mocharc*", "vite*.config.*", ".pre-commit-config.yaml")
_PREPARES = re.compile(r"\(?(cd|export|source|\.|set|mkdir|rm|echo)\s")
_MAKE_STOPPED = re.compile(r"^g?make.*\*\*\* \[(.+?):(\d{1,9}): (.+)\] Error", re.M)


def missing_command(code: int | None, output: str) -> str:
    """The line that says that the command could not be run at all, if there is one."""
    text = bounded_lines(output)
    if said := _MISSING.search(text):
        return said[0].strip()
    return (text.strip().rpartition("\n")[2] or f"exit code {code}") if code in (126, 127) else ""


def missing_files(output: str) -> set[str]:
    """The paths in the line that says that the command could not be run."""
    words = re.findall(r"[\w./-]+", missing_command(None, output))
    return {word.removeprefix("./") for word in words if "." in word or "/" in word}


def nothing_to_check(output: str) -> bool:
    return bool(_NOTHING_TO_CHECK.search(output))


def time_out(output: str, seconds: float) -> str:
    last = output[-2000:].strip()
    if _WATCHING.search(last):
        cause = "it is in watch mode. Use a command that runs once and exits"
    elif _ASKING.search(last.rpartition("\n")[2][-200:]):
        cause = "it is waiting for input. Use a command that asks nothing"
    else:
        cause = "it hangs, or needs more time than checkpoint.check_seconds allows"
    return f"Stopped after {seconds:g} s: {cause}."


def stops_early(command: str, output: str, runners: tuple[str, ...], folder: Path) -> bool:
    """Whether a failure may have kept the rest of the command from running, with no word of it."""
    scripts = [command, *re.findall(r"^[>$] (.*)", bounded_lines(output[:2000]), re.M)]  # as npm echoes them
    if _BAILS.search("\n".join(scripts) + "\n" + bounded_lines(output[:500])):
        return True
    configured = text_of(folder, *(file.name for glob in _BAIL_FILES for file in folder.glob(glob)))
    return (
        bool(_BAIL_SETTING.search(configured))
        or any(_chain_broke(script, runners) for script in scripts)
        or _make_stopped(command, output, folder)
    )


def _chain_broke(script: str, runners: tuple[str, ...]) -> bool:
    """In `a && b`, all has run only if the runner that reported is in the last link, and in no other."""
    links = [link for link in script.split("&&") if not _PREPARES.match(link.strip())]
    reported = [any(runner in link for runner in runners) for link in links]
    return len(links) > 1 and (any(reported[:-1]) or not reported[-1])


def _make_stopped(command: str, output: str, folder: Path) -> bool:
    """Make gives up at the first line that fails, and names it."""
    for file, line, target in _MAKE_STOPPED.findall(bounded_lines(output[-2000:])):
        lines = text_of(folder, Path(file).name).split("\n")[int(line) - 1 :]
        recipe = re.match(r"(.*\\\n)*.*\n?(\t.*)?", "\n".join(lines[:50]))
        if target not in command.split()[-1:] or not recipe or recipe[2] or "&&" in recipe[0]:
            return True
    return False
