"""Programs that run other programs: `env`, `xargs`, `sh -c`, `uv run`, `find -exec` and their like."""

from __future__ import annotations

from itertools import takewhile

from seawall.guard.kinds import names
from seawall.guard.shell.options import given, leading
from seawall.guard.shell.words import UNKNOWN

SHELLS = names("sh bash zsh dash ksh ash fish")
_UV = "--with --python -p --project --directory --package --extra --group --env-file --from"
_NPX = "-p --package -c --call"
# The words that start it -> its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(names("builtin command nohup setsid busybox chronic unbuffer coproc taskset"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec", "cross-env"), ""),
    **dict.fromkeys(("direnv exec", "asdf exec", "mise exec", "mise x", "pixi run", "corepack"), ""),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n --name -p --prefix"),
    **dict.fromkeys(("npx", "npm exec", "npm x", "bunx", "bun x"), _NPX),
    **dict.fromkeys(("pnpx", "pnpm exec", "pnpm dlx", "yarn dlx", "yarn exec"), _NPX),
    **dict.fromkeys(("uv run", "uv tool", "uvx", "pipx run"), _UV),
    "dotenv": "-e -f -v",
    **dict.fromkeys(("timeout", "gtimeout"), "-s --signal -k --kill-after"),
    "env": "-u --unset -C --chdir -S --split-string",
    "exec": "-a",
    "time": "-f --format -o --output",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "flock": "-w --timeout -E",
    "watch": "-n --interval",
    "xvfb-run": "-s --server-args -n",
    "strace": "-o -e -s",
    "xargs": "-I -n -P -L -d -E -s -a --max-args --max-procs --delimiter",
}
_TAKE_AN_OPERAND = ("timeout", "gtimeout", "flock", "taskset", "direnv exec", "uv tool")


class Inner:
    """What a wrapper runs: a program or a script, perhaps in another folder."""

    def __init__(self, argv: list[str] | None = None, script: str = "", folder: str = ".") -> None:
        self.argv, self.script, self.folder = argv or [], script, folder


def program(word: str) -> str:
    """`/usr/bin/Git` is git on a Mac, and `@scope/tool@2` and `tool/cli.js` are tool."""
    name = word.removesuffix("/cli.js").rpartition("/")[2].casefold().partition("@")[0]
    return "python" if name.rstrip("0123456789.") in ("python", "pypy") else name


def unwrap(argv: list[str], stdin: str) -> list[Inner]:
    name, args = program(argv[0]), argv[1:]
    if name in SHELLS:
        return _shell(args, stdin)
    if name in ("eval", "trap"):
        return [Inner(script=" ".join(args if name == "eval" else leading(args)[1][:1]))]
    if name == "find":
        return _find(args)
    if name == "python":
        return _python(args)
    if name in _WRAPPERS:
        return _plain(name, args)
    options, rest = leading(args, "--directory --project -C --dir --filter --prefix")
    if rest and f"{name} {rest[0]}" in _WRAPPERS:
        return _plain(f"{name} {rest[0]}", rest[1:], *given(options, "--directory -C --dir")[:1])
    if rest and name in ("node", "yarn", "pnpm", "bun") and program(rest[0]).startswith("claude"):
        return [Inner(rest)]  # other first words are scripts or subcommands, whatever program they resemble
    return []


def _plain(name: str, args: list[str], folder: str = ".") -> list[Inner]:
    options, rest = leading(args, _WRAPPERS[name])
    if name == "command" and given(options, "-v -V"):
        return []
    if name in _TAKE_AN_OPERAND:
        rest = rest[1:]
    while name in ("env", "cross-env", "time") and rest and ("=" in rest[0] or rest[0] == "-"):
        rest = rest[1:]
    if name == "xargs":
        slot = options.get("-I") or ("{}" if "-i" in options else "")
        rest = [word.replace(slot, UNKNOWN) for word in rest] if slot else [*rest, UNKNOWN]
    scripts = (
        given(options, "-S --split-string -c --call") if name == "env" or _WRAPPERS[name] == _NPX else []
    )
    if scripts or name == "watch" or rest[:1] == ["-c"]:
        return [Inner(script=" ".join(scripts + rest).removeprefix("-c "))]
    folders = given(options, "-C --chdir" if name == "env" else "--directory")
    return [Inner(rest, folder=folders[0] if folders else folder)]


def _shell(args: list[str], stdin: str) -> list[Inner]:
    options, rest = leading([arg.replace("+", "-", 1) if arg[:1] == "+" else arg for arg in args], "-o -O")
    if "-c" in options:
        return [Inner(script="".join(rest[:1]))]
    reads_stdin = "-n" not in options and ("-s" in options or rest[:1] in ([], ["-"]))
    return [Inner(script=stdin)] if reads_stdin else []


def _python(args: list[str]) -> list[Inner]:
    for at, word in enumerate(args):
        if word.startswith("-") and word.lstrip("-IuBEsSO").startswith("m"):
            module = [word.partition("m")[2], *args[at + 1 :]]
            module = module if module[0] else module[1:]
            return [Inner([module[0].partition(".")[0], *module[1:]])] if module else []
        if word == "-c" or not (word.startswith("-") or args[at - 1 : at] in (["-X"], ["-W"])):
            return [Inner(args[at:])] if word.endswith(".py") else []
    return []


def _find(args: list[str]) -> list[Inner]:
    inners, words = [], iter(args)
    for word in words:
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            argv = [part.replace("{}", UNKNOWN) for part in takewhile(lambda x: x not in (";", "+"), words)]
            inners.append(Inner(argv, folder=UNKNOWN if word.endswith("dir") else "."))
    return inners
