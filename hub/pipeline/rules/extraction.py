"""Turn sentences into claims. A sentence needs a cue, and any doubt about it leaves it out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hub.pipeline.rules import cues
from hub.pipeline.rules.cues import ClaimType, Cue
from hub.pipeline.rules.prose import BLANK, Paragraph, Sentence, paragraphs

MAX_CLAIMS = 20
_MAX_SENTENCE = 600  # longer is no statement; two of them and a heading still fit in a memory
_NEEDS_REVIEW = 0.55
_LABELLED = re.compile(r"([^:：]{2,24})[:：][*\s]*")
_SCOPE_HEADING = re.compile(r"(?:for|in|on|when) |在|对于|关于", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    type: ClaimType
    text: str
    quote: str
    confidence: float
    about_branch: bool = False


def _label(words: str) -> Cue | None:
    words = words.strip("*:： ")
    return next((label for label in cues.LABELS if label.pattern.fullmatch(words)), None)


def _is_doubtful(statement: str) -> bool:
    # The reason may hedge, quote and point back as it likes: "…because it might leak".
    claim = cues.EXPLANATION.split(statement, maxsplit=1)[0] or statement
    vetoes = (cues.UNSURE, cues.CONDITIONAL, cues.REPORTED, cues.PERSONAL, cues.UNRESOLVED)
    if cues.QUESTION.search(statement) or cues.ONE_OFF.search(claim):
        return True
    if any(veto.search(claim) for veto in vetoes):
        return True
    if cues.COSMETIC.search(claim) and not re.search(
        r"\b(?:always|never|all|decided)\b", claim, re.I
    ):
        return True
    return bool(cues.PRONOUN.search(cues.SECOND_CLAUSE.split(claim, maxsplit=1)[0]))


def _find_cue(statement: str, following: str) -> Cue | None:
    setting = cues.SETTING.match(statement)
    starts = (0, setting.end()) if setting else (0,)
    if cues.TRIED.match(statement, starts[-1]) and cues.OUTCOME.match(following):
        return Cue("rejected_approach", 0.75, cues.TRIED)
    for cue in cues.CUES:
        if any(cue.pattern.match(statement, start) for start in starts):
            return cue
    if (standing := cues.STANDING.match(statement)) and cues.IMPERATIVE.match(
        statement, standing.end()
    ):
        return Cue("constraint", 0.75, cues.STANDING)
    return None


def _explains(sentence: str, cue: Cue) -> bool:
    if len(sentence) > _MAX_SENTENCE or cues.QUESTION.search(sentence):
        return False
    outcome = cue.type == "rejected_approach" and cues.OUTCOME.match(sentence)
    return bool(outcome or cues.REASON.match(sentence))


def _claim(text: str, sentence: Sentence, following: Sentence | None, heading: str) -> Claim | None:
    if len(sentence.bare) > _MAX_SENTENCE or sentence.bare.endswith((":", "：")):
        return None
    opener = cues.OPENER.match(sentence.bare)
    skipped = opener.end() if opener else 0
    statement = sentence.bare[skipped:]
    labelled = _LABELLED.match(statement)
    label = _label(labelled[1]) if labelled else None
    if labelled and label:
        statement = statement[labelled.end() :]
    after = following.bare if following else ""
    if len(statement.strip(BLANK + " .")) < 5 or cues.RETRACTION.match(after):
        return None
    cue = label or _find_cue(statement, after[:_MAX_SENTENCE]) or _label(heading)
    if cue is None or _is_doubtful(statement):
        return None

    start = sentence.start + skipped
    end = following.end if following and _explains(after, cue) else sentence.end
    words = " ".join(text[start:end].replace("**", "").split())
    confidence = cue.confidence
    # Under a heading, an item may mean little without it.
    if _SCOPE_HEADING.match(heading) or (_label(heading) and cue.type == "rejected_approach"):
        words = f"{heading.strip('*:： ')}: {words}"
    elif (
        heading
        and not _label(heading)
        and not re.search(r"rule|remember|note|规|注意", heading, re.I)
    ):
        confidence = min(confidence, _NEEDS_REVIEW)
    about_branch = bool(cues.THIS_BRANCH.search(f"{heading} {statement}"))
    return Claim(cue.type, words, text[start:end], confidence, about_branch)


def _claims(text: str, paragraph: Paragraph) -> Iterator[Claim]:
    sentences, heading = paragraph
    doubts = (cues.UNSETTLED_HEADING, cues.UNSURE, cues.CONDITIONAL, cues.REPORTED)
    if heading and any(doubt.search(heading) for doubt in doubts):
        return
    for sentence, following in zip(sentences, [*sentences[1:], None], strict=False):
        if claim := _claim(text, sentence, following, heading):
            yield claim


def extract(text: str) -> list[Claim]:
    """The claims in one turn that a person typed, in order, without repeats."""
    found: dict[str, Claim] = {}
    for paragraph in paragraphs(text):
        for claim in _claims(text, paragraph):
            found.setdefault(claim.text.casefold(), claim)
            if len(found) == MAX_CLAIMS:
                return list(found.values())
    return list(found.values())
