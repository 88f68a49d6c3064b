"""Only people have sources: one holds a credential, and acts later with its maker's rights."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from hub.accounts.actors import Actor, require_person
from hub.audit.actions import record, record_changes
from hub.db.locks import lock
from hub.db.queries import find
from hub.errors import Conflict, Forbidden, Invalid
from hub.sources import code, credentials, schedule
from hub.sources.credentials import Given
from hub.sources.git.addresses import label_of, read_address, read_branch, read_folder
from hub.sources.models import Source


def find_source(actor: Actor, id: str) -> Source:
    return find(Source.objects.restrict(actor), pk=id)


def require_maker(actor: Actor, source: Source) -> None:
    """Anyone else would act with the maker's rights and credentials."""
    require_person(actor)
    if source.membership_id != actor.membership.pk:
        raise Forbidden(_("Only the person who added a source may open or change it."))


def take_turn(actor: Actor, source: Source) -> Source:
    """The source as it is now, locked."""
    require_maker(actor, source)
    lock("sources", actor.membership.pk)
    return find(Source.objects.select_for_update(), pk=source.pk)


def _understood(given: dict[str, Any]) -> tuple[dict[str, Any], Given]:
    """The fields, with what the URL says where they are silent; and the credentials."""
    values = dict(given)
    for name, read in (("branch", read_branch), ("folder", read_folder)):
        if name in values:
            values[name] = read(values[name])
    if "url" in values:
        address = read_address(values["url"])
        values["url"], token = address.url, values.get("token")
        values["token"] = token or address.token or token
        if address.branch:
            values["branch"] = values.get("branch") or address.branch
            rest, named = f"{address.branch}/{address.folder}/", f"{values['branch']}/"
            inside = rest.removeprefix(named) if rest.startswith(named) else address.folder
            values["folder"] = values.get("folder") or inside.strip("/")
    return values, Given.taken_from(values)


def _require_secure(source: Source) -> None:
    """Even from a host that is allowed plain HTTP, as a sync of code publishes unwatched."""
    if source.is_code and source.url.startswith("http:"):
        raise Invalid(_("Code is fetched only over HTTPS and SSH."), "url")


def _place(source: Source) -> tuple[str, str, str]:
    return label_of(source.url).lower(), source.branch, source.folder


def _twin(actor: Actor, like: Source) -> Source | None:
    """One place can feed a code graph, and also skills or a wiki."""
    own = Source.objects.filter(membership=actor.membership, branch=like.branch, folder=like.folder)
    return next((s for s in own if (_place(s), s.is_code) == (_place(like), like.is_code)), None)


def audited(source: Source) -> str:
    """Admins read the audit log, and where a private source leads is not theirs to know."""
    return source.label if source.is_shared else ""


def _change(actor: Actor, source: Source, values: dict[str, Any], secrets: Given) -> bool:
    """Whether it calls for a run."""
    recipe, interval, url, place = source.recipe, source.interval, source.url, _place(source)
    shared_before = source.share
    named = {name: values.pop(name) for name in ("url", "branch", "folder", "name") & values.keys()}
    changed = sorted(name for name in named if named[name] != getattr(source, name))
    for name in changed:
        setattr(source, name, named[name])
    renewed = credentials.apply(source, secrets, url)
    if _place(source) != place:
        source.ref = ""
        if source.is_code:  # another place has another graph
            code.note_failure(source, "")
            source.assets.clear()
    record_changes(actor, "source.update", source, values, source.pk, audited(source))
    if not source.share and (shared_before or _place(source) != place):
        # Nobody has asked to share what it brings from now on.
        code.note_failure(source, "")
        source.assets.remove(*source.shared_assets())
    if changed or renewed:
        record(actor, "source.update", source.pk, audited(source), changed=changed + renewed)
    if source.interval != interval:
        source.next_run_at = schedule.next_run(source)
    source.save()
    return source.recipe != recipe or bool(renewed)


def _require_meant(source: Source, values: dict[str, Any]) -> None:
    """An import that is meant to run once must not change what a schedule does."""
    options = values.keys() - {"url", "branch", "folder"}
    differs = any(values[name] != getattr(source, name) for name in options)
    if source.interval and "interval" not in values and differs:
        reason = _(
            "You sync this on a schedule, with other options. To change them, give the interval "
            "too (--every)."
        )
        raise Conflict(reason, "interval")


@transaction.atomic
def add_source(actor: Actor, **given: Any) -> tuple[Source, bool]:
    """And whether it is new. One with this URL, branch and folder is changed and run instead."""
    require_person(actor)
    values, secrets = _understood(given)
    lock("sources", actor.membership.pk)
    source = Source(membership=actor.membership, **values)
    _require_secure(source)
    if twin := _twin(actor, source):
        source = take_turn(actor, twin)
        _require_meant(source, values)
        _change(actor, source, values, secrets)
        record(actor, "source.sync", source.pk, audited(source))
    else:
        credentials.apply(source, secrets, source.url)
        source.save(force_insert=True)
        record(actor, "source.add", source.pk, audited(source))
    schedule.queue(source, asked=True)
    return source, twin is None


@transaction.atomic
def update_source(actor: Actor, source: Source, **given: Any) -> Source:
    """A change of anything but the interval starts a run."""
    source = take_turn(actor, source)
    values, secrets = _understood(given)
    names = ("url", "branch", "folder", "kind")
    wished = Source(**{name: values.get(name, getattr(source, name)) for name in names})
    if wished.is_code != source.is_code:
        raise Invalid(_("A source cannot change to or from code. Add another."), "kind")
    _require_secure(wished)
    if _twin(actor, wished) not in (None, source):
        raise Conflict(_("You already have a source with this URL, branch and folder."), "url")
    if _change(actor, source, values, secrets):
        schedule.queue(source, asked=True)
    return source


@transaction.atomic
def sync_now(actor: Actor, source: Source, propose_again: bool = False) -> Source:
    """By its maker, or by an admin who sees it."""
    require_person(actor)
    source = find(Source.objects.restrict(actor).select_for_update(of=["self"]), pk=source.pk)
    if propose_again:
        require_maker(actor, source)
        if source.busy:
            raise Conflict(_("It is syncing. Try again once that has ended."))
    record(actor, "source.sync", source.pk, audited(source))
    # An admin's run must not publish in the maker's name what a push would not.
    asked = source.is_code or source.membership_id == actor.membership.pk
    schedule.queue(source, asked, pushed=not asked, propose_again=propose_again)
    return source


@transaction.atomic
def remove_source(actor: Actor, source: Source) -> None:
    """By its maker, or by an admin who sees it. What it brought stays."""
    require_person(actor)
    source = find(Source.objects.restrict(actor).select_for_update(of=["self"]), pk=source.pk)
    record(actor, "source.remove", source.pk, audited(source))
    code.note_failure(source, "")
    source.delete()
