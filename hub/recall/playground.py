from dataclasses import replace

from assets.models import Task
from hub.accounts.actions.agents import find_agent
from hub.accounts.actors import Actor, require_person
from hub.db.queries import find
from hub.recall.packs import Recalled, recall
from hub.recall.requests import RecallRequest


def try_recall(actor: Actor, agent: str, request: RecallRequest) -> Recalled:
    """Recall as the named agent, acting for this person. `request.task` is an existing one's id."""
    require_person(actor)
    if request.task:
        find(Task.objects.restrict(actor), "task", pk=request.task)
    acting = Actor(actor.membership, find_agent(actor.team, agent, "agent")) if agent else actor
    return recall(acting, replace(request, session="", playground=True))
