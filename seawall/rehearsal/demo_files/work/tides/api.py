import json

from tides.floods import floods


def flood_list(query):
    return json.dumps(floods())
