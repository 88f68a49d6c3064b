"""Read a Python file."""

from functools import partial

from assets.kinds.code.facts import Facts, Reference
from assets.kinds.code.readers import (
    python_definitions,
    python_imports,
    python_names,
    python_references,
)
from assets.kinds.code.readers.python_scopes import PythonFile

_HANDLERS = {
    **python_definitions.HANDLERS,
    **python_imports.HANDLERS,
    **python_names.HANDLERS,
    **python_references.HANDLERS,
}


def _may_lead_somewhere(file: PythonFile, reference: Reference) -> bool:
    """Most names that are read are local variables."""
    if reference.kind != "uses" or len(reference.target) > 1:
        return True
    key = (reference.scope, reference.target[0])
    return key not in file.locals or key in file.imports


def read(path: str, source: bytes) -> Facts:
    file = PythonFile(path, source)
    file.builder.walk({kind: partial(handler, file) for kind, handler in _HANDLERS.items()})
    facts = file.builder.finish(file.docstring(file.builder.root) or "")
    if file.listed is not None and file.listed_fully:
        facts.extra["all"] = dict.fromkeys(file.listed, True)
    facts.references = [one for one in facts.references if _may_lead_somewhere(file, one)]
    return facts
