from tides.table import TIDES

WALL_METRES = {"Gullhaven": 5.0, "Marram Bay": 4.5}


def floods():
    """The harbour and time of each tide that tops the sea wall."""
    return [
        {"harbour": harbour, "time": tide.time}
        for harbour, tides in TIDES.items()
        for tide in tides
        if tide.height > WALL_METRES[harbour]
    ]
