from assets.models import digests, skills, wikis  # noqa: F401
from assets.models.assets import Asset, Binding, GroupGrant, UserGrant, Version
from assets.models.entries import Entry, EntryLink, Evidence, Revision
from assets.models.feedback import Feedback
from assets.models.forks import Fork, MergeBase
from assets.models.layers import Document, Placement
from assets.models.search import Corpus, Passage, PassageCount, Speaker, TermCount, Vector
from assets.models.sessions import Session, ToolCall, Turn
from assets.models.tasks import Baseline, Task

__all__ = [
    "Asset",
    "Baseline",
    "Binding",
    "Corpus",
    "Document",
    "Entry",
    "EntryLink",
    "Evidence",
    "Feedback",
    "Fork",
    "GroupGrant",
    "MergeBase",
    "Passage",
    "PassageCount",
    "Placement",
    "Revision",
    "Session",
    "Speaker",
    "Task",
    "TermCount",
    "ToolCall",
    "Turn",
    "UserGrant",
    "Vector",
    "Version",
]
