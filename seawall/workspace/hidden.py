"""Where credentials are kept on disk, and which sockets lead out of a sandbox."""

import contextlib
import hashlib
import os
import pwd
import re
from collections.abc import Iterable
from pathlib import Path

from seawall.files import write_text
from seawall.guard.kinds import is_secret_path
from seawall.guard.secrets import credentials_in
from seawall.workspace.project import Project

_IN_HOME = """
    .ssh .gnupg .aws .azure .kube .oci .netrc .git-credentials .git-credential-cache .pypirc .pgpass .my.cnf
    .vault-token .s3cfg .boto .env .envrc .anthropic .codex .gemini .password-store .1password .mozilla .fly
    .docker/config.json .cargo/credentials .cargo/credentials.toml .gem/credentials .gradle/gradle.properties
    .m2/settings-security.xml .terraformrc .terraform.d/credentials.tfrc.json .composer/auth.json .netlify
    .pulumi/credentials.json .cache/huggingface/token .huggingface .kaggle .databrickscfg .sentryclirc
    .local/share/keyrings .local/share/uv/credentials .local/share/com.vercel.cli
    .bash_history .zsh_history .python_history .psql_history .node_repl_history
    .local/share/fish/fish_history Library/Keychains Library/Cookies
""".split()  # noqa: SIM905
_IN_CONFIG = """
    gh hub glab-cli gcloud claude anthropic git/credentials op doctl rclone sops configstore github-copilot
    pypoetry/auth.toml composer/auth.json containers/auth.json netlify stripe .wrangler google-chrome chromium
""".split()  # noqa: SIM905
_NAMED_BY = """
    CLAUDE_CONFIG_DIR GH_CONFIG_DIR GNUPGHOME KUBECONFIG NETRC CLOUDSDK_CONFIG AZURE_CONFIG_DIR PGPASSFILE
    AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AWS_WEB_IDENTITY_TOKEN_FILE GOOGLE_APPLICATION_CREDENTIALS
    SSH_AUTH_SOCK XAUTHORITY
""".split()  # noqa: SIM905
_ENGINES = """
    /var/run/docker.sock {run}/docker.sock {run}/podman/podman.sock /run/podman/podman.sock
    ~/.docker/run/docker.sock ~/.docker/desktop/docker.sock ~/.colima/default/docker.sock
    ~/.orbstack/run/docker.sock ~/.rd/docker.sock /var/snap/lxd/common/lxd/unix.socket
    /var/lib/incus/unix.socket
""".split()  # noqa: SIM905

# Tools need the rest of these files (a registry's address, a user's name), so only the credentials go.
_MIXED_IN_HOME = (
    ".npmrc .yarnrc .yarnrc.yml .gitconfig .pip/pip.conf .m2/settings.xml .bashrc .zshrc .profile"
)
_MIXED_IN_CONFIG = "git/config pip/pip.conf uv/uv.toml pnpm/rc"
_CREDENTIAL = re.compile(
    r"^[^=\n]{0,200}(?:_auth|authident|token|password|secret|_key|extraheader)\w{0,40}[\"' ]*[=:\"].*"
    r"|(?<=://)[^/@\s]{1,500}(?<!://git)@|(?<=<password>)[^<]+",
    re.IGNORECASE | re.MULTILINE,
)


def secret_paths(files: Iterable[Path]) -> list[Path]:
    """These files, and the usual places."""
    homes = {Path.home()}
    with contextlib.suppress(KeyError):
        homes.add(Path(pwd.getpwuid(os.getuid()).pw_dir))  # ssh looks here, whatever HOME says
    configs = {_config_folder(), *(home / ".config" for home in homes)}
    named = (part for name in _NAMED_BY for part in os.environ.get(name, "").split(os.pathsep))
    paths = [
        *(home / name for home in homes for name in (*_IN_HOME, ".claude", ".claude.json")),
        *(path for home in homes for path in home.glob(".claude*")),
        *(folder / name for folder in configs for name in _IN_CONFIG),
        *(Path(part) for part in named if os.path.isabs(part)),
        *_engine_sockets(),
        *files,
    ]
    # A variable may be switched off with /dev/null, or name a folder as wide as the home itself.
    real = {Path(os.path.realpath(path)) for path in paths} - {Path(os.devnull)}
    return sorted(path for path in real if not Path.home().resolve().is_relative_to(path))


def docker_sockets() -> list[Path]:
    return [path for path in _engine_sockets() if path.name != "unix.socket"]


def censored_copies(project: Project) -> dict[Path, Path]:
    """Each configuration file that holds a credential, and a copy without it."""
    files = [
        *(Path.home() / name for name in _MIXED_IN_HOME.split()),
        *(_config_folder() / name for name in _MIXED_IN_CONFIG.split()),
        project.common_dir / "config",
    ]
    copies = {}
    for file in files:
        with contextlib.suppress(OSError):
            text, found = _CREDENTIAL.subn("", file.read_text(encoding="utf-8", errors="surrogateescape"))
            if found:
                copies[file.resolve()] = stand_in(project, text)
    return copies


def stand_in(project: Project, text: str) -> Path:
    """A file with this text, where no command can change it."""
    path = project.cache / "stand-ins" / hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_text(path, text)
    return path


def _config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _engine_sockets() -> list[Path]:
    run = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
    names = [
        os.environ.get("DOCKER_HOST", "").removeprefix("unix://"),
        *(one.format(run=run) for one in _ENGINES),
    ]
    found = []
    for name in names:
        with contextlib.suppress(OSError):
            if (path := Path(name).expanduser()).is_socket():
                found.append(path.resolve())
    return found


def in_checkout(project: Project) -> list[Path]:
    """Secret files that git does not track. Those that it tracks are in every worktree anyway."""
    untracked = project.git.paths("ls-files", "--others", "--directory")
    # The main checkout is another folder when the user works in a linked worktree.
    folders = [project.common_dir.parent, *(project.top / name for name in untracked if name.endswith("/"))]
    files = [project.top / name for name in untracked if is_secret_path(name)]
    files += [path for folder in folders for path in folder.glob(".env*") if is_secret_path(path.name)]
    files.append(project.root / ".claude" / "settings.local.json")  # its "env" often holds a key
    return [path for path in files if os.path.isfile(path)]


def env_credentials(project: Project, files: Iterable[Path]) -> dict[str, str]:
    """Value -> variable, from the env files among these. A value that git tracks anywhere is no secret."""
    found: dict[str, str] = {}
    for file in files:
        if "env" in file.name or file.name == ".dev.vars":
            with contextlib.suppress(OSError):
                found |= credentials_in(file.read_text(encoding="utf-8", errors="replace"))
    if not found:
        return {}
    tracked = project.git.run("grep", "-FIoh", "-f", "-", feed="\n".join(found).encode()).stdout
    return {value: name for value, name in found.items() if value.encode() not in tracked}
