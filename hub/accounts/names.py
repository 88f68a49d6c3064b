"""Names of people, agents and roles. They appear in URLs and prompts, so they are plain."""

import re
import unicodedata

from django.utils.translation import gettext as _

from hub.errors import Invalid
from hub.text.secrets import mask

_NAME = re.compile(r"\w[\w.@+ -]{0,63}")


def check_name(name: str, field: str = "name") -> str:
    name = " ".join(unicodedata.normalize("NFKC", name).split())
    if not _NAME.fullmatch(name) or mask(name) != name:
        raise Invalid(
            _(
                "A name has 1 to 64 letters, digits, spaces or . @ + - _ and starts with a letter "
                "or digit."
            ),
            field,
        )
    return name
