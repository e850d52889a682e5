"""What kind of project this is, going by what its manifests depend on."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.patterns.languages import is_foreign

# Those of the languages whose frameworks are named below.
_MANIFESTS = (
    "package.json pyproject.toml requirements.txt Pipfile setup.py go.mod Cargo.toml Gemfile composer.json "
    "pom.xml build.gradle build.gradle.kts mix.exs"
)
_SERVERS = (
    "express fastify koa hono elysia @hapi/hapi @nestjs/core @trpc/server @apollo/server fastapi flask "
    "django djangorestframework starlette litestar sanic gin-gonic/gin labstack/echo go-chi/chi "
    "gofiber/fiber gorilla/mux axum actix-web rocket sinatra spring-boot-starter-web"
)
_INTERFACES = "react preact vue svelte solid-js @angular/core astro lit htmx.org react-native yew leptos"
_BOTH = "next nuxt @sveltejs/kit @remix-run/node rails laravel/framework phoenix"
_DATABASES = "@prisma/client drizzle-orm mongoose typeorm @supabase/supabase-js firebase"
_NOT_THE_PRODUCT = ("docs", "examples", "tests", "test", "benchmarks", "website")


def project_kind(root: Path) -> str:
    """One of "api", "full-stack" and "other"."""
    text = "\n".join(_manifests(root, depth=2)).lower()

    def needs(names: str) -> bool:
        # As a dependency is written: first on its line, or opening a quoted string, or a Go module's path.
        choices = "|".join(map(re.escape, names.split()))
        return bool(re.search(rf"(?m)(?:^|[\"'>:]|\.com/)(?:{choices})(?=$|[\"'\[<>=~/]| +[=<>~v])", text))

    if needs(_BOTH) or (needs(_INTERFACES) and needs(f"{_SERVERS} {_DATABASES}")):
        return "full-stack"
    return "api" if needs(_SERVERS) else "other"


def _manifests(folder: Path, depth: int) -> Iterator[str]:
    """Two levels reach frontend/ and apps/web/, and need no list of the whole project."""
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        if entry.name in _MANIFESTS.split() and entry.is_file():
            try:
                text = read_text(Path(entry.path))
            except SeawallError:
                continue
            # Keywords and the project's own name are not dependencies.
            yield re.sub(r'"?(?:keywords"?\s*[:=]\s*\[[^\]]*\]|\bname"?\s*[:=]\s*"[^"]*")', "", text)
        elif depth and entry.is_dir(follow_symlinks=False) and _may_hold_a_package(entry.name):
            yield from _manifests(Path(entry.path), depth - 1)


def _may_hold_a_package(name: str) -> bool:
    return name not in _NOT_THE_PRODUCT and not is_foreign(f"{name}/")
