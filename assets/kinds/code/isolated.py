"""What runs in the child process."""

import json

from assets.kinds.code.facts import Facts
from assets.kinds.code.readers.reading import read_facts


def as_json(facts: Facts) -> str:
    return json.dumps(vars(facts), separators=(",", ":"))


def read_isolated(path: str, source: bytes) -> str:
    return as_json(read_facts(path, source))
