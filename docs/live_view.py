"""Make live-view.svg again, from a real `seawall demo` in tmux: python docs/live_view.py"""

import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.terminal_theme import TerminalTheme
from rich.text import Text

WIDTH, HEIGHT = 100, 30
MOMENT = ("1/3 landed", "recovering", "repair 1, executor · Edit")
PAINTS = ("161e28", "ff8585", "5ccf8a", "e9b949", "6aaeff", "c09bff", "4fcfd0", "e4eaf1")  # black to white
# Rich's own frame would fetch a font.
FRAME = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" role="img">
<title>Seawall's live view: one plan has landed, one is being repaired, and one waits for both</title>
<style>
text {{ font: {char_height}px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{matrix}</g>
</svg>
"""


def capture() -> Text:
    """The live view alone, as it last stood while the repair was being written."""
    with tempfile.TemporaryDirectory() as folder:
        tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/socket"]
        demo = ["env", "-u", "NO_COLOR", sys.executable, "-m", "seawall", "demo", "--clean"]
        subprocess.run([*tmux, "new-session", "-d", "-x", str(WIDTH), "-y", str(HEIGHT), *demo], check=True)
        found = None
        while shown := subprocess.run([*tmux, "capture-pane", "-pe"], capture_output=True).stdout:
            screen = Text.from_ansi(shown.decode().rstrip())
            if all(words in screen.plain for words in MOMENT) and "Ctrl-C" in screen.plain:
                found = screen[screen.plain.rindex("Phase 01") :]
            time.sleep(0.05)
    return found or sys.exit("The demo did not show the moment to picture. Try again.")


def main() -> None:
    colours = [tuple(bytes.fromhex(paint)) for paint in PAINTS]
    console = Console(width=WIDTH, record=True, file=io.StringIO())
    console.print(Padding(capture(), (1, 1, 0, 1)))
    theme = TerminalTheme(colours[0], colours[-1], colours)
    picture = console.export_svg(title="seawall demo", theme=theme, code_format=FRAME, unique_id="view")
    Path(__file__).with_name("live-view.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
