"""The order in which work is built: what each role is told, and which ready plan goes first."""

import re
from collections.abc import Iterable
from pathlib import Path

from seawall.errors import SeawallError
from seawall.patterns.stack import project_kind

HEADING = "## Approach: "
APPROACHES = {
    "ground-up": "Foundations first: data and logic are solid before any interface is built on them.",
    "balanced": "Interface and logic together, one working slice at a time.",
    "ui-first": "Screens first, on stub data; then real calls; then the back end.",
}

_GROUND_UP = {
    "api": "models, then logic, then routes, then tests",
    "full-stack": "the schema, then the API, then the core interface, then features",
    "other": "the foundation, then the core, then integration, then the interface",
}
_ORDERS = {
    "balanced": "slices that interleave interface and logic, so that each feature works from end to end",
    "ui-first": "screens on stub data, then the wiring of real calls, then the back end",
}
_NO_STUBS = "Stub or hard-coded data in place of real behaviour is a fault, unless the plan asks for it."
_STUBS = "Stub data behind a screen is right, until a plan wires the real call."
_DUTIES = {
    "planner": "Order the plans that way, through `depends_on`.",
    "executor": "Where your plan leaves the order open, follow it.",
}
_STUB_DUTIES = {
    "planner": "Say in each plan which data is stubbed, and which later plan replaces it.",
    "executor": "Keep it in one clearly named place, shaped like the real data.",
    "validator": "Don't fail work for it, unless this plan is the one that should replace it.",
}

# The first that matches wins: app/api/users/route.ts is a route, and models/user.test.ts a test.
_LAYERS = {
    "test": r"tests?|specs?|e2e|conftest",
    "interface": r"[jt]sx$|vue$|svelte$|astro$|s?css$|html$",
    "model": r"models?|schemas?|migrations?|entity|entities|prisma|db|database|types|sql$",
    "client": r"hooks|stores?|client|queries",
    "route": r"api|routes?|routers?|controllers?|handlers?|endpoints?|urls|resolvers?|views(?=\.py$)",
    "screen": r"components?|pages|screens?|views?|ui|templates|cli",
    "foundation": r"config|settings|toml$|package(?=\.json$)|tsconfig|dockerfile|requirements",
}
_RANKS = {
    "ground-up": ("foundation", "model", "logic", "route", "client", "screen", "interface", "test"),
    "ui-first": ("foundation", "interface", "screen", "client", "route", "logic", "model", "test"),
}


def parse_approach(name: str) -> str:
    """The approach that a person means, in any letter case, with a space or an underscore for the hyphen."""
    approach = re.sub(r"[\s_-]+", "-", name.strip().lower())
    if approach not in APPROACHES:
        raise SeawallError(f"There is no approach called {name!r}. Choose ground-up, balanced or ui-first.")
    return approach


def build_order(approach: str, root: Path) -> str:
    if approach != "ground-up":
        return _ORDERS[approach]
    return _GROUND_UP[project_kind(root)]


def approach_text(approach: str, root: Path, role: str) -> str:
    """What the role needs to know. The merger only joins finished work, so it is told nothing."""
    if role == "merger":
        return ""
    stubs = (_STUBS, _STUB_DUTIES.get(role)) if approach == "ui-first" else (_NO_STUBS,)
    sentences = (f"The order of work: {build_order(approach, root)}.", _DUTIES.get(role), *stubs)
    return f"{HEADING}{approach}\n" + " ".join(filter(None, sentences))


def approach_rank(approach: str, files: Iterable[str]) -> int:
    """Lower goes first. Balanced prefers no layer, and so keeps the plans' own order."""
    if approach not in _RANKS:
        return 0
    layers = [_layer(path) for path in files]
    # Nearly every plan has tests and manifests beside its real work, so they count only when alone.
    telling = [layer for layer in layers if layer not in ("test", "foundation")] or layers or ["logic"]
    return round(100 * sum(map(_RANKS[approach].index, telling)) / len(telling))


def _layer(path: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", path).lower()
    found = (name for name, marks in _LAYERS.items() if re.search(rf"(?<![a-z])(?:{marks})(?![a-z])", words))
    return next(found, "logic")
