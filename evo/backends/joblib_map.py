"""The map over a joblib backend that the user has set."""

import pickle
from collections.abc import Iterable, Iterator
from typing import Any

from joblib import Parallel, delayed

from evo.backends.schedule import Schedule
from evo.backends.serial import Function
from evo.backends.shipping import ShippingMap, run_batch


class JoblibMap(ShippingMap):
    """Leave batching and lost workers to the backend."""

    def __init__(self, backend: Any, workers: int) -> None:
        super().__init__(workers)
        self._backend = backend

    def __call__(self, function: Function, items: Iterable[Any]) -> Iterator[Any]:
        schedule = Schedule(items, self.workers)
        parcel = self._shipment(function)
        lazy = self._backend.supports_return_generator
        parallel = Parallel(self.workers, return_as="generator" if lazy else "list")
        indices = range(len(schedule.items))
        replies = iter(parallel(delayed(run_batch)(parcel, schedule.pack([i])) for i in indices))
        return schedule.results(
            lambda: schedule.put([schedule.next_index], *pickle.loads(next(replies)))
        )
