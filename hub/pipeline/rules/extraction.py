"""Turn sentences into claims. A sentence needs a cue, and any doubt about it leaves it out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from hub.pipeline.rules import cues, passing, signals
from hub.pipeline.rules.changes import is_news
from hub.pipeline.rules.clauses import statements
from hub.pipeline.rules.cues import ClaimType, Cue
from hub.pipeline.rules.prose import BLANK, Paragraph, Sentence, paragraphs
from hub.text.terms import words

MAX_CLAIMS = 20
_MAX_SENTENCE = 600  # longer is no statement; two of them and a heading still fit in a memory
_MAX_CLAUSES = 8
_MIN_WORDS = 3
_CLOSING = 300  # characters of a reply in which what it proposes is looked for
_NEEDS_REVIEW = 0.55
_VETOES = (
    cues.UNSURE,
    cues.CONDITIONAL,
    cues.REPORTED,
    cues.ONE_OFF,
    cues.PERSONAL,
    cues.UNRESOLVED,
)
_EMPHASIS = re.compile(r"(?<![\s/*`])\*\*(?![\w/])|(?<!\S)\*\*(?=\w)")  # but not the glob src/**
_NOW = re.compile(r"(?<!for )(?<!right )\bnow (?=\w)", re.IGNORECASE)  # "staging now uses"
_REST_OF_CLAUSE = re.compile(r"[,;] |[，；]")
_LABELLED = re.compile(r"([^:：]{2,24})[:：][*\s]*")


@dataclass(frozen=True)
class Claim:
    type: ClaimType
    text: str
    quote: str
    confidence: float
    about_branch: bool = False


def _plain(quote: str) -> str:
    return " ".join(_EMPHASIS.sub("", quote).split())


def _label(words: str) -> Cue | None:
    words = words.strip("*:： ")
    return next((label for label in cues.LABELS if label.pattern.fullmatch(words)), None)


def _is_doubtful(statement: str) -> bool:
    if cues.QUESTION.search(statement) or cues.SECOND_THOUGHTS.search(statement):
        return True
    # The reason may hedge, quote and point back as it likes: "…because it might leak".
    claim = cues.EXPLANATION.split(statement, maxsplit=1)[0] or statement
    if any(veto.search(claim) for veto in _VETOES):
        return True
    if cues.COSMETIC.search(claim) and not cues.FIRM.search(claim):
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
    if cues.QUESTION.search(sentence):
        return False
    outcome = cue.type == "rejected_approach" and cues.OUTCOME.match(sentence)
    return bool(outcome or cues.REASON.match(sentence))


def _under_heading(claim: Claim, heading: str) -> Claim:
    """An item may mean little, or the opposite, without the line that introduces it."""
    label = _label(heading)
    if cues.SCOPE_HEADING.match(heading) or (label and label.type == "rejected_approach"):
        return replace(
            claim,
            text=f"{heading.strip('*:： ')}: {claim.text}",
            about_branch=claim.about_branch or bool(cues.THIS_BRANCH.search(heading)),
        )
    if label or cues.NEUTRAL_HEADING.search(heading):
        return claim
    return replace(claim, confidence=_NEEDS_REVIEW)


def _claim(
    text: str, sentence: Sentence, following: Sentence | None, listed_as: Cue | None
) -> Claim | None:
    if len(sentence.bare) > _MAX_SENTENCE or sentence.bare.endswith((":", "：")):
        return None
    opener = cues.OPENER.match(sentence.bare)
    skipped = opener.end() if opener else 0
    statement = sentence.bare[skipped:]
    labelled = _LABELLED.match(statement)
    label = _label(labelled[1]) if labelled else None
    if labelled and label:
        statement = statement[labelled.end() :]
    after = following.bare if following and len(following.bare) <= _MAX_SENTENCE else ""
    if len(statement.strip(BLANK + " .")) < 5 or cues.RETRACTION.match(after):
        return None
    cue = label or listed_as or _find_cue(statement, after)
    if cue is None or _is_doubtful(statement):
        return None
    if statement.isascii() and " " not in statement:  # "Decision: pending"
        return None

    start = sentence.start + skipped
    end = following.end if following and _explains(after, cue) else sentence.end
    quote = text[start:end]
    if cue.type == "rejected_approach" and cues.WENT_WELL.search(quote):
        return None
    about_branch = bool(cues.THIS_BRANCH.search(statement))
    return Claim(cue.type, _plain(quote), quote, cue.confidence, about_branch)


def _is_hedged(words: str) -> bool:
    doubts = (cues.QUESTION, cues.UNSURE, cues.CONDITIONAL, cues.REPORTED, cues.SECOND_THOUGHTS)
    return any(doubt.search(words) for doubt in doubts)


def _stands(clause: str, cued: str, cue: Cue) -> bool:
    if cue.type == "preference":
        return not cues.ONE_OFF.search(_NOW.sub("", clause)) and not cues.COSMETIC.search(clause)
    if cue.type == "fact" and passing.COMPLAINT.search(clause):
        return False
    # What it goes on to may point back to it: "we stay on iOS 16, as they keep old phones".
    core = clause[: len(cued) + len(_REST_OF_CLAUSE.split(clause[len(cued) :], maxsplit=1)[0])]
    return not (_is_doubtful(_NOW.sub("", core)) or cues.SECOND_THOUGHTS.search(clause))


def _end(sentence: Sentence, after: int) -> int:
    errand = passing.ERRAND.search(sentence.bare, after)
    return sentence.start + errand.start() if errand else sentence.end


def _in_passing(text: str, sentence: Sentence, after: str, *among: Cue) -> Claim | None:
    """From the clause that has a cue to the end of its sentence."""
    bare = sentence.bare
    if len(bare) > _MAX_SENTENCE or bare.endswith((":", "：")) or cues.RETRACTION.match(after):
        return None
    opener = cues.OPENER.match(bare)
    skipped = opener.end() if opener else 0
    for joint in islice(passing.CLAUSE_START.finditer(bare[skipped:]), _MAX_CLAUSES):
        at = skipped + joint.end()
        matches = ((cue, cue.pattern.match(bare[at:])) for cue in among)
        cue, cued = next(((cue, at + found.end()) for cue, found in matches if found), (None, 0))
        if cue is None:
            continue
        # "…for uploads, we never retry": what leads up to a clause may be what limits it.
        if cues.SETTING.match(bare[skipped:]):
            at = skipped
        hedged = _is_hedged(bare[:at]) or cues.ONE_OFF.search(bare[:at])
        if hedged or cues.QUESTION.search(bare) or cues.UNSURE.search(bare):
            return None
        if _stands(bare[at:], bare[at:cued], cue):
            quote = text[sentence.start + at : _end(sentence, cued)]
            about_branch = bool(cues.THIS_BRANCH.search(bare))
            return Claim(cue.type, _plain(quote), quote, cue.confidence, about_branch)
    return None


def _by_signals(text: str, sentence: Sentence, after: str, standing: int) -> Claim | None:
    """A statement in no set wording, if enough speaks for it."""
    bare = sentence.bare
    if len(bare) > _MAX_SENTENCE or bare.endswith((":", "：")) or cues.RETRACTION.match(after):
        return None
    standing += bool(passing.TELLING.search(bare))
    for start, end in statements(bare):
        statement = bare[start:end]
        type, weight = signals.weigh(statement)
        if weight + standing < signals.ENOUGH or len(words(statement)) < _MIN_WORDS:
            continue
        doubted = cues.UNSURE.search(bare) or cues.SECOND_THOUGHTS.search(bare)
        if doubted or _is_hedged(passing.RULING.sub("", bare[:end])) or passing.SPEAKER.match(bare):
            return None
        if cues.ONE_OFF.search(_NOW.sub("", statement)) or cues.PERSONAL.search(statement):
            continue
        if type == "rejected_approach" and cues.WENT_WELL.search(statement):
            continue
        quote = text[sentence.start + start : sentence.start + end]
        return Claim(type, _plain(quote), quote, 0.65, bool(cues.THIS_BRANCH.search(bare)))
    return None


def _as_told(text: str, sentence: Sentence, following: Sentence | None) -> Claim | None:
    """The last to be tried, as another wording may give it a better type than "fact"."""
    is_told = cues.TOLD.pattern.match(sentence.bare)
    return _claim(text, sentence, following, cues.TOLD) if is_told else None


def _claims(text: str, paragraph: Paragraph, standing: int) -> Iterator[Claim]:
    sentences, heading, is_item = paragraph
    doubts = (cues.UNSETTLED_HEADING, cues.UNSURE, cues.CONDITIONAL, cues.REPORTED)
    if heading and any(doubt.search(heading) for doubt in doubts):
        return
    listed_as = _label(heading) if is_item else None
    is_request = bool(sentences and cues.REQUEST.match(sentences[0].bare))
    for sentence, following in zip_longest(sentences, sentences[1:]):
        after = following.bare if following else ""
        claim = (
            _in_passing(text, sentence, after, *passing.TASTE)
            or _claim(text, sentence, following, listed_as)
            or _in_passing(text, sentence, after, *passing.CUES)
            or _by_signals(text, sentence, after, standing - is_request - is_item)
            or _as_told(text, sentence, following)
        )
        if claim:
            if is_request and not cues.TEAM_RULE.search(claim.text):
                claim = replace(claim, confidence=_NEEDS_REVIEW)
            yield _under_heading(claim, heading) if heading else claim
        listed_as = None  # the rest of an item only comments on its first sentence


def _hands_over(paragraph: Paragraph) -> bool:
    short = [one.bare for one in paragraph.sentences[-2:] if len(one.bare) <= _MAX_SENTENCE]
    return any(passing.HANDS_OVER.search(sentence) for sentence in short)


def extract(text: str, answering: str = "") -> list[Claim]:
    """The claims in one turn that a person typed, in order, without repeats.

    `answering` is what the assistant said just before.
    """
    found: dict[str, Claim] = {}
    # People tell an assistant what it could not know when it is about to act without knowing it.
    corrects = passing.OBJECTION.match(text) or passing.PROPOSAL.search(answering[-_CLOSING:])
    for paragraph in paragraphs(text):
        for claim in _claims(text, paragraph, bool(corrects)):
            found.setdefault(claim.text.casefold(), claim)
            if len(found) == MAX_CLAIMS:
                return list(found.values())
        if not paragraph.is_item and _hands_over(paragraph):
            break
    return list(found.values())


def extract_news(text: str) -> list[Claim]:
    """Reports of a change in a turn's opening paragraph. They count if a memory says otherwise."""
    first = next(iter(paragraphs(text[:_MAX_SENTENCE])), None)
    quotes = (
        [text[one.start : one.end] for one in first.sentences if is_news(one.bare)] if first else []
    )
    return [Claim("fact", _plain(quote), quote, 0.65) for quote in quotes]


def extract_causes(text: str) -> list[Claim]:
    """The causes that an assistant's turn names firmly. They are yet to be confirmed."""
    found = []
    for paragraph in paragraphs(text) if passing.CAUSAL.search(text) else ():
        for sentence in paragraph.sentences:
            bare = sentence.bare.replace("*", "")
            if len(bare) > _MAX_SENTENCE or bare.endswith((":", "：")):
                continue
            named = passing.CAUSAL.search(bare) and passing.CAUSE.match(bare)
            if named and not (_is_hedged(bare) or passing.OWN_DOING.search(bare)):
                quote = text[sentence.start : sentence.end]
                found.append(Claim("diagnosis", _plain(quote), quote, 0.7))
    return found
