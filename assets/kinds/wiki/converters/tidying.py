"""Take the clutter out of a page, and turn what exports mean by their markup into plain tags."""

import re
from urllib.parse import quote, unquote

from bs4 import BeautifulSoup, Tag

from assets.kinds.wiki.converters.parsing import HEADINGS

_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all", re.I)
_CLUTTER_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "menu", "menubar"}
# Whole ids and classes. Those of the last two lines are Confluence's, MediaWiki's and Sphinx's.
_CLUTTER = """nav navbar navigation sidebar breadcrumb breadcrumbs footer site-footer site-header
cookie-banner cookie-consent skip-link sr-only toc table_of_contents page-header-icon
page-cover-image breadcrumb-section page-metadata toc-macro expand-control-icon mw-editsection
mw-jump-link headerlink sphinxsidebar linenos lineno"""
_CLUTTER_NAMES = set(_CLUTTER.split())
_BLOCKS = """article aside center details figure footer header main section summary address
fieldset dl dt dd nav"""
_RENAMED = dict.fromkeys(_BLOCKS.split(), "div") | {"tt": "code", "strike": "del"}
_CALLOUTS = {"confluence-information-macro", "callout", "admonition"}
_ANCHOR_MARK = re.compile("[¶#§↑↩🔗][\ufe0e\ufe0f]?")
_WORD_ITEM = re.compile(r"mso-list:\s*l\d+\s+level(\d)")
_WORD_BULLET = re.compile(r"mso-list:\s*Ignore")


def words(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def classes(tag: Tag) -> set[str]:
    return set(filter(None, tag.get_attribute_list("class")))


def _is_main(tag: Tag) -> bool:
    return tag.name == "main" or tag.get("role") == "main"


def _is_clutter(tag: Tag) -> bool:
    if tag.has_attr("hidden") or _HIDDEN.search(str(tag.get("style", ""))):
        return True
    if tag.name == "nav" or tag.get("role") in _CLUTTER_ROLES:
        return not tag.find(_is_main)
    if tag.name in ("header", "footer"):
        inside = tag.find_parent(["article", "main", "section", "blockquote"])
        return not inside and not tag.find("h1")
    if not _CLUTTER_NAMES.isdisjoint(classes(tag)):
        return not tag.find("h1") and not tag.find(_is_main)
    # Generators name a section after its heading, and that may well be "Navigation".
    name = str(tag.get("id", ""))
    if name not in _CLUTTER_NAMES or tag.name in HEADINGS or tag.find("h1"):
        return False
    heading = tag.find(HEADINGS)
    return not heading or name not in words(heading).lower().replace(" ", "-")


def drop_clutter(soup: BeautifulSoup) -> None:
    for tag in soup.find_all(True):
        if not tag.decomposed and _is_clutter(tag):
            tag.decompose()
    for link in soup.find_all("a", rel=["next", "prev", "up"]):  # a manual's "Next: …, Up: …"
        row = None if link.decomposed else link.parent
        if row and row.name in ("p", "td", "li") and len(words(row)) < 200:
            row.decompose()
    mains = soup.find_all(_is_main)
    if len(mains) == 1 and words(main := mains[0]):
        headings = [] if main.find("h1") else soup.find_all("h1")
        kept = [tag.extract() for tag in [*headings[:1], main]]
        soup.clear()
        soup.extend(kept)


def _word_lists(soup: BeautifulSoup) -> None:
    """Word writes an item as a paragraph with its level in the style and its bullet as text."""
    lists: list[Tag] = []
    for item in soup.find_all("p", style=_WORD_ITEM):
        level = max(1, int(_WORD_ITEM.findall(str(item["style"]))[0]))
        bullet = item.find("span", style=_WORD_BULLET)
        label = words(bullet.extract()) if bullet else ""
        name = "ol" if re.search(r"\d|\w[.)、]", label) else "ul"
        if not lists or item.find_previous_sibling() is not lists[0]:
            lists = []
        del lists[level:]
        if len(lists) == level and lists[-1].name != name:
            lists.pop()
        if len(lists) < level:
            new = soup.new_tag(name, start=label.rstrip(".)、"))
            if lists:
                lists[-1].find_all("li", recursive=False)[-1].append(new)
            else:
                item.insert_before(new)
            lists.append(new)
        item.name = "li"
        lists[-1].append(item)


def _is_layout(table: Tag) -> bool:
    """A Markdown cell is one line, so a table that holds a page's blocks gives way to them."""
    if table.get("role") == "presentation" or table.find(["table", "pre"]):
        return True
    if table.find(HEADINGS) and not table.find("th"):
        return True
    return all(len(row.find_all(["td", "th"], limit=2)) < 2 for row in table.find_all("tr"))


def _tables(soup: BeautifulSoup) -> None:
    layout = {id(table) for table in soup.find_all("table") if _is_layout(table)}
    parts = soup.find_all(["table", "thead", "tbody", "tfoot", "tr", "td", "th"])
    owners = [part if part.name == "table" else part.find_parent("table") for part in parts]
    for part, owner in zip(parts, owners, strict=True):
        if owner is None or id(owner) in layout:
            part.name = "div"


def _goes_on(before: Tag, items: Tag) -> bool:
    first = items.find(True)
    alike = before.name == items.name and classes(items) == classes(before)
    return bool((alike and classes(items)) or (first and first.name in ("ul", "ol")))


def _join_lists(soup: BeautifulSoup) -> None:
    """Notion gives each item a list of its own, and editors put a sublist beside its item."""
    for items in soup.find_all(["ul", "ol"]):
        before = next(
            (tag for tag in items.previous_siblings if isinstance(tag, Tag) or tag.text.strip()),
            None,
        )
        if not isinstance(before, Tag):
            continue
        if before.name == "li":
            before.append(items)
        elif before.name in ("ul", "ol") and _goes_on(before, items):
            before.extend(list(items.children))
            items.extract()


def _heading_at(target: Tag) -> Tag | None:
    if target.name in HEADINGS:
        return target
    first = target.find(True) if words(target) else target.find_next(True)
    return target.find_parent(HEADINGS) or (first if first and first.name in HEADINGS else None)


def _links(soup: BeautifulSoup) -> None:
    """Markdown has no ids: a link within the page names a heading, or becomes plain words."""
    links = soup.find_all("a", href=True)
    for link in links:
        if str(link["href"]).startswith("#") and _ANCHOR_MARK.fullmatch(words(link)):
            link.clear()
    targets = {tag.get("id") or tag.get("name"): tag for tag in reversed(soup.find_all(True))}
    for link in links:
        address = str(link["href"]).strip()
        if address.startswith("#"):
            target = None if link.find_parent(HEADINGS) else targets.get(unquote(address[1:]))
            heading = _heading_at(target) if target else None
            link["href"] = f"#{quote(words(heading), safe='')}" if heading else ""
        elif not re.match(r"\w+:|//", address):
            link["href"] = re.sub(r"\?[^#]*", "", address).replace("\\", "/")


def simplify(soup: BeautifulSoup) -> None:
    _word_lists(soup)
    _tables(soup)
    _join_lists(soup)
    _links(soup)
    for tag in soup.find_all(True):
        named = classes(tag)
        if "checkbox" in named and named & {"checkbox-on", "checkbox-off"}:  # Notion's
            tag.name, tag["type"] = "input", "checkbox"
            tag.attrs |= {"checked": ""} if "checkbox-on" in named else {}
        elif named & _CALLOUTS and tag.name in ("div", "figure", "aside"):
            tag.name = "blockquote"
        elif "emoticon" in named or (tag.name == "img" and "images/icons/" in str(tag.get("src"))):
            tag["src"] = ""
        elif tag.name in ("b", "strong") and tag.find_parent([*HEADINGS, "b", "strong"]):
            tag.name = "span"
        elif tag.name in ("b", "strong", "i", "em") and tag.find(["p", "div", "li", *HEADINGS]):
            tag.name = "div"  # emphasis cannot span blocks
        tag.name = _RENAMED.get(tag.name, tag.name)
