"""Dealing the items of one call out in batches, and putting their results back in order."""

import heapq
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from evo.backends.shipping import BATCH_SECONDS, Failure, Pace, pack
from evo.backends.signals import raise_if_interrupted

# Less work than this is not worth a round trip of its own.
SHORTEST_BATCH_SECONDS = 0.003


class Schedule:
    """The state of one call of a map. Threads may share it."""

    def __init__(self, items: Iterable[Any], workers: int, pace: Pace | None = None) -> None:
        self.items = list(items)
        self.next_index = 0  # the result that the caller is waiting for
        self.seconds = 0.0  # the work done so far
        self._workers, self._pace = workers, pace or Pace()
        self._that_fit = max(1, BATCH_SECONDS / self._pace.item_seconds)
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

    @property
    def idle_workers(self) -> int:
        """How many workers this call has no item left for."""
        return max(0, self._workers - len(self._unfinished))

    def take(self, at_most: float = math.inf) -> list[int]:
        """Claim the indices of a batch, which is empty if no item is waiting.

        Batches shrink as the queue does, so that the workers finish together (guided
        self-scheduling). Items go singly unless an earlier call showed them to be short: quick ones
        may precede long ones, of which none may wait behind another while a worker idles.
        """
        with self._work_changed:
            left = len(self._waiting)
            share = min(left / (2 * self._workers), self._that_fit)
            size = max(share, SHORTEST_BATCH_SECONDS / self.item_seconds)
            size = math.ceil(min(size, at_most, left))
            return [heapq.heappop(self._waiting) for _ in range(size)]

    def await_work(self, other_work: Callable[[], bool]) -> bool:
        """Block until an item or other work is waiting. False means that the call is over."""
        with self._work_changed:
            self._work_changed.wait_for(
                lambda: self._waiting or not self._unfinished or other_work()
            )
            return bool(self._unfinished)

    def wake(self) -> None:
        """Say that there is other work."""
        with self._work_changed:
            self._work_changed.notify_all()
            self._result_came.notify()

    def pack(self, batch: list[int]) -> bytes:
        return pack([self.items[index] for index in batch])

    def put(self, batch: list[int], results: list[Any], seconds: float) -> None:
        """Record results for the start of a batch, and queue the rest of it again."""
        with self._work_changed:
            if not self._unfinished:  # the call was given up
                return
            self.seconds += seconds
            for index, result in zip(batch, results, strict=False):
                if index in self._unfinished:
                    self._unfinished.remove(index)
                    self._results[index] = result
            self._pace.item_seconds = self.item_seconds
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

    def wait(self, other_work: Callable[[], bool] = bool) -> None:
        """Block until the next result is in or other work is waiting, or for a moment."""
        with self._result_came:
            self._result_came.wait_for(
                lambda: self.next_index not in self._unfinished or other_work(), 0.2
            )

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
