import pytest

from tests.skills.steps import LOGO, MANIFEST


@pytest.fixture
def skill(reviewer):
    """The team's skill `release`, at version 1."""
    files = {
        "release/SKILL.md": MANIFEST,
        "release/references/flags.md": "# Flags\r\n\r\nUse `--slow`.\r\n![logo](../logo.png)\r\n",
        "release/scripts/tag.py": 'import sys\n\nprint("<b>")  # tag\n',
        "release/logo.png": LOGO,
    }
    return reviewer.upload(files, share="true")["files"][0]["asset"]
