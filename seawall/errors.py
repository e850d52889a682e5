"""Expected failures, and the exit codes."""

DONE = 0
UNFINISHED = 1
BAD_INPUT = 2
WAITING = 3
BUG = 70
INTERRUPTED = 130


class SeawallError(Exception):
    """A failure that the user can act on. The message says what happened, where, and what to do."""

    def __init__(self, message: str, exit_code: int = BAD_INPUT) -> None:
        super().__init__(message)
        self.exit_code = exit_code
