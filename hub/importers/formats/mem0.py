"""mem0 dumps: the answer of `get_all`, pages of the hosted list, or a file for its own import."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from hub.importers.formats.faults import Fault
from hub.importers.formats.fields import Record, digest, identifier, string
from hub.importers.formats.recording import FIRST_YEAR, read_time
from hub.importers.formats.source import Source
from hub.importers.formats.transcript import Fact
from hub.text.boilerplate import strip_boilerplate
from hub.text.times import parse_written_time

_TEXT_KEYS = ("memory", "text", "content")
_FIELDS = {
    *_TEXT_KEYS,
    *("id", "hash", "metadata", "categories", "created_at", "updated_at", "expiration_date"),
    *("user_id", "agent_id", "app_id", "run_id", "actor_id", "score"),
}
# What `get_all` returns unless it is asked for more.
_DEFAULT_SIZE = 20


def is_own(record: Record) -> bool:
    """Many files have a text, a content or a memory size; only the other fields tell."""
    if record.keys() <= _FIELDS:
        return bool(_text(record))
    return isinstance(record.get("memory"), str) and any(
        key in record for key in ("user_id", "agent_id", "run_id", "hash")
    )


def read(source: Source) -> Iterator[Fact]:
    count = 0
    page = None
    for number, record, envelope in source:
        count, page = count + 1, envelope
        expiry = record.get("expiration_date")
        expires = parse_written_time(expiry)
        if not (text := _text(record)):
            source.faults.add(Fault.NO_MEMORY, number)
        elif expiry and not (expires and expires.year >= FIRST_YEAR):  # served for ever, or never
            source.faults.add(Fault.NO_EXPIRY, number)
        else:
            user, agent = identifier(record.get("user_id")), identifier(record.get("agent_id"))
            id = identifier(record.get("id"))
            if not id or id.isdigit():  # each file may number its facts from 1
                id = digest(user, agent, text)
            stamp = record.get("created_at") or record.get("updated_at")
            yield Fact(id, text, user, read_time(stamp, number, source.faults), expires)
    if warning := _partial(page or {}, count):
        source.faults.notes.append(warning)


def _text(record: Record) -> str:
    return strip_boilerplate(next(filter(None, map(string, map(record.get, _TEXT_KEYS))), ""))


def _partial(last_page: Record, count: int) -> str:
    total = last_page.get("count")
    if isinstance(total, int) and total > count:
        warning = _("The dump holds %(count)s of %(total)s memories. Import its other pages too.")
        return warning % {"count": f"{count:,}", "total": f"{total:,}"}
    if last_page.get("next"):
        return _("The dump names a next page. Import that too.")
    if total is None and count == _DEFAULT_SIZE:
        return _(
            "The dump holds exactly 20 memories, which is all that mem0 returns by default. "
            "If there are more, make it again with a higher top_k."
        )
    return ""
