"""The map that runs tasks in this process, and the interface of the others."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any

from evo.backends.signals import raise_if_interrupted

Function = Callable[[Any], Any]

inside_task = ContextVar("inside_task", default=False)


class Map:
    """Map a function over tasks, lazily and in order."""

    workers = 1

    def __call__(self, function: Function, tasks: Iterable[Any]) -> Iterator[Any]:
        return (run_marked(function, task) for task in tasks)

    def close(self) -> None:
        """Drop unfinished work, and free what the workers hold."""


def run_marked(function: Function, task: Any) -> Any:
    """Run one task, marked so that a map opened inside it stays serial."""
    mark = inside_task.set(True)
    try:
        return function(task)
    finally:
        inside_task.reset(mark)
        raise_if_interrupted()
