import re
from pathlib import Path

PROJECT = Path(__file__).parents[2]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,{}]*\})\+")


def test_no_group_is_repeated_possessively():
    """Before Python 3.11.5, as on Debian 12, `(?:ab)*+` mismatches. Write `(?>(?:ab)*)`."""
    files = [one for top in ("hub", "assets", "reviews") for one in PROJECT.glob(f"{top}/**/*.py")]
    found = [file for file in files if POSSESSIVE_GROUP.search(file.read_text())]
    assert files and not found
