"""How far an assessment is, by the time that its jobs take in whichever process they run."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from evo.engine.budget import Progress
from evo.search.progress import time_bar

INTERVAL = 0.25  # seconds between reports
NEARLY = 0.95  # of a job that has not ended


class Beacon:
    """Leaves a job's start, end and progress in a file, where it can.

    It is a context around the job, and a callback for its search. A worker has no other line
    back before its job ends. One on another host cannot reach the file, so its job counts only
    once it is done.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._started = self._due = 0.0
        self._first: tuple[float, float] | None = None

    def __enter__(self) -> None:
        self._started = time.time()
        self._write(0)

    def __call__(self, progress: Progress) -> None:
        now, done = time.time(), progress.fraction
        # A search's first generation is no guide to the others: it also ranks the features.
        self._first = since, before = self._first or (now, done)
        if now >= self._due and done > before:
            left = (now - since) * (1 - done) / (done - before)
            self._write(NEARLY * (1 - left / (now - self._started + left or 1)))

    def __exit__(self, *error: object) -> None:
        self._write(1)

    def _write(self, fraction: float) -> None:
        now = time.time()
        self._due = now + INTERVAL
        with suppress(OSError):
            self.path.write_text(f"{self._started} {now - self._started} {fraction}")


class Guess(NamedTuple):
    """What is known of a job beforehand. Jobs of one kind take about as long as each other."""

    kind: str
    cost: float  # in searches
    seconds: float | None = None  # where a time limit is all that ends it


class Signal(NamedTuple):
    started: float
    seconds: float
    fraction: float


class Board:
    """The time that the jobs take. What they really take overrules the guesses."""

    def __init__(self, folder: Path | None, guesses: Sequence[Guess]) -> None:
        self._folder, self._guesses = folder, guesses
        self._signals: dict[int, Signal] = {}
        self._finished: set[int] = set()

    def beacon(self, job: int) -> Beacon | None:
        return Beacon(self._folder / str(job)) if self._folder else None

    def finish(self, job: int) -> None:
        self._finished.add(job)

    def seconds(self) -> tuple[float, float]:
        """The work that is done and the work that is left, summed over the workers."""
        self._read()
        spent = whole = 0.0
        for job, seconds in enumerate(self._expected_seconds()):
            signal = self._signals.get(job)
            if signal and signal.fraction == 1:
                spent, whole = spent + signal.seconds, whole + signal.seconds
            elif job in self._finished:
                spent, whole = spent + seconds, whole + seconds
            elif signal:
                running = time.time() - signal.started
                spent, whole = spent + running, whole + max(seconds, running / NEARLY)
            else:
                whole += seconds
        return spent, whole - spent

    def _read(self) -> None:
        for path in self._folder.iterdir() if self._folder else ():
            known = self._signals.get(job := int(path.name))
            if not known or known.fraction < 1:
                with suppress(OSError, TypeError, ValueError):  # it is being written
                    self._signals[job] = Signal(*map(float, path.read_text().split()))

    def _expected_seconds(self) -> list[float]:
        # The latest job of a kind counts: earlier ones may have compiled code, or replayed.
        timed = {
            self._guesses[job].kind: signal.seconds / signal.fraction
            for job, signal in sorted(self._signals.items(), key=lambda item: item[1].started)
            if signal.fraction
        }
        # Until a job of its kind has reported, a running one is taken to be halfway.
        for job, signal in self._signals.items():
            guess = self._guesses[job]
            timed.setdefault(guess.kind, guess.seconds or 2 * (time.time() - signal.started))
        costs = {guess.kind: guess.cost for guess in self._guesses}
        one_search = sum(timed.values()) / sum(map(costs.__getitem__, timed)) if timed else 1.0
        return [timed.get(kind, limit or cost * one_search) for kind, cost, limit in self._guesses]


@contextmanager
def open_board(guesses: Sequence[Guess], verbose: int) -> Iterator[Board]:
    """Yield a board, which shows as a progress bar if `verbose`."""
    if not verbose:
        yield Board(None, guesses)
        return
    with time_bar() as show, watch(guesses, show) as board:
        yield board


@contextmanager
def watch(guesses: Sequence[Guess], report: Callable[..., None]) -> Iterator[Board]:
    """Yield a board, and call `report` from a thread.

    It gets the share done, which never falls, and the seconds that are ``left``.
    """
    stopped = threading.Event()

    def relay() -> None:
        fraction, counted, started = 0.0, 0.0, time.time()
        while not stopped.wait(INTERVAL):
            spent, left = board.seconds()
            # New work advances the bar at the pace that would end it with the work. So a wrong
            # guess, once mended, neither stalls it nor turns it back.
            if (new := spent - counted) > 0:
                fraction, counted = fraction + (1 - fraction) * new / (new + left), spent
            if spent:  # the time that has passed for each second of work tells of the workers
                report(fraction, left=left * (time.time() - started) / spent)

    with tempfile.TemporaryDirectory(prefix="evo-", ignore_cleanup_errors=True) as folder:
        board = Board(Path(folder), guesses)
        thread = threading.Thread(target=relay, daemon=True)
        thread.start()
        try:
            yield board
        finally:
            stopped.set()
            thread.join()
    report(1.0)
