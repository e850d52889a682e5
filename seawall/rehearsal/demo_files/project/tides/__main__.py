import os
from wsgiref.simple_server import make_server

from tides.app import app

with make_server("127.0.0.1", int(os.environ.get("PORT", "8000")), app) as server:
    print(f"Listening on http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
