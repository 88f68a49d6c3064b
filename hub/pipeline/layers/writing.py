"""An agent writes the persona of its own private memory, which may have none yet."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from assets.actions.assets import personal_memory
from assets.actions.permissions import lock_asset
from assets.kinds.chat.headings import language_of, word_for
from assets.models import Entry, Revision
from hub.accounts.actors import Actor
from hub.errors import Conflict
from hub.pipeline.layers.documents import start_document
from hub.pipeline.layers.persona import persona_of
from reviews.actions.documents import replace_document
from reviews.actions.submitting import Outcome


@transaction.atomic
def write_persona(actor: Actor, text: str, seen: Collection[str]) -> Outcome:
    asset = personal_memory(actor)
    lock_asset(asset)
    if (persona := persona_of(asset)) is None:
        title = word_for("persona", language_of([text]))
        written = Revision(author=actor.user, occurred_at=timezone.now())
        persona = start_document(asset, Entry.Kind.PERSONA, title, written)
    if persona.entry.withdrawn_at:
        raise Conflict(_("This is withdrawn. Restore it first."))
    return replace_document(actor, persona.pk, text, seen)
