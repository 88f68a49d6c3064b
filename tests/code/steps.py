"""Small repositories, as dicts from path to text."""

from textwrap import dedent

from assets.actions.assets import create_asset
from assets.drafts import Draft, Edit
from assets.kinds.code.checkouts import Checkout
from assets.kinds.code.files import read_source
from assets.kinds.code.readers.reading import read_facts
from assets.kinds.code.resolving.resolving import resolve
from reviews.actions.bulk import submit_files
from tests.cast import run_jobs

SHOP = Checkout(
    "example.com/acme/shop", url="https://example.com/acme/shop", branch="main", commit="1" * 40
)


def source(text):
    return dedent(text).removeprefix("\n")


def facts_of(files):
    return {path: read_facts(path, source(text).encode()) for path, text in files.items()}


def links_of(files, kind="calls"):
    """Such as `a.py:main -> b.py:Cart.total`. A guess has `?>`."""
    facts = facts_of(files)

    def named(place):
        name = facts[place.path].definitions[place.definition].qualified
        return f"{place.path}:{name}" if place.definition else place.path

    return {
        f"{named(link.source)} {'?>' if link.guess else '->'} {named(link.target)}"
        for link in resolve(facts)
        if link.kind == kind and link.target
    }


def publish(caller, asset, files, checkout=SHOP):
    """One version, with no importer. A text of None removes the file."""
    bases = {one.entry.path: one for one in asset.revisions.current().for_display()}
    drafts = {
        path: text and read_source(path, source(text).encode(), checkout.scope, [])
        for path, text in files.items()
    } | {checkout.draft().path: checkout.draft()}
    assert all(draft is None or isinstance(draft, Draft) for draft in drafts.values()), drafts
    edits = [Edit(draft, bases.get(path)) for path, draft in drafts.items()]
    outcome = submit_files(caller.actor, asset, [edits], "Sync")
    run_jobs()
    asset.refresh_from_db()
    return outcome


def make_graph(caller, files, checkout=SHOP, name="shop"):
    """Private to the caller, and ready."""
    asset = create_asset(caller.actor, "code", name)
    publish(caller, asset, files, checkout)
    return asset
