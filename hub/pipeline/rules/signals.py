"""Weigh the signs that a statement will outlast the task. No one of them is enough."""

import re
from collections import Counter
from typing import NamedTuple

from hub.pipeline.rules.cues import EXPLANATION, ZH_CLAUSE, ClaimType, pattern

ENOUGH = 3


class Signal(NamedTuple):
    weight: int
    type: ClaimType | None  # what it makes of the statement; the first that has one decides
    pattern: re.Pattern[str]


def _signal(weight: int, type: ClaimType | None, source: str) -> Signal:
    return Signal(weight, type, pattern(source))


_MONTH = r"""(?:jan(?:uary)?|feb(?:ruary)?|march|april|may|june?|july?|aug(?:ust)?|sept?(?:ember)?
    |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|mar|apr)\b"""
_DATE = rf"""\b(?:\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}|{_MONTH} \d|\d{{4}}-\d\d-\d\d
    |(?:in|since|until|end of) (?:{_MONTH}|q[1-4]|20\d\d)|(?:on|by) the \d\d?(?:st|nd|rd|th)
    |(?:last|next) (?:week|month|quarter|year|spring|summer|autumn|winter|\w{{3,6}}day)
    |(?:week|month|year)s? ago)
    |[\d一二三四五六七八九十] ?月 ?(?:[\d一二三四五六七八九十]{{1,3}} ?[日号]|[底初份])
    |[上下]个?(?:周|月|季度)|[去明前]年|年底"""
_MILESTONE = r"""\b(?:due|deadline|freeze|launch\w*|releas\w+|ship(?:s|ped)|(?:go|goes|went) live
    |cut\w* (?:\w+ )?over|migrat\w+|moved?|moves|switched|upgraded|retire[sd]|decommission\w+
    |shuts? down|sunset\w*|expires?|ends|starts|audit|outage|incident|rotated|took over|renew\w+)\b
    |上线|下线|发布|发版|迁|切到|切换|换了|换成|升级|到期|截止|交付|验收|封版|封网|停服|停用|停止
    |终验|提审|事故"""
_ATTEMPT = rf"""\b(?:tried|trial+ed|evaluated|piloted|prototyped|benchmarked|experimented|used to
    |we (?:once |already )?(?:had(?! an? )|used|ran|did|were on|looked (?:at|into)|went down)
    |last time)\b(?! (?:to |the (?:new|latest) |re\w+ing|again))|(?:[试用搞做干上踩换]|评估|调研
    |考虑)过(?![期滤程去来时多]|重[启装试])|吃过亏|(?:之前|以前|当初|上次
    |去年){ZH_CLAUSE}{{0,8}}[用试]"""
_LOSS = r"""n't|\b(?:not|never|too|cant|fail\w*|lost|broke|crash\w*|slow\w*|leak\w*|kept|killed
    |worse|corrupt\w*|cost|ate|took|burn\w+|bit|pain\w*|nightmare|disaster|mess|dropped|ripped
    |reverted|gave up|(?:went|rolled|moved) back|turned \w+ down|unusable|doubled)\b|不|没|太|坏|丢
    |掉|崩|慢|卡|坑|炸|撤|挂|放弃|回滚|超时|失败|事故"""
_MUST = r"""\b(?:must(?! have \w+(?:ed|en)\b| be (?:an?|the|some\w*|\w+ing)\b)|mustn't|may not|shall
    |(?:has|have|got) to(?! (?:get|fix|finish|leave|figure|find|wait|do)\b)|needs? to (?:be|stay|go
    |remain)|requir(?:es?|ed)|mandat\w+|forbid\w*|prohibit\w+|bann?(?:s|ed)|allow(?:s|ed)?
    |permit(?:s|ted)?|off[- ]limits|insists?|demands?|(?:can't|cant|cannot|can not|can never
    |can only) (?!(?:find|see|seem|get|open|connect|reach|load|start|log|tell|repro\w*|remember
    |be right)\b)|won't (?:let|accept|approve)|frozen|(?:append|read)-only
    |needs? (?:\S+ ){0,3}(?:sign-?off|approvals?|reviews?))|必须|不能|不许|不准(?!确)|不允许
    |不得(?!不)|不可以|不让|禁止|严禁|只能|只准|要求|规定|[都就还]得|都要|得先|要先|才能"""
_CHOICE = r"""\b(?:we(?:'ll| will|'re| are) (?!(?:need|see|have|talk|look|get|deal|fix|check|come
    |do|test|try|figure|not sure)\b)(?:\w+ing (?:with|on|to)|keeping|dropping|(?!\w+ing|not )\w+ )
    |(?:go(?:ing)?|went|stick(?:ing)?|stay(?:ing)?) with|decided|decision|settled|agreed|chose
    |standardi[sz]\w+|we(?:'ve| have)? (?:switched|moved|migrated)|final(?=\W*$|[:,]))
    |(?<!there)(?<!here)(?<!what)(?<!how)(?<!way)(?<!\bas)(?<!where) it is(?: then)?(?:[,.;!]|$)
    |就用|就定|定了|定为|统一[走用放]|定下|就按|就走|决定|敲定|拍板|改用|改走|采用|选了|还是用
    |继续用"""

SIGNALS = (
    _signal(2, "rejected_approach", r"""\b(?:(?:is|are|'s) (?:out|a no(?:-go)?|a non-starter
        |a dead end|not an option|off the table|overkill)(?=[,;:.]| because| since| as| for)|(?:was
        |were) a (?:disaster|nightmare|mistake)|ruled out|never again|not (?:doing|going (?:back
        |with)))|不考虑|不采用|弃用|不会?再用|放弃|弃了|不上了|没必要[上用]|否了|行不通
        |(?<=[^，,\s]{2})(?:不行|就算了|不用了)，"""),
    _signal(1, "constraint", _MUST),
    # It is meant to last.
    _signal(2, "decision", r"""\b(?:from (?:now|here) on|going forward|for good|ever|permanently
        |forever|as a rule|policy|convention|no exceptions?|non-negotiable|hard (?:rule|limit
        |requirement)|by design|on purpose|deliberate\w*|intentional\w*|at all times|source of truth
        |under any circumstances|across the board|in future)\b|(?:^|[，,])以后|以后[都就一别不]|今后
        |往后|一律|统一|永远|一概|固定|铁律|红线|规矩|约定|故意|硬性|为准"""),
    # Someone outside the conversation has a say.
    _signal(2, None, r"""\b(?:contract\w*(?! tests?)|agreement|licen[cs]\w+|legal\w*|lawyers?|laws?
        |regulat\w+|complian\w+|auditors?|insur\w+|procurement|finance|infosec|certifi(?:ed|cation)
        |security team|app (?:store|review)|sign-?off|approval|budget|(?-i:GDPR|HIPAA|PCI|SOC ?2|SOX
        |ISO \d{5}|WCAG|FDA|SLA|NDA|DPA|DBA|A?GPL))s?\b|合同|法务|合规|监管|等保|审计|甲方|许可证
        |版权|保密|法规|法律|财务|审批|工单|签字|预算|国标|资质|(?:渠道|客户|平台|公司|银行|商店
        |苹果|微信)(?:要求|规定)        |安全部|审核"""),
    # It speaks of people at large, or of how things are done, with no one doing them.
    _signal(1, None, r"""\b(?:(?:nobody|no one|everyone|anyone) (?:is|may|can|gets|has to|must)
        |(?:is|are|gets?) (?:always|never|only) \w+(?:ed|en|t)|(?:everything|anything) (?:we|that
        |in)|(?:have|has) (?:no|only) \w+)\b|[谁人]都|(?:都|全)是(?![空错对好])"""),
    # It holds of a whole kind.
    _signal(1, None, r"""\b(?:always|never|every\w*|all(?! (?:good|right|set|done))|any(?:thing|one
        |where)?|each|only|nobody|no one|nothing|none|most(?:ly)?|half (?:of|our|the)
        |(?:has|have|is|are|there's|with) no|\w+days|nightly|daily|weekly|monthly)\b
        |都|所有|任何|每|全是|全部|只[有支认能收给读]|从不|从来|大部分|大多|一半|基本|没有"""),
    # It is about the team and its world, not about the code on the screen.
    _signal(1, None, r"""\b(?:we(?!(?:'ll| will) (?!use|keep|stay|stick)| (?:only )?(?:need|want))
        |ours?|us|company|teams?|shops?|stores|players|users|customers?|clients?|vendors?|suppliers?
        |partners?|providers?|prod|production|staging|sandbox|upstream|downstream|legacy|fleet
        |on-?prem|office|sites?|warehouses?|factory|devices?|hardware|third-party|people|staff)\b
        |玩家|我们|咱们|公司|团队|客户|用户|厂|供应商|对方|那边|线上|生产|预发|测试环境|内网|机房
        |现场|门店|设备|上游|下游|第三方|平台|运维|运营"""),
    # It counts by a unit of time.
    _signal(1, None, r"""\d [\w ]{0,20}\b(?:per|an?) (?:second|minute|hour|day|month|batch
        |request)\b|每(?:秒|分钟|小时)[^，]{0,8}\d"""),
    # It gives a limit.
    _signal(1, None, r"""\b(?:at (?:most|least)|no more than|up to|max(?:imum)?|minimum|cap(?:s
        |ped)?|limit(?:s|ed)?|quota|peaks?|within|under|stuck on|pinned|locked to)\b.{0,30}\d
        |\d ?(?:[kmgt]i?b|days|years|months)\b|(?:最多|至少|最少|上限|超过|限|峰值
        |封顶)[^，]{0,10}\d|\d ?(?:天|年|个月|[KMGT]B?\b)|上限"""),
    # It says how something behaves, what it means, or whose it is.
    _signal(1, None, r"""\b(?:means|stands for|(?:is|are) (?:called|in \w+, not)|owns|owned by
        |belongs to|maintain(?:s|ed)|lives? (?:in|on)|runs? (?:on|off)|shares?|supports?|accepts
        |rejects|reverts|resets|wipe[sd]|overwrit\w+|(?:is|are|gets?) (?:\w+ )?(?:stored|kept
        |generated|managed|hosted|synced|billed|deployed|served)|go(?:es)? (?:in|on|to|through|via)
        |(?:all|only) (?:run|use|speak|take|work)s?|still (?:on|use|run)s?)\b|指的是|意思是|表示
        |代表|其实是|负责|维护|共用|同一[个套台]|[用存连走]的都?是|单位是|是从|一直[按用是]|跑在
        |支持|会被|自动"""),
    # It comes with a reason, or with what would follow.
    _signal(1, None, r"""\b(?:because|since (?:it|they|we|there|the\b(?! last))|so that|otherwise
        |or (?:else|we|they|it))\b|, (?:as|since|so) |因为|否则|不然|以免|免得|所以|毕竟
        |[了就]会"""),
    # It sets one way against another.
    _signal(1, None, r"\b(?:rather than|instead of)\b|, (?:not|never) |而不是|而非|，[别不]再?用"),
    # It is about the work in hand: the screen, or the two who are talking.
    _signal(-2, None, r"""\b(?:buttons?|modal|dialog|tooltip|spinner|icons?|fonts?|click\w*
        |scroll\w*|cursor|hover\w*|dropdown|footer|sidebar|render\w*|wrap\w*|display\w*|shows?
        |looks?|pages?|menu|cards?(?! (?:number|data|detail))|header|height|width|function|variable
        |method|output|typo)\b|页面|列表|按钮|弹窗|图标|字体|点击|显示|样式|文案|函数|变量"""),
    _signal(-2, None, r"""\b(?:you|your|u|i|i'm|i'll|i've|im|let's|lets|should|later|afterwards
        |until (?:the|ci|it|we)|soon|eventually|some ?day|one day|at some point|just now|anymore
        |still(?! (?:on|use|run))|please|pls)\b|你|我(?![们司])|回头|再说|待会|等会|应该|演示"""),
)  # fmt: skip

_DATED, _HAPPENS, _TRIED, _LOST, _CHOSEN = map(
    pattern, (_DATE, _MILESTONE, _ATTEMPT, _LOSS, _CHOICE)
)
_TROUBLE = pattern(r"""\b(?:wrong|broken|fail(?:s|ing|ed)?|errors?|bugs?|crash\w*|hangs|slow|missing
    |blank|empty|flaky|weird|keeps \w+ing|[45]0\d|(?:is|are|'re) \w+ing|pass(?:es|ed|ing)?)\b
    |n't work|not working|报错|对不上|错了|不对|失败|没反应|不了了|又|还是不|挂了|崩了|通过了|过了
    |好了""")
# What lasts is said in the present tense.
_NARRATES = pattern(r"\b(?:we \w+[^e\s]ed|was|were|came|got|did|didn't|went)\b")


def weigh(statement: str) -> tuple[ClaimType, int]:
    """What kind of claim it would be, and how much speaks for its being one."""
    found = [signal for signal in SIGNALS if signal.pattern.search(statement)]
    weights = Counter[ClaimType | None]()
    if (tried := _TRIED.search(statement)) and _LOST.search(statement, tried.end()):
        weights["rejected_approach"] = 3
    elif _DATED.search(statement) and _HAPPENS.search(statement):
        weights["event"] = 3
    elif _CHOSEN.search(statement):
        weights["decision"] = 2
    for signal in found:
        weights[signal.type] += signal.weight
    type: ClaimType = next((one for one in weights if one), "fact")
    # Trouble may be the reason for a claim. As the claim itself, it is a bug report.
    if type != "rejected_approach" and _TROUBLE.search(EXPLANATION.split(statement)[0]):
        weights[None] -= 2
    if type == "fact" and _NARRATES.search(statement):
        weights[None] -= 1
    return type, weights.total()
