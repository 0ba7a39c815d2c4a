"""The map that runs items in this process, and the interface of the others."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any

from evo.backends.signals import raise_if_interrupted

type Function = Callable[[Any], Any]

inside_item = ContextVar("inside_item", default=False)


class Map:
    """Map a function over items, lazily and in order."""

    workers = 1
    lends_idle_workers = False  # to the maps that its items open

    def __call__(self, function: Function, items: Iterable[Any]) -> Iterator[Any]:
        return (run_marked(function, item) for item in items)

    def close(self) -> None:
        """Drop unfinished work, and free what the workers hold."""


def run_marked(function: Function, item: Any) -> Any:
    """Run one item, marked so that a map opened inside it starts no workers."""
    try:
        with inside_item.set(True):
            return function(item)
    finally:
        raise_if_interrupted()
