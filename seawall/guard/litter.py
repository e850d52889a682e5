"""Caches, dependency folders and build output: what tools leave behind, and nobody means to commit."""

from __future__ import annotations

import os

from seawall.guard.kinds import MANIFESTS, names
from seawall.guard.policy import Policy, matches

_FOLDERS = names("""__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv .eggs
    .ipynb_checkpoints .import_linter_cache htmlcov node_modules .pnpm-store .next .nuxt .svelte-kit .astro
    .turbo .vite .cache .parcel-cache .nyc_output playwright-report .gradle .dart_tool .build .terraform""")
# These are also good names for source folders, so they count only at the top of a package.
_OUTPUT = names("dist build _build out target obj coverage test-results tmp venv")
_FILES = names(".DS_Store .coverage .eslintcache coverage.xml lcov.info junit.xml")
_ENDINGS = (".pyc", ".pyo", ".tsbuildinfo", ".log", ".tmp", ".out", ".pid", ".o", ".class", ".orig", ".bak")


def is_litter(policy: Policy, path: str) -> bool:
    if path in policy.grants:
        return False
    part = _littering_part(policy, path)
    # A plan that declares `src/` does not mean `src/__pycache__/`. One that declares `dist/app.js` means it.
    named = (entry == path or part in entry.replace("*", "/").split("/") for entry in policy.files)
    return bool(part) and not (any(named) and matches(policy.scope, path))


def _littering_part(policy: Policy, path: str) -> str:
    parts = path.rstrip("/").split("/")
    for depth, part in enumerate(parts):
        if part in _FOLDERS or part in _FILES or part.endswith(".egg-info") or part.startswith(".coverage."):
            return part
        if part in _OUTPUT and _is_package(policy, os.path.join(policy.root, *parts[:depth])):
            return part
    return next((ending for ending in _ENDINGS if path.endswith(ending)), "")


def _is_package(policy: Policy, folder: str) -> bool:
    if folder in (policy.root, policy.folder):
        return True
    return os.path.isdir(folder) and any(name.casefold() in MANIFESTS for name in os.listdir(folder))
