from django.db import models
from django.utils import timezone

from hub.accounts.models import Team, User
from hub.db.fields import MaskedText


class Event(models.Model):
    """One change. Names are kept as text, so history stays readable after someone leaves.

    An event never holds an entry's text: a purge has nothing to erase here.
    """

    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    user_name = models.CharField(blank=True)  # blank for the operator's commands
    agent_name = models.CharField(blank=True)
    action = models.CharField()
    target = models.CharField()
    label = MaskedText(blank=True)
    # The id of the asset concerned, if any. The event takes that asset's access.
    asset = models.CharField(blank=True, db_collation="C")
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["team", "-id"], name="event_in_order"),
            models.Index(fields=["team", "-created_at"], name="event_by_time"),
            models.Index(fields=["asset", "-id"], name="event_by_asset"),
        ]
