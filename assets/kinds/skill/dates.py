"""A card's review date is kept on the entry of SKILL.md: it is the skill that is rechecked."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from assets.kinds.skill.cards import read_card
from assets.models import Asset, Entry, Revision


def review_day(moment: datetime | None) -> date | None:
    """The nearest midnight, as a date that was picked in the panel is midnight in some zone."""
    if moment is None:
        return None
    day, hour = (moment := moment.astimezone(UTC)).date(), moment.hour
    return day + timedelta(days=1) if hour >= 12 and day < date.max else day


def note_review_date(
    asset: Asset, changes: Iterable[tuple[Revision | None, Revision | None]]
) -> None:
    """For each published change, what it was before and what it is now."""
    for before, after in changes:
        if (either := after or before) is None or either.entry.kind != Entry.Kind.CARD:
            continue
        card = read_card(either.text)
        if after or card.review_by:  # a card that goes takes only a date of its own along
            day, due = (card.review_by, card.due) if after else (None, None)
            for entry in asset.entries.filter(kind=Entry.Kind.SKILL):
                if review_day(entry.review_by) != day:
                    entry.review_by = due
                    entry.save(update_fields=["review_by"])
