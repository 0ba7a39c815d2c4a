"""What a verbose search shows on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evo.engine.loop import Progress
from evo.objective.kernels.compile import CompileNotice

NOTICE = "evo: compiling kernels. They are cached, so later runs start at once."


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Explain the wait if a kernel has to be compiled."""
    with CompileNotice(lambda: print(NOTICE, file=sys.stderr)).installed():
        yield


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Yield a callback that draws a progress bar."""
    from rich import console, progress

    columns = *progress.Progress.get_default_columns(), progress.TextColumn("{task.fields[note]}")
    screen = console.Console(stderr=True)
    with progress.Progress(*columns, console=screen, redirect_stdout=False) as bar:
        task = bar.add_task("Searching", total=1, note="")

        def update(now: Progress) -> None:
            note = f"{now.n_evaluations} candidates, search score {now.best_score:.4f}"
            bar.update(task, completed=now.fraction, note=note)

        yield update
        bar.update(task, completed=1)
