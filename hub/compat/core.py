"""The routes under `core/`. The format has one persona (L3), so the readable ones are joined."""

from collections.abc import Collection
from dataclasses import dataclass, field

from assets.kinds.chat.documents import Composed
from assets.kinds.chat.layout import Row, served
from assets.models import Entry
from hub.accounts.actors import Actor
from hub.compat.documents import as_edit, line_of, on_show, written
from hub.compat.injected import inert
from hub.compat.shapes import histories, holder, iso
from hub.compat.wire import Data
from hub.pipeline.layers.writing import write_persona
from hub.recall.layers import as_served, documents_in, is_own, standing_assets, without_query
from hub.text.tokens import estimate_tokens

MAX_PERSONAS = 8
TOKENS = 2000  # for all but the actor's own, which it has to read whole to write it back


@dataclass
class Core:
    personas: list[Composed] = field(default_factory=list)  # those that it has lines of
    own: Composed | None = None
    own_rows: list[Row] = field(default_factory=list)
    other_lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join([*map(line_of, self.own_rows), *self.other_lines]).strip()


def _fitting(rows: list[Row], room: int) -> tuple[list[Row], int]:
    """Whole lines only: half a rule may say the opposite. Also returns the room that is left."""
    kept = []
    for row in rows:
        if (cost := estimate_tokens(line_of(row))) <= room:
            kept.append(row)
            room -= cost
    return kept, room


def core_of(actor: Actor, besides: Collection[str] = ()) -> Core:
    """`besides` are atoms that the prompt has already."""
    assembly = without_query(actor)
    assets = standing_assets(assembly)
    found = documents_in(assembly, assets, Entry.Kind.PERSONA)
    revisions = sorted(found, key=lambda one: assets.index(one.asset))[:MAX_PERSONAS]
    core, room, said = Core(), TOKENS, set[str]()
    for persona in as_served(assembly, revisions):
        asset = persona.revision.asset
        rows = [row for row in persona.served if not any(one in besides for one in row.cites)]
        if is_own(actor, asset):
            rows = served(rows)
            core.own, core.own_rows = persona, rows
        else:
            rows, room = _fitting([r for r in rows if r.claim and _claim(r) not in said], room)
            heading = ["", inert(f"## {' '.join(asset.name.split())}")] if rows else []
            core.other_lines += heading + [line_of(row, f"- {row.claim}") for row in rows]
        said.update(map(_claim, rows))
        core.personas += [persona] if rows else []
    return core


def _claim(row: Row) -> str:
    return " ".join([row.claim, *row.labels])


def read(actor: Actor, data: Data) -> Data:
    core = core_of(actor)
    if not core.personas:
        return holder(actor) | {
            "content": None,
            "version": 0,
            "created_at": None,
            "updated_at": None,
        }
    revisions = [one.revision for one in core.personas]
    changed = max(vars(one)["changed_at"] for one in revisions)
    history = histories(actor, [revisions[0].entry_id]).get(revisions[0].entry_id, {})
    return holder(actor) | history | {"content": core.text, "updated_at": iso(changed)}


def count(actor: Actor, data: Data) -> Data:
    return {"total": int(bool(core_of(actor).personas))}


def write(actor: Actor, data: Data) -> Data:
    core = core_of(actor)
    text = as_edit(data["content"], core.own, core.other_lines)
    return written(actor, write_persona(actor, text, on_show(core.own_rows)))
