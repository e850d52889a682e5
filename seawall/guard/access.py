"""Reading and writing by any spelling of a path: absolute, through `..` or through a link."""

from __future__ import annotations

import os

from seawall.guard.bounds import Ruling, granted, rule_on_change
from seawall.guard.kinds import is_secret_path, names
from seawall.guard.litter import is_litter
from seawall.guard.policy import USER, Policy, matches, within

LONGEST_PATH = 4096
# Outside its worktree an agent may read installed code, and the long tool results that the CLI sets aside.
_SYSTEM = ("/usr", "/lib", "/opt/homebrew", "/nix/store", "/Library/Developer", "/Library/Frameworks")
_LIBRARIES = names("site-packages dist-packages node_modules .rustup .m2 .pyenv .nvm tool-results")
_MODULE_CACHES = ("/.cargo/registry/", "/pkg/mod/")


def destinations(path: str, cwd: str) -> list[str]:
    """Where a tool's path may lead. The system follows a link before `..`; a tool may tidy the path first."""
    if not path.strip() or len(path) > LONGEST_PATH or "\0" in path:
        raise ValueError("the path is empty, too long or holds a null byte")
    typed = os.path.join(cwd, path)
    tidied = os.path.normpath(os.path.join(cwd, os.path.expanduser(path.strip())))
    return list(dict.fromkeys(map(os.path.realpath, dict.fromkeys((typed, tidied)))))


def rule_on_write(policy: Policy, real: str) -> Ruling:
    if (path := policy.inside(real)) is not None:
        ruling = rule_on_change(policy, path)
        if ruling.kind == "allowed" and is_litter(policy, path):
            # Such as a sample log in a declared folder. Without a grant it would be left out of the commit.
            return granted(path, "written by hand, in a declared folder")
        return ruling
    if within(real, policy.scratch) and policy.writes:
        return Ruling("allowed", "scratch folder")
    return outside(policy, real)


def outside(policy: Policy, real: str) -> Ruling:
    spare = f" Temporary files go in {policy.scratch}." if policy.scratch else ""
    return Ruling("outside", f"{real} is outside your working copy. Work under {policy.folder}.{spare}")


def rule_on_secret(policy: Policy, typed: str, real: str) -> Ruling | None:
    """A refusal if the file is a secret, under the name that was typed or its real one."""
    path = policy.inside(real)
    if path is not None:
        secret = is_secret_path(path) or is_secret_path(os.path.basename(typed))
        secret = secret and not matches(policy.approved, path) and not _is_virtualenv(real)
    elif within(real, policy.scratch):
        secret = False  # the agent made it
    else:
        environment = real.startswith("/proc/") and real.endswith("/environ")
        secret = environment or is_secret_path(real) or real.endswith("/.npmrc")
    return secret_refusal(typed) if secret else None


def secret_refusal(name: str) -> Ruling:
    advice = "For the names of settings, read an example file or the code that uses them."
    return Ruling("secret", f"{name} may hold secrets, so it can't be read. {advice}")


def rule_on_read(policy: Policy, typed: str, real: str) -> Ruling:
    if refusal := rule_on_secret(policy, typed, real):
        return refusal
    if (
        policy.role == USER
        or any(within(real, folder) for folder in (policy.root, policy.scratch, *policy.readable, *_SYSTEM))
        or not _LIBRARIES.isdisjoint(real.split("/"))
        or any(cache in real for cache in _MODULE_CACHES)
    ):
        return Ruling("allowed", "read")
    return outside(policy, real)


def _is_virtualenv(real: str) -> bool:
    """Some people call theirs `.env`."""
    return os.path.exists(os.path.join(real, "pyvenv.cfg"))
