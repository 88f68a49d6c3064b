from django.utils.translation import gettext as _

from hub.compat.wire import Data
from reviews.models import Proposal


def state_of(proposal: Proposal | None) -> Data:
    """The format has no word for a write that waits, so the answer gains these."""
    if proposal is None:
        return {"state": "live"}
    notice = _("Nothing has changed yet: this waits for a person's review, as proposal %s.")
    return {"state": "pending", "proposal": proposal.pk, "notice": notice % proposal.pk}
