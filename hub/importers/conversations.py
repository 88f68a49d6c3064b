"""Store the conversations of a chat file."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assets.actions.assets import create_asset
from assets.kinds.chat.messages import Message
from assets.kinds.chat.sessions import append_turns
from assets.models import Asset, Session
from hub.accounts.actors import Actor
from hub.db.locks import lock
from hub.importers.formats import claude_code
from hub.importers.formats.transcript import Conversation
from hub.importers.models import Import, ImportedFile
from hub.importers.uploads import Upload
from hub.pipeline.capture import schedule_extraction
from hub.text.secrets import mask

# Each has `matches(upload)` and `read(upload)`.
FORMATS = [claude_code]
DEFAULT_NAME = "Imported conversations"


def _imported(actor: Actor) -> QuerySet[Asset]:
    """A person's imports never land in an asset that one of their agents made."""
    own = Asset.objects.restrict(actor, "publish").filter(agent=actor.agent)
    return own.filter(purpose=Asset.Purpose.IMPORTED)


def _asset(actor: Actor, run: Import, earlier: Session | None) -> Asset:
    if earlier:
        return earlier.asset
    values = {"purpose": Asset.Purpose.IMPORTED, "open_to_agents": run.open_to_agents}
    name = run.name or DEFAULT_NAME
    found = _imported(actor).filter(name=name, **values).first()
    return found or create_asset(actor, Asset.Kind.CHAT, name, **values)


def _store(actor: Actor, run: Import, conversation: Conversation, report: ImportedFile) -> int:
    imported = _imported(actor)
    earlier = Session.objects.filter(asset__in=imported, external_id=mask(conversation.id)).first()
    report.asset = asset = _asset(actor, run, earlier)
    if asset.open_to_agents and not run.open_to_agents:
        report.warnings.append(_("An earlier import opened this session to your agents."))
    values: dict[str, object] = {"title": conversation.title, "share": run.share}
    if run.share and earlier and not earlier.share:
        values["extracted_count"] = 0
        report.warnings.append(_("It is read again, to propose its memories to the team."))
    messages = [
        Message(message.role, message.text, message.id, time=message.time, branch=message.branch)
        for message in conversation.messages
    ]
    session, turns = append_turns(actor, asset, conversation.id, messages, **values)
    schedule_extraction(actor, session, now=True)
    if turns and report.result != ImportedFile.Result.ADDED:
        report.result = ImportedFile.Result.UPDATED if earlier else ImportedFile.Result.ADDED
    return len(turns)


def import_conversations(actor: Actor, run: Import, upload: Upload, report: ImportedFile) -> None:
    report.result = ImportedFile.Result.SKIPPED
    reader = next((reader for reader in FORMATS if reader.matches(upload)), None)
    if reader is None:
        report.detail = (
            _("Neither a Claude Code session nor part of a folder with a SKILL.md.")
            if upload.size
            else _("The file is empty.")
        )
        return
    transcript = reader.read(upload)
    report.kind, report.warnings = Import.Kind.CHAT, list(transcript.warnings)
    if not transcript.conversations:
        report.detail = _("Nothing in it was said by a person or to one.")
        return
    texts = (message.text for found in transcript.conversations for message in found.messages)
    if any(mask(text) != text for text in texts):
        report.warnings.append(_("Secrets were masked."))
    report.result = ImportedFile.Result.UNCHANGED
    lock("import", actor.membership.pk)
    turns = sum(_store(actor, run, found, report) for found in transcript.conversations)
    report.detail = ngettext("%(count)s new turn.", "%(count)s new turns.", turns) % {
        "count": turns
    }
