"""Finding the configuration that a tool would use for a file."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from seawall.data import dig
from seawall.patterns.literals import load


def _scripts(stem: str) -> str:
    return " ".join(f"{stem}.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts", "cts"))


# In each tool's own order of preference. `file:key` is a section of a file that others share.
_PLACES = {
    "ruff": ".ruff.toml ruff.toml pyproject.toml:tool.ruff",
    "black": "pyproject.toml:tool.black",
    "yapf": ".style.yapf pyproject.toml:tool.yapf pyproject.toml:tool.autopep8",
    "prettier": "package.json:prettier .prettierrc .prettierrc.json .prettierrc.yaml .prettierrc.yml "
    f".prettierrc.json5 {_scripts('.prettierrc')} {_scripts('prettier.config')} .prettierrc.toml",
    "prettier-dependency": "package.json:devDependencies.prettier",
    "prettier-ignore": ".prettierignore",
    "biome": "biome.json biome.jsonc",
    "eslint": f"{_scripts('eslint.config')} .eslintrc.js .eslintrc.cjs .eslintrc.yaml .eslintrc.yml "
    ".eslintrc.json .eslintrc package.json:eslintConfig",
    "rustfmt": ".rustfmt.toml rustfmt.toml",
    "cargo": "Cargo.toml:package",
    "cargo-workspace": "Cargo.toml:workspace.package",
    "gofmt": "go.mod",
    "npm": "package.json",
    "pre-commit": ".pre-commit-config.yaml",
}
_UNREAD = ("go.mod", ".prettierignore", ".style.yapf")


@dataclass(frozen=True)
class Config:
    path: Path
    data: Any

    def get(self, keys: str) -> Any:
        return dig(self.data, keys)

    @property
    def whole(self) -> bool:
        """Whether all of it could be read. Only then do the tool's defaults stand for what it leaves out."""
        return isinstance(self.data, dict) and not {"extend", "extends"} & set(self.data)

    def covers(self, globs: Any, file: Path) -> bool:
        """Whether any of the globs, which start from this file's folder, names the file or a folder above."""
        matches = _matcher(tuple(one for one in as_list(globs) if isinstance(one, str)))
        parts = file.parts[len(self.path.parts) - 1 :]
        return any(matches("/".join(parts[: end + 1])) for end in range(len(parts)))


@lru_cache(maxsize=256)
def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.DOTGLOB | glob.MATCHBASE | glob.NEGATE
    return glob.compile([one.removeprefix("./").strip("/") for one in globs], flags=flags).match


@dataclass
class Configs:
    """Looks no higher than `top`, and reads each folder and file once."""

    top: Path
    _names: dict[Path, set[str]] = field(default_factory=dict)
    _data: dict[Path, Any] = field(default_factory=dict)
    _nearest: dict[tuple[str, Path], Config | None] = field(default_factory=dict)

    def nearest(self, tool: str, folder: Path) -> Config | None:
        if (tool, folder) not in self._nearest:
            found = next(self._within(tool, folder), None)
            if not found and folder not in (self.top, folder.parent):
                found = self.nearest(tool, folder.parent)
            self._nearest[tool, folder] = found
        return self._nearest[tool, folder]

    def _within(self, tool: str, folder: Path) -> Iterator[Config]:
        if folder not in self._names:
            self._names[folder] = set(os.listdir(folder)) if folder.is_dir() else set()
        for place in _PLACES[tool].split():
            name, _, section = place.partition(":")
            if name in self._names[folder] and (path := folder / name).is_file():
                if path not in self._data:
                    self._data[path] = None if name in _UNREAD else load(path)
                data = dig(self._data[path], section) if section else self._data[path]
                if data is not None or not section:
                    yield Config(path, data)


def as_list(value: Any) -> list[Any]:
    """One value or nested lists of them, as a flat list."""
    if isinstance(value, list):
        return [item for inner in value for item in as_list(inner)]
    return [] if value is None else [value]
