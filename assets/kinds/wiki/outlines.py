"""What is kept beside a page's revision."""

from assets.kinds.wiki.headings import anchors, spelling
from assets.kinds.wiki.links import Parsed, with_parents
from assets.kinds.wiki.resolving import link_keys
from assets.models import Revision
from assets.models.wikis import Outline


def outline_of(revision: Revision, parsed: Parsed) -> Outline:
    targets = {link.target for link in parsed.links} - {""}
    headings = [section.trail[-1] for section in parsed.sections if section.trail]
    return Outline(
        revision=revision,
        aliases=parsed.aliases,
        tags=parsed.tags,
        filed_under=sorted({parent for tag in parsed.tags for parent in with_parents(tag)}),
        anchors=anchors(headings),
        spellings=[spelling(heading) for heading in headings],
        links=parsed.links,
        link_keys=sorted({key for one in targets for key in link_keys(revision.entry.path, one)}),
    )
