"""A skill's first tab: its files, the one that is open, and its card."""

import base64
import posixpath
from collections.abc import Collection
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers

from assets.actions.permissions import may
from assets.actions.versions import read_file, read_version
from assets.contents import text_of
from assets.drafts import Draft
from assets.kinds.skill.files import MANIFEST
from assets.kinds.skill.finding import OpenSkill
from assets.kinds.skill.manifest import read_manifest
from assets.kinds.skill.outcomes import tally
from assets.kinds.skill.resources import File, describe_files
from assets.models import Asset, Entry, Revision
from hub.accounts.actions.members import members
from hub.accounts.actors import Actor
from hub.api.routes.lifecycle.files import MAX_FILE_TEXT
from hub.api.shapes.fields import MAX_INT, Input, Text
from hub.db.queries import named
from hub.errors import NotFound
from hub.text.diffs import lines_of
from hub.text.sections import split_sections
from hub.web.images import image_response, is_image
from hub.web.markdown import Document, render_document, slugs_of
from hub.web.pages import address, paged, read
from hub.web.tags import unhidden
from hub.web.views.assets import render_asset
from hub.web.views.skills.colouring import numbered
from hub.web.views.skills.tree import Node, plant
from hub.web.views.wikis.parts import Part, split_parts

MOST_LINES, MOST_BYTES, LARGEST_DRAWING = 20_000, 2 * MAX_FILE_TEXT, 300_000
MOST_HEADINGS = 60


class ViewIn(Input):
    path = Text(max_length=2000, default=MANIFEST, allow_blank=True, trim_whitespace=False)
    view = serializers.ChoiceField(["source", "image"], required=False, allow_null=True)
    part = serializers.IntegerField(min_value=1, max_value=MAX_INT, default=1)
    section = Text(max_length=2000, default="", allow_blank=True)


def _part_number(parts: list[Part], asked: dict[str, Any]) -> int:
    """Of the part that holds the section, or else the one that was asked for. From 1."""
    if asked["section"] and len(parts) > 1:
        last = [one.trail[-1] for one in split_sections(parts[-1].text) if one.trail]
        slugs = slugs_of(parts[-1].earlier + last)
        if asked["section"] in slugs:
            at = slugs.index(asked["section"])
            return sum(len(part.earlier) <= at for part in parts)
    return min(int(asked["part"]), len(parts))


def _rendered(part: Part, path: str, paths: Collection[str], base: str) -> Document:
    """Links lead to the skill's own files, from the file's folder or else from the skill's."""
    known = {*paths, *(posixpath.dirname(one) for one in paths)}

    def target(written: str) -> str:
        tried = (posixpath.join(at, written) for at in (posixpath.dirname(path), ""))
        return next((one for one in map(posixpath.normpath, tried) if one in known), "")

    def link(written: str) -> str | None:
        return base + urlencode({"path": to}) if (to := target(written)) else None

    def image(written: str) -> str | None:
        to = target(written)
        return base + urlencode({"path": to, "view": "image"}) if is_image(to) else None

    return render_document(part.text, link, image, part.earlier)


def _front_matter(fields: dict[str, Any]) -> list[tuple[str, str]]:
    def shown(value: Any) -> str:
        if isinstance(value, dict):
            return "\n".join(f"{key}: {shown(one)}" for key, one in value.items())
        if isinstance(value, list):
            return ", ".join(map(shown, value))
        return "" if value is None else str(value).strip()

    return [(name, shown(value)) for name, value in fields.items()]


def _file(
    file: File, revision: Revision, asked: dict[str, Any], paths: Collection[str], base: str
) -> dict[str, Any]:
    name, source = file.path.lower(), asked.get("view") == "source"
    is_markdown = name.endswith((".md", ".markdown"))
    if file.binary or (file.size > MOST_BYTES and (source or not is_markdown)):
        return {"picture": file.binary and not file.withdrawn and is_image(file.path)}
    text = text_of(Draft.of(revision)) or ""
    lines = lines_of(text)
    is_drawing = name.endswith(".svg") and 0 < file.size <= LARGEST_DRAWING
    context: dict[str, Any] = {
        "lines": len(lines),
        "editable": len(text) <= MAX_FILE_TEXT,
        "has_preview": is_drawing or is_markdown,
    }
    if source or not context["has_preview"]:
        listing = numbered(file.path, unhidden("".join(lines[:MOST_LINES])))
        return context | {"source": True, "listing": listing, "is_cut": len(lines) > MOST_LINES}
    if is_drawing:  # as an image, it can run no script and load nothing
        return context | {"drawing": base64.b64encode(text.encode()).decode()}
    if file.path == MANIFEST:
        manifest = read_manifest(text, revision.title)
        context |= {"front_matter": _front_matter(manifest.fields), "warnings": manifest.warnings}
        text = revision.text
    parts = split_parts(text)
    number = _part_number(parts, asked)
    document = _rendered(parts[number - 1], file.path, paths, base)
    outline = [one for one in document.outline if one.level <= 3]
    if len(outline) > MOST_HEADINGS:
        outline = [one for one in outline if one.level <= 2][:MOST_HEADINGS]
    return context | {"document": document, "outline": outline, "part": number, "parts": len(parts)}


def _about(actor: Actor, skill: OpenSkill) -> dict[str, Any]:
    card = skill.card()
    maintainer = named(card.maintainer.removeprefix("@"), "user__username")
    return {
        "stranger": card.maintainer and not members(actor.team).filter(maintainer).exists(),
        "card": card,
        "overdue": card.review_by and card.review_by <= timezone.localdate(),
        "tally": tally(actor, skill.asset, skill.version),
    }


def content(request: HttpRequest, actor: Actor, asset: Asset, number: int | None) -> HttpResponse:
    asked = read(ViewIn, request.GET)
    path, view = asked["path"].removesuffix("/"), asked.get("view")
    if view == "image":
        return image_response(read_file(actor, asset, path, number))
    revisions = read_version(actor, asset, number)
    version = asset.version if number is None else number
    files = describe_files(revisions)
    root, way = plant(files, path)
    if not way and path not in (MANIFEST, ""):
        raise NotFound(_("No such file."))
    node: Node = way[-1] if way else root
    at = "" if number is None else f"version={number}&"
    base = f"{address(actor, 'asset', asset.pk)}?{at}"
    manifest = revisions.filter(entry__kind=Entry.Kind.SKILL).first()
    context: dict[str, Any] = {
        "number": number,
        "newest": version == asset.version,
        "here": base,
        "root": root,
        "way": way,
        "node": node,
        "skill": manifest,
        "may_withdraw": may(actor, "withdraw", asset),
        "card_revision": revisions.filter(entry__kind=Entry.Kind.CARD).first(),
    }
    if node.file:
        revision = revisions.get(pk=node.file.revision)
        paths = [one.path for one in files]
        context |= {"file": node.file, "revision": revision}
        context |= _file(node.file, revision, asked, paths, base)
    else:
        context["rows"] = paged(request, node.children)
    if manifest and node.path == MANIFEST:
        context |= _about(actor, OpenSkill(asset, version, manifest))
    return render_asset(request, actor, asset, "content", "skills/content.html", **context)
