"""The status line: the live run's progress, or nothing. The argument is Seawall's state folder."""

import json
import os
import sys

if __name__ == "__main__":
    try:
        with open(os.path.join(sys.argv[1], "live.json"), "rb") as file:
            live = json.load(file)
        os.kill(live["pid"], 0)
        sys.stdout.buffer.write("".join(filter(str.isprintable, live["line"])).encode() + b"\n")
    except (OSError, ValueError):
        pass  # the run is over
