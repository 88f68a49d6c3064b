import time

from django.conf import settings
from django.utils.translation import gettext as _

from hub.sources.git import failures
from hub.sources.git.failures import FetchFailed

MAX_LISTING = 64 * 2**20  # all that a server sends besides the pack. It is held in memory.


class Budget:
    """The time and the bytes that one fetch may take."""

    def __init__(self) -> None:
        self._deadline = time.monotonic() + settings.HUB_GIT_TIMEOUT
        self._received = self._packed = 0

    def left(self) -> float:
        """In seconds. Fails if there are none, or too much has come."""
        if self._received - self._packed > MAX_LISTING:
            reason = _("The list of branches and tags is larger than the limit of %(limit)s.")
            raise FetchFailed(reason % {"limit": failures.megabytes(MAX_LISTING)})
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise failures.too_slow()
        return float(seconds)

    def received(self, size: int) -> None:
        self._received += size
        self.left()

    def packed(self, size: int) -> None:
        self._packed += size
        if self._packed > settings.HUB_MAX_UPLOAD:
            raise failures.too_large()
