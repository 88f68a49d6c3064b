from django.db import transaction
from django.db.models import Min, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from assets.access import PRIVATE
from assets.models import Asset, Task, Version
from hub.accounts.actors import Actor, require_writer
from hub.audit.actions import record, record_changes
from hub.db.locks import lock
from hub.errors import Conflict, Forbidden
from hub.text.secrets import mask


def _claim_name(actor: Actor, name: str) -> None:
    lock("task", actor.team.pk, mask(name))
    if Task.objects.restrict(actor).filter(name=mask(name)).exists():
        raise Conflict(_("The team already has a task with this name."), "name")


@transaction.atomic
def create_task(actor: Actor, name: str, **values: object) -> Task:
    require_writer(actor)
    _claim_name(actor, name)
    task = Task.objects.create(team=actor.team, owner=actor.user, name=name, **values)
    record(actor, "task.create", task.pk, task.name)
    return task


def use_task(actor: Actor, reference: str) -> Task | None:
    """The task with this id or name, created on first use unless the key is read-only."""
    found = Task.objects.restrict(actor).filter(Q(pk=reference) | Q(name=mask(reference)))
    if (task := found.first()) or actor.read_only:
        return task
    try:
        return create_task(actor, reference)
    except Conflict:  # another agent was a moment quicker
        return found.first()


@transaction.atomic
def update_task(actor: Actor, task: Task, **values: object) -> Task:
    """Set `name`, `goal`, `scope` or `outcome`."""
    require_writer(actor)
    if values.keys() - {"outcome"} and not actor.in_person and task.owner_id != actor.user.pk:
        raise Forbidden(_("An agent may only note the outcome of another person's task."))
    if values.get("name", task.name) != task.name:
        _claim_name(actor, str(values["name"]))
    record_changes(actor, "task.update", task, values, task.pk, task.name)
    return task


@transaction.atomic
def refresh_task(actor: Actor, task: Task) -> Task:
    require_writer(actor)
    task.pinned_at = timezone.now()
    task.save(update_fields=["pinned_at"])
    record(actor, "task.refresh", task.pk, task.name)
    return task


def task_pins(actor: Actor, task: Task) -> dict[str, int]:
    """The version that the task keeps of each shared asset that has moved on since."""
    shared = Asset.objects.restrict(actor).exclude(PRIVATE)
    later = Version.objects.filter(asset__in=shared, created_at__gt=task.pinned_at)
    firsts = later.values_list("asset", "asset__shared_from").annotate(first=Min("number"))
    # Before it was shared, there was nothing to keep.
    return {asset: first - 1 if first > shared_from else 0 for asset, shared_from, first in firsts}
