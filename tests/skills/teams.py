"""A team that all the tests of a file start from, so that its skill is uploaded once."""

from assets.actions.assets import start_team
from hub.accounts.actions.members import join
from hub.accounts.actions.users import create_user
from hub.accounts.models import Membership
from tests.cast import Caller


def team_with_skill(files):
    """The id of the skill, which the team's reviewer has shared."""
    rita = join(start_team("Acme", None), create_user("rita", None), "reviewer", by=None)
    return Caller(rita).upload(files, share=True)["files"][0]["asset"]


def reviewer_of(team):
    """With a key and a browser that last for one test."""
    return Caller(Membership.objects.get(team=team, user__username="rita"))
