"""The log that a bug leaves behind."""

import traceback
from pathlib import Path

from platformdirs import user_log_path

from seawall import __version__
from seawall.files import write_text
from seawall.guard.secrets import redact


def log_crash(error: BaseException) -> Path:
    path = user_log_path("seawall") / "crash.log"
    write_text(path, redact(f"seawall {__version__}\n{''.join(traceback.format_exception(error))}"))
    return path
