"""Makes ./.venv, which borrows the packages of the interpreter that runs this. Nothing is downloaded.

Their site folders go on the path as plain folders, so the editable pointers in them are not followed. Those
are written again here, leading to the worktree. This runs in the sandbox, on any Python from 3.8.
Arguments: the top of the user's checkout, and the top of the worktree.
"""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import shutil
import site
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

HERE = Path.cwd() / ".venv"


def main(top: str, root: str) -> None:
    venv.create(HERE, symlinks=True)
    (HERE / ".gitignore").write_text("*\n")
    (ours,) = HERE.glob("lib/*/site-packages")
    sites = [*site.getsitepackages(), site.getusersitepackages()]
    theirs = [
        entry for entry in sys.path if entry in sites or entry.endswith(("site-packages", "dist-packages"))
    ]
    for folder in reversed(theirs):
        copy_pointers(Path(folder), ours, top, root)
    for program in programs():
        copy_program(program)
    # Python reads these files in the order of their names, and the worktree must come first.
    (ours / "~borrowed.pth").write_bytes(os.fsencode("".join(f"{one}\n" for one in (*theirs, *spare_pip()))))
    for pointer in ours.glob("*.pth"):
        # A pointer that runs code may import a borrowed module.
        if re.search(rb"^import", pointer.read_bytes(), re.MULTILINE):
            pointer.rename(ours / f"~~{pointer.name}")


def copy_pointers(theirs: Path, ours: Path, top: str, root: str) -> None:
    inside = re.compile(rf"(?!{re.escape(sys.prefix)}/){re.escape(top)}(?=[/'\"\r\n]|$)")
    for pattern in ("*.pth", "__editable__*.py", "_editable_impl_*.py", "_*_editable.py"):
        for file in theirs.glob(pattern):
            lines = os.fsdecode(file.read_bytes()).splitlines()
            if file.suffix == ".pth":
                lines = [
                    one if one.startswith(("import", "#")) else os.path.normpath(theirs / one)
                    for one in lines
                    if one
                ]
            (ours / file.name).write_bytes(os.fsencode(inside.sub(lambda _: root, "\n".join(lines) + "\n")))


def programs() -> list[Path]:
    if sys.prefix != sys.base_prefix:
        return list(Path(sys.prefix, "bin").iterdir())
    # A system's bin/ holds much else, so take only what its packages declare.
    names = {
        point.name
        for one in metadata.distributions()
        for point in one.entry_points
        if point.group == "console_scripts"
    }
    folders = os.pathsep.join(
        (f"{site.getuserbase()}/bin", sysconfig.get_path("scripts"), f"{sys.prefix}/bin")
    )
    return [Path(found) for found in (shutil.which(name, path=folders) for name in names) if found]


def copy_program(program: Path) -> None:
    if (HERE / "bin" / program.name).exists() or not (program.is_file() and os.access(program, os.X_OK)):
        return
    with program.open("rb") as stream:
        start = stream.read(1000)
    # Installers write a longer header where the interpreter's path is long or has a space.
    if header := re.match(rb"#!/bin/sh\n'''exec' .*python.*\n' '''\n|#!.*python.*\n", start):
        write_script(program.name, program.read_bytes()[header.end() :])
    else:
        write_program(program.name, os.fsencode(f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n'))


def write_script(name: str, code: bytes) -> None:
    python = str(HERE / "bin" / "python")
    plain = " " not in python and len(python) < 120
    header = f"#!{python}\n" if plain else f"#!/bin/sh\n'''exec' {shlex.quote(python)} \"$0\" \"$@\"\n' '''\n"
    write_program(name, os.fsencode(header) + code)


def write_program(name: str, text: bytes) -> None:
    (HERE / "bin" / name).write_bytes(text)
    (HERE / "bin" / name).chmod(0o755)


def spare_pip() -> list[Path]:
    """The standard library's wheel, for an environment without pip: else `pip` would be some other one's."""
    with contextlib.suppress(metadata.PackageNotFoundError):
        metadata.version("pip")
        return []
    folders = (Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled"), Path("/usr/share/python-wheels"))
    wheels = [wheel for folder in folders for wheel in folder.glob("pip-*.whl")][:1]
    for name in ("pip", "pip3") if wheels else ():
        write_script(name, b"import runpy\nrunpy.run_module('pip', run_name='__main__')\n")
    return wheels


if __name__ == "__main__":
    main(*sys.argv[1:])
