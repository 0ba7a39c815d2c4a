"""Dealing the items of one call out in batches, and putting their results back in order."""

import heapq
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from evo.backends.shipping import Failure, pack
from evo.backends.signals import raise_if_interrupted

# Less work than this is not worth a round trip of its own.
SHORTEST_BATCH_SECONDS = 0.003


class Schedule:
    """The state of one call of a map. Threads may share it."""

    def __init__(self, items: Iterable[Any], workers: int) -> None:
        self.items = list(items)
        self.next_index = 0  # the result that the caller is waiting for
        self.seconds = 0.0  # the work done so far
        self._workers = workers
        self._waiting = list(range(len(self.items)))  # a heap, so that early items go first
        self._unfinished = set(self._waiting)
        self._results: dict[int, Any] = {}
        self._error: Exception | None = None
        lock = threading.RLock()
        self._work_changed, self._result_came = threading.Condition(lock), threading.Condition(lock)

    @property
    def item_seconds(self) -> float:
        """The mean time of an item, which is infinite until one has finished."""
        finished = len(self.items) - len(self._unfinished)
        return max(self.seconds / finished, 1e-9) if finished else math.inf

    def take(self, at_most: float = math.inf, wait: bool = False) -> list[int]:
        """Claim the indices of a batch; with ``wait``, none means that the call is over.

        Batches shrink as the queue does, so that the workers finish together (guided
        self-scheduling).
        """
        with self._work_changed:
            self._work_changed.wait_for(lambda: self._waiting or not (wait and self._unfinished))
            left = len(self._waiting)
            size = max(left / (2 * self._workers), SHORTEST_BATCH_SECONDS / self.item_seconds)
            size = math.ceil(min(size, at_most, left))
            return [heapq.heappop(self._waiting) for _ in range(size)]

    def pack(self, batch: list[int]) -> bytes:
        return pack([self.items[index] for index in batch])

    def put(self, batch: list[int], results: list[Any], seconds: float) -> None:
        """Record results for the start of a batch, and queue the rest of it again."""
        with self._work_changed:
            self.seconds += seconds
            for index, result in zip(batch, results, strict=False):
                if index in self._unfinished:
                    self._unfinished.remove(index)
                    self._results[index] = result
            rest = self._unfinished.intersection(batch)
            for index in rest:
                heapq.heappush(self._waiting, index)
            if rest or not self._unfinished:
                self._work_changed.notify_all()
            if self.next_index in self._results:
                self._result_came.notify()

    def abort(self, error: Exception | None = None) -> None:
        """Deal out nothing more. The caller gets ``error`` in place of a missing result."""
        with self._work_changed:
            self._error = self._error or error
            self._waiting.clear()
            self._unfinished.clear()
            self._work_changed.notify_all()
            self._result_came.notify()

    def wait(self) -> None:
        """Block until the next result is in, or for a moment."""
        with self._result_came:
            self._result_came.wait_for(lambda: self.next_index not in self._unfinished, 0.2)

    def results(self, advance: Callable[[], None]) -> Iterator[Any]:
        """Yield the results in order, calling ``advance`` while the next one is missing."""
        try:
            while self.next_index < len(self.items):
                while self.next_index not in self._results:
                    raise_if_interrupted()
                    if self._error:
                        raise self._error
                    advance()
                result = self._results.pop(self.next_index)
                if isinstance(result, Failure):
                    raise result.error
                self.next_index += 1
                yield result
        finally:
            self.abort()
