from django.db.models import QuerySet
from django.urls import reverse
from rest_framework import serializers

from hub.accounts.actions import links, members, roles
from hub.accounts.actions.teams import update_team
from hub.accounts.actors import Actor
from hub.accounts.models import BuiltInRole, Link, Membership, Role, Team
from hub.api.endpoints import Data, operation
from hub.api.shapes.fields import (
    Fraction,
    Input,
    Output,
    PageIn,
    Text,
    agent_name,
    optional,
    username,
)
from hub.db.queries import find
from reviews.actions import departures


class MeIn(Input):
    open_private_memory = serializers.BooleanField(
        required=False, help_text="Open your private memory to all your own agents"
    )
    time_zone = optional(64, 'Such as Asia/Shanghai. It dates your "yesterday"; blank is UTC')


class MeOut(Output):
    team = serializers.CharField(source="team.slug")
    user = username("user")
    role = serializers.CharField(source="membership.role")
    agent = agent_name()
    read_only = serializers.BooleanField()  # type: ignore[assignment]
    open_private_memory = serializers.BooleanField(source="membership.open_private_memory")
    time_zone = serializers.CharField(source="membership.time_zone")


@operation(returns=MeOut)
def read_me(actor: Actor, data: Data) -> Actor:
    """See whom this key acts for."""
    return actor


@operation(body=MeIn, returns=MeOut)
def change_me(actor: Actor, data: Data) -> Actor:
    """Change your own settings."""
    members.update_own_settings(actor, **data)
    return actor


class TeamIn(Input):
    name = Text(max_length=100, required=False)
    require_second_person = serializers.BooleanField(required=False)
    confidence_threshold = Fraction(required=False)


class TeamOut(Output):
    slug = serializers.CharField()
    name = serializers.CharField()
    require_second_person = serializers.BooleanField()
    confidence_threshold = serializers.FloatField()


@operation(returns=TeamOut)
def read_team(actor: Actor, data: Data) -> Team:
    """Read the team's settings."""
    return actor.team


@operation(body=TeamIn, returns=TeamOut)
def change_team(actor: Actor, data: Data) -> Team:
    """Change the team's name or review policy."""
    return update_team(actor, **data)


class RoleChoiceIn(Input):
    role = serializers.ChoiceField(BuiltInRole.choices)


class MemberOut(Output):
    name = username("user")
    role = serializers.ChoiceField(BuiltInRole.choices)
    created_at = serializers.DateTimeField()


@operation(query=PageIn, returns=MemberOut)
def list_members(actor: Actor, data: Data) -> QuerySet[Membership]:
    """List the team's members."""
    return members.members(actor.team).order_by("pk")


@operation(body=RoleChoiceIn, returns=MemberOut)
def change_member(actor: Actor, data: Data, name: str) -> Membership:
    """Change a member's role."""
    membership = members.find_member(actor.team, name)
    members.set_role(actor, membership, data["role"])
    return membership


class DepartureIn(Input):
    heir = optional(64, "Who takes over their shared assets and agents; by default, you")


@operation(query=DepartureIn, statuses=(204,))
def remove_member(actor: Actor, data: Data, name: str) -> None:
    """Remove a member.

    Their keys stop working, their shared assets get a new owner, and their private ones stay
    unread.
    """
    heir = members.find_member(actor.team, data["heir"], "heir") if data.get("heir") else None
    departures.remove_member(actor, members.find_member(actor.team, name), heir)


class InvitationOut(Output):
    id = serializers.CharField()
    role = serializers.ChoiceField(BuiltInRole.choices)
    invited_by = username("user")
    expires_at = serializers.DateTimeField()


class NewInvitationOut(InvitationOut):
    url = serializers.URLField(help_text="Works once. Shown this once")

    def to_representation(self, instance: tuple[Link, str]) -> Data:
        return {**InvitationOut(instance[0]).data, "url": instance[1]}


@operation(query=PageIn, returns=InvitationOut)
def list_invitations(actor: Actor, data: Data) -> QuerySet[Link]:
    """List open invitations."""
    return links.invitations(actor).order_by("-created_at", "pk")


@operation(body=RoleChoiceIn, returns=NewInvitationOut, statuses=(201,), secret=True)
def add_invitation(actor: Actor, data: Data) -> tuple[Link, str]:
    """Make an invitation link."""
    link, token = links.invite(actor, data["role"])
    return link, data["base_url"] + reverse("invitation", args=[token])


@operation(statuses=(204,))
def remove_invitation(actor: Actor, data: Data, id: str) -> None:
    """Cancel an invitation."""
    links.cancel_invitation(actor, find(links.invitations(actor), pk=id))


class RoleIn(Input):
    members = serializers.ListField(child=Text(max_length=64), max_length=5000, default=list)


class RoleOut(Output):
    name = serializers.CharField()
    members = serializers.SerializerMethodField()

    def get_members(self, role: Role) -> list[str]:
        return sorted(member.user.username for member in role.members.all())


@operation(query=PageIn, returns=RoleOut)
def list_roles(actor: Actor, data: Data) -> QuerySet[Role]:
    """List the team's named roles."""
    return roles.named_roles(actor.team).order_by("name")


@operation(body=RoleIn, returns=RoleOut)
def set_role(actor: Actor, data: Data, name: str) -> Role:
    """Create a named role, or set its members. Assets can be granted to it."""
    return roles.set_named_role(actor, name, data["members"])


@operation(statuses=(204,))
def remove_role(actor: Actor, data: Data, name: str) -> None:
    """Delete a named role and its grants."""
    roles.delete_named_role(actor, roles.find_role(actor.team, name))
