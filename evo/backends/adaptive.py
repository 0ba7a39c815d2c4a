"""The map for ``n_jobs=-1``: all cores for a long job, and no cost to a short one."""

import math
import threading
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from evo.backends.local import LocalMap
from evo.backends.process import spare_workers
from evo.backends.schedule import SHORTEST_BATCH_SECONDS, Schedule
from evo.backends.serial import Function, Map
from evo.backends.shipping import Parcel, run_for
from evo.errors import InputError

SERIAL_SECONDS = 1.5  # about what a worker takes to start: a shorter job never starts one
BUSY_MACHINE_SECONDS = 45  # with no idle core, that start would come out of this process's time
SHORTEST_SHARED_CALL = 0.01  # seconds of work below which a call is quicker in one process
SHORT_ITEM_SECONDS = 0.2


class AdaptiveMap(LocalMap):
    """Work in this process while workers start on the other cores, then hand over to them."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers, start_now=False)
        self._item_seconds: dict[Parcel, float] = {}
        self._offer: tuple[Parcel, Schedule] | None = None  # the latest call worth sharing
        self._recruiting = False
        self._closed = threading.Event()
        # A thread, because this one may be inside a long item when the time comes.
        threading.Thread(target=self._recruit_when_it_pays, daemon=True).start()

    def __call__(self, function: Function, items: Iterable[Any]) -> Iterator[Any]:
        try:
            parcel = self._shipment(function)
        except InputError:  # what cannot travel still runs here
            yield from Map()(function, items)
            return
        schedule = Schedule(items, self.workers)
        self._offer = None
        if self._pays(parcel, schedule) and any(seat.warm_for is parcel for seat in self._seats):
            self._join(parcel, schedule)
            results = schedule.results(schedule.wait)
        else:
            results = schedule.results(partial(self._work_here, function, parcel, schedule))
        for result in results:
            self._item_seconds[parcel] = schedule.item_seconds
            yield result

    def close(self) -> None:
        self._closed.set()
        super().close()

    def _pays(self, parcel: Parcel, schedule: Schedule) -> bool:
        n_items = len(schedule.items)
        work = n_items * self._item_seconds.get(parcel, math.inf)
        return n_items > 1 and work > SHORTEST_SHARED_CALL

    def _work_here(self, function: Function, parcel: Parcel, schedule: Schedule) -> None:
        if self._offer is None and self._pays(parcel, schedule):
            self._offer = parcel, schedule
            if self._recruiting:
                self._recruit()
        batch = schedule.take(max(1, SHORTEST_BATCH_SECONDS / schedule.item_seconds))
        first_batch = (schedule, [schedule.next_index])
        if not batch and schedule.item_seconds < SHORT_ITEM_SECONDS:
            # Repeating a short item is quicker than waiting for a worker to build its caches.
            batch = [schedule.next_index] * any(s.first_batch == first_batch for s in self._seats)
        if batch:
            items = [schedule.items[index] for index in batch]
            schedule.put(batch, *run_for(function, items, SHORTEST_BATCH_SECONDS))
        else:
            schedule.wait()

    def _recruit_when_it_pays(self) -> None:
        deadline = time.monotonic() + BUSY_MACHINE_SECONDS
        if self._closed.wait(0.2 if spare_workers else SERIAL_SECONDS):
            return
        while time.monotonic() < deadline and _idle_cores() < 0.5:
            if self._closed.is_set():
                return
        self._recruiting = True
        self._recruit()

    def _recruit(self) -> None:
        if offer := self._offer:
            self._join(*offer, beside_caller=True)


def _idle_cores() -> float:
    import psutil

    return sum(1 - load / 100 for load in psutil.cpu_percent(interval=0.3, percpu=True))
