"""A scenario or a persona as the text of a file, and such a text as an edit."""

from collections.abc import Iterable

from assets.kinds.chat.documents import Composed
from assets.kinds.chat.layout import Row
from assets.kinds.chat.wording import CITATION, cited
from assets.models import Revision
from hub.accounts.actors import Actor
from hub.compat.injected import inert
from hub.compat.labels import labelled, labels_of
from hub.compat.shapes import holder, iso, state_of
from hub.compat.wire import Data
from reviews.actions.submitting import Outcome


def line_of(row: Row, text: str | None = None) -> str:
    return inert(cited(labelled(text or row.text, labels_of(row.atoms)), row.cites))


def on_show(rows: Iterable[Row]) -> list[str]:
    return [one for row in rows for one in row.cites]


def as_edit(text: str, document: Composed | None, others: Iterable[str] = ()) -> str:
    """What was served comes back without its labels. `others` are lines that are not its own.

    They are left out, as is any line that cites an atom which it does not have: a copy would
    outlive the atom's withdrawal.
    """
    rows = document.served if document else []
    sources = {line_of(row): cited(row.text, row.cites) for row in rows}
    own, foreign = set(document.atoms if document else ()), set(others) - {""}
    lines = []
    for line in map(str.rstrip, text.splitlines()):
        if line in sources:
            lines.append(sources[line])
        elif line not in foreign and own.issuperset(CITATION.findall(line)):
            lines.append(line)
    return "\n".join(lines)


def written(actor: Actor, outcome: Outcome) -> Data:
    """While an edit waits, `version` and `updated_at` are those of the text that is served."""
    published = Revision.objects.restrict(actor).filter(entry=outcome.entry)
    changed = published.latest("added_in").recorded_at
    version = {"version": published.count(), "updated_at": iso(changed)}
    return holder(actor) | version | state_of(outcome.proposal)
