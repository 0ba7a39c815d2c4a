"""The map for ``n_jobs=-1``: all cores for a long job, and no cost to a short one."""

import threading
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from evo.backends.call import Call
from evo.backends.helped import current_helpers, kept_parcel, run_errand
from evo.backends.local import LocalMap
from evo.backends.process import spare_workers
from evo.backends.schedule import SHORTEST_BATCH_SECONDS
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
        self._latest: Call | None = None  # the latest call worth sharing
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
        items, self._latest = list(items), None
        if _pays(parcel, len(items)) and any(seat.warm_for is parcel for seat in self._seats):
            yield from super().__call__(function, items)
        else:
            call = Call(parcel, items, self.workers, self._enlist_beside_caller)
            yield from call.schedule.results(partial(self._work_here, function, call))

    def close(self) -> None:
        self._closed.set()
        kept_parcel.cache_clear()
        super().close()

    def _work_here(self, function: Function, call: Call) -> None:
        schedule = call.schedule
        if self._latest is None and _pays(call.parcel, len(schedule.items)):
            self._latest = call
            if self._recruiting:
                self._recruit()
        batch = schedule.take(max(1, SHORTEST_BATCH_SECONDS / schedule.item_seconds))
        if not batch and schedule.item_seconds < SHORT_ITEM_SECONDS:
            # Repeating a short item is quicker than waiting for a worker to build its caches.
            awaited = [schedule.next_index]
            if any(seat.first_batch == (call, awaited) for seat in self._seats):
                batch = awaited
        if batch:
            items = [schedule.items[index] for index in batch]
            with current_helpers.set(call):
                schedule.put(batch, *run_for(function, items, SHORTEST_BATCH_SECONDS))
        else:
            call.help(run_errand)
            schedule.wait(call.has_errands)

    def _enlist_beside_caller(self, call: Call) -> bool:
        if self._recruiting:
            self._seat(call, self.workers, beside_caller=True)
        return self._recruiting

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
        if call := self._latest:
            self._seat(call, len(call.schedule.items), beside_caller=True)


def _pays(parcel: Parcel, n_items: int) -> bool:
    return n_items > 1 and n_items * parcel.pace.item_seconds > SHORTEST_SHARED_CALL


def _idle_cores() -> float:
    import psutil

    return sum(1 - load / 100 for load in psutil.cpu_percent(interval=0.3, percpu=True))
