"""Sum a task up for whoever continues, from what the reader may read of it."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from assets.models import Evidence, Revision, Task
from assets.models.tasks import Stretch
from assets.task_links import Kind, links_from
from hub.accounts.actors import Actor
from hub.pipeline.tasks.describing import MAX_FILES
from hub.pipeline.tasks.stretches import BY_MODEL
from hub.pipeline.tasks.wording import shortened
from reviews.models import Proposal

STRETCHES, MEMORIES, LINES = 20, 30, 12
Type = Revision.Type


@dataclass(frozen=True)
class Linked:
    task: Task
    kind: Kind
    anchors: list[str]


@dataclass(frozen=True)
class Progress:
    """All of it takes the access of the sessions that it comes from."""

    stretches: list[Stretch]  # the latest, oldest first
    summary: str
    links: list[Linked]
    skills: list[Proposal]

    @property
    def earlier(self) -> list[tuple[Task, list[Linked]]]:
        """Each linked task once, with its links."""
        tasks = dict.fromkeys(link.task for link in self.links)
        return [(task, [link for link in self.links if link.task == task]) for task in tasks]


def _memories(actor: Actor, stretches: list[Stretch]) -> list[tuple[str, str]]:
    within = Stretch.objects.filter(
        pk__in=[one.pk for one in stretches],
        session=OuterRef("turn__session"),
        start__lte=OuterRef("turn__position"),
        end__gt=OuterRef("turn__position"),
    )
    sessions = [one.session_id for one in stretches]
    cited = Evidence.objects.filter(Exists(within), turn__session__in=sessions)
    found = Revision.objects.restrict(actor).live().filter(pk__in=cited.values("revision"))
    found = found.filter(
        type__in=[Type.DECISION, Type.CONSTRAINT, Type.REJECTED_APPROACH, Type.DIAGNOSIS]
    )
    return list(found.order_by("-occurred_at", "-pk").values_list("type", "text")[:MEMORIES])[::-1]


def _noted(stretches: list[Stretch], name: str) -> list[str]:
    """In a model's words where there are any."""
    return [
        line
        for one in stretches
        for line in one.notes.get(BY_MODEL + name) or one.notes.get(name, [])
    ]


def _last_check(stretches: list[Stretch]) -> list[str]:
    results = {"passed": _("passed"), "failed": _("failed"), "unknown": _("result not seen")}
    checks = [one.notes["check"] for one in stretches if one.notes.get("check")]
    return [f"`{command}`: {results[result]}" for command, result in checks[-1:]]


def _summary(actor: Actor, task: Task, stretches: list[Stretch]) -> str:
    if not stretches:
        return ""
    memories, last = _memories(actor, stretches), stretches[-1]

    def known(*types: str) -> list[str]:
        return [shortened(text, 500) for type, text in memories if type in types]

    failures = [line for one in stretches for line in one.notes.get("failed", [])]
    failures += _noted(stretches, "failed") + known(Type.REJECTED_APPROACH, Type.DIAGNOSIS)
    files = list(dict.fromkeys(_noted(stretches, "files")))
    sections = {
        _("Done so far"): _noted(stretches, "done"),
        _("Decisions made"): known(Type.DECISION),
        _("Constraints and preferences"): known(Type.CONSTRAINT),
        _("What failed, and why"): failures,
        _("Files changed"): [", ".join(files[-MAX_FILES:])],
        _("Last check"): _last_check(stretches),
        _("Still open"): _noted([last], "open"),
    }
    ending = last.get_ending_display() + (f" ({last.proof})" if last.proof else "")
    parts = [f"{_('Goal')}: {shortened(task.goal or task.name, 600)}\n{_('Outcome')}: {ending}"]
    for heading, lines in sections.items():
        if kept := list(dict.fromkeys(filter(None, lines)))[-LINES:]:
            parts.append("\n- ".join([f"{heading}:", *kept]))
    return "\n\n".join(parts)


def progress_of(actor: Actor, task: Task) -> Progress:
    """Of a task that the actor may read."""
    own = task.stretches.restrict(actor).select_related("session")
    stretches = list(own.order_by("-ended_at")[:STRETCHES])[::-1]
    links = links_from(actor, task)
    linked = Task.objects.restrict(actor).in_bulk([link.task_id for link in links])
    drafts = [one.skill_id for one in stretches if one.skill_id]
    skills = Proposal.objects.restrict(actor).filter(changes__revision__in=drafts)
    return Progress(
        stretches,
        _summary(actor, task, stretches),
        [
            Linked(linked[one.task_id], one.kind, one.anchors)
            for one in links
            if one.task_id in linked
        ],
        list(skills.select_related("asset", "asset__fork").order_by("created_at")),
    )
