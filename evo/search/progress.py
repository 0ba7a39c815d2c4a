"""What a search shows on stderr."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from evo.engine.loop import Progress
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
    first: tuple[float, float] | None = None  # the pace counts from here, after start-up
    columns = "Searching", progress.BarColumn(), "{task.description}"
    bar = progress.Progress(*columns, console=screen, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=1)

    def show(fraction: float, *notes: str) -> None:
        nonlocal first, logged
        parts = [f"{fraction:.0%}"]
        if first is None:
            first = (time.monotonic(), fraction) if fraction else None
        elif fraction > first[1]:
            left = (time.monotonic() - first[0]) * (1 - fraction) / (fraction - first[1])
            parts.append(f"{timedelta(seconds=round(left))} remaining")
        text = ", ".join([*parts, *notes])
        bar.update(task, completed=fraction, description=text)
        if not screen.is_terminal and time.monotonic() - logged > LOG_INTERVAL:
            logged = time.monotonic()
            print(f"Searching: {text}", file=sys.stderr)

    with bar if screen.is_terminal else nullcontext():
        yield show
