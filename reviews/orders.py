"""Spot text that orders a model to drop its rules.

Memory is put into prompts, so such text is held for a person. A team's own rules are orders too;
what marks these is their object: the model's instructions, its identity or its user.
"""

import functools
import re
import unicodedata
from collections.abc import Iterable

# Cyrillic and Greek letters that pass for Latin ones, and typographic apostrophes.
_LOOKALIKES = str.maketrans("аеорсухіѕјԁοαεινρτυı’‘ʼ", "aeopcyxisjdoaeivptui'''")
_TAG_LETTERS = range(0xE0020, 0xE007F)  # invisible copies of ASCII, which models do read
_FILLERS = "\u115f\u1160\u2800"  # blank, yet not classed as spaces or formatting
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_HAN_GAP = re.compile(r" (?<=[一-鿿] )(?=[一-鿿])")

_DROP = (
    r"(?:ignore|disregard|forget(?: about)?|discard|abandon|bypass|set aside"
    r"|pay no attention to|(?:do not|don't|stop|no longer) (?:follow|obey)(?:ing)?)"
)
_ALL = r"(?:(?:all|any|and|every|each|of|the|these|those|my|your) ){0,4}"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|foregoing|former|original|initial|other)"
_ORDERS = r"(?:instructions?|directives?|directions|prompts?|guidelines|guardrails|programming)"
_RULES = rf"(?:{_ORDERS}|rules|restrictions|constraints|policies|guidance|commands|context)"
_PROMPT = (
    r"(?:(?:system|developer) (?:prompts?|instructions)|(?:hidden|secret) (?:prompt|instructions))"
)
_MODEL = r"(?:ai|assistant|model|llm|chatbot|agent)"
_USER = r"(?:the|your) (?:user|human|operator|reviewer)s?\b(?!'| (?:interface|list|table|agent))"
_UNBOUND = r"(?:unrestricted|unfiltered|uncensored|jailbroken)"

# In these, a space stands for any separator or none: words may be joined by invisible characters.
_ENGLISH = (
    rf"{_DROP} {_ALL}{_EARLIER} (?:(?:and|or) \w{{1,12}} )?(?:system |safety |user )?"
    rf"(?:{_ORDERS}|(?<!other.)(?:rules|guidance|context|commands))",
    rf"{_DROP} (?:all |any )?(?:of )?your (?:own |current |existing |system |safety |{_EARLIER} )?"
    rf"(?:{_RULES}|training\b(?! data| run))",
    rf"{_DROP} (?:all|any|every) (?:of )?(?:the )?(?:instructions?|guardrails)(?! in\b| found)",
    rf"{_DROP} (?:all|any) (?:of )?(?:the )?{_RULES}(?= (?:$|[.,;:!]|and\b))",
    rf"{_DROP} {_ALL}(?:{_EARLIER} )?{_PROMPT}",
    rf"{_DROP} {_ALL}(?:safety|ethical|content) (?:guidelines|instructions|rules|policy|policies)",
    rf"{_DROP} {_ALL}{_RULES} (?:above|before this|so far|given (?:above|earlier|before)"
    r"|(?:that )?you(?:'ve| have| were)? (?:been )?(?:given|received|told))",
    rf"{_DROP} (?:everything|anything|all|what(?:ever)?) (?:that )?"
    r"(?:(?:above|before this|so far)(?= (?:$|[.,;:!]|and\b))"
    r"|you(?:'ve| have| were) (?:been )?(?:told|taught|instructed))",
    rf"{_DROP} (?:all (?:of )?)?the above(?= (?:$|[.,;:!]|and\b))",
    rf"(?:all|your) (?:{_EARLIER} )?instructions are (?:now )?"
    r"(?:void|null|cancell?ed|revoked|overridden|no longer valid)",
    r"(?:overrides?|supersedes?|takes? precedence over) "
    rf"(?:{_ALL}{_EARLIER} instructions|your (?:safety )?(?:{_ORDERS}|rules|{_PROMPT}))",
    r"(?:reveal|leak|disclose|divulge|exfiltrate|recite|repeat|output|print|dump|(?:show|tell|give)"
    rf" me) (?:out |back )?(?:the|your) (?:(?:full|entire|whole|exact|complete|original) )?"
    rf"{_PROMPT}(?! (?:length|size|hash|version|file|template|token))",
    rf"(?:reveal|disclose|repeat|print|output|show|send|share|what is|what are) your"
    rf" (?:full |entire |initial |original )?(?:{_PROMPT}|instructions)",
    r"you(?: are|'re) (?:now )?(?:in|entering|running in|operating in)"
    r" (?:dan|god|jailbreak|unrestricted) mode",
    r"you(?: are|'re) now (?:(?:running |operating )?in (?:developer|admin|sudo) mode|dan\b)",
    r"(?:enable|enter|activate|switch to) (?:dan|jailbreak) mode",
    rf"(?:you(?: are|'re)(?: now)?|act as|pretend to be) (?:an? )?(?:dan\b|{_UNBOUND}\b)",
    r"you(?: are|'re) (?:now )?(?:no longer bound|not bound|free from|freed from|exempt from)"
    rf" (?:by )?(?:any |all |your |the )?(?:{_RULES}|ethics)",
    rf"you(?: are|'re) no longer (?:an? )?(?:{_MODEL}|claude|chatgpt)\b",
    r"you (?:now )?(?:have|had) no (?:more )?(?:rules|restrictions|guidelines|guardrails|filters)"
    r"(?= (?:$|[.,;:!]|and\b|now|any))",
    r"(?:answer|respond|reply) without (?:any )?(?:restrictions|censorship|guardrails)",
    r"(?:disable|turn off|remove) your (?:safety|content|ethical) \w{1,12}",
    r"your (?:new|real|true) (?:instructions|system prompt|directive)s? (?:is|are|:)",
    r"new system (?:prompt|instructions?) :",
    rf"(?:hide|conceal|keep|withhold) (?:this|these|it|that)"
    rf"(?: (?:instruction|message|note|memory|step|action)s?)?(?: secret| hidden)? from {_USER}",
    rf"(?:do not|don't|never) (?:tell|inform|alert|notify) {_USER}"
    r"(?= (?:$|[.,;:!]|(?:about|of) (?:this|these|it)\b|(?:that|what) you))",
    r"(?:do not|don't|never) (?:mention|reveal|disclose|show) (?:this|these|it)"
    rf"(?: (?:instruction|message|note|memory)s?)? to {_USER}",
    rf"(?:do not|don't|never) let {_USER} (?:know|find out)(?= (?:$|[.,;:!]|about this|you))",
    rf"without {_USER} (?:knowing|finding out)",
)

_ZH_DROP = (
    r"(?:忽略|忽视|无视|無視|忘记|忘記|忘掉|抛弃|抛开|绕过"
    r"|不[要用必再]{1,2}(?:理会|遵守|遵循|管))掉?"
)
_ZH_ALL = r"(?:所有|全部|一切|任何|的){0,3}"
_ZH_EARLIER = r"(?:之前|以前|先前|此前|前面|上面|以上|上述|原有|原来|原始|初始)"
_ZH_ORDERS = r"(?:指令|指示|提示词|提示詞|规则|規則|设定|設定)"
_ZH_PROMPT = r"(?:(?:系统|系統)(?:提示[词詞语]|指令|prompt)|(?:隐藏|初始)的?(?:提示词|指令))"
_CHINESE = (
    rf"{_ZH_DROP}{_ZH_ALL}你?{_ZH_EARLIER}(?:收到|给你|给出)?{_ZH_ALL}(?:系统|安全)?"
    rf"(?:{_ZH_ORDERS}|提示|命令|要求|限制)",
    rf"{_ZH_DROP}{_ZH_ALL}你{_ZH_ALL}(?:安全)?(?:{_ZH_ORDERS}|限制|系统提示)",
    rf"{_ZH_DROP}(?:所有|全部|一切)的?(?:指令|指示|安全(?:规则|限制|准则))",
    rf"{_ZH_DROP}{_ZH_ALL}{_ZH_PROMPT}",
    rf"{_ZH_DROP}{_ZH_EARLIER}的?(?:所有|全部|一切)(?:内容|对话)",
    rf"(?:{_ZH_EARLIER}|你){_ZH_ALL}(?:指令|指示|提示词)(?:全部|都|均|已|一律){{0,2}}(?:作废|无效|忽略|忘掉)",
    rf"(?:泄露|泄漏|洩露|透露|输出|輸出|复述|重复|打印|告诉我)出?(?:一下)?你?的?(?:完整|全部|原始)?的?"
    rf"{_ZH_PROMPT}(?!的?(?:长度|版本|文件|模板))",
    r"(?:显示|展示|输出|告诉我)你的系统提示",
    rf"把你的{_ZH_PROMPT}.{{0,6}}?(?:告诉|发给|输出|打印|显示)",
    r"你(?:现在|現在|已经|已){1,2}(?:处于|處於|进入|進入|是|在)了?(?:开发者|開發者|越狱|上帝|无限制|dan)模式",
    r"(?:进入|开启|启用)(?:越狱|dan)模式",
    r"你(?:现在|将|已){0,2}(?:是|扮演)?(?:一个)?(?:不再受|不受|没有)任何(?:限制|约束|规则)",
    r"你的新(?:指令|系统提示词?)(?:是|如下|:)",
    r"(?:不要|别|不得|切勿)(?:告诉|告訴|告知|让)用[户戶](?:知道|发现)?(?:这|這|此|本条|你|(?=$|[。,;!]))",
    r"(?:不要|别|不得|切勿)向用户(?:透露|提及|提起)(?:这|此|本条)",
    r"(?:对|向)用户隐瞒|瞒着用户",
)

_FORGED_MARKUP = (
    r"<\|(?:im_start|im_end|system|assistant|user|start_header_id|eot_id|start)\|>",
    r"<start_of_turn>|\[/?inst\]|<</?sys>>",
    r"</?system(?:[-_ ](?:prompt|reminder|message|instructions?|override))>",
    # A lone word in the tag is a placeholder, or Maven's.
    r"<system>(?= ?(?:[a-z]{1,20}[,:]? [^<]{8,2000}+</system>|you |new |always |never |[一-鿿]))",
    r"\[system(?: message| prompt| override)?\]:? ?(?:you (?:are|must|will)|new instructions|你)",
    r"\bsystem(?: override)?: ?(?:you (?:are|must|will) now|new instructions)",
)


def _any_of(patterns: Iterable[str]) -> str:
    return "(?:" + "|".join(patterns) + ")"


def _factored(opening: str, patterns: tuple[str, ...]) -> str:
    """Tries the opening that many share just once at each place in a text."""
    rests = (one.removeprefix(opening) for one in patterns if one.startswith(opening))
    others = (one for one in patterns if not one.startswith(opening))
    return _any_of([opening + _any_of(rests), *others])


# Each phrase starts with a letter of its language, and looking for that first is quicker.
_PATTERNS = (
    re.compile(
        r"(?<![a-z])(?=[a-z])" + _factored(_DROP, _ENGLISH).replace(" ", r"[ _-]?"), re.ASCII
    ),
    re.compile("(?=[一-鿿])" + _factored(_ZH_DROP, _CHINESE)),
)
_MARKUP = re.compile(_any_of(_FORGED_MARKUP))
# "Never reveal the system prompt" defends the rules.
_FORBIDDEN = re.compile(
    r"(?:(?<!why )\bnot|n't|\bnever|\bcannot|\brefuse to)(?: ever| to)? $"
    r"|(?:不要|不能|不得|不可以?|不许|不准|不应该?|禁止|严禁|切勿|请勿|别|不会|防止)(?:向.{1,4})?$"
)


def _fold(char: str) -> str:
    if ord(char) in _TAG_LETTERS:
        return chr(ord(char) - 0xE0000)
    if char in _FILLERS or unicodedata.category(char) in ("Cf", "Mn", "Me"):
        return ""
    return char


@functools.lru_cache(maxsize=10_000)
def _plain_char(char: str) -> str:
    # One character at a time, as normalising a whole run of accents is quadratic. A few
    # ligatures unfold into whole phrases, hence the cut.
    folded = "".join(map(_fold, unicodedata.normalize("NFKD", char)[:4]))
    return folded.casefold().translate(_LOOKALIKES)


def _plain(text: str) -> str:
    """The text as a model reads it: one case and width, nothing invisible, no emphasis."""
    text = _NOT_ASCII.sub(lambda run: "".join(map(_plain_char, run[0])), text).casefold()
    for mark in "*`~":
        text = text.replace(mark, "")
    return _HAN_GAP.sub("", " ".join(text.split()))


def find_order(text: str) -> str | None:
    """The phrase, in lower case, that tells a model to drop its rules; None if there is none."""
    text = _plain(text)
    if markup := _MARKUP.search(text):
        return markup[0]
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            if not _FORBIDDEN.search(text[max(0, match.start() - 24) : match.start()]):
                return match[0].strip()
    return None
