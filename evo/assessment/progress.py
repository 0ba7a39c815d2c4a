"""How far a job is, when its searches run in other processes."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

INTERVAL = 0.25  # seconds between reports
LOG_INTERVAL = 20


class Beacon:
    """A search's callback that leaves its progress in a file, where it can.

    A worker has no other line back before its task ends. One on another host cannot reach
    the file, so its task counts only once it is done.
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
    """The share of the work that is done, over tasks of the given weights."""

    def __init__(self, folder: Path, weights: Sequence[float]) -> None:
        self._folder, self._weights = folder, weights
        self._done = [0.0] * len(weights)

    def beacon(self, task: int) -> Beacon:
        return Beacon(self._folder / str(task))

    def finish(self, task: int) -> None:
        self._done[task] = 1.0

    def fraction(self) -> float:
        shares = list(self._done)
        for path in self._folder.iterdir():
            with suppress(OSError, ValueError):  # it is being written
                task = int(path.name)
                shares[task] = max(shares[task], 0.95 * float(path.read_text()))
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


@contextmanager
def progress_bar() -> Iterator[Callable[[float], None]]:
    """Yield a function that shows a fraction on stderr: as a bar, or now and then in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console, logged = Console(stderr=True), time.monotonic()
    first: tuple[float, float] | None = None  # the pace counts from here, after start-up
    columns = TextColumn("Searching"), BarColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=1)

    def show(fraction: float) -> None:
        nonlocal first, logged
        text = f"{fraction:.0%}"
        if first is None:
            first = (time.monotonic(), fraction) if fraction else None
        elif fraction > first[1]:
            left = (time.monotonic() - first[0]) * (1 - fraction) / (fraction - first[1])
            text += f", {timedelta(seconds=round(left))} remaining"
        bar.update(task, completed=fraction, description=text)
        if not console.is_terminal and time.monotonic() - logged > LOG_INTERVAL:
            logged = time.monotonic()
            console.print(f"Searching: {text}")

    with bar if console.is_terminal else nullcontext():
        yield show
