"""What an import prints: results on stdout, progress and errors on stderr."""

import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any, TextIO

from hub.client.walking import LeftOut

_IMPORTED = ("added", "updated", "unchanged", "proposed", "removed")
# Control and format characters can move the cursor, or turn the text around.
_UNSAFE_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}
SKIPS_SHOWN = 10  # for one reason: an export holds thousands of images
LOG_EVERY = 3  # seconds


class Report:
    def __init__(self, dry_run: bool) -> None:
        self.results: Counter[str] = Counter()
        self.paths: set[str] = set()
        self.left_out: set[str] = set()  # here, and not by the hub
        self._notes: list[str] = []
        self._dry_run = dry_run
        self._proposals: set[str] = set()
        self._totals: Counter[str] = Counter()
        self._skips: Counter[str] = Counter()  # by reason
        self._summed_up = self._counted_down = False
        self._progress, self._logged_at = "", -float("inf")

    @property
    def imported(self) -> int:
        return sum(self.results[result] for result in _IMPORTED)

    def leave_out(self, found: LeftOut) -> None:
        self.left_out.add(unicodedata.normalize("NFC", found.path))
        self.file(found.path, found.result, found.detail)

    def ended(self, answer: dict[str, Any], pruning: bool) -> None:
        """What the hub's last answer says of the import as a whole."""
        self.results["unchanged"] += answer.get("unchanged", 0)
        if name := answer.get("wiki_name"):
            self._notes.append(f"Wiki: {name}")
        self._notes += answer.get("notes", ())
        if missing := answer.get("missing"):
            hint = "" if pruning else " Add --prune to remove them."
            self._notes.append(f"Gone from the source and kept: {counted(missing, 'file')}.{hint}")
            paths = answer.get("missing_paths", [])
            self._notes += [f"  {path}" for path in paths]
            if 0 < len(paths) < missing:
                self._notes.append(f"  and {missing - len(paths):,} more")

    def answered(self, file: dict[str, Any]) -> None:
        """A file as the hub reports it."""
        if file["path"] in self.left_out:
            return
        if file.get("proposal") and file["result"] != "skipped":  # as its proposal was rejected
            self._proposals.add(file["proposal"])
        self._totals.update({name: file.get(name, 0) for name in ("sessions", "turns", "facts")})
        detail = ", ".join(filter(None, [file.get("format"), file.get("detail")]))
        self.file(file["path"], file["result"], detail, file.get("warnings") or ())

    def file(self, path: str, result: str, detail: str, warnings: Iterable[str] = ()) -> None:
        self.results[result] += 1
        self.paths.add(path)
        if result == "skipped" and not warnings:
            self._skips[detail] += 1
            if self._skips[detail] > SKIPS_SHOWN:
                return
        self._print(f"{result:<9}  {path}" + (f": {detail}" if detail else ""), sys.stdout)
        for warning in warnings:
            self._print(f"{'':<9}  warning: {warning}", sys.stdout)

    def unnamed(self, result: str, count: int) -> None:
        self.results[result] += count
        self._print(f"{result:<9}  {counted(count, 'more file')}", sys.stdout)

    def summary(self) -> None:
        if self._summed_up or not self.results.total():
            return
        self._summed_up = True
        for reason, count in self._skips.items():
            if count > SKIPS_SHOWN:
                more = counted(count - SKIPS_SHOWN, "more file")
                self._print(f"{'skipped':<9}  {more}: {reason}", sys.stdout)
        counts = [
            f"{self.results[result]:,} {result}"
            for result in (*_IMPORTED, "skipped", "failed")
            if self.results[result]
        ]
        line = f"{counted(self.results.total(), 'file')}: {', '.join(counts)}."
        if sessions := self._totals["sessions"]:
            line += (
                f" {counted(sessions, 'session')}, {counted(self._totals['turns'], 'new turn')}."
            )
        if facts := self._totals["facts"]:
            line += f" {counted(facts, 'fact')} new or changed."
        if waiting := len(self._proposals):
            line += f" {counted(waiting, 'proposal')} waiting for review."
        if self._dry_run:
            line += " This was a dry run: nothing was stored."
        for text in (line, *self._notes):
            self._print(text, sys.stdout)

    def progress(self, text: str) -> None:
        """One line that is rewritten on a terminal; in a log, a new line now and then."""
        if sys.stderr.isatty():
            self._erase()
            print(text, end="", file=sys.stderr, flush=True)
        elif text == self._progress or time.monotonic() < self._logged_at + LOG_EVERY:
            return
        else:
            print(text, file=sys.stderr, flush=True)
        self._progress, self._logged_at = text, time.monotonic()

    def countdown(self, text: str) -> None:
        """Progress that is worth only one line of a log."""
        if sys.stderr.isatty():
            self.progress(text)
        elif not self._counted_down:
            print(text, file=sys.stderr, flush=True)
        self._counted_down = True

    def remark(self, text: str) -> None:
        self._print(text, sys.stdout)

    def error(self, text: str) -> None:
        self._print(text, sys.stderr)

    def _print(self, text: str, stream: TextIO) -> None:
        self._erase()
        text = "".join(
            ascii(char)[1:-1] if unicodedata.category(char) in _UNSAFE_CATEGORIES else char
            for char in text
        )
        encoding = stream.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)

    def _erase(self) -> None:
        if self._progress and sys.stderr.isatty():
            print("\r" + " " * len(self._progress), end="\r", file=sys.stderr, flush=True)
            self._progress = ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
