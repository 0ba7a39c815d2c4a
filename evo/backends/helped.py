"""The map inside an item, as for a search inside a comparison: workers with no item help it.

Without it, 20 searches would use 20 of 64 workers, and the last search of any job only one.
"""

import functools
import math
import pickle
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from statistics import median_low
from typing import Any, NamedTuple, Protocol

from evo.backends.serial import Function, Map, run_marked
from evo.backends.shipping import Failure, Parcel, pack, run_batch
from evo.errors import InputError

SHORTEST_ERRAND_SECONDS = 0.02
# An errand carries its function, and all errands pass through one process. What they cost it:
MESSAGE_SECONDS, BYTE_SECONDS = 2e-4, 2e-9
OVERSUPPLY = 1.5  # helpers are offered more than their share, so that they never run dry
ASK_SECONDS = 0.1  # between two questions whether any worker is idle


class Errand(NamedTuple):
    """One pickled item that another worker may run."""

    parcel: Parcel
    item: bytes


class Reply(NamedTuple):
    """What came of an errand."""

    pickled: bytes  # from `run_batch`
    cpu_seconds: float


class Helpers(Protocol):
    """The other workers of a map, as one of its items sees them."""

    def count(self) -> tuple[int, int]:
        """How many workers have no item of their own, and how many there are in all."""

    def offer(self, errands: list[Errand]) -> list[int]:
        """Put errands up, and return a ticket for each."""

    def claim(self, ticket: int) -> Reply | None:
        """Wait for an errand's reply. None means that the caller is to run it after all."""

    def catch_up(self) -> None:
        """Run any errand that has reached this worker while it was busy."""


# Of any map that is opened inside an item.
current_helpers: ContextVar[Helpers | None] = ContextVar("helpers", default=None)
_cpu_balance = 0.0  # what others have spent for this process, less what it has spent for them


def cpu_time() -> float:
    """Like ``time.process_time``, but an errand counts for the item that it was part of."""
    return time.process_time() + _cpu_balance


class HelpedMap(Map):
    """Run the items here, but offer idle workers their share of those that take long enough."""

    def __init__(self, helpers: Helpers) -> None:
        self._helpers = helpers
        self._parcels: dict[int, tuple[Function, Parcel | None]] = {}
        self._timings: deque[float] = deque(maxlen=5)
        self._idle, self._workers, self._counted_at = 0, 1, -math.inf

    def __call__(self, function: Function, items: Iterable[Any]) -> Iterator[Any]:
        items, parcel = list(items), self._parcel(function)
        tickets: dict[int, int] = {}
        for index, item in enumerate(items):
            n_kept = len(items) - len(tickets)  # offers are made from the end
            if parcel and index + 1 < n_kept:
                first = len(items) - self._share(parcel, len(items) - index)
                if errands := [Errand(parcel, pack([each])) for each in items[first:n_kept]]:
                    tickets.update(enumerate(self._helpers.offer(errands), first))
            if tickets:
                self._helpers.catch_up()
            reply = self._helpers.claim(tickets[index]) if index in tickets else None
            yield _open(reply) if reply else self._run_here(function, item)

    def _parcel(self, function: Function) -> Parcel | None:
        """Pack a function before its first call, while it holds no caches."""
        if id(function) not in self._parcels:
            try:
                self._parcels[id(function)] = function, Parcel(function)
            except InputError:  # what cannot travel still runs here
                self._parcels[id(function)] = function, None
        return self._parcels[id(function)][1]

    def _share(self, parcel: Parcel, n_left: int) -> int:
        """How many of the items that are left to offer."""
        seconds = median_low(self._timings or [0])
        if seconds < SHORTEST_ERRAND_SECONDS:
            return 0
        if time.monotonic() > self._counted_at + ASK_SECONDS:
            self._idle, self._workers = self._helpers.count()
            self._counted_at = time.monotonic()
        if seconds < self._idle * (MESSAGE_SECONDS + parcel.n_bytes * BYTE_SECONDS):
            return 0
        return min(n_left - 1, math.ceil(OVERSUPPLY * n_left * self._idle / self._workers))

    def _run_here(self, function: Function, item: Any) -> Any:
        start = time.perf_counter()
        with current_helpers.set(None):
            result = run_marked(function, item)
        self._timings.append(time.perf_counter() - start)
        return result


def run_errand(errand: Errand) -> Reply:
    """Do a helper's part."""
    global _cpu_balance
    start = time.process_time()
    with current_helpers.set(None):
        pickled = run_batch(kept_parcel(errand.parcel), errand.item)
    cpu_seconds = time.process_time() - start
    _cpu_balance -= cpu_seconds
    return Reply(pickled, cpu_seconds)


@functools.lru_cache(maxsize=4)
def kept_parcel(parcel: Parcel) -> Parcel:
    """Swap a parcel for a recent copy of it, whose function has built its caches."""
    return parcel


def _open(reply: Reply) -> Any:
    global _cpu_balance
    _cpu_balance += reply.cpu_seconds
    (result,), _ = pickle.loads(reply.pickled)
    if isinstance(result, Failure):
        raise result.error
    return result
