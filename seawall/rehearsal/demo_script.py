"""What the scripted model says in the demo.

Plan 01-01 renames a field while 01-02, beside it, starts to use the old name. Each passes alone.
"""

import threading
from pathlib import Path

from seawall.rehearsal.model import Request, Script, Step
from seawall.rehearsal.replies import Call, Reply, edit, finish, result, write

FILES = Path(__file__).with_name("demo_files")
PAUSE = 0.5  # seconds before a reply, so that a person can follow the run


def demo_script() -> Script:
    denied = threading.Event()

    def once_denied(request: Request) -> Reply:
        # However slow the machine, 01-01 is still running when 01-02 reaches for its file.
        denied.wait(30)
        return _say(*_centimetres())

    def after_denial(request: Request) -> Reply:
        denied.set()
        return _say(*_new("tides/floods.py", "tests/test_floods.py"), finish(1, "find the tides that flood"))

    trespass = edit("tides/table.py", "TIDES = {", 'WALLS = {"Gullhaven": 5.0, "Marram Bay": 4.5}\nTIDES = {')
    # Whichever of the two lands second is the one that gets repaired.
    mend, *report = _repair()
    repair: list[Step] = [_say(mend), _say(*report)]
    return {
        "executor 01-01": [[once_denied, _say(*_units())], repair],
        "executor 01-02": [[_say(trespass), after_denial, _say(*_api())], repair],
        "executor 01-03": [[_say(*_banner()), _say(*_feet())]],
        "debugger": [[_say(_diagnosis())]],
        "validator": [[_say(result(verdict="pass"))]],
    }


def _say(*calls: Call) -> Reply:
    return Reply(*calls, delay=PAUSE)


def _new(*paths: str) -> list[Call]:
    return [write(path, (FILES / "work" / path).read_text()) for path in paths]


def _centimetres() -> list[Call]:
    table = (FILES / "project" / "tides" / "table.py").read_text().replace("height: float", "height_cm: int")
    for metres in (4.1, 0.9, 5.3, 3.2, 0.6, 3.4):
        table = table.replace(str(metres), str(round(metres * 100)))
    return [
        write("tides/table.py", table),
        edit("tides/pages.py", "tide.height:.2f", "tide.height_cm / 100:.2f"),
        *_new("tests/test_table.py"),
        finish(1, "store heights in centimetres"),
    ]


def _units() -> list[Call]:
    return [
        *_new("tides/units.py", "tests/test_units.py"),
        finish(2, "format a height in metres or feet"),
        result(status="done", summary="Tide heights are whole centimetres, formatted in metres or feet."),
    ]


def _api() -> list[Call]:
    return [
        *_new("tides/api.py", "tests/test_api.py"),
        edit("tides/app.py", "from tides.pages", "from tides.api import flood_list\nfrom tides.pages"),
        edit("tides/app.py", "home)}", 'home), "/api/floods": ("application/json", flood_list)}'),
        finish(2, "serve the floods as JSON"),
        result(
            status="done",
            summary="Tides that top the sea wall are found and served at /api/floods.",
            decisions=["The wall heights live in the floods module, since the table belongs to plan 01-01."],
        ),
    ]


def _diagnosis() -> Call:
    return result(
        verdict="fix",
        diagnosis="01-01 replaced Tide.height (metres) with height_cm, but floods() from 01-02 reads height.",
        files=["tides/floods.py"],
        action="Compare tide.height_cm, converted to metres, with the height of the wall.",
        verify="python3 -m unittest tests.test_floods tests.test_api",
    )


def _repair() -> list[Call]:
    return [
        edit("tides/floods.py", "tide.height >", "tide.height_cm / 100 >"),
        finish(1, "read tide heights in centimetres"),
        result(status="done", summary="floods() reads the renamed height field."),
    ]


def _banner() -> list[Call]:
    warn = (
        "    for flood in floods():\n"
        """        page += '<p role="alert">Flood warning: {harbour} at {time}</p>'.format(**flood)\n"""
    )
    return [
        edit("tides/pages.py", "from tides.table", "from tides.floods import floods\nfrom tides.table"),
        edit("tides/pages.py", "    for harbour", f"{warn}    for harbour"),
        *_new("tests/test_banner.py"),
        finish(1, "warn of floods on the home page"),
    ]


def _feet() -> list[Call]:
    return [
        edit("tides/pages.py", "import TIDES\n", "import TIDES\nfrom tides.units import format_height\n"),
        edit("tides/pages.py", "def home(query):\n", 'def home(query):\n    unit = query.get("unit", "m")\n'),
        edit("tides/pages.py", "{tide.height_cm / 100:.2f} m", "{format_height(tide.height_cm, unit)}"),
        *_new("tests/test_feet.py"),
        finish(2, "let visitors choose feet"),
        result(status="done", summary="The home page warns of floods and shows heights in either unit."),
    ]
