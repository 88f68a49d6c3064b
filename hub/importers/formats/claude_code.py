"""Claude Code session files: what the person and the assistant said and did.

A reply spans several lines. Each line with text becomes a message under that line's own id, so
the rest of a reply that was still being written at one import is new at the next.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from hub.importers.formats.faults import Fault, Faults
from hub.importers.formats.fields import Record, digest, identifier, objects, part, spoken, string
from hub.importers.formats.recording import Recording
from hub.importers.formats.source import Source
from hub.importers.formats.transcript import Conversation
from hub.text.times import parse_time

_SPOKEN_TYPES = {"user", "assistant", "attachment"}
# Best first, each with the field that holds its text.
_TITLE_TYPES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
_BOOKKEEPING_TYPES = {
    *("system", "progress", "file-history-snapshot", "queue-operation", "last-prompt", "tag"),
    *("permission-mode", "mode", "agent-name", "agent-color", "agent-setting", "pr-link"),
    *("frame-link", "started", "result", "relocated", "worktree-state", "bridge-session"),
    *("api-request", "api-request-blob", "api-request-resumed", "api-request-shape"),
    *("atis-latch", "cost-state", "tools-used"),
}
_KNOWN_TYPES = {*_SPOKEN_TYPES, *_TITLE_TYPES, *_BOOKKEEPING_TYPES}
# Codex and Pi files have none of these.
_OWN_FIELDS = ("sessionId", "uuid", "parentUuid", "leafUuid", "isSnapshotUpdate", "snapshot")
_UNSPOKEN_FLAGS = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")


@dataclass
class _File:
    faults: Faults
    session: str = ""  # the one in force, for lines that name none
    recordings: dict[str, Recording] = field(default_factory=dict)  # by session
    lines: dict[str, int] = field(default_factory=dict)  # of the messages taken, by id
    prompts: list[str] = field(default_factory=list)
    parents: dict[str, str] = field(default_factory=dict)
    sessions: dict[str, str] = field(default_factory=dict)  # by line uuid
    titles: dict[tuple[str, str], str] = field(default_factory=dict)  # by type and subject


def is_own(record: Record) -> bool:
    return string(record.get("type")) in _KNOWN_TYPES and any(key in record for key in _OWN_FIELDS)


def read(source: Source) -> Iterator[Conversation]:
    file = _File(source.faults)
    for line, record, _envelope in source:
        _take(file, record, line)
    rewound = {file.lines[uuid] for uuid in _rewound(file) if uuid in file.lines}
    titles = _titles(file)
    for session, recording in file.recordings.items():
        recording.title = titles.get(session, "")
        recording.undo(rewound)
        yield from recording.finish()


def _take(file: _File, record: Record, line: int) -> None:
    kind = string(record.get("type"))
    named = identifier(record.get("sessionId"))
    if named and "" in file.recordings:  # the lines before the first that names it are its own
        file.recordings = {named: replace(file.recordings[""], id=named)}
        file.sessions = dict.fromkeys(file.sessions, named)
    file.session = named or file.session
    if file.session not in file.recordings:
        file.recordings[file.session] = Recording(file.faults, file.session)
    recording = file.recordings[file.session]
    recording.cwd = recording.cwd or string(record.get("cwd"))
    if uuid := identifier(record.get("uuid")):
        parent = record.get("parentUuid") or record.get("logicalParentUuid")
        file.parents.setdefault(uuid, identifier(parent))
        file.sessions.setdefault(uuid, file.session)
    if kind in _TITLE_TYPES:
        # A summary names the last line that it covers, which is often in another file.
        subject = identifier(record.get("leafUuid")) if kind == "summary" else file.session
        file.titles[kind, subject] = string(record.get(_TITLE_TYPES[kind]))
    elif kind not in _KNOWN_TYPES:
        file.faults.add_unknown_type(kind)
    elif kind in _SPOKEN_TYPES and _is_spoken(record):
        _take_message(file, record, uuid, line)


def _is_spoken(record: Record) -> bool:
    if record["type"] != "attachment":
        return _is_unflagged(record) and part(record, "message").get("model") != "<synthetic>"
    attachment = part(record, "attachment")
    return (
        attachment.get("type") == "queued_command"
        and attachment.get("commandMode") in (None, "prompt")
        and _is_unflagged(record)
        and _is_unflagged(attachment)
    )


def _is_unflagged(record: Record) -> bool:
    # Notifications and other agents write user lines too, under another origin.
    from_person = part(record, "origin").get("kind") in (None, "human", "cli")
    return from_person and not any(record.get(flag) for flag in _UNSPOKEN_FLAGS)


def _take_message(file: _File, record: Record, uuid: str, line: int) -> None:
    role = "assistant" if record["type"] == "assistant" else "user"
    queued = part(record, "attachment")
    content = queued.get("prompt") if queued else part(record, "message").get("content")
    if plan := string(record.get("planContent")):  # handed back as a prompt, once it is approved
        role, content = "assistant", plan
    if not isinstance(content, str | list):
        file.faults.add(Fault.NO_CONTENT, line)
        return
    text = spoken(content, role)
    stamp = record.get("timestamp") or queued.get("timestamp")
    # Without an id, the time tells a repeated record from the same words said again.
    id = uuid or digest(file.session, role, str(parse_time(stamp) or len(file.lines)), text)
    blocks = objects(content)
    if text or (uuid and any(block.get("type") == "tool_use" for block in blocks)):
        if id in file.lines:
            return
        file.lines[id] = line
    if uuid and text and record["type"] == "user":
        file.prompts.append(uuid)
    recording = file.recordings[file.session]
    branch = string(record.get("gitBranch"))
    recording.branch = "" if branch == "HEAD" else branch  # detached, or outside a repository
    recording.say(line, role, text, stamp, id)
    for block in blocks:
        if block.get("type") == "tool_use":
            recording.call(line, block.get("id"), block.get("name"), block.get("input"))
        elif block.get("type") == "tool_result":
            # The flag is left out where it is false.
            failed = bool(block.get("is_error"))
            recording.answer(block.get("tool_use_id"), block.get("content"), failed)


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
    for uuid in file.prompts:
        if file.parents[uuid] in file.parents:
            forks[file.sessions[uuid], file.parents[uuid]].append(uuid)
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
                titles[session] = title
    return titles
