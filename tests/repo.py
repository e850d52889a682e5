"""A real git repository to test in."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Repo:
    path: Path

    @classmethod
    def create(cls, path):
        path.mkdir(parents=True)
        repo = cls(path.resolve())
        repo.git("init", "-q")
        repo.commit({"README.md": "A project.\n"})
        return repo

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write {path: text, bytes or a JSON value}."""
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            file.write_bytes(text.encode() if isinstance(text, str) else text)

    def read(self, name):
        return (self.path / name).read_text()

    def commit(self, files, message="Add files"):
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "-qm", message)
        return self.git("rev-parse", "HEAD")

    def seawall(self, *args, env=None, cwd=".", input=""):
        return subprocess.run(
            [sys.executable, "-m", "seawall", *args],
            cwd=self.path / cwd,
            env=os.environ | (env or {}),
            input=input,
            capture_output=True,
            text=True,
        )
