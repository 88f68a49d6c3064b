"""Which repository a short name stands for. Scopes themselves match only by the whole remote."""

from django.db.models import Q

from assets.models import Revision, Turn
from hub.accounts.actors import Actor


def ends_in(repo: str, name: str) -> bool:
    """`github.com/acme/shop` ends in `acme/shop` and in `shop`."""
    return f"/{repo}".endswith(f"/{name}")


def repos_ending_in(actor: Actor, name: str) -> list[str]:
    """Those of the memories, code and turns that the actor can read."""
    ending = Q(repo=name) | Q(repo__endswith=f"/{name}")
    revisions = Revision.objects.restrict(actor).live().filter(ending).order_by()
    turns = Turn.objects.restrict(actor).filter(ending).order_by()
    repos = revisions.values_list("repo", flat=True).union(turns.values_list("repo", flat=True))
    return sorted(repos)
