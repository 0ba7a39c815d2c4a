"""How far a job is, when its searches run in other processes."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

INTERVAL = 0.25  # seconds between reports


class Beacon:
    """A search's callback that leaves its progress in a file, where it can.

    A worker has no other line back before its job ends. One on another host cannot reach
    the file, so its job counts only once it is done.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._due = 0.0

    def __call__(self, progress: Any) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + INTERVAL
            with suppress(OSError):
                self.path.write_text(str(progress.fraction))


class Board:
    """The share of the work that is done, over jobs of the given weights."""

    def __init__(self, folder: Path, weights: Sequence[float]) -> None:
        self._folder, self._weights = folder, weights
        self._done = [0.0] * len(weights)

    def beacon(self, job: int) -> Beacon:
        return Beacon(self._folder / str(job))

    def finish(self, job: int) -> None:
        self._done[job] = 1.0

    def fraction(self) -> float:
        shares = list(self._done)
        for path in self._folder.iterdir():
            with suppress(OSError, ValueError):  # it is being written
                job = int(path.name)
                shares[job] = max(shares[job], 0.95 * float(path.read_text()))
        return sum(w * s for w, s in zip(self._weights, shares, strict=True)) / sum(self._weights)


@contextmanager
def watch(weights: Sequence[float], report: Callable[[float], None]) -> Iterator[Board]:
    """Yield a board, and call `report` from a thread with its fraction, which never falls."""
    stopped = threading.Event()

    def relay() -> None:
        highest = 0.0
        while not stopped.wait(INTERVAL):
            report(highest := max(highest, board.fraction()))

    with tempfile.TemporaryDirectory(prefix="evo-", ignore_cleanup_errors=True) as folder:
        board = Board(Path(folder), weights)
        thread = threading.Thread(target=relay, daemon=True)
        thread.start()
        try:
            yield board
        finally:
            stopped.set()
            thread.join()
    report(1.0)
