"""The user's own commands, for when a run ends or needs them."""

import subprocess

from seawall.engine.site import Office
from seawall.workspace import process

_SECONDS = 60


def notify(office: Office, event: str, message: str) -> str:
    """Run `notify.on_<event>`, and return what went wrong, if anything. Text reaches it only as variables."""
    if not (command := office.settings[f"notify.on_{event}"]):
        return ""
    told = {"SEAWALL_EVENT": event, "SEAWALL_PHASE": office.run.number, "SEAWALL_MESSAGE": message[:8000]}
    told["SEAWALL_QUESTION"] = message.partition(":")[0] if event == "question" else ""
    environment = process.clean_environment() | {name: text.replace("\0", "") for name, text in told.items()}
    environment.pop(process.RUN_TAG, None)  # it is the user's, not an agent's, and may start Seawall
    try:
        done = process.run(["sh", "-c", command], office.project.root, environment, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        return f"notify.on_{event} did not end in {_SECONDS} s."
    return (
        f"notify.on_{event} failed: {done.stderr.decode(errors='replace')[:300]}" if done.returncode else ""
    )
