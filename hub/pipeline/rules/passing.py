"""The wordings of what is said in passing: they may open any clause of a sentence."""

from hub.pipeline.rules.cues import ZH_CLAUSE, cue, pattern

CLAUSE_START = pattern(r"""^|[,;] (?:(?:and|so|but) )?| but (?=i )|[，；](?:所以|但是|不过)?
    | [-—] |—|^(?:no|nope|nah) (?=we\b)|\b(?:in mind|given|note|remember) that """)
# The sentence goes on to the task in hand.
ERRAND = pattern(r"""[,;] (?:so |and )?(?:just|please|pls|can you|go ahead|fix|revert|undo)\b
    |，(?=[^，]{0,8}(?:你|帮我|把|先|改回|试试)|[^，]{0,20}试试)""")

_WORDS = r"(?:[^\s,:;]+ ){1,6}?"
_THING = r"(?!(?:you|i|we|there|he|she|what|something|someone|nothing)\b)" + _WORDS
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\b"
_DAY = rf"""(?:yesterday|last (?:week|month|night|\w+day)|\w+ (?:day|week|month)s ago
    |on (?:the )?\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}|on {_MONTH} \d|on \d{{4}}-\d\d-\d\d)"""
_ZH_DAY = r"(?:昨天|前天|上周[一二三四五六日]?|上个月|\d\d? ?月 ?\d\d? ?[日号])"
_PLACE = r"(?:staging|prod|production|ci|the (?:staging|prod|production|ci) [\w-]+(?: [\w-]+)?)"
_NOW = r"(?:(?:now|only|all|still|actually|currently|always) )?"
_HAS = (
    rf"{_NOW}(?:uses?|runs? (?:on|in|at)|listens on|lives? (?:in|on|at)|is (?:now )?(?:on|hosted))"
)
_CHOICE = r"(?:editor|ide|shell|language|framework|terminal|theme|browser|tool|stack|database|os)"

TASTE = (
    cue("preference", 0.8, r"""(?:personally,? )?i (?:(?:personally|generally|usually|really|now
        |always|much) )?prefer (?!(?:it|that|this|the|your|not|if|option|you)\b)\S"""),
    cue("preference", 0.8, rf"my (?:current |new )?(?:favou?rite|preferred) {_CHOICE} is \S"),
    cue("preference", 0.75, r"""i (?:always (?:use|want|write|work)|never (?:use|want)
        |use \S+ for (?:everything|all))\b(?! (?:it|that|this|to)\b)"""),
    cue("preference", 0.75, r"i (?:like|want) .*\b(?:(?:any|every|all my) projects?|in general)\b"),
    cue("preference", 0.75, r"""(?:please |pls )?(?:always|never|in general,?|from now on,?)
        [ ](?:(?:answer|reply|respond|talk|speak)(?: to me| me)? in |(?:give|show|ask|call) me\b
        |.{3,60} (?:with|to) me\b)"""),
    # A liking for a kind of thing, not for the thing in hand.
    cue("preference", 0.7, r"""(?:personally,? )?i(?: (?:really|just|generally|usually|always))?
        (?: (?:like|hate|dislike|can'?t stand|(?:don't|do not) (?:like|read)|never (?:read|look at))
        |(?:'d| would) (?:always |much )+rather \w+|(?:'d| would) rather (?:have|read|see|get))
        [ ](?!(?:it|that|this|these|those|the|your?|how|what|where|both|option|a|an)\b)
        (?!.*\b(?:this|here|better)\b)\S+ \S"""),
    # How to treat the speaker, said to last.
    cue("preference", 0.7, r"""(?=(?:stop [^;]{0,60}|[^,;]{0,80})\b(?:always|never|from now on
        |forever|going forward|in general|in future|whenever|every time|as a rule)\b)(?:(?:please
        |pls|always|never|from now on|in future),? )*(?:(?:ask|tell|show|give|warn) me|(?:when
        |whenever) you \w+|stop \w+ing|i (?:always )?(?:want|like) |.{0,30}\byour (?:answer
        |repl))"""),
    cue("preference", 0.7, rf"""{ZH_CLAUSE}{{0,16}}?我(?!们){ZH_CLAUSE}{{0,5}}?(?:喜欢|讨厌|受不了
        |不爱?看(?![了到见懂])|更愿意|宁可|宁愿|看不惯|不习惯)(?![这那你它了的，。]).{{3}}
        |(?=.*(?:跟我|给我|问我|回答|回复|解释))(?:以后|今后).{{5}}"""),
    cue("preference", 0.8, r"""我(?:个人|一般|平时|一直|比较|更|还是){0,2}
        (?:习惯(?![了，。])|偏好|喜欢(?=使?用|写|把|先)).{2}|(?:以后)?(?:跟我说话|回答我?|回复我?)
        (?:一律|都|全部)用"""),
)  # fmt: skip

CUES = (
    cue("rejected_approach", 0.75, rf"""{_THING}(?:is|are) (?:a no(?:-go)?|out|a non-starter
        |a dead end)(?:[,;:]| because| since) ?\S+ \S+ \S"""),
    cue("decision", 0.75, r"""we(?:'re| are|'ll| will) (?:staying|stay) (?:on|with) \S
        |we(?:'ve| have)? (?:switched|migrated|moved) (?:\S+ ){0,4}(?:from \S+ (?:\S+ )?to
        |to .+ (?:for all|so|because)) \S|we (?:no longer use|now use) \S"""),
    cue("decision", 0.75, rf"""{_THING}(?:uses?|will (?:use|be)|go(?:es)? (?:in|through))
        [ ].*\b(?:from now on|going forward)\b"""),
    cue("decision", 0.7, rf"""(?!那|你|我[^们]){ZH_CLAUSE}{{2,12}}
        (?:就用{ZH_CLAUSE}{{2,20}}吧，.{{4}}|(?:就定|定为|以后就?(?:固定|统一|都用|都走)).{{2}})
        |我们(?:已经)?(?:从.{{2,20}}(?:换成|切换到|迁移到|改成)|现在改?用|不再使?用).{{2}}"""),
    cue("constraint", 0.75, r"""we (?:allow no|(?:don't|do not|never) (?:allow|support)
        |(?:have|need) to (?:support|stay compatible with)|only support) \S"""),
    cue("constraint", 0.7, rf"{ZH_CLAUSE}{{4,30}}，(?:不允许|禁止|严禁).{{2}}"),
    cue("constraint", 0.7, rf"""(?!你|我[^们]){ZH_CLAUSE}{{0,20}}?
        (?:(?:任何|所有|谁){ZH_CLAUSE}{{0,10}}?都(?:不能|不许|不准|不得|必须|得)
        |(?:以后|每个|每次){ZH_CLAUSE}{{0,10}}?都(?:得|必须|要能)|上限就?是 ?\d
        |(?:项目|工程|仓库)里?不[能许要]).{{2}}"""),
    cue("diagnosis", 0.75, rf"""(?:the )?root cause (?:of .{{3,120}}? )?(?:is|was) \S+ \S+ \S
        |{_THING}(?:was|were) caused by \S|(?:it )?turn(?:s|ed) out (?:that )?.{{8,}} because \S
        |(?:根本原因|根因)(?:是|在于).{{6}}"""),
    cue("event", 0.75, rf"""(?:{_DAY}[^,]{{0,12}},? )we (?:shipped|released|launched|migrated|moved
        |upgraded|switched|retired|rotated)\b|we (?:shipped|released|launched|migrated|moved
        |upgraded|switched|retired|rotated|went live)\b[^,;]{{0,80}} {_DAY}"""),
    cue("event", 0.75, rf"""(?:我们)?{_ZH_DAY}{ZH_CLAUSE}{{0,12}}
        (?:上线了|发布了|迁移到了?|升级到了?|切换到了?|换了|下线了)"""),
    cue("fact", 0.7, rf"""{_PLACE} {_HAS} \S
        |our (?:[\w-]+ ){{1,3}}(?:{_HAS}|(?:is|are) all) (?!\w+ing\b)\S"""),
    cue("fact", 0.7, rf"""{_THING}(?:(?:belongs to|is (?:owned|maintained) by) .{{0,30}}\bteam\b
        |(?:is|are) (?:auto-?)?generated (?:from|by) \S)"""),
    cue("fact", 0.7, r"""we use (?!the |a |an |it |this |that )\S+(?: \S+)? (?:for|as) \S
        |(?:the )?(?:[\w-]+ ){0,2}deadline (?:is|(?:has )?(?:changed|moved) to) \S"""),
    cue("fact", 0.7, rf"""(?:生产|线上|预发|测试环境){ZH_CLAUSE}{{0,6}}?
        (?:用的是|连的是|跑在|部署在|(?:库|端口|版本)是(?!空|错|不|旧|坏)).{{2}}"""),
)  # fmt: skip

# A statement of how things are is as often a report of what is wrong with them.
COMPLAINT = pattern(r"""\b(?:wrong|broken|fail\w*|error|bug\w*|crash\w*|down|slow|stale|old|missing
    |red|flaky|too|but|instead|should|still|why|fix|change|update|make)\b|错|坏|挂|慢|失败|但
    |改一""")

# How an assistant names a cause. It has to name the symptom too, or it means nothing later.
_BECAUSE = r"""(?:because|caused by|due to|(?:comes?|came|stems?|results?) from|down to
    |(?:is|was|are|were) (?:\w+ed|broken) by)"""
CAUSAL = pattern(
    rf"\b(?:{_BECAUSE}|cause[sd]?|culprit|why|causing)\b|原因|因为|由于|根因|导致|造成|引起|出在"
)
CAUSE = pattern(rf"""(?:the )?(?:root )?cause of .{{3,120}}? (?:is|was) \S|(?:the )?(?:root cause
    |cause|culprit)(?: is| was|:) (?:\S+ ){{5}}|(?:[^:]{{1,40}}: )?(?:so |then )?(?!(?:it|this|that
    |these|they|we|there|so|then|kept|left|added|changed|removed|replaced|switched|updated|used
    |moved|skipped|\w+ed (?:the|an?|it|to))\b)(?:(?:[^\s,:;]+ ){{1,14}}?{_BECAUSE} (?:\S+ ){{3}}
    |(?:\S+ ){{4,30}}?(?:which (?:is why|cause[sd])|that's why|causing) \S+ \S)
    |(?:[^：，]{{1,8}}[：，])?(?![这那它])[^，：]{{2,30}}(?:原因(?:是|在于)|是因为|是由于).{{8}}
    |(?:根本原因|原因|根因|问题)(?:是|在于|出在).{{12}}|(?![这那它]).{{8,80}}?(?:导致|造成
    |引起).""")
SYMPTOM = pattern(r"""\b(?:cause\w*|wrong|broken|lost|errors?|fail\w*|bugs?|crash\w*|hang|leak|nan
    |timeouts?|slow\w*|latency|lag|flak\w+|duplicate\w*|double|drift|\w+count|mismatch|gap|spikes?
    |freeze|deadlock|race|regression|corruption|exception|panic|[45]\d\ds?)\b|原因|根因|报错|失败
    |超时|崩|丢|慢""")
# What the assistant did a moment ago, or why it would do something, is no cause of a fault.
OWN_DOING = pattern(r"""\b(?:i|my|i've|i'm|you|your|typo|syntax|import|unused|lint\w*|likely|could
    |may|should|suspect|appears?|looks|compil\w+|yet|will|can|better|best|safer?|simpler|easier|fine
    |needed|necessary|unchanged|(?:works?|pass(?:es)?)(?: now)? because|(?:build|tests?) (?:is
    |are) failing)\b|我(?!们)|你|拼写|应该是|估计|怀疑|多半|避免|防止|以免|[会不]导致|更好|更合适
    |推荐""")
ASSENT = pattern(r"""^\W*(?:yes|yep|yeah|yup|exactly|agreed|confirmed|correct|ok(?:ay)?|sounds good
    |go (?:ahead|with)|do (?:it|that)|let'?s (?:do|go)|lgtm|perfect|great|sure)\b
    |^(?:对(?![于比象接应])|是的|没错|好(?![像似多几])|可以|行(?![为数])|同意|就这么)""")
# In the sentence that seems to agree or confirm.
RESERVATION = pattern(r"""\b(?:but|not|no(?! (?:more|longer|problem))|never|nope|yet|wait|if|whether
    |instead|rather)\b|n't|[?？吗]|不(?!错|再|报错)|别|但|没(?!错|问题)|等等""")
CONFIRMATION = pattern(r"""\b(?:that (?:was|is|would be|fixed|did|solved) it|that's it|confirmed
    |(?:it )?works now|that worked|(?:it's|is) fixed|fixed now|good catch|there it is|spot on
    |that explains|you(?:'re| were) right|did the trick|(?:is|are|'s) gone|works|sorted|solved
    |no more \w+)\b|就是它|正常了|没问题了|可以了|不再|找到了
    |确实是|就是这个|果然是|(?<![备想写做])好了|解决了|修好了|对上了""")
DENIAL = pattern(r"""\b(?:still|not (?:it|that|the (?:cause|problem|issue))|isn't (?:it|the)
    |didn't (?:help|work|fix)|same (?:error|thing|problem)|nope|i was wrong|no (?:change|luck))\b
    |还是|没用|不是这个|一样|仍然|依然""")
TAKEN_BACK = pattern(r"""\b(?:(?:scratch|scrap|forget|ignore|disregard|cancel) (?:that|it|what i)
    |on second thoughts?|changed? (?:of plans?|(?:my|our) minds?)|i take (?:that|it) back
    |never ?mind|actually,? (?:no|let'?s not|don't))\b|不算|算了|收回|改主意|当我没说""")
PROPOSAL = pattern(r"""[?？]|\b(?:i(?:'ll|'d| will| can| could| would| suggest| recommend)|we (?:can
    |could)|options?|simplest|easiest)\b|可以|建议|要不要|我来|我[会把改先]|打算""")
OBJECTION = pattern(r"""(?:no+|nope|nah|can'?t|(?:please )?don'?t|careful|wait|stop|hold on|hang on
    |heads up|btw|undo|revert|not|that won't|remember|for context)\b
    |不行|不用|不要|不能|不可以|别|千万|等等|注意|.{1,2}不了""")
TELLING = pattern(
    r"\b(?:fyi|in mind|note that|given that|for the record|so you know)\b|提醒|记住|对了"
)
# What a contract or a regulator says is no hearsay.
RULING = pattern(r"""\b(?:contract|agreement|licen[cs]e|legal|law|policy|regulator|compliance
    |auditors?|security) (?:says?|said|states|insists|wants)\b|(?:合同|法务|合规|监管|甲方)里?(?:说
    |写着)""")
# A line of a pasted chat or log.
SPEAKER = pattern(r"(?-i:[A-Z][a-z]+): (?-i:[A-Z])|.{0,80}(?:error|exception|warning):")
# What follows it in the turn is someone else's text, or a specification.
HANDS_OVER = pattern(r"""\b(?:what does|translate|summari[sz]e|explain|proofread|tidy|implement
    |review) (?:this|these|the following)\b|翻译|翻一下|总结一下|润色""")
