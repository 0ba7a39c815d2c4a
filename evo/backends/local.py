"""The map over a fixed number of worker processes on this machine."""

import math
import pickle
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import methodcaller
from typing import Any

from evo.backends.call import Call
from evo.backends.helped import Errand, Reply
from evo.backends.process import Worker, WorkerDied
from evo.backends.serial import Function
from evo.backends.shipping import Parcel, ShippingMap
from evo.errors import RunError


class LocalMap(ShippingMap):
    """Run every item on a worker."""

    lends_idle_workers = True

    def __init__(self, workers: int, start_now: bool = True) -> None:
        super().__init__(workers)
        self._seats = [Seat(Worker.hire() if start_now else None) for _ in range(workers)]
        self._seating = threading.Lock()

    def __call__(self, function: Function, items: Iterable[Any]) -> Iterator[Any]:
        call = Call(self._shipment(function), items, self.workers, self._enlist_all)
        self._seat(call, len(call.schedule.items))
        yield from call.schedule.results(call.schedule.wait)

    def _enlist_all(self, call: Call) -> bool:
        self._seat(call, self.workers)
        return True

    def _seat(self, call: Call, count: int, beside_caller: bool = False) -> None:
        """Have so many work on a call. A caller that works too takes the place of one."""
        count = min(self.workers, count) - beside_caller
        with self._seating:
            for seat in self._seats[call.n_seated : count]:
                seat.join(call, optional=beside_caller)
                call.n_seated += 1

    def close(self) -> None:
        deadline = time.monotonic() + 1
        for worker in [worker for seat in self._seats if (worker := seat.close())]:
            worker.reap(max(0, deadline - time.monotonic()))
        super().close()


class Seat:
    """A place for one worker, with the thread that feeds it."""

    def __init__(self, worker: Worker | None) -> None:
        self.warm_for: Parcel | None = None  # what the worker has run, and so built caches for
        self.first_batch: tuple[Call, list[int]] | None = None  # while it builds them
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="evo")
        self._worker = worker
        self._busy = self._closed = False
        self._lock = threading.Lock()

    def join(self, call: Call, optional: bool = False) -> None:
        """Work on a call in the background; if ``optional``, only if the function unpacks."""
        with self._lock:
            if not self._closed:
                self._thread.submit(self._feed, call, optional)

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

    def _feed(self, call: Call, optional: bool) -> None:
        try:
            # Loading comes first, so that a worker that is still starting holds no item up.
            if not self._ask(methodcaller("load", call.parcel)) and optional:
                return
            while call.schedule.await_work(call.has_errands):
                if batch := call.schedule.take(math.inf if self.warm_for is call.parcel else 1):
                    self._run_batch(call, batch)
                else:
                    call.help(partial(self._run_errand, call))
        except Exception as error:
            call.schedule.abort(error)

    def _run_batch(self, call: Call, batch: list[int]) -> None:
        if self.warm_for is not call.parcel:
            self.first_batch = call, batch
        reply = self._ask(methodcaller("run", call.parcel, call.schedule.pack(batch), call))
        self.warm_for, self.first_batch = call.parcel, None
        call.schedule.put(batch, *pickle.loads(reply))

    def _run_errand(self, call: Call, errand: Errand) -> Reply:
        return self._ask(methodcaller("help", call.parcel, errand))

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
