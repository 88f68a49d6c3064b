"""Claude Code session files: what the person and the assistant said, and nothing else.

A reply spans several lines. Each line with text becomes a message under that line's own id, so
the rest of a reply that was still being written at one import is new at the next.
"""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath

from hub.importers.formats.jsonl import Fault, Faults, Record, read_records, string
from hub.importers.formats.transcript import Conversation, Message, Role, Transcript
from hub.importers.uploads import Upload
from hub.text.boilerplate import strip_boilerplate
from hub.text.times import parse_time

_SNIFFED_LINES = 50
_MAX_FIELD = 200
_MAX_MADE_TITLE = 80

_SPOKEN_TYPES = {"user", "assistant", "attachment"}
# Best first, each with the field that holds its text.
_TITLE_TYPES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
_BOOKKEEPING_TYPES = {
    *("system", "progress", "file-history-snapshot", "queue-operation", "last-prompt", "tag"),
    *("permission-mode", "mode", "agent-name", "agent-color", "agent-setting", "pr-link"),
    *("frame-link", "started", "result", "relocated", "worktree-state", "bridge-session"),
}
_KNOWN_TYPES = {*_SPOKEN_TYPES, *_TITLE_TYPES, *_BOOKKEEPING_TYPES}
# Codex and Pi files have none of these.
_OWN_FIELDS = ("sessionId", "uuid", "parentUuid", "leafUuid", "isSnapshotUpdate", "snapshot")
_UNSPOKEN_FLAGS = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")


@dataclass(frozen=True)
class _Said:
    message: Message
    session: str
    uuid: str
    line: int
    is_prompt: bool


@dataclass
class _File:
    session: str  # the one in force, for lines that name none
    faults: Faults = field(default_factory=Faults)
    said: dict[str, _Said] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)
    sessions: dict[str, str] = field(default_factory=dict)  # by line uuid
    folders: dict[str, str] = field(default_factory=dict)  # by session
    titles: dict[tuple[str, str], str] = field(default_factory=dict)  # by type and subject


def matches(upload: Upload) -> bool:
    with upload.open() as stream:
        lines = [_is_own(record) for _, record in islice(read_records(stream), _SNIFFED_LINES)]
    # A document that quotes a line of a session is not a session.
    mostly_json = lines.count(None) * 2 <= len(lines)
    return any(lines) and (mostly_json or upload.path.lower().endswith(".jsonl"))


def read(upload: Upload) -> Transcript:
    file = _File(session=_identifier(PurePosixPath(upload.path).stem))
    with upload.open() as stream:
        for line, record in read_records(stream):
            if record is None:
                file.faults.add(Fault.NOT_AN_OBJECT, line)
            else:
                _take(file, record, line)
    rewound = _rewound(file)
    by_session: defaultdict[str, list[Message]] = defaultdict(list)
    for said in file.said.values():
        if said.uuid in rewound:
            file.faults.add(Fault.REWOUND, said.line)
        else:
            by_session[said.session].append(said.message)
    titles = _titles(file)
    conversations = [
        Conversation(
            id=session,
            title=titles.get(session) or _made_title(messages),
            cwd=file.folders.get(session, ""),
            messages=messages,
        )
        for session, messages in by_session.items()
    ]
    return Transcript(conversations, file.faults.warnings())


def _is_own(record: Record | None) -> bool | None:
    if record is None:
        return None
    return string(record.get("type")) in _KNOWN_TYPES and any(key in record for key in _OWN_FIELDS)


def _take(file: _File, record: Record, line: int) -> None:
    kind = string(record.get("type"))
    file.session = _identifier(record.get("sessionId")) or file.session
    if cwd := string(record.get("cwd")):
        file.folders.setdefault(file.session, cwd)
    if uuid := _identifier(record.get("uuid")):
        parent = record.get("parentUuid") or record.get("logicalParentUuid")
        file.parents.setdefault(uuid, _identifier(parent))
        file.sessions.setdefault(uuid, file.session)
    if kind in _TITLE_TYPES:
        # A summary names the last line that it covers, which is often in another file.
        subject = _identifier(record.get("leafUuid")) if kind == "summary" else file.session
        file.titles[kind, subject] = string(record.get(_TITLE_TYPES[kind]))
    elif kind not in _KNOWN_TYPES:
        file.faults.add_unknown_type(kind)
    elif kind in _SPOKEN_TYPES and _is_spoken(record):
        _take_message(file, record, uuid, line)


def _is_spoken(record: Record) -> bool:
    if record["type"] != "attachment":
        return _is_unflagged(record) and _part(record, "message").get("model") != "<synthetic>"
    attachment = _part(record, "attachment")
    return (
        attachment.get("type") == "queued_command"
        and attachment.get("commandMode") in (None, "prompt")
        and _is_unflagged(record)
        and _is_unflagged(attachment)
    )


def _is_unflagged(record: Record) -> bool:
    # Notifications and other agents write user lines too, under another origin.
    from_person = _part(record, "origin").get("kind") in (None, "human")
    return from_person and not any(record.get(flag) for flag in _UNSPOKEN_FLAGS)


def _take_message(file: _File, record: Record, uuid: str, line: int) -> None:
    role: Role = "assistant" if record["type"] == "assistant" else "user"
    queued = _part(record, "attachment")
    content = queued.get("prompt") if queued else _part(record, "message").get("content")
    if not isinstance(content, str | list):
        file.faults.add(Fault.NO_CONTENT, line)
        return
    text = _text(content, role)
    if not text:
        return
    stamp = record.get("timestamp") or queued.get("timestamp")
    time = parse_time(stamp)
    # Without an id, the time tells a repeated record from the same words said again.
    id = uuid or _digest(f"{file.session} {role} {time or len(file.said)} {text}")
    if id in file.said:
        return
    if stamp and time is None:
        file.faults.add(Fault.NO_TIME, line)
    message = Message(id, role, text, time, string(record.get("gitBranch")))
    file.said[id] = _Said(message, file.session, uuid, line, is_prompt=record["type"] == "user")


def _text(content: str | list[object], role: Role) -> str:
    texts = []
    for block in [content] if isinstance(content, str) else content:
        if isinstance(block, dict):
            block = block.get("text") if block.get("type") == "text" else None
        text = string(block)
        texts.append(strip_boilerplate(text) if role == "user" else text.strip())
    return "\n\n".join(filter(None, texts))


def _rewound(file: _File) -> set[str]:
    """The lines that the person took back by going to an earlier point and prompting anew.

    Parallel tool calls branch the tree too, so only a fork between prompts counts. The prompt
    that leads to the latest line stands.
    """
    latest = {uuid: position for position, uuid in enumerate(file.parents)}
    for uuid, parent in reversed(file.parents.items()):
        if parent in latest:
            latest[parent] = max(latest[parent], latest[uuid])
    forks: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for said in file.said.values():
        if said.is_prompt and file.parents.get(said.uuid) in file.parents:
            forks[said.session, file.parents[said.uuid]].append(said.uuid)
    rewound = {
        uuid for fork in forks.values() for uuid in sorted(fork, key=latest.__getitem__)[:-1]
    }
    for uuid, parent in file.parents.items():
        if parent in rewound:
            rewound.add(uuid)
    return rewound


def _titles(file: _File) -> dict[str, str]:
    """The best title that the file gives for each session."""
    titles = {}
    for wanted in reversed(_TITLE_TYPES):
        for (kind, subject), title in file.titles.items():
            if kind == wanted and title.strip():
                session = file.sessions.get(subject, "") if kind == "summary" else subject
                titles[session] = _shorten(title, _MAX_FIELD)
    return titles


def _made_title(messages: list[Message]) -> str:
    first = next((message for message in messages if message.role == "user"), messages[0])
    return _shorten(first.text.partition("\n")[0], _MAX_MADE_TITLE)


def _shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    # Never inside an ASCII word: half a secret would no longer be recognised and masked.
    end = length - 1
    while end and "!" <= text[end] <= "~" and "!" <= text[end - 1] <= "~":
        end -= 1
    return text[:end].rstrip() + "…"


def _part(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def _identifier(value: object) -> str:
    text = string(value)
    return text if len(text) <= _MAX_FIELD else _digest(text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
