"""Projects as people have them, with no settings file. Nothing is downloaded."""

import json
import shlex
import shutil
import subprocess
import sys
from importlib import metadata

import pytest

from seawall.rehearsal.replies import Reply, bash, claim, edit, finish, result, write
from tests.phases import FOLDER, asked, done, plan, run, task
from tests.runs.talk import script, subjects, summary, told, tracked

needs_node = pytest.mark.skipif(not shutil.which("npm"), reason="Node is not installed")

PYPROJECT = """\
[project]
name = "shop"
version = "1.0"
dependencies = ["taxes"]

[tool.pytest.ini_options]
addopts = "--junitxml=tests/report.xml"
"""
TEST_PRICE = """\
import taxes
from shop import price


def test_price():
    assert price.NET * taxes.RATE == 20
"""
SERVER = """\
const greet = require("greet");
require("http").createServer((_, res) => res.end(greet())).listen(process.env.PORT, "127.0.0.1");
"""
NODE_TEST = """\
const { env, cwd } = process, { readFileSync, writeFileSync } = require("fs");
require("node:test")("greets", () => {
  require("assert").equal(require("greet")() + readFileSync(".env.test", "utf8"), "hi!");
  writeFileSync("last-run.txt", cwd());
});
"""


def install_python(project):
    """A virtual environment with a library, pytest, and the project itself installed editable."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project / ".venv"], check=True)
    (site,) = project.glob(".venv/lib/*/site-packages")
    (site / "taxes.py").write_text("RATE = 2\n")
    (site / "taxes-1.0.dist-info").mkdir()
    (site / "taxes-1.0.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: taxes\nVersion: 1.0\n")
    (site / "__editable__.shop-1.0.pth").write_text(f"{project}/src\n")
    for name in ("pytest", "pluggy", "iniconfig", "packaging", "pygments"):
        tops = {file.parts[0] for file in metadata.files(name)} - {"..", "__pycache__"}
        for top in tops:
            (site / top).symlink_to(metadata.distribution(name).locate_file(top))


def test_a_python_project_in_a_subfolder_is_tested_in_the_worktree_though_installed_editable(repo):
    files = {
        "pyproject.toml": PYPROJECT,
        ".gitignore": ".venv/\n",
        "src/shop/__init__.py": "",
        "src/shop/price.py": "NET = 10\n",
        "tests/test_price.py": TEST_PRICE,
        f"{FOLDER}/01-01-PLAN.md": plan(task("src/shop/price.py", "python -c 'from shop.price import FEE'")),
    }
    repo.commit({f"services/shop/{name}": text for name, text in files.items()})
    install_python(repo.path / "services/shop")
    price, tests = "src/shop/price.py", bash("python -m pytest -q")
    breaks = [
        Reply(edit(price, "NET = 10", "NET = 11\nFEE = 1"), tests, finish(1, "add a fee")),
        Reply(done()),
    ]
    mends = [Reply(edit(price, "11", "10"), done())]
    debugger = [Reply(result(verdict="fix", diagnosis="NET changed", files=[price]))]
    ended = run(repo, {"executor": [breaks, mends], "debugger": [debugger]}, cwd="services/shop")

    assert ended.returncode == 0, ended.said
    assert "assert (11 * 2) == 20" in asked(ended, "debugger")[0].brief
    _, tried, finished = told(ended)[0]
    assert "1 failed" in tried and finished == "Task 1 is finished."
    assert repo.read(f"services/shop/{price}") == "NET = 10\nFEE = 1\n"
    assert "passed (1 test)" in repo.read(f"services/shop/{FOLDER}/01-01-SUMMARY.md")
    assert repo.git("status", "--porcelain") == ""
    assert not [path for path in tracked(repo) if "cache" in path or "report" in path]


@needs_node
def test_a_node_project_gets_its_dependencies_and_included_files_and_its_dev_server_is_started(repo):
    scripts = {"dev": "node server.js", "test": "node --test"}
    repo.commit(
        {
            "package.json": {"name": "site", "scripts": scripts, "dependencies": {"greet": "1.0.0"}},
            ".gitignore": "node_modules\n.env*\n",
            ".worktreeinclude": ".env.test\n",
            "server.js": SERVER,
            "greet.test.js": NODE_TEST,
            f"{FOLDER}/01-01-PLAN.md": plan(task("page.js", "node page.js && node --test")),
        }
    )
    library = {"node_modules/greet/index.js": "module.exports = () => 'hi';\n"}
    library["node_modules/greet/package.json"] = json.dumps({"name": "greet", "version": "1.0.0"})
    repo.write(library | {".env.test": "!", ".env": "PRIVATE=1\n"})
    spoil = script("echo '// changed' >> node_modules/greet/index.js")
    ended = run(repo, {"executor": [[Reply(*spoil, write("page.js", "require('greet');\n"), done())]]})

    assert ended.returncode == 0, ended.said
    assert "start: passed" in summary(repo) and "passed (1 test)" in summary(repo)
    assert ended.stdout.count(".worktreeinclude") == 1
    assert {name: repo.read(name) for name in library} == library
    assert "page.js" in tracked(repo) and not {"last-run.txt", ".env.test"} & set(tracked(repo))


@needs_node
def test_a_first_phase_scaffolds_over_the_planning_folder_and_gains_its_checks(repo):
    planning = {f"{FOLDER}/01-01-PLAN.md": plan("package.json"), ".planning/PROJECT.md": "# A site\n"}
    repo.commit(planning)
    parts = [f"src/part{number}.js" for number in range(30)]
    manifest = json.dumps(
        {"scripts": {"build": "node src/part1.js", "test": "echo 'no test specified' && exit 1"}}
    )
    scaffolder = f"""
        rm -rf .planning README.md; mkdir src; touch {" ".join(parts)}; echo '# Site' > README.md
        echo {shlex.quote(manifest)} > package.json; echo node_modules > .gitignore
    """

    def claims(request):
        named = [path for path in (*parts, "README.md") if path in request.results[-1]]
        return Reply(claim(named, "The scaffolder made them"), finish(1, "scaffold"), done())

    ended = run(repo, {"executor": [[Reply(*script(scaffolder), finish(1, "scaffold")), claims]]})

    assert ended.returncode == 0, ended.said
    assert {*parts, *planning, "package.json", ".gitignore"} <= set(tracked(repo))
    assert {name: repo.read(name) for name in planning} == planning
    assert subjects(repo) == ["feat(01-01): scaffold"]
    assert "build: passed" in summary(repo) and "absent" in summary(repo)
