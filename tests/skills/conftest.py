"""Pytest loads this before Django is set up, so the fixtures import what needs it."""

import pytest

from tests.skills.steps import LOGO, MANIFEST

FLAGS = "# Flags\r\n\r\nUse `--slow`.\r\n![logo](../logo.png)\r\n"


@pytest.fixture(scope="module")
def skill(module_db):
    """The team's skill `release`, at version 1."""
    from tests.skills.teams import team_with_skill

    return team_with_skill(
        {
            "release/SKILL.md": MANIFEST,
            "release/references/flags.md": FLAGS,
            "release/scripts/tag.py": 'import sys\n\nprint("<b>")  # tag\n',
            "release/logo.png": LOGO,
        }
    )


@pytest.fixture
def team(skill, db):
    from assets.models import Asset

    return Asset.objects.get(pk=skill).team


@pytest.fixture
def reviewer(team):
    from tests.skills.teams import reviewer_of

    return reviewer_of(team)
