"""Publish a hand-over, which goes into other people's prompts with no review."""

from typing import Any

from assets.actions.tasks import hand_over
from assets.models import Task
from hub.accounts.actors import Actor, require_person
from hub.errors import Invalid
from reviews.gates import check_text


def publish(actor: Actor, task: Task, text: str, **values: Any) -> Task:
    """What the gates would hold is refused, as there is no queue for it to wait in."""
    require_person(actor)
    if findings := check_text(text, task.pk, holds=True):
        raise Invalid(findings[0].reason, "text")
    return hand_over(actor, task, text, **values)
