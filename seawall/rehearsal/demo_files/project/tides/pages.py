from tides.table import TIDES


def home(query):
    page = "<h1>Today's tides</h1>"
    for harbour, tides in TIDES.items():
        rows = "".join(f"<li>{tide.time}: {tide.height:.2f} m</li>" for tide in tides)
        page += f"<h2>{harbour}</h2><ul>{rows}</ul>"
    return page
