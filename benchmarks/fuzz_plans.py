"""Coverage-guided fuzzing of the plan reader: `python benchmarks/fuzz_plans.py SECONDS`. Needs atheris.

Any exception but SeawallError is a crash, and an input that takes 5 s is a hang. No command is run.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["seawall"]):
    from seawall.errors import SeawallError
    from seawall.plans.paths import scope_regex
    from seawall.plans.phase import read_phase

SEED = r"""---
wave: 2
depends_on: [01, "Phase 3", 05-shop/01]
files_modified:
  - app/[id]/*.{ts,js} (new)
must_haves:
  truths: &t ["a\.b", 'c']
  artifacts:
    - path: /Users/ann/tea/src/a.py
      exports: *t
---
<context>
@docs/a.md
</context>
<task type="auto" tdd="true"><name>A</name><files>`a.py`, src/</files>
<verify><automated>cd /Users/ann/tea &amp;&amp; (make | tail -1) || echo FAIL
for f in $(ls "a"); do cat <<E; done
E</automated></verify></task>
<task type="checkpoint:decision"><options><option id="a"><name>A</name></option></options></task>
<verification>```sh
make
```</verification>
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        folder, corpus = root / ".planning/phases/05-shop", root / "corpus"
        folder.mkdir(parents=True)
        corpus.mkdir()
        (corpus / "seed").write_text(SEED)
        (folder / "05-01-PLAN.md").write_text("---\nfiles_modified: [src/**]\n---\nDo it.")

        def read(data: bytes) -> None:
            (folder / "05-02-PLAN.md").write_text(data.decode(errors="ignore"), encoding="utf-8")
            with contextlib.suppress(SeawallError):
                for plan in read_phase(root, folder).plans.values():
                    scope_regex(plan.files)

        seconds = int(sys.argv[1]) if sys.argv[1:] else 600
        flags = [f"-max_total_time={seconds}", "-timeout=5", "-max_len=8192", "-print_final_stats=1"]
        atheris.Setup([sys.argv[0], str(corpus), *flags], read)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
