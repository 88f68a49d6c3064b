"""What someone with a shell on the hub's machine may do without signing in."""

import sys
from functools import partial

from django.db import transaction
from django.utils.text import slugify

from assets.actions.assets import start_team
from hub.accounts.actions.agents import create_agent
from hub.accounts.actions.keys import create_key
from hub.accounts.actions.links import create_link
from hub.accounts.actions.members import join, members, store_role
from hub.accounts.actions.users import create_user
from hub.accounts.actors import Actor
from hub.accounts.models import Agent, BuiltInRole, Link, Membership, Team, User
from hub.accounts.names import check_name
from hub.db.locks import lock
from hub.db.queries import named
from hub.text.cleaning import clean

KEY_NAME = "Command line"


def _member(name: str, team_slug: str, role: str) -> Membership:
    lock("operator")
    name, team_slug = check_name(clean(name)), clean(team_slug)
    team = Team.objects.filter(slug=team_slug).first()
    team = team or Team.objects.filter(slug=slugify(team_slug, allow_unicode=True)).first()
    user = User.objects.filter(named(name, "username")).first()
    if team and user and (membership := members(team).filter(user=user).first()):
        return membership
    # Said aloud, as a slip of the keys would otherwise make a new team in silence.
    news = f"Added {'' if user else 'the new person '}{name} to {'' if team else 'the new team '}"
    team = team or start_team(team_slug, None, team_slug)
    transaction.on_commit(partial(print, f"{news}{team.slug} as {role}.", file=sys.stderr))
    return join(team, user or create_user(name, None), role, by=None)


def sign_in_link(membership: Membership, url: str) -> str:
    _link, token = create_link(Link.Purpose.SIGN_IN, membership.team, membership.user)
    # Spelt out, as `reverse` would load every view, which doubles a command's time.
    return f"{url}/link/{token}"


def _hand_over(membership: Membership, agent: Agent | None, url: str) -> tuple[str, str]:
    _key, token = create_key(Actor(membership), agent, KEY_NAME)
    return token, sign_in_link(membership, url)


@transaction.atomic
def add_user(name: str, team_slug: str, role: str, url: str) -> tuple[str, str]:
    """A new key and a sign-in link. Creates what is missing, and gives the person this role."""
    membership = _member(name, team_slug, role)
    store_role(membership, role, by=None)
    return _hand_over(membership, None, url)


@transaction.atomic
def add_agent(name: str, team_slug: str, username: str, url: str) -> tuple[str, str]:
    name = check_name(clean(name))
    membership = _member(username, team_slug, BuiltInRole.MEMBER)
    agent = membership.team.agents.filter(named(name)).first()
    return _hand_over(membership, agent or create_agent(Actor(membership), name), url)


@transaction.atomic
def setup_link(url: str) -> str | None:
    """While there is nobody, each start makes a new link and voids the last."""
    if User.objects.exists():
        return None
    Link.objects.filter(purpose=Link.Purpose.SETUP).delete()
    _link, token = create_link(Link.Purpose.SETUP)
    return f"{url}/setup/{token}"
