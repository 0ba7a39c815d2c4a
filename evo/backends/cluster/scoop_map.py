"""The map over SCOOP's workers."""

import atexit
import contextlib
import logging
import pickle
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import IO, Any, cast

from evo.backends.cluster import patches
from evo.backends.cluster.orders import AGENT, Orders
from evo.backends.cluster.scoop_helpers import IDLE_WORKERS, ScoopHelpers
from evo.backends.helped import ASK_SECONDS, current_helpers, kept_parcel
from evo.backends.schedule import Schedule
from evo.backends.serial import Function, Map
from evo.backends.shipping import Parcel, ShippingMap, run_batch, run_for
from evo.errors import RunError

PARCEL_WAIT_SECONDS = 30
# How long a batch may go unanswered before an idle worker is given it too. Under the stock
# launcher nothing else reveals a dead worker; under evo's it only helps with a hung fit.
STOCK_PATIENCE, SUPERVISED_PATIENCE = 15, 600

logger = logging.getLogger("evo")


def open_scoop_map() -> Map:
    if patches.is_importing_script():
        patches.serve()  # the origin runs this search: help it instead of repeating it
        sys.exit()
    return ScoopMap(_origin()) if patches.is_root_future() else Map()


@cache
def _origin() -> patches.Origin:
    origin = patches.Origin()
    if not origin.supervised:  # the stock launcher counts the origin as a worker
        _start_stand_in(origin)
    return origin


def _start_stand_in(origin: patches.Origin) -> None:
    """Add a worker to a stock SCOOP pool, for as long as this process lives."""
    orders = Orders("stand-in", 1, origin.size, origin.script, stock_broker=origin.broker)
    agent = subprocess.Popen(
        AGENT, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0, start_new_session=True
    )
    cast(IO[bytes], agent.stdin).write(orders.encode())
    atexit.register(agent.communicate)


@dataclass
class Flight:
    """A batch that is out with the workers: with more than one, if it seemed lost."""

    batch: list[int]
    futures: list[patches.Future] = field(default_factory=list)
    sent: float = 0.0


class ScoopMap(ShippingMap):
    """Broadcast each function, then keep one batch out for each worker."""

    def __init__(self, origin: patches.Origin) -> None:
        super().__init__(origin.size)
        self._origin = origin
        self._patience: float = SUPERVISED_PATIENCE if origin.supervised else STOCK_PATIENCE
        self.lends_idle_workers = origin.supervised
        self._announced_idle, self._next_announcement = 0, 0.0

    def __call__(self, function: Function, items: Iterable[Any]) -> Iterator[Any]:
        parcel = self._shipment(function)
        schedule = Schedule(items, self.workers, parcel.pace)
        flights: list[Flight] = []

        def advance() -> None:
            try:
                self._announce(schedule.idle_workers)
                self._dispatch(parcel, schedule, flights)
                self._origin.receive([future for flight in flights for future in flight.futures])
                self._collect(parcel, schedule, flights)
            except patches.BrokerLost:
                self._carry_on_alone()
                index = schedule.next_index
                schedule.put([index], *run_for(function, [schedule.items[index]], 0))

        return schedule.results(advance)

    def close(self) -> None:
        self._announce(0)
        for _, parcel in self._shipped.values():
            self._publish(parcel.key, None)
        super().close()

    def _ship(self, parcel: Parcel) -> Parcel:
        self._publish(parcel.key, parcel)
        return parcel

    def _publish(self, key: str, value: Parcel | int | None) -> None:
        with contextlib.suppress(patches.BrokerLost):
            self._origin.publish(key, value)

    def _announce(self, idle: int) -> None:
        """Tell the workers how many of them can help: a fall at once, and a rise now and then."""
        is_due = idle > self._announced_idle and time.monotonic() > self._next_announcement
        if self.lends_idle_workers and (is_due or idle < self._announced_idle):
            self._publish(IDLE_WORKERS, idle)
            self._announced_idle, self._next_announcement = idle, time.monotonic() + ASK_SECONDS

    def _dispatch(self, parcel: Parcel, schedule: Schedule, flights: list[Flight]) -> None:
        while len(flights) < self.workers and (batch := schedule.take()):
            flights.append(Flight(batch))
            self._send(parcel, schedule, flights[-1])
        now = time.monotonic()
        for flight in flights:
            waited = now - flight.sent
            if len(flights) < self.workers and waited > self._patience * len(flight.futures):
                logger.warning("No answer to an item in %.0f s: sending it again.", waited)
                self._send(parcel, schedule, flight)

    def _send(self, parcel: Parcel, schedule: Schedule, flight: Flight) -> None:
        items = schedule.pack(flight.batch)
        flight.futures.append(self._origin.submit(_run_on_worker, parcel.key, items))
        flight.sent = time.monotonic()

    def _collect(self, parcel: Parcel, schedule: Schedule, flights: list[Flight]) -> None:
        for flight in list(flights):
            if not (done := [future for future in flight.futures if future.isDone]):
                continue
            flights.remove(flight)
            if done[0].exceptionValue:
                raise RunError(f"An item stopped its SCOOP worker: {done[0].exceptionValue!r}")
            if done[0].resultValue is None:  # a worker that was joining missed the broadcast
                self._ship(parcel)
                schedule.put(flight.batch, [], 0)
                continue
            results, seconds = pickle.loads(done[0].resultValue)
            schedule.put(flight.batch, results, seconds)
            self._patience = max(self._patience, 3 * seconds)

    def _carry_on_alone(self) -> None:
        """Go on to the result, because the stock launcher reports a failure as a success."""
        if self._origin.supervised:
            raise RunError("The connection to SCOOP's broker was lost.") from None
        if self.workers > 1:
            logger.warning("SCOOP's workers are lost: the search goes on in one process.")
            self.workers = 1


def _run_on_worker(key: str, items: bytes) -> bytes | None:
    if not (parcel := patches.shared_value(key, PARCEL_WAIT_SECONDS)):
        return None
    kept_parcel.cache_clear()
    with current_helpers.set(ScoopHelpers()):
        return run_batch(parcel, items)
