"""What an agent has spent so far. The CLI tells only at the end: too late for a budget or a crash."""

import re
from typing import Any

from seawall.crew.assignment import Usage

# Dollars per million tokens of input, output and cache reads. The first match counts.
_PRICES = {
    r"haiku-5": (0.1, 0.5, 0.01),
    r"haiku": (1, 5, 0.1),
    r"sonnet-5-[5-9]": (2, 10, 0.1),
    r"sonnet-5": (2, 10, 0.2),
    r"sonnet": (3, 15, 0.3),
    r"opus-4-[5-8]|opus-5(?!-[5-9])": (5, 25, 0.5),
    r"opus-4": (15, 75, 1.5),
    r"(fable|mythos)-5-2": (8, 40, 0.2),
    r"(fable|mythos)-5-1": (10, 50, 0.25),
    r"fable|mythos": (10, 50, 1),
    r"": (4, 20, 0.2),  # today's Opus, which is also how the CLI prices a model that it does not know
}
# Past this many tokens of prompt, the whole of a request to this model costs that many times more.
_LONG_PROMPT = ("haiku-5", 100_000, 5)
_CACHE_WRITE, _CACHE_WRITE_FOR_AN_HOUR = 1.25, 2


def priced(model: str, figures: dict[str, Any]) -> Usage:
    """One request's usage, from the API's `usage` object."""
    given, out, read, written = (
        figures.get(f"{name}_tokens", 0)
        for name in ("input", "output", "cache_read_input", "cache_creation_input")
    )
    for_an_hour = figures.get("cache_creation", {}).get("ephemeral_1h_input_tokens", 0)
    per_in, per_out, per_read = next(price for name, price in _PRICES.items() if re.search(name, model))
    as_input = given + (written - for_an_hour) * _CACHE_WRITE + for_an_hour * _CACHE_WRITE_FOR_AN_HOUR
    usd = (as_input * per_in + out * per_out + read * per_read) / 1e6
    name, limit, factor = _LONG_PROMPT
    if name in model and given + read + written > limit:
        usd *= factor
    return Usage(given, out, read, written, usd, requests=1)


class Meter:
    def __init__(self) -> None:
        self._earlier = Usage()
        self._id = self._model = ""
        self._figures: dict[str, Any] = {}

    @property
    def usage(self) -> Usage:
        return self._earlier + priced(self._model, self._figures) if self._id else self._earlier

    def begin(self, message: dict[str, Any]) -> None:
        """Count a response. The CLI repeats a streamed one with each block, with the figures of its start."""
        if message["id"] != self._id:
            self._earlier = self.usage
            self._id, self._model, self._figures = message["id"], message["model"], {}
            self.update(message["usage"])

    def update(self, figures: dict[str, Any]) -> None:
        """Take the current response's later figures, which are totals."""
        self._figures |= {name: value for name, value in figures.items() if value}

    def settle(self, usd: float) -> None:
        """Add what only the CLI saw, such as the request that compacts a long conversation."""
        if (unseen := usd - self.usage.usd) > 1e-9:
            self._earlier += Usage(usd=unseen)
