"""Tell what kind of task a query is, and share the budget among kinds of item accordingly."""

import re
from dataclasses import dataclass

from assets.models import Task
from hub.accounts.actors import Actor
from hub.recall.models import Group, TaskKind
from hub.recall.requests import RecallRequest

READ_UP_TO = 2000  # characters
ROLE_WEIGHT = 0.25


def _cues(english: str, other: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})\b|{other}", re.IGNORECASE | re.ASCII)


_CUES = {
    TaskKind.BUG_FIX: _cues(
        r"(?:hot|bug)?fix(?:e[sdr]|ing)?|bugs?|debug\w*|\w*errors?|\w*exceptions?|traceback"
        r"|fail(?:s|ed|ing|ures?)?|crash\w*|broken?|breaks|flaky|regressions?|hangs|leak\w*"
        r"|incidents?|outages?|on-?call|root cause|troubleshoot\w*|err_\w+|not working"
        r"|(?:doesn|isn|won)['’]t work\w*|tim(?:es|ed|ing) out",
        "修复|报错|错误|异常|故障|失败|崩溃|排查|调试|值班|バグ|エラー|不具合|障害|修正",
    ),
    TaskKind.REVIEW: _cues(
        r"review\w*|audit\w*|pull requests?|merge requests?|prs?|diffs?|look over|lgtm|critique"
        r"|qa|testers?",
        "评审|审查|审核|走查|レビュー",
    ),
    TaskKind.DESIGN: _cues(
        r"(?:re)?design\w*|architect\w*|trade-?offs?|rfcs?|adrs?|alternatives?|approach(?:es)?"
        r"|plan(?:ner|ning)?|pros and cons|should we|choose|refactor\w*",
        "设计|架构|方案|选型|权衡|重构|設計|アーキテクチャ",
    ),
    TaskKind.DELIVERY: _cues(
        r"deploy\w*|releas\w+|ship(?:s|ped)?|roll ?(?:out|back)|publish\w*|deliver\w*|launch\w*"
        r"|go live|changelog|hand-?over|devops|implement\w*|builder",
        "发布|部署|上线|交付|回滚|实现|リリース|デプロイ|実装",
    ),
}
# In hundredths, in the order of Group: rules, decisions, diagnoses, facts, skills, documents.
_SHARES = {
    TaskKind.BUG_FIX: (15, 10, 45, 10, 10, 10),
    TaskKind.REVIEW: (45, 20, 10, 10, 10, 5),
    TaskKind.DESIGN: (15, 45, 5, 10, 5, 20),
    TaskKind.DELIVERY: (25, 5, 10, 15, 35, 10),
    TaskKind.OTHER: (20, 20, 15, 20, 15, 10),
}


@dataclass(frozen=True)
class Plan:
    task_kind: TaskKind
    role: TaskKind  # the kind of task that the agent is mostly for
    shares: dict[str, float]  # by Group; they add up to 1

    def stored(self, room: int) -> dict[str, object]:
        shares = {group: int(share * max(room, 0)) for group, share in self.shares.items()}
        return {"task_kind": self.task_kind, "role": self.role, "shares": shares}


def classify(*texts: str) -> TaskKind:
    """By the first text that has any cue. Its first cue is what is asked, and counts double."""
    for text in texts:
        found = sorted(
            (cue.start(), kind)
            for kind, cues in _CUES.items()
            for cue in cues.finditer(text[:READ_UP_TO])
        )
        if kinds := [kind for _start, kind in found[:1] + found]:
            return max(kinds, key=kinds.count)
    return TaskKind.OTHER


def plan_for(actor: Actor, request: RecallRequest, task: Task | None) -> Plan:
    about = [request.query, *([task.name, task.goal] if task else [])]
    kind = TaskKind(request.task_kind) if request.task_kind else classify(*about)
    role = classify(actor.agent.prompt, actor.agent.name) if actor.agent else TaskKind.OTHER
    weight = 0 if role == TaskKind.OTHER else 1 if kind == TaskKind.OTHER else ROLE_WEIGHT
    shares = {
        group: ((1 - weight) * by_task + weight * by_role) / 100
        for group, by_task, by_role in zip(Group.values, _SHARES[kind], _SHARES[role], strict=True)
    }
    return Plan(kind, role, shares)
