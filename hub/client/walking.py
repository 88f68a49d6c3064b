"""Find the files of an import on disk, and put them in batches that keep each skill whole."""

import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

BATCH_FILES = 200
BATCH_BYTES = 16 * 1024 * 1024

_LITTER = {"__macosx", ".ds_store", ".git", "thumbs.db", "desktop.ini"}
_PAGES = (".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx")


@dataclass(frozen=True)
class File:
    path: str  # as the hub will know it
    source: Path
    size: int


@dataclass(frozen=True)
class LeftOut:
    path: str
    result: Literal["skipped", "failed"]
    detail: str


# Files that must travel in one request: an outermost skill's folder, or else a single file.
Unit = list[File]


def walk(target: Path) -> Iterator[File | LeftOut]:
    """The files at or under `target` in sorted order, their paths beginning with its name."""
    root = Path(os.path.realpath(target))
    given = root if target.name == ".." else target.absolute()
    path = given.name
    if _is_manifest(path):
        path = f"{given.parent.resolve().name}/{path}".lstrip("/")
    return _visit(root, path, root, frozenset())


def is_page(file: File) -> bool:
    return file.path.lower().endswith(_PAGES)


def units(files: list[File]) -> list[Unit]:
    paths = [PurePosixPath(file.path) for file in files]
    skills = {path.parent for path in paths if _is_manifest(path.name)}
    grouped: dict[PurePosixPath, Unit] = {}
    for file, path in zip(files, paths, strict=True):
        owner = next((folder for folder in reversed(path.parents) if folder in skills), path)
        grouped.setdefault(owner, []).append(file)
    return list(grouped.values())


def batches(units: Iterable[Unit]) -> Iterator[list[Unit]]:
    batch: list[Unit] = []
    count = size = 0
    for unit in units:
        unit_size = sum(file.size for file in unit)
        if batch and (count + len(unit) > BATCH_FILES or size + unit_size > BATCH_BYTES):
            yield batch
            batch, count, size = [], 0, 0
        batch.append(unit)
        count += len(unit)
        size += unit_size
    if batch:
        yield batch


def unreadable(path: str, error: OSError) -> LeftOut:
    return LeftOut(path, "failed", f"It cannot be read: {error.strerror or error}.")


def _visit(source: Path, path: str, root: Path, above: frozenset[Path]) -> Iterator[File | LeftOut]:
    # Whatever the locale: cron's is often plain ASCII.
    path = path.encode(errors="surrogateescape").decode(errors="surrogateescape")
    if path != (legible := path.encode(errors="replace").decode()):
        yield LeftOut(legible, "failed", "Its name is not UTF-8. Rename it.")
        return
    try:
        if source.is_symlink():
            source = Path(os.path.realpath(source))
            if fault := _link_fault(source, root, above):
                yield LeftOut(path, "skipped", f"It is a symbolic link that {fault}.")
                return
        status = source.stat()
        if stat.S_ISDIR(status.st_mode):
            for child in sorted(source.iterdir()):
                if not is_litter(child.name):
                    inner = f"{path}/{child.name}".lstrip("/")
                    yield from _visit(child, inner, root, above | {source})
        elif stat.S_ISREG(status.st_mode):
            source.open("rb").close()
            yield File(path, source, status.st_size)
        else:
            yield LeftOut(path, "skipped", "It is not a regular file.")
    except OSError as error:
        yield unreadable(path, error)


def _link_fault(target: Path, root: Path, above: frozenset[Path]) -> str | None:
    if not target.is_relative_to(root):
        return "leads out of the imported folder"
    if any(is_litter(part) for part in target.relative_to(root).parts):
        return "leads to a file that is never imported"
    if target in above:
        return "leads back to a folder above it"
    return None if target.exists() else "leads nowhere"


def is_litter(name: str) -> bool:
    return name.lower() in _LITTER or name.startswith("._")


def _is_manifest(name: str) -> bool:
    return name.lower() == "skill.md"
