"""Write a tidied HTML tree as Markdown."""

import re
from typing import Any

from bs4 import Tag
from markdownify import MarkdownConverter

from assets.kinds.wiki.converters import escaping

_LANGUAGE = re.compile(
    r"(?:\blang(?:uage)?-|\bhighlight-(?:source-)?|brush: ?|sourceCode )([\w+#]+)"
)
_MAX_SPAN = 200
# Chinese and Japanese have no spaces, so a line end in the source is not one.
_WRAPPED = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")


def _number(tag: Tag, name: str, most: int) -> int:
    value = str(tag.get(name, "")).strip()
    return min(int(value), most) if value.isdecimal() and len(value) < 10 else 1


def _language(pre: Tag) -> str:
    around = pre.parent
    for tag in filter(None, [pre.find("code"), pre, around, around and around.parent]):
        hints = [*tag.get_attribute_list("class"), tag.get("data-syntaxhighlighter-params")]
        if found := _LANGUAGE.search(" ".join(map(str, hints))):
            return "" if found[1] in ("default", "none", "sourceCode") else found[1].lower()
    return ""


class _Converter(MarkdownConverter):
    def __init__(self) -> None:
        super().__init__(heading_style="atx")
        self._cells: dict[int, str] = {}
        self._counts: dict[int, int] = {}

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return escaping.escape(_WRAPPED.sub("", text).replace("\n", " "))

    def process_text(self, el: Any, parent_tags: Any = None) -> str:
        text: str = super().process_text(el, parent_tags)  # type: ignore[misc]
        if "_noformat" in parent_tags:
            return text if "pre" in parent_tags else text.replace("\n", " ")
        before = el.previous_sibling
        if "_inline" in parent_tags or (before is not None and before.name != "br"):
            return text
        if before is None and el.parent.name not in ("p", "div", "li", "blockquote", "[document]"):
            return text
        return escaping.escape_opening(text.lstrip())

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        target, label = escaping.link_target(str(el.get("href", ""))), text.strip()
        if "_noformat" in parent_tags or not (target and label) or "\n\n" in label:
            return text
        if label.count("[") != label.count("]"):
            label = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", label)
        elif label.startswith("[") and label.endswith("]") and "](" not in label:
            label = f"\\{label[:-1]}\\]"  # or it would read as a [[wiki link]]
        link = f"<{target}>" if label == target and "://" in label else f"[{label}]({target})"
        return text.replace(text.strip(), link, 1)

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        alt = escaping.escape(" ".join(re.sub(r"[\[\]]", " ", str(el.get("alt", ""))).split()))
        source = escaping.link_target(str(el.get("src", "")))
        return f"![{alt}]({source})" if source and "_inline" not in parent_tags else alt

    def convert_input(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        box = "[x] " if el.has_attr("checked") else "[ ] "
        return box if el.get("type") == "checkbox" else ""

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """10² must not read as 102."""
        return f"^{text}" if re.fullmatch(r"[-−+]?\d+|[a-z]", text) else text

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " if "_inline" in parent_tags else "\n" if "pre" in parent_tags else "  \n"

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        code = text.lstrip("\n").rstrip()
        if not code or "pre" in parent_tags:
            return text
        return f"\n\n{escaping.fenced(code, _language(el))}\n\n"

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "pre" in parent_tags:  # a line of code
            return text.removesuffix("\n") + "\n"
        return str(super().convert_div(el, text, parent_tags))  # type: ignore[misc]

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        bullet = "- "
        if el.parent is not None and el.parent.name == "ol":
            number = self._counts.get(id(el.parent), _number(el.parent, "start", 10**8))
            self._counts[id(el.parent)], bullet = number + 1, f"{number}. "
        text = re.sub(r"\A(\[[x ]\]) \s+", r"\1 ", text.strip())
        if "_inline" in parent_tags:
            return f" {text};" if el.find_next_sibling("li") else f" {text} "
        return bullet + re.sub(r"\n(?=.)", "\n" + " " * len(bullet), text) + "\n" if text else ""

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        self._cells[id(el)] = text
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return ""

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """A cell that spans rows is repeated, so that each row can be read alone."""
        rows: list[list[str]] = []
        spans: dict[int, tuple[int, str]] = {}  # by column: the rows still to fill, and with what
        for tr in el.find_all("tr"):
            row = {column: cell for column, (_left, cell) in spans.items()}
            spans = {at: (left - 1, cell) for at, (left, cell) in spans.items() if left > 1}
            column = 0
            for td in tr.find_all(["td", "th"], recursive=False):
                while column in row:
                    column += 1
                for part in range(max(1, _number(td, "colspan", _MAX_SPAN))):
                    row[column] = "" if part else self._cells[id(td)]
                    if (height := _number(td, "rowspan", 10**5)) > 1:
                        spans[column] = height - 1, row[column]
                    column += 1
            if any(cell.strip() for cell in row.values()):
                rows.append([row.get(at, "") for at in range(max(row) + 1)])
        return f"\n\n{text.strip()}\n\n{escaping.table(rows) if rows else ''}\n\n"


def render(tree: Tag) -> str:
    return _Converter().convert_soup(tree).strip()
