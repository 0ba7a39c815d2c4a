"""The map over a fixed number of worker processes on this machine."""

import pickle
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from operator import methodcaller
from typing import Any

from evo.backends.process import Worker, WorkerDied
from evo.backends.schedule import Schedule
from evo.backends.serial import Function
from evo.backends.shipping import Parcel, ShippingMap
from evo.errors import RunError


class LocalMap(ShippingMap):
    """Run every item on a worker."""

    def __init__(self, workers: int, start_now: bool = True) -> None:
        super().__init__(workers)
        self._seats = [Seat(Worker.hire() if start_now else None) for _ in range(workers)]

    def __call__(self, function: Function, items: Iterable[Any]) -> Iterator[Any]:
        schedule = Schedule(items, self.workers)
        self._join(self._shipment(function), schedule)
        yield from schedule.results(schedule.wait)

    def _join(self, parcel: Parcel, schedule: Schedule, beside_caller: bool = False) -> None:
        """Set the workers to a call. A caller that works too takes the place of one."""
        for seat in self._seats[: min(self.workers, len(schedule.items)) - beside_caller]:
            seat.join(parcel, schedule, optional=beside_caller)

    def close(self) -> None:
        deadline = time.monotonic() + 1
        for worker in [worker for seat in self._seats if (worker := seat.close())]:
            worker.reap(max(0, deadline - time.monotonic()))
        super().close()


class Seat:
    """A place for one worker, with the thread that feeds it."""

    def __init__(self, worker: Worker | None) -> None:
        self.warm_for: Parcel | None = None  # what the worker has run, and so built caches for
        self.first_batch: tuple[Schedule, list[int]] | None = None  # while it builds them
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="evo")
        self._worker = worker
        self._busy = self._closed = False
        self._lock = threading.Lock()

    def join(self, parcel: Parcel, schedule: Schedule, optional: bool = False) -> None:
        """Work on a call in the background; if ``optional``, only if the function unpacks."""
        with self._lock:
            if not self._closed:
                self._thread.submit(self._feed, parcel, schedule, optional)

    def close(self) -> Worker | None:
        """Release an idle worker, or stop a busy one and return it to be reaped."""
        with self._lock:
            self._closed = True
            self._thread.shutdown(wait=False, cancel_futures=True)
            busy, worker = self._busy, self._worker
        if worker and busy:
            worker.stop()
            return worker
        if worker:
            worker.release()
        return None

    def _feed(self, parcel: Parcel, schedule: Schedule, optional: bool) -> None:
        try:
            # Loading comes first, so that a worker that is still starting holds no item up.
            if not self._ask(methodcaller("load", parcel)) and optional:
                return
            while batch := schedule.take(1 if self.warm_for is not parcel else 1e9, wait=True):
                if self.warm_for is not parcel:
                    self.first_batch = schedule, batch
                reply = self._ask(methodcaller("run", parcel, schedule.pack(batch)))
                self.warm_for, self.first_batch = parcel, None
                schedule.put(batch, *pickle.loads(reply))
        except Exception as error:
            schedule.abort(error)

    def _ask(self, request: methodcaller) -> Any:
        """Put a request to the worker, and once more to a new one if that one dies."""
        for start_worker in (Worker.hire, Worker):
            with self._lock:
                if self._closed:
                    raise RunError("The workers were stopped.")
                worker = self._worker = self._worker or start_worker()
                self._busy = True
            try:
                return request(worker)
            except WorkerDied as death:
                self._worker, cause = None, death
            finally:
                self._busy = False
        raise RunError(f"A worker process died, and the one that took over its work {cause}.")
