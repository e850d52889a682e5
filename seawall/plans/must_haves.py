"""Reads `must_haves`, whether its entries are mappings or plain sentences."""

import re
from typing import Any

from seawall.plans.entries import paths_in
from seawall.plans.model import Artifact, Link, MustHaves
from seawall.plans.safe_yaml import as_list, as_text, as_words


def read_must_haves(value: Any) -> MustHaves:
    if not isinstance(value, dict):
        return MustHaves(tuple(map(_sentence, as_list(value))))
    truths = [_sentence(item) for item in as_list(value.get("truths"))]
    artifacts, links = [], []
    for item in as_list(value.get("artifacts")):
        if artifact := _artifact(item):
            artifacts.append(artifact)
        else:
            truths.append(as_text(item))
    for item in as_list(value.get("key_links") or value.get("key-links")):
        if isinstance(item, dict) and "from" in item:
            links.append(Link(*(as_text(item.get(name)) for name in ("from", "to", "via", "pattern"))))
        else:
            truths.append(as_text(item))
    prohibitions = tuple(map(_sentence, as_list(value.get("prohibitions"))))
    return MustHaves(tuple(truths), tuple(artifacts), tuple(links), prohibitions)


def _sentence(item: Any) -> str:
    if isinstance(item, dict):
        item = next((item[name] for name in ("statement", "truth", "text") if name in item), item)
    return as_text(item)


def _artifact(item: Any) -> Artifact | None:
    """None unless the entry surely names one file, as a missing artifact sends the work back."""
    fields = item if isinstance(item, dict) else {"path": item}
    written = as_text(fields.get("path"))
    paths = paths_in(written)
    if len(paths) != 1 or re.search(r"(?i)\b(?:deleted|removed|optional)\b", written.replace(paths[0], "")):
        return None
    if not isinstance(item, dict) and (re.search(r"\s", written) or not re.search(r"[./]", written)):
        return None
    least = re.match(r"\d{1,9}", as_text(fields.get("min_lines")))
    return Artifact(
        paths[0],
        as_text(fields.get("provides")),
        as_text(fields.get("contains")),
        as_words(fields.get("exports")),
        int(least[0]) if least else 0,
    )
