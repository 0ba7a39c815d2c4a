"""Help among SCOOP's workers: errands go through the broker to whichever worker asks for one."""

import itertools

from evo.backends.cluster import patches
from evo.backends.helped import Errand, Reply, run_errand

IDLE_WORKERS = "evo-idle-workers"  # a shared value, which the origin keeps up to date


class ScoopHelpers:
    """The `Helpers` of an item on a worker. While it waits, it runs anyone's errands."""

    def __init__(self) -> None:
        self._futures: dict[int, patches.Future] = {}
        self._tickets = itertools.count()

    def count(self) -> tuple[int, int]:
        return patches.shared_value(IDLE_WORKERS, seconds=0) or 0, patches.pool_size()

    def offer(self, errands: list[Errand]) -> list[int]:
        futures = {next(self._tickets): patches.send(run_errand, errand) for errand in errands}
        self._futures.update(futures)
        return list(futures)

    def claim(self, ticket: int) -> Reply | None:
        future = self._futures.pop(ticket)
        while not future.isDone:
            patches.await_future()
            self.catch_up()
        return future.resultValue  # None if a signal stopped its helper

    def catch_up(self) -> None:
        patches.serve_received(run_errand)
