from typing import NamedTuple


class Tide(NamedTuple):
    time: str
    height: float


TIDES = {
    "Gullhaven": [Tide("05:12", 4.1), Tide("11:30", 0.9), Tide("17:41", 5.3)],
    "Marram Bay": [Tide("06:02", 3.2), Tide("12:15", 0.6), Tide("18:26", 3.4)],
}
