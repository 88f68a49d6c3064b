"""A skill's tools: load it in steps, say how a use went, and propose a patch."""

from dataclasses import asdict

from assets.kinds.skill import finding, loading
from assets.kinds.skill.bodies import MOST_CHARS, PART_LENGTH, SMALLEST_PART
from assets.kinds.skill.files import MANIFEST
from assets.kinds.skill.finding import LISTING_BUDGET, OpenSkill, named_task, open_skill
from assets.kinds.skill.resources import read_resource
from assets.models import Asset
from assets.models.skills import SkillUse
from assets.scopes import Scope
from hub.accounts.actors import Actor
from hub.recall.outcomes import report_outcome
from hub.tools.definitions import Data, Param, Tool
from reviews.actions.skills import patch_file

LONGEST_NOTE = 4000


def _opened(actor: Actor, asset: Asset, params: Data) -> OpenSkill:
    return open_skill(actor, asset.pk, params["version"], named_task(actor, params["task"]))


def _list(actor: Actor, asset: None, params: Data) -> Data:
    task, scope = named_task(actor, params["task"]), Scope.of({"repo": params["repo"]})
    return asdict(
        finding.list_skills(
            actor, params["bound"], task, scope, params["max_chars"], params["offset"]
        )
    )


def _load(actor: Actor, asset: Asset, params: Data) -> Data:
    part = params["section"], params["offset"], params["max_chars"]
    return loading.load_skill(actor, _opened(actor, asset, params), *part)


def _read_file(actor: Actor, asset: Asset, params: Data) -> Data:
    piece = params["path"], params["offset"], params["max_chars"]
    return asdict(read_resource(_opened(actor, asset, params), *piece))


def _report(actor: Actor, asset: Asset, params: Data) -> Data:
    use = report_outcome(actor, asset.pk, **params)
    return {"id": use.pk, "skill": use.asset_id, "version": use.version, "result": use.result}


def _patch(actor: Actor, asset: Asset, params: Data) -> Data:
    outcome = patch_file(actor, asset, **params)
    return {
        "state": outcome.state,
        "proposal": outcome.proposal and outcome.proposal.pk,
        "version": outcome.asset.version,
    }


def _max_chars(default: int) -> Param:
    about = "Characters to answer with."
    return Param(
        "max_chars", "integer", about, default=default, minimum=SMALLEST_PART, maximum=MOST_CHARS
    )


_TASK = Param(
    "task", "string", "The task's id or name, for the versions that it keeps.", default=""
)
_VERSION = Param("version", "integer", "By default the pinned one, or else the newest.")
_OFFSET = Param("offset", "integer", "The last answer's next_offset.", default=0)
_PIECE = (_OFFSET, _max_chars(PART_LENGTH), _VERSION, _TASK)
_SKILL = Asset.Kind.SKILL.value

TOOLS = (
    Tool(
        "list_skills",
        "",
        "List the skills that you may load, with their descriptions. Bound ones come first.",
        _list,
        (
            Param("bound", "boolean", "Only those bound to you or the task.", default=False),
            Param("repo", "string", "Leave out those limited to another repository.", default=""),
            _TASK,
            _OFFSET,
            _max_chars(LISTING_BUDGET),
        ),
    ),
    Tool(
        "load_skill",
        _SKILL,
        "Load a skill's instructions, with where it applies and the list of its files. "
        "Of a long one you get the opening and an outline: ask for a section then.",
        _load,
        (Param("section", "string", "An id or a title from the outline.", default=""), *_PIECE),
    ),
    Tool(
        "read_skill_file",
        _SKILL,
        "Read one of a skill's files. A binary one comes in Base64. The hub runs no script.",
        _read_file,
        (Param("path", "string", "As load_skill lists it.", required=True), *_PIECE),
    ),
    Tool(
        "report_skill_outcome",
        _SKILL,
        "After using a skill, report how it went.",
        _report,
        (
            Param("result", "string", "How it went.", True, enum=tuple(SkillUse.Result.values)),
            Param("note", "string", "What went wrong.", default="", maximum=LONGEST_NOTE),
            Param("pack", "string", "The id of the pack that brought the skill.", default=""),
            _VERSION,
            _TASK,
        ),
        read_only=False,
    ),
    Tool(
        "propose_skill_patch",
        _SKILL,
        "Replace one passage of a skill's file. On a shared skill, a person reviews it first.",
        _patch,
        (
            Param(
                "old",
                "string",
                "Text that occurs once in the file.",
                True,
                maximum=MOST_CHARS,
                exact=True,
            ),
            Param(
                "new",
                "string",
                "Its replacement; empty to cut it.",
                default="",
                maximum=MOST_CHARS,
                exact=True,
            ),
            Param("path", "string", "The file.", default=MANIFEST),
            Param("note", "string", "Why, for the reviewer.", default="", maximum=LONGEST_NOTE),
            Param("version", "integer", "The version that you read."),
        ),
        read_only=False,
    ),
)
