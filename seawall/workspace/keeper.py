"""Runs a command, and ends all that it started when it exits, or when this process or its parent is ended.

This stands in for bubblewrap's process namespace. It is run as a script with `python -I -S`.
"""

import contextlib
import os
import signal
import sys


def main(argv: list[str]) -> int:
    parent = os.getppid()
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # PR_SET_CHILD_SUBREAPER: daemons stay our children
    endings = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}
    awaited = {*endings, signal.SIGCHLD, signal.SIGALRM}
    for number in awaited:
        signal.signal(number, lambda *_: None)  # macOS drops a signal that has no handler
    signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    child = os.posix_spawnp(
        argv[0], argv, os.environ, setpgroup=0, setsigmask=(), setsigdef=ignored_by_python
    )
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    try:
        while signal.sigwait(awaited) not in endings and os.getppid() == parent:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == child:
                    code = os.waitstatus_to_exitcode(ended[1])
                    return code if code >= 0 else 128 - code
        return 128 + signal.SIGKILL
    finally:
        _end_all(child)


def _end_all(group: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    with contextlib.suppress(OSError):  # until there is no child left to wait for
        while True:
            with open(f"/proc/self/task/{os.getpid()}/children") as children:
                for pid in children.read().split():
                    os.kill(int(pid), signal.SIGKILL)
            os.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
