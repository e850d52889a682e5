"""The user's own commands, for when a run ends or needs them."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from seawall.engine.site import Office
from seawall.guard.secrets import redact
from seawall.workspace import process

_SECONDS = 60


@contextmanager
def notifying_failure(office: Office) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        notify(office, "failure", redact(str(error)))
        raise


def notify(office: Office, event: str, message: str) -> str:
    """Run `notify.on_<event>`, and return what went wrong, if anything. Text reaches it only as variables."""
    if not (command := office.settings[f"notify.on_{event}"]):
        return ""
    told = {"SEAWALL_EVENT": event, "SEAWALL_PHASE": office.run.number, "SEAWALL_MESSAGE": message[:8000]}
    told["SEAWALL_QUESTION"] = message.partition(":")[0] if event == "question" else ""
    environment = process.clean_environment() | {name: text.replace("\0", "") for name, text in told.items()}
    environment.pop(process.RUN_TAG, None)  # it is the user's, not an agent's, and may start Seawall
    # Not a pipe, which anything that the command leaves running would hold open.
    with tempfile.TemporaryFile() as output:
        child = process.start(["sh", "-c", command], office.project.root, environment, stdout=output)
        try:
            if not child.wait(_SECONDS):
                return ""
        except subprocess.TimeoutExpired:
            process.kill_group(child.pid)
            child.wait()
            return f"notify.on_{event} did not end in {_SECONDS} s, and was stopped."
        output.seek(0)
        said = output.read(300).decode(errors="replace").strip()
    return f"notify.on_{event} failed with exit code {child.returncode}. {said}".strip()
