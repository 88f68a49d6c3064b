"""Who the names in an export are in this team.

An export proves nothing, so a restore signs no name but the restorer's own. Any other author
becomes a stand-in: a user who is in no team and cannot sign in.
"""

import re

from django.contrib.auth.hashers import make_password
from django.utils.translation import gettext as _

from hub.accounts.actions.agents import may_manage
from hub.accounts.actors import Actor
from hub.accounts.models import Agent, User
from hub.accounts.names import check_name
from hub.db.queries import named
from hub.errors import Invalid
from hub.exports.fields import Fields
from hub.exports.layout import STAND_IN

MOST_STAND_INS = 5_000

_RESTORED_BY = re.compile(r"(.+) \(restored by (.+)\)")


def name_in(record: Fields, field: str) -> str:
    try:
        return check_name(record.text(field))
    except Invalid:
        raise record.fault(field) from None


class People:
    """For one asset: its stand-ins are gone again if the asset fails."""

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self._authors: dict[str, User] = {}
        self._agents = {agent.name.lower(): agent for agent in actor.team.agents.all()}

    def author(self, record: Fields, field: str = "author") -> User:
        given = record.text(field)
        if given not in self._authors:
            if len(self._authors) >= MOST_STAND_INS:
                reason = _("It names more than %(limit)s authors.")
                raise Invalid(reason % {"limit": f"{MOST_STAND_INS:,}"})
            try:
                self._authors[given] = self._user(given)
            except Invalid:
                raise record.fault(field) from None
        return self._authors[given]

    def _user(self, given: str) -> User:
        me, earlier = self.actor.user, _RESTORED_BY.fullmatch(given)
        name = check_name(earlier[1] if earlier else given)
        if not earlier and name.lower() == me.username.lower():
            return me
        # An export drops the plain mark again, so it takes an admin's word.
        if not self.actor.is_admin:
            name += f" (restored by {me.username})"
        else:
            name += f" (restored by {check_name(earlier[2])})" if earlier else STAND_IN
        found = User.objects.filter(named(name, "username")).first()
        unusable = {"is_active": False, "password": make_password(None)}
        return found or User.objects.get_or_create(username=name, defaults=unusable)[0]

    def agent(self, record: Fields) -> Agent | None:
        return self._agents.get(record.text("agent").lower())

    def writing_agent(self, record: Fields) -> Agent | None:
        """Nothing is put in the mouth of someone else's agent, unless the restorer acted by it."""
        agent = self.agent(record)
        own = agent and (self.author(record) == self.actor.user or may_manage(self.actor, agent))
        return agent if own else None
