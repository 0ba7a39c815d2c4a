"""One local worker: a process from joblib's loky, at the far end of a pipe.

``joblib.Parallel`` cannot address a worker, so it could neither send data just once nor free it.
"""

import contextlib
import gc
import multiprocessing
import os
import pickle
import signal
import sys
from multiprocessing.connection import Connection
from operator import methodcaller
from typing import Any

from joblib.externals.loky.backend import get_context

from evo.backends.helped import Errand, Helpers, Reply, current_helpers, kept_parcel, run_errand
from evo.backends.shipping import USUAL_IMPORT, Parcel, preload, run_batch
from evo.backends.signals import describe_exit, exit_with_parent
from evo.backends.threads import ONE_THREAD_ENVIRONMENT

IDLE_SECONDS = 300  # how long a worker waits for another search, which then starts at once
QUESTION = b"?"  # marks a question for the helpers; no pickle starts with it

spare_workers: list[Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=spare_workers.clear)


class WorkerDied(Exception):
    """The worker's process ended before it answered."""


class Worker:
    """The parent's end of a worker, for one thread at a time."""

    def __init__(self) -> None:
        context = get_context("loky")
        self._pipe, far_end = context.Pipe()
        arguments = far_end, os.getpid(), USUAL_IMPORT in sys.modules
        self._process = context.Process(
            target=_serve, args=arguments, daemon=True, env=ONE_THREAD_ENVIRONMENT
        )
        self._process.start()
        far_end.close()
        self._unpacked: dict[str, bool] = {}

    @classmethod
    def hire(cls) -> Worker:
        """Return a spare worker that is still alive, or else a new one."""
        with contextlib.suppress(IndexError):
            while True:
                if (worker := spare_workers.pop())._process.is_alive():
                    return worker
        return cls()

    def load(self, parcel: Parcel) -> bool:
        """Send a function, unless the worker has it, and tell whether it could be unpacked."""
        if parcel.key not in self._unpacked:
            surroundings = sys.path, os.getcwd(), {**os.environ, **ONE_THREAD_ENVIRONMENT}
            self._unpacked[parcel.key] = bool(self._ask("load", parcel, *surroundings))
        return self._unpacked[parcel.key]

    def run(self, parcel: Parcel, items: bytes, helpers: Helpers) -> bytes:
        """Have a batch run, and meanwhile pass on what its items ask of their helpers."""
        self.load(parcel)
        reply = self._ask("run", parcel.key, items)
        while reply.startswith(QUESTION):
            question = pickle.loads(reply.removeprefix(QUESTION))
            reply = self._ask("answer", question(helpers))
        return reply

    def help(self, parcel: Parcel, errand: Errand) -> Reply:
        """Have an errand run for an item of ``parcel``."""
        self.load(parcel)
        return pickle.loads(self._ask("help", errand))

    def release(self) -> None:
        """Free the worker's functions, and keep it for a later search."""
        with contextlib.suppress(OSError):
            self._send("free")
            self._unpacked.clear()
            spare_workers.append(self)

    def stop(self) -> None:
        """Ask the process to end: a search inside it then saves its checkpoint."""
        self._process.terminate()

    def reap(self, seconds: float) -> None:
        """Give the process so long to end, then kill it."""
        self._process.join(seconds)
        if self._process.is_alive():
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            self._process.join()

    def _send(self, *request: Any) -> None:
        # A failed `send` leaves a buffer in its traceback, whose collection can crash Python.
        self._pipe.send_bytes(pickle.dumps(request))

    def _ask(self, *request: Any) -> bytes:
        try:
            self._send(*request)
            # A child of a dead worker can hold the pipe open, so its end proves too little.
            while not self._pipe.poll(1):
                if not self._process.is_alive():
                    raise EOFError
            return self._pipe.recv_bytes()
        except EOFError, OSError:
            self.reap(1)
            raise WorkerDied(describe_exit(self._process.exitcode)) from None


class PipeHelpers:
    """A worker's `Helpers`, which live in the parent."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def count(self) -> tuple[int, int]:
        return self._ask(methodcaller("count"))

    def offer(self, errands: list[Errand]) -> list[int]:
        return self._ask(methodcaller("offer", errands))

    def claim(self, ticket: int) -> Reply | None:
        return self._ask(methodcaller("claim", ticket))

    def catch_up(self) -> None:
        """No errand goes to a busy worker."""

    def _ask(self, question: methodcaller) -> Any:
        self._pipe.send_bytes(QUESTION + pickle.dumps(question))
        _, answer = self._pipe.recv()
        return answer


def _serve(pipe: Connection, parent: int, preloads: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    multiprocessing.current_process().daemon = False  # an estimator may start processes
    exit_with_parent(parent)
    if preloads:
        preload(USUAL_IMPORT)
    parcels: dict[str, Parcel] = {}
    with contextlib.suppress(EOFError, ConnectionError):
        while parcels or pipe.poll(IDLE_SECONDS):
            _answer(pipe, parcels)


def _answer(pipe: Connection, parcels: dict[str, Parcel]) -> None:
    match pipe.recv():
        case ["load", parcel, path, folder, environment]:  # a spare worker's may be out of date
            sys.path[:] = path
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(environment)
            parcels[parcel.key] = parcel
            try:
                parcel.unpack()
            except Exception:  # a batch would report the cause
                pipe.send_bytes(b"")
            else:
                pipe.send_bytes(b"unpacked")
        case ["run", key, items]:
            with current_helpers.set(PipeHelpers(pipe)):
                pipe.send_bytes(run_batch(parcels[key], items))
        case ["help", errand]:
            pipe.send(run_errand(errand))
        case ["free"]:
            parcels.clear()
            kept_parcel.cache_clear()
            gc.collect()
