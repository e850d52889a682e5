from urllib.parse import parse_qsl

from tides.pages import home

ROUTES = {"/": ("text/html", home)}


def app(environ, start_response):
    if environ["PATH_INFO"] not in ROUTES:
        start_response("404 Not Found", [("Content-Type", "text/plain")])
        return [b"No such page."]
    kind, view = ROUTES[environ["PATH_INFO"]]
    body = view(dict(parse_qsl(environ.get("QUERY_STRING", ""))))
    start_response("200 OK", [("Content-Type", f"{kind}; charset=utf-8")])
    return [body.encode()]
