"""Walls as a `sandbox-exec` profile (macOS). Only the profile's text is tested: it has not been run on a Mac.

There are no mounts here, so /tmp can't be private and a file with credentials can only be hidden whole.
"""

from pathlib import Path

from seawall.workspace.walls import Walls

# The last rule that matches decides.
_START = r"""(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|stdout|stderr|ttys[0-9]+|fd/[0-9]+)$"))
(allow file-write* (subpath "/private/tmp") (regex #"^/private/var/folders/[^/]+/[^/]+/[CT]/"))
(deny signal)
(allow signal (target same-sandbox))
(deny appleevent-send)
(deny lsopen)
(deny job-creation)
(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))
(deny network-outbound (remote unix-socket))
(allow network-outbound
  (remote unix-socket (path-regex #"^/private/tmp/(\.s\.PGSQL\.[0-9]+|mysql\.sock)$")))"""
_ONLINE = '(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))'
_OFFLINE = '(deny network-outbound (remote ip "*:*"))\n(allow network-outbound (remote ip "localhost:*"))'

# Metadata stays readable, as programs look at every folder on the way to their own. A rule on one operation
# outranks a wildcard, so `file-read-data` is named wherever it is allowed again.
_HIDDEN = "(deny file-read-data file-write* {0})\n(deny network-outbound (remote unix-socket {0}))"
_READ_ONLY = "(allow file-read-data {0})\n(deny file-write* {0})"
_WRITABLE = "(allow file-read-data file-write* {0})\n(allow network-outbound (remote unix-socket {0}))"
_SOCKET = "(allow network-outbound (remote unix-socket {0}))"


def arguments(walls: Walls) -> list[str]:
    rules: dict[Path, str] = {
        **dict.fromkeys((path for path in walls.needed if _is_temporary(path, walls)), _READ_ONLY),
        **dict.fromkeys((*walls.hidden, *walls.censored), _HIDDEN),
        **dict.fromkeys(walls.writable, _WRITABLE),
        **dict.fromkeys(walls.read_only, _READ_ONLY),
        **({walls.docker: _SOCKET} if walls.docker else {}),
    }
    lines, words = [_START, _ONLINE if walls.network else _OFFLINE], []
    for number, path in enumerate(sorted(rules)):
        # Paths go in as parameters, so that no file name is ever read as part of the profile.
        words += ["-D", f"P{number}={path}"]
        lines.append(rules[path].format(f'(subpath (param "P{number}"))'))
    return [*words, "-p", "\n".join(lines)]


def _is_temporary(path: Path, walls: Walls) -> bool:
    """Whether it lies in the shared temporary folders, which are otherwise writable."""
    if any(path.is_relative_to(folder) for folder in walls.writable):
        return False
    return any(Path(folder) in path.parents for folder in ("/private/tmp", "/private/var/folders"))
