"""Titles and headings, in the language of a document's atoms rather than its reader's."""

import re
from collections import Counter
from collections.abc import Iterable

_LANGUAGES = ("en", "zh", "ja")
_WORDS = {
    "constraint": ("Constraints", "约束", "制約"),
    "preference": ("Preferences", "偏好", "好み"),
    "decision": ("Decisions", "决策", "決定"),
    "rejected_approach": ("Rejected approaches", "已否决方案", "却下した方法"),
    "diagnosis": ("Diagnoses", "诊断", "診断"),
    "fact": ("Facts", "事实", "事実"),
    "event": ("Events", "事件", "出来事"),
    "general": ("General", "综合", "全般"),
    "persona": ("Persona", "画像", "ペルソナ"),
}
SECTIONS = list(_WORDS)[:7]

_KANA, _HAN = re.compile("[\u3040-\u30ff]"), re.compile("[\u4e00-\u9fff]")


def language_of(texts: Iterable[str]) -> str:
    found = Counter(
        "ja" if _KANA.search(text) else "zh" if _HAN.search(text) else "en" for text in texts
    )
    return max(_LANGUAGES, key=found.__getitem__)


def word_for(name: str, language: str) -> str:
    return _WORDS[name][_LANGUAGES.index(language)]


def spellings(name: str) -> tuple[str, ...]:
    return _WORDS[name]
