"""Have the team's model find the claims of a stretch. Nothing that it says is taken on trust."""

import re
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from assets.models import Turn
from assets.scopes import Scope
from hub.jobs.models import Job
from hub.llm.asking import TooLong, ask, room
from hub.pipeline.atoms.questions import Question, halves, questions
from hub.pipeline.atoms.stretches import DOUBTFUL, Found, Stretch
from hub.pipeline.rules.talk import confirmed_at, is_guess, is_taste
from hub.text.cleaning import clean
from hub.text.dates import ISO_DATE, with_dates
from hub.text.terms import words

MAX_ATOMS = 30  # of one reply
MAX_UNQUOTED = 2  # a few show a person that their model invents; more would bury their queue
MAX_QUOTE, MAX_TEXT = 1000, 4000
SPLITS = 3


class Atom(BaseModel):
    turn: int
    quote: str
    type: Literal[
        "decision", "constraint", "rejected_approach", "diagnosis", "fact", "event", "preference"
    ]
    text: str
    confidence: float = Field(ge=0, le=1)
    personal: bool | None = None
    replaces: bool | None = None
    this_branch: bool | None = None
    path: str | None = None
    because: int | None = None


class Atoms(BaseModel):
    atoms: list[Atom] = []


_CJK = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")
_ALIKE = {mark: f"[{marks}]" for marks in ("'’‘", '"“”', ",，", ":：", "-–—") for mark in marks}


def _is_cjk(text: str) -> bool:
    """Even among English terms, a few characters tell."""
    return len(_CJK.findall(text)) >= 3


def _locate(quote: str, turns: list[Turn]) -> tuple[Turn, str] | None:
    """The turn and its own spelling: models straighten quotation marks and drop emphasis."""
    letters = re.sub(r"[\s*`]", "", quote[:MAX_QUOTE]).strip('"“”….。')
    if not letters:
        return None
    spelt = r"[\s*`]{0,40}+".join(_ALIKE.get(letter) or re.escape(letter) for letter in letters)
    loosely = re.compile(spelt + "[.。]?", re.IGNORECASE)
    for turn in turns:
        if quote in turn.text:
            return turn, quote[:MAX_QUOTE]
        if found := loosely.search(turn.text):
            return turn, found[0]
    return None


def _is_doubtful(stretch: Stretch, found: Found) -> bool:
    turn, today = found.turn, stretch.day_of(found.turn)
    said = " ".join([with_dates(found.quote, today), str(today)]) if today else ""
    invented = (day not in said and day not in turn.text for day in ISO_DATE.findall(found.text))
    unconfirmed = turn.role == "assistant" and confirmed_at(stretch, turn, found.type) is None
    return any(invented) or (turn.role == "user" and is_guess(found.quote)) or unconfirmed


def _checked(stretch: Stretch, atom: Atom, turn: Turn, quote: str) -> Found:
    text = " ".join(clean(atom.text).split())[:MAX_TEXT]
    if quote in turn.text and _is_cjk(text) != _is_cjk(quote):  # it was translated
        text = " ".join(quote.split())
    path = Scope.of({"path": clean(atom.path or "")}).path
    taste = atom.type == "preference" or is_taste(quote)
    found = Found(
        turn,
        quote,
        text,
        atom.type,
        atom.confidence,
        about_branch=bool(atom.this_branch),
        path=path if "/" in path and path in quote else "",
        personal=bool(atom.personal) or taste,
        is_change=bool(atom.replaces),
    )
    if _is_doubtful(stretch, found):
        return replace(found, confidence=min(found.confidence, DOUBTFUL))
    return found


def _claims(stretch: Stretch, atoms: list[Atom]) -> list[Found]:
    """One whose quote is nowhere is kept as it came, for the provenance gate to hold."""
    found: dict[int, Found] = {}
    unquoted = 0
    for number, atom in enumerate(atoms[:MAX_ATOMS], 1):
        quote = clean(atom.quote).strip()
        # The cited turn first; then the person's word before the assistant's, and new before old.
        turns = sorted(
            stretch.turns, key=lambda t: (t.position != atom.turn, t.role != "user", -t.position)
        )
        located = _locate(quote, turns)
        unquoted += located is None
        if words(atom.text) and (located or unquoted <= MAX_UNQUOTED):
            found[number] = _checked(stretch, atom, *located or (turns[0], quote[:MAX_QUOTE]))
    return [
        replace(one, reason=found.get(because) if because and because != number else None)
        for number, one in found.items()
        for because in [atoms[number - 1].because]
    ]


def _found(job: Job, stretch: Stretch, question: Question, splits: int = SPLITS) -> list[Found]:
    try:
        return _claims(stretch, ask(job, "atoms", question, Atoms).atoms)
    except TooLong:
        if not (parts := halves(question) if splits else []):
            raise
        return [one for part in parts for one in _found(job, stretch, part, splits - 1)]


def find_by_model(job: Job, stretch: Stretch) -> tuple[Stretch, list[Found]]:
    """Reads as much as fits in one question, or one long turn in several. Returns that part."""
    read, asked = questions(stretch, room(job.team_id))
    return read, [one for question in asked for one in _found(job, read, question)]
