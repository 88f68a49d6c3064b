"""Store what source files define. These rows come and go with their revisions' passages."""

from collections.abc import Mapping, Sequence

from django.db.models import Q, QuerySet

from assets.kinds.code.facts import FILE, NOWHERE, Definition, Facts, Scope
from assets.kinds.code.files import is_test
from assets.kinds.code.languages import language_of
from assets.kinds.code.parsing import lines_of, pack, parse, unpack
from assets.models import CodeFile, Edge, Revision, Symbol
from hub.db.copying import copy_rows


def _symbols(revision: Revision, facts: Facts) -> list[Symbol]:
    return [
        Symbol(
            asset_id=revision.asset_id,
            file_id=revision.pk,
            position=position,
            parent=NOWHERE if position == FILE else facts.scopes[one.scope].definition,
            name=one.name,
            qualified=one.qualified,
            kind=one.kind,
            line=one.line,
            first_line=one.first_line,
            last_line=one.last_line,
            signature=one.signature,
            doc=one.doc,
        )
        for position, one in enumerate(facts.definitions)
    ]


def _bare(path: str) -> Facts:
    """For a file that was restored or copied, and that this release cannot parse."""
    name = path.rpartition("/")[2]
    file = Definition(name, name, "file", FILE, FILE, 1, 1, 1, "", "")
    return Facts(language_of(path), [file], [Scope(NOWHERE, FILE)])


def store_symbols(revisions: Sequence[Revision], parsed: Mapping[int, bytes]) -> dict[int, Facts]:
    """`parsed` has the facts of those that were read ahead. Both are by revision id."""
    found, files = {}, []
    for revision in revisions:
        path = revision.entry.path
        packed = parsed.get(revision.pk) or parse(path, revision.text)
        facts = found[revision.pk] = unpack(packed) if packed else _bare(path)
        files.append(
            CodeFile(
                revision=revision,
                asset_id=revision.asset_id,
                path=path,
                language=facts.language,
                lines=len(lines_of(revision.text)),
                symbol_count=len(facts.definitions) - 1,
                is_test=is_test(path),
                facts=packed or pack(facts),
            )
        )
    CodeFile.objects.bulk_create(files, batch_size=200)
    copy_rows([one for revision in revisions for one in _symbols(revision, found[revision.pk])])
    return found


def drop_symbols(files: QuerySet[CodeFile]) -> None:
    symbols = Symbol.objects.filter(file__in=files)
    Edge.objects.filter(Q(source__in=symbols) | Q(target__in=symbols)).delete()
    symbols.delete()
    files.only("pk").delete()
