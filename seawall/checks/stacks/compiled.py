"""Go and Rust projects. Nothing in their manifests tells a server from a tool, so no start is guessed."""

from collections.abc import Iterator
from pathlib import Path

from seawall.checks.stacks.common import Step, has, text_of


def find_go(folder: Path) -> Iterator[Step]:
    if not has(folder, "go.mod"):
        return
    yield Step("build", "go build -o /dev/null ./...")
    yield Step("lint", "go vet ./...")
    if any(folder.glob(".golangci.*")):
        yield Step("lint", "golangci-lint run", guessed=True)
    yield Step("test", "go test -v ./...")  # only -v tells passed from skipped


def find_rust(folder: Path) -> Iterator[Step]:
    manifest = text_of(folder, "Cargo.toml")
    if not manifest:
        return
    members = " --workspace" if "[workspace]" in manifest and "default-members" not in manifest else ""
    yield Step("build", f"cargo build{members}")
    if "lints.clippy" in manifest or has(folder, "clippy.toml", ".clippy.toml"):
        yield Step("lint", f"cargo clippy{members}", guessed=True)
    yield Step("test", f"cargo test{members} --no-fail-fast")
