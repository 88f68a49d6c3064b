"""Read a source file's facts. This runs in a child process, and so needs nothing of Django."""

from importlib import import_module

from assets.kinds.code.facts import Facts, Unparsable
from assets.kinds.code.languages import language_of

# Each language's module has `read(path, source)`. Only those that are needed are loaded.
_MODULES = {"typescript": "javascript", "tsx": "javascript"}


def read_facts(path: str, source: bytes) -> Facts:
    """`source` is UTF-8, with line feeds. Raises Unparsable."""
    language = language_of(path)
    reader = import_module(f"{__package__}.{_MODULES.get(language, language)}")
    try:
        facts: Facts = reader.read(path, source)
    except RecursionError:
        raise Unparsable(path) from None
    return facts
