from django.conf import settings
from django.utils.translation import gettext as _

from hub.errors import Invalid


class FetchFailed(Invalid):
    """Its text holds nothing that the server said, as that could quote the token."""


class KeyRefused(FetchFailed):
    """The host does not know the deploy key."""


def megabytes(size: int) -> str:
    return f"{size / 2**20:,.6g} MB"


def too_slow() -> FetchFailed:
    reason = _("The fetch took longer than the limit of %(limit)g seconds (HUB_GIT_TIMEOUT).")
    return FetchFailed(reason % {"limit": settings.HUB_GIT_TIMEOUT})


def too_large() -> FetchFailed:
    reason = _("The repository is larger than the limit of %(limit)s (HUB_MAX_UPLOAD_MB).")
    return FetchFailed(reason % {"limit": megabytes(settings.HUB_MAX_UPLOAD)})


def unpacks_too_large() -> FetchFailed:
    reason = _("The repository unpacks to more than the limit of %(limit)s (HUB_MAX_UNPACKED_MB).")
    return FetchFailed(reason % {"limit": megabytes(settings.HUB_MAX_UNPACKED)})


def too_many() -> FetchFailed:
    reason = _("The repository has more files than the limit of %(limit)s (HUB_MAX_FILES).")
    return FetchFailed(reason % {"limit": f"{settings.HUB_MAX_FILES:,}"})


def not_git() -> FetchFailed:
    return FetchFailed(
        _("This address does not answer like a git server. Use the repository's clone URL.")
    )


def damaged() -> FetchFailed:
    return FetchFailed(_("The server's answer broke off, or is not valid git data."))
