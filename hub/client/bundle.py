"""`hub.client` as one file, which Python runs and imports from."""

from __future__ import annotations

import importlib.util
import io
import marshal
import zipfile
from collections.abc import Iterator
from importlib import resources
from typing import TYPE_CHECKING

from hub.client.version import STAMP, version

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

NAME = "memory-hub.pyz"
OLDEST_PYTHON = (3, 9)

_ENDINGS = (".py", ".typed", ".ts", ".js", ".mjs", ".json")

# These two are read by whatever Python a laptop has, so they keep to the oldest syntax.
_PACKAGE = f"""\
import sys

if sys.version_info < {OLDEST_PYTHON}:
    raise ImportError(
        "Python %d.%d or newer is needed, and %s is %d.%d."
        % ({OLDEST_PYTHON} + (sys.executable,) + tuple(sys.version_info[:2]))
    )
"""
_MAIN = """\
import sys

is_hook = sys.argv[1:2] == ["hook"]
try:
    import hub
except ImportError as error:
    sys.stderr.write("memory-hub: %s\\n" % error)
    sys.exit(0 if is_hook else 1)  # a hook never breaks the agent
if is_hook:
    from hub.client import hooks

    sys.exit(hooks.main(sys.argv[2:]))
from hub.client import commands

sys.exit(commands.run(sys.argv[1:]))
"""


def build() -> bytes:
    """The same bytes from a checkout, an installed wheel or the file itself, given one Python."""
    files = dict(_files(resources.files("hub.client"), "hub/client"))
    files |= {f"{n}c": _compiled(n, data) for n, data in files.items() if n.endswith(".py")}
    files["__main__.py"] = _MAIN.encode()
    files["hub/__init__.py"] = _PACKAGE.encode()
    files[f"hub/client/{STAMP}"] = version().encode()
    out = io.BytesIO()
    out.write(b"#!/usr/bin/env python3\n")
    # Not compressed: zlib's output differs between its versions, and a hook would wait for it.
    with zipfile.ZipFile(out, "w", zipfile.ZIP_STORED) as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)  # dated 1980
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # Unix, a plain file
            archive.writestr(entry, files[name])
    return out.getvalue()


def _compiled(name: str, source: bytes) -> bytes:
    """Python caches nothing from a ZIP, and a hook has no time to compile.

    Another version of Python passes over this and reads the source.
    """
    code = compile(source, f"{NAME}/{name}", "exec", dont_inherit=True, optimize=0)
    unchecked = (1).to_bytes(4, "little") + importlib.util.source_hash(source)
    # Later formats of marshal depend on what else refers to an object, so their bytes vary.
    return importlib.util.MAGIC_NUMBER + unchecked + marshal.dumps(code, 2)


def _files(folder: Traversable, path: str) -> Iterator[tuple[str, bytes]]:
    for one in folder.iterdir():
        if one.name.startswith("."):
            continue
        if one.is_dir():
            yield from _files(one, f"{path}/{one.name}")
        elif one.name.endswith(_ENDINGS):
            yield f"{path}/{one.name}", one.read_bytes()
