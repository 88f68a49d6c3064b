"""Cut a sentence into clauses, and tell those that state something from errands and asides."""

from collections.abc import Iterator
from itertools import groupby, islice

from hub.pipeline.rules import cues, passing
from hub.pipeline.rules.cues import pattern

_JOINT = pattern(
    r"[,;:] | [-—] |[—，；：]|(?<=[一-鿿]),|(?<=[一-鿿]) (?=[一-鿿])| (?=so |given that )"
)
_LEAD_IN = pattern(r"""(?:(?:and|but|so|then|because|since|as(?! of| a )|also|nah|nope|ok|okay|yeah
    |yes|oh|fyi|btw|no(?= we| the| our)|(?:bear in mind|keep in mind|note|remember
    |given)(?: that)?) )*(?:那(?=就)|但是?|不过|因为|所以|而且|另外)?""")
_ASIDE = pattern(r"""(?:ok )?i(?:'m| am| had| was)? (?:afraid|forgot\w*|wrong)\b|(?>(?:(?:no+|nope
    |nah|yes|yeah|yep|ok|okay|oh|ah|ha|hm+|ugh|right|good|great|fine|sure|also|anyway|thanks|sorry
    |wait|careful|stop|hold on|hang on|heads up|fyi|btw|actually|please|don't|can't|cant|do not
    |no way|no need|for context|by the way|one thing|well|nice|cool)\b[ .!]*+)+)$
    |.{1,2}不了[啊的]?$
    |[不别行好对嗯哦啊呀哈的了吧是可以用要等那就千万先]{1,5}[。！]*$|(?:注意|记住|提醒|顺便|对了
    |打住).{0,3}$""")
_VERB = r"""(?:add|remove|delete|drop|fix|change|make|move|rename|update|revert|undo|run|rerun|use
    |put|keep|leave|set|try|check|look|open|write|show|print|send|give|tell|take|go|do|get|skip
    |start|commit|push|merge|deploy|build|create|convert|switch|replace|read|find|see|help|bump|pull
    |filter|say|turn|let|pick|stick|test|implement|ensure|continue|carry|finish|ship|wrap|split)"""
_ERRAND = pattern(rf"""(?:just|please|pls|(?:can|could|would|will|did|do) (?:you|u|we)|now|let'?s|i
    |don'?t|do not|{_VERB}(?! (?:is|are|was|has|have|must|with|data|\w+s (?:are|have|must))\b))\b|你
    |帮|请(?!求)|把|先|别|不要|给我|麻烦|记得|顺便|继续(?!用)|直接|去掉|[改换加删](?![用走密])
    |试[下试一]|.{{0,20}}(?:一下|试试|看看|就行|加个|改成|就够)""")
_REFUSES = pattern(r"don'?t |do not |别|不要")
_POINTS_BACK = pattern(r"\b(?:it|its|it's|they|them|their|that|that's|thats|those)\b")
_IS_CHOICE = pattern(r" it is\b")
_ASKS = pattern(r"""(?:can|could|would|will|did|do|does|is|are|what|how|why) (?:you|u|we|it|the
    |that)\b|你|能不能|有没有|怎么""")
_INNER = pattern(
    r"(?<=\w) (?:in|on|to|with) (?:it|them)(?= (?:needs?|must|has|have|is|are|goes)\b)"
)
_DUMMY = pattern(r"\b(?:\w+ that (?=\w)(?<!tried that )(?<!did that ))|那边|这边|那么|这么|那就")


def _stands_alone(clause: str) -> bool:
    """It names its subject, and points at nothing outside itself."""
    named = _DUMMY.sub(" ", _IS_CHOICE.split(clause)[0])
    named = _INNER.sub("", named)
    opening = cues.SECOND_CLAUSE.split(cues.EXPLANATION.split(named)[0])[0]
    return not (_POINTS_BACK.search(opening) or cues.UNRESOLVED.search(opening))


def _clauses(sentence: str) -> Iterator[tuple[int, int]]:
    start = 0
    for joint in [*_JOINT.finditer(sentence), None]:
        end = joint.start() if joint else len(sentence)
        lead_in = _LEAD_IN.match(sentence, start, end)
        yield lead_in.end() if lead_in else start, end
        start = joint.end() if joint else end


def is_errand(text: str) -> bool:
    return any(_ERRAND.match(text, start, end) for start, end in islice(_clauses(text), 1))


def statements(sentence: str) -> Iterator[tuple[int, int]]:
    """Where each run of clauses that can be understood alone starts and ends."""
    spans = list(_clauses(sentence))
    clauses = [sentence[start:end] for start, end in spans]
    if sentence.endswith(("?", "？")) and not _ASKS.match(clauses.pop()):
        return  # "…, right?" puts all of it in doubt

    def states(number: int) -> bool:
        clause, following = clauses[number], "".join(clauses[number + 1 : number + 2])
        if _ASIDE.match(clause) or passing.TAKEN_BACK.search(clause):
            return False
        # "Don't bother with Lambda, we tried it": the errand names what the rest is about.
        names = _REFUSES.match(clause) and not _stands_alone(following)
        return bool(names) or not _ERRAND.match(clause)

    for stated, run in groupby(range(len(clauses)), states):
        numbers = list(run)
        first = next((one for one in numbers if stated and _stands_alone(clauses[one])), None)
        if first is not None and not passing.TAKEN_BACK.search(sentence, spans[first][0]):
            yield spans[first][0], spans[numbers[-1]][1]
