from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from assets.actions import entries
from assets.actions.permissions import find_asset, may
from assets.drafts import Draft
from assets.models import Entry, EntryLink, Revision
from hub import purging
from hub.accounts.actors import Actor
from hub.api.shapes.memories import MemoryChangeIn, MemoryEditIn, TrustIn
from hub.errors import Conflict, Invalid
from hub.web.evidence import show_evidence
from hub.web.mentions import linked_text
from hub.web.pages import action, address, done, page, read
from hub.web.tags import field_time
from reviews.actions import removal
from reviews.actions.memories import find_memory
from reviews.actions.reasons import links_of, revise
from reviews.actions.remembering import remember, share_memory
from reviews.actions.submitting import Outcome
from reviews.actions.trusting import set_trust
from reviews.models import Proposal


def read_changes(request: HttpRequest, shown: Revision | None) -> dict[str, Any]:
    """The memory form's fields."""
    form = request.POST.copy()
    form.pop("evidence", None)
    for name in ("valid_from", "valid_to"):  # the form has no seconds, which is not a change
        if shown and form.get(name) == field_time(getattr(shown, name)):
            del form[name]
    return read(MemoryChangeIn, form)


def _read_reasons(request: HttpRequest) -> list[str] | None:
    """Ids, or the addresses of their pages. None if the form has no such field."""
    if "because_of" not in request.POST:
        return None
    typed = " ".join(request.POST.getlist("because_of")).replace(",", " ").split()
    ids = [word.rpartition("/")[2] for word in typed]
    return list(read(MemoryEditIn, QueryDict(), because_of=ids)["because_of"])


def _report(request: HttpRequest, actor: Actor, outcome: Outcome) -> HttpResponse:
    assert outcome.entry is not None
    if outcome.proposal:
        to = address(actor, "proposal", outcome.proposal.pk)
        return done(request, _("Proposed. It waits for review."), to)
    message = _("This is already there.") if outcome.repeat else _("Saved.")
    return done(request, message, address(actor, "memory", outcome.entry.pk))


@page
def memory(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    found = find_memory(actor, id)
    if found.proposal:
        return redirect(address(actor, "proposal", found.proposal.pk))
    if found.revision.is_document:
        return redirect(address(actor, "document", id))
    asset, revisions = found.revision.asset, Revision.objects.restrict(actor).for_display()
    conflicts = entries.open_conflicts(actor, [id]).get(id, [])
    powers = {name: may(actor, name, asset) for name in ("publish", "withdraw", "purge")}
    live_atom = found.state == "live" and found.entry.kind == Entry.Kind.ATOM
    citing = EntryLink.objects.filter(target=id, kind=EntryLink.Kind.CITES).values("source")
    cited_by = revisions.current().filter(entry__in=citing, entry__withdrawn_at=None)
    context = {
        "revision": found.revision,
        "asset": asset,
        "text": linked_text(actor, found.revision) if found.entry.kind == Entry.Kind.ATOM else "",
        "cited_by": cited_by.defer("text").order_by("-entry__kind", "title")[:50],
        "evidence": show_evidence(actor, found.revision),
        "history": revisions.filter(entry=id).order_by("-added_in")[:50],
        "conflicts": revisions.live().filter(entry__in=conflicts),
        "links": links_of(actor, found),
        "tiers": Entry.Tier.choices,
        "proposals": Proposal.objects.restrict(actor).pending().filter(changes__entry=id),
        "may": powers,
        "may_link": live_atom and powers["publish"],
    }
    return render(request, "library/memory.html", context)


@action
def write(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset, fields = find_asset(actor, id), read_changes(request, None)
    if "text" not in fields:
        raise Invalid(_("Write the memory's text."), "text")
    draft = Draft(**{"type": Revision.Type.FACT, **fields})
    outcome = remember(actor, draft, asset, because_of=_read_reasons(request) or [])
    return _report(request, actor, outcome)


@action
def edit(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    found = find_memory(actor, id)
    if request.POST.get("revision", str(found.revision.pk)) != str(found.revision.pk):
        raise Conflict(_("Someone changed this memory while you were editing. Reload to see it."))
    changes = read_changes(request, found.revision)
    return _report(request, actor, revise(actor, found, _read_reasons(request), **changes))


@action
def trust(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    found, values = find_memory(actor, id), read(TrustIn, request.POST, evidence=None)
    if ref := request.POST.get("proof", "").strip():
        cited = read(
            TrustIn, QueryDict(), evidence=[{"kind": request.POST.get("proof_kind"), "ref": ref}]
        )
        values["evidence"] = [entries.cite(actor, **one) for one in cited["evidence"]]
    proposal = set_trust(actor, found, **values)
    return _report(request, actor, Outcome(found.revision.asset, found.entry, proposal))


@action
def share(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    return _report(request, actor, share_memory(actor, find_memory(actor, id)))


def _page_of(actor: Actor, entry: Entry) -> str:
    """SKILL.md stands for its skill."""
    if entry.kind == Entry.Kind.SKILL:
        return address(actor, "asset", entry.asset_id)
    return address(actor, "memory", entry.pk)


@action
def withdraw(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    proposal = removal.forget(actor, found := find_memory(actor, id))
    message = _("Proposed. It waits for review.") if proposal else _("Withdrawn.")
    return done(request, message, _page_of(actor, found.entry))


@action
def restore(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    entries.restore(actor, entry := find_memory(actor, id).entry)
    return done(request, _("Restored."), _page_of(actor, entry))


@action
def purge(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    entry = find_memory(actor, id).entry
    purging.purge(actor, entry, turns=request.POST.get("turns") == "true")
    return done(request, _("Purged."), address(actor, "asset", entry.asset_id))
