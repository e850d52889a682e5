"""Taking held work apart: the approved landings are made again on the user's HEAD, then the rest."""

import os
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from seawall.engine.branch import Landing, replay
from seawall.engine.site import Site
from seawall.engine.state import INCOMING

Parts = tuple[list[Landing], list[Landing]]


def separate(site: Site, head: str, approved: Sequence[Landing], kept: Sequence[Landing]) -> Parts | None:
    """None if they conflict. Nothing is moved."""
    parts = _replay_both(site, head, approved, kept)
    if parts or not site.project.git.contains(site.run.tip, head):
        return parts
    return _replay_both(site, head, _as_merged(site, head, approved), _as_merged(site, head, kept))


def _replay_both(site: Site, head: str, approved: Sequence[Landing], kept: Sequence[Landing]) -> Parts | None:
    if (first := replay(site, head, approved)) is None:
        return None
    rest = replay(site, first[-1]["after"] if first else head, kept)
    return None if rest is None else (first, rest)


def _as_merged(site: Site, head: str, part: Sequence[Landing]) -> list[Landing]:
    """The queue has merged the user's commits into the tip. So where they and only this part changed a file,
    the tip has the right text, and the part's landings are made to lead to that."""
    run, history = site.run, site.history
    held = [one for one in run.undelivered if one["plan"] != INCOMING]
    theirs = history.changed(run.undelivered[0]["before"], head).keys()
    merged = theirs - {path for one in held if one not in part for path in one["files"]}

    def restate(landing: Landing) -> Landing:
        paths = merged & landing["files"].keys()
        before = history.scratch(_tree_with(site, landing["before"], head, paths), [])
        tree = _tree_with(site, landing["after"], run.tip, paths)
        after = history.scratch(tree, [before], history.message(landing["after"]))
        return landing | {"before": before, "after": after}

    return [restate(one) for one in held if one in part]


def _tree_with(site: Site, commit: str, source: str, paths: Collection[str]) -> str:
    """The commit's tree, with these paths as `source` has them."""
    git = site.project.git
    removed = [f"0 {'0' * len(commit)}\t{path}" for path in paths]
    listed = git.paths("ls-tree", "-r", "--full-tree", source)
    entries = [*removed, *(entry for entry in listed if entry.partition("\t")[2] in paths)]
    with tempfile.TemporaryDirectory(prefix="seawall-") as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git("read-tree", commit, env=index)
        feed = b"".join(os.fsencode(entry) + b"\0" for entry in entries)
        git("update-index", "-z", "--index-info", feed=feed, env=index)
        return git("write-tree", env=index)
