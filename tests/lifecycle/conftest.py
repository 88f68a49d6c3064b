"""Pytest loads this before Django is set up, so the fixtures import what needs it."""

import pytest

from tests.lifecycle.steps import LOGO, NOTES


@pytest.fixture(scope="module")
def skill(module_db):
    """A skill that the team reads, at version 1."""
    from tests.cast import skill_file
    from tests.skills.teams import team_with_skill

    files = {"SKILL.md": skill_file("deploy"), "notes.md": NOTES, "logo.png": LOGO}
    return team_with_skill({f"deploy/{path}": data for path, data in files.items()})


@pytest.fixture
def team(skill, db):
    from assets.models import Asset

    return Asset.objects.get(pk=skill).team


@pytest.fixture
def reviewer(team):
    from tests.skills.teams import reviewer_of

    return reviewer_of(team)


@pytest.fixture
def abroad(owner, outsider):
    """The owner, with a key for the outsider's team, where she is a member too."""
    from hub.accounts.actions.members import join
    from tests.cast import Caller

    return Caller(join(outsider.team, owner.user, "member", by=None))
