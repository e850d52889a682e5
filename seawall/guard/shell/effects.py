"""The files that a program visibly reads, writes or deletes. The rest is left to the other layers."""

from __future__ import annotations

import os

from seawall.guard.kinds import names
from seawall.guard.shell import git
from seawall.guard.shell.options import given, split
from seawall.guard.shell.walk import READ, WRITE, Call
from seawall.guard.shell.words import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    # "read", "write", "delete", "link" (a write of the name itself), or "folder" (unknown files in it change)
    Effects = Iterator[tuple[str, str]]

_PRINTERS = names("""cat tac bat nl head tail less more cut sort uniq paste rev fold column strings od xxd
    hexdump base64 base32 diff comm join tar zip gzip""")
_SEARCH = """-e -f --regexp --file -A -B -C --context --after-context --before-context -m --max-count
    -g --glob --include --exclude --exclude-dir"""
# Program -> its options with a value. The first operand is a pattern or a script, unless an option gives it.
_FILTERS = {
    **dict.fromkeys(names("grep egrep fgrep ag"), _SEARCH),
    "rg": f"{_SEARCH} -t --type -T --type-not -r --replace -M --max-columns --max-depth --color --sort",
    **dict.fromkeys(names("sed gsed"), "-e -f --expression --file"),
    **dict.fromkeys(names("awk gawk"), "-f -v -F -i"),
    **dict.fromkeys(names("perl ruby"), "-e -E -M -I -r"),
    **dict.fromkeys(names("jq yq"), "--indent"),
}
# Program -> what it does to each operand, and its options with a value.
_DIRECT = {
    **dict.fromkeys(("tee", "sponge"), ("write", "")),
    "touch": ("write", "-d -r -t --date --reference"),
    "truncate": ("write", "-s --size -r"),
    "mkdir": ("folder", "-m --mode"),
    "rmdir": ("folder", ""),
    **dict.fromkeys(("rm", "unlink", "rimraf"), ("delete", "")),
    "shred": ("delete", "-n -s"),
}
# Program -> its options that name a file to write, and a folder to write in.
_OUTPUTS = {
    "curl": ("-o --output", "--output-dir"),
    "wget": ("-O --output-document", "-P --directory-prefix"),
    "sort": ("-o --output", ""),
    "git": ("--output", ""),
    "unzip": ("", "-d"),
}


def effects(call: Call) -> Effects:
    name, args = call.name, call.args
    if name in (WRITE, READ):
        yield ("write" if name == WRITE else "read"), args[0]
    elif name in _DIRECT:
        yield from _all(_DIRECT[name][0], split(args, _DIRECT[name][1])[1])
    elif name in _FILTERS:
        yield from _filter(name, args)
    elif name in ("cp", "mv", "ln", "install", "rsync"):
        yield from _transfer(call)
    elif name in _PRINTERS:
        yield from _all("read", split(args, "--exclude -x")[1])
    else:
        yield from _special(name, args)
    if name in _OUTPUTS:
        files, folders = _OUTPUTS[name]
        options = split(args, f"{files} {folders}")[0]
        yield from _all("write", [file for file in given(options, files) if file != "-"])
        yield from _all("folder", given(options, folders))


def _all(action: str, paths: list[str]) -> Effects:
    return ((action, path) for path in paths)


def _filter(name: str, args: list[str]) -> Effects:
    # For BSD sed, `-i ''` is one option; in `-i.bak` the rest is a suffix, not more options.
    args = [arg.partition(".")[0] if arg.startswith(("-i.", "-pi.")) else arg for arg in args if arg]
    while at := next((at for at, arg in enumerate(args, 1) if arg in ("--arg", "--argjson")), 0):
        del args[at - 1 : at + 2]  # jq's, which take two values
    options, operands = split(args, _FILTERS[name])
    has_script = name not in ("jq", "yq") and given(options, "-e -f --regexp --file --expression")
    files = operands if has_script or (name == "perl" and "-E" in options) else operands[1:]
    globs = [glob for glob in given(options, "--include -g --glob") if not glob.startswith("!")]
    yield from _all("read", files + globs)
    edits = name in ("sed", "gsed", "perl", "ruby", "yq") and given(options, "-i --in-place --inplace")
    if edits or options.get("-i") == "inplace":
        yield from _all("write", files)


def _transfer(call: Call) -> Effects:
    valued = "--exclude --include -e" if call.name == "rsync" else "-t --target-directory -m -o -g -S"
    options, sources = split(call.args, valued)
    if call.name == "install" and "-d" in options:
        yield from _all("folder", sources)
        return
    folders = [] if call.name == "rsync" else given(options, "-t --target-directory")
    if not folders and len(sources) < 2:
        return
    target = folders[0] if folders else sources.pop()
    many = folders or len(sources) > 1 or target.endswith("/")
    into = (many or _is_folder(call, target)) and not given(options, "-T -n" if call.name == "ln" else "-T")
    for source in sources:
        place = os.path.join(target, os.path.basename(source.rstrip("/"))) if into else target
        if call.name == "ln":
            yield "link", place
        elif _is_folder(call, source) or UNKNOWN in source:
            yield "folder", target
        else:
            yield "write", place
        if call.name == "mv":
            yield "delete", source
        if not (call.name == "ln" and "-s" in options):
            yield "read", source


def _is_folder(call: Call, path: str) -> bool:
    return os.path.isdir(os.path.join(call.cwd, path))


def _special(name: str, args: list[str]) -> Effects:
    if name == "dd":
        yield from _all("read", [arg[3:] for arg in args if arg.startswith("if=")])
        yield from _all("write", [arg[3:] for arg in args if arg.startswith("of=")])
    elif name in ("chmod", "chown", "chgrp"):
        yield from _all("write", [arg for arg in args if arg != "-R" and not arg.startswith("--")][1:])
    elif name == "curl":
        uploads = given(split(args, "-T --upload-file")[0], "-T --upload-file")
        yield from _all("read", uploads + [arg.rpartition("@")[2] for arg in args if "@" in arg[:40]])
    elif name == "find" and ("-delete" in args or "rm" in args):
        starts = next(at for at, arg in enumerate([*args, "-"]) if arg.startswith(("-", "(", "!")))
        yield from _all("folder", args[:starts])
    elif name == "git" and git.subcommand(args)[:1] in (["show"], ["cat-file"], ["blame"], ["diff"]):
        operands = split(git.subcommand(args), "-S -G")[1][1:]
        shown = [word for word in operands if not word.startswith((":!", ":^", ":(exclude"))]
        yield from _all("read", [word.rpartition(":")[2] for word in shown])
