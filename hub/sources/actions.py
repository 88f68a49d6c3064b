"""Only people have sources: one holds a credential, and acts later with its maker's rights."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from hub.accounts.actors import Actor, require_person
from hub.audit.actions import record, record_changes
from hub.db.encryption import encrypt
from hub.db.locks import lock
from hub.db.queries import find
from hub.errors import Conflict, Forbidden, Invalid
from hub.sources import schedule
from hub.sources.git.addresses import label_of, origin_of, read_address, read_branch, read_folder
from hub.sources.models import Source


def find_source(actor: Actor, id: str) -> Source:
    return find(Source.objects.restrict(actor), pk=id)


def require_maker(actor: Actor, source: Source) -> None:
    """Anyone else would act with the maker's rights and token."""
    require_person(actor)
    if source.membership_id != actor.membership.pk:
        raise Forbidden(_("Only the person who added a source may change or run it."))


def _take_turn(actor: Actor, source: Source) -> Source:
    """The source as it is now, locked."""
    require_maker(actor, source)
    lock("sources", actor.membership.pk)
    return find(Source.objects.select_for_update(), pk=source.pk)


def _understood(given: dict[str, Any]) -> tuple[dict[str, Any], str | None]:
    """The fields, with what the URL says where they are silent; and the token, if one came."""
    values = dict(given)
    token = values.pop("token", None)
    for name, read in (("branch", read_branch), ("folder", read_folder)):
        if name in values:
            values[name] = read(values[name])
    if "url" in values:
        address = read_address(values["url"])
        values["url"], token = address.url, token or address.token or token
        if address.branch:
            values["branch"] = values.get("branch") or address.branch
            rest, named = f"{address.branch}/{address.folder}/", f"{values['branch']}/"
            inside = rest.removeprefix(named) if rest.startswith(named) else address.folder
            values["folder"] = values.get("folder") or inside.strip("/")
    if token and not token.isprintable():
        raise Invalid(_("The token holds characters that no token has. Copy it again."), "token")
    return values, token


def _twin(actor: Actor, url: str, branch: str, folder: str) -> Source | None:
    own = Source.objects.filter(membership=actor.membership, branch=branch, folder=folder)
    return next((one for one in own if label_of(one.url).lower() == label_of(url).lower()), None)


def _audited(source: Source) -> str:
    """Admins read the audit log, and where a private source leads is not theirs to know."""
    return source.label if source.share else ""


def _change(actor: Actor, source: Source, values: dict[str, Any], token: str | None) -> bool:
    """Whether it calls for a run."""
    recipe, interval, stored = source.recipe, source.interval, source.encrypted_token
    if token is None and origin_of(values.get("url", source.url)) != origin_of(source.url):
        token = ""
    if token is not None:
        source.encrypted_token = encrypt(token)
    named = {name: values.pop(name) for name in ("url", "branch", "folder", "name") & values.keys()}
    changed = sorted(name for name in named if named[name] != getattr(source, name))
    for name in changed:
        setattr(source, name, named[name])
    record_changes(actor, "source.update", source, values, source.pk, _audited(source))
    if changed := changed + ["token"] * (stored != source.encrypted_token):
        record(actor, "source.update", source.pk, _audited(source), changed=changed)
    if source.interval != interval:
        source.next_run_at = schedule.next_run(source)
    source.save()
    return source.recipe != recipe or "token" in changed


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
    values, token = _understood(given)
    lock("sources", actor.membership.pk)
    twin = _twin(actor, values["url"], values.get("branch", ""), values.get("folder", ""))
    if twin:
        source = _take_turn(actor, twin)
        _require_meant(source, values)
        _change(actor, source, values, token)
        record(actor, "source.sync", source.pk, _audited(source))
    else:
        secret = encrypt(token or "")
        source = Source.objects.create(
            membership=actor.membership, encrypted_token=secret, **values
        )
        record(actor, "source.add", source.pk, _audited(source))
    schedule.queue(source, asked=True)
    return source, twin is None


@transaction.atomic
def update_source(actor: Actor, source: Source, **given: Any) -> Source:
    """A change of anything but the interval starts a run."""
    source = _take_turn(actor, source)
    values, token = _understood(given)
    place = [values.get(name, getattr(source, name)) for name in ("url", "branch", "folder")]
    if _twin(actor, *place) not in (None, source):
        raise Conflict(_("You already have a source with this URL, branch and folder."), "url")
    if _change(actor, source, values, token):
        schedule.queue(source, asked=True)
    return source


@transaction.atomic
def sync_now(actor: Actor, source: Source) -> Source:
    source = _take_turn(actor, source)
    record(actor, "source.sync", source.pk, _audited(source))
    schedule.queue(source, asked=True)
    return source


@transaction.atomic
def remove_source(actor: Actor, source: Source) -> None:
    """By its maker, or by an admin who sees it. What it brought stays."""
    require_person(actor)
    source = find(Source.objects.restrict(actor).select_for_update(of=["self"]), pk=source.pk)
    record(actor, "source.remove", source.pk, _audited(source))
    source.delete()
