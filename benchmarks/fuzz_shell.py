"""Fuzz the shell analysis. Commands are only analysed, never run. Needs `pip install atheris`.

    python benchmarks/fuzz_shell.py SECONDS

It fails on an exception, a crash of the parser, an input that takes over 5 s, or a line that hides the
forbidden command before it. The input is then saved in the current folder.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["seawall"]):
    from seawall.guard.roles import make_policy
    from seawall.guard.shell.command import rule_on_command
    from seawall.settings import load_settings

SEEDS = (
    "cd src && sed -i.bak 's/a/b/' *.py 2>&1 | tee -a \"$HOME/log\" > /dev/null",
    "cat <<EOF | sh\n  $(ls) `pwd` ${x:-y}\nEOF\n",
    'for f in a{b,c} ~/d; do env -C x A=1 timeout 5 bash -c "rm -rf $f"; done',
    "find . -name x -exec cp -t d {} \\; ; kill $(pgrep x); git -C . stash list <<< $'\\x41'",
    "x=(1 2); f() { case $1 in a) ! [[ -f b ]];; esac; }; uv run python -m pytest <(xargs -I{} mv {} e) &",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=int)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for number, seed in enumerate(SEEDS):
            (root / f"seed-{number}").write_text(seed)
        policy = make_policy(
            role="executor",
            agent="fuzzer",
            plan="01-01",
            root=root,
            prefix="",
            files=["src/"],
            deletes=[],
            settings=load_settings(root),
            audit_log=root / "audit.jsonl",
            scratch=None,
        )

        def analyse(data: bytes) -> None:
            command = data.decode(errors="replace")
            rule_on_command(policy, command, policy.root)
            if all(ruling.allow for ruling in rule_on_command(policy, f"git push\n{command}", policy.root)):
                raise AssertionError(f"This hides the command before it: {command!r}")

        atheris.Setup(
            [sys.argv[0], folder, f"-max_total_time={seconds}", "-max_len=600", "-timeout=5"], analyse
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
