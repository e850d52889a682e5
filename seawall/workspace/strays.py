"""Ending what an earlier run left behind."""

import contextlib
import os
import time

import psutil

from seawall.workspace.process import RUN_TAG


def end_strays(tag: str, patience: float = 10) -> int:
    """End every other process that carries the tag, and return how many that was.

    Git gets `patience` seconds to finish, since ending it could leave a lock file or half a checkout.
    """
    spared = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    ended: set[psutil.Process] = set()
    began = time.monotonic()
    # Look again after each round: a process may have forked just before it was ended.
    while (found := _tagged(tag, spared)) and (waited := time.monotonic() - began) < patience + 3:
        for stray in found:
            with contextlib.suppress(psutil.Error):
                if waited > patience + 1 or not _serves_git(stray, found):
                    stray.kill()
                    ended.add(stray)
                elif waited > patience:
                    stray.terminate()  # git removes its lock files on this
                    ended.add(stray)
        time.sleep(0.02)
    return len(ended)


def _tagged(tag: str, spared: set[int]) -> set[psutil.Process]:
    found = set()
    for pid in set(psutil.pids()) - spared:
        with contextlib.suppress(psutil.Error, OSError):
            if (one := psutil.Process(pid)).environ().get(RUN_TAG) == tag:
                found.add(one)
    return found


def _serves_git(stray: psutil.Process, found: set[psutil.Process]) -> bool:
    """Whether it is git, or something that git waits for, such as a filter or a signing program."""
    return any(one in found and one.name() == "git" for one in (stray, *stray.parents()))
