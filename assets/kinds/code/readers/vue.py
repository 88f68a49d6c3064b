"""A Vue file: one component, with its scripts and what its template calls."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Point, Range

from assets.kinds.code.facts import CALL, FILE, OBJECT, Facts, Reference
from assets.kinds.code.readers.base import child, parts, visits
from assets.kinds.code.readers.javascript import grammar_for, walk
from assets.kinds.code.readers.javascript_functions import without_overloads
from assets.kinds.code.readers.javascript_modules import finish_exports
from assets.kinds.code.readers.javascript_scopes import Members, Script
from assets.kinds.code.readers.javascript_values import key_of, string_in, unwrapped

_MARKUP = re.compile(
    rb"<!--.*?(?:-->|\Z)"
    rb"|\{\{(?P<code>(?>(?:(?!\{\{|\}\}).)*))\}\}"
    rb"""|<(?P<closes>/?)(?P<tag>[A-Za-z][\w.-]*+)(?P<attributes>(?>(?:"[^"]*+"|'[^']*+'|[^<>"'])*))>""",
    re.S,
)
_ATTRIBUTE = re.compile(rb"""([^\s="']++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++)))?""")
_LOOP = re.compile(rb"\s(?:in|of)\s")
_WORD = re.compile(rb"[A-Za-z_$][\w$]*")
_LANGUAGES = {b"ts": "typescript", b"tsx": "tsx", b"js": "javascript", b"jsx": "javascript"}
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class _Block(NamedTuple):
    attributes: dict[bytes, bytes]
    start: int
    end: int


def _split(source: bytes) -> tuple[list[_Block], list[re.Match[bytes]]]:
    """The scripts, and the tags and expressions of the template."""
    scripts, markup = [], []
    at = depth = 0
    while found := _MARKUP.search(source, at):
        at, tag = found.end(), found["tag"]
        opens = bool(tag) and not found["closes"] and not found["attributes"].endswith(b"/")
        if tag == b"template":
            depth = max(depth + opens - bool(found["closes"]), 0)
        if depth:
            markup.append(found)
        elif tag and tag != b"template" and not found["closes"]:
            end = source.find(b"</" + tag, at) if opens else at
            end = len(source) if end < 0 else end
            given = {one[1]: b"".join(one.groups(b"")[1:]) for one in _attributes(found)}
            if tag == b"script" and given.get(b"lang", b"js") in _LANGUAGES:
                scripts.append(_Block(given, at, end))
            at = end
    return scripts, markup


def _attributes(tag: re.Match[bytes]) -> Iterator[re.Match[bytes]]:
    return _ATTRIBUTE.finditer(tag.string, *tag.span("attributes"))


def _pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("-"))


class _Template:
    """Its expressions are parsed one by one, each where it stands in the file."""

    def __init__(self, script: Script, grammar: Language, scope: int) -> None:
        self._script, self._scope = script, scope
        self._parser = Parser(grammar)
        self._lines = [0, *(found.end() for found in re.finditer(b"\n", script.source))]
        self._roots: list[Node] = []  # kept, so that no two nodes get the same id

    def _point(self, at: int) -> Point:
        row = bisect_right(self._lines, at) - 1
        return Point(row, at - self._lines[row])

    def _call(self, name: str, at: int) -> None:
        row, column = self._point(at)
        call = Reference(self._scope, "calls", tuple(name.split(".")), row + 1, column)
        self._script.facts.references.append(call)

    def _code(self, start: int, end: int, is_handler: bool = False) -> None:
        written = self._script.source[start:end]
        if is_handler and _WORD.fullmatch(written):
            self._call(written.decode(), start)
        elif written.strip():
            self._parser.included_ranges = [Range(self._point(start), self._point(end), start, end)]
            self._roots.append(root := self._parser.parse(self._script.source).root_node)
            walk(self._script, [(root, self._scope)])

    def _hide(self, pattern: bytes) -> None:
        """A loop's or a slot's variables are taken to hold in the whole template."""
        for name in _WORD.findall(pattern):
            self._script.add_name(self._scope, name.decode())

    def read(self, found: re.Match[bytes]) -> None:
        if found["code"]:
            self._code(*found.span("code"))
        if not found["tag"] or found["closes"]:
            return
        tag = found["tag"].decode()
        if len(tag) < 100 and not (tag.isalnum() and tag.islower()):
            self._call(_pascal_case(tag), found.start("tag"))
        for one in _attributes(found):
            name, (start, end) = one[1], one.span(one.lastindex or 1)
            if one.lastindex == 1:
                continue
            if name.startswith((b"#", b"v-slot", b"slot-scope")):
                self._hide(found.string[start:end])
            elif name == b"v-for" and (word := _LOOP.search(found.string, start, end)):
                self._hide(found.string[start : word.start()])
                self._code(word.end(), end)
            elif name.startswith((b":", b"@", b"v-")):
                self._code(start, end, name.startswith((b"@", b"v-on:")))


def _options(script: Script, node: Node) -> Node | None:
    """The object of `export default {…}`."""
    value = unwrapped(script, child(node, "value")) if node.type == "export_statement" else None
    return value if value and value.type == "object" else None


def _given_name(script: Script) -> str | None:
    pairs = (pair for one in parts(script.root) for pair in parts(_options(script, one), "pair"))
    named = next((one for one in pairs if script.text(child(one, "key")) == "name"), None)
    return string_in(script, child(named, "value"))


def _share_returned(script: Script, options: Node, members: int) -> None:
    """What `setup` and `data` return, `this` and the template have."""
    for one in parts(options):
        name = key_of(script, child(one, "name") or child(one, "key"))
        body = child(child(one, "value") or one, "body") if name in ("setup", "data") else None
        returned = child(body, -1) if body and body.type == "statement_block" else None
        for pair in parts(unwrapped(script, child(returned, 0) if returned else body)):
            if pair.type in ("pair", "shorthand_property_identifier"):
                key = key_of(script, child(pair, "key") or pair)
                script.bind(members, key, [(name, CALL, key)], members, pair)


def read(path: str, source: bytes) -> Facts:
    blocks, markup = _split(source)
    code = bytearray(source.translate(_BLANKS))
    for block in blocks:
        code[block.start : block.end] = source[block.start : block.end]
    languages = {_LANGUAGES[block.attributes.get(b"lang", b"js")] for block in blocks}
    language = next((one for one in ("tsx", "typescript") if one in languages), "javascript")
    grammar = grammar_for(language, bytes(code))
    script = Script("vue", grammar, path, bytes(code))
    script.source, script.is_typed = source, language != "javascript"

    name, named_in = _pascal_case(_given_name(script) or script.own_name), script.scope(FILE)
    body = script.symbol(
        named_in, FILE, "component", name, script.root, signature=f"<{name}>", doc=""
    )
    file, component = script.facts.definitions
    script.facts.definitions[-1] = component._replace(
        line=1, first_line=1, last_line=file.last_line
    )
    script.change(body, variables=body)
    members = script.scope(body)
    script.add_name(named_in, name, (OBJECT,), read_in=members)

    setups = [range(one.start, one.end) for one in blocks if b"setup" in one.attributes]
    start: list[tuple[Node | None, int]] = []
    for node in without_overloads(script, parts(script.root)):
        if options := _options(script, node):
            script.planned[options.id] = Members(members)
            _share_returned(script, options, members)
            start += visits(body, options)
        else:
            is_shared = node.type in ("import_statement", "export_statement")
            is_setup = not is_shared and any(node.start_byte in one for one in setups)
            start += visits(body if is_setup else FILE, node)
    walk(script, start)
    for block in blocks:
        if other := block.attributes.get(b"src"):
            script.add_import(FILE, other.decode(errors="replace"), "", "", script.root)
    if not any(one.scope == script.exports and one.name == "default" for one in script.facts.names):
        script.add_name(script.exports, "default", (name,), read_in=named_in)

    template = _Template(script, grammar, script.scope(members, at_top=False))
    for found in markup:
        template.read(found)
    finish_exports(script)
    return script.close()
