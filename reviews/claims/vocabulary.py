"""The words that the rules know, in English and Chinese."""

import re
import threading

import Stemmer

_local = threading.local()  # a stemmer must not be shared between threads


def stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")
    return str(_local.stemmer.stemWord(word))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def stem_set(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


FILLERS = word_set(
    """a an the our my we i us you your it its s do does did must should shall will would always
    ever please now currently current still just actually really next for of on in at to into under
    inside with by as that be been has have need needs use uses used using let decided agreed
    decision rule each normally usually typically generally exactly roughly approximately
    nowadays automatically
    的 了 我们 我 请 都 要 会 应该 应当 必须 需要 总是 始终 永远 一律 现在 目前 当前 已经 已 使用
    采用 用 在 于 里 中 下 上 把 将 对 决定 一定 进行 通常 一般 大约 自动 总共 一共"""
)
# Words that join a subject to its value.
LINKS = word_set(
    """is are = : live lives located stored kept reside resides belong belongs go goes set changed
    moved equals 是 为 位于 放在 存放在 保存在 存在 改为 改成 改到 设为 设置为 定在"""
)
NEGATIONS = word_set(
    """not never no cannot avoid
    不 不要 不能 不得 不许 不准 不可 不再 不用 不应该 不应 禁止 严禁
    请勿 切勿 绝不 从不 没有 无需 别"""
)
OPPOSITES = {
    "disabled": "enabled", "disable": "enable", "forbidden": "allowed", "prohibited": "allowed",
    "banned": "allowed", "disallowed": "allowed", "optional": "required", "false": "true",
    "unsupported": "supported", "禁用": "启用", "关闭": "启用",
}  # fmt: skip
SYNONYMS = {
    "postgresql": "postgres", "prod": "production", "favorite": "favourite", "color": "colour",
    "db": "database", "k8s": "kubernetes", "repo": "repository", "max": "maximum",
    "min": "minimum", "mandatory": "required", "permitted": "allowed", "开启": "启用",
    "golang": "go", "js": "javascript", "ts": "typescript", "gray": "grey",
}  # fmt: skip
# Nouns that take one number or name; where they stand in the sentence does not matter.
ATTRIBUTES = stem_set(
    """port version timeout limit size count threshold ttl interval budget quota ceiling deadline
    length level price rate retention region branch owner lead editor name timezone language
    端口 端口号 版本 超时 上限 阈值 大小 预算 区域 分支 负责人 编辑器 名称 时区 语言 级别 颜色"""
)
ONE_OF_A_KIND = stem_set("favourite preferred default primary 最喜欢 默认 首选")
LIMITS = stem_set("exceed more less longer larger over above below beyond 超过 少于 低于")
# With these, both statements can be true: they list things, or tell of two occasions.
ADDITIVE = stem_set(
    """also too some sometimes another see add fix read edit ignore exclude was were took had got
    ran went found met said spent sent wrote made lost saw bought today yesterday
    也 还 修复 新增 花了 今天 昨天"""
)
# These list things too, but a quantity after one is a capacity: "allows 100 requests".
LISTING = stem_set(
    "support accept include contain allow expose open can may there 支持 包含 包括 可以 允许 开放"
)
# Verbs that say little more than "is". Two of different families still tell two facts apart:
# how long a backup runs is not how long it is kept.
LIGHT_VERBS = {
    verb: family
    for family, verbs in (
        ("run", "run listen serve operate bind happen occur 运行 监听"),
        ("last", "last take"),
        ("keep", "keep kept store hold retain save put contain sit 保留 保存 存放 容纳"),
        ("need", "need require 需要 要求"),
        ("have", "has have get 有"),
    )
    for verb in stem_set(verbs)
}
ENVIRONMENTS = stem_set(
    """staging production dev development local locally sandbox qa preview canary
    生产 预发 线上 本地 测试环境 开发环境"""
)
CONDITIONS = word_set("when whenever if unless while before after until once during")
DIRECTIONS = word_set("from to into before after per than 从 到")
# What follows a value from one of these on adds detail; "for uploads" would narrow the subject.
ASIDES = word_set("and behind via through before by using")
PURPOSES = stem_set("avoid prevent save reduce keep stay limit protect catch make be merge pass")
# Nouns whose number says which one is meant.
NUMBERED = stem_set(
    """note ticket issue item step fact memory entry case task bug pr test number no row line page
    phase option service server worker shard user team project topic rule sprint batch slot build
    runner host cluster release incident region zone room floor tier stage"""
)
QUALITIES = stem_set(
    """fast slow new old good bad great free stable ready down up out open closed empty full large
    small big safe secure public private green red broken wrong fine clean busy away late tight"""
)
ADJECTIVE = re.compile(r"(?:ed|ing|ble|ive|ful|less|ly|ous)$")
# What comes before one of these is part of the subject.
VERBS = word_set("must should uses has needs")
USES = word_set("use uses 使用 用") | stem_set("run require target")
COUNTING = stem_set(
    """than least most run require keep get every only hold allow return send start retain store
    reserve allocate assign show fetch cache spawn after"""
)
STATUS_NOUNS = stem_set("error response status code")
PLURALS = word_set("people children staff")
OWNING = stem_set("owned maintained")
PLACING = stem_set("put keep store save write place")
SOURCING = stem_set("deploy serve build load publish 部署 构建 加载")
PLACES = word_set("in at to into under inside 在")
# Choices of which one job takes just one.
INDENTS = stem_set("tabs spaces")
RIVALS = [INDENTS] + [
    stem_set(family)
    for family in (
        "npm pnpm yarn bun",
        "pip poetry uv pipenv",
        "postgres mysql mariadb sqlite mongodb",
        "jest vitest mocha",
        "pytest unittest",
        "vim emacs zed vscode",
        "react vue angular svelte",
        "camelcase snake_case kebab-case pascalcase",
        "hourly daily weekly monthly quarterly yearly",
    )
]

NUMBER_WORDS = {
    word: value
    for values, words in (
        (range(10), "zero one two three four five six seven eight nine"),
        (range(10, 15), "ten eleven twelve thirteen fourteen"),
        (range(15, 20), "fifteen sixteen seventeen eighteen nineteen"),
        (range(20, 100, 10), "twenty thirty forty fifty sixty seventy eighty ninety"),
        (range(10), "零 一 二 三 四 五 六 七 八 九"),
        ((2,), "两"),
    )
    for value, word in zip(values, words.split(), strict=True)
}
MULTIPLES = {
    "dozen": 12, "hundred": 100, "thousand": 1_000, "million": 1_000_000,
    "十": 10, "百": 100, "千": 1_000, "万": 10_000,
}  # fmt: skip
# Each unit as a multiple of its dimension's base, so that 60 seconds equal 1 minute.
UNITS = {
    unit: (dimension, size)
    for dimension, size, units in (
        ("s", 0.001, "ms millisecond milliseconds 毫秒"),
        ("s", 1, "s sec secs second seconds 秒 秒钟"),
        ("s", 60, "min mins minute minutes 分钟"),
        ("s", 3_600, "h hr hrs hour hours 小时 个小时"),
        ("s", 86_400, "d day days 天"),
        ("s", 604_800, "week weeks 周"),
        ("s", 2_592_000, "month months 个月"),
        ("s", 31_104_000, "year years"),
        ("bytes", 1, "byte bytes 字节"),
        ("bytes", 2**10, "kb kib"),
        ("bytes", 2**20, "mb mib"),
        ("bytes", 2**30, "gb gib"),
        ("bytes", 2**40, "tb tib"),
        ("times", 1, "time times x 次"),
        ("percent", 1, "% percent"),
        ("things", 1, "个 条 台 人 位 名 份 项 行 张 核"),
    )
    for unit in units.split()
}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTHS = "january february march april june july august september october november december"
DAYS = {
    name + plural: f"{dimension} {name}"
    for dimension, names in (("weekday", _WEEKDAYS), ("month", _MONTHS))
    for name in names.split()
    for plural in ("", "s")
}
