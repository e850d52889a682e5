"""The files that package managers keep."""

NODE_MANAGERS = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
# Removed again where set-up made one, and so spelt as on disk. `guard.kinds` recognises any lockfile.
LOCKFILES = (
    *(name for name in NODE_MANAGERS if name != "pnpm-workspace.yaml"),
    *("uv.lock", "poetry.lock", "Pipfile.lock", "pdm.lock", "go.sum", "Cargo.lock", "Gemfile.lock"),
    *("composer.lock", "mix.lock"),
)
