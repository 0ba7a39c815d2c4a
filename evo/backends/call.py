"""One call of a local map: its items, and the errands that they offer to idle workers."""

import contextlib
import itertools
import pickle
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any

from evo.backends.helped import Errand, Reply
from evo.backends.schedule import Schedule
from evo.backends.shipping import Failure, Parcel


class Call:
    """The `Helpers` of its items. ``enlist`` sets all workers to it, or says that it will not."""

    def __init__(
        self, parcel: Parcel, items: Iterable[Any], workers: int, enlist: Callable[[Call], bool]
    ) -> None:
        self.parcel, self.schedule = parcel, Schedule(items, workers, parcel.pace)
        self.n_seated = 0  # how many of the map's seats have joined
        self._workers, self._enlist = workers, enlist
        self._errands: deque[tuple[Errand, Future[Reply]]] = deque()
        self._replies: dict[int, Future[Reply]] = {}
        self._tickets = itertools.count()

    def count(self) -> tuple[int, int]:
        idle = self.schedule.idle_workers
        return (idle if idle and self._enlist(self) else 0), self._workers

    def offer(self, errands: list[Errand]) -> list[int]:
        replies = {next(self._tickets): Future[Reply]() for _ in errands}
        self._replies.update(replies)
        self._errands.extend(reversed(list(zip(errands, replies.values(), strict=True))))
        self.schedule.wake()
        return list(replies)

    def claim(self, ticket: int) -> Reply | None:
        reply = self._replies.pop(ticket)
        return None if reply.cancel() else reply.result()

    def catch_up(self) -> None:
        """No errand goes to a busy worker."""

    def has_errands(self) -> bool:
        return bool(self._errands)

    def help(self, run: Callable[[Errand], Reply]) -> None:
        """Run the next errand, if there is one and its owner has not taken it back."""
        with contextlib.suppress(IndexError):
            errand, reply = self._errands.popleft()
            if reply.set_running_or_notify_cancel():
                reply.set_result(_answer(run, errand))


def _answer(run: Callable[[Errand], Reply], errand: Errand) -> Reply:
    """An errand's owner is waiting, so it gets a reply even if the helper has died."""
    try:
        return run(errand)
    except Exception as error:
        return Reply(pickle.dumps(([Failure(error)], 0.0)), 0.0)
