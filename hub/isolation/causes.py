class Unreadable(Exception):
    """A reader's own cause, or: busy, time, memory, nesting, damaged, stopped."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause
