"""The version of Memory Hub that this client came from."""

import functools
from importlib import resources

# The served file is not installed, so it carries its version in this file of the package.
STAMP = "version.txt"


@functools.cache
def version() -> str:
    stamp = resources.files("hub.client") / STAMP
    if stamp.is_file():
        return stamp.read_text(encoding="utf-8")
    from importlib import metadata

    return metadata.version("memory-hub")
