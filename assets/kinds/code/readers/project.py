"""Files that say where imports lead. What they say goes into `Facts.extra`.

Each kind of file always gives the same keys, with values of the same types. One that is broken
says nothing, and is still kept. Paths are as written, so they start at the file's own folder.
"""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from assets.kinds.code.facts import FILE, NOWHERE, Definition, Facts, Scope
from assets.kinds.code.languages import PROJECT
from assets.kinds.code.readers.building import MAX_NAME

_STRING = r'("(?>(?:[^"\\\n]|\\.)*)"?)'
_COMMENTS = re.compile(rf"{_STRING}|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)")
_LAST_COMMAS = re.compile(rf"{_STRING}|,(?=\s*+[}}\]])")
_GO_MODULE = re.compile(r'^[ \t]*module\b[\s(]*+["`]?([^\s"`]+)', re.M)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _texts(value: object) -> list[str]:
    """All strings in it, however deep."""
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [text for one in inner for text in _texts(one)]
    return [value] if isinstance(value, str) and value else []


def _loaded(load: Callable[[str], object], text: str) -> dict[str, Any]:
    try:
        return _table(load(text))
    except (ValueError, RecursionError):
        return {}


def _json(text: str) -> dict[str, Any]:
    """With comments and trailing commas."""
    for pattern in (_COMMENTS, _LAST_COMMAS):
        text = pattern.sub(lambda found: found[1] or " ", text)
    return _loaded(json.loads, text)


def _targets(value: object) -> dict[str, list[str]]:
    return {pattern: _texts(targets) for pattern, targets in _table(value).items()}


def _package(text: str) -> dict[str, Any]:
    package = _json(text)
    exports = package.get("exports")
    if not any(key.startswith(".") for key in _table(exports)):
        exports = {".": exports} if exports else {}
    return {
        "name": _text(package.get("name")),
        "entries": _texts([package.get(key) for key in ("source", "module", "main", "types")]),
        "exports": _targets(exports),
        "imports": _targets(package.get("imports")),
    }


def _tsconfig(text: str) -> dict[str, Any]:
    config = _json(text)
    options = _table(config.get("compilerOptions"))
    return {
        "extends": _texts(config.get("extends")),
        "baseUrl": _text(options.get("baseUrl")),
        "paths": _targets(options.get("paths")),
    }


def _go_module(text: str) -> dict[str, Any]:
    text = re.sub(r"//[^\n]*", "", text)
    module = _GO_MODULE.search(text)
    return {"module": module[1] if module else ""}


def _cargo(text: str) -> dict[str, Any]:
    manifest = _loaded(tomllib.loads, text)
    library = _table(manifest.get("lib"))
    name = _text(library.get("name")) or _text(_table(manifest.get("package")).get("name"))
    return {"name": name.replace("-", "_"), "lib": _text(library.get("path")) or "src/lib.rs"}


_READERS = {"package.json": _package, "go.mod": _go_module, "Cargo.toml": _cargo}


def read(path: str, source: bytes) -> Facts:
    name = PurePosixPath(path).name
    text = source.decode("utf-8-sig", errors="replace")
    lines = text.removesuffix("\n").count("\n") + 1
    file = Definition(name[:MAX_NAME], name[:MAX_NAME], "file", FILE, FILE, 1, 1, lines, "", "")
    extra = _READERS.get(name, _tsconfig)(text)
    return Facts(PROJECT, [file], [Scope(NOWHERE, FILE)], extra=extra)
