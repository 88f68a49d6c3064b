"""Log lines, as JSON or text, that hold no content and no secrets.

An exception's text may quote anything, so a line has only its type, codes and frames. A library
may log anything, so a line has only the words that stand in its source.
"""

import errno
import json
import logging
import re
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from hub.text.secrets import mask

# Of the request that is being served, or that caused the job that is being run.
request_id: ContextVar[str] = ContextVar("request_id", default="")

_OWN = ("hub", "assets", "reviews")
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?[-#+ 0-9.]*[a-zA-Z]")
_BARE = re.compile(r"[\w./:<>=@+-]+", re.ASCII)
_WITHHELD = "…"


def describe(error: BaseException) -> str:
    """Its type, and the codes that say what went wrong."""
    kind, facts = type(error), list[object]()
    if isinstance(error, OSError) and (code := errno.errorcode.get(error.errno or 0)):
        facts.append(code)
    if isinstance(status := getattr(error, "status_code", None), int):
        facts.append(status)
    if kind.__module__.startswith("psycopg") and (found := getattr(error, "diag", None)):
        facts += filter(None, (found.sqlstate, found.constraint_name))
        # The driver's own words on a connection, which name the server and no password.
        if not facts and kind.__name__ in ("OperationalError", "PoolTimeout"):
            facts.append(mask(str(error).partition("\n")[0]))
    return kind.__name__ + (f" ({', '.join(map(str, facts))})" if facts else "")


def _causes(error: BaseException) -> list[BaseException]:
    found = [error]
    for one in found:  # which grows
        members = one.exceptions if isinstance(one, BaseExceptionGroup) else ()
        behind = (*members, one.__cause__ or one.__context__)
        found += [other for other in behind if other is not None and other not in found]
    return found


def _trace(error: BaseException) -> Iterator[str]:
    for one in reversed(_causes(error)):
        for frame, line in traceback.walk_tb(one.__traceback__):
            yield f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}'
        yield describe(one)


def _is_own(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] in _OWN


def _is_literal(text: str) -> bool:
    """Whether the code that is logging has it as a constant, and so did not put it together."""
    return any(
        text is one
        for frame, _line in traceback.walk_stack(None)
        for one in (*frame.f_code.co_consts, *frame.f_globals.values())
    )


def _harmless(value: object) -> str:
    if isinstance(value, BaseException):
        return describe(value)
    is_literal = isinstance(value, str) and _is_literal(value)
    return str(value) if is_literal or isinstance(value, int | float) else _WITHHELD


def _library_message(record: logging.LogRecord) -> str:
    if record.name == "django.request":  # it would give the path
        return "A request failed"
    if isinstance(record.msg, BaseException):
        return describe(record.msg)
    if not (isinstance(record.msg, str) and _is_literal(record.msg)):
        return f"A message from {record.filename}:{record.lineno} is withheld"
    named = record.args if isinstance(record.args, dict) else {}
    given = iter(record.args if isinstance(record.args, tuple) else ())
    return _PLACEHOLDER.sub(
        lambda found: _harmless(named.get(found[1]) if found[1] else next(given, None)), record.msg
    )


def _own_message(record: logging.LogRecord) -> str:
    if not (record.args and isinstance(record.args, tuple)):
        return str(record.msg)
    values = tuple(describe(one) if isinstance(one, BaseException) else one for one in record.args)
    return mask(str(record.msg) % values)


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    own = _is_own(record)
    time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
    fields: dict[str, Any] = {
        "time": time.replace("+00:00", "Z"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": " ".join((_own_message if own else _library_message)(record).split()),
    }
    if cause := request_id.get():
        fields["request_id"] = cause
    if own:
        fields |= getattr(record, "fields", {})
    if record.exc_info and (error := record.exc_info[1]):
        fields |= {"error": describe(error), "trace": "\n".join(_trace(error))}
    return fields


def _as_text(fields: dict[str, Any]) -> str:
    time, level, logger, message = (fields.pop(n) for n in ("time", "level", "logger", "message"))
    trace = fields.pop("trace", "")
    pairs = "".join(
        f" {name}={value if _BARE.fullmatch(str(value)) else json.dumps(value)}"
        for name, value in fields.items()
    )
    return f"{time} {level.upper()} {logger}: {message}{pairs}" + (f"\n{trace}" if trace else "")


class Lines(logging.Formatter):
    """The hub's own loggers may add to a line, with `extra={"fields": {...}}`."""

    def __init__(self, form: str) -> None:
        super().__init__()
        self._render = json.dumps if form == "json" else _as_text

    def format(self, record: logging.LogRecord) -> str:
        try:
            return self._render(_fields(record))
        except Exception:  # logging would print the record's arguments
            fault = f"A message from {record.filename}:{record.lineno} cannot be formatted"
            bare = {"name": __name__, "levelname": record.levelname, "msg": fault}
            return self._render(_fields(logging.makeLogRecord(bare)))


def is_worth_a_line(record: logging.LogRecord) -> bool:
    if record.name == "django.request":  # a mere status is in the request's own line
        return record.levelno >= logging.ERROR and bool(record.exc_info)
    return _is_own(record) or record.levelno >= logging.WARNING


class Unrepeated(logging.Filter):
    """Lets the same warning through twice a minute. An outage would cause several a second."""

    def __init__(self) -> None:
        super().__init__()
        self._lines, self._period, self._said = Lines("text"), 0.0, set[str]()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        if (period := record.created // 30) != self._period:
            self._period, self._said = period, set()
        line = self._lines.format(record).partition(" ")[2]  # less its time
        is_new = line not in self._said
        self._said.add(line)
        return is_new


def log_stray_output() -> None:
    """For a service. Python would print warnings and uncaught errors with their text."""
    logger = logging.getLogger(__name__)
    warnings.showwarning = lambda message, category, filename, lineno, *_: logger.warning(
        "%s from %s:%d", category.__name__, filename, lineno
    )
    threading.excepthook = lambda end: logger.error("A thread failed", exc_info=end.exc_value)
    sys.unraisablehook = lambda end: logger.warning("A clean-up failed", exc_info=end.exc_value)
