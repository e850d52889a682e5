"""How right, and how fast, `seawall patterns` is.

python benchmarks/patterns.py FOLDER...   accuracy: each codebase's settings are hidden, then compared
python benchmarks/patterns.py             time and memory on 20,000 files
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path

from seawall.patterns.languages import language_of
from seawall.patterns.sources import list_files
from seawall.patterns.survey import survey


def compare(folder: Path) -> list[tuple[str, str, object, object]]:
    """(language, trait, what the settings say, what is reported from a copy that has only the source)."""
    files = list_files(folder)
    with tempfile.TemporaryDirectory() as name:
        for path in files:
            if language_of(path) and not any(word in path for word in ("eslint", "prettier")):
                Path(name, path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(folder / path, Path(name, path), follow_symlinks=False)
        blind = survey(Path(name), list_files(Path(name)))
    rows = []
    for language, patterns in survey(folder, files).items():
        settings = {trait: patterns.traits[trait] for trait in patterns.configured}
        if language == "go":
            settings = {"indent": "tabs"}  # gofmt's one setting
        reported = blind[language].traits if language in blind else {}
        rows += [(language, trait, value, reported.get(trait)) for trait, value in settings.items()]
    return rows


def accuracy(folders: list[Path]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for folder in folders:
        for language, trait, setting, reported in compare(folder):
            result = "unknown" if reported is None else "right" if reported == setting else "wrong"
            counts.update([(trait, result), ("all", result)])
            if result != "right":
                print(f"{result:8}{folder.name}, {language}, {trait}: set to {setting}, reported {reported}")
    for trait in sorted({trait for trait, _ in counts}):
        right, wrong, unknown = (counts[trait, result] for result in ("right", "wrong", "unknown"))
        print(
            f"{trait:12} {right} of {right + wrong} reported agree ({right / max(1, right + wrong):.1%}); "
            f"{unknown} unknown ({unknown / (right + wrong + unknown):.1%})"
        )


def measure(folder: Path, *args: str) -> tuple[float, float, bytes]:
    """Seconds, peak megabytes and output of one command."""
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "seawall", *args], cwd=folder, stdout=subprocess.PIPE
    ) as child:
        output = child.stdout.read()
        peak = os.wait4(child.pid, 0)[2].ru_maxrss
    return time.perf_counter() - began, peak / (2**20 if sys.platform == "darwin" else 2**10), output


def speed() -> None:
    """The files are real ones: Python's standard library, over and over."""
    originals = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    for count in (20, 20_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
            seeds = [shutil.copyfile(one, folder / ".git" / one.name) for one in originals]
            for number in range(count):
                file = folder / f"area_{number // 400}" / f"part_{number // 20}" / f"module_{number}.py"
                file.parent.mkdir(parents=True, exist_ok=True)
                os.link(seeds[number % len(seeds)], file)
            start_up = min(measure(folder, "--version")[0] for _ in range(3))
            seconds, peak, output = min(measure(folder, "patterns", "--json") for _ in range(3))
            read = json.loads(output)["languages"]["python"]["files_read"]
            print(
                f"{count:,} files, {read} read: {seconds:.2f} s, "
                f"{seconds / start_up:.1f}x start-up, {peak:.0f} MB"
            )


def main() -> None:
    if folders := [Path(name).resolve() for name in sys.argv[1:]]:
        accuracy(folders)
    else:
        speed()


if __name__ == "__main__":
    main()
