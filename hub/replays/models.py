from django.db import models
from django.utils import timezone

from hub.accounts.models import Key


class Replay(models.Model):
    """The answer to a write that bore an Idempotency-Key, kept to give it again."""

    key = models.ForeignKey(Key, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField()  # digest of the Idempotency-Key
    request = models.CharField()  # digest of method, path and body
    status = models.PositiveSmallIntegerField()
    # Null once forgotten, or if it held a secret that is shown only once.
    body = models.TextField(null=True)  # noqa: DJ001
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "name"], name="one_replay_a_name")]
