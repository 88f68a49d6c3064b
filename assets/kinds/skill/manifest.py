"""Read a SKILL.md leniently: a file that breaks the spec still works for its owner, so warn."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml
from django.utils.translation import gettext as _

from hub.errors import Invalid
from hub.text.cleaning import clean

MAX_NAME = 200

_SPEC_NAME = re.compile("[a-z0-9]+(-[a-z0-9]+)*")
_SPEC_NAME_LENGTH = 64
_SPEC_DESCRIPTION_LENGTH = 1024
_SPEC_COMPATIBILITY_LENGTH = 500

_MAX_YAML = 64_000
_MAX_EXPANDED = 4 * _MAX_YAML
_MAX_DEPTH = 20
_MAX_LINEWISE_KEYS = 200

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FENCE = re.compile("`{3,}|~{3,}")
_KEY = re.compile(r"""["']?(\w[\w.-]*)["']?[ \t]*[:：](?!//)(.*)""")
_BLOCK_MARK = re.compile(r"[|>][+-]?\d?")
_HEADING = re.compile(r"#{1,6}\s+(.*)")
# Headings, rules, comments, tables and images do not describe a skill.
_NOT_PROSE = re.compile(r"#{1,6}(\s|$)|[-=*_ ]{3,}$|<|\||\[?!\[")


@dataclass(frozen=True)
class Manifest:
    name: str
    description: str
    body: str
    fields: dict[str, Any]
    warnings: list[str]


def read_manifest(text: str, folder: str) -> Manifest:
    """`folder` is the name or path of the folder that holds the file, or "" if there is none."""
    text = clean(text).removeprefix("\ufeff")
    if not text.strip():  # or a failed export would replace the skill of the folder's name
        raise Invalid(_("SKILL.md is empty."))
    warnings: list[str] = []
    folder = folder.rstrip("/").rpartition("/")[2]
    front, body = _split(text, warnings)
    fields = _read_fields(front, warnings)
    name = _name(_pop_text(fields, "name", front), folder, body, warnings)
    description = _description(_pop_text(fields, "description", front), body, warnings)
    if len(str(fields.get("compatibility", ""))) > _SPEC_COMPATIBILITY_LENGTH:
        warning = _("Compatibility is over the spec's %(limit)s characters.")
        warnings.append(warning % {"limit": _SPEC_COMPATIBILITY_LENGTH})
    return Manifest(name, description, body, fields, warnings)


def names_a_skill(text: str) -> bool:
    """Whether its front matter has a name and a description."""
    front, _body = _split(clean(text).removeprefix("\ufeff"), [])
    fields = _read_fields(front, [])
    return all(_pop_text(fields, key, front) for key in ("name", "description"))


def _split(text: str, warnings: list[str]) -> tuple[list[str], str]:
    """The lines of the front matter, and the body."""
    lines: list[str] = _LINE.findall(text)
    start = _skip_preamble(lines)
    fence = _FENCE.match(lines[start]) if start < len(lines) else None
    if fence:
        start = _skip_blank(lines, start + 1)
    if start == len(lines) or lines[start].strip() != "---":
        warnings.append(_("There is no front matter."))
        return [], text
    rest = lines[start + 1 :]
    end = next((n for n, line in enumerate(rest) if line.rstrip() in ("---", "...")), None)
    if _is_prose(rest[:end]):
        warnings.append(_("There is no front matter."))
        return [], text
    if end is None:
        warnings.append(
            _("The front matter has no closing ---; it was read to the first blank line.")
        )
        end = next((n for n, line in enumerate(rest) if not line.strip()), len(rest))
    body = rest[end + 1 :]
    if fence:
        warnings.append(_("The front matter is inside a code fence, where clients do not find it."))
        body = _without_closing_fence(body, fence[0])
    return [line.rstrip() for line in rest[:end]], "".join(body[_skip_blank(body, 0) :])


def _is_prose(lines: list[str]) -> bool:
    """A file may also open with --- as a rule."""
    filled = [text for line in lines if (text := line.strip()) and not text.startswith("#")]
    if not filled:
        return any(line.strip() for line in lines)
    opens_mapping = _KEY.match(filled[0]) or filled[0].startswith("{")
    return not (opens_mapping or any(line.startswith(("name:", "description:")) for line in lines))


def _skip_blank(lines: list[str], start: int) -> int:
    return next((n for n in range(start, len(lines)) if lines[n].strip()), len(lines))


def _skip_preamble(lines: list[str]) -> int:
    """Generators and licence tools put a comment above the front matter."""
    start = _skip_blank(lines, 0)
    while start < len(lines) and lines[start].startswith("<!--"):
        end = next((n for n in range(start, len(lines)) if "-->" in lines[n]), len(lines))
        start = _skip_blank(lines, end + 1)
    return start


def _without_closing_fence(body: list[str], fence: str) -> list[str]:
    """The fence closes right after the front matter, or around the whole file."""
    filled = [n for n, line in enumerate(body) if line.strip()]
    if filled and body[filled[0]].strip() == fence:
        return body[filled[0] + 1 :]
    unpaired = sum(line.startswith(fence) for line in body) % 2
    if unpaired and body[filled[-1]].strip() == fence:
        return body[: filled[-1]]
    return body


def _read_fields(front: list[str], warnings: list[str]) -> dict[str, Any]:
    source = "\n".join(front)
    try:
        if len(source) > _MAX_YAML:
            raise OverflowError
        # Only composed, never constructed: no tag runs code, and an alias is still one node.
        root = yaml.compose(source, Loader=yaml.SafeLoader)
        fields = _Expander().value(root, 0) if root else {}
        if isinstance(fields, dict):
            return fields
        warning = _("The front matter is not a YAML mapping; it was read line by line.")
    except (OverflowError, RecursionError):
        warning = _("The front matter is too large or too deeply nested; it was read line by line.")
    except (yaml.YAMLError, ValueError) as error:
        if mark := getattr(error, "problem_mark", None):
            warning = _(
                "The front matter is not valid YAML (its line %(line)s); it was read line by line."
            ) % {"line": mark.line + 1}
        else:
            warning = _("The front matter is not valid YAML; it was read line by line.")
    warnings.append(warning)
    return _linewise(front)


class _Expander:
    """YAML nodes as JSON values, within a budget that aliases cannot multiply."""

    def __init__(self) -> None:
        self._budget = _MAX_EXPANDED

    def value(self, node: yaml.Node, depth: int) -> Any:
        self._budget -= 1 + len(node.value)
        if self._budget < 0 or depth > _MAX_DEPTH:
            raise OverflowError
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return {
                str(self.value(key, depth + 1)): self.value(item, depth + 1)
                for key, item in node.value
            }
        return _scalar(node.tag.rpartition(":")[2], clean(node.value))


def _scalar(tag: str, text: str) -> Any:
    """Typed only where that loses nothing: version 1.10, 007 and NO stay as they were written."""
    if tag == "null":
        return None
    if tag == "bool" and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if tag == "int" and re.fullmatch("0|-?[1-9][0-9]{0,14}", text):
        return int(text)
    if tag == "float" and re.fullmatch(r"-?[0-9]+\.[0-9]+", text):
        number = float(text)
        return number if math.isfinite(number) and str(number) == text else text
    return text


def _linewise(front: list[str]) -> dict[str, Any]:
    """Each `key: value` line, with the lines under it as more of the value."""
    pieces: dict[str, list[str]] = {}
    current: list[str] = []
    for line in front:
        if found := _KEY.match(line if pieces else line.lstrip()):
            if len(pieces) == _MAX_LINEWISE_KEYS:
                break
            value = found[2].strip()
            current = pieces[found[1]] = [] if _BLOCK_MARK.fullmatch(value) else [value]
        elif not line.startswith("#"):
            current.append(line.strip())
    return {key: _linewise_value(list(filter(None, parts))) for key, parts in pieces.items()}


def _linewise_value(parts: list[str]) -> str | list[str]:
    if parts and all(part.startswith("- ") for part in parts):
        return [_unquote(part[2:].strip()) for part in parts]
    return _unquote(" ".join(parts))


def _unquote(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”") else text


def _pop_text(fields: dict[str, Any], wanted: str, front: list[str]) -> str:
    key = wanted if wanted in fields else next((k for k in fields if k.lower() == wanted), wanted)
    value = fields.pop(key, None)
    if isinstance(value, list | dict):  # "[TODO: say what it does]" is a list to YAML
        value = _linewise(front).get(key)
    if isinstance(value, list):
        return " ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).strip()


def _name(declared: str, folder: str, body: str, warnings: list[str]) -> str:
    name = _one_line(declared)
    if not name:
        headings = (found[1] for line in _prose_lines(body) if (found := _HEADING.match(line)))
        name = _one_line(folder) or _one_line(next(headings, "")) or "unnamed-skill"
        warnings.append(_('There is no name, so the skill is called "%(name)s".') % {"name": name})
    elif len(name) > _SPEC_NAME_LENGTH or not _SPEC_NAME.fullmatch(name):
        warning = _(
            'The name "%(name)s" breaks the spec, which allows up to %(limit)s lowercase '
            "letters and digits with single hyphens between them."
        )
        warnings.append(warning % {"name": name, "limit": _SPEC_NAME_LENGTH})
    elif folder and name != folder:
        warning = _('The name "%(name)s" differs from that of its folder, "%(folder)s".')
        warnings.append(warning % {"name": name, "folder": folder})
    return name


def _one_line(text: str) -> str:
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f]", " ", text).split())[:MAX_NAME].rstrip()


def _description(declared: str, body: str, warnings: list[str]) -> str:
    if len(declared) > _SPEC_DESCRIPTION_LENGTH:
        warnings.append(
            _("The description has %(count)s characters; the spec allows %(limit)s.")
            % {"count": f"{len(declared):,}", "limit": f"{_SPEC_DESCRIPTION_LENGTH:,}"}
        )
    if declared:
        return declared
    paragraph = _first_paragraph(body)
    if paragraph:
        warnings.append(_("There is no description, so the first paragraph stands in for it."))
    else:
        warnings.append(_("There is no description."))
    return paragraph


def _first_paragraph(body: str) -> str:
    paragraph: list[str] = []
    for line in _prose_lines(body):
        if line and not _NOT_PROSE.match(line):
            paragraph.append(line)
        elif line.startswith("==="):  # what came before was a heading
            paragraph = []
        elif paragraph:
            break
    text = " ".join(paragraph)
    if len(text) <= _SPEC_DESCRIPTION_LENGTH:
        return text
    # At a space if there is one: half a secret would no longer be recognised and masked.
    return text[: _SPEC_DESCRIPTION_LENGTH - 1].rsplit(" ", 1)[0] + "…"


def _prose_lines(body: str) -> Iterator[str]:
    """The lines, stripped, with those of code blocks and comments made blank."""
    closing = ""
    for found in _LINE.finditer(body):
        line = found[0].strip()
        hidden = bool(closing)
        if closing:
            closing = "" if closing in line else closing
        elif fence := _FENCE.match(line):
            closing, hidden = fence[0], True
        elif line.startswith("<!--") and "-->" not in line:
            closing = "-->"
        yield "" if hidden else line
