"""What an import prints: results on stdout, progress and errors on stderr."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import TextIO

_IMPORTED = ("added", "updated", "unchanged", "proposed")
# Control and format characters can move the cursor, or turn the text around.
_UNSAFE_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}


class Report:
    def __init__(self) -> None:
        self.results: Counter[str] = Counter()
        self._proposals: set[str] = set()
        self._progress = ""

    @property
    def imported(self) -> int:
        return sum(self.results[result] for result in _IMPORTED)

    def file(
        self,
        path: str,
        result: str,
        detail: str = "",
        warnings: Iterable[str] = (),
        proposal: str | None = None,
    ) -> None:
        self.results[result] += 1
        if proposal:
            self._proposals.add(proposal)
        self._print(f"{result:<9}  {path}" + (f": {detail}" if detail else ""), sys.stdout)
        for warning in warnings:
            self._print(f"{'':<9}  warning: {warning}", sys.stdout)

    def summary(self) -> None:
        if not self.results:
            return
        counts = [
            f"{self.results[result]:,} {result}"
            for result in (*_IMPORTED, "skipped", "failed")
            if self.results[result]
        ]
        line = f"{counted(self.results.total(), 'file')}: {', '.join(counts)}."
        if waiting := len(self._proposals):
            line += f" {counted(waiting, 'proposal')} waiting for review."
        self._print(line, sys.stdout)

    def progress(self, text: str) -> None:
        """One line that is rewritten on a terminal; in a log, a line for each change."""
        if sys.stderr.isatty():
            self._erase()
            print(text, end="", file=sys.stderr, flush=True)
        elif text != self._progress:
            print(text, file=sys.stderr, flush=True)
        self._progress = text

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
