from rest_framework import serializers

from assets.actions.permissions import find_asset
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, operation
from hub.api.shapes.fields import MAX_INT, NoteIn, Text, optional
from hub.api.shapes.memories import OutcomeOut
from reviews.actions.files import remove_file, write_file
from reviews.actions.submitting import Outcome

MAX_FILE_TEXT = 1_000_000


def file_text(required: bool = True) -> Text:
    return Text(
        max_length=MAX_FILE_TEXT, allow_blank=True, trim_whitespace=False, required=required
    )


class FileChangeIn(NoteIn):
    version = serializers.IntegerField(
        min_value=0,
        max_value=MAX_INT,
        required=False,
        help_text="The asset's version when you read the file. 409 if the file changed since",
    )
    proposal = optional(100, "Your waiting edit that this builds on. 409 if another one waits")


class FileIn(FileChangeIn):
    text = file_text()


class FileOutcomeOut(OutcomeOut):
    version = serializers.IntegerField(source="asset.version")


@operation(body=FileIn, returns=FileOutcomeOut)
def put_file(actor: Actor, data: Data, id: str, path: str) -> Outcome:
    """Add or change a text file of a skill.

    If your earlier edit of it still waits for review, this one replaces it.
    """
    return write_file(actor, find_asset(actor, id), path, **data)


@operation(query=FileChangeIn, returns=FileOutcomeOut)
def delete_file(actor: Actor, data: Data, id: str, path: str) -> Outcome:
    """Remove a file from a skill, or propose to."""
    return remove_file(actor, find_asset(actor, id), path, **data)
