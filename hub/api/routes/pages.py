from rest_framework import serializers

from assets.actions.permissions import find_asset
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.routes.lifecycle.files import FileChangeIn, FileOutcomeOut, file_text
from hub.api.routes.wikis import read_page
from hub.api.shapes.fields import optional
from reviews.actions.files import MAX_PATH
from reviews.actions.pages import remove_page, write_page
from reviews.actions.submitting import Outcome


class WikiPageIn(FileChangeIn):
    text = file_text(required=False)
    move_to = optional(MAX_PATH, "A new path for the page. With it, `text` may be left out")
    relink = serializers.BooleanField(
        default=True, help_text="With `move_to`: rewrite the links that the move would break"
    )


class WrittenPageOut(FileOutcomeOut):
    path = serializers.CharField()
    similar = serializers.ListField(
        child=serializers.CharField(),
        help_text="For a new path: the paths of pages that have nearly the same name",
    )
    relinked = serializers.ListField(
        child=serializers.CharField(), help_text="After a move: the pages whose links were changed"
    )


@operation(body=WikiPageIn, returns=WrittenPageOut)
def put_page(actor: Actor, data: Data, id: str, path: str) -> Data:
    """Add, change or move a page of a wiki, or propose to.

    A path without an ending gets `.md`. If your earlier edit of the page still waits for review,
    this one replaces it.
    """
    written = write_page(actor, find_asset(actor, id), path, **data)
    outcome = written.outcome
    return vars(outcome) | {
        "state": outcome.state,
        "path": written.path,
        "similar": written.similar,
        "relinked": written.relinked,
    }


@operation(query=FileChangeIn, returns=FileOutcomeOut)
def delete_page(actor: Actor, data: Data, id: str, path: str) -> Outcome:
    """Remove a page or an attachment from a wiki, or propose to."""
    return remove_page(actor, find_asset(actor, id), path, **data)


ROUTES = {
    "assets/<str:id>/pages/<path:path>": endpoint(get=read_page, put=put_page, delete=delete_page)
}
