"""What has become of a symbol that an earlier version had."""

from assets.kinds.code.finding import find_symbols
from assets.kinds.code.graphs import View
from assets.kinds.code.losses import Contents, Losses
from assets.kinds.code.mentions import mentions
from assets.models import Symbol


def renamed_to(view: View, text: str) -> list[Symbol]:
    """A guess, as `Loss.moved_to` is. It tells nothing of a version from before sharing."""
    named = mentions(f"`{text.strip().strip('`')}`")
    if not named or not named[-1].names:
        return []
    asset, mention = view.asset, named[-1].in_packages(view.packages)
    removed = "file__revision__removed_in"
    span = asset.first_version_for(view.actor) + 1, view.version
    earlier = Symbol.objects.filter(asset=asset, name=mention.last, **{f"{removed}__range": span})
    rows = earlier.order_by(f"-{removed}").values_list(removed, "file__path", "qualified")
    last = next((number for number, *place in rows[:500] if mention.is_symbol(*place)), None)
    if last is None:
        return []
    loss = Losses(Contents(asset, last - 1), Contents(asset, last)).of_mention(mention)
    return find_symbols(view, loss.moved_to) if loss and loss.moved_to else []
