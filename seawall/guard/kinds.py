"""What kind of file a path is, by its name. String tests only: compiling a regex would slow every hook."""

from __future__ import annotations


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LOCKFILES = names("""package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb
    deno.lock uv.lock poetry.lock pdm.lock pipfile.lock pylock.toml cargo.lock go.sum go.work.sum gemfile.lock
    composer.lock mix.lock pubspec.lock package.resolved podfile.lock packages.lock.json gradle.lockfile
    flake.lock""")
MANIFESTS = names("""package.json pnpm-workspace.yaml deno.json pyproject.toml setup.py setup.cfg pipfile
    cargo.toml go.mod go.work gemfile composer.json mix.exs pubspec.yaml package.swift podfile pom.xml
    build.gradle build.gradle.kts""")
_INDEXES = names("""__init__.py __init__.pyi mod.rs lib.rs index.js index.jsx index.mjs index.cjs index.ts
    index.tsx index.d.ts""")
_TEST_FOLDERS = names("test tests __tests__ __mocks__ __snapshots__ spec e2e testdata")
_TEST_CLASSES = ("Test.java", "Tests.java", "Test.kt", "Tests.cs", "Tests.swift", "Test.php")

_SECRET_FILES = names("""id_rsa id_dsa id_ecdsa id_ed25519 .netrc .pgpass .pypirc .git-credentials .htpasswd
    .credentials.json credentials.json credentials.toml service-account.json .claude.json .dev.vars""")
_SECRET_ENDINGS = (".env", ".key", ".pem", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore", ".tfstate")
_SECRET_PLACES = (
    *("/.ssh/", "/.aws/", "/.gnupg/", "/.azure/", "/.config/gh/", "/.config/gcloud/"),
    *("/.kube/config/", "/.docker/config.json/"),
)
_EXAMPLES = names("example examples sample template tmpl tpl dist defaults schema ts pub public")
_CERTIFICATES = names("ca cacert cert chain fullchain")


def is_secret_path(path: str) -> bool:
    """Whether a file of this name holds credentials. An example, such as `.env.example`, does not."""
    path = f"/{path.casefold().rstrip('/')}"
    name = path.rpartition("/")[2]
    if name in _SECRET_FILES or any(place in f"{path}/" for place in _SECRET_PLACES):
        return True
    if not name.startswith(".env") and not name.endswith(_SECRET_ENDINGS):
        return False
    words = name.replace("-", ".").replace("_", ".").split(".")
    certificate = words[-1] == "pem" and "key" not in words and not _CERTIFICATES.isdisjoint(words)
    return not certificate and _EXAMPLES.isdisjoint(words)


def secret_globs() -> list[str]:
    """Globs for the files that a search of a whole folder must pass over."""
    return [".env*", *sorted(_SECRET_FILES), *(f"*{ending}" for ending in _SECRET_ENDINGS)]


def is_test_path(path: str) -> bool:
    *folders, name = path.casefold().split("/")
    stem = name.rpartition(".")[0]
    return (
        not _TEST_FOLDERS.isdisjoint(folders)
        or name in ("conftest.py", "tests.py", "tests.rs")
        or name.startswith("test_")
        or stem.endswith(("_test", "_spec", ".test", ".spec", ".cy"))
        or path.endswith(_TEST_CLASSES)
    )


def is_lockfile(path: str) -> bool:
    return _name(path) in _LOCKFILES


def is_manifest(path: str) -> bool:
    name = _name(path)
    return name in MANIFESTS or (name.startswith("requirements") and name.endswith((".txt", ".in")))


def is_plan_file(path: str) -> bool:
    name = _name(path)
    return name.endswith(".md") and (name.endswith("-plan.md") or name.startswith(("plan.", "plan-")))


def companion(path: str) -> str:
    """What makes this a file that honest work tends to touch undeclared, or nothing."""
    name = _name(path)
    if is_lockfile(name):
        return "lockfile"
    if is_manifest(name):
        return "package manifest"
    if name in _INDEXES:
        return "index file"
    if name.startswith(".") and name.endswith("ignore"):
        return "ignore file"
    return "test" if is_test_path(path) else ""


def _name(path: str) -> str:
    return path.rpartition("/")[2].casefold()
