"""What travels between processes: a function once, then batches of items and their results."""

import gc
import importlib
import math
import pickle
import sys
import threading
import time
import traceback
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import cloudpickle

from evo.backends.serial import Function, Map, run_marked
from evo.backends.threads import single_threaded
from evo.errors import InputError, RunError

# A worker hands back the rest of a batch after this long, for idle workers to share.
BATCH_SECONDS = 0.2
# Importing this is most of a worker's start, so it begins before the first parcel comes.
USUAL_IMPORT = "evo.search.run"
WIDEST_IMPORT = "evo.comparison"  # all that any item needs, for workers that share it by forking


def preload(module: str) -> None:
    """Do a new worker's slow import, sparing it the garbage collector now and later."""
    gc.disable()
    importlib.import_module(module)
    with single_threaded():  # finds the native libraries, which is slow the first time
        gc.freeze()
    gc.enable()


@dataclass
class Pace:
    """How long a function's items took in its latest call."""

    item_seconds: float = math.inf


class Parcel:
    """A pickled function, which a worker unpacks when it first needs it."""

    def __init__(self, function: Function) -> None:
        self.key = uuid.uuid4().hex
        if sklearn := sys.modules.get("sklearn"):  # its settings, such as routing, alter fits
            settings = partial(sklearn.config_context, **sklearn.get_config())
            function = partial(_within, settings, function)
        self._pickled = pack(function)
        self.n_bytes, self.pace = len(self._pickled), Pace()
        # A copy for each thread, because a function's caches need not be thread-safe.
        self._unpacked: dict[int, Function] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Parcel) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_unpacked": {}}

    def unpack(self) -> Function:
        thread = threading.get_ident()
        if thread not in self._unpacked:
            self._unpacked[thread] = pickle.loads(self._pickled)
        return self._unpacked[thread]


def _within(context: Callable[[], Any], function: Function, item: Any) -> Any:
    with context():
        return function(item)


class ShippingMap(Map):
    """A map whose workers are elsewhere."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._shipped: dict[int, tuple[Function, Any]] = {}  # holding a function keeps its id

    def _shipment(self, function: Function) -> Any:
        if id(function) not in self._shipped:
            self._shipped[id(function)] = function, self._ship(Parcel(function))
        return self._shipped[id(function)][1]

    def _ship(self, parcel: Parcel) -> Any:
        """Send a new parcel on its way, and return what batches will know it by."""
        return parcel

    def close(self) -> None:
        self._shipped.clear()


@dataclass
class Failure:
    """Stands in for the result of an item that raised."""

    error: Exception

    def __reduce__(self) -> tuple[Any, ...]:
        """Keep the traceback as text, and replace an error that would not survive the trip."""
        try:
            error = pickle.loads(cloudpickle.dumps(self.error))
        except Exception:
            error = RunError(f"{type(self.error).__name__}: {self.error}")
        error.add_note("In a worker:\n" + "".join(traceback.format_exception(self.error)))
        return Failure, (error,)


def pack(work: Any) -> bytes:
    """Pickle a function or its items, lambdas and classes from a notebook included."""
    try:
        return cloudpickle.dumps(work)
    except Exception as error:
        raise InputError(
            f"The estimator, scorer or data cannot be sent to workers ({error}). "
            "Make them picklable, or run in one process."
        ) from error


def run_for(function: Function, items: list[Any], seconds: float) -> tuple[list[Any], float]:
    """Run items until one fails or the time is up. Return their results and the time taken."""
    results = []
    start = time.perf_counter()
    try:
        for item in items:
            results.append(run_marked(function, item))
            if time.perf_counter() - start > seconds:
                break
    except Exception as error:
        results.append(Failure(error))
    return results, time.perf_counter() - start


def run_batch(parcel: Parcel, items: bytes) -> bytes:
    """Do a worker's part: ``run_for`` from pickles to a pickle, whatever goes wrong."""
    try:
        function, batch = parcel.unpack(), pickle.loads(items)
        with single_threaded():
            return cloudpickle.dumps(run_for(function, batch, BATCH_SECONDS))
    except Exception as error:
        return cloudpickle.dumps(([Failure(error)], 0.0))
