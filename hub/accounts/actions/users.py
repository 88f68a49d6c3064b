from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from hub.accounts.models import User
from hub.accounts.names import check_name
from hub.audit.actions import record
from hub.db.locks import lock
from hub.db.queries import named
from hub.errors import Conflict, Invalid


def _check_password(password: str) -> None:
    try:
        validate_password(password)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), "password") from None


@transaction.atomic
def create_user(username: str, password: str | None) -> User:
    """Without a password, the person signs in by link until they set one."""
    username = check_name(username, "username")
    if password is not None:
        _check_password(password)
    lock("users")
    if User.objects.filter(named(username, "username")).exists():
        raise Conflict(_("This name is taken."), "username")
    return User.objects.create_user(username, password=password)


@transaction.atomic
def set_password(user: User, password: str) -> None:
    _check_password(password)
    user.set_password(password)
    user.save(update_fields=["password"])
    for membership in user.memberships.select_related("team"):
        record((membership.team, user), "member.set_password", user.username)
