"""The task that a call is made for, and the version of an asset that it reads."""

from django.utils.translation import gettext as _

from assets.actions.bindings import binding_pins, own_bindings
from assets.actions.tasks import task_pins
from assets.models import Asset, Task
from hub.accounts.actors import Actor
from hub.errors import NotFound
from hub.tools.definitions import Param

TASK = Param(
    "task",
    "string",
    "The task's id or name, for its bindings and the versions that it keeps.",
    default="",
    advertised=False,
)


def pinned_version(actor: Actor, asset: Asset, task: Task | None) -> int | None:
    pins = binding_pins(actor, own_bindings(actor, task))
    if asset.pk in pins or task is None:
        return pins.get(asset.pk)
    if (kept := task_pins(actor, task).get(asset.pk)) == 0:
        raise NotFound(_("This asset is newer than the task. Refresh the task."), "task")
    return kept
