from tides.app import app


def get(url):
    """The status and body that the app answers with."""
    path, _, query = url.partition("?")
    statuses = []
    body = app({"PATH_INFO": path, "QUERY_STRING": query}, lambda status, _: statuses.append(status))
    return int(statuses[0][:3]), b"".join(body).decode()
