"""Programs that an agent may not run, whatever files they touch."""

from __future__ import annotations

from seawall.guard.kinds import names
from seawall.guard.policy import USER, Policy
from seawall.guard.shell import git
from seawall.guard.shell.options import given, split
from seawall.guard.shell.words import UNKNOWN
from seawall.guard.shell.wrappers import program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from seawall.guard.shell.walk import Call

_PRIVILEGES = "raises privileges. Do without; if something must be installed on the machine, say so and stop."
_KILLS = "could end other people's processes. Start yours with `&`, keep `$!`, and `kill` that."
_REMOTE = "reaches another machine. Work with what is here, and leave that step to the user."
_PUBLISHES = "publishes or deploys. Build and test here, and leave that step to the user."
_MACHINE = "changes the machine itself. Leave that step to the user."
_AGENTS = "starts more agents, outside this run's limits. Do the work yourself."
_FORBIDDEN = {
    **dict.fromkeys(names("sudo sudoedit su doas pkexec runuser run0 nsenter chroot"), _PRIVILEGES),
    **dict.fromkeys(names("pkill killall killall5 skill kill-port fkill"), _KILLS),
    **dict.fromkeys(names("ssh scp sftp mosh sshpass autossh ssh-copy-id"), _REMOTE),
    **dict.fromkeys(names("shutdown reboot halt poweroff crontab systemd-run"), _MACHINE),
    **dict.fromkeys(names("claude claude-code seawall"), _AGENTS),
}
_PUBLISHING = {
    **dict.fromkeys(names("npm pnpm yarn bun lerna changeset"), ("publish", "unpublish", "deprecate")),
    **dict.fromkeys(names("cargo poetry uv hatch flit pdm maturin deno jsr vsce"), ("publish", "yank")),
    **dict.fromkeys(names("docker podman gem dotnet nuget"), ("push",)),
    **dict.fromkeys(names("vercel netlify fly flyctl wrangler firebase serverless cdk sam"), ("deploy",)),
    **dict.fromkeys(names("mvn mvnw gradle gradlew"), ("deploy", "publish")),
    **dict.fromkeys(names("terraform tofu"), ("apply", "destroy")),
    **dict.fromkeys(names("twine setup.py"), ("upload",)),
    "pulumi": ("up", "destroy"),
    "helm": ("install", "upgrade", "uninstall", "push"),
    "kubectl": ("apply", "create", "delete", "patch", "replace", "scale", "exec"),
}
_GH_LOOKING = names("list view status diff checks download watch")
# After one of these, as in `npm test publish` or `docker run x push`, a word names something else.
_TAKE_NAMES = names("test exec run add install i view info search")
_FINDERS = names("pgrep pidof lsof ps fuser")


def objection(policy: Policy, call: Call, earlier: set[str]) -> str:
    """Why this may not run, or nothing. `earlier` names the programs that the command has run so far."""
    if rule := _listed(policy.shell_deny, call):
        return f"`{rule}` is denied by this project's settings (shell.deny). Do without it."
    if _listed(policy.shell_allow, call) or (call.name == "seawall" and policy.role == USER):
        return ""
    if call.name == "git":
        return git.objection(call.args, advise=policy.role == "executor")
    why = _FORBIDDEN.get(call.name) or _by_arguments(call, earlier)
    return f"`{call.name}` {why}" if why else ""


def _by_arguments(call: Call, earlier: set[str]) -> str:
    if call.name == "kill":
        return f"with that target {_KILLS}" if _kills_blindly(call.args, earlier) else ""
    if call.name not in (*_PUBLISHING, "gh", "fuser", "rsync"):
        return ""
    options, operands = split(call.args, "-X --method -R --repo")
    if call.name == "fuser":
        return _KILLS if given(options, "-k --kill") else ""
    if call.name == "rsync":
        return _REMOTE if any(":" in operand.partition("/")[0] for operand in operands) else ""
    if given(options, "--dry-run --help"):
        return ""
    if call.name == "gh":
        return "" if _gh_only_looks(options, operands) else _PUBLISHES
    ships = given(options, "--push --prod") and call.name in ("docker", "vercel")
    builds = call.name.startswith(("mvn", "gradle"))  # each operand of theirs is a goal
    verbs = operands if builds else operands[: 3 if _TAKE_NAMES.isdisjoint(operands[:1]) else 1]
    return _PUBLISHES if ships or any(verb in _PUBLISHING[call.name] for verb in verbs) else ""


def _kills_blindly(args: list[str], earlier: set[str]) -> bool:
    if args[:1] in (["-0"], ["-l"]):
        return False
    targets = args[1:] if len(args) > 1 and args[0].startswith("-") else args
    found_by_name = any(UNKNOWN in target for target in targets) and not _FINDERS.isdisjoint(earlier)
    return found_by_name or "-1" in targets or "1" in targets


def _gh_only_looks(options: dict[str, str], operands: list[str]) -> bool:
    if operands[:1] == ["api"]:
        method = given(options, "-X --method") or [
            "POST" if given(options, "-f -F --field --input") else "GET"
        ]
        return method[0].upper() == "GET"
    return len(operands) < 2 or operands[0] == "search" or operands[1] in _GH_LOOKING


def _listed(rules: Sequence[str], call: Call) -> str:
    """The first of the user's rules that this call starts with, options aside."""
    for rule in rules:
        first, *rest = rule.split() or [UNKNOWN]
        if program(first) != call.name:
            continue
        forms = [call.args, git.subcommand(call.args) if call.name == "git" else split(call.args)[1]]
        if any(form[: len(rest)] == rest for form in forms):
            return rule
    return ""
