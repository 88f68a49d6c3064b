"""Tell which of a skill's files a client may run, or a reviewer cannot read. The hub runs none."""

import re
from pathlib import PurePosixPath

from django.db import models
from django.utils.translation import gettext_lazy as _

from assets.kinds.skill.manifest import read_manifest
from hub.text.decoding import decode

HEAD = 4096  # bytes of a file that are enough to tell

_SCRIPTS = frozenset(
    """.sh .bash .zsh .fish .ksh .csh .command .ps1 .psm1 .bat .cmd .vbs .applescript .py .pyw
    .ipynb .js .mjs .cjs .jsx .ts .mts .cts .tsx .rb .pl .php .lua .r .jl .tcl .awk .go .rs .java
    .kt .kts .groovy .swift .cs .c .cpp .exs .sql .mk""".split()  # noqa: SIM905
)
# They hold commands that a build tool or a client runs.
_RUN_BY_TOOLS = frozenset(
    """makefile justfile rakefile dockerfile taskfile.yml package.json hooks.json .mcp.json
    .envrc .bashrc .zshrc .profile""".split()  # noqa: SIM905
)
_PROGRAMS = frozenset(".exe .dll .so .dylib .jar .wasm .pyc .msi .apk .whl .node".split())  # noqa: SIM905
# ELF, Mach-O in three forms, a Java class or a universal Mach-O, and WebAssembly.
_MAGIC = (
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",
    b"\xce\xfa\xed\xfe",
    b"\xfe\xed\xfa",
    b"\xca\xfe\xba\xbe",
    b"\0asm",
)
_INLINE_COMMAND = re.compile(r"(?:^|\s)!`[^`\n]+`|^```!", re.MULTILINE)
# Also by its looks: a client may read front matter that is too long or too odd for the hub.
_HOOKS = re.compile(r"""(?:^|[{,])[ \t]*+["']?hooks["']?[ \t]*+:""", re.MULTILINE)


class Hazard(models.TextChoices):
    SCRIPT = "script", _("Script")
    EXECUTABLE = "executable", _("Executable")
    BINARY = "binary", _("Binary")
    COMMANDS = "commands", _("Runs commands")  # a SKILL.md, as some clients load it


def hazard_of(path: str, head: bytes, is_text: bool) -> Hazard | None:
    """Of a resource file. `head` is how it starts."""
    name = PurePosixPath(path.lower())
    binary = bool(head) and not is_text
    if name.suffix in _PROGRAMS or (binary and head.startswith((*_MAGIC, b"MZ"))):
        return Hazard.EXECUTABLE
    shebang = head.removeprefix(b"\xef\xbb\xbf").startswith(b"#!")
    among_scripts = not name.suffix and bool({"scripts", "bin", "hooks"} & set(name.parts[:-1]))
    if shebang or name.suffix in _SCRIPTS or name.name in _RUN_BY_TOOLS:
        return Hazard.SCRIPT
    return Hazard.BINARY if binary else Hazard.SCRIPT if among_scripts and head else None


def manifest_hazard(data: bytes) -> Hazard | None:
    """Of a whole SKILL.md."""
    manifest = read_manifest(text := decode(data), "")
    hooks = "hooks" in manifest.fields or _HOOKS.search(text.removesuffix(manifest.body))
    return Hazard.COMMANDS if hooks or _INLINE_COMMAND.search(manifest.body) else None
