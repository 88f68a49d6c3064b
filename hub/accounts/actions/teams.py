from django.contrib.auth.models import Group
from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from hub.accounts.actors import Actor, require_admin
from hub.accounts.models import BuiltInRole, Role, Team, User
from hub.accounts.tokens import new_token
from hub.audit.actions import record, record_changes
from hub.db.locks import lock
from hub.errors import Conflict, Invalid
from hub.text.secrets import mask


def new_group() -> Group:
    return Group.objects.create(name=new_token())


@transaction.atomic
def create_team(name: str, by: User | None, slug: str = "") -> Team:
    slug = slug or slugify(mask(name), allow_unicode=True)[:64].strip("-_")
    if not slug or len(slug) > 64 or slug != slugify(slug, allow_unicode=True):
        raise Invalid(
            _("A team's short name has 1 to 64 lowercase letters, digits or hyphens."), "name"
        )
    lock("team", slug)
    if Team.objects.filter(slug=slug).exists():
        raise Conflict(_("A team with this name already exists."), "name")
    team = Team.objects.create(slug=slug, name=name)
    for role in BuiltInRole.values:
        Role.objects.create(team=team, name=role, group=new_group())
    record((team, by), "team.create", team.slug, team.name)
    return team


@transaction.atomic
def update_team(actor: Actor, **values: object) -> Team:
    """Set `name`, `require_second_person` or `confidence_threshold`."""
    require_admin(actor)
    record_changes(actor, "team.update", actor.team, values, actor.team.slug)
    return actor.team
