"""What a search shows on stderr."""

import os
import sys
import time
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from evo.engine.budget import Progress
from evo.objective.kernels.compile import CompileNotice

NOTICE = "evo: compiling code that this search needs. It is kept for later runs."
LOG_INTERVAL = 20  # seconds between lines, where stderr is not a terminal


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Explain the wait if a kernel has to be compiled, unless EVO_QUIET is set."""
    notice = CompileNotice(lambda: print(NOTICE, file=sys.stderr))
    with nullcontext() if os.environ.get("EVO_QUIET") else notice.installed():
        yield


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Yield a search's callback that shows how far it is. Its last state stays on the screen."""
    note = ""

    def update(now: Progress) -> None:
        nonlocal note
        note = f"{now.n_evaluations:,} candidates, top search score {now.best_score:.4g}"
        show(now.fraction, note)

    with time_bar() as show:
        yield update
    if note:
        print(f"Searched {note}", file=sys.stderr)


@contextmanager
def time_bar() -> Iterator[Callable[..., None]]:
    """Yield a function that shows a fraction and the time left: as a bar, or as lines of a log."""
    from rich import console, progress

    screen, logged = console.Console(stderr=True), time.monotonic()
    steps: list[tuple[float, float]] = []  # the time and fraction of each advance
    columns = "Searching", progress.BarColumn(), "{task.description}"
    bar = progress.Progress(*columns, console=screen, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=1)

    def show(fraction: float, *notes: str, left: float | None = None) -> None:
        nonlocal logged
        now, parts = time.monotonic(), [f"{fraction:.0%}"]
        if fraction > (steps[-1][1] if steps else 0):
            steps.append((now, fraction))
        if left is None and len(steps) > 1:
            # Only the later half sets the pace, as a resumed run races through its saved work.
            halfway = bisect(steps, ((steps[0][0] + now) / 2, 1)) - 1
            since, done = steps[min(halfway, len(steps) - 2)]
            left = (now - since) * (1 - fraction) / (steps[-1][1] - done)
        if left is not None:
            parts.append(f"{timedelta(seconds=round(left))} remaining")
        text = ", ".join([*parts, *notes])
        bar.update(task, completed=fraction, description=text)
        if not screen.is_terminal and now - logged > LOG_INTERVAL:
            logged = now
            print(f"Searching: {text}", file=sys.stderr)

    with bar if screen.is_terminal else nullcontext():
        yield show
