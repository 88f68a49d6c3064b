"""Pytest loads this before Django is set up, so the fixtures import what needs it."""

import pytest

from tests.lifecycle.steps import LOGO, NOTES


@pytest.fixture
def skill(reviewer):
    """A skill that the team reads, at version 1."""
    from tests.cast import skill_file

    files = {"SKILL.md": skill_file("deploy"), "notes.md": NOTES, "logo.png": LOGO}
    upload = reviewer.upload({f"deploy/{path}": data for path, data in files.items()}, share=True)
    return upload["files"][0]["asset"]


@pytest.fixture
def abroad(owner, outsider):
    """The owner, with a key for the outsider's team, where she is a member too."""
    from hub.accounts.actions.members import join
    from tests.cast import Caller

    return Caller(join(outsider.team, owner.user, "member", by=None))
