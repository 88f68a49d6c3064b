"""Read a conversation by rules: who said what, and what was then confirmed or taken back."""

import re
from collections.abc import Iterator

from assets.models import Revision, ToolCall, Turn
from hub.pipeline.atoms.stretches import Found, Stretch
from hub.pipeline.rules import cues, passing
from hub.pipeline.rules.changes import is_change
from hub.pipeline.rules.clauses import is_errand
from hub.pipeline.rules.extraction import Claim, extract, extract_causes, extract_news
from hub.pipeline.tasks.checks import edits, runs
from hub.pipeline.tasks.commands import Use
from hub.text.terms import words

OPENING = 300  # characters of a reply in which an answer to the turn before is looked for
LOOKING_BACK = 4  # turns of the person's that "scratch that" may reach
TALKING_OVER = 2  # turns of the person's that may lie between a cause and its fix
# How the assistant is to talk is up to each person.
_MANNER = cues.pattern(r"""(?:(?:from now on|please|you|must|should|always|never|don't|do not),? )+
    (?:answer|reply|respond in|speak|talk|apologi[sz]e|explain)\b""")
_SENTENCE = re.compile(r"[^.!?。！？\n]+[?？]?")


def is_guess(quote: str) -> bool:
    claim = cues.EXPLANATION.split(quote, maxsplit=1)[0] or quote
    return bool(cues.UNSURE.search(claim) or quote.rstrip().endswith(("?", "？")))


def is_taste(quote: str) -> bool:
    return any(cue.pattern.match(quote) for cue in passing.TASTE) or bool(_MANNER.match(quote))


def _calls(stretch: Stretch, after: int, until: int) -> list[ToolCall]:
    return [call for call in stretch.calls if after < call.place <= until]


def _passes(stretch: Stretch, after: int, until: int) -> int | None:
    """Where the last check passed, if it did and a fix came before it."""
    calls = _calls(stretch, after, until)
    fixes = [n for n, call in enumerate(calls) if edits(call)]
    ran = runs(calls[fixes[-1] + 1 :]) if fixes else []
    # A script that reproduces the fault checks it as well as a test does.
    checks = [(call, ok) for call, simple, ok in ran if simple.use in (Use.CHECK, Use.OTHER)]
    return checks[-1][0].place if checks and checks[-1][1] else None


def _affirms(wording: re.Pattern[str], sentences: list[str]) -> bool:
    return any(wording.search(one) and not passing.RESERVATION.search(one) for one in sentences)


def _opening(turn: Turn) -> list[str]:
    return _SENTENCE.findall(turn.text[:OPENING])


def confirmed_at(stretch: Stretch, turn: Turn, type: str) -> int | None:
    """The place at which the person, or a check, bore out what the assistant said."""
    later = [one for one in stretch.turns if one.position > turn.position]
    replies = [one for one in later if one.role == "user"][:2]
    if type != Revision.Type.DIAGNOSIS:
        agreed = replies and _affirms(passing.ASSENT, _opening(replies[0])[:1])
        return replies[0].position if agreed else None
    if replies and passing.DENIAL.search(replies[0].text[:OPENING]):
        return None
    for reply in replies:
        if _affirms(passing.CONFIRMATION, _opening(reply)):
            return reply.position
    # The fix may come a turn or two later, once it has been talked over.
    fixed = next(
        (one.place for one in _calls(stretch, turn.position, stretch.end) if edits(one)), 0
    )
    theirs = [one for one in later if one.role == "user"]
    waited = [one for one in theirs if one.position < fixed]
    skipped = len(waited) if len(waited) <= TALKING_OVER else 0
    if any(passing.DENIAL.search(one.text[:OPENING]) for one in theirs[: skipped + 1]):
        return None
    until = theirs[skipped].position if theirs[skipped:] else stretch.end
    # A cause that was named later, before any check, is the one that the fix went by.
    named = (one for one in later if one.role != "user" and one.position < until)
    if any(extract_causes(one.text) for one in named):
        return None
    # It may also be named afterwards, in the summary of a fix that has passed.
    asked = [one.position for one in stretch.turns if one.role == "user"]
    begun = max((position for position in asked if position < turn.position), default=-1)
    passed = _passes(stretch, begun, until)
    return passed and max(passed - 1, turn.position)


def _taken_back(stretch: Stretch, turn: Turn, claim: Claim) -> bool:
    later = [one for one in stretch.turns if one.role == "user" and one.position > turn.position]
    for distance, reply in enumerate(later[:LOOKING_BACK]):
        opening = reply.text[:OPENING]
        retraction = passing.TAKEN_BACK.search(opening)
        # "What if…? Never mind" takes back only its own question.
        if retraction and not re.search("[?？]", opening[: retraction.start()]):
            named = {word[:5] for word in words(opening)} & {word[:5] for word in words(claim.text)}
            if not distance or named:
                return True
    return False


def _explains_trouble(stretch: Stretch, turn: Turn, cause: Claim) -> bool:
    """Where there were only errands and nothing failed, "because" gives a reason, not a cause."""
    asked = (one for one in stretch.turns if one.role == "user" and one.position < turn.position)
    return (
        bool(passing.SYMPTOM.search(cause.text))
        or any(call.ok is False for call in _calls(stretch, -1, turn.position))
        or not all(is_errand(one.text[:OPENING].lstrip()) for one in asked)
    )


def _claims(stretch: Stretch, turn: Turn, before: Turn | None) -> Iterator[Claim]:
    if turn.role == "user":
        if turn.position >= stretch.start:
            claims = extract(turn.text, before.text if before and before.role != "user" else "")
            yield from (one for one in claims if not _taken_back(stretch, turn, one))
    elif (causes := extract_causes(turn.text)) and _explains_trouble(stretch, turn, causes[-1]):
        place = confirmed_at(stretch, turn, Revision.Type.DIAGNOSIS)
        if place is not None and place >= stretch.start - 1:
            yield causes[-1]


def _news(stretch: Stretch, found: list[Found]) -> Iterator[Found]:
    for turn in (one for one in stretch.new if one.role == "user"):
        for claim in extract_news(turn.text):
            taken = (one.quote for one in found if one.turn is turn)
            if not any(quote in claim.quote or claim.quote in quote for quote in taken):
                values = (claim.quote, claim.text, claim.type, claim.confidence)
                yield Found(turn, *values, is_change=True, only_as_change=True)


def find_by_rules(stretch: Stretch) -> list[Found]:
    found = [
        Found(
            turn,
            claim.quote,
            claim.text,
            claim.type,
            claim.confidence,
            about_branch=claim.about_branch,
            personal=claim.type == "preference" or is_taste(claim.text),
            is_change=is_change(claim.text),
        )
        for before, turn in zip([None, *stretch.turns], stretch.turns, strict=False)
        for claim in _claims(stretch, turn, before)
    ]
    return found + list(_news(stretch, found))
