"""Asks whether a web server answers. Also run as a script, inside a sandbox that has its own network."""

import sys


def knock(url: str) -> bool:
    """Whether the reply is anything but a server error. No proxy is used, and no redirect followed."""
    import http.client
    import ssl
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(url)
        if parts.scheme == "https":  # a development server signs its own certificate
            server: http.client.HTTPConnection = http.client.HTTPSConnection(
                parts.netloc, timeout=5, context=ssl._create_unverified_context()
            )
        else:
            server = http.client.HTTPConnection(parts.netloc, timeout=5)
        try:
            server.request("GET", parts._replace(scheme="", netloc="", fragment="").geturl() or "/")
            return server.getresponse().status < 500
        finally:
            server.close()
    except (OSError, ValueError, http.client.HTTPException):
        return False


if __name__ == "__main__":
    for line in sys.stdin:
        print(int(knock(line.strip())), end="", flush=True)
