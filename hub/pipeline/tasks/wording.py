"""What the words of a turn say about a task, in English and Chinese."""

import re
from functools import lru_cache

from hub.pipeline.rules.prose import paragraphs
from hub.text.prompts import subject_of
from hub.text.terms import words

MAX_NAME, MAX_GOAL, MAX_LINE = 80, 600, 300


def _cues(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{english})(?![a-z])|{chinese}", re.IGNORECASE | re.VERBOSE)


_VERBS = """add|fix|implement|write|create|build|make|set\\ up|update|upgrade|bump|migrate|refactor
    |rename|remove|delete|deploy|release|publish|rotate|investigate|debug|diagnose|find|figure
    |review|design|draft|document|convert|port|move|replace|change|configure|install|generate
    |optimi[sz]e|speed|improve|clean|split|merge|restore|regenerate|translate|explain|look
    |work\\ on|help|renew|continue\\ (?:with|on)|pick\\ up|finish|analy[sz]e|support|enable|disable
    |cut|ship|roll|prepare"""
_LEAD_IN = re.compile(
    r"""(?:(?:ok(?:ay)?|great|good|thanks|thank\ you|perfect|nice|cool|hi|hello|hey|now|next|then|so
    |and|please|let'?s|can\ you|could\ you|would\ you|(?:i|we)\ (?:need|want|have)(?:\ you)?\ to
    |i'd\ like(?:\ you)?\ to|help\ me(?:\ to)?)\b[\s,.!:]*|(?:好的?|谢谢|你好|现在|然后
    |请|麻烦你?|帮我|帮忙|能不能|我想|我们需要)[\s，。！：]*){0,6}""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS = _cues(
    rf"^(?:also\ )?(?:{_VERBS}|how\ (?:do|can|should|to)|why\ (?:is|are|do|does|did))",
    """^(?:把|给|为|写|加|做|修|改|查|看)|修复|实现|添加|新增|增加|重构|升级|迁移|部署|发布|排查|优化|编写
    |生成|配置|删除|怎么|如何|为什么""",
)
_TROUBLE = _cues(
    r"""\b(?:fail(?:s|ed|ing)|crash(?:es|ed|ing)|broken|hangs|throws|times\ out|flaky|bug
    |(?:get|getting|got|seeing)\ (?:an?\ |this\ )?\w{0,40}(?:error|exception)
    |(?:doesn|isn|won)'t\ \w+)""",
    "报错|失败|崩溃|超时|打不开|不工作",
)
# A rule or a decision names work or trouble without asking for any.
_STATES = _cues(
    r"""^(?:never(?!\ mind)|(?:don't|do\ not)(?!\ (?:know|understand|see|get))|from\ now\ on
    |always(?!\ (?:fail|crash|hang|throw|time|get)\w*)|as\ a\ rule|we\ (?:never|always)(?!\ get)
    |(?:we|i)(?:'ve|\ have)?\ (?:decided|agreed|chose))|\b(?:must|should)\ (?:never|always)
    |\bmust\ not""",
    """^(?:以后|今后|记住)|^(?:我们|大家|千万|永远)?(?:不要|别(?![的人名])|请勿)|禁止|严禁|不得(?!不)|一律
    |(?:我们?|团队)已?经?(?:决定|约定|规定|试过)|^(?!我|你|现在|今天|必须)[^，,]{2,30}(?:必须|不要)""",
)
_THEN_ASKS = re.compile(
    r"[,;，；]\s*(?:(?:so|but|just|please|now)\b\s*|请|帮我|麻烦你?|先)+", re.IGNORECASE
)
SWITCH = _cues(
    r"""\b(?:(?:next|new|another|different|separate|second)\ (?:task|topic|ticket)|separately
    |(?:something|on\ an?)\ (?:else|different|unrelated)(?:\ note)?(?=\s?[:,.—-])|moving\ on
    |(?<!is\ )(?<!'s\ )unrelated(?=\s?[:,—-]|\ (?:question|task|thing|but))|switching\ gears
    |(?:different|separate)\ (?:thing|question|issue)(?=\s?[:,.—-]))""",
    """另一个(?:任务|需求|问题)|另外一[个件](?:任务|需求|问题|事)|另一件事
    |换个(?:话题|任务|问题)|下一个(?:任务|需求)|新的?任务""",
)
RETURN = _cues(r"\b(?:back|return(?:ing)?)\ to", "回到|继续之前")
FOLLOW_UP = _cues(
    r"""^(?:no|wait|actually|but|oh|hmm)\b|\b(?:also|too|instead|again|still|it|that|this
    |these|those|them|same|you|your|tests?|commit|push|pr|changelog|readme|docs|comments?|lint|typo)""",
    "也|还是|还有|再|顺便|不对|这个|那个|它|刚才|上面|测试|提交|注释|文档",
)
_CONFIRMS = _cues(
    r"""\b(?:(?:that|it|this|everything)(?:\ all)?\ (?:works|worked)(?!\ (?:by|for\ me|like))
    |(?:works|working|passes|fixed)\ (?:now|perfectly)|(?:that|this)\ (?:fixed|solved|did)\ it
    |(?:problem|issue|bug|error)(?:\ is)?\ (?:solved|fixed|gone)
    |confirmed(?=\W*$|,|\ (?:it|work|fix)))""",
    "现在(?:可以|好|正常|能用)了|问题(?:已经?)?解决了|修好了|验证通过|跑通了|生效了|^(?:好了，)?可以了",
)
_COMPLAINS = _cues(
    r"""\b(?:still\ (?:\w+\ )?(?:fail\w*|broken|crash\w*|wrong|errors?|getting|happen\w*|not)
    |(?:that|it|this)\ (?:still\ )?(?:didn't|doesn't|did\ not|does\ not)\ (?:work|help|fix)
    |(?:that|you)\ broke|same\ error|give\ up)""",
    "还是(?:不行|报错|失败|不对|不能)|仍然(?:报错|失败)|没有?解决|没修好|放弃",
)
_CLAIMS = _cues(
    r"""^(?:all\ )?(?:done|fixed|implemented|added|updated|created|deployed|released|removed)
    |\bi(?:'ve|\ have)?\ (?:now\ )?(?:fixed|implemented|added|updated|created|changed|removed
    |renamed|written|wrote|refactored|deployed|migrated)|\b(?:tests?\ (?:now\ )?pass(?:es|ed)?
    |should\ (?:now\ )?work|(?:is|are|has\ been)\ (?:now\ )?(?:fixed|done(?=\W*$)|complete))""",
    "已经?(?:完成|修复|添加|实现|更新|修改|部署|发布)|完成了|修好了|改好了|测试(?:全部)?通过",
)
_GIVES_UP = _cues(
    r"""\bi\ (?:couldn't|could\ not|was\ unable\ to|wasn't\ able\ to|am\ unable\ to)
    \ (?:fix|get|make|solve|resolve|complete|reproduce)|\bstill\ fail(?:s|ing)""",
    "(?:无法|未能|没能)(?:修复|解决|完成|复现)|仍然失败",
)
_UNSURE = _cues(
    r"""\b(?:if|whether|once|until|unless|when|hope\w*|think|sure|check|verify|ensure|maybe|should
    |not|never|nothing|but|only|except|before|how|why|used\ to|yesterday)|n't|\?""",
    "如果|是否|确保|确认一下|希望|应该|吗|？|没|不|但",
)
LEFT_OPEN = _cues(
    r"""\b(?:todo(?=:)|next\ steps?|what\ remains|remains\ (?:to|open)|still\ (?:needs?|to\ do)
    |remaining(?=:|\ (?:work|steps?|tasks?))|not\ yet
    |(?:haven't|have\ not)\ (?:yet|run|tested)|you(?:'ll|\ will)\ need\ to|left\ to\ do)""",
    "还需要|尚未|还没|下一步|待办",
)


@lru_cache(maxsize=500)
def sentences(text: str) -> tuple[str, ...]:
    """The writer's own, without code and what they pasted."""
    spans = (one for paragraph in paragraphs(text) for one in paragraph.sentences)
    return tuple(text[one.start : one.end].replace("’", "'") for one in spans)


def shortened(text: str, length: int = MAX_LINE) -> str:
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    head = text[: length - 1]
    return (head.rpartition(" ")[0] if " " in head[length // 2 :] else head) + "…"


def _bare(sentence: str) -> str:
    if (switch := SWITCH.search(sentence)) and switch.start() < 30:
        sentence = sentence[switch.end() :].lstrip(" ,:.—-，：。")
    lead_in = _LEAD_IN.match(sentence)
    return sentence[lead_in.end() :] if lead_in else sentence


def _without_rule(sentence: str) -> str:
    """Of a sentence that opens with a rule or a decision, only what it goes on to ask."""
    opening = re.split("[,;，；]", sentence, maxsplit=1)[0]
    rule, asks = _STATES.search(opening), _ASKS.match(opening)
    # "Fix the export so that it must not hang" asks; "发布前必须备份" does not.
    if not rule or (asks and (opening.isascii() or not re.search("[前后时]必须|一律", opening))):
        return sentence
    then = _THEN_ASKS.search(sentence)
    return sentence[then.end() :] if then and not _STATES.match(sentence[then.end() :]) else ""


def topic(text: str) -> set[str]:
    return set(words(subject_of(text)))


def request_in(text: str) -> str:
    """The first sentence that asks for work or reports trouble."""
    for sentence in map(_without_rule, map(_bare, sentences(text))):
        asks = _ASKS.search(sentence) or _TROUBLE.search(sentence)
        if asks and len(topic(sentence)) >= 2 and not confirmation(sentence):
            return sentence
    return ""


def name_for(text: str) -> str:
    said = request_in(text) or next(filter(topic, map(_bare, sentences(text))), text)
    name = shortened(said, MAX_NAME if said.isascii() else MAX_NAME // 2).rstrip(".:。：")
    return name[:1].upper() + name[1:] if name.partition(" ")[0].isalpha() else name


def _first(cues: re.Pattern[str], text: str, sure: bool = False) -> str:
    found = (one for one in sentences(text) if cues.search(one))
    return shortened(next((one for one in found if not (sure and _UNSURE.search(one))), ""))


def confirmation(text: str) -> str:
    return "" if complaint(text) else _first(_CONFIRMS, text, sure=True)


def complaint(text: str) -> str:
    return _first(_COMPLAINS, text)


def claim(text: str) -> str:
    return _first(_CLAIMS, text)


def achievement(text: str) -> str:
    """A claim that says what was done. After a bare "Done!", that is the next sentence."""
    said = sentences(text)
    first = next((at for at, one in enumerate(said) if _CLAIMS.search(one)), len(said))
    telling = (one for one in said[first : first + 3] if len(topic(one)) > 1)
    return shortened(next((one for one in telling if not one.endswith((":", "："))), ""))


def surrender(text: str) -> str:
    return _first(_GIVES_UP, text)
