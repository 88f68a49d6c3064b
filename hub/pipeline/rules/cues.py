"""The wordings that mark a claim, and those that rule one out, in English and Chinese."""

import re
from typing import Literal, NamedTuple

ClaimType = Literal[
    "decision", "constraint", "rejected_approach", "diagnosis", "fact", "event", "preference"
]


def pattern(source: str) -> re.Pattern[str]:
    """Line breaks and their indent are layout; other spaces count."""
    return re.compile(re.sub(r"\n\s*", "", source), re.IGNORECASE | re.ASCII)


class Cue(NamedTuple):
    type: ClaimType
    confidence: float
    pattern: re.Pattern[str]


def cue(type: ClaimType, confidence: float, source: str) -> Cue:
    return Cue(type, confidence, pattern(source))


_WE = r"(?:we|i|the team|our team)(?:'ve| have| has| had)?(?: (?:all|also|already|finally|just))?"
_WHEN = r"(?: (?:today|yesterday|last \w+|on \w+day))?"
_WE_WILL = r"we(?:'ll| will|'re going to| are going to|'re gonna)"
_NOUNS = r"(?:[^\s,:;]+ ){1,8}?"
_BECAUSE = r"(?:because|since|due to|as it|as they|so that)"
_INSTEAD = r"(?:instead of|rather than|over|, not)"
_LASTING = r"""(?:from now on|going forward|ever|anywhere|everywhere|under any circumstances
    |in (?:this|our|the) (?:repo|repository|project|codebase)|in prod(?:uction)?|on this branch)"""
# Acts that teams make rules about; "don't change…" and "don't add…" are about the task in hand.
_POLICED = r"""(?:commit|push|force[- ]push|deploy|merge|rebase|release|log|store|hard-?code|expose
    |share|mock|import|call|run|edit|use|put|send|cache|retry|skip|bypass|check in)"""
_FAILED = r"""(?:n't|\b(?:not|no|never|too|fail\w*|los[te]\w*|broke\w*|crash\w*|slow\w*|leak\w*
    |drop\w*|timed out|kept|flaky|worse|caused|deadlock\w*|corrupt\w*|gave up|abandoned|reverted
    |rolled|ran (?:out|into)|hit|choked|unreliable|unstable|fell over|went back|lack\w*
    |rejected|ruled)\b)"""
_DEBUGGING = r"(?:again|(?:the|your) fix|(?:re)?(?:runn|start|install|boot|fresh)ing|click|open)"
_ZH_WE = r"(?:我们|咱们|团队|大家|我)"
ZH_CLAUSE = r"[^，,；;]"

# Tried in order at the start of a sentence; the first that fits wins.
CUES = (
    cue("rejected_approach", 0.85, rf"""{_WE} (?:rejected|ruled out|decided against|abandoned
        |gave up on|given up on|moved away from|ditched|decided not to (?:use|adopt|go with))
        [ ](?!the (?:pr|pull request|change|edit|meeting)\b)\S"""),
    cue("rejected_approach", 0.8, rf"""{_WE} (?:dropped|stopped using|ruled \S+ out|moved off
        |(?:won't|are not going to) use)\b.*\b{_BECAUSE}\b"""),
    cue("rejected_approach", 0.8, rf"""(?:we|the team)(?:'ve| have)?(?: already| once)?
        [ ](?:tried|evaluated|considered|experimented with|looked at|tested|trialled)
        [ ](?!to (?:run|reach|open|log in|call) |the (?:new|latest) |{_DEBUGGING})
        (?>.{{3,200}}?(?:\bbut\b|\band\b|[;—]| - )).*{_FAILED}"""),
    # One person's "I tried…" is as often a bug report.
    cue("rejected_approach", 0.55, rf"""(?:i(?:'ve)? )?(?:already )?tried
        [ ](?!to |the |{_DEBUGGING})
        (?>.+?\bbut\b).*{_FAILED}"""),
    cue("rejected_approach", 0.75, rf"""{_NOUNS}(?:(?:was|were|is|has been) ruled out
        |(?:is|are) off the table|(?:option|approach|idea|proposal|design) was rejected)\b"""),
    cue("rejected_approach", 0.7, rf"""{_NOUNS}(?:didn't|did not) work (?:out|for us)
        .*\b{_BECAUSE}\b"""),
    cue("decision", 0.85, rf"""{_WE} (?:decided|agreed|settled|standardi[sz]ed|opted){_WHEN}
        [ ](?:to|on|that|for|not to|we)[ ]"""),
    cue("decision", 0.8, r"""(?:we|the team)(?:'ve| have)? (?:chose|chosen|picked(?! up)|adopted
        |went with|selected) (?!\w+ly\b)\S"""),
    cue("decision", 0.8, rf"""{_WE} (?:chose|picked|went with|switched|migrated|moved)
        [ ].*(?:\b(?:because|instead of|rather than)\b|(?<=switched )from .+ to )"""),
    cue("decision", 0.85, r"(?:the|our) (?:final )?decision (?:is|was) (?:to|that) "),
    cue("decision", 0.8, r"it(?: was|'s been| has been) (?:decided|agreed) (?:to|that) "),
    cue("decision", 0.75, r"decided (?:to (?:use|go with|keep|adopt|move|switch)|on) "),
    cue("decision", 0.75, rf"""(?:let's|lets|{_WE_WILL}) (?:go with|stick with|standardi[sz]e on
        |adopt|settle on) .*\b(?:for|as|in|on|across|{_BECAUSE}|{_INSTEAD})\b"""),
    cue("decision", 0.8, r"""we(?:'re| are) (?:going with|sticking with|standardi[sz]ing on
        |(?:switching|migrating|moving) (?:\S+ ){0,4}from .+ to) \S"""),
    cue("decision", 0.8, rf"""(?:{_WE_WILL}|we|we're|we are)
        [ ](?:use|(?:be )?using|switch to|keep|store)
        [ ].*(?:\b(?:instead of|rather than|{_BECAUSE}|{_LASTING})\b|, not )"""),
    cue("decision", 0.7, rf"{_WE_WILL} (?:use|be using) .+ (?:for|as) "),
    cue("decision", 0.7, rf"""let'?s (?:use|switch to) .*\b(?:{_LASTING}
        |for .+ (?:instead of|rather than|{_BECAUSE})
        |(?:instead of|rather than) .+ (?:for|because))\b"""),
    cue("decision", 0.7, r"let'?s use (?-i:[A-Z][a-z]).* for "),
    cue("decision", 0.7, rf"{_NOUNS}will use .+ (?:instead of|rather than|because) "),
    cue("constraint", 0.85, r"""we (?:must(?! have (?:been|\w+ed|forgotten|lost|hit|broken))
        (?! be (?:missing|doing|careful))
        (?! (?:decide|discuss|talk|figure|find|fix|finish|hurry|investigate))
        |mustn't|may not|(?:should|can|will) (?:never|always)|(?:are not|aren't) allowed to
        |(?:have|need) to always|always (?:have|need) to) \S"""),
    cue("constraint", 0.75, rf"""we (?:never|always|only|don't|do not) (?:{_POLICED}|allow)
        [ ](?!the |into )"""),
    cue("constraint", 0.75, rf"we (?:can't|cannot) (?:use|upgrade|store|ship) .* {_BECAUSE} "),
    cue("constraint", 0.8, r"""(?:(?:make sure )?you (?:must |should )?)?(?:never|always)
        (?:,? ever,?)?
        [ ](?!(?:mind|again|been|seen|heard|had|thought|knew|saw|got|did|was|the|a|an|so|too|in|on
        |good|great|nice|happy|glad|fun|gonna|going|say|forget|give up|better)\b)
        (?!\w*(?:[^e]ed|[^rp]ing|[^su]s)\b)[a-z-]+ \S"""),
    cue("constraint", 0.8, rf"(?:do not|don't|avoid) (?=.*\b{_LASTING}\b)(?!worry|think|know)"),
    cue("constraint", 0.7, rf"""(?:do not|don't) {_POLICED} (?!the |my |any(?:thing| of)|me )
        .*\b(?:{_BECAUSE}|directly|without|by hand|main|master|git|secrets|credentials
        |\w+days|tests|(?<!use )for)\b"""),
    cue("constraint", 0.7, r"(?:do not|don't) mock .+ in .*tests"),
    cue("constraint", 0.7, r"(?:always )?use [^\s,]+,? (?:and )?never \S"),
    cue("constraint", 0.75, rf"(?:only )?(?:use|write|keep|prefer) (?!the ).*\b{_LASTING}\b"),
    cue("constraint", 0.85, r"""(?:all|every|each|any|no) (?:[^\s,:;]+ ){1,8}?
        (?:must|shall|may(?= (?:not|be \w+ed|ever))|(?:has|have) to|requires?
        |should(?= be \w+ed (?:in|as|with) )|needs?(?= (?:an? (?!re)|one |two |at least ))) \S"""),
    cue("constraint", 0.7, r"""(?:[\w-]+ ){0,2}\w+[^su]s (?:have to be
        |(?:require|need) (?:at least )?(?:one|two|three|\d) (?:approv|review))"""),
    cue("constraint", 0.75, rf"""(?!(?:you|i|we|there|something|someone|somebody|he|she)\b){_NOUNS}
        (?<!that )(?<!which )(?:must(?:n't)?(?! have (?:been|\w+ed|\w+en|run|gone|lost|got|hit)\b)
        (?! be (?:an?|the|some\w*|\w+ing|wrong|broken|down|stale|off|why|because|out|tired
        |expired|outdated|cached|corrupt\w*|bugg\w+|related|confused|stuck|flaky|slow
        |overloaded|misconfigured|busy|dead|offline)\b)
        |should (?:never|always)(?! (?:happen|have))|(?:may|can) never
        |(?:is|are) (?:required to|only allowed)) \S"""),
    cue("constraint", 0.75, rf"""{_NOUNS}(?:(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned
        |mandatory|(?:not|never) (?:allowed|permitted))|(?:isn't|aren't) allowed)\b"""),
    cue("constraint", 0.8, r"(?:our|the team's) (?:rule|policy|convention) is (?:to|that) "),
    cue("constraint", 0.7, r"no (?:[\w-]+ ){1,3}(?:to (?:main|master)|on \w+days|allowed)\b"),
    cue("rejected_approach", 0.8, r"""(?>.{0,16}?(?:试过|尝试了|试用过|考虑过|评估过|调研过))
        (?!重启|重装|刷新|重新)(?>.+?(?:但|可是|不过|结果|发现))
        .*(?:不|没|无法|太|丢|失败|慢|崩|问题|放弃|差|超时|泄漏)"""),
    cue("rejected_approach", 0.8, rf"""{_ZH_WE}?(?:已经|最终|最后)?(?:放弃了|否决了|排除了|弃用了
        |决定(?:放弃|不用|不使用|不采用)|不再?(?:考虑|采用)).{{2}}"""),
    cue("rejected_approach", 0.75, r".{2,20}(?:方案|做法)(?:已经?)?被(?:否决|放弃|排除)"),
    cue("decision", 0.85, rf"""(?:{ZH_CLAUSE}{{0,12}}{_ZH_WE})?(?:已经|已|最终|最后|一致){{0,2}}
        (?:决定|商定|敲定|选定|选择了|确定(?:使用|采用|用))(?!了?[，。]|权|性|好).{{3}}"""),
    cue("decision", 0.75, rf"""{ZH_CLAUSE}{{0,16}}(?:(?:最终|统一|决定)(?:使用|采用|改用|选用|用)
        |我们(?:将|就|会)?(?:采用|改用|选用)
        |我们.{{0,2}}(?:用|选择).+(?:而不是|而非|代替|替代)).{{2}}"""),
    cue("constraint", 0.8, rf"""(?!你|我[^们]){ZH_CLAUSE}{{0,24}}?
        (?:必须|(?<!被)禁止|严禁|不得(?!不|了|已)|不允许|不准(?!确|备|时)
        |一律|绝不|绝对不[能要]|永远不[要能]|切勿).{{2}}"""),
    cue("constraint", 0.75, r"(?:以后|今后|从现在起|从今以后).{0,20}?(?:都|不要|不能|别|只).{3}"),
    cue("constraint", 0.7, rf"""(?!你|我[^们]){ZH_CLAUSE}{{0,12}}?(?:不要|请勿|不能(?=[在把将直]))
        (?:{ZH_CLAUSE}*(?:日志|硬编码|明文|密钥|生产|仓库|周[一五六日末]|主分支|main|master)
        |使?用.+因为|直接(?:修改|操作|访问|调用|提交|推送))"""),
    cue("constraint", 0.7, r"(?:生产|线上)环境(?:不要|请勿).{3}"),
    cue("constraint", 0.7, r".{0,8}不[要能]使?用(?![了，。]).{3}"),
)  # fmt: skip

# A label before a colon, or as the heading of a list, gives the type outright.
LABELS = (
    cue("decision", 0.9, r"(?:(?:final|key|team|design) )?decisions?|decided|最终决定|决定|决策"),
    cue("constraint", 0.85, r"""(?:(?:hard|team|house|ground|new|project) )?
        (?:constraints?|rules?|policy|conventions?)|(?:团队)?(?:约束|规则|规定|规范|约定)"""),
    cue("rejected_approach", 0.85, r"rejected(?: approach(?:es)?)?|ruled out|已?否决的?(?:方案)?"),
)  # fmt: skip

# Openers that add nothing, and are left out of the claim.
OPENER = pattern(r"""(?:\*\*|(?:ok|okay|alright|right|yes|yeah|yep|no(?=,)|well|so|and|but|also|oh
    |btw|fyi|anyway|actually|please|thanks|great|good|cool|remember(?: that)?|note(?: that|(?=:))
    |(?:just )?a reminder|reminder|important|heads up|keep in mind(?: that)?|for the record
    |one more thing|to be clear|by the way|in the end|ultimately)\b[,:!*—\s-]+
    |(?:好的|好吧|好|对了|另外|还有|记住|注意|所以|那么|嗯)[，,：:\s]+|请(?!求|勿)){0,4}""")
# An order to remember how things are, unlike "remember to…" and "remember that bug we had".
TOLD = cue("fact", 0.75, r"""(?:(?:ok|okay|and|also|please),? ){0,2}remember(?: that|:)[ ]
    (?:the|our|my) [^,;]{1,80}? (?:is|are|has|have|uses?|runs?|lives?|listens?) """)  # fmt: skip
# An opening phrase that says where or why a claim holds, and stays in it.
SETTING = pattern(r"""(?:(?:for|in|on|after|from|going|as of|because|since|given|due to|when|before
    |last|yesterday|during|at|per|across)\b[^,]{0,120},[ ]
    |(?:from now on|going forward|yesterday|last \w+|(?:on|in|for) this (?:branch|repo|project))[ ]
    |(?:在|对于|关于|因为|由于|为了|经过|考虑到)[^，,]{1,40}[，,]\s?(?:所以)?)""")
STANDING = pattern(r"(?:from now on|going forward|in this (?:repo|project|codebase)),? ")
IMPERATIVE = pattern(rf"(?:we(?:'ll)? |don't |do not |only )?(?:{_POLICED}|write|keep|prefer) ")

QUESTION = pattern(r"""[?？]|^(?:why|what|how|should|shall|can(?!')|could|would|is|are|does|did|who
    |which|must (?:we|i))\b|^do (?:we|you|i)\b
    |[吗呢][。\s]*$|是否|要不要|是不是|能不能|为什么|怎么|如何""")
UNSURE = pattern(r"""\b(?:maybe|perhaps|probably|possibly|might|i (?:think|guess|suppose|believe
    |wonder|feel|thought|assume|doubt)|not sure|unsure|seems?|apparently|suppose|imagine|assuming
    |what if|hypothetically|ideally|tentativ\w+|leaning|in theory|pretend|wish|kind of|imo|imho|tbd
    |undecided|(?:\w+n't|not) (?:decided|agreed|settled)|whether|or something|lol|haha|jk|kidding)\b
    |可能|也许|或许|大概|好像|似乎|我觉得|我猜|感觉|假设|假如|不确定|还没|尚未|没有决定|待定
    |哈哈""")
SECOND_THOUGHTS = pattern(r"""\b(?:not sure|not final|undecided|i guess|changed our minds?
    |(?:may|might) (?:change|revisit)|reversed|no longer (?:true|applies))\b|还没定|不确定|再说""")
# "We tried it and had no problems" has the words of a failure.
WENT_WELL = pattern(r"""(?:\b(?:no|not|never|without)|n't) (?:\w+ ){0,2}(?:problems?|issues?
    |trouble|bad|slow|fail\w*|regrets?|looked back|complaints?)\b
    |\b(?:works? great|love|no longer (?:fail|crash|los)\w*)\b|没有?(?:什么|发现)?问题|不错""")
CONDITIONAL = pattern(r"""^(?:if|had|unless|say|even if|in case)\b|\b(?:would|could have)\b
    |如果|要是|万一""")
REPORTED = pattern(r"""\b(?:says?|said|told|tells|claims?|claimed|thinks|suggest(?:s|ed)|wrote
    |mention(?:s|ed)|according to|heard|recommends|states|insists|argue[sd]|complains|wants
    |(?:is|are) wrong that)\b|(?<![来小])说(?!明)|认为|建议|根据|写着|提示[^词]|报错""")
ONE_OFF = pattern(r"""\b(?:yet|for now|right now|now(?! on| that)|(?<!ed )today|tonight|tomorrow
    |this time|again|for the moment|temporarily|for a (?:sec|second|minute|bit)|postpone
    |for this (?:task|one|run|test)|(?<!never )try|first thing|you just
    |your (?:answer|reply|response|last))\b
    |暂时|先别|先不|先用|这次|本次|今天|明天|马上|现在(?!起|开始)|一下|刚才|临时|帮我""")
PERSONAL = pattern(r"""\b(?:me|my|myself|i (?:like|love|prefer|hate)|personally|lunch|dinner|coffee
    |pizza|vacation|holiday|take a break|call it a day|disagree|go home|to meet|gym|movie)\b
    |我喜欢|我个人|我讨厌|吃|喝|休息|睡|旅游|下班|承认""")
# Requests about looks are nearly always about the screen being worked on.
COSMETIC = pattern(r"""\b(?:colou?rs?|green|red|blue|gr[ae]y|yellow|bold|italic|padding|margin
    |centered|bigger|smaller)\b(?![-/])|颜色|[红绿蓝灰]色|加粗|居中""")
_KNOWN_PLACE = r"""(?:repo|repository|project|codebase|branch|team|company|monorepo|quarter|year
    |app|product|game|service|firmware|org)"""
UNRESOLVED = pattern(rf"""\b(?:this(?! {_KNOWN_PLACE})|these|those|here(?! on)|above(?! \d)
    |the (?:latter|former|same(?! \w)|other one|(?:first|second|third|last) (?:one|option|approach))
    |(?:option|approach|plan) (?:\d|[a-d]|one|two)|your (?:idea|approach|plan|suggestion|version))\b
    |(?:^|\b(?:with|on|for|to|of|in|like|do|use|tried|rejected|out|against|chose|picked|touch|run
    |change|keep|drop|{_POLICED}) )that\b|\bthat\W*$|[这那](?!个?(?:项目|工程|仓库|分支|代码库)
    |(?<=[一-鿿]{2}.)(?:边|块|一层))|上面|上述|前者|后者|第[一二三]个|方案\s?[一二三A-C1-3]|^它
    |[用把]它""")
# These can point back within the sentence, but only once it has named something.
PRONOUN = pattern(r"\b(?:it|its|they|them|their)\b(?! (?:was|has been|'s been) (?:decided|agreed))")
SECOND_CLAUSE = pattern(r"\b(?:and|or|before|after|unless|until|without|when|if|once|where)\b|:")
EXPLANATION = pattern(r"""\b(?:because|since|but|so|as (?:it|they|we)|however)\b|[;—]| -[ ]
    |因为|由于|但|结果|否则|以免""")

# How the next sentence bears on a claim.
REASON = pattern(r"""(?:because|since|reason:|why:|rationale:|(?:the|our) (?:main )?reason
    |that's because|(?:this|that) is because|that way|otherwise|except|unless|the only exception)
    |(?:it|they|this|that)(?:'s|'re| is| are| was| were) (?:\w+ ){0,2}(?:\w+er|too|more|less)\b
    |(?:it|they|this|that) (?:\w+ )?(?:gives?|has|have|lets?|keeps?|avoids?|prevents?|breaks?|broke
    |causes?|caused|supports?|handles?|saves?|makes|lost|loses?|leaks?|costs?|scales?|lacks?)\b
    |we need (?!to )|因为|原因|理由|由于|否则|不然|这样(?:可以|能|就)|除非|主要是""")
TRIED = pattern(r"""(?:we|the team)(?:'ve| have)?(?: already)? (?:tried|evaluated) (?!to )
    |我们.{0,4}试过""")
OUTCOME = pattern(rf"""(?:it|they|but|that)\b.*{_FAILED}|too \w
    |(?:但|结果|可是).*(?:不|太|丢|失败|慢)""")
RETRACTION = pattern(r"""(?:(?:actually|no|wait|oh|hmm|but)[, ]+){0,3}(?:just kidding|jk\b
    |scratch that|never ?mind|forget (?:that|it)|ignore that|on second thought|not really|or not\b
    |or maybe|(?:actually|wait),? no\b|(?:then |later )?we (?:changed our minds?|reversed))
    |开玩笑|算了|不对""")
# An explicit rule about looks is a rule all the same.
FIRM = pattern(r"\b(?:always|never|all|decided)\b|所有|决定|统一")

# What follows a request for work is mostly its specification.
REQUEST = pattern(r"(?:please |can you )?(?:write|create|build|implement|add|make|generate) an? ")
TEAM_RULE = pattern(r"\b(?:we|our|never|always)\b")

# Headings, and lines that end in a colon.
SCOPE_HEADING = pattern(r"(?:for|in|on|when) |在|对于|关于")
NEUTRAL_HEADING = pattern(r"rule|remember|note|decided|agreed|things|规|注意|记住")
UNSETTLED_HEADING = pattern(r"""\b(?:options?|ideas?|alternatives?|proposals?|proposed|questions?
    |todo|tasks?|steps?|old|outdated|myths?|bad|wrong|fix|changes?)\b|选项|备选|想法|待办|问题
    |旧""")
THIS_BRANCH = pattern(
    r"\b(?:this|the current) (?:feature |release )?branch\b|(?:这个|这条|当前|本|此)分支"
)
