"""Where work runs: ship a function once, and map it over tasks in order."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from threadpoolctl import threadpool_limits

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@contextmanager
def open_map(n_jobs: int | None) -> Iterator[Map]:
    """Yield a ``map(function, tasks)`` that returns results in the order of the tasks."""
    with threadpool_limits(1):
        yield map
