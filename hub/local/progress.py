"""Progress of a download: one line redrawn on a terminal, a line a quarter in a log."""

import sys
import threading

from rattler.install import InstallerReporter


class DownloadProgress(InstallerReporter):
    def __init__(self, total: int) -> None:
        self.total = max(total, 1)
        self.received: list[int] = []
        self.shown = 0
        self.terminal = sys.stderr.isatty()
        self.lock = threading.Lock()  # rattler calls from several threads

    def on_download_start(self, cache_entry: int) -> int:
        with self.lock:
            self.received.append(0)
            return len(self.received) - 1

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        with self.lock:
            self.received[download_idx] = progress
            self._show(sum(self.received))

    def on_transaction_complete(self) -> None:
        with self.lock:
            self._show(self.total)

    def close(self) -> None:
        if self.terminal and self.shown:
            print(file=sys.stderr)

    def _show(self, received: int) -> None:
        percent = min(100 * received // self.total, 100)
        if not self.terminal:
            percent -= percent % 25
        if percent > self.shown:
            self.shown = percent
            line = f"  {percent}% of {self.total / 1e6:.0f} MB"
            print(line, end="\r" if self.terminal else "\n", file=sys.stderr, flush=True)
